/* The part of the CUDA driver that the library uses. It is declared here, so that the library
 * builds without the toolkit; NVIDIA keeps this interface stable. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_DEVICES = 256 };

enum {
    CUDA_NOT_READY = 600,
    CUDA_POINTER_MEMORY_TYPE = 2,
    CUDA_POINTER_DEVICE_ORDINAL = 9,
    CUDA_MEMORY_HOST = 1,
    CUDA_MEMORY_DEVICE = 2,
    CUDA_EVENT_WITHOUT_TIMING = 2,
    CUDA_STREAM_NON_BLOCKING = 1,
    CUDA_CAPTURE_RELAXED = 2,
    CUDA_ALLOCATION_PINNED = 1,
    CUDA_HANDLE_FILE_DESCRIPTOR = 1,
    CUDA_LOCATION_DEVICE = 1,
    CUDA_ACCESS_READ_WRITE = 3,
};

/* CUmemAllocationProp */
struct cuda_allocation {
    int type, handle_types, location_type, device;
    void *windows_only;
    uint8_t flags[8];
};

/* CUmemAccessDesc */
struct cuda_access {
    int location_type, device, flags;
};

/* CUDA_MEMCPY2D */
struct cuda_copy_2d {
    struct {
        size_t x, y;
        int memory_type;
        const void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t width, height;
};

// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuGetErrorString, "", (int, const char **)) \
    X(cuPointerGetAttributes, "", (unsigned, const int *, void **, const void *)) \
    X(cuDeviceGetUuid, "_v2", (uint8_t *, int)) \
    X(cuDevicePrimaryCtxRetain, "", (void **, int)) \
    X(cuCtxGetCurrent, "", (void **)) \
    X(cuCtxGetDevice, "", (int *)) \
    X(cuCtxSetCurrent, "", (void *)) \
    X(cuThreadExchangeStreamCaptureMode, "", (int *)) \
    X(cuStreamIsCapturing, "", (void *, int *)) \
    X(cuStreamCreate, "", (void **, unsigned)) \
    X(cuStreamDestroy, "_v2", (void *)) \
    X(cuStreamWaitEvent, "", (void *, void *, unsigned)) \
    X(cuEventCreate, "", (void **, unsigned)) \
    X(cuEventDestroy, "_v2", (void *)) \
    X(cuEventRecord, "", (void *, void *)) \
    X(cuEventQuery, "", (void *)) \
    X(cuMemGetInfo, "_v2", (size_t *, size_t *)) \
    X(cuMemAlloc, "_v2", (uint8_t **, size_t)) \
    X(cuMemFree, "_v2", (void *)) \
    X(cuMemHostRegister, "_v2", (void *, size_t, unsigned)) \
    X(cuMemHostUnregister, "", (void *)) \
    X(cuMemGetAllocationGranularity, "", (size_t *, const struct cuda_allocation *, int)) \
    X(cuMemCreate, "", (uint64_t *, size_t, const struct cuda_allocation *, uint64_t)) \
    X(cuMemExportToShareableHandle, "", (int *, uint64_t, int, uint64_t)) \
    X(cuMemRelease, "", (uint64_t)) \
    X(cuMemAddressReserve, "", (uint8_t **, size_t, size_t, void *, uint64_t)) \
    X(cuMemAddressFree, "", (void *, size_t)) \
    X(cuMemMap, "", (void *, size_t, size_t, uint64_t, uint64_t)) \
    X(cuMemUnmap, "", (void *, size_t)) \
    X(cuMemSetAccess, "", (void *, size_t, const struct cuda_access *, size_t)) \
    X(cuMemcpyDtoDAsync, "_v2", (void *, const void *, size_t, void *)) \
    X(cuMemcpyDtoHAsync, "_v2", (void *, const void *, size_t, void *)) \
    X(cuMemcpy2DAsync, "_v2", (const struct cuda_copy_2d *, void *))
// clang-format on

extern struct driver {
#define X(name, version, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    DRIVER_FUNCTIONS(X)
#undef X
} driver;

/* Sets farglass_error() unless `result` is success. */
bool driver_check(int result, const char *function);

#define CUDA(function, ...) driver_check(driver.function(__VA_ARGS__), #function)

/* Whether the program has loaded the driver. Only then may `driver` be called. */
bool driver_is_in_use(void);

/* The GPU that `data` is on, or -1 for host memory. It never starts CUDA: a program that has not
 * loaded the driver has no device memory. */
int driver_find_device(const void *data);

/* Makes a context of `device` current, if the caller's is none. Returns it, or NULL. */
void *driver_enter(int device, void **previous);
void driver_leave(void *context, void *previous);
