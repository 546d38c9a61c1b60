/* A link, a client and a clock, which flow control and the ladder are run against. */
#pragma once

#include "base/clock.h"
#include "sinks/delivery/video_budget.h"

enum { WIDTH = 1920, HEIGHT = 1080, MAX_FRAMES = 1 << 16 };

#define START (1000 * SECOND)

struct world {
    double megabits;
    int64_t round_trip, jitter;
    int64_t decoding;        /* a whole picture at full size */
    int64_t source_interval; /* between pictures */
    int64_t making;          /* from a picture's rendering to its bytes */
    double changed_share;    /* of the picture, in each frame */
    bool swallows_pings;     /* as a proxy that answers them itself does */
    double video_bytes;      /* of a predicted frame at its finest, if the viewer takes H.264 */
    bool has_fast_video;
};

struct record {
    int64_t rendered_at, arrived_at, acknowledged_at;
    struct rung step;
    bool is_video;
};

struct simulation {
    struct world world;
    struct flow flow;
    struct ladder ladder;
    int64_t now, link_free_at, client_free_at, rendered_at, echo_at;
    bool is_making;
    struct record frames[MAX_FRAMES]; /* by number */
    uint32_t seed;
};

/* What the viewer saw over some time. */
struct outcome {
    double frame_rate, age, worst_age; /* ages in milliseconds; the first at the 95th percentile */
    int least_width, least_quality, changes;
    int video_frames, codec_changes;
};

/* There is only one, which each call starts afresh. */
struct simulation *simulate(struct world world);

struct outcome run(struct simulation *sim, double seconds);
