/* How the camera frames points that change from frame to frame. */
#include "support.h"

#include "base/memory.h"
#include "data/frame.h"
#include "data/geometry.h"
#include "kernels/cloud.h"
#include "passes/passes.h"
#include "support_pass.h"

enum { SIDE = 200, COUNT = 3 * VERTEX_ROW - 5 };

static struct trial trial;

static int start(void **state)
{
    struct error error;
    struct pass *pass = points_open(&(struct pass_spec){.gpu = *state}, &error);
    assert_ok(pass, error);
    trial_start(&trial, *state, pass, SIDE, SIDE);
    trial_set(&trial, "camera.yaw", 0);
    trial_set(&trial, "camera.pitch", 0);
    trial_set(&trial, "point_size", 1);
    return 0;
}

static int end(void **state)
{
    (void)state;
    trial_end(&trial);
    return 0;
}

/* The columns that a row of points covers. */
struct columns {
    int first, count;
};

/* Draws points along x, from `middle` - `reach` to `middle` + `reach`. */
static struct columns draw_line(enum element element, double middle, double reach)
{
    struct error error;
    struct array line;
    assert_ok(array_create(&line, element, 2, (int64_t[]){COUNT, 3}, &error), error);
    for (int i = 0; i < 3 * COUNT; i++) {
        int point = i / 3;
        double along = i % 3 ? 0 : middle + reach * (2.0 * point / (COUNT - 1) - 1);
        if (element == ELEMENT_F32)
            ((float *)line.memory->data)[i] = (float)along;
        else
            ((double *)line.memory->data)[i] = along;
    }
    struct geometry *geometry = geometry_create(&line, NULL, &error);
    assert_ok(geometry, error);
    trial.run.frame = frame_create(0);
    frame_add_geometry(trial.run.frame, "points", geometry);
    struct bitmap mask = trial_frame(&trial, CLOUD_MASK);
    struct columns columns = {SIDE};
    for (int i = 0; i < SIDE * SIDE; i++)
        if (mask.bytes->data[i] == 255)
            columns = (struct columns){MIN(columns.first, i % SIDE), columns.count + 1};
    bitmap_release(&mask);
    frame_unref(trial.run.frame);
    array_release(&line);
    return columns;
}

static int drawn_width(float reach)
{
    return draw_line(ELEMENT_F32, 0, reach).count;
}

/* 200 pixels times cos(15 degrees), over the margin of 1.04. */
enum { FRAMED = 186 };

static void data_of_any_scale_is_framed(void **state)
{
    (void)state;
    assert_int_equal(drawn_width(1), FRAMED);
    assert_int_equal(drawn_width(3e38f), FRAMED);
    assert_int_equal(drawn_width(1e-25f), FRAMED);
    assert_int_equal(drawn_width(0), 1);
}

static void the_frame_holds_still_until_the_data_needs_under_half(void **state)
{
    (void)state;
    assert_int_equal(drawn_width(10), FRAMED);
    assert_in_range(drawn_width(6), 0.6 * FRAMED, 0.6 * FRAMED + 2);
    assert_int_equal(drawn_width(12), FRAMED);
    assert_in_range(drawn_width(9), 0.75 * FRAMED, 0.75 * FRAMED + 2);
    assert_int_equal(drawn_width(5), FRAMED);
    trial.moment.index = 0;
    assert_int_equal(drawn_width(4), FRAMED);
}

static void a_frame_with_no_finite_point_is_empty_and_leaves_no_trace(void **state)
{
    (void)state;
    assert_int_equal(drawn_width(NAN), 0);
    assert_int_equal(drawn_width(2), FRAMED);
    assert_int_equal(drawn_width(INFINITY), 0);
    assert_int_equal(drawn_width(2), FRAMED);
}

/* As floats these would all be one point. Each frame has another origin, and the camera stays. */
static void doubles_far_from_zero_keep_their_place_from_frame_to_frame(void **state)
{
    (void)state;
    struct columns whole = draw_line(ELEMENT_F64, 5.4e6, 0.01);
    assert_int_equal(whole.count, FRAMED);
    struct columns right = draw_line(ELEMENT_F64, 5.4e6 + 0.004, 0.006);
    assert_in_range(right.first - whole.first, 0.4 * FRAMED - 1, 0.4 * FRAMED + 2);
    assert_int_equal(right.first + right.count, whole.first + whole.count);
    assert_int_equal(draw_line(ELEMENT_F64, -1e300, 0).count, 1);
    assert_int_equal(draw_line(ELEMENT_F64, 7, 1e-12).count, FRAMED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(data_of_any_scale_is_framed, start, end),
        cmocka_unit_test_setup_teardown(the_frame_holds_still_until_the_data_needs_under_half,
                                        start, end),
        cmocka_unit_test_setup_teardown(a_frame_with_no_finite_point_is_empty_and_leaves_no_trace,
                                        start, end),
        cmocka_unit_test_setup_teardown(doubles_far_from_zero_keep_their_place_from_frame_to_frame,
                                        start, end),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
