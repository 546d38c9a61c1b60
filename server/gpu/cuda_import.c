/* Device memory that another process has exported. */
#include "base/memory.h"
#include "gpu/cuda_state.h"

struct import {
    CUcontext context;
    CUdeviceptr address;
    size_t size;
    bool is_mapped;
};

static void release(void *owner)
{
    struct import *import = owner;
    CUDA(NULL, cuCtxSetCurrent, import->context);
    if (import->is_mapped)
        CUDA(NULL, cuMemUnmap, import->address, import->size);
    if (import->address)
        CUDA(NULL, cuMemAddressFree, import->address, import->size);
    free(import);
}

/* The driver refuses a size that the allocation does not have. */
static bool map(struct import *import, CUmemGenericAllocationHandle handle, CUdevice device,
                struct error *error)
{
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device},
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    import->is_mapped = CUDA(error, cuMemAddressReserve, &import->address, import->size, 0, 0, 0) &&
                        CUDA(error, cuMemMap, import->address, import->size, 0, handle, 0);
    return import->is_mapped &&
           CUDA(error, cuMemSetAccess, import->address, import->size, &access, 1);
}

struct blob *cuda_import(struct gpu *gpu, int fd, size_t size, struct error *error)
{
    CUmemGenericAllocationHandle handle;
    if (!CUDA(error, cuCtxSetCurrent, gpu->cuda->context) ||
        !CUDA(error, cuMemImportFromShareableHandle, &handle, (void *)(intptr_t)fd,
              CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR))
        return NULL;
    struct import *import = NEW(struct import);
    *import = (struct import){.context = gpu->cuda->context, .size = size};
    bool ok = map(import, handle, gpu->cuda->device, error);
    CUDA(NULL, cuMemRelease, handle); /* the mapping holds it now */
    if (ok)
        return blob_wrap((void *)import->address, size, release, import);
    release(import);
    return NULL;
}
