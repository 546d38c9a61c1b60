#include "encode/h264.h"

#include "base/memory.h"

enum { PITCH_ALIGNMENT = 256, MOST_BITS = 4000000 };

int h264_most_bits(struct yuv_frame frame)
{
    return clamp_int(2 * frame.width * frame.height, H264_LEAST_BITS, MOST_BITS);
}

bool h264_reserve_frame(struct h264 *codec, int width, int height, enum placement placement,
                        struct error *error)
{
    struct yuv_frame *frame = &codec->frame;
    *frame = (struct yuv_frame){.width = roundup(width, 2),
                                .height = roundup(height, 2),
                                .pitch = roundup(width, PITCH_ALIGNMENT),
                                .is_interleaved = placement == ON_DEVICE};
    /* Hardware reads whole macroblocks, so the last row of them is there in full. */
    size_t size = (size_t)frame->pitch * roundup(height, 16) * 3 / 2;
    if (!gpu_buffer_reserve(codec->gpu, &codec->memory, size, placement, error))
        return false;
    frame->data = codec->memory.data;
    return true;
}

void h264_close(struct h264 *codec)
{
    if (!codec)
        return;
    codec->close(codec);
    gpu_buffer_free(codec->gpu, &codec->memory);
    free(codec);
}
