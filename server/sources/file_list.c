#include "sources/file_list.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "sources/meshes/meshes.h"

enum { MOST_FORMATS = 32 };

const char *file_list_format(const char *name)
{
    return mesh_extension(name) ? mesh_extension(name) : decoder_extension(name);
}

bool file_pattern_parse(struct file_pattern *pattern, const char *path)
{
    *pattern = (struct file_pattern){0};
    struct stat status;
    if (stat(path, &status) == 0) {
        pattern->folder = S_ISDIR(status.st_mode) ? text_format("%s", path) : NULL;
        return pattern->folder != NULL;
    }
    const char *name = basename(path);
    size_t length;
    const char *number = path_find_number(name, &length);
    if (!number)
        return false;
    pattern->folder = name == path ? text_format(".") : path_beside(path, "");
    pattern->prefix = text_format("%.*s", (int)(number - name), name);
    pattern->suffix = text_format("%s", number + length);
    pattern->digits = (int)MIN(strtol(number + 1, NULL, 10), NAME_MAX);
    return true;
}

void file_pattern_release(struct file_pattern *pattern)
{
    free(pattern->folder);
    free(pattern->prefix);
    free(pattern->suffix);
    *pattern = (struct file_pattern){0};
}

bool file_pattern_fits(const struct file_pattern *pattern, const char *name)
{
    if (!pattern->prefix)
        return name[0] != '.' && file_list_format(name);
    if (!text_starts_with(name, pattern->prefix))
        return false;
    const char *number = name + strlen(pattern->prefix);
    ptrdiff_t length = (ptrdiff_t)strlen(number) - (ptrdiff_t)strlen(pattern->suffix);
    return length >= MAX(pattern->digits, 1) && (ptrdiff_t)strspn(number, "0123456789") >= length &&
           strcmp(number + length, pattern->suffix) == 0;
}

static bool has_place_for(const struct file_pattern *pattern, const char *file)
{
    char *folder = path_beside(file, ".");
    bool fits = file_is_same(folder, pattern->folder) && file_pattern_fits(pattern, basename(file));
    free(folder);
    return fits;
}

static bool links_to(const struct file_pattern *pattern, const char *file)
{
    DIR *folder = opendir(pattern->folder);
    bool is_found = false;
    for (const struct dirent *entry; folder && !is_found && (entry = readdir(folder));) {
        if (entry->d_type == DT_REG || !file_pattern_fits(pattern, entry->d_name))
            continue;
        char *path = text_format("%s/%s", pattern->folder, entry->d_name);
        is_found = file_is_same(path, file);
        free(path);
    }
    if (folder)
        closedir(folder);
    return is_found;
}

bool file_pattern_includes(const struct file_pattern *pattern, const char *file)
{
    char *real = realpath(file, NULL);
    bool includes = has_place_for(pattern, file) ||
                    (real && (has_place_for(pattern, real) || links_to(pattern, real)));
    free(real);
    return includes;
}

static bool read_names(struct file_list *list, DIR *folder, const struct file_pattern *pattern,
                       struct error *error)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return !errno || FAIL(error, ERROR_SYSTEM, "%s: %m", pattern->folder);
        if (entry->d_type == DT_DIR)
            continue;
        if (!file_pattern_fits(pattern, entry->d_name)) {
            list->unfit += entry->d_name[0] != '.';
            continue;
        }
        if (list->count == FILE_LIST_MAX)
            return FAIL(error, ERROR_LIMIT, "%s has more than %d frames", pattern->folder,
                        FILE_LIST_MAX);
        if (powerof2(list->count))
            list->names = memory_resize(list->names, 2 * list->count, sizeof *list->names);
        list->names[list->count++] = text_format("%s", entry->d_name);
    }
}

/* A job's folder often has a plot or a checkpoint beside its frames. */
static void keep_commonest_format(struct file_list *list)
{
    const char *extensions[MOST_FORMATS] = {0};
    int64_t counts[MOST_FORMATS] = {0};
    int best = 0;
    for (int64_t i = 0; i < list->count; i++) {
        const char *extension = file_list_format(list->names[i]);
        int place = 0;
        while (place < MOST_FORMATS - 1 && extensions[place] && extensions[place] != extension)
            place++;
        extensions[place] = extension;
        best = ++counts[place] > counts[best] ? place : best;
    }
    list->left_out = list->count - counts[best];
    if (!list->left_out)
        return;
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        if (file_list_format(list->names[i]) == extensions[best])
            list->names[kept++] = list->names[i];
        else
            free(list->names[i]);
    }
    list->count = kept;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* In "t_0.25", the offsets from that of the 2 to the end are in a fraction. */
static bool is_in_fraction(const char *name, size_t offset)
{
    while (offset > 0 && is_digit(name[offset - 1]))
        offset--;
    return offset >= 2 && name[offset - 1] == '.' && is_digit(name[offset - 2]);
}

static int compare_names_with_fractions(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    if (is_in_fraction(a, at) && (is_digit(a[at]) || is_digit(b[at])))
        return (is_digit(a[at]) ? a[at] : 0) - (is_digit(b[at]) ? b[at] : 0);
    return strverscmp(a, b);
}

/* A time is printed with no trailing zero, or else with a fixed width, which sorts either way. So a
 * name such as "cam1.10.png" shows that the digits after the point count. */
static bool counts_after_point(const struct file_list *list)
{
    for (int64_t i = 0; i < list->count; i++) {
        const char *name = list->names[i];
        for (const char *zero = name; (zero = strchr(zero + 1, '0'));)
            if (is_digit(zero[-1]) && !is_digit(zero[1]) && is_in_fraction(name, zero - name))
                return true;
    }
    return false;
}

bool file_list_read(struct file_list *list, const struct file_pattern *pattern, struct error *error)
{
    *list = (struct file_list){0};
    DIR *folder = opendir(pattern->folder);
    if (!folder)
        return FAIL(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM, "%s: %m",
                    pattern->folder);
    bool ok = read_names(list, folder, pattern, error);
    closedir(folder);
    if (!ok) {
        file_list_release(list);
        return false;
    }
    if (list->count > 1)
        qsort(list->names, list->count, sizeof *list->names,
              counts_after_point(list) ? compare_names : compare_names_with_fractions);
    if (!pattern->prefix)
        keep_commonest_format(list);
    return true;
}

void file_list_release(struct file_list *list)
{
    for (int64_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    *list = (struct file_list){0};
}
