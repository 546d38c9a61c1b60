/* Samples in the back end's memory: a block, and how they are laid out in it. For this folder. */
#pragma once

#include "gpu/block.h"
#include "kernels/raster.h"

/* All zeros is an empty one. */
struct store {
    struct block_ref ref;
    struct raster layout; /* its `data` is not used, since a parked block moves */
    size_t offset;        /* of the first sample in the block */
};

/* Interleaved, with no gaps and no data. */
struct raster raster_packed(enum element element, int width, int height, int channels);
struct raster raster_of_shape(struct shape shape);

/* Of its samples, were there no gaps between them. */
size_t raster_bytes(const struct raster *raster);

/* Whether kernels can read it as a plane. */
bool raster_is_plane(const struct raster *raster);

/* Makes sure of memory that may be written, for samples laid out as raster_packed() gives. */
bool store_reserve(struct store *store, struct gpu *gpu, struct block_pool **pool,
                   struct raster layout, struct error *error);

/* Refers to a raster within `memory`, which is the back end's. */
bool store_borrow(struct store *store, struct gpu *gpu, const struct raster *raster,
                  struct blob *memory, struct error *error);

/* Queues a copy of a raster in host memory, with its gaps. */
bool store_upload(struct store *store, struct gpu *gpu, struct block_pool **pool,
                  const struct raster *raster, struct error *error);

/* Queues moving the samples to a block of their own, which nobody shares. */
bool store_detach(struct store *store, struct gpu *gpu, struct block_pool **pool,
                  struct error *error);

void store_share(struct store *store, const struct store *other);

/* It is not empty. */
bool store_fetch(struct store *store, struct raster *raster, struct error *error);

/* Queues a copy to the host, gaps included. `raster` tells where the samples lie in it. */
struct blob *store_download(struct store *store, struct gpu *gpu, struct raster *raster,
                            struct error *error);
