/* Streams that are fed by POST. */
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "sources/posted.h"
#include "sources/source.h"
#include "stream/engine_private.h"

struct post {
    struct engine *engine;
    char *name;
    struct blob *file;
    struct request *request;
};

/* Returns a reference. */
static struct stream *find_or_add(struct engine *engine, const char *name, struct error *error)
{
    if (!stream_name_is_valid(name)) {
        error_set(error, ERROR_BAD_REQUEST, "a stream's name is 1 to %d letters, digits, _ and -",
                  STREAM_NAME_MOST_CHARACTERS);
        return NULL;
    }
    pthread_mutex_lock(&engine->lock);
    struct stream *stream = engine_find_name(engine, name);
    bool is_new = !stream;
    if (is_new) {
        stream = engine_append(engine, name, &(struct stream_plan){.name = name, .is_lazy = true},
                               FEED_POSTS, posted_create(), error);
    } else if (stream->feed != FEED_POSTS) {
        error_set(error, ERROR_CONFLICT, "the name %s belongs to another source", name);
        stream = NULL;
    }
    stream_ref(stream);
    pthread_mutex_unlock(&engine->lock);
    if (stream && is_new)
        engine_offer_recording(engine, stream, NULL);
    return stream;
}

static void decode_post(void *context)
{
    struct post *post = context;
    struct request *request = post->request;
    struct error error;
    struct stream *stream = NULL;
    if ((request->frame = source_decode_frame(post->file, &error)))
        stream = find_or_add(post->engine, post->name, &error);
    if (stream && !journal_keep(&(struct blob){0}, post->file, &request->kept, &error))
        log_debug("%s: its frame will not outlast a crash: %s", post->name, error.message);
    blob_unref(post->file);
    free(post->name);
    free(post);
    if (stream)
        stream_queue(stream, request);
    else
        request_refuse(request, &error);
    stream_unref(stream);
}

void engine_post(struct engine *engine, const char *name, struct blob *file, struct reply reply)
{
    struct post *post = NEW(struct post);
    *post = (struct post){engine, text_format("%s", name), blob_ref(file),
                          request_create(REQUEST_POST, reply)};
    workers_post(decode_post, post);
}

/* Decoders may count on a writable file with a zero after it, which the journal's is not. */
struct pass *engine_restore_posted(struct blob *kept, struct error *error)
{
    struct blob *file = blob_copy(kept->data, kept->size, error);
    struct frame *frame = file ? source_decode_frame(file, error) : NULL;
    blob_unref(file);
    if (!frame)
        return NULL;
    struct pass *source = posted_create();
    posted_feed(source, frame);
    return source;
}
