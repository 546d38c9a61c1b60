#include "encode/video_backend.h"

#include <string.h>

#include "base/memory.h"

enum { PITCH_ALIGNMENT = 256, MOST_BITS = 8000000 };

int video_most_bits(struct yuv_frame frame)
{
    return clamp_int(2 * frame.width * frame.height, VIDEO_LEAST_BITS, MOST_BITS);
}

bool video_reserve_frame(struct video_session *session, int least_width, int least_height,
                         enum placement placement, struct error *error)
{
    int width = roundup(session->format.width, 2), height = roundup(session->format.height, 2);
    if (!session->format.may_pad && (width < least_width || height < least_height))
        return FAIL(error, ERROR_LIMIT, "%s takes no picture below %dx%d", session->backend->name,
                    least_width, least_height);
    struct yuv_frame *frame = &session->frame;
    *frame = (struct yuv_frame){.width = MAX(width, roundup(least_width, 2)),
                                .height = MAX(height, roundup(least_height, 2)),
                                .is_interleaved = placement == ON_DEVICE};
    frame->pitch = roundup(frame->width, PITCH_ALIGNMENT);
    /* Hardware reads whole macroblocks, so the last row of them is there in full. */
    size_t size = (size_t)frame->pitch * roundup(frame->height, 16) * 3 / 2;
    if (!gpu_buffer_reserve(session->gpu, &session->memory, size, placement, error))
        return false;
    frame->data = session->memory.data;
    return true;
}

struct samples {
    uint8_t *data;
    int width, height;
    int pitch, step; /* in bytes: to the next row, and to the next sample */
};

/* Where `to` is larger, the edges repeat. */
static void copy_samples(struct samples to, const uint8_t *from, int width, int height)
{
    for (int y = 0; y < to.height; y++) {
        const uint8_t *row = from + (size_t)MIN(y, height - 1) * width;
        for (int x = 0; x < to.width; x++)
            to.data[y * to.pitch + x * to.step] = row[MIN(x, width - 1)];
    }
}

static bool upload_i420(struct video_session *session, struct error *error)
{
    struct yuv_frame frame = session->frame;
    size_t luma_size = (size_t)frame.pitch * frame.height;
    struct blob *staging = blob_create(luma_size * 3 / 2, error);
    if (!staging)
        return false;
    memset(staging->data, 0, staging->size);
    int width = session->format.width, height = session->format.height;
    const uint8_t *from = session->job.i420;
    copy_samples((struct samples){staging->data, frame.width, frame.height, frame.pitch, 1}, from,
                 width, height);

    from += (size_t)width * height;
    width = howmany(width, 2), height = howmany(height, 2);
    int step = frame.is_interleaved ? 2 : 1;
    struct samples chroma = {staging->data + luma_size, frame.width / 2, frame.height / 2,
                             frame.pitch * step / 2, step};
    copy_samples(chroma, from, width, height);
    chroma.data += frame.is_interleaved ? 1 : luma_size / 4;
    copy_samples(chroma, from + (size_t)width * height, width, height);

    bool ok = gpu_buffer_write(session->gpu, &session->memory, staging->data, staging->size, error);
    blob_unref(staging);
    return ok;
}

static bool convert_picture(struct video_session *session, struct error *error)
{
    struct yuv_args args = {.frame = session->frame};
    return image_plane(session->job.picture, ACCESS_READ, &args.picture, error) &&
           gpu_launch(session->gpu, &yuv_kernel, &args, howmany(args.frame.width, YUV_CELL_WIDTH),
                      args.frame.height / YUV_CELL_HEIGHT, error);
}

bool video_fill_frames(struct video_session *const *sessions, int count, struct error *error)
{
    for (int i = 0; i < count; i++)
        if (!(sessions[i]->job.picture ? convert_picture : upload_i420)(sessions[i], error))
            return false;
    return true;
}
