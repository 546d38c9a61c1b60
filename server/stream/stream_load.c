/* Loading and reloading. A chain is opened on a loader while the old one goes on running. */
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "graph/excerpt.h"
#include "graph/watch.h"
#include "stream/state.h"

#define POLL_INTERVAL (100 * MILLISECOND)

/* Editors save in several steps. */
#define SETTLING_TIME (25 * MILLISECOND)

void stream_set_passes(struct stream *stream, const json_t *passes)
{
    json_t *entries = scene_entries(passes);
    pthread_mutex_lock(&stream->lock);
    json_decref(stream->entries);
    stream->entries = entries;
    stream->wants_load = true;
    pthread_mutex_unlock(&stream->lock);
    waker_wake(stream->host->loaders);
}

int64_t stream_poll_files(struct stream *stream)
{
    int64_t now = clock_now();
    pthread_mutex_lock(&stream->lock);
    bool watches = json_object_size(stream->stamps) > 0 && !stream->host->options.is_offline;
    bool is_due = watches && now >= stream->next_poll_at;
    json_t *stamps = is_due && !stream->is_loading ? json_incref(stream->stamps) : NULL;
    /* On one grid, all streams share their wake-ups. */
    int64_t next = stream->next_poll_at = now - now % POLL_INTERVAL + POLL_INTERVAL;
    pthread_mutex_unlock(&stream->lock);
    if (stamps && watch_has_changed(stamps)) {
        usleep(SETTLING_TIME);
        pthread_mutex_lock(&stream->lock);
        stream->wants_load |= stream->stamps == stamps && !stream->is_loading;
        pthread_mutex_unlock(&stream->lock);
    }
    json_decref(stamps);
    return watches ? next : NEVER;
}

static struct loaded *load(struct stream *stream, json_t *entries, json_t *stamps)
{
    struct host *host = stream->host;
    struct recipe recipe = {stream->given, stream->name, entries, host->options.max_passes};
    struct pass_spec base = {
        .gpu = host->gpu, .is_offline = host->options.is_offline, .waker = host->renderer};
    struct loaded *loaded = NEW(struct loaded);
    loaded->chain = chain_open(&recipe, stream->frame.chain, &base, stamps, &loaded->error);
    if (!loaded->chain)
        loaded->excerpt = excerpt_collect(loaded->error.message);
    return loaded;
}

bool stream_load(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    bool begins = stream->wants_load && !stream->is_loading;
    json_t *entries = begins ? json_incref(stream->entries) : NULL;
    stream->wants_load &= !begins;
    stream->is_loading |= begins;
    pthread_mutex_unlock(&stream->lock);
    if (!begins)
        return false;

    json_t *stamps = json_object();
    struct loaded *loaded = load(stream, entries, stamps);
    json_decref(entries);

    pthread_mutex_lock(&stream->lock);
    json_decref(stream->stamps);
    stream->stamps = stamps;
    stream->loaded = loaded;
    pthread_mutex_unlock(&stream->lock);
    waker_wake(stream->host->renderer);
    return true;
}

static bool apply_assignments(struct stream *stream, struct error *error)
{
    if (json_array_size(stream->assignments) == 0)
        return true;
    struct controls *controls = &stream->controls;
    uint32_t revision = controls->revision;
    json_t *update = controls_parse(controls, stream->assignments, error);
    json_t *values = update ? controls_set(controls, update, error) : NULL;
    bool ok = values != NULL;
    controls->revision = revision; /* first values are no update */
    json_decref(update);
    json_decref(values);
    json_array_clear(stream->assignments);
    stream_remember(stream);
    return ok;
}

static void log_new_notices(const struct stream *stream, const struct chain *old,
                            const struct chain *new)
{
    if (old && json_equal(old->notices, new->notices))
        return;
    for (size_t i = 0; i < json_array_size(new->notices); i++)
        log_warn("%s: %s", stream->name, json_string_value(json_array_get(new->notices, i)));
}

/* Returns the chain that is left over. */
static struct chain *install(struct stream *stream, struct loaded *loaded)
{
    struct chain *old = stream->frame.chain;
    if (!loaded->chain || !controls_build(&stream->controls, loaded->chain, &loaded->error))
        return loaded->chain;
    log_new_notices(stream, old, loaded->chain);
    frame_forget(&stream->frame);
    stream->frame.chain = loaded->chain;
    stream->is_dirty = true;
    stream->run_error.code = ERROR_NONE;
    if (apply_assignments(stream, &loaded->error))
        loaded->error.code = ERROR_NONE;
    stream_announce_list(stream);
    return old;
}

void stream_adopt(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    struct loaded *loaded = stream->loaded;
    if (!loaded) {
        pthread_mutex_unlock(&stream->lock);
        return;
    }
    bool had_failed = stream->load_error.code;
    struct chain *unused = install(stream, loaded);
    stream->load_error = loaded->error;
    json_decref(stream->excerpt);
    stream->excerpt = loaded->excerpt;
    stream->loaded = NULL;
    stream->is_loading = false;
    if (loaded->error.code) {
        log_failure(&loaded->error);
        stream_announce_error(stream, &loaded->error);
    } else if (had_failed) {
        log_info("%s works again", stream->name);
    }
    stream_announce_stats(stream);
    pthread_mutex_unlock(&stream->lock);
    chain_close(unused);
    free(loaded);
    waker_wake(stream->host->loaders);
}
