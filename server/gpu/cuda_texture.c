#include "gpu/cuda_texture.h"

#include "base/log.h"
#include "base/memory.h"
#include "gpu/cuda_state.h"

struct cuda_texture {
    CUgraphicsResource resource;
    bool is_mapped;
    CUarray array; /* what the plane's objects were made from */
    struct plane plane;
};

struct cuda_texture *cuda_texture_register(const struct texture *texture, struct error *error)
{
    CUgraphicsResource resource;
    if (!CUDA(error, cuGraphicsGLRegisterImage, &resource, texture->name, GL_TEXTURE_2D,
              CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST))
        return NULL;
    struct cuda_texture *shared = NEW(struct cuda_texture);
    shared->resource = resource;
    shared->plane.shape = texture->shape;
    return shared;
}

static void destroy_objects(struct gpu *gpu, struct cuda_texture *shared)
{
    if (shared->array) /* queued kernels may still use them */
        CUDA(NULL, cuStreamSynchronize, gpu->cuda->stream);
    if (shared->plane.surface)
        CUDA(NULL, cuSurfObjectDestroy, shared->plane.surface);
    if (shared->plane.texture)
        CUDA(NULL, cuTexObjectDestroy, shared->plane.texture);
    shared->plane.surface = shared->plane.texture = 0;
    shared->array = NULL;
}

void cuda_texture_unregister(struct gpu *gpu, struct cuda_texture *shared)
{
    struct error error;
    if (shared->is_mapped && !cuda_textures_unmap(gpu, &error))
        log_warn("%s", error.message);
    destroy_objects(gpu, shared);
    CUDA(NULL, cuGraphicsUnregisterResource, shared->resource);
    free(shared);
}

/* The driver may hand out another array at each map, but seldom does. */
static bool refresh_objects(struct gpu *gpu, struct cuda_texture *shared, struct error *error)
{
    CUDA_RESOURCE_DESC level = {.resType = CU_RESOURCE_TYPE_ARRAY};
    if (!CUDA(error, cuGraphicsSubResourceGetMappedArray, &level.res.array.hArray, shared->resource,
              0, 0))
        return false;
    if (level.res.array.hArray == shared->array)
        return true;
    destroy_objects(gpu, shared);
    CUDA_TEXTURE_DESC sampling = {
        .addressMode = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP},
        .filterMode = CU_TR_FILTER_MODE_POINT,
    };
    if (!CUDA(error, cuSurfObjectCreate, &shared->plane.surface, &level) ||
        !CUDA(error, cuTexObjectCreate, &shared->plane.texture, &level, &sampling, NULL))
        return false;
    shared->array = level.res.array.hArray;
    return true;
}

static bool is_listed(struct cuda_texture *const *list, int count,
                      const struct cuda_texture *shared)
{
    for (int i = 0; i < count; i++)
        if (list[i] == shared)
            return true;
    return false;
}

bool cuda_textures_map(struct gpu *gpu, struct cuda_texture *const *shared, int count,
                       struct error *error)
{
    struct cuda *cuda = gpu->cuda;
    struct cuda_texture **added = cuda->mapped + cuda->mapped_count;
    CUgraphicsResource resources[MAX_MAPPED];
    int added_count = 0;
    for (int i = 0; i < count; i++) {
        if (shared[i]->is_mapped || is_listed(added, added_count, shared[i]))
            continue;
        if (cuda->mapped_count + added_count == MAX_MAPPED)
            return FAIL(error, ERROR_LIMIT, "CUDA would hold more than %d textures", MAX_MAPPED);
        resources[added_count] = shared[i]->resource;
        added[added_count++] = shared[i];
    }
    if (added_count > 0 &&
        !CUDA(error, cuGraphicsMapResources, added_count, resources, cuda->stream))
        return false;
    cuda->mapped_count += added_count;
    bool ok = true;
    for (int i = 0; i < added_count; i++) {
        added[i]->is_mapped = true;
        ok = ok && refresh_objects(gpu, added[i], error);
    }
    return ok;
}

bool cuda_textures_unmap(struct gpu *gpu, struct error *error)
{
    struct cuda *cuda = gpu->cuda;
    CUgraphicsResource resources[MAX_MAPPED];
    int count = cuda->mapped_count;
    for (int i = 0; i < count; i++) {
        resources[i] = cuda->mapped[i]->resource;
        cuda->mapped[i]->is_mapped = false;
    }
    cuda->mapped_count = 0;
    return count == 0 || CUDA(error, cuGraphicsUnmapResources, count, resources, cuda->stream);
}

struct plane cuda_texture_plane(const struct cuda_texture *shared)
{
    return shared->plane;
}
