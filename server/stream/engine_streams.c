/* The engine's list of streams: how they are named, added and removed. */
#include <string.h>

#include "base/log.h"
#include "base/machine.h"
#include "base/memory.h"
#include "stream/engine_private.h"

#define MOST_ENDED_BYTES ((size_t)16 << 30)

struct stream *engine_find_name(const struct engine *engine, const char *name)
{
    for (int i = 0; i < engine->stream_count; i++)
        if (strcmp(engine->streams[i]->name, name) == 0)
            return engine->streams[i];
    return NULL;
}

static struct stream *find_label(const struct engine *engine, const char *label)
{
    for (int i = 0; i < engine->stream_count; i++)
        if (strcmp(engine->streams[i]->label, label) == 0)
            return engine->streams[i];
    return NULL;
}

static struct stream *find(const struct engine *engine, const char *name)
{
    struct stream *stream = engine_find_name(engine, name);
    return stream ? stream : find_label(engine, name);
}

struct stream *engine_open(struct engine *engine, const char *name)
{
    pthread_mutex_lock(&engine->lock);
    struct stream *stream = stream_ref(find(engine, name));
    pthread_mutex_unlock(&engine->lock);
    return stream;
}

struct stream **engine_list(struct engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    struct stream **streams = memory_zeroed(engine->stream_count + 1, sizeof *streams);
    for (int i = 0; i < engine->stream_count; i++)
        streams[i] = stream_ref(engine->streams[i]);
    pthread_mutex_unlock(&engine->lock);
    return streams;
}

void stream_list_free(struct stream **streams)
{
    for (struct stream **stream = streams; *stream; stream++)
        stream_unref(*stream);
    free(streams);
}

/* 0 unless it had a program, and that has left. */
static int64_t ended_at(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    int64_t at = stream->shared.run.ended_at;
    pthread_mutex_unlock(&stream->lock);
    return at;
}

/* With the lock held. */
static void remove_stream(struct engine *engine, struct stream *stream)
{
    int index = 0;
    while (engine->streams[index] != stream)
        index++;
    memmove(engine->streams + index, engine->streams + index + 1,
            (--engine->stream_count - index) * sizeof *engine->streams);
    engine->removed =
        memory_resize(engine->removed, engine->removed_count + 1, sizeof *engine->removed);
    engine->removed[engine->removed_count++] = stream;

    pthread_mutex_lock(&stream->lock);
    stream->shared.is_removed = true;
    journal_forget(stream->shared.page);
    stream->shared.page = NULL;
    stream_announce_removal(stream);
    pthread_mutex_unlock(&stream->lock);
    waker_wake(engine->common.renderer);
}

bool engine_remove(struct engine *engine, const char *name, struct error *error)
{
    pthread_mutex_lock(&engine->lock);
    struct stream *stream = find(engine, name);
    bool is_running = stream && stream->feed == FEED_PROGRAM && !ended_at(stream);
    if (stream && !is_running)
        remove_stream(engine, stream);
    pthread_mutex_unlock(&engine->lock);
    if (!stream)
        return FAIL(error, ERROR_NOT_FOUND, "there is no stream named \"%s\"", name);
    return !is_running ||
           FAIL(error, ERROR_CONFLICT, "the program of %s is still connected; end it first", name);
}

static struct stream *removed_at(struct engine *engine, int index)
{
    pthread_mutex_lock(&engine->lock);
    struct stream *stream = index < engine->removed_count ? engine->removed[index] : NULL;
    pthread_mutex_unlock(&engine->lock);
    return stream;
}

void engine_close_removed(struct engine *engine)
{
    struct stream *stream;
    for (int i = 0; (stream = removed_at(engine, i)); i++) {
        struct error error;
        error_set(&error, ERROR_NOT_FOUND, "the stream %s was removed", stream->name);
        stream_refuse_requests(stream, &error);
        if (stream->references > 1)
            continue;
        pthread_mutex_lock(&engine->lock);
        engine->removed[i--] = engine->removed[--engine->removed_count];
        pthread_mutex_unlock(&engine->lock);
        stream_close(stream);
        stream_unref(stream);
    }
}

/* The streams whose programs have ended. */
struct ended {
    struct stream *oldest;
    int count;
    size_t bytes; /* of their last frames */
};

/* With the lock held. */
static struct ended find_ended(const struct engine *engine)
{
    struct ended ended = {0};
    int64_t oldest_at = INT64_MAX;
    for (int i = 0; i < engine->stream_count; i++) {
        struct stream *stream = engine->streams[i];
        pthread_mutex_lock(&stream->lock);
        int64_t at = stream->shared.run.ended_at;
        const struct blob *kept = stream->shared.kept.bytes;
        ended.count += at != 0;
        ended.bytes += at && kept ? kept->size : 0;
        const struct blob *curves = stream->shared.curves.kept.bytes;
        ended.bytes += curves ? 2 * curves->size : 0; /* in the store, and in the journal */
        pthread_mutex_unlock(&stream->lock);
        if (at && at < oldest_at) {
            ended.oldest = stream;
            oldest_at = at;
        }
    }
    return ended;
}

/* With the lock held. The server shares its memory with the job, which must not run out of it for
 * the sake of old frames. */
static void limit_ended_bytes(struct engine *engine)
{
    size_t limit = MIN(machine_memory() / 4, MOST_ENDED_BYTES);
    for (struct ended ended; (ended = find_ended(engine)).count > 1 && ended.bytes > limit;) {
        log_info("removed %s, which ended longest ago, to keep ended streams within %zu MiB",
                 ended.oldest->name, limit >> 20);
        remove_stream(engine, ended.oldest);
    }
}

/* With the lock held. */
static bool make_room(struct engine *engine, struct error *error)
{
    int limit = engine->common.options.max_streams;
    limit_ended_bytes(engine);
    if (engine->stream_count < limit)
        return true;
    struct stream *oldest = find_ended(engine).oldest;
    if (!oldest)
        return FAIL(error, ERROR_LIMIT,
                    "there are %d streams already; remove one, or raise --max-streams", limit);
    log_info("removed %s, which ended longest ago, to stay within %d streams (--max-streams)",
             oldest->name, limit);
    remove_stream(engine, oldest);
    return true;
}

struct stream *engine_append(struct engine *engine, const char *name,
                             const struct stream_plan *plan, enum feed feed, struct pass *given,
                             struct error *error)
{
    if (!make_room(engine, error)) {
        pass_close(given);
        return NULL;
    }
    struct stream *stream = stream_create(&engine->common, name, plan, feed, given);
    engine->streams[engine->stream_count++] = stream;
    waker_wake(engine->common.loaders);
    return stream;
}

/* With the lock held. Two labels may differ only in what a name cannot hold. */
static void choose_name(const struct engine *engine, const char *label, char name[STREAM_NAME_SIZE])
{
    char stem[STREAM_NAME_SIZE];
    stream_name_from_text(stem, label);
    for (int number = 1; number == 1 || engine_find_name(engine, name); number++)
        stream_name_with_number(name, stem, number);
}

struct stream *engine_add(struct engine *engine, const struct stream_plan *plan,
                          struct error *error)
{
    char name[STREAM_NAME_SIZE];
    struct stream_plan named = *plan;
    named.name = name;
    struct recorder *recorder = plan->record ? recorder_open(plan->record, NULL, error) : NULL;
    if (plan->record && !recorder)
        return NULL;
    pthread_mutex_lock(&engine->lock);
    choose_name(engine, plan->name, name);
    struct stream *stream = engine_append(engine, name, &named, FEED_FILES, NULL, error);
    if (stream)
        stream_start_recording(stream, recorder);
    else
        recorder_close(recorder);
    pthread_mutex_unlock(&engine->lock);
    return stream;
}

/* With the lock held. A label that is in use gets a number. */
static struct stream *find_or_add_for_run(struct engine *engine, const struct run_plan *plan,
                                          struct error *error)
{
    char label[STREAM_NAME_SIZE], name[STREAM_NAME_SIZE];
    for (int number = 1;; number++) {
        stream_name_with_number(label, plan->name, number);
        struct stream *stream = find_label(engine, label);
        if (!stream)
            break;
        if (ended_at(stream))
            return stream;
    }
    choose_name(engine, label, name);
    json_t *entries = scene_entries(plan->passes);
    struct stream *stream =
        engine_append(engine, name, &(struct stream_plan){.name = label, .entries = entries},
                      FEED_PROGRAM, plan->create_source(), error);
    json_decref(entries);
    return stream;
}

struct stream *run_begin(struct engine *engine, const struct run_plan *plan, struct error *error)
{
    if (!stream_label_check(plan->name, error))
        return NULL;
    struct error trouble;
    struct recorder *recorder =
        plan->record ? recorder_open(plan->record, plan->id, &trouble) : NULL;
    if (plan->record && !recorder && !plan->saved) {
        *error = trouble;
        return NULL;
    }
    pthread_mutex_lock(&engine->lock);
    struct stream *stream = stream_ref(find_or_add_for_run(engine, plan, error));
    if (stream) {
        pthread_mutex_lock(&stream->lock);
        run_start(stream, plan);
        pthread_mutex_unlock(&stream->lock);
        stream_start_recording(stream, recorder);
        if (plan->record && !recorder)
            stream_note_unrecorded(stream, &trouble);
    } else {
        recorder_close(recorder);
    }
    pthread_mutex_unlock(&engine->lock);
    if (stream && !plan->record)
        engine_offer_recording(engine, stream, plan->id);
    return stream;
}
