/* Calls whose users have yet to move to run.h and inspection.h. */
#include <math.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "encode/jpeg.h"
#include "encode/npy.h"
#include "encode/png.h"
#include "encode/y4m.h"
#include "kernels/probe.h"
#include "stream/engine_private.h"

struct stream *engine_find(struct engine *engine, const char *name)
{
    struct stream *stream = engine_open(engine, name);
    stream_unref(stream);
    return stream;
}

struct stream *engine_stream(struct engine *engine, int index)
{
    pthread_mutex_lock(&engine->lock);
    struct stream *stream = index < engine->stream_count ? engine->streams[index] : NULL;
    pthread_mutex_unlock(&engine->lock);
    return stream;
}

struct asked {
    struct reply reply;
    struct snapshot_options options;
    int x, y;
    struct bitmap bitmap;
};

static void answer(struct asked *asked, struct blob *file, json_t *message,
                   const struct error *error)
{
    asked->reply.send(asked->reply.context,
                      &(struct answer){file, message, file || message ? NULL : error});
    bitmap_release(&asked->bitmap);
    blob_unref(file);
    json_decref(message);
    free(asked);
}

static void encode_on_worker(void *context)
{
    struct asked *asked = context;
    const struct bitmap *pixels = &asked->bitmap;
    struct region whole = {0, 0, pixels->shape.width, pixels->shape.height};
    struct error error;
    struct blob *file = asked->options.format == SNAPSHOT_NPY   ? encode_npy(pixels, &error)
                        : asked->options.format == SNAPSHOT_Y4M ? encode_y4m_frame(pixels, &error)
                                                                : encode_png(pixels, whole, &error);
    answer(asked, file, NULL, &error);
}

static struct blob *encode_jpeg(struct gpu *gpu, struct image *picture, struct error *error)
{
    struct jpeg_encoder *jpeg = jpeg_encoder_create(gpu);
    struct jpeg_job job = {.picture = picture, .quality = 92, .full_chroma = true};
    struct blob *file = NULL;
    bool ok = jpeg_encoder_submit(jpeg, &job, error) && gpu_wait(gpu, error) &&
              jpeg_encoder_collect(jpeg, &file, error);
    jpeg_encoder_destroy(jpeg);
    return ok ? file : NULL;
}

static void take_snapshot(void *context, const struct inspected *seen, const struct error *failure)
{
    struct asked *asked = context;
    const struct snapshot_options *options = &asked->options;
    if (!seen) {
        answer(asked, NULL, NULL, failure);
        return;
    }
    struct error error;
    struct image *image = seen->image;
    struct display *spare = display_create(seen->gpu);
    if (options->format != SNAPSHOT_NPY) {
        struct shape size = image->shape;
        if (seen->fixed_width > 0)
            size = (struct shape){.width = seen->fixed_width, .height = seen->fixed_height};
        if (options->format == SNAPSHOT_JPEG)
            size = shape_fit(size, PICTURE_MAX_SIDE);
        size = options->fit > 0 ? shape_fit(size, options->fit) : size;
        struct display_job job = seen->job;
        struct display_result result;
        job.width = size.width;
        job.height = size.height;
        image = display_submit(spare, &job, &result, &error) ? result.picture : NULL;
    }
    if (image && options->format == SNAPSHOT_CALLBACK)
        answer(asked, options->encode(options->context, image, &error), NULL, &error);
    else if (image && options->format == SNAPSHOT_JPEG)
        answer(asked, encode_jpeg(seen->gpu, image, &error), NULL, &error);
    else if (image && image_download(image, &asked->bitmap, &error) && gpu_wait(seen->gpu, &error))
        workers_post(encode_on_worker, asked);
    else
        answer(asked, NULL, NULL, &error);
    display_destroy(spare);
}

void stream_snapshot(struct stream *stream, const struct snapshot_options *options,
                     struct reply reply)
{
    struct asked *asked = NEW(struct asked);
    *asked = (struct asked){reply, *options};
    struct inspection inspection = {.wants_new_frame = true, take_snapshot, asked};
    strcpy(inspection.pass, options->pass);
    stream_inspect(stream, &inspection);
}

static json_t *write_sample(float value, enum sample_type type)
{
    if (type == SAMPLE_U8 || type == SAMPLE_U16)
        return json_integer(sample_quantize(value, sample_scale(type)));
    if (isfinite(value))
        return json_real(value);
    return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

static json_t *probe(const struct inspected *frame, int x, int y, struct gpu_buffer *probed,
                     struct error *error)
{
    struct shape shape = frame->image->shape;
    if (x < 0 || y < 0 || x >= shape.width || y >= shape.height)
        return json_null();
    struct probe_args args = {.x = x, .y = y};
    if (!gpu_buffer_reserve(frame->gpu, probed, 4 * sizeof(float), ON_HOST, error) ||
        !image_plane(frame->image, ACCESS_READ, &args.data, error))
        return NULL;
    args.samples = probed->data;
    if (!gpu_launch(frame->gpu, &probe_kernel, &args, 1, 1, error) || !gpu_wait(frame->gpu, error))
        return NULL;
    json_t *samples = json_array();
    for (int i = 0; i < shape.channels; i++)
        json_array_append_new(samples, write_sample(args.samples[i], shape.type));
    return samples;
}

static void take_probe(void *context, const struct inspected *seen, const struct error *failure)
{
    struct asked *asked = context;
    if (!seen) {
        answer(asked, NULL, NULL, failure);
        return;
    }
    struct error error;
    struct gpu_buffer probed = {0};
    json_t *value = probe(seen, asked->x, asked->y, &probed, &error);
    gpu_buffer_free(seen->gpu, &probed);
    answer(asked, NULL,
           value ? json_pack("{ss si si sI so}", "type", "probe", "x", asked->x, "y", asked->y,
                             "revision", (json_int_t)seen->revision, "value", value)
                 : NULL,
           &error);
}

void stream_probe(struct stream *stream, int x, int y, struct reply reply)
{
    struct asked *asked = NEW(struct asked);
    *asked = (struct asked){reply, .x = x, .y = y};
    stream_inspect(stream, &(struct inspection){.run = take_probe, asked});
}
