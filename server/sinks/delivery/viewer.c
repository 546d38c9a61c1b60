/* The network thread's side. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "sinks/delivery/state.h"

enum { RETRY_DELAY = 5 * SECOND };

const char *codec_name(enum frame_codec codec)
{
    return codec == FRAME_JPEG ? "jpeg" : codec == FRAME_PNG ? "png" : "h264";
}

static void lock(struct viewer *viewer)
{
    pthread_mutex_lock(&viewer->delivery->lock);
}

static void unlock(struct viewer *viewer)
{
    pthread_mutex_unlock(&viewer->delivery->lock);
}

struct viewer *viewer_open(struct delivery *delivery, const struct viewer_options *options)
{
    struct viewer *viewer = NEW(struct viewer);
    viewer->delivery = delivery;
    viewer->options = *options;
    viewer->opened_at = clock_now();
    viewer->encoding = (struct encoding){FRAME_JPEG, FULL_SCALE, ladder_top()->quality};
    lock(viewer);
    LIST_INSERT_HEAD(&delivery->viewers, viewer, link);
    delivery->viewer_count++;
    unlock(viewer);
    return viewer;
}

void viewer_close(struct viewer *viewer)
{
    if (!viewer)
        return;
    struct delivery *delivery = viewer->delivery;
    lock(viewer);
    LIST_REMOVE(viewer, link);
    delivery->viewer_count--;
    video_sender_release(viewer);
    unlock(viewer);
    frame_message_free(viewer->outbox);
    annotation_sender_reset(&viewer->annotations);
    free(viewer);
    delivery->waker.wake(delivery->waker.context);
}

/* Drops all that is being made for it, since that builds on a picture which it may not have. */
static void start_afresh(struct viewer *viewer)
{
    frame_message_free(viewer->outbox);
    viewer->outbox = NULL;
    annotation_sender_reset(&viewer->annotations);
    viewer->plan = (struct plan){0};
    viewer->canvas.stamp.version = 0;
    viewer->canvas.has_rested = false;
    viewer->awaits_lossless = false;
    viewer->retry_at = 0;
    if (viewer->sender)
        viewer->sender->is_stale = true;
}

void viewer_start(struct viewer *viewer, struct viewer_abilities abilities)
{
    lock(viewer);
    /* A client says hello as soon as it learns that it is connected, which takes a round trip. */
    flow_restart(&viewer->flow, clock_now() - viewer->opened_at);
    viewer->codecs = abilities.codecs;
    viewer->reads_annotations = abilities.reads_annotations;
    start_afresh(viewer);
    unlock(viewer);
    viewer->delivery->waker.wake(viewer->delivery->waker.context);
}

void viewer_pin(struct viewer *viewer, struct viewer_wish wish)
{
    lock(viewer);
    if (memcmp(&wish, &viewer->wish, sizeof wish) != 0)
        start_afresh(viewer);
    viewer->wish = wish;
    delivery_unlock_for(viewer);
}

void viewer_hide(struct viewer *viewer, bool is_hidden)
{
    lock(viewer);
    viewer->is_hidden = is_hidden;
    if (is_hidden) {
        viewer->plan = (struct plan){0};
        video_sender_release(viewer);
    }
    unlock(viewer);
    viewer->delivery->waker.wake(viewer->delivery->waker.context);
}

/* With a pinned quality there is nothing that a faster link would bring. */
static void note_sending(struct viewer *viewer, struct frame_message *message)
{
    struct flow *flow = &viewer->flow;
    struct frame_header *header = &message->header;
    int64_t age = MAX(clock_wall() - (int64_t)header->rendered_at, 0), now = clock_now();
    bool may_pad = header->codec == FRAME_H264 && !viewer->wish.quality;
    header->number = may_pad ? flow_send_padded(flow, message->size, age, now, &message->padding)
                             : flow_send(flow, message->size, age, now);
    message->wants_ping = header->number == flow->probe;
}

struct frame_message *viewer_take(struct viewer *viewer)
{
    lock(viewer);
    struct frame_message *message = viewer->outbox;
    if (!message) {
        unlock(viewer);
        return NULL;
    }
    viewer->outbox = NULL;
    note_sending(viewer, message);
    viewer->delivery->counters.frames++;
    viewer->delivery->counters.bytes += message->size;
    delivery_unlock_for(viewer);
    return message;
}

bool viewer_acknowledge(struct viewer *viewer, uint32_t frame, struct error *error)
{
    lock(viewer);
    struct flow *flow = &viewer->flow;
    uint32_t sent = flow->sent;
    if (frame > flow->acknowledged && frame <= sent) {
        int64_t now = clock_now(), delay = flow_acknowledge(flow, frame, now);
        timing_add(&viewer->delivery->counters.stages[STAGE_DELIVER], delay);
        if (flow_is_measured(flow))
            ladder_adapt(&viewer->ladder, flow_rate(flow), now);
    }
    delivery_unlock_for(viewer);
    if (frame == 0 || frame > sent)
        return FAIL(error, ERROR_BAD_REQUEST, "frame %u was never sent: there have been %u", frame,
                    sent);
    return true;
}

void viewer_note_echo(struct viewer *viewer, uint32_t frame)
{
    lock(viewer);
    flow_note_echo(&viewer->flow, frame, clock_now());
    unlock(viewer);
}

bool viewer_owes_acknowledgement(struct viewer *viewer)
{
    lock(viewer);
    bool owes = viewer->flow.acknowledged != viewer->flow.sent;
    unlock(viewer);
    return owes;
}

void viewer_fail(struct viewer *viewer, const struct error *error)
{
    viewer->failure = *error;
    viewer->retry_at = clock_now() + RETRY_DELAY;
    viewer->options.waker.wake(viewer->options.waker.context);
}

bool viewer_take_failure(struct viewer *viewer, struct error *error)
{
    lock(viewer);
    bool has_failed = viewer->failure.code != ERROR_NONE;
    if (has_failed)
        *error = viewer->failure;
    viewer->failure.code = ERROR_NONE;
    unlock(viewer);
    return has_failed;
}

bool viewer_has_news(struct viewer *viewer)
{
    lock(viewer);
    bool has_news = viewer->has_news;
    unlock(viewer);
    return has_news;
}

json_t *viewer_describe(struct viewer *viewer)
{
    lock(viewer);
    const struct flow *flow = &viewer->flow;
    struct encoding encoding = viewer->encoding;
    json_t *bandwidth =
        flow_is_measured(flow) ? json_integer(llround(flow_rate(flow) * SECOND * 8)) : json_null();
    json_t *description =
        json_pack("{ss si sf si so sf ss? ss?}", "codec", codec_name(encoding.codec), "quality",
                  encoding.quality, "scale", (double)encoding.scale / FULL_SCALE, "viewers",
                  viewer->delivery->viewer_count, "bandwidth", bandwidth, "round_trip",
                  (double)flow->round_trip / MILLISECOND, "encoder",
                  encoding.codec == FRAME_H264 ? viewer->encoder : NULL, "fallback",
                  viewer->fallback[0] ? viewer->fallback : NULL);
    viewer->has_news = false;
    unlock(viewer);
    return description;
}
