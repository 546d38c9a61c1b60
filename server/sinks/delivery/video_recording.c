#include "sinks/video_recording.h"

#include <math.h>

#include "base/memory.h"
#include "encode/bit_rate.h"
#include "encode/scale.h"
#include "sinks/delivery/state.h"

enum {
    REPEAT_INTERVAL = 200 * MILLISECOND, /* of a still picture */
    MICROSECONDS_PER_TICK = 100,
    FIRST_INTERVAL = SECOND / 30,
    DEFAULT_BITS_PER_PIXEL_SECOND = 6, /* 12 Mbit/s at 1080p */
    LEAST_DEFAULT_BIT_RATE = 1000000,
};

/* It outlives video_recording_close(), since only the render thread may destroy an encoder. */
struct video_recording {
    LIST_ENTRY(video_recording) link;
    struct delivery *delivery;
    struct video_recording_options options;

    /* Under the delivery's lock. */
    bool is_closed;
    bool is_busy;       /* the encoder has a picture */
    bool lacks_picture; /* the newest one */
    struct mp4_sample outbox;
    struct error failure;
    struct bit_budget budget;
    int64_t last_at, key_frame_at; /* by clock_now(); 0 before the first */

    /* The render thread sets these, while it is not busy. */
    struct video_encoder *encoder;
    struct mp4_track track;
    struct image *fitted;
    uint64_t version; /* of the image that it last took */
    int64_t taken_at;
    bool is_submitted;
};

struct video_recording *video_recording_open(struct delivery *delivery,
                                             const struct video_recording_options *options)
{
    struct video_recording *recording = NEW(struct video_recording);
    recording->delivery = delivery;
    recording->options = *options;
    recording->lacks_picture = true;
    pthread_mutex_lock(&delivery->lock);
    LIST_INSERT_HEAD(&delivery->new_recordings, recording, link);
    delivery->recording_count++;
    pthread_mutex_unlock(&delivery->lock);
    waker_wake(delivery->waker);
    return recording;
}

void video_recording_close(struct video_recording *recording)
{
    struct delivery *delivery = recording->delivery;
    pthread_mutex_lock(&delivery->lock);
    recording->is_closed = true;
    delivery->recording_count--;
    pthread_mutex_unlock(&delivery->lock);
    waker_wake(delivery->waker);
}

bool video_recording_take(struct video_recording *recording, struct mp4_sample *sample,
                          struct mp4_track *track, struct error *error)
{
    struct delivery *delivery = recording->delivery;
    pthread_mutex_lock(&delivery->lock);
    *sample = recording->outbox;
    recording->outbox.access_unit = NULL;
    if (sample->access_unit)
        *track = recording->track;
    bool has_failed = recording->failure.code && !sample->access_unit;
    if (has_failed)
        *error = recording->failure;
    pthread_mutex_unlock(&delivery->lock);
    if (sample->access_unit)
        waker_wake(delivery->waker);
    return !has_failed;
}

static bool has_room(const struct video_recording *recording)
{
    return !recording->is_closed && !recording->is_busy && !recording->outbox.access_unit &&
           !recording->failure.code;
}

static int64_t own_due(const struct video_recording *recording)
{
    return !has_room(recording)       ? NEVER
           : recording->lacks_picture ? 0
                                      : recording->last_at + REPEAT_INTERVAL;
}

bool video_recordings_have_room(const struct delivery *delivery)
{
    struct video_recording *recording = LIST_FIRST(&delivery->recordings);
    while (recording && !has_room(recording))
        recording = LIST_NEXT(recording, link);
    return recording;
}

int64_t video_recordings_due(const struct delivery *delivery)
{
    int64_t due = NEVER;
    struct video_recording *recording;
    LIST_FOREACH (recording, &delivery->recordings, link)
        due = MIN(due, own_due(recording));
    return due;
}

static void fail(struct video_recording *recording, const struct error *error)
{
    recording->failure = *error;
    if (!recording->is_closed)
        waker_wake(recording->options.waker);
}

static bool open_encoder(struct video_recording *recording, struct error *error)
{
    const struct video_recording_options *options = &recording->options;
    struct shape size = recording->delivery->submitted->image->shape;
    if (options->width > 0)
        size = (struct shape){options->width, options->height};
    else
        size = video_fit_size(size);
    double usual = fmax((double)size.width * size.height * DEFAULT_BITS_PER_PIXEL_SECOND,
                        LEAST_DEFAULT_BIT_RATE);
    recording->budget.bit_rate = options->bit_rate > 0 ? options->bit_rate : usual;
    recording->track = (struct mp4_track){size.width, size.height, VIDEO_COLOUR_SRGB,
                                          SECOND / MICROSECONDS_PER_TICK};
    struct video_format format = {size.width, size.height, VIDEO_COLOUR_SRGB};
    return (recording->encoder =
                video_encoder_create(recording->delivery->jpegs.gpu, format, error));
}

static int64_t interval_of(const struct video_recording *recording)
{
    return recording->last_at ? MIN(recording->taken_at - recording->last_at, REPEAT_INTERVAL)
                              : FIRST_INTERVAL;
}

static bool add_job(struct video_recording *recording, struct error *error)
{
    struct delivery *delivery = recording->delivery;
    struct image *picture = delivery->submitted->image;
    if (!recording->encoder && !open_encoder(recording, error))
        return false;
    recording->version = picture->version;
    recording->taken_at = delivery->submitted_at;
    struct mp4_track track = recording->track;
    if (picture->shape.width != track.width || picture->shape.height != track.height) {
        if (!scale_picture_to_fit(delivery->jpegs.gpu, &recording->fitted, picture, track.width,
                                  track.height, error))
            return false;
        picture = recording->fitted;
    }
    struct video_job job = bit_budget_plan(&recording->budget, interval_of(recording));
    job.encoder = recording->encoder;
    job.picture = picture;
    job.wants_key_frame = recording->taken_at >= recording->key_frame_at + MP4_KEY_FRAME_INTERVAL;
    delivery_add_video_job(delivery, job);
    return true;
}

void video_recordings_add_jobs(struct delivery *delivery)
{
    struct video_recording *recording;
    LIST_FOREACH (recording, &delivery->recordings, link) {
        pthread_mutex_lock(&delivery->lock);
        recording->lacks_picture |= recording->version != delivery->submitted->image->version;
        bool is_due = own_due(recording) <= delivery->submitted_at;
        pthread_mutex_unlock(&delivery->lock);
        struct error error;
        recording->is_submitted = is_due && add_job(recording, &error);
        if (recording->is_submitted == is_due)
            continue;
        pthread_mutex_lock(&delivery->lock);
        fail(recording, &error);
        pthread_mutex_unlock(&delivery->lock);
    }
}

static void keep_picture(struct video_recording *recording, const struct video_result *result)
{
    bit_budget_spend(&recording->budget, 8.0 * (double)result->access_unit->size,
                     interval_of(recording));
    recording->last_at = recording->taken_at;
    if (result->is_key_frame)
        recording->key_frame_at = recording->taken_at;
    recording->outbox =
        (struct mp4_sample){result->access_unit, recording->taken_at / MICROSECONDS_PER_TICK};
    if (!recording->is_closed)
        waker_wake(recording->options.waker);
}

static void take_result(void *context, const struct video_result *result)
{
    struct video_recording *recording = context;
    struct delivery *delivery = recording->delivery;
    pthread_mutex_lock(&delivery->lock);
    recording->is_busy = false;
    recording->lacks_picture |= !result->access_unit;
    if (result->access_unit)
        keep_picture(recording, result);
    else if (!result->may_retry)
        fail(recording, result->error);
    bool needs_render_thread = recording->is_closed || !result->access_unit;
    pthread_mutex_unlock(&delivery->lock);
    if (needs_render_thread)
        waker_wake(delivery->waker);
}

void video_recordings_collect(struct delivery *delivery)
{
    struct video_recording *recording;
    LIST_FOREACH (recording, &delivery->recordings, link) {
        if (!recording->is_submitted)
            continue;
        pthread_mutex_lock(&delivery->lock);
        recording->is_busy = true;
        recording->is_submitted = recording->lacks_picture = false;
        pthread_mutex_unlock(&delivery->lock);
        video_encoder_collect(recording->encoder, take_result, recording);
    }
}

void video_recordings_update_list(struct delivery *delivery, enum if_busy if_busy)
{
    LIST_HEAD(, video_recording) closed = {0};
    struct video_recording *recording, *next;
    pthread_mutex_lock(&delivery->lock);
    while ((recording = LIST_FIRST(&delivery->new_recordings))) {
        LIST_REMOVE(recording, link);
        LIST_INSERT_HEAD(&delivery->recordings, recording, link);
    }
    for (recording = LIST_FIRST(&delivery->recordings); recording; recording = next) {
        next = LIST_NEXT(recording, link);
        if (recording->is_closed && (!recording->is_busy || if_busy == WAIT_FOR_BUSY)) {
            LIST_REMOVE(recording, link);
            LIST_INSERT_HEAD(&closed, recording, link);
        }
    }
    pthread_mutex_unlock(&delivery->lock);
    for (recording = LIST_FIRST(&closed); recording; recording = next) {
        next = LIST_NEXT(recording, link);
        video_encoder_destroy(recording->encoder);
        image_free(&recording->fitted);
        blob_unref(recording->outbox.access_unit);
        free(recording);
    }
}
