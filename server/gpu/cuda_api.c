#include "gpu/cuda_api.h"

#include <dlfcn.h>

#include "base/log.h"

struct cuda_api cuda_api;

/* cuda.h renames most functions to a version, as in cuMemAlloc_v2. That is the symbol to find. */
#define SYMBOL_NAME(name) #name

bool cuda_api_load(struct error *error)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return FAIL(error, ERROR_UNAVAILABLE,
                    "there is no NVIDIA driver (libcuda.so.1); in a container, pass --gpus all");
    const char *missing = NULL;
#define X(name)                                                                                    \
    if (!(cuda_api.name = dlsym(driver, SYMBOL_NAME(name))))                                       \
        missing = SYMBOL_NAME(name);
    CUDA_FUNCTIONS(X)
#undef X
    return !missing || FAIL(error, ERROR_UNAVAILABLE,
                            "the NVIDIA driver lacks %s; update it to one for CUDA %d or later",
                            missing, CUDA_VERSION / 1000);
}

bool cuda_check(CUresult result, const char *function, struct error *error)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *name, *text;
    if (cuda_api.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
        cuda_api.cuGetErrorString(result, &text) != CUDA_SUCCESS)
        name = text = "unknown error";
    if (!error)
        log_warn("%s: %s (%s)", function, text, name);
    else if (result == CUDA_ERROR_OUT_OF_MEMORY)
        error_set(error, ERROR_OUT_OF_MEMORY,
                  "%s: out of GPU memory; see what nvidia-smi lists, or use --backend cpu",
                  function);
    else
        error_set(error, ERROR_GPU, "%s: %s (%s)", function, text, name);
    return false;
}
