#include "gpu/volume_texture.h"

#include "base/memory.h"
#include "gpu/device.h"

bool volume_texture_reserve(struct gpu *gpu, struct volume_texture *texture, const int size[3],
                            enum sample_type type, struct error *error)
{
    struct voxels voxels = {{size[0], size[1], size[2]}, type};
    if (texture->memory && texture->voxels.type == type &&
        memcmp(texture->voxels.size, size, sizeof voxels.size) == 0)
        return true;
    volume_texture_free(gpu, texture);
    if (MAX(size[0], MAX(size[1], size[2])) > VOLUME_MAX_SIDE)
        return FAIL(error, ERROR_LIMIT, "a volume has at most %d voxels along each axis",
                    VOLUME_MAX_SIDE);
    size_t bytes = (size_t)size[0] * size[1] * size[2] * sample_size(type);
    if (!gpu_memory_claim(gpu, bytes, error))
        return false;
    struct blob *memory = gpu->ops->allocate_voxels(gpu, &voxels, bytes, error);
    if (memory)
        *texture = (struct volume_texture){voxels, bytes, memory};
    else
        gpu_memory_return(gpu, bytes);
    return memory;
}

void volume_texture_free(struct gpu *gpu, struct volume_texture *texture)
{
    blob_unref(texture->memory);
    gpu_memory_return(gpu, texture->bytes);
    *texture = (struct volume_texture){0};
}
