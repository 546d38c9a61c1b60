/* A stream's answer, for a thread that can afford to wait for it. */
#pragma once

#include "base/bell.h"
#include "stream/stream.h"

struct awaited {
    struct blob *file; /* the waiter's to release; NULL unless the answer is a file */
    struct error error;
    struct bell answered;
};

/* `awaited` must last until it has been waited for, or the engine is gone. */
struct reply awaited_reply(struct awaited *awaited);

/* Returns whether it succeeded. */
bool awaited_wait(struct awaited *awaited);

/* Waits for the stream's passes to open. The stream has logged a failure already. */
bool await_load(struct stream *stream, struct error *error);
