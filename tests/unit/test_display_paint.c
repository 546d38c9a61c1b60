/* From values to colours: levels, channels, vectors, alpha and comparison. */
#include "display_rig.h"

static double pixel[4];

static double plain(UNUSED int x, UNUSED int y, int channel)
{
    return pixel[channel];
}

static double opaque_bytes(int x, int y, int channel)
{
    return channel == 3 ? 255 : round(255 * samples_noise(x, y, channel));
}

static unsigned colour_of(int channels, enum sample_type type, const double *samples)
{
    memcpy(pixel, samples, channels * sizeof *pixel);
    rig_load((struct shape){16, 16, channels, type}, plain);
    rig_show();
    return rig_colour(0, 0);
}

static void eight_bits_come_out_unchanged(UNUSED void **state)
{
    for (int round = 0; round < 12; round++) {
        int channels = (int[]){1, 3, 4}[round % 3], width = (int[]){227, 256}[round % 2];
        rig_load((struct shape){width, 17, channels, SAMPLE_U8}, opaque_bytes);
        if (round >= 6)
            samples_move_to_texture(rig.job.data);
        rig_show();
        for (int y = 0; y < 17; y++)
            for (int x = 0; x < width; x++)
                for (int c = 0; c < 3; c++)
                    assert_near(samples_at(&rig.picture, x, y, c), opaque_bytes(x, y, c % channels),
                                0);
    }
}

static void an_opaque_picture_is_passed_through(UNUSED void **state)
{
    rig_load((struct shape){33, 9, 4, SAMPLE_U8}, opaque_bytes);
    rig.job.data->meaning.is_opaque = true;
    size_t used = gpu_memory_used(rig.gpu);
    rig_show();
    assert_ptr_equal(rig.result.picture, rig.job.data);
    assert_int_equal(gpu_memory_used(rig.gpu), used);
    rig_set(DISPLAY_EXPOSURE, 1);
    rig_show();
    assert_ptr_not_equal(rig.result.picture, rig.job.data);
}

static void check_levels(struct shape shape, bool is_texture)
{
    double unit = sample_scale(shape.type);
    samples_upload_noise(rig.gpu, &rig.job.data, shape);
    struct bitmap data = samples_download(rig.gpu, rig.job.data);
    rig.job.data->meaning = (struct meaning){.is_colour = true, .is_opaque = true};
    if (is_texture)
        samples_move_to_texture(rig.job.data);
    rig.job.width = shape.width, rig.job.height = shape.height;
    rig_set_pair(DISPLAY_RANGE, 0.25 * unit, 0.9 * unit);
    rig_show();
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            for (int c = 0; c < shape.channels && c < 3; c++) {
                double level = (samples_at(&data, x, y, c) / unit - 0.25) / 0.65 * sqrt(2);
                assert_near(samples_at(&rig.picture, x, y, c),
                            255 * pow(fmin(fmax(level, 0), 1), 1 / 2.2), 0.55);
            }
    bitmap_release(&data);
}

static void range_exposure_and_gamma_apply_to_every_format(UNUSED void **state)
{
    rig_set(DISPLAY_EXPOSURE, 0.5);
    rig_set(DISPLAY_GAMMA, 2.2);
    for (enum sample_type type = SAMPLE_U8; type <= SAMPLE_F32; type++)
        for (int channels = 1; channels <= 4; channels++)
            for (int width = 260; width < 264; width++)
                check_levels((struct shape){width, 9, channels, type}, width == 263);
}

static void a_range_may_be_reversed_or_a_threshold(UNUSED void **state)
{
    rig_set_pair(DISPLAY_RANGE, 10, 0);
    assert_int_equal(colour_of(1, SAMPLE_F32, (double[]){2}), 0xcccccc);
    rig_set_pair(DISPLAY_RANGE, 2, 2);
    assert_int_equal(colour_of(1, SAMPLE_F32, (double[]){2}), 0);
    assert_int_equal(colour_of(1, SAMPLE_F32, (double[]){2.001}), 0xffffff);
}

static void one_channel_can_be_picked(UNUSED void **state)
{
    const char *const names[] = {"red", "green", "blue", "alpha", "magnitude"};
    const unsigned expected[] = {20, 30, 60, 5, 70};
    rig_set_pair(DISPLAY_RANGE, 0, 255);
    for (int i = 0; i < 5; i++) {
        rig_choose(DISPLAY_CHANNEL, names[i]);
        assert_int_equal(colour_of(4, SAMPLE_U16, (double[]){20, 30, 60, 5}),
                         0x010101 * expected[i]);
    }
    assert_int_equal(colour_of(1, SAMPLE_F32, (double[]){-9}), 0x090909);
}

static void two_channels_show_direction_and_magnitude(UNUSED void **state)
{
    assert_int_equal(colour_of(2, SAMPLE_F32, (double[]){3e30, 4e30}) >> 16, 204);
    assert_near(rig.range[1], 5e30, 1e25);
    rig_set_pair(DISPLAY_RANGE, 0, 2);
    assert_int_equal(colour_of(2, SAMPLE_F32, (double[]){2, 0}), 0xff4040);
    assert_int_equal(colour_of(2, SAMPLE_F32, (double[]){-1, sqrt(3)}), 0x40ff40);
    assert_int_equal(colour_of(2, SAMPLE_F32, (double[]){-0.2, -0.2 * sqrt(3)}), 0x0d0d33);
    assert_int_equal(colour_of(2, SAMPLE_F32, (double[]){0, 0}), 0);
    assert_int_equal(colour_of(2, SAMPLE_F32, (double[]){0, NAN}), NOT_FINITE);
    json_t *report = rig_report("display");
    assert_string_equal(json_string_value(json_object_get(report, "mode")), "vector");
    assert_string_equal(json_string_value(json_array_get(json_object_get(report, "colours"), 0)),
                        "#ff4040");
    json_decref(report);
}

static void the_legend_has_the_pictures_colours(UNUSED void **state)
{
    rig_choose(DISPLAY_COLORMAP, "viridis");
    rig_set_pair(DISPLAY_RANGE, -1, 3);
    assert_int_equal(colour_of(1, SAMPLE_F32, (double[]){-1}), 0x440154);
    assert_int_equal(colour_of(1, SAMPLE_F32, (double[]){3}), 0xfde725);
    json_t *report = rig_report("display"), *colours;
    const char *mode;
    double low, high;
    assert_int_equal(json_unpack(report, "{ss s[ff] so}", "mode", &mode, "range", &low, &high,
                                 "colours", &colours),
                     0);
    assert_true(strcmp(mode, "scalar") == 0 && low == -1 && high == 3);
    assert_string_equal(json_string_value(json_array_get(colours, 0)), "#440154");
    assert_string_equal(json_string_value(json_array_get(colours, json_array_size(colours) - 1)),
                        "#fde725");
    json_decref(report);
}

static void chequers_show_through_alpha(UNUSED void **state)
{
    assert_int_equal(colour_of(4, SAMPLE_U8, (double[]){255, 0, 0, 0}), 0x999999);
    assert_int_equal(rig_colour(8, 0), 0x666666);
    assert_int_equal(rig_colour(8, 8), 0x999999);
    assert_int_equal(colour_of(4, SAMPLE_U8, (double[]){255, 0, 0, 51}), 0xad7a7a);
    rig.job.data->meaning.is_opaque = true;
    rig_show();
    assert_int_equal(rig_colour(0, 0), 0xff0000);
}

static void pin(struct shape shape, const double *samples)
{
    memcpy(pixel, samples, shape.channels * sizeof *pixel);
    samples_upload(rig.gpu, &rig.job.pinned, shape, plain);
}

static void a_wipe_shows_the_pinned_frame_on_the_left(UNUSED void **state)
{
    pin((struct shape){40, 7, 1, SAMPLE_U16}, (double[]){0x33});
    rig.job.comparison = COMPARE_WIPE;
    for (int split = 0; split <= 16; split++) {
        rig.job.wipe = (float)split / 16;
        colour_of(3, SAMPLE_U8, (double[]){1, 2, 3});
        for (int x = 0; x < 16; x++)
            assert_int_equal(rig_colour(x, 15), x < split ? 0x333333 : 0x010203);
    }
    rig.job.comparison = COMPARE_OFF;
    assert_int_equal(colour_of(3, SAMPLE_U8, (double[]){1, 2, 3}), 0x010203);
}

static void a_difference_is_black_where_nothing_changed(UNUSED void **state)
{
    rig.job.comparison = COMPARE_DIFFERENCE;
    pin((struct shape){16, 16, 4, SAMPLE_U8}, (double[]){10, 200, 30, 255});
    assert_int_equal(colour_of(4, SAMPLE_U8, (double[]){10, 200, 30, 255}), 0);
    assert_int_equal(colour_of(4, SAMPLE_U8, (double[]){13, 100, 30, 255}), 0x036400);
    rig_set_pair(DISPLAY_RANGE, 100, 110);
    pin((struct shape){16, 16, 1, SAMPLE_F32}, (double[]){105});
    assert_int_equal(colour_of(1, SAMPLE_F32, (double[]){103}), 0x333333);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(eight_bits_come_out_unchanged),
        RIG_TEST(an_opaque_picture_is_passed_through),
        RIG_TEST(range_exposure_and_gamma_apply_to_every_format),
        RIG_TEST(a_range_may_be_reversed_or_a_threshold),
        RIG_TEST(one_channel_can_be_picked),
        RIG_TEST(two_channels_show_direction_and_magnitude),
        RIG_TEST(the_legend_has_the_pictures_colours),
        RIG_TEST(chequers_show_through_alpha),
        RIG_TEST(a_wipe_shows_the_pinned_frame_on_the_left),
        RIG_TEST(a_difference_is_black_where_nothing_changed),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
