/* farglass check */
#include "base/memory.h"
#include "cli/awaited.h"
#include "cli/commands.h"

int command_check(struct options *options)
{
    struct error error;
    int count = options_source_count(options), status = EXIT_SUCCESS;
    options->engine.is_offline = true;
    options->engine.max_streams = count;
    struct engine *engine = engine_create(&options->engine, &error);
    if (!engine)
        return command_fail(&error);
    for (int i = 0; i < count; i++) {
        struct stream_plan plan = options_stream_plan(options, i);
        struct stream *stream = engine_add(engine, &plan, &error);
        if (!stream)
            status = command_fail(&error);
        else if (!await_load(stream, &error))
            status = MAX(status, command_status(&error));
    }
    engine_destroy(engine);
    return status;
}
