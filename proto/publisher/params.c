/* The controls that a program declares, and the updates that it makes. */
#include <stdlib.h>
#include <string.h>

#include "declaration.h"
#include "stream.h"

enum { ANSWER_LIMIT_MS = 1000 };

static bool send_request(farglass_stream *stream, enum wire_type type, int index, const char *json)
{
    bool is_sent = link_send(stream, type, index, json, strlen(json), -1);
    stream->connection.requests += is_sent;
    return is_sent;
}

static void drop_set(farglass_stream *stream, int index)
{
    char **set = &stream->sets[index];
    free(*set);
    memmove(set, set + 1, (--stream->set_count - index) * sizeof *set);
}

void params_flush(farglass_stream *stream)
{
    for (int i = 0; i < stream->param_count; i++) {
        farglass_parameter *param = &stream->params[i];
        if (!param->request && send_request(stream, WIRE_DECLARE, i, param->description))
            param->request = stream->connection.requests;
    }
    while (stream->set_count > 0 && send_request(stream, WIRE_SET, 0, stream->sets[0]))
        drop_set(stream, 0);
}

void params_hear(farglass_stream *stream, const struct wire_state *state)
{
    for (int i = 0; i < stream->param_count; i++) {
        farglass_parameter *param = &stream->params[i];
        if (!param->request || param->request > state->answered)
            continue;
        if (param->is_button) {
            param->presses += (int)(state->values[i] - param->presses_seen);
            param->presses_seen = state->values[i];
        } else {
            param->value = state->values[i];
        }
    }
}

void params_hear_text(farglass_stream *stream, uint32_t index, const char *text)
{
    farglass_parameter *param =
        index < (uint32_t)stream->param_count ? &stream->params[index] : NULL;
    char *copy = param && param->text && param->request ? strdup(text) : NULL;
    if (!copy)
        return;
    free(param->text);
    param->text = copy;
}

void params_forget_server(farglass_stream *stream)
{
    for (int i = 0; i < stream->param_count; i++) {
        stream->params[i].request = 0;
        stream->params[i].presses_seen = 0;
    }
}

/* Sends a request that has just been queued, and waits for the verdict. A server that is absent, or
 * behind with earlier ones, is not waited for: it will log what it thinks of this one. */
static int ask(farglass_stream *stream)
{
    const struct connection *connection = &stream->connection;
    bool is_prompt = connection->state.answered == connection->requests;
    uint32_t request = connection->requests + 1;
    link_flush(stream);
    int64_t deadline = microseconds_now() + ANSWER_LIMIT_MS * MILLISECOND;
    while (is_prompt && connection->requests >= request && connection->state.answered < request)
        if (!stream_await_server(stream, deadline))
            break;
    const char *problem = connection->state.problem;
    if (connection->state.answered == request && *problem)
        return fail(FARGLASS_ERROR_ARGUMENT, "%.*s", (int)sizeof connection->state.problem,
                    problem);
    return FARGLASS_OK;
}

/* Takes `description` over. Declaring the same again changes nothing, so a loop may do it. */
static farglass_parameter *declare(farglass_stream *stream, const struct declaration *declared,
                                   char *description)
{
    const char *name = declared->name;
    farglass_parameter *param = stream->params, *end = param + stream->param_count;
    while (param < end && strcmp(param->name, name) != 0)
        param++;
    if (param == stream->params + WIRE_MOST_PARAMS) {
        fail(FARGLASS_ERROR_ARGUMENT, "a stream has at most %d parameters", WIRE_MOST_PARAMS);
        free(description);
        return NULL;
    }
    bool is_new = param == end, is_same = !is_new && strcmp(param->description, description) == 0;
    free(param->description);
    param->description = description;
    if (is_same)
        return param;
    stream->param_count += is_new;
    strcpy(param->name, name);
    param->stream = stream;
    param->is_button = declared->options->control == FARGLASS_BUTTON;
    param->request = 0;
    param->value = declared->initial;
    free(param->text);
    param->text = declared->text ? strdup(declared->text) : NULL;
    if (!stream_is_live(stream) || ask(stream) == FARGLASS_OK)
        return param;
    if (is_new && param == stream->params + stream->param_count - 1) {
        free(param->description);
        free(param->text);
        param->description = param->text = NULL;
        stream->param_count--;
    }
    return NULL;
}

static farglass_parameter *add_control(farglass_stream *stream, struct declaration declared)
{
    const char *fault =
        stream && declared.name ? declaration_check(&declared) : "there is no stream";
    if (fault) {
        fail(FARGLASS_ERROR_ARGUMENT, "parameter \"%s\": %s", declared.name ? declared.name : "",
             fault);
        return NULL;
    }
    char *description = declaration_write(&declared);
    if (!description)
        return NULL;
    pthread_mutex_lock(&stream->lock);
    farglass_parameter *param = declare(stream, &declared, description);
    pthread_mutex_unlock(&stream->lock);
    return param;
}

farglass_parameter *farglass_param(farglass_stream *stream, const char *name, double initial,
                                   const farglass_param_options *options)
{
    static const farglass_param_options defaults;
    return add_control(
        stream, (struct declaration){name, initial, .options = options ? options : &defaults});
}

farglass_parameter *farglass_text_param(farglass_stream *stream, const char *name,
                                        const char *initial, const char *label)
{
    farglass_param_options options = {.label = label};
    return add_control(
        stream, (struct declaration){name, .text = initial ? initial : "", .options = &options});
}

size_t farglass_text(farglass_parameter *param, char *text, size_t size)
{
    if (!param)
        return (size_t)snprintf(text, size, "%s", "");
    pthread_mutex_lock(&param->stream->lock);
    int length = snprintf(text, size, "%s", param->text ? param->text : "");
    pthread_mutex_unlock(&param->stream->lock);
    return (size_t)length;
}

double farglass_value(farglass_parameter *param)
{
    if (!param || !param->is_button)
        return param ? param->value : 0;
    int presses = param->presses;
    while (presses > 0 && !atomic_compare_exchange_weak(&param->presses, &presses, presses - 1))
        continue;
    return presses > 0;
}

int farglass_set(farglass_stream *stream, const char *json)
{
    if (!stream || !json || strlen(json) > WIRE_MOST_BYTES)
        return fail(FARGLASS_ERROR_ARGUMENT, "an update needs a stream, and up to %d bytes of JSON",
                    WIRE_MOST_BYTES);
    if (!stream_is_live(stream))
        return FARGLASS_OK;
    char *copy = strdup(json);
    if (!copy)
        return fail_for_memory();
    pthread_mutex_lock(&stream->lock);
    if (stream->set_count == MOST_QUEUED_SETS) { /* the first set things up, and the last count */
        drop_set(stream, MOST_QUEUED_SETS / 2);
        stream_say_once(stream, "no server takes its updates; the first and the last 128 are kept");
    }
    stream->sets[stream->set_count++] = copy;
    int status = ask(stream);
    pthread_mutex_unlock(&stream->lock);
    return status;
}
