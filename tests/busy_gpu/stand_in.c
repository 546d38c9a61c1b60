/* A stand-in for the driver of a GPU that a job is using, as far as the server needs one to start
 * and to move frames about. It runs no kernels. STAND_IN_FREE_MIB is the memory that the job has
 * left, and STAND_IN_EXCLUSIVE puts it in exclusive-process mode.
 *
 * It reports contexts and memory on standard error. Copies on any stream but the first are carried
 * out as late as the rules allow, so that memory which is reused too early shows. */
#include <cuda.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* As measured on an H100. */
enum { BARE_CONTEXT = 260 << 20, RESIDENT_THREADS = 132 * 2048 };

struct copy {
    void *to;
    const void *from;
    size_t size;
};

struct CUstream_st {
    bool is_first;
    struct copy copy; /* that no event has been recorded after */
};

struct CUevent_st {
    struct copy copy;
    bool was_queried;
};

static atomic_size_t context_bytes, stack_size = 1024, allocated;
static atomic_int streams;

static size_t used_bytes(void)
{
    return context_bytes ? context_bytes + stack_size * RESIDENT_THREADS + allocated : 0;
}

static CUresult report(void)
{
    fprintf(stderr, "stand-in: %zu bytes in use\n", used_bytes());
    return CUDA_SUCCESS;
}

static size_t free_bytes(void)
{
    const char *free_mib = getenv("STAND_IN_FREE_MIB");
    size_t room = strtoull(free_mib ? free_mib : "80000", NULL, 10) << 20;
    return room > used_bytes() ? room - used_bytes() : 0;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)
        *value = getenv("STAND_IN_EXCLUSIVE") ? CU_COMPUTEMODE_EXCLUSIVE_PROCESS
                                              : CU_COMPUTEMODE_DEFAULT;
    else
        *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 9;
    return CUDA_SUCCESS;
}

/* With STAND_IN_OLD_DRIVER, its version is that much lower than the toolkit's. */
CUresult cuDriverGetVersion(int *version)
{
    const char *lag = getenv("STAND_IN_OLD_DRIVER");
    *version = CUDA_VERSION - (lag ? atoi(lag) : 0);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *code)
{
    *module = (CUmodule)code;
    return getenv("STAND_IN_OLD_DRIVER") ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    for (int i = 0; i < 16; i++)
        uuid->bytes[i] = (char)i;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = (CUcontext)&context_bytes;
    context_bytes = BARE_CONTEXT;
    return report();
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    context_bytes = 0;
    return report();
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
    stack_size = limit == CU_LIMIT_STACK_SIZE ? value : stack_size;
    return report();
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    if (size == 0)
        return CUDA_ERROR_INVALID_VALUE;
    void *memory = size <= free_bytes() ? malloc(size) : NULL;
    if (!memory)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *address = (CUdeviceptr)memory;
    allocated += malloc_usable_size(memory);
    return report();
}

CUresult cuMemFree(CUdeviceptr address)
{
    allocated -= malloc_usable_size((void *)address);
    free((void *)address);
    return report();
}

CUresult cuMemHostAlloc(void **memory, size_t size, unsigned flags)
{
    return (*memory = malloc(size)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult carry_out(struct copy *copy)
{
    if (copy->size > 0)
        memcpy(copy->to, copy->from, copy->size);
    copy->size = 0;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    if (!(*stream = calloc(1, sizeof **stream)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    (*stream)->is_first = streams++ == 0;
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    carry_out(&stream->copy);
    stream->copy = (struct copy){(void *)to, (const void *)from, size};
    return stream->is_first ? carry_out(&stream->copy) : CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return (*event = calloc(1, sizeof **event)) ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    *event = (struct CUevent_st){stream->copy};
    stream->copy.size = 0;
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event)
{
    if (event->was_queried)
        return carry_out(&event->copy);
    event->was_queried = true;
    return CUDA_ERROR_NOT_READY;
}

// clang-format off
#define DONE(effect) { (void)(effect); return CUDA_SUCCESS; }

CUresult cuInit(unsigned flags) DONE(0)
CUresult cuGetErrorName(CUresult result, const char **name) DONE(*name = "CUDA_ERROR")
CUresult cuGetErrorString(CUresult result, const char **text) DONE(*text = "the stand-in refuses")
CUresult cuDeviceGetCount(int *count) DONE(*count = 1)
CUresult cuDeviceGet(CUdevice *device, int index) DONE(*device = index)
CUresult cuDeviceGetName(char *name, int size, CUdevice device) DONE(snprintf(name, size, "Stand-in"))
CUresult cuCtxSetCurrent(CUcontext context) DONE(0)
CUresult cuCtxGetLimit(size_t *value, CUlimit limit) DONE(*value = stack_size)
CUresult cuMemGetInfo(size_t *unused, size_t *total) DONE(*total = *unused = free_bytes())
CUresult cuMemHostRegister(void *memory, size_t size, unsigned flags) DONE(0)
CUresult cuMemHostUnregister(void *memory) DONE(0)
CUresult cuMemFreeHost(void *memory) DONE(free(memory))
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t size, CUstream stream) DONE(memset((void *)to, byte, size))
CUresult cuStreamDestroy(CUstream stream) DONE(free(stream))
CUresult cuStreamQuery(CUstream stream) DONE(carry_out(&stream->copy))
CUresult cuStreamSynchronize(CUstream stream) DONE(carry_out(&stream->copy))
CUresult cuEventSynchronize(CUevent event) DONE(carry_out(&event->copy))
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) DONE(*milliseconds = 0)
CUresult cuEventDestroy(CUevent event) DONE(free(event))
CUresult cuModuleUnload(CUmodule module) DONE(0)
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) DONE(*function = (CUfunction)module)
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) DONE(*value = 0)
CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra) DONE(0)
CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned shared, CUstream stream, void **parameters, void **extra) DONE(0)
    // clang-format on
