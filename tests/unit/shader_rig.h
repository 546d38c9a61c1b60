/* Runs one GLSL pass by hand, as a stream would. */
#pragma once

#include "render/render.h"
#include "support.h"

struct rig {
    struct gpu *gpu;
    struct pass *pass;
    struct moment moment;
    struct value values[8];
    struct shape shape; /* 4x4 rgba32f, until a test says otherwise */
    struct image *input, *output;
    struct bitmap result;
};

/* Runs the tests twice, on a GPU that prefers fragment shaders and on one that prefers compute
 * shaders. Returns how many failed. */
int rig_run_on_both_paths(const struct CMUnitTest *tests, size_t count);

/* The code is named "test.frag". `entry` is the JSON of its place in a scene, or NULL. */
struct pass *rig_try(struct gpu *gpu, const char *code, const char *entry, struct error *error);

struct rig rig_open(struct gpu *gpu, const char *code, const char *entry);
void rig_close(struct rig *rig);

/* Renders the moment into `result`. */
void rig_draw(struct rig *rig);

/* A pixel of an rgba32f result, counted from the bottom left. */
const float *rig_pixel(const struct rig *rig, int x, int y);

#define assert_pixel(rig, x, y, ...)                                                               \
    rig_check(rig, x, y, (const float[4]){__VA_ARGS__}, __FILE__, __LINE__)
void rig_check(const struct rig *rig, int x, int y, const float expected[4], const char *file,
               int line);
