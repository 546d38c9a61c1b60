#include "gpu/cuda_backup.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "gpu/cuda_state.h"

/* The encoders and the watched program need the bus too, so backups get a small share of it. */
#define BYTES_PER_SECOND 4e9
#define LONGEST_BURST (SECOND / 10)

enum stage { STAGE_QUEUED, STAGE_COPYING, STAGE_DONE, STAGE_FAILED };

struct cuda_backup {
    struct gpu *gpu;
    size_t size;

    /* Shared with the worker. Whoever takes the lock first pins the memory. */
    atomic_int references;
    pthread_mutex_t pinning;
    atomic_bool has_tried_pinning;
    struct blob *pinned;

    enum stage stage;
    struct blob *from;
    bool is_from_complete; /* a wait has passed since it was queued */
    CUevent copied;
    LIST_ENTRY(cuda_backup) link; /* while it is queued */
};

bool cuda_backup_admit(struct gpu *gpu, size_t size)
{
    int64_t *free_at = &gpu->cuda->bus_free_at, now = clock_now();
    if (*free_at > now)
        return false;
    *free_at =
        MAX(*free_at, now - LONGEST_BURST) + (int64_t)((double)size * SECOND / BYTES_PER_SECOND);
    return true;
}

static void pin(struct cuda_backup *backup)
{
    pthread_mutex_lock(&backup->pinning);
    if (!backup->has_tried_pinning) {
        struct error error;
        if (!CUDA(&error, cuCtxSetCurrent, backup->gpu->cuda->context) ||
            !(backup->pinned = cuda_allocate(backup->gpu, backup->size, ON_HOST, &error)))
            log_warn("a frame cannot be stored in host memory: %s", error.message);
        backup->has_tried_pinning = true;
    }
    pthread_mutex_unlock(&backup->pinning);
}

static void release(struct cuda_backup *backup)
{
    if (--backup->references == 0)
        free(backup);
}

static void pin_on_worker(void *backup)
{
    pin(backup);
    release(backup);
}

struct cuda_backup *cuda_backup_create(struct gpu *gpu, size_t size)
{
    struct cuda_backup *backup = NEW(struct cuda_backup);
    *backup = (struct cuda_backup){.gpu = gpu,
                                   .size = size,
                                   .references = 2,
                                   .pinning = PTHREAD_MUTEX_INITIALIZER,
                                   .stage = STAGE_DONE};
    workers_post(pin_on_worker, backup);
    return backup;
}

static void end_copy(struct cuda_backup *backup, bool ok)
{
    backup->stage = ok ? STAGE_DONE : STAGE_FAILED;
    blob_unref(backup->from);
    backup->from = NULL;
}

void cuda_backup_destroy(struct cuda_backup *backup)
{
    if (!backup)
        return;
    if (backup->stage == STAGE_QUEUED)
        LIST_REMOVE(backup, link);
    if (backup->stage == STAGE_COPYING)
        CUDA(NULL, cuEventSynchronize, backup->copied);
    end_copy(backup, false);
    if (backup->copied)
        CUDA(NULL, cuEventDestroy, backup->copied);
    pthread_mutex_lock(&backup->pinning);
    backup->has_tried_pinning = true;
    pthread_mutex_unlock(&backup->pinning);
    blob_unref(backup->pinned);
    release(backup);
}

size_t cuda_backup_size(const struct cuda_backup *backup)
{
    return backup->size;
}

void cuda_backup_start(struct cuda_backup *backup, struct blob *from)
{
    backup->stage = STAGE_QUEUED;
    backup->from = blob_ref(from);
    backup->is_from_complete = false;
    LIST_INSERT_HEAD(&backup->gpu->cuda->queued_backups, backup, link);
}

static void launch(struct cuda_backup *backup)
{
    CUstream stream = backup->gpu->cuda->backup_stream;
    LIST_REMOVE(backup, link);
    backup->stage = STAGE_COPYING;
    if (!backup->pinned ||
        (!backup->copied && !CUDA(NULL, cuEventCreate, &backup->copied, SLEEPING_EVENT)) ||
        !CUDA(NULL, cuMemcpyAsync, (CUdeviceptr)backup->pinned->data,
              (CUdeviceptr)backup->from->data, backup->size, stream) ||
        !CUDA(NULL, cuEventRecord, backup->copied, stream))
        end_copy(backup, false);
}

void cuda_backups_launch(struct gpu *gpu)
{
    for (struct cuda_backup *backup = LIST_FIRST(&gpu->cuda->queued_backups), *next; backup;
         backup = next) {
        next = LIST_NEXT(backup, link);
        backup->is_from_complete = true;
        if (backup->has_tried_pinning)
            launch(backup);
    }
}

static void launch_now(struct cuda_backup *backup)
{
    pin(backup);
    if (backup->is_from_complete || CUDA(NULL, cuStreamSynchronize, backup->gpu->cuda->stream)) {
        launch(backup);
    } else {
        LIST_REMOVE(backup, link);
        end_copy(backup, false);
    }
}

enum backup_state cuda_backup_poll(struct cuda_backup *backup, bool waits)
{
    if (backup->stage == STAGE_QUEUED && waits)
        launch_now(backup);
    if (backup->stage == STAGE_COPYING) {
        CUresult result = waits ? cuda_api.cuEventSynchronize(backup->copied)
                                : cuda_api.cuEventQuery(backup->copied);
        if (result != CUDA_ERROR_NOT_READY)
            end_copy(backup, cuda_check(result, "copying a frame to host memory", NULL));
    }
    return backup->stage == STAGE_DONE     ? BACKUP_DONE
           : backup->stage == STAGE_FAILED ? BACKUP_FAILED
                                           : BACKUP_PENDING;
}

const uint8_t *cuda_backup_data(const struct cuda_backup *backup)
{
    return backup->pinned->data;
}
