/* Dye and particles in a swirling flow, shown straight from device memory. Drag in the field to
 * stir it; pause it, and both stop.
 *
 *     nvcc stir.cu -o stir $(pkg-config --cflags farglass) -lfarglass && ./stir
 */
#include <farglass.h>
#include <stdio.h>
#include <unistd.h>

#include <utility>

enum { SIDE = 768, PARTICLES = 1 << 18, THREADS = 256 };

struct flow {
    float time, speed;
    float2 spoon, push;
};

__device__ float2 velocity(flow flow, float x, float y)
{
    float u = x * 3 * M_PI / SIDE + 0.6f * sinf(flow.time), v = y * 2 * M_PI / SIDE;
    float distance = hypotf(x - flow.spoon.x, y - flow.spoon.y) / 50;
    float near = expf(-distance * distance);
    return {flow.speed * sinf(u) * cosf(v) + near * flow.push.x,
            -1.5f * flow.speed * cosf(u) * sinf(v) + near * flow.push.y};
}

__device__ float dye_at(const float *dye, int x, int y)
{
    return dye[(y + 4 * SIDE) % SIDE * SIDE + (x + 4 * SIDE) % SIDE];
}

/* Each pixel takes the dye from where the flow has brought it, and a little fresh striping. */
__global__ void carry_dye(flow flow, const float *from, float *to)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    float2 step = velocity(flow, i % SIDE, i / SIDE);
    float x = i % SIDE - step.x, y = i / SIDE - step.y;
    int left = floorf(x), top = floorf(y);
    float s = x - left, t = y - top;
    float upper = (1 - s) * dye_at(from, left, top) + s * dye_at(from, left + 1, top);
    float lower = (1 - s) * dye_at(from, left, top + 1) + s * dye_at(from, left + 1, top + 1);
    to[i] = 0.996f * ((1 - t) * upper + t * lower) + 0.004f * sinf(i / SIDE * 8 * M_PI / SIDE);
}

/* Height shows speed. Colour shows where a particle began. */
__global__ void carry_particles(flow flow, float3 *places, float *origins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (flow.time == 0) {
        places[i] = {i % 512 * SIDE / 512.0f, 0, i / 512 * SIDE / 512.0f};
        origins[i] = places[i].x;
    }
    float2 step = velocity(flow, places[i].x, places[i].z);
    places[i] = {fmodf(places[i].x + step.x + SIDE, SIDE), 30 * hypotf(step.x, step.y),
                 fmodf(places[i].z + step.y + SIDE, SIDE)};
}

static void follow_pointer(farglass_stream *view, flow *flow)
{
    flow->push = {0.9f * flow->push.x, 0.9f * flow->push.y};
    for (farglass_event event; farglass_events(view, &event, 1);) {
        if (event.type == FARGLASS_MOVE && event.pressed)
            flow->push = {fminf(fmaxf(event.x - flow->spoon.x, -20), 20),
                          fminf(fmaxf(event.y - flow->spoon.y, -20), 20)};
        flow->spoon = {event.x, event.y};
    }
}

static void require(bool ok, const char *cause)
{
    if (ok)
        return;
    fprintf(stderr, "stir: %s\n", cause);
    exit(EXIT_FAILURE);
}

static void check(cudaError_t result)
{
    require(result == cudaSuccess, cudaGetErrorString(result));
}

int main()
{
    float *dye, *next_dye, *origins;
    float3 *places;
    check(cudaMalloc(&dye, SIDE * SIDE * sizeof *dye));
    check(cudaMalloc(&next_dye, SIDE * SIDE * sizeof *dye));
    check(cudaMalloc(&places, PARTICLES * sizeof *places));
    check(cudaMalloc(&origins, PARTICLES * sizeof *origins));
    check(cudaMemset(dye, 0, SIDE * SIDE * sizeof *dye));

    farglass_stream *field = farglass_open("field", NULL),
                    *cloud = farglass_open("particles", NULL);
    farglass_param_options limits = {.min = 0, .max = 4};
    farglass_parameter *speed = farglass_param(field, "speed", 1.5, &limits);
    require(cloud && speed, farglass_error());
    farglass_set(field, "{\"display.colormap\": \"magma\"}");

    for (flow flow = {};; flow.time += 1 / 60.0f) {
        farglass_step(field);
        follow_pointer(field, &flow);
        flow.speed = farglass_value(speed);
        carry_dye<<<SIDE * SIDE / THREADS, THREADS>>>(flow, dye, next_dye);
        carry_particles<<<PARTICLES / THREADS, THREADS>>>(flow, places, origins);
        check(cudaGetLastError());
        std::swap(dye, next_dye);

        farglass_image image = {
            .data = dye, .width = SIDE, .height = SIDE, .format = FARGLASS_R32F};
        farglass_array xyz = {places, FARGLASS_FLOAT32, 2, {PARTICLES, 3}};
        farglass_array colour = {origins, FARGLASS_FLOAT32, 1, {PARTICLES}};
        require(farglass_show(field, &image) == 0 && farglass_points(cloud, &xyz, &colour) == 0,
                farglass_error());
        usleep(1000000 / 60);
    }
}
