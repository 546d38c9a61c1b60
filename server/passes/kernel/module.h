/* A user's kernel, compiled and loaded. Its text defines `farglass_uniforms` and `farglass_entry`:
 * see uniforms.h and kernels/user/prelude.cuh. */
#pragma once

#include "base/blob.h"
#include "gpu/gpu.h"
#include "kernels/plane.h"

struct module {
    /* Queues setting the uniforms, and computing every pixel of `output`. */
    bool (*run)(struct module *module, struct gpu *gpu, const void *constants, size_t size,
                const struct plane *output, struct error *error);
    void (*close)(struct module *module);
};

/* `path` names the kernel in those errors that have no line of their own. */
struct module *module_build_for_host(const char *path, const char *text, struct error *error);
struct module *module_build_for_cuda(const struct gpu *gpu, const char *path, const char *text,
                                     struct error *error);

/* NVRTC's half of that, which needs no GPU. The result is machine code, or PTX for a GPU that is
 * newer than NVRTC. `driver_version` is as cuDriverGetVersion() gives it. */
struct blob *module_compile_for_cuda(const char *path, const char *text, int compute_capability,
                                     int driver_version, struct error *error);

/* Makes lines of FILE:LINE: MESSAGE of a log from NVRTC, GCC or Clang. */
void module_report(const char *path, const char *log, struct error *error);
