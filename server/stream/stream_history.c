/* A stream's history fills between its frames too: while nobody watches, and while an old frame is
 * on show. */
#include "base/clock.h"
#include "stream/stream_private.h"

/* After the time for a frame's own report, so that a live picture needs no others. */
#define REPORT_DELAY (150 * MILLISECOND)
#define REPORT_INTERVAL (100 * MILLISECOND)

void stream_collect_frames(struct stream *stream)
{
    struct rendering *rendering = &stream->rendering;
    struct history *history = &rendering->renderer.history;
    if (rendering->turn.is_waiting)
        return;
    bool is_watched = delivery_is_watched(stream->delivery);
    pthread_mutex_lock(&stream->lock);
    const struct controls *controls = &stream->shared.controls;
    bool is_offline = stream->common->options.is_offline;
    history->depth = is_offline ? 0 : (int)controls_own(controls, OWN_DEPTH)->number[0];
    history->counts_from_shown = is_watched && controls_is_paused(controls);
    pthread_mutex_unlock(&stream->lock);
    rendering->has_untold_frames |= history_collect(history, rendering->renderer.chain);
}

void stream_follow_position(struct stream *stream, bool tells_step)
{
    struct renderer *renderer = &stream->rendering.renderer;
    struct controls *controls = &stream->shared.controls;
    struct position position = history_position(&renderer->history, renderer->chain);
    if (controls_follow_position(controls, &position))
        stream_remember(stream);
    stream_announce_values(stream, controls_take_position(controls, tells_step || position.is_held),
                           NULL);
}

int64_t stream_tell_history(struct stream *stream, int64_t now)
{
    struct rendering *rendering = &stream->rendering;
    if (!rendering->has_untold_frames || !rendering->renderer.data)
        return NEVER;
    if (now < rendering->next_report_at + REPORT_DELAY)
        return rendering->next_report_at + REPORT_DELAY;
    rendering->has_untold_frames = false;
    rendering->next_report_at = now + REPORT_INTERVAL;
    pthread_mutex_lock(&stream->lock);
    stream_follow_position(stream, false);
    renderer_report_history(&rendering->renderer, stream->shared.status.report);
    stream_announce_stats(stream);
    pthread_mutex_unlock(&stream->lock);
    return NEVER;
}
