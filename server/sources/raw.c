/* The pass that shows raw frames: a file's in a loop, or a pipe's as they come. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sources/frame_pool.h"
#include "sources/raw_pipe.h"
#include "sources/source.h"

struct raw {
    struct pass pass;
    struct gpu *gpu;
    struct raw_format format;
    struct gpu_buffer scratch;
    struct blob *frame; /* the last one shown */
    int index;          /* of the moment that it was read for */

    struct raw_pipe *pipe; /* or NULL for a file */
    bool is_offline;
    int fd;
    off_t frame_count;
    struct frame_pool pool;
};

static struct blob *read_from_file(struct raw *self, int index, struct error *error)
{
    struct blob *frame = frame_pool_take(&self->pool, self->format.bytes, error);
    off_t size = (off_t)self->format.bytes, start = index % self->frame_count * size;
    for (off_t filled = 0; frame && filled < size;) {
        ssize_t count = pread(self->fd, frame->data + filled, size - filled, start + filled);
        if (count <= 0) {
            error_set(error, ERROR_BAD_FILE, "cannot read a raw frame: %s",
                      count < 0 ? strerror(errno) : "the file has become shorter");
            blob_unref(frame);
            return NULL;
        }
        filled += count;
    }
    return frame;
}

static bool run_raw(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct raw *self = (struct raw *)pass;
    int index = run->moment->index;
    if (!self->frame || index != self->index || (self->pipe && !self->is_offline)) {
        struct blob *frame =
            self->pipe ? raw_pipe_take(self->pipe, error) : read_from_file(self, index, error);
        if (!frame)
            return false;
        blob_unref(self->frame);
        self->frame = frame;
        self->index = index;
    }
    return raw_format_upload(&self->format, run->gpu, self->frame, run->values, &self->scratch,
                             &run->outputs[0], error);
}

static bool has_news(struct pass *pass)
{
    struct raw *self = (struct raw *)pass;
    return self->pipe && raw_pipe_has_news(self->pipe);
}

static void close_raw(struct pass *pass)
{
    struct raw *self = (struct raw *)pass;
    raw_pipe_close(self->pipe);
    if (self->fd >= 0)
        close(self->fd);
    if (self->scratch.data)
        gpu_buffer_free(self->gpu, &self->scratch);
    blob_unref(self->frame);
    frame_pool_clear(&self->pool);
}

static bool open_input(struct raw *self, const struct pass_spec *spec, struct error *error)
{
    bool is_stdin = strcmp(spec->path, "-") == 0;
    self->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                        : open(spec->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (self->fd < 0 || fstat(self->fd, &status) != 0)
        return FAIL(error, ERROR_BAD_FILE, "cannot open: %m");
    if (S_ISDIR(status.st_mode))
        return FAIL(error, ERROR_BAD_FILE, "it is a folder");
    if (!S_ISREG(status.st_mode)) {
        self->pipe = raw_pipe_open(self->fd, spec, &self->format, error);
        self->fd = -1;
        self->pass.uses = spec->is_offline ? USES_TIME : 0;
        return self->pipe;
    }
    if (!is_stdin)
        watcher_add(spec->watcher, spec->path);
    self->frame_count = status.st_size / (off_t)self->format.bytes;
    self->pass.uses = self->frame_count > 1 ? USES_TIME : 0;
    return raw_format_check_total(&self->format, status.st_size, error);
}

struct pass *source_open_raw(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.run = run_raw, .has_news = has_news, .close = close_raw};
    struct raw_format format;
    if (!raw_format_parse(&format, spec->raw, spec->stride, spec->bits, error))
        return NULL;
    struct raw *self = pass_create(&ops, sizeof *self);
    self->gpu = spec->gpu;
    self->format = format;
    self->pass.expected = format.meaning;
    self->is_offline = spec->is_offline;
    if (open_input(self, spec, error) && raw_format_add_params(&format, &self->pass.params, error))
        return &self->pass;
    error_prefix(error, "%s", spec->path);
    pass_close(&self->pass);
    return NULL;
}
