/* Wakes a sleeping thread. A ring that comes while nobody sleeps ends the next sleep at once. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct bell {
    pthread_mutex_t lock;
    pthread_cond_t rung;
    bool is_ringing;
    bool is_monotonic; /* `rung` has been given that clock */
};

#define BELL_INITIALIZER ((struct bell){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER})

/* Takes a `struct bell *`, in the form that suits a waker. */
void bell_ring(void *bell);

/* Sleeps until it rings, or until `deadline`, which is by clock_now() and may be NEVER. Tells
 * whether it slept to the deadline. */
bool bell_wait(struct bell *bell, int64_t deadline);
