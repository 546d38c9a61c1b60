/* The CUDA driver, opened at run time so that one binary starts anywhere. Only files with "cuda" in
 * their name include this; they are left out of a build without FARGLASS_CUDA. */
#pragma once

#include <epoxy/gl.h>

#include <cuda.h>
#include <cudaGL.h>

#include "gpu/gpu.h"

/* CUDA 12's header leaves this name to the old function, which gives a MIG slice the UUID of its
 * whole card. libfarglass asks the new one, and shares memory only where the two UUIDs are equal.
 */
#ifndef cuDeviceGetUuid
#define cuDeviceGetUuid cuDeviceGetUuid_v2
#endif

// clang-format off
#define CUDA_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGet) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDeviceGetUuid) \
    X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) \
    X(cuCtxSetCurrent) X(cuCtxGetCurrent) X(cuCtxSetLimit) X(cuCtxGetLimit) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamQuery) X(cuStreamSynchronize) \
    X(cuStreamWriteValue32) X(cuStreamWaitEvent) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) \
    X(cuEventElapsedTime) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) \
    X(cuFuncSetAttribute) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernel) \
    X(cuFuncGetAttribute) X(cuLaunchKernelEx) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemGetInfo) \
    X(cuMemHostRegister) X(cuMemHostUnregister) X(cuMemHostGetDevicePointer) \
    X(cuMemsetD8Async) X(cuMemcpyAsync) X(cuMemcpyHtoDAsync) X(cuMemcpy2DAsync) \
    X(cuMemImportFromShareableHandle) X(cuMemAddressReserve) X(cuMemAddressFree) X(cuMemMap) \
    X(cuMemUnmap) X(cuMemSetAccess) X(cuMemRelease) X(cuMemCreate) \
    X(cuMemExportToShareableHandle) X(cuMemGetAllocationGranularity) \
    X(cuArray3DCreate) X(cuArrayDestroy) \
    X(cuSurfObjectCreate) X(cuSurfObjectDestroy) X(cuTexObjectCreate) X(cuTexObjectDestroy) \
    X(cuGraphicsGLRegisterImage) X(cuGraphicsUnregisterResource) \
    X(cuGraphicsMapResources) X(cuGraphicsUnmapResources) \
    X(cuGraphicsSubResourceGetMappedArray)
// clang-format on

/* Filled once a GPU with BACKEND_CUDA is open. */
extern struct cuda_api {
#define X(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    CUDA_FUNCTIONS(X)
#undef X
} cuda_api;

/* Opens the driver, and fills the table. */
bool cuda_api_load(struct error *error);

/* With a NULL `error` a failure is logged, which suits clean-up. */
bool cuda_check(CUresult result, const char *function, struct error *error);

/* For `if (!CUDA(error, cuMemAlloc, &pointer, size))`. */
#define CUDA(error, function, ...) cuda_check(cuda_api.function(__VA_ARGS__), #function, error)

/* The stream that all of the GPU's work is queued on. */
CUstream cuda_stream(const struct gpu *gpu);

/* An extern "C" kernel from any file of kernels/. Results are cached. */
CUfunction cuda_function(struct gpu *gpu, const char *name, struct error *error);
