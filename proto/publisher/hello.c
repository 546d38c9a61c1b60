/* The first message on each connection, which begins or resumes the run. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "stream.h"

enum { MOST_PASSES = 32, MOST_OPTION_BYTES = WIRE_MOST_BYTES / 4 };

/* The server has another working folder, so files go by their full paths. */
static int write_passes(FILE *out, const char *const *then)
{
    char *paths[MOST_PASSES] = {0};
    const char *passes[MOST_PASSES + 1] = {0};
    int count = 0;
    for (; then && then[count] && count < MOST_PASSES; count++) {
        paths[count] = strchr(then[count], '.') ? realpath(then[count], NULL) : NULL;
        passes[count] = paths[count] ? paths[count] : then[count];
    }
    fputs("\"then\":", out);
    write_json_strings(out, passes);
    for (int i = 0; i < count; i++)
        free(paths[i]);
    if (then && then[count])
        return fail(FARGLASS_ERROR_ARGUMENT, "a stream has at most %d passes", MOST_PASSES);
    return FARGLASS_OK;
}

/* It tells a recorder that what a new server is sent again has been written before. */
static int write_run_id(FILE *out)
{
    uint64_t id[2];
    if (getrandom(id, sizeof id, 0) != sizeof id)
        return fail(FARGLASS_ERROR_MEMORY, "getrandom: %m");
    fprintf(out, ",\"run\":\"%016" PRIx64 "%016" PRIx64 "\"", id[0], id[1]);
    return FARGLASS_OK;
}

static int write_recording(FILE *out, const char *folder, int rank)
{
    char here[PATH_MAX] = "", path[2 * PATH_MAX];
    if (*folder != '/' && !getcwd(here, sizeof here))
        return fail(FARGLASS_ERROR_ARGUMENT, "cannot find the folder %s: %m", folder);
    snprintf(path, sizeof path, rank < 0 ? "%s%s%s" : "%s%s%s/rank-%d", here, *here ? "/" : "",
             folder, rank);
    if (!*folder || strlen(path) >= PATH_MAX || !is_utf8(path))
        return fail(FARGLASS_ERROR_ARGUMENT, "a recording's folder has 1 to %d bytes of UTF-8",
                    PATH_MAX - 1);
    fputs(",\"record\":", out);
    write_json_string(out, path);
    return FARGLASS_OK;
}

int hello_describe(farglass_stream *stream, const farglass_options *options)
{
    size_t size = 0;
    FILE *out = open_memstream(&stream->options, &size);
    if (!out)
        return fail_for_memory();
    int status = write_passes(out, options->then);
    if (status == FARGLASS_OK)
        status = write_run_id(out);
    if (status == FARGLASS_OK && options->record)
        status = write_recording(out, options->record, options->all_ranks ? process_rank() : -1);
    fprintf(out, ",\"capture\":%s", options->capture ? "true" : "false");
    if (fclose(out) != 0)
        return fail_for_memory();
    if (status == FARGLASS_OK && size > MOST_OPTION_BYTES)
        return fail(FARGLASS_ERROR_ARGUMENT, "a stream's paths have at most %d bytes in all",
                    MOST_OPTION_BYTES);
    return status;
}

void hello_send(farglass_stream *stream)
{
    char *hello = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&hello, &size);
    if (!out)
        return;
    fputs("{\"want\":\"publish\",\"name\":", out);
    write_json_string(out, stream->name);
    fprintf(out, ",%s,\"paused\":%s,\"resume\":%s}", stream->options,
            stream->is_paused ? "true" : "false", stream->saved_run ? stream->saved_run : "null");
    if (fclose(out) == 0)
        link_send(stream, WIRE_HELLO, WIRE_VERSION, hello, size, -1);
    free(hello);
}
