/* What happens to open streams when their process forks or exits, and which rank it is. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "stream.h"

enum { COPY_POLL_US = 500, RECORDING_GRACE_MS = 2500 };

static pthread_mutex_t streams_lock = PTHREAD_MUTEX_INITIALIZER;
static farglass_stream *streams;

/* Launchers nest, so the innermost kind is asked first. */
int process_rank(void)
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

static bool is_copying(farglass_stream *stream)
{
    return !STAILQ_EMPTY(&stream->frames.copies) || samples_are_copying(&stream->samples);
}

static bool is_delivered(farglass_stream *stream)
{
    const struct connection *connection = &stream->connection;
    return !stream->has_data || (link_has_sent_all(stream) && connection->last_flush &&
                                 connection->last_flush <= connection->state.received);
}

/* With both locks held. */
static void start_delivery(farglass_stream *stream, bool is_last)
{
    if (is_last && !stream->is_ending && stream->is_recorded)
        stream->connection.last_flush = 0; /* the last flush says more than an earlier one */
    stream->is_ending |= is_last;
    stream->wants_flush = stream->has_data;
    link_flush(stream);
    while (is_copying(stream)) {
        pthread_cond_signal(&stream->work);
        stream_await(stream, microseconds_now() + COPY_POLL_US);
    }
    link_flush(stream);
}

/* A long queue, here or in the recorder, is waited for as long as it moves. The wait for a server
 * that has gone counts from when it went. */
static int64_t adjust_deadline(const farglass_stream *stream, int64_t deadline)
{
    if (stream->connection.socket < 0 && stream->hung_up_at)
        return MIN(deadline, stream->hung_up_at + SILENCE_LIMIT_MS * MILLISECOND);
    return MAX(deadline, stream->progress_at + SILENCE_LIMIT_MS * MILLISECOND);
}

/* With the lock held. A server that is asked for the last time is waited for only if it has not
 * been silent for long already, so that closing many streams takes no longer than closing one. */
static bool await_delivery(farglass_stream *stream, int64_t deadline)
{
    const struct wire_state *state = &stream->connection.state;
    bool (*await)(farglass_stream *, int64_t) =
        stream->is_ending ? stream_await_server : stream_await;
    while ((!is_delivered(stream) || state->flags & WIRE_DRAWING_FIRST_FRAME) &&
           await(stream, adjust_deadline(stream, deadline)))
        continue;
    while (
        state->flags & WIRE_FINISHING_RECORDING &&
        stream_await(stream, adjust_deadline(stream, deadline) + RECORDING_GRACE_MS * MILLISECOND))
        continue;
    return is_delivered(stream);
}

/* A server that crashed has left its socket behind, and may take a while to restart on a busy GPU.
 * That is worth waiting for if the only copy of a run's curves or unrecorded frames is here.
 * Returns whether it has come back. */
static bool await_restart(farglass_stream *stream)
{
    const struct connection *connection = &stream->connection;
    if (connection->is_welcome || !stream->hung_up_at ||
        !(stream->samples.count || stream->is_recorded))
        return false;
    while (!connection->is_welcome &&
           (connection->socket >= 0 || stream->connect_errno == ECONNREFUSED) &&
           stream_await(stream, stream->hung_up_at + RESTART_LIMIT_MS * MILLISECOND))
        continue;
    return connection->is_welcome;
}

static void report_loss(farglass_stream *stream)
{
    char text[256] =
        "no server has confirmed this run's last frame and samples, so they may be lost";
    bool is_writing = stream->connection.state.flags & WIRE_FINISHING_RECORDING;
    if (stream->is_recorded && stream->frames.count > stream->frames_recorded)
        snprintf(text, sizeof text,
                 "only %" PRIu64 " of this run's %" PRIu64 " frames are known to be recorded: %s",
                 stream->frames_recorded, stream->frames.count,
                 is_writing ? "the disk is not answering, and the server goes on trying"
                            : "no server has confirmed the others, or the last samples");
    if (is_writing || !is_delivered(stream))
        say("%s: %s", stream->name, text);
}

/* With both locks held. */
static bool finish_delivery(farglass_stream *stream, int64_t deadline)
{
    bool is_last =
        stream->is_ending && !stream->has_ended; /* exit may come after close, or twice */
    if (!await_delivery(stream, deadline) && is_last &&
        (await_restart(stream) || link_replace_server(stream)))
        await_delivery(stream, microseconds_now() + SILENCE_LIMIT_MS * MILLISECOND);
    stream->wants_flush = false;
    if (is_last)
        report_loss(stream);
    stream->has_ended = stream->is_ending;
    return is_delivered(stream);
}

static void lock_both(farglass_stream *stream)
{
    pthread_mutex_lock(&stream->show_lock);
    pthread_mutex_lock(&stream->lock);
}

static void unlock_both(farglass_stream *stream)
{
    pthread_mutex_unlock(&stream->lock);
    pthread_mutex_unlock(&stream->show_lock);
}

bool stream_deliver(farglass_stream *stream, bool is_last)
{
    lock_both(stream);
    start_delivery(stream, is_last);
    bool ok = finish_delivery(stream, microseconds_now() + SILENCE_LIMIT_MS * MILLISECOND);
    unlock_both(stream);
    return ok;
}

/* All streams share one deadline, even if this runs twice. */
static void deliver_all(void)
{
    static int64_t deadline;
    pthread_mutex_lock(&streams_lock);
    for (farglass_stream *stream = streams; stream; stream = stream->next) {
        lock_both(stream);
        start_delivery(stream, true);
        unlock_both(stream);
    }
    if (!deadline)
        deadline = microseconds_now() + SILENCE_LIMIT_MS * MILLISECOND;
    for (farglass_stream *stream = streams; stream; stream = stream->next) {
        lock_both(stream);
        finish_delivery(stream, deadline);
        unlock_both(stream);
    }
    pthread_mutex_unlock(&streams_lock);
}

void process_deliver_first(void)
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
        frames_close_descriptors(&streams->frames);
        for (int i = 0; i < MOST_DEVICES; i++)
            pool_close_descriptors(&streams->samples.pools[i]);
        pthread_mutex_unlock(&streams->lock);
    }
    pthread_mutex_unlock(&streams_lock);
}

static void install_handlers(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    atexit(deliver_all);
}

void process_add_stream(farglass_stream *stream)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    pthread_mutex_lock(&streams_lock);
    stream->next = streams;
    streams = stream;
    pthread_mutex_unlock(&streams_lock);
}

void process_remove_stream(farglass_stream *stream)
{
    pthread_mutex_lock(&streams_lock);
    farglass_stream **place = &streams;
    while (*place && *place != stream)
        place = &(*place)->next;
    if (*place)
        *place = stream->next;
    pthread_mutex_unlock(&streams_lock);
}
