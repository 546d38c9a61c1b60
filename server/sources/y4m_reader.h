/* Reads YUV4MPEG2 with 8-bit samples, from start to end, so a pipe will do. Errors name the
 * path. */
#pragma once

#include <stdio.h>

#include "base/blob.h"

struct y4m_reader {
    int width, height;
    int frames, seconds; /* that many frames in that many seconds; zeros if it does not say */
    int pixel_width, pixel_height; /* their ratio is a pixel's shape; zeros if it does not say */
    bool is_full_range;
    /* Private. */
    const char *path;
    FILE *file;
    int chroma_width, chroma_height; /* zeros for grey */
    int count;                       /* of frames read */
    struct blob *chroma;
};

/* Reads the header. "-" is standard input. Close the reader whether or not this succeeds. */
bool y4m_open(struct y4m_reader *reader, const char *path, struct error *error);
void y4m_close(struct y4m_reader *reader);

/* The size of a frame as I420, whose chroma planes have half the sides, rounded up. */
size_t y4m_i420_size(const struct y4m_reader *reader);

bool y4m_is_at_end(struct y4m_reader *reader);

/* Finer chroma is averaged, and all else comes as it is. A frame that is cut off fails with
 * ERROR_UNAVAILABLE. */
bool y4m_read_i420(struct y4m_reader *reader, uint8_t *i420, struct error *error);
