#include "passes/kernel/module.h"

#include "base/memory.h"
#include "gpu/cuda_api.h"
#include "kernels/kernel.h"

struct cuda_module {
    struct module module;
    CUmodule loaded;
    CUfunction entry;
    CUdeviceptr constants;
};

static bool cuda_run(struct module *module, struct gpu *gpu, const void *constants, size_t size,
                     const struct plane *output, struct error *error)
{
    struct cuda_module *cuda = (struct cuda_module *)module;
    void *arguments[] = {(void *)output};
    /* The driver takes a copy this small with it, and does not wait for the stream. */
    return CUDA(error, cuMemcpyHtoDAsync, cuda->constants, constants, size, cuda_stream(gpu)) &&
           CUDA(error, cuLaunchKernel, cuda->entry,
                howmany(output->shape.width, KERNEL_BLOCK_WIDTH),
                howmany(output->shape.height, KERNEL_BLOCK_HEIGHT), 1, KERNEL_BLOCK_WIDTH,
                KERNEL_BLOCK_HEIGHT, 1, 0, cuda_stream(gpu), arguments, NULL);
}

static void cuda_close(struct module *module)
{
    struct cuda_module *cuda = (struct cuda_module *)module;
    if (cuda->loaded)
        CUDA(NULL, cuModuleUnload, cuda->loaded);
    free(cuda);
}

struct module *module_build_for_cuda(const struct gpu *gpu, const char *path, const char *text,
                                     struct error *error)
{
    int driver_version;
    if (!CUDA(error, cuDriverGetVersion, &driver_version))
        return NULL;
    struct blob *code = module_compile_for_cuda(path, text, gpu_info(gpu)->compute_capability,
                                                driver_version, error);
    if (!code)
        return NULL;
    struct cuda_module *cuda = NEW(struct cuda_module);
    cuda->module = (struct module){cuda_run, cuda_close};
    bool ok =
        gpu_reserve_stacks(gpu, error) &&
        CUDA(error, cuModuleLoadData, &cuda->loaded, code->data) &&
        CUDA(error, cuModuleGetFunction, &cuda->entry, cuda->loaded, "farglass_entry") &&
        CUDA(error, cuModuleGetGlobal, &cuda->constants, NULL, cuda->loaded, "farglass_uniforms");
    blob_unref(code);
    if (ok)
        return &cuda->module;
    cuda_close(&cuda->module);
    return NULL;
}
