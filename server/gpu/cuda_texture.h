/* GL textures that CUDA works on in place. While one is mapped, GL must not touch it. */
#pragma once

#include "gpu/texture.h"
#include "kernels/plane.h"

struct cuda_texture;

struct cuda_texture *cuda_texture_register(const struct texture *texture, struct error *error);
void cuda_texture_unregister(struct gpu *gpu, struct cuda_texture *shared);

/* Maps in one call those that are not mapped yet. */
bool cuda_textures_map(struct gpu *gpu, struct cuda_texture *const *shared, int count,
                       struct error *error);

/* Gives all back to GL in one call. */
bool cuda_textures_unmap(struct gpu *gpu, struct error *error);

/* Of a mapped texture. */
struct plane cuda_texture_plane(const struct cuda_texture *shared);
