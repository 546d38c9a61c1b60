#include "sources/recording/lines.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* Bytes from `offset` that hold a newline or reach the file's end. A torn last line may be cut off
 * and replaced at any time, so each try reads from the start of the line. */
static struct blob *read_bytes(int fd, uint64_t offset, size_t size, struct error *error)
{
    off_t end = lseek(fd, 0, SEEK_END);
    uint64_t left = end > (off_t)offset ? end - offset : 0;
    for (; size <= LINE_MOST_BYTES; size *= 2) {
        struct blob *bytes = blob_create(MIN(size, left), error);
        int64_t count = bytes ? file_read_at(fd, bytes->data, bytes->size, offset) : -1;
        if (bytes && count < 0)
            error_set(error, ERROR_SYSTEM, "cannot read: %m");
        if (count >= 0 && ((size_t)count < size || memchr(bytes->data, '\n', count))) {
            bytes->size = count;
            return bytes;
        }
        blob_unref(bytes);
        if (count < 0)
            return NULL;
    }
    error_set(error, ERROR_LIMIT, "a line is longer than %d MiB", LINE_MOST_BYTES >> 20);
    return NULL;
}

int64_t lines_read(const char *path, uint64_t offset, size_t size, line_reader *read, void *context,
                   struct error *error)
{
    int fd = file_open(path, error);
    if (fd < 0)
        return file_exists(path) ? -1 : 0;
    struct blob *bytes = read_bytes(fd, offset, size, error);
    close(fd);
    if (!bytes) {
        error_prefix(error, "%s", path);
        return -1;
    }
    char *first = (char *)bytes->data, *text = first, *end;
    for (; (end = memchr(text, '\n', first + bytes->size - text)); text = end + 1) {
        *end = '\0';
        read(context, &(struct line){text, end - text, offset + (text - first)});
    }
    int64_t taken = text - first;
    blob_unref(bytes);
    return taken;
}
