#include "sinks/recorder/frame_writer.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text_buffer.h"
#include "data/curves.h"
#include "sources/recording/format.h"

/* One frame while it is being written. */
struct draft {
    struct frame_writer *writer;
    json_t *line;
    json_t *files;     /* of all its arrays, by their versions */
    json_t *new_files; /* those that go again if it fails */
};

/* An earlier server may have recorded the start of this run. */
static void read_last_line(void *context, const struct line *line)
{
    struct frame_writer *writer = context;
    json_t *last = json_loadb(line->text, line->length, 0, NULL);
    const json_t *step = json_object_get(last, "step");
    if (step)
        writer->next_step = MIN(json_integer_value(step), CURVE_MAX_STEP - 1) + 1;
    const char *run;
    json_int_t shown, written;
    if (json_unpack(last, "{ss sI sI}", "run", &run, "shown", &shown, "written", &written) == 0 &&
        writer->run && strcmp(run, writer->run) == 0 && shown > writer->shown) {
        writer->shown = shown;
        writer->written = written;
    }
    json_decref(last);
}

bool frame_writer_open(struct frame_writer *writer, struct folder *folder, const char *run,
                       struct error *error)
{
    *writer = (struct frame_writer){folder, run};
    return line_file_resume(&folder->frames, read_last_line, writer, error) &&
           line_file_resume(&folder->skips, read_last_line, writer, error);
}

void frame_writer_close(struct frame_writer *writer)
{
    json_decref(writer->files);
    json_decref(writer->versions);
    json_decref(writer->changed);
}

/* Such as "00000012.picture.npy" or "00000012.hull.positions.npy". Some disks ignore case, so a
 * name that differs from another only by that gets a number. */
static json_t *choose_name(const struct draft *draft, const struct item *item, const char *part)
{
    bool is_layer = item_role_is_layer(item->role);
    char *stem = text_format("%08" PRId64 ".%s%s%s", draft->writer->folder->next_number,
                             is_layer ? item->name : item_role_name(item->role),
                             is_layer ? "." : "", is_layer ? part : "");
    for (char *slash; (slash = strchr(stem, '/'));)
        *slash = '_';
    json_t *name = json_sprintf("%s.npy", stem), *other;
    size_t i;
    json_array_foreach (draft->new_files, i, other)
        if (strcasecmp(json_string_value(other), json_string_value(name)) == 0) {
            json_decref(name);
            name = json_sprintf("%s.%zu.npy", stem, json_array_size(draft->new_files));
        }
    free(stem);
    return name;
}

/* Returns its description, with its file. */
static json_t *write_part(struct draft *draft, const struct item *item, const struct part *part,
                          struct error *error)
{
    char version[32];
    text_print(version, sizeof version, "%" PRIu64, part->array.version);
    json_t *file = json_object_get(draft->writer->files, version);
    if (!file) {
        file = choose_name(draft, item, part->name);
        if (!folder_write_array(draft->writer->folder, json_string_value(file), &part->array,
                                error)) {
            json_decref(file);
            return NULL;
        }
        json_array_append_new(draft->new_files, file);
    }
    json_object_set(draft->files, version, file);
    json_t *description = json_pack("{sO}", "file", file);
    json_object_update_new(description, recording_describe_array(&part->array));
    return description;
}

static void add_entry(json_t *line, const struct item *item, json_t *arrays)
{
    const char *role = item_role_name(item->role);
    json_t *entry;
    if (item_role_is_layer(item->role)) {
        if (!json_object_get(line, "layers"))
            json_object_set_new(line, "layers", json_object());
        entry = json_pack("{ss sO}", "kind", role, "arrays", arrays);
        json_object_set_new(json_object_get(line, "layers"), item->name, entry);
    } else {
        entry = json_object_get(arrays, "values");
        json_object_set(line, role, entry);
    }
    if (item->info)
        json_object_set_new(entry, "info", json_deep_copy(item->info));
}

static bool write_item(struct draft *draft, const struct item *item, struct error *error)
{
    struct parts parts = item_parts(item);
    json_t *arrays = json_object();
    bool ok = true;
    for (int i = 0; ok && i < parts.count; i++)
        ok = json_object_set_new(arrays, parts.items[i].name,
                                 write_part(draft, item, &parts.items[i], error)) == 0;
    if (ok)
        add_entry(draft->line, item, arrays);
    json_decref(arrays);
    parts_release(&parts);
    return ok;
}

static bool write_line(struct line_file *file, const json_t *line, struct error *error)
{
    struct text_buffer buffer;
    FILE *out = text_buffer_open(&buffer);
    json_dumpf(line, out, JSON_COMPACT);
    fputc('\n', out);
    struct blob *text = text_buffer_close(&buffer, error);
    bool ok = text && line_file_append(file, text->data, text->size, error);
    blob_unref(text);
    return ok;
}

/* A program gives a step's layers one by one, and only the last of those frames has them all. So a
 * frame amends the one before if it has that step, keeps an item of it, and changes only others. */
static bool note_changes(struct frame_writer *writer, const struct frame *frame)
{
    json_t *versions = json_object(), *changed = json_object();
    bool repeats_change = false;
    for (int i = 0; i < frame->count; i++) {
        const struct item *item = frame->items[i];
        char key[2 * NAME_SIZE];
        text_print(key, sizeof key, "%s %s", item_role_name(item->role), item->name);
        json_object_set_new(versions, key, json_integer((json_int_t)item->version));
        if (json_equal(json_object_get(versions, key), json_object_get(writer->versions, key)))
            continue;
        repeats_change |= json_object_get(writer->changed, key) != NULL;
        json_object_set_new(changed, key, json_true());
    }
    bool amends = frame->step == writer->step && !repeats_change &&
                  json_object_size(changed) < json_object_size(versions);
    if (amends)
        json_object_update(changed, writer->changed);
    json_decref(writer->versions);
    json_decref(writer->changed);
    writer->step = frame->step;
    writer->versions = versions;
    writer->changed = changed;
    return amends;
}

/* A reader's index is quick if the members that it needs come before "params". */
static json_t *begin_line(struct frame_writer *writer, const struct frame *frame, int64_t number,
                          const json_t *settings)
{
    json_int_t skipped = MAX(number - writer->shown - 1, 0);
    json_t *amends = note_changes(writer, frame) && skipped == 0 ? json_true() : NULL;
    json_t *line = json_pack("{sI sf sI so* s{} ss* sI sI so*}", "step", (json_int_t)frame->step,
                             "time", frame->time, "skipped", skipped, "amends", amends, "params",
                             "run", writer->run, "shown", writer->shown + skipped + 1, "written",
                             (json_int_t)writer->written + 1, "info", json_deep_copy(frame->info));
    json_object_update_new(line, json_deep_copy(settings));
    return line;
}

bool frame_writer_write(struct frame_writer *writer, const struct frame *frame, int64_t number,
                        const json_t *settings, struct error *error)
{
    struct draft draft = {writer, begin_line(writer, frame, number, settings), json_object(),
                          json_array()};
    bool ok = draft.line || FAIL(error, ERROR_BAD_PARAM, "a frame has no valid time");
    for (int i = 0; ok && i < frame->count; i++)
        ok = write_item(&draft, frame->items[i], error);
    ok = ok && write_line(&writer->folder->frames, draft.line, error);
    writer->folder->next_number++;

    for (size_t i = 0; !ok && i < json_array_size(draft.new_files); i++)
        folder_remove(writer->folder, json_string_value(json_array_get(draft.new_files, i)));
    json_decref(ok ? writer->files : draft.files);
    if (ok) {
        writer->files = draft.files;
        writer->shown = MAX(number, writer->shown + 1);
        writer->written++;
    }
    json_decref(draft.new_files);
    json_decref(draft.line);
    return ok;
}

bool frame_writer_skip(struct frame_writer *writer, int64_t number, struct error *error)
{
    json_t *line =
        json_pack("{sI ss* sI sI}", "skipped", (json_int_t)(number - writer->shown), "run",
                  writer->run, "shown", (json_int_t)number, "written", (json_int_t)writer->written);
    bool ok = write_line(&writer->folder->skips, line, error);
    if (ok)
        writer->shown = number;
    json_decref(line);
    return ok;
}
