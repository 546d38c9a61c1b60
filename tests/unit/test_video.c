/* Whichever H.264 encoder this machine gives. */
#include "pictures.h"

#include <string.h>

#include "base/memory.h"
#include "video_player.h"

static void says_why_it_is_not_nvenc(void **state)
{
    struct video_player *player = video_player_open(*state, 320, 240);
    const char *name = video_encoder_name(player->encoder);
    const char *fallback = video_encoder_fallback(player->encoder);
    print_message("%s: %s\n", name, fallback ? fallback : "no fallback");
    assert_string_equal(name, fallback || !FARGLASS_CUDA ? "OpenH264" : "NVENC");
    if (fallback)
        assert_non_null(strstr(fallback, "NVENC"));
    video_player_close(player);
}

static void keeps_the_colours_of_colour_bars(void **state)
{
    struct video_player *player = video_player_open(*state, 256, 64);
    for (int y = 0; y < 64; y++)
        for (int i = 0; i < 4 * 256; i++)
            bitmap_row(&player->picture, y)[i] = i / 4 / 32 >> i % 4 & 1 ? (y < 32 ? 255 : 191) : 0;
    assert_true(video_player_show(player, (struct video_job){.bit_rate = 8000000}));
    for (int y = 16; y < 64; y += 32)
        for (int x = 16; x < 256; x += 32)
            for (int channel = 0; channel < 3; channel++) {
                int wanted = bitmap_row(&player->picture, y)[4 * x + channel];
                assert_true(abs(player->rgb[3 * (256 * y + x) + channel] - wanted) <= 3);
            }
    video_player_close(player);
}

static void encodes_awkward_sizes(void **state)
{
    static const int sizes[][2] = {{1, 1},    {333, 17},    {227, 131},  {4096, 2},
                                   {2, 4096}, {2000, 1000}, {3839, 2159}};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        struct video_player *player = video_player_open(*state, sizes[i][0], sizes[i][1]);
        for (int frame = 0; frame < 2; frame++) {
            assert_true(video_player_show(player, (struct video_job){.bit_rate = 90000000}));
            assert_true(player->psnr > 28);
        }
        video_player_close(player);
    }
}

static void refuses_sizes_that_h264_cannot_carry(void **state)
{
    struct error error;
    assert_true(video_size_fits(4096, 2304) && video_size_fits(2304, 4096));
    assert_false(video_size_fits(4096, 2305) || video_size_fits(4097, 16) ||
                 video_size_fits(0, 16));
    assert_null(video_encoder_create(*state, 8192, 4320, &error));
    assert_error_says(&error, "8192x4320");
}

static void replace_picture(struct video_player *player, enum content content, uint32_t seed)
{
    struct shape shape = player->picture.shape;
    bitmap_release(&player->picture);
    player->picture = test_picture(content, shape.width, shape.height, seed);
}

static void makes_key_frames_only_on_request(void **state)
{
    struct video_player *player = video_player_open(*state, 320, 240);
    for (int frame = 0; frame < 24; frame++) {
        replace_picture(player, frame % CONTENT_COUNT, frame);
        struct video_job job = {.bit_rate = frame % 5 ? 1 << frame : 0,
                                .wants_key_frame = frame % 10 == 9};
        assert_true(video_player_show(player, job));
        assert_int_equal(player->was_key_frame, frame == 0 || job.wants_key_frame);
    }
    video_player_close(player);
}

static void follows_the_bit_rate(void **state)
{
    static const struct video_job jobs[] = {{.bit_rate = 2000000, .frame_rate = 30},
                                            {.bit_rate = 300000, .frame_rate = 30},
                                            {.bit_rate = 600000, .frame_rate = 10}};
    struct video_player *player = video_player_open(*state, 480, 272);
    for (int i = 0; i < COUNT_OF(jobs); i++) {
        size_t bytes = 0;
        for (int frame = 0; frame < 45; frame++) {
            replace_picture(player, CONTENT_SCENE, frame);
            assert_true(video_player_show(player, jobs[i]));
            bytes += frame >= 15 ? player->bytes : 0;
        }
        assert_in_range(8 * bytes / 30 * jobs[i].frame_rate, jobs[i].bit_rate * 0.6,
                        jobs[i].bit_rate * 1.3);
    }
    video_player_close(player);
}

static void count_result(void *context, const struct video_result *result)
{
    *(int *)context += result->unit && result->is_key_frame;
    blob_unref(result->unit);
}

static void forgets_an_unfinished_job_and_waits_for_a_finished_one(void **state)
{
    struct error error;
    struct video_job job = {.bit_rate = 1000000, .frame_rate = 30};
    struct video_encoder *encoder = video_encoder_create(*state, 640, 480, &error);
    assert_ok(image_reserve(*state, &job.picture, (struct shape){640, 480, 4, SAMPLE_U8}, &error),
              error);
    for (int i = 0; i < 2; i++)
        assert_ok(video_encoder_submit(encoder, &job, &error) && gpu_wait(*state, &error), error);
    int key_frames = 0;
    video_encoder_finish(encoder, count_result, &key_frames);
    video_encoder_destroy(encoder);
    assert_int_equal(key_frames, 1);
    image_free(&job.picture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_why_it_is_not_nvenc),
        cmocka_unit_test(keeps_the_colours_of_colour_bars),
        cmocka_unit_test(encodes_awkward_sizes),
        cmocka_unit_test(refuses_sizes_that_h264_cannot_carry),
        cmocka_unit_test(makes_key_frames_only_on_request),
        cmocka_unit_test(follows_the_bit_rate),
        cmocka_unit_test(forgets_an_unfinished_job_and_waits_for_a_finished_one),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
