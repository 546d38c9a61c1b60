/* How the camera frames points that change from frame to frame. */
#include "support.h"

#include <string.h>

#include "kernels/cloud.h"
#include "passes/passes.h"
#include "support_pass.h"

enum { SIDE = 200, COUNT = 3 * VERTICES_PER_ROW - 5 };

static struct trial trial;

static int start(void **state)
{
    struct error error;
    struct pass *pass = render_open_points(&(struct pass_spec){.gpu = *state}, &error);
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
    image_free(&trial.run.inputs[0]);
    trial_end(&trial);
    return 0;
}

/* Draws points along x from -`reach` to `reach`, and returns how many pixels wide they are. */
static int drawn_width(float reach)
{
    struct error error;
    struct bitmap line;
    assert_ok(bitmap_create(&line, (struct shape){VERTICES_PER_ROW, 3, 4, SAMPLE_F32}, &error),
              error);
    memset(line.bytes->data, 0x7e, line.bytes->size); /* what follows the points is far away */
    for (int i = 0; i < COUNT; i++)
        ((vec4 *)line.bytes->data)[i] = vec4_of(reach * (2.0f * i / (COUNT - 1) - 1), 0, 0, 0);
    assert_ok(image_upload(trial.run.gpu, &trial.run.inputs[0], &line, &error), error);
    trial.run.inputs[0]->meaning.vertex_count = COUNT;
    struct bitmap mask = trial_frame(&trial, CLOUD_MASK);
    int width = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        width += mask.bytes->data[i] == 255;
    bitmap_release(&mask);
    bitmap_release(&line);
    return width;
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(data_of_any_scale_is_framed, start, end),
        cmocka_unit_test_setup_teardown(the_frame_holds_still_until_the_data_needs_under_half,
                                        start, end),
        cmocka_unit_test_setup_teardown(a_frame_with_no_finite_point_is_empty_and_leaves_no_trace,
                                        start, end),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
