#include "sources/recording/recorded_frame.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "sources/npy.h"
#include "sources/recording/format.h"

/* Such a file gets its name once it is whole, and never changes. */
static bool read_npy(const char *path, struct array *array, struct error *error)
{
    int fd = file_open(path, error);
    if (fd < 0)
        return false;
    off_t size = lseek(fd, 0, SEEK_END);
    struct blob *bytes = blob_create(MAX(size, 0), error);
    bool ok = bytes && (file_read_at(fd, bytes->data, bytes->size, 0) == size ||
                        FAIL(error, ERROR_SYSTEM, "cannot read it: %m"));
    close(fd);
    struct input *input = ok ? input_from_blob(bytes) : NULL;
    uint64_t offset;
    ok = ok && npy_read_header(input, array, &offset, error) &&
         stored_array_attach(array, input, offset, error);
    input_unref(input);
    blob_unref(bytes);
    if (!ok)
        error_prefix(error, "%s", path);
    return ok;
}

/* A recording may come from someone else, so a line can name no file outside its folder. */
static bool add_part(struct parts *parts, const char *name, const char *folder,
                     const json_t *description, struct error *error)
{
    const char *file = json_string_value(json_object_get(description, "file"));
    if (!file || strchr(file, '/'))
        return FAIL(error, ERROR_BAD_FILE, "an array needs a \"file\" in the recording's folder");
    char *path = text_format("%s/%s", folder, file);
    struct array array = {0};
    bool ok = read_npy(path, &array, error);
    if (ok && !(ok = recording_apply_description(&array, description, error)))
        error_prefix(error, "%s", path);
    if (ok)
        parts_add(parts, name, &array);
    array_release(&array);
    free(path);
    return ok;
}

/* A layer has its parts under "arrays". Any other item is itself the description of its one part.
 */
static struct item *load_item(const char *folder, const char *name, enum item_role role,
                              json_t *entry, struct error *error)
{
    struct parts parts = {0};
    bool ok = item_role_is_layer(role) || add_part(&parts, "values", folder, entry, error);
    const char *part;
    json_t *description;
    json_object_foreach (json_object_get(entry, "arrays"), part, description)
        ok = ok && add_part(&parts, part, folder, description, error);
    struct item *item = ok ? item_assemble(name, role, &parts, error) : NULL;
    parts_release(&parts);
    if (item)
        item->info = json_deep_copy(json_object_get(entry, "info"));
    return item;
}

static bool add_item(struct frame *frame, const char *folder, const char *name, enum item_role role,
                     json_t *entry, const struct recorded_frame *previous, struct error *error)
{
    bool is_layer = item_role_is_layer(role);
    const json_t *old_entry = json_object_get(
        is_layer ? json_object_get(previous->line, "layers") : previous->line, name);
    const struct item *old =
        is_layer ? frame_find_layer(previous->frame, name) : frame_find_role(previous->frame, role);
    struct item *item = old && json_equal(entry, old_entry)
                            ? item_ref(old)
                            : load_item(folder, name, role, entry, error);
    if (item)
        frame_add(frame, item);
    return item;
}

static bool add_items(struct frame *frame, const char *folder, json_t *line,
                      const struct recorded_frame *previous, struct error *error)
{
    const char *name;
    json_t *entry;
    enum item_role role;
    json_object_foreach (line, name, entry)
        if (item_role_from_name(name, &role) && !item_role_is_layer(role) &&
            !add_item(frame, folder, name, role, entry, previous, error))
            return false;
    json_object_foreach (json_object_get(line, "layers"), name, entry) {
        const char *kind = json_string_value(json_object_get(entry, "kind"));
        if (!name_is_valid(name) || !kind || !item_role_from_name(kind, &role) ||
            !item_role_is_layer(role))
            return FAIL(error, ERROR_BAD_FILE, "the layer \"%s\" has a bad name or kind", name);
        if (!add_item(frame, folder, name, role, entry, previous, error))
            return false;
    }
    return true;
}

bool recorded_frame_load(struct recorded_frame *loaded, const char *folder, json_t *line,
                         const struct recorded_frame *previous, struct error *error)
{
    struct frame *frame = frame_create(json_integer_value(json_object_get(line, "step")));
    const json_t *info = json_object_get(line, "info");
    frame->time = json_number_value(json_object_get(line, "time"));
    frame->info = json_is_object(info) ? json_deep_copy(info) : NULL;
    *loaded = (struct recorded_frame){frame, line};
    if (add_items(frame, folder, line, previous, error))
        return true;
    recorded_frame_release(loaded);
    return false;
}

struct recorded_frame recorded_frame_ref(const struct recorded_frame *recorded)
{
    return (struct recorded_frame){frame_ref(recorded->frame), json_incref(recorded->line)};
}

void recorded_frame_release(struct recorded_frame *recorded)
{
    frame_unref(recorded->frame);
    json_decref(recorded->line);
    *recorded = (struct recorded_frame){0};
}
