/* farglass doctor: tries each stage of a frame for real. */
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "encode/jpeg.h"
#include "encode/video.h"
#include "net/listen.h"
#include "passes/passes.h"
#include "sources/source.h"

enum { SIDE = 256, JPEG_TOLERANCE = 3, DETAIL_SIZE = 2048 };

/* Every trial's picture has this colour. */
static const uint8_t colour[4] = {51, 102, 204, 255};

struct patient {
    struct options *options;
    struct gpu *gpu;
    struct image *picture;
    char detail[DETAIL_SIZE]; /* what a trial that succeeds has found */
};

#define FOUND(patient, ...) (text_print((patient)->detail, DETAIL_SIZE, __VA_ARGS__), true)

static bool has_colour(const struct bitmap *bitmap, int tolerance, struct error *error)
{
    const uint8_t *pixel = bitmap_row(bitmap, SIDE - 1);
    for (int i = 0; i < 3; i++)
        if (abs(pixel[i] - colour[i]) > tolerance)
            return FAIL(error, ERROR_GPU, "it ran, but gave wrong pixels; update the GPU's driver");
    return true;
}

static bool try_cuda(struct patient *patient, struct error *error)
{
    const struct gpu_info *info = gpu_info(patient->gpu);
    if (info->backend == BACKEND_CUDA)
        return FOUND(patient, "%s, compute capability %.1f", info->name,
                     info->compute_capability / 10.0);
    return FAIL(error, ERROR_UNAVAILABLE, "%s; the CPU does its work",
                info->why_no_cuda.code ? info->why_no_cuda.message : "--backend cpu was given");
}

static bool try_gl(struct patient *patient, struct error *error)
{
    const struct gpu_info *info = gpu_info(patient->gpu);
    *error = info->why_no_gl;
    if (error->code && info->renderer[0])
        error_prefix(error, "shaders run in software");
    return !error->code && FOUND(patient, "%s%s", info->renderer,
                                 info->shares_textures ? ", shared with CUDA" : "");
}

static bool try_pass(struct patient *patient, pass_opener *open, const char *code,
                     struct error *error)
{
    struct pass *pass =
        open(&(struct pass_spec){.gpu = patient->gpu, .path = "doctor", .code = code}, error);
    struct image *output = NULL;
    struct bitmap pixels = {0};
    struct pass_run run = {.gpu = patient->gpu,
                           .moment = &(struct moment){0},
                           .shape = patient->picture->shape,
                           .view_width = SIDE,
                           .view_height = SIDE,
                           .outputs = &output,
                           .wanted_outputs = 1};
    bool ok = pass && pass->ops->run(pass, &run, error) && image_download(output, &pixels, error) &&
              gpu_wait(patient->gpu, error) && has_colour(&pixels, 0, error);
    bitmap_release(&pixels);
    image_free(&output);
    pass_close(pass);
    return ok;
}

static bool try_shader(struct patient *patient, struct error *error)
{
    const char *code = "void mainImage(out vec4 c, in vec2 at) { c = vec4(.2, .4, .8, 1); }";
    bool computes = gpu_info(patient->gpu)->shader_path == SHADER_PATH_COMPUTE;
    return try_pass(patient, render_open_shader, code, error) &&
           FOUND(patient, "run as %s shaders", computes ? "compute" : "fragment");
}

static bool try_kernel(struct patient *patient, struct error *error)
{
    const char *code = "__device__ float4 pixel(int, int) { return make_float4(.2, .4, .8, 1); }";
    bool is_cuda = gpu_info(patient->gpu)->backend == BACKEND_CUDA;
    return try_pass(patient, render_open_kernel, code, error) &&
           FOUND(patient, "built by %s", is_cuda ? "NVRTC" : "the C++ compiler");
}

static bool try_jpeg(struct patient *patient, struct error *error)
{
    struct jpeg_encoder *encoder = jpeg_encoder_create(patient->gpu);
    struct jpeg_job job = {.picture = patient->picture, .quality = 90};
    struct blob *file = NULL;
    struct bitmap decoded = {0};
    bool ok = jpeg_encoder_submit(encoder, &job, error) && gpu_wait(patient->gpu, error) &&
              jpeg_encoder_collect(encoder, &file, error) &&
              source_decode_bitmap(file, &decoded, error) &&
              has_colour(&decoded, JPEG_TOLERANCE, error);
    bitmap_release(&decoded);
    blob_unref(file);
    jpeg_encoder_destroy(encoder);
    bool is_cuda = gpu_info(patient->gpu)->backend == BACKEND_CUDA;
    return ok && FOUND(patient, "%s", is_cuda ? "on the GPU" : "libjpeg-turbo");
}

static bool try_video(struct patient *patient, struct error *error)
{
    struct video_job job = {.picture = patient->picture, .bits = 30000};
    struct video_format format = {SIDE, SIDE, VIDEO_COLOUR_SRGB};
    if (!video_start(patient->gpu, patient->options->engine.video, error) ||
        !(job.encoder = video_encoder_create(patient->gpu, format, error)))
        return false;
    struct blob *access_unit = video_encode_now(&job, error);
    const char *fallback = video_encoder_fallback(job.encoder);
    bool ok = access_unit && FOUND(patient, "%s%s%s", video_encoder_name(job.encoder),
                                   fallback ? ", since " : "", fallback ? fallback : "");
    blob_unref(access_unit);
    video_encoder_destroy(job.encoder);
    return ok;
}

static bool try_port(struct patient *patient, struct error *error)
{
    struct server_options server = patient->options->server;
    server.may_try_next_port = server.port == PORT_NOT_GIVEN;
    server.port = server.may_try_next_port ? DEFAULT_PORT : server.port;
    int listener = server_listen(&server, error);
    if (listener < 0)
        return false;
    int port = listen_address(listener).port;
    close(listener);
    return FOUND(patient, "can listen on %s port %d", server.host, port);
}

static const struct {
    const char *name;
    bool (*try)(struct patient *patient, struct error *error);
    bool is_optional; /* everything works without it, only slower */
} trials[] = {
    {"CUDA", try_cuda, true},       {"OpenGL", try_gl, true},  {"Shaders", try_shader, false},
    {"Kernels", try_kernel, false}, {"JPEG", try_jpeg, false}, {"H.264", try_video, false},
    {"Network", try_port, false},
};

static bool paint(struct patient *patient, struct error *error)
{
    struct bitmap bitmap;
    if (!bitmap_create(&bitmap, (struct shape){SIDE, SIDE, 4, SAMPLE_U8}, error))
        return false;
    for (size_t at = 0; at < bitmap.bytes->size; at += sizeof colour)
        memcpy(bitmap.bytes->data + at, colour, sizeof colour);
    bool ok = image_upload(patient->gpu, &patient->picture, &bitmap, error);
    bitmap_release(&bitmap);
    return ok;
}

static int examine(struct patient *patient)
{
    int status = EXIT_SUCCESS;
    for (int i = 0; i < COUNT_OF(trials); i++) {
        struct error error;
        bool ok = trials[i].try(patient, &error);
        const char *verdict = ok ? "ok" : trials[i].is_optional ? "no" : "FAILED";
        printf("%-8s %-7s %s\n", trials[i].name, verdict, ok ? patient->detail : error.message);
        fflush(stdout);
        status = ok || trials[i].is_optional ? status : EXIT_FAILURE;
    }
    return status;
}

int command_doctor(struct options *options)
{
    struct error error;
    struct patient patient = {options, gpu_open(&options->engine.gpu, &error)};
    int status = patient.gpu && paint(&patient, &error) ? examine(&patient) : command_fail(&error);
    image_free(&patient.picture);
    gpu_close(patient.gpu);
    return status;
}
