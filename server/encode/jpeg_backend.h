/* What a JPEG encoder implements. It puts a `struct jpeg_encoder` first in its own struct. */
#pragma once

#include "encode/jpeg.h"

struct jpeg_encoder {
    /* The job has been checked, and has a grid. */
    bool (*submit)(struct jpeg_encoder *encoder, const struct jpeg_job *job,
                   const struct plane *picture, struct error *error);
    /* `parts` starts out as NULLs. On failure the caller releases what is there. */
    bool (*collect)(struct jpeg_encoder *encoder, struct blob **parts, struct error *error);
    void (*destroy)(struct jpeg_encoder *encoder);
    int part_count; /* of the job that awaits collection */
};

struct jpeg_encoder *jpeg_turbo_create(void);
struct jpeg_encoder *jpeg_cuda_create(struct gpu *gpu);
