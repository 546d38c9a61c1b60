/* An image is a shape's worth of samples, held in a GL texture or in linear memory (CUDA's, or the
 * host's on the CPU back end). It moves to whichever is asked for, so only this module knows about
 * row order, registering and mapping. An image that GL never asks for touches no GL.
 *
 * An image may instead be given a raster: true samples of any type, with up to eight channels. The
 * display, probes and stored frames then use those. Its shape is what passes get, which is narrowed
 * from the raster only when one asks for it.
 *
 * Everything here is for the render thread. */
#pragma once

#include "base/bitmap.h"
#include "base/meaning.h"
#include "gpu/gpu.h"
#include "kernels/raster.h"

struct image {
    struct shape shape;
    struct meaning meaning; /* its writer sets this */
    uint64_t version;       /* unique in the process, and new with each write: a key for caches */
    /* The true samples, which are those of the shape unless it was given a raster. */
    enum element element;
    int true_channels;
    struct blob *palette; /* see image_set_palette() */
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

/* Leaves in `*slot` an image with the same samples and meaning. The two share their memory until
 * one is written, so a plane or raster of `from` that was taken earlier is no longer good. Memory
 * that `from` has borrowed is copied first, and let go. */
bool image_copy(struct image **slot, struct image *from, struct error *error);

/* False where its samples are only in a texture, from which a copy would have to read them. */
bool image_is_cheap_to_copy(const struct image *image);

/* Like image_copy(), but borrowed memory is shared too. So the image should not be kept for long.
 */
bool image_share(struct image **slot, struct image *from, struct error *error);

/* Queues a copy to the host, which is complete after gpu_wait(). The caller releases the bitmap, on
 * any thread; later writes to the image do not change it. */
bool image_download(struct image *image, struct bitmap *bitmap, struct error *error);

/* Reserves `*slot` and has it borrow a raster that lies in `memory`, which is the back end's.
 * Nothing is copied, so the bytes must not change while the blob is shared. */
bool image_set_raster(struct gpu *gpu, struct image **slot, const struct raster *raster,
                      struct blob *memory, struct error *error);

/* The same for host memory. On a GPU it is copied with its gaps, so there should be few. */
bool image_upload_raster(struct gpu *gpu, struct image **slot, const struct raster *raster,
                         struct blob *memory, struct error *error);

/* Reserves `*slot` with a raster for kernels to fill. The caller gives its element, size and
 * channels, and gets its data and strides, which are interleaved with no gaps. */
bool image_write_raster(struct gpu *gpu, struct image **slot, struct raster *raster,
                        struct error *error);

/* Makes the raster's elements indices into a list of RGBA8 colours, or with NULL values again. The
 * shape then holds those colours. The image takes a reference. */
void image_set_palette(struct image *image, struct blob *palette);

/* Whether it was given a raster. */
bool image_has_raster(const struct image *image);

/* The true samples of any image, for kernels to read. */
bool image_raster(struct image *image, struct raster *raster, struct error *error);

/* Like image_download(), for the true samples. `raster` tells where they lie in the blob. */
struct blob *image_download_raster(struct image *image, struct raster *raster, struct error *error);

/* Of the true samples. */
size_t image_bytes(const struct image *image);

/* Frees what the image holds on the GPU, but for memory that an image in use shares. The samples
 * wait in host memory, and come back when they are read. It may wait for the GPU. */
bool image_park(struct image *image, struct error *error);

/* For a copy that is to be parked soon: whether its samples are in host memory, or on their way. If
 * it `may_start`, they set off after the next gpu_wait(), unless the bus is too busy. */
bool image_back_up(struct image *image, bool may_start);

/* Parks a copy, if its backup is complete. It never waits. */
void image_try_parking(struct image *image);
