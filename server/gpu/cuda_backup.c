#include "gpu/cuda_backup.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "gpu/cuda_state.h"

/* The encoders and the watched program need the bus too, so backups get a small share of it. While
 * more than that is asked for, they get only one copy in each interval. */
#define BYTES_PER_SECOND 4e9
#define INTERVAL (SECOND / 10)

enum { HUGE_PAGE = 2 << 20 };

enum stage { STAGE_QUEUED, STAGE_COPYING, STAGE_DONE, STAGE_FAILED };

struct cuda_backup {
    struct gpu *gpu;
    size_t size;

    /* Shared with the worker. Whoever takes the lock first pins the memory. */
    atomic_int references;
    pthread_mutex_t pinning;
    atomic_bool has_tried_pinning;
    uint8_t *pinned;

    enum stage stage;
    struct blob *from;
    bool is_from_complete; /* a wait has passed since it was queued */
    CUevent copied;
    LIST_ENTRY(cuda_backup) link; /* while it is queued */
};

bool cuda_backup_admit(struct gpu *gpu, size_t size)
{
    struct cuda *cuda = gpu->cuda;
    int64_t now = clock_now(), cost = (int64_t)((double)size * SECOND / BYTES_PER_SECOND);
    bool admits = cuda->bus_free_at <= now || cuda->last_backup_at + INTERVAL <= now;
    cuda->bus_free_at = MIN(MAX(cuda->bus_free_at, now - INTERVAL) + cost, now + INTERVAL);
    if (admits)
        cuda->last_backup_at = now;
    return admits;
}

/* The driver holds up every launch while it pins, so the pages are made ready before it is asked.
 */
static void *allocate_pinned(size_t size, struct error *error)
{
    size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : (size_t)getpagesize();
    size = roundup(size, alignment);
    void *memory = aligned_alloc(alignment, size);
    if (!memory) {
        error_set(error, ERROR_OUT_OF_MEMORY, "out of memory for %zu bytes", size);
        return NULL;
    }
    if (alignment == HUGE_PAGE && madvise(memory, size, MADV_HUGEPAGE) != 0)
        log_debug("a stored frame gets no huge pages: %m");
    memset(memory, 0, size);
    if (CUDA(error, cuMemHostRegister, memory, size, 0))
        return memory;
    free(memory);
    return NULL;
}

static void pin(struct cuda_backup *backup)
{
    pthread_mutex_lock(&backup->pinning);
    if (!backup->has_tried_pinning) {
        struct error error;
        if (!CUDA(&error, cuCtxSetCurrent, backup->gpu->cuda->context) ||
            !(backup->pinned = allocate_pinned(backup->size, &error)))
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
    if (backup->pinned) { /* a queued copy may be bringing the frame back from it */
        CUDA(NULL, cuStreamSynchronize, backup->gpu->cuda->stream);
        CUDA(NULL, cuMemHostUnregister, backup->pinned);
        free(backup->pinned);
    }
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
        !CUDA(NULL, cuMemcpyAsync, (CUdeviceptr)backup->pinned, (CUdeviceptr)backup->from->data,
              backup->size, stream) ||
        !CUDA(NULL, cuEventRecord, backup->copied, stream))
        end_copy(backup, false);
}

void cuda_backups_note_wait(struct gpu *gpu)
{
    struct cuda_backup *backup;
    LIST_FOREACH (backup, &gpu->cuda->queued_backups, link)
        backup->is_from_complete = true;
}

void cuda_backups_launch(struct gpu *gpu)
{
    for (struct cuda_backup *backup = LIST_FIRST(&gpu->cuda->queued_backups), *next; backup;
         backup = next) {
        next = LIST_NEXT(backup, link);
        if (backup->is_from_complete && backup->has_tried_pinning)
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
    return backup->pinned;
}
