/* Sending frames and their memory, and taking them back. */
#include <string.h>

#include "stream.h"

static bool may_send(const farglass_stream *stream, const struct queued_frame *frame)
{
    bool has_room =
        frame->target->sent_count < FRAMES_PER_TARGET - 1 || stream->is_ending ||
        (stream->is_recorded && stream->frames.sent_cost + frame->cost <= RECORDING_BYTES);
    return frame->state == FRAME_READY && has_room;
}

/* A recording needs its frames in order. Otherwise no target waits for another. */
static struct queued_frame *next_to_send(farglass_stream *stream)
{
    struct queued_frame *frame =
        stream->connection.is_welcome ? TAILQ_FIRST(&stream->frames.unsent) : NULL;
    while (frame && !may_send(stream, frame))
        frame = stream->is_recorded ? NULL : TAILQ_NEXT(frame, in_queue);
    return frame;
}

#define STAGED_BECAUSE(reason) "frames go through host memory, because " reason

/* NULL if the server can map it. */
static const char *why_staged(const struct connection *connection, const struct queued_frame *frame)
{
    const struct memory *memory = frame->regions[WIRE_BY_GPU].memory;
    static const uint8_t none[sizeof memory->gpu_uuid];
    if (!memory || !memory->is_on_gpu)
        return NULL;
    if (memcmp(connection->welcome.gpu_uuid, none, sizeof none) == 0)
        return STAGED_BECAUSE("the server has no GPU");
    if (memcmp(connection->welcome.gpu_uuid, memory->gpu_uuid, sizeof none) != 0)
        return STAGED_BECAUSE("the server is on another GPU");
    if (memory->fd < 0)
        return STAGED_BECAUSE("this GPU cannot export memory");
    if (connection->memories.is_host_only)
        return STAGED_BECAUSE("the server cannot map this program's GPU memory");
    return NULL;
}

struct queued_frame *frames_to_stage(farglass_stream *stream)
{
    struct queued_frame *frame = next_to_send(stream);
    const char *why = frame ? why_staged(&stream->connection, frame) : NULL;
    if (why)
        stream_say_once(stream, why);
    return why ? frame : NULL;
}

void frames_withdraw_memory(farglass_stream *stream, const struct memory *memory)
{
    struct sent_memories *memories = &stream->connection.memories;
    if (memories->mapped[memory->index] != memory)
        return;
    memories->mapped[memory->index] = NULL;
    memories->is_withdrawn[memory->index] = true;
    memories->withdrawn_count++;
}

static void send_withdrawals(farglass_stream *stream)
{
    static const struct wire_memory nothing;
    struct sent_memories *memories = &stream->connection.memories;
    for (uint32_t index = 0; memories->withdrawn_count > 0; index++) {
        if (!memories->is_withdrawn[index])
            continue;
        if (!link_send(stream, WIRE_MEMORY, index, &nothing, sizeof nothing, -1))
            return;
        memories->is_withdrawn[index] = false;
        memories->withdrawn_count--;
    }
}

static bool send_memory(farglass_stream *stream, struct memory *memory)
{
    struct sent_memories *memories = &stream->connection.memories;
    if (memories->mapped[memory->index] == memory)
        return true;
    uint32_t index = 0;
    while (index < WIRE_MOST_MEMORIES && (memories->mapped[index] || memories->is_withdrawn[index]))
        index++;
    struct wire_memory offer = {memory->size, memory->is_on_gpu};
    if (index == WIRE_MOST_MEMORIES ||
        !link_send(stream, WIRE_MEMORY, index, &offer, sizeof offer, memory->fd))
        return false;
    memories->mapped[memory->index = index] = memory;
    return true;
}

static bool send_frame(farglass_stream *stream, struct queued_frame *frame)
{
    struct frames *frames = &stream->frames;
    for (int i = 0; i < WIRE_REGIONS; i++) {
        struct region region = frame->regions[i];
        if (region.memory && !send_memory(stream, region.memory))
            return false;
        frame->wire.regions[i].memory = region.memory ? region.memory->index : 0;
        frame->wire.regions[i].offset = region.offset;
    }
    frame->wire.flags |= stream->obeys_pause ? WIRE_OBEYS_PAUSE : 0;
    if (!link_send_data(stream, WIRE_FRAME, &frame->wire, sizeof frame->wire))
        return false;
    frames->sent_cost += frame->cost;
    frame->state = FRAME_SENT;
    frame->target->sent_count++;
    frame->target->sent_sequence = frame->wire.sequence;
    TAILQ_REMOVE(&frames->unsent, frame, in_queue);
    TAILQ_INSERT_TAIL(&frames->sent, frame, in_queue);
    return true;
}

void frames_flush(farglass_stream *stream)
{
    send_withdrawals(stream);
    struct queued_frame *frame;
    while ((frame = next_to_send(stream))) {
        if (why_staged(&stream->connection, frame)) {
            pthread_cond_signal(&stream->work);
            return;
        }
        if (!send_frame(stream, frame))
            return;
    }
}

static void take_back(struct frames *frames, struct queued_frame *frame)
{
    TAILQ_REMOVE(&frames->sent, frame, in_queue);
    frames->sent_cost -= frame->cost;
    frame->target->sent_count--;
}

static void send_again(farglass_stream *stream, struct queued_frame *frame)
{
    struct frame_list *unsent = &stream->frames.unsent;
    struct queued_frame *later = TAILQ_FIRST(unsent);
    while (later && later->wire.sequence < frame->wire.sequence)
        later = TAILQ_NEXT(later, in_queue);
    if (later)
        TAILQ_INSERT_BEFORE(later, frame, in_queue);
    else
        TAILQ_INSERT_TAIL(unsent, frame, in_queue);
    frames_mark_ready(stream, frame);
}

void frames_hear_release(farglass_stream *stream, const struct wire_release *release)
{
    struct queued_frame *frame = TAILQ_FIRST(&stream->frames.sent);
    while (frame && frame->wire.sequence != release->sequence)
        frame = TAILQ_NEXT(frame, in_queue);
    if (!frame)
        return;
    take_back(&stream->frames, frame);
    stream->connection.memories.is_host_only |= release->was_unmapped != 0;
    if (release->was_unmapped)
        send_again(stream, frame);
    else
        frames_free(stream, frame);
}

/* A recording may lack any frame that was not released. Otherwise only each target's last matters.
 * A layer whose removal has been released must not come back. */
static bool is_still_needed(const farglass_stream *stream, const struct queued_frame *frame)
{
    const struct target *target = frame->target;
    return stream->is_recorded ? target->is_present || target->newest
                               : frame->wire.sequence == target->sent_sequence;
}

void frames_forget_server(farglass_stream *stream)
{
    struct frames *frames = &stream->frames;
    for (struct queued_frame *frame = TAILQ_LAST(&frames->sent, frame_list), *older; frame;
         frame = older) {
        older = TAILQ_PREV(frame, frame_list, in_queue);
        take_back(frames, frame);
        if (!is_still_needed(stream, frame)) {
            frames_free(stream, frame);
            continue;
        }
        frame->target->sent_sequence = 0;
        send_again(stream, frame);
    }
}
