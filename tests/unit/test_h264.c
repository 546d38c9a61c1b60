/* Our H.264 encoder against FFmpeg's decoder, and its CUDA back end against its CPU one. */
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "clips.h"
#include "encode/h264/encoder.h"
#include "sps.h"

static const struct h264_colour srgb = {1, 13, 6};
static struct error error;

/* An encoder, and all that it has made. */
struct session {
    struct gpu *gpu;
    int width, height;
    struct h264_encoder *encoder;
    struct image *image;
    int count;
    struct blob *units[512], *reconstructions[512];
};

static struct session *session_open(struct gpu *gpu, int width, int height)
{
    struct session *session = NEW(struct session);
    *session = (struct session){gpu, width, height};
    assert_ok(session->encoder = h264_encoder_create(gpu, width, height, srgb, &error), error);
    return session;
}

static void session_close(struct session *session)
{
    for (int i = 0; i < session->count; i++) {
        blob_unref(session->units[i]);
        blob_unref(session->reconstructions[i]);
    }
    h264_encoder_destroy(session->encoder);
    image_free(&session->image);
    free(session);
}

static struct h264_job job_for(struct session *session, enum clip clip, int frame,
                               struct h264_job job)
{
    struct bitmap picture = clip_frame(clip, session->width, session->height, frame);
    bool has_gl = gpu_info(session->gpu)->renderer[0];
    test_picture_upload(session->gpu, &session->image, &picture, has_gl && frame % 5 == 4);
    bitmap_release(&picture);
    job.encoder = session->encoder;
    job.picture = session->image;
    return job;
}

static struct h264_result collect(struct session *session)
{
    struct h264_result result;
    assert_ok(gpu_wait(session->gpu, &error), error);
    assert_ok(h264_encoder_collect(session->encoder, &result, &error), error);
    session->units[session->count++] = result.access_unit;
    return result;
}

static struct h264_result encode(struct session *session, enum clip clip, int frame,
                                 struct h264_job job)
{
    job = job_for(session, clip, frame, job);
    assert_ok(h264_encoders_submit(&job, 1, &error), error);
    return collect(session);
}

static const uint8_t *reconstruct(struct session *session)
{
    struct blob **slot = &session->reconstructions[session->count - 1];
    assert_ok(*slot = h264_encoder_reconstruction(session->encoder, &error), error);
    return (*slot)->data;
}

static void assert_same_bytes(const struct session *a, const struct session *b)
{
    assert_int_equal(a->count, b->count);
    for (int i = 0; i < a->count; i++)
        if (a->units[i]->size != b->units[i]->size ||
            memcmp(a->units[i]->data, b->units[i]->data, a->units[i]->size) != 0)
            fail_msg("frame %d of %dx%d differs", i, a->width, a->height);
}

static void assert_plane_decodes(FILE *decoded, const struct session *session, int frame, int plane)
{
    int shift = plane > 0, pitch = roundup(session->width, 16);
    int luma_size = pitch * roundup(session->height, 16);
    const struct blob *expected = session->reconstructions[frame];
    uint8_t row[4096];
    for (int y = 0; y < roundup(session->height, 2) >> shift; y++) {
        size_t width = roundup(session->width, 2) >> shift;
        int offset = (plane ? luma_size * (3 + plane) / 4 : 0) + y * (pitch >> shift);
        assert_int_equal(fread(row, 1, width, decoded), width);
        for (size_t x = 0; expected && x < width; x++)
            if (row[x] != expected->data[offset + x])
                fail_msg("frame %d of %dx%d differs in plane %d at %zu,%d", frame, session->width,
                         session->height, plane, x, y);
    }
}

/* Compares each frame that has been reconstructed. */
static void assert_ffmpeg_agrees(const struct session *session)
{
    char path[] = "/tmp/farglass-test-XXXXXX", command[256];
    int file = mkstemp(path);
    assert_true(file >= 0);
    for (int i = 0; i < session->count; i++)
        assert_int_equal(write(file, session->units[i]->data, session->units[i]->size),
                         session->units[i]->size);
    assert_int_equal(close(file), 0);
    snprintf(command, sizeof command,
             "ffmpeg -v error -xerror -err_detect explode+bitstream -threads 1 -f h264 -i %s "
             "-fps_mode passthrough -f rawvideo -",
             path);
    FILE *decoded = popen(command, "r");
    assert_non_null(decoded);
    for (int i = 0; i < 3 * session->count; i++)
        assert_plane_decodes(decoded, session, i / 3, i % 3);
    assert_int_equal(fgetc(decoded), EOF);
    assert_int_equal(pclose(decoded), 0);
    assert_int_equal(unlink(path), 0);
}

static bool has_ffmpeg(void)
{
    return system("command -v ffmpeg >/dev/null") == 0;
}

static void require_ffmpeg(void)
{
    if (!has_ffmpeg()) {
        print_message("FFmpeg is not installed\n");
        skip();
    }
}

/* Runs through all the clips, at QPs and budgets that the seed picks. */
static struct session *encode_medley(struct gpu *gpu, int width, int height, int clip_length,
                                     uint32_t seed)
{
    struct session *session = session_open(gpu, width, height);
    struct h264_job job = {0};
    for (int i = 0; i < CLIP_COUNT * clip_length; i++) {
        if (i == 0 || test_random(&seed) % 3 == 0) {
            int qp = H264_LEAST_QP + test_random(&seed) % 54;
            job.qp = qp <= H264_MOST_QP ? qp : 0;
            job.bits = (int)(test_random(&seed) % (width * height + 100));
        }
        job.wants_key_frame = test_random(&seed) % 16 == 0;
        encode(session, i / clip_length, i % clip_length, job);
        if (i % 7 != 3) /* asking filters the picture sooner than a job would */
            reconstruct(session);
    }
    return session;
}

static const struct {
    int width, height, clip_length;
} sizes[] = {{1, 1, 4},    {2, 35, 4},    {16, 16, 50}, {17, 33, 8}, {100, 15, 8},
             {96, 80, 18}, {211, 141, 9}, {4096, 3, 3}, {5, 2304, 3}};

static void ffmpeg_decodes_what_the_encoder_reconstructs(void **state)
{
    require_ffmpeg();
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        struct session *session =
            encode_medley(*state, sizes[i].width, sizes[i].height, sizes[i].clip_length, 7 + i);
        assert_ffmpeg_agrees(session);
        session_close(session);
    }
}

static void every_qp_decodes_exactly(void **state)
{
    require_ffmpeg();
    struct session *session = session_open(*state, 64, 48);
    for (int qp = H264_LEAST_QP; qp <= H264_MOST_QP; qp++)
        for (int i = 0; i < 12; i++) {
            enum clip clip = i < 4 ? CLIP_TURNING : i < 10 ? CLIP_CUTS : CLIP_NOISE;
            encode(session, clip, clip == CLIP_CUTS ? 3 * i : i,
                   (struct h264_job){.qp = qp, .wants_key_frame = i == 0});
            reconstruct(session);
        }
    assert_ffmpeg_agrees(session);
    session_close(session);
}

/* Only its far corner moves, which keeps this quick under a sanitizer. */
static void the_largest_picture_decodes_exactly(void **state)
{
    require_ffmpeg();
    struct session *session = session_open(*state, 4096, 2304);
    for (int frame = 0; frame < 2; frame++) {
        struct bitmap picture = test_picture(CONTENT_FLAT, 4096, 2304, 1);
        struct bitmap corner = clip_frame(CLIP_TURNING, 300, 200, frame);
        for (int y = 0; y < 200; y++)
            memcpy(bitmap_row(&picture, 2104 + y) + 4 * 3796, bitmap_row(&corner, y), corner.pitch);
        test_picture_upload(*state, &session->image, &picture, false);
        bitmap_release(&picture);
        bitmap_release(&corner);
        struct h264_job job = {session->encoder, session->image, .qp = 30};
        assert_ok(h264_encoders_submit(&job, 1, &error), error);
        collect(session);
        reconstruct(session);
    }
    assert_ffmpeg_agrees(session);
    session_close(session);
}

static void assert_back_ends_agree(struct gpu *cuda, struct gpu *cpu, int width, int height,
                                   int clip_length, uint32_t seed)
{
    struct session *a = encode_medley(cuda, width, height, clip_length, seed);
    struct session *b = encode_medley(cpu, width, height, clip_length, seed);
    assert_same_bytes(a, b);
    session_close(a);
    session_close(b);
}

static void the_gpu_gives_the_bytes_of_the_cpu(void **state)
{
    if (gpu_info(*state)->backend != BACKEND_CUDA) {
        print_message("it takes FARGLASS_BACKEND=cuda\n");
        skip();
    }
    struct gpu *cpu = gpu_open(&(struct gpu_options){.backend = BACKEND_CPU}, &error);
    assert_ok(cpu, error);
    for (int i = 0; i < COUNT_OF(sizes); i++)
        assert_back_ends_agree(*state, cpu, sizes[i].width, sizes[i].height, sizes[i].clip_length,
                               7 + i);
    assert_back_ends_agree(*state, cpu, 1920, 1080, 3, 1);
    assert_back_ends_agree(*state, cpu, 4096, 2304, 1, 2);
    gpu_close(cpu);
}

static void a_batch_gives_the_bytes_of_single_jobs(void **state)
{
    enum { COUNT = 11 };
    struct session *together[COUNT], *alone[COUNT];
    for (int i = 0; i < COUNT; i++) {
        together[i] = session_open(*state, 30 + 9 * i, 90 - 5 * i);
        alone[i] = session_open(*state, 30 + 9 * i, 90 - 5 * i);
    }
    for (int frame = 0; frame < 4; frame++) {
        struct h264_job jobs[COUNT];
        for (int i = 0; i < COUNT; i++) {
            struct h264_job job = {
                .bits = 3000, .qp = i % 2 * 30, .wants_key_frame = i % 4 == frame};
            encode(alone[i], i % CLIP_COUNT, frame, job);
            jobs[i] = job_for(together[i], i % CLIP_COUNT, frame, job);
        }
        assert_ok(h264_encoders_submit(jobs, COUNT, &error), error);
        for (int i = 0; i < COUNT; i++)
            collect(together[i]);
    }
    for (int i = 0; i < COUNT; i++) {
        assert_same_bytes(together[i], alone[i]);
        session_close(together[i]);
        session_close(alone[i]);
    }
}

static void a_job_that_is_not_collected_leaves_no_trace(void **state)
{
    struct session *plain = session_open(*state, 120, 90),
                   *disturbed = session_open(*state, 120, 90);
    for (int frame = 0; frame < 8; frame++) {
        struct h264_job stray = job_for(disturbed, CLIP_NOISE, frame,
                                        (struct h264_job){.qp = 20, .wants_key_frame = frame % 2});
        assert_ok(h264_encoders_submit(&stray, 1, &error), error);
        encode(disturbed, CLIP_SPRITES, frame, (struct h264_job){.bits = 5000});
        encode(plain, CLIP_SPRITES, frame, (struct h264_job){.bits = 5000});
    }
    assert_same_bytes(plain, disturbed);
    session_close(plain);
    session_close(disturbed);
}

static void colours_are_bt601_with_limited_range(void **state)
{
    struct session *session = session_open(*state, 64, 64);
    struct h264_result result =
        encode(session, CLIP_CUTS, 3 * CONTENT_SQUARES, (struct h264_job){.qp = 10});
    assert_key_frame_suits_browsers(result.access_unit);
    const uint8_t *decoded = reconstruct(session);
    struct bitmap picture = clip_frame(CLIP_CUTS, 64, 64, 3 * CONTENT_SQUARES);
    for (int y = 4; y < 64; y += 8)
        for (int x = 4; x < 64; x += 8) {
            const uint8_t *rgb = bitmap_row(&picture, y) + 4 * x;
            const uint8_t *cb = decoded + 64 * 64 + y / 2 * 32 + x / 2;
            double luma = (0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]) / 255;
            assert_float_equal(decoded[64 * y + x], (16 + 219 * luma), 1.5);
            assert_float_equal(cb[0], (128 + 224 * (rgb[2] / 255.0 - luma) / 1.772), 1.5);
            assert_float_equal(cb[32 * 32], (128 + 224 * (rgb[0] / 255.0 - luma) / 1.402), 1.5);
        }
    bitmap_release(&picture);
    session_close(session);
}

static void i420_is_encoded_as_it_is(void **state)
{
    enum { WIDTH = 31, HEIGHT = 15, LUMA = WIDTH * HEIGHT, CHROMA = 16 * 8 };
    uint8_t i420[LUMA + 2 * CHROMA];
    for (int i = 0; i < COUNT_OF(i420); i++)
        i420[i] = 7 * i % 256;
    struct session *session = session_open(*state, WIDTH, HEIGHT);
    struct h264_job job = {session->encoder, .i420 = i420, .qp = H264_LEAST_QP};
    assert_ok(h264_encoders_submit(&job, 1, &error), error);
    collect(session);
    const uint8_t *decoded = reconstruct(session);
    for (int i = 0; i < LUMA; i++)
        assert_in_range(abs(decoded[i / WIDTH * 32 + i % WIDTH] - i420[i]), 0, 3);
    for (int i = 0; i < 2 * CHROMA; i++)
        assert_in_range(abs(decoded[32 * 16 + i] - i420[LUMA + i]), 0, 3);
    session_close(session);
}

static void only_what_changes_costs_bytes(void **state)
{
    struct session *session = session_open(*state, 400, 300);
    struct h264_job job = {.qp = 26};
    size_t whole = encode(session, CLIP_SPRITES, 0, job).access_unit->size;
    assert_in_range(encode(session, CLIP_SPRITES, 0, job).access_unit->size, 1, 12);
    assert_in_range(encode(session, CLIP_SPRITES, 1, job).access_unit->size, 13, whole / 6);
    session_close(session);
}

static void a_still_picture_improves_until_it_is_as_good_as_can_be(void **state)
{
    struct session *session = session_open(*state, 160, 120);
    struct h264_result result = encode(session, CLIP_TURNING, 0, (struct h264_job){.bits = 4000});
    assert_true(result.qp > 34);
    for (int frame = 0; frame < 40; frame++) {
        result = encode(session, CLIP_TURNING, 0, (struct h264_job){.bits = 10000});
        assert_in_range(8 * result.access_unit->size, 1, 30000);
    }
    assert_in_range(result.qp, H264_LEAST_QP, H264_LEAST_QP + 1);
    assert_in_range(result.access_unit->size, 1, 12);
    session_close(session);
}

/* The part of each frame that comes into view is a fifth of it. */
static void a_fast_pan_is_followed(void **state)
{
    struct session *session = session_open(*state, 400, 240);
    size_t whole = encode(session, CLIP_PAN, 0, (struct h264_job){.qp = 26}).access_unit->size;
    for (int frame = 1; frame < 3; frame++)
        assert_in_range(
            encode(session, CLIP_PAN, frame, (struct h264_job){.qp = 26}).access_unit->size, 1,
            whole / 3);
    session_close(session);
}

static void every_picture_keeps_near_its_budget(void **state)
{
    enum { BITS = 12000, FRAMES = 16 };
    struct session *session = session_open(*state, 320, 208);
    size_t total = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        size_t bits =
            8 *
            encode(session, CLIP_TURNING, frame, (struct h264_job){.bits = BITS}).access_unit->size;
        assert_in_range(bits, BITS / 3, BITS * 2);
        total += bits;
    }
    assert_in_range(total, FRAMES * BITS * 8 / 10, FRAMES * BITS * 11 / 10);
    for (int frame = 0; frame < 3 * CONTENT_COUNT; frame += 3) {
        struct h264_result cut = encode(session, CLIP_CUTS, frame, (struct h264_job){.bits = BITS});
        assert_true(8 * cut.access_unit->size <= (size_t)2 * BITS || cut.qp == H264_MOST_QP);
    }
    session_close(session);
}

/* Only the right of the picture changes, so the key frame has macroblocks that are as they were. */
static void a_new_scene_gets_a_key_frame_and_its_bits(void **state)
{
    enum { WIDTH = 320, HEIGHT = 208, KEPT = 64, CUT = 5, BITS = 12000 };
    struct session *session = session_open(*state, WIDTH, HEIGHT);
    struct bitmap kept = clip_frame(CLIP_TURNING, KEPT, HEIGHT, 0);
    for (int frame = 0; frame < CUT + 3; frame++) {
        struct bitmap picture = frame < CUT ? test_picture(CONTENT_FLAT, WIDTH, HEIGHT, 1)
                                            : clip_frame(CLIP_TURNING, WIDTH, HEIGHT, frame);
        for (int y = 0; y < HEIGHT; y++)
            memcpy(bitmap_row(&picture, y), bitmap_row(&kept, y), (size_t)4 * KEPT);
        test_picture_upload(*state, &session->image, &picture, false);
        bitmap_release(&picture);
        struct h264_job job = {session->encoder, session->image, .bits = BITS,
                               .cut_bits = 6 * BITS};
        assert_ok(h264_encoders_submit(&job, 1, &error), error);
        struct h264_result result = collect(session);
        reconstruct(session);
        assert_int_equal(result.is_key_frame, frame == 0 || frame == CUT);
        assert_int_equal(8 * result.access_unit->size > (size_t)2 * BITS, frame == CUT);
    }
    bitmap_release(&kept);
    if (has_ffmpeg())
        assert_ffmpeg_agrees(session);
    session_close(session);
}

static void a_picture_with_no_bits_is_as_true_as_at_the_highest_qp(void **state)
{
    struct session *starved = session_open(*state, 160, 96), *fixed = session_open(*state, 160, 96);
    for (int frame = 0; frame < 6; frame++) {
        struct h264_job job = {.bits = frame == 0 ? 0 : 100, .qp = frame == 0 ? H264_MOST_QP : 0};
        encode(starved, CLIP_NOISE, frame, job);
        encode(fixed, CLIP_NOISE, frame, (struct h264_job){.qp = H264_MOST_QP});
    }
    size_t expected = fixed->units[5]->size;
    assert_in_range(starved->units[5]->size, expected * 9 / 10, expected * 11 / 10);
    session_close(starved);
    session_close(fixed);
}

static void what_it_cannot_encode_is_refused(void **state)
{
    assert_null(h264_encoder_create(*state, 4096, 2305, srgb, &error));
    assert_error_says(&error, "4096x2304");
    struct session *session = session_open(*state, 32, 32), *other = session_open(*state, 32, 34);
    struct h264_job job = job_for(other, CLIP_TEXT, 0, (struct h264_job){.qp = 9});
    assert_false(h264_encoders_submit(&job, 1, &error));
    assert_error_says(&error, "from 10 to 51");
    job = (struct h264_job){session->encoder, other->image, .qp = 30};
    assert_false(h264_encoders_submit(&job, 1, &error));
    assert_error_says(&error, "32x32");
    assert_false(h264_encoder_collect(session->encoder, &(struct h264_result){0}, &error));
    session_close(session);
    session_close(other);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ffmpeg_decodes_what_the_encoder_reconstructs),
        cmocka_unit_test(every_qp_decodes_exactly),
        cmocka_unit_test(the_largest_picture_decodes_exactly),
        cmocka_unit_test(a_batch_gives_the_bytes_of_single_jobs),
        cmocka_unit_test(a_job_that_is_not_collected_leaves_no_trace),
        cmocka_unit_test(colours_are_bt601_with_limited_range),
        cmocka_unit_test(i420_is_encoded_as_it_is),
        cmocka_unit_test(only_what_changes_costs_bytes),
        cmocka_unit_test(a_still_picture_improves_until_it_is_as_good_as_can_be),
        cmocka_unit_test(a_fast_pan_is_followed),
        cmocka_unit_test(every_picture_keeps_near_its_budget),
        cmocka_unit_test(a_new_scene_gets_a_key_frame_and_its_bits),
        cmocka_unit_test(a_picture_with_no_bits_is_as_true_as_at_the_highest_qp),
        cmocka_unit_test(what_it_cannot_encode_is_refused),
        /* Last, since a second back end makes its own GL context the current one. */
        cmocka_unit_test(the_gpu_gives_the_bytes_of_the_cpu),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
