#include "cli/awaited.h"

#include "base/clock.h"

static void take_answer(void *context, const struct answer *answer)
{
    struct awaited *awaited = context;
    awaited->file = blob_ref(answer->file);
    if (answer->error)
        awaited->error = *answer->error;
    bell_ring(&awaited->answered);
}

struct reply awaited_reply(struct awaited *awaited)
{
    *awaited = (struct awaited){.answered = BELL_INITIALIZER};
    return (struct reply){take_answer, awaited};
}

bool awaited_wait(struct awaited *awaited)
{
    bell_wait(&awaited->answered, NEVER);
    return awaited->error.code == ERROR_NONE;
}

bool await_load(struct stream *stream, struct error *error)
{
    struct awaited loaded;
    stream_await_load(stream, awaited_reply(&loaded));
    bool ok = awaited_wait(&loaded);
    *error = loaded.error;
    return ok;
}
