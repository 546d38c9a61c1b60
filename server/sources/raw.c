/* The pass that brings raw frames: a file's in a loop, or a pipe's as they come. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "data/frame.h"
#include "data/job.h"
#include "sources/followed_file.h"
#include "sources/frame_pool.h"
#include "sources/raw_pipe.h"
#include "sources/series.h"
#include "sources/source.h"

/* One frame of a file that is too large to hold. */
struct frame_read {
    struct job job;
    struct input *input;
    uint64_t offset;
    struct blob *bytes;
    bool has_succeeded;
    struct error error;
};

struct raw {
    struct pass pass;
    struct raw_format format;
    struct waker waker;
    bool is_offline;
    struct frame *frame; /* the last one brought */
    int index;           /* of the moment that it was read for */

    struct raw_pipe *pipe; /* or NULL for a file */
    struct followed_file *file;
    struct input *input;
    struct frame_pool pool;
    struct frame_read *read; /* of the frame that is wanted, or is expected to be */
};

static void run_read(struct job *job)
{
    struct frame_read *read = (struct frame_read *)job;
    read->has_succeeded = read->bytes && input_read(read->input, read->offset, read->bytes->size,
                                                    read->bytes->data, &read->error);
}

static void destroy_read(struct job *job)
{
    struct frame_read *read = (struct frame_read *)job;
    input_unref(read->input);
    blob_unref(read->bytes);
    free(read);
}

static uint64_t find_offset(const struct raw *self, int64_t index)
{
    return index % (self->input->size / self->format.bytes) * self->format.bytes;
}

static void start_read(struct raw *self, int64_t index, const struct waker *waker)
{
    static const struct job_ops ops = {run_read, destroy_read};
    uint64_t offset = find_offset(self, index);
    if (self->read && self->read->offset == offset)
        return;
    job_drop((struct job *)self->read);
    struct frame_read *read = self->read = NEW(struct frame_read);
    read->input = input_ref(self->input);
    read->offset = offset;
    read->bytes = frame_pool_take(&self->pool, self->format.bytes, &read->error);
    job_start(&read->job, &ops, self->is_offline ? NULL : waker);
}

static bool is_ready(struct pass *pass, const struct pass_run *run)
{
    struct raw *self = (struct raw *)pass;
    if (!self->read || (self->frame && run->moment->index == self->index))
        return true;
    start_read(self, run->moment->index, &self->waker);
    return job_is_done(&self->read->job);
}

/* The next frame is read while this one is shown. */
static struct blob *read_from_file(struct raw *self, int index, struct error *error)
{
    if (!self->read)
        return input_take(self->input, find_offset(self, index), self->format.bytes, error);
    if (!self->read->has_succeeded) {
        *error = self->read->error;
        return NULL;
    }
    struct blob *bytes = blob_ref(self->read->bytes);
    if (!self->is_offline)
        start_read(self, index + 1LL, &self->waker);
    return bytes;
}

static struct frame *read_raw(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct raw *self = (struct raw *)pass;
    int index = run->moment->index;
    bool is_live = self->pipe && !self->is_offline;
    if (self->frame && (is_live ? !raw_pipe_has_news(self->pipe) : index == self->index))
        return frame_ref(self->frame);
    int64_t step = index;
    struct blob *bytes =
        self->pipe ? raw_pipe_take(self->pipe, &step, error) : read_from_file(self, index, error);
    struct array array;
    bool ok = bytes && raw_format_wrap(&self->format, bytes, &array, error);
    blob_unref(bytes);
    if (!ok)
        return NULL;
    frame_unref(self->frame);
    self->frame = frame_create(step);
    self->index = index;
    frame_add_array(self->frame, "image", &array);
    return frame_ref(self->frame);
}

static bool has_news(struct pass *pass)
{
    struct raw *self = (struct raw *)pass;
    return self->pipe && raw_pipe_has_news(self->pipe);
}

static bool poll_file(struct pass *pass)
{
    struct raw *self = (struct raw *)pass;
    return self->file && followed_file_has_changed(self->file);
}

static void close_raw(struct pass *pass)
{
    struct raw *self = (struct raw *)pass;
    job_drop((struct job *)self->read);
    raw_pipe_close(self->pipe);
    followed_file_close(self->file);
    input_unref(self->input);
    frame_unref(self->frame);
    frame_pool_clear(&self->pool);
}

static bool open_file(struct raw *self, const char *path, struct error *error)
{
    self->file = followed_file_open(path, &self->input, error);
    if (!self->file)
        return false;
    self->pass.uses = self->input->size > self->format.bytes ? USES_TIME : 0;
    if (!raw_format_check_total(&self->format, self->input->size, error)) {
        followed_file_blame(self->file, error);
        return false;
    }
    if (!self->input->bytes)
        start_read(self, 0, NULL);
    return true;
}

static bool open_input(struct raw *self, const struct pass_spec *spec, struct error *error)
{
    bool is_stdin = strcmp(spec->path, "-") == 0;
    struct stat status;
    if (!is_stdin && series_is_path(spec->path))
        return FAIL(error, ERROR_BAD_FILE,
                    "%s: raw frames are read from one file or pipe; join them with `cat`",
                    spec->path);
    if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(spec->path, &status)) != 0)
        return FAIL(error, ERROR_BAD_FILE, "%s: cannot open: %m", spec->path);
    if (S_ISREG(status.st_mode)) {
        if (!is_stdin)
            watcher_add(spec->watcher, spec->path);
        return open_file(self, is_stdin ? "/dev/stdin" : spec->path, error);
    }
    int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                      : open(spec->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return FAIL(error, ERROR_BAD_FILE, "%s: cannot open: %m", spec->path);
    self->pass.uses = spec->is_offline ? USES_TIME : 0;
    self->pass.is_live = true;
    self->pipe = raw_pipe_open(fd, spec, &self->format, error);
    return self->pipe != NULL;
}

struct pass *source_open_raw(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.read = read_raw,
                                        .is_ready = is_ready,
                                        .has_news = has_news,
                                        .poll = poll_file,
                                        .close = close_raw};
    struct raw_format format;
    if (!raw_format_parse(&format, spec->raw, spec->stride, spec->bits, error))
        return NULL;
    struct raw *self = pass_create(&ops, sizeof *self);
    self->format = format;
    self->waker = spec->waker;
    self->is_offline = spec->is_offline;
    self->pass.gives = GIVES_ARRAY | (format.pixels->bayer ? GIVES_BAYER : 0);
    if (open_input(self, spec, error))
        return &self->pass;
    pass_close(&self->pass);
    return NULL;
}
