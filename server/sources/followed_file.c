#include "sources/followed_file.h"

#include <libdeflate.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "sources/read_log.h"

enum {
    LARGEST_READ_WHOLE = 64 << 20,
    MOST_READ_ATTEMPTS = 8,
    /* Bytes to compare in one call. A writer that is merely possible is worth less work. */
    BUDGET_FOR_A_WRITER = 8 << 20,
    BUDGET_OTHERWISE = 256 << 10,
};

/* For a large file this is also its input. */
struct followed_file {
    struct input input;
    char *path;
    int fd;                  /* -1 if it was read whole */
    struct file_state state; /* when it was opened */

    atomic_bool has_failed_read; /* it was being written, so it must be opened anew */

    pthread_mutex_t lock;
    struct read_log log; /* only if there may be a writer */
};

static void remember(struct followed_file *file, uint64_t offset, const uint8_t *bytes, size_t size)
{
    if (file_state_is_settled(&file->state))
        return;
    pthread_mutex_lock(&file->lock);
    read_log_add(&file->log, offset, bytes, size);
    pthread_mutex_unlock(&file->lock);
}

/* With a writer about, the file's time says nothing, so the bytes themselves must hold still. */
static bool read_piece(struct input *input, uint64_t offset, size_t size, void *to,
                       struct error *error)
{
    struct followed_file *file = (struct followed_file *)input;
    bool has_writer = file->state.writers == WRITERS_SOME;
    for (int attempt = 0; attempt < (has_writer ? MOST_READ_ATTEMPTS : 1); attempt++) {
        int64_t count = file_read_at(file->fd, to, size, offset);
        if (count < 0)
            return FAIL(error, ERROR_SYSTEM, "cannot read %s: %m", file->path);
        if ((size_t)count == size &&
            (has_writer ? file_range_has_crc(file->fd, offset, size, libdeflate_crc32(0, to, size))
                        : file_state_holds(file->fd, &file->state))) {
            remember(file, offset, to, size);
            return true;
        }
    }
    file->has_failed_read = true;
    return FAIL(error, ERROR_UNAVAILABLE, "%s is being written", file->path);
}

static void close_file(struct input *input)
{
    struct followed_file *file = (struct followed_file *)input;
    if (file->fd >= 0)
        close(file->fd);
    read_log_clear(&file->log);
    free(file->path);
}

static struct input *read_whole(struct followed_file *file, struct error *error)
{
    struct blob *bytes = file_read_whole(file->fd, LARGEST_READ_WHOLE, &file->state, error);
    if (!bytes && error->code == ERROR_LIMIT)
        error_set(error, ERROR_UNAVAILABLE, "it is being written, and has just grown");
    close(file->fd);
    file->fd = -1;
    if (!bytes)
        return NULL;
    remember(file, 0, bytes->data, bytes->size);
    struct input *input = input_from_blob(bytes);
    blob_unref(bytes);
    return input;
}

static struct input *start_reading(struct followed_file *file, struct error *error)
{
    if (!file_state_read(file->fd, &file->state, error))
        return NULL;
    file->input.size = file->state.size;
    return file->state.size > LARGEST_READ_WHOLE ? input_ref(&file->input)
                                                 : read_whole(file, error);
}

struct followed_file *followed_file_open(const char *path, struct input **input,
                                         struct error *error)
{
    static const struct input_ops ops = {read_piece, close_file};
    struct followed_file *file = input_create(&ops, sizeof *file, NULL);
    file->path = text_format("%s", path);
    file->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    file->fd = -1;
    *input = NULL;
    if (path_is_embedded(path)) {
        struct blob *bytes = file_read(path, SIZE_MAX, error);
        *input = bytes ? input_from_blob(bytes) : NULL;
        blob_unref(bytes);
    } else if ((file->fd = file_open(path, error)) >= 0 && !(*input = start_reading(file, error))) {
        error_prefix(error, "%s", path);
    }
    if (*input)
        return file;
    followed_file_close(file);
    return NULL;
}

void followed_file_close(struct followed_file *file)
{
    input_unref(file ? &file->input : NULL);
}

/* A file with no writer has a log only if it was so fresh that another save could have got the same
 * time. One full comparison settles that. */
static bool has_other_bytes(struct followed_file *file, int fd)
{
    bool is_last_look = file_state_is_settled(&file->state);
    int64_t budget = is_last_look                          ? INT64_MAX
                     : file->state.writers == WRITERS_SOME ? BUDGET_FOR_A_WRITER
                                                           : BUDGET_OTHERWISE;
    pthread_mutex_lock(&file->lock);
    bool differs = !read_log_compare(&file->log, fd, budget);
    if (is_last_look && !differs)
        read_log_clear(&file->log);
    pthread_mutex_unlock(&file->lock);
    return differs;
}

bool followed_file_has_changed(struct followed_file *file)
{
    if (path_is_embedded(file->path))
        return false;
    /* NFS answers stat() from a cache, but asks its server when a file is opened. */
    struct error ignored;
    struct file_state now;
    int fd = file_open(file->path, &ignored);
    if (fd < 0)
        return true;
    bool has_changed = file->has_failed_read || !file_state_read(fd, &now, &ignored) ||
                       !file_state_equal(&now, &file->state) ||
                       now.writers != file->state.writers || has_other_bytes(file, fd);
    close(fd);
    return has_changed;
}

void followed_file_blame(const struct followed_file *file, struct error *error)
{
    if (error->code == ERROR_BAD_FILE && file->state.writers == WRITERS_SOME)
        error_set(error, ERROR_UNAVAILABLE, "%s is being written; so far, %s", file->path,
                  error->message);
    else if (error->code != ERROR_UNAVAILABLE)
        error_prefix(error, "%s", file->path);
}
