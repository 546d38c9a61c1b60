/* Flow control and adaptation against a simulated link, client and clock. */
#include <math.h>

#include "base/memory.h"
#include "simulation.h"
#include "support.h"

static void a_fast_link_gets_everything(void **state)
{
    (void)state;
    struct outcome seen = run(simulate((struct world){1000, MILLISECOND, .jitter = 500}), 10);
    assert_in_range(seen.frame_rate, 57, 60);
    assert_int_equal(seen.least_width, WIDTH);
    assert_int_equal(seen.least_quality, ladder_top()->quality);
}

static void a_slow_link_stays_current_for_a_minute(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){10, 50 * MILLISECOND, .jitter = 2000});
    run(sim, 3);
    for (int i = 0; i < 4; i++) {
        struct outcome seen = run(sim, 20);
        assert_in_range(seen.frame_rate, 20, 60);
        assert_in_range(seen.age, 0, 120);
        assert_in_range(seen.least_width, 640, WIDTH);
        assert_in_range(seen.changes, 0, 1);
    }
}

static void a_long_link_is_kept_full(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){100, 150 * MILLISECOND, .jitter = 2000});
    run(sim, 3);
    struct outcome seen = run(sim, 20);
    assert_in_range(seen.frame_rate, 30, 60);
    assert_in_range(seen.age, 0, 150);
    assert_int_equal(seen.least_width, WIDTH);
}

static void a_link_that_collapses_and_recovers_is_followed(void **state)
{
    (void)state;
    for (int phase = 0; phase < 12; phase++) {
        struct simulation *sim = simulate((struct world){50, 50 * MILLISECOND, .jitter = 1000});
        sim->world.swallows_pings = phase % 2;
        run(sim, 5);
        struct outcome before = run(sim, 2 + phase * 0.093);
        sim->world.megabits = 2;
        run(sim, 3);
        assert_in_range(run(sim, 6).worst_age, 0, 300);
        sim->world.megabits = 50;
        run(sim, 5);
        assert_in_range(run(sim, 3).least_width, before.least_width, WIDTH);
    }
}

/* Its frames come too far apart to queue, so only jitter ever delays a probe's second one. */
static void a_slow_source_on_an_unsteady_link_recovers_too(void **state)
{
    (void)state;
    for (uint32_t seed = 1; seed <= 40; seed++) {
        struct simulation *sim = simulate(
            (struct world){50, 50 * MILLISECOND, 10 * MILLISECOND, .making = 30 * MILLISECOND});
        sim->seed = seed;
        run(sim, 20);
        sim->world.megabits = 2;
        run(sim, 10);
        sim->world.megabits = 50;
        run(sim, 5);
        assert_in_range(run(sim, 10).least_width, 960, WIDTH);
        assert_true(sim->flow.round_trip >= 45 * MILLISECOND);
    }
}

static void no_rate_makes_it_hunt(void **state)
{
    (void)state;
    for (int i = 0; i < 24; i++) {
        double megabits = pow(1.25, i);
        struct simulation *sim =
            simulate((struct world){megabits, 30 * MILLISECOND, .jitter = 4000});
        run(sim, 20);
        struct outcome seen = run(sim, 40);
        assert_in_range(seen.changes, 0, 2);
        assert_in_range(seen.frame_rate, 15, 60);
        assert_in_range(seen.age, 0, 130);
    }
}

static void jitter_is_not_taken_for_a_slow_link(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){40, 20 * MILLISECOND, .jitter = 30000});
    run(sim, 5);
    struct outcome seen = run(sim, 60);
    assert_in_range(seen.frame_rate, 20, 60);
    assert_in_range(seen.least_width, 720, WIDTH);
    assert_in_range(seen.changes, 0, 6);
}

static void a_longer_route_is_not_taken_for_a_slow_link(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){50, 20 * MILLISECOND, .jitter = 1000});
    run(sim, 5);
    struct outcome before = run(sim, 5);
    sim->world.round_trip = 150 * MILLISECOND;
    run(sim, 15);
    struct outcome after = run(sim, 5);
    assert_in_range(after.least_width, before.least_width, WIDTH);
    assert_in_range(after.frame_rate, 24, 60);
}

static void a_wrong_first_guess_does_not_last(void **state)
{
    (void)state;
    for (int64_t guess = 0; guess <= 2 * SECOND; guess += 400 * MILLISECOND) {
        struct simulation *sim = simulate((struct world){10, 100 * MILLISECOND, .jitter = 1000});
        flow_restart(&sim->flow, guess);
        run(sim, 10);
        struct outcome seen = run(sim, 10);
        assert_in_range(seen.least_width, 640, WIDTH);
        assert_in_range(seen.age, 0, 145);
    }
}

static void a_slow_decoder_gets_fewer_pixels(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){1000, MILLISECOND, .decoding = SECOND / 10});
    run(sim, 20);
    struct outcome seen = run(sim, 60);
    assert_in_range(seen.frame_rate, 24, 60);
    assert_in_range(seen.least_width, 720, 1440);
    assert_in_range(seen.changes, 0, 4);
}

static void one_hiccup_costs_no_quality(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){1000, 10 * MILLISECOND, .jitter = 1000});
    run(sim, 3);
    uint32_t sent = sim->flow.sent;
    sim->client_free_at = sim->now + 2 * SECOND;
    run(sim, 2);
    assert_in_range(sim->flow.sent - sent, 1, 4);
    assert_int_equal(run(sim, 3).least_quality, ladder_top()->quality);
}

static void slow_or_small_changes_keep_more_pixels(void **state)
{
    (void)state;
    struct world world = {10, 50 * MILLISECOND, .jitter = 2000, .changed_share = 0.04};
    assert_int_equal(run(simulate(world), 10).least_quality, ladder_top()->quality);

    world.changed_share = 1;
    world.source_interval = SECOND / 5;
    struct simulation *sim = simulate(world);
    run(sim, 10);
    struct outcome seen = run(sim, 30);
    assert_in_range(seen.least_width, 960, WIDTH);
    assert_in_range(seen.age, 0, 150);
}

/* `cost` is the share of its bit rate that the picture needs at full size. Returns how often the
 * scale changed. */
static int play_video(struct ladder *ladder, int64_t *now, double cost, int seconds)
{
    int changes = 0;
    for (int frame = 0; frame < 30 * seconds; frame++) {
        int scale = ladder_video_scale(ladder);
        *now += SECOND / 30;
        ladder_note_video(ladder, cost * scale * scale / (FULL_SCALE * FULL_SCALE), *now);
        changes += ladder_video_scale(ladder) != scale;
    }
    return changes;
}

static void video_that_compresses_well_gets_its_pixels_back(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){2, 50 * MILLISECOND, .jitter = 1000});
    run(sim, 10);
    struct ladder *ladder = &sim->ladder;
    int step_scale = ladder_video_scale(ladder);
    assert_in_range(step_scale, 1, FULL_SCALE / 2);

    play_video(ladder, &sim->now, 0.5, 4);
    assert_int_equal(ladder_video_scale(ladder), FULL_SCALE);
    play_video(ladder, &sim->now, 20, 4);
    assert_int_equal(ladder_video_scale(ladder), step_scale);
    for (int i = 0; i < 30; i++) {
        double cost = 0.1 * pow(1.2, (i * 7) % 30);
        play_video(ladder, &sim->now, cost, 5);
        assert_int_equal(play_video(ladder, &sim->now, cost, 30), 0);
    }
}

static void a_collapse_costs_video_that_fits_no_key_frame(void **state)
{
    (void)state;
    struct simulation *sim = simulate((struct world){50, 50 * MILLISECOND, .jitter = 1000});
    run(sim, 5);
    play_video(&sim->ladder, &sim->now, 0.1, 3);
    sim->world.megabits = 2;
    run(sim, 5);
    assert_in_range(ladder_step(&sim->ladder)->video_scale, 1, FULL_SCALE / 2);
    assert_int_equal(ladder_video_scale(&sim->ladder), FULL_SCALE);
}

/* Video of any weight, from an encoder that is quick or slow, on a calm link or an unsteady one. */
static struct simulation *simulate_video(double megabits, int variant)
{
    static const double sizes[] = {1e3, 6e3, 20e3, 100e3};
    return simulate((struct world){
        megabits, 50 * MILLISECOND, .jitter = (variant & 4 ? 10 : 2) * MILLISECOND,
        .making = variant & 8 ? 32 * MILLISECOND : 0, .video_bytes = sizes[variant & 3]});
}

static void tiny_video_frames_do_not_make_a_link_seem_fast(void **state)
{
    (void)state;
    static const double rates[] = {2, 10, 30, 60};
    for (int i = 0; i < 16 * COUNT_OF(rates); i++) {
        struct simulation *sim = simulate_video(rates[i / 16], i % 16);
        run(sim, 10);
        struct outcome seen = run(sim, 150);
        assert_int_equal(seen.codec_changes, 0);
        assert_in_range(seen.frame_rate, 20, 60);
        assert_in_range(seen.worst_age, 0, 120);
        assert_in_range(flow_rate(&sim->flow) * 80, rates[i / 16] * 6, rates[i / 16] * 15);
    }
}

static void video_gives_way_to_jpeg_when_the_link_comes_back(void **state)
{
    (void)state;
    for (int variant = 0; variant < 16; variant++) {
        struct simulation *sim = simulate_video(300, variant);
        run(sim, 10);
        sim->world.megabits = 2;
        run(sim, 20);
        assert_int_not_equal(run(sim, 1).video_frames, 0);
        sim->world.megabits = 300;
        run(sim, 5);
        assert_int_equal(run(sim, 20).video_frames, 0);
    }
}

static void video_on_a_link_that_collapses_stays_current(void **state)
{
    (void)state;
    for (int variant = 0; variant < 16; variant++) {
        struct simulation *sim = simulate_video(50, variant);
        run(sim, 10 + variant * 0.07);
        sim->world.megabits = 2;
        run(sim, 3);
        assert_in_range(run(sim, 10).worst_age, 0, 300);
    }
}

static void a_decoder_that_is_slow_at_jpeg_soon_keeps_video(void **state)
{
    (void)state;
    for (int64_t decoding = 40 * MILLISECOND; decoding <= 160 * MILLISECOND; decoding *= 2) {
        struct simulation *sim =
            simulate((struct world){1000, MILLISECOND, .decoding = decoding, .video_bytes = 6e3});
        assert_in_range(run(sim, 240).codec_changes, 1, 7);
        assert_in_range(run(sim, 240).codec_changes, 0, 2);
    }
}

static struct simulation *simulate_fast_video(double megabits, int64_t source_interval)
{
    struct simulation *sim =
        simulate((struct world){megabits, 30 * MILLISECOND, 2 * MILLISECOND, .video_bytes = 200e3,
                                .source_interval = source_interval, .has_fast_video = true});
    run(sim, 5);
    return sim;
}

static void fast_video_brings_the_full_rate_wherever_jpeg_cannot(void **state)
{
    (void)state;
    static const double rates[] = {10, 20, 50, 100, 200};
    for (int i = 0; i < COUNT_OF(rates); i++) {
        struct outcome seen = run(simulate_fast_video(rates[i], 0), 30);
        assert_in_range(seen.frame_rate, 57, 60);
        assert_in_range(seen.age, 0, 40);
        assert_int_equal(seen.least_width, WIDTH);
        assert_true(seen.video_frames > 0 && seen.codec_changes == 0);
    }
}

static void jpeg_stays_where_it_keeps_up_with_the_stream(void **state)
{
    (void)state;
    assert_int_equal(run(simulate_fast_video(1000, 0), 10).video_frames, 0);
    assert_int_equal(run(simulate_fast_video(100, SECOND / 10), 10).video_frames, 0);
}

static void no_rate_makes_fast_video_come_and_go(void **state)
{
    (void)state;
    for (int i = 0; i < 40; i++) {
        struct simulation *sim =
            simulate_fast_video(50 * pow(1.12, i % 20), i < 20 ? 0 : SECOND / 24);
        assert_in_range(run(sim, 60).codec_changes, 0, 2);
    }
}

static void a_slower_stream_gets_more_bits_for_each_picture(void **state)
{
    (void)state;
    for (int frame_rate = 15; frame_rate <= 60; frame_rate *= 2) {
        struct simulation *sim = simulate_fast_video(10, SECOND / frame_rate);
        struct video_budget budget = video_budget_of_link(&sim->flow, &sim->ladder, WIDTH * HEIGHT);
        assert_in_range(budget.bits * frame_rate, 6e6, 9e6);
        assert_in_range(budget.key_frame_bits, budget.bits, 1e6); /* 100 ms of the link */
    }
}

static void a_slow_video_decoder_costs_frames_but_neither_bits_nor_delay(void **state)
{
    (void)state;
    for (int64_t each = 18 * MILLISECOND; each <= 50 * MILLISECOND; each += 4 * MILLISECOND) {
        struct simulation *sim = simulate_fast_video(20, 0);
        sim->world.decoding = 5 * each; /* of JPEG */
        run(sim, 60);
        struct outcome seen = run(sim, 30);
        assert_in_range(seen.frame_rate, 0.85 * SECOND / each, 60);
        assert_in_range(seen.age, 0, 40 + 2 * each / MILLISECOND);
        assert_in_range(flow_rate(&sim->flow) * 8, 14, 28);
    }
}

static void video_shrinks_rather_than_starve_its_pixels(void **state)
{
    (void)state;
    struct simulation *sim = simulate_fast_video(20, 0);
    sim->ladder.earned_scale = FULL_SCALE;
    sim->world.megabits = 0.5;
    run(sim, 15);
    struct outcome seen = run(sim, 10);
    assert_in_range(seen.least_width, 320, 1280);
    assert_in_range(seen.frame_rate, 20, 60);
}

static void a_viewer_that_takes_long_for_any_frame_is_not_starved_of_bits(void **state)
{
    (void)state;
    struct flow flow = {0};
    struct ladder ladder = {0};
    flow_restart(&flow, MILLISECOND);
    for (int64_t now = START; now < START + 20 * SECOND; now += 2 * SECOND) {
        ladder_note_frame(&ladder, 320 * 240, now);
        flow_acknowledge(&flow, flow_send(&flow, 9000, 0, now), now + SECOND);
    }
    assert_true(8 * flow_rate(&flow) < 0.1); /* Mbit/s */
    struct video_budget budget = video_budget_of_link(&flow, &ladder, 320 * 240);
    assert_in_range(budget.bits, 30000, 40000);
    assert_in_range(budget.key_frame_bits, 60000, 160000);
}

static void a_queue_that_other_traffic_left_is_not_kept(void **state)
{
    (void)state;
    for (int seconds = 2; seconds <= 8; seconds++) {
        struct simulation *sim = simulate_fast_video(1, SECOND / 20);
        run(sim, 10);
        sim->world.round_trip = 700 * MILLISECOND;
        run(sim, seconds);
        sim->world.round_trip = 30 * MILLISECOND;
        sim->world.megabits = 0.2;
        run(sim, 8);
        assert_in_range(sim->flow.round_trip, 0, 200 * MILLISECOND);
    }
}

static void a_viewer_that_never_answers_gets_few_frames(void **state)
{
    (void)state;
    struct flow flow = {0};
    flow_restart(&flow, 10 * SECOND);
    for (int64_t now = START; now < START + 60 * SECOND; now += 10 * MILLISECOND)
        if (flow_ready_at(&flow, now) <= now)
            flow_send(&flow, 1000, 0, now);
    assert_in_range(flow.sent, 1, 3);
    flow_restart(&flow, 0);
    assert_true(flow_ready_at(&flow, START) <= START);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fast_link_gets_everything),
        cmocka_unit_test(a_slow_link_stays_current_for_a_minute),
        cmocka_unit_test(a_long_link_is_kept_full),
        cmocka_unit_test(a_link_that_collapses_and_recovers_is_followed),
        cmocka_unit_test(a_slow_source_on_an_unsteady_link_recovers_too),
        cmocka_unit_test(no_rate_makes_it_hunt),
        cmocka_unit_test(jitter_is_not_taken_for_a_slow_link),
        cmocka_unit_test(a_longer_route_is_not_taken_for_a_slow_link),
        cmocka_unit_test(a_wrong_first_guess_does_not_last),
        cmocka_unit_test(a_slow_decoder_gets_fewer_pixels),
        cmocka_unit_test(one_hiccup_costs_no_quality),
        cmocka_unit_test(slow_or_small_changes_keep_more_pixels),
        cmocka_unit_test(video_that_compresses_well_gets_its_pixels_back),
        cmocka_unit_test(a_collapse_costs_video_that_fits_no_key_frame),
        cmocka_unit_test(tiny_video_frames_do_not_make_a_link_seem_fast),
        cmocka_unit_test(video_gives_way_to_jpeg_when_the_link_comes_back),
        cmocka_unit_test(video_on_a_link_that_collapses_stays_current),
        cmocka_unit_test(a_decoder_that_is_slow_at_jpeg_soon_keeps_video),
        cmocka_unit_test(fast_video_brings_the_full_rate_wherever_jpeg_cannot),
        cmocka_unit_test(jpeg_stays_where_it_keeps_up_with_the_stream),
        cmocka_unit_test(no_rate_makes_fast_video_come_and_go),
        cmocka_unit_test(a_slower_stream_gets_more_bits_for_each_picture),
        cmocka_unit_test(a_slow_video_decoder_costs_frames_but_neither_bits_nor_delay),
        cmocka_unit_test(video_shrinks_rather_than_starve_its_pixels),
        cmocka_unit_test(a_viewer_that_takes_long_for_any_frame_is_not_starved_of_bits),
        cmocka_unit_test(a_queue_that_other_traffic_left_is_not_kept),
        cmocka_unit_test(a_viewer_that_never_answers_gets_few_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
