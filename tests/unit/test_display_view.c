/* Fitting, zoom and pan. */
#include "display_rig.h"
#include "view/still.h"

static double bytes(int x, int y, int channel)
{
    return round(255 * samples_noise(x, y, channel));
}

/* The mean of `formula` over a pixel of the picture, as far as that lies on the data. */
static double area_mean(sample_formula *formula, int x, int y, int channel)
{
    const float *shown = rig.result.shown;
    struct shape shape = rig.job.data->shape;
    double step = shown[2] / (double)rig.job.width, sum = 0;
    double left = fmax(shown[0] + x * step, 0),
           right = fmin(shown[0] + (x + 1) * step, shape.width);
    double top = fmax(shown[1] + y * step, 0),
           bottom = fmin(shown[1] + (y + 1) * step, shape.height);
    for (int row = (int)top; row < bottom; row++)
        for (int column = (int)left; column < right; column++)
            sum += formula(column, row, channel) * (fmin(column + 1, right) - fmax(column, left)) *
                   (fmin(row + 1, bottom) - fmax(row, top));
    return sum / ((right - left) * (bottom - top));
}

/* Checks each pixel against the rectangle that the display says it shows. */
static void check_picture(sample_formula *formula, double tolerance)
{
    const float *shown = rig.result.shown;
    struct shape shape = rig.job.data->shape;
    double step = shown[2] / (double)rig.job.width;
    for (int y = 0; y < rig.job.height; y++)
        for (int x = 0; x < rig.job.width; x++) {
            double column = shown[0] + (x + 0.5) * step, row = shown[1] + (y + 0.5) * step;
            if (column < 0 || column >= shape.width || row < 0 || row >= shape.height) {
                assert_int_equal(rig_colour(x, y), BACKGROUND);
                continue;
            }
            for (int c = 0; c < shape.channels && c < 3; c++)
                assert_near(samples_at(&rig.picture, x, y, c),
                            step > 1 ? area_mean(formula, x, y, c)
                                     : formula((int)column, (int)row, c),
                            tolerance);
        }
}

static void the_data_is_fitted_in_the_middle(UNUSED void **state)
{
    rig_load((struct shape){40, 20, 3, SAMPLE_U8}, bytes);
    rig_show_at(160, 100);
    assert_memory_equal(rig.result.shown, ((float[]){0, -2.5f, 40, 25}), sizeof rig.result.shown);
    check_picture(bytes, 0);
    rig_show_at(301, 20);
    assert_memory_equal(rig.result.shown, ((float[]){-130.5f, 0, 301, 20}),
                        sizeof rig.result.shown);
    check_picture(bytes, 0);
}

static void every_format_is_magnified_and_shrunk(UNUSED void **state)
{
    rig_set_pair(DISPLAY_RANGE, 0, 255);
    rig_set_pair(DISPLAY_CENTER, 0.25, 0.625);
    for (int round = 0; round < 32; round++) {
        rig_load((struct shape){128, 64, 1 + round % 4, round / 4 % 4}, bytes);
        rig.job.data->meaning = (struct meaning){.is_colour = true, .is_opaque = true};
        if (round >= 16)
            samples_move_to_texture(rig.job.data);
        const double zooms[] = {0.13, 0.37, 0.5, 0.9, 1, 2, 16};
        for (int i = 0; i < 7; i++) {
            rig_set(DISPLAY_ZOOM, zooms[i]);
            rig_show_at(128, 71);
            check_picture(bytes, zooms[i] < 1 ? 0.6 : 0);
        }
    }
}

static void any_data_shows_in_any_picture(UNUSED void **state)
{
    const int sizes[][2] = {{1, 1}, {65535, 1}, {1, 65535}, {333, 17}};
    for (int round = 0; round < 4 * 3 * 3; round++) {
        rig_load((struct shape){sizes[round % 4][0], sizes[round % 4][1], 1, SAMPLE_U8}, bytes);
        rig_set(DISPLAY_ZOOM, (double[]){0.125, 1, 16384}[round / 4 % 3]);
        rig_show_at((int[]){1, 8192, 3}[round / 12], (int[]){1, 2, 500}[round / 12]);
        bool is_seen = false;
        for (int i = 0; i < rig.job.width * rig.job.height; i++)
            is_seen |= rig_colour(i % rig.job.width, i / rig.job.width) != BACKGROUND;
        assert_true(is_seen);
    }
}

static int brightness;

/* Detail that any skipping of pixels would turn into stripes, on a gentle slope. */
static double slope_with_detail(int x, int y, UNUSED int channel)
{
    return brightness + floor((x + 2 * y) / 64.0) + 60 * (x & 1) + 30 * (y >> 1 & 1);
}

static void large_data_is_averaged_through_levels_that_follow_it(UNUSED void **state)
{
    for (int version = 0; version < 2; version++) {
        brightness = 40 * version;
        rig_load((struct shape){3001, 1803, 1, SAMPLE_U8}, slope_with_detail);
        rig_show_at(90, 60);
        check_picture(slope_with_detail, 2.5);
    }
    size_t used = gpu_memory_used(rig.gpu);
    rig_set_pair(DISPLAY_CENTER, 0.4, 0.55);
    rig_show();
    check_picture(slope_with_detail, 2.5);
    assert_int_equal(gpu_memory_used(rig.gpu), used);
}

static double red_and_hidden_green(int x, UNUSED int y, int channel)
{
    return x % 2 == 0 ? (channel == 0 || channel == 3) * 255 : (channel == 1) * 255;
}

static void transparent_colours_do_not_bleed(UNUSED void **state)
{
    for (int side = 4; side <= 256; side *= 64) {
        rig_load((struct shape){side, side, 4, SAMPLE_U8}, red_and_hidden_green);
        rig_show_at(2, 2);
        assert_near(samples_at(&rig.picture, 0, 0, 0), (255 + 0x99) / 2.0, 0.51);
        assert_near(samples_at(&rig.picture, 0, 0, 1), 0x99 / 2.0, 0.51);
    }
}

static double one_nan(int x, int y, UNUSED int channel)
{
    return x == 300 && y == 100 ? NAN : 1.0;
}

static void one_nan_is_seen_from_afar(UNUSED void **state)
{
    rig_load((struct shape){512, 512, 1, SAMPLE_F32}, one_nan);
    rig_show_at(4, 4);
    for (int i = 0; i < 16; i++)
        assert_int_equal(rig_colour(i % 4, i / 4), i == 2 ? NOT_FINITE : 0x808080);
}

static double columns(int x, UNUSED int y, UNUSED int channel)
{
    return 100 + x;
}

static void spacing_gives_true_proportions(UNUSED void **state)
{
    rig_load((struct shape){40, 10, 3, SAMPLE_U8}, bytes);
    double *spacing = rig.job.data->meaning.spacing;
    spacing[0] = 0.5, spacing[1] = 2;
    struct shape natural = display_natural_size(rig.job.data);
    assert_true(natural.width == 40 && natural.height == 40);
    rig_show_at(120, 80);
    assert_memory_equal(rig.result.shown, ((float[]){-10, 0, 60, 10}), sizeof rig.result.shown);
    for (int y = 0; y < 80; y++)
        for (int x = 20; x < 100; x++)
            assert_near(samples_at(&rig.picture, x, y, 1), bytes((x - 20) / 2, y / 8, 1), 0);
    spacing[0] = 1.37, spacing[1] = 1; /* 54.8 columns, so the natural size is rounded */
    natural = display_natural_size(rig.job.data);
    rig_show_at(natural.width, natural.height);
    assert_memory_equal(rig.result.shown, ((float[]){0, 0, 40, 10}), sizeof rig.result.shown);
}

static void empty_cells_of_a_grid_are_background_and_have_no_say(UNUSED void **state)
{
    rig_load((struct shape){32, 32, 1, SAMPLE_F32}, columns);
    rig.job.data->meaning.tiles = (struct tiling){1, 2, 16, 32};
    for (int side = 8; side <= 64; side *= 2) {
        rig_show_at(side, side);
        assert_true(rig.range[0] == 100 && rig.range[1] == 115);
        assert_int_not_equal(rig_colour(side / 2 - 1, 0), BACKGROUND);
        assert_int_equal(rig_colour(side / 2, side - 1), BACKGROUND);
    }
}

static double brighter_bytes(int x, int y, int channel)
{
    return channel == 3 ? samples_noise(x, y, 3) : 1.01 * bytes(x, y, channel);
}

/* The second frame keeps the first one's range, which a display of its own would not. */
static void a_still_in_bands_equals_the_live_picture(UNUSED void **state)
{
    struct error error;
    rig_load((struct shape){96, 40, 4, SAMPLE_F32}, bytes);
    rig_show();
    rig_load((struct shape){96, 40, 4, SAMPLE_F32}, brighter_bytes);
    for (int width = 48; width <= 192; width *= 2) {
        rig_show_at(width, 100);
        struct still *still = still_create(rig.gpu, rig.display, &rig.job, &error);
        assert_ok(still, error);
        for (int first = 0; first < 100; first += 20) {
            struct image *image = still_paint(still, first, 20, &error);
            assert_ok(image, error);
            struct bitmap band = samples_download(rig.gpu, image);
            assert_memory_equal(bitmap_row(&band, 0), bitmap_row(&rig.picture, first),
                                20 * band.pitch);
            bitmap_release(&band);
        }
        still_destroy(still);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_data_is_fitted_in_the_middle),
        RIG_TEST(every_format_is_magnified_and_shrunk),
        RIG_TEST(any_data_shows_in_any_picture),
        RIG_TEST(large_data_is_averaged_through_levels_that_follow_it),
        RIG_TEST(transparent_colours_do_not_bleed),
        RIG_TEST(one_nan_is_seen_from_afar),
        RIG_TEST(spacing_gives_true_proportions),
        RIG_TEST(empty_cells_of_a_grid_are_background_and_have_no_say),
        RIG_TEST(a_still_in_bands_equals_the_live_picture),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
