/* bench_h264 [--json] PICTURE...
 *
 * Times our H.264 encoder from a picture in the back end's memory to Annex B bytes on the host. The
 * picture is a mosaic that turns and zooms. Each P picture includes deblocking the one before. */
#include "base/memory.h"
#include "base/workers.h"
#include "bench.h"
#include "encode/h264/encoder.h"
#include "mosaic.h"

enum { FRAMES = 12, MOST_ENCODERS = 16, FRAME_RATE = 60 };
#define SECONDS 0.3

static struct gpu *gpu;
static struct error error;

struct turning {
    const struct bitmap *from;
    struct bitmap to;
    double angle, zoom;
};

static void turn_rows(void *context, int first, int end)
{
    const struct turning *t = context;
    struct shape from = t->from->shape, to = t->to.shape;
    double c = cos(t->angle) / t->zoom, s = sin(t->angle) / t->zoom;
    for (int y = first; y < end; y++)
        for (int x = 0; x < to.width; x++) {
            double dx = x - to.width / 2.0, dy = y - to.height / 2.0;
            double u = from.width / 2.0 + c * dx - s * dy, v = from.height / 2.0 + s * dx + c * dy;
            const uint8_t *a = bitmap_row(t->from, (int)v) + 4 * (int)u, *b = a + t->from->pitch;
            u -= (int)u, v -= (int)v;
            for (int i = 0; i < 4; i++)
                bitmap_row(&t->to, y)[4 * x + i] =
                    lround((a[i] * (1 - u) + a[i + 4] * u) * (1 - v) +
                           (b[i] * (1 - u) + b[i + 4] * u) * v);
        }
}

struct trial {
    struct image *frames[FRAMES];
    struct h264_encoder *encoders[MOST_ENCODERS];
    int encoder_count, bits;
    bool are_keys, is_still;
    int count;
    double bytes, qps;
};

/* 12 degrees and 12% a second. */
static void make_frames(struct trial *trial, const struct bitmap *mosaic, int width, int height)
{
    for (int i = 0; i < FRAMES; i++) {
        struct turning turning = {mosaic, .angle = 0.0035 * i, .zoom = pow(1.002, i)};
        bench_check(bitmap_create(&turning.to, (struct shape){width, height, 4, SAMPLE_U8}, &error),
                    &error);
        workers_split(height, turn_rows, &turning);
        bench_check(image_upload(gpu, &trial->frames[i], &turning.to, &error), &error);
        bitmap_release(&turning.to);
    }
}

/* The frames play forward and back. */
static void encode(void *context)
{
    struct trial *trial = context;
    int frame = trial->is_still ? 0 : abs(trial->count % (2 * FRAMES - 2) - (FRAMES - 1));
    struct h264_job jobs[MOST_ENCODERS];
    for (int i = 0; i < trial->encoder_count; i++)
        jobs[i] = (struct h264_job){trial->encoders[i], trial->frames[frame], .bits = trial->bits,
                                    .wants_key_frame = trial->are_keys};
    bench_check(h264_encoders_submit(jobs, trial->encoder_count, &error) && gpu_wait(gpu, &error),
                &error);
    for (int i = 0; i < trial->encoder_count; i++) {
        struct h264_result result;
        bench_check(h264_encoder_collect(trial->encoders[i], &result, &error), &error);
        trial->bytes += (double)result.access_unit->size / trial->encoder_count;
        trial->qps += (double)result.qp / trial->encoder_count;
        blob_unref(result.access_unit);
    }
    trial->count++;
}

static void measure(struct trial trial, const char *size, const char *what, int megabits)
{
    struct shape shape = trial.frames[0]->shape;
    trial.bits = megabits * 1000000 / FRAME_RATE * (trial.are_keys ? 4 : 1);
    trial.encoder_count = MAX(trial.encoder_count, 1);
    for (int i = 0; i < trial.encoder_count; i++) {
        trial.encoders[i] =
            h264_encoder_create(gpu, shape.width, shape.height, (struct h264_colour){0}, &error);
        bench_check(trial.encoders[i], &error);
    }
    double time = bench_median(encode, &trial, SECONDS);
    bench_row("%s %s, %d Mbit/s", size, what, megabits);
    bench_value("us", time);
    bench_value("fps", 1e6 / time * trial.encoder_count);
    bench_value("bytes", trial.bytes / trial.count);
    bench_value("QP", trial.qps / trial.count);
    for (int i = 0; i < trial.encoder_count; i++)
        h264_encoder_destroy(trial.encoders[i]);
}

static void measure_size(char **paths, int count, const char *size, int width, int height,
                         int megabits)
{
    struct bitmap mosaic = mosaic_create(paths, count, width * 5 / 4, height * 5 / 4);
    struct trial moving = {0};
    make_frames(&moving, &mosaic, width, height);
    bitmap_release(&mosaic);
    struct trial keys = moving, still = moving, crowd = moving;
    keys.are_keys = still.is_still = true;
    crowd.encoder_count = MOST_ENCODERS;
    measure(moving, size, "P", megabits);
    measure(moving, size, "P", 5 * megabits);
    measure(moving, size, "P", megabits / 5);
    measure(keys, size, "IDR", megabits);
    measure(still, size, "P of a still picture", megabits);
    if (gpu_info(gpu)->backend == BACKEND_CUDA)
        measure(crowd, size, "P for 16 viewers", megabits);
    for (int i = 0; i < FRAMES; i++)
        image_free(&moving.frames[i]);
}

int main(int argc, char **argv)
{
    gpu = bench_start(&argc, argv);
    bench_check(argc > 1 ||
                    FAIL(&error, ERROR_BAD_REQUEST, "usage: bench_h264 [--json] PICTURE..."),
                &error);
    measure_size(argv + 1, argc - 1, "1080p", 1920, 1080, 20);
    if (gpu_info(gpu)->backend == BACKEND_CUDA)
        measure_size(argv + 1, argc - 1, "4K", 3840, 2160, 50);
    return bench_finish(gpu);
}
