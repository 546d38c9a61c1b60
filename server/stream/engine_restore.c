/* After a crash, streams that nobody would bring back are made again from the journal. */
#include "base/log.h"
#include "stream/engine_private.h"

static struct pass *restore_source(enum feed feed, struct blob *kept, run_restorer *restore,
                                   struct error *error)
{
    if (feed == FEED_POSTS)
        return engine_restore_posted(kept, error);
    error_set(error, ERROR_BAD_FILE, "its last frame cannot be read");
    return restore(kept);
}

/* With the lock held. */
static bool restore_stream(struct engine *engine, json_t *restorable, run_restorer *restore,
                           struct error *error)
{
    struct stream_plan plan = {.is_lazy = true};
    const char *name;
    int feed;
    json_int_t ended_at, offset, size;
    if (json_unpack(restorable, "{ss ss si so sI s[II]}", "name", &name, "label", &plan.name,
                    "feed", &feed, "entries", &plan.entries, "ended_at", &ended_at, "kept", &offset,
                    &size) != 0 ||
        (feed == FEED_PROGRAM && !ended_at) || engine_find_name(engine, name))
        return true;
    struct kept kept = {0};
    if (size > 0 && !journal_fetch(offset, size, &kept, error))
        return false;
    struct pass *source = restore_source(feed, kept.bytes, restore, error);
    struct stream *stream = source ? engine_append(engine, name, &plan, feed, source, error) : NULL;
    if (!stream) {
        blob_unref(kept.bytes);
        error_prefix(error, "%s was lost in the restart", name);
        return false;
    }
    pthread_mutex_lock(&stream->lock);
    stream_keep(stream, &kept);
    stream_restore_curves(stream, json_object_get(restorable, "curves"));
    pthread_mutex_unlock(&stream->lock);
    return true;
}

void engine_restore(struct engine *engine, run_restorer *restore)
{
    struct error error;
    pthread_mutex_lock(&engine->lock);
    json_t *states = journal_list_unclaimed();
    for (size_t i = 0; i < json_array_size(states); i++)
        if (!restore_stream(engine, json_object_get(json_array_get(states, i), "restorable"),
                            restore, &error))
            log_warn("%s", error.message);
    json_decref(states);
    pthread_mutex_unlock(&engine->lock);
    struct stream **streams = engine_list(engine);
    for (struct stream **stream = streams; *stream; stream++)
        if ((*stream)->feed == FEED_POSTS)
            engine_offer_recording(engine, *stream, NULL);
    stream_list_free(streams);
}
