#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "sinks/recorder/state.h"

#define OPEN_PATIENCE (2 * SECOND)
#define NOTICE_INTERVAL (10 * SECOND)

enum {
    MOST_QUEUED_BYTES = 512 << 20,
    LEAST_QUEUED_FRAMES = 2,   /* whatever their size */
    BYTES_PER_FRAME = 8 << 10, /* beside its arrays */
};

static const struct error too_slow = {ERROR_BUSY, "frames come faster than they can be written"};
static const struct error not_received = {ERROR_BUSY,
                                          "the server did not keep up, or was not running"};

void recorder_free(struct recorder *recorder)
{
    curves_view_release(&recorder->last_view);
    json_decref(recorder->last_versions);
    free(recorder->folder);
    free(recorder->run);
    free(recorder);
}

struct recorder *recorder_open(const char *folder, const char *run, struct error *error)
{
    struct recorder *recorder = NEW(struct recorder);
    *recorder = (struct recorder){
        .folder = text_format("%s", folder),
        .run = run ? text_format("%s", run) : NULL,
        .work = BELL_INITIALIZER,
        .opened = BELL_INITIALIZER,
        .waker_lock = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .queue = TAILQ_HEAD_INITIALIZER(recorder->queue),
        .trouble = not_received,
    };
    if (!recorder_start(recorder, error)) {
        recorder_free(recorder);
        return NULL;
    }
    bell_wait(&recorder->opened, clock_now() + OPEN_PATIENCE);
    pthread_mutex_lock(&recorder->lock);
    bool has_failed = recorder->has_failed;
    if (has_failed)
        error_set(error, recorder->trouble.code, "cannot record: %s", recorder->trouble.message);
    recorder->is_trouble_new &= !has_failed;
    pthread_mutex_unlock(&recorder->lock);
    if (has_failed)
        recorder_close(recorder);
    return has_failed ? NULL : recorder;
}

void recorder_attach(struct recorder *recorder, struct curves *curves, struct waker waker)
{
    pthread_mutex_lock(&recorder->waker_lock);
    recorder->waker = waker;
    pthread_mutex_unlock(&recorder->waker_lock);
    pthread_mutex_lock(&recorder->lock);
    recorder->curves = curves_ref(curves);
    pthread_mutex_unlock(&recorder->lock);
    bell_ring(&recorder->work);
}

void recorder_close(struct recorder *recorder)
{
    if (!recorder)
        return;
    pthread_mutex_lock(&recorder->waker_lock);
    recorder->waker = (struct waker){0};
    pthread_mutex_unlock(&recorder->waker_lock);
    pthread_mutex_lock(&recorder->lock);
    if (recorder->curves)
        recorder->last_view = curves_view_own(recorder->curves);
    curves_unref(recorder->curves);
    recorder->curves = NULL;
    recorder->is_closed = true;
    recorders_finishing += recorder->has_folder;
    bell_ring(&recorder->work); /* before the thread can free it */
    pthread_mutex_unlock(&recorder->lock);
}

int64_t recorder_first_step(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    int64_t step = recorder->first_step;
    pthread_mutex_unlock(&recorder->lock);
    return step;
}

void recorder_note_trouble(struct recorder *recorder, const struct error *cause)
{
    if (recorder->has_failed)
        return;
    /* While writes fail, a full queue is no news. */
    if (cause->code == ERROR_BUSY && recorder->is_failing)
        return;
    recorder->is_failing = cause->code != ERROR_BUSY;
    recorder->is_trouble_new |= !(recorder->causes & 1u << cause->code);
    recorder->causes |= 1u << cause->code;
    recorder->trouble = *cause;
}

/* An array that the frame shares with the one before takes no more memory. */
static size_t count_new_bytes(const struct frame *frame, const json_t *last_versions,
                              json_t *versions)
{
    size_t bytes = BYTES_PER_FRAME;
    for (int i = 0; i < frame->count; i++) {
        struct parts parts = item_parts(frame->items[i]);
        for (int j = 0; j < parts.count; j++) {
            char version[32];
            text_print(version, sizeof version, "%" PRIu64, parts.items[j].array.version);
            json_object_set_new(versions, version, json_true());
            if (!json_object_get(last_versions, version))
                bytes += array_bytes(&parts.items[j].array);
        }
        parts_release(&parts);
    }
    return bytes;
}

/* With the lock held. */
static struct reservation *reserve(struct recorder *recorder, const struct frame *frame,
                                   int64_t number, json_t *settings)
{
    json_t *versions = json_object();
    size_t bytes = count_new_bytes(frame, recorder->last_versions, versions);
    if (recorder->has_failed || (recorder->queued_count >= LEAST_QUEUED_FRAMES &&
                                 recorder->queued_bytes + bytes > MOST_QUEUED_BYTES)) {
        json_decref(versions);
        recorder_note_trouble(recorder, &too_slow);
        return NULL;
    }
    json_decref(recorder->last_versions);
    recorder->last_versions = versions;
    struct reservation *reservation = NEW(struct reservation);
    *reservation = (struct reservation){
        .recorder = recorder, .number = number, .settings = json_incref(settings), .bytes = bytes};
    TAILQ_INSERT_TAIL(&recorder->queue, reservation, link);
    recorder->queued_count++;
    recorder->queued_bytes += bytes;
    return reservation;
}

struct reservation *recorder_reserve(struct recorder *recorder, const struct frame *frame,
                                     int64_t number, json_t *settings)
{
    pthread_mutex_lock(&recorder->lock);
    if (recorder->has_folder && number > recorder->last_number + 1)
        recorder_note_trouble(recorder, &not_received);
    recorder->last_number = MAX(recorder->last_number, number);
    struct reservation *reservation =
        number > recorder->resumed_number ? reserve(recorder, frame, number, settings) : NULL;
    json_decref(settings);
    pthread_mutex_unlock(&recorder->lock);
    return reservation;
}

void recorder_fill(struct reservation *reservation, struct frame *frame)
{
    if (!reservation)
        return;
    struct recorder *recorder = reservation->recorder;
    pthread_mutex_lock(&recorder->lock);
    reservation->frame = frame_ref(frame);
    reservation->is_filled = true;
    bell_ring(&recorder->work); /* before the thread can free it */
    pthread_mutex_unlock(&recorder->lock);
}

/* With the lock held. */
static int64_t count_skipped(const struct recorder *recorder)
{
    return MAX(recorder->last_number - recorder->written - recorder->queued_count, 0);
}

bool recorder_is_idle(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    bool is_idle =
        recorder->has_failed ||
        (recorder->queued_count == 0 && recorder->settled_number == recorder->last_number &&
         recorder->settled_version == curves_version(recorder->curves));
    recorder->is_awaited |= !is_idle;
    pthread_mutex_unlock(&recorder->lock);
    if (!is_idle)
        bell_ring(&recorder->work);
    return is_idle;
}

char *recorder_take_notice(struct recorder *recorder, bool is_final)
{
    char *notice = NULL;
    pthread_mutex_lock(&recorder->lock);
    int64_t skipped = count_skipped(recorder), now = clock_now();
    bool is_due = is_final || now >= recorder->told_at + NOTICE_INTERVAL;
    /* Frames that it has not seen may be in the folder, until that has been read. */
    bool is_known = recorder->has_folder || recorder->causes;
    if (recorder->is_trouble_new ||
        (skipped > recorder->told_skipped && is_due && is_known && !recorder->has_failed)) {
        const char *cause = recorder->trouble.message;
        notice = recorder->has_failed ? text_format("Nothing is being recorded: %s.", cause)
                 : skipped == 0 ? text_format("The recording lacks the newest samples: %s.", cause)
                                : text_format("The recording has skipped %" PRId64 " frame%s: %s.",
                                              skipped, skipped == 1 ? "" : "s", cause);
        recorder->is_trouble_new = false;
        recorder->told_skipped = skipped;
        recorder->told_at = now;
    }
    pthread_mutex_unlock(&recorder->lock);
    return notice;
}

struct recorder_counts recorder_count(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    struct recorder_counts counts = {recorder->written, count_skipped(recorder)};
    pthread_mutex_unlock(&recorder->lock);
    return counts;
}
