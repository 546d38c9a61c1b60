/* Grids, the search for changes, shrinking, and PNG. */
#include "pictures.h"

#include <png.h>

#include "base/memory.h"
#include "encode/png.h"
#include "encode/scale.h"

static struct error error;

static void regions_tile_the_picture(UNUSED void **state)
{
    struct grid grid = {100, 33, 48, 16};
    assert_int_equal(grid_count(grid), 9);
    struct region middle = grid_region(grid, 4), last = grid_region(grid, 8);
    assert_memory_equal(&middle, (&(struct region){48, 16, 48, 16}), sizeof middle);
    assert_memory_equal(&last, (&(struct region){96, 32, 4, 1}), sizeof last);
    assert_int_equal(grid_count(grid_whole(8191, 1)), 1);
}

static void assert_versions(struct gpu *gpu, struct changes *changes, const struct bitmap *picture,
                            struct grid grid, uint32_t version, const uint32_t *expected)
{
    struct image *image = NULL;
    test_picture_upload(gpu, &image, picture, version % 3 == 0);
    assert_ok(changes_submit(changes, image, grid, version, &error) && gpu_wait(gpu, &error),
              error);
    assert_memory_equal(changes_versions(changes), expected, grid_count(grid) * sizeof *expected);
    image_free(&image);
}

/* Flips one bit, often at the region's edge. Returns whether it was a colour's. */
static bool touch(struct bitmap *picture, struct region region, uint32_t *seed)
{
    int x = clamp_int((int)(test_random(seed) % (3 * region.width)) - region.width, 0,
                      region.width - 1);
    int y = clamp_int((int)(test_random(seed) % (3 * region.height)) - region.height, 0,
                      region.height - 1);
    int bit = test_random(seed) % 32;
    ((uint32_t *)bitmap_row(picture, region.y + y))[region.x + x] ^= 1u << bit;
    return bit < 24;
}

static void one_bit_marks_its_region_and_no_other(void **state)
{
    static const struct grid grids[] = {{1, 1, 16, 16},        {333, 17, 16, 16},
                                        {640, 360, 208, 48},   {640, 360, 64, 64},
                                        {1001, 203, 1008, 32}, {1001, 203, 144, 208}};
    struct changes *changes = changes_create(*state);
    uint32_t seed = 7, version = 0, expected[GRID_MAX_REGIONS];
    for (const struct grid *grid = grids; grid < grids + COUNT_OF(grids); grid++) {
        struct bitmap picture = test_picture(CONTENT_NOISE, grid->width, grid->height, 1);
        for (int round = 0; round < 12; round++) {
            version++;
            for (int i = 0; i < grid_count(*grid); i++)
                if (round == 0 || (round % 4 != 1 && test_random(&seed) % 3 == 0 &&
                                   touch(&picture, grid_region(*grid, i), &seed)))
                    expected[i] = version;
            assert_versions(*state, changes, &picture, *grid, version, expected);
        }
        bitmap_release(&picture);
    }
    changes_destroy(changes);
}

/* Exactly, in integers: both pictures are laid over a grid that is fine enough for either. */
static double area_mean(const struct bitmap *from, struct shape to, int x, int y, int channel)
{
    int width = from->shape.width, height = from->shape.height;
    int64_t sum = 0;
    for (int row = y * height / to.height; row * to.height < (y + 1) * height; row++)
        for (int column = x * width / to.width; column * to.width < (x + 1) * width; column++) {
            int64_t across =
                MIN((column + 1) * to.width, (x + 1) * width) - MAX(column * to.width, x * width);
            int64_t down =
                MIN((row + 1) * to.height, (y + 1) * height) - MAX(row * to.height, y * height);
            sum += across * down * bitmap_row(from, row)[4 * column + channel];
        }
    return (double)sum / width / height;
}

static void shrinking_takes_the_mean_of_each_area(void **state)
{
    static const int sizes[][4] = {{64, 48, 32, 24},   {333, 217, 319, 208}, {640, 360, 213, 120},
                                   {227, 40, 227, 40}, {300, 200, 1, 1},     {8192, 3, 7851, 1},
                                   {3, 8191, 2, 320}};
    struct image *large = NULL, *small = NULL;
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        struct bitmap picture = test_picture(CONTENT_NOISE, sizes[i][0], sizes[i][1], i), result;
        test_picture_upload(*state, &large, &picture, i % 2);
        assert_ok(scale_picture(*state, &small, large, sizes[i][2], sizes[i][3], &error) &&
                      image_download(small, &result, &error) && gpu_wait(*state, &error),
                  error);
        for (int y = 0; y < sizes[i][3]; y++)
            for (int x = 0; x < sizes[i][2]; x++)
                for (int channel = 0; channel < 3; channel++)
                    assert_true(fabs(bitmap_row(&result, y)[4 * x + channel] -
                                     area_mean(&picture, result.shape, x, y, channel)) < 0.8);
        bitmap_release(&picture);
        bitmap_release(&result);
    }
    image_free(&large);
    image_free(&small);
}

static void libpng_reads_back_every_pixel(UNUSED void **state)
{
    static const struct region regions[] = {
        {0, 0, 600, 90}, {599, 89, 1, 1}, {5, 7, 333, 17}, {1, 0, 257, 2}, {9, 0, 1, 90}};
    uint8_t *rgb = memory_zeroed(600 * 90, 3);
    for (int content = 0; content < CONTENT_COUNT; content++) {
        struct bitmap picture = test_picture(content, 600, 90, 1);
        for (int i = 0; i < COUNT_OF(regions); i++) {
            struct blob *file;
            assert_ok(file = encode_png(&picture, regions[i], &error), error);
            png_image png = {.version = PNG_IMAGE_VERSION};
            assert_true(png_image_begin_read_from_memory(&png, file->data, file->size));
            assert_int_equal(png.width, regions[i].width);
            assert_int_equal(png.height, regions[i].height);
            assert_int_equal(png.format, PNG_FORMAT_RGB);
            assert_true(png_image_finish_read(&png, NULL, rgb, 0, NULL) && !png.warning_or_error);
            assert_true(test_picture_psnr(&picture, regions[i], rgb) == PSNR_OF_EQUALS);
            blob_unref(file);
        }
        bitmap_release(&picture);
    }
    free(rgb);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_tile_the_picture),
        cmocka_unit_test(one_bit_marks_its_region_and_no_other),
        cmocka_unit_test(shrinking_takes_the_mean_of_each_area),
        cmocka_unit_test(libpng_reads_back_every_pixel),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
