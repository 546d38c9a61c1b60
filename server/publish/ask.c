/* The asking end of the socket, for `farglass url` and `farglass stop`. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "proto/publish_socket.h"
#include "publish/publish.h"

enum { PATIENCE_MS = 10000 };

static enum wire_outcome await_message(int socket, struct wire_message *message)
{
    if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){socket, POLLIN}, 1, PATIENCE_MS)) <= 0)
        return WIRE_NOT_YET;
    return wire_receive(socket, message);
}

static bool converse(int socket, const char *want, struct wire_message *answer, struct error *error)
{
    char hello[32];
    int size = snprintf(hello, sizeof hello, "{\"want\":\"%s\"}", want);
    if (!wire_send(socket, WIRE_HELLO, WIRE_VERSION, hello, size, -1))
        return FAIL(error, ERROR_SYSTEM, "cannot reach the server: %m");
    if (await_message(socket, answer) != WIRE_GOT_ONE)
        return FAIL(error, ERROR_UNAVAILABLE, "the server does not answer");
    if (answer->header.type != WIRE_WELCOME)
        return FAIL(error, ERROR_UNAVAILABLE, "the server refused: %s", answer->text);
    return true;
}

/* Returns the open socket, or -1. */
static int ask(const char *socket, const char *want, struct wire_message *answer,
               struct error *error)
{
    char path[PATH_MAX];
    if (!publish_find_path(socket, path, error))
        return -1;
    int fd = wire_connect(path);
    if (fd < 0) {
        error_set(error, ERROR_UNAVAILABLE, "no server is running on %s: %m", path);
    } else if (!converse(fd, want, answer, error)) {
        close(fd);
        fd = -1;
    }
    return fd;
}

static char *ask_url(const char *socket, const char *want, struct error *error)
{
    struct wire_message answer;
    int fd = ask(socket, want, &answer, error);
    if (fd < 0)
        return NULL;
    close(fd);
    if (answer.header.argument != WIRE_VERSION || answer.size < sizeof answer.welcome) {
        error_set(error, ERROR_UNAVAILABLE,
                  "the server is of another version; end it with farglass stop");
        return NULL;
    }
    return text_format("%.*s", (int)sizeof answer.welcome.url, answer.welcome.url);
}

char *publish_ask_url(const char *socket, struct error *error)
{
    return ask_url(socket, "url", error);
}

char *publish_ask_control_url(const char *socket, struct error *error)
{
    return ask_url(socket, "control", error);
}

bool publish_ask_stop(const char *socket, struct error *error)
{
    struct wire_message answer;
    int fd = ask(socket, "stop", &answer, error);
    if (fd < 0)
        return false;
    bool has_ended = await_message(fd, &answer) == WIRE_CLOSED;
    close(fd);
    return has_ended || FAIL(error, ERROR_UNAVAILABLE, "the server has not ended");
}
