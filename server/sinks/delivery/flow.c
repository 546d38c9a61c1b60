#include "sinks/delivery/flow.h"

#include <math.h>

#include "base/clock.h"
#include "base/memory.h"

#define GUESSED_RATE 25.0 /* 200 Mbit/s */
#define RATE_MEMORY (250.0 * MILLISECOND)
#define PADDED_MEMORY (100.0 * MILLISECOND)

enum {
    SMALL_FRAME = 8 << 10,   /* its delay, on its own, says more about jitter than about the rate */
    SMALL_WINDOW = 64 << 10, /* what may be in flight while nothing is known */
    LEAST_WINDOW = 3,        /* frames */
    SHORTEST_INTERVAL = 8 * MILLISECOND,
    SHORTEST_SERVICE = 50,
    LONGEST_LEAD = 30 * MILLISECOND,
    JITTER = 4 * MILLISECOND,
    NEARBY = 5 * MILLISECOND,
    ROUTE_CHANGE = 30 * MILLISECOND,
    PROBE_INTERVAL = SECOND,
    PROBE_GAP = 10 * MILLISECOND,
    BRIEF_TIME = 16 * MILLISECOND, /* on the link: video that takes less measures nothing, */
    HELD_UP = 40 * MILLISECOND,    /* unless it turns out to take this long */
    PADDED_TIME = 20 * MILLISECOND,
    LONGEST_SPACING = 60 * MILLISECOND,
    MOST_PADDING = 512 << 10,
    STALL = 100 * MILLISECOND,
};

static struct flow_frame frame_of(const struct flow *flow, uint32_t number)
{
    return flow->frames[number % FLOW_MAX_FRAMES];
}

bool flow_is_measured(const struct flow *flow)
{
    return flow->served_time > 0;
}

bool flow_is_nearby(const struct flow *flow)
{
    return flow->round_trip < NEARBY;
}

double flow_rate(const struct flow *flow)
{
    return flow_is_measured(flow) ? flow->served_bytes / flow->served_time : GUESSED_RATE;
}

static int64_t service_time(const struct flow *flow, double bytes)
{
    return (int64_t)(bytes / flow_rate(flow));
}

static int64_t frame_time(const struct flow *flow, struct flow_frame frame)
{
    return MAX(service_time(flow, frame.bytes), frame.kind == FLOW_PLAIN ? 0 : flow->video_spacing);
}

void flow_restart(struct flow *flow, int64_t round_trip)
{
    flow->acknowledged = flow->sent;
    flow->probe = 0;
    if (!flow->acknowledged_at)
        flow->round_trip = round_trip;
}

static bool window_is_full(const struct flow *flow)
{
    int64_t count = flow->sent - flow->acknowledged;
    if (!flow->acknowledged_at)
        return count >= LEAST_WINDOW || frame_of(flow, flow->sent).bytes > SMALL_WINDOW;
    /* One place is kept for the probe's first frame, which is read after it is acknowledged. */
    return flow->is_in_doubt ||
           count >= MIN(LEAST_WINDOW + flow->round_trip / SHORTEST_INTERVAL, FLOW_MAX_FRAMES - 1);
}

/* How long before the bottleneck runs dry the next frame is started. */
static int64_t lead_time(const struct flow *flow, int64_t now)
{
    int64_t last = frame_time(flow, frame_of(flow, flow->sent));
    if (flow->sent == flow->probe)
        return flow->making + last;
    return flow->making - (now >= flow->probe_due ? PROBE_GAP : 0);
}

int64_t flow_ready_at(const struct flow *flow, int64_t now)
{
    if (flow->sent == flow->acknowledged)
        return 0;
    if (window_is_full(flow) || (now >= flow->probe_due && !flow->is_round_trip_sure))
        return NEVER;

    /* Had the oldest frame left the bottleneck before this, its acknowledgement would be here. */
    int64_t horizon = now - flow->round_trip;
    int64_t dry_at = flow->acknowledged_at - flow->round_trip, lateness = 0;
    double bytes = 0;
    for (uint32_t number = flow->acknowledged + 1; number != flow->sent + 1; number++) {
        struct flow_frame frame = frame_of(flow, number);
        bytes += frame.bytes;
        dry_at = MAX(dry_at, frame.sent_at) + frame_time(flow, frame);
        lateness = MAX(lateness, horizon - dry_at);
        dry_at = MAX(dry_at, horizon);
    }
    int64_t ready_at = dry_at - lead_time(flow, now);
    /* The link may have collapsed, and all that is sent now would stand before newer pictures. */
    bool is_stuck = lateness > JITTER && (bytes > SMALL_WINDOW || ready_at > now);
    return is_stuck && flow->sent != flow->probe ? NEVER : ready_at;
}

uint32_t flow_send(struct flow *flow, size_t bytes, int64_t making, int64_t now)
{
    flow->frames[++flow->sent % FLOW_MAX_FRAMES] = (struct flow_frame){(double)bytes, now};
    making = MIN(making, LONGEST_LEAD);
    flow->making += (making - flow->making) / 4;
    /* A frame that was begun before the probe was due has not been held back. */
    if (now - making >= flow->probe_due && flow->acknowledged_at) {
        flow->probe = flow->sent;
        flow->probe_delay = flow->echo = 0;
        flow->probe_due = now + PROBE_INTERVAL + flow->round_trip;
    }
    return flow->sent;
}

uint32_t flow_send_padded(struct flow *flow, size_t bytes, int64_t making, int64_t now,
                          size_t *padding)
{
    bool is_brief = flow_is_measured(flow) &&
                    service_time(flow, (double)bytes) < MAX(BRIEF_TIME, flow->video_spacing);
    bool ends_probe = flow->sent == flow->probe;
    double lacking =
        flow_rate(flow) * (double)MAX(PADDED_TIME, flow->video_spacing * 3 / 2) - (double)bytes;
    *padding = is_brief && ends_probe ? (size_t)MIN(lacking, MOST_PADDING) : 0;
    uint32_t number = flow_send(flow, bytes + *padding, making, now);
    flow->frames[number % FLOW_MAX_FRAMES].kind = !is_brief    ? FLOW_VIDEO
                                                  : ends_probe ? FLOW_PADDED
                                                               : FLOW_BRIEF;
    return number;
}

void flow_note_echo(struct flow *flow, uint32_t frame, int64_t now)
{
    if (frame == flow->probe && frame > flow->acknowledged && !flow->echo)
        flow->echo = now - frame_of(flow, frame).sent_at;
}

/* `kept` is the share of the earlier measurements that still counts. */
static void add_service(struct flow *flow, double bytes, int64_t took, double kept)
{
    flow->served_bytes = kept * flow->served_bytes + bytes;
    flow->served_time = kept * flow->served_time + (double)took;
}

/* While frames do not queue, it fades, so that a decoder which has become faster is found out. */
static void measure_spacing(struct flow *flow, bool was_queued, int64_t took)
{
    if (!was_queued)
        flow->video_spacing -= flow->video_spacing / 32;
    else if (took < STALL)
        flow->video_spacing += (MIN(took, LONGEST_SPACING) - flow->video_spacing) / 4;
}

static void measure_rate(struct flow *flow, double bytes, struct flow_frame first, int64_t now)
{
    int64_t unhindered = first.sent_at + flow->round_trip;
    bool was_queued = flow->acknowledged_at > unhindered;
    int64_t took = MAX(now - MAX(unhindered, flow->acknowledged_at), SHORTEST_SERVICE);
    int64_t expected = service_time(flow, bytes);
    bool seems_slower = !was_queued && took > expected, was_in_doubt = flow->is_in_doubt;
    flow->is_in_doubt = false;
    bool is_held_up = took >= MAX(HELD_UP, flow->video_spacing * 3 / 2);
    if (first.kind == FLOW_VIDEO || first.kind == FLOW_BRIEF)
        measure_spacing(flow, was_queued, took);
    if ((bytes < SMALL_FRAME && seems_slower) || (first.kind == FLOW_BRIEF && !is_held_up))
        return;
    /* If the link really is slower, a queue will form and show it. Jitter never would. */
    if (seems_slower && flow_is_measured(flow))
        took = MAX(expected, took - JITTER);

    bool is_expected_fast = flow_is_measured(flow) || flow_is_nearby(flow);
    bool has_stalled = took > STALL && took > 4 * expected && is_expected_fast;
    if (first.kind == FLOW_PADDED && (has_stalled || took + JITTER < expected * 3 / 4)) {
        /* The link has changed, and only padding of another size can show how much. */
        add_service(flow, bytes, took + JITTER, has_stalled ? 0 : 1.0 / 8);
        flow->probe_due = now;
    } else if (first.kind == FLOW_PADDED) {
        /* It comes only once a second, so what is older must fade sooner. */
        add_service(flow, bytes, took, MIN(PADDED_MEMORY / MAX(flow->served_time, 1), 7.0 / 8));
    } else if (!has_stalled) {
        add_service(flow, bytes, took, MIN(exp((double)-took / RATE_MEMORY), 7.0 / 8));
    } else if (was_in_doubt) {
        /* Once is a hiccup. Twice, and the link is no longer the one that was measured. */
        add_service(flow, bytes, took, 0);
    } else {
        flow->is_in_doubt = true;
    }
}

static int64_t median(const int64_t three[FLOW_PROBES])
{
    return MAX(MIN(three[0], three[1]), MIN(MAX(three[0], three[1]), three[2]));
}

/* At the acknowledgement of a probe's second frame. */
static void finish_probe(struct flow *flow, int64_t now)
{
    struct flow_frame first = frame_of(flow, flow->probe), second = frame_of(flow, flow->probe + 1);
    int64_t spacing = MAX(now - flow->acknowledged_at, SHORTEST_SERVICE);
    int64_t sample = flow->probe_delay - (int64_t)((double)spacing * first.bytes / second.bytes);
    /* If the second never had to wait, the rate may be any higher, and the way any longer. */
    if (spacing < second.sent_at - first.sent_at + JITTER)
        sample = MAX(sample, flow->round_trip);
    /* Small frames measure roughly, and beside too long a round trip they would seem to take no
     * time at all. */
    if (second.bytes < SMALL_FRAME && sample < flow->round_trip + ROUTE_CHANGE)
        sample = MIN(sample, flow->round_trip);
    /* Jitter can pass for waiting. Too short a round trip then makes the link seem slow, and the
     * smaller frames that follow would never queue and show otherwise. */
    sample = MAX(sample, flow->echo - JITTER / 2);

    for (int i = 0; i < (flow->is_round_trip_sure ? 1 : FLOW_PROBES); i++)
        flow->probed[flow->probe_count++ % FLOW_PROBES] = MAX(sample, 0);
    int64_t before = flow->round_trip;
    flow->round_trip = median(flow->probed);
    /* A gap that has all gone into a shorter round trip may not have emptied the queue. */
    bool has_shrunk = flow->round_trip <= before - PROBE_GAP / 2;
    /* Or a queue before the decoder may pass for a longer way, and would then grow without end. */
    bool has_crept = flow->round_trip > flow->drained_round_trip + ROUTE_CHANGE;
    /* Other traffic's queue looks like a longer way too, so that is believed only step by step. */
    int64_t drained = flow->drained_round_trip ? flow->drained_round_trip : flow->round_trip;
    if (!flow->is_round_trip_sure)
        flow->drained_round_trip =
            MIN(flow->round_trip, drained + (flow->round_trip - drained) / 3);
    flow->is_round_trip_sure = !flow->is_round_trip_sure || !(has_shrunk || has_crept);
}

static void measure_round_trip(struct flow *flow, uint32_t number, int64_t delay, int64_t now)
{
    /* With a useless guess, nothing tells a long way from a slow one. */
    if (!flow->acknowledged_at && flow->round_trip > delay)
        flow->round_trip = frame_of(flow, number).bytes < SMALL_FRAME ? delay : delay / 2;
    if (number == flow->probe)
        flow->probe_delay = delay;
    else if (number == flow->probe + 1 && flow->probe_delay)
        finish_probe(flow, now);

    flow->round_trip = MIN(flow->round_trip, delay);
    for (int i = 0; i < FLOW_PROBES; i++)
        flow->probed[i] = MIN(flow->probed[i], delay);
}

int64_t flow_acknowledge(struct flow *flow, uint32_t frame, int64_t now)
{
    double bytes = 0;
    for (uint32_t number = frame; number != flow->acknowledged; number--)
        bytes += frame_of(flow, number).bytes;
    int64_t delay = now - frame_of(flow, frame).sent_at;
    measure_round_trip(flow, frame, delay, now);
    measure_rate(flow, bytes, frame_of(flow, flow->acknowledged + 1), now);
    flow->acknowledged = frame;
    flow->acknowledged_at = now;
    return delay;
}
