/* Loading and reloading. A chain is opened on a loader while the old one goes on running. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "graph/excerpt.h"
#include "graph/watch.h"
#include "stream/stream_private.h"

#define POLL_INTERVAL (100 * MILLISECOND)

/* Editors save in several steps. */
#define SETTLING_TIME (25 * MILLISECOND)

/* After these, the failure of a file that keeps changing is told. */
enum { MOST_RETRIES = 40 };

static bool has_changed(const json_t *stamps, const struct chain *chain)
{
    bool is_outdated = chain && chain_poll(chain);
    if (!is_outdated && !watch_has_changed(stamps))
        return false;
    usleep(SETTLING_TIME);
    return true;
}

int64_t stream_poll_files(struct stream *stream)
{
    struct loading *loading = &stream->loading;
    int64_t now = clock_now();
    pthread_mutex_lock(&stream->lock);
    bool has_files =
        json_object_size(loading->stamps) > 0 || (loading->chain && chain_polls(loading->chain));
    bool watches = has_files && !stream->common->options.is_offline;
    bool begins =
        watches && now >= loading->next_poll_at && !loading->is_loading && !loading->is_polling;
    loading->is_polling |= begins;
    /* On one grid, all streams share their wake-ups. */
    int64_t next = loading->next_poll_at = now - now % POLL_INTERVAL + POLL_INTERVAL;
    pthread_mutex_unlock(&stream->lock);
    if (begins) {
        bool is_stale = has_changed(loading->stamps, loading->chain);
        pthread_mutex_lock(&stream->lock);
        loading->is_wanted |= is_stale || loading->awaits_writer;
        loading->is_polling = false;
        pthread_mutex_unlock(&stream->lock);
    }
    return watches ? next : NEVER;
}

/* Raw frames from a file ignore the listener. A scene may have other sources beside a pipe, so its
 * output is recorded instead. */
static bool is_recorded_pipe(struct stream *stream, const json_t *entries)
{
    pthread_mutex_lock(&stream->lock);
    bool is_recorded = stream->shared.recording.recorder;
    pthread_mutex_unlock(&stream->lock);
    return is_recorded && json_object_get(json_array_get(entries, 0), "raw");
}

static struct loaded *load(struct stream *stream, json_t *entries, json_t *stamps)
{
    struct engine_common *common = stream->common;
    char source_name[NAME_SIZE];
    name_from_text(source_name, stream->name, strlen(stream->name));
    struct recipe recipe = {stream->given, source_name, entries, common->options.max_passes};
    struct pass_spec base = {
        .gpu = common->gpu, .is_offline = common->options.is_offline, .waker = common->renderer};
    if (is_recorded_pipe(stream, entries))
        base.listener = (struct frame_listener){stream_record_piped, stream};
    struct loaded *loaded = NEW(struct loaded);
    loaded->chain = chain_open(&recipe, stream->loading.chain, &base, stamps, &loaded->error);
    if (!loaded->chain)
        loaded->excerpt = excerpt_collect(loaded->error.message);
    return loaded;
}

/* A file that was caught half saved is no failure to tell of. A server waits for a slow writer in
 * another way: see `awaits_writer`. */
static bool should_retry(const struct stream *stream, const struct loaded *loaded,
                         const json_t *stamps)
{
    if (loaded->chain || stream->loading.retries >= MOST_RETRIES)
        return false;
    usleep(SETTLING_TIME);
    return loaded->error.code == ERROR_BUSY ? stream->common->options.is_offline
                                            : watch_has_changed(stamps);
}

bool stream_load(struct stream *stream)
{
    struct loading *loading = &stream->loading;
    pthread_mutex_lock(&stream->lock);
    bool begins = loading->is_wanted && !loading->is_loading && !loading->is_polling;
    json_t *entries = begins ? json_incref(loading->entries) : NULL;
    loading->is_wanted &= !begins;
    loading->is_loading |= begins;
    pthread_mutex_unlock(&stream->lock);
    if (!begins)
        return false;

    json_t *stamps = json_object();
    struct loaded *loaded = load(stream, entries, stamps);
    bool retries = should_retry(stream, loaded, stamps);
    if (retries) {
        json_decref(loaded->excerpt);
        free(loaded);
    }

    pthread_mutex_lock(&stream->lock);
    json_decref(entries);
    json_decref(loading->stamps);
    loading->stamps = stamps;
    loading->loaded = retries ? NULL : loaded;
    loading->retries = retries ? loading->retries + 1 : 0;
    loading->awaits_writer = !retries && !loaded->chain && loaded->error.code == ERROR_BUSY &&
                             !stream->common->options.is_offline;
    loading->is_loading = !retries;
    loading->is_wanted |= retries;
    pthread_mutex_unlock(&stream->lock);
    waker_wake(stream->common->renderer);
    return true;
}
