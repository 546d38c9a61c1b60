/* The recorder's thread takes turns at one frame and at a little of the curves. */
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "sinks/recorder/curve_writer.h"
#include "sinks/recorder/frame_writer.h"
#include "sinks/recorder/state.h"

#define CURVE_INTERVAL (500 * MILLISECOND)
#define EXIT_PATIENCE (8 * SECOND)

struct writing {
    struct recorder *recorder;
    struct folder folder;
    struct frame_writer frames;
    struct curve_writer curves;
    bool has_read_earlier, has_linked_earlier;
    struct curves_view view; /* that is being written; zeros between two */
    int64_t next_view_at;
};

atomic_int recorders_finishing;

/* For recorders_finish(). */
static atomic_int thread_count;
static struct bell progress = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};

static void wake_stream(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->waker_lock);
    if (recorder->waker.wake)
        waker_wake(recorder->waker);
    pthread_mutex_unlock(&recorder->waker_lock);
}

static void open_folder(struct writing *writing)
{
    struct recorder *recorder = writing->recorder;
    struct error error;
    bool ok = folder_open(&writing->folder, recorder->folder, &recorders_finishing, &error) &&
              frame_writer_open(&writing->frames, &writing->folder, recorder->run, &error) &&
              curve_writer_open(&writing->curves, &writing->folder, recorder->run, &error);
    pthread_mutex_lock(&recorder->lock);
    recorder->first_step = MAX(writing->frames.next_step, writing->curves.next_step);
    recorder->resumed_number = recorder->settled_number = writing->frames.shown;
    recorder->last_number = MAX(recorder->last_number, writing->frames.shown);
    recorder->written = writing->frames.written;
    if (!ok)
        recorder_note_trouble(recorder, &error);
    recorder->has_failed = !ok;
    recorder->has_folder = ok;
    recorders_finishing += ok && recorder->is_closed;
    pthread_mutex_unlock(&recorder->lock);
    bell_ring(&recorder->opened);
}

static struct reservation *peek_frame(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    struct reservation *queued = TAILQ_FIRST(&recorder->queue);
    bool is_ready = queued && queued->is_filled;
    pthread_mutex_unlock(&recorder->lock);
    return is_ready ? queued : NULL;
}

static bool write_frame(struct writing *writing, const struct reservation *queued,
                        struct error *error)
{
    if (writing->recorder->has_failed || queued->number <= writing->recorder->resumed_number)
        return true; /* it was queued while the folder was being opened */
    if (!queued->frame)
        return FAIL(error, ERROR_OUT_OF_MEMORY, "a frame could not be copied to host memory");
    return frame_writer_write(&writing->frames, queued->frame, queued->number, queued->settings,
                              error);
}

/* Returns whether there was one. */
static bool handle_frame(struct writing *writing)
{
    struct recorder *recorder = writing->recorder;
    struct reservation *queued = peek_frame(recorder);
    if (!queued)
        return false;
    struct error error;
    bool ok = write_frame(writing, queued, &error);

    pthread_mutex_lock(&recorder->lock);
    TAILQ_REMOVE(&recorder->queue, queued, link);
    recorder->queued_count--;
    recorder->queued_bytes -= queued->bytes;
    recorder->written = writing->frames.written;
    recorder->settled_number = MAX(recorder->settled_number, writing->frames.shown);
    recorder->is_failing &= !ok;
    if (!ok)
        recorder_note_trouble(recorder, &error);
    pthread_mutex_unlock(&recorder->lock);
    frame_unref(queued->frame);
    json_decref(queued->settings);
    free(queued);
    return true;
}

/* When a run ends, no later frame will count the last ones that were skipped. Returns whether there
 * were any. */
static bool handle_last_skips(struct writing *writing)
{
    struct recorder *recorder = writing->recorder;
    pthread_mutex_lock(&recorder->lock);
    int64_t number = recorder->last_number;
    bool is_due = (recorder->is_awaited || recorder->is_closed) && recorder->queued_count == 0 &&
                  recorder->settled_number < number;
    pthread_mutex_unlock(&recorder->lock);
    if (!is_due)
        return false;
    struct error error;
    if (!frame_writer_skip(&writing->frames, number, &error))
        log_warn("the last frames that were skipped are not counted: %s", error.message);
    pthread_mutex_lock(&recorder->lock);
    recorder->settled_number = number;
    pthread_mutex_unlock(&recorder->lock);
    return true;
}

/* With the lock held. Returns whether there are samples to write now. */
static bool take_view(struct writing *writing)
{
    struct recorder *recorder = writing->recorder;
    if (recorder->is_closed) {
        writing->view = recorder->last_view;
        recorder->last_view = (struct curves_view){0};
        return writing->view.version;
    }
    if (!recorder->curves || (!recorder->is_awaited && clock_now() < writing->next_view_at))
        return false;
    if (!writing->has_linked_earlier)
        curves_link(recorder->curves, CURVES_RECORDED, writing->curves.earlier);
    writing->has_linked_earlier = true;
    bool is_due = clock_now() >= writing->next_view_at;
    if (!is_due && recorder->settled_version == curves_version(recorder->curves))
        return false;
    writing->view = curves_view_own(recorder->curves);
    writing->next_view_at = clock_now() + CURVE_INTERVAL;
    return true;
}

static bool read_earlier_curves(struct writing *writing)
{
    struct error error;
    if (curve_writer_read_earlier(&writing->curves, &writing->has_read_earlier, &error))
        return true;
    log_warn("some earlier curves are not shown: %s", error.message);
    return writing->has_read_earlier = true;
}

/* Returns whether it did anything. */
static bool handle_curves(struct writing *writing)
{
    struct recorder *recorder = writing->recorder;
    if (!writing->has_read_earlier)
        return read_earlier_curves(writing);
    pthread_mutex_lock(&recorder->lock);
    bool has_view = writing->view.version || take_view(writing);
    pthread_mutex_unlock(&recorder->lock);
    if (!has_view)
        return false;
    struct error error;
    bool is_done, ok = curve_writer_write(&writing->curves, &writing->view, &is_done, &error);
    if (ok && !is_done)
        return true;
    pthread_mutex_lock(&recorder->lock);
    recorder->settled_version = writing->view.version;
    if (!ok)
        recorder_note_trouble(recorder, &error);
    pthread_mutex_unlock(&recorder->lock);
    curves_view_release(&writing->view);
    return true;
}

/* Returns false once all is done. */
static bool take_turn(struct writing *writing)
{
    struct recorder *recorder = writing->recorder;
    pthread_mutex_lock(&recorder->lock);
    bool was_finished = recorder->is_closed && recorder->queued_count == 0;
    pthread_mutex_unlock(&recorder->lock);
    bool has_worked = handle_frame(writing);
    has_worked |= !recorder->has_failed && (handle_last_skips(writing) || handle_curves(writing));
    if (!has_worked) {
        pthread_mutex_lock(&recorder->lock);
        recorder->is_awaited = false;
        pthread_mutex_unlock(&recorder->lock);
    }
    wake_stream(recorder);
    if (has_worked)
        bell_ring(&progress);
    else if (!was_finished)
        bell_wait(&recorder->work, clock_now() + CURVE_INTERVAL);
    return has_worked || !was_finished;
}

static void *run_thread(void *context)
{
    struct recorder *recorder = context;
    struct writing writing = {recorder};
    open_folder(&writing);
    while (take_turn(&writing))
        continue;
    char *notice = recorder_take_notice(recorder, true);
    if (notice)
        log_warn("%s: %s", recorder->folder, notice);
    free(notice);
    curve_writer_close(&writing.curves);
    frame_writer_close(&writing.frames);
    folder_close(&writing.folder);
    recorders_finishing -= recorder->has_folder;
    recorder_free(recorder);
    thread_count--;
    bell_ring(&progress);
    return NULL;
}

bool recorder_start(struct recorder *recorder, struct error *error)
{
    pthread_t thread;
    thread_count++;
    int failure = pthread_create(&thread, NULL, run_thread, recorder);
    if (failure) {
        thread_count--;
        return FAIL(error, ERROR_SYSTEM, "cannot start a recorder: %s", strerror(failure));
    }
    pthread_detach(thread);
    return true;
}

void recorders_finish(void)
{
    while (thread_count > 0)
        if (bell_wait(&progress, clock_now() + EXIT_PATIENCE)) {
            log_warn("a recording lacks its last frames: the disk does not answer");
            return;
        }
}
