#include "simulation.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "support.h"

enum { TICK = 500 };

struct simulation *simulate(struct world world)
{
    static struct simulation simulation;
    world.source_interval = MAX(world.source_interval, SECOND / 60);
    world.making = MAX(world.making, (world.has_fast_video ? 1 : 12) * MILLISECOND);
    world.changed_share = world.changed_share > 0 ? world.changed_share : 1;
    simulation = (struct simulation){.world = world, .now = START, .seed = 1};
    simulation.ladder.has_fast_video = world.has_fast_video;
    flow_restart(&simulation.flow, world.round_trip + 2 * MILLISECOND);
    return &simulation;
}

/* Bytes per pixel of a detailed photograph, by another curve than the ladder's own. */
static double picture_bytes(struct simulation *sim, struct rung step)
{
    double scale = (double)step.scale / FULL_SCALE, wobble = test_random(&sim->seed) % 100 / 1000.0;
    double density = (0.07 + 0.23 * pow(step.quality / 85.0, 2)) * (1.15 - 0.15 * scale);
    return WIDTH * HEIGHT * sim->world.changed_share * scale * scale * density * (0.95 + wobble);
}

static double video_bytes(struct simulation *sim, int scale)
{
    const struct record *last = &sim->frames[sim->flow.sent];
    double pixels = (double)WIDTH * HEIGHT * scale * scale / (FULL_SCALE * FULL_SCALE);
    struct video_budget budget = video_budget_of_link(&sim->flow, &sim->ladder, pixels);
    double offered = budget.bits / 8.0;
    if (!last->is_video || last->step.scale != scale)
        return budget.key_frame_bits / 8.0;
    double wanted = sim->world.video_bytes * scale * scale / (FULL_SCALE * FULL_SCALE);
    double bytes = MIN(wanted, offered) * (0.85 + test_random(&sim->seed) % 300 / 1000.0);
    ladder_note_video(&sim->ladder, 8 * bytes / budget.affordable_bits, sim->now);
    return bytes;
}

static double encode_frame(struct simulation *sim, struct record *frame)
{
    double pixels = WIDTH * HEIGHT * sim->world.changed_share;
    frame->step = *ladder_step(&sim->ladder);
    frame->is_video = sim->world.video_bytes > 0 && ladder_prefers_video(&sim->ladder);
    if (frame->is_video)
        frame->step = (struct rung){ladder_video_scale(&sim->ladder), 100};
    double bytes =
        frame->is_video ? video_bytes(sim, frame->step.scale) : picture_bytes(sim, frame->step);
    if (!frame->is_video)
        ladder_weigh(&sim->ladder, frame->step.scale, frame->step.quality, bytes, pixels);
    ladder_note_frame(&sim->ladder, pixels, sim->now);
    return bytes;
}

static void send_frame(struct simulation *sim)
{
    const struct world *world = &sim->world;
    assert_true(sim->flow.sent + 1 < MAX_FRAMES);
    struct record *frame = &sim->frames[sim->flow.sent + 1];
    double bytes = encode_frame(sim, frame);
    size_t padding = 0;
    uint32_t number =
        frame->is_video
            ? flow_send_padded(&sim->flow, (size_t)bytes, world->making, sim->now, &padding)
            : flow_send(&sim->flow, (size_t)bytes, world->making, sim->now);
    bytes += (double)padding;

    int64_t jitter = world->jitter ? test_random(&sim->seed) % world->jitter : 0;
    sim->link_free_at = MAX(sim->link_free_at, sim->now);
    if (number == sim->flow.probe)
        sim->echo_at =
            world->swallows_pings ? sim->now : sim->link_free_at + world->round_trip + jitter;
    sim->link_free_at += (int64_t)(bytes * 8 / world->megabits);
    int64_t arrived_at = sim->link_free_at + world->round_trip / 2 + jitter;
    int64_t decoding = frame->is_video ? world->decoding / 5 : world->decoding;
    frame->rendered_at = sim->rendered_at;
    frame->arrived_at = MAX(arrived_at, sim->client_free_at);
    frame->acknowledged_at = frame->arrived_at + world->round_trip / 2;
    sim->client_free_at = frame->arrived_at + decoding * frame->step.scale * frame->step.scale /
                                                  (FULL_SCALE * FULL_SCALE);
}

static void tick(struct simulation *sim)
{
    struct flow *flow = &sim->flow;
    sim->now += TICK;
    if (sim->echo_at <= sim->now)
        flow_note_echo(flow, flow->probe, sim->now);
    while (flow->acknowledged < flow->sent &&
           sim->frames[flow->acknowledged + 1].acknowledged_at <= sim->now) {
        flow_acknowledge(flow, flow->acknowledged + 1, sim->now);
        if (flow_is_measured(flow))
            ladder_adapt(&sim->ladder, flow_rate(flow), sim->now);
    }
    if (sim->is_making && sim->now >= sim->rendered_at + sim->world.making) {
        send_frame(sim);
        sim->is_making = false;
    }
    if (!sim->is_making && sim->now >= sim->rendered_at + sim->world.source_interval &&
        flow_ready_at(flow, sim->now) <= sim->now) {
        sim->rendered_at = sim->now;
        sim->is_making = true;
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

struct outcome run(struct simulation *sim, double seconds)
{
    int64_t from = sim->now, until = from + (int64_t)(seconds * SECOND);
    while (sim->now < until)
        tick(sim);

    static double ages[MAX_FRAMES];
    struct outcome outcome = {.least_width = WIDTH, .least_quality = 100};
    int count = 0;
    for (const struct record *frame = sim->frames + 1; frame <= sim->frames + sim->flow.sent;
         frame++) {
        if (frame->arrived_at < from || frame->arrived_at >= until)
            continue;
        ages[count++] = (double)(frame->arrived_at - frame->rendered_at) / MILLISECOND;
        outcome.least_width = MIN(outcome.least_width, WIDTH * frame->step.scale / FULL_SCALE);
        outcome.least_quality = MIN(outcome.least_quality, frame->step.quality);
        outcome.changes += count > 1 && (frame->step.scale != frame[-1].step.scale ||
                                         frame->step.quality != frame[-1].step.quality);
        outcome.video_frames += frame->is_video;
        outcome.codec_changes += frame->is_video != frame[-1].is_video;
    }
    qsort(ages, count, sizeof *ages, compare_doubles);
    outcome.frame_rate = count / seconds;
    outcome.age = count ? ages[count * 95 / 100] : INFINITY;
    outcome.worst_age = count ? ages[count - 1] : INFINITY;
    return outcome;
}
