/* Flow control for one viewer: from acknowledgements, it finds when the next frame may go.
 *
 * The way to a viewer is modelled as a fixed round trip and one bottleneck, be that the link or the
 * decoder, which serves frames in order at a rate. A frame is due when the bottleneck is about to
 * run dry. This knows no socket and reads no clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FLOW_MAX_FRAMES = 64, FLOW_PROBES = 3 };

struct flow_frame {
    double bytes;
    int64_t sent_at;
    enum { FLOW_PLAIN, FLOW_VIDEO, FLOW_BRIEF, FLOW_PADDED } kind; /* all but the first are video */
};

/* All zeros is a flow that has sent nothing. */
struct flow {
    uint32_t sent, acknowledged; /* frame numbers, from 1 */
    struct flow_frame frames[FLOW_MAX_FRAMES];
    int64_t acknowledged_at; /* 0 before the first */

    int64_t round_trip, making;
    double served_bytes, served_time; /* fading sums, whose ratio is the rate */
    /* How far apart video frames come out of a queue. That may be the decoder's time, which fewer
     * bytes would not shorten, so only frames that should take longer tell of the rate. */
    int64_t video_spacing;
    bool is_in_doubt; /* the last frame took far longer than the rate allows */

    /* A probe is a frame that is held back until the bottleneck is empty, and one that follows it
     * at once. The second shows the rate whatever the round trip, and the first then shows that. */
    uint32_t probe; /* the first one's number */
    int64_t probe_due, probe_delay;
    int64_t echo; /* of a ping that went ahead of the probe, or 0 */
    int64_t probed[FLOW_PROBES];
    unsigned probe_count;
    bool is_round_trip_sure;    /* if not, the next probe waits until nothing is in flight */
    int64_t drained_round_trip; /* by the probes that waited so */
};

/* Forgets the frames in flight. `round_trip` is a first guess, which may be far too long. */
void flow_restart(struct flow *flow, int64_t round_trip);

/* When to start preparing the next frame, which may be in the past, or NEVER if that takes an
 * acknowledgement. */
int64_t flow_ready_at(const struct flow *flow, int64_t now);

/* `making` is how long the frame took to prepare. Returns its number. */
uint32_t flow_send(struct flow *flow, size_t bytes, int64_t making, int64_t now);

/* The same for video, whose frames may be so small that jitter or decoding hides the rate. Now and
 * then `padding` is the number of bytes that must be sent along to show it, and otherwise 0. */
uint32_t flow_send_padded(struct flow *flow, size_t bytes, int64_t making, int64_t now,
                          size_t *padding);

/* A ping that was sent just before the probe's first `frame` has been answered. A proxy may answer
 * for the viewer, so this shows only how long the round trip is at least. */
void flow_note_echo(struct flow *flow, uint32_t frame, int64_t now);

/* `frame` must be in flight. Returns how long ago it was sent. */
int64_t flow_acknowledge(struct flow *flow, uint32_t frame, int64_t now);

/* In bytes per microsecond. A hopeful guess until flow_is_measured(). */
double flow_rate(const struct flow *flow);
bool flow_is_measured(const struct flow *flow);

/* Whether the round trip is so short that the link is hardly ever a slow one. */
bool flow_is_nearby(const struct flow *flow);
