/* Data in its true type: wide numbers, planar tensors, complex numbers, gaps, and comparisons. */
#include "display_rig.h"

static double base, height;

static double pattern(int x, int y)
{
    return (x + 2 * y) % 52 / 51.0;
}

static double raised_pattern(int x, int y, UNUSED int channel)
{
    return base + height * pattern(x, y);
}

static void assert_pattern(void)
{
    for (int y = 0; y < rig.job.height; y++)
        for (int x = 0; x < rig.job.width; x++)
            assert_near(rig_colour(x, y) & 0xff, 255 * pattern(x, y), 0.51);
}

static void wide_numbers_show_their_pattern_and_their_true_range(UNUSED void **state)
{
    const struct {
        enum element element;
        double base, height;
    } cases[] = {
        {ELEMENT_F64, 101325, 1e-3},      {ELEMENT_F64, -1e40, 3e40},
        {ELEMENT_F64, 0, 1e-50},          {ELEMENT_F64, 1e-45, 1e-53},
        {ELEMENT_F64, 1e300, 1e292},      {ELEMENT_U32, 1 << 24, 51},
        {ELEMENT_I32, -2e9, 51 * 1e6},    {ELEMENT_I64, -0x1p52, 51},
        {ELEMENT_U64, 0x1p62, 51 * 1024}, {ELEMENT_I16, -1000, 51 * 40},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        base = cases[i].base, height = cases[i].height;
        rig_set(DISPLAY_AUTO, true);
        rig_load_raster(&rig.job.data, (struct raster){NULL, cases[i].element, 131, 40, 1},
                        RIG_PLANAR, raised_pattern);
        rig_show();
        assert_pattern();
        assert_near(rig.range[0], base, 1e-4 * height);
        assert_near(rig.range[1], base + height, 1e-4 * height);
        rig_set_pair(DISPLAY_RANGE, base, base + height);
        rig_show();
        assert_pattern();
    }
}

static void integers_that_no_double_holds_stay_apart(UNUSED void **state)
{
    struct error error;
    _Alignas(16) uint64_t values[8];
    for (int i = 0; i < 8; i++)
        values[i] = (UINT64_C(1) << 63) + 100 + i;
    struct blob *memory = blob_copy(values, sizeof values, &error);
    struct raster raster = {memory->data, ELEMENT_U64, 8, 1, 1, sizeof values, 8, 8};
    assert_ok(image_upload_raster(rig.gpu, &rig.job.data, &raster, memory, &error), error);
    blob_unref(memory);
    rig_show_at(8, 1);
    for (int i = 0; i < 8; i++)
        assert_near(rig_colour(i, 0) & 0xff, 255 * i / 7.0, 0.51);
}

static double tiny_decades(int x, UNUSED int y, UNUSED int channel)
{
    return pow(10, x % 6 - 100);
}

static double one_tiny_pixel(int x, int y, UNUSED int channel)
{
    return x == 200 && y == 100 ? 1e-80 : 0;
}

static void tiny_doubles_take_a_log_scale_and_are_found_alone(UNUSED void **state)
{
    rig_load_raster(&rig.job.data, RASTER(F64, 400, 300, 1), RIG_PLANAR, one_tiny_pixel);
    rig_show();
    assert_true(rig_colour(200, 100) == 0xffffff && rig_colour(201, 100) == 0);
    rig_set(DISPLAY_LOG, true);
    rig_load_raster(&rig.job.data, RASTER(F64, 60, 8, 1), RIG_PLANAR, tiny_decades);
    rig_show();
    assert_near(rig.range[0], 1e-100, 1e-104);
    for (int x = 0; x < 6; x++)
        assert_int_equal(rig_colour(x, 1), 0x333333 * x);
}

static double noise(int x, int y, int channel)
{
    return round(200 * samples_noise(x, y, channel));
}

/* Interleaved images are checked against formulas elsewhere. */
static void planar_channels_give_the_picture_of_interleaved_ones(UNUSED void **state)
{
    const enum element elements[] = {ELEMENT_U8, ELEMENT_U16, ELEMENT_F32};
    const double zooms[] = {1, 0.3, 0.01, 2.5};
    for (int round = 0; round < 3 * 3 * 4 * 2; round++) {
        struct raster layout = {NULL, elements[round % 3], 132 + round / 36, 48, 2 + round / 3 % 3};
        rig_set(DISPLAY_ZOOM, zooms[round / 9 % 4]);
        rig_choose(DISPLAY_CHANNEL, round % 5 == 0 ? "green" : "all");
        rig_load_raster(&rig.job.data, layout, RIG_INTERLEAVED, noise);
        rig_show();
        struct bitmap expected = rig.picture;
        rig.picture = (struct bitmap){0};
        rig_load_raster(&rig.job.data, layout, RIG_PLANAR, noise);
        rig_show();
        assert_same_samples(&rig.picture, &expected);
        bitmap_release(&expected);
    }
}

static void a_planar_tensor_is_shown_without_a_copy(UNUSED void **state)
{
    rig_load_raster(&rig.job.data, RASTER(F32, 256, 128, 3), RIG_PLANAR, noise);
    size_t before = gpu_memory_used(rig.gpu);
    rig_show();
    assert_true(gpu_memory_used(rig.gpu) - before < 256 * 128 * 4 + 16384);
}

static double spiral(int x, UNUSED int y, int part)
{
    double angle = M_PI * (x - 4) / 4.0001;
    return height * x * (part ? sin(angle) : cos(angle));
}

static void complex_numbers_show_their_magnitude_or_a_part(UNUSED void **state)
{
    for (int is_wide = 0; is_wide < 2; is_wide++) {
        height = is_wide ? 1e200 : 3;
        rig_load_raster(&rig.job.data, is_wide ? RASTER(C128, 9, 2, 1) : RASTER(C64, 9, 2, 1),
                        RIG_PLANAR, spiral);
        rig_set(DISPLAY_AUTO, true);
        rig_choose(DISPLAY_CHANNEL, "all");
        rig_show();
        assert_near(rig.range[1], 8 * height, 1e-5 * height);
        assert_near(rig_colour(3, 0) & 0xff, 255 * 3 / 8.0, 0.51);
        rig_choose(DISPLAY_CHANNEL, "phase");
        rig_show();
        assert_near(rig_colour(6, 0) & 0xff, 255 * 0.75, 0.51);
        rig_set_pair(DISPLAY_RANGE, -10 * height, 10 * height);
        for (int part = 0; part < 2; part++) {
            rig_choose(DISPLAY_CHANNEL, part ? "imag" : "real");
            rig_show();
            assert_near(rig_colour(7, 1) & 0xff, 255 * (spiral(7, 1, part) / height + 10) / 20,
                        0.51);
        }
    }
}

static double gap;

static double terrain_with_lake(int x, int y, UNUSED int channel)
{
    return x >= 35 ? gap : 200 + 300 * (y % 2);
}

static void no_data_is_left_out_of_the_range_and_of_means(UNUSED void **state)
{
    const enum element elements[] = {ELEMENT_F32, ELEMENT_I16, ELEMENT_F64, ELEMENT_U16};
    const double gaps[] = {-3.4e38, -9999, NAN, 0};
    for (int i = 0; i < 4; i++) {
        gap = gaps[i];
        rig_load_raster(&rig.job.data, (struct raster){NULL, elements[i], 128, 128, 1}, RIG_PLANAR,
                        terrain_with_lake);
        rig.job.data->meaning = (struct meaning){.has_missing = true, .missing = gap};
        rig_show();
        assert_true(rig.range[0] == 200 && rig.range[1] == 500);
        assert_int_equal(rig_colour(34, 1), 0xffffff);
        assert_true(rig_colour(35, 1) == MISSING && rig_colour(40, 1) == MISSING_DARK);
        for (int side = 64; side >= 4; side /= 4) {
            rig_show_at(side, side);
            assert_near(rig_colour(35 * side / 128, 0) & 0xff, 127.5, 0.51);
            assert_int_equal(rig_colour(35 * side / 128 + 1, 0), MISSING);
        }
    }
}

static double level(UNUSED int x, UNUSED int y, UNUSED int channel)
{
    return base;
}

static double alternating(int x, int y, UNUSED int channel)
{
    return base + ((x + y) % 2 ? height : -height);
}

static void a_difference_is_taken_before_it_is_shrunk(UNUSED void **state)
{
    rig.job.comparison = COMPARE_DIFFERENCE;
    base = 30000, height = 2000;
    for (int channels = 1; channels <= 3; channels++) {
        rig_load_raster(&rig.job.pinned, RASTER(U16, 64, 64, channels), RIG_INTERLEAVED, level);
        rig_load_raster(&rig.job.data, RASTER(U16, 64, 64, channels), RIG_INTERLEAVED, alternating);
        rig_show_at(16, 16);
        assert_int_equal(rig_colour(5, 5), 0xffffff);
        assert_near(rig.range[0], 0, 0);
        assert_near(rig.range[1], channels == 2 ? 2000 * M_SQRT2 : 2000, 0.01);
    }
    base = 101325, height = 1e-9;
    rig_load_raster(&rig.job.pinned, RASTER(F64, 7, 9, 1), RIG_PLANAR, level);
    rig_load_raster(&rig.job.data, RASTER(F64, 64, 64, 1), RIG_PLANAR, alternating);
    rig_show();
    assert_near(rig.range[1], 1e-9, 2e-11);
}

static void frames_of_different_types_are_compared_by_value(UNUSED void **state)
{
    const enum element elements[] = {ELEMENT_U16, ELEMENT_F32, ELEMENT_I64, ELEMENT_F64};
    base = 40000, height = 51;
    rig.job.wipe = 0.5f;
    for (int i = 0; i < 16; i++) {
        rig_load_raster(&rig.job.pinned, (struct raster){NULL, elements[i / 4], 64, 16, 1},
                        RIG_PLANAR, raised_pattern);
        rig_load_raster(&rig.job.data, (struct raster){NULL, elements[i % 4], 64, 16, 1},
                        RIG_PLANAR, raised_pattern);
        rig.job.comparison = COMPARE_WIPE;
        rig_show();
        assert_pattern();
        rig.job.comparison = COMPARE_DIFFERENCE;
        rig_show();
        for (int x = 0; x < 64; x++)
            assert_int_equal(rig_colour(x, 3), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(wide_numbers_show_their_pattern_and_their_true_range),
        RIG_TEST(integers_that_no_double_holds_stay_apart),
        RIG_TEST(tiny_doubles_take_a_log_scale_and_are_found_alone),
        RIG_TEST(planar_channels_give_the_picture_of_interleaved_ones),
        RIG_TEST(a_planar_tensor_is_shown_without_a_copy),
        RIG_TEST(complex_numbers_show_their_magnitude_or_a_part),
        RIG_TEST(no_data_is_left_out_of_the_range_and_of_means),
        RIG_TEST(a_difference_is_taken_before_it_is_shrunk),
        RIG_TEST(frames_of_different_types_are_compared_by_value),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
