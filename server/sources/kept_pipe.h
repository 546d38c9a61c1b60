/* Raw frames have no delimiters, so whoever reads them must know how many bytes came before. A kept
 * pipe is one that the supervisor holds open, with that count in memory which it shares with its
 * children. After a crash the writer only waits a moment, and the next child finds the next frame.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* What a pipe of frames is asked to hold, for fewer wake-ups. The system may refuse. */
enum { RAW_PIPE_BYTES = 1 << 20 };

/* For the supervisor, before its first child. `path` may be "-". Anything but a pipe, a FIFO or a
 * socket is ignored. */
bool kept_pipe_add(const char *path, struct error *error);

struct kept_pipe;

/* The kept pipe that `fd` leads to, or NULL. */
struct kept_pipe *kept_pipe_find(int fd);

/* Makes the caller its only reader, or returns false if it has one. Gives how many bytes have been
 * taken from the present writer. `fd` becomes a copy of the supervisor's descriptor, which also
 * tells of a writer that left while nobody was reading. */
bool kept_pipe_claim(struct kept_pipe *pipe, int fd, uint64_t *position);
void kept_pipe_unclaim(struct kept_pipe *pipe);

/* As read(), which it replaces. At the end of the input, the position returns to 0. */
ssize_t kept_pipe_read(struct kept_pipe *pipe, int fd, void *to, size_t size);
