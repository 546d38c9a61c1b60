#include "gpu/cuda_downloader.h"

#include <string.h>

#include "base/memory.h"
#include "gpu/cuda_state.h"

/* The GPU fills one pinned piece while the CPU empties the other. */
enum { PIECE_SIZE = 4 << 20, PIECE_COUNT = 2 };

struct cuda_downloader {
    CUcontext context;
    CUstream stream;
    uint8_t *pieces[PIECE_COUNT];
    CUevent filled[PIECE_COUNT];
};

struct cuda_downloader *cuda_downloader_create(struct gpu *gpu, struct error *error)
{
    struct cuda_downloader *self = NEW(struct cuda_downloader);
    self->context = gpu->cuda->context;
    bool ok = CUDA(error, cuCtxSetCurrent, self->context) &&
              CUDA(error, cuStreamCreate, &self->stream, CU_STREAM_NON_BLOCKING);
    for (int i = 0; ok && i < PIECE_COUNT; i++)
        ok = CUDA(error, cuMemHostAlloc, (void **)&self->pieces[i], PIECE_SIZE, 0) &&
             CUDA(error, cuEventCreate, &self->filled[i], SLEEPING_EVENT);
    if (ok)
        return self;
    cuda_downloader_destroy(self);
    return NULL;
}

void cuda_downloader_destroy(struct cuda_downloader *self)
{
    if (!self)
        return;
    CUDA(NULL, cuCtxSetCurrent, self->context);
    for (int i = 0; i < PIECE_COUNT; i++) {
        if (self->filled[i])
            CUDA(NULL, cuEventDestroy, self->filled[i]);
        if (self->pieces[i])
            CUDA(NULL, cuMemFreeHost, self->pieces[i]);
    }
    if (self->stream)
        CUDA(NULL, cuStreamDestroy, self->stream);
    free(self);
}

static bool fill_piece(struct cuda_downloader *self, const uint8_t *from, size_t size,
                       size_t offset, struct error *error)
{
    size_t piece = offset / PIECE_SIZE % PIECE_COUNT;
    return offset >= size ||
           (CUDA(error, cuMemcpyAsync, (CUdeviceptr)self->pieces[piece],
                 (CUdeviceptr)(from + offset), MIN(size - offset, PIECE_SIZE), self->stream) &&
            CUDA(error, cuEventRecord, self->filled[piece], self->stream));
}

bool cuda_downloader_copy(struct cuda_downloader *self, uint8_t *to, const uint8_t *from,
                          size_t size, struct error *error)
{
    if (!CUDA(error, cuCtxSetCurrent, self->context) || !fill_piece(self, from, size, 0, error))
        return false;
    for (size_t offset = 0; offset < size; offset += PIECE_SIZE) {
        size_t piece = offset / PIECE_SIZE % PIECE_COUNT;
        if (!fill_piece(self, from, size, offset + PIECE_SIZE, error) ||
            !CUDA(error, cuEventSynchronize, self->filled[piece])) {
            CUDA(NULL, cuStreamSynchronize, self->stream); /* the caller may now free `from` */
            return false;
        }
        memcpy(to + offset, self->pieces[piece], MIN(size - offset, PIECE_SIZE));
    }
    return true;
}
