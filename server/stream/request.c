#include "stream/request.h"

#include <math.h>

#include "base/memory.h"
#include "base/workers.h"
#include "encode/npy.h"
#include "encode/png.h"
#include "encode/y4m.h"
#include "kernels/probe.h"

enum { SNAPSHOT_QUALITY = 92 };

struct request *request_create(enum request_kind kind, struct reply reply)
{
    struct request *request = NEW(struct request);
    request->kind = kind;
    request->reply = reply;
    return request;
}

void request_answer(struct request *request, struct answer answer)
{
    bitmap_release(&request->bitmap);
    request->reply.send(request->reply.context, &answer);
    free(request);
}

static void answer_with_file(struct request *request, struct blob *file, const struct error *error)
{
    request_answer(request, (struct answer){.file = file, .error = file ? NULL : error});
    blob_unref(file);
}

static void encode_on_worker(void *context)
{
    struct request *request = context;
    const struct bitmap *pixels = &request->bitmap;
    struct region whole = {0, 0, pixels->shape.width, pixels->shape.height};
    struct error error;
    struct blob *file = request->snapshot.format == SNAPSHOT_NPY ? encode_npy(pixels, &error)
                        : request->snapshot.format == SNAPSHOT_Y4M
                            ? encode_y4m_frame(pixels, &error)
                            : encode_png(pixels, whole, &error);
    answer_with_file(request, file, &error);
}

static struct blob *encode_jpeg(struct gpu *gpu, struct image *picture, struct request_tools *tools,
                                struct error *error)
{
    if (!tools->jpeg)
        tools->jpeg = jpeg_encoder_create(gpu);
    struct jpeg_job job = {.picture = picture, .quality = SNAPSHOT_QUALITY, .full_chroma = true};
    struct blob *file = NULL;
    bool ok = jpeg_encoder_submit(tools->jpeg, &job, error) && gpu_wait(gpu, error) &&
              jpeg_encoder_collect(tools->jpeg, &file, error);
    return ok ? file : NULL;
}

static struct image *find_data(const struct frame *frame, const char *pass, struct error *error)
{
    struct wire wire;
    if (!pass[0])
        return frame->data;
    if (!chain_find_output(frame->chain, pass, &wire, error))
        return NULL;
    return frame->chain->nodes[wire.node].unit->outputs[wire.output];
}

static struct shape picture_size(struct shape data, const struct snapshot_options *options,
                                 const struct request_tools *tools)
{
    if (tools->fixed_width > 0)
        data = (struct shape){.width = tools->fixed_width, .height = tools->fixed_height};
    if (options->format == SNAPSHOT_JPEG)
        data = shape_fit(data, PICTURE_MAX_SIDE);
    return options->fit > 0 ? shape_fit(data, options->fit) : data;
}

void request_serve_snapshot(struct request *request, struct frame *frame,
                            struct request_tools *tools)
{
    const struct snapshot_options *options = &request->snapshot;
    struct error error;
    struct image *image = find_data(frame, options->pass, &error);
    struct display *spare = NULL; /* another pass's data must not sway the live automatic range */
    if (image && options->format != SNAPSHOT_NPY) {
        spare = image == frame->data ? NULL : display_create(frame->gpu);
        struct shape size = picture_size(image->shape, options, tools);
        image = frame_display_at(frame, spare ? spare : frame->display, image, size.width,
                                 size.height, &error);
    }
    if (image && options->format == SNAPSHOT_JPEG)
        answer_with_file(request, encode_jpeg(frame->gpu, image, tools, &error), &error);
    else if (image && image_download(image, &request->bitmap, &error) &&
             gpu_wait(frame->gpu, &error))
        workers_post(encode_on_worker, request);
    else
        answer_with_file(request, NULL, &error);
    if (spare)
        display_destroy(spare);
}

static json_t *write_sample(float value, enum sample_type type)
{
    if (type == SAMPLE_U8 || type == SAMPLE_U16)
        return json_integer(sample_quantize(value, sample_scale(type)));
    if (isfinite(value))
        return json_real(value);
    return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

static json_t *probe(struct frame *frame, int x, int y, struct gpu_buffer *probed,
                     struct error *error)
{
    struct shape shape = frame->data->shape;
    if (x < 0 || y < 0 || x >= shape.width || y >= shape.height)
        return json_null();
    struct probe_args args = {.x = x, .y = y};
    if (!gpu_buffer_reserve(frame->gpu, probed, 4 * sizeof(float), ON_HOST, error) ||
        !image_plane(frame->data, ACCESS_READ, &args.data, error))
        return NULL;
    args.samples = probed->data;
    if (!gpu_launch(frame->gpu, &probe_kernel, &args, 1, 1, error) || !gpu_wait(frame->gpu, error))
        return NULL;
    json_t *samples = json_array();
    for (int i = 0; i < shape.channels; i++)
        json_array_append_new(samples, write_sample(args.samples[i], shape.type));
    return samples;
}

void request_serve_probe(struct request *request, struct frame *frame, struct request_tools *tools)
{
    struct error error;
    json_t *value = probe(frame, request->x, request->y, &tools->probed, &error);
    json_t *message =
        value ? json_pack("{ss si si sI so}", "type", "probe", "x", request->x, "y", request->y,
                          "revision", (json_int_t)frame->picture.revision, "value", value)
              : NULL;
    request_answer(request, (struct answer){.message = message, .error = message ? NULL : &error});
    json_decref(message);
}
