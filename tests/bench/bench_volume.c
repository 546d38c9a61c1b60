/* bench_volume [--json]
 *
 * Times float volumes, as orbit.h says. The camera is as near as it starts, with the whole volume
 * in the picture. */
#include "base/memory.h"
#include "base/workers.h"
#include "bench.h"
#include "orbit.h"

#define CHECK(call) bench_check(call, &error)

static struct gpu *gpu;
static struct error error;

static struct frame *make_frame(const void *volume)
{
    struct array copy = array_ref(volume);
    struct box whole = array_whole_box(&copy);
    array_crop(&copy, &whole); /* which gives it a new version */
    struct frame *frame = frame_create(0);
    frame_add(frame, item_from_array("v", ITEM_VOLUME, &copy));
    return frame;
}

static void measure(struct orbit orbit, const char *key, const char *mode, double density)
{
    orbit.pass = orbit_open_world(gpu);
    orbit.named = json_pack("{ss sf}", "v.mode", mode, "v.density", density);
    orbit_measure(gpu, key, orbit);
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
static void measure_modes(struct orbit orbit)
{
    measure(orbit, "emission_us", "emission", 20);
    measure(orbit, "thin_emission_us", "emission", 1);
    measure(orbit, "maximum_us", "maximum", 20);
    measure(orbit, "isosurface_us", "isosurface", 20);
    orbit.is_new_each_frame = true;
    measure(orbit, "new_each_frame_us", "emission", 20);
}

static void measure_side(int side, bool may_draft)
{
    struct gpu_buffer memory = {0};
    for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
        struct array volume = make_volume(&memory, side, is_sparse);
        bench_row("%d^3 %s%s", side, is_sparse ? "sparse" : "dense", may_draft ? ", coarsely" : "");
        measure_modes(
            (struct orbit){.make_frame = make_frame, .data = &volume, .may_draft = may_draft});
        array_release(&volume);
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
