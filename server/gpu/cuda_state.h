/* What the files of the CUDA back end share. */
#pragma once

#include <sys/queue.h>

#include "gpu/cuda_api.h"
#include "gpu/device.h"

enum { MAX_MODULES = 128, MAX_FUNCTIONS = 256, MAX_READBACKS = 32, MAX_MAPPED = 1024 };

/* The flags of an event whose waiter sleeps. */
enum { SLEEPING_EVENT = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING };

struct cuda {
    CUdevice device;
    CUcontext context;
    CUstream stream;
    CUevent finished;

    CUstream backup_stream;
    LIST_HEAD(, cuda_backup) queued_backups;
    int64_t
        bus_free_at; /* when all that was asked for would have crossed, at its share of the bus */
    int64_t last_backup_at;

    CUmodule modules[MAX_MODULES];
    const struct embedded *module_files[MAX_MODULES];
    int module_count;
    struct {
        char name[64];
        CUfunction function;
    } functions[MAX_FUNCTIONS];
    int function_count;

    /* Pinned memory. Uploads fill `staging` from its start between one wait and the next. */
    struct blob *staging;
    size_t staged;
    struct blob *readbacks[MAX_READBACKS];

    struct cuda_texture *mapped[MAX_MAPPED];
    int mapped_count;
};

/* The memory half of `struct backend_ops`. */
struct blob *cuda_allocate(struct gpu *gpu, size_t size, enum placement placement,
                           struct error *error);
struct blob *cuda_allocate_voxels(struct gpu *gpu, struct voxels *voxels, size_t bytes,
                                  struct error *error);
bool cuda_fill(struct gpu *gpu, void *to, int byte, size_t size, struct error *error);
bool cuda_copy(struct gpu *gpu, void *to, const void *from, size_t size, struct error *error);
bool cuda_write(struct gpu *gpu, void *to, struct rows from, struct error *error);
struct blob *cuda_import(struct gpu *gpu, int fd, size_t size, struct error *error);
struct blob *cuda_read(struct gpu *gpu, struct blob *from, struct error *error);

/* After a wait: unpins all that nobody holds, if it is more than `limit` bytes or fills the pool.
 */
void cuda_trim_readbacks(struct cuda *cuda, size_t limit);
