/* bench_shader [--json] [--untimed] [FILE...]
 *
 * With no file: a light shader at 1080p from render to finished JPEG bytes, and the gallery's ray
 * marcher as a compute shader and as a fragment shader. Given shaders or Shadertoy exports: the
 * same comparison at 720p for each of their passes, which read test pictures, and then a summary.
 */
#include <epoxy/gl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "bench.h"
#include "encode/jpeg.h"
#include "gpu/device.h"
#include "graph/shadertoy.h"
#include "passes/header.h"
#include "passes/passes.h"
#include "view/display.h"

/* Two pictures match if at most this share of their samples is further apart than the tolerance. */
#define MOST_DIFFERING 0.001
#define TOLERANCE (2.5 / 255)

static const char light_shader[] =
    "void mainImage(out vec4 colour, vec2 at) {"
    "colour = vec4(0.5 + 0.5 * cos(iTime + at.xyx / iResolution.xyx + vec3(0, 2, 4)), 1); }";

struct job {
    struct gpu *gpu;
    struct pass *pass;
    struct value *values;
    struct shape shape;
    struct image *output;
    struct display *display;
    struct jpeg_encoder *encoder;
    size_t bytes;
};

struct survey {
    struct gpu *gpu;
    struct shape shape;
    double seconds; /* for each timing, or 0 for none */
    int refused, with_vertex_shader, passes, computed, matching;
    double *speed_ups; /* one for each pass that was computed */
};

static struct value *initial_values(const struct param *params, int count)
{
    struct value *values = memory_zeroed(count + 1, sizeof *values);
    for (int i = 0; i < count; i++)
        values[i] = params[i].initial;
    return values;
}

static bool open_job(struct job *job, const struct pass_spec *spec, struct shape shape,
                     struct error *error)
{
    *job = (struct job){.gpu = spec->gpu, .pass = render_open_shader(spec, error), .shape = shape};
    if (job->pass)
        job->values = initial_values(job->pass->params.items, job->pass->params.count);
    return job->pass;
}

static void close_job(struct job *job)
{
    pass_close(job->pass);
    image_free(&job->output);
    free(job->values);
}

static void submit(struct job *job)
{
    struct moment moment = {.time = 2, .delta = 1.0 / 60, .is_advancing = true};
    struct pass_run run = {.gpu = job->gpu,
                           .moment = &moment,
                           .values = job->values,
                           .shape = job->shape,
                           .outputs = &job->output};
    struct error error;
    bench_check(job->pass->ops->run(job->pass, &run, &error), &error);
}

static void draw(void *job)
{
    submit(job);
    glFinish();
}

/* The floor: CUDA is handed the picture, and does nothing with it. */
static void draw_and_hand_over(void *context)
{
    struct job *job = context;
    struct plane plane;
    struct error error;
    submit(job);
    bench_check(image_plane(job->output, ACCESS_READ, &plane, &error) && gpu_wait(job->gpu, &error),
                &error);
}

static void draw_and_encode(void *context)
{
    static struct value *display_values;
    if (!display_values)
        display_values = initial_values(display_params, display_param_count);
    struct job *job = context;
    submit(job);
    struct display_job shown = {job->output, display_values, job->shape.width, job->shape.height,
                                .pinned = NULL};
    struct display_result result;
    struct blob *file;
    struct error error;
    bench_check(display_submit(job->display, &shown, &result, &error) &&
                    jpeg_encoder_submit(
                        job->encoder, &(struct jpeg_job){.picture = result.picture, .quality = 85},
                        &error) &&
                    gpu_wait(job->gpu, &error) && jpeg_encoder_collect(job->encoder, &file, &error),
                &error);
    job->bytes = file->size;
    blob_unref(file);
}

static void time_light_shader(struct gpu *gpu, struct shape shape)
{
    struct job job;
    struct error error;
    struct pass_spec spec = {.gpu = gpu, .path = "light", .code = light_shader};
    bench_check(open_job(&job, &spec, shape, &error), &error);
    job.display = display_create(gpu);
    job.encoder = jpeg_encoder_create(gpu);
    bench_row("light shader");
    bench_value("render_us", bench_median(draw, &job, 0.3));
    bench_value("to_jpeg_us", bench_median(draw_and_encode, &job, 0.5));
    bench_value("floor_us", bench_median(draw_and_hand_over, &job, 0.3));
    bench_value("bytes", (double)job.bytes);
    jpeg_encoder_destroy(job.encoder);
    display_destroy(job.display);
    close_job(&job);
}

static struct bitmap read_picture(struct job *job)
{
    struct bitmap picture;
    struct error error;
    submit(job);
    bench_check(image_download(job->output, &picture, &error) && gpu_wait(job->gpu, &error),
                &error);
    return picture;
}

/* Floats beyond 1 are compared in proportion. */
static double share_differing(struct job *first, struct job *second)
{
    struct bitmap a = read_picture(first), b = read_picture(second);
    long differing = 0;
    for (int y = 0; y < a.shape.height; y++) {
        for (int i = 0; i < 4 * a.shape.width; i++) {
            double x = sample_load(bitmap_row(&a, y), i, a.shape.type);
            double z = sample_load(bitmap_row(&b, y), i, a.shape.type);
            differing +=
                isnan(x) != isnan(z) || fabs(x - z) > TOLERANCE * fmax(1, fmin(fabs(x), fabs(z)));
        }
    }
    double share = (double)differing / (4.0 * a.shape.width * a.shape.height);
    bitmap_release(&a);
    bitmap_release(&b);
    return share;
}

static const char *find_notice(const struct pass *pass, const char *text)
{
    const json_t *notice;
    size_t index;
    json_array_foreach (pass->notices, index, notice)
        if (strstr(json_string_value(notice), text))
            return json_string_value(notice);
    return NULL;
}

static void compare_jobs(struct survey *survey, const char *name, struct job *fragment,
                         struct job *compute)
{
    const char *fallback = find_notice(compute->pass, "as a fragment shader");
    bool has_vertex_shader = find_notice(compute->pass, "vertex shader of its own");
    *(has_vertex_shader ? &survey->with_vertex_shader : &survey->passes) += 1;
    if (fallback) {
        fprintf(stderr, "%s %s\n", name, fallback);
        return;
    }
    double differing = share_differing(fragment, compute);
    survey->matching += differing <= MOST_DIFFERING;
    survey->speed_ups = memory_resize(survey->speed_ups, ++survey->computed, sizeof(double));
    bench_row("%s", name);
    bench_value("differing_percent", 100 * differing);
    if (!survey->seconds)
        return;
    double slow = bench_median(draw, fragment, survey->seconds);
    double fast = bench_median(draw, compute, survey->seconds);
    bench_value("fragment_us", slow);
    bench_value("compute_us", fast);
    bench_value("times", survey->speed_ups[survey->computed - 1] = slow / fast);
}

static void compare_paths(struct survey *survey, struct pass_spec spec)
{
    struct job jobs[2] = {0};
    struct shape shape = survey->shape;
    struct error error;
    spec.gpu = survey->gpu;
    spec.is_offline = true;
    bool ok = !json_object_get(spec.entry, "format") ||
              shape_parse_format(&shape, header_text(spec.entry, "format"), &error);
    for (int i = 0; ok && i < COUNT_OF(jobs); i++) {
        survey->gpu->info.shader_path = i ? SHADER_PATH_COMPUTE : SHADER_PATH_FRAGMENT;
        ok = open_job(&jobs[i], &spec, shape, &error);
    }
    if (ok)
        compare_jobs(survey, spec.path, &jobs[0], &jobs[1]);
    else
        fprintf(stderr, "%s\n", error.message);
    survey->refused += !ok;
    for (int i = 0; i < COUNT_OF(jobs); i++)
        close_job(&jobs[i]);
}

static void compare_export(struct survey *survey, const char *path)
{
    struct error error;
    json_t *export = json_load_file(path, 0, NULL),
           *scene = shadertoy_to_scene(export, path, &error), *entry;
    bench_check(scene, &error);
    size_t index;
    json_array_foreach (json_object_get(scene, "passes"), index, entry) {
        char *name = text_format("%s#%s", path, header_text(entry, "name"));
        if (json_object_get(entry, "code"))
            compare_paths(survey, (struct pass_spec){.path = name,
                                                     .code = header_text(entry, "code"),
                                                     .common = header_text(scene, "common_code"),
                                                     .entry = entry});
        free(name);
    }
    json_decref(scene);
    json_decref(export);
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void summarise(struct survey *survey)
{
    bench_row("all");
    bench_value("refused", survey->refused);
    bench_value("with_vertex_shader", survey->with_vertex_shader);
    bench_value("other_passes", survey->passes);
    bench_value("computed", survey->computed);
    bench_value("matching", survey->matching);
    if (!survey->seconds || !survey->computed)
        return;
    qsort(survey->speed_ups, survey->computed, sizeof(double), compare_numbers);
    bench_value("median_times", survey->speed_ups[survey->computed / 2]);
}

int main(int argc, char **argv)
{
    struct survey survey = {bench_start(&argc, argv), {1280, 720, 4, SAMPLE_U8}, .seconds = 0.005};
    if (argc == 1) {
        survey.shape = (struct shape){1920, 1080, 4, SAMPLE_U8};
        survey.seconds = 0.5;
        time_light_shader(survey.gpu, survey.shape);
        compare_paths(&survey, (struct pass_spec){.path = ":/examples/gallery/raymarch.frag"});
    }
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--untimed") == 0)
            survey.seconds = 0;
        else if (path_has_extension(argv[i], ".json"))
            compare_export(&survey, argv[i]);
        else
            compare_paths(&survey, (struct pass_spec){.path = argv[i]});
    }
    if (argc > 1)
        summarise(&survey);
    free(survey.speed_ups);
    return bench_finish(survey.gpu);
}
