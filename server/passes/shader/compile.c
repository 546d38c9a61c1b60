#include "passes/shader/compile.h"

#include <epoxy/gl.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"

#define DERIVATIVES "GL_NV_compute_shader_derivatives"

static const char covering_triangle[] = "#version 450\n"
                                        "void main() { gl_Position = vec4(4 * (gl_VertexID & 1) - "
                                        "1, 4 * (gl_VertexID >> 1) - 1, 0, 1); }\n";

struct compiler {
    const struct stages *stages;
    const struct scope *scope;
    const struct gpu_info *gpu;
    struct painter *painter;
};

static bool read_stage(struct stage *stage, struct pass *pass, const struct pass_spec *spec,
                       const char *path, const char *code, enum glsl_role role, struct error *error)
{
    if (!glsl_read(&stage->unit, pass, spec, path, code, error))
        return false;
    dialect_translate(&stage->code, stage->unit.code, role);
    stage->code.mentions_keys = stage->unit.mentions_keys;
    return true;
}

static char *find_vertex_path(const struct pass_spec *spec)
{
    static const char *const extensions[] = {".vs", ".VS"};
    const char *dot = strrchr(spec->path, '.');
    for (int i = 0; !spec->code && dot && i < COUNT_OF(extensions); i++) {
        char *path = text_format("%.*s%s", (int)(dot - spec->path), spec->path, extensions[i]);
        watcher_add(spec->watcher, path);
        if (file_exists(path))
            return path;
        free(path);
    }
    return NULL;
}

bool stages_read(struct stages *stages, struct pass *pass, const struct pass_spec *spec,
                 const char *code, struct error *error)
{
    const char *path = stages->vertex_path = find_vertex_path(spec);
    if (!read_stage(&stages->fragment, pass, spec, spec->path, code,
                    path ? ROLE_FRAGMENT : ROLE_FRAGMENT_ALONE, error))
        return false;
    if (!path)
        return true;
    char *vertex = file_read_text(path, error);
    bool ok =
        vertex && read_stage(&stages->vertex, pass, &(struct pass_spec){.watcher = spec->watcher},
                             path, vertex, ROLE_VERTEX, error);
    free(vertex);
    return ok;
}

static void write_options(const struct compiler *compiler, GLenum type, FILE *out)
{
    if (type == GL_COMPUTE_SHADER && epoxy_has_gl_extension(DERIVATIVES))
        fputs("#extension " DERIVATIVES " : require\n", out);
    fprintf(out, "#define FG_%s\n",
            type == GL_COMPUTE_SHADER  ? "COMPUTE"
            : type == GL_VERTEX_SHADER ? "VERTEX"
                                       : "FRAGMENT");
    fprintf(out, "#define FG_GROUP_WIDTH %d\n#define FG_GROUP_HEIGHT %d\n", GROUP_WIDTH,
            GROUP_HEIGHT);
    fprintf(out, "#define FG_KEEPS_DISCARDED %s\n",
            compiler->painter->keeps_discarded ? "true" : "false");
    if (compiler->painter->has_vertex_shader)
        fputs("#define FG_FOLLOWS_VERTEX\n", out);
    if (strstr(compiler->gpu->renderer, "llvmpipe"))
        fputs("#define FG_IS_SOFTWARE\n", out);
}

/* Our own lines are numbered past the unit's, so that no error in them is laid at a user's line.
 * The exception is the call of the entry point, whose faults are those of its definition. */
static struct program_stage write_stage(const struct compiler *compiler, const struct stage *stage,
                                        GLenum type)
{
    const struct dialect *code = &stage->code;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "#version 450\n#line %d\n%s", stage->unit.line_count + 1,
            code->tokens.extensions ? code->tokens.extensions : "");
    write_options(compiler, type, out);
    fputs(embedded_find("server/passes/shader/prologue.glsl")->data, out);
    uniforms_declare(compiler->scope, code, out);
    fputs("#line 1\n", out);
    tokens_print(&code->tokens, out);
    fprintf(out, "#line %d\nvoid fg_run() { %s }\n#line %d\n", code->entry_line,
            code->entry ? code->entry : "", stage->unit.line_count + 1);
    fputs(embedded_find("server/passes/shader/epilogue.glsl")->data, out);
    fclose(out);
    return glsl_stage(&stage->unit, type, text);
}

static bool build_compute(const struct compiler *compiler, struct error *why)
{
    if (compiler->painter->has_vertex_shader)
        return FAIL(why, ERROR_UNAVAILABLE, "it has a vertex shader of its own");
    const struct channels *channels = compiler->scope->channels;
    for (int i = 0; i < channels->count; i++)
        if (channels->items[i].filter == FILTER_MIPMAP && !epoxy_has_gl_extension(DERIVATIVES))
            return FAIL(why, ERROR_UNAVAILABLE, "choosing mip levels for %s needs " DERIVATIVES,
                        channels->items[i].name);
    struct program_stage stage =
        write_stage(compiler, &compiler->stages->fragment, GL_COMPUTE_SHADER);
    compiler->painter->program = program_build(&stage, 1, why);
    free((char *)stage.code);
    return compiler->painter->program;
}

static bool build_fragment(const struct compiler *compiler, struct error *error)
{
    const struct stages *stages = compiler->stages;
    struct program_stage both[] = {
        stages->vertex_path ? write_stage(compiler, &stages->vertex, GL_VERTEX_SHADER)
                            : glsl_stage(&stages->fragment.unit, GL_VERTEX_SHADER,
                                         text_format("%s", covering_triangle)),
        write_stage(compiler, &stages->fragment, GL_FRAGMENT_SHADER),
    };
    compiler->painter->program = program_build(both, COUNT_OF(both), error);
    for (int i = 0; i < COUNT_OF(both); i++)
        free((char *)both[i].code);
    if (!compiler->painter->program)
        dialect_restore_names(error->message);
    return compiler->painter->program;
}

/* This comes after compiling, since a syntax error can hide an entry point that is there. */
static bool check_entry(const struct stage *stage, const char *wanted, struct error *error)
{
    return !stage->unit.path || stage->code.entry ||
           FAIL(error, ERROR_COMPILE, "%s:1: the shader has no %s", stage->unit.path, wanted);
}

bool stages_compile(const struct stages *stages, const struct scope *scope, const struct gpu *gpu,
                    struct painter *painter, struct error *error)
{
    struct compiler compiler = {stages, scope, gpu_info(gpu), painter};
    painter->has_vertex_shader = stages->vertex_path;
    painter->keeps_discarded &= stages->fragment.code.discards;
    bool prefers_compute = compiler.gpu->shader_path == SHADER_PATH_COMPUTE;
    struct error why;
    painter->is_compute = prefers_compute && build_compute(&compiler, &why);
    if (!painter->is_compute && !build_fragment(&compiler, error))
        return false;
    if (prefers_compute && !painter->is_compute) {
        dialect_restore_names(why.message);
        pass_add_notice(scope->pass,
                        "runs as a fragment shader, which is slower here, because %s%.*s",
                        why.code == ERROR_COMPILE ? "as a compute shader it fails at " : "",
                        (int)strcspn(why.message, "\n"), why.message);
    }
    return check_entry(&stages->fragment, "main() or mainImage()", error) &&
           check_entry(&stages->vertex, "main()", error);
}

void stages_release(struct stages *stages)
{
    struct stage *both[] = {&stages->fragment, &stages->vertex};
    for (int i = 0; i < COUNT_OF(both); i++) {
        glsl_release(&both[i]->unit);
        dialect_release(&both[i]->code);
    }
    free(stages->vertex_path);
}
