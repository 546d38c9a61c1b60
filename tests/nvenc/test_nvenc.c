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
    assert_string_equal(video_encoder_name(player->encoder), "OpenH264");
    assert_non_null(strstr(video_encoder_fallback(player->encoder), reason));
    assert_true(video_player_show(player, (struct video_job){.bit_rate = 9000000}));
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
            struct video_job job = {.bit_rate = 9000000, .wants_key_frame = frame == 2};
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
        assert_true(
            video_player_show(player, (struct video_job){.bit_rate = 3000000 >> frame / 3}));
        assert_int_equal(player->was_key_frame, frame == 0);
    }
    assert_int_equal(stand_in.reconfigurations, 3);
    video_player_close(player);
}

/* Returns whether the failure was reported. Those during clean-up are only logged. */
static bool live_through_a_failure(void)
{
    struct video_player *player = video_player_open(gpu, 160, 64);
    bool is_reported = video_encoder_fallback(player->encoder);
    if (is_reported)
        assert_falls_back(player, "failed with status");
    for (int frame = 1; frame <= 2 && !is_reported; frame++)
        if (!video_player_show(player, (struct video_job){.bit_rate = 200000 * frame})) {
            assert_error_says(&player->error, "the stand-in was told to fail");
            assert_false(video_player_show(player, (struct video_job){.bit_rate = 200000}));
            is_reported = true;
        }
    assert_int_equal(is_reported, stand_in.failed_function != NULL);
    video_player_close(player);
    assert_int_equal(stand_in.sessions, 0);
    return is_reported;
}

static void survives_a_failure_at_each_call(UNUSED void **state)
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

static void assert_next_falls_back(const char *reason)
{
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
    stand_in.driver_version = 9 << 4;
    assert_next_falls_back("the driver has NVENC 9.0");
}

static struct stand_in defaults;

static int reset(UNUSED void **state)
{
    stand_in = defaults;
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
        cmocka_unit_test_setup(survives_a_failure_at_each_call, reset),
        cmocka_unit_test_setup(falls_back_while_the_card_is_full, reset),
        cmocka_unit_test_setup(names_each_cause_of_a_fallback, reset),
    };
    return cmocka_run_group_tests(tests, set_up, test_gpu_close);
}
