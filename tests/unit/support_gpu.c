#include "support.h"

#include <stdlib.h>
#include <string.h>

int test_gpu_open(void **state)
{
    const char *name = getenv("FARGLASS_BACKEND");
    bool is_cuda = name && strcmp(name, "cuda") == 0;
    struct error error;
    *state =
        gpu_open(&(struct gpu_options){.backend = is_cuda ? BACKEND_CUDA : BACKEND_CPU}, &error);
    if (!*state)
        print_error("%s\n", error.message);
    return *state ? 0 : -1;
}

int test_gpu_close(void **state)
{
    gpu_close(*state);
    return 0;
}
