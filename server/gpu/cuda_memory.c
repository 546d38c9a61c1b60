/* Device memory, and the pinned memory through which bytes reach it and leave it. */
#include "base/memory.h"
#include "gpu/cuda_state.h"

enum { STAGING_SIZE = 40 << 20 }; /* holds a 4K frame of four bytes a pixel */

/* Both of these wait for the work that is queued. */
static void free_device(void *memory)
{
    CUDA(NULL, cuMemFree, (CUdeviceptr)memory);
}

static void free_pinned(void *memory)
{
    CUDA(NULL, cuMemFreeHost, memory);
}

struct blob *cuda_allocate(UNUSED struct gpu *gpu, size_t size, enum placement placement,
                           struct error *error)
{
    if (placement == ON_HOST) {
        void *pinned;
        bool ok = CUDA(error, cuMemHostAlloc, &pinned, size, CU_MEMHOSTALLOC_DEVICEMAP);
        return ok ? blob_wrap(pinned, size, free_pinned, pinned) : NULL;
    }
    CUdeviceptr device;
    bool ok = CUDA(error, cuMemAlloc, &device, size);
    return ok ? blob_wrap((void *)device, size, free_device, (void *)device) : NULL;
}

bool cuda_fill(struct gpu *gpu, void *to, int byte, size_t size, struct error *error)
{
    return CUDA(error, cuMemsetD8Async, (CUdeviceptr)to, byte, size, gpu->cuda->stream);
}

bool cuda_copy(struct gpu *gpu, void *to, const void *from, size_t size, struct error *error)
{
    return CUDA(error, cuMemcpyAsync, (CUdeviceptr)to, (CUdeviceptr)from, size, gpu->cuda->stream);
}

bool cuda_write(struct gpu *gpu, void *to, struct rows from, struct error *error)
{
    struct cuda *cuda = gpu->cuda;
    if (!cuda->staging && !(cuda->staging = cuda_allocate(gpu, STAGING_SIZE, ON_HOST, error)))
        return false;
    for (int y = 0; y < from.count;) {
        if (cuda->staged + from.length > STAGING_SIZE && !gpu_wait(gpu, error))
            return false;
        struct rows band = from;
        band.first += y * from.pitch;
        band.count = (int)MIN((size_t)from.count - y, (STAGING_SIZE - cuda->staged) / from.length);
        uint8_t *staged = cuda->staging->data + cuda->staged;
        size_t size = band.count * from.length;
        rows_copy(staged, (ptrdiff_t)from.length, band);
        if (!cuda_copy(gpu, (uint8_t *)to + y * from.length, staged, size, error))
            return false;
        cuda->staged += size;
        y += band.count;
    }
    return true;
}

static bool is_idle(const struct blob *readback)
{
    return readback && !blob_is_shared(readback);
}

/* Pinning takes milliseconds, so blocks are used again. The pool keeps a reference to each, which
 * also means that only the render thread frees them. */
static struct blob *take_readback(struct gpu *gpu, size_t size, struct error *error)
{
    struct blob **pool = gpu->cuda->readbacks;
    for (int i = 0; i < MAX_READBACKS; i++)
        if (is_idle(pool[i]) && pool[i]->size == size)
            return blob_ref(pool[i]);
    for (int i = 0; i < MAX_READBACKS; i++)
        if (!pool[i])
            return blob_ref(pool[i] = cuda_allocate(gpu, size, ON_HOST, error));
    return blob_create(size, error); /* slower, but only while so many are held at once */
}

struct blob *cuda_read(struct gpu *gpu, struct blob *from, struct error *error)
{
    struct blob *to = take_readback(gpu, from->size, error);
    if (to && !cuda_copy(gpu, to->data, from->data, from->size, error)) {
        blob_unref(to);
        return NULL;
    }
    return to;
}

void cuda_trim_readbacks(struct cuda *cuda, size_t limit)
{
    size_t idle_bytes = 0;
    for (int i = 0; i < MAX_READBACKS; i++)
        idle_bytes += is_idle(cuda->readbacks[i]) ? cuda->readbacks[i]->size : 0;
    bool is_full = cuda->readbacks[MAX_READBACKS - 1] != NULL;
    for (int i = 0; i < MAX_READBACKS && (idle_bytes > limit || is_full); i++) {
        if (is_idle(cuda->readbacks[i])) {
            blob_unref(cuda->readbacks[i]);
            cuda->readbacks[i] = NULL;
        }
    }
}
