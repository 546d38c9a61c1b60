/* The automatic range and the histogram. */
#include <float.h>

#include "display_rig.h"

/* What the formulas below depend on. */
static double low, high, odd_value;
static int frame;

static const struct shape small_field = {64, 48, 1, SAMPLE_F32},
                          large_field = {1001, 700, 1, SAMPLE_F32};

static double ramp(int x, UNUSED int y, UNUSED int channel)
{
    return low + (high - low) * (x % 64) / 63;
}

static double ramp_with_odd_pixel(int x, int y, int channel)
{
    return x == 20 && y == 30 ? odd_value : ramp(x, y, channel);
}

static void show_ramp(struct shape shape, double from, double to)
{
    low = from, high = to;
    rig_load(shape, ramp);
    rig_show();
}

#define assert_range(from, to)                                                                     \
    do {                                                                                           \
        assert_near(rig.range[0], from, 1e-6 * fabs((double)(from)));                              \
        assert_near(rig.range[1], to, 1e-6 * fabs((double)(to)));                                  \
    } while (0)

static void a_ramp_runs_from_black_to_white_at_any_scale(UNUSED void **state)
{
    const double ends[][2] = {{-3, 7}, {1e-30, 3e-30}, {1e6, 1e6 + 63}, {-FLT_MAX, FLT_MAX}};
    for (int i = 0; i < 8; i++) {
        show_ramp(i < 4 ? small_field : large_field, ends[i % 4][0], ends[i % 4][1]);
        assert_range(low, high);
        for (int x = 0; x < 64; x++)
            assert_near(rig_colour(x, 5) & 0xff, 255.0 * x / 63, 0.51);
    }
}

static double counting(int x, int y, UNUSED int channel)
{
    return y * rig.job.width + x;
}

static void tiny_data_keeps_its_extremes(UNUSED void **state)
{
    for (int width = 1; width < 70; width += 2) {
        rig.job.width = width;
        rig_load((struct shape){width, 2, 1, SAMPLE_F32}, counting);
        rig_show();
        assert_range(0, 2 * width - 1);
    }
}

static void what_is_not_finite_has_its_own_colour_and_no_say(UNUSED void **state)
{
    const double odd_values[] = {NAN, INFINITY, -INFINITY};
    low = 2, high = 5;
    for (int i = 0; i < 6; i++) {
        odd_value = odd_values[i % 3];
        rig_load((struct shape){64, 48, i < 3 ? 1 : 3, i < 3 ? SAMPLE_F32 : SAMPLE_F16},
                 ramp_with_odd_pixel);
        rig_show();
        assert_range(2, 5);
        assert_int_equal(rig_colour(20, 30), NOT_FINITE);
        assert_int_equal(rig_colour(63, 30), 0xffffff);
    }
    show_ramp(small_field, NAN, NAN);
    assert_range(0, 1);
    assert_int_equal(rig_colour(3, 3), NOT_FINITE);
}

static void a_constant_is_grey_and_zero_is_black(UNUSED void **state)
{
    show_ramp(small_field, -8, -8);
    assert_range(-16, 0);
    assert_int_equal(rig_colour(0, 0), 0x808080);
    show_ramp(small_field, 0, 0);
    assert_range(0, 1);
    assert_int_equal(rig_colour(0, 0), 0);
}

static void twelve_bits_in_sixteen_fill_the_scale(UNUSED void **state)
{
    show_ramp((struct shape){64, 48, 1, SAMPLE_U16}, 63, 4095);
    assert_true(rig.range[0] == 63 && rig.range[1] == 4095);
    assert_int_equal(rig_colour(63, 0), 0xffffff);
}

static void colour_floats_within_one_are_not_stretched(UNUSED void **state)
{
    show_ramp((struct shape){64, 48, 3, SAMPLE_F16}, 0, 1);
    assert_range(0, 1);
    show_ramp((struct shape){64, 48, 3, SAMPLE_F32}, 0, 0.2);
    assert_range(0, 1);
    assert_int_equal(rig_colour(63, 0), 0x333333);
    show_ramp((struct shape){64, 48, 3, SAMPLE_F32}, -2, 2);
    assert_range(-2, 2);
}

static void the_source_can_say_what_the_range_is(UNUSED void **state)
{
    show_ramp((struct shape){64, 48, 1, SAMPLE_U16}, 0, 819);
    rig.job.data->meaning = (struct meaning){.has_range = true, .range = {0, 4095}};
    rig_show();
    assert_range(0, 4095);
    assert_int_equal(rig_colour(63, 0), 0x333333);
    show_ramp(small_field, -1, 2);
    rig.job.data->meaning.is_colour = true;
    rig_show();
    assert_range(0, 1);
}

static double salted_ramp(int x, int y, int channel)
{
    double chance = samples_noise(x, y, 0);
    return chance < 0.002 ? 1e9 : chance > 0.998 ? -1e9 : ramp(x, y, channel);
}

static void outliers_do_not_move_the_range(UNUSED void **state)
{
    show_ramp(small_field, 0, 1);
    odd_value = 1000;
    rig_load(small_field, ramp_with_odd_pixel);
    rig_show();
    assert_range(0, 1);
    rig_load(large_field, salted_ramp);
    rig_show();
    assert_range(0, 1);
}

static void one_pixel_on_a_plain_ground_is_found(UNUSED void **state)
{
    const double grounds[] = {0, NAN};
    for (int i = 0; i < 2; i++) {
        low = high = grounds[i], odd_value = 0.003;
        rig_load(large_field, ramp_with_odd_pixel);
        rig_show();
        assert_range(0, i == 0 ? 0.003 : 0.006);
    }
}

static double bell_noise(int x, int y, UNUSED int channel)
{
    double radius = sqrt(-2 * log(samples_noise(x, y + 200 * frame, 0) + 1e-12));
    return radius * cos(2 * M_PI * samples_noise(x, y + 200 * frame, 1));
}

static void noise_barely_moves_the_range_and_a_still_picture_never(UNUSED void **state)
{
    double travel = 0, last = 0;
    for (frame = 0; frame < 40; frame++) {
        rig_load((struct shape){200, 200, 1, SAMPLE_F32}, bell_noise);
        rig_show();
        travel += frame > 0 ? fabs(rig.range[1] - last) : 0;
        last = rig.range[1];
    }
    /* The greatest of so many samples is near 4.1, and moves by 0.3 from one draw to the next. */
    assert_near(last, 4.2, 0.7);
    assert_near(travel / 39, 0, 0.1);
    rig_show();
    assert_true(rig.range[1] == last);
}

static void the_range_follows_drift_and_real_change(UNUSED void **state)
{
    for (int top = 100; top < 130; top++) {
        show_ramp(small_field, 0, top);
        assert_near(rig.range[1], top, 0.0201 * top);
    }
    show_ramp(small_field, 0, 90);
    assert_range(0, 90);
    show_ramp(small_field, 500, 501);
    assert_range(500, 501);
}

static void a_diverging_map_is_centred_on_zero(UNUSED void **state)
{
    rig_choose(DISPLAY_COLORMAP, "coolwarm");
    show_ramp(small_field, -1, 5);
    assert_range(-5, 5);
    show_ramp(small_field, 1, 5);
    assert_range(1, 5);
}

static double decades(int x, int y, UNUSED int channel)
{
    return y == 0 ? -x : pow(10, x % 6 - 3);
}

static void a_log_scale_spaces_decades_evenly(UNUSED void **state)
{
    rig_set(DISPLAY_LOG, true);
    rig_load(small_field, decades);
    rig_show();
    assert_range(1e-3, 100);
    for (int x = 0; x < 6; x++) {
        assert_int_equal(rig_colour(x, 1), 0x333333 * x);
        assert_int_equal(rig_colour(x, 0), 0);
    }
    rig_set_pair(DISPLAY_RANGE, 0, 100); /* so it starts four decades down */
    rig_show();
    assert_int_equal(rig_colour(2, 1), 0x404040);
}

static void check_histogram(int channels, enum sample_type type)
{
    low = 0, high = 255, odd_value = type == SAMPLE_U8 ? 7 : NAN;
    rig_load((struct shape){67, 48, channels, type}, ramp_with_odd_pixel);
    rig_show();
    json_int_t expected[256] = {0};
    for (int i = 0; i < 67 * 48; i++) {
        double value = ramp_with_odd_pixel(i % 67, i / 67, 0);
        if (isfinite(value))
            expected[(int)(type == SAMPLE_U8 ? round(value) : fmin(value * 256 / 255, 255))]++;
    }
    json_t *histogram = rig_report("histogram"), *counts = json_object_get(histogram, "counts");
    assert_near(json_number_value(json_object_get(histogram, "high")), 255, 0);
    assert_int_equal(json_array_size(counts), channels == 1 ? 1 : 3);
    for (size_t c = 0; c < json_array_size(counts); c++)
        for (int bin = 0; bin < 256; bin++)
            assert_int_equal(json_integer_value(json_array_get(json_array_get(counts, c), bin)),
                             expected[bin]);
    json_decref(histogram);
}

static void the_histogram_counts_finite_values_whatever_the_range(UNUSED void **state)
{
    show_ramp(small_field, 0, 1);
    assert_null(rig_report("histogram"));
    rig.job.wants_histogram = true;
    check_histogram(4, SAMPLE_U8);
    rig_set_pair(DISPLAY_RANGE, 10, 20);
    check_histogram(1, SAMPLE_F32);
}

static double ten_and_twenty(UNUSED int x, UNUSED int y, int channel)
{
    return channel == 0 ? 10 : 20;
}

static json_int_t count_in_bin(int bin)
{
    rig_show();
    json_t *histogram = rig_report("histogram");
    json_t *counts = json_array_get(json_object_get(histogram, "counts"), 0);
    json_int_t count = json_integer_value(json_array_get(counts, bin));
    json_decref(histogram);
    return count;
}

static void the_histogram_of_still_data_follows_the_channel(UNUSED void **state)
{
    rig.job.wants_histogram = true;
    rig_load((struct shape){8, 4, 3, SAMPLE_U8}, ten_and_twenty);
    assert_int_equal(count_in_bin(10), 32);
    assert_int_equal(count_in_bin(10), 32);
    rig_choose(DISPLAY_CHANNEL, "green");
    assert_int_equal(count_in_bin(20), 32);
}

static double stars(int x, int y, UNUSED int channel)
{
    return x == 517 && y == 333 ? 60000 : 1000 + round(20 * samples_noise(x, y, 0));
}

static double histogram_member(const char *name)
{
    json_t *histogram = rig_report("histogram");
    double number = json_number_value(json_object_get(histogram, name));
    json_decref(histogram);
    return number;
}

static void the_histogram_reaches_one_star_on_a_noisy_ground(UNUSED void **state)
{
    rig.job.wants_histogram = true;
    rig_load((struct shape){1001, 700, 1, SAMPLE_U16}, stars);
    rig_show();
    assert_range(1000, 1020);
    assert_true(histogram_member("min") == 1000 && histogram_member("max") == 60000);
    rig_set_pair(DISPLAY_RANGE, 1010, 50000);
    rig_show();
    assert_true(histogram_member("low") == 1000 && histogram_member("high") == 50000);
}

static bool log_scale_warns_of(const char *cause, double from, double to)
{
    show_ramp(small_field, from, to);
    json_t *display = rig_report("display");
    const char *warning = json_string_value(json_object_get(display, "warning"));
    bool warns = warning && strstr(warning, cause);
    json_decref(display);
    return warns;
}

static void a_log_scale_over_negative_data_says_why_it_is_dark(UNUSED void **state)
{
    rig.job.wants_histogram = true;
    assert_false(log_scale_warns_of("", -5, -1));
    rig_set(DISPLAY_LOG, true);
    assert_true(log_scale_warns_of("no value is above 0", -5, -1));
    assert_true(log_scale_warns_of("Negative values", -5, 5));
    assert_false(log_scale_warns_of("", 0, 5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_ramp_runs_from_black_to_white_at_any_scale),
        RIG_TEST(tiny_data_keeps_its_extremes),
        RIG_TEST(what_is_not_finite_has_its_own_colour_and_no_say),
        RIG_TEST(a_constant_is_grey_and_zero_is_black),
        RIG_TEST(twelve_bits_in_sixteen_fill_the_scale),
        RIG_TEST(colour_floats_within_one_are_not_stretched),
        RIG_TEST(the_source_can_say_what_the_range_is),
        RIG_TEST(outliers_do_not_move_the_range),
        RIG_TEST(one_pixel_on_a_plain_ground_is_found),
        RIG_TEST(noise_barely_moves_the_range_and_a_still_picture_never),
        RIG_TEST(the_range_follows_drift_and_real_change),
        RIG_TEST(a_diverging_map_is_centred_on_zero),
        RIG_TEST(a_log_scale_spaces_decades_evenly),
        RIG_TEST(the_histogram_counts_finite_values_whatever_the_range),
        RIG_TEST(the_histogram_of_still_data_follows_the_channel),
        RIG_TEST(the_histogram_reaches_one_star_on_a_noisy_ground),
        RIG_TEST(a_log_scale_over_negative_data_says_why_it_is_dark),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
