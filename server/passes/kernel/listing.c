#include "passes/kernel/listing.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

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

static void note(struct listing *listing, struct origin origin, const char *word, size_t length,
                 const char *suffix)
{
    char key[2 * NAME_SIZE];
    snprintf(key, sizeof key, "%.*s%s", (int)length, word, suffix);
    if (!listing_mentions(listing, key))
        json_object_set_new(listing->identifiers, key,
                            json_pack("[o,i]", json_string_nocheck(origin.path), origin.line));
}

static void note_identifiers(struct listing *listing, struct origin origin, const char *at)
{
    while (*at) {
        size_t length = 0;
        while (isalnum((unsigned char)at[length]) || at[length] == '_')
            length++;
        if (length > 0)
            note(listing, origin, at, length, "");
        if (length > 0 && at[length + strspn(at + length, " \t")] == '(')
            note(listing, origin, at, length, "(");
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

/* Looks beside the including file first, and then among our own headers. */
static char *find_file(void *context, const char *from, const char *name)
{
    struct listing *listing = context;
    bool is_ours = text_starts_with(from, ":/kernels/");
    char *path = is_ours ? text_format(":/%s", name) : path_beside(from, name);
    bool is_vector_math = strcmp(name, "helper_math.h") == 0;
    if ((!is_ours && file_exists(path)) || (!is_vector_math && !is_provided(name)))
        return path;
    listing->wants_vector_math |= is_vector_math;
    free(path);
    return NULL;
}

static bool copy_line(void *context, struct origin origin, const char *line,
                      UNUSED struct error *error)
{
    struct listing *listing = context;
    if (origin.path != listing->next.path || origin.line != listing->next.line)
        listing_write_place(listing->text, origin.path, origin.line);
    fprintf(listing->text, "%s\n", line);
    note_identifiers(listing, origin, line);
    listing->next = (struct origin){origin.path, origin.line + 1};
    /* A branch that was skipped may have held an include, and the #line after it. */
    bool ends_branch = line_after_directive(line, "else") || line_after_directive(line, "elif") ||
                       line_after_directive(line, "endif");
    if (ends_branch && line[strlen(line) - 1] != '\\')
        listing->next.path = NULL;
    return true;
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
    struct includer includer = {watcher, copy_line, find_file, listing};
    bool ok = includer_expand(&includer, path, code, error);
    includer_release(&includer);
    listing->next.path = NULL;
    return ok;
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
