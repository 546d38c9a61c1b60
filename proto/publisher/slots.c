/* Frames pass through a few slots. The server never has them all, so there is always one for
 * the next frame; at worst that replaces a frame which was still waiting. */
#include <string.h>

#include "driver.h"
#include "stream.h"

enum { BURST_US = 6000, SPARE_BYTES = 8 << 20 };

struct slot *slots_newest(farglass_stream *stream)
{
    struct slot *newest = NULL;
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++)
        if (slot->state > SLOT_WRITING &&
            (!newest || slot->frame.sequence > newest->frame.sequence))
            newest = slot;
    return newest;
}

/* A loop that is far ahead of its GPU shows frames in bursts. If a burst took every slot, its
 * frames would all arrive at once, and none until the queue had run through. */
static bool is_open_to_burst(const struct slot *slot)
{
    return slot && slot->state == SLOT_COPYING && microseconds_now() < slot->claimed_at + BURST_US;
}

static struct slot *claim(farglass_stream *stream)
{
    struct slot *waiting = NULL;
    if (is_open_to_burst(slots_newest(stream)))
        return slots_newest(stream);
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++) {
        if (slot->state == SLOT_FREE) {
            slot->claimed_at = microseconds_now();
            return slot;
        }
        if (slot->state < SLOT_STAGING &&
            (!waiting || slot->frame.sequence > waiting->frame.sequence))
            waiting = slot;
    }
    return waiting;
}

void slot_replace(farglass_stream *stream, struct slot *slot, struct memory **place,
                  struct memory *memory)
{
    struct memory *old = *place;
    *place = memory;
    if (slot->announced == old)
        slot->announced = NULL;
    if (old && old->context) { /* freeing it may wait for the GPU */
        old->next_retired = stream->retired;
        stream->retired = old;
        pthread_cond_signal(&stream->work);
    } else if (old) {
        memory_destroy(old);
    }
}

/* One large frame must not keep its memory for the rest of the run. */
static bool suits(const struct memory *memory, size_t bytes, const void *context)
{
    return memory && memory->size >= bytes && memory->size / 4 <= bytes + SPARE_BYTES &&
           (!context || memory->context == context);
}

/* `context` is NULL for a frame in host memory. */
static bool reserve(farglass_stream *stream, struct slot *slot, const struct planned_frame *planned,
                    void *context)
{
    struct memory **place = context ? &slot->by_gpu : &slot->by_cpu;
    size_t bytes = planned->frame.bytes;
    if (suits(*place, bytes, context))
        return true;
    bool grows = *place && (*place)->size < bytes; /* and so may go on growing */
    size_t size = bytes + (grows ? bytes / 4 : 0);
    struct memory *memory =
        context ? memory_for_gpu(context, planned->device, size) : memory_on_host(size);
    if (!memory)
        return false;
    pthread_mutex_lock(&stream->lock);
    slot_replace(stream, slot, place, memory);
    if (context && !memory->is_on_gpu)
        stream_say_once(stream, "frames go through host memory, because the GPU has too little "
                                "free; show() holds its CUDA stream for longer");
    pthread_mutex_unlock(&stream->lock);
    return true;
}

static int fill_on_host(farglass_stream *stream, struct slot *slot,
                        const struct planned_frame *planned)
{
    if (!reserve(stream, slot, planned, NULL))
        return FARGLASS_ERROR_MEMORY;
    for (int i = 0; i < planned->plan_count; i++)
        copy_on_host(&planned->plans[i], slot->by_cpu->data);
    return FARGLASS_OK;
}

/* `is_pending` says that an earlier copy to the slot, perhaps on another stream, may be running. */
static int fill_on_gpu(farglass_stream *stream, struct slot *slot,
                       const struct planned_frame *planned, void *context, bool is_pending)
{
    void *cuda_stream = planned->cuda_stream;
    bool ok = reserve(stream, slot, planned, context) &&
              (!is_pending || CUDA(cuStreamWaitEvent, cuda_stream, slot->by_gpu->written, 0));
    for (int i = 0; ok && i < planned->plan_count; i++)
        ok = copy_on_gpu(&planned->plans[i], slot->by_gpu, cuda_stream);
    ok = ok && CUDA(cuEventRecord, slot->by_gpu->written, cuda_stream);
    return ok ? FARGLASS_OK : FARGLASS_ERROR_CUDA;
}

static void commit(farglass_stream *stream, struct slot *slot, const struct planned_frame *planned)
{
    slot->frame = planned->frame;
    slot->frame.sequence = ++stream->progress.shown;
    slot->filled = planned->device >= 0 ? slot->by_gpu : slot->by_cpu;
    if (planned->device >= 0) {
        slot->state = SLOT_COPYING;
        slot->by_gpu->pending = slot->frame.sequence;
    } else {
        slots_mark_ready(stream, slot);
    }
}

static int fill_slot(farglass_stream *stream, const struct planned_frame *planned, void *context)
{
    pthread_mutex_lock(&stream->lock);
    struct slot *slot = claim(stream);
    bool is_pending = slot && slot->by_gpu && slot->by_gpu->pending;
    if (slot)
        slot->state = SLOT_WRITING;
    pthread_mutex_unlock(&stream->lock);
    if (!slot) /* the program is exiting, and has sent its last slot */
        return FARGLASS_OK;

    int status = context ? fill_on_gpu(stream, slot, planned, context, is_pending)
                         : fill_on_host(stream, slot, planned);

    pthread_mutex_lock(&stream->lock);
    if (status == FARGLASS_OK)
        commit(stream, slot, planned);
    else
        slot->state = SLOT_FREE;
    pthread_mutex_unlock(&stream->lock);
    if (context)
        pthread_cond_signal(&stream->work);
    return status;
}

static int prepare_gpu(farglass_stream *stream, void *cuda_stream)
{
    int capture = 0;
    if (!CUDA(cuStreamIsCapturing, cuda_stream, &capture))
        return FARGLASS_ERROR_CUDA;
    if (capture)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "a frame cannot be part of a CUDA graph: show it after launching the graph");
    if (!stream->has_watcher) {
        stream->has_watcher = thread_start(&stream->watcher, watcher_run, stream);
        process_deliver_first(); /* while the CUDA runtime is still there */
    }
    return stream->has_watcher ? FARGLASS_OK : FARGLASS_ERROR_MEMORY;
}

int slots_show(farglass_stream *stream, const struct planned_frame *planned)
{
    void *previous = NULL, *context = NULL;
    if (planned->device >= 0 && !(context = driver_enter(planned->device, &previous)))
        return FARGLASS_ERROR_CUDA;
    pthread_mutex_lock(&stream->show_lock);
    int status = context ? prepare_gpu(stream, planned->cuda_stream) : FARGLASS_OK;
    if (status == FARGLASS_OK)
        status = fill_slot(stream, planned, context);
    pthread_mutex_unlock(&stream->show_lock);
    driver_leave(context, previous);
    return status;
}

/* Of finished frames only the newest matters, so at most one slot is ever ready. */
void slots_mark_ready(farglass_stream *stream, struct slot *ready)
{
    ready->state = SLOT_READY;
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++) {
        if (slot->state >= SLOT_READY && slot->frame.sequence > ready->frame.sequence)
            ready->state = SLOT_FREE;
        else if (slot->state == SLOT_READY && slot != ready)
            slot->state = SLOT_FREE;
    }
    link_flush(stream);
    pthread_cond_broadcast(&stream->changed);
}

static struct slot *next_to_send(farglass_stream *stream)
{
    struct slot *ready = NULL;
    int away = 0;
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++) {
        away += slot->state >= SLOT_STAGING;
        if (slot->state == SLOT_READY)
            ready = slot;
    }
    bool can_spare = away < WIRE_SLOTS - 1 || stream->is_ending;
    return stream->connection.is_welcome && can_spare ? ready : NULL;
}

#define STAGED_BECAUSE(reason) "frames go through host memory, because " reason

/* NULL if the server can map it. */
static const char *why_staged(const struct connection *connection, const struct memory *memory)
{
    static const uint8_t none[sizeof memory->gpu_uuid];
    if (!memory->is_on_gpu)
        return NULL;
    if (memcmp(connection->welcome.gpu_uuid, none, sizeof none) == 0)
        return STAGED_BECAUSE("the server has no GPU");
    if (memcmp(connection->welcome.gpu_uuid, memory->gpu_uuid, sizeof none) != 0)
        return STAGED_BECAUSE("the server is on another GPU");
    if (memory->fd < 0)
        return STAGED_BECAUSE("this GPU cannot export memory");
    if (connection->state.flags & WIRE_HOST_MEMORY_ONLY)
        return STAGED_BECAUSE("the server cannot map this program's GPU memory");
    return NULL;
}

struct slot *slots_to_stage(farglass_stream *stream)
{
    struct slot *slot = next_to_send(stream);
    const char *why = slot ? why_staged(&stream->connection, slot->filled) : NULL;
    if (why)
        stream_say_once(stream, why);
    return why ? slot : NULL;
}

void slots_flush(farglass_stream *stream)
{
    struct slot *slot = next_to_send(stream);
    if (!slot)
        return;
    if (slots_to_stage(stream)) {
        pthread_cond_signal(&stream->work);
        return;
    }
    uint32_t index = (uint32_t)(slot - stream->slots);
    const struct memory *memory = slot->filled;
    struct wire_memory offer = {memory->size, memory->is_on_gpu};
    if (slot->announced != memory &&
        !link_send(stream, WIRE_MEMORY, index, &offer, sizeof offer, memory->fd))
        return;
    slot->announced = memory;
    slot->frame.flags |= stream->obeys_pause ? WIRE_OBEYS_PAUSE : 0;
    if (link_send(stream, WIRE_FRAME, index, &slot->frame, sizeof slot->frame, -1))
        slot->state = SLOT_SENT;
}

void slots_hear(farglass_stream *stream)
{
    const struct wire_state *state = &stream->connection.state;
    for (int i = 0; i < WIRE_SLOTS; i++) {
        struct slot *slot = &stream->slots[i];
        if (slot->state != SLOT_SENT || slot->frame.sequence > state->received ||
            state->held & 1u << i)
            continue;
        /* The server keeps its last frame, unless it could not map it. */
        if (slot->filled->is_on_gpu && slot->frame.sequence == state->received &&
            state->flags & WIRE_HOST_MEMORY_ONLY)
            slots_mark_ready(stream, slot);
        else
            slot->state = SLOT_FREE;
    }
}

void slots_forget_server(farglass_stream *stream)
{
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++) {
        slot->announced = NULL;
        if (slot->state == SLOT_SENT)
            slots_mark_ready(stream, slot);
    }
}
