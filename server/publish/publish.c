/* The socket, and the thread that serves it. */
#include "publish/publish.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "proto/publish_socket.h"
#include "publish/session.h"

#define HELLO_LIMIT (10 * SECOND)

/* Viewers come and go with no word to this thread, so it looks for them each tick. */
enum { MOST_SESSIONS = 512, TICK_MS = 100 };

struct publish {
    struct publish_options options;
    char path[PATH_MAX];
    int lock_fd, listener, wake_fd;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_stopping;
    struct session *sessions[MOST_SESSIONS]; /* oldest first */
    int session_count;
    _Atomic int64_t last_used_at;
};

/* Whoever asked for a stop is waiting for the end of the socket, which exit() brings. */
static void end_session(struct session *session)
{
    session_release(session);
    if (!session->has_asked_to_stop)
        close(session->socket);
    free(session);
}

static void accept_session(struct publish *publish)
{
    int socket = accept4(publish->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        log_warn("cannot accept a publisher: %m");
        usleep(TICK_MS * MILLISECOND); /* the listener stays readable */
        return;
    }
    struct ucred peer;
    bool is_known =
        getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0;
    struct session *session = NEW(struct session);
    *session = (struct session){.options = &publish->options,
                                .wake_fd = publish->wake_fd,
                                .socket = socket,
                                .is_owner = is_known && (peer.uid == geteuid() || peer.uid == 0),
                                .opened_at = clock_now()};
    if (publish->session_count < MOST_SESSIONS) {
        publish->sessions[publish->session_count++] = session;
        return;
    }
    struct error error;
    error_set(&error, ERROR_LIMIT, "%d programs are connected already", MOST_SESSIONS);
    session_refuse(session, &error);
    end_session(session);
}

static bool serve_session(struct session *session, short events)
{
    if (events & ~POLLOUT && !session_read(session))
        return false;
    return session_report(session) &&
           (session->stream || clock_now() - session->opened_at < HELLO_LIMIT);
}

/* Oldest first, so that a program's end is seen before the hello of its next run. */
static void serve_sessions(struct publish *publish, const struct pollfd *waits)
{
    int kept = 0;
    for (int i = 0; i < publish->session_count; i++) {
        struct session *session = publish->sessions[i];
        if (serve_session(session, waits[i].revents)) {
            publish->sessions[kept++] = session;
            continue;
        }
        session_keep_last_frame(session);
        end_session(session);
    }
    publish->session_count = kept;
}

static void *serve(void *context)
{
    struct publish *publish = context;
    while (!publish->is_stopping) {
        struct pollfd waits[2 + MOST_SESSIONS] = {{publish->wake_fd, POLLIN},
                                                  {publish->listener, POLLIN}};
        for (int i = 0; i < publish->session_count; i++) {
            const struct session *session = publish->sessions[i];
            waits[2 + i] =
                (struct pollfd){session->socket, POLLIN | (session->is_full ? POLLOUT : 0)};
        }
        int timeout = publish->session_count ? TICK_MS : -1;
        if (poll(waits, 2 + publish->session_count, timeout) < 0 && errno != EINTR)
            log_warn("cannot wait for publishers: %m");
        if (waits[0].revents)
            eventfd_read(publish->wake_fd, &(eventfd_t){0});
        serve_sessions(publish, waits + 2);
        if (waits[1].revents)
            accept_session(publish);
        if (publish->session_count > 0)
            publish->last_used_at = clock_now();
    }
    return NULL;
}

int64_t publish_last_used(struct publish *publish)
{
    return publish->last_used_at;
}

bool publish_find_path(const char *socket, char path[PATH_MAX], struct error *error)
{
    if (socket)
        return snprintf(path, PATH_MAX, "%s", socket) < PATH_MAX ||
               FAIL(error, ERROR_BAD_REQUEST, "the socket's path is too long");
    return wire_default_path(path) ||
           FAIL(error, ERROR_SYSTEM, "%s needs a folder that only you can write to: %m", path);
}

/* The lock ends with its process, so whoever gets it knows that a socket which is there is dead. */
static bool claim_path(struct publish *publish, struct error *error)
{
    const char *path = publish->path;
    struct stat status;
    if ((publish->lock_fd = wire_open_beside(path, ".lock")) < 0)
        return FAIL(error, ERROR_SYSTEM, "cannot open %s.lock: %m", path);
    if (flock(publish->lock_fd, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK
                   ? FAIL(error, ERROR_CONFLICT, "another server has %s; choose a --socket", path)
                   : FAIL(error, ERROR_SYSTEM, "cannot lock %s.lock: %m", path);
    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return FAIL(error, ERROR_CONFLICT, "%s is there already, and is no socket", path);
    return unlink(path) == 0 || FAIL(error, ERROR_SYSTEM, "cannot replace %s: %m", path);
}

/* Nobody can connect before listen(), so the mode is set in time. */
static bool open_listener(struct publish *publish, struct error *error)
{
    static const mode_t modes[] = {
        [SOCKET_FOR_USER] = 0600, [SOCKET_FOR_GROUP] = 0660, [SOCKET_FOR_ALL] = 0666};
    return ((publish->listener = wire_bind(publish->path)) >= 0 &&
            chmod(publish->path, modes[publish->options.mode]) == 0 &&
            listen(publish->listener, MOST_SESSIONS) == 0) ||
           FAIL(error, ERROR_SYSTEM, "cannot listen on %s: %m", publish->path);
}

static bool start_thread(struct publish *publish, struct error *error)
{
    publish->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int failure =
        publish->wake_fd < 0 ? errno : pthread_create(&publish->thread, NULL, serve, publish);
    publish->has_thread = !failure;
    return !failure || FAIL(error, ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
}

struct publish *publish_start(const struct publish_options *options, struct error *error)
{
    struct publish *publish = NEW(struct publish);
    publish->options = *options;
    publish->wake_fd = publish->lock_fd = publish->listener = -1;
    publish->last_used_at = clock_now();
    if (publish_find_path(options->socket, publish->path, error) && claim_path(publish, error) &&
        open_listener(publish, error) && start_thread(publish, error))
        return publish;
    publish_stop(publish);
    return NULL;
}

void publish_stop(struct publish *publish)
{
    if (!publish)
        return;
    publish->is_stopping = true;
    if (publish->has_thread && eventfd_write(publish->wake_fd, 1) == 0)
        pthread_join(publish->thread, NULL);
    if (publish->listener >= 0 && unlink(publish->path) != 0)
        log_warn("cannot remove %s: %m", publish->path);
    for (int i = 0; i < publish->session_count; i++)
        end_session(publish->sessions[i]);
    const int descriptors[] = {publish->listener, publish->lock_fd, publish->wake_fd};
    for (int i = 0; i < COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    free(publish);
}
