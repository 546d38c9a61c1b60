/* The caller's part: choosing a frame to fill, copying into it, and queueing it. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "driver.h"
#include "stream.h"

enum {
    BURST_US = 6000,
    FRAME_COST = 4096, /* beside its bytes, so that their number has a limit too */
};

static size_t cost_of(const struct wire_frame *wire)
{
    return FRAME_COST + wire->regions[WIRE_BY_GPU].bytes + wire->regions[WIRE_BY_CPU].bytes;
}

/* The waiting frame that a new one should take the place of, or NULL. */
static struct queued_frame *find_replaced(const farglass_stream *stream,
                                          const struct target *target, size_t cost)
{
    struct queued_frame *newest = target->newest;
    if (!newest || (newest->state != FRAME_COPYING && newest->state != FRAME_READY))
        return NULL;
    bool is_full = target->frame_count >= FRAMES_PER_TARGET;
    if (stream->is_recorded)
        return is_full && stream->frames.cost + cost > RECORDING_BYTES ? newest : NULL;
    /* A loop that is far ahead of its GPU shows frames in bursts. If a burst took every place, its
     * frames would all arrive at once, and none until the queue had run through. */
    bool is_burst = microseconds_now() < newest->created_at + BURST_US;
    return is_full || is_burst || newest->state == FRAME_READY ? newest : NULL;
}

/* A frame that a GPU has yet to write cannot be freed, but later copies can overwrite it. */
static bool can_overwrite(const struct queued_frame *frame, const struct wire_frame *wire,
                          const void *context)
{
    return frame->state == FRAME_COPYING && frame->context == context &&
           frame->regions[WIRE_BY_GPU].size >= wire->regions[WIRE_BY_GPU].bytes;
}

/* With the lock held. */
static struct queued_frame *claim(farglass_stream *stream, struct target *target,
                                  const struct wire_frame *wire, const void *context)
{
    struct queued_frame *frame = find_replaced(stream, target, cost_of(wire));
    if (frame && can_overwrite(frame, wire, context)) {
        TAILQ_REMOVE(&stream->frames.unsent, frame, in_queue);
        region_release(&frame->regions[WIRE_BY_CPU]);
        frame->state = FRAME_WRITING;
        return frame;
    }
    struct queued_frame *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->target = target;
    fresh->created_at = microseconds_now();
    target->frame_count++;
    if (frame && frame->state == FRAME_READY)
        frames_skip(stream, frame);
    return fresh;
}

static int fill_on_host(farglass_stream *stream, struct queued_frame *frame,
                        const struct planned_frame *planned)
{
    size_t bytes = planned->wire.regions[WIRE_BY_CPU].bytes, info_bytes = planned->wire.info_bytes;
    if (!bytes)
        return FARGLASS_OK;
    struct region region = frame->regions[WIRE_BY_CPU] =
        pool_take(stream, &frame->target->pools[WIRE_BY_CPU], (struct region_request){bytes});
    if (!region.memory)
        return FARGLASS_ERROR_MEMORY;
    for (int i = 0; i < planned->copy_count; i++)
        if (planned->copies[i].region == WIRE_BY_CPU)
            copy_on_host(&planned->copies[i].plan, region_data(region));
    if (info_bytes)
        memcpy(region_data(region) + bytes - info_bytes, planned->info, info_bytes);
    return FARGLASS_OK;
}

/* Each array is copied on its own CUDA stream. Where that changes, the next stream waits for the
 * last, so that one event covers them all. So does the first, if it overwrites an earlier frame. */
static bool queue_copies(struct region region, const struct planned_frame *planned, void *event,
                         void *overwritten)
{
    void *cuda_stream = planned->cuda_stream;
    bool ok = !overwritten || CUDA(cuStreamWaitEvent, cuda_stream, overwritten, 0);
    for (int i = 0; ok && i < planned->copy_count; i++) {
        const struct planned_copy *copy = &planned->copies[i];
        if (copy->region != WIRE_BY_GPU)
            continue;
        if (copy->cuda_stream != cuda_stream)
            ok = CUDA(cuEventRecord, event, cuda_stream) &&
                 CUDA(cuStreamWaitEvent, copy->cuda_stream, event, 0);
        cuda_stream = copy->cuda_stream;
        ok = ok &&
             copy_on_gpu(&copy->plan, region_data(region), region.memory->is_on_gpu, cuda_stream);
    }
    if (!ok) /* what was queued must still be waited for, and the first error is the one to tell */
        driver.cuEventRecord(event, cuda_stream);
    return ok && CUDA(cuEventRecord, event, cuda_stream);
}

static int prepare_copy(farglass_stream *stream, struct queued_frame *frame,
                        const struct planned_frame *planned, void *context,
                        struct frame_copy **copy)
{
    struct region *region = &frame->regions[WIRE_BY_GPU];
    struct region_request request = {planned->wire.regions[WIRE_BY_GPU].bytes, context,
                                     planned->device};
    if (!region->memory)
        *region = pool_take(stream, &frame->target->pools[WIRE_BY_GPU], request);
    if (!region->memory)
        return FARGLASS_ERROR_MEMORY;
    frame->context = context;
    struct frame_copy *made = malloc(sizeof *made);
    if (!made)
        return fail_for_memory();
    *made = (struct frame_copy){.frame = frame, .written = gpu_event_take(stream, context)};
    if (!made->written) {
        free(made);
        return FARGLASS_ERROR_CUDA;
    }
    *copy = made;
    return FARGLASS_OK;
}

/* No two frames have the same time, even if the clock is set back: it identifies them. */
static double next_time(struct frames *frames)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    frames->last_time =
        MAX((double)now.tv_sec + 1e-9 * (double)now.tv_nsec, frames->last_time + 2e-6);
    return frames->last_time;
}

static void describe(farglass_stream *stream, struct queued_frame *frame,
                     const struct planned_frame *planned)
{
    struct target *target = frame->target;
    frame->wire = planned->wire;
    frame->wire.time = next_time(&stream->frames);
    frame->wire.step = stream->step =
        planned->step ? *planned->step : step_after(target->last_step, stream->step);
    target->is_present = frame->wire.kind != WIRE_REMOVAL;
    target->last_step = (struct last_step){true, stream->step};
    stream->has_data = true;
    if (!target->name[0]) {
        const struct wire_array *picture = &frame->wire.parts[WIRE_VALUES];
        stream->picture_rank = frame->wire.kind == WIRE_PICTURE ? (int)picture->rank : 0;
        memcpy(stream->picture_sizes, picture->sizes, sizeof picture->sizes);
    }
}

/* With the lock held. A frame that is spoiled goes the same way, since a GPU may be writing it. */
static void enqueue(farglass_stream *stream, struct queued_frame *frame, struct frame_copy *copy)
{
    struct frames *frames = &stream->frames;
    frame->wire.sequence = ++frames->count;
    stream->sequence++;
    frames->cost += cost_of(&frame->wire) - frame->cost;
    frame->cost = cost_of(&frame->wire);
    if (!frame->is_spoiled)
        frame->target->newest = frame;
    TAILQ_INSERT_TAIL(&frames->unsent, frame, in_queue);
    if (copy) {
        copy->sequence = stream->sequence;
        frame->last_copy = copy;
        STAILQ_INSERT_TAIL(&frames->copies, copy, in_queue);
    }
    if (frame->last_copy) {
        frame->state = FRAME_COPYING;
        return;
    }
    frames_mark_ready(stream, frame);
    link_flush(stream);
}

/* Leaves `*frame` NULL if there is nothing to do. */
static int start_frame(farglass_stream *stream, const struct wire_frame *wire, const void *context,
                       struct queued_frame **frame)
{
    bool is_removal = wire->kind == WIRE_REMOVAL;
    struct target *target =
        (is_removal ? frames_find_target : frames_add_target)(&stream->frames, wire->layer);
    if (stream->is_ending || (is_removal && (!target || !target->is_present)))
        return FARGLASS_OK;
    if (!target)
        return FARGLASS_ERROR_ARGUMENT;
    *frame = claim(stream, target, wire, context);
    return *frame ? FARGLASS_OK : fail_for_memory();
}

static int show(farglass_stream *stream, const struct planned_frame *planned, void *context)
{
    struct queued_frame *frame = NULL;
    pthread_mutex_lock(&stream->lock);
    int status = start_frame(stream, &planned->wire, context, &frame);
    void *overwritten = frame && frame->last_copy ? frame->last_copy->written->handle : NULL;
    pthread_mutex_unlock(&stream->lock);
    if (!frame)
        return status;

    struct frame_copy *copy = NULL;
    status = fill_on_host(stream, frame, planned);
    if (status == FARGLASS_OK && context)
        status = prepare_copy(stream, frame, planned, context, &copy);
    if (copy &&
        !queue_copies(frame->regions[WIRE_BY_GPU], planned, copy->written->handle, overwritten))
        status = FARGLASS_ERROR_CUDA;

    pthread_mutex_lock(&stream->lock);
    frame->is_spoiled = status != FARGLASS_OK;
    if (!frame->is_spoiled)
        describe(stream, frame, planned);
    enqueue(stream, frame, copy);
    pthread_mutex_unlock(&stream->lock);
    if (context)
        pthread_cond_signal(&stream->work);
    return status;
}

int frames_show(farglass_stream *stream, const struct planned_frame *planned)
{
    void *previous = NULL, *context = NULL;
    if (planned->device >= 0 && !(context = driver_enter(planned->device, &previous)))
        return FARGLASS_ERROR_CUDA;
    pthread_mutex_lock(&stream->show_lock);
    int status = context ? watcher_prepare(stream, planned->cuda_stream) : FARGLASS_OK;
    if (status == FARGLASS_OK)
        status = show(stream, planned, context);
    pthread_mutex_unlock(&stream->show_lock);
    driver_leave(context, previous);
    return status;
}
