/* A server that was given a folder and no source records the first stream that comes to it. The
 * stream's name decides only whether it is that one, and is no part of any path. */
#include <string.h>

#include "base/log.h"
#include "graph/journal.h"
#include "stream/engine_private.h"

static bool claim(struct engine *engine, const struct stream *stream)
{
    char *name = journal_recorded_name();
    pthread_mutex_lock(&engine->lock);
    if (!name[0])
        strcpy(name, stream->name);
    bool is_first = strcmp(name, stream->name) == 0;
    if (!is_first)
        log_warn("%s is not recorded: --record has gone to %s", stream->name, name);
    pthread_mutex_unlock(&engine->lock);
    return is_first;
}

void engine_offer_recording(struct engine *engine, struct stream *stream, const char *run)
{
    const char *folder = engine->common.options.record;
    if (!folder || !claim(engine, stream))
        return;
    struct error error;
    struct recorder *recorder = recorder_open(folder, run, &error);
    stream_start_recording(stream, recorder);
    if (!recorder)
        stream_note_unrecorded(stream, &error);
}
