/* The frames that a publisher sends. */
#include "base/memory.h"
#include "publish/program_source.h"
#include "publish/session.h"
#include "stream/run_data.h"
#include "stream/run_driving.h"

/* Twice what the library's queue for a recording can hold. */
enum { MOST_LEASES = 1 << 17 };

/* Takes `given` over, which is NULL if the program said nothing. */
static void inherit(struct session *session, const char *name, json_t *given)
{
    if (run_inherit(session->stream, name, given ? given : json_null()) && given)
        session_tell_inherited(session, name, given);
    json_decref(given);
}

/* What show() was given counts as the default of the parameter that a viewer can overrule it with.
 */
static void inherit_look(struct session *session, const struct wire_frame *wire)
{
    const double *range = wire->range;
    inherit(session, "display.range",
            range[0] != range[1] ? json_pack("[ff]", range[0], range[1]) : NULL);
    inherit(session, "data.layout", wire->layout[0] ? json_string(wire->layout) : NULL);
    inherit(session, "data.missing", wire->missing[0] ? json_string(wire->missing) : NULL);
}

/* A run's first frame is drawn even if nobody watches. Any guess or failure then reaches the
 * program's terminal, even if it shows one frame and exits. */
static void draw_first_frame(struct session *session)
{
    session->has_shown = true;
    feedback_follow_pointer(session->feedback);
    session->state.flags |= WIRE_DRAWING_FIRST_FRAME;
    stream_await_frame(session->stream, feedback_await(session->feedback));
}

/* Takes `frame` over. */
static void offer(struct session *session, struct frame *frame)
{
    frame_unref(session->newest);
    session->newest = frame;
    if (!frame->is_flushed)
        program_source_offer(run_source(session->stream), frame_ref(frame));
    run_offer_frame(session->stream, frame, session->sequence);
}

static void show(struct session *session, const struct wire_frame *wire)
{
    if (wire->flags & WIRE_OBEYS_PAUSE && !session->obeys_pause) {
        session->obeys_pause = true;
        run_obey_pause(session->stream);
    }
    if (!session->has_shown) {
        if (wire->kind == WIRE_PICTURE)
            inherit_look(session, wire);
        run_note_first_frame(session->stream);
    }
    session->sequence = (int64_t)MIN(wire->sequence, INT64_MAX / 2);
    offer(session, composition_frame(&session->composition));
    if (wire->kind == WIRE_PICTURE)
        run_note_picture(session->stream, &wire->drawn_for);
    if (!session->has_shown)
        draw_first_frame(session);
    waker_wake(engine_waker(session->options->engine));
    if (!session->has_hidden_layers && composition_hides_layers(&session->composition)) {
        session->has_hidden_layers = true;
        session_notify(session, WIRE_SAY_ONCE,
                       "a picture hides the layers until one of them is given again. To see both, "
                       "give the picture a camera and a depth, or a stream of its own");
    }
}

static bool take(struct session *session, struct published_frame *published, struct error *error)
{
    if (!session_find_regions(session, published, error))
        return false;
    bool is_unmapped = published->is_on_gpu && !published->regions[WIRE_BY_GPU];
    leases_begin(session->leases, (struct wire_release){published->wire.sequence, is_unmapped},
                 published->regions);
    if (is_unmapped) /* it will come again, through the host */
        return true;
    struct wire_frame wire = published->wire;
    if (!published_frame_open(published, error) ||
        !composition_update(&session->composition, published, error))
        return false;
    show(session, &wire);
    return true;
}

bool session_take_frame(struct session *session, const struct wire_message *message,
                        struct error *error)
{
    if (message->size < sizeof message->frame)
        return FAIL(error, ERROR_BAD_REQUEST, "a frame is cut short");
    if (leases_count(session->leases) >= MOST_LEASES)
        return FAIL(error, ERROR_LIMIT, "at most %d frames may be under way", MOST_LEASES);
    struct published_frame published = {message->frame, .is_borrowed = true};
    bool ok = take(session, &published, error);
    published_frame_release(&published);
    return ok;
}

void session_take_flush(struct session *session, bool is_last)
{
    session->is_leaving = is_last;
    if (!session->newest || session->newest->is_flushed)
        return;
    struct frame *frame = frame_copy(session->newest);
    frame->is_flushed = true;
    offer(session, frame);
}
