/* The inside of a `struct gpu`, for this folder only. */
#pragma once

#include "base/bitmap.h"
#include "gpu/gpu.h"

/* A block of rows. With a negative pitch, it is walked from the bottom up. */
struct rows {
    uint8_t *first;
    ptrdiff_t pitch;
    size_t length; /* of one row, in bytes */
    int count;
};

struct voxels;

/* What a back end does. Memory is the kind that its kernels address. */
struct backend_ops {
    void (*close)(struct gpu *gpu);
    bool (*attach_thread)(struct gpu *gpu, struct error *error);
    bool (*reserve_stacks)(struct error *error); /* may be NULL */
    bool (*launch)(struct gpu *gpu, const struct kernel *kernel, const void *arguments, int width,
                   int height, struct error *error);
    /* NULL where all work is done at once. */
    bool (*wait)(struct gpu *gpu, enum haste haste, struct error *error);
    void (*start_backups)(struct gpu *gpu);
    /* A blob from here is only ever released on the render thread, or after a read(). */
    struct blob *(*allocate)(struct gpu *gpu, size_t size, enum placement placement,
                             struct error *error);
    /* The same for a volume of the size and type in `voxels`, whose other members it sets. */
    struct blob *(*allocate_voxels)(struct gpu *gpu, struct voxels *voxels, size_t bytes,
                                    struct error *error);
    bool (*fill)(struct gpu *gpu, void *to, int byte, size_t size, struct error *error);
    bool (*copy)(struct gpu *gpu, void *to, const void *from, size_t size, struct error *error);
    /* From the host, packing the rows. They may be reused at once. */
    bool (*write)(struct gpu *gpu, void *to, struct rows from, struct error *error);
    /* The same bytes on the host, once wait() has returned. */
    struct blob *(*read)(struct gpu *gpu, struct blob *from, struct error *error);
    /* NULL where there is no device memory. */
    struct blob *(*import)(struct gpu *gpu, int fd, size_t size, struct error *error);
};

struct gpu {
    struct gpu_info info;
    const struct backend_ops *ops;
    struct cuda *cuda; /* NULL on the CPU back end */
    struct egl *egl;   /* NULL without OpenGL */
    size_t memory_limit;
    atomic_size_t memory_used;
};

/* Each sets `ops`, and its part of `info`. */
void backend_open_cpu(struct gpu *gpu);
bool backend_open_cuda(struct gpu *gpu, const struct gpu_options *options, struct error *error);

/* Copies as many rows as `from` has, on all cores if that pays. */
void rows_copy(uint8_t *to, ptrdiff_t to_pitch, struct rows from);
