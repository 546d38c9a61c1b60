/* What a publisher is told. Its state is sent whole whenever it differs, so a program that reads
 * slowly, or not at all, costs no memory. */
#include <errno.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "proto/publish_socket.h"
#include "publish/session.h"
#include "sinks/delivery.h"
#include "stream/run_data.h"

enum { MOST_SAVED_BYTES = WIRE_MOST_BYTES * 2 / 3 }; /* it must fit in a hello, beside the passes */

#define BUSY_INTERVAL (500 * MILLISECOND)

/* Any other failure shows as the end of the session, when it is next read. */
static bool send_message(struct session *session, enum wire_type type, const void *body,
                         size_t size)
{
    bool is_sent = wire_send(session->socket, type, 0, body, size, -1);
    session->is_full |= !is_sent && errno == EAGAIN;
    return is_sent;
}

void session_notify(struct session *session, enum wire_notice_kind kind, const char *format, ...)
{
    char text[sizeof((struct error *)NULL)->message];
    va_list arguments;
    va_start(arguments, format);
    text_vprint(text, sizeof text, format, arguments);
    va_end(arguments);
    wire_send(session->socket, WIRE_NOTICE, kind, text, strlen(text), -1);
}

static void set_flag(struct wire_state *state, enum wire_state_flag flag, bool is_set)
{
    state->flags = is_set ? state->flags | flag : state->flags & ~flag;
}

static void send_feedback(struct session *session)
{
    struct feedback *feedback = session->feedback;
    pthread_mutex_lock(&feedback->lock);
    const char *notice;
    while ((notice = json_string_value(json_array_get(feedback->notices, 0))) &&
           send_message(session, WIRE_NOTICE, notice, MIN(strlen(notice), WIRE_MOST_BYTES)))
        json_array_remove(feedback->notices, 0);
    int count;
    while ((count = MIN(feedback->event_count, WIRE_MOST_EVENTS)) > 0 &&
           send_message(session, WIRE_EVENTS, feedback->events, count * sizeof *feedback->events))
        feedback_drop_events(feedback, count);
    if (!feedback->is_awaiting)
        set_flag(&session->state, WIRE_DRAWING_FIRST_FRAME, false);
    session->has_new_values |= feedback->has_new_values;
    feedback->has_new_values = false;
    pthread_mutex_unlock(&feedback->lock);
}

/* The publisher hands this to the next server, should this one go. False if it must be tried again.
 */
static bool send_saved_run(struct session *session)
{
    json_t *saved = run_save(session->stream);
    char *text = json_dumps(saved, JSON_COMPACT);
    json_decref(saved);
    if (text && strlen(text) > MOST_SAVED_BYTES)
        session_notify(session, WIRE_SAY_ONCE,
                       "its parameters' values take more than %d bytes, so a server that replaces "
                       "this one would get older ones",
                       MOST_SAVED_BYTES);
    bool is_due = text && strlen(text) <= MOST_SAVED_BYTES &&
                  (!session->sent_run || strcmp(text, session->sent_run) != 0);
    if (!is_due || !send_message(session, WIRE_SAVED_RUN, text, strlen(text))) {
        free(text);
        return !is_due;
    }
    free(session->sent_run);
    session->sent_run = text;
    return true;
}

/* If that parameter is a text that has changed. False if it must be tried again. */
static bool send_text(struct session *session, uint32_t index, const char *name)
{
    json_t *value = run_value(session->stream, name);
    bool ok = true;
    if (json_is_string(value) && !json_equal(value, json_object_get(session->sent_texts, name))) {
        ok = wire_send(session->socket, WIRE_TEXT, index, json_string_value(value),
                       MIN(json_string_length(value), WIRE_MOST_BYTES), -1);
        session->is_full |= !ok && errno == EAGAIN;
        if (ok)
            json_object_set_new(session->sent_texts, name, json_copy(value));
    }
    json_decref(value);
    return ok;
}

static void update_values(struct session *session)
{
    struct wire_state *state = &session->state;
    struct run_state run = run_state(session->stream);
    set_flag(state, WIRE_PAUSED, run.is_paused);
    state->steps = run.steps;
    bool is_all_sent = true;
    for (size_t i = 0; i < json_array_size(session->declared); i++) {
        const char *name = json_string_value(json_array_get(session->declared, i));
        state->values[i] = name ? run_number(session->stream, name) : 0;
        if (json_object_get(session->sent_texts, name))
            is_all_sent &= send_text(session, (uint32_t)i, name);
    }
    session->has_new_values = !send_saved_run(session) || !is_all_sent;
}

/* Tells a publisher that waits for its welcome that the server has not stopped. */
static void say_busy(struct session *session)
{
    if (clock_now() < session->next_busy_at)
        return;
    session->next_busy_at = clock_now() + BUSY_INTERVAL;
    send_message(session, WIRE_BUSY, NULL, 0);
}

/* A pass that does not compile can be mended while the program runs. A missing one cannot. */
static bool welcome_once_loaded(struct session *session)
{
    struct feedback *feedback = session->feedback;
    pthread_mutex_lock(&feedback->lock);
    bool is_loading = feedback->is_awaiting;
    struct error error = feedback->error;
    pthread_mutex_unlock(&feedback->lock);
    if (is_loading) {
        say_busy(session);
        return true;
    }
    if (error.code && error.code != ERROR_COMPILE)
        return session_refuse(session, &error);
    session->is_welcome = true;
    return session_welcome(session);
}

bool session_report(struct session *session)
{
    session->is_full = false;
    if (session->stream && !session->is_welcome && !welcome_once_loaded(session))
        return false;
    if (!session->stream || !session->is_welcome)
        return true;
    struct wire_state *state = &session->state;
    session->is_full = !leases_send_ended(session->leases, session->socket) && errno == EAGAIN;
    /* Before the feedback, which then has the notice of any frames that were skipped. */
    set_flag(state, WIRE_FINISHING_RECORDING,
             session->is_leaving && !run_finish_recording(session->stream));
    struct run_recording recording = run_recording(session->stream);
    state->recorded = (uint32_t)recording.written;
    session_report_camera(session);
    send_feedback(session);
    if (session->has_new_values)
        update_values(session);
    set_flag(state, WIRE_WANTED,
             recording.is_on || delivery_is_watched(stream_delivery(session->stream)));
    if (!session->is_full &&
        memcmp((char *)state, (char *)&session->sent_state, sizeof *state) != 0 &&
        send_message(session, WIRE_STATE, state, sizeof *state))
        session->sent_state = *state;
    return true;
}
