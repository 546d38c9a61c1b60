/* The inside of a `struct image`, for this folder only. */
#pragma once

#include "gpu/cuda_texture.h"
#include "gpu/image.h"
#include "gpu/store.h"

/* Where `exact` has a block, it is the truth, and the other two homes are narrowed from it when
 * they are asked for. If no home is current, the image has never been written, and reads as zeros.
 */
struct homes {
    struct image image;
    struct gpu *gpu;
    struct block_pool *pool;

    struct store exact;
    struct gpu_buffer palette; /* filled when it is first needed */

    struct store linear; /* always readable as a plane */
    bool linear_is_current;

    struct texture texture;
    bool texture_is_current;
    uint64_t mipmaps_version;
    struct cuda_texture *shared; /* once a kernel has used the texture */
};

static inline struct homes *homes_of(struct image *image)
{
    return (struct homes *)image;
}

enum home { HOME_EXACT, HOME_LINEAR, HOME_TEXTURE };

/* Gives the image a new version, which only this home holds. */
void homes_mark_written(struct homes *homes, enum home home);

void homes_drop_linear(struct homes *homes);
void homes_drop_texture(struct homes *homes);

/* Makes `linear` current. */
bool homes_bring_to_linear(struct homes *homes, struct error *error);

/* Queues filling `linear` from `exact`. */
bool homes_narrow(struct homes *homes, struct error *error);

/* The store with the true samples, which it brings out of the texture if need be. */
struct store *homes_true_store(struct homes *homes, struct error *error);

bool homes_linear_plane(struct homes *homes, struct plane *plane, struct error *error);
