/* Copies frames out of programs' slots and off the GPU, so that they can be kept. Any thread may
 * use it, one at a time. */
#pragma once

#include "data/frame.h"
#include "gpu/gpu.h"

/* Set `gpu`, and leave the rest zero. */
struct host_copier {
    struct gpu *gpu;
    struct cuda_downloader *downloader;
    struct frame *last;   /* whose arrays the next copy shares, where they have not changed */
    struct blob **blocks; /* that it has filled. Those that nobody else holds are filled again */
    int block_count;
};

/* Whether any of its arrays is borrowed, or on the GPU. */
bool frame_needs_copy(const struct frame *frame);

/* The same frame, with the same versions, that needs no copy. It blocks. */
struct frame *host_copier_copy(struct host_copier *copier, const struct frame *frame,
                               struct error *error);

/* It may be used again afterwards. */
void host_copier_release(struct host_copier *copier);
