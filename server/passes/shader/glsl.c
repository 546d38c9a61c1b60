#include "passes/shader/glsl.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"

enum { MAX_INCLUDE_DEPTH = 32, MAX_INCLUDES = 4096, MAX_UNIT_MIB = 32 };

struct joiner {
    struct glsl *unit;
    struct watcher watcher;
    FILE *out;
    char version[64];
    int origin_capacity, include_count;
    json_t *identities;                /* of each included file: its real path -> a number */
    int open_files[MAX_INCLUDE_DEPTH]; /* those numbers */
    int depth;
};

static void add_origin(struct joiner *joiner, struct origin origin)
{
    struct glsl *unit = joiner->unit;
    if (unit->line_count == joiner->origin_capacity) {
        joiner->origin_capacity = 2 * unit->line_count + 256;
        unit->origins = memory_resize(unit->origins, joiner->origin_capacity, sizeof origin);
    }
    unit->origins[unit->line_count++] = origin;
}

/* Ends the line that has been written. */
static void end_line(struct joiner *joiner, struct origin origin)
{
    fputc('\n', joiner->out);
    add_origin(joiner, origin);
}

/* What follows `#name` on this line, or NULL if it is another line. */
static const char *after_directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    return text_starts_with(line, name) ? line + strlen(name) : NULL;
}

static bool ends_in_comment(const char *line, const char *end, bool is_in_comment)
{
    for (const char *at = line; at + 1 < end; at++) {
        if (!is_in_comment && at[0] == '/' && at[1] == '/')
            break;
        if (is_in_comment ? at[0] == '*' && at[1] == '/' : at[0] == '/' && at[1] == '*') {
            is_in_comment = !is_in_comment;
            at++;
        }
    }
    return is_in_comment;
}

/* The same number for every path to one file. */
static int identify(struct joiner *joiner, const char *path)
{
    char *real = realpath(path, NULL);
    const char *key = real ? real : path;
    if (!json_object_get(joiner->identities, key))
        json_object_set_new_nocheck(joiner->identities, key,
                                    json_integer((json_int_t)json_object_size(joiner->identities)));
    int number = (int)json_integer_value(json_object_get(joiner->identities, key));
    free(real);
    return number;
}

static bool is_open(const struct joiner *joiner, int file)
{
    for (int i = 0; i < joiner->depth; i++)
        if (joiner->open_files[i] == file)
            return true;
    return false;
}

static bool join_text(struct joiner *joiner, const char *path, const char *text,
                      struct error *error);

static bool join_included(struct joiner *joiner, const char *path, const char *text,
                          struct origin from, struct error *error)
{
    int file = identify(joiner, path);
    if (is_open(joiner, file))
        return true;
    if (joiner->depth == MAX_INCLUDE_DEPTH || ++joiner->include_count > MAX_INCLUDES ||
        ftell(joiner->out) > (long)MAX_UNIT_MIB << 20)
        return FAIL(error, ERROR_COMPILE,
                    "%s:%d: #include is limited to %d levels, %d files and %d MiB", from.path,
                    from.line, MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_UNIT_MIB);
    bool is_once = strstr(text, "#pragma once");
    if (is_once) {
        fprintf(joiner->out, "#ifndef fg_included_%d\n#define fg_included_%d\n", file, file);
        add_origin(joiner, from);
        add_origin(joiner, from);
    }
    joiner->open_files[joiner->depth++] = file;
    bool ok = join_text(joiner, path, text, error);
    joiner->depth--;
    if (is_once)
        fputs("#endif", joiner->out);
    return ok;
}

/* A file that cannot be read becomes an #error, since the line may stand under a false #if. */
static bool join_include(struct joiner *joiner, const char *argument, struct origin from,
                         struct error *error)
{
    char name[1024];
    if (sscanf(argument, "%*[ \t\"<]%1023[^\">\n]", name) != 1) {
        fputs("#error \"#include needs a file's name in quotes\"", joiner->out);
        return true;
    }
    char *path = path_beside(from.path, name);
    watcher_add(joiner->watcher, path);
    json_t *keeper = json_string_nocheck(path);
    json_array_append_new(joiner->unit->included, keeper);
    free(path);
    const char *kept = json_string_value(keeper);
    struct error why;
    char *text = file_read_text(kept, &why);
    if (!text)
        fprintf(joiner->out, "#error \"%.900s\"", why.message);
    bool ok = !text || join_included(joiner, kept, text, from, error);
    free(text);
    return ok;
}

static bool join_text(struct joiner *joiner, const char *path, const char *text,
                      struct error *error)
{
    struct origin origin = {path, 1};
    bool is_in_comment = false;
    for (const char *line = text; *line; origin.line++) {
        const char *end = strchrnul(line, '\n'), *code = is_in_comment ? "" : line, *argument;
        if ((argument = after_directive(code, "include"))) {
            if (!join_include(joiner, argument, origin, error))
                return false;
        } else if ((argument = after_directive(code, "version"))) {
            snprintf(joiner->version, sizeof joiner->version, "%.*s", (int)strcspn(argument, "/\n"),
                     argument);
        } else if (!after_directive(code, "line")) {
            fwrite(line, 1, end - line, joiner->out);
            argument = NULL;
        }
        is_in_comment = ends_in_comment(line, end, is_in_comment);
        if (argument && is_in_comment)
            fputs(" /*", joiner->out);
        end_line(joiner, origin);
        line = end + (*end == '\n');
    }
    return true;
}

static void start_glslang(void)
{
    glslang_initialize_process();
}

static bool preprocess(struct glsl *unit, const char *code, struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_glslang);
    glslang_input_t input = {
        .language = GLSLANG_SOURCE_GLSL,
        .stage = GLSLANG_STAGE_FRAGMENT,
        .code = code,
        .default_version = 100,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = GLSLANG_MSG_RELAXED_ERRORS_BIT | GLSLANG_MSG_SUPPRESS_WARNINGS_BIT,
        .resource = glslang_default_resource(),
    };
    glslang_shader_t *shader = glslang_shader_create(&input);
    if (!strstr(code, "define HW_PERFORMANCE"))
        glslang_shader_set_preamble(shader, "#define HW_PERFORMANCE 1\n");
    if (glslang_shader_preprocess(shader, &input)) {
        unit->code = text_format("%s", glslang_shader_get_preprocessed_code(shader));
    } else {
        struct program_stage stage = glsl_stage(unit, 0, code);
        program_report(&stage, glslang_shader_get_info_log(shader), error);
    }
    glslang_shader_delete(shader);
    return unit->code;
}

bool glsl_read(struct glsl *unit, const struct pass_spec *spec, const char *path, const char *code,
               struct error *error)
{
    *unit = (struct glsl){.path = path, .included = json_array()};
    char *joined;
    size_t size;
    struct joiner joiner = {
        .unit = unit,
        .watcher = spec->watcher,
        .out = open_memstream(&joined, &size),
        .version = "300 es",
        .identities = json_object(),
    };
    add_origin(&joiner, (struct origin){path, 1}); /* for the #version line */
    const char *common_path = spec->common_path ? spec->common_path : path;
    bool ok = (!spec->common || join_text(&joiner, common_path, spec->common, error)) &&
              join_text(&joiner, path, code, error);
    fclose(joiner.out);
    char *whole = text_format("#version %s\n%s", joiner.version, joined);
    ok = ok && preprocess(unit, whole, error);
    free(whole);
    free(joined);
    json_decref(joiner.identities);
    return ok;
}

struct program_stage glsl_stage(const struct glsl *unit, unsigned type, const char *code)
{
    return (struct program_stage){type, code, unit->path, unit->origins, unit->line_count};
}

void glsl_release(struct glsl *unit)
{
    free(unit->code);
    free(unit->origins);
    json_decref(unit->included);
    *unit = (struct glsl){0};
}
