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

struct checkup {
    struct options *options;
    struct gpu *gpu;
    struct image *picture;
    char detail[DETAIL_SIZE]; /* what a trial that succeeds has found */
};

#define FOUND(checkup, ...) (text_print((checkup)->detail, DETAIL_SIZE, __VA_ARGS__), true)

static bool has_colour(const struct bitmap *bitmap, int tolerance, struct error *error)
{
    const uint8_t *pixel = bitmap_row(bitmap, SIDE - 1);
    for (int i = 0; i < 3; i++)
        if (abs(pixel[i] - colour[i]) > tolerance)
            return FAIL(error, ERROR_GPU, "it ran, but gave wrong pixels; update the GPU's driver");
    return true;
}

static bool try_cuda(struct checkup *checkup, struct error *error)
{
    const struct gpu_info *info = gpu_info(checkup->gpu);
    if (info->backend == BACKEND_CUDA)
        return FOUND(checkup, "%s, compute capability %.1f", info->name,
                     info->compute_capability / 10.0);
    return FAIL(error, ERROR_UNAVAILABLE, "%s; the CPU does its work",
                info->why_no_cuda.code ? info->why_no_cuda.message : "--backend cpu was given");
}

static bool try_gl(struct checkup *checkup, struct error *error)
{
    const struct gpu_info *info = gpu_info(checkup->gpu);
    *error = info->why_no_gl;
    if (error->code && info->renderer[0])
        error_prefix(error, "shaders run in software");
    return !error->code && FOUND(checkup, "%s%s", info->renderer,
                                 info->shares_textures ? ", shared with CUDA" : "");
}

static bool try_pass(struct checkup *checkup, pass_opener *open, const char *code,
                     struct error *error)
{
    struct pass *pass =
        open(&(struct pass_spec){.gpu = checkup->gpu, .path = "doctor", .code = code}, error);
    struct image *output = NULL;
    struct bitmap pixels = {0};
    struct pass_run run = {.gpu = checkup->gpu,
                           .moment = &(struct moment){0},
                           .shape = checkup->picture->shape,
                           .view_width = SIDE,
                           .view_height = SIDE,
                           .outputs = &output,
                           .wanted_outputs = 1};
    bool ok = pass && pass->ops->run(pass, &run, error) && image_download(output, &pixels, error) &&
              gpu_wait(checkup->gpu, error) && has_colour(&pixels, 0, error);
    bitmap_release(&pixels);
    image_free(&output);
    pass_close(pass);
    return ok;
}

static bool try_shader(struct checkup *checkup, struct error *error)
{
    const char *code = "void mainImage(out vec4 c, in vec2 at) { c = vec4(.2, .4, .8, 1); }";
    bool computes = gpu_info(checkup->gpu)->shader_path == SHADER_PATH_COMPUTE;
    return try_pass(checkup, render_open_shader, code, error) &&
           FOUND(checkup, "run as %s shaders", computes ? "compute" : "fragment");
}

static bool try_kernel(struct checkup *checkup, struct error *error)
{
    const char *code = "__device__ float4 pixel(int, int) { return make_float4(.2, .4, .8, 1); }";
    bool is_cuda = gpu_info(checkup->gpu)->backend == BACKEND_CUDA;
    return try_pass(checkup, render_open_kernel, code, error) &&
           FOUND(checkup, "built by %s", is_cuda ? "NVRTC" : "the C++ compiler");
}

static bool try_jpeg(struct checkup *checkup, struct error *error)
{
    struct jpeg_encoder *encoder = jpeg_encoder_create(checkup->gpu);
    struct jpeg_job job = {.picture = checkup->picture, .quality = 90};
    struct blob *file = NULL;
    struct bitmap decoded = {0};
    bool ok = jpeg_encoder_submit(encoder, &job, error) && gpu_wait(checkup->gpu, error) &&
              jpeg_encoder_collect(encoder, &file, error) &&
              source_decode_bitmap(file, &decoded, error) &&
              has_colour(&decoded, JPEG_TOLERANCE, error);
    bitmap_release(&decoded);
    blob_unref(file);
    jpeg_encoder_destroy(encoder);
    bool is_cuda = gpu_info(checkup->gpu)->backend == BACKEND_CUDA;
    return ok && FOUND(checkup, "%s", is_cuda ? "on the GPU" : "libjpeg-turbo");
}

/* A key frame, and a predicted one at another rate, which some NVENCs refuse. */
static bool encode_video(struct video_job *job, struct error *error)
{
    for (int bits = 60000; bits >= 30000; bits /= 2) {
        job->bits = bits;
        struct blob *access_unit = video_encode_now(job, error);
        if (!access_unit)
            return false;
        blob_unref(access_unit);
    }
    return true;
}

static bool try_video(struct checkup *checkup, struct error *error)
{
    struct video_job job = {.picture = checkup->picture};
    struct video_format format = {SIDE, SIDE, VIDEO_COLOUR_SRGB};
    if (!video_start(checkup->gpu, checkup->options->engine.video, error) ||
        !(job.encoder = video_encoder_create(checkup->gpu, format, error)))
        return false;
    bool ok = encode_video(&job, error);
    const char *fallback = video_encoder_fallback(job.encoder);
    text_print(checkup->detail, DETAIL_SIZE, "%s, on the %s%s%s", video_encoder_name(job.encoder),
               video_encoder_uses_cores(job.encoder) ? "CPU" : "GPU", fallback ? ", since " : "",
               fallback ? fallback : "");
    video_encoder_destroy(job.encoder);
    return ok;
}

static bool try_port(struct checkup *checkup, struct error *error)
{
    struct server_options server = checkup->options->server;
    server.may_try_next_port = server.port == PORT_NOT_GIVEN;
    server.port = server.may_try_next_port ? DEFAULT_PORT : server.port;
    int listener = server_listen(&server, error);
    if (listener < 0)
        return false;
    int port = listen_address(listener).port;
    close(listener);
    return FOUND(checkup, "can listen on %s port %d", server.host, port);
}

static const struct {
    const char *name;
    bool (*try)(struct checkup *checkup, struct error *error);
    bool is_optional; /* everything works without it, only slower */
} trials[] = {
    {"CUDA", try_cuda, true},       {"OpenGL", try_gl, true},  {"Shaders", try_shader, false},
    {"Kernels", try_kernel, false}, {"JPEG", try_jpeg, false}, {"H.264", try_video, false},
    {"Network", try_port, false},
};

static bool paint(struct checkup *checkup, struct error *error)
{
    struct bitmap bitmap;
    if (!bitmap_create(&bitmap, (struct shape){SIDE, SIDE, 4, SAMPLE_U8}, error))
        return false;
    for (size_t at = 0; at < bitmap.bytes->size; at += sizeof colour)
        memcpy(bitmap.bytes->data + at, colour, sizeof colour);
    bool ok = image_upload(checkup->gpu, &checkup->picture, &bitmap, error);
    bitmap_release(&bitmap);
    return ok;
}

static int examine(struct checkup *checkup)
{
    int status = EXIT_SUCCESS;
    for (int i = 0; i < COUNT_OF(trials); i++) {
        struct error error;
        bool ok = trials[i].try(checkup, &error);
        const char *verdict = ok ? "ok" : trials[i].is_optional ? "no" : "FAILED";
        printf("%-8s %-7s %s\n", trials[i].name, verdict, ok ? checkup->detail : error.message);
        fflush(stdout);
        status = ok || trials[i].is_optional ? status : EXIT_FAILURE;
    }
    return status;
}

int command_doctor(struct options *options)
{
    struct error error;
    struct checkup checkup = {options, gpu_open(&options->engine.gpu, &error)};
    int status = checkup.gpu && paint(&checkup, &error) ? examine(&checkup) : command_fail(&error);
    image_free(&checkup.picture);
    gpu_close(checkup.gpu);
    return status;
}
