#include <dirent.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "sources/recording/format.h"

/* The file's object, if it is a header of ours. */
static json_t *read_header(const char *folder, struct error *error)
{
    char *path = text_format("%s/" RECORDING_HEADER, folder);
    json_t *header = file_read_json(path, error);
    const char *format = json_string_value(json_object_get(header, "format"));
    if (header && (!format || strcmp(format, RECORDING_FORMAT) != 0)) {
        error_set(error, ERROR_BAD_FILE, "%s belongs to another program", path);
        json_decref(header);
        header = NULL;
    }
    free(path);
    return header;
}

bool recording_exists(const char *folder)
{
    struct error error;
    json_t *header = read_header(folder, &error);
    bool exists = header;
    json_decref(header);
    return exists;
}

static int is_visible_folder(const struct dirent *entry)
{
    return entry->d_type != DT_REG && entry->d_name[0] != '.';
}

char *recording_find_inside(const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible_folder, versionsort);
    char *found = NULL;
    for (int i = 0; i < count; i++) {
        char *path = text_format("%s/%s", folder, entries[i]->d_name);
        if (!found && recording_exists(path))
            found = path;
        else
            free(path);
        free(entries[i]);
    }
    free(entries);
    return found;
}

bool recording_check_header(const char *folder, struct error *error)
{
    json_t *header = read_header(folder, error);
    if (!header)
        return false;
    json_int_t version = json_integer_value(json_object_get(header, "version"));
    json_decref(header);
    return (version >= 1 && version <= RECORDING_VERSION) ||
           FAIL(error, ERROR_BAD_FILE,
                "%s is a recording of version %lld, and this Farglass knows up to %d; update it",
                folder, version, RECORDING_VERSION);
}
