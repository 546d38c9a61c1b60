/* What a publisher is told. Its state is sent whole whenever it differs, so a program that reads
 * slowly, or not at all, costs no memory. */
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "proto/publish_socket.h"
#include "publish/session.h"
#include "sinks/delivery.h"

enum { MOST_MEMENTO_BYTES = WIRE_MOST_BYTES / 2 }; /* it must fit in a hello */

/* Any other failure shows as the end of the session, when it is next read. */
static bool send_message(struct session *session, enum wire_type type, const void *body,
                         size_t size)
{
    bool is_sent = wire_send(session->socket, type, 0, body, size, -1);
    session->is_full |= !is_sent && errno == EAGAIN;
    return is_sent;
}

static double number_for(const json_t *description, const struct feedback *feedback)
{
    const char *name = json_string_value(json_object_get(description, "name"));
    if (!name)
        return 0;
    const json_t *presses = json_object_get(feedback->presses, name);
    const json_t *value = presses ? presses : json_object_get(feedback->values, name);
    const json_t *options = json_object_get(description, "options");
    for (size_t i = 0; i < json_array_size(options); i++)
        if (json_equal(json_array_get(options, i), value))
            return (double)i;
    return json_is_true(value) ? 1 : json_number_value(value);
}

/* With the outlet locked. */
static void update_state(struct session *session)
{
    struct outlet *outlet = session->outlet;
    struct feedback *feedback = &outlet->feedback;
    struct wire_state *state = &session->state;
    /* The newest frame stays with the publisher too, which sends it again after a restart. */
    state->held = 0;
    for (int i = 0; i < WIRE_SLOTS; i++) {
        const struct blob *memory = session->slots[i].memory;
        state->held |= (unsigned)(i == session->newest_slot || (memory && blob_is_shared(memory)))
                       << i;
    }
    state->flags = (state->flags & ~WIRE_PAUSED) | (outlet->is_paused ? WIRE_PAUSED : 0);
    state->steps = (uint32_t)json_integer_value(json_object_get(feedback->presses, "time.step"));
    for (size_t i = 0; feedback->has_new_values && i < json_array_size(session->declared); i++)
        state->values[i] = number_for(json_array_get(session->declared, i), feedback);
    feedback->has_new_values = false;
}

/* With the outlet locked. */
static void send_events(struct session *session, struct feedback *feedback)
{
    while (feedback->event_count > 0) {
        int count = MIN(feedback->event_count, WIRE_MOST_EVENTS);
        if (!send_message(session, WIRE_EVENTS, feedback->events, count * sizeof *feedback->events))
            return;
        feedback->event_count -= count;
        memmove(feedback->events, feedback->events + count,
                feedback->event_count * sizeof *feedback->events);
    }
}

/* With the outlet locked. The publisher hands this to the next server, should this one go. */
static void send_memento(struct session *session, struct feedback *feedback)
{
    char text[MOST_MEMENTO_BYTES];
    size_t size = json_dumpb(feedback->chosen, text, sizeof text, JSON_COMPACT);
    feedback->has_new_choices =
        size <= sizeof text && !send_message(session, WIRE_SAVED_RUN, text, size);
}

/* A pass that does not compile can be mended while the program runs. A missing one cannot. */
static bool admit(struct session *session)
{
    struct outlet *outlet = session->outlet;
    pthread_mutex_lock(&outlet->lock);
    bool has_loaded = outlet->feedback.has_loaded;
    struct error error = outlet->feedback.load_error;
    pthread_mutex_unlock(&outlet->lock);
    if (has_loaded && error.code && error.code != ERROR_COMPILE)
        return session_refuse(session, &error);
    session->is_welcome = has_loaded;
    return !has_loaded || session_welcome(session);
}

bool session_report(struct session *session)
{
    struct outlet *outlet = session->outlet;
    if (outlet && !outlet_has_loaded(outlet))
        send_message(session, WIRE_BUSY, NULL, 0);
    if (outlet && !session->is_welcome && !admit(session))
        return false;
    if (!outlet || !session->is_welcome)
        return true;
    struct wire_state *state = &session->state;
    bool is_watched = delivery_is_watched(stream_delivery(outlet->stream));
    state->flags = (state->flags & ~WIRE_WANTED) | (is_watched ? WIRE_WANTED : 0);
    session->is_full = false;

    pthread_mutex_lock(&outlet->lock);
    update_state(session);
    send_events(session, &outlet->feedback);
    if (outlet->feedback.has_new_choices)
        send_memento(session, &outlet->feedback);
    pthread_mutex_unlock(&outlet->lock);

    if (memcmp((char *)state, (char *)&session->sent_state, sizeof *state) != 0 &&
        send_message(session, WIRE_STATE, state, sizeof *state))
        session->sent_state = *state;
    return true;
}
