/* The render thread's work on one stream, before and after the wait. */
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "stream/stream_private.h"

#define REPORT_INTERVAL (250 * MILLISECOND)

bool stream_begin_turn(struct stream *stream, int64_t now, struct image **output)
{
    struct rendering *rendering = &stream->rendering;
    struct turn *turn = &rendering->turn;
    if (!turn->is_waiting) {
        stream_plan_turn(stream, now);
        turn->began_at = now;
        turn->displays = turn->delivers = false;
        rendering->is_parked = rendering->is_trimmed = false;
        if (turn->renders)
            renderer_start(&rendering->renderer, turn->options);
    }
    enum readiness readiness =
        turn->renders ? renderer_run(&rendering->renderer, &turn->error) : CHAIN_READY;
    turn->is_waiting = readiness == CHAIN_WAITING;
    turn->ok = readiness == CHAIN_READY;
    *output = turn->renders ? rendering->renderer.live : NULL;
    return !turn->is_waiting;
}

static bool queue_picture(struct stream *stream, int64_t now, struct error *error)
{
    struct turn *turn = &stream->rendering.turn;
    struct renderer *renderer = &stream->rendering.renderer;
    if (turn->renders && !renderer_store(renderer, error))
        return false;
    if (!renderer->data || stream->common->options.is_offline)
        return true;
    bool delivers = turn->renders || delivery_due(stream->delivery, NEVER) <= now;
    turn->displays =
        turn->renders || turn->options.reports || (delivers && !renderer->picture.image);
    if (turn->displays && !renderer_display(renderer, turn->options, error))
        return false;
    turn->delivers = delivers && delivery_submit(stream->delivery, &renderer->picture, error);
    return turn->delivers == delivers;
}

void stream_continue_turn(struct stream *stream)
{
    struct turn *turn = &stream->rendering.turn;
    if (turn->ok && turn->renders)
        stream_queue_record(stream);
    turn->ok = turn->ok && queue_picture(stream, clock_now(), &turn->error);
}

/* With the lock held. A failure that repeats with each frame is told once per revision. Waiting for
 * data is no failure. */
static void note_failure(struct stream *stream, const struct error *error)
{
    struct rendering *rendering = &stream->rendering;
    struct error *last = &stream->shared.status.run_error;
    bool is_new = !last->code || strcmp(last->message, error->message) != 0;
    bool follows_update = rendering->failed_revision != rendering->renderer.settings.revision;
    *last = *error;
    rendering->failed_revision = rendering->renderer.settings.revision;
    if (error->code != ERROR_UNAVAILABLE && is_new) {
        if (!stream->common->options.is_offline) /* where the command reports it */
            log_error("%s: %s", stream->name, error->message);
        stream_tell_program(stream, error->message);
    }
    if (error->code != ERROR_UNAVAILABLE && (is_new || follows_update))
        stream_announce_error(stream, error);
    if (is_new)
        stream_announce_stats(stream);
}

static struct pointer_space find_pointer_space(const struct renderer *renderer)
{
    struct pointer_space space = {.shown = renderer->data->shape};
    const struct node *slicer = chain_slicer(renderer->chain);
    const struct image *sliced = slicer ? slicer->instance->outputs[0] : NULL;
    if (sliced) {
        space.sliced = sliced->shape;
        space.slice = sliced->meaning.slice;
        space.tiles = sliced->meaning.tiles;
    }
    return space;
}

/* With the lock held. */
static void follow_frame(struct stream *stream)
{
    const struct renderer *renderer = &stream->rendering.renderer;
    struct status *status = &stream->shared.status;
    struct findings findings = {renderer->data->shape};
    if (stream->rendering.turn.displays) {
        findings.display = renderer->display;
        findings.picture = renderer->picture.image->shape;
    }
    bool has_new_size = !shape_equal(status->data_shape, findings.data);
    status->data_shape = findings.data;
    stream->shared.run.space = find_pointer_space(renderer);
    status->revision = renderer->settings.revision;
    if (controls_follow(&stream->shared.controls, &findings) ||
        (has_new_size && stream->shared.kept.bytes))
        stream_remember(stream);
}

/* With the lock held. */
static void note_success(struct stream *stream)
{
    struct rendering *rendering = &stream->rendering;
    struct status *status = &stream->shared.status;
    bool is_news = status->run_error.code || !rendering->has_rendered;
    status->run_error.code = ERROR_NONE;
    rendering->has_rendered = true;
    follow_frame(stream);
    bool reports = rendering->turn.options.reports && rendering->turn.displays;
    stream_follow_position(stream, reports);
    if (reports) {
        rendering->has_untold_frames = false;
        json_object_clear(status->report);
        renderer_report(&rendering->renderer, status->report);
    }
    if (reports || is_news)
        stream_announce_stats(stream);
}

static void note_outcome(struct stream *stream, const struct error *failure, bool took_news)
{
    struct rendering *rendering = &stream->rendering;
    pthread_mutex_lock(&stream->lock);
    stream->shared.run.has_shown |= took_news && stream->shared.run.has_sent;
    if (failure)
        note_failure(stream, failure);
    else if (rendering->renderer.data)
        note_success(stream);
    if (rendering->turn.renders) {
        stream_share_params(stream);
        stream_share_notices(stream);
        stream_share_curves(stream);
    }
    if (stream->shared.status.is_busy) {
        stream->shared.status.is_busy = false;
        stream_announce_stats(stream);
    }
    pthread_mutex_unlock(&stream->lock);
}

static void serve_inspection(struct stream *stream, struct request *request)
{
    struct inspected inspected;
    struct error error;
    if (!renderer_inspect(&stream->rendering.renderer, request->inspection.pass, &inspected,
                          &error)) {
        request_refuse(request, &error);
        return;
    }
    inspected.fixed_width = stream->common->options.width;
    inspected.fixed_height = stream->common->options.height;
    stream->rendering.renderer.seen_at = (double)clock_wall() / SECOND;
    request_show(request, &inspected);
}

static void serve(struct stream *stream, struct request *request)
{
    const struct status *status = &stream->shared.status; /* only this thread writes its errors */
    bool blames_load = request->kind == REQUEST_LOADED ||
                       (!stream->rendering.renderer.chain && status->load_error.code);
    const struct error *error = blames_load ? &status->load_error : &status->run_error;
    if (request->kind == REQUEST_PARAMS)
        request_answer(request, stream_values(stream));
    else if (error->code)
        request_refuse(request, error);
    else if (request->kind == REQUEST_INSPECTION)
        serve_inspection(stream, request);
    else
        request_answer(request, stream_summary(stream));
}

void stream_end_turn(struct stream *stream, const struct error *wait_error)
{
    struct rendering *rendering = &stream->rendering;
    struct turn *turn = &rendering->turn;
    bool took_news = turn->renders && rendering->renderer.chain->took_news;
    if (turn->renders) {
        chain_finish(rendering->renderer.chain);
        rendering->rendered_at = clock_now();
    }
    stream_finish_record(stream, !wait_error);
    if (took_news && rendering->steps_owed > 0)
        rendering->steps_owed--;
    if (turn->displays && turn->ok && !wait_error)
        renderer_annotate(&rendering->renderer);
    if (turn->delivers && delivery_is_watched(stream->delivery))
        rendering->renderer.seen_at = (double)clock_wall() / SECOND;
    if (turn->delivers)
        turn->ok = delivery_collect(stream->delivery, &turn->error);
    const struct error *failure = wait_error ? wait_error : turn->ok ? NULL : &turn->error;
    if (failure)
        renderer_forget(&rendering->renderer);
    if (turn->options.reports) {
        rendering->is_report_owed = false;
        rendering->next_report_at = clock_now() + REPORT_INTERVAL;
    }
    turn->options.repeats = false;
    note_outcome(stream, failure, took_news);
    for (struct request *request; (request = TAILQ_FIRST(&turn->requests));) {
        TAILQ_REMOVE(&turn->requests, request, link);
        serve(stream, request);
    }
}
