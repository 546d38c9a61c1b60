#include "data/values.h"

#include <inttypes.h>

#include "base/memory.h"
#include "data/array.h"

/* The greatest integer that every JSON reader holds exactly. */
#define LARGEST_EXACT 0x1p53

bool array_from_raster(struct array *array, const struct raster *raster, struct blob *memory,
                       struct error *error)
{
    if (!array_describe(array, raster->element, 3,
                        (int64_t[]){raster->height, raster->width, raster->channels}, error))
        return false;
    array->axes[0].stride = raster->row_stride;
    array->axes[1].stride = raster->column_stride;
    array->axes[2].stride = raster->channel_stride;
    array->memory = blob_ref(memory);
    array->data = raster->data;
    return true;
}

bool image_download_values(struct image *image, struct array *values, struct error *error)
{
    struct raster raster;
    struct blob *memory = image_download_raster(image, &raster, error);
    if (!memory)
        return false;
    bool ok = array_from_raster(values, &raster, memory, error);
    values->rank = raster.channels == 1 ? 2 : 3;
    blob_unref(memory);
    return ok;
}

static struct blob *download_bytes(struct gpu *gpu, const uint8_t *first, size_t size,
                                   struct blob *owner, struct error *error)
{
    struct blob *range = owner ? blob_slice(owner, first - owner->data, size)
                               : blob_wrap((void *)first, size, NULL, NULL);
    struct blob *copy = gpu_download(gpu, range, error);
    blob_unref(range);
    return copy;
}

bool array_download(struct gpu *gpu, const struct array *array, struct array *on_host,
                    struct error *error)
{
    *on_host = array_ref(array);
    if (array->residence != ARRAY_ON_DEVICE && !array->is_borrowed)
        return true;
    struct extent extent = array_extent(array);
    struct blob *copy = array->residence == ARRAY_ON_DEVICE
                            ? download_bytes(gpu, extent.first, extent.size, array->memory, error)
                            : blob_copy(extent.first, extent.size, error);
    if (!copy) {
        array_release(on_host);
        return false;
    }
    blob_unref(on_host->memory);
    on_host->memory = copy;
    on_host->data = copy->data + (array->data - extent.first);
    on_host->residence = ARRAY_ON_HOST;
    on_host->is_borrowed = false;
    return true;
}

json_t *element_to_json(const uint8_t *at, enum element element)
{
    double value = element_value(at, element, false);
    if (!element_is_integer(element))
        return isfinite(value) ? json_real(value)
                               : json_string(isnan(value) ? "nan"
                                             : value > 0  ? "inf"
                                                          : "-inf");
    if (element_bytes(element) < 8)
        return json_integer((json_int_t)value);
    uint64_t bits = element_bits(at, 8, false), magnitude = value < 0 ? -bits : bits;
    if (magnitude <= (uint64_t)LARGEST_EXACT)
        return json_integer((json_int_t)value);
    return json_sprintf("%s%" PRIu64, value < 0 ? "-" : "", magnitude);
}

/* One pixel's channels, on the host. */
struct pixel {
    enum element element;
    int channels;
    uint8_t bytes[RASTER_MAX_CHANNELS][16];
};

static bool read_pixel(struct gpu *gpu, struct image *image, int x, int y, struct pixel *pixel,
                       struct error *error)
{
    struct raster raster;
    if (!image_raster(image, &raster, error))
        return false;
    *pixel = (struct pixel){raster.element, raster.channels};
    size_t size = element_bytes(raster.element);
    struct blob *copies[RASTER_MAX_CHANNELS] = {0};
    bool ok = true;
    for (int c = 0; ok && c < raster.channels; c++)
        ok = (copies[c] = download_bytes(gpu, raster_address(&raster, x, y, c), size, NULL, error));
    ok = ok && gpu_wait(gpu, error);
    for (int c = 0; c < raster.channels; c++) {
        if (ok)
            memcpy(pixel->bytes[c], copies[c]->data, size);
        blob_unref(copies[c]);
    }
    return ok;
}

static json_t *write_values(const struct pixel *pixel)
{
    enum element part = element_part(pixel->element);
    json_t *values = json_array();
    for (int c = 0; c < pixel->channels; c++)
        for (int at = 0; at < element_bytes(pixel->element); at += element_bytes(part))
            json_array_append_new(values, element_to_json(pixel->bytes[c] + at, part));
    return values;
}

static bool is_missing(const struct pixel *pixel, const struct meaning *meaning)
{
    bool is_missing = meaning->has_missing;
    for (int c = 0; c < pixel->channels; c++) {
        double value = element_value(pixel->bytes[c], pixel->element, false);
        is_missing &= value == meaning->missing || (isnan(value) && isnan(meaning->missing));
    }
    return is_missing;
}

static json_t *write_palette_colour(const struct pixel *pixel, const struct image *image)
{
    double index = element_value(pixel->bytes[0], pixel->element, false);
    size_t count = image->palette->size / 4;
    bool is_listed = index >= 0 && index < (double)count;
    json_t *colour = json_array();
    for (int c = 0; c < image->shape.channels; c++)
        json_array_append_new(
            colour, json_integer(is_listed ? image->palette->data[4 * (size_t)index + c] : 0));
    return colour;
}

/* The tile that holds the pixel, or -1 for none. It makes `x` and `y` relative to that tile. */
static int find_tile(const struct image *image, int *x, int *y)
{
    struct tiling tiles = image->meaning.tiles;
    if (*x < 0 || *y < 0 || *x >= image->shape.width || *y >= image->shape.height)
        return -1;
    if (tiles.count == 0)
        return 0;
    int tile = *y / tiles.height * tiles.columns + *x / tiles.width;
    *x %= tiles.width;
    *y %= tiles.height;
    return tile < tiles.count ? tile : -1;
}

/* An axis that was projected has no one index, and gets null. */
static void write_index(const struct slice *slice, int tile, int x, int y, json_t *answer)
{
    json_t *index = json_array();
    for (int i = slice->rank - 1; i >= 0; i--) {
        const struct sliced_axis *axis = &slice->axes[i];
        int at = axis->index;
        if (axis->role == ROLE_TILED) {
            at = tile % axis->size;
            tile /= axis->size;
        } else if (axis->role == ROLE_ROWS || axis->role == ROLE_COLUMNS) {
            at = axis->role == ROLE_ROWS ? y : x;
            at = axis->is_reversed ? axis->size - 1 - at : at;
        }
        if (axis->letter != 'C')
            json_array_insert_new(index, 0,
                                  role_is_projection(axis->role) ? json_null() : json_integer(at));
        else if (axis->size > 1 && (axis->role == ROLE_SLICED || axis->role == ROLE_TILED))
            json_object_set_new(answer, "channel", json_integer(at));
    }
    json_object_set_new(answer, "index", index);
}

bool image_probe(struct gpu *gpu, struct image *image, int x, int y, json_t *answer,
                 struct error *error)
{
    int column = x, row = y, tile = find_tile(image, &column, &row);
    if (tile < 0) {
        json_object_set_new(answer, "value", json_null());
        return true;
    }
    struct pixel pixel;
    if (!read_pixel(gpu, image, x, y, &pixel, error))
        return false;
    json_object_set_new(answer, "value", write_values(&pixel));
    if (image->meaning.slice.rank > 0)
        write_index(&image->meaning.slice, tile, column, row, answer);
    if (is_missing(&pixel, &image->meaning))
        json_object_set_new(answer, "missing", json_true());
    if (image->palette)
        json_object_set_new(answer, "color", write_palette_colour(&pixel, image));
    return true;
}

bool array_probe(struct gpu *gpu, const struct array *array, const int64_t *index, json_t *answer,
                 struct error *error)
{
    struct array element = array_ref(array), copy = {0};
    struct box box;
    json_t *place = json_array();
    for (int i = 0; i < array->rank; i++) {
        box.start[i] = index[i], box.count[i] = 1;
        json_array_append_new(place, json_integer(index[i]));
    }
    json_object_set_new(answer, "index", place);
    array_crop(&element, &box);
    struct pixel pixel = {array_true_element(array), 1};
    bool ok = array_download(gpu, &element, &copy, error) && gpu_wait(gpu, error) &&
              array_convert(&copy, pixel.element, error);
    if (ok) {
        memcpy(pixel.bytes[0], copy.data, element_bytes(pixel.element));
        json_object_set_new(answer, "value", write_values(&pixel));
    }
    array_release(&element);
    array_release(&copy);
    return ok;
}
