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

bool bell_wait(struct bell *bell, int64_t deadline)
{
    struct timespec until = {deadline / SECOND, deadline % SECOND * 1000};
    pthread_mutex_lock(&bell->lock);
    bool has_slept = false;
    while (!bell->is_ringing && clock_now() < deadline) {
        pthread_cond_clockwait(&bell->rung, &bell->lock, CLOCK_MONOTONIC, &until);
        has_slept = !bell->is_ringing;
    }
    bell->is_ringing = false;
    pthread_mutex_unlock(&bell->lock);
    return has_slept;
}
