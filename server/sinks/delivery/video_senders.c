/* H.264. Each viewer has its own encoder, which is fed only the pictures that the viewer will be
 * sent, so a skipped picture costs no key frame. */
#include "base/log.h"
#include "base/memory.h"
#include "sinks/delivery/state.h"

enum { RETRY_DELAY = 5 * SECOND };

/* Leaves the viewer to its other codecs for a while. */
static void refuse(struct viewer *viewer, const struct error *error)
{
    if (!viewer->video_retry_at)
        log_info("a viewer gets no H.264: %s", error->message);
    video_sender_release(viewer);
    viewer->plan = (struct plan){0};
    viewer->video_retry_at = clock_now() + RETRY_DELAY;
    viewer->encoder = NULL;
    text_print(viewer->fallback, sizeof viewer->fallback, "%s", error->message);
    viewer->has_news = true;
    if (viewer->codecs == CODEC_BIT(FRAME_H264))
        viewer_fail(viewer, error);
}

void video_sender_release(struct viewer *viewer)
{
    if (viewer->sender)
        viewer->sender->viewer = NULL;
    viewer->sender = NULL;
}

void video_sender_need(struct viewer *viewer, struct encoding encoding)
{
    struct delivery *delivery = viewer->delivery;
    if (!viewer->sender) {
        viewer->sender = NEW(struct video_sender);
        *viewer->sender = (struct video_sender){.delivery = delivery, .viewer = viewer};
        LIST_INSERT_HEAD(&delivery->senders, viewer->sender, link);
    }
    struct video_sender *sender = viewer->sender;
    struct shape shape = delivery->submitted->image->shape;
    double pixels =
        scale_side(shape.width, encoding.scale) * scale_side(shape.height, encoding.scale);
    sender->budget = viewer->wish.quality
                         ? video_budget_of_quality(viewer->wish.quality, pixels)
                         : video_budget_of_link(&viewer->flow, &viewer->ladder, pixels);
    sender->encoding = encoding;
    sender->is_needed = true;
    sender->is_stale = false;
    sender->wants_key_frame = !viewer->canvas.stamp.version || viewer->canvas.codec != FRAME_H264;
}

static bool add_job(struct video_sender *sender, struct error *error)
{
    struct delivery *delivery = sender->delivery;
    struct image *picture = jpeg_cache_shrink(&delivery->jpegs, delivery->submitted->image,
                                              sender->encoding.scale, error);
    if (!picture)
        return false;
    if (picture->shape.width != sender->width || picture->shape.height != sender->height) {
        video_encoder_destroy(sender->encoder);
        sender->width = picture->shape.width;
        sender->height = picture->shape.height;
        struct video_format format = {sender->width, sender->height, VIDEO_COLOUR_SRGB,
                                      .may_pad = true};
        if (!(sender->encoder = video_encoder_create(delivery->jpegs.gpu, format, error)))
            return false;
    }
    delivery_add_video_job(delivery,
                           (struct video_job){sender->encoder, picture, .bits = sender->budget.bits,
                                              .key_frame_bits = sender->budget.key_frame_bits,
                                              .wants_key_frame = sender->wants_key_frame});
    return true;
}

void video_senders_add_jobs(struct delivery *delivery)
{
    struct video_sender *sender;
    LIST_FOREACH (sender, &delivery->senders, link) {
        struct error error;
        bool has_failed = sender->is_needed && !add_job(sender, &error);
        sender->is_needed = false;
        if (!has_failed)
            continue;
        pthread_mutex_lock(&delivery->lock);
        if (sender->viewer)
            refuse(sender->viewer, &error);
        pthread_mutex_unlock(&delivery->lock);
    }
}

void video_sender_commit(struct video_sender *sender)
{
    struct viewer *viewer = sender->viewer;
    const char *fallback = video_encoder_fallback(sender->encoder);
    if (viewer->encoder != video_encoder_name(sender->encoder)) {
        viewer->encoder = video_encoder_name(sender->encoder);
        text_print(viewer->fallback, sizeof viewer->fallback, "%s", fallback ? fallback : "");
        viewer->has_news = true;
    }
    viewer->video_speed = video_encoder_speed(sender->encoder);
    sender->map = sender->delivery->map;
    sender->is_busy = sender->is_committed = true;
}

static void send_result(const struct video_sender *sender, const struct video_result *result)
{
    double load = 8.0 * (double)result->access_unit->size / sender->budget.affordable_bits;
    if (!result->is_key_frame)
        ladder_note_video(&sender->viewer->ladder, load, clock_now());
    pack_video(sender->viewer, result->access_unit, result->is_key_frame);
}

static void take_result(void *context, const struct video_result *result)
{
    struct video_sender *sender = context;
    struct delivery *delivery = sender->delivery;
    pthread_mutex_lock(&delivery->lock);
    bool is_sent = sender->viewer && !sender->is_stale && result->access_unit;
    if (is_sent)
        send_result(sender, result);
    else if (sender->viewer && result->error && !result->may_retry)
        refuse(sender->viewer, result->error);
    sender->is_busy = false;
    pthread_mutex_unlock(&delivery->lock);
    blob_unref(result->access_unit);
    if (!is_sent)
        waker_wake(delivery->waker);
}

void video_senders_collect(struct delivery *delivery)
{
    struct video_sender *sender;
    LIST_FOREACH (sender, &delivery->senders, link)
        if (sender->is_committed) {
            sender->is_committed = false;
            video_encoder_collect(sender->encoder, take_result, sender);
        }
}

void video_senders_close_released(struct delivery *delivery, enum if_busy if_busy)
{
    for (struct video_sender *next, *sender = LIST_FIRST(&delivery->senders); sender;
         sender = next) {
        next = LIST_NEXT(sender, link);
        pthread_mutex_lock(&delivery->lock);
        bool is_in_use = sender->viewer || (sender->is_busy && if_busy == LEAVE_BUSY);
        pthread_mutex_unlock(&delivery->lock);
        if (is_in_use)
            continue;
        LIST_REMOVE(sender, link);
        video_encoder_destroy(sender->encoder);
        free(sender);
    }
}
