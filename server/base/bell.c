#include "base/bell.h"

#include "base/clock.h"

void bell_ring(void *context)
{
    struct bell *bell = context;
    pthread_mutex_lock(&bell->lock);
    bell->is_ringing = true;
    pthread_cond_signal(&bell->rung);
    pthread_mutex_unlock(&bell->lock);
}

/* An initialiser cannot choose the clock, and pthread_cond_clockwait() needs glibc 2.30. */
static void make_monotonic(struct bell *bell)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_destroy(&bell->rung);
    pthread_cond_init(&bell->rung, &attributes);
    pthread_condattr_destroy(&attributes);
    bell->is_monotonic = true;
}

bool bell_wait(struct bell *bell, int64_t deadline)
{
    struct timespec until = {deadline / SECOND, deadline % SECOND * 1000};
    pthread_mutex_lock(&bell->lock);
    if (!bell->is_monotonic)
        make_monotonic(bell);
    bool has_slept = false;
    while (!bell->is_ringing && clock_now() < deadline) {
        pthread_cond_timedwait(&bell->rung, &bell->lock, &until);
        has_slept = !bell->is_ringing;
    }
    bell->is_ringing = false;
    pthread_mutex_unlock(&bell->lock);
    return has_slept;
}
