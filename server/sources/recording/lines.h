/* Reads a file of lines that another process may be adding to. A line counts once its newline is
 * there. The file is opened for each call, which is when a network file system looks for news. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum { LINE_MOST_BYTES = 256 << 20 };

struct line {
    char *text; /* ends in a zero byte in place of its newline. It may be written to */
    size_t length;
    uint64_t offset;
};

typedef void line_reader(void *context, const struct line *line);

/* Reads the whole lines among about `size` bytes from `offset`, and at least one if there is one.
 * Returns how many bytes they take, or -1. A file that is missing has no lines. */
int64_t lines_read(const char *path, uint64_t offset, size_t size, line_reader *read, void *context,
                   struct error *error);
