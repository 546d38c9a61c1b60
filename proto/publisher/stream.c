/* Opening and closing, and what happens to open streams at a fork or at exit. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "stream.h"

enum {
    ABSENT_LIMIT_MS = 3000,   /* for a server that is not there yet */
    WELCOME_LIMIT_MS = 60000, /* for one that is, and may be compiling our passes */
    DELIVERY_LIMIT_MS = 2000,
    MOST_PASSES = 32,
};

static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static farglass_stream *streams;

bool thread_start(pthread_t *thread, void *(*run)(void *), farglass_stream *stream)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(thread, NULL, run, stream);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        fail(FARGLASS_ERROR_MEMORY, "cannot start a thread: %s", strerror(failure));
    return !failure;
}

int64_t microseconds_now(void)
{
    struct timespec now = deadline_in(0);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

struct timespec deadline_in(int milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t nanoseconds = now.tv_nsec + milliseconds * INT64_C(1000000);
    return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

bool stream_await(farglass_stream *stream, const struct timespec *deadline)
{
    return pthread_cond_timedwait(&stream->changed, &stream->lock, deadline) == 0;
}

static bool is_copying(farglass_stream *stream)
{
    const struct slot *newest = slots_newest(stream);
    return newest && newest->state == SLOT_COPYING;
}

/* Waits as long as the program's own GPU work takes, but only briefly for the server. */
static bool deliver(farglass_stream *stream, bool is_ending)
{
    pthread_mutex_lock(&stream->show_lock);
    pthread_mutex_lock(&stream->lock);
    bool was_ending = stream->is_ending;
    stream->is_ending |= is_ending;
    link_flush(stream);
    while (is_copying(stream))
        pthread_cond_wait(&stream->changed, &stream->lock);
    struct timespec deadline = deadline_in(was_ending ? 0 : DELIVERY_LIMIT_MS);
    bool is_delivered;
    do {
        const struct slot *newest = slots_newest(stream);
        is_delivered = !newest || (newest->state == SLOT_LENT &&
                                   newest->frame.sequence <= stream->connection.state.received);
    } while (!is_delivered && (stream->connection.socket >= 0 || !stream->address) &&
             stream_await(stream, &deadline));
    pthread_mutex_unlock(&stream->lock);
    pthread_mutex_unlock(&stream->show_lock);
    return is_delivered;
}

static void deliver_all(void)
{
    pthread_mutex_lock(&streams_lock);
    for (farglass_stream *stream = streams; stream; stream = stream->next)
        deliver(stream, true);
    pthread_mutex_unlock(&streams_lock);
}

void streams_flush_at_exit(void)
{
    static atomic_flag is_registered = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_registered))
        atexit(deliver_all);
}

static void before_fork(void)
{
    pthread_mutex_lock(&streams_lock);
    for (farglass_stream *stream = streams; stream; stream = stream->next)
        pthread_mutex_lock(&stream->lock);
}

static void after_fork_in_parent(void)
{
    for (farglass_stream *stream = streams; stream; stream = stream->next)
        pthread_mutex_unlock(&stream->lock);
    pthread_mutex_unlock(&streams_lock);
}

/* A child that kept these would hide its parent's death from the server, and hold its memory. */
static void after_fork_in_child(void)
{
    for (; streams; streams = streams->next) {
        streams->is_forked = true;
        close(streams->connection.socket);
        close(streams->wake_fd);
        for (struct slot *slot = streams->slots; slot < streams->slots + WIRE_SLOTS; slot++) {
            close(slot->on_gpu ? slot->on_gpu->fd : -1);
            close(slot->on_host ? slot->on_host->fd : -1);
        }
        pthread_mutex_unlock(&streams->lock);
    }
    pthread_mutex_unlock(&streams_lock);
}

static void install_handlers(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    atexit(deliver_all);
}

/* Or -1. Launchers nest, so the innermost kind is asked first. */
static int find_rank(void)
{
    static const char *const names[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && *value >= '0' && *value <= '9')
            return atoi(value);
    }
    return -1;
}

static void choose_name(farglass_stream *stream, const char *name, bool all_ranks)
{
    int rank = find_rank(), length = 0;
    char suffix[16] = "";
    if (all_ranks && rank >= 0)
        snprintf(suffix, sizeof suffix, "-%d", rank);
    stream->is_inert = !all_ranks && rank > 0;
    for (; *name && length < NAME_LENGTH - (int)strlen(suffix); name++)
        if ((*name & 0xc0) != 0x80) /* one for each character of UTF-8 */
            stream->name[length++] = (char)(strchr(NAME_CHARACTERS, *name) ? *name : '_');
    strcpy(stream->name + length, suffix);
}

/* The server has another working folder, so files go by their full paths. */
static int describe_passes(farglass_stream *stream, const char *const *then)
{
    char *paths[MOST_PASSES] = {0};
    const char *passes[MOST_PASSES + 1] = {0};
    int count = 0;
    for (; then && then[count] && count < MOST_PASSES; count++) {
        paths[count] = strchr(then[count], '.') ? realpath(then[count], NULL) : NULL;
        passes[count] = paths[count] ? paths[count] : then[count];
    }
    size_t size = 0;
    FILE *out = open_memstream(&stream->then, &size);
    if (out)
        write_json_strings(out, passes);
    for (int i = 0; i < count; i++)
        free(paths[i]);
    if (!out || fclose(out) != 0)
        return fail(FARGLASS_ERROR_MEMORY, "out of memory");
    if ((then && then[count]) || size > WIRE_MOST_BYTES / 4)
        return fail(FARGLASS_ERROR_ARGUMENT, "at most %d passes, with %d bytes of paths",
                    MOST_PASSES, WIRE_MOST_BYTES / 4);
    return FARGLASS_OK;
}

static int find_server(farglass_stream *stream)
{
    const char *given = getenv("FARGLASS_SOCKET");
    char folder[PATH_MAX / 2] = "";
    if (given && *given) {
        bool is_relative = *given != '/' && getcwd(folder, sizeof folder);
        snprintf(stream->path, sizeof stream->path, "%s%s%s", folder, is_relative ? "/" : "",
                 given);
        return FARGLASS_OK;
    }
    if (!wire_default_path(stream->path))
        return fail(FARGLASS_ERROR_SERVER, "%s needs a folder that only you can write to: %m",
                    stream->path);
    return server_ensure(stream->path);
}

static int await_welcome(farglass_stream *stream)
{
    struct timespec absent = deadline_in(ABSENT_LIMIT_MS), slow = deadline_in(WELCOME_LIMIT_MS);
    pthread_mutex_lock(&stream->lock);
    const struct connection *connection = &stream->connection;
    while (!connection->is_welcome && !stream->refusal)
        if (!stream_await(stream, &absent) &&
            (connection->socket < 0 || !stream_await(stream, &slow)))
            break;
    int status = stream->refusal ? fail(FARGLASS_ERROR_SERVER, "%s", stream->refusal) : FARGLASS_OK;
    if (!stream->refusal && !connection->is_welcome)
        say("%s: waiting for a server on %s (%s)", stream->name, stream->path,
            connection->socket < 0 ? strerror(stream->connect_errno) : "it is not answering");
    stream->is_open = true;
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static int start(farglass_stream *stream, const farglass_options *options)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int status = describe_passes(stream, options->then);
    if (status != FARGLASS_OK || (status = find_server(stream)) != FARGLASS_OK)
        return status;
    stream->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (stream->wake_fd < 0)
        return fail(FARGLASS_ERROR_MEMORY, "eventfd: %m");
    pthread_once(&once, install_handlers);
    pthread_mutex_lock(&streams_lock);
    stream->next = streams;
    streams = stream;
    pthread_mutex_unlock(&streams_lock);
    stream->has_link = thread_start(&stream->link, link_run, stream);
    return stream->has_link ? await_welcome(stream) : FARGLASS_ERROR_MEMORY;
}

farglass_stream *farglass_open(const char *name, const farglass_options *options)
{
    static const farglass_options defaults;
    options = options ? options : &defaults;
    farglass_stream *stream = name && *name ? calloc(1, sizeof *stream) : NULL;
    if (!stream) {
        fail(FARGLASS_ERROR_ARGUMENT, name && *name ? "out of memory" : "a stream needs a name");
        return NULL;
    }
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&stream->changed, &monotonic);
    pthread_cond_init(&stream->work, NULL);
    pthread_mutex_init(&stream->lock, NULL);
    pthread_mutex_init(&stream->show_lock, NULL);
    stream->connection.socket = stream->wake_fd = -1;
    stream->is_quiet = options->quiet;
    choose_name(stream, name, options->all_ranks);
    if (stream->is_inert || start(stream, options) == FARGLASS_OK)
        return stream;
    farglass_close(stream);
    return NULL;
}

static void stop_threads(farglass_stream *stream)
{
    deliver(stream, true);
    pthread_mutex_lock(&stream->lock);
    stream->is_stopping = true;
    pthread_mutex_unlock(&stream->lock);
    eventfd_write(stream->wake_fd, 1);
    pthread_cond_signal(&stream->work);
    pthread_join(stream->link, NULL);
    if (stream->has_watcher)
        pthread_join(stream->watcher, NULL);
}

static void unregister(farglass_stream *stream)
{
    pthread_mutex_lock(&streams_lock);
    farglass_stream **place = &streams;
    while (*place && *place != stream)
        place = &(*place)->next;
    if (*place)
        *place = stream->next;
    pthread_mutex_unlock(&streams_lock);
}

void farglass_close(farglass_stream *stream)
{
    if (!stream || stream->is_forked)
        return;
    if (stream->has_link)
        stop_threads(stream);
    unregister(stream);
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++)
        slot_replace(stream, slot, &slot->on_host, NULL);
    for (int i = 0; i < stream->param_count; i++)
        free(stream->params[i].description);
    for (int i = 0; i < stream->set_count; i++)
        free(stream->sets[i]);
    while (stream->address) {
        struct address *older = stream->address->older;
        free(stream->address);
        stream->address = older;
    }
    if (stream->wake_fd >= 0)
        close(stream->wake_fd);
    free(stream->then);
    free(stream->refusal);
    free(stream->memento);
    free(stream);
}

bool farglass_flush(farglass_stream *stream)
{
    return stream_is_live(stream) && deliver(stream, false);
}

const char *farglass_url(farglass_stream *stream)
{
    if (!stream_is_live(stream))
        return NULL;
    pthread_mutex_lock(&stream->lock);
    const char *url = stream->address ? stream->address->url : NULL;
    pthread_mutex_unlock(&stream->lock);
    return url;
}

farglass_progress farglass_get_progress(farglass_stream *stream)
{
    if (!stream_is_live(stream))
        return (farglass_progress){0};
    pthread_mutex_lock(&stream->lock);
    farglass_progress progress = stream->progress;
    pthread_mutex_unlock(&stream->lock);
    return progress;
}

void farglass_wait(farglass_stream *stream)
{
    if (!stream || stream->is_forked)
        return;
    farglass_flush(stream);
    pause();
}
