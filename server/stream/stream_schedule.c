/* When a stream needs a turn on the render thread, and what that turn will do. */
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "sources/posted.h"
#include "stream/stream_private.h"

/* Of streams whose programs have ended, the newest keep their stored frames. */
enum { ENDED_WITH_HISTORY = 4 };

/* A picture that has not changed for this long is drawn in full. */
#define DRAFT_REST (150 * MILLISECOND)

/* What speaks for rendering a frame. */
struct reasons {
    bool is_urgent; /* watched or not */
    bool is_stale;  /* parameters or data have changed */
    bool is_moving;
    bool leaves_news;
};

/* With the lock held. A pause holds the picture of a source that does not pause by itself. */
static bool takes_news(const struct stream *stream)
{
    const struct run *run = &stream->shared.run;
    return !controls_is_paused(&stream->shared.controls) || stream->rendering.steps_owed > 0 ||
           stream->feed == FEED_POSTS ||
           (stream->feed == FEED_PROGRAM &&
            (run->obeys_pause || !run->has_shown || run->ended_at || run->expected.has_come));
}

/* With the lock held. While an old frame is on show, a program's new ones reach history without a
 * turn. The passes may still have the old one's slot, and the program cannot spare another. */
static bool leaves_news(const struct stream *stream)
{
    const struct run *run = &stream->shared.run;
    return stream->feed == FEED_PROGRAM && run->has_shown && !run->ended_at &&
           controls_stays_back(&stream->shared.controls);
}

/* With the lock held. One frame tells a stream's size, range and errors before anyone has looked.
 */
static bool wants_preview(const struct stream *stream, bool has_news)
{
    const struct run *run = &stream->shared.run;
    if (stream->feed == FEED_PROGRAM)
        return run->has_sent && !run->has_shown && has_news;
    return !stream->rendering.has_rendered && !stream->is_lazy &&
           !(stream->rendering.renderer.chain->uses & USES_TIME) &&
           (stream->shared.is_dirty || has_news);
}

/* With the lock held. */
static struct reasons find_reasons(const struct stream *stream)
{
    const struct shared *shared = &stream->shared;
    const struct chain *chain = stream->rendering.renderer.chain;
    if (!chain)
        return (struct reasons){0};
    struct reasons reasons = {.leaves_news = leaves_news(stream)};
    bool has_news = takes_news(stream) && !reasons.leaves_news && chain_has_news(chain);
    bool is_pressed = shared->controls.frames_owed > 0 || controls_looks_back(&shared->controls) ||
                      (stream->rendering.steps_owed > 0 && has_news);
    bool is_held = history_holds_frame(&stream->rendering.renderer.history);
    reasons.is_stale = shared->is_dirty || has_news;
    reasons.is_moving = (chain->uses & USES_TIME) && !controls_is_paused(&shared->controls) &&
                        !is_held && !shared->status.run_error.code;
    reasons.is_urgent = shared->wants_frame || wants_preview(stream, has_news) ||
                        (is_pressed && !stream->common->options.is_offline);
    return reasons;
}

/* With the lock held. Frames go on during a reload. An answer includes every update so far, so it
 * waits for the frame of the last event. */
static bool is_servable(const struct stream *stream, const struct request *request)
{
    bool is_loading = stream->loading.is_wanted || stream->loading.is_loading;
    if (request->kind == REQUEST_LOADED || !stream->rendering.renderer.chain)
        return !is_loading;
    if (request->inspection.wants_new_frame && stream->shared.run.expected.until)
        return false;
    return stream->shared.controls.frames_owed <= 1;
}

static bool has_servable_request(const struct stream *stream)
{
    const struct request *request;
    TAILQ_FOREACH (request, &stream->shared.requests, link)
        if (is_servable(stream, request))
            return true;
    return false;
}

/* When a picture that was drawn coarsely should be drawn in full. */
static int64_t redraw_due(const struct rendering *rendering)
{
    bool is_draft = rendering->renderer.data && chain_has_draft(rendering->renderer.chain);
    return is_draft ? MAX(rendering->rendered_at + DRAFT_REST, rendering->next_frame_at) : NEVER;
}

int64_t stream_due(struct stream *stream)
{
    const struct rendering *rendering = &stream->rendering;
    bool is_wanted = delivery_is_wanted(stream->delivery, rendering->next_frame_at);
    if (rendering->turn.is_waiting)
        return 0;
    pthread_mutex_lock(&stream->lock);
    int64_t picture_deadline = run_picture_deadline(stream);
    struct reasons reasons = find_reasons(stream);
    bool is_asked = has_servable_request(stream);
    is_wanted |= stream_records_turns(stream);
    pthread_mutex_unlock(&stream->lock);
    if (is_asked || reasons.is_urgent)
        return 0;
    bool changes = reasons.is_stale || reasons.is_moving;
    int64_t due = !is_wanted ? NEVER : changes ? rendering->next_frame_at : redraw_due(rendering);
    due = MIN(due, picture_deadline);
    if (!rendering->renderer.data)
        return due;
    int64_t report_at = rendering->is_report_owed ? rendering->next_report_at : NEVER;
    return delivery_due(stream->delivery, MIN(due, report_at));
}

/* With the lock held. Each posted image gets a frame of its own, and so does each offline request.
 */
static void take_requests(struct stream *stream)
{
    struct requests *queued = &stream->shared.requests, *taken = &stream->rendering.turn.requests;
    for (struct request *request = TAILQ_FIRST(queued), *next; request; request = next) {
        next = TAILQ_NEXT(request, link);
        bool needs_own_frame = request->kind == REQUEST_POST || stream->common->options.is_offline;
        if (needs_own_frame && !TAILQ_EMPTY(taken))
            return;
        if (!is_servable(stream, request))
            continue;
        TAILQ_REMOVE(queued, request, link);
        TAILQ_INSERT_TAIL(taken, request, link);
        stream->shared.request_count--;
    }
}

/* With the lock held. A request comes here again if its turn was given up. */
static void feed(struct stream *stream, struct request *request)
{
    if (!request->frame)
        return;
    posted_feed(stream->given->pass, request->frame);
    request->frame = NULL;
    stream_keep(stream, &request->kept);
}

/* With the lock held. Prepares the chain for a request, and tells whether that calls for a frame.
 */
static bool prepare_for(struct stream *stream, struct request *request, struct reasons reasons)
{
    struct renderer *renderer = &stream->rendering.renderer;
    bool is_behind = !renderer->data || reasons.is_stale || stream->common->options.is_offline;
    switch (request->kind) {
    case REQUEST_LOADED:
        return false;
    case REQUEST_PARAMS:
        return reasons.is_stale;
    case REQUEST_POST:
        feed(stream, request);
        return true;
    case REQUEST_INSPECTION:
        return renderer_ask_for(renderer, request->inspection.pass) || is_behind ||
               (reasons.is_moving && request->inspection.wants_new_frame);
    default:
        return is_behind || reasons.is_moving;
    }
}

static void schedule_next_frame(struct rendering *rendering, double fps, int64_t now)
{
    int64_t interval = fps > 0 ? (int64_t)(SECOND / fps) : 0;
    /* Keeping to the grid makes up for late wake-ups; after a gap, the grid starts anew. */
    bool is_on_grid = now >= rendering->next_frame_at && now < rendering->next_frame_at + interval;
    rendering->next_frame_at = (is_on_grid ? rendering->next_frame_at : now) + interval;
}

/* With the lock held. */
static void take_settings(struct stream *stream, int64_t now)
{
    struct rendering *rendering = &stream->rendering;
    struct settings *settings = &rendering->renderer.settings;
    rendering->turn.has_events = controls_take(&stream->shared.controls, settings);
    stream->shared.is_dirty = rendering->turn.has_events;
    stream->shared.wants_frame = false;
    rendering->steps_owed = settings->is_paused ? rendering->steps_owed + settings->steps : 0;
    rendering->is_report_owed = true;
    schedule_next_frame(rendering, stream->common->options.fps, now);
}

void stream_plan_turn(struct stream *stream, int64_t now)
{
    struct rendering *rendering = &stream->rendering;
    struct turn *turn = &rendering->turn;
    bool is_wanted = delivery_is_wanted(stream->delivery, now) && now >= rendering->next_frame_at;
    /* With nobody watching, the last picture may be old, and a pause should hold the present. */
    bool catches_up =
        !rendering->renderer.settings.is_paused && !delivery_is_watched(stream->delivery);
    pthread_mutex_lock(&stream->lock);
    is_wanted |= stream_records_turns(stream) && now >= rendering->next_frame_at;
    take_requests(stream);
    struct reasons reasons = find_reasons(stream);
    turn->renders = reasons.is_urgent || (is_wanted && (reasons.is_stale || reasons.is_moving));
    bool is_final = !turn->renders && is_wanted && redraw_due(rendering) <= now;
    struct request *request;
    TAILQ_FOREACH (request, &turn->requests, link) {
        turn->renders |= rendering->renderer.chain && prepare_for(stream, request, reasons);
        is_final |= request->kind == REQUEST_INSPECTION && request->inspection.wants_new_frame;
    }
    turn->renders |= is_final && redraw_due(rendering) != NEVER;
    if (turn->renders)
        take_settings(stream, now);
    turn->options = (struct render_options){
        .takes_news = (catches_up || takes_news(stream)) && !reasons.leaves_news &&
                      (!turn->options.repeats || stream->feed == FEED_POSTS),
        .repeats = turn->options.repeats,
        .may_draft = !is_final && !stream->common->options.is_offline,
        .reports = rendering->is_report_owed && now >= rendering->next_report_at,
    };
    stream->shared.run.expected.has_come &= !(turn->renders && turn->options.takes_news);
    pthread_mutex_unlock(&stream->lock);
}

void stream_free_idle(struct stream *stream)
{
    struct rendering *rendering = &stream->rendering;
    if (stream->feed != FEED_PROGRAM || !rendering->renderer.chain || rendering->is_trimmed ||
        delivery_viewer_count(stream->delivery) > 0 || delivery_is_watched(stream->delivery))
        return;
    pthread_mutex_lock(&stream->lock);
    const struct run *run = &stream->shared.run;
    bool has_ended = run->ended_at;
    bool trims = has_ended && stream->common->runs_ended - run->end_number >= ENDED_WITH_HISTORY;
    stream->shared.is_dirty |= trims;
    pthread_mutex_unlock(&stream->lock);
    if (trims)
        renderer_trim(&rendering->renderer);
    struct error error;
    if (has_ended && !rendering->is_parked && !renderer_park(&rendering->renderer, &error))
        log_warn("%s: cannot move its frames off the GPU: %s", stream->name, error.message);
    rendering->is_parked = has_ended;
    rendering->is_trimmed = trims;
    rendering->is_report_owed &= !has_ended;
}
