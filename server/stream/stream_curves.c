/* A stream's curves: where they come from, and how they outlast a crash. */
#include "base/log.h"
#include "stream/run_data.h"
#include "stream/stream_private.h"

struct curves *stream_curves(const struct stream *stream)
{
    return stream->curves;
}

void stream_announce_curves(struct stream *stream)
{
    int count = curves_count(stream->curves);
    if (count == stream->shared.curves.told_count)
        return;
    stream->shared.curves.told_count = count;
    stream_announce_stats(stream);
}

void run_note_samples(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    stream_announce_curves(stream);
    pthread_mutex_unlock(&stream->lock);
}

/* The journal must point to the new bytes before the old ones go. */
static void replace_kept(struct stream *stream, struct kept kept)
{
    struct blob *old = stream->shared.curves.kept.bytes;
    stream->shared.curves.kept = kept;
    stream_remember(stream);
    blob_unref(old);
}

void stream_clear_curves(struct stream *stream)
{
    curves_clear(stream->curves);
    stream->shared.curves.told_count = 0;
    replace_kept(stream, (struct kept){0});
}

void stream_share_curves(struct stream *stream)
{
    const struct chain *chain = stream->rendering.renderer.chain;
    struct curves *recorded = NULL, *array = NULL;
    for (int i = 0; chain && i < chain->count; i++) {
        const struct pass *pass = chain->nodes[i].instance->pass;
        recorded = recorded ? recorded : pass->recorded_curves;
        array = array || !chain->nodes[i].is_active ? array : pass->array_curve;
    }
    if (stream->feed == FEED_FILES) /* a program's are its recorder's to link */
        curves_link(stream->curves, CURVES_RECORDED, recorded);
    curves_link(stream->curves, CURVES_ARRAY, array);
    stream_announce_curves(stream);
}

void stream_keep_curves(struct stream *stream)
{
    struct error error;
    struct kept kept = {0};
    struct blob *packed = curves_pack(stream->curves, &error);
    if (!packed || (packed->size > 0 &&
                    !journal_keep(&(struct blob){.data = packed->data}, packed, &kept, &error)))
        log_warn("%s: its curves will not outlast a crash: %s", stream->name, error.message);
    blob_unref(packed);
    pthread_mutex_lock(&stream->lock);
    replace_kept(stream, kept);
    pthread_mutex_unlock(&stream->lock);
}

void stream_restore_curves(struct stream *stream, const json_t *place)
{
    json_int_t offset, size;
    struct kept kept = {0};
    struct error error;
    if (json_unpack((json_t *)place, "[II]", &offset, &size) != 0 || size == 0)
        return;
    if (!journal_fetch(offset, size, &kept, &error) ||
        !curves_unpack(stream->curves, kept.bytes, &error))
        log_warn("%s: its curves were lost in the restart: %s", stream->name, error.message);
    stream->shared.curves.told_count = curves_count(stream->curves);
    replace_kept(stream, kept);
}
