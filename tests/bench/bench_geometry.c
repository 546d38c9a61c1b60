/* bench_geometry [--json]
 *
 * Times points, lines, surfaces and a user's kernel, as orbit.h says. */
#include "base/clock.h"
#include "base/memory.h"
#include "bench.h"
#include "data/geometry.h"
#include "orbit.h"
#include "passes/passes.h"

enum { POINTS = 10000000, COPIES = 25 };

static struct gpu *gpu;
static struct error error;

struct drawn {
    const struct array *positions, *heights, *corners; /* the last two may be NULL */
};

static struct frame *make_frame(const void *data)
{
    const struct drawn *drawn = data;
    struct geometry *geometry = geometry_create(drawn->positions, drawn->heights, &error);
    bench_check(geometry, &error);
    bench_check(!drawn->corners || geometry_set_corners(geometry, drawn->corners, &error), &error);
    struct frame *frame = frame_create(0);
    frame_add_geometry(frame, "points", geometry);
    return frame;
}

static void measure_layer(struct drawn drawn, bool is_new_each_frame, int point_size)
{
    orbit_measure(gpu, "us",
                  (struct orbit){orbit_open_world(gpu), json_pack("{si}", "point_size", point_size),
                                 make_frame, &drawn, is_new_each_frame});
}

/* Three uniform numbers make a rough bell. */
static float random_coordinate(int terms)
{
    double sum = 0;
    for (int i = 0; i < terms; i++)
        sum += drand48();
    return (float)sum;
}

/* In no order, which is the worst for the caches. Each copy is moved a little. */
static struct gpu_buffer random_points(int terms, int copies)
{
    struct gpu_buffer points = {0};
    size_t count = (size_t)POINTS * 3, size = count * sizeof(float);
    float *numbers = memory_zeroed(1, size);
    for (size_t i = 0; i < count; i++)
        numbers[i] = random_coordinate(terms);
    bench_check(gpu_buffer_reserve(gpu, &points, copies * size, ON_DEVICE, &error), &error);
    for (int copy = 0; copy < copies; copy++) {
        bench_check(gpu_write(gpu, (char *)points.data + copy * size, numbers, size, &error) &&
                        gpu_wait(gpu, &error),
                    &error);
        for (size_t i = 0; i < count; i++)
            numbers[i] += 0.002f;
    }
    free(numbers);
    return points;
}

/* The positions, or with a rank of 1 their x alone. */
static struct array view_points(const struct gpu_buffer *points, int rank)
{
    struct array array;
    bool is_cuda = gpu_info(gpu)->backend == BACKEND_CUDA;
    int64_t count = (int64_t)(points->size / (3 * sizeof(float)));
    bench_check(array_describe(&array, ELEMENT_F32, rank, (int64_t[]){count, 3}, &error), &error);
    array.axes[0].stride = 3 * sizeof(float);
    bench_check(
        array_attach(&array, points->memory, 0, is_cuda ? ARRAY_ON_DEVICE : ARRAY_ON_HOST, &error),
        &error);
    return array;
}

static void measure_points(const char *form, int terms, int copies)
{
    struct gpu_buffer points = random_points(terms, copies);
    struct array positions = view_points(&points, 2), heights = view_points(&points, 1);
    int millions = copies * (POINTS / 1000000);
    bench_row("%dM points in a %s, new each frame", millions, form);
    measure_layer((struct drawn){&positions, &heights}, true, 0);
    bench_row("%dM points in a %s, still", millions, form);
    measure_layer((struct drawn){&positions, &heights}, false, 0);
    bench_row("%dM points in a %s, still, 5 pixels wide", millions, form);
    measure_layer((struct drawn){&positions, &heights}, false, 5);
    array_release(&positions);
    array_release(&heights);
    gpu_buffer_free(gpu, &points);
}

/* Faces of `each` corners, scattered through a cube of side 1, and about `size` across. */
static void measure_faces(const char *name, int count, int each, float size)
{
    struct array positions, corners;
    bench_check(
        array_create(&positions, ELEMENT_F32, 2, (int64_t[]){(int64_t)count * each, 3}, &error) &&
            array_create(&corners, ELEMENT_I32, 2, (int64_t[]){count, each}, &error),
        &error);
    float(*vertices)[3] = (float(*)[3])positions.memory->data;
    for (int i = 0; i < count * each; i++) {
        ((int *)corners.memory->data)[i] = i;
        for (int axis = 0; axis < 3; axis++)
            vertices[i][axis] = i % each == 0
                                    ? random_coordinate(1)
                                    : vertices[i - 1][axis] + size * (random_coordinate(1) - 0.5f);
    }
    bench_row("%s", name);
    measure_layer((struct drawn){&positions, .corners = &corners}, false, 0);
    array_release(&positions);
    array_release(&corners);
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
    bench_check(pass, &error);
    orbit_measure(gpu, "us", (struct orbit){pass});
    free(code);
}

int main(int argc, char **argv)
{
    gpu = bench_start(&argc, argv);
    measure_points("cube", 1, 1);
    measure_points("bell", 3, 1);
    if (gpu_info(gpu)->backend == BACKEND_CUDA)
        measure_points("cube", 1, COPIES);
    measure_faces("12 large triangles", 12, 3, 4);
    measure_faces("100k scattered triangles", 100000, 3, 0.05f);
    measure_faces("100k line segments", 100000, 2, 0.1f);
    measure_kernel("a kernel's picture", "\"FORMAT\": \"rgba8\"", "pixel");
    measure_kernel("a kernel's 10M points",
                   "\"SIZE\": [4000, 2500], \"COLOR\": \"value\", \"DRAW\": \"points\"", "vertex");
    measure_kernel("a kernel's 256x256 surface", "\"SIZE\": [256, 256], \"COLOR\": \"value\"",
                   "vertex");
    measure_kernel("a kernel's 1024x1024 surface", "\"SIZE\": [1024, 1024], \"COLOR\": \"value\"",
                   "vertex");
    return bench_finish(gpu);
}
