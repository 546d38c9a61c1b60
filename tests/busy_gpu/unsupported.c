/* Every driver function that the server looks for, and that stand_in.c does not define. */
#include "gpu/cuda_api.h"

#define SYMBOL_NAME(name) #name
#define X(name)                                                                                    \
    __attribute__((weak)) CUresult refuse_##name(void) __asm__(SYMBOL_NAME(name));                 \
    CUresult refuse_##name(void)                                                                   \
    {                                                                                              \
        return CUDA_ERROR_NOT_SUPPORTED;                                                           \
    }
CUDA_FUNCTIONS(X)
