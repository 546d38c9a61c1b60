/* How snapshots and probes get at a stream's images. */
#pragma once

#include "data/frame.h"
#include "view/display.h"

struct pass;
struct stream;

/* A frame that is complete. All of it is borrowed, for the length of the call. */
struct inspected {
    struct gpu *gpu;
    uint32_t revision;
    struct image *image;
    bool is_displayed;       /* `image` is the viewed pass's */
    bool is_stored;          /* the viewer looks back, so `frame` is newer than `image` */
    struct display_job job;  /* for `image`, at the size of the live picture */
    struct display *display; /* the live one. Offline the stream leaves it to the caller */
    struct image *picture;   /* the live one, or NULL */
    struct frame *frame;     /* that `image` was made from, or else the first source's, or NULL */
    struct pass *drawer; /* the nearest pass, from that one back, that has download(); or NULL */
    /* The pass that made `image`, or else the nearest along its first inputs, that has probe(); or
     * NULL. With it, the frame that it drew and its first output. */
    struct pass *prober;
    struct frame *probed_frame;
    const struct image *probed_image;
    int fixed_width, fixed_height; /* 0 unless --size is given */
};

struct inspection {
    char pass[2 * NAME_SIZE]; /* the output that is wanted; empty for the displayed one */
    bool wants_new_frame;     /* a stream that is in motion renders one for it */
    /* Called once: on the render thread, after a frame that includes every update accepted so far.
     * Or else with NULL and the error, on any thread. */
    void (*run)(void *context, const struct inspected *inspected, const struct error *error);
    void *context;
};

/* Any thread may call it. */
void stream_inspect(struct stream *stream, const struct inspection *inspection);
