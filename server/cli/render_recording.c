#include "cli/render_recording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "sources/recording/format.h"
#include "sources/recording/recording.h"
#include "stream/seek.h"

/* An assignment that is malformed gives SEEK_NONE, and is left for the stream to refuse. */
static struct seek read_seek(const json_t *assignment)
{
    const char *name = json_string_value(json_array_get(assignment, 0));
    const json_t *value = json_array_get(assignment, 1); /* text from --set, or else JSON */
    static const struct param number = {.type = PARAM_FLOAT};
    json_t *parsed = json_is_string(value) ? param_parse(&number, json_string_value(value))
                                           : json_deep_copy(value);
    double target = json_is_number(parsed) ? json_number_value(parsed) : INFINITY;
    json_decref(parsed);
    if (fabs(target) > (double)CURVE_MAX_STEP)
        return (struct seek){0};
    if (strcmp(name, "history.step") == 0)
        return (struct seek){SEEK_STEP, llround(target)};
    if (strcmp(name, "history.back") == 0)
        return (struct seek){SEEK_BACK, MAX(llround(target), 0)};
    return (struct seek){0};
}

/* Removes all that seek, and returns the last of them. */
static struct seek take_seek(json_t *assignments)
{
    struct seek last = {0};
    for (size_t i = json_array_size(assignments); i-- > 0;) {
        struct seek seek = read_seek(json_array_get(assignments, i));
        if (seek.kind != SEEK_NONE)
            json_array_remove(assignments, i);
        if (last.kind == SEEK_NONE)
            last = seek;
    }
    return last;
}

static struct frame_stamp stamp_of(void *recording, int64_t index)
{
    return recording_stamp(recording, index);
}

static int64_t find_frame(struct recording *recording, int64_t count, struct seek seek)
{
    struct stored_list list = {stamp_of, recording, count, .present = count - 1, .held = -1};
    int64_t index = seek_find(seek, &list);
    return index < 0 ? count - 1 : index;
}

static void tell_of_shapes(struct recording *recording, int64_t index)
{
    struct error error; /* rendering the frame reports it */
    json_t *line = recording_read_line(recording, index, &error);
    if (json_object_get(line, "boxes") || json_object_get(line, "marks") ||
        json_object_get(json_object_get(line, "info"), "caption"))
        log_warn("boxes, marks and captions are left out, since the page draws them; to keep them, "
                 "run `farglass %s` and save from the page",
                 recording_folder(recording));
    json_decref(line);
}

static int choose_frames(struct recording *recording, int64_t count, struct options *options,
                         const struct output *output)
{
    json_t *assignments = options_current(options, "assignments");
    struct seek seek = take_seek(assignments);
    bool is_still = !output->takes_every_frame && options->frames == 0;
    int64_t first = seek.kind != SEEK_NONE || is_still ? find_frame(recording, count, seek) : 0;
    int64_t total = is_still ? 1 : options->frames > 0 ? options->frames : count - first;
    json_array_append_new(
        assignments, json_pack("[so]", RECORDING_FIRST_FRAME, json_sprintf("%" PRId64, first)));
    if (output->format != SNAPSHOT_NPY)
        tell_of_shapes(recording, MIN(first + total, count) - 1);
    return (int)MIN(total, INT32_MAX);
}

int render_recording_choose_frames(struct options *options, const struct output *output)
{
    const json_t *source = json_array_get(options_current(options, "entries"), 0);
    const char *folder = json_string_value(json_object_get(source, "use"));
    if (!folder || !recording_exists(folder))
        return 0;
    struct error error; /* loading the stream reports it */
    struct recording *recording = recording_open(folder, FRAMES_ALONE, &error);
    int64_t count = recording ? recording_state(recording).frame_count : 0;
    int total = count > 0 ? choose_frames(recording, count, options, output) : 0;
    recording_unref(recording);
    return total;
}
