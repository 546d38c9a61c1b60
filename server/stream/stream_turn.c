/* The render thread's work on one stream: when it is due, and what is done before and after the
 * wait. */
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "sources/posted.h"
#include "stream/state.h"

#define REPORT_INTERVAL (250 * MILLISECOND)

/* What speaks for rendering a frame. */
struct reasons {
    bool is_urgent; /* watched or not */
    bool is_stale;  /* parameters or data have changed */
    bool is_moving;
    bool takes_news;
};

/* With the lock held. */
static struct reasons find_reasons(struct stream *stream)
{
    const struct chain *chain = stream->frame.chain;
    bool is_paused = controls_is_paused(&stream->controls);
    bool is_animated = chain->uses & USES_TIME;
    /* A publisher pauses by itself, and what is posted is always taken. */
    struct reasons reasons = {.takes_news = !is_paused || stream->given || stream->may_take_one};
    reasons.is_stale = stream->is_dirty || (reasons.takes_news && chain_has_news(chain));
    reasons.is_moving = is_animated && !is_paused && !stream->run_error.code;
    /* One frame tells a still stream's size, range and errors before anyone has looked. */
    bool previews = !stream->has_rendered && !stream->is_lazy && !is_animated && reasons.is_stale;
    reasons.is_urgent =
        previews || (!stream->host->options.is_offline && controls_has_event(&stream->controls));
    return reasons;
}

static bool is_load_pending(const struct stream *stream)
{
    return stream->wants_load || stream->is_loading;
}

/* With the lock held. Frames go on during a reload, unless the old chain does not suit the data. */
static bool can_render(const struct stream *stream)
{
    return stream->frame.chain && !chain_needs_adapting(stream->frame.chain);
}

static bool is_servable(const struct stream *stream, const struct request *request)
{
    return !is_load_pending(stream) || (can_render(stream) && request->kind != REQUEST_LOADED);
}

static bool has_servable_request(const struct stream *stream)
{
    const struct request *request;
    TAILQ_FOREACH (request, &stream->requests, link)
        if (is_servable(stream, request))
            return true;
    return false;
}

int64_t stream_due(struct stream *stream)
{
    bool is_wanted = delivery_is_wanted(stream->delivery, stream->next_frame_at);
    pthread_mutex_lock(&stream->lock);
    struct reasons reasons = can_render(stream) ? find_reasons(stream) : (struct reasons){0};
    bool is_asked = has_servable_request(stream);
    pthread_mutex_unlock(&stream->lock);
    if (is_asked || reasons.is_urgent)
        return 0;
    int64_t due =
        is_wanted && (reasons.is_stale || reasons.is_moving) ? stream->next_frame_at : NEVER;
    if (!stream->frame.data)
        return due;
    int64_t report_at = stream->is_report_owed ? stream->next_report_at : NEVER;
    return delivery_due(stream->delivery, MIN(due, report_at));
}

/* With the lock held. Each posted image gets a frame of its own, and so does each offline request.
 */
static void take_requests(struct stream *stream)
{
    struct requests *taken = &stream->turn.requests;
    for (struct request *request = TAILQ_FIRST(&stream->requests), *next; request; request = next) {
        next = TAILQ_NEXT(request, link);
        bool needs_own_frame = request->kind == REQUEST_POST || stream->host->options.is_offline;
        if (needs_own_frame && !TAILQ_EMPTY(taken))
            return;
        if (!is_servable(stream, request))
            continue;
        TAILQ_REMOVE(&stream->requests, request, link);
        TAILQ_INSERT_TAIL(taken, request, link);
        stream->request_count--;
    }
}

/* Prepares the chain for a request, and tells whether that calls for a new frame. */
static bool prepare_for(struct stream *stream, struct request *request, struct reasons reasons)
{
    struct frame *frame = &stream->frame;
    struct wire output;
    struct error unknown_pass; /* reported when the request is served */
    if (request->kind == REQUEST_LOADED)
        return false;
    if (request->kind == REQUEST_POST) {
        if (request->bitmap.bytes)
            posted_feed(stream->given->pass, &request->bitmap, request->meaning);
        return true;
    }
    if (chain_find_output(frame->chain, request->snapshot.pass, &output, &unknown_pass) &&
        frame_ask_for(frame, output))
        return true;
    return !frame->data || reasons.is_stale || stream->host->options.is_offline ||
           (reasons.is_moving && request->kind != REQUEST_PROBE);
}

static void schedule_next_frame(struct stream *stream, int64_t now)
{
    double fps = stream->host->options.fps;
    int64_t interval = fps > 0 ? (int64_t)(SECOND / fps) : 0;
    /* Keeping to the grid makes up for late wake-ups; after a gap, the grid starts anew. */
    bool is_on_grid = now >= stream->next_frame_at && now < stream->next_frame_at + interval;
    stream->next_frame_at = (is_on_grid ? stream->next_frame_at : now) + interval;
}

/* With the lock held. */
static struct frame_options plan_turn(struct stream *stream, bool is_wanted, int64_t now)
{
    struct turn *turn = &stream->turn;
    struct reasons reasons = find_reasons(stream);
    turn->renders = reasons.is_urgent || (is_wanted && (reasons.is_stale || reasons.is_moving) &&
                                          now >= stream->next_frame_at);
    struct request *request;
    TAILQ_FOREACH (request, &turn->requests, link)
        turn->renders |= prepare_for(stream, request, reasons);
    if (turn->renders) {
        stream->is_dirty = controls_take(&stream->controls, &stream->frame.settings);
        schedule_next_frame(stream, now);
        stream->may_take_one |= stream->frame.settings.steps;
        reasons.takes_news |= stream->may_take_one;
        stream->may_take_one &= !chain_has_news(stream->frame.chain);
        stream->is_report_owed = true;
    }
    turn->reports = stream->is_report_owed && now >= stream->next_report_at;
    return (struct frame_options){.takes_news = reasons.takes_news,
                                  .is_timed = turn->reports,
                                  .wants_histogram = turn->reports};
}

static bool queue_picture(struct stream *stream, int64_t now, struct error *error)
{
    struct turn *turn = &stream->turn;
    struct frame *frame = &stream->frame;
    if (!frame->display)
        frame->display = display_create(frame->gpu);
    if (turn->renders && !frame_store(frame, error))
        return false;
    if (!frame->data || stream->host->options.is_offline)
        return true;
    bool delivers = turn->renders || delivery_due(stream->delivery, NEVER) <= now;
    turn->displays = turn->renders || turn->reports || (delivers && !frame->picture.image);
    if (turn->displays && !frame_display(frame, turn->options, error))
        return false;
    turn->delivers = delivers && delivery_submit(stream->delivery, &frame->picture, error);
    return turn->delivers == delivers;
}

struct image *stream_begin_turn(struct stream *stream, int64_t now)
{
    struct turn *turn = &stream->turn;
    bool is_wanted = delivery_is_wanted(stream->delivery, now);
    turn->renders = turn->displays = turn->delivers = turn->reports = false;
    TAILQ_INIT(&turn->requests);
    pthread_mutex_lock(&stream->lock);
    take_requests(stream);
    turn->is_able = can_render(stream);
    if (turn->is_able)
        turn->options = plan_turn(stream, is_wanted, now);
    pthread_mutex_unlock(&stream->lock);
    turn->ok = !turn->renders || frame_run(&stream->frame, turn->options, &turn->error);
    return turn->renders ? stream->frame.live : NULL;
}

void stream_continue_turn(struct stream *stream)
{
    struct turn *turn = &stream->turn;
    if (turn->ok && turn->is_able)
        turn->ok = queue_picture(stream, clock_now(), &turn->error);
}

/* With the lock held. A failure that repeats with each frame is told once per revision. */
static void note_failure(struct stream *stream, const struct error *error)
{
    bool is_new = !stream->run_error.code || strcmp(stream->run_error.message, error->message) != 0;
    bool answers_update = stream->failed_revision != stream->frame.settings.revision;
    stream->run_error = *error;
    stream->failed_revision = stream->frame.settings.revision;
    if (is_new && error->code != ERROR_UNAVAILABLE)
        log_error("%s: %s", stream->name, error->message);
    if (answers_update || (is_new && error->code != ERROR_UNAVAILABLE))
        stream_announce_error(stream, error);
    if (is_new)
        stream_announce_stats(stream);
}

/* With the lock held. */
static void note_success(struct stream *stream)
{
    struct frame *frame = &stream->frame;
    bool had_failed = stream->run_error.code;
    stream->run_error.code = ERROR_NONE;
    stream->has_rendered = true;
    if (stream->turn.displays) {
        double range[2];
        display_range(frame->display, range);
        controls_follow(&stream->controls, range, frame->picture.image->shape);
    }
    stream->data_shape = frame->data->shape;
    bool reports = stream->turn.reports && stream->turn.displays;
    if (reports) {
        json_object_clear(stream->report);
        frame_report(frame, stream->report);
    }
    if (reports || had_failed)
        stream_announce_stats(stream);
}

/* With the lock held. The requests wait for the chain that suits the data. */
static void adapt(struct stream *stream)
{
    struct requests *taken = &stream->turn.requests;
    for (struct request *request; (request = TAILQ_LAST(taken, requests));) {
        TAILQ_REMOVE(taken, request, link);
        TAILQ_INSERT_HEAD(&stream->requests, request, link);
        stream->request_count++;
    }
    stream->wants_load = true;
    waker_wake(stream->host->loaders);
}

static void serve(struct stream *stream, struct request *request)
{
    /* Only this thread writes the errors. */
    bool blames_load = request->kind == REQUEST_LOADED || !can_render(stream);
    const struct error *error = blames_load ? &stream->load_error : &stream->run_error;
    if (error->code) {
        request_answer(request, (struct answer){.error = error});
    } else if (request->kind == REQUEST_SNAPSHOT) {
        request_serve_snapshot(request, &stream->frame, &stream->host->tools);
    } else if (request->kind == REQUEST_PROBE) {
        request_serve_probe(request, &stream->frame, &stream->host->tools);
    } else {
        json_t *summary = stream_summary(stream);
        request_answer(request, (struct answer){.message = summary});
        json_decref(summary);
    }
}

void stream_end_turn(struct stream *stream, const struct error *wait_error)
{
    struct turn *turn = &stream->turn;
    struct frame *frame = &stream->frame;
    if (turn->renders)
        chain_finish(frame->chain);
    if (turn->delivers)
        turn->ok = delivery_collect(stream->delivery, &turn->error);
    if (wait_error || !turn->ok)
        frame_forget(frame);
    if (turn->reports) {
        stream->is_report_owed = false;
        stream->next_report_at = clock_now() + REPORT_INTERVAL;
    }

    pthread_mutex_lock(&stream->lock);
    if (turn->renders && !can_render(stream))
        adapt(stream);
    else if (wait_error || !turn->ok)
        note_failure(stream, wait_error ? wait_error : &turn->error);
    else if (frame->data)
        note_success(stream);
    pthread_mutex_unlock(&stream->lock);

    for (struct request *request; (request = TAILQ_FIRST(&turn->requests));) {
        TAILQ_REMOVE(&turn->requests, request, link);
        serve(stream, request);
    }
}

void stream_refuse_requests(struct stream *stream, const struct error *error)
{
    for (struct request *request; (request = TAILQ_FIRST(&stream->requests));) {
        TAILQ_REMOVE(&stream->requests, request, link);
        request_answer(request, (struct answer){.error = error});
    }
}
