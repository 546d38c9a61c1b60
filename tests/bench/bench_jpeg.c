/* bench_jpeg [--json] PICTURE...
 *
 * Times a mosaic of the pictures from the back end's memory to finished JPEG bytes on the host, at
 * quality 85 and 4:2:0 unless a row says otherwise, beside libjpeg-turbo, nvJPEG and the floor. */
#include <stdio.h>
#include <turbojpeg.h>

#include "base/memory.h"
#include "bench.h"
#include "encode/jpeg.h"
#include "gpu/device.h"
#include "kernels/copy.h"
#include "mosaic.h"
#include "nvjpeg_peer.h"

enum { QUALITY = 85 };
#define SECONDS 0.15

static struct gpu *gpu;
static struct error error;

static void report_file(const struct bitmap *picture, const uint8_t *file, size_t size)
{
    int width = picture->shape.width, height = picture->shape.height;
    uint8_t *decoded = memory_zeroed(picture->bytes->size, 1);
    tjhandle decoder = tjInitDecompress();
    bench_check(tjDecompress2(decoder, file, size, decoded, width, 0, height, TJPF_RGBX,
                              TJFLAG_STOPONWARNING) == 0 ||
                    FAIL(&error, ERROR_BAD_FILE, "%s", tjGetErrorStr2(decoder)),
                &error);
    int64_t squares = 0;
    for (size_t i = 0; i < picture->bytes->size; i++) {
        int difference = i % 4 == 3 ? 0 : decoded[i] - picture->bytes->data[i];
        squares += difference * difference;
    }
    bench_value("bytes", (double)size);
    bench_value("dB", 10 * log10(255.0 * 255 * 3 * width * height / (double)MAX(squares, 1)));
    tjDestroy(decoder);
    free(decoded);
}

struct turbo_trial {
    const struct bitmap *picture;
    tjhandle compressor;
    uint8_t *file;
    unsigned long size;
};

static void run_turbo(void *context)
{
    struct turbo_trial *trial = context;
    struct shape shape = trial->picture->shape;
    bench_check(tjCompress2(trial->compressor, trial->picture->bytes->data, shape.width, 0,
                            shape.height, TJPF_RGBX, &trial->file, &trial->size, TJSAMP_420,
                            QUALITY, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) == 0 ||
                    FAIL(&error, ERROR_SYSTEM, "%s", tjGetErrorStr2(trial->compressor)),
                &error);
}

/* Returns the size of its file. */
static size_t measure_turbo(const struct bitmap *picture, const char *name)
{
    struct turbo_trial trial = {.picture = picture, .compressor = tjInitCompress()};
    trial.file =
        memory_zeroed(tjBufSize(picture->shape.width, picture->shape.height, TJSAMP_420), 1);
    bench_row("%s libjpeg-turbo, one core", name);
    bench_value("us", bench_median(run_turbo, &trial, SECONDS));
    report_file(picture, trial.file, trial.size);
    free(trial.file);
    tjDestroy(trial.compressor);
    return trial.size;
}

#if HAS_NVJPEG
static void run_nvjpeg(void *peer)
{
    size_t size;
    nvjpeg_peer_encode(peer, &size);
}

/* Returns its time, or 0 if it cannot run. */
static double measure_nvjpeg(const struct bitmap *picture, const char *name)
{
    if (gpu_info(gpu)->backend != BACKEND_CUDA)
        return 0;
    struct nvjpeg_peer *peer = nvjpeg_peer_create(gpu, picture, QUALITY, &error);
    if (!peer) {
        fprintf(stderr, "\nnvJPEG is left out: %s", error.message);
        return 0;
    }
    double time = bench_median(run_nvjpeg, peer, SECONDS);
    size_t size;
    const uint8_t *file = nvjpeg_peer_encode(peer, &size);
    bench_row("%s nvJPEG", name);
    bench_value("us", time);
    report_file(picture, file, size);
    nvjpeg_peer_destroy(peer);
    return time;
}
#else
static double measure_nvjpeg(UNUSED const struct bitmap *picture, UNUSED const char *name)
{
    if (gpu_info(gpu)->backend == BACKEND_CUDA)
        fprintf(stderr, "\nnvJPEG is left out: the build found no nvjpeg.h");
    return 0;
}
#endif

struct floor {
    struct copy_args pixel; /* onto itself */
    struct gpu_buffer on_host;
};

static void run_floor(void *context)
{
    struct floor *floor = context;
    bench_check(gpu_launch(gpu, &copy_kernel, &floor->pixel, 1, 1, &error) &&
                    gpu->ops->copy(gpu, floor->on_host.data, floor->pixel.from.data,
                                   floor->on_host.size, &error) &&
                    gpu_wait(gpu, &error),
                &error);
}

/* A launch that does next to nothing, a copy of as many bytes as the file has, and a wait. */
static void measure_floor(struct image *picture, size_t bytes)
{
    struct floor floor = {0};
    bench_check(image_plane(picture, ACCESS_READ, &floor.pixel.from, &error) &&
                    gpu_buffer_reserve(gpu, &floor.on_host, bytes, ON_HOST, &error),
                &error);
    floor.pixel.to = floor.pixel.from;
    bench_value("floor_us", bench_median(run_floor, &floor, SECONDS));
    gpu_buffer_free(gpu, &floor.on_host);
}

struct trial {
    struct jpeg_encoder *encoder;
    struct jpeg_job job;
    /* With these, each run compares the picture first, and turns to the other for the next. */
    struct changes *changes;
    struct image *other;
    struct blob *parts[GRID_MAX_REGIONS];
};

static void release_parts(struct trial *trial)
{
    for (int i = 0; i < grid_count(trial->job.grid); i++) {
        blob_unref(trial->parts[i]);
        trial->parts[i] = NULL;
    }
}

static void run_ours(void *context)
{
    struct trial *trial = context;
    struct jpeg_job *job = &trial->job;
    release_parts(trial);
    if (trial->other) {
        struct image *next = trial->other;
        trial->other = job->picture;
        job->picture = next;
        job->changes = trial->changes;
        job->since++;
        bench_check(changes_submit(trial->changes, next, job->grid, job->since + 1, &error),
                    &error);
    }
    bench_check(jpeg_encoder_submit(trial->encoder, job, &error) && gpu_wait(gpu, &error) &&
                    jpeg_encoder_collect(trial->encoder, trial->parts, &error),
                &error);
}

/* Returns the time. The file's quality is reported if there is only one. */
static double measure_ours(const struct bitmap *picture, struct jpeg_job job, struct image *other)
{
    struct trial trial = {jpeg_encoder_create(gpu), job, changes_create(gpu), other, {0}};
    double time = bench_median(run_ours, &trial, SECONDS), bytes = 0;
    bench_value("us", time);
    for (int i = 0; i < grid_count(job.grid); i++)
        bytes += trial.parts[i] ? (double)trial.parts[i]->size : 0;
    if (grid_count(job.grid) == 1 && trial.parts[0])
        report_file(picture, trial.parts[0]->data, trial.parts[0]->size);
    else
        bench_value("bytes", bytes);
    release_parts(&trial);
    changes_destroy(trial.changes);
    jpeg_encoder_destroy(trial.encoder);
    return time;
}

/* Compares with a copy in which the first `rows` differ for `width` pixels. */
static void measure_changes(const struct bitmap *picture, struct jpeg_job job, int width, int rows)
{
    struct bitmap copy = *picture;
    struct image *other = NULL;
    copy.bytes = blob_copy(picture->bytes->data, picture->bytes->size, &error);
    bench_check(copy.bytes, &error);
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < width; x++)
            bitmap_row(&copy, y)[4 * x] ^= 1;
    bench_check(image_upload(gpu, &other, &copy, &error), &error);
    measure_ours(picture, job, other);
    image_free(&other);
    bitmap_release(&copy);
}

static void measure_variants(const struct bitmap *picture, struct jpeg_job job, const char *name)
{
    int width = job.grid.width, height = job.grid.height;
    struct jpeg_job full = job, cut = job;
    full.full_chroma = true;
    cut.grid = (struct grid){width, height, roundup(width / 8, 16), roundup(height / 8, 16)};
    bench_row("%s Farglass, 4:4:4", name);
    measure_ours(picture, full, NULL);
    bench_row("%s Farglass, 64 files", name);
    measure_ours(picture, cut, NULL);
    bench_row("%s Farglass, compared, all 64 changed", name);
    measure_changes(picture, cut, width, height);
    bench_row("%s Farglass, compared, one changed", name);
    measure_changes(picture, cut, 64, 64);
    if (gpu_info(gpu)->shares_textures) {
        unsigned texture;
        bench_check(image_texture(job.picture, ACCESS_UPDATE, &texture, &error), &error);
        bench_row("%s Farglass, from a mapped texture", name);
        measure_ours(picture, job, NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int width, height;
        bool has_variants;
    } sizes[] = {{"720p", 1280, 720, false},
                 {"1080p", 1920, 1080, true},
                 {"4K", 3840, 2160, true},
                 {"8K", 7680, 4320, false}};
    gpu = bench_start(&argc, argv);
    bench_check(argc > 1 ||
                    FAIL(&error, ERROR_BAD_REQUEST, "usage: bench_jpeg [--json] PICTURE..."),
                &error);
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        struct bitmap picture = mosaic_create(argv + 1, argc - 1, sizes[i].width, sizes[i].height);
        struct jpeg_job job = {.quality = QUALITY,
                               .grid = grid_whole(sizes[i].width, sizes[i].height)};
        bench_check(image_upload(gpu, &job.picture, &picture, &error), &error);
        size_t bytes = measure_turbo(&picture, sizes[i].name);
        double peer_time = measure_nvjpeg(&picture, sizes[i].name);
        bench_row("%s Farglass", sizes[i].name);
        double time = measure_ours(&picture, job, NULL);
        measure_floor(job.picture, bytes);
        if (peer_time > 0)
            bench_value("times_nvjpeg", peer_time / time);
        if (sizes[i].has_variants)
            measure_variants(&picture, job, sizes[i].name);
        image_free(&job.picture);
        bitmap_release(&picture);
    }
    return bench_finish(gpu);
}
