/* Copies a block of device memory to pinned host memory, in the background. The copy starts after
 * the next gpu_wait(), on a stream of its own, so it neither lengthens a frame's wait nor takes a
 * time slice from another process. For the render thread. */
#pragma once

#include "base/blob.h"
#include "gpu/gpu.h"

enum backup_state { BACKUP_PENDING, BACKUP_DONE, BACKUP_FAILED };

struct cuda_backup;

/* Whether the bus has room for `size` more bytes. Ask once for each block: refusals count too. */
bool cuda_backup_admit(struct gpu *gpu, size_t size);

/* Pinning takes milliseconds, so a worker does it, and a backup should be used many times. */
struct cuda_backup *cuda_backup_create(struct gpu *gpu, size_t size);

/* Accepts NULL. */
void cuda_backup_destroy(struct cuda_backup *backup);

size_t cuda_backup_size(const struct cuda_backup *backup);

/* It is not pending. It holds a reference to `from`, which has its size, while it is pending. */
void cuda_backup_start(struct cuda_backup *backup, struct blob *from);

/* If it `waits`, the answer is not BACKUP_PENDING. A failure is logged. */
enum backup_state cuda_backup_poll(struct cuda_backup *backup, bool waits);

/* The bytes, once it is done. */
const uint8_t *cuda_backup_data(const struct cuda_backup *backup);

/* For the end of a wait: the sources of the queued copies are now complete. */
void cuda_backups_note_wait(struct gpu *gpu);

/* Starts those copies. */
void cuda_backups_launch(struct gpu *gpu);
