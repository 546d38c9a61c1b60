/* Where `farglass render` puts its frames: one file, numbered files, a video, or Y4M on standard
 * output. A file is replaced only by a complete one, and never if it is an input. */
#pragma once

#include "cli/options.h"
#include "cli/video_output.h"
#include "snapshots/options.h"

struct output {
    enum snapshot_format format; /* SNAPSHOT_CALLBACK for a video */
    bool takes_every_frame;      /* rather than only the last */
    struct video_output video;
    /* Private. */
    const char *path;
    double fps;
    int number_at, number_length, digits; /* of the "%04d" in the path */
    char y4m_size[32];                    /* of the first frame */
    json_t *inputs;
};

/* Checks the options that concern it, and touches no file. */
bool output_init(struct output *output, const struct options *options, struct error *error);

/* Refuses to write over any of `inputs`, an array of paths which it takes over. */
bool output_protect(struct output *output, json_t *inputs, int frame_count, struct error *error);

/* Frames come in order, and count from 0. */
bool output_write(struct output *output, int index, struct blob *file, struct error *error);

/* Ends the output, after `failure` or with NULL, and returns the exit status. A video whose input
 * has merely run out keeps the frames that it got. */
int output_close(struct output *output, const struct error *failure);
