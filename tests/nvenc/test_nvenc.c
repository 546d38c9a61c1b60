/* The NVENC code against the stand-in, which this program is linked with. */
#include "pictures.h"

#include <string.h>

#include "base/memory.h"
#include "gpu/cuda_api.h"
#include "stand_in.h"
#include "video_player.h"

static struct gpu *gpu;

static void assert_falls_back(struct video_player *player, const char *reason)
{
    assert_string_not_equal(video_encoder_name(player->encoder), "NVENC");
    assert_non_null(strstr(video_encoder_fallback(player->encoder), reason));
    assert_true(video_player_show(player, (struct video_job){.bits = 300000}));
    assert_true(player->psnr > 28);
}

static void encodes_tagged_video_at_any_size(UNUSED void **state)
{
    static const int sizes[][2] = {{640, 360}, {1, 1}, {333, 17}, {145, 49}};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        struct video_player *player = video_player_open(gpu, sizes[i][0], sizes[i][1]);
        assert_string_equal(video_encoder_name(player->encoder), "NVENC");
        assert_null(video_encoder_fallback(player->encoder));
        for (int frame = 0; frame < 4; frame++) {
            struct video_job job = {.bits = 300000, .wants_key_frame = frame == 2};
            assert_true(video_player_show(player, job));
            assert_int_equal(player->was_key_frame, frame % 2 == 0);
            assert_true(player->psnr > 28);
        }
        video_player_close(player);
    }
    assert_int_equal(stand_in.sessions, 0);
}

static void changes_its_bit_rate_without_a_key_frame(UNUSED void **state)
{
    struct video_player *player = video_player_open(gpu, 320, 240);
    for (int frame = 0; frame < 9; frame++) {
        assert_true(video_player_show(player, (struct video_job){.bits = 100000 >> frame / 3}));
        assert_int_equal(player->was_key_frame, frame == 0);
    }
    assert_int_equal(stand_in.reconfigurations, 3);
    video_player_close(player);
}

/* Returns whether the failure was reported. Those during clean-up are only logged. */
static bool live_through_a_failure(void)
{
    struct video_player *player = video_player_open(gpu, 160, 64);
    for (int frame = 1; frame <= 2; frame++) {
        struct video_job job = {.bits = 7000 * frame};
        if (video_player_show(player, job))
            continue;
        assert_error_says(&player->error, "the stand-in was told to fail");
        assert_true(player->may_retry && video_player_show(player, job) && player->was_key_frame);
    }
    bool is_reported = video_encoder_fallback(player->encoder);
    if (is_reported)
        assert_falls_back(player, "failed with status");
    assert_int_equal(is_reported, stand_in.failed_function != NULL);
    video_player_close(player);
    assert_int_equal(stand_in.sessions, 0);
    return is_reported;
}

static void falls_to_the_next_encoder_after_a_failure_at_any_call(UNUSED void **state)
{
    int reported = 0;
    stand_in.failure = NV_ENC_ERR_GENERIC;
    do {
        stand_in.calls = 0;
        stand_in.failed_function = NULL;
        stand_in.failing_call++;
        reported += live_through_a_failure();
    } while (stand_in.failed_function);
    assert_true(reported > 20);
}

static void falls_back_while_the_card_is_full(UNUSED void **state)
{
    stand_in.session_limit = 1;
    struct video_player *first = video_player_open(gpu, 320, 240);
    struct video_player *second = video_player_open(gpu, 320, 240);
    assert_falls_back(second, "NVENC is full");
    video_player_close(first);
    struct video_player *third = video_player_open(gpu, 320, 240);
    assert_string_equal(video_encoder_name(third->encoder), "NVENC");
    video_player_close(second);
    video_player_close(third);
}

static void choose(enum video_kind kind)
{
    struct error error;
    assert_ok(video_start(gpu, (struct video_options){kind}, &error), error);
}

static void assert_next_falls_back(const char *reason)
{
    choose(VIDEO_AUTO); /* which forgets what was found to be missing */
    struct video_player *player = video_player_open(gpu, 320, 240);
    assert_falls_back(player, reason);
    assert_int_equal(stand_in.sessions, 0);
    video_player_close(player);
}

static void names_each_cause_of_a_fallback(UNUSED void **state)
{
    stand_in.failing_call = 3; /* opening the session */
    stand_in.failure = NV_ENC_ERR_UNSUPPORTED_DEVICE;
    assert_next_falls_back("has no NVENC");
    stand_in.most_side = 256;
    assert_next_falls_back("up to 256x256");
    stand_in.has_fixed_bit_rate = true;
    assert_next_falls_back("cannot change its bit rate");
    stand_in.driver_version = 9 << 4;
    assert_next_falls_back("the driver has NVENC 9.0");
}

static void asks_a_card_with_no_nvenc_only_once(UNUSED void **state)
{
    stand_in.failing_call = 3;
    stand_in.failure = NV_ENC_ERR_UNSUPPORTED_DEVICE;
    assert_next_falls_back("has no NVENC");
    int calls = stand_in.calls;
    video_player_close(video_player_open(gpu, 320, 240));
    assert_int_equal(stand_in.calls, calls);
}

static void nothing_stands_in_for_it_if_it_was_asked_for(UNUSED void **state)
{
    choose(VIDEO_NVENC);
    struct video_player *player = video_player_open(gpu, 160, 64);
    stand_in.failing_call = stand_in.calls + 1;
    stand_in.failure = NV_ENC_ERR_GENERIC;
    for (int try = 0; try < 2; try++) {
        assert_false(video_player_show(player, (struct video_job){0}));
        assert_error_says(&player->error, "the stand-in was told to fail");
    }
    assert_false(player->may_retry);
    video_player_close(player);

    struct error error;
    stand_in.driver_version = 9 << 4;
    assert_false(video_start(gpu, (struct video_options){VIDEO_NVENC}, &error));
    assert_error_says(&error, "update the driver");
}

static void takes_i420_at_a_fixed_quantiser(UNUSED void **state)
{
    enum { WIDTH = 161, HEIGHT = 65 };
    static uint8_t i420[WIDTH * HEIGHT + 2 * (WIDTH + 1) / 2 * (HEIGHT + 1) / 2];
    uint32_t seed = 1;
    for (int i = 0; i < COUNT_OF(i420); i++)
        i420[i] = 100 + test_random(&seed) % 32;
    size_t sizes[2];
    for (int i = 0; i < 2; i++) {
        struct error error;
        struct video_format format = {WIDTH, HEIGHT, VIDEO_COLOUR_SRGB, .qp = i ? 40 : 16};
        struct video_job job = {video_encoder_create(gpu, format, &error), .i420 = i420};
        struct blob *access_unit = video_encode_now(&job, &error);
        assert_ok(access_unit, error);
        assert_string_equal(video_encoder_name(job.encoder), "NVENC");
        sizes[i] = access_unit->size;
        blob_unref(access_unit);
        video_encoder_destroy(job.encoder);
    }
    assert_true(sizes[0] > 4 * sizes[1] && stand_in.reconfigurations == 0);
}

static struct stand_in defaults;

static int reset(UNUSED void **state)
{
    stand_in = defaults;
    choose(VIDEO_AUTO);
    return 0;
}

static CUresult get_no_context(CUcontext *context)
{
    *context = (CUcontext)&gpu;
    return CUDA_SUCCESS;
}

static CUresult set_no_context(UNUSED CUcontext context)
{
    return CUDA_SUCCESS;
}

/* So that this runs without a GPU too, the CPU back end passes for CUDA. */
static int set_up(void **state)
{
    if (test_gpu_open(state) != 0)
        return -1;
    gpu = *state;
    defaults = stand_in;
    if (gpu_info(gpu)->backend == BACKEND_CPU) {
        ((struct gpu_info *)gpu_info(gpu))->backend = BACKEND_CUDA;
        cuda_api.cuCtxGetCurrent = get_no_context;
        cuda_api.cuCtxSetCurrent = set_no_context;
    }
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(encodes_tagged_video_at_any_size, reset),
        cmocka_unit_test_setup(changes_its_bit_rate_without_a_key_frame, reset),
        cmocka_unit_test_setup(falls_to_the_next_encoder_after_a_failure_at_any_call, reset),
        cmocka_unit_test_setup(falls_back_while_the_card_is_full, reset),
        cmocka_unit_test_setup(names_each_cause_of_a_fallback, reset),
        cmocka_unit_test_setup(asks_a_card_with_no_nvenc_only_once, reset),
        cmocka_unit_test_setup(nothing_stands_in_for_it_if_it_was_asked_for, reset),
        cmocka_unit_test_setup(takes_i420_at_a_fixed_quantiser, reset),
    };
    return cmocka_run_group_tests(tests, set_up, test_gpu_close);
}
