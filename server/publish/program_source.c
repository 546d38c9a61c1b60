#include "publish/program_source.h"

#include <pthread.h>

#include "base/log.h"
#include "base/memory.h"
#include "publish/composition.h"
#include "publish/publish.h"

struct program_source {
    struct pass pass;
    pthread_mutex_t lock; /* guards the rest. Taken after the stream's, never before */
    struct frame *newest;
    bool is_unread;
};

static bool has_news(struct pass *pass)
{
    struct program_source *source = (struct program_source *)pass;
    pthread_mutex_lock(&source->lock);
    bool is_unread = source->is_unread;
    pthread_mutex_unlock(&source->lock);
    return is_unread;
}

static struct frame *read_newest(struct pass *pass, UNUSED const struct pass_run *run,
                                 struct error *error)
{
    struct program_source *source = (struct program_source *)pass;
    pthread_mutex_lock(&source->lock);
    struct frame *frame = frame_ref(source->newest);
    source->is_unread = false;
    pthread_mutex_unlock(&source->lock);
    if (!frame)
        error_set(error, ERROR_UNAVAILABLE, "the program has shown no frame yet");
    return frame;
}

static void close_source(struct pass *pass)
{
    frame_unref(((struct program_source *)pass)->newest);
}

struct pass *program_source_create(void)
{
    static const struct pass_ops ops = {
        .read = read_newest, .has_news = has_news, .close = close_source};
    struct program_source *source = pass_create(&ops, sizeof *source);
    source->pass.gives = GIVES_ARRAY | GIVES_GEOMETRY | GIVES_BAYER;
    source->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return &source->pass;
}

void program_source_offer(struct pass *pass, struct frame *frame)
{
    struct program_source *source = (struct program_source *)pass;
    pthread_mutex_lock(&source->lock);
    struct frame *older = source->newest;
    source->newest = frame;
    source->is_unread = true;
    pthread_mutex_unlock(&source->lock);
    frame_unref(older);
}

struct pass *publish_restore_source(struct blob *packed)
{
    if (!packed) /* its run had only curves */
        return program_source_create();
    struct error error;
    struct frame *frame = composition_unpack(packed, &error);
    if (!frame) {
        log_warn("cannot restore a program's last frame: %s", error.message);
        return NULL;
    }
    struct pass *source = program_source_create();
    program_source_offer(source, frame);
    return source;
}
