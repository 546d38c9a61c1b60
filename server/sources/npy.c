/* NumPy's .npy, versions 1 to 3: an image, a batch of images or a point cloud. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "base/memory.h"
#include "sources/format.h"
#include "sources/scanner.h"
#include "sources/vertices.h"

enum { MOST_AXES = 64, MOST_HEADER_BYTES = 1 << 20 };

struct npy {
    const uint8_t *data;
    enum element element;
    bool is_swapped;
    int rank;
    long long sizes[MOST_AXES], strides[MOST_AXES];
    char shape_text[128];
};

static const char *const element_codes[ELEMENT_COUNT] = {
    [ELEMENT_U8] = "u1",  [ELEMENT_U16] = "u2", [ELEMENT_U32] = "u4", [ELEMENT_U64] = "u8",
    [ELEMENT_I8] = "i1",  [ELEMENT_I16] = "i2", [ELEMENT_I32] = "i4", [ELEMENT_I64] = "i8",
    [ELEMENT_F16] = "f2", [ELEMENT_F32] = "f4", [ELEMENT_F64] = "f8", [ELEMENT_BOOL] = "b1",
};

/* The header is a Python dictionary. Returns where a key's value starts, or "". */
static const char *find_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": \t") : "";
}

static bool parse_type(struct npy *npy, const char *type, struct error *error)
{
    npy->is_swapped = *type == '>';
    type += strspn(type, "<>|=");
    int length = (int)strcspn(type, "'\"");
    for (int i = 0; i < ELEMENT_COUNT; i++)
        if (element_codes[i] && length == 2 && strncmp(type, element_codes[i], 2) == 0) {
            npy->element = i;
            return true;
        }
    if (*type == '[')
        return FAIL(error, ERROR_BAD_FILE, "a structured array: save one field, or stack them");
    if (*type == 'c')
        return FAIL(error, ERROR_BAD_FILE, "a complex array: save its abs(), real or imag");
    return FAIL(error, ERROR_BAD_FILE,
                "the dtype is '%.*s'%s; bool, integers and floats of up to 64 bits are accepted",
                MIN(length, 32), type, *type == 'O' ? " (pickled objects)" : "");
}

static bool parse_shape(struct npy *npy, const char *text, struct error *error)
{
    snprintf(npy->shape_text, sizeof npy->shape_text, "%.*s", (int)strcspn(text, ")") + 1, text);
    if (*text++ != '(')
        return FAIL(error, ERROR_BAD_FILE, "the .npy header has no shape");
    for (;;) {
        text += strspn(text, "L, "); /* Python 2 wrote 3L */
        if (*text == ')')
            return true;
        if (!isdigit((unsigned char)*text) || npy->rank == MOST_AXES)
            return FAIL(error, ERROR_BAD_FILE, "the shape %s is malformed", npy->shape_text);
        char *end;
        long long size = npy->sizes[npy->rank++] = strtoll(text, &end, 10);
        text = end;
        if (size == 0)
            return FAIL(error, ERROR_BAD_FILE, "the array is empty: shape %s", npy->shape_text);
        if (size > INT_MAX)
            return FAIL(error, ERROR_LIMIT, "the shape %s is past the limit", npy->shape_text);
    }
}

static bool find_strides(struct npy *npy, bool is_fortran, size_t found, struct error *error)
{
    double bytes = element_bytes(npy->element);
    for (int i = 0; i < npy->rank; i++)
        bytes *= (double)npy->sizes[i];
    if (!check_claim(bytes, found, 1, error))
        return false;
    long long stride = element_bytes(npy->element);
    for (int i = 0; i < npy->rank; i++) {
        int axis = is_fortran ? i : npy->rank - 1 - i;
        npy->strides[axis] = stride;
        stride *= npy->sizes[axis];
    }
    return true;
}

static bool read_header(struct npy *npy, const struct blob *file, struct error *error)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8 };
    if (file->size < LENGTH_AT + 4)
        return FAIL(error, ERROR_BAD_FILE, "the .npy header is truncated");
    int version = file->data[VERSION_AT];
    if (version < 1 || version > 3)
        return FAIL(error, ERROR_BAD_FILE, ".npy version %d; 1 to 3 are read", version);
    int length_bytes = version == 1 ? 2 : 4;
    size_t start = LENGTH_AT + length_bytes;
    size_t length = element_bits(file->data + LENGTH_AT, length_bytes, false);
    if (length > file->size - start || length > MOST_HEADER_BYTES)
        return FAIL(error, ERROR_BAD_FILE, "the .npy header is truncated, or its length is wrong");
    npy->data = file->data + start + length;
    char *header = memcpy(memory_zeroed(length + 1, 1), file->data + start, length);
    bool is_fortran = *find_value(header, "fortran_order") == 'T';
    bool ok = parse_type(npy, find_value(header, "descr"), error) &&
              parse_shape(npy, find_value(header, "shape"), error) &&
              find_strides(npy, is_fortran, file->size - start - length, error);
    free(header);
    return ok;
}

static bool is_point_cloud(const struct npy *npy)
{
    bool is_float = npy->element >= ELEMENT_F16 && npy->element <= ELEMENT_F64;
    return is_float && npy->rank == 2 && npy->sizes[0] > 4 && npy->sizes[1] == 3;
}

static bool read_points(const struct npy *npy, struct decoded *out, struct error *error)
{
    struct vertex_writer writer;
    if (!vertices_start(&writer, &out->bitmap, npy->sizes[0], error))
        return false;
    for (long long i = 0; i < npy->sizes[0]; i++) {
        const uint8_t *point = npy->data + i * npy->strides[0];
        double xyz[3];
        for (int axis = 0; axis < 3; axis++)
            xyz[axis] =
                element_value(point + axis * npy->strides[1], npy->element, npy->is_swapped);
        vertices_add(&writer, xyz, 0);
    }
    out->meaning.vertex_count = npy->sizes[0];
    return true;
}

/* A letter for each axis, or NULL. */
static const char *find_layout(const struct npy *npy)
{
    const long long *sizes = npy->sizes;
    switch (npy->rank) {
    case 2:
        return "HW";
    case 3:
        return sizes[2] <= 4 ? "HWC" : sizes[0] <= 4 ? "CHW" : "NHW";
    case 4:
        return sizes[3] <= 4 ? "NHWC" : sizes[1] <= 4 ? "NCHW" : NULL;
    default:
        return NULL;
    }
}

/* An axis that the layout lacks has one entry. */
static int find_axis(const struct npy *npy, const char *layout, char letter, long long *stride)
{
    const char *found = strchr(layout, letter);
    *stride = found ? npy->strides[found - layout] : 0;
    return found ? (int)npy->sizes[found - layout] : 1;
}

bool decode_npy(struct blob *file, int page, struct decoded *out, struct error *error)
{
    (void)page;
    struct npy npy = {0};
    if (!read_header(&npy, file, error))
        return false;
    if (is_point_cloud(&npy))
        return read_points(&npy, out, error);
    const char *layout = find_layout(&npy);
    if (!layout)
        return FAIL(error, ERROR_BAD_FILE,
                    "a %d-dimensional array of shape %s is no image; accepted are HW, HWC and CHW "
                    "with up to 4 channels, batches of those, and N x 3 floats as points",
                    npy.rank, npy.shape_text);
    struct array array = {.data = npy.data, .element = npy.element, .is_swapped = npy.is_swapped};
    long long channel_stride;
    array.count = find_axis(&npy, layout, 'N', &array.image_stride);
    array.height = find_axis(&npy, layout, 'H', &array.row_stride);
    array.width = find_axis(&npy, layout, 'W', &array.column_stride);
    array.channels = find_axis(&npy, layout, 'C', &channel_stride);
    array_set_channel_stride(&array, channel_stride);
    return decoded_from_array(out, &array, file, error);
}
