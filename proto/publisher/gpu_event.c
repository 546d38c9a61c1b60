#include "gpu_event.h"

#include <stdlib.h>
#include <unistd.h>

#include "driver.h"
#include "stream.h"

/* A sleep is a share of the time waited so far, so it adds little to a delay of any length. */
enum { SLEEP_SHARE = 16, LEAST_SLEEP_US = 20, MOST_SLEEP_US = 1000 };

static struct gpu_event *take_spare(farglass_stream *stream, const void *context)
{
    pthread_mutex_lock(&stream->lock);
    struct gpu_event **place = &stream->spare_events;
    while (*place && (*place)->context != context)
        place = &(*place)->next_spare;
    struct gpu_event *event = *place;
    if (event)
        *place = event->next_spare;
    pthread_mutex_unlock(&stream->lock);
    return event;
}

struct gpu_event *gpu_event_take(farglass_stream *stream, void *context)
{
    struct gpu_event *event = take_spare(stream, context);
    if (event)
        return event;
    if (!(event = malloc(sizeof *event))) {
        fail_for_memory();
        return NULL;
    }
    event->context = context;
    if (CUDA(cuEventCreate, &event->handle, CUDA_EVENT_WITHOUT_TIMING))
        return event;
    free(event);
    return NULL;
}

void gpu_event_release(farglass_stream *stream, struct gpu_event *event)
{
    if (!event)
        return;
    event->next_spare = stream->spare_events;
    stream->spare_events = event;
}

enum event_state gpu_event_query(const struct gpu_event *event)
{
    if (!CUDA(cuCtxSetCurrent, event->context))
        return EVENT_FAILED;
    int result = driver.cuEventQuery(event->handle);
    return result == CUDA_NOT_READY               ? EVENT_PENDING
           : driver_check(result, "cuEventQuery") ? EVENT_PASSED
                                                  : EVENT_FAILED;
}

bool gpu_event_wait(const struct gpu_event *event, int64_t spin_us)
{
    int64_t start = microseconds_now();
    enum event_state state;
    while ((state = gpu_event_query(event)) == EVENT_PENDING) {
        int64_t waited = microseconds_now() - start;
        if (waited >= spin_us)
            usleep((useconds_t)MIN(MAX(waited / SLEEP_SHARE, LEAST_SLEEP_US), MOST_SLEEP_US));
    }
    return state == EVENT_PASSED;
}

void gpu_event_destroy_spares(farglass_stream *stream)
{
    while (stream->spare_events) {
        struct gpu_event *event = stream->spare_events;
        stream->spare_events = event->next_spare;
        if (CUDA(cuCtxSetCurrent, event->context))
            CUDA(cuEventDestroy, event->handle);
        free(event);
    }
}
