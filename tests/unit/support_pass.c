#include "support_pass.h"

#include "support.h"

void trial_start(struct trial *trial, struct gpu *gpu, struct pass *pass, int width, int height)
{
    *trial = (struct trial){.pass = pass};
    trial->run = (struct pass_run){
        .gpu = gpu,
        .moment = &trial->moment,
        .values = trial->values,
        .shape = {width, height, 4, SAMPLE_U8},
        .view_width = width,
        .view_height = height,
        .outputs = trial->outputs,
    };
    assert_in_range(pass->params.count, 0, TRIAL_MAX_PARAMS);
    for (int i = 0; i < pass->params.count; i++)
        trial->values[i] = pass->params.items[i].initial;
}

void trial_set(struct trial *trial, const char *param, double value)
{
    int index = param_list_find(&trial->pass->params, param);
    assert_in_range(index, 0, TRIAL_MAX_PARAMS - 1);
    trial->values[index].number[0] = value;
}

struct bitmap trial_frame(struct trial *trial, int output)
{
    struct error error;
    struct bitmap result;
    trial->run.wanted_outputs = 1u | 1u << output;
    assert_ok(trial->pass->ops->run(trial->pass, &trial->run, &error), error);
    assert_ok(image_download(trial->outputs[output], &result, &error), error);
    assert_ok(gpu_wait(trial->run.gpu, &error), error);
    trial->moment.index++;
    return result;
}

void trial_end(struct trial *trial)
{
    for (int i = 0; i < PASS_MAX_OUTPUTS; i++)
        image_free(&trial->outputs[i]);
    pass_close(trial->pass);
}
