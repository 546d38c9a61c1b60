/* bench_geometry [--json]
 *
 * Times points, surfaces and a user's kernel at 1080p, from the back end's memory to finished JPEG
 * bytes on the host, at quality 85 and 4:2:0. */
#include "base/clock.h"
#include "base/memory.h"
#include "bench.h"
#include "data/frame.h"
#include "data/geometry.h"
#include "encode/jpeg.h"
#include "passes/passes.h"

enum { WIDTH = 1920, HEIGHT = 1080, POINTS = 10000000, MAX_PARAMS = 16 };
#define SECONDS 0.2

static struct gpu *gpu;
static struct error error;

struct trial {
    struct pass *pass;
    const struct array *positions, *heights; /* for the pass that draws points */
    bool points_change;
    struct frame *frame;
    struct image *outputs[PASS_MAX_OUTPUTS];
    struct value values[MAX_PARAMS];
    struct moment moment;
    struct jpeg_encoder *encoder;
    size_t bytes;
};

static void run_frame(void *context)
{
    struct trial *trial = context;
    if (trial->positions && (!trial->frame || trial->points_change)) {
        struct geometry *geometry = geometry_create(trial->positions, trial->heights, &error);
        bench_check(geometry, &error);
        frame_unref(trial->frame);
        trial->frame = frame_create(0);
        frame_add_geometry(trial->frame, "points", geometry);
    }
    struct pass_run run = {gpu,
                           &trial->moment,
                           trial->values,
                           .frame = trial->frame,
                           .shape = {WIDTH, HEIGHT, 4, SAMPLE_U8},
                           .view_width = WIDTH,
                           .view_height = HEIGHT,
                           .outputs = trial->outputs,
                           .wanted_outputs = 1};
    struct blob *file = NULL;
    bench_check(trial->pass->ops->run(trial->pass, &run, &error) &&
                    jpeg_encoder_submit(trial->encoder,
                                        &(struct jpeg_job){trial->outputs[0], .quality = 85},
                                        &error) &&
                    gpu_wait(gpu, &error) && jpeg_encoder_collect(trial->encoder, &file, &error),
                &error);
    trial->bytes = file ? file->size : 0;
    blob_unref(file);
    trial->moment.index++;
}

/* Closes the trial's pass. */
static void measure(struct trial trial, int point_size)
{
    bench_check(trial.pass, &error);
    for (int i = 0; i < trial.pass->params.count; i++)
        trial.values[i] = trial.pass->params.items[i].initial;
    if (point_size)
        trial.values[param_list_find(&trial.pass->params, "point_size")].number[0] = point_size;
    trial.encoder = jpeg_encoder_create(gpu);
    bench_value("us", bench_median(run_frame, &trial, SECONDS));
    bench_value("bytes", (double)trial.bytes);
    jpeg_encoder_destroy(trial.encoder);
    image_free(&trial.outputs[0]);
    pass_close(trial.pass);
    frame_unref(trial.frame);
}

/* Three uniform numbers make a rough bell. */
static float random_coordinate(int terms)
{
    double sum = 0;
    for (int i = 0; i < terms; i++)
        sum += drand48();
    return (float)sum;
}

/* In no order, which is the worst for the caches. */
static struct gpu_buffer random_points(int terms)
{
    struct gpu_buffer points = {0};
    size_t size = (size_t)POINTS * 3 * sizeof(float);
    float *numbers = memory_zeroed(1, size);
    for (size_t i = 0; i < size / sizeof *numbers; i++)
        numbers[i] = random_coordinate(terms);
    bench_check(gpu_buffer_reserve(gpu, &points, size, ON_DEVICE, &error) &&
                    gpu_buffer_write(gpu, &points, numbers, size, &error) && gpu_wait(gpu, &error),
                &error);
    free(numbers);
    return points;
}

/* The positions, or with a rank of 1 their x alone. */
static struct array view_points(const struct gpu_buffer *points, int rank)
{
    struct array array;
    bool is_cuda = gpu_info(gpu)->backend == BACKEND_CUDA;
    bench_check(array_describe(&array, ELEMENT_F32, rank, (int64_t[]){POINTS, 3}, &error), &error);
    array.axes[0].stride = 3 * sizeof(float);
    bench_check(
        array_attach(&array, points->memory, 0, is_cuda ? ARRAY_ON_DEVICE : ARRAY_ON_HOST, &error),
        &error);
    return array;
}

static void measure_points(const char *form, int terms)
{
    struct pass_spec spec = {.gpu = gpu};
    struct gpu_buffer points = random_points(terms);
    struct array positions = view_points(&points, 2), heights = view_points(&points, 1);
    bench_row("10M points in a %s, new each frame", form);
    measure((struct trial){points_open(&spec, &error), &positions, &heights, true}, 0);
    bench_row("10M points in a %s, still", form);
    measure((struct trial){points_open(&spec, &error), &positions, &heights}, 0);
    bench_row("10M points in a %s, still, 5 pixels wide", form);
    measure((struct trial){points_open(&spec, &error), &positions, &heights}, 5);
    array_release(&positions);
    array_release(&heights);
    gpu_buffer_free(gpu, &points);
}

static void measure_kernel(const char *name, const char *header, const char *function)
{
    char *code =
        text_format("/*{%s}*/ float4 %s(int x, int y) { float u = x / RENDERSIZE.x, v = y / "
                    "RENDERSIZE.y, h = sinf(9 * u + TIME) * cosf(9 * v) / 9; "
                    "return make_float4(u, h, v, h); }",
                    header, function);
    bench_row("%s", name);
    int64_t start = clock_now();
    struct pass *pass = render_open_kernel(&(struct pass_spec){gpu, name, .code = code}, &error);
    bench_value("compile_ms", (double)(clock_now() - start) / MILLISECOND);
    measure((struct trial){.pass = pass}, 0);
    free(code);
}

int main(int argc, char **argv)
{
    gpu = bench_start(&argc, argv);
    measure_points("cube", 1);
    measure_points("bell", 3);
    measure_kernel("a kernel's picture", "\"FORMAT\": \"rgba8\"", "pixel");
    measure_kernel("a kernel's 10M points",
                   "\"SIZE\": [4000, 2500], \"COLOR\": \"value\", \"DRAW\": \"points\"", "vertex");
    measure_kernel("a kernel's 256x256 surface", "\"SIZE\": [256, 256], \"COLOR\": \"value\"",
                   "vertex");
    measure_kernel("a kernel's 1024x1024 surface", "\"SIZE\": [1024, 1024], \"COLOR\": \"value\"",
                   "vertex");
    return bench_finish(gpu);
}
