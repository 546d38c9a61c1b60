/* The render thread's rounds. */
#include <string.h>

#include "base/memory.h"
#include "base/workers.h"
#include "sinks/delivery/state.h"

enum { LAYER_LIFE = 5 * SECOND };

struct delivery *delivery_create(struct gpu *gpu, struct waker waker)
{
    struct delivery *delivery = NEW(struct delivery);
    delivery->waker = waker;
    delivery->layers.gpu = gpu;
    delivery->said_due = NEVER;
    pthread_mutex_init(&delivery->lock, NULL);
    return delivery;
}

/* Frees all that a stream with no viewers does not need. */
static void go_idle(struct delivery *delivery)
{
    layers_trim(&delivery->layers, NEVER);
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
    pthread_mutex_unlock(&delivery->lock);
    workers_drain();
    lanes_close_released(delivery);
    go_idle(delivery);
    sheet_free(delivery->sheet);
    pthread_mutex_destroy(&delivery->lock);
    free(delivery);
}

bool delivery_is_wanted(struct delivery *delivery, int64_t at)
{
    lanes_close_released(delivery);
    pthread_mutex_lock(&delivery->lock);
    int64_t now = delivery->said_at = clock_now();
    struct viewer *viewer = LIST_FIRST(&delivery->viewers);
    /* Guessing that there will be room spares the render thread a wake-up when there is. */
    while (viewer && at <= now && plan_ready_at(viewer, now) > now)
        viewer = LIST_NEXT(viewer, link);
    bool is_wanted = delivery->said_wanted = viewer;
    bool is_deserted = delivery->viewer_count == 0;
    if (is_deserted) {
        sheet_free(delivery->sheet);
        delivery->sheet = NULL;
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
    int64_t now = clock_now(), due = anyway;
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
    struct image *image = delivery->submitted.image;
    if (!delivery->changes)
        delivery->changes = changes_create(delivery->layers.gpu);
    /* Should this round fail, the next must not take its picture for one that it has seen. */
    delivery->compared = 0;
    return changes_submit(delivery->changes, image,
                          cut_picture(image->shape.width, image->shape.height, CUT_CELLS),
                          delivery->edition.stamp.version + 1, error);
}

bool delivery_submit(struct delivery *delivery, const struct picture *picture, struct error *error)
{
    int64_t now = delivery->submitted_at = clock_now();
    delivery->submitted = *picture;
    delivery->is_new = !delivery->compared || picture->image->version != delivery->compared;
    bitmap_release(&delivery->pixels);
    layers_trim(&delivery->layers, now - LAYER_LIFE);
    layers_begin(&delivery->layers);

    pthread_mutex_lock(&delivery->lock);
    if (delivery->is_new)
        timing_add(&delivery->counters.stages[STAGE_RENDER], clock_wall() - picture->rendered_at);
    bool takes_sheet = false, has_room = false;
    struct viewer *viewer;
    LIST_FOREACH (viewer, &delivery->viewers, link) {
        takes_sheet |= plan_round(viewer, now);
        has_room |= viewer->plan.has_room;
    }
    delivery->has_skipped = !has_room;
    pthread_mutex_unlock(&delivery->lock);
    if (!has_room)
        return true;

    const uint32_t *known = delivery->is_new ? NULL : &delivery->edition.stamp.version;
    if (delivery->is_new && !submit_comparison(delivery, error))
        return false;
    lanes_submit(delivery);
    return layers_submit(&delivery->layers, picture->image, delivery->changes, known, error) &&
           (!takes_sheet || image_download(picture->image, &delivery->pixels, error));
}

static struct edition next_edition(const struct delivery *delivery)
{
    const struct picture *picture = &delivery->submitted;
    struct edition edition = delivery->edition;
    edition.stamp.revision = picture->revision;
    edition.stamp.rendered_at = picture->rendered_at;
    memcpy(edition.stamp.shown, picture->shown, sizeof picture->shown);
    if (!delivery->is_new)
        return edition;
    edition.cells =
        cut_picture(picture->image->shape.width, picture->image->shape.height, CUT_CELLS);
    for (int i = 0; i < grid_count(edition.cells); i++) {
        edition.versions[i] = changes_versions(delivery->changes)[i];
        edition.stamp.version = MAX(edition.stamp.version, edition.versions[i]);
    }
    return edition;
}

static bool is_sheet_awaited(const struct delivery *delivery)
{
    struct viewer *viewer = LIST_FIRST(&delivery->viewers);
    while (viewer && !viewer->awaits_sheet)
        viewer = LIST_NEXT(viewer, link);
    return viewer;
}

static void note_change(struct delivery *delivery, const struct edition *edition, int64_t now)
{
    double changed = edition_pixels_since(edition, delivery->edition.stamp.version);
    bool is_busy = 2 * changed > edition->cells.width * edition->cells.height;
    bool was_moving = now < delivery->changed_at + REST_DELAY;
    delivery->busy_streak = !is_busy     ? 0
                            : was_moving ? MIN(delivery->busy_streak + 1, BUSY_STREAK)
                                         : 1;
    delivery->changed_at = now;
    delivery->counters.pictures++;
    if (delivery->draft && !is_sheet_awaited(delivery))
        delivery->draft->is_abandoned = true;
}

static void take_sheet(void *context, struct sheet *sheet)
{
    struct delivery *delivery = context;
    pthread_mutex_lock(&delivery->lock);
    struct viewer *viewer;
    LIST_FOREACH (viewer, &delivery->viewers, link) {
        if (sheet->error.code != ERROR_NONE && viewer_accepts(viewer, FRAME_PNG))
            viewer_fail(viewer, &sheet->error);
        else if (viewer->awaits_sheet && !sheet->is_abandoned)
            pack_sheet(viewer, sheet);
        viewer->awaits_sheet = false;
    }
    struct sheet *unused = sheet->is_abandoned ? sheet : delivery->sheet;
    if (!sheet->is_abandoned)
        delivery->sheet = sheet;
    delivery->draft = NULL;
    pthread_mutex_unlock(&delivery->lock);
    sheet_free(unused);
    delivery->waker.wake(delivery->waker.context);
}

/* A sheet was planned before anyone knew whether the picture had moved again. */
static bool is_sheet_needed(const struct delivery *delivery, bool has_changed)
{
    if (!delivery->pixels.bytes || delivery->draft || sheet_is_current(delivery, delivery->sheet))
        return false;
    struct viewer *viewer = LIST_FIRST(&delivery->viewers);
    while (viewer && viewer->plan.manner.codec != FRAME_PNG)
        viewer = LIST_NEXT(viewer, link);
    return viewer || !has_changed;
}

bool delivery_collect(struct delivery *delivery, struct error *error)
{
    if (delivery->has_skipped)
        return true;
    struct edition edition = next_edition(delivery);
    uint64_t encodes = 0;
    if (!layers_collect(&delivery->layers, edition.stamp.version, &encodes, error)) {
        go_idle(delivery); /* the layers may be ahead of the edition */
        return false;
    }
    delivery->compared = delivery->submitted.image->version;

    pthread_mutex_lock(&delivery->lock);
    int64_t now = clock_now();
    bool has_changed = edition.stamp.version != delivery->edition.stamp.version;
    if (has_changed)
        note_change(delivery, &edition, now);
    delivery->edition = edition;
    delivery->counters.jpeg_encodes += encodes;
    if (delivery->is_new)
        timing_add(&delivery->counters.stages[STAGE_ENCODE], now - delivery->submitted_at);
    if (is_sheet_needed(delivery, has_changed))
        delivery->draft =
            sheet_start(&edition, &delivery->pixels, delivery->sheet, take_sheet, delivery);
    struct viewer *viewer;
    LIST_FOREACH (viewer, &delivery->viewers, link)
        pack_round(viewer, now);
    pthread_mutex_unlock(&delivery->lock);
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
    pthread_mutex_unlock(&delivery->lock);
    return viewer;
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
