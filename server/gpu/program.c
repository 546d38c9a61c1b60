#include "gpu/program.h"

#include <epoxy/gl.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* Later errors mostly follow from the first ones. */
enum { MAX_REPORTED = 8, LOG_SIZE = 1 << 16 };

/* Each reads the line number, then notes where the message starts. */
static const char *const error_forms[] = {
    "%*d:%d(%*d): error: %n",              /* Mesa */
    "%*d:%d(%*d): preprocessor error: %n", /* Mesa */
    "%*d(%d) : error C%*d: %n",            /* NVIDIA */
    "%*d(%d) : fatal error C%*d: %n",      /* NVIDIA */
    "ERROR: %*d:%d: %n",                   /* glslang */
};

static const char *parse_error(const char *text, int *line)
{
    for (int i = 0; i < COUNT_OF(error_forms); i++) {
        int start = 0;
        if (sscanf(text, error_forms[i], line, &start) == 1 && start > 0)
            return text + start;
    }
    return NULL;
}

static struct origin locate(const struct program_stage *stage, int line)
{
    if (!stage->origins)
        return (struct origin){stage->path, MAX(line, 1)};
    if (line < 1 || line > stage->origin_count)
        return (struct origin){stage->path, 1};
    return stage->origins[line - 1];
}

static void append_error(struct error *error, struct origin at, const char *message)
{
    struct error before = *error;
    error_set(error, ERROR_COMPILE, "%s%s%s:%d: %s", before.message, *before.message ? "\n" : "",
              at.path, at.line, message);
}

/* A linker's complaints have no line. */
static void report_unplaced(const struct program_stage *stage, const char *log, struct error *error)
{
    const char *message = strcasestr(log, "error");
    message = message ? message : *log ? log : "the driver refused the shader, and gave no reason";
    error_set(error, ERROR_COMPILE, "%s:1: %.*s", stage->path, (int)strcspn(message, "\n"),
              message);
}

void program_report(const struct program_stage *stage, const char *log, struct error *error)
{
    *error = (struct error){0};
    int reported = 0, last_line = -1;
    for (const char *at = log; *at && reported < MAX_REPORTED; at += strspn(at, "\n")) {
        int length = (int)strcspn(at, "\n"), line;
        char text[400];
        snprintf(text, sizeof text, "%.*s", length, at);
        at += length;
        const char *message = parse_error(text, &line);
        if (!message || line == last_line || strstr(message, "compilation terminated"))
            continue;
        append_error(error, locate(stage, line), message);
        last_line = line;
        reported++;
    }
    if (!reported)
        report_unplaced(stage, log, error);
}

static void report_log(const struct program_stage *stage, GLuint object,
                       PFNGLGETSHADERINFOLOGPROC get_log, struct error *error)
{
    char *log = memory_zeroed(LOG_SIZE, 1);
    get_log(object, LOG_SIZE, NULL, log);
    program_report(stage, log, error);
    free(log);
}

static bool attach_stage(GLuint program, const struct program_stage *stage, struct error *error)
{
    GLuint shader = glCreateShader(stage->type);
    GLint is_compiled = GL_FALSE;
    glShaderSource(shader, 1, &stage->code, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (is_compiled)
        glAttachShader(program, shader);
    else
        report_log(stage, shader, glGetShaderInfoLog, error);
    glDeleteShader(shader);
    return is_compiled;
}

static bool link_stages(GLuint program, const struct program_stage *stages, int count,
                        struct error *error)
{
    for (int i = 0; i < count; i++)
        if (!attach_stage(program, &stages[i], error))
            return false;
    GLint is_linked = GL_FALSE;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked)
        report_log(&stages[count - 1], program, glGetProgramInfoLog, error);
    return is_linked;
}

unsigned program_build(const struct program_stage *stages, int count, struct error *error)
{
    GLuint program = glCreateProgram();
    if (link_stages(program, stages, count, error))
        return program;
    glDeleteProgram(program);
    return 0;
}
