#include "passes/shader/glsl.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "passes/shader/iuniform.h"

struct joiner {
    struct glsl *unit;
    struct pass *pass;
    FILE *out;
    char version[64];
    int origin_capacity;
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

static bool join_line(void *context, struct origin origin, const char *line, struct error *error)
{
    struct joiner *joiner = context;
    const char *argument;
    if ((argument = line_after_directive(line, "iUniform"))) {
        if (!iuniform_declare(joiner->pass, argument, joiner->out, error))
            return FAIL(error, ERROR_COMPILE, "%s:%d: %s", origin.path, origin.line,
                        error->message);
    } else if ((argument = line_after_directive(line, "version"))) {
        text_print(joiner->version, sizeof joiner->version, "%s", argument);
    } else if (!line_after_directive(line, "line")) {
        fputs(line, joiner->out);
    }
    fputc('\n', joiner->out);
    add_origin(joiner, origin);
    joiner->unit->mentions_keys |= strcasestr(line, "key") != NULL;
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

bool glsl_read(struct glsl *unit, struct pass *pass, const struct pass_spec *spec, const char *path,
               const char *code, struct error *error)
{
    char *joined;
    size_t size;
    struct joiner joiner = {unit, pass, open_memstream(&joined, &size), .version = "300 es"};
    *unit = (struct glsl){.path = path, .includer = {spec->watcher, join_line, .context = &joiner}};
    add_origin(&joiner, (struct origin){path, 1}); /* for the #version line */
    const char *common_path = spec->common_path ? spec->common_path : path;
    bool ok =
        (!spec->common || includer_expand(&unit->includer, common_path, spec->common, error)) &&
        includer_expand(&unit->includer, path, code, error);
    fclose(joiner.out);
    char *whole = text_format("#version %s\n%s", joiner.version, joined);
    ok = ok && preprocess(unit, whole, error);
    free(whole);
    free(joined);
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
    includer_release(&unit->includer);
    *unit = (struct glsl){0};
}
