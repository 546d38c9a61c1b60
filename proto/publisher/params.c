/* The controls that a program declares, and the updates that it makes. */
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stream.h"

enum { ANSWER_LIMIT_MS = 1000, MOST_OPTIONS = 256 };

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

static const char *const type_names[] = {"float", "int", "bool", "enum", "event"};

static bool send_request(farglass_stream *stream, enum wire_type type, int index, const char *json)
{
    bool is_sent = link_send(stream, type, index, json, strlen(json), -1);
    stream->connection.requests += is_sent;
    return is_sent;
}

static void drop_oldest_set(farglass_stream *stream)
{
    free(stream->sets[0]);
    memmove(stream->sets, stream->sets + 1, --stream->set_count * sizeof *stream->sets);
}

void params_flush(farglass_stream *stream)
{
    for (int i = 0; i < stream->param_count; i++) {
        farglass_parameter *param = &stream->params[i];
        if (!param->request && send_request(stream, WIRE_DECLARE, i, param->description))
            param->request = stream->connection.requests;
    }
    while (stream->set_count > 0 && send_request(stream, WIRE_SET, 0, stream->sets[0]))
        drop_oldest_set(stream);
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

static bool has_limits(const farglass_param_options *options)
{
    return options->control <= FARGLASS_INTEGER && (options->min != 0 || options->max != 0);
}

/* NULL if there is none. */
static const char *find_fault(const char *name, double initial,
                              const farglass_param_options *options)
{
    int choices = 0;
    while (options->options && options->options[choices])
        choices++;
    if (!*name || name[strspn(name, NAME_CHARACTERS)] || strlen(name) > PARAM_NAME_LENGTH)
        return "a name has 1 to 64 of A-Z a-z 0-9 _ -; its label may be any text";
    if ((unsigned)options->control > FARGLASS_BUTTON)
        return "there is no such kind of control";
    if (!isfinite(initial) || !(options->min <= options->max))
        return "the default must be finite, and min at most max";
    if (options->control != FARGLASS_SLIDER &&
        (fabs(initial) >= 0x1p53 || initial != (double)(int64_t)initial))
        return "the default must be an integer, and nearer to zero than 2^53";
    if (options->control == FARGLASS_CHOICE &&
        (initial < 0 || initial >= choices || choices > MOST_OPTIONS))
        return "a choice has up to 256 options, and its default is one of them";
    return NULL;
}

static void write_description(FILE *out, const char *name, double initial,
                              const farglass_param_options *options)
{
    fputs("{\"name\":", out);
    write_json_string(out, name);
    fprintf(out, ",\"type\":\"%s\",\"label\":", type_names[options->control]);
    write_json_string(out, options->label ? options->label : name);
    if (has_limits(options) && isfinite(options->min))
        fprintf(out, ",\"min\":%.17g", options->min);
    if (has_limits(options) && isfinite(options->max))
        fprintf(out, ",\"max\":%.17g", options->max);
    if (options->control == FARGLASS_CHOICE) {
        fputs(",\"options\":", out);
        write_json_strings(out, options->options);
        fputs(",\"default\":", out);
        write_json_string(out, options->options[(int)initial]);
    } else if (options->control == FARGLASS_SWITCH) {
        fprintf(out, ",\"default\":%s", initial ? "true" : "false");
    } else if (options->control != FARGLASS_BUTTON) {
        fprintf(out, ",\"default\":%.17g", initial);
    }
    fputc('}', out);
}

/* In the C locale, whatever the program's own is: JSON has no decimal commas. */
static char *describe(const char *name, double initial, const farglass_param_options *options)
{
    char *description = NULL;
    size_t size = 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    FILE *out = open_memstream(&description, &size);
    if (out)
        write_description(out, name, initial, options);
    uselocale(before);
    freelocale(plain);
    if (out && fclose(out) == 0 && size <= WIRE_MOST_BYTES)
        return description;
    fail(FARGLASS_ERROR_ARGUMENT, "%s: its label and options must fit in %d bytes", name,
         WIRE_MOST_BYTES);
    free(description);
    return NULL;
}

/* Takes `description` over. Declaring the same again changes nothing, so a loop may do it. */
static farglass_parameter *declare(farglass_stream *stream, const char *name, char *description,
                                   double initial, bool is_button)
{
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
    param->is_button = is_button;
    param->request = 0;
    param->value = initial;
    if (!stream_is_live(stream) || ask(stream) == FARGLASS_OK)
        return param;
    if (is_new && param == stream->params + stream->param_count - 1) {
        free(param->description);
        param->description = NULL;
        stream->param_count--;
    }
    return NULL;
}

farglass_parameter *farglass_param(farglass_stream *stream, const char *name, double initial,
                                   const farglass_param_options *options)
{
    static const farglass_param_options defaults;
    options = options ? options : &defaults;
    const char *fault = stream && name ? find_fault(name, initial, options) : "there is no stream";
    if (fault) {
        fail(FARGLASS_ERROR_ARGUMENT, "parameter \"%s\": %s", name ? name : "", fault);
        return NULL;
    }
    if (has_limits(options))
        initial = initial < options->min   ? options->min
                  : initial > options->max ? options->max
                                           : initial;
    char *description = describe(name, initial, options);
    if (!description)
        return NULL;
    pthread_mutex_lock(&stream->lock);
    farglass_parameter *param =
        declare(stream, name, description, initial, options->control == FARGLASS_BUTTON);
    pthread_mutex_unlock(&stream->lock);
    return param;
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
        return fail(FARGLASS_ERROR_MEMORY, "out of memory");
    pthread_mutex_lock(&stream->lock);
    if (stream->set_count == MOST_QUEUED_SETS)
        drop_oldest_set(stream);
    stream->sets[stream->set_count++] = copy;
    int status = ask(stream);
    pthread_mutex_unlock(&stream->lock);
    return status;
}
