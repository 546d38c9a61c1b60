#include "encode/y4m.h"

#include <stdio.h>
#include <string.h>
#include <turbojpeg.h>

struct blob *encode_y4m_frame(const struct bitmap *picture, struct error *error)
{
    int width = picture->shape.width, height = picture->shape.height;
    char lines[64];
    int length = snprintf(lines, sizeof lines, "W%d H%d\nFRAME\n", width, height);
    struct blob *frame = blob_create(length + (size_t)3 * width * height, error);
    if (!frame)
        return NULL;
    memcpy(frame->data, lines, length);
    tjhandle turbo = tjInitCompress();
    if (!turbo || tjEncodeYUV3(turbo, picture->bytes->data, width, (int)picture->pitch, height,
                               TJPF_RGBX, frame->data + length, 1, TJSAMP_444, 0) != 0) {
        error_set(error, ERROR_SYSTEM, "cannot convert to YUV: %s", tjGetErrorStr2(turbo));
        blob_unref(frame);
        frame = NULL;
    }
    if (turbo)
        tjDestroy(turbo);
    return frame;
}
