/* A server that was given a folder and no source records the first stream that comes to it. The
 * stream's name decides only whether it is that one, and is no part of any path. */
#include <string.h>

#include "base/log.h"
#include "stream/engine_private.h"

static bool claim(struct engine *engine, const struct stream *stream)
{
    pthread_mutex_lock(&engine->lock);
    if (!engine->recorded_name[0])
        strcpy(engine->recorded_name, stream->name);
    bool is_first = strcmp(engine->recorded_name, stream->name) == 0;
    if (!is_first)
        log_warn("%s is not recorded: --record has gone to %s", stream->name,
                 engine->recorded_name);
    pthread_mutex_unlock(&engine->lock);
    return is_first;
}

void engine_offer_recording(struct engine *engine, struct stream *stream, const char *run)
{
    const char *folder = engine->host.options.record;
    if (!folder || !claim(engine, stream))
        return;
    struct error error;
    struct recorder *recorder = recorder_open(folder, run, &error);
    stream_start_recording(stream, recorder);
    if (!recorder)
        stream_note_unrecorded(stream, &error);
}
