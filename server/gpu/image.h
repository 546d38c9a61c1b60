/* An image is a shape's worth of samples, held in a GL texture or in linear memory (CUDA's, or the
 * host's on the CPU back end). It moves to whichever is asked for, so only this module knows about
 * row order, registering and mapping. An image that GL never asks for touches no GL.
 *
 * Everything here is for the render thread. */
#pragma once

#include "base/bitmap.h"
#include "base/meaning.h"
#include "gpu/gpu.h"
#include "kernels/plane.h"

struct image {
    struct shape shape;
    struct meaning meaning; /* its writer sets this */
    uint64_t version;       /* unique in the process, and new with each write: a key for caches */
};

enum access {
    ACCESS_READ,
    ACCESS_READ_MIPMAPS, /* textures only: all levels are up to date */
    ACCESS_WRITE,        /* every pixel will be written, so the old ones need not move */
    ACCESS_UPDATE,
};

/* Leaves an image of this shape in `*slot`: the one that is there, or a new one that reads as
 * zeros. Call it before each write, and nothing is allocated until the shape changes. */
bool image_reserve(struct gpu *gpu, struct image **slot, struct shape shape, struct error *error);

/* Leaves NULL in `*slot`, and accepts it there. */
void image_free(struct image **slot);

/* For kernels, until the next image_texture() on any image. */
bool image_plane(struct image *image, enum access access, struct plane *plane, struct error *error);

/* For GL, until the next image_plane(). The texture has immutable storage and its bottom row first.
 * Three channels are stored as four, and sampling gives what plane_load() gives. */
bool image_texture(struct image *image, enum access access, unsigned *texture, struct error *error);

/* The internal format of such a texture. */
unsigned image_gl_format(struct shape shape);

/* Hands those of `images` that are textures to CUDA in one step, ahead of a run of kernels. NULL
 * entries are skipped. */
bool image_map_all(struct image *const *images, int count, struct error *error);

/* Reserves `*slot` and fills it. The CPU back end shares the bitmap's bytes, and copies none. */
bool image_upload(struct gpu *gpu, struct image **slot, const struct bitmap *bitmap,
                  struct error *error);

/* Reserves `*slot` and gives it the same samples and meaning. The two share their memory until one
 * is written, so a plane of `from` that was taken earlier may no longer be written to. */
bool image_copy(struct image **slot, struct image *from, struct error *error);

/* Queues a copy to the host, which is complete after gpu_wait(). The caller releases the bitmap, on
 * any thread; later writes to the image do not change it. */
bool image_download(struct image *image, struct bitmap *bitmap, struct error *error);
