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

struct timespec time_at(int64_t microseconds)
{
    return (struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000};
}

bool stream_await(farglass_stream *stream, int64_t deadline)
{
    struct timespec until = time_at(deadline);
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

void stream_note_heard(farglass_stream *stream)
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

void stream_advise(farglass_stream *stream, const char *text)
{
    if (!stream_is_live(stream))
        return;
    pthread_mutex_lock(&stream->lock);
    stream_say_once(stream, text);
    pthread_mutex_unlock(&stream->lock);
}

static int choose_name(farglass_stream *stream, const char *name, bool all_ranks)
{
    int rank = process_rank();
    stream->is_inert = !all_ranks && rank > 0;
    int length = all_ranks && rank >= 0
                     ? snprintf(stream->name, sizeof stream->name, "%s-%d", name, rank)
                     : snprintf(stream->name, sizeof stream->name, "%s", name);
    if (length > WIRE_NAME_BYTES)
        return fail(FARGLASS_ERROR_ARGUMENT, "a stream's name has at most %d bytes",
                    WIRE_NAME_BYTES);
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
    stream->replaces_server = stream->is_recorded;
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
    int status = hello_describe(stream, options);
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
    pthread_cond_init(&stream->work, &monotonic);
    pthread_mutex_init(&stream->lock, NULL);
    pthread_mutex_init(&stream->show_lock, NULL);
    stream->connection.socket = stream->wake_fd = -1;
    stream->is_quiet = options->quiet;
    stream->captures = options->capture;
    stream->is_recorded = options->record;
    frames_init(&stream->frames);
    samples_init(&stream->samples);
    if (choose_name(stream, name, options->all_ranks) == FARGLASS_OK &&
        (stream->is_inert || start(stream, options) == FARGLASS_OK))
        return stream;
    farglass_close(stream);
    return NULL;
}

/* What a program that was compiled against the first release calls. Every other call accepts the
 * NULL, so none of its smaller structures is ever read. */
__attribute__((visibility("default"))) farglass_stream *
refuse_first_release(void) __asm__("farglass_open");

farglass_stream *refuse_first_release(void)
{
    fail(FARGLASS_ERROR_ARGUMENT,
         "this program was compiled against Farglass 0.1, whose structures "
         "have grown since. Recompile it; its source needs no change");
    say("%s", farglass_error());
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
    pixel_buffers_free(stream);
    frames_clear(stream);
    samples_free(&stream->samples);
    for (int i = 0; i < stream->param_count; i++) {
        free(stream->params[i].description);
        free(stream->params[i].text);
    }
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
    free(stream->options);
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
    farglass_progress progress = {stream->sequence, stream->sequence};
    const struct frame_copy *copy = STAILQ_FIRST(&stream->frames.copies);
    if (copy)
        progress.copied = copy->sequence - 1;
    const struct readback *readback = STAILQ_FIRST(&stream->samples.readbacks);
    if (readback)
        progress.copied = MIN(progress.copied, readback->sequence - 1);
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
