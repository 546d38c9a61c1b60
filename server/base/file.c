#include "base/file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/memory.h"
#include "base/text.h"

#define EMBEDDED_PREFIX ":/"

enum { TEXT_LIMIT = 4 << 20 };

static const struct embedded *find_embedded(const char *path)
{
    bool is_embedded = text_starts_with(path, EMBEDDED_PREFIX);
    return is_embedded ? embedded_find(path + strlen(EMBEDDED_PREFIX)) : NULL;
}

static bool measure(const char *path, size_t limit, size_t *size, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FAIL(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM, "%s: %m", path);
    if (!S_ISREG(status.st_mode))
        return FAIL(error, ERROR_BAD_FILE, "%s: not a regular file", path);
    *size = status.st_size;
    if (*size > limit)
        return FAIL(error, ERROR_LIMIT, "%s: %zu bytes is past the limit of %zu", path, *size,
                    limit);
    return true;
}

static bool fill(struct blob *blob, const char *path, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, ERROR_SYSTEM, "%s: %m", path);
    blob->size = fread(blob->data, 1, blob->size, file);
    blob->data[blob->size] = 0;
    bool ok = !ferror(file) || FAIL(error, ERROR_SYSTEM, "%s: %m", path);
    fclose(file);
    return ok;
}

struct blob *file_read(const char *path, size_t limit, struct error *error)
{
    const struct embedded *embedded = find_embedded(path);
    if (embedded)
        return blob_copy(embedded->data, embedded->end - embedded->data, error);
    size_t size;
    struct blob *blob = measure(path, limit, &size, error) ? blob_create(size, error) : NULL;
    if (blob && !fill(blob, path, error)) {
        blob_unref(blob);
        return NULL;
    }
    return blob;
}

/* Windows editors save this as "Unicode". NULL if it is malformed. */
static char *from_utf16(const struct blob *file)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1)
        return NULL;
    size_t left = file->size, room = 2 * file->size;
    char *text = memory_zeroed(room + 1, 1), *from = (char *)file->data, *to = text;
    bool ok = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (ok)
        return text;
    free(text);
    return NULL;
}

static void normalise(char *text)
{
    const char *from = text + (text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
    char *to = text;
    for (; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = *from == '\r' ? '\n' : *from;
    *to = '\0';
    text_repair(text);
}

char *file_read_text(const char *path, struct error *error)
{
    struct blob *file = file_read(path, TEXT_LIMIT, error);
    if (!file)
        return NULL;
    const char *bytes = (const char *)file->data;
    char *text = NULL;
    if (text_starts_with(bytes, "\xff\xfe") || text_starts_with(bytes, "\xfe\xff"))
        text = from_utf16(file);
    else if (strlen(bytes) + 1 >= file->size) /* some exporters write a C string's terminator */
        text = text_format("%s", bytes);
    blob_unref(file);
    if (text)
        normalise(text);
    else
        error_set(error, ERROR_BAD_FILE, "%s: this is not text; save it as UTF-8", path);
    return text;
}

json_t *file_read_json(const char *path, struct error *error)
{
    char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    json_error_t why;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &why);
    free(text);
    if (!json)
        error_set(error, ERROR_BAD_FILE, "%s:%d: not JSON: %s", path, why.line, why.text);
    return json;
}

bool file_write(const char *path, const void *data, size_t size, struct error *error)
{
    FILE *file = fopen(path, "wbe");
    bool is_written = file && fwrite(data, 1, size, file) == size;
    bool is_closed = file && fclose(file) == 0;
    return (is_written && is_closed) || FAIL(error, ERROR_SYSTEM, "cannot write %s: %m", path);
}

bool file_exists(const char *path)
{
    return find_embedded(path) || access(path, F_OK) == 0;
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

char *path_beside(const char *neighbour, const char *path)
{
    int folder_length = path[0] == '/' ? 0 : (int)(basename(neighbour) - neighbour);
    return text_format("%.*s%s", folder_length, neighbour, path);
}
