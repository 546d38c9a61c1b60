/* A volume as a CUDA array, which kernels write through a surface and read through a texture. */
#include "base/memory.h"
#include "gpu/cuda_state.h"
#include "kernels/volume/voxels.h"

struct cuda_voxels {
    CUstream stream;
    CUarray array;
    CUsurfObject surface;
    CUtexObject texture;
};

static void destroy(void *context)
{
    struct cuda_voxels *own = context;
    CUDA(NULL, cuStreamSynchronize, own->stream); /* queued kernels may still use it */
    if (own->texture)
        CUDA(NULL, cuTexObjectDestroy, own->texture);
    if (own->surface)
        CUDA(NULL, cuSurfObjectDestroy, own->surface);
    if (own->array)
        CUDA(NULL, cuArrayDestroy, own->array);
    free(own);
}

static bool create(struct cuda_voxels *own, const struct voxels *voxels, struct error *error)
{
    const CUDA_ARRAY3D_DESCRIPTOR shape = {
        .Width = voxels->size[0],
        .Height = voxels->size[1],
        .Depth = voxels->size[2],
        .Format = voxels->type == SAMPLE_U8    ? CU_AD_FORMAT_UNSIGNED_INT8
                  : voxels->type == SAMPLE_U16 ? CU_AD_FORMAT_UNSIGNED_INT16
                                               : CU_AD_FORMAT_FLOAT,
        .NumChannels = 1,
        .Flags = CUDA_ARRAY3D_SURFACE_LDST,
    };
    const CUDA_TEXTURE_DESC sampling = {
        .addressMode = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP,
                        CU_TR_ADDRESS_MODE_CLAMP},
        .filterMode = CU_TR_FILTER_MODE_LINEAR,
    };
    if (!CUDA(error, cuArray3DCreate, &own->array, &shape))
        return false;
    const CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY,
                                         .res.array.hArray = own->array};
    return CUDA(error, cuSurfObjectCreate, &own->surface, &resource) &&
           CUDA(error, cuTexObjectCreate, &own->texture, &resource, &sampling, NULL);
}

struct blob *cuda_allocate_voxels(struct gpu *gpu, struct voxels *voxels, UNUSED size_t bytes,
                                  struct error *error)
{
    struct cuda_voxels *own = NEW(struct cuda_voxels);
    own->stream = gpu->cuda->stream;
    if (!create(own, voxels, error)) {
        destroy(own);
        return NULL;
    }
    voxels->surface = own->surface;
    voxels->texture = own->texture;
    return blob_wrap(NULL, 0, destroy, own);
}
