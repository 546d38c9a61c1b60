/* A display with its inputs, for tests that run in a group with test_gpu_open(). */
#pragma once

#include "base/memory.h"
#include "samples.h"
#include "support.h"
#include "view/display.h"

enum { BACKGROUND = 0x0e0f12, NOT_FINITE = 0xff00ff, MISSING = 0x2e374a, MISSING_DARK = 0x1f2634 };

/* A test sets what it needs of `job` and `values`, and reads the rest after rig_show(). */
extern struct rig {
    struct gpu *gpu;
    struct display *display;
    struct display_job job;
    struct value values[DISPLAY_PARAM_COUNT];
    struct display_result result;
    struct bitmap picture;
    double range[2];
} rig;

int rig_open(void **state);
int rig_close(void **state);

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_open, rig_close)

/* Replaces the data. The picture takes its size. */
void rig_load(struct shape shape, sample_formula *formula);

enum rig_order { RIG_INTERLEAVED, RIG_PLANAR };

/* Leaves in `*slot` a raster of plain data. The element is none of the 8- and 16-bit floats, and a
 * complex one takes its parts from channels 0 and 1. The picture takes its size. */
void rig_load_raster(struct image **slot, struct raster layout, enum rig_order order,
                     sample_formula *formula);

#define RASTER(type, ...) ((struct raster){NULL, ELEMENT_##type, __VA_ARGS__})

void rig_set(enum display_param param, double value);
void rig_set_pair(enum display_param param, double first, double second);
void rig_choose(enum display_param param, const char *option);

void rig_show(void);
void rig_show_at(int width, int height);

/* 0xRRGGBB */
unsigned rig_colour(int x, int y);

/* A member of the `stats` message, which the caller releases. */
json_t *rig_report(const char *member);

#define assert_near(found, expected, tolerance)                                                    \
    do {                                                                                           \
        if (!(fabs((double)(found) - (expected)) <= (tolerance)))                                  \
            fail_msg("%s is %.9g, not %.9g", #found, (double)(found), (double)(expected));         \
    } while (0)
