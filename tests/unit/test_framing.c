/* How the camera frames points that change from frame to frame. */
#include "support.h"

#include "base/memory.h"
#include "data/frame.h"
#include "data/geometry.h"
#include "data/values.h"
#include "kernels/world/mesh.h"
#include "passes/passes.h"
#include "support_pass.h"
#include "view/world/camera.h"
#include "view/world/world.h"

enum { SIDE = 200, COUNT = 3 * VERTEX_ROW - 5 };

static struct trial trial;

static int start(void **state)
{
    struct error error;
    struct pass *pass = world_pass_open(&(struct pass_spec){.gpu = *state}, &error);
    assert_ok(pass, error);
    trial_start(&trial, *state, pass, SIDE, SIDE);
    trial_set(&trial, "camera.yaw", 0);
    trial_set(&trial, "camera.pitch", 0);
    trial.run.named = json_pack("{si}", "point_size", 1);
    return 0;
}

static int end(void **state)
{
    (void)state;
    json_decref((json_t *)trial.run.named);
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
    struct bitmap mask = trial_frame(&trial, WORLD_MASK);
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

static void fit_next(void)
{
    trial_set(&trial, "camera.fit", 1);
}

static void data_of_any_scale_is_framed(void **state)
{
    (void)state;
    fit_next();
    assert_int_equal(drawn_width(1), FRAMED);
    assert_int_equal(drawn_width(3e37f), FRAMED);
    assert_int_equal(drawn_width(1e-25f), FRAMED);
    assert_int_equal(drawn_width(0), 1);
    assert_int_equal(draw_line(ELEMENT_F64, -1e300, 0).count, 1);
    assert_int_equal(draw_line(ELEMENT_F64, 7, 1e-9).count, FRAMED);
}

static void the_camera_stays_until_it_is_asked_to_fit(void **state)
{
    (void)state;
    assert_int_equal(drawn_width(10), FRAMED);
    assert_in_range(drawn_width(1), 0.1 * FRAMED, 0.1 * FRAMED + 2);
    assert_int_equal(drawn_width(12), SIDE);
    fit_next();
    assert_int_equal(drawn_width(12), FRAMED);
}

static void the_first_data_with_an_extent_is_what_is_framed(void **state)
{
    (void)state;
    assert_int_equal(drawn_width(NAN), 0);
    assert_int_equal(drawn_width(0), 1);
    assert_int_equal(drawn_width(200), FRAMED);
    assert_int_equal(drawn_width(INFINITY), 0);
    assert_in_range(drawn_width(100), 0.5 * FRAMED, 0.5 * FRAMED + 2);
}

/* As floats these would all be one point. */
static void doubles_far_from_zero_keep_their_place_from_frame_to_frame(void **state)
{
    (void)state;
    struct columns whole = draw_line(ELEMENT_F64, 5.4e6, 0.01);
    assert_int_equal(whole.count, FRAMED);
    struct columns right = draw_line(ELEMENT_F64, 5.4e6 + 0.004, 0.006);
    assert_in_range(right.first - whole.first, 0.4 * FRAMED - 1, 0.4 * FRAMED + 2);
    assert_int_equal(right.first + right.count, whole.first + whole.count);
}

/* The rows overlap in memory, and only the last is finite. */
static void an_index_past_what_a_float_holds_is_exact(void **state)
{
    enum { LAST = (1 << 24) + 1 };
    struct error error;
    struct array points;
    struct blob *floats = blob_create((LAST + 3) * sizeof(float), &error);
    assert_ok(floats && array_describe(&points, ELEMENT_F32, 2, (int64_t[]){LAST + 1, 3}, &error),
              error);
    memset(floats->data, 0xff, LAST * sizeof(float));
    memset(floats->data + LAST * sizeof(float), 0, 3 * sizeof(float));
    points.axes[0].stride = sizeof(float);
    assert_ok(array_attach(&points, floats, 0, ARRAY_ON_HOST, &error), error);
    trial.run.frame = frame_create(0);
    frame_add_geometry(trial.run.frame, "points", geometry_create(&points, NULL, &error));
    trial.run.wanted_outputs = 1 | 1 << WORLD_INDEX;
    assert_ok(trial.pass->ops->run(trial.pass, &trial.run, &error), error);

    json_t *answer = json_object();
    assert_ok(image_probe(*state, trial.outputs[WORLD_INDEX], SIDE / 2, SIDE / 2, answer, &error),
              error);
    assert_int_equal(json_integer_value(json_array_get(json_object_get(answer, "value"), 0)), LAST);
    assert_ok(
        trial.pass->ops->probe(trial.pass, trial.run.frame, SIDE / 2, SIDE / 2, answer, &error),
        error);
    assert_int_equal(json_integer_value(json_object_get(answer, "index")), LAST);
    json_decref(answer);
    frame_unref(trial.run.frame);
    array_release(&points);
    blob_unref(floats);
}

static double random_between(double low, double high)
{
    return low + (high - low) * drand48();
}

/* The eye is where it was put, the target is straight ahead, and `up` points up in the picture. */
static void look_at_is_the_inverse_of_placing(void **state)
{
    (void)state;
    srand48(1);
    for (int round = 0; round < 200; round++) {
        double eye[3], target[3], up[3] = {0};
        for (int i = 0; i < 3; i++) {
            target[i] = random_between(-1e6, 1e6);
            eye[i] = target[i] + random_between(-9, 9);
            up[i] = round < 6 ? (i == round / 2) * (round % 2 ? -2 : 2) : random_between(-1, 1);
        }
        struct error error;
        struct value values[CAMERA_PARAM_COUNT];
        json_t *update = camera_look_at(eye, target, up, &error);
        for (int i = 0; i < CAMERA_PARAM_COUNT; i++) {
            const json_t *json = json_object_get(update, camera_params[i].name);
            values[i] = camera_params[i].initial;
            assert_ok(!json || param_read(&camera_params[i], json, &values[i], &error), error);
        }
        json_decref(update);
        struct camera camera = camera_place(values, 640, 480);
        double ahead[3], rightward = 0, downward = 0;
        camera_unproject(&camera, 320, 240, camera.reach, ahead);
        for (int i = 0; i < 3; i++) {
            assert_true(fabs(camera.eye[i] - eye[i]) < 1e-8 && fabs(ahead[i] - target[i]) < 1e-8);
            rightward += camera.axes[0][i] * up[i];
            downward += camera.axes[1][i] * up[i];
        }
        assert_true(fabs(rightward) < 1e-9 && downward < 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(data_of_any_scale_is_framed, start, end),
        cmocka_unit_test_setup_teardown(the_camera_stays_until_it_is_asked_to_fit, start, end),
        cmocka_unit_test_setup_teardown(the_first_data_with_an_extent_is_what_is_framed, start,
                                        end),
        cmocka_unit_test_setup_teardown(doubles_far_from_zero_keep_their_place_from_frame_to_frame,
                                        start, end),
        cmocka_unit_test_setup_teardown(an_index_past_what_a_float_holds_is_exact, start, end),
        cmocka_unit_test(look_at_is_the_inverse_of_placing),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
