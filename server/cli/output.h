/* Where `farglass render` puts its frames: one file, numbered files, or Y4M on standard output. */
#pragma once

#include "stream/stream.h"

struct output {
    enum snapshot_format format;
    bool takes_every_frame; /* rather than only the last */
    /* Private. */
    const char *path;
    double fps;
    int number_at, number_length, digits; /* of the "%04d" in the path */
    char y4m_size[32];                    /* of the first frame */
};

/* Checks the path's form, and touches no file. */
bool output_init(struct output *output, const char *path, double fps, struct error *error);

/* Frames come in order, and count from 0. */
bool output_write(struct output *output, int index, const struct blob *file, struct error *error);
