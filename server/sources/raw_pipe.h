/* Reads frames from a pipe, on a thread of its own. A live pipe is always drained, and its newest
 * frame wins; offline, its writer waits instead. A FIFO is reopened when its writer leaves. */
#pragma once

#include "data/pass.h"
#include "sources/raw_format.h"

struct raw_pipe;

/* Takes `fd` over, whether or not it succeeds. */
struct raw_pipe *raw_pipe_open(int fd, const struct pass_spec *spec,
                               const struct raw_format *format, struct error *error);

/* Accepts NULL. */
void raw_pipe_close(struct raw_pipe *pipe);

bool raw_pipe_has_news(struct raw_pipe *pipe);

/* The newest frame, as a new reference, and its step. Offline it waits for the next. */
struct blob *raw_pipe_take(struct raw_pipe *pipe, int64_t *step, struct error *error);
