/* What a stream keeps in the journal, and how it comes back after a crash. */
#include "base/log.h"
#include "stream/stream_private.h"

static const char *const setter_keys[SETTER_COUNT] = {"by_user", "by_program"};

json_t *stream_write_set_values(const struct stream *stream)
{
    const struct shared *shared = &stream->shared;
    json_t *state = json_pack("{so}", "defaults", json_deep_copy(shared->run.defaults));
    for (int setter = 0; setter < SETTER_COUNT; setter++)
        json_object_set_new(state, setter_keys[setter], json_copy(shared->controls.set_by[setter]));
    return state;
}

static void read_object(json_t *to, const json_t *from)
{
    json_object_clear(to);
    json_object_update_new(to, json_deep_copy(from));
}

void stream_read_set_values(struct stream *stream, const json_t *state)
{
    struct shared *shared = &stream->shared;
    read_object(shared->run.defaults, json_object_get(state, "defaults"));
    for (int setter = 0; setter < SETTER_COUNT; setter++)
        read_object(shared->controls.set_by[setter], json_object_get(state, setter_keys[setter]));
}

static json_t *write_place(struct kept kept)
{
    return json_pack("[II]", (json_int_t)kept.offset,
                     (json_int_t)(kept.bytes ? kept.bytes->size : 0));
}

/* All that engine_restore() needs to make the stream again. */
static json_t *write_restorable(const struct stream *stream)
{
    const struct shared *shared = &stream->shared;
    json_t *declared = json_array();
    for (int i = 0; i < shared->controls.declared.count; i++)
        json_array_append_new(declared, param_describe(&shared->controls.declared.items[i]));
    return json_pack("{ss ss si sO? so sI s[ii] so so}", "name", stream->name, "label",
                     stream->label, "feed", stream->feed, "entries", stream->loading.entries,
                     "declared", declared, "ended_at", (json_int_t)shared->run.ended_at, "size",
                     shared->status.data_shape.width, shared->status.data_shape.height, "kept",
                     write_place(shared->kept), "curves", write_place(shared->curves.kept));
}

void stream_remember(struct stream *stream)
{
    const struct shared *shared = &stream->shared;
    if (!shared->page)
        return;
    json_t *state = stream_write_set_values(stream);
    json_object_update_new(state, json_pack("{sO? sI}", "assignments", shared->assignments,
                                            "revision", (json_int_t)shared->controls.revision));
    if (shared->kept.bytes || shared->curves.kept.bytes)
        json_object_set_new(state, "restorable", write_restorable(stream));
    journal_remember(shared->page, state);
    json_decref(state);
}

static void recall_restorable(struct stream *stream, const json_t *restorable)
{
    struct shared *shared = &stream->shared;
    struct shape *size = &shared->status.data_shape;
    json_t *declared;
    json_int_t ended_at;
    struct error error;
    if (json_unpack((json_t *)restorable, "{so sI s[ii]}", "declared", &declared, "ended_at",
                    &ended_at, "size", &size->width, &size->height) != 0)
        return;
    shared->run.ended_at = ended_at;
    for (size_t i = 0; i < json_array_size(declared); i++)
        if (!param_list_declare(&shared->controls.declared, json_array_get(declared, i), &error))
            log_warn("%s: %s", stream->name, error.message);
}

void stream_recall(struct stream *stream)
{
    struct shared *shared = &stream->shared;
    json_t *state = journal_recall(shared->page);
    if (!state)
        return;
    shared->is_recalled = true;
    stream_read_set_values(stream, state);
    json_decref(shared->assignments);
    shared->assignments = json_incref(json_object_get(state, "assignments"));
    shared->controls.revision = shared->controls.taken_revision =
        (uint32_t)json_integer_value(json_object_get(state, "revision"));
    recall_restorable(stream, json_object_get(state, "restorable"));
    json_decref(state);
}

/* The journal must point to the new bytes before the old ones go. */
void stream_keep(struct stream *stream, struct kept *kept)
{
    struct blob *old = stream->shared.kept.bytes;
    stream->shared.kept = *kept;
    *kept = (struct kept){0};
    stream_remember(stream);
    blob_unref(old);
}
