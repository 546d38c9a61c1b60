/* A file that another program may save over or update in place while we show it.
 *
 * A small file is read whole, as it was at one moment. A large one is read piece by piece, and a
 * read fails with ERROR_UNAVAILABLE once the file is no longer the one that was opened. */
#pragma once

#include "sources/input.h"

struct followed_file;

/* Gives its bytes in `*input`. The two are closed apart, in either order. Errors name the path. */
struct followed_file *followed_file_open(const char *path, struct input **input,
                                         struct error *error);

/* Accepts NULL. */
void followed_file_close(struct followed_file *file);

/* Whether the path now holds anything else. While a program has the file mapped, its stores move
 * no time, so each call then compares a few more megabytes with what was read. */
bool followed_file_has_changed(struct followed_file *file);

/* For a file that could not be decoded: names it, and if it was still being written, says that
 * instead, with ERROR_UNAVAILABLE. */
void followed_file_blame(const struct followed_file *file, struct error *error);
