/* The render thread's rounds. */
#include <string.h>

#include "base/memory.h"
#include "sinks/delivery/state.h"

enum { JPEG_CACHE_LIFE = 5 * SECOND };

struct delivery *delivery_create(struct gpu *gpu, struct waker waker)
{
    struct delivery *delivery = NEW(struct delivery);
    delivery->waker = waker;
    delivery->jpegs.gpu = gpu;
    delivery->said_due = NEVER;
    pthread_mutex_init(&delivery->lock, NULL);
    pthread_cond_init(&delivery->draft_has_ended, NULL);
    return delivery;
}

/* Frees all that a stream with no viewers does not need. */
static void go_idle(struct delivery *delivery)
{
    jpeg_cache_trim(&delivery->jpegs, NEVER);
    changes_destroy(delivery->changes);
    delivery->changes = NULL;
    delivery->compared = 0;
    bitmap_release(&delivery->pixels);
}

void delivery_destroy(struct delivery *delivery)
{
    if (!delivery)
        return;
    pthread_mutex_lock(&delivery->lock);
    if (delivery->draft)
        delivery->draft->is_abandoned = true;
    while (delivery->draft)
        pthread_cond_wait(&delivery->draft_has_ended, &delivery->lock);
    pthread_mutex_unlock(&delivery->lock);
    video_senders_close_released(delivery, WAIT_FOR_BUSY);
    video_recordings_update_list(delivery, WAIT_FOR_BUSY);
    go_idle(delivery);
    lossless_tiles_free(delivery->lossless);
    annotations_clear(&delivery->annotations);
    free(delivery->video_jobs);
    pthread_cond_destroy(&delivery->draft_has_ended);
    pthread_mutex_destroy(&delivery->lock);
    free(delivery);
}

bool delivery_is_wanted(struct delivery *delivery, int64_t at)
{
    video_senders_close_released(delivery, LEAVE_BUSY);
    video_recordings_update_list(delivery, LEAVE_BUSY);
    pthread_mutex_lock(&delivery->lock);
    int64_t now = delivery->said_at = clock_now();
    struct viewer *viewer = LIST_FIRST(&delivery->viewers);
    /* Guessing that there will be room spares the render thread a wake-up when there is. */
    while (viewer && at <= now && plan_ready_at(viewer, now) > now)
        viewer = LIST_NEXT(viewer, link);
    bool is_wanted = delivery->said_wanted = viewer || video_recordings_have_room(delivery);
    bool is_deserted = delivery->viewer_count == 0;
    if (is_deserted) {
        lossless_tiles_free(delivery->lossless);
        delivery->lossless = NULL;
    }
    pthread_mutex_unlock(&delivery->lock);
    if (is_deserted && delivery->changes)
        go_idle(delivery);
    return is_wanted;
}

/* Room on a link is no work by itself, but the render thread may have a new picture to offer. */
static int64_t viewer_due(const struct viewer *viewer, int64_t ready_at)
{
    const struct delivery *delivery = viewer->delivery;
    return !delivery->said_wanted && ready_at > delivery->said_at ? ready_at
                                                                  : plan_due(viewer, ready_at);
}

int64_t delivery_due(struct delivery *delivery, int64_t anyway)
{
    pthread_mutex_lock(&delivery->lock);
    int64_t now = clock_now(), due = MIN(anyway, video_recordings_due(delivery));
    struct viewer *viewer;
    LIST_FOREACH (viewer, &delivery->viewers, link) {
        int64_t own = viewer_due(viewer, plan_ready_at(viewer, now));
        due = MIN(due, own);
    }
    delivery->said_due = due;
    pthread_mutex_unlock(&delivery->lock);
    return due;
}

void delivery_unlock_for(struct viewer *viewer)
{
    struct delivery *delivery = viewer->delivery;
    int64_t now = clock_now(), ready_at = plan_ready_at(viewer, now);
    bool has_work = (ready_at <= now && !delivery->said_wanted) ||
                    viewer_due(viewer, ready_at) < delivery->said_due;
    pthread_mutex_unlock(&delivery->lock);
    if (has_work)
        delivery->waker.wake(delivery->waker.context);
}

static bool submit_comparison(struct delivery *delivery, struct error *error)
{
    struct image *image = delivery->submitted->image;
    if (!delivery->changes)
        delivery->changes = changes_create(delivery->jpegs.gpu);
    /* Should this round fail, the next must not take its picture for one that it has seen. */
    delivery->compared = 0;
    return changes_submit(delivery->changes, image,
                          cut_picture(image->shape.width, image->shape.height, CUT_CELLS),
                          delivery->map.stamp.version + 1, error);
}

void delivery_add_video_job(struct delivery *delivery, struct video_job job)
{
    delivery->video_jobs =
        memory_resize(delivery->video_jobs, delivery->video_job_count + 1, sizeof job);
    delivery->video_jobs[delivery->video_job_count++] = job;
}

static void submit_video(struct delivery *delivery)
{
    delivery->video_job_count = 0;
    video_senders_add_jobs(delivery);
    video_recordings_add_jobs(delivery);
    video_encoders_submit(delivery->video_jobs, delivery->video_job_count);
}

bool delivery_submit(struct delivery *delivery, const struct picture *picture, struct error *error)
{
    int64_t now = delivery->submitted_at = clock_now();
    delivery->submitted = picture;
    delivery->is_new = !delivery->compared || picture->image->version != delivery->compared;
    bitmap_release(&delivery->pixels);
    jpeg_cache_trim(&delivery->jpegs, now - JPEG_CACHE_LIFE);
    jpeg_cache_begin(&delivery->jpegs);

    pthread_mutex_lock(&delivery->lock);
    if (delivery->is_new)
        timing_add(&delivery->counters.stages[STAGE_RENDER], clock_wall() - picture->rendered_at);
    bool takes_lossless = false, has_room = false;
    struct viewer *viewer;
    LIST_FOREACH (viewer, &delivery->viewers, link) {
        takes_lossless |= plan_round(viewer, now);
        has_room |= viewer->plan.has_room;
    }
    delivery->has_skipped = !has_room;
    pthread_mutex_unlock(&delivery->lock);
    submit_video(delivery);
    if (!has_room)
        return true;

    const uint32_t *known = delivery->is_new ? NULL : &delivery->map.stamp.version;
    if (delivery->is_new && !submit_comparison(delivery, error))
        return false;
    return jpeg_cache_submit(&delivery->jpegs, picture->image, delivery->changes, known, error) &&
           (!takes_lossless || image_download(picture->image, &delivery->pixels, error));
}

static struct change_map next_change_map(const struct delivery *delivery)
{
    const struct picture *picture = delivery->submitted;
    struct change_map map = delivery->map;
    map.stamp.revision = picture->revision;
    map.stamp.rendered_at = picture->rendered_at;
    memcpy(map.stamp.shown, picture->shown, sizeof picture->shown);
    if (!delivery->is_new)
        return map;
    map.cells = cut_picture(picture->image->shape.width, picture->image->shape.height, CUT_CELLS);
    for (int i = 0; i < grid_count(map.cells); i++) {
        map.versions[i] = changes_versions(delivery->changes)[i];
        map.stamp.version = MAX(map.stamp.version, map.versions[i]);
    }
    return map;
}

static bool is_lossless_awaited(const struct delivery *delivery)
{
    struct viewer *viewer = LIST_FIRST(&delivery->viewers);
    while (viewer && !viewer->awaits_lossless)
        viewer = LIST_NEXT(viewer, link);
    return viewer;
}

static void note_change(struct delivery *delivery, const struct change_map *map, int64_t now)
{
    double changed = change_map_pixels_since(map, delivery->map.stamp.version);
    bool is_busy = 2 * changed > map->cells.width * map->cells.height;
    bool was_moving = now < delivery->changed_at + REST_DELAY;
    delivery->busy_streak = !is_busy     ? 0
                            : was_moving ? MIN(delivery->busy_streak + 1, BUSY_STREAK)
                                         : 1;
    delivery->changed_at = now;
    delivery->counters.pictures++;
    if (delivery->draft && !is_lossless_awaited(delivery))
        delivery->draft->is_abandoned = true;
}

static void take_lossless(void *context, struct lossless_tiles *lossless)
{
    struct delivery *delivery = context;
    pthread_mutex_lock(&delivery->lock);
    struct viewer *viewer;
    LIST_FOREACH (viewer, &delivery->viewers, link) {
        if (lossless->error.code != ERROR_NONE && viewer_accepts(viewer, FRAME_PNG))
            viewer_fail(viewer, &lossless->error);
        else if (viewer->awaits_lossless && !lossless->is_abandoned)
            pack_lossless(viewer, lossless);
        viewer->awaits_lossless = false;
    }
    struct lossless_tiles *unused = lossless->is_abandoned ? lossless : delivery->lossless;
    if (!lossless->is_abandoned)
        delivery->lossless = lossless;
    delivery->draft = NULL;
    struct waker waker = delivery->waker; /* the delivery may be gone once it is unlocked */
    pthread_cond_signal(&delivery->draft_has_ended);
    pthread_mutex_unlock(&delivery->lock);
    lossless_tiles_free(unused);
    waker_wake(waker);
}

/* Lossless tiles were planned before anyone knew whether the picture had moved again. */
static bool is_lossless_needed(const struct delivery *delivery, bool has_changed)
{
    if (!delivery->pixels.bytes || delivery->draft ||
        lossless_is_current(delivery, delivery->lossless))
        return false;
    struct viewer *viewer = LIST_FIRST(&delivery->viewers);
    while (viewer && viewer->plan.encoding.codec != FRAME_PNG)
        viewer = LIST_NEXT(viewer, link);
    return viewer || !has_changed;
}

bool delivery_collect(struct delivery *delivery, struct error *error)
{
    video_recordings_collect(delivery);
    if (delivery->has_skipped)
        return true;
    struct change_map map = next_change_map(delivery);
    uint64_t encodes = 0;
    if (!jpeg_cache_collect(&delivery->jpegs, map.stamp.version, &encodes, error)) {
        go_idle(delivery); /* the JPEG cache may be ahead of the change map */
        return false;
    }
    delivery->compared = delivery->submitted->image->version;

    pthread_mutex_lock(&delivery->lock);
    int64_t now = clock_now();
    bool has_changed = map.stamp.version != delivery->map.stamp.version;
    if (has_changed)
        note_change(delivery, &map, now);
    delivery->map = map;
    annotations_update(&delivery->annotations, &delivery->submitted->annotations);
    delivery->counters.jpeg_encodes += encodes;
    if (delivery->is_new)
        timing_add(&delivery->counters.stages[STAGE_ENCODE], now - delivery->submitted_at);
    if (is_lossless_needed(delivery, has_changed))
        delivery->draft = lossless_tiles_start(&map, &delivery->pixels, delivery->lossless,
                                               take_lossless, delivery);
    struct viewer *viewer;
    LIST_FOREACH (viewer, &delivery->viewers, link)
        pack_round(viewer, now);
    pthread_mutex_unlock(&delivery->lock);
    video_senders_collect(delivery);
    bitmap_release(&delivery->pixels);
    return true;
}

int delivery_viewer_count(struct delivery *delivery)
{
    pthread_mutex_lock(&delivery->lock);
    int count = delivery->viewer_count;
    pthread_mutex_unlock(&delivery->lock);
    return count;
}

bool delivery_is_watched(struct delivery *delivery)
{
    pthread_mutex_lock(&delivery->lock);
    struct viewer *viewer = LIST_FIRST(&delivery->viewers);
    while (viewer && (!viewer->codecs || viewer->is_hidden))
        viewer = LIST_NEXT(viewer, link);
    bool is_watched = viewer || delivery->recording_count > 0;
    pthread_mutex_unlock(&delivery->lock);
    return is_watched;
}

void timing_add(struct timing *timing, int64_t time)
{
    int bucket = 0;
    while (bucket < TIMING_BUCKETS && time > TIMING_LEAST << bucket)
        bucket++;
    if (bucket < TIMING_BUCKETS)
        timing->buckets[bucket]++;
    timing->count++;
    timing->sum += MAX(time, 0);
}

struct delivery_counters delivery_counters(struct delivery *delivery)
{
    pthread_mutex_lock(&delivery->lock);
    struct delivery_counters counters = delivery->counters;
    pthread_mutex_unlock(&delivery->lock);
    return counters;
}
