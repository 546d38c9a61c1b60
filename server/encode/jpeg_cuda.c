/* Runs the kernel of kernels/jpeg.h.
 *
 * The output has room for a picture of noise, which is a tenth of what the format allows at usual
 * qualities. Should a picture need more, it is encoded again with the room that it asked for. */
#include "encode/jpeg_backend.h"

#include "base/memory.h"
#include "encode/cuda_pool.h"
#include "encode/jpeg_tables.h"
#include "gpu/cuda_api.h"

enum { MOST_ROOM_ON_A_GUESS = 64 << 20 };

struct jpeg_cuda {
    struct jpeg_encoder encoder;
    struct gpu *gpu;
    struct gpu_buffer tables, progress, ends;
    struct cuda_pool pool;
    unsigned launches;
    size_t least_room; /* learnt from a picture that did not fit */

    /* What the tables are for. */
    int quality;
    bool full_chroma;
    size_t noise_per_mcu;
    CUfunction kernel;

    /* The job that was launched last. */
    struct jpeg_job job;
    uint64_t picture_version;
    const struct cuda_block *output;
    bool may_be_running;
};

static bool prepare_tables(struct jpeg_cuda *self, const struct jpeg_job *job, struct error *error)
{
    if (job->quality == self->quality && job->full_chroma == self->full_chroma)
        return true;
    struct jpeg_tables tables;
    self->quality = 0;
    self->full_chroma = job->full_chroma;
    self->noise_per_mcu = jpeg_tables_build(&tables, job->quality, job->full_chroma);
    self->kernel = cuda_function(self->gpu, job->full_chroma ? "jpeg_444" : "jpeg_420", error);
    if (!self->kernel ||
        !CUDA(error, cuFuncSetAttribute, self->kernel,
              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, JPEG_SHARED_BYTES) ||
        !gpu_buffer_reserve(self->gpu, &self->tables, sizeof tables, ON_DEVICE, error) ||
        !gpu_buffer_write(self->gpu, &self->tables, &tables, sizeof tables, error))
        return false;
    self->quality = job->quality;
    return true;
}

static int count_mcus(int width, int height, bool full_chroma)
{
    return howmany(width, jpeg_mcu_side(full_chroma)) * howmany(height, jpeg_mcu_side(full_chroma));
}

static bool reserve(struct jpeg_cuda *self, const struct jpeg_job *job, int segments,
                    struct error *error)
{
    size_t noise =
        self->noise_per_mcu * count_mcus(job->grid.width, job->grid.height, job->full_chroma) +
        grid_count(job->grid) * sizeof((struct jpeg_tables){0}.header);
    size_t progress = sizeof(struct jpeg_progress) + roundup(segments, 1024) * sizeof(uint64_t);
    self->output =
        cuda_pool_take(&self->pool, MAX(MIN(noise, MOST_ROOM_ON_A_GUESS), self->least_room), error);
    return self->output &&
           gpu_buffer_reserve(self->gpu, &self->progress, progress, ON_DEVICE, error) &&
           gpu_buffer_reserve(self->gpu, &self->ends, GRID_MAX_REGIONS * sizeof(unsigned), ON_HOST,
                              error);
}

/* A job that was never collected may still be writing to memory that is about to go. */
static bool settle(struct jpeg_cuda *self, struct error *error)
{
    bool must_wait = self->may_be_running;
    self->may_be_running = false;
    return !must_wait || CUDA(error, cuStreamSynchronize, cuda_stream(self->gpu));
}

static bool submit(struct jpeg_encoder *encoder, const struct jpeg_job *job,
                   const struct plane *picture, struct error *error)
{
    struct jpeg_cuda *self = (struct jpeg_cuda *)encoder;
    struct region largest = grid_region(job->grid, 0);
    int blocks = count_mcus(largest.width, largest.height, job->full_chroma) *
                 jpeg_mcu_blocks(job->full_chroma);
    int per_region = howmany(blocks, JPEG_SEGMENT_BLOCKS),
        segments = per_region * grid_count(job->grid);
    if (!settle(self, error) || !prepare_tables(self, job, error) ||
        !reserve(self, job, segments, error))
        return false;

    self->launches = self->launches % UINT32_MAX + 1;
    struct jpeg_args args = {
        .picture = *picture,
        .region_width = job->grid.region_width,
        .region_height = job->grid.region_height,
        .columns = grid_columns(job->grid),
        .segments_per_region = per_region,
        .versions = job->changes ? changes_device_versions(job->changes) : NULL,
        .since = job->since,
        .launch = self->launches,
        .tables = self->tables.data,
        .progress = self->progress.data,
        .output = self->output->on_device,
        .capacity = self->output->bytes->size,
        .ends = self->ends.data,
    };
    self->job = *job;
    self->picture_version = job->picture->version;
    self->may_be_running = true;
    return CUDA(error, cuLaunchKernel, self->kernel, segments, 1, 1, JPEG_SEGMENT_BLOCKS, 1, 1,
                JPEG_SHARED_BYTES, cuda_stream(self->gpu), (void *[]){&args}, NULL);
}

static size_t bytes_needed(const struct jpeg_cuda *self)
{
    return ((const unsigned *)self->ends.data)[self->encoder.part_count - 1];
}

static bool encode_again(struct jpeg_cuda *self, struct error *error)
{
    struct jpeg_job job = self->job;
    struct plane picture;
    self->least_room = bytes_needed(self) + bytes_needed(self) / 8;
    if (job.picture->version != self->picture_version)
        return FAIL(error, ERROR_CONFLICT, "the picture changed before its JPEG was collected");
    return image_plane(job.picture, ACCESS_READ, &picture, error) &&
           submit(&self->encoder, &job, &picture, error) && settle(self, error);
}

static bool collect(struct jpeg_encoder *encoder, struct blob **parts, struct error *error)
{
    struct jpeg_cuda *self = (struct jpeg_cuda *)encoder;
    self->may_be_running = false;
    while (bytes_needed(self) > self->output->bytes->size)
        if (!encode_again(self, error))
            return false;

    struct blob *output = self->output->bytes;
    bool lends = cuda_pool_should_lend(&self->pool, self->output, bytes_needed(self));
    const unsigned *ends = self->ends.data;
    for (int i = 0; i < encoder->part_count; i++) {
        size_t begin = i > 0 ? ends[i - 1] : 0, size = ends[i] - begin;
        if (size == 0)
            continue;
        parts[i] =
            lends ? blob_slice(output, begin, size) : blob_copy(output->data + begin, size, error);
        if (!parts[i])
            return false;
    }
    return true;
}

static void destroy(struct jpeg_encoder *encoder)
{
    struct jpeg_cuda *self = (struct jpeg_cuda *)encoder;
    settle(self, NULL);
    cuda_pool_release(&self->pool);
    gpu_buffer_free(self->gpu, &self->tables);
    gpu_buffer_free(self->gpu, &self->progress);
    gpu_buffer_free(self->gpu, &self->ends);
    free(self);
}

struct jpeg_encoder *jpeg_cuda_create(struct gpu *gpu)
{
    struct jpeg_cuda *self = NEW(struct jpeg_cuda);
    self->encoder = (struct jpeg_encoder){.submit = submit, .collect = collect, .destroy = destroy};
    self->gpu = gpu;
    return &self->encoder;
}
