/* The device that frames are made on: an NVIDIA GPU, or the CPU standing in for one.
 *
 * One thread at a time, the render thread, queues work. Work runs in order, and its results are
 * on the host after gpu_wait(). Other threads may compile, once they have attached. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum backend { BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU };

/* How full-screen shaders run. */
enum shader_path { SHADER_PATH_AUTO, SHADER_PATH_COMPUTE, SHADER_PATH_FRAGMENT };

struct gpu_options {
    enum backend backend;
    int index; /* as CUDA counts */
    enum shader_path shader_path;
    size_t memory_limit; /* for images and buffers, in bytes; 0 for none */
};

struct gpu_info {
    enum backend backend;         /* never BACKEND_AUTO */
    enum shader_path shader_path; /* never SHADER_PATH_AUTO */
    char name[256];
    uint8_t uuid[16];
    int compute_capability; /* 90 for 9.0, and 0 on the CPU back end */
    int multiprocessors;
    char renderer[256];       /* OpenGL's, or empty if there is no OpenGL */
    bool shares_textures;     /* CUDA works on GL's textures in place */
    struct error why_no_cuda; /* why BACKEND_AUTO chose the CPU */
    bool spares_gpu;          /* which was to leave a usable GPU to the programs on it */
    struct error why_no_gl;   /* why GL is missing, or is not on the CUDA device */
};

struct gpu;
struct kernel;

/* The caller becomes the render thread, with the GL and CUDA contexts current. */
struct gpu *gpu_open(const struct gpu_options *options, struct error *error);
void gpu_close(struct gpu *gpu);

/* Constant, so any thread may read it. */
const struct gpu_info *gpu_info(const struct gpu *gpu);

/* Makes CUDA current on another thread, and a GL context that shares programs with the render
 * thread's. Call glFinish() there before handing a program over. */
bool gpu_attach_thread(struct gpu *gpu, struct error *error);
void gpu_detach_thread(struct gpu *gpu);

/* Fails, with the reason and its fix, where there is no OpenGL. */
bool gpu_require_gl(const struct gpu *gpu, struct error *error);

/* Fails if any GL call on this thread has failed since the last check. */
bool gpu_check_gl(const char *doing, struct error *error);

/* Call it before running a kernel that a user wrote. The GPU's threads start with no stack, which
 * saves hundreds of megabytes, but recursion and printf() need one. Any attached thread may call.
 */
bool gpu_reserve_stacks(const struct gpu *gpu, struct error *error);

/* Queues a kernel of kernels/kernel.h over a grid. The arguments are copied. */
bool gpu_launch(struct gpu *gpu, const struct kernel *kernel, const void *arguments, int width,
                int height, struct error *error);

/* Waits for all queued kernels and copies. Beside a busy process each wait costs a time slice, so
 * a frame gets one. */
bool gpu_wait(struct gpu *gpu, struct error *error);

/* With no haste a wait ends about 0.1 ms later, and leaves the core to others meanwhile. */
enum haste { HASTE_NONE, HASTE_FULL };

/* A wait in two halves. Starting the copies that take stored frames off the card costs the host a
 * tenth of a millisecond, so a frame is sent between the two. */
bool gpu_wait_with(struct gpu *gpu, enum haste haste, struct error *error);
void gpu_start_backups(struct gpu *gpu);

/* Waits for GL's work, which gpu_wait() covers only once a kernel or a copy has used its result. */
void gpu_finish_gl(struct gpu *gpu);

/* Bytes held in images and buffers. Any thread may ask. */
size_t gpu_memory_used(const struct gpu *gpu);

/* Counts memory that is held some other way against the limit. */
bool gpu_memory_claim(struct gpu *gpu, size_t size, struct error *error);
void gpu_memory_return(struct gpu *gpu, size_t size);

/* Maps device memory that another process has exported as `fd`, which stays the caller's. Any
 * thread may call this, and may release the blob once no queued work reads it. */
struct blob *gpu_import(struct gpu *gpu, int fd, size_t size, struct error *error);

/* Queues a copy of the back end's memory to the host, which is complete after gpu_wait(). The CPU
 * back end shares the bytes instead. Any thread may release the copy. */
struct blob *gpu_download(struct gpu *gpu, struct blob *memory, struct error *error);

/* Queues a copy from the host to the back end's memory. `from` may be reused at once. */
bool gpu_write(struct gpu *gpu, void *to, const void *from, size_t size, struct error *error);

enum placement {
    ON_DEVICE, /* only kernels touch it */
    ON_HOST,   /* pinned: `data` is good in kernels and on the host alike */
};

/* Memory for kernels. All zeros is an empty buffer. */
struct gpu_buffer {
    void *data;
    size_t size;
    enum placement placement;
    struct blob *memory; /* private */
};

/* Does nothing if the buffer is large enough. Otherwise replaces it with one full of zeros. */
bool gpu_buffer_reserve(struct gpu *gpu, struct gpu_buffer *buffer, size_t size,
                        enum placement placement, struct error *error);

/* Queues setting the first `size` bytes to `byte`. */
bool gpu_buffer_fill(struct gpu *gpu, struct gpu_buffer *buffer, int byte, size_t size,
                     struct error *error);

/* Queues a copy from the host to the buffer's start. `data` may be reused at once. */
bool gpu_buffer_write(struct gpu *gpu, struct gpu_buffer *buffer, const void *data, size_t size,
                      struct error *error);

/* Safe while queued work still uses it. */
void gpu_buffer_free(struct gpu *gpu, struct gpu_buffer *buffer);
