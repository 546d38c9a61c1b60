/* OpenEXR, through OpenEXRCore: one layer's data window, at full resolution. */
#include "base/bitmap.h"
#include "base/memory.h"
#include "sources/exr/layers.h"

struct exr {
    struct input *input;
    exr_context_t file;
    struct error failure; /* the first */
    struct layer layer;
    const exr_attr_chlist_t *channels;
    exr_attr_box2i_t window;
    struct array *array;
    int64_t chunk_x, chunk_y; /* in the array, of the chunk that is being decoded */
};

static void note_error(exr_const_context_t file, UNUSED exr_result_t code, const char *message)
{
    void *context;
    if (exr_get_user_data(file, &context) == EXR_ERR_SUCCESS && context &&
        !((struct exr *)context)->failure.code)
        error_set(&((struct exr *)context)->failure, ERROR_BAD_FILE,
                  "a truncated or damaged OpenEXR file: %s", message);
}

static bool check(const struct exr *exr, exr_result_t result, struct error *error)
{
    if (result == EXR_ERR_SUCCESS)
        return true;
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED)
        return FAIL(error, ERROR_BAD_FILE,
                    "this build's OpenEXR cannot read its compression (DWA needs a newer one): "
                    "convert it with `oiiotool IN.exr --compression zip -o OUT.exr`");
    *error = exr->failure;
    return !error->code && FAIL(error, ERROR_BAD_FILE, "a truncated or damaged OpenEXR file: %s",
                                exr_get_default_error_message(result));
}

static int64_t read_bytes(UNUSED exr_const_context_t file, void *context, void *to, uint64_t size,
                          uint64_t offset, UNUSED exr_stream_error_func_ptr_t report)
{
    struct exr *exr = context;
    return input_read_some(exr->input, offset, size, to, &exr->failure);
}

static int64_t measure(UNUSED exr_const_context_t file, void *context)
{
    return (int64_t)((struct exr *)context)->input->size;
}

static enum element element_of(int pixel_type)
{
    return pixel_type == EXR_PIXEL_HALF    ? ELEMENT_F16
           : pixel_type == EXR_PIXEL_FLOAT ? ELEMENT_F32
                                           : ELEMENT_U32;
}

/* The narrowest that holds all of the layer's values. */
static enum element find_element(const struct exr *exr)
{
    unsigned types = 0;
    for (int c = 0; c < exr->layer.count; c++)
        types |= 1u << exr->channels->entries[exr->layer.channels[c]].pixel_type;
    if (exr->layer.kind == LAYER_LUMINANCE_CHROMA)
        return ELEMENT_F32;
    if (powerof2(types))
        return element_of(__builtin_ctz(types));
    return types & 1u << EXR_PIXEL_UINT ? ELEMENT_F64 : ELEMENT_F32;
}

static void store(uint8_t *to, enum element element, const uint8_t *from, enum element stored)
{
    if (element == stored && stored == ELEMENT_F16)
        memcpy(to, from, 2);
    else if (element == stored)
        memcpy(to, from, 4);
    else if (element == ELEMENT_F32)
        *(float *)to = (float)element_value(from, stored, false);
    else
        *(double *)to = element_value(from, stored, false);
}

/* A subsampled channel's samples are repeated over the pixels that share them. */
static void store_row(const struct exr *exr, const exr_coding_channel_info_t *channel, int place,
                      int64_t y, const uint8_t *from)
{
    const struct array *array = exr->array;
    enum element stored = element_of(channel->data_type);
    int64_t size = element_bytes(array->element), step = size * exr->layer.count;
    int64_t width = array->axes[1].size, end_y = MIN(y + channel->y_samples, array->axes[0].size);
    int64_t end_x = MIN(exr->chunk_x + (int64_t)channel->width * channel->x_samples, width);
    for (; y < end_y; y++) {
        uint8_t *row = array->memory->data + y * width * step + place * size;
        const uint8_t *sample = from;
        for (int64_t x = exr->chunk_x; x < end_x; sample += element_bytes(stored))
            for (int i = 0; i < channel->x_samples && x < end_x; i++, x++)
                store(row + x * step, array->element, sample, stored);
    }
}

/* A decompressed chunk has its rows in order, and in each row one channel after another. The
 * library's own unpackers cannot leave channels out in version 3.1. */
static exr_result_t unpack(exr_decode_pipeline_t *pipeline)
{
    const struct exr *exr = pipeline->decoding_user_data;
    uint64_t at = 0;
    for (int64_t y = exr->chunk_y; y < exr->chunk_y + pipeline->chunk.height; y++) {
        for (int i = 0; i < pipeline->channel_count; i++) {
            const exr_coding_channel_info_t *channel = &pipeline->channels[i];
            uint64_t size = (uint64_t)channel->width * channel->bytes_per_element;
            if (y % channel->y_samples != 0)
                continue;
            if (size > pipeline->chunk.unpacked_size - at)
                return EXR_ERR_CORRUPT_CHUNK;
            for (int c = 0; c < exr->layer.count; c++)
                if (exr->layer.channels[c] == i)
                    store_row(exr, channel, c, y, (const uint8_t *)pipeline->unpacked_buffer + at);
            at += size;
        }
    }
    return EXR_ERR_SUCCESS;
}

static exr_result_t decode_chunk(struct exr *exr, const exr_chunk_info_t *chunk,
                                 exr_decode_pipeline_t *pipeline)
{
    int part = exr->layer.part;
    if (chunk->compression == EXR_COMPRESSION_NONE && chunk->packed_size != chunk->unpacked_size)
        return EXR_ERR_CORRUPT_CHUNK;
    exr_result_t result = pipeline->channels
                              ? exr_decoding_update(exr->file, part, chunk, pipeline)
                              : exr_decoding_initialize(exr->file, part, chunk, pipeline);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_choose_default_routines(exr->file, part, pipeline);
    /* A chunk that would not shrink is stored as it is. Version 3.1 forgets that for B44. */
    if (chunk->packed_size == chunk->unpacked_size)
        pipeline->decompress_fn = NULL;
    pipeline->decoding_user_data = exr;
    pipeline->unpack_and_convert_fn = unpack;
    return result == EXR_ERR_SUCCESS ? exr_decoding_run(exr->file, part, pipeline) : result;
}

/* A block of scan lines counts as a tile that is as wide as the picture. */
static exr_result_t decode_chunks(struct exr *exr, exr_decode_pipeline_t *pipeline)
{
    int part = exr->layer.part;
    int64_t height = exr->array->axes[0].size, width = exr->array->axes[1].size;
    int32_t across = (int32_t)width, down = 0;
    exr_storage_t storage;
    exr_result_t result = exr_get_storage(exr->file, part, &storage);
    if (!result)
        result = storage == EXR_STORAGE_TILED
                     ? exr_get_tile_sizes(exr->file, part, 0, 0, &across, &down)
                     : exr_get_scanlines_per_chunk(exr->file, part, &down);
    if (!result && (across < 1 || down < 1))
        result = EXR_ERR_INVALID_ATTR;
    for (exr->chunk_y = 0; !result && exr->chunk_y < height; exr->chunk_y += down) {
        for (exr->chunk_x = 0; !result && exr->chunk_x < width; exr->chunk_x += across) {
            exr_chunk_info_t chunk;
            int x = (int)exr->chunk_x, y = (int)exr->chunk_y;
            result =
                storage == EXR_STORAGE_TILED
                    ? exr_read_tile_chunk_info(exr->file, part, x / across, y / down, 0, 0, &chunk)
                    : exr_read_scanline_chunk_info(exr->file, part, exr->window.min.y + y, &chunk);
            result = result ? result : decode_chunk(exr, &chunk, pipeline);
        }
    }
    return result;
}

/* RY is (R - Y) / Y, and BY likewise. Y has the weights of Rec. 709. */
static void chroma_to_rgb(struct array *array)
{
    float *pixel = (float *)array->memory->data, *end = pixel + array_count(array);
    for (; pixel < end; pixel += array->axes[2].size) {
        float luminance = pixel[1];
        pixel[0] = (pixel[0] + 1) * luminance;
        pixel[2] = (pixel[2] + 1) * luminance;
        pixel[1] = (luminance - 0.2126f * pixel[0] - 0.0722f * pixel[2]) / 0.7152f;
    }
}

static bool check_size(const struct exr *exr, struct error *error)
{
    exr_compression_t compression;
    if (!check(exr, exr_get_compression(exr->file, exr->layer.part, &compression), error))
        return false;
    double pixels = (double)(exr->array->axes[0].size * exr->array->axes[1].size), bytes = 0;
    for (int i = 0; i < exr->channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &exr->channels->entries[i];
        bytes += pixels * element_bytes(element_of(channel->pixel_type)) /
                 MIN(channel->x_sampling, 2) / MIN(channel->y_sampling, 2);
    }
    int expansion = compression == EXR_COMPRESSION_NONE  ? 1
                    : compression <= EXR_COMPRESSION_ZIP ? DEFLATE_EXPANSION
                                                         : 16 * DEFLATE_EXPANSION;
    return check_claim(bytes, exr->input->size, expansion, error);
}

static bool describe_showing(struct exr *exr, struct decoded *out, struct error *error)
{
    struct array *array = exr->array;
    const struct layer *layer = &exr->layer;
    bool is_light = layer->kind != LAYER_DATA && array->element != ELEMENT_U32;
    array->appearance.is_linear_light = is_light;
    array->appearance.is_rgb = is_light && layer->count >= 3;
    array->appearance.alpha = is_light && layer->count % 2 == 0 ? ALPHA_PREMULTIPLIED : ALPHA_NONE;
    float aspect;
    exr_attr_box2i_t display, data = exr->window;
    if (!check(exr, exr_get_pixel_aspect_ratio(exr->file, layer->part, &aspect), error) ||
        !check(exr, exr_get_display_window(exr->file, layer->part, &display), error))
        return false;
    if (isnormal(aspect) && aspect > 0 && aspect != 1) {
        array->axes[0].spacing = 1;
        array->axes[1].spacing = aspect;
    }
    if (memcmp(&display, &data, sizeof data) != 0)
        text_print(
            out->notice, sizeof out->notice,
            "its data window is shown, from (%d, %d) to (%d, %d); its display window is from "
            "(%d, %d) to (%d, %d)",
            data.min.x, data.min.y, data.max.x, data.max.y, display.min.x, display.min.y,
            display.max.x, display.max.y);
    return true;
}

static bool read_layer(struct exr *exr, struct decoded *out, struct error *error)
{
    const exr_attr_box2i_t *window = &exr->window;
    if (!check(exr, exr_get_channels(exr->file, exr->layer.part, &exr->channels), error) ||
        !check(exr, exr_get_data_window(exr->file, exr->layer.part, &exr->window), error) ||
        !picture_describe(exr->array, find_element(exr), (int64_t)window->max.x - window->min.x + 1,
                          (int64_t)window->max.y - window->min.y + 1, exr->layer.count, error) ||
        !check_size(exr, error) || !picture_allocate(exr->array, error))
        return false;
    exr_decode_pipeline_t pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    exr_result_t result = decode_chunks(exr, &pipeline);
    exr_decoding_destroy(exr->file, &pipeline);
    if (!check(exr, result, error))
        return false;
    if (exr->layer.kind == LAYER_LUMINANCE_CHROMA)
        chroma_to_rgb(exr->array);
    return describe_showing(exr, out, error);
}

bool decode_exr(struct input *input, const char *name, struct decoded *out, struct error *error)
{
    struct exr exr = {input, .array = &out->array};
    exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
    options.error_handler_fn = note_error;
    options.user_data = &exr;
    options.read_fn = read_bytes;
    options.size_fn = measure;
    options.max_tile_width = options.max_tile_height = SHAPE_MAX_SIDE;
    bool ok = check(&exr, exr_start_read(&exr.file, "file", &options), error) &&
              exr_choose_layer(exr.file, name, &exr.layer, out, error) &&
              read_layer(&exr, out, error);
    exr_finish(&exr.file);
    return ok;
}
