#include "encode/npy.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "data/array.h"

/* Version 1.0, and the length of the rest of the header, which has room for any shape. */
#define PREAMBLE "\x93NUMPY\x01\x00\xb6\x00"

enum { PREAMBLE_SIZE = sizeof PREAMBLE - 1, HEADER_SIZE = 192 };

static const char *const type_codes[ELEMENT_COUNT] = {
    [ELEMENT_U8] = "|u1",  [ELEMENT_U16] = "<u2",   [ELEMENT_U32] = "<u4", [ELEMENT_U64] = "<u8",
    [ELEMENT_I8] = "|i1",  [ELEMENT_I16] = "<i2",   [ELEMENT_I32] = "<i4", [ELEMENT_I64] = "<i8",
    [ELEMENT_F16] = "<f2", [ELEMENT_F32] = "<f4",   [ELEMENT_F64] = "<f8", [ELEMENT_BOOL] = "|b1",
    [ELEMENT_C64] = "<c8", [ELEMENT_C128] = "<c16",
};

static enum element stored_element(const struct array *array)
{
    enum element element = array_true_element(array);
    return type_codes[element] ? element : ELEMENT_F32;
}

uint64_t npy_size(const struct array *array)
{
    return HEADER_SIZE + (uint64_t)array_count(array) * element_bytes(stored_element(array));
}

static void write_header(const struct array *array, uint8_t *file)
{
    char shape[ARRAY_MAX_AXES * sizeof "2147483647, "] = "", description[HEADER_SIZE];
    for (int i = 0; i < array->rank; i++)
        sprintf(shape + strlen(shape), "%" PRId64 ", ", array->axes[i].size);
    int length = snprintf(description, sizeof description,
                          "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }",
                          type_codes[stored_element(array)], shape);
    memset(file, ' ', HEADER_SIZE);
    memcpy(file, PREAMBLE, PREAMBLE_SIZE);
    memcpy(file + PREAMBLE_SIZE, description, length);
    file[HEADER_SIZE - 1] = '\n';
}

static bool write_elements(const struct array *array, const struct box *box, struct blob *file,
                           size_t offset, struct error *error)
{
    struct array from, to = {0};
    if (!array_read(array, box, &from, error))
        return false;
    bool ok = (array_fills_box(&from, array, box) ||
               FAIL(error, ERROR_CONFLICT,
                    "the frames differ in shape or type, so they make no single array")) &&
              array_describe(&to, stored_element(array), array->rank, box->count, error);
    if (ok) {
        from.appearance.scale = array->appearance.scale;
        from.appearance.offset = array->appearance.offset;
        to.data = file->data + offset;
        array_copy_elements(&to, &from);
    }
    array_release(&from);
    return ok;
}

static struct blob *encode_box(const struct array *array, const struct box *box, bool has_header,
                               struct error *error)
{
    size_t start = has_header ? HEADER_SIZE : 0, size = element_bytes(stored_element(array));
    for (int i = 0; i < array->rank; i++)
        size *= (size_t)box->count[i];
    struct blob *file = blob_create(start + size, error);
    if (!file || !write_elements(array, box, file, start, error)) {
        blob_unref(file);
        return NULL;
    }
    if (has_header)
        write_header(array, file->data);
    return file;
}

/* How many indices of each axis a part takes: all of the last axes, and one of the first. */
static struct box largest_part(const struct array *array)
{
    struct box box = {0};
    int64_t room = NPY_PART_BYTES / element_bytes(stored_element(array));
    for (int i = array->rank - 1; i >= 0; i--) {
        box.count[i] = MIN(array->axes[i].size, room);
        room = MAX(room / array->axes[i].size, 1);
    }
    return box;
}

int64_t npy_part_count(const struct array *array)
{
    struct box box = largest_part(array);
    int64_t count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= howmany(array->axes[i].size, box.count[i]);
    return count;
}

struct blob *npy_encode_part(const struct array *array, int64_t part, struct error *error)
{
    struct box box = largest_part(array);
    int64_t rest = part;
    for (int i = array->rank - 1; i >= 0; i--) {
        int64_t size = array->axes[i].size, steps = howmany(size, box.count[i]);
        box.start[i] = rest % steps * box.count[i];
        box.count[i] = MIN(box.count[i], size - box.start[i]);
        rest /= steps;
    }
    return encode_box(array, &box, part == 0, error);
}

struct blob *npy_encode(const struct array *array, struct error *error)
{
    struct box box = array_whole_box(array);
    return encode_box(array, &box, true, error);
}
