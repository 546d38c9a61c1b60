/* bench_volume [--json]
 *
 * Times float volumes at 1080p while the camera orbits, from the back end's memory to finished JPEG
 * bytes on the host. The camera is as near as it starts, with the whole volume in the picture. */
#include "base/memory.h"
#include "base/workers.h"
#include "bench.h"
#include "data/frame.h"
#include "encode/jpeg.h"
#include "passes/passes.h"

enum { WIDTH = 1920, HEIGHT = 1080, MAX_PARAMS = 16, DEGREES_A_FRAME = 7 };
#define CHECK(call) bench_check(call, &error)

static struct gpu *gpu;
static struct error error;

struct trial {
    struct array volume;
    bool is_new_each_frame, may_draft;
    struct pass *pass;
    json_t *named;
    struct frame *frame;
    struct image *outputs[PASS_MAX_OUTPUTS];
    struct value values[MAX_PARAMS];
    struct moment moment;
    struct jpeg_encoder *encoder;
};

static void renew_frame(struct trial *trial)
{
    struct array copy = array_ref(&trial->volume);
    struct box whole = array_whole_box(&copy);
    array_crop(&copy, &whole); /* which gives it a new version */
    frame_unref(trial->frame);
    trial->frame = frame_create(0);
    frame_add(trial->frame, item_from_array("v", ITEM_VOLUME, &copy));
}

static void run_frame(void *context)
{
    struct trial *trial = context;
    if (!trial->frame || trial->is_new_each_frame)
        renew_frame(trial);
    int yaw = param_list_find(&trial->pass->params, "camera.yaw");
    trial->values[yaw].number[0] = DEGREES_A_FRAME * trial->moment.index++ % 360 - 180;
    struct pass_run run = {gpu,
                           &trial->moment,
                           trial->values,
                           .frame = trial->frame,
                           .named = trial->named,
                           .may_draft = trial->may_draft,
                           .shape = {WIDTH, HEIGHT, 4, SAMPLE_U8},
                           .view_width = WIDTH,
                           .view_height = HEIGHT,
                           .outputs = trial->outputs,
                           .wanted_outputs = 1};
    struct blob *file = NULL;
    CHECK(trial->pass->ops->run(trial->pass, &run, &error) &&
          jpeg_encoder_submit(trial->encoder, &(struct jpeg_job){trial->outputs[0], .quality = 85},
                              &error) &&
          gpu_wait(gpu, &error) && jpeg_encoder_collect(trial->encoder, &file, &error));
    trial->pass->ops->finish(trial->pass);
    blob_unref(file);
}

static void measure(struct trial trial, const char *key, const char *mode, double density)
{
    CHECK((trial.pass = world_pass_open(&(struct pass_spec){.gpu = gpu}, &error)));
    for (int i = 0; i < trial.pass->params.count; i++)
        trial.values[i] = trial.pass->params.items[i].initial;
    trial.named = json_pack("{ss sf}", "v.mode", mode, "v.density", density);
    trial.encoder = jpeg_encoder_create(gpu);
    bench_value(key, bench_median(run_frame, &trial, 0.3));
    jpeg_encoder_destroy(trial.encoder);
    image_free(&trial.outputs[0]);
    pass_close(trial.pass);
    frame_unref(trial.frame);
    json_decref(trial.named);
}

struct slice_maker {
    float *values, *wave;
    int side, z;
    bool is_sparse;
};

/* Waves that fill the box, under noise; or only their crests inside a ball, with zeros between. */
static void make_rows(void *context, int first, int end)
{
    const struct slice_maker *m = context;
    int side = m->side, z = m->z;
    for (int y = first; y < end; y++) {
        uint32_t noise = 2654435761u * (z * side + y + 1);
        for (int x = 0; x < side; x++) {
            noise = noise * 1664525 + 1013904223;
            float wave = m->wave[x + y] * m->wave[z] + m->wave[y + z] * m->wave[x];
            int radius = x * (x - side) + y * (y - side) + z * (z - side) + side * side / 2;
            m->values[y * side + x] = m->is_sparse ? (radius < 0) * fmaxf(wave - 0.5f, 0)
                                                   : wave + (float)(noise >> 8) / (1 << 25);
        }
    }
}

static struct array make_volume(struct gpu_buffer *memory, int side, bool is_sparse)
{
    struct array volume;
    size_t slice_size = (size_t)side * side * sizeof(float);
    CHECK(array_describe(&volume, ELEMENT_F32, 3, (int64_t[]){side, side, side}, &error) &&
          gpu_buffer_reserve(gpu, memory, array_bytes(&volume), ON_DEVICE, &error));
    struct slice_maker maker = {memory_zeroed(1, slice_size),
                                memory_zeroed(2 * side, sizeof(float)), side, 0, is_sparse};
    for (int i = 0; i < 2 * side; i++)
        maker.wave[i] = sinf(17.0f * (float)i / (float)side) * cosf(5.0f * (float)i / (float)side);
    for (; maker.z < side; maker.z++) {
        workers_split(side, make_rows, &maker);
        CHECK(gpu_write(gpu, (char *)memory->data + maker.z * slice_size, maker.values, slice_size,
                        &error));
    }
    free(maker.values);
    free(maker.wave);
    bool is_cuda = gpu_info(gpu)->backend == BACKEND_CUDA;
    CHECK(array_attach(&volume, memory->memory, 0, is_cuda ? ARRAY_ON_DEVICE : ARRAY_ON_HOST,
                       &error));
    return volume;
}

/* At a density of 1 no ray ends early, which is the worst case. */
static void measure_modes(struct trial trial, const char *what)
{
    bench_row("%d^3 %s", (int)trial.volume.axes[0].size, what);
    measure(trial, "emission_us", "emission", 20);
    measure(trial, "thin_emission_us", "emission", 1);
    measure(trial, "maximum_us", "maximum", 20);
    measure(trial, "isosurface_us", "isosurface", 20);
    trial.is_new_each_frame = true;
    measure(trial, "new_each_frame_us", "emission", 20);
}

static void measure_side(int side, bool may_draft)
{
    struct gpu_buffer memory = {0};
    for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
        struct trial trial = {make_volume(&memory, side, is_sparse), .may_draft = may_draft};
        char *what =
            text_format("%s%s", is_sparse ? "sparse" : "dense", may_draft ? ", coarsely" : "");
        measure_modes(trial, what);
        free(what);
        array_release(&trial.volume);
    }
    gpu_buffer_free(gpu, &memory);
}

int main(int argc, char **argv)
{
    gpu = bench_start(&argc, argv);
    if (gpu_info(gpu)->backend == BACKEND_CUDA) {
        measure_side(512, false);
        measure_side(1024, false);
    } else {
        measure_side(256, true);
        measure_side(256, false);
    }
    return bench_finish(gpu);
}
