/* The CUDA back end: one context, one stream for frames, and the kernels that are embedded in the
 * program. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "gpu/cuda_backup.h"
#include "gpu/cuda_guest.h"
#include "gpu/cuda_state.h"
#include "kernels/kernel.h"

/* The GPU's interrupt takes longer to wake a thread than most frames do, and costs more than a
 * timer's. So a wait polls at first, with naps if there is no haste. */
enum { POLL_TIME = MILLISECOND / 2, NAP_TIME = MILLISECOND / 10 };

enum { KEPT_READBACK_BYTES = 128 << 20, USUAL_STACK_SIZE = 1024 };

enum { OLDEST_COMPUTE_CAPABILITY = 75 };

CUstream cuda_stream(const struct gpu *gpu)
{
    return gpu->cuda->stream;
}

/* Asking every module would work too, but each refusal is an error to compute-sanitizer. */
static bool declares(const struct embedded *fatbin, const char *name)
{
    char entry[128];
    int length = snprintf(entry, sizeof entry, ".entry %s(", name);
    return memmem(fatbin->data, fatbin->end - fatbin->data, entry, length);
}

CUfunction cuda_function(struct gpu *gpu, const char *name, struct error *error)
{
    struct cuda *cuda = gpu->cuda;
    for (int i = 0; i < cuda->function_count; i++)
        if (strcmp(cuda->functions[i].name, name) == 0)
            return cuda->functions[i].function;

    CUfunction function = NULL;
    CUresult result = CUDA_ERROR_NOT_FOUND;
    for (int i = 0; i < cuda->module_count && result == CUDA_ERROR_NOT_FOUND; i++)
        if (declares(cuda->module_files[i], name))
            result = cuda_api.cuModuleGetFunction(&function, cuda->modules[i], name);
    if (!cuda_check(result, name, error))
        return NULL;
    if (cuda->function_count < MAX_FUNCTIONS) {
        text_print(cuda->functions[cuda->function_count].name, sizeof cuda->functions->name, "%s",
                   name);
        cuda->functions[cuda->function_count++].function = function;
    }
    return function;
}

/* Only code that was compiled for compute capability 9.0 or later has the wait that makes an early
 * start safe. A newer card may be running older PTX. */
static bool launch_early(CUlaunchConfig config, CUfunction function, void **parameters,
                         struct error *error)
{
    int version;
    if (!CUDA(error, cuFuncGetAttribute, &version, CU_FUNC_ATTRIBUTE_PTX_VERSION, function))
        return false;
    config.attrs = &(CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                        .value.programmaticStreamSerializationAllowed = 1};
    config.numAttrs = version >= 90;
    return CUDA(error, cuLaunchKernelEx, &config, function, parameters, NULL);
}

static bool cuda_launch(struct gpu *gpu, const struct kernel *kernel, const void *arguments,
                        int width, int height, struct error *error)
{
    CUfunction function = cuda_function(gpu, kernel->name, error);
    void *parameters[] = {(void *)arguments, &width, &height};
    int across = howmany(width, kernel->block_width ? kernel->block_width : KERNEL_BLOCK_WIDTH);
    int down = howmany(height, kernel->block_height ? kernel->block_height : KERNEL_BLOCK_HEIGHT);
    CUlaunchConfig config = {
        across, down, 1, KERNEL_BLOCK_WIDTH, KERNEL_BLOCK_HEIGHT, 1, .hStream = gpu->cuda->stream};
    return function && launch_early(config, function, parameters, error);
}

static CUresult poll_stream(CUstream stream, enum haste haste)
{
    int64_t deadline = clock_now() + POLL_TIME;
    CUresult result;
    while ((result = cuda_api.cuStreamQuery(stream)) == CUDA_ERROR_NOT_READY &&
           clock_now() < deadline)
        if (haste == HASTE_NONE)
            usleep(NAP_TIME);
    return result;
}

static bool cuda_wait(struct gpu *gpu, enum haste haste, struct error *error)
{
    struct cuda *cuda = gpu->cuda;
    CUresult result = poll_stream(cuda->stream, haste);
    bool ok = result == CUDA_ERROR_NOT_READY
                  ? CUDA(error, cuEventRecord, cuda->finished, cuda->stream) &&
                        CUDA(error, cuEventSynchronize, cuda->finished)
                  : cuda_check(result, "a kernel failed", error);
    cuda->staged = 0;
    cuda_backups_note_wait(gpu);
    cuda_trim_readbacks(cuda, KEPT_READBACK_BYTES);
    return ok;
}

static bool cuda_attach_thread(struct gpu *gpu, struct error *error)
{
    return CUDA(error, cuCtxSetCurrent, gpu->cuda->context);
}

/* A context sets 1 KB of stack aside for each thread that the GPU can hold, which is 264 MiB on an
 * H100. The driver adds what a kernel is known to need when it is launched. */
static bool drop_stacks(struct error *error)
{
    return CUDA(error, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 0);
}

static bool cuda_reserve_stacks(struct error *error)
{
    size_t size;
    return CUDA(error, cuCtxGetLimit, &size, CU_LIMIT_STACK_SIZE) &&
           (size >= USUAL_STACK_SIZE ||
            CUDA(error, cuCtxSetLimit, CU_LIMIT_STACK_SIZE, USUAL_STACK_SIZE));
}

static void cuda_close(struct gpu *gpu)
{
    struct cuda *cuda = gpu->cuda;
    cuda_trim_readbacks(cuda, 0);
    blob_unref(cuda->staging);
    for (int i = 0; i < cuda->module_count; i++)
        CUDA(NULL, cuModuleUnload, cuda->modules[i]);
    if (cuda->finished)
        CUDA(NULL, cuEventDestroy, cuda->finished);
    if (cuda->backup_stream)
        CUDA(NULL, cuStreamDestroy, cuda->backup_stream);
    if (cuda->stream)
        CUDA(NULL, cuStreamDestroy, cuda->stream);
    if (cuda->context)
        CUDA(NULL, cuDevicePrimaryCtxRelease, cuda->device);
    free(cuda);
    gpu->cuda = NULL;
}

static bool find_device(CUdevice *device, int index, struct error *error)
{
    int count;
    if (!CUDA(error, cuInit, 0) || !CUDA(error, cuDeviceGetCount, &count)) {
        error_prefix(error, "CUDA finds no GPU that it can use; try nvidia-smi");
        return false;
    }
    if (index >= count)
        return FAIL(error, ERROR_UNAVAILABLE, "there is no GPU %d; CUDA sees %d, counted from 0",
                    index, count);
    return CUDA(error, cuDeviceGet, device, index);
}

static bool describe_device(CUdevice device, struct gpu_info *info, struct error *error)
{
    int major, minor;
    if (!CUDA(error, cuDeviceGetName, info->name, sizeof info->name, device) ||
        !CUDA(error, cuDeviceGetUuid, (CUuuid *)info->uuid, device) ||
        !CUDA(error, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
              device) ||
        !CUDA(error, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
              device) ||
        !CUDA(error, cuDeviceGetAttribute, &info->multiprocessors,
              CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device))
        return false;
    info->backend = BACKEND_CUDA;
    info->compute_capability = 10 * major + minor;
    return true;
}

static void explain_refused_module(CUresult result, CUdevice device, struct error *error)
{
    struct gpu_info info;
    int driver;
    if (result == CUDA_ERROR_OUT_OF_MEMORY || !describe_device(device, &info, error) ||
        !CUDA(error, cuDriverGetVersion, &driver))
        return;
    int card = info.compute_capability;
    if (card < OLDEST_COMPUTE_CAPABILITY)
        error_prefix(error, "the kernels need compute capability 7.5, and this card has %d.%d",
                     card / 10, card % 10);
    else if (driver / 1000 < CUDA_VERSION / 1000)
        error_prefix(error,
                     "this farglass was built with CUDA %d, and the driver is for CUDA %d; update "
                     "the driver, or use a build with an older toolkit",
                     CUDA_VERSION / 1000, driver / 1000);
    else if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
        error_prefix(error,
                     "this farglass has no machine code for this card, and a driver for CUDA %d.%d "
                     "cannot compile the PTX of CUDA %d.%d; update the driver, or build with "
                     "-DFARGLASS_CUDA_ARCHS=%d",
                     driver / 1000, driver % 1000 / 10, CUDA_VERSION / 1000,
                     CUDA_VERSION % 1000 / 10, card);
    else
        error_prefix(error, "the driver does not load the kernels");
}

static bool load_modules(struct cuda *cuda, struct error *error)
{
    for (const struct embedded *file = embedded_files; file->name; file++) {
        if (!path_has_extension(file->name, ".fatbin"))
            continue;
        if (cuda->module_count == MAX_MODULES)
            return FAIL(error, ERROR_LIMIT, "there are more than %d CUDA modules", MAX_MODULES);
        CUresult result = cuda_api.cuModuleLoadData(&cuda->modules[cuda->module_count], file->data);
        if (!cuda_check(result, "cuModuleLoadData", error)) {
            explain_refused_module(result, cuda->device, error);
            return false;
        }
        cuda->module_files[cuda->module_count++] = file;
    }
    return true;
}

static bool open_context(struct gpu *gpu, struct error *error)
{
    struct cuda *cuda = gpu->cuda;
    return CUDA(error, cuDevicePrimaryCtxRetain, &cuda->context, cuda->device) &&
           cuda_attach_thread(gpu, error) && drop_stacks(error) &&
           CUDA(error, cuStreamCreate, &cuda->stream, CU_STREAM_NON_BLOCKING) &&
           CUDA(error, cuStreamCreate, &cuda->backup_stream, CU_STREAM_NON_BLOCKING) &&
           CUDA(error, cuEventCreate, &cuda->finished, SLEEPING_EVENT) && load_modules(cuda, error);
}

bool backend_open_cuda(struct gpu *gpu, const struct gpu_options *options, struct error *error)
{
    static const struct backend_ops ops = {
        .close = cuda_close,
        .attach_thread = cuda_attach_thread,
        .reserve_stacks = cuda_reserve_stacks,
        .launch = cuda_launch,
        .wait = cuda_wait,
        .start_backups = cuda_backups_launch,
        .allocate = cuda_allocate,
        .allocate_voxels = cuda_allocate_voxels,
        .fill = cuda_fill,
        .copy = cuda_copy,
        .write = cuda_write,
        .read = cuda_read,
        .import = cuda_import,
    };
    struct cuda *cuda = gpu->cuda = NEW(struct cuda);
    struct gpu_info info = {0};
    bool insists = options->backend == BACKEND_CUDA;
    if (cuda_api_load(error) && find_device(&cuda->device, options->index, error) &&
        describe_device(cuda->device, &info, error) &&
        (insists || cuda_may_enter(cuda->device, &info, error)) && open_context(gpu, error) &&
        (insists || cuda_may_stay(error))) {
        gpu->info = info;
        gpu->ops = &ops;
        return true;
    }
    cuda_close(gpu);
    return false;
}
