/* A file to which whole lines are added. Errors name the path. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "sources/recording/lines.h"

/* All zeros is one that is not open. */
struct line_file {
    char *path;
    int fd;
    uint64_t size;    /* up to the end of its last whole line */
    bool may_be_torn; /* part of a line may follow that */
};

/* Makes the file if need be, and changes nothing in it. */
bool line_file_open(struct line_file *file, const char *folder, const char *name,
                    struct error *error);

/* Once the file is known to be ours: finds where its whole lines end, and reads the last of them,
 * if there is one. What a killed writer left after that is cut off by the next append. */
bool line_file_resume(struct line_file *file, line_reader *read_last, void *context,
                      struct error *error);

/* Adds lines, each with its newline. After a failure, `size` tells how many of them stay. */
bool line_file_append(struct line_file *file, const void *lines, size_t size, struct error *error);

void line_file_close(struct line_file *file);
