#include "cli/gallery.h"

#include <string.h>

#include "graph/catalog.h"

/* The --params file that an assignment came from, or NULL for --set. */
static const char *file_of(const json_t *assignment)
{
    return json_string_value(json_array_get(assignment, 2));
}

/* The index of the entry, or -1. Browsers number a second download, as in "julia.params (1).json".
 */
static int find_entry(const char *file)
{
    const char *base = basename(file);
    size_t length = strcspn(base, ". (");
    char *path, name[NAME_SIZE];
    for (int i = 0; (path = catalog_gallery_path(i)); i++) {
        name_from_path(name, path);
        free(path);
        if (strlen(name) == length && strncmp(name, base, length) == 0)
            return i;
    }
    return -1;
}

static int entry_of(const json_t *assignment, int otherwise)
{
    int entry = file_of(assignment) ? find_entry(file_of(assignment)) : -1;
    return entry < 0 ? otherwise : entry;
}

/* Adds the entry with those of the assignments that are its own. False past the last entry. */
static bool add_entry(struct options *options, int entry, int first, const json_t *assignments)
{
    char *path = catalog_gallery_path(entry);
    if (!path)
        return false;
    options_add_source(options, path);
    free(path);
    json_t *own = options_current(options, "assignments");
    for (size_t i = 0; i < json_array_size(assignments); i++)
        if (entry_of(json_array_get(assignments, i), first) == entry)
            json_array_append(own, json_array_get(assignments, i));
    return true;
}

void gallery_add_sources(struct options *options)
{
    json_t *assignments = json_copy(options_current(options, "assignments"));
    json_array_clear(options_current(options, "assignments"));
    int first = 0;
    for (size_t i = json_array_size(assignments); i-- > 0;)
        first = entry_of(json_array_get(assignments, i), first);
    add_entry(options, first, first, assignments);
    for (int entry = 0; entry == first || add_entry(options, entry, first, assignments);)
        entry++;
    json_decref(assignments);
}
