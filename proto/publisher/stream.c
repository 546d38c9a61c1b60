/* Opening and closing a stream, and waiting on one. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "stream.h"

enum {
    WELCOME_LIMIT_MS = 60000, /* for a server that keeps saying that it is compiling our passes */
    SECOND_CHANCE_MS = 50,    /* for one that an earlier stream has waited for in vain */
    MOST_PASSES = 32,
};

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
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

bool stream_await(farglass_stream *stream, int64_t deadline)
{
    struct timespec until = {deadline / 1000000, deadline % 1000000 * 1000};
    return pthread_cond_timedwait(&stream->changed, &stream->lock, &until) == 0;
}

/* Whether a stream has waited out SILENCE_LIMIT_MS, and none has heard from a server since. */
static atomic_bool has_waited_in_vain;

bool stream_await_server(farglass_stream *stream, int64_t deadline)
{
    int64_t since = stream->silent_since ? stream->silent_since : microseconds_now();
    int64_t limit = since + SILENCE_LIMIT_MS * MILLISECOND;
    if (stream_await(stream, MIN(deadline, limit)))
        return true;
    if (stream->silent_since && limit <= deadline)
        has_waited_in_vain = true;
    return false;
}

void stream_note_answer(farglass_stream *stream)
{
    stream->silent_since = 0;
    has_waited_in_vain = false;
}

void stream_say_once(farglass_stream *stream, const char *text)
{
    for (int i = 0; i < stream->notice_count; i++)
        if (strcmp(stream->notices[i], text) == 0)
            return;
    char *copy = stream->notice_count < MOST_NOTICES ? strdup(text) : NULL;
    if (!copy)
        return;
    stream->notices[stream->notice_count++] = copy;
    say("%s: %s", stream->name, text);
    if (stream->notice_count == MOST_NOTICES)
        say("%s: further notices are only in the page", stream->name);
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

static int choose_name(farglass_stream *stream, const char *name, bool all_ranks)
{
    int rank = find_rank();
    stream->is_inert = !all_ranks && rank > 0;
    int length = all_ranks && rank >= 0
                     ? snprintf(stream->name, sizeof stream->name, "%s-%d", name, rank)
                     : snprintf(stream->name, sizeof stream->name, "%s", name);
    if (length > WIRE_NAME_BYTES)
        return fail(FARGLASS_ERROR_ARGUMENT, "a stream's name has at most %d bytes",
                    WIRE_NAME_BYTES);
    return FARGLASS_OK;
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
    int64_t deadline = microseconds_now() + WELCOME_LIMIT_MS * MILLISECOND;
    pthread_mutex_lock(&stream->lock);
    const struct connection *connection = &stream->connection;
    while (!connection->is_welcome && !stream->refusal && stream_await_server(stream, deadline))
        continue;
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
    int status = describe_passes(stream, options->then);
    if (status != FARGLASS_OK || (status = find_server(stream)) != FARGLASS_OK)
        return status;
    stream->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (stream->wake_fd < 0)
        return fail(FARGLASS_ERROR_MEMORY, "eventfd: %m");
    process_add_stream(stream);
    int64_t waited_ms = has_waited_in_vain ? SILENCE_LIMIT_MS - SECOND_CHANCE_MS : 0;
    stream->silent_since = microseconds_now() - waited_ms * MILLISECOND;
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
    if (choose_name(stream, name, options->all_ranks) == FARGLASS_OK &&
        (stream->is_inert || start(stream, options) == FARGLASS_OK))
        return stream;
    farglass_close(stream);
    return NULL;
}

static void stop_threads(farglass_stream *stream)
{
    stream_deliver(stream, true);
    pthread_mutex_lock(&stream->lock);
    stream->is_stopping = true;
    pthread_mutex_unlock(&stream->lock);
    eventfd_write(stream->wake_fd, 1);
    pthread_cond_signal(&stream->work);
    pthread_join(stream->link, NULL);
    if (stream->has_watcher)
        pthread_join(stream->watcher, NULL);
}

void farglass_close(farglass_stream *stream)
{
    if (!stream || stream->is_forked)
        return;
    if (stream->has_link)
        stop_threads(stream);
    process_remove_stream(stream);
    for (struct slot *slot = stream->slots; slot < stream->slots + WIRE_SLOTS; slot++)
        slot_replace(stream, slot, &slot->by_cpu, NULL);
    for (int i = 0; i < stream->param_count; i++)
        free(stream->params[i].description);
    for (int i = 0; i < stream->notice_count; i++)
        free(stream->notices[i]);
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
    free(stream->saved_run);
    free(stream);
}

bool farglass_flush(farglass_stream *stream)
{
    return stream_is_live(stream) && stream_deliver(stream, false);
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
