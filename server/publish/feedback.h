/* What a stream has for its program, waiting for the socket's thread to send it. The stream fills
 * it from any thread, and may answer a request after the program has left, so it is shared by
 * reference counting. */
#pragma once

#include <pthread.h>

#include "publish/pointer_events.h"

enum { FEEDBACK_MOST_EVENTS = 4096, FEEDBACK_MOST_NOTICES = 64 };

struct feedback {
    pthread_mutex_t lock; /* guards this block. Taken after the stream's, never before */
    int wake_fd;          /* an eventfd; -1 once the program has left */
    bool has_new_values;
    bool is_awaiting;   /* the reply to feedback_await() has not come */
    struct error error; /* of that reply */
    json_t *notices;    /* an array of strings */
    bool has_picture;   /* of this run. Until then the pointer is over an earlier run's array */
    struct pointer_tracker pointer;
    struct wire_event events[FEEDBACK_MOST_EVENTS]; /* the newest */
    int event_count;

    atomic_int references;
};

/* `wake_fd` is written to whenever there is something new. */
struct feedback *feedback_create(int wake_fd);

/* Drops the creator's reference, and wakes nobody from now on. Accepts NULL. */
void feedback_close(struct feedback *feedback);

struct run_listener feedback_listener(struct feedback *feedback, bool captures);

/* Sets `is_awaiting` until the reply has been sent. */
struct reply feedback_await(struct feedback *feedback);

/* The run has shown a frame, so the pointer's events are meant for it. */
void feedback_follow_pointer(struct feedback *feedback);

/* With the lock held. */
void feedback_drop_events(struct feedback *feedback, int count);
