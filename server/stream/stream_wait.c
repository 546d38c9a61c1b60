/* A turn that waits for a pass's worker, which may be reading a file of many gigabytes. */
#include "base/clock.h"
#include "stream/stream_private.h"

/* Shorter waits run to their end, so that frames keep coming while a slider is dragged. */
#define PATIENCE (250 * MILLISECOND)

/* With the lock held. An event gets exactly one frame, so a turn that has one must go on. */
static bool is_superseded(const struct stream *stream)
{
    const struct rendering *rendering = &stream->rendering;
    return !rendering->turn.has_events &&
           (stream->loading.loaded ||
            stream->shared.controls.revision != rendering->renderer.settings.revision);
}

/* With the lock held. */
static void give_up(struct stream *stream)
{
    struct shared *shared = &stream->shared;
    struct turn *turn = &stream->rendering.turn;
    struct request *request;
    TAILQ_FOREACH (request, &turn->requests, link)
        shared->request_count++;
    TAILQ_CONCAT(&turn->requests, &shared->requests, link);
    TAILQ_CONCAT(&shared->requests, &turn->requests, link);
    shared->is_dirty = shared->wants_frame = true;
    turn->is_waiting = false;
    turn->options.repeats = true;
}

/* Returns how many it moved. */
static int take_param_requests(struct requests *from, struct requests *to)
{
    int count = 0;
    for (struct request *request = TAILQ_FIRST(from), *next; request; request = next) {
        next = TAILQ_NEXT(request, link);
        if (request->kind != REQUEST_PARAMS)
            continue;
        TAILQ_REMOVE(from, request, link);
        TAILQ_INSERT_TAIL(to, request, link);
        count++;
    }
    return count;
}

/* With the lock held. The parameters are known before the data is, so those who ask need not wait.
 */
static void report_wait(struct stream *stream, struct requests *answerable)
{
    struct shared *shared = &stream->shared;
    take_param_requests(&stream->rendering.turn.requests, answerable);
    shared->request_count -= take_param_requests(&shared->requests, answerable);
    stream_share_params(stream);
    if (!shared->status.is_busy) {
        shared->status.is_busy = true;
        stream_announce_stats(stream);
    }
}

int64_t stream_review_wait(struct stream *stream, int64_t now)
{
    struct turn *turn = &stream->rendering.turn;
    if (now < turn->began_at + PATIENCE)
        return turn->began_at + PATIENCE;
    struct requests answerable = TAILQ_HEAD_INITIALIZER(answerable);
    pthread_mutex_lock(&stream->lock);
    if (is_superseded(stream))
        give_up(stream);
    else
        report_wait(stream, &answerable);
    pthread_mutex_unlock(&stream->lock);
    for (struct request *request; (request = TAILQ_FIRST(&answerable));) {
        TAILQ_REMOVE(&answerable, request, link);
        request_answer(request, stream_values(stream));
    }
    if (turn->is_waiting)
        return NEVER;
    chain_finish(stream->rendering.renderer.chain);
    return 0;
}
