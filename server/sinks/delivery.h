/* Brings one stream's pictures to its viewers. This is the render thread's side of it, and
 * viewer.h is the network's. */
#pragma once

#include "data/annotations.h"
#include "data/pass.h"

struct picture {
    struct image *image; /* rgba8, whose alpha means nothing */
    uint32_t revision;
    int64_t rendered_at;            /* by clock_wall() */
    float shown[4];                 /* the rectangle of the data: x, y, width, height */
    struct annotations annotations; /* read by delivery_collect(), so they may follow the wait */
};

struct delivery;

/* Touches no GPU, so any thread may call it. `waker` is used when a viewer starts to wait. */
struct delivery *delivery_create(struct gpu *gpu, struct waker waker);

/* After the last viewer has gone. */
void delivery_destroy(struct delivery *delivery);

/* Whether any viewer could take a newer picture at `at`. Of a time to come that is a guess, so ask
 * again then. Call it on every turn of the loop, before delivery_due(): it also frees what departed
 * viewers have left. */
bool delivery_is_wanted(struct delivery *delivery, int64_t at);

/* When there is work to do on an unchanged picture, such as a newcomer's first frame or the
 * lossless one, or when a viewer's link will have room again. By clock_now(), and no later than
 * `anyway`, when the caller will ask again: it is not woken for work that can wait until then. */
int64_t delivery_due(struct delivery *delivery, int64_t anyway);

/* Queues encoding, with no wait. `picture` is the newest, and stays valid until delivery_collect().
 * It is a new one if its image's version or its revision is. */
bool delivery_submit(struct delivery *delivery, const struct picture *picture, struct error *error);

/* After gpu_wait(): hands the results to the viewers. */
bool delivery_collect(struct delivery *delivery, struct error *error);

/* Any thread may call the rest. */

int delivery_viewer_count(struct delivery *delivery);

/* Whether any viewer has asked for frames, and is not hidden, or a video is being recorded. */
bool delivery_is_watched(struct delivery *delivery);

enum delivery_stage {
    STAGE_RENDER,  /* from the start of rendering until encoding is queued */
    STAGE_ENCODE,  /* from then until the bytes are on the host, with the wait for the GPU */
    STAGE_DELIVER, /* from sending a frame to its acknowledgement */
    STAGE_COUNT,
};

/* Bucket N holds the times up to TIMING_LEAST << N that no earlier bucket does. */
enum { TIMING_LEAST = 125, TIMING_BUCKETS = 15 };

struct timing {
    uint64_t buckets[TIMING_BUCKETS], count;
    int64_t sum;
};

/* Totals since the start. */
struct delivery_counters {
    uint64_t pictures;     /* that differed from the one before */
    uint64_t jpeg_encodes; /* one for each picture and quality step in use */
    uint64_t frames, bytes;
    uint64_t skips; /* pictures that a viewer was not sent, over all viewers */
    struct timing stages[STAGE_COUNT];
};

struct delivery_counters delivery_counters(struct delivery *delivery);
