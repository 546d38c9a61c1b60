/* Asks this user's server for its address, without starting one or opening a stream. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../publish_socket.h"
#include "report.h"

enum { PATIENCE_MS = 10000 };

static int ask(int socket, char *url, size_t size)
{
    static const char hello[] = "{\"want\":\"control\"}";
    struct wire_message answer;
    if (!wire_send(socket, WIRE_HELLO, WIRE_VERSION, hello, strlen(hello), -1) ||
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){socket, POLLIN, 0}, 1, PATIENCE_MS)) <= 0 ||
        wire_receive(socket, &answer) != WIRE_GOT_ONE)
        return fail(FARGLASS_ERROR_SERVER, "the server does not answer");
    if (answer.fd >= 0)
        close(answer.fd);
    if (answer.header.type != WIRE_WELCOME || answer.size < sizeof answer.welcome)
        return fail(FARGLASS_ERROR_SERVER, "the server refused: %s", answer.text);
    int length = snprintf(url, size, "%.*s", (int)sizeof answer.welcome.url, answer.welcome.url);
    return (size_t)length < size
               ? FARGLASS_OK
               : fail(FARGLASS_ERROR_ARGUMENT, "the address needs %d bytes", length + 1);
}

int farglass_find_server(char *url, size_t size)
{
    char own[PATH_MAX];
    const char *given = getenv("FARGLASS_SOCKET"), *path = given && *given ? given : own;
    int socket = path == given || wire_default_path(own) ? wire_connect(path) : -1;
    if (socket < 0)
        return fail(FARGLASS_ERROR_SERVER, "no server is running on %s: %m", path);
    int status = ask(socket, url, size);
    close(socket);
    return status;
}
