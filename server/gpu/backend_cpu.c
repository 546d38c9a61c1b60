/* The CPU as a GPU: every call does its work at once, so there is nothing to wait for. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "base/workers.h"
#include "gpu/device.h"
#include "gpu/host_launch.h"
#include "kernels/kernel.h"
#include "kernels/volume/voxels.h"

/* Below these, waking the other cores costs more than it saves. */
enum { LEAST_SPLIT_PIXELS = 4096, LEAST_SPLIT_BYTES = 4 << 20 };

struct row_copy {
    uint8_t *to;
    ptrdiff_t to_pitch;
    struct rows from;
};

static void copy_some_rows(void *context, int first, int end)
{
    const struct row_copy *copy = context;
    for (int y = first; y < end; y++)
        memcpy(copy->to + y * copy->to_pitch, copy->from.first + y * copy->from.pitch,
               copy->from.length);
}

void rows_copy(uint8_t *to, ptrdiff_t to_pitch, struct rows from)
{
    struct row_copy copy = {to, to_pitch, from};
    if (from.length * from.count < LEAST_SPLIT_BYTES)
        copy_some_rows(&copy, 0, from.count);
    else
        workers_split(from.count, copy_some_rows, &copy);
}

static bool cpu_launch(UNUSED struct gpu *gpu, const struct kernel *kernel, const void *arguments,
                       int width, int height, UNUSED struct error *error)
{
    if ((int64_t)width * height < LEAST_SPLIT_PIXELS)
        kernel->run_rows(arguments, width, 0, height);
    else
        launch_on_host(kernel, arguments, width, height);
    return true;
}

static bool cpu_attach_thread(UNUSED struct gpu *gpu, UNUSED struct error *error)
{
    return true;
}

static void cpu_close(UNUSED struct gpu *gpu)
{
}

static struct blob *cpu_allocate(UNUSED struct gpu *gpu, size_t size,
                                 UNUSED enum placement placement, struct error *error)
{
    return blob_create(size, error);
}

static struct blob *cpu_allocate_voxels(UNUSED struct gpu *gpu, struct voxels *voxels, size_t bytes,
                                        struct error *error)
{
    struct blob *memory = blob_create(bytes, error);
    voxels->data = memory ? memory->data : NULL;
    return memory;
}

static bool cpu_fill(UNUSED struct gpu *gpu, void *to, int byte, size_t size,
                     UNUSED struct error *error)
{
    memset(to, byte, size);
    return true;
}

static bool cpu_copy(UNUSED struct gpu *gpu, void *to, const void *from, size_t size,
                     UNUSED struct error *error)
{
    memcpy(to, from, size);
    return true;
}

static bool cpu_write(UNUSED struct gpu *gpu, void *to, struct rows from,
                      UNUSED struct error *error)
{
    rows_copy(to, (ptrdiff_t)from.length, from);
    return true;
}

/* An image never writes to bytes that are shared, so no copy is needed. */
static struct blob *cpu_read(UNUSED struct gpu *gpu, struct blob *from, UNUSED struct error *error)
{
    return blob_ref(from);
}

void backend_open_cpu(struct gpu *gpu)
{
    static const struct backend_ops ops = {
        .close = cpu_close,
        .attach_thread = cpu_attach_thread,
        .launch = cpu_launch,
        .allocate = cpu_allocate,
        .allocate_voxels = cpu_allocate_voxels,
        .fill = cpu_fill,
        .copy = cpu_copy,
        .write = cpu_write,
        .read = cpu_read,
    };
    gpu->ops = &ops;
    gpu->info.backend = BACKEND_CPU;
    text_print(gpu->info.name, sizeof gpu->info.name, "CPU, %d threads", workers_count());
}
