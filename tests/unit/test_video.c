/* What every kind of H.264 encoder must do. NVENC has its own test, against a stand-in. */
#include "pictures.h"

#include <string.h>

#include "base/memory.h"
#include "video_player.h"

static enum video_kind kind;

static void keeps_the_colours_of_colour_bars(void **state)
{
    struct video_player *player = video_player_open(*state, 256, 64);
    for (int y = 0; y < 64; y++)
        for (int i = 0; i < 4 * 256; i++)
            bitmap_row(&player->picture, y)[i] = i / 4 / 32 >> i % 4 & 1 ? (y < 32 ? 255 : 191) : 0;
    assert_true(video_player_show(player, (struct video_job){.bits = 250000}));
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
    /* On the CPU our encoder is slow, and test_h264 has its largest size. */
    bool is_slow = kind == VIDEO_FARGLASS && gpu_info(*state)->backend == BACKEND_CPU;
    for (int i = 0; i < COUNT_OF(sizes) - (is_slow ? 2 : 0); i++) {
        struct video_player *player = video_player_open(*state, sizes[i][0], sizes[i][1]);
        for (int frame = 0; frame < 2; frame++) {
            assert_true(video_player_show(player, (struct video_job){.bits = 3000000}));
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
    assert_null(video_encoder_create(*state, (struct video_format){8192, 4320}, &error));
    assert_error_says(&error, "8192x4320");
    struct shape fitted = video_fit_size((struct shape){8192, 8192});
    assert_true(fitted.width == 3072 && fitted.height == 3072);
}

static void replace_picture(struct video_player *player, enum content content, uint32_t seed)
{
    struct shape shape = player->picture.shape;
    bitmap_release(&player->picture);
    player->picture = test_picture(content, shape.width, shape.height, seed);
}

static void makes_key_frames_on_request_and_takes_any_budget(void **state)
{
    struct video_player *player = video_player_open(*state, 320, 240);
    for (int frame = 0; frame < 24; frame++) {
        replace_picture(player, frame % CONTENT_COUNT, frame);
        struct video_job job = {.bits = frame % 5 ? 1 << frame : 0,
                                .key_frame_bits = 1 << 24,
                                .wants_key_frame = frame % 10 == 9};
        assert_ok(video_player_show(player, job), player->error);
        bool is_noise =
            frame % CONTENT_COUNT == CONTENT_NOISE || frame % CONTENT_COUNT == CONTENT_STATIC;
        if (frame == 0 || job.wants_key_frame)
            assert_true(player->was_key_frame);
        else if (!is_noise) /* which may overflow OpenH264's buffer */
            assert_false(player->was_key_frame);
    }
    video_player_close(player);
}

static void follows_the_bits_that_it_is_given(void **state)
{
    static const int budgets[] = {66000, 10000, 60000};
    struct video_player *player = video_player_open(*state, 480, 272);
    for (int i = 0; i < COUNT_OF(budgets); i++) {
        struct video_job job = {.bits = budgets[i], .key_frame_bits = 4 * budgets[i]};
        size_t bytes = 0;
        for (int frame = 0; frame < 45; frame++) {
            replace_picture(player, CONTENT_SCENE, frame);
            assert_true(video_player_show(player, job));
            bytes += frame >= 15 ? player->bytes : 0;
        }
        assert_in_range(8 * bytes / 30, job.bits * 0.6, job.bits * 1.3);
    }
    video_player_close(player);
}

/* The budget is that of 2 Mbit/s at 30 frames a second. */
static void neither_a_key_frame_nor_a_cut_stalls_a_slow_link(void **state)
{
    struct video_job job = {.bits = 46000, .key_frame_bits = 160000};
    struct video_player *player = video_player_open(*state, 960, 544);
    assert_true(video_player_show(player, job));
    assert_in_range(8 * player->bytes, job.key_frame_bits / 4, job.key_frame_bits * 1.5);
    for (int frame = 0; frame < 30; frame++) {
        replace_picture(player, frame < 25 ? CONTENT_FLAT : CONTENT_SCENE, 1);
        assert_true(video_player_show(player, job));
        assert_in_range(8 * player->bytes, 1, 2 * job.key_frame_bits);
    }
    video_player_close(player);
}

static void count_key_frame(void *context, const struct video_result *result)
{
    *(atomic_int *)context += result->access_unit && result->is_key_frame;
    blob_unref(result->access_unit);
}

static void forgets_jobs_that_are_not_collected_and_waits_for_those_that_are(void **state)
{
    struct error error;
    struct video_job jobs[3] = {0};
    for (int i = 0; i < COUNT_OF(jobs); i++) {
        struct video_format format = {64 << i, 48, VIDEO_COLOUR_SRGB};
        struct shape shape = {format.width, format.height, 4, SAMPLE_U8};
        assert_ok(jobs[i].encoder = video_encoder_create(*state, format, &error), error);
        assert_ok(image_reserve(*state, &jobs[i].picture, shape, &error), error);
    }
    for (int i = 0; i < 2; i++) {
        video_encoders_submit(jobs, COUNT_OF(jobs));
        assert_ok(gpu_wait(*state, &error), error);
    }
    atomic_int key_frames = 0;
    for (int i = 0; i < COUNT_OF(jobs); i++) {
        video_encoder_collect(jobs[i].encoder, count_key_frame, &key_frames);
        video_encoder_destroy(jobs[i].encoder);
        image_free(&jobs[i].picture);
    }
    assert_int_equal(key_frames, COUNT_OF(jobs));
}

static void has_room_for_more_small_pictures_than_large_ones(void **state)
{
    enum { PLENTY = 1024 };
    static struct video_encoder *encoders[PLENTY];
    struct error error;
    int counts[2] = {0};
    for (int large = 0; large < 2; large++) {
        int count = 0, side = large ? 2048 : 64;
        struct video_format format = {side, side, VIDEO_COLOUR_SRGB};
        while (count < PLENTY && (encoders[count] = video_encoder_create(*state, format, &error)))
            count++;
        assert_error_says(&error, "--max-video");
        assert_int_equal(video_encoders_open(), counts[large] = count);
        while (count > 0)
            video_encoder_destroy(encoders[--count]);
    }
    assert_true(counts[0] > counts[1] && counts[1] >= 1);
}

static int set_up(void **state)
{
    struct error error;
    return test_gpu_open(state) != 0 || !video_start(*state, (struct video_options){kind}, &error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_colours_of_colour_bars),
        cmocka_unit_test(encodes_awkward_sizes),
        cmocka_unit_test(refuses_sizes_that_h264_cannot_carry),
        cmocka_unit_test(makes_key_frames_on_request_and_takes_any_budget),
        cmocka_unit_test(follows_the_bits_that_it_is_given),
        cmocka_unit_test(neither_a_key_frame_nor_a_cut_stalls_a_slow_link),
        cmocka_unit_test(forgets_jobs_that_are_not_collected_and_waits_for_those_that_are),
        cmocka_unit_test(has_room_for_more_small_pictures_than_large_ones),
    };
    int failures = 0;
    for (kind = VIDEO_FARGLASS; kind < VIDEO_KIND_COUNT; kind++)
        failures += cmocka_run_group_tests(tests, set_up, test_gpu_close);
    return failures;
}
