/* bench_slice [--json]
 *
 * Times a uint16 volume in the back end's memory, 1024 a side on a GPU and 256 on the CPU: a step
 * in each plane to JPEG bytes on the host, and its projections beside one read of it. That is half
 * of a copy, which reads and writes as much. */
#include "base/memory.h"
#include "bench.h"
#include "encode/jpeg.h"
#include "gpu/device.h"
#include "passes/slicer/describe.h"
#include "passes/slicer/params.h"
#include "passes/slicer/plane.h"
#include "view/display.h"

#define SECONDS 0.1
#define CHECK(call) bench_check(call, &error)

enum { DEPTH = 4 }; /* its place in STEERED_AXES */

static struct gpu *gpu;
static struct error error;

struct trial {
    struct array volume;
    struct choices choices;
    struct device_scratch scratch;
    struct image *image;
    struct value values[DISPLAY_PARAM_COUNT];
    struct display *display;
    struct jpeg_encoder *encoder;
    bool encodes;
    struct gpu_buffer memory, copy;
};

/* Smooth blobs under a little noise, as a microscope gives. */
static void make_volume(struct trial *trial, int side)
{
    CHECK(array_describe(&trial->volume, ELEMENT_U16, 3, (int64_t[]){side, side, side}, &error) &&
          array_set_layout(&trial->volume, "ZHW", LAYOUT_FROM_PROGRAM, &error) &&
          gpu_buffer_reserve(gpu, &trial->memory, array_bytes(&trial->volume), ON_DEVICE, &error));
    size_t count = (size_t)side * side;
    uint16_t *plane = memory_zeroed(count, sizeof *plane);
    float *wave = memory_zeroed(side, sizeof *wave);
    for (int i = 0; i < side; i++)
        wave[i] = 1.2f + sinf((float)i / 23) * cosf((float)i / 71);
    uint32_t noise = 1;
    for (int z = 0; z < side; z++) {
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                noise = noise * 1664525 + 1013904223;
                plane[y * side + x] =
                    (uint16_t)(3000 * wave[z] * wave[y] * wave[x]) + (noise >> 23);
            }
        CHECK(gpu_write(gpu, (uint16_t *)trial->memory.data + z * count, plane,
                        count * sizeof *plane, &error));
    }
    free(plane);
    free(wave);
    CHECK(array_attach(&trial->volume, trial->memory.memory, 0, ARRAY_ON_DEVICE, &error));
}

static void copy_volume(void *context)
{
    struct trial *trial = context;
    CHECK(gpu->ops->copy(gpu, trial->copy.data, trial->memory.data, trial->memory.size, &error) &&
          gpu_wait(gpu, &error));
}

/* Steps are long, so that no plane is in the cache. */
static void step(void *context)
{
    struct trial *trial = context;
    int side = (int)trial->volume.axes[0].size, *index = &trial->choices.axes[DEPTH].index;
    *index = (*index + 97) % side;
    struct slicing slicing = slicing_choose(&trial->volume, &trial->choices);
    CHECK(plane_from_device(gpu, &trial->volume, &slicing, &trial->scratch, &trial->image, &error));
    describe_image(trial->image, &trial->volume, &slicing, GUESS_NOTHING);
    struct display_job job = {
        .data = trial->image, .values = trial->values, .width = side, .height = side};
    struct display_result result = {0};
    struct blob *file = NULL;
    CHECK(!trial->encodes ||
          (display_submit(trial->display, &job, &result, &error) &&
           jpeg_encoder_submit(trial->encoder,
                               &(struct jpeg_job){.picture = result.picture, .quality = 85},
                               &error)));
    CHECK(gpu_wait(gpu, &error) &&
          (!trial->encodes || jpeg_encoder_collect(trial->encoder, &file, &error)));
    blob_unref(file);
}

static double measure(struct trial *trial, enum axis_mode mode, bool encodes)
{
    trial->choices.axes[DEPTH].mode = (int)mode;
    trial->encodes = encodes;
    return bench_median(step, trial, SECONDS);
}

static void measure_plane(struct trial *trial, enum view_plane plane, double read_us)
{
    trial->choices.plane = plane;
    bench_row("%d^3 uint16 volume, %s", (int)trial->volume.axes[0].size, plane_names[plane]);
    bench_value("step_to_jpeg_us", measure(trial, MODE_SLICE, true));
    bench_value("max_to_jpeg_us", measure(trial, MODE_MAX, true));
    double max_us = measure(trial, MODE_MAX, false);
    bench_value("max_us", max_us);
    bench_value("max_in_reads", max_us / read_us);
    bench_value("mean_us", measure(trial, MODE_MEAN, false));
}

/* The same memory as a long recording of a tiny plane. */
static void measure_long_axis(struct trial *trial, double read_us)
{
    int64_t depth = array_count(&trial->volume) / 64;
    array_release(&trial->volume);
    CHECK(array_describe(&trial->volume, ELEMENT_U16, 3, (int64_t[]){depth, 8, 8}, &error) &&
          array_set_layout(&trial->volume, "ZHW", LAYOUT_FROM_PROGRAM, &error) &&
          array_attach(&trial->volume, trial->memory.memory, 0, ARRAY_ON_DEVICE, &error));
    trial->choices.plane = PLANE_XY;
    bench_row("%d planes of 8x8", (int)depth);
    bench_value("max_in_reads", measure(trial, MODE_MAX, false) / read_us);
    bench_value("mean_in_reads", measure(trial, MODE_MEAN, false) / read_us);
}

int main(int argc, char **argv)
{
    gpu = bench_start(&argc, argv);
    struct trial trial = {.choices = choices_default(),
                          .display = display_create(gpu),
                          .encoder = jpeg_encoder_create(gpu)};
    for (int i = 0; i < DISPLAY_PARAM_COUNT; i++)
        trial.values[i] = display_params[i].initial;
    make_volume(&trial, gpu_info(gpu)->backend == BACKEND_CUDA ? 1024 : 256);
    CHECK(gpu_buffer_reserve(gpu, &trial.copy, trial.memory.size, ON_DEVICE, &error));
    double read_us = bench_median(copy_volume, &trial, SECONDS) / 2;
    bench_row("one read of the volume");
    bench_value("us", read_us);
    for (int plane = PLANE_XY; plane <= PLANE_YZ; plane++)
        measure_plane(&trial, (enum view_plane)plane, read_us);
    measure_long_axis(&trial, read_us);

    jpeg_encoder_destroy(trial.encoder);
    display_destroy(trial.display);
    image_free(&trial.image);
    array_release(&trial.volume);
    struct gpu_buffer *buffers[] = {&trial.memory, &trial.copy, &trial.scratch.buffers[0],
                                    &trial.scratch.buffers[1], &trial.scratch.buffers[2]};
    for (int i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_free(gpu, buffers[i]);
    return bench_finish(gpu);
}
