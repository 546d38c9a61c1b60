/* Runs one GLSL pass by hand, as a stream would. */
#pragma once

#include "passes/passes.h"
#include "support.h"

struct shader_rig {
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
int shader_test_both_paths(const struct CMUnitTest *tests, size_t count);

/* The code is named "test.frag". `entry` is the JSON of its place in a scene, or NULL. */
struct pass *shader_try(struct gpu *gpu, const char *code, const char *entry, struct error *error);

struct shader_rig shader_open(struct gpu *gpu, const char *code, const char *entry);
void shader_close(struct shader_rig *rig);

/* Renders the moment into `result`. */
void shader_draw(struct shader_rig *rig);

/* A pixel of an rgba32f result, counted from the bottom left. */
const float *shader_pixel(const struct shader_rig *rig, int x, int y);

#define assert_pixel(rig, x, y, ...)                                                               \
    shader_check(rig, x, y, (const float[4]){__VA_ARGS__}, __FILE__, __LINE__)
void shader_check(const struct shader_rig *rig, int x, int y, const float expected[4],
                  const char *file, int line);
