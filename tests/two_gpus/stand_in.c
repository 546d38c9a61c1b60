/* A strict stand-in for the driver of a machine with two GPUs, as far as libfarglass uses one. It
 * ends the program at any call that mixes up their contexts, streams, events or memory. The host
 * cannot read its device memory, and every copy is over when its call returns. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define X(name, version, parameters) int name parameters __asm__(#name version);
DRIVER_FUNCTIONS(X)
#undef X

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__func__, #condition))

enum { DEVICES = 2, MOST_BLOCKS = 256, NOT_SUPPORTED = 801, LAST_SPECIAL_STREAM = 2 };

/* A stream or an event. A context is the address of its device's number. */
struct handle {
    int *context;
};

static struct block {
    uint8_t *address; /* followed by as much again, which holds the bytes */
    size_t size;
    int *context;
} blocks[MOST_BLOCKS];

static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static int contexts[DEVICES] = {0, 1};
static _Thread_local int *current;

size_t stand_in_capacity = (size_t)1 << 34; /* of each GPU. Tests may lower it */
atomic_bool stand_in_is_busy;               /* while a test sets it, no event is seen to pass */
atomic_int stand_in_resources; /* blocks, streams and events that have not been freed */

static _Noreturn void give_up(const char *function, const char *condition)
{
    fprintf(stderr, "%s requires that %s\n", function, condition);
    abort();
}

static struct block find_block(const uint8_t *address)
{
    struct block found = {0};
    pthread_mutex_lock(&blocks_lock);
    for (struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        if ((uintptr_t)address - (uintptr_t)block->address < block->size)
            found = *block;
    pthread_mutex_unlock(&blocks_lock);
    return found;
}

static void replace_block(const uint8_t *address, struct block with)
{
    pthread_mutex_lock(&blocks_lock);
    struct block *block = blocks;
    while (block->address != address)
        REQUIRE(++block < blocks + MOST_BLOCKS);
    *block = with;
    pthread_mutex_unlock(&blocks_lock);
}

/* Where the bytes of a range on the current GPU are. Tests fill their arrays through it. */
uint8_t *stand_in_bytes(const uint8_t *address, size_t size);
uint8_t *stand_in_bytes(const uint8_t *address, size_t size)
{
    struct block block = find_block(address);
    REQUIRE(current && block.context == current && address + size <= block.address + block.size);
    return (uint8_t *)address + block.size;
}

static bool is_ours(const struct handle *handle)
{
    return current && ((uintptr_t)handle <= LAST_SPECIAL_STREAM || handle->context == current);
}

static int create(void **handle)
{
    struct handle *made = *handle = malloc(sizeof *made);
    REQUIRE(made && current);
    made->context = current;
    stand_in_resources++;
    return 0;
}

static int destroy(void *handle)
{
    REQUIRE(is_ours(handle));
    free(handle);
    stand_in_resources--;
    return 0;
}

int cuPointerGetAttributes(unsigned count, const int *names, void **answers, const void *address)
{
    int *context = find_block(address).context;
    for (unsigned i = 0; context && i < count; i++) {
        REQUIRE(names[i] == CUDA_POINTER_MEMORY_TYPE || names[i] == CUDA_POINTER_DEVICE_ORDINAL);
        *(int *)answers[i] = names[i] == CUDA_POINTER_MEMORY_TYPE ? CUDA_MEMORY_DEVICE : *context;
    }
    return 0;
}

int cuMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    size_t used = 0;
    REQUIRE(current);
    pthread_mutex_lock(&blocks_lock);
    for (struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        used += block->context == current ? block->size : 0;
    pthread_mutex_unlock(&blocks_lock);
    *total_bytes = stand_in_capacity;
    *free_bytes = used < stand_in_capacity ? stand_in_capacity - used : 0;
    return 0;
}

int cuMemAlloc(uint8_t **address, size_t size)
{
    enum { PAGE = 4096, OUT_OF_MEMORY = 2 };
    size_t free_bytes, total_bytes;
    if (cuMemGetInfo(&free_bytes, &total_bytes) != 0 || size > free_bytes)
        return OUT_OF_MEMORY;
    size = (size + PAGE - 1) / PAGE * PAGE;
    *address = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(current && *address != MAP_FAILED && mprotect(*address, size, PROT_NONE) == 0);
    replace_block(NULL, (struct block){*address, size, current});
    stand_in_resources++;
    return 0;
}

int cuMemFree(void *address)
{
    struct block block = find_block(address);
    REQUIRE(block.context == current);
    replace_block(address, (struct block){0});
    stand_in_resources--;
    return munmap(address, 2 * block.size);
}

int cuMemcpyDtoHAsync(void *to, const void *from, size_t size, void *stream)
{
    REQUIRE(is_ours(stream));
    memcpy(to, stand_in_bytes(from, size), size);
    return 0;
}

int cuMemcpyDtoDAsync(void *to, const void *from, size_t size, void *stream)
{
    return cuMemcpyDtoHAsync(stand_in_bytes(to, size), from, size, stream);
}

int cuMemcpy2DAsync(const struct cuda_copy_2d *copy, void *stream)
{
    bool is_to_host = copy->to.memory_type == CUDA_MEMORY_HOST;
    uint8_t *to = (uint8_t *)(is_to_host ? copy->to.host : copy->to.device);
    for (size_t y = 0; y < copy->height; y++)
        (is_to_host ? cuMemcpyDtoHAsync : cuMemcpyDtoDAsync)(
            to + y * copy->to.pitch, (const uint8_t *)copy->from.device + y * copy->from.pitch,
            copy->width, stream);
    return 0;
}

int cuEventQuery(void *event)
{
    REQUIRE(is_ours(event));
    return stand_in_is_busy ? CUDA_NOT_READY : 0;
}

// clang-format off
#define DONE(effect) { (void)(effect); return 0; }
#define CHECKED(condition) DONE(REQUIRE(condition))
#define REFUSED { return NOT_SUPPORTED; }

int cuGetErrorString(int result, const char **text) DONE(*text = "operation not supported")
int cuDeviceGetUuid(uint8_t *uuid, int device) DONE(memset(uuid, 'a' + device, 16))
int cuDevicePrimaryCtxRetain(void **context, int device) DONE(*context = &contexts[device])
int cuCtxGetCurrent(void **context) DONE(*context = current)
int cuCtxGetDevice(int *device) DONE(*device = *current)
int cuCtxSetCurrent(void *context) DONE(current = context)
int cuThreadExchangeStreamCaptureMode(int *mode) DONE(*mode = 0)
int cuStreamCreate(void **stream, unsigned flags) DONE(create(stream))
int cuStreamDestroy(void *stream) DONE(destroy(stream))
int cuEventCreate(void **event, unsigned flags) DONE((REQUIRE(flags == CUDA_EVENT_WITHOUT_TIMING), create(event)))
int cuEventDestroy(void *event) DONE(destroy(event))

int cuStreamIsCapturing(void *stream, int *status) CHECKED(is_ours(stream))
int cuStreamWaitEvent(void *stream, void *event, unsigned flags) CHECKED(is_ours(stream))
int cuEventRecord(void *event, void *stream) CHECKED(is_ours(event) && is_ours(stream))
int cuMemHostRegister(void *data, size_t size, unsigned flags) CHECKED(current)
int cuMemHostUnregister(void *data) CHECKED(current)

/* Like some virtual GPUs, these two cannot export memory. */
int cuMemGetAllocationGranularity(size_t *page, const struct cuda_allocation *kind, int how) REFUSED
int cuMemCreate(uint64_t *handle, size_t size, const struct cuda_allocation *kind, uint64_t flags) REFUSED
int cuMemExportToShareableHandle(int *fd, uint64_t handle, int type, uint64_t flags) REFUSED
int cuMemRelease(uint64_t handle) REFUSED
int cuMemAddressReserve(uint8_t **address, size_t size, size_t alignment, void *hint, uint64_t flags) REFUSED
int cuMemAddressFree(void *address, size_t size) REFUSED
int cuMemMap(void *address, size_t size, size_t offset, uint64_t handle, uint64_t flags) REFUSED
int cuMemUnmap(void *address, size_t size) REFUSED
int cuMemSetAccess(void *address, size_t size, const struct cuda_access *access, size_t count) REFUSED
    // clang-format on
