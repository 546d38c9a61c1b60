#include "interop.h"

#include <dlfcn.h>
#include <pthread.h>

#include "driver.h"
#include "report.h"

enum { DEVICE_LIST_ALL = 1, REGISTER_READ_ONLY = 1 };

// clang-format off
#define INTEROP_FUNCTIONS(X) \
    X(cuInit, "", (unsigned)) \
    X(cuGLGetDevices, "_v2", (unsigned *, int *, unsigned, int)) \
    X(cuGraphicsGLRegisterBuffer, "", (void **, unsigned, unsigned)) \
    X(cuGraphicsUnregisterResource, "", (void *)) \
    X(cuGraphicsMapResources, "", (unsigned, void **, void *)) \
    X(cuGraphicsUnmapResources, "", (unsigned, void **, void *)) \
    X(cuGraphicsResourceGetMappedPointer, "_v2", (const void **, size_t *, void *))
// clang-format on

static struct {
#define X(name, version, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    INTEROP_FUNCTIONS(X)
#undef X
    bool is_loaded;
} graphics;

#define GRAPHICS(function, ...) driver_check(graphics.function(__VA_ARGS__), #function)

static void load(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    graphics.is_loaded = library && driver_is_in_use();
#define X(name, version, parameters)                                                               \
    graphics.is_loaded = graphics.is_loaded && (graphics.name = dlsym(library, #name version));
    INTEROP_FUNCTIONS(X)
#undef X
}

/* That of the current GL context, or -1. */
static int find_device(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!graphics.is_loaded) {
        fail(FARGLASS_ERROR_CUDA, "there is no CUDA driver (libcuda.so.1) that can share with GL");
        return -1;
    }
    unsigned count = 0;
    int device = -1;
    if (!GRAPHICS(cuInit, 0) || !GRAPHICS(cuGLGetDevices, &count, &device, 1, DEVICE_LIST_ALL))
        return -1;
    if (count == 0)
        fail(FARGLASS_ERROR_CUDA, "CUDA does not see the GL context's GPU");
    return count ? device : -1;
}

bool interop_register(struct interop *interop, unsigned buffer)
{
    int device = find_device();
    if (device < 0 || !(interop->context = driver_enter(device, &interop->previous)))
        return false;
    bool ok = CUDA(cuStreamCreate, &interop->cuda_stream, CUDA_STREAM_NON_BLOCKING);
    if (ok &&
        !GRAPHICS(cuGraphicsGLRegisterBuffer, &interop->resource, buffer, REGISTER_READ_ONLY)) {
        CUDA(cuStreamDestroy, interop->cuda_stream);
        ok = false;
    }
    driver_leave(interop->context, interop->previous);
    if (!ok)
        *interop = (struct interop){0};
    return ok;
}

static bool enter(struct interop *interop)
{
    return CUDA(cuCtxGetCurrent, &interop->previous) &&
           (interop->previous == interop->context || CUDA(cuCtxSetCurrent, interop->context));
}

void interop_unregister(struct interop *interop)
{
    if (interop->resource && enter(interop)) {
        if (!GRAPHICS(cuGraphicsUnregisterResource, interop->resource) ||
            !CUDA(cuStreamDestroy, interop->cuda_stream))
            say("%s", farglass_error());
        driver_leave(interop->context, interop->previous);
    }
    *interop = (struct interop){0};
}

const void *interop_map(struct interop *interop)
{
    if (!enter(interop))
        return NULL;
    const void *data = NULL;
    size_t size;
    if (!GRAPHICS(cuGraphicsMapResources, 1, &interop->resource, interop->cuda_stream))
        driver_leave(interop->context, interop->previous);
    else if (!GRAPHICS(cuGraphicsResourceGetMappedPointer, &data, &size, interop->resource))
        interop_unmap(interop);
    return data;
}

bool interop_unmap(struct interop *interop)
{
    bool ok = GRAPHICS(cuGraphicsUnmapResources, 1, &interop->resource, interop->cuda_stream);
    driver_leave(interop->context, interop->previous);
    return ok;
}
