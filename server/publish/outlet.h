/* An outlet is the source of a published stream. It outlasts its publishers: it holds the last
 * frame, and takes note of what viewers do, for whichever is attached.
 *
 * These functions are for the socket's thread. The stream owns the outlet. */
#pragma once

#include <pthread.h>

#include "publish/loan.h"
#include "stream/engine.h"

enum { OUTLET_MOST_EVENTS = 4096 };

/* What the viewers have done. */
struct feedback {
    json_t *values;  /* of all parameters */
    json_t *chosen;  /* those that were set */
    json_t *presses; /* how often each event was set, since the publisher came */
    struct wire_event *events;
    int event_count;
    bool has_new_values, has_new_choices;
    bool has_loaded; /* the passes that suit the last frame */
    struct error load_error;
};

struct outlet {
    struct pass pass;
    struct stream *stream;
    struct stream_listener listener;
    struct outlet *next;
    const char *adapter; /* that the last frame needs */

    pthread_mutex_t lock; /* guards the rest. Taken after the stream's, never before */
    int wake_fd;          /* an eventfd; -1 while no publisher is attached */
    struct loan newest, in_use;
    bool obeys_pause, is_paused, may_take_one;
    struct wire_event pointer;
    struct feedback feedback;
};

/* `passes` and `memento` are as for engine_publish(). */
struct outlet *outlet_create(struct engine *engine, const char *name, const json_t *passes,
                             const json_t *memento, struct error *error);

/* `wake_fd` is written to when there is feedback, the first being that the passes have loaded. */
void outlet_attach(struct outlet *outlet, int wake_fd);

bool outlet_has_loaded(struct outlet *outlet);

/* Has the last frame unpacked, so that the publisher's memory can go. */
void outlet_detach(struct outlet *outlet);

/* Takes the loan over. It replaces one that was still waiting. One of another kind, such as
 * points after images, has the passes loaded again. */
void outlet_offer(struct outlet *outlet, struct loan *loan, bool obeys_pause);
