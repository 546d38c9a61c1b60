#include "gpu_event.h"

#include <stdlib.h>

#include "driver.h"
#include "stream.h"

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
    if (CUDA(cuEventCreate, &event->handle, CUDA_EVENT_SLEEPS_WITHOUT_TIMING))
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

bool gpu_event_has_passed(const struct gpu_event *event)
{
    return !CUDA(cuCtxSetCurrent, event->context) ||
           driver.cuEventQuery(event->handle) != CUDA_NOT_READY;
}

bool gpu_event_wait(const struct gpu_event *event)
{
    return CUDA(cuCtxSetCurrent, event->context) && CUDA(cuEventSynchronize, event->handle);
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
