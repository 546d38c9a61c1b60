/* How many bits a viewer's next video picture may take. This reads no clock. */
#pragma once

#include "sinks/delivery/flow.h"
#include "sinks/delivery/ladder.h"

struct video_budget {
    int bits;
    int key_frame_bits;  /* if the picture turns out to be one */
    int affordable_bits; /* below `bits` if the picture is too large for the link */
};

/* A share of what the link carries until the stream's next picture is expected. */
struct video_budget video_budget_of_link(const struct flow *flow, const struct ladder *ladder,
                                         double pixels);

/* For a pinned quality, from 1 to 100. The frame rate then gives way to a slow link. */
struct video_budget video_budget_of_quality(int quality, double pixels);
