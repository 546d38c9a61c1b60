#include "orbit.h"

#include "bench.h"
#include "encode/jpeg.h"
#include "passes/passes.h"

enum { WIDTH = 1920, HEIGHT = 1080, MAX_PARAMS = 16, DEGREES_A_FRAME = 7 };
#define SECONDS 0.2

struct trial {
    struct gpu *gpu;
    struct orbit orbit;
    struct frame *frame;
    struct image *outputs[PASS_MAX_OUTPUTS];
    struct value values[MAX_PARAMS];
    struct moment moment;
    struct jpeg_encoder *encoder;
};

static void advance(struct trial *trial)
{
    const struct orbit *orbit = &trial->orbit;
    if (orbit->make_frame && (!trial->frame || orbit->is_new_each_frame)) {
        frame_unref(trial->frame);
        trial->frame = orbit->make_frame(orbit->data);
    }
    int yaw = param_list_find(&orbit->pass->params, "camera.yaw");
    if (yaw >= 0)
        trial->values[yaw].number[0] = DEGREES_A_FRAME * trial->moment.index % 360 - 180;
    trial->moment.index++;
}

static void run_frame(void *context)
{
    struct trial *trial = context;
    struct pass *pass = trial->orbit.pass;
    advance(trial);
    struct pass_run run = {trial->gpu,
                           &trial->moment,
                           trial->values,
                           .frame = trial->frame,
                           .named = trial->orbit.named,
                           .may_draft = trial->orbit.may_draft,
                           .shape = {WIDTH, HEIGHT, 4, SAMPLE_U8},
                           .view_width = WIDTH,
                           .view_height = HEIGHT,
                           .outputs = trial->outputs,
                           .wanted_outputs = 1};
    struct error error;
    struct blob *file = NULL;
    bench_check(
        pass->ops->run(pass, &run, &error) &&
            jpeg_encoder_submit(trial->encoder,
                                &(struct jpeg_job){trial->outputs[0], .quality = 85}, &error) &&
            gpu_wait(trial->gpu, &error) && jpeg_encoder_collect(trial->encoder, &file, &error),
        &error);
    if (pass->ops->finish)
        pass->ops->finish(pass);
    blob_unref(file);
}

void orbit_measure(struct gpu *gpu, const char *key, struct orbit orbit)
{
    struct trial trial = {gpu, orbit, .encoder = jpeg_encoder_create(gpu)};
    for (int i = 0; i < orbit.pass->params.count; i++)
        trial.values[i] = orbit.pass->params.items[i].initial;
    bench_value(key, bench_median(run_frame, &trial, SECONDS));
    jpeg_encoder_destroy(trial.encoder);
    image_free(&trial.outputs[0]);
    pass_close(orbit.pass);
    frame_unref(trial.frame);
    json_decref(orbit.named);
}

struct pass *orbit_open_world(struct gpu *gpu)
{
    struct error error;
    struct pass *pass = world_pass_open(&(struct pass_spec){.gpu = gpu}, &error);
    bench_check(pass, &error);
    return pass;
}
