#include "passes/kernel/listing.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

enum { MAX_LISTING_BYTES = 32 << 20 };

/* The prelude stands in for these, since NVRTC has none. */
static const char *const provided_headers[] = {
    "cfloat",
    "climits",
    "cmath",
    "cstddef",
    "cstdint",
    "cstdio",
    "cstdlib",
    "cstring",
    "cuda.h",
    "cuda_runtime.h",
    "float.h",
    "device_launch_parameters.h",
    "limits.h",
    "math.h",
    "math_constants.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "vector_types.h",
    "vector_functions.h",
};

/* A file that is being copied into the listing. */
struct file {
    struct listing *listing;
    struct watcher watcher;
    const struct file *includer;
    const char *path;
    uint64_t fingerprint;
    int line;
};

static bool copy_file(struct file *file, const char *code, struct error *error);

static void write_quoted(FILE *to, const char *text)
{
    fputc('"', to);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fputc('\\', to);
        fputc(*text == '\n' ? ' ' : *text, to);
    }
    fputs("\"\n", to);
}

void listing_write_place(FILE *to, const char *path, int line)
{
    fprintf(to, "\n#line %d ", line);
    write_quoted(to, path);
}

static const char *literal_end(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == *start);
}

/* A copy with spaces in place of comments. */
static char *without_comments(const char *code)
{
    char *copy = text_format("%s", code);
    for (char *at = copy; *at;) {
        const char *end = at;
        if (at[0] == '/' && at[1] == '/')
            end = strchrnul(at, '\n');
        else if (at[0] == '/' && at[1] == '*')
            end = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : strchr(at, '\0');
        else
            at += *at == '"' || *at == '\'' ? literal_end(at) - at : 1;
        for (; at < end; at++)
            if (*at != '\n' && !text_starts_with(at, "\\\n"))
                *at = ' ';
    }
    return copy;
}

static void note(const struct file *file, const char *word, size_t length, const char *suffix)
{
    char key[2 * NAME_SIZE];
    snprintf(key, sizeof key, "%.*s%s", (int)length, word, suffix);
    if (!listing_mentions(file->listing, key))
        json_object_set_new(file->listing->identifiers, key,
                            json_pack("[o,i]", json_string_nocheck(file->path), file->line));
}

static void note_identifiers(const struct file *file, const char *at)
{
    while (*at) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        if (length > 0)
            note(file, at, length, "");
        if (length > 0 && at[length + strspn(at + length, " \t")] == '(')
            note(file, at, length, "(");
        at = *at == '"' || *at == '\'' ? literal_end(at) : at + MAX(length, 1);
    }
}

static bool is_provided(const char *name)
{
    for (int i = 0; i < COUNT_OF(provided_headers); i++)
        if (strcmp(name, provided_headers[i]) == 0)
            return true;
    return false;
}

static bool has_pragma_once(const char *code)
{
    int matched = 0;
    for (const char *at = strchr(code, '#'); at && !matched; at = strchr(at + 1, '#'))
        sscanf(at, "# pragma once%n", &matched);
    return matched > 0;
}

/* The same for a file however its path is spelled. */
static uint64_t fingerprint(const char *code)
{
    uint64_t hash = 0;
    for (; *code; code++)
        hash = (hash ^ (unsigned char)*code) * 0x100000001b3;
    return hash;
}

static bool is_being_copied(const struct file *file, uint64_t print)
{
    return file && (file->fingerprint == print || is_being_copied(file->includer, print));
}

static bool include_file(const struct file *includer, const char *path, struct error *error)
{
    FILE *text = includer->listing->text;
    watcher_add(includer->watcher, path);
    struct error why;
    char *code = file_read_text(path, &why);
    if (!code) {
        fputs("#error ", text);
        write_quoted(text, why.message);
        return true;
    }
    struct file file = {includer->listing, includer->watcher, includer, path,
                        .fingerprint = fingerprint(code)};
    bool is_guarded = has_pragma_once(code), ok = true;
    if (is_guarded)
        fprintf(text, "#ifndef FARGLASS_%1$" PRIx64 "\n#define FARGLASS_%1$" PRIx64,
                file.fingerprint);
    /* Headers that include each other work only with guards, which would leave nothing. */
    if (!is_being_copied(includer, file.fingerprint))
        ok = copy_file(&file, code, error);
    if (is_guarded)
        fputs("\n#endif", text);
    free(code);
    return ok;
}

/* Looks beside the including file first, and then among our own headers. */
static bool include(const struct file *file, const char *name, struct error *error)
{
    char *beside = path_beside(file->path, name), *embedded = text_format(":/%s", name);
    bool is_ours = text_starts_with(file->path, ":/kernels/"), ok = true;
    if (!is_ours && file_exists(beside))
        ok = include_file(file, beside, error);
    else if (strcmp(name, "helper_math.h") == 0)
        file->listing->wants_vector_math = true;
    else if (!is_provided(name))
        ok = include_file(file, is_ours ? embedded : beside, error);
    listing_write_place(file->listing->text, file->path, file->line + 1);
    free(embedded);
    free(beside);
    return ok;
}

static bool copy_line(const struct file *file, const char *line, struct error *error)
{
    char name[1024];
    if (sscanf(line, " # include %*1[<\"]%1023[^>\"]", name) == 1)
        return include(file, name, error);
    if (!has_pragma_once(line))
        fputs(line, file->listing->text);
    fputc('\n', file->listing->text);
    note_identifiers(file, line);
    /* A branch that was skipped may have held an include, and the #line after it. */
    if (sscanf(line, " # e%1[ln]", name) == 1 && line[strlen(line) - 1] != '\\')
        listing_write_place(file->listing->text, file->path, file->line + 1);
    return true;
}

static bool copy_file(struct file *file, const char *code, struct error *error)
{
    if (ftell(file->listing->text) > MAX_LISTING_BYTES)
        return FAIL(error, ERROR_COMPILE, "%s:1: with its includes, the kernel is over %d MiB",
                    file->path, MAX_LISTING_BYTES >> 20);
    listing_write_place(file->listing->text, file->path, 1);
    char *bare = without_comments(code), *rest = bare;
    bool ok = true;
    for (file->line = 1; ok && rest; file->line++)
        ok = copy_line(file, strsep(&rest, "\n"), error);
    free(bare);
    return ok;
}

void listing_open(struct listing *listing)
{
    *listing = (struct listing){.identifiers = json_object()};
    listing->text = open_memstream(&listing->data, &listing->size);
    if (!listing->text)
        abort(); /* out of memory, as in base/memory.h */
}

bool listing_add(struct listing *listing, struct watcher watcher, const char *path,
                 const char *code, struct error *error)
{
    struct file file = {listing, watcher, .path = path, .fingerprint = fingerprint(code)};
    return copy_file(&file, code, error);
}

bool listing_mentions(const struct listing *listing, const char *identifier)
{
    return json_object_get(listing->identifiers, identifier);
}

void listing_point_at(const struct listing *listing, const char *identifier, FILE *to)
{
    const json_t *place = json_object_get(listing->identifiers, identifier);
    listing_write_place(to, json_string_value(json_array_get(place, 0)),
                        (int)json_integer_value(json_array_get(place, 1)));
}

const char *listing_text(struct listing *listing)
{
    fflush(listing->text);
    return listing->data;
}

void listing_close(struct listing *listing)
{
    fclose(listing->text);
    free(listing->data);
    json_decref(listing->identifiers);
}
