/* A snapshot is one frame as a file. The render thread only captures it, and another thread
 * encodes it. Downloads go through queue.h, which shares and limits them. */
#pragma once

#include "data/array.h"
#include "snapshots/options.h"
#include "stream/inspection.h"
#include "stream/stream.h"

/* For `farglass render`, with no limits: answers with a file that includes every update accepted
 * so far. The frames of several calls are captured in order. */
void snapshot_take(struct stream *stream, const struct snapshot_options *options,
                   struct reply reply);

/* What has been taken from a frame, in host memory. One member is set. */
struct capture {
    struct array array;
    struct bitmap picture;
    struct blob *file; /* if it was encoded on the GPU */
};

bool snapshot_is_picture(const struct snapshot_options *options);

/* These are for the render thread, during an inspection. The first gives the job that paints the
 * snapshot's picture. The second gives a reference to the array that SNAPSHOT_DATA stands for, or
 * zeros for another format or if no source brought one. It fails for a layer or a part that is not
 * there. */
struct display_job snapshot_job(const struct inspected *frame,
                                const struct snapshot_options *options);
bool snapshot_find_source(const struct inspected *frame, const struct snapshot_options *options,
                          struct array *source, struct error *error);

/* These two wait for the GPU. `source` and `picture` come from the two above. */
bool capture_array(struct capture *capture, const struct inspected *frame,
                   enum snapshot_format format, const struct array *source, struct error *error);
bool capture_picture(struct capture *capture, struct gpu *gpu, struct image *picture,
                     const struct snapshot_options *options, struct error *error);

/* For any thread. */
struct blob *capture_encode(const struct capture *capture, enum snapshot_format format,
                            struct error *error);
void capture_release(struct capture *capture);

enum { SNAPSHOT_QUALITY = 92 };
