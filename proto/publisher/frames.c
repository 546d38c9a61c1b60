/* A stream's targets, and the ends of their frames. */
#include <stdlib.h>
#include <string.h>

#include "stream.h"

void frames_init(struct frames *frames)
{
    TAILQ_INIT(&frames->unsent);
    TAILQ_INIT(&frames->sent);
    STAILQ_INIT(&frames->copies);
}

struct target *frames_find_target(struct frames *frames, const char *layer)
{
    for (struct target *target = frames->targets; target < frames->targets + MOST_TARGETS; target++)
        if (strcmp(target->name, layer) == 0)
            return target;
    return NULL;
}

struct target *frames_add_target(struct frames *frames, const char *layer)
{
    struct target *found = frames_find_target(frames, layer), *spare = NULL;
    if (found && (found->is_present || !*layer))
        return found;
    int present = 0;
    for (struct target *target = frames->targets + MOST_TARGETS - 1; target > frames->targets;
         target--) {
        present += target->is_present;
        if (!target->is_present && !target->frame_count)
            spare = target;
    }
    if (present == WIRE_MOST_LAYERS) {
        fail(FARGLASS_ERROR_ARGUMENT, "%s: a stream has at most %d layers; remove one first", layer,
             WIRE_MOST_LAYERS);
        return NULL;
    }
    if (found)
        return found;
    if (!spare) {
        fail(FARGLASS_ERROR_ARGUMENT, "%s: %d removed layers are still waiting to be recorded",
             layer, MOST_TARGETS - 1 - present);
        return NULL;
    }
    *spare = (struct target){0};
    strcpy(spare->name, layer);
    return spare;
}

static void clear_pools(farglass_stream *stream, struct target *target)
{
    for (int i = 0; i < WIRE_REGIONS; i++)
        pool_clear(stream, &target->pools[i]);
    pool_clear(stream, &target->staging_pool);
}

void frames_free(farglass_stream *stream, struct queued_frame *frame)
{
    struct target *target = frame->target;
    for (int i = 0; i < WIRE_REGIONS; i++)
        region_release(&frame->regions[i]);
    stream->frames.cost -= frame->cost;
    if (target->newest == frame)
        target->newest = NULL;
    if (--target->frame_count == 0 && target->name[0] && !target->is_present)
        clear_pools(stream, target);
    free(frame);
}

void frames_skip(farglass_stream *stream, struct queued_frame *frame)
{
    TAILQ_REMOVE(&stream->frames.unsent, frame, in_queue);
    frames_free(stream, frame);
}

/* Of a target's finished frames only the newest matters, so at most one is ever ready. Returns
 * whether that is `ready`. */
static bool keep_newest_ready(farglass_stream *stream, struct queued_frame *ready)
{
    struct queued_frame *other;
    TAILQ_FOREACH (other, &stream->frames.unsent, in_queue)
        if (other != ready && other->target == ready->target && other->state == FRAME_READY) {
            bool is_newest = other->wire.sequence < ready->wire.sequence;
            frames_skip(stream, is_newest ? other : ready);
            return is_newest;
        }
    return true;
}

/* A server that does not have the layer need not hear of its removal. */
static void cancel_removal(farglass_stream *stream, struct queued_frame *removal)
{
    removal->target->sent_sequence = removal->wire.sequence; /* so older frames are skipped */
    frames_skip(stream, removal);
}

void frames_mark_ready(farglass_stream *stream, struct queued_frame *frame)
{
    frame->state = FRAME_READY;
    if (frame->is_spoiled || frame->wire.sequence < frame->target->sent_sequence)
        frames_skip(stream, frame);
    else if (!stream->is_recorded && keep_newest_ready(stream, frame) &&
             frame->wire.kind == WIRE_REMOVAL && !frame->target->sent_count)
        cancel_removal(stream, frame);
    pthread_cond_broadcast(&stream->changed);
}

void frames_clear(farglass_stream *stream)
{
    struct frames *frames = &stream->frames;
    TAILQ_CONCAT(&frames->unsent, &frames->sent, in_queue);
    for (struct queued_frame *frame = TAILQ_FIRST(&frames->unsent), *next; frame; frame = next) {
        next = TAILQ_NEXT(frame, in_queue);
        frames_free(stream, frame);
    }
    frames_init(frames);
    for (int i = 0; i < MOST_TARGETS; i++)
        clear_pools(stream, &frames->targets[i]);
}

void frames_close_descriptors(const struct frames *frames)
{
    for (const struct target *target = frames->targets; target < frames->targets + MOST_TARGETS;
         target++) {
        for (int i = 0; i < WIRE_REGIONS; i++)
            pool_close_descriptors(&target->pools[i]);
        pool_close_descriptors(&target->staging_pool);
    }
}
