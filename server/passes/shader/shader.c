/* A GLSL pass. Opening it goes from text (glsl.h) through tokens (dialect.h) to a program
 * (compile.h); a frame runs its steps (steps.h) through a painter (painter.h). */
#include <epoxy/gl.h>

#include "base/file.h"
#include "base/memory.h"
#include "passes/header.h"
#include "passes/passes.h"
#include "passes/placement.h"
#include "passes/shader/compile.h"

struct shader {
    struct pass pass;
    json_t *header;
    struct scope scope;
    struct steps steps;
    struct channels channels;
    struct uniforms uniforms;
    struct painter painter;
};

static bool draw(struct shader *shader, const struct pass_run *run, int step, struct image *image,
                 struct error *error)
{
    if (!channels_bind(&shader->channels, &shader->painter, run, error))
        return false;
    uniforms_set(&shader->uniforms, &shader->scope, shader->painter.program,
                 &(struct drawing){run, step, image->shape});
    bool is_drawn = painter_draw(&shader->painter, image, error);
    channels_unbind(&shader->channels);
    return is_drawn;
}

/* A step with no target draws the output, so only the last such step can be seen. */
static bool run_step(struct shader *shader, const struct pass_run *run, int step,
                     struct error *error)
{
    struct target *target = shader->steps.sequence[step];
    bool is_last = step == shader->steps.count - 1;
    if (!target)
        return !is_last || draw(shader, run, step, run->outputs[0], error);
    struct image *image = target_reserve(target, run, error);
    if (!image || !draw(shader, run, step, image, error))
        return false;
    target->latest = image;
    return !is_last || painter_copy(&shader->painter, run->outputs[0], image, false, error);
}

/* A shader makes colours, unless it is a filter on other data and keeps that data's precision. */
static struct meaning output_meaning(struct shape shape, const struct image *input)
{
    struct meaning meaning = {.is_opaque = true};
    meaning.is_colour =
        shape.channels >= 3 && (!input || input->meaning.is_colour || shape.type == SAMPLE_U8);
    if (input && input->meaning.has_range && input->shape.type == shape.type) {
        meaning.has_range = true;
        meaning.range[0] = input->meaning.range[0];
        meaning.range[1] = input->meaning.range[1];
    }
    return meaning;
}

static bool run_shader(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct shader *shader = (struct shader *)pass;
    if (!image_reserve(run->gpu, &run->outputs[0], run->shape, error))
        return false;
    double numbers[PARAM_LIST_MAX];
    for (int i = 0; i < pass->params.count; i++)
        numbers[i] = uniforms_param_number(&shader->scope, run->values, i);
    steps_start_frame(&shader->steps, run, numbers, pass->params.count);
    for (int step = 0; step < shader->steps.count; step++)
        if (!run_step(shader, run, step, error))
            return false;
    const struct image *input = pass->input_count ? run->inputs[0] : NULL;
    run->outputs[0]->meaning = output_meaning(run->shape, input);
    image_keep_placement(run->outputs[0], input);
    pass_note_narrowing(pass, "a shader", input);
    return true;
}

static void close_shader(struct pass *pass)
{
    struct shader *shader = (struct shader *)pass;
    painter_release(&shader->painter);
    uniforms_release(&shader->uniforms);
    channels_release(&shader->channels);
    steps_release(&shader->steps);
    json_decref(shader->header);
}

static bool declare_images(struct shader *shader, const struct pass_spec *spec, const char *text,
                           const struct dialect *code, struct error *error)
{
    bool has_steps = steps_read(&shader->steps, shader->header, &shader->pass.params, error);
    if (has_steps && channels_declare(&shader->channels, &shader->pass, spec, shader->header,
                                      &shader->steps, code, error))
        return true;
    error_prefix(error, "%s:%d", spec->path,
                 header_line_of(text, has_steps ? "IMPORTED" : "PASSES"));
    error->code = ERROR_COMPILE;
    return false;
}

static bool build(struct shader *shader, const struct pass_spec *spec, const char *code,
                  struct error *error)
{
    struct pass *pass = &shader->pass;
    shader->header = header_read(pass, spec->path, code, error);
    shader->scope = (struct scope){pass, shader->header, &shader->channels};
    shader->painter.keeps_discarded = header_flag(spec->entry, "keep_discarded");
    shader->uniforms.has_fixed_date = spec->is_offline;
    struct stages stages = {0};
    bool ok = shader->header && stages_read(&stages, pass, spec, code, error) &&
              declare_images(shader, spec, code, &stages.fragment.code, error) &&
              stages_compile(&stages, &shader->scope, spec->gpu, &shader->painter, error);
    stages_release(&stages);
    if (!ok)
        return false;
    uniforms_find(&shader->uniforms, &shader->scope, shader->painter.program);
    pass->has_feedback = steps_persist(&shader->steps);
    if (pass->has_feedback)
        pass->uses |= USES_TIME;
    glFinish();
    return gpu_check_gl("opening a shader", error);
}

struct pass *render_open_shader(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.run = run_shader, .close = close_shader};
    if (!gpu_require_gl(spec->gpu, error))
        return NULL;
    char *text = spec->code ? NULL : file_read_text(spec->path, error);
    if (!spec->code && !text)
        return NULL;
    struct shader *shader = pass_create(&ops, sizeof *shader);
    shader->pass.is_gl = true;
    bool is_built = build(shader, spec, text ? text : spec->code, error);
    free(text);
    if (is_built)
        return &shader->pass;
    pass_close(&shader->pass);
    return NULL;
}
