#include "cli/commands.h"

#include <limits.h>
#include <string.h>

#include "base/memory.h"
#include "publish/publish.h"

static int command_url(struct options *options)
{
    struct error error;
    char *url = publish_ask_url(options->socket, &error);
    if (!url)
        return command_fail(&error);
    puts(url);
    free(url);
    return EXIT_SUCCESS;
}

static int command_stop(struct options *options)
{
    struct error error;
    return publish_ask_stop(options->socket, &error) ? EXIT_SUCCESS : command_fail(&error);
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
    {"url", "url", "print the address of this user's running server", command_url, 0, 0},
    {"stop", "stop", "end that server", command_stop, 0, 0},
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
