#include "shader_rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static enum shader_path path_under_test;

static int open_gpu(void **state)
{
    const char *name = getenv("FARGLASS_BACKEND");
    struct gpu_options options = {
        .backend = name && strcmp(name, "cuda") == 0 ? BACKEND_CUDA : BACKEND_CPU,
        .shader_path = path_under_test,
    };
    struct error error;
    assert_ok(*state = gpu_open(&options, &error), error);
    return 0;
}

int shader_test_both_paths(const struct CMUnitTest *tests, size_t count)
{
    path_under_test = SHADER_PATH_FRAGMENT;
    int failed = _cmocka_run_group_tests("fragment", tests, count, open_gpu, test_gpu_close);
    path_under_test = SHADER_PATH_COMPUTE;
    return failed + _cmocka_run_group_tests("compute", tests, count, open_gpu, test_gpu_close);
}

struct pass *shader_try(struct gpu *gpu, const char *code, const char *entry, struct error *error)
{
    json_t *json = entry ? json_loads(entry, 0, NULL) : NULL;
    assert_true(json || !entry);
    struct pass_spec spec = {
        .gpu = gpu, .path = "test.frag", .code = code, .entry = json, .is_offline = true};
    struct pass *pass = render_open_shader(&spec, error);
    json_decref(json);
    return pass;
}

struct shader_rig shader_open(struct gpu *gpu, const char *code, const char *entry)
{
    struct shader_rig rig = {
        .gpu = gpu, .shape = {4, 4, 4, SAMPLE_F32}, .moment.is_advancing = true};
    struct error error;
    if (!(rig.pass = shader_try(gpu, code, entry, &error)))
        test_abort(code, &error, __FILE__, __LINE__);
    for (int i = 0; i < rig.pass->params.count; i++)
        rig.values[i] = rig.pass->params.items[i].initial;
    return rig;
}

void shader_close(struct shader_rig *rig)
{
    pass_close(rig->pass);
    image_free(&rig->input);
    image_free(&rig->output);
    bitmap_release(&rig->result);
}

void shader_draw(struct shader_rig *rig)
{
    struct pass_run run = {
        .gpu = rig->gpu,
        .moment = &rig->moment,
        .values = rig->values,
        .inputs = {rig->input},
        .shape = rig->shape,
        .outputs = &rig->output,
    };
    struct error error;
    bitmap_release(&rig->result);
    assert_ok(rig->pass->ops->run(rig->pass, &run, &error), error);
    assert_ok(image_download(rig->output, &rig->result, &error), error);
    assert_ok(gpu_wait(rig->gpu, &error), error);
}

const float *shader_pixel(const struct shader_rig *rig, int x, int y)
{
    return (const float *)bitmap_row(&rig->result, rig->shape.height - 1 - y) + 4 * x;
}

void shader_check(const struct shader_rig *rig, int x, int y, const float expected[4],
                  const char *file, int line)
{
    const float *found = shader_pixel(rig, x, y);
    for (int c = 0; c < 4; c++) {
        if (fabsf(found[c] - expected[c]) <= 0.005f)
            continue;
        print_error("(%d, %d) is %g %g %g %g, not %g %g %g %g\n", x, y, found[0], found[1],
                    found[2], found[3], expected[0], expected[1], expected[2], expected[3]);
        _fail(file, line);
    }
}
