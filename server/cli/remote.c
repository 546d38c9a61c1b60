/* farglass get, set, snapshot and remove: they control a server that is running. */
#include <libwebsockets.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/http_client.h"
#include "net/send_queue.h"

#define TOKEN_MARK "#token="

/* A link's token is percent-encoded, but its plus signs are no spaces. NULL if there is none. */
static const char *find_token(const struct http_server *server, const struct options *options,
                              char decoded[TOKEN_MAX_LENGTH + 2])
{
    const char *mark = strstr(server->url, TOKEN_MARK);
    if (!mark)
        return options->token[0] ? options->token : NULL;
    const char *token = mark + strlen(TOKEN_MARK);
    if (server->is_own || lws_urldecode(decoded, token, TOKEN_MAX_LENGTH + 1) != 0)
        return token;
    for (char *at = decoded; *at; at++)
        *at = (char)(*at <= ' ' ? '+' : *at);
    return decoded;
}

/* `route` follows the stream's name, which is the first operand, if there is one. */
static json_t *ask(const struct options *options, const char *route, struct http_request request,
                   struct error *error)
{
    char *own_url = options->url ? NULL : publish_ask_control_url(options->socket, error);
    struct http_server server = {own_url ? own_url : options->url, .is_own = own_url};
    if (!server.url) {
        struct error cause = *error;
        error_set(error, cause.code, "%s. Start one, or give --url; farglass url lists yours",
                  cause.message);
        return NULL;
    }
    char token[TOKEN_MAX_LENGTH + 2] = "";
    server.token = find_token(&server, options, token);

    const char *stream = options_operand(options, 0);
    char name[3 * STREAM_NAME_SIZE + 1] = "";
    for (size_t i = 0; stream && stream[i] && i < STREAM_NAME_SIZE; i++)
        sprintf(name + 3 * i, "%%%02X", (unsigned char)stream[i]);
    char *path = text_format("api/streams%s%s%s", stream ? "/" : "", name, route);
    request.path = path;
    json_t *answer = http_ask(&server, &request, error);
    if (!answer && error->code == ERROR_UNAUTHORIZED)
        error_set(error, ERROR_UNAUTHORIZED, "%s",
                  server.token ? "the server refused the token; farglass url prints the present one"
                               : "the server needs its token: end --url with #token=TOKEN, or give "
                                 "--token-file");
    free(path);
    free(own_url);
    return answer;
}

static void print_value(const char *before, const json_t *json)
{
    char *text = text_from_json(json, 0);
    printf("%s%s", before, text);
    free(text);
}

/* A line for each parameter, or for each stream. */
static void print_lines(json_t *json)
{
    const char *name, *separator = "\n  ";
    size_t index;
    json_t *value;
    putchar(json_is_array(json) ? '[' : '{');
    json_array_foreach (json, index, value)
        print_value(index ? ",\n  " : separator, value);
    json_object_foreach (json, name, value) {
        json_t *key = json_string(name);
        print_value(separator, key);
        print_value(": ", value);
        json_decref(key);
        separator = ",\n  ";
    }
    bool is_empty = json_array_size(json) + json_object_size(json) == 0;
    printf("%s%c", is_empty ? "" : "\n", json_is_array(json) ? ']' : '}');
}

static bool print_json(json_t *json, bool is_list, struct error *error)
{
    if (is_list)
        print_lines(json);
    else
        print_value("", json);
    return (puts("") >= 0 && fflush(stdout) == 0 && !ferror(stdout)) ||
           FAIL(error, ERROR_SYSTEM, "cannot write to standard output: %m");
}

int command_get(struct options *options)
{
    const char *stream = options_operand(options, 0), *name = options_operand(options, 1);
    struct error error;
    json_t *answer = ask(options, stream ? "/params" : "", (struct http_request){"GET"}, &error);
    json_t *wanted = name ? json_object_get(answer, name) : answer;
    if (answer && !wanted)
        error_set(&error, ERROR_BAD_PARAM, "%s has no parameter named \"%s\"", stream, name);
    bool ok = wanted && print_json(wanted, !name, &error);
    json_decref(answer);
    return ok ? EXIT_SUCCESS : command_fail(&error);
}

/* As for --set. `present` is the parameter's value, whose type says how to read the text, or NULL
 * for one that is not listed. What does not parse goes as text, for the server to refuse. */
static json_t *parse_value(const char *text, const json_t *present)
{
    json_t *value = json_null();
    if (!json_is_string(present) && !json_is_boolean(present))
        value = param_parse(&(struct param){.type = PARAM_FLOAT}, text);
    bool is_word = strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
    if (json_is_boolean(present) || (!present && is_word))
        value = param_parse(&(struct param){.type = PARAM_BOOL}, text);
    return json_is_null(value) ? json_string(text) : value;
}

static json_t *parse_update(const struct options *options, const json_t *values,
                            struct error *error)
{
    json_t *update = json_object();
    const char *text;
    for (int i = 1; update && (text = options_operand(options, i)); i++) {
        char *name = text_format("%.*s", (int)strcspn(text, "="), text);
        const char *equals = strchr(text, '=');
        json_t *value = equals ? parse_value(equals + 1, json_object_get(values, name)) : NULL;
        if (json_object_set_new(update, name, value) != 0) {
            error_set(error, ERROR_BAD_REQUEST, "expected NAME=VALUE in UTF-8, not \"%s\"", text);
            json_decref(update);
            update = NULL;
        }
        free(name);
    }
    return update;
}

static void tell_clamped(json_t *update, const json_t *values)
{
    const char *name;
    json_t *given;
    json_object_foreach (update, name, given) {
        const json_t *value = json_object_get(values, name);
        if (json_is_number(value) && json_number_value(value) != json_number_value(given))
            log_info("%s is now %.15g", name, json_number_value(value));
    }
}

int command_set(struct options *options)
{
    struct error error;
    json_t *before = ask(options, "/params", (struct http_request){"GET"}, &error);
    json_t *update = before ? parse_update(options, before, &error) : NULL;
    json_t *after =
        update ? ask(options, "/params", (struct http_request){"POST", .body = update}, &error)
               : NULL;
    int status = after ? EXIT_SUCCESS : command_fail(&error);
    tell_clamped(update, after);
    json_decref(before);
    json_decref(update);
    json_decref(after);
    return status;
}

static const char *snapshot_route(const char *output, struct error *error)
{
    static const char *const routes[][2] = {{".png", "/frame.png"},
                                            {".jpg", "/frame.jpg"},
                                            {".jpeg", "/frame.jpg"},
                                            {".npy", "/frame.npy"}};
    for (int i = 0; output && i < COUNT_OF(routes); i++)
        if (path_has_extension(output, routes[i][0]))
            return routes[i][1];
    error_set(error, ERROR_BAD_REQUEST, "snapshot needs -o FILE, ending in .png, .jpg or .npy");
    return NULL;
}

int command_snapshot(struct options *options)
{
    struct error error;
    struct file_writer file = {0};
    const char *route = snapshot_route(options->output, &error);
    bool ok = route && file_writer_open(&file, options->output, &error) &&
              ask(options, route, (struct http_request){"GET", .file = &file}, &error) &&
              file_writer_commit(&file, &error);
    file_writer_abandon(&file);
    return ok ? EXIT_SUCCESS : command_fail(&error);
}

int command_remove(struct options *options)
{
    struct error error;
    json_t *answer = ask(options, "", (struct http_request){"DELETE"}, &error);
    int status = answer ? EXIT_SUCCESS : command_fail(&error);
    json_decref(answer);
    return status;
}
