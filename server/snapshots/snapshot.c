#include "snapshots/snapshot.h"

#include <string.h>

#include "base/memory.h"
#include "base/workers.h"
#include "data/frame.h"
#include "data/pass.h"
#include "data/values.h"
#include "encode/band_writer.h"
#include "encode/jpeg.h"
#include "encode/npy.h"
#include "encode/png.h"
#include "encode/y4m.h"

bool snapshot_is_picture(const struct snapshot_options *options)
{
    return options->format != SNAPSHOT_NPY && options->format != SNAPSHOT_DATA;
}

struct display_job snapshot_job(const struct inspected *frame,
                                const struct snapshot_options *options)
{
    struct shape size = display_natural_size(frame->image);
    if (frame->fixed_width > 0)
        size = (struct shape){.width = frame->fixed_width, .height = frame->fixed_height};
    if (options->format == SNAPSHOT_JPEG)
        size = shape_fit(size, PICTURE_MAX_SIDE);
    if (options->fit > 0)
        size = shape_fit(size, options->fit);
    struct display_job job = frame->job;
    job.width = size.width;
    job.height = size.height;
    return job;
}

/* The first part is a volume's values, or the positions of geometry. */
static bool find_part(const struct item *item, const char *name, struct array *found,
                      struct error *error)
{
    struct parts parts = item_parts(item);
    const struct array *part = name[0] ? parts_find(&parts, name) : &parts.items[0].array;
    if (part) {
        *found = array_ref(part);
    } else {
        char names[256] = "";
        for (int i = 0; i < parts.count; i++)
            text_print(names + strlen(names), sizeof names - strlen(names), " %s",
                       parts.items[i].name);
        error_set(error, ERROR_NOT_FOUND, "%s has only these parts:%s", item->name, names);
    }
    parts_release(&parts);
    return part;
}

bool snapshot_find_source(const struct inspected *frame, const struct snapshot_options *options,
                          struct array *source, struct error *error)
{
    *source = (struct array){0};
    if (options->format != SNAPSHOT_DATA)
        return true;
    const struct item *item = frame_find(frame->frame, DATA_ARRAY);
    item = item ? item : frame_find(frame->frame, DATA_GEOMETRY);
    item = item ? item : frame_find_role(frame->frame, ITEM_VOLUME);
    if (options->layer[0] && !(item = frame_find_layer(frame->frame, options->layer)))
        return FAIL(error, ERROR_NOT_FOUND, "this frame has no layer of that name");
    return !item || find_part(item, options->part, source, error);
}

static bool download_data(const struct inspected *frame, const struct array *source,
                          struct array *data, struct error *error)
{
    if (source->rank > 0 && source->residence != ARRAY_ON_DEVICE) {
        *data = array_ref(source); /* even a program's slot, which another thread then copies */
        return true;
    }
    if (source->rank > 0)
        return array_download(frame->gpu, source, data, error);
    if (frame->drawer)
        return frame->drawer->ops->download(frame->drawer, data, error);
    return FAIL(error, ERROR_NOT_FOUND,
                "this stream's source makes images, and has no array of its own; use frame.npy");
}

bool capture_array(struct capture *capture, const struct inspected *frame,
                   enum snapshot_format format, const struct array *source, struct error *error)
{
    bool is_queued = format == SNAPSHOT_NPY
                         ? image_download_values(frame->image, &capture->array, error)
                         : download_data(frame, source, &capture->array, error);
    return is_queued && gpu_wait(frame->gpu, error);
}

static struct blob *encode_on_gpu(struct gpu *gpu, struct image *picture, struct error *error)
{
    struct jpeg_encoder *encoder = jpeg_encoder_create(gpu);
    struct jpeg_job job = {.picture = picture, .quality = SNAPSHOT_QUALITY, .full_chroma = true};
    struct blob *file = NULL;
    bool ok = jpeg_encoder_submit(encoder, &job, error) && gpu_wait(gpu, error) &&
              jpeg_encoder_collect(encoder, &file, error);
    jpeg_encoder_destroy(encoder);
    return ok ? file : NULL;
}

bool capture_picture(struct capture *capture, struct gpu *gpu, struct image *picture,
                     const struct snapshot_options *options, struct error *error)
{
    if (options->format == SNAPSHOT_CALLBACK)
        capture->file = options->encode(options->context, picture, error);
    else if (options->format == SNAPSHOT_JPEG && gpu_info(gpu)->backend == BACKEND_CUDA)
        capture->file = encode_on_gpu(gpu, picture, error);
    else
        return image_download(picture, &capture->picture, error) && gpu_wait(gpu, error);
    return capture->file;
}

static const struct bitmap *give_whole(void *picture, UNUSED struct error *error)
{
    return picture;
}

struct blob *capture_encode(const struct capture *capture, enum snapshot_format format,
                            struct error *error)
{
    const struct bitmap *picture = &capture->picture;
    int width = picture->shape.width, height = picture->shape.height;
    if (capture->file)
        return blob_ref(capture->file);
    if (capture->array.memory)
        return npy_encode(&capture->array, error);
    if (format == SNAPSHOT_Y4M)
        return encode_y4m_frame(picture, error);
    if (format == SNAPSHOT_PNG)
        return encode_png(picture, (struct region){0, 0, width, height}, error);
    return bands_to_jpeg(&(struct bands){width, height, give_whole, (void *)picture},
                         SNAPSHOT_QUALITY, error);
}

void capture_release(struct capture *capture)
{
    array_release(&capture->array);
    bitmap_release(&capture->picture);
    blob_unref(capture->file);
    capture->file = NULL;
}

struct taking {
    struct snapshot_options options;
    struct reply reply;
    struct capture capture;
};

static void answer(struct taking *taking, struct blob *file, const struct error *error)
{
    capture_release(&taking->capture);
    taking->reply.send(taking->reply.context,
                       &(struct answer){.file = file, .error = file ? NULL : error});
    blob_unref(file);
    free(taking);
}

static void encode_on_worker(void *context)
{
    struct taking *taking = context;
    struct error error;
    answer(taking, capture_encode(&taking->capture, taking->options.format, &error), &error);
}

/* Nobody watches an offline stream, so its own display is free, and carries the automatic range
 * from one frame to the next. */
static bool capture_frame(struct taking *taking, const struct inspected *frame, struct error *error)
{
    if (!snapshot_is_picture(&taking->options)) {
        struct array source;
        bool ok = snapshot_find_source(frame, &taking->options, &source, error) &&
                  capture_array(&taking->capture, frame, taking->options.format, &source, error);
        array_release(&source);
        return ok;
    }
    struct display_job job = snapshot_job(frame, &taking->options);
    struct display_result result;
    return display_submit(frame->display, &job, &result, error) &&
           capture_picture(&taking->capture, frame->gpu, result.picture, &taking->options, error);
}

static void inspect(void *context, const struct inspected *frame, const struct error *failure)
{
    struct error error;
    if (frame && capture_frame(context, frame, &error))
        workers_post(encode_on_worker, context);
    else
        answer(context, NULL, frame ? &error : failure);
}

void snapshot_take(struct stream *stream, const struct snapshot_options *options,
                   struct reply reply)
{
    struct taking *taking = NEW(struct taking);
    *taking = (struct taking){*options, reply};
    struct inspection inspection = {.wants_new_frame = true, .run = inspect, .context = taking};
    text_print(inspection.pass, sizeof inspection.pass, "%s", options->pass);
    stream_inspect(stream, &inspection);
}
