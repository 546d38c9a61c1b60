/* H.264. Each viewer has its own encoder, which is fed only the pictures that the viewer will be
 * sent, so a skipped picture costs no key frame. */
#include <math.h>

#include "base/log.h"
#include "base/memory.h"
#include "encode/video.h"
#include "sinks/delivery/state.h"

enum {
    FRAME_RATE = 30, /* sets the size of a frame. How often one goes is up to flow control */
    RETRY_DELAY = 5 * SECOND,
    LEAST_CEILING = 1000000, /* bits per second */
};

#define LINK_SHARE 0.7
#define MOST_BITS_PER_PIXEL 0.4
#define RATE_TOLERANCE 0.15

/* Leaves the viewer to its other codecs for a while. */
static void refuse(struct viewer *viewer, const struct error *error)
{
    if (!viewer->video_retry_at)
        log_info("a viewer gets no H.264: %s", error->message);
    lane_release(viewer);
    viewer->plan = (struct plan){0};
    viewer->video_retry_at = clock_now() + RETRY_DELAY;
    viewer->encoder = NULL;
    text_print(viewer->fallback, sizeof viewer->fallback, "%s", error->message);
    viewer->has_news = true;
    if (viewer->codecs == CODEC_BIT(FRAME_H264))
        viewer_fail(viewer, error);
}

static bool open_lane(struct viewer *viewer)
{
    struct video_quota *quota = viewer->options.quota;
    if (!quota || quota->used >= quota->limit) {
        struct error error;
        error_set(&error, ERROR_LIMIT, "all %d H.264 encoders are in use; --max-video allows more",
                  quota ? quota->limit : 0);
        refuse(viewer, &error);
        return false;
    }
    quota->used++;
    viewer->lane = NEW(struct lane);
    *viewer->lane = (struct lane){.delivery = viewer->delivery, .viewer = viewer, .quota = quota};
    LIST_INSERT_HEAD(&viewer->delivery->lanes, viewer->lane, link);
    return true;
}

void lane_release(struct viewer *viewer)
{
    if (viewer->lane)
        viewer->lane->viewer = NULL;
    viewer->lane = NULL;
}

static int choose_bit_rate(const struct viewer *viewer, struct manner manner)
{
    struct shape shape = viewer->delivery->submitted.image->shape;
    double pixels = scale_side(shape.width, manner.scale) * scale_side(shape.height, manner.scale);
    double ceiling = MAX(pixels * FRAME_RATE * MOST_BITS_PER_PIXEL, LEAST_CEILING);
    if (viewer->wish.quality)
        return (int)(ceiling * pow(viewer->wish.quality / 100.0, 2));
    return (int)MIN(flow_rate(&viewer->flow) * SECOND * 8 * LINK_SHARE, ceiling);
}

bool lane_need(struct viewer *viewer, struct manner manner)
{
    if (!viewer->lane && !open_lane(viewer))
        return false;
    struct lane *lane = viewer->lane;
    int bit_rate = choose_bit_rate(viewer, manner);
    if (abs(bit_rate - lane->bit_rate) > RATE_TOLERANCE * lane->bit_rate)
        lane->bit_rate = bit_rate;
    lane->manner = manner;
    lane->is_needed = true;
    lane->is_stale = false;
    lane->wants_key_frame = !viewer->canvas.stamp.version || viewer->canvas.codec != FRAME_H264;
    return true;
}

static bool submit_lane(struct lane *lane, struct error *error)
{
    struct layers *layers = &lane->delivery->layers;
    struct image *picture =
        layers_shrink(layers, lane->delivery->submitted.image, lane->manner.scale, error);
    if (!picture)
        return false;
    if (picture->shape.width != lane->width || picture->shape.height != lane->height) {
        video_encoder_destroy(lane->encoder);
        lane->width = picture->shape.width;
        lane->height = picture->shape.height;
        lane->encoder = video_encoder_create(layers->gpu, lane->width, lane->height, error);
    }
    struct video_job job = {picture, lane->bit_rate, FRAME_RATE, lane->wants_key_frame};
    return lane->encoder && video_encoder_submit(lane->encoder, &job, error);
}

void lanes_submit(struct delivery *delivery)
{
    struct lane *lane;
    LIST_FOREACH (lane, &delivery->lanes, link) {
        struct error error;
        bool has_failed = lane->is_needed && !submit_lane(lane, &error);
        lane->is_needed = false;
        if (!has_failed)
            continue;
        pthread_mutex_lock(&delivery->lock);
        if (lane->viewer)
            refuse(lane->viewer, &error);
        pthread_mutex_unlock(&delivery->lock);
    }
}

static void send_result(const struct lane *lane, const struct video_result *result)
{
    double bit_rate = (double)result->unit->size * 8 * FRAME_RATE;
    if (!result->is_key_frame)
        ladder_note_video(&lane->viewer->ladder, bit_rate / lane->bit_rate, clock_now());
    pack_video(lane->viewer, result->unit, result->is_key_frame);
}

static void take_result(void *context, const struct video_result *result)
{
    struct lane *lane = context;
    struct delivery *delivery = lane->delivery;
    pthread_mutex_lock(&delivery->lock);
    bool is_sent = lane->viewer && !lane->is_stale && result->unit;
    if (is_sent)
        send_result(lane, result);
    else if (lane->viewer && result->error)
        refuse(lane->viewer, result->error);
    lane->is_busy = false;
    pthread_mutex_unlock(&delivery->lock);
    blob_unref(result->unit);
    if (!is_sent)
        delivery->waker.wake(delivery->waker.context);
}

void lane_finish(struct lane *lane)
{
    struct viewer *viewer = lane->viewer;
    const char *fallback = video_encoder_fallback(lane->encoder);
    if (viewer->encoder != video_encoder_name(lane->encoder)) {
        viewer->encoder = video_encoder_name(lane->encoder);
        text_print(viewer->fallback, sizeof viewer->fallback, "%s", fallback ? fallback : "");
        viewer->has_news = true;
    }
    lane->edition = lane->delivery->edition;
    lane->is_busy = true;
    video_encoder_finish(lane->encoder, take_result, lane);
}

void lanes_close_released(struct delivery *delivery)
{
    for (struct lane *next, *lane = LIST_FIRST(&delivery->lanes); lane; lane = next) {
        next = LIST_NEXT(lane, link);
        pthread_mutex_lock(&delivery->lock);
        bool is_in_use = lane->viewer || lane->is_busy;
        pthread_mutex_unlock(&delivery->lock);
        if (is_in_use)
            continue;
        LIST_REMOVE(lane, link);
        video_encoder_destroy(lane->encoder);
        lane->quota->used--;
        free(lane);
    }
}
