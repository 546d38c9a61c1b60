#include "passes/includes.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

enum { MAX_DEPTH = 64, MAX_INCLUDES = 4096, MAX_MIB = 32 };

/* A file that is being expanded. */
struct file {
    struct includer *includer;
    const struct file *parent;
    int depth;
    uint64_t identity;
    struct origin at;
};

const char *line_after_directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (!text_starts_with(line, name))
        return NULL;
    line += strlen(name);
    return isalnum((unsigned char)*line) || *line == '_' ? NULL : line + strspn(line, " \t");
}

const char *literal_end(const char *start)
{
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at == *start);
}

/* `start` itself if no comment starts there. */
static const char *comment_end(const char *start)
{
    if (text_starts_with(start, "/*")) {
        const char *end = strstr(start + 2, "*/");
        return end ? end + 2 : strchr(start, '\0');
    }
    if (!text_starts_with(start, "//"))
        return start;
    const char *end = strchrnul(start, '\n');
    while (*end && end[-1] == '\\')
        end = strchrnul(end + 1, '\n');
    return end;
}

/* A copy with a space for each comment. Lines keep their numbers, but a comment's line breaks must
 * not end a directive, so there they are moved to after its end. */
static char *without_comments(const char *code)
{
    char *copy = memory_zeroed(strlen(code) + 1, 1), *to = copy;
    bool is_directive = false;
    size_t owed_breaks = 0;
    for (const char *at = code; *at;) {
        const char *end = comment_end(at);
        if (end > at) {
            for (*to++ = ' '; at < end; at++)
                owed_breaks += *at == '\n';
        } else {
            end = *at == '"' || *at == '\''      ? literal_end(at)
                  : text_starts_with(at, "\\\n") ? at + 2
                                                 : at + 1;
            is_directive = *at == '#' || (is_directive && *at != '\n');
            to = mempcpy(to, at, end - at);
            at = end;
        }
        for (; owed_breaks > 0 && !is_directive; owed_breaks--)
            *to++ = '\n';
    }
    return copy;
}

/* The same for a file however its path is spelled: FNV-1a of the real path. */
static uint64_t identify(const char *path)
{
    char *real = realpath(path, NULL);
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = real ? real : path; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    free(real);
    return hash;
}

static bool is_pragma_once(const char *line)
{
    const char *pragma = line_after_directive(line, "pragma");
    return pragma && text_starts_with(pragma, "once");
}

static bool has_pragma_once(const char *code)
{
    const char *at = strchr(code, '#');
    while (at && !is_pragma_once(at))
        at = strchr(at + 1, '#');
    return at;
}

static bool give_line(const struct file *file, const char *line, struct error *error)
{
    struct includer *includer = file->includer;
    includer->bytes += strlen(line) + 1;
    if (includer->bytes > (size_t)MAX_MIB << 20)
        return FAIL(error, ERROR_COMPILE, "%s:%d: with what it includes, the code is over %d MiB",
                    file->at.path, file->at.line, MAX_MIB);
    return includer->take_line(includer->context, file->at, line, error);
}

static bool give_guard(const struct file *file, const char *directive, struct error *error)
{
    char line[64];
    text_print(line, sizeof line, "#%s fg_included_%" PRIx64, directive, file->identity);
    return give_line(file, line, error);
}

static bool give_error(const struct file *file, const char *message, struct error *error)
{
    char line[1024];
    text_print(line, sizeof line, "#error \"%.900s\"", message);
    for (char *at = strchr(line, '"') + 1; at[1]; at++)
        *at = strchr("\"\\\n", *at) ? ' ' : *at;
    return give_line(file, line, error);
}

static bool expand_include(const struct file *from, const char *argument, struct error *error);

static bool expand(struct file *file, const char *code, struct error *error)
{
    char *bare = without_comments(code), *rest = bare;
    bool is_guarded = file->parent && has_pragma_once(bare);
    bool ok =
        !is_guarded || (give_guard(file, "ifndef", error) && give_guard(file, "define", error));
    for (; ok && rest; file->at.line++) {
        const char *line = strsep(&rest, "\n"), *argument = line_after_directive(line, "include");
        ok = argument ? expand_include(file, argument, error)
                      : give_line(file, is_pragma_once(line) ? "" : line, error);
    }
    free(bare);
    return ok && (!is_guarded || give_line(file, "#endif", error));
}

static bool is_being_expanded(const struct file *file, uint64_t identity)
{
    return file && (file->identity == identity || is_being_expanded(file->parent, identity));
}

static bool expand_file(const struct file *from, const char *path, struct error *error)
{
    struct file file = {from->includer, from, from->depth + 1, identify(path), {path, 1}};
    /* Headers that include each other work only with guards, which would leave nothing. */
    if (is_being_expanded(from, file.identity))
        return true;
    watcher_add(from->includer->watcher, path);
    struct error why;
    char *code = file_read_text(path, &why);
    bool ok = code ? expand(&file, code, error) : give_error(from, why.message, error);
    free(code);
    return ok;
}

static bool expand_include(const struct file *from, const char *argument, struct error *error)
{
    struct includer *includer = from->includer;
    char name[1024];
    if (sscanf(argument, "%*1[<\"]%1023[^>\"]", name) != 1)
        return give_error(from, "#include needs a file's name in quotes", error);
    if (from->depth == MAX_DEPTH || json_array_size(includer->paths) == MAX_INCLUDES)
        return FAIL(error, ERROR_COMPILE, "%s:%d: #include is limited to %d levels and %d files",
                    from->at.path, from->at.line, MAX_DEPTH, MAX_INCLUDES);
    char *path = includer->find_file ? includer->find_file(includer->context, from->at.path, name)
                                     : path_beside(from->at.path, name);
    if (!path)
        return true;
    json_t *kept = json_string_nocheck(path);
    free(path);
    json_array_append_new(includer->paths, kept);
    return expand_file(from, json_string_value(kept), error);
}

bool includer_expand(struct includer *includer, const char *path, const char *code,
                     struct error *error)
{
    if (!includer->paths)
        includer->paths = json_array();
    return expand(&(struct file){includer, .identity = identify(path), .at = {path, 1}}, code,
                  error);
}

void includer_release(struct includer *includer)
{
    json_decref(includer->paths);
}
