#include "base/file.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file_writer.h"
#include "base/memory.h"
#include "base/text.h"

#define EMBEDDED_PREFIX ":/"
#define UTF8_BOM "\xef\xbb\xbf"
#define FIRST_PATIENCE (256 * MILLISECOND)

enum { TEXT_LIMIT = 4 << 20, MOST_ATTEMPTS = 16 };

static const struct embedded *find_embedded(const char *path)
{
    return path_is_embedded(path) ? embedded_find(path + strlen(EMBEDDED_PREFIX)) : NULL;
}

static struct blob *read_once(int fd, uint64_t size, size_t limit, struct error *error)
{
    if (size > limit) {
        error_set(error, ERROR_LIMIT, "%" PRIu64 " bytes is past the limit of %zu", size, limit);
        return NULL;
    }
    struct blob *blob = blob_create(size, error);
    int64_t count = blob ? file_read_at(fd, blob->data, size, 0) : 0;
    if (count < 0) {
        error_set(error, ERROR_SYSTEM, "cannot read: %m");
        blob_unref(blob);
        return NULL;
    }
    if (blob)
        blob->data[blob->size = count] = 0;
    return blob;
}

static bool still_holds(int fd, const struct blob *bytes)
{
    uint8_t piece[64 << 10];
    for (size_t at = 0; at < bytes->size; at += sizeof piece) {
        size_t size = MIN(sizeof piece, bytes->size - at);
        if (file_read_at(fd, piece, size, at) != (int64_t)size ||
            memcmp(piece, bytes->data + at, size) != 0)
            return false;
    }
    return true;
}

/* Gives whoever is saving the file `patience` to finish. */
static bool wait_for_writer(int fd, int64_t patience, struct file_state *state, struct error *error)
{
    int64_t deadline = clock_now() + patience;
    while (file_state_read(fd, state, error)) {
        if (state->writers != WRITERS_SOME || clock_now() >= deadline)
            return true;
        usleep(MILLISECOND);
    }
    return false;
}

/* A writer that keeps the file open, as a memory map does, never says that it has finished. Then
 * the bytes count as whole if they stay the same for a while. That while is halved at each try, so
 * that a program which rests only briefly between its updates is seen too. */
struct blob *file_read_whole(int fd, size_t limit, struct file_state *state, struct error *error)
{
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        struct file_state before;
        if (!file_state_read(fd, &before, error))
            return NULL;
        bool is_settled = file_state_is_settled(&before);
        struct blob *bytes = read_once(fd, before.size, limit, error);
        if (!bytes || !wait_for_writer(fd, FIRST_PATIENCE >> attempt, state, error)) {
            blob_unref(bytes);
            return NULL;
        }
        bool is_trusted = is_settled && state->writers == WRITERS_NONE;
        if (file_state_equal(&before, state) && (is_trusted || still_holds(fd, bytes)))
            return bytes;
        blob_unref(bytes);
    }
    error_set(error, ERROR_UNAVAILABLE, "it is being written, and changed each time it was read");
    return NULL;
}

struct blob *file_read(const char *path, size_t limit, struct error *error)
{
    const struct embedded *embedded = find_embedded(path);
    if (embedded)
        return blob_copy(embedded->data, embedded->end - embedded->data, error);
    int fd = file_open(path, error);
    if (fd < 0)
        return NULL;
    struct blob *bytes = file_read_whole(fd, limit, &(struct file_state){0}, error);
    close(fd);
    if (!bytes)
        error_prefix(error, "%s", path);
    return bytes;
}

/* As C and GLSL compilers count lines: CRLF and CR each end one. */
static void unify_line_ends(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++)
        if (*from != '\r' || from[1] != '\n')
            *to++ = *from == '\r' ? '\n' : *from;
    *to = '\0';
}

char *file_read_text(const char *path, struct error *error)
{
    struct blob *file = file_read(path, TEXT_LIMIT, error);
    if (!file)
        return NULL;
    const char *bytes = (const char *)file->data;
    char *text = NULL;
    if (strlen(bytes) + 1 >= file->size) { /* some exporters write a C string's terminator */
        text = text_from_bytes(bytes + (text_starts_with(bytes, UTF8_BOM) ? strlen(UTF8_BOM) : 0));
        unify_line_ends(text);
    } else {
        error_set(error, ERROR_BAD_FILE,
                  "%s: it holds zero bytes, so it is UTF-16 or no text at all; save it as UTF-8",
                  path);
    }
    blob_unref(file);
    return text;
}

json_t *file_read_json(const char *path, struct error *error)
{
    char *text = file_read_text(path, error);
    if (!text)
        return NULL;
    json_error_t why;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &why);
    if (!json)
        error_set(error, ERROR_BAD_FILE, "%s:%d: not JSON: %s", path, why.line,
                  text[0] ? why.text : "the file is empty");
    free(text);
    return json;
}

bool file_write(const char *path, const void *data, size_t size, struct error *error)
{
    struct file_writer writer;
    bool ok = file_writer_open(&writer, path, error) &&
              file_writer_write(&writer, data, size, error) && file_writer_commit(&writer, error);
    file_writer_abandon(&writer);
    return ok;
}

bool file_is_same(const char *path, const char *other_path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

bool file_exists(const char *path)
{
    return find_embedded(path) || access(path, F_OK) == 0;
}

bool file_make_folder(const char *path, struct error *error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           FAIL(error, ERROR_SYSTEM, "cannot make the folder %s: %m", path);
}

bool path_is_embedded(const char *path)
{
    return text_starts_with(path, EMBEDDED_PREFIX);
}

bool path_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), suffix = strlen(extension);
    return length >= suffix && strcasecmp(path + length - suffix, extension) == 0;
}

const char *path_find_number(const char *path, size_t *length)
{
    for (const char *at = path; (at = strchr(at, '%')); at++) {
        *length = strspn(at + 1, "0123456789") + 2;
        if (at[*length - 1] == 'd')
            return at;
    }
    return NULL;
}

char *path_stem(const char *path)
{
    char *whole = g_canonicalize_filename(strcmp(path, "-") == 0 ? "stdin" : path, NULL);
    char *name = strrchr(whole, '/') + 1, *end = (char *)path_find_number(name, &(size_t){0});
    while (end && end > name && strchr("_-. ", end[-1]))
        end--;
    if (end == name) {
        name[-1] = '\0';
        name = basename(whole);
    } else {
        if (!end && path_has_extension(name, ".gz"))
            *strrchr(name, '.') = '\0';
        end = end ? end : strrchr(name, '.');
        if (end && end != name)
            *end = '\0';
    }
    char *stem = text_format("%s", name);
    g_free(whole);
    return stem;
}

char *path_beside(const char *neighbour, const char *path)
{
    int folder_length = path[0] == '/' ? 0 : (int)(basename(neighbour) - neighbour);
    return text_format("%.*s%s", folder_length, neighbour, path);
}
