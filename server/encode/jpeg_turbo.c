/* JPEG on the CPU back end: each core takes regions until none is left. */
#include "encode/jpeg_backend.h"

#include <turbojpeg.h>

#include "base/memory.h"
#include "base/workers.h"

/* What one core keeps from frame to frame. */
struct core {
    tjhandle compressor;
    struct blob *scratch; /* sized for the worst case, of which only what is written costs memory */
    struct error error;
};

struct turbo {
    struct jpeg_encoder encoder;
    struct core *cores;
    struct blob *parts[GRID_MAX_REGIONS];
};

struct batch {
    struct turbo *turbo;
    const struct jpeg_job *job;
    const struct plane *picture;
    int regions[GRID_MAX_REGIONS], count;
    atomic_int taken;
};

static bool prepare_core(struct core *core, size_t size)
{
    if (!core->compressor && !(core->compressor = tjInitCompress()))
        return FAIL(&core->error, ERROR_OUT_OF_MEMORY, "libjpeg-turbo: %s", tjGetErrorStr2(NULL));
    if (!core->scratch || core->scratch->size < size) {
        blob_unref(core->scratch);
        core->scratch = blob_create(size, &core->error);
    }
    return core->scratch;
}

static struct blob *compress(struct core *core, const struct batch *batch, struct region region)
{
    const struct plane *picture = batch->picture;
    int sampling = batch->job->full_chroma ? TJSAMP_444 : TJSAMP_420;
    unsigned long size = tjBufSize(region.width, region.height, sampling);
    if (!prepare_core(core, size))
        return NULL;
    uint8_t *file = core->scratch->data;
    if (tjCompress2(core->compressor, picture->data + region.y * picture->pitch + 4 * region.x,
                    region.width, picture->pitch, region.height, TJPF_RGBX, &file, &size, sampling,
                    batch->job->quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0) {
        error_set(&core->error, ERROR_SYSTEM, "libjpeg-turbo: %s",
                  tjGetErrorStr2(core->compressor));
        return NULL;
    }
    return blob_copy(file, size, &core->error);
}

static void compress_regions(void *context, int first, int end)
{
    (void)end; /* the first core of a range leaves nothing for the others */
    struct batch *batch = context;
    for (int i; (i = atomic_fetch_add(&batch->taken, 1)) < batch->count;) {
        int index = batch->regions[i];
        batch->turbo->parts[index] =
            compress(&batch->turbo->cores[first], batch, grid_region(batch->job->grid, index));
    }
}

static void drop_parts(struct turbo *turbo)
{
    for (int i = 0; i < GRID_MAX_REGIONS; i++) {
        blob_unref(turbo->parts[i]);
        turbo->parts[i] = NULL;
    }
}

/* Kernels on the CPU have finished when gpu_launch() returns, so the comparison's result is here.
 */
static bool submit(struct jpeg_encoder *encoder, const struct jpeg_job *job,
                   const struct plane *picture, struct error *error)
{
    struct turbo *turbo = (struct turbo *)encoder;
    drop_parts(turbo);
    struct batch batch = {.turbo = turbo, .job = job, .picture = picture};
    for (int i = 0; i < grid_count(job->grid); i++)
        if (!job->changes || changes_versions(job->changes)[i] > job->since)
            batch.regions[batch.count++] = i;

    int core_count = MIN(batch.count, workers_count());
    for (int i = 0; i < core_count; i++)
        turbo->cores[i].error.code = ERROR_NONE;
    workers_split(core_count, compress_regions, &batch);
    for (int i = 0; i < core_count; i++)
        if (turbo->cores[i].error.code != ERROR_NONE) {
            *error = turbo->cores[i].error;
            return false;
        }
    return true;
}

static bool collect(struct jpeg_encoder *encoder, struct blob **parts, struct error *error)
{
    (void)error;
    struct turbo *turbo = (struct turbo *)encoder;
    for (int i = 0; i < encoder->part_count; i++) {
        parts[i] = turbo->parts[i];
        turbo->parts[i] = NULL;
    }
    return true;
}

static void destroy(struct jpeg_encoder *encoder)
{
    struct turbo *turbo = (struct turbo *)encoder;
    drop_parts(turbo);
    for (int i = 0; i < workers_count(); i++) {
        if (turbo->cores[i].compressor)
            tjDestroy(turbo->cores[i].compressor);
        blob_unref(turbo->cores[i].scratch);
    }
    free(turbo->cores);
    free(turbo);
}

struct jpeg_encoder *jpeg_turbo_create(void)
{
    struct turbo *turbo = NEW(struct turbo);
    turbo->encoder =
        (struct jpeg_encoder){.submit = submit, .collect = collect, .destroy = destroy};
    turbo->cores = memory_zeroed(workers_count(), sizeof *turbo->cores);
    return &turbo->encoder;
}
