/* What can be known about an open file without reading it: whether it has changed, and whether
 * someone may be changing it now. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum file_writers {
    WRITERS_NONE,
    WRITERS_SOME,    /* it is open for writing, or mapped so. Stores to a mapping move no time */
    WRITERS_UNKNOWN, /* it belongs to another user, or lies on a network file system */
};

struct file_state {
    uint64_t inode, size;
    int64_t changed_at; /* its ctime, in nanoseconds since the Unix epoch */
    enum file_writers writers;
};

/* Opens a regular file for reading, without ever blocking. Returns -1 on failure. */
int file_open(const char *path, struct error *error);

/* `fd` comes from file_open(). The message of a failure does not name the file. */
bool file_state_read(int fd, struct file_state *state, struct error *error);

/* Compares all but the writers. */
bool file_state_equal(const struct file_state *a, const struct file_state *b);

/* Whether the open file has the size and time of `state`. It costs one system call. */
bool file_state_holds(int fd, const struct file_state *state);

/* Whether any later change to the content is sure to change the state too. If not, only reading
 * the bytes again can tell. */
bool file_state_is_settled(const struct file_state *state);

/* Reads until `size` bytes have come or the file ends. Returns how many came, or -1 with errno. */
int64_t file_read_at(int fd, void *to, uint64_t size, uint64_t offset);
