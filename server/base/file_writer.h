/* Writes a file under a temporary name beside its place, and renames it when it is whole. So a
 * full disk or a crash leaves the old file as it was, and no reader sees half of the new one.
 *
 * A file that is replaced keeps its permissions, and a symbolic link keeps pointing to it. What is
 * no regular file, such as a FIFO or /dev/null, is written to directly. Errors name the path. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* All zeros is a writer that is not open. */
struct file_writer {
    char *path;
    char *temporary; /* NULL when writing directly */
    int fd;
};

bool file_writer_open(struct file_writer *writer, const char *path, struct error *error);
bool file_writer_write(struct file_writer *writer, const void *data, size_t size,
                       struct error *error);

/* Puts the file in its place. The writer is closed whether or not that succeeds. */
bool file_writer_commit(struct file_writer *writer, struct error *error);

/* Removes what was written. Accepts a writer that is not open. */
void file_writer_abandon(struct file_writer *writer);

/* Writes to any descriptor. Returns how many bytes went, which is less than `size`, with errno set,
 * on failure. */
size_t file_write_fully(int fd, const void *data, size_t size);
