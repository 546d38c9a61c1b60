/* A stream is a name, a list of passes and their parameters. This is how the outside sees it: any
 * thread that holds a reference may call these, and none waits for the GPU, a file or a compiler.
 * JSON that is returned belongs to the caller. */
#pragma once

#include "base/blob.h"
#include "base/param.h"
#include "base/stream_name.h"

struct stream;

/* Both accept NULL. A stream that was removed is freed when its last reference goes. Once the
 * engine has been destroyed, stream_unref() is the only call that is left. */
struct stream *stream_ref(struct stream *stream);
void stream_unref(struct stream *stream);

const char *stream_name(const struct stream *stream);
const char *stream_label(const struct stream *stream);
struct delivery *stream_delivery(const struct stream *stream);
struct curves *stream_curves(const struct stream *stream);

/* An entry of GET /api/streams. */
json_t *stream_summary(struct stream *stream);

/* The `stream` message, without "can_control". */
json_t *stream_describe(struct stream *stream);

/* {name: value} */
json_t *stream_values(struct stream *stream);

/* The paths of the files that the last load tried, as an array. */
json_t *stream_files(struct stream *stream);

/* Applies {name: value}, all or nothing. Listeners get the `values` message before this returns,
 * along with `origin`, by which the one who asked can tell. */
bool stream_set(struct stream *stream, const json_t *params, const void *origin,
                struct error *error);

/* The same, from a viewer, which is any pointer that stays the same. Its view.size, and the keys
 * and the button that it holds, last only until stream_leave(). */
bool stream_set_for(struct stream *stream, const void *viewer, const json_t *params,
                    const void *origin, struct error *error);
void stream_leave(struct stream *stream, const void *viewer);

/* Hears `stream`, `values`, `stats` and `error` messages in order, starting with a `stream` and a
 * `stats`, and perhaps at last `removed`. It is called on any thread with the stream locked, so it
 * only takes note: it must not call the stream, and copies what it keeps of the message. */
struct stream_listener {
    void (*hear)(void *context, const json_t *message, const void *origin);
    void *context;
    struct stream_listener *next; /* private */
};

void stream_listen(struct stream *stream, struct stream_listener *listener);
void stream_unlisten(struct stream *stream, struct stream_listener *listener);

/* Exactly one member is set. All are borrowed, for the length of the call. */
struct answer {
    struct blob *file;
    const json_t *message;
    const struct error *error;
};

/* Called exactly once, on any thread, and perhaps before the asking function returns. */
struct reply {
    void (*send)(void *context, const struct answer *answer);
    void *context;
};

/* These answer with the stream's summary, or with its error: once no load is pending, and after a
 * frame that includes every update accepted so far. */
void stream_await_load(struct stream *stream, struct reply reply);
void stream_await_frame(struct stream *stream, struct reply reply);

/* Answers with stream_values(), once the list suits the data and every update so far. */
void stream_await_params(struct stream *stream, struct reply reply);
