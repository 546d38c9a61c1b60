#include "gpu/gpu.h"

#include <epoxy/gl.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "gpu/device.h"
#include "gpu/egl.h"

enum { WRITE_PIECE = 1 << 20 };

static bool open_cuda(UNUSED struct gpu *gpu, UNUSED const struct gpu_options *options,
                      struct error *error)
{
#if FARGLASS_CUDA
    return backend_open_cuda(gpu, options, error);
#else
    return FAIL(error, ERROR_UNAVAILABLE,
                "this farglass was built without CUDA; install the CUDA Toolkit, and a g++ "
                "that its nvcc accepts, and build it again in a new folder");
#endif
}

static bool open_backend(struct gpu *gpu, const struct gpu_options *options, struct error *error)
{
    if (options->backend != BACKEND_CPU && open_cuda(gpu, options, &gpu->info.why_no_cuda))
        return true;
    if (options->backend == BACKEND_CUDA) {
        *error = gpu->info.why_no_cuda;
        error_prefix(error, "cannot use the CUDA back end");
        return false;
    }
    enum error_code cause = gpu->info.why_no_cuda.code;
    gpu->info.spares_gpu = cause == ERROR_CONFLICT || cause == ERROR_OUT_OF_MEMORY;
    backend_open_cpu(gpu);
    return true;
}

/* Failing here only rules out shaders and meshes, which report `why_no_gl` when they are opened. */
static void open_gl(struct gpu *gpu, int cuda_index)
{
    struct gpu_info *info = &gpu->info;
    struct error fallback_error;
    int without_cuda =
        info->why_no_cuda.code == ERROR_OUT_OF_MEMORY ? EGL_SOFTWARE_ONLY : EGL_WITHOUT_CUDA;
    gpu->egl = egl_open(gpu->cuda ? cuda_index : without_cuda, &info->why_no_gl);
    info->shares_textures = gpu->cuda && gpu->egl;
    if (gpu->cuda && !gpu->egl)
        gpu->egl = egl_open(EGL_WITHOUT_CUDA, &fallback_error);
    if (!gpu->egl)
        return;
    text_print(info->renderer, sizeof info->renderer, "%s", glGetString(GL_RENDERER));
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
}

/* Hopper and data-centre Blackwell run graphics on a handful of their multiprocessors. */
static enum shader_path choose_shader_path(const struct gpu_info *info)
{
    int generation = info->compute_capability / 10;
    bool lacks_graphics = info->shares_textures && (generation == 9 || generation == 10);
    return lacks_graphics ? SHADER_PATH_COMPUTE : SHADER_PATH_FRAGMENT;
}

struct gpu *gpu_open(const struct gpu_options *options, struct error *error)
{
    struct gpu *gpu = NEW(struct gpu);
    gpu->memory_limit = options->memory_limit ? options->memory_limit : SIZE_MAX;
    if (!open_backend(gpu, options, error)) {
        free(gpu);
        return NULL;
    }
    open_gl(gpu, options->index);
    gpu->info.shader_path =
        options->shader_path ? options->shader_path : choose_shader_path(&gpu->info);
    return gpu;
}

void gpu_close(struct gpu *gpu)
{
    if (!gpu)
        return;
    gpu->ops->close(gpu);
    if (gpu->egl)
        egl_close(gpu->egl);
    free(gpu);
}

const struct gpu_info *gpu_info(const struct gpu *gpu)
{
    return &gpu->info;
}

bool gpu_attach_thread(struct gpu *gpu, struct error *error)
{
    return gpu->ops->attach_thread(gpu, error) && (!gpu->egl || egl_attach_thread(gpu->egl, error));
}

void gpu_detach_thread(struct gpu *gpu)
{
    if (gpu->egl)
        egl_detach_thread(gpu->egl);
}

bool gpu_require_gl(const struct gpu *gpu, struct error *error)
{
    return gpu->egl ||
           FAIL(error, ERROR_GPU, "this needs OpenGL, but %s", gpu->info.why_no_gl.message);
}

bool gpu_check_gl(const char *doing, struct error *error)
{
    GLenum code = glGetError();
    if (code == GL_OUT_OF_MEMORY)
        return FAIL(error, ERROR_OUT_OF_MEMORY, "OpenGL ran out of memory while %s", doing);
    return code == GL_NO_ERROR || FAIL(error, ERROR_GPU, "OpenGL error 0x%x while %s", code, doing);
}

bool gpu_reserve_stacks(const struct gpu *gpu, struct error *error)
{
    return !gpu->ops->reserve_stacks || gpu->ops->reserve_stacks(error);
}

bool gpu_launch(struct gpu *gpu, const struct kernel *kernel, const void *arguments, int width,
                int height, struct error *error)
{
    return width < 1 || height < 1 ||
           gpu->ops->launch(gpu, kernel, arguments, width, height, error);
}

bool gpu_wait(struct gpu *gpu, struct error *error)
{
    bool ok = gpu_wait_with(gpu, HASTE_FULL, error);
    gpu_start_backups(gpu);
    return ok;
}

void gpu_start_backups(struct gpu *gpu)
{
    if (gpu->ops->start_backups)
        gpu->ops->start_backups(gpu);
}

bool gpu_wait_with(struct gpu *gpu, enum haste haste, struct error *error)
{
    return !gpu->ops->wait || gpu->ops->wait(gpu, haste, error);
}

void gpu_finish_gl(struct gpu *gpu)
{
    if (gpu->egl)
        glFinish();
}

struct blob *gpu_import(struct gpu *gpu, int fd, size_t size, struct error *error)
{
    if (gpu->ops->import)
        return gpu->ops->import(gpu, fd, size, error);
    error_set(error, ERROR_UNAVAILABLE, "the server has no GPU");
    return NULL;
}

size_t gpu_memory_used(const struct gpu *gpu)
{
    return gpu->memory_used;
}

bool gpu_memory_claim(struct gpu *gpu, size_t size, struct error *error)
{
    if (size > gpu->memory_limit - gpu->memory_used)
        return FAIL(error, ERROR_OUT_OF_MEMORY,
                    "another %zu MiB would pass the limit of %zu MiB; raise --max-gpu-memory",
                    howmany(size, 1 << 20), gpu->memory_limit >> 20);
    gpu->memory_used += size;
    return true;
}

void gpu_memory_return(struct gpu *gpu, size_t size)
{
    gpu->memory_used -= size;
}

bool gpu_buffer_reserve(struct gpu *gpu, struct gpu_buffer *buffer, size_t size,
                        enum placement placement, struct error *error)
{
    if (size == 0 || (buffer->size >= size && buffer->placement == placement))
        return true;
    gpu_buffer_free(gpu, buffer);
    if (!gpu_memory_claim(gpu, size, error))
        return false;
    struct blob *memory = gpu->ops->allocate(gpu, size, placement, error);
    if (!memory) {
        gpu_memory_return(gpu, size);
        return false;
    }
    *buffer = (struct gpu_buffer){memory->data, size, placement, memory};
    if (placement == ON_DEVICE)
        return gpu_buffer_fill(gpu, buffer, 0, size, error);
    memset(buffer->data, 0, size); /* at once, since the host may write before the next wait */
    return true;
}

bool gpu_buffer_fill(struct gpu *gpu, struct gpu_buffer *buffer, int byte, size_t size,
                     struct error *error)
{
    return size == 0 || gpu->ops->fill(gpu, buffer->data, byte, size, error);
}

/* As rows, so that a long copy is staged a piece at a time, and by all cores. */
bool gpu_write(struct gpu *gpu, void *to, const void *from, size_t size, struct error *error)
{
    size_t whole = size - size % WRITE_PIECE;
    struct rows pieces = {(uint8_t *)from, WRITE_PIECE, WRITE_PIECE, (int)(size / WRITE_PIECE)};
    struct rows rest = {(uint8_t *)from + whole, 0, size - whole, size > whole};
    return gpu->ops->write(gpu, to, pieces, error) &&
           gpu->ops->write(gpu, (uint8_t *)to + whole, rest, error);
}

bool gpu_buffer_write(struct gpu *gpu, struct gpu_buffer *buffer, const void *data, size_t size,
                      struct error *error)
{
    return size == 0 || gpu_write(gpu, buffer->data, data, size, error);
}

struct blob *gpu_download(struct gpu *gpu, struct blob *memory, struct error *error)
{
    return gpu->ops->read(gpu, memory, error);
}

void gpu_buffer_free(struct gpu *gpu, struct gpu_buffer *buffer)
{
    if (!buffer->memory)
        return;
    blob_unref(buffer->memory);
    gpu_memory_return(gpu, buffer->size);
    *buffer = (struct gpu_buffer){0};
}
