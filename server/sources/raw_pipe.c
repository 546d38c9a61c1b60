#include "sources/raw_pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "data/frame.h"
#include "sources/frame_pool.h"
#include "sources/kept_pipe.h"

/* Offline, how long the first frame waits to see whether the input ends in half a frame. */
#define LOOK_AHEAD (100 * MILLISECOND)

struct raw_pipe {
    char *path;
    struct raw_format format;
    struct waker waker;
    struct frame_listener listener;
    bool is_offline, has_thread;
    pthread_t thread;
    int stop_fd;

    /* The thread's own. */
    int fd;
    struct kept_pipe *kept; /* or NULL */
    uint64_t received;      /* from this writer */
    struct frame_pool pool;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct blob *newest;
    int64_t newest_step;
    uint64_t delivered, taken; /* frames */
    bool has_news, has_more, is_stopping;
    struct error ending; /* why the last writer's frames stopped, until another's start */
};

enum outcome { READ_FRAME, READ_REST_OF_FRAME, READ_END, READ_FAILURE, READ_STOP };

static enum outcome read_frame(struct raw_pipe *pipe, struct blob *frame, struct error *error)
{
    size_t start = pipe->received % frame->size; /* 0, unless an earlier reader took the rest */
    for (size_t filled = start; filled < frame->size;) {
        struct pollfd waits[] = {{pipe->stop_fd, POLLIN, 0}, {pipe->fd, POLLIN, 0}};
        ssize_t count = poll(waits, COUNT_OF(waits), -1);
        if (waits[0].revents)
            return READ_STOP;
        uint8_t *to = frame->data + filled;
        if (count > 0)
            count = pipe->kept ? kept_pipe_read(pipe->kept, pipe->fd, to, frame->size - filled)
                               : read(pipe->fd, to, frame->size - filled);
        if (count == 0)
            return READ_END;
        if (count < 0 && errno != EINTR && errno != EAGAIN) {
            error_set(error, ERROR_SYSTEM, "cannot read: %m");
            return READ_FAILURE;
        }
        filled += MAX(count, 0);
        pipe->received += MAX(count, 0);
    }
    return start == 0 ? READ_FRAME : READ_REST_OF_FRAME;
}

/* Called with the lock held, which it releases. */
static void announce(struct raw_pipe *pipe)
{
    pipe->has_news = true;
    pthread_cond_broadcast(&pipe->changed);
    pthread_mutex_unlock(&pipe->lock);
    if (pipe->waker.wake)
        pipe->waker.wake(pipe->waker.context);
}

/* Returns the frame's step, which the listener may choose. If the bytes make no array, read() says
 * why. */
static int64_t tell_listener(const struct raw_pipe *pipe, struct blob *bytes, int64_t step)
{
    struct array array;
    struct error error;
    if (!pipe->listener.take || !raw_format_wrap(&pipe->format, bytes, &array, &error))
        return step;
    struct frame *frame = frame_create(step);
    frame_add_array(frame, "image", &array);
    pipe->listener.take(pipe->listener.context, frame);
    step = frame->step;
    frame_unref(frame);
    return step;
}

static void deliver(struct raw_pipe *pipe, struct blob *frame)
{
    int64_t step = tell_listener(pipe, frame, (int64_t)pipe->delivered);
    pthread_mutex_lock(&pipe->lock);
    pipe->has_more = pipe->delivered > 0;
    pthread_cond_broadcast(&pipe->changed);
    while (pipe->is_offline && pipe->taken < pipe->delivered && !pipe->is_stopping)
        pthread_cond_wait(&pipe->changed, &pipe->lock);
    blob_unref(pipe->newest);
    pipe->newest = blob_ref(frame);
    pipe->newest_step = step;
    pipe->delivered++;
    pipe->ending.code = ERROR_NONE;
    announce(pipe);
}

static void report_ending(struct raw_pipe *pipe, struct error *why)
{
    error_prefix(why, "%s", pipe->path);
    if (!pipe->is_offline)
        log_write(why->code == ERROR_UNAVAILABLE ? LOG_LEVEL_INFO : LOG_LEVEL_WARN, "%s",
                  why->message);
    pthread_mutex_lock(&pipe->lock);
    pipe->ending = *why;
    announce(pipe);
}

/* The old descriptor is closed last, so that a writer never finds the FIFO without a reader. */
static bool reopen(struct raw_pipe *pipe)
{
    struct stat status;
    struct statfs system;
    if (pipe->is_offline || strcmp(pipe->path, "stdin") == 0 || fstat(pipe->fd, &status) != 0 ||
        !S_ISFIFO(status.st_mode) || fstatfs(pipe->fd, &system) != 0 ||
        system.f_type == PIPEFS_MAGIC) /* such as /dev/fd/63, which no new writer can find */
        return false;
    int fd = open(pipe->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        log_warn("cannot reopen %s: %m", pipe->path);
        return false;
    }
    close(pipe->fd);
    pipe->fd = fd;
    pipe->received = 0;
    return true;
}

static void read_frames(struct raw_pipe *pipe)
{
    for (;;) {
        struct error why;
        struct blob *frame = frame_pool_take(&pipe->pool, pipe->format.bytes, &why);
        enum outcome outcome = frame ? read_frame(pipe, frame, &why) : READ_FAILURE;
        if (outcome == READ_FRAME)
            deliver(pipe, frame);
        blob_unref(frame);
        if (outcome == READ_FRAME || outcome == READ_REST_OF_FRAME)
            continue;
        if (outcome == READ_STOP)
            return;
        if (outcome == READ_END &&
            (!pipe->received || raw_format_check_total(&pipe->format, pipe->received, &why)))
            error_set(&why, ERROR_UNAVAILABLE, "the input ended after %" PRIu64 " frames",
                      pipe->received / pipe->format.bytes);
        bool goes_on = outcome == READ_END && reopen(pipe);
        report_ending(pipe, &why);
        if (!goes_on)
            return;
    }
}

/* When a scene is reloaded, the old pass reads on until the new one has taken its place. */
static void *drain(void *context)
{
    enum { RETRY_MILLISECONDS = 20 };
    struct raw_pipe *pipe = context;
    while (pipe->kept && !kept_pipe_claim(pipe->kept, pipe->fd, &pipe->received))
        if (poll(&(struct pollfd){pipe->stop_fd, POLLIN, 0}, 1, RETRY_MILLISECONDS) > 0)
            return NULL;
    read_frames(pipe);
    if (pipe->kept)
        kept_pipe_unclaim(pipe->kept);
    return NULL;
}

struct raw_pipe *raw_pipe_open(int fd, const struct pass_spec *spec,
                               const struct raw_format *format, struct error *error)
{
    struct raw_pipe *pipe = NEW(struct raw_pipe);
    *pipe = (struct raw_pipe){
        .path = text_format("%s", strcmp(spec->path, "-") == 0 ? "stdin" : spec->path),
        .format = *format,
        .waker = spec->waker,
        .listener = spec->listener,
        .is_offline = spec->is_offline,
        .stop_fd = eventfd(0, EFD_CLOEXEC),
        .fd = fd,
        .kept = kept_pipe_find(fd),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
    };
    (void)fcntl(fd, F_SETPIPE_SZ, RAW_PIPE_BYTES);
    int failure = pipe->stop_fd < 0 ? errno : pthread_create(&pipe->thread, NULL, drain, pipe);
    pipe->has_thread = !failure;
    if (!failure)
        return pipe;
    error_set(error, ERROR_SYSTEM, "cannot start reading: %s", strerror(failure));
    raw_pipe_close(pipe);
    return NULL;
}

void raw_pipe_close(struct raw_pipe *pipe)
{
    if (!pipe)
        return;
    if (pipe->has_thread) {
        pthread_mutex_lock(&pipe->lock);
        pipe->is_stopping = true;
        pthread_cond_broadcast(&pipe->changed);
        pthread_mutex_unlock(&pipe->lock);
        eventfd_write(pipe->stop_fd, 1);
        pthread_join(pipe->thread, NULL);
    }
    if (pipe->stop_fd >= 0)
        close(pipe->stop_fd);
    close(pipe->fd);
    blob_unref(pipe->newest);
    frame_pool_clear(&pipe->pool);
    free(pipe->path);
    free(pipe);
}

bool raw_pipe_has_news(struct raw_pipe *pipe)
{
    pthread_mutex_lock(&pipe->lock);
    bool has_news = pipe->has_news;
    pthread_mutex_unlock(&pipe->lock);
    return has_news;
}

/* Returns whether there is a next frame, and nothing yet says that its size is wrong. */
static bool wait_for_next(struct raw_pipe *pipe)
{
    while (pipe->taken == pipe->delivered && !pipe->ending.code)
        pthread_cond_wait(&pipe->changed, &pipe->lock);
    if (pipe->taken > 0)
        return pipe->taken < pipe->delivered;
    int64_t until = clock_wall() + LOOK_AHEAD;
    struct timespec deadline = {until / SECOND, until % SECOND * 1000};
    while (!pipe->has_more && !pipe->ending.code)
        if (pthread_cond_timedwait(&pipe->changed, &pipe->lock, &deadline) != 0)
            break;
    return pipe->delivered > 0 && pipe->ending.code != ERROR_BAD_FILE;
}

struct blob *raw_pipe_take(struct raw_pipe *pipe, int64_t *step, struct error *error)
{
    pthread_mutex_lock(&pipe->lock);
    bool has_frame = pipe->is_offline ? wait_for_next(pipe) : pipe->newest != NULL;
    struct blob *frame = has_frame ? blob_ref(pipe->newest) : NULL;
    if (!frame && pipe->ending.code)
        *error = pipe->ending;
    else if (!frame)
        error_set(error, ERROR_UNAVAILABLE, "waiting for the first frame of %zu bytes from %s",
                  pipe->format.bytes, pipe->path);
    pipe->taken = pipe->delivered;
    *step = pipe->newest_step;
    pipe->has_news = false;
    pthread_cond_broadcast(&pipe->changed);
    pthread_mutex_unlock(&pipe->lock);
    return frame;
}
