#include "cli/commands.h"

#include <limits.h>
#include <string.h>

#include "base/memory.h"
#include "publish/publish.h"
#include "publish/registry.h"

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* False if there are none. */
static bool print_registered_servers(const char *socket)
{
    json_t *servers = registry_list(socket);
    size_t count = json_array_size(servers);
    for (size_t i = 0; i < count; i++) {
        const json_t *server = json_array_get(servers, i);
        const char *job = text_at(server, "job");
        printf("%s\n  It is on %s%s%s. From another machine, first run: %s\n",
               text_at(server, "url"), text_at(server, "machine"), *job ? ", in job " : "", job,
               text_at(server, "tunnel"));
    }
    json_decref(servers);
    return count > 0;
}

static int command_url(struct options *options)
{
    struct error error;
    char *url = publish_ask_url(options->socket, &error);
    if (!url)
        return print_registered_servers(options->socket) ? EXIT_SUCCESS : command_fail(&error);
    puts(url);
    free(url);
    return EXIT_SUCCESS;
}

/* Another job's server is not ended unasked, even on this machine. */
static void tell_how_to_stop(const char *socket)
{
    json_t *servers = registry_list(socket);
    for (size_t i = 0; i < json_array_size(servers); i++) {
        const json_t *server = json_array_get(servers, i);
        const char *job = text_at(server, "job"), *url = text_at(server, "url");
        log_info("your server at %.*s is on %s%s%s. To end it, run there: kill %d",
                 (int)strcspn(url, "#"), url, text_at(server, "machine"), *job ? ", in job " : "",
                 job, (int)json_integer_value(json_object_get(server, "pid")));
    }
    json_decref(servers);
}

static int command_stop(struct options *options)
{
    struct error error;
    if (publish_ask_stop(options->socket, &error))
        return EXIT_SUCCESS;
    int status = command_fail(&error);
    tell_how_to_stop(options->socket);
    return status;
}

const struct command commands[] = {
    {NULL, "[OPTIONS] [SOURCE [--then PASS]...]...", "serve; with no source, the built-in gallery",
     command_serve, 0, INT_MAX},
    {"render", "render SOURCE [--then PASS]... -o OUT", "write frames, with no network",
     command_render, 1, 1},
    {"check", "check FILE...", "compile only; errors as FILE:LINE: MESSAGE", command_check, 1,
     INT_MAX},
    {"doctor", "doctor", "what works on this machine, and how to fix what does not", command_doctor,
     0, 0},
    {"url", "url", "print the address of this user's server, here or on other nodes", command_url,
     0, 0},
    {"stop", "stop", "end that server", command_stop, 0, 0},
    {"get", "get [STREAM [NAME]]", "print its streams, or a stream's parameters, as JSON",
     command_get, 0, 2, .is_remote = true},
    {"set", "set STREAM NAME=VALUE...", "set parameters, all or nothing", command_set, 2, INT_MAX,
     .is_remote = true},
    {"snapshot", "snapshot STREAM -o FILE", "save a frame as .png, .jpg or .npy", command_snapshot,
     1, 1, .is_remote = true},
    {"remove", "remove STREAM", "remove a stream, and free its memory", command_remove, 1, 1,
     .is_remote = true},
};

const int command_count = COUNT_OF(commands);

const struct command *command_find(const char *name)
{
    for (int i = 1; i < command_count; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return &commands[0];
}

int command_status(const struct error *error)
{
    bool is_usage = error->code == ERROR_BAD_REQUEST || error->code == ERROR_BAD_PARAM;
    return is_usage ? EXIT_USAGE : EXIT_FAILURE;
}

int command_fail(const struct error *error)
{
    log_failure(error);
    return command_status(error);
}
