/* What the samples stand for: masks, labels, composites, palettes and kinds of light. */
#include "display_rig.h"

static const double *listed;
static int listed_count;

/* The first class is the ground, and each other a small square. */
static double squares(int x, int y, UNUSED int channel)
{
    int square = x / 20 + 1;
    return y >= 100 && y < 110 && x % 20 < 10 && square < listed_count ? listed[square] : listed[0];
}

static int shade_of_class(int index)
{
    return (int)(rig_colour(index > 0 ? 20 * (index - 1) : 15, 105) & 0xff);
}

static void show_classes(enum element element, const double *classes, int count)
{
    listed = classes, listed_count = count;
    rig_load_raster(&rig.job.data, (struct raster){NULL, element, 256, 256, 1}, RIG_PLANAR,
                    squares);
    rig_show();
}

static void check_classes_differ(enum element element, const double *classes, int count)
{
    show_classes(element, classes, count);
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++)
            assert_true(abs(shade_of_class(a) - shade_of_class(b)) >= 10);
}

static void every_class_of_a_mask_has_its_own_shade(UNUSED void **state)
{
    check_classes_differ(ELEMENT_U8, (double[]){0, 1}, 2);
    assert_int_equal(shade_of_class(1), 255);
    check_classes_differ(ELEMENT_U8, (double[]){0, 1, 2}, 3);
    check_classes_differ(ELEMENT_U8, (double[]){255, 0, 1, 2, 3}, 5);
    check_classes_differ(ELEMENT_U8, (double[]){0, 1, 20, 255}, 4);
    check_classes_differ(ELEMENT_BOOL, (double[]){0, 1}, 2);
    check_classes_differ(ELEMENT_I64, (double[]){0, 1, 2, -100, 255}, 5);
    check_classes_differ(ELEMENT_U16, (double[]){0, 1, 2, 65535}, 4);
}

static double large_and_small_classes(int x, int y, int channel)
{
    return y < 80 && x < 80 ? 1 : squares(x, y, channel);
}

static void classes_are_never_outliers(UNUSED void **state)
{
    listed = (double[]){0, 7, 12, 19}, listed_count = 4;
    rig_load_raster(&rig.job.data, RASTER(I64, 256, 256, 1), RIG_PLANAR, large_and_small_classes);
    rig_show();
    assert_true(rig.range[0] == 0 && rig.range[1] == 19);
}

static double dark_photo(int x, int y, UNUSED int channel)
{
    return floor(x / 16.0 + 4 * samples_noise(x, y, 0));
}

static int scramble(int x, int y)
{
    unsigned bits = (unsigned)x * 73856093u ^ (unsigned)y * 19349663u;
    return (int)((bits ^ bits >> 13) * 2654435761u >> 16);
}

static double sensor_noise(int x, int y, UNUSED int channel)
{
    return __builtin_popcount(scramble(x, y) & 0x3f);
}

static double sparse_noise(int x, int y, UNUSED int channel)
{
    return MAX(sensor_noise(x, y, 0) - 3, 0);
}

static double dim_vignette(int x, int y, UNUSED int channel)
{
    return floor(fmax(12 - hypot(x - 128, y - 128) / 12, 0));
}

static double fading_picture(int x, int y, UNUSED int channel)
{
    return round(3 + 3 * sin(x / 7.0) * cos(y / 5.0));
}

static double binary_speckle(int x, int y, UNUSED int channel)
{
    return scramble(x, y) % 4 == 0;
}

static double small_patches(int x, int y, UNUSED int channel)
{
    return scramble(x / 4, y / 4) % 7;
}

static double top_of_range(sample_formula *formula)
{
    rig_load_raster(&rig.job.data, RASTER(U8, 256, 256, 1), RIG_PLANAR, formula);
    rig_show();
    return rig.range[1];
}

static void nearly_black_frames_are_not_taken_for_masks(UNUSED void **state)
{
    assert_near(top_of_range(sensor_noise), 255, 0);
    assert_near(top_of_range(sparse_noise), 255, 0);
    assert_near(top_of_range(dim_vignette), 255, 0);
    assert_near(top_of_range(fading_picture), 255, 0);
    assert_near(top_of_range(binary_speckle), 1, 0);
    assert_near(top_of_range(small_patches), 6, 0);
}

static void grey_pictures_that_are_no_masks_are_unchanged(UNUSED void **state)
{
    const double *const drawings[] = {(double[]){0, 255, 255}, (double[]){255, 40, 50},
                                      (double[]){0, 128, 255}, (double[]){3, 3, 3}};
    for (int i = 0; i < COUNT_OF(drawings); i++) {
        show_classes(ELEMENT_U8, drawings[i], 3);
        for (int index = 0; index < 3; index++)
            assert_near(shade_of_class(index), drawings[i][index], 0);
    }
    rig_load((struct shape){256, 64, 1, SAMPLE_U8}, dark_photo);
    rig_show();
    assert_true(rig.range[0] == 0 && rig.range[1] == 255);
}

static double first_label;

static double counting(int x, int y, UNUSED int channel)
{
    return first_label + x + 64 * y;
}

static int compare_colours(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void labels_have_distinct_colours_and_are_never_averaged(UNUSED void **state)
{
    enum { COUNT = 64 * 16 };
    rig_choose(DISPLAY_COLORMAP, "labels");
    for (int round = 0; round < 2; round++) {
        first_label = round ? 0x1p40 : 0;
        rig_load_raster(&rig.job.data, RASTER(I64, 64, 16, 1), RIG_PLANAR, counting);
        rig_show();
        assert_int_equal(rig_colour(0, 0) == 0, round == 0);
        int colours[COUNT];
        for (int i = 0; i < COUNT; i++)
            colours[i] = (int)rig_colour(i % 64, i / 64);
        rig_show_at(16, 4);
        for (int i = 0; i < 64; i++)
            assert_int_equal(rig_colour(i % 16, i / 16),
                             colours[i % 16 * 4 + 2 + 64 * (i / 16 * 4 + 2)]);
        qsort(colours, COUNT, sizeof *colours, compare_colours);
        for (int i = 1; i < COUNT; i++)
            assert_int_not_equal(colours[i], colours[i - 1]);
    }
}

static void the_legend_lists_the_labels_with_their_colours(UNUSED void **state)
{
    rig_choose(DISPLAY_COLORMAP, "labels");
    rig.job.wants_histogram = true;
    show_classes(ELEMENT_I16, (double[]){0, 19, -7}, 3);
    json_t *display = rig_report("display");
    int values[2];
    const char *colour;
    assert_int_equal(json_unpack(display, "{s[{si} {si ss}!]}", "classes", "value", &values[0],
                                 "value", &values[1], "colour", &colour),
                     0);
    assert_true(values[0] == -7 && values[1] == 19);
    assert_int_equal(strtol(colour + 1, NULL, 16), rig_colour(0, 105));
    json_decref(display);
}

static const double peaks[] = {4100, 400, 30100, 50, 60000, 255, 1000, 9};

/* Channel c is a ramp in row c, and dark elsewhere. */
static double stains(int x, int y, int channel)
{
    return y == channel ? round(peaks[channel] * x / 3) : 0;
}

static void a_composite_gives_each_channel_its_range_and_colour(UNUSED void **state)
{
    const unsigned colours[] = {0xff0000, 0x00ff00, 0x0066ff, 0xff00ff,
                                0x00ffff, 0xffff00, 0xff8000, 0xffffff};
    rig.job.wants_histogram = true;
    for (int round = 0; round < 4; round++) {
        struct raster layout = round < 2 ? RASTER(U16, 4, 8, 8) : RASTER(F64, 4, 8, 8);
        rig_load_raster(&rig.job.data, layout, round % 2, stains);
        rig.job.data->meaning = (struct meaning){.is_composite = true, .channels[1].name = "GFP"};
        rig_show();
        json_t *channels = rig_report("channels");
        for (int c = 0; c < 8; c++) {
            double range[2];
            assert_true(
                display_found_range(rig.display, DISPLAY_OF_CHANNEL(c, CHANNEL_RANGE), range));
            assert_true(range[0] == 0 && range[1] == peaks[c]);
            assert_int_equal(rig_colour(3, c), colours[c]);
            json_t *histogram = json_object_get(json_array_get(channels, c), "histogram");
            assert_near(json_number_value(json_object_get(histogram, "max")), peaks[c], 0);
        }
        assert_string_equal(json_string_value(json_object_get(json_array_get(channels, 1), "name")),
                            "GFP");
        json_decref(channels);
    }
    rig_set(DISPLAY_OF_CHANNEL(0, CHANNEL_VISIBLE), false);
    rig_set(DISPLAY_OF_CHANNEL(1, CHANNEL_AUTO), false);
    rig_set_pair(DISPLAY_OF_CHANNEL(1, CHANNEL_RANGE), 0, 2000);
    rig_show();
    assert_true(rig_colour(3, 0) == 0 && rig_colour(3, 1) == 0x003300);
}

static double pixel[4];

static double plain(UNUSED int x, UNUSED int y, int channel)
{
    return pixel[channel];
}

static unsigned colour_of(struct raster layout, const double *samples, struct meaning meaning)
{
    memcpy(pixel, samples, layout.channels * sizeof *pixel);
    rig_load_raster(&rig.job.data, layout, RIG_INTERLEAVED, plain);
    rig.job.data->meaning = meaning;
    rig_show_at(4, 4);
    return rig_colour(0, 0);
}

static void premultiplied_colours_look_like_straight_ones(UNUSED void **state)
{
    for (int side = 4; side <= 256; side *= 8) {
        struct raster layout = RASTER(U8, side, side, 4);
        assert_int_equal(colour_of(layout, (double[]){255, 0, 255, 51}, (struct meaning){0}),
                         0xad7aad);
        assert_int_equal(colour_of(layout, (double[]){51, 0, 51, 51},
                                   (struct meaning){.is_premultiplied = true}),
                         0xad7aad);
    }
}

static void min_is_white_turns_the_picture_and_not_the_range(UNUSED void **state)
{
    struct meaning meaning = {.is_min_white = true, .has_range = true, .range = {0, 4000}};
    assert_int_equal(colour_of(RASTER(U16, 4, 4, 1), (double[]){800}, meaning), 0xcccccc);
    assert_true(rig.range[0] == 0 && rig.range[1] == 4000);
}

/* The sRGB codes of 0.002, 0.18 and 0.5 are 7, 118 and 188. */
static void linear_light_gets_the_srgb_curve(UNUSED void **state)
{
    struct meaning meaning = {.is_linear_light = true};
    assert_int_equal(colour_of(RASTER(F32, 4, 4, 3), (double[]){0.002, 0.18, 0.5}, meaning),
                     0x0776bc);
    rig_set(DISPLAY_EXPOSURE, -3);
    assert_int_equal(colour_of(RASTER(F32, 4, 4, 3), (double[]){4, 8, 100}, meaning), 0xbcffff);
}

static void a_palette_gives_the_colours_and_keeps_the_indices(UNUSED void **state)
{
    struct error error;
    uint8_t colours[301][4] = {[300] = {200, 100, 30}};
    for (int i = 0; i < COUNT_OF(colours); i++)
        colours[i][3] = 255;
    struct blob *palette = blob_copy(colours, sizeof colours, &error);
    colour_of(RASTER(U16, 4, 4, 1), (double[]){300}, (struct meaning){0});
    image_set_palette(rig.job.data, palette);
    blob_unref(palette);
    assert_ok(image_copy(&rig.job.pinned, rig.job.data, &error), error);
    rig.job.comparison = COMPARE_WIPE, rig.job.wipe = 0.5f;
    rig_show();
    assert_true(rig_colour(0, 0) == 0xc8641e && rig_colour(3, 0) == 0xc8641e);
    assert_true(rig.job.pinned->element == ELEMENT_U16 && rig.job.pinned->true_channels == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_class_of_a_mask_has_its_own_shade),
        RIG_TEST(classes_are_never_outliers),
        RIG_TEST(nearly_black_frames_are_not_taken_for_masks),
        RIG_TEST(grey_pictures_that_are_no_masks_are_unchanged),
        RIG_TEST(labels_have_distinct_colours_and_are_never_averaged),
        RIG_TEST(the_legend_lists_the_labels_with_their_colours),
        RIG_TEST(a_composite_gives_each_channel_its_range_and_colour),
        RIG_TEST(premultiplied_colours_look_like_straight_ones),
        RIG_TEST(min_is_white_turns_the_picture_and_not_the_range),
        RIG_TEST(linear_light_gets_the_srgb_curve),
        RIG_TEST(a_palette_gives_the_colours_and_keeps_the_indices),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
