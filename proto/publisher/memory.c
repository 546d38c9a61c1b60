#include "memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"
#include "report.h"

/* The program needs its GPU's memory more than we do, so a frame takes only a part of what is free.
 */
enum { FREE_BYTES_PER_BYTE_TAKEN = 8 };

struct memory *memory_on_host(size_t size)
{
    struct memory *memory = calloc(1, sizeof *memory);
    int fd = memfd_create("farglass-frames", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *data = MAP_FAILED;
    /* The seal is the server's proof that its mapping cannot be cut short. */
    if (memory && fd >= 0 && ftruncate(fd, (off_t)size) == 0 &&
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED) {
        fail(FARGLASS_ERROR_MEMORY, "cannot make %zu bytes of shared memory: %m", size);
        if (fd >= 0)
            close(fd);
        free(memory);
        return NULL;
    }
    madvise(data, size, MADV_DONTFORK);
    *memory = (struct memory){.data = data, .size = size, .fd = fd};
    return memory;
}

static bool map_exported(struct memory *memory, uint64_t handle, int device)
{
    struct cuda_access access = {CUDA_LOCATION_DEVICE, device, CUDA_ACCESS_READ_WRITE};
    memory->is_reserved = CUDA(cuMemAddressReserve, &memory->data, memory->size, 0, NULL, 0);
    memory->is_mapped =
        memory->is_reserved && CUDA(cuMemMap, memory->data, memory->size, 0, handle, 0);
    if (!memory->is_mapped || !CUDA(cuMemSetAccess, memory->data, memory->size, &access, 1))
        return false;
    if (CUDA(cuMemExportToShareableHandle, &memory->fd, handle, CUDA_HANDLE_FILE_DESCRIPTOR, 0))
        fcntl(memory->fd, F_SETFD, FD_CLOEXEC);
    else
        memory->fd = -1;
    return true;
}

static bool allocate(struct memory *memory, int device)
{
    struct cuda_allocation kind = {.type = CUDA_ALLOCATION_PINNED,
                                   .handle_types = CUDA_HANDLE_FILE_DESCRIPTOR,
                                   .location_type = CUDA_LOCATION_DEVICE,
                                   .device = device};
    size_t page = 0;
    uint64_t handle;
    if (CUDA(cuMemGetAllocationGranularity, &page, &kind, 0))
        memory->size = (memory->size + page - 1) / page * page;
    /* Some virtual GPUs cannot export memory. Their frames go by way of the host. */
    if (!page || !CUDA(cuMemCreate, &handle, memory->size, &kind, 0))
        return CUDA(cuMemAlloc, &memory->data, memory->size);
    bool ok = map_exported(memory, handle, device);
    return CUDA(cuMemRelease, handle) && ok; /* the mapping holds it now */
}

static struct memory *memory_on_gpu(void *context, int device, size_t size)
{
    struct memory *memory = malloc(sizeof *memory);
    if (!memory) {
        fail_for_memory();
        return NULL;
    }
    *memory = (struct memory){.size = size, .fd = -1, .context = context, .is_on_gpu = true};
    if (CUDA(cuDeviceGetUuid, memory->gpu_uuid, device) && allocate(memory, device))
        return memory;
    memory_destroy(memory);
    return NULL;
}

struct memory *memory_pinned(void *context, size_t size)
{
    struct memory *memory = memory_on_host(size);
    if (!memory)
        return NULL;
    /* A failure is no error: copies to memory that is not pinned are only slower. */
    memory->is_pinned = CUDA(cuMemHostRegister, memory->data, memory->size, 0);
    memory->context = context;
    return memory;
}

struct memory *memory_for_gpu(void *context, int device, size_t size)
{
    size_t free_bytes = 0, total_bytes;
    bool has_room = CUDA(cuMemGetInfo, &free_bytes, &total_bytes) &&
                    size <= free_bytes / FREE_BYTES_PER_BYTE_TAKEN;
    struct memory *memory = has_room ? memory_on_gpu(context, device, size) : NULL;
    return memory ? memory : memory_pinned(context, size);
}

bool memory_download(struct memory *from, size_t offset, void *to, size_t size, void *event)
{
    return (from->stream || CUDA(cuStreamCreate, &from->stream, CUDA_STREAM_NON_BLOCKING)) &&
           CUDA(cuMemcpyDtoHAsync, to, from->data + offset, size, from->stream) &&
           CUDA(cuEventRecord, event, from->stream);
}

static void free_on_gpu(struct memory *memory)
{
    if (memory->stream)
        CUDA(cuStreamDestroy, memory->stream);
    if (memory->is_mapped)
        CUDA(cuMemUnmap, memory->data, memory->size);
    if (memory->is_reserved)
        CUDA(cuMemAddressFree, memory->data, memory->size);
    else if (memory->data)
        CUDA(cuMemFree, memory->data);
}

/* Goes on after a failure: a context that has faulted frees everything when it ends. */
void memory_destroy(struct memory *memory)
{
    if (memory->context)
        CUDA(cuCtxSetCurrent, memory->context);
    if (memory->is_on_gpu) {
        free_on_gpu(memory);
    } else {
        if (memory->is_pinned)
            CUDA(cuMemHostUnregister, memory->data);
        munmap(memory->data, memory->size);
    }
    if (memory->fd >= 0)
        close(memory->fd);
    free(memory);
}
