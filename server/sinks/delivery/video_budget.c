#include "sinks/delivery/video_budget.h"

#include <math.h>

#include "base/clock.h"
#include "base/memory.h"

/* A link that pictures fill to the brim has no room to catch up after a delay. */
#define LINK_SHARE 0.7
#define MOST_BITS_PER_PIXEL 0.4   /* more is hard to see in a moving picture */
#define FAIR_BITS_PER_PIXEL 0.04  /* with fewer, a lower frame rate looks better */
#define LEAST_BITS_PER_PIXEL 0.02 /* with fewer, a smaller picture does */
#define LEAST_CEILING 33000.0
#define KEY_FRAME_FACTOR 4.0
#define CAUTIOUS_BITS_PER_MICROSECOND 4.0 /* for a distant link that has not been measured */

enum {
    SHORTEST_INTERVAL = SECOND / 60,
    LONGEST_CHOSEN_INTERVAL = SECOND / 30,
    LONGEST_INTERVAL = SECOND / 15,
    STILL_INTERVAL = SECOND / 5,          /* pictures this far apart are looked at one by one */
    LONGEST_KEY_FRAME = 80 * MILLISECOND, /* on the link */
};

static double ceiling(double pixels)
{
    return fmax(pixels * MOST_BITS_PER_PIXEL, LEAST_CEILING);
}

/* A viewer whose CPU is busy seems to have a very slow link, but smaller frames do not help it. */
static struct video_budget least_budget(const struct ladder *ladder)
{
    int bits = ladder_frame_interval(ladder) >= STILL_INTERVAL ? (int)LEAST_CEILING : 1;
    return (struct video_budget){bits, 2 * bits, bits};
}

/* Where the link sets the pace, the pictures come sooner than they were budgeted for, since they
 * take only a share of it. So the interval falls until it is the stream's own. */
struct video_budget video_budget_of_link(const struct flow *flow, const struct ladder *ladder,
                                         double pixels)
{
    bool is_unknown = !flow_is_measured(flow) && !flow_is_nearby(flow);
    double rate = is_unknown ? CAUTIOUS_BITS_PER_MICROSECOND : 8 * flow_rate(flow);
    double fair_time = pixels * FAIR_BITS_PER_PIXEL / (rate * LINK_SHARE);
    double interval = fmax((double)ladder_frame_interval(ladder), SHORTEST_INTERVAL);
    interval = fmin(fmax(interval, fmin(fair_time, LONGEST_CHOSEN_INTERVAL)), LONGEST_INTERVAL);
    /* The eye has longer to look at the pictures of a slow stream. */
    double most = ceiling(pixels) * fmax(interval / LONGEST_CHOSEN_INTERVAL, 1);
    double affordable = fmax(fmin(rate * LINK_SHARE * interval, most), 1);
    double bits = fmax(affordable, pixels * LEAST_BITS_PER_PIXEL);
    if (bits > affordable) /* the interval is then of its own making */
        affordable = fmax(rate * LINK_SHARE * LONGEST_CHOSEN_INTERVAL, 1);
    double key_frame_bits = fmin(bits * KEY_FRAME_FACTOR, rate * LONGEST_KEY_FRAME);
    struct video_budget least = least_budget(ladder);
    return (struct video_budget){MAX((int)bits, least.bits),
                                 MAX((int)key_frame_bits, least.key_frame_bits),
                                 MAX((int)affordable, least.affordable_bits)};
}

struct video_budget video_budget_of_quality(int quality, double pixels)
{
    double bits = ceil(ceiling(pixels) * pow(quality / 100.0, 2));
    return (struct video_budget){(int)bits, (int)(bits * KEY_FRAME_FACTOR), (int)bits};
}
