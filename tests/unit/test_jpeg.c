/* Every file must decode in libjpeg-turbo with no warning, and be as good and as small as that
 * library's own. */
#include "pictures.h"

#include <turbojpeg.h>

#include "base/memory.h"
#include "encode/jpeg.h"

static struct gpu *gpu;
static struct jpeg_encoder *encoder;
static struct image *image;
static struct error error;
static struct blob *parts[GRID_MAX_REGIONS];

struct verdict {
    double psnr, bytes;
};

static struct verdict judge(const uint8_t *file, size_t size, const struct bitmap *picture,
                            struct region region, int sampling)
{
    tjhandle decoder = tjInitDecompress();
    int width, height, found_sampling, colours;
    assert_int_equal(
        tjDecompressHeader3(decoder, file, size, &width, &height, &found_sampling, &colours), 0);
    assert_int_equal(width, region.width);
    assert_int_equal(height, region.height);
    assert_int_equal(found_sampling, sampling);
    assert_memory_equal(file + size - 2, "\xff\xd9", 2);
    uint8_t *rgb = memory_resize(NULL, (size_t)width * height, 3);
    if (tjDecompress2(decoder, file, size, rgb, width, 0, height, TJPF_RGB, TJFLAG_STOPONWARNING))
        fail_msg("%dx%d: %s", width, height, tjGetErrorStr2(decoder));
    struct verdict verdict = {test_picture_psnr(picture, region, rgb), (double)size};
    free(rgb);
    tjDestroy(decoder);
    return verdict;
}

static struct verdict judge_reference(const struct bitmap *picture, struct region region,
                                      int sampling, int quality)
{
    tjhandle compressor = tjInitCompress();
    uint8_t *file = NULL;
    unsigned long size = 0;
    assert_int_equal(tjCompress2(compressor, bitmap_row(picture, region.y) + 4 * region.x,
                                 region.width, picture->pitch, region.height, TJPF_RGBX, &file,
                                 &size, sampling, quality, TJFLAG_ACCURATEDCT),
                     0);
    struct verdict verdict = judge(file, size, picture, region, sampling);
    tjFree(file);
    tjDestroy(compressor);
    return verdict;
}

/* How ours compares: decibels gained, and bytes for each of the reference's. */
struct comparison {
    double psnr_gain, size_ratio, error_gain;
};

static struct comparison compare(const struct blob *part, const struct bitmap *picture,
                                 struct region region, const struct jpeg_job *job)
{
    assert_non_null(part);
    int sampling = job->full_chroma ? TJSAMP_444 : TJSAMP_420;
    struct verdict ours = judge(part->data, part->size, picture, region, sampling);
    struct verdict theirs = judge_reference(picture, region, sampling, job->quality);
    return (struct comparison){ours.psnr - theirs.psnr, ours.bytes / theirs.bytes,
                               255 * (pow(10, -ours.psnr / 20) - pow(10, -theirs.psnr / 20))};
}

/* For any content. A flat area may round the other way as a whole, so this goes by levels of RMS
 * error, with room for a few coarse steps that fall differently in a tiny picture. */
static void assert_faithful(const struct blob *part, const struct bitmap *picture,
                            struct region region, const struct jpeg_job *job)
{
    struct comparison result = compare(part, picture, region, job);
    if ((result.error_gain > 1.5 && result.psnr_gain < -0.5) || result.size_ratio > 1.1)
        fail_msg("%dx%d at quality %d, full chroma %d: %+.2f dB, %.3f times the size", region.width,
                 region.height, job->quality, job->full_chroma, result.psnr_gain,
                 result.size_ratio);
}

static void encode(struct jpeg_job job, struct blob **files)
{
    job.picture = image;
    assert_ok(jpeg_encoder_submit(encoder, &job, &error), error);
    assert_ok(gpu_wait(gpu, &error), error);
    assert_ok(jpeg_encoder_collect(encoder, files, &error), error);
}

static void check_picture(struct bitmap picture, struct jpeg_job job, bool as_texture)
{
    test_picture_upload(gpu, &image, &picture, as_texture);
    encode(job, parts);
    struct grid grid =
        job.grid.width ? job.grid : grid_whole(picture.shape.width, picture.shape.height);
    for (int i = 0; i < grid_count(grid); i++) {
        assert_faithful(parts[i], &picture, grid_region(grid, i), &job);
        blob_unref(parts[i]);
    }
    bitmap_release(&picture);
}

static void matches_libjpeg_turbo_in_size_and_quality(UNUSED void **state)
{
    struct bitmap picture = test_picture(CONTENT_SCENE, 1000, 600, 1);
    static const int qualities[] = {30, 60, 85, 95, 100};
    for (int i = 0; i < 2 * COUNT_OF(qualities); i++) {
        struct jpeg_job job = {.quality = qualities[i / 2], .full_chroma = i % 2};
        test_picture_upload(gpu, &image, &picture, i % 3 == 0);
        encode(job, parts);
        struct comparison result =
            compare(parts[0], &picture, (struct region){0, 0, 1000, 600}, &job);
        if (result.psnr_gain < -0.1 || result.size_ratio > 1.02)
            fail_msg("case %d: %+.3f dB, %.4f times the size", i, result.psnr_gain,
                     result.size_ratio);
        blob_unref(parts[0]);
    }
    bitmap_release(&picture);
}

static void encodes_awkward_sizes(UNUSED void **state)
{
    static const int sizes[][2] = {{1, 1},    {7, 9},    {8, 8},    {16, 16},  {17, 17}, {333, 17},
                                   {227, 40}, {512, 16}, {528, 16}, {8192, 1}, {1, 8192}};
    for (int i = 0; i < 4 * COUNT_OF(sizes); i++)
        check_picture(test_picture(CONTENT_SCENE, sizes[i / 4][0], sizes[i / 4][1], i),
                      (struct jpeg_job){.quality = 90, .full_chroma = i & 1}, i & 2);
}

static void encodes_extreme_content_at_extreme_qualities(UNUSED void **state)
{
    for (int i = 0; i < 4 * CONTENT_COUNT; i++)
        check_picture(test_picture(i / 4, 520, 70, i),
                      (struct jpeg_job){.quality = i & 2 ? 100 : 1, .full_chroma = i & 1}, false);
}

static void encodes_any_size_content_and_grid(UNUSED void **state)
{
    uint32_t seed = 2026;
    for (int i = 0; i < 150; i++) {
        int width = 1 + test_random(&seed) % 400, height = 1 + test_random(&seed) % 300;
        struct jpeg_job job = {.quality = 1 + test_random(&seed) % 100};
        job.full_chroma = test_random(&seed) & 1;
        if (i % 2) {
            job.grid = (struct grid){width, height, 16 * (1 + test_random(&seed) % 20), 0};
            job.grid.region_height = 16 * (1 + test_random(&seed) % 12);
        }
        check_picture(test_picture(test_random(&seed) % CONTENT_COUNT, width, height, i), job,
                      i % 5 == 0);
    }
}

static void encodes_large_pictures(UNUSED void **state)
{
    check_picture(test_picture(CONTENT_SCENE, 3839, 2159, 1), (struct jpeg_job){.quality = 85},
                  true);
    check_picture(test_picture(CONTENT_SCENE, 2000, 1000, 2),
                  (struct jpeg_job){.quality = 70, .grid = {2000, 1000, 64, 32}}, false);
}

static void encodes_the_largest_picture_of_noise(UNUSED void **state)
{
    if (gpu_info(gpu)->backend != BACKEND_CUDA) {
        print_message("on the CPU this would only time libjpeg-turbo\n");
        skip();
    }
    check_picture(test_picture(CONTENT_NOISE, PICTURE_MAX_SIDE, PICTURE_MAX_SIDE, 1),
                  (struct jpeg_job){.quality = 100, .full_chroma = true}, false);
}

/* A new encoder makes room for uniform noise, and this takes more. */
static void encodes_more_than_it_made_room_for(UNUSED void **state)
{
    jpeg_encoder_destroy(encoder);
    encoder = jpeg_encoder_create(gpu);
    check_picture(
        test_picture(CONTENT_STATIC, 1920, 1080, 1),
        (struct jpeg_job){.quality = 75, .full_chroma = true, .grid = {1920, 1080, 640, 368}},
        true);
}

static void skips_regions_that_are_not_newer(UNUSED void **state)
{
    struct grid grid = {1500, 1100, 208, 144};
    struct changes *changes = changes_create(gpu);
    uint32_t changed_in[GRID_MAX_REGIONS] = {0}, seed = 5;
    for (uint32_t version = 1; version <= 4; version++) {
        struct bitmap picture = test_picture(CONTENT_SCENE, grid.width, grid.height, 1);
        for (int i = 0; i < grid_count(grid); i++) {
            if (version == 1 || (version < 4 && test_random(&seed) % 4 == 0))
                changed_in[i] = version;
            struct region region = grid_region(grid, i);
            bitmap_row(&picture, region.y)[4 * region.x] = changed_in[i];
        }
        test_picture_upload(gpu, &image, &picture, false);
        assert_ok(changes_submit(changes, image, grid, version, &error), error);
        struct jpeg_job job = {
            .quality = 80, .grid = grid, .changes = changes, .since = version * 3 / 4};
        encode(job, parts);
        for (int i = 0; i < grid_count(grid); i++) {
            assert_int_equal(parts[i] != NULL, changed_in[i] > job.since);
            if (parts[i])
                assert_faithful(parts[i], &picture, grid_region(grid, i), &job);
            blob_unref(parts[i]);
        }
        bitmap_release(&picture);
    }
    changes_destroy(changes);
}

static void files_outlast_later_jobs_and_the_encoder(UNUSED void **state)
{
    struct bitmap pictures[9];
    struct jpeg_job job = {.quality = 90};
    for (int i = 0; i < COUNT_OF(pictures); i++) {
        pictures[i] = test_picture(CONTENT_NOISE, 400, 300, i);
        test_picture_upload(gpu, &image, &pictures[i], false);
        encode(job, &parts[i]);
    }
    job.picture = image;
    assert_ok(jpeg_encoder_submit(encoder, &job, &error), error); /* and never collected */
    jpeg_encoder_destroy(encoder);
    encoder = jpeg_encoder_create(gpu);
    for (int i = 0; i < COUNT_OF(pictures); i++) {
        assert_faithful(parts[i], &pictures[i], (struct region){0, 0, 400, 300}, &job);
        blob_unref(parts[i]);
        bitmap_release(&pictures[i]);
    }
}

static void assert_refused(struct shape shape, struct jpeg_job job, const char *text)
{
    assert_ok(image_reserve(gpu, &image, shape, &error), error);
    job.picture = image;
    assert_false(jpeg_encoder_submit(encoder, &job, &error));
    assert_error_says(&error, text);
}

static void refuses_what_it_cannot_encode(UNUSED void **state)
{
    struct shape shape = {1000, 1000, 4, SAMPLE_U8};
    struct jpeg_job job = {.quality = 50};
    assert_refused(shape, (struct jpeg_job){.quality = 0}, "quality 0");
    assert_refused(shape, (struct jpeg_job){.quality = 101}, "quality 101");
    assert_refused((struct shape){8193, 1, 4, SAMPLE_U8}, job, "limit of 8192");
    assert_refused((struct shape){8, 8, 1, SAMPLE_F32}, job, "rgba8");
    static const struct grid grids[] = {
        {1000, 999, 64, 64}, {1000, 1000, 60, 64}, {1000, 1000, 64, 0}, {1000, 1000, 16, 16}};
    for (int i = 0; i < COUNT_OF(grids); i++)
        assert_refused(shape, (struct jpeg_job){.quality = 50, .grid = grids[i]}, "cannot be cut");
    assert_false(jpeg_encoder_collect(encoder, parts, &error));
}

static int set_up(void **state)
{
    if (test_gpu_open(state) != 0)
        return -1;
    gpu = *state;
    encoder = jpeg_encoder_create(gpu);
    return 0;
}

static int tear_down(void **state)
{
    jpeg_encoder_destroy(encoder);
    image_free(&image);
    return test_gpu_close(state);
}

/* An argument such as "*extreme*" picks tests, which suits compute-sanitizer. */
int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_libjpeg_turbo_in_size_and_quality),
        cmocka_unit_test(encodes_awkward_sizes),
        cmocka_unit_test(encodes_extreme_content_at_extreme_qualities),
        cmocka_unit_test(encodes_any_size_content_and_grid),
        cmocka_unit_test(encodes_large_pictures),
        cmocka_unit_test(encodes_the_largest_picture_of_noise),
        cmocka_unit_test(encodes_more_than_it_made_room_for),
        cmocka_unit_test(skips_regions_that_are_not_newer),
        cmocka_unit_test(files_outlast_later_jobs_and_the_encoder),
        cmocka_unit_test(refuses_what_it_cannot_encode),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
