/* The curves that a publisher sends. */
#include <string.h>

#include "base/memory.h"
#include "data/curves.h"
#include "publish/session.h"
#include "stream/run_data.h"

static_assert((int)WIRE_MOST_CURVES <= CURVES_MAX_COUNT && WIRE_STEP_LIMIT <= CURVE_MAX_STEP,
              "the store takes every curve and step of the wire");

bool session_take_curve(struct session *session, const struct wire_message *message,
                        struct error *error)
{
    uint32_t index = message->header.argument;
    if (index != json_array_size(session->curve_names) || index >= WIRE_MOST_CURVES)
        return FAIL(error, ERROR_BAD_REQUEST, "curves are numbered in order, from 0 to %d",
                    WIRE_MOST_CURVES - 1);
    if (!*message->text || message->size >= CURVE_NAME_SIZE ||
        json_array_append_new(session->curve_names, json_string(message->text)) != 0)
        return FAIL(error, ERROR_BAD_REQUEST, "a curve's name has 1 to %d bytes of UTF-8",
                    CURVE_NAME_SIZE - 1);
    return true;
}

bool session_take_samples(struct session *session, const struct wire_message *message,
                          struct error *error)
{
    for (size_t i = 0; i < message->size / sizeof *message->samples; i++) {
        int64_t place = message->samples[i].place, index = place & (WIRE_MOST_CURVES - 1);
        struct sample sample = {(place - index) / WIRE_MOST_CURVES, message->samples[i].value};
        const char *name = json_string_value(json_array_get(session->curve_names, index));
        if (!name)
            return FAIL(error, ERROR_BAD_REQUEST, "there is no curve %d", (int)index);
        if (!curves_append(stream_curves(session->stream), name, &sample, 1, error) &&
            !session->has_lost_samples) {
            session->has_lost_samples = true;
            session_notify(session, WIRE_SAY_ONCE, "%s", error->message);
        }
    }
    run_note_samples(session->stream);
    return true;
}
