#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#include "report.h"

struct driver driver;
static atomic_bool is_loaded;
static void *_Atomic primary_contexts[MOST_DEVICES];

static void load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    const char *missing = NULL;
#define X(name, version, parameters)                                                               \
    if (!library || !(driver.name = dlsym(library, #name version)))                                \
        missing = #name version;
    DRIVER_FUNCTIONS(X)
#undef X
    if (missing)
        say("the NVIDIA driver lacks %s: update it, or show host memory only", missing);
    is_loaded = !missing;
}

bool driver_is_in_use(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *library = is_loaded ? NULL : dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (library) {
        pthread_once(&once, load);
        dlclose(library);
    }
    return is_loaded;
}

bool driver_check(int result, const char *function)
{
    if (result == 0)
        return true;
    const char *text;
    if (driver.cuGetErrorString(result, &text) != 0)
        text = "unknown error";
    fail(FARGLASS_ERROR_CUDA, "%s: %s (CUDA error %d)", function, text, result);
    return false;
}

int driver_find_device(const void *data)
{
    static const int attributes[] = {CUDA_POINTER_MEMORY_TYPE, CUDA_POINTER_DEVICE_ORDINAL};
    int type = 0, device = -1;
    void *results[] = {&type, &device};
    bool is_known =
        driver_is_in_use() && driver.cuPointerGetAttributes(2, attributes, results, data) == 0;
    return is_known && type == CUDA_MEMORY_DEVICE && device < MOST_DEVICES ? device : -1;
}

void *driver_enter(int device, void **previous)
{
    int current = -1;
    if (!CUDA(cuCtxGetCurrent, previous) || (*previous && !CUDA(cuCtxGetDevice, &current)))
        return NULL;
    if (current == device)
        return *previous;
    void *context = primary_contexts[device];
    if (!context && !CUDA(cuDevicePrimaryCtxRetain, &context, device))
        return NULL;
    primary_contexts[device] = context;
    return CUDA(cuCtxSetCurrent, context) ? context : NULL;
}

void driver_leave(void *context, void *previous)
{
    if (context != previous)
        CUDA(cuCtxSetCurrent, previous);
}
