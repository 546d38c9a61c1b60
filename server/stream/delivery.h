/* Brings one stream's pictures to its viewers. This is the render thread's side of it. */
#pragma once

#include "gpu/pass.h"

struct picture {
    struct image *image; /* rgba8, whose alpha means nothing */
    uint32_t revision;
    int64_t rendered_at; /* by clock_wall() */
    float shown[4];      /* the rectangle of the data: x, y, width, height */
};

struct delivery;

/* Touches no GPU, so any thread may call it. `waker` is used when a viewer starts to wait. */
struct delivery *delivery_create(struct gpu *gpu, struct waker waker);

/* After the last viewer has gone. */
void delivery_destroy(struct delivery *delivery);

/* Whether any viewer could take a newer picture now. */
bool delivery_is_wanted(struct delivery *delivery);

/* When there is work to do on an unchanged picture, such as a newcomer's first frame or the
 * lossless one. By clock_now(), or NEVER. */
int64_t delivery_due(struct delivery *delivery);

/* Queues encoding, with no wait. `picture` is the newest, and stays valid until delivery_collect().
 * It is a new one if its image's version or its revision is. */
bool delivery_submit(struct delivery *delivery, const struct picture *picture, struct error *error);

/* After gpu_wait(): hands the results to the viewers. */
bool delivery_collect(struct delivery *delivery, struct error *error);

/* Any thread may ask. */
int delivery_viewer_count(struct delivery *delivery);
