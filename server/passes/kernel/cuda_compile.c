/* NVRTC, which is opened when the first kernel needs it. */
#include "passes/kernel/module.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

enum { OLDEST_NVRTC = 12, NEWEST_NVRTC = 13 };

static struct {
#define X(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    NVRTC_FUNCTIONS(X)
#undef X
} nvrtc;

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static bool is_loaded;

static bool check(nvrtcResult result, const char *function, struct error *error)
{
    return result == NVRTC_SUCCESS ||
           FAIL(error, ERROR_GPU, "%s failed: %s", function, nvrtc.nvrtcGetErrorString(result));
}

#define NVRTC(error, function, ...) check(nvrtc.function(__VA_ARGS__), #function, error)

/* `folder` is empty for the system's search path, and otherwise ends in a slash. */
static bool load_from(const char *folder, int major)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%slibnvrtc.so.%d", folder, major);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool ok = library;
#define X(name) ok = ok && (nvrtc.name = dlsym(library, #name));
    NVRTC_FUNCTIONS(X)
#undef X
    int minor;
    if (!ok || nvrtc.nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
        return false;
    /* NVRTC looks for this on the search path alone, unless it is loaded already. */
    snprintf(path, sizeof path, "%slibnvrtc-builtins.so.%d.%d", folder, major, minor);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL) || !*folder;
}

static char *folder_from(const char *variable, const char *below)
{
    const char *value = getenv(variable);
    return value && *value ? text_format("%s/%s", value, below) : NULL;
}

/* A driver cannot load what a later major version has compiled. */
static bool load(int driver_version, struct error *error)
{
    char *chosen = folder_from("FARGLASS_NVRTC", ""), *home = folder_from("CUDA_HOME", "lib64/");
    const char *folders[] = {chosen, "", home, "/usr/local/cuda/lib64/"};
    int newest = MIN(driver_version / 1000, NEWEST_NVRTC);
    pthread_mutex_lock(&loading);
    for (int i = 0; i < COUNT_OF(folders); i++)
        for (int major = newest; folders[i] && !is_loaded && major >= OLDEST_NVRTC; major--)
            is_loaded = load_from(folders[i], major);
    bool ok = is_loaded;
    pthread_mutex_unlock(&loading);
    free(chosen);
    free(home);
    return ok || FAIL(error, ERROR_UNAVAILABLE,
                      "kernels are compiled by NVRTC, and libnvrtc.so.%d was not found: install "
                      "CUDA's nvrtc package, name its folder in FARGLASS_NVRTC, or use "
                      "--backend cpu",
                      MAX(newest, OLDEST_NVRTC));
}

/* The newest architecture that both NVRTC and the GPU know. */
static bool choose_architecture(int compute_capability, int *chosen, struct error *error)
{
    int count;
    if (!NVRTC(error, nvrtcGetNumSupportedArchs, &count))
        return false;
    int *known = memory_zeroed(count, sizeof *known);
    bool ok = NVRTC(error, nvrtcGetSupportedArchs, known);
    *chosen = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= compute_capability)
            *chosen = MAX(*chosen, known[i]);
    free(known);
    return ok && (*chosen || FAIL(error, ERROR_UNAVAILABLE,
                                  "this NVRTC is too new for compute capability %d.%d: name the "
                                  "folder of an older one in FARGLASS_NVRTC",
                                  compute_capability / 10, compute_capability % 10));
}

static struct blob *fetch(nvrtcProgram program, __typeof__(nvrtcGetPTXSize) *get_size,
                          __typeof__(nvrtcGetPTX) *get, struct error *error)
{
    size_t size;
    if (!check(get_size(program, &size), "measuring NVRTC's result", error))
        return NULL;
    struct blob *result = blob_create(size, error);
    if (!result || check(get(program, (char *)result->data), "reading NVRTC's result", error))
        return result;
    blob_unref(result);
    return NULL;
}

static struct blob *compile(nvrtcProgram program, const char *path, int architecture,
                            bool as_machine_code, struct error *error)
{
    char target[32];
    snprintf(target, sizeof target, "-arch=%s_%d", as_machine_code ? "sm" : "compute",
             architecture);
    /* 940 is the warning for a missing return. */
    const char *options[] = {target, "-std=c++17", "-default-device", "-lineinfo",
                             "--diag-error=940"};
    if (nvrtc.nvrtcCompileProgram(program, COUNT_OF(options), options) == NVRTC_SUCCESS)
        return as_machine_code ? fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, error)
                               : fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, error);
    struct blob *log =
        fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, error);
    if (log)
        module_report(path, (const char *)log->data, error);
    blob_unref(log);
    return NULL;
}

struct blob *module_compile_for_cuda(const char *path, const char *text, int compute_capability,
                                     int driver_version, struct error *error)
{
    int architecture;
    nvrtcProgram program;
    if (!load(driver_version, error) ||
        !choose_architecture(compute_capability, &architecture, error) ||
        !NVRTC(error, nvrtcCreateProgram, &program, text, path, 0, NULL, NULL))
        return NULL;
    struct blob *code =
        compile(program, path, architecture, architecture == compute_capability, error);
    struct error failure;
    if (!NVRTC(&failure, nvrtcDestroyProgram, &program))
        log_warn("%s", failure.message);
    return code;
}
