#include "data/array.h"

#include <inttypes.h>

#include "base/memory.h"

/* Far above any disk, and low enough that no sum of offsets overflows. */
#define ARRAY_MAX_BYTES 0x1p56

static void renew_version(struct array *array)
{
    static atomic_uint_fast64_t last_version;
    array->version = ++last_version;
}

bool array_describe(struct array *array, enum element element, int rank, const int64_t *sizes,
                    struct error *error)
{
    *array = (struct array){0};
    if (rank < 0 || rank > ARRAY_MAX_AXES)
        return FAIL(error, ERROR_LIMIT, "an array has at most %d axes, not %d", ARRAY_MAX_AXES,
                    rank);
    int64_t stride = element_bytes(element);
    for (int i = rank - 1; i >= 0; i--) {
        if (sizes[i] < 1)
            return FAIL(error, ERROR_BAD_FILE,
                        "the array is empty: axis %d has %" PRId64 " entries", i, sizes[i]);
        if (sizes[i] > ARRAY_MAX_AXIS_SIZE || (double)stride * (double)sizes[i] > ARRAY_MAX_BYTES)
            return FAIL(error, ERROR_LIMIT,
                        "the array is past the limit of %d entries an axis and 2^56 bytes",
                        ARRAY_MAX_AXIS_SIZE);
        array->axes[i] = (struct axis){.size = sizes[i], .stride = stride};
        stride *= sizes[i];
    }
    array->element = element;
    array->rank = rank;
    renew_version(array);
    return true;
}

bool array_create(struct array *array, enum element element, int rank, const int64_t *sizes,
                  struct error *error)
{
    if (!array_describe(array, element, rank, sizes, error))
        return false;
    array->memory = blob_create(array_bytes(array), error);
    array->data = array->memory ? array->memory->data : NULL;
    return array->memory != NULL;
}

/* Sums are in double, which cannot overflow, and is exact for every size that can pass. */
static bool check_bounds(const struct array *array, size_t offset, size_t size, struct error *error)
{
    double first = (double)offset, end = first + element_bytes(array->element);
    for (int i = 0; i < array->rank; i++) {
        double reach = (double)(array->axes[i].size - 1) * (double)array->axes[i].stride;
        *(reach < 0 ? &first : &end) += reach;
    }
    return (first >= 0 && end <= (double)size) ||
           FAIL(error, ERROR_BAD_FILE, "the array spans bytes %.0f to %.0f, and %zu are there",
                first, end, size);
}

static bool check_for_device(const struct array *array, const uint8_t *data, struct error *error)
{
    uint64_t places = (uintptr_t)data;
    for (int i = 0; i < array->rank; i++)
        places |= (uint64_t)array->axes[i].stride;
    if (places % element_bytes(element_part(array->element)) != 0)
        return FAIL(error, ERROR_BAD_REQUEST, "the array's elements are not aligned");
    return !array->is_swapped ||
           FAIL(error, ERROR_BAD_REQUEST, "device memory cannot be big-endian");
}

bool array_attach(struct array *array, struct blob *memory, size_t offset, enum residence residence,
                  struct error *error)
{
    for (int i = 0; i < array->rank; i++)
        if (array->axes[i].size == 1) /* such a stride may be anything, and is never needed */
            array->axes[i].stride = 0;
    if (!check_bounds(array, offset, memory->size, error) ||
        (residence == ARRAY_ON_DEVICE && !check_for_device(array, memory->data + offset, error)))
        return false;
    array->residence = residence;
    array->memory = blob_ref(memory);
    array->data = memory->data + offset;
    return true;
}

void array_attach_reader(struct array *array, array_reader *read, void *context,
                         void (*release)(void *context))
{
    array->residence = ARRAY_UNREAD;
    array->read = read;
    array->memory = blob_wrap(context, 0, release, context);
}

struct array array_ref(const struct array *array)
{
    blob_ref(array->memory);
    blob_ref(array->appearance.palette);
    return *array;
}

void array_release(struct array *array)
{
    blob_unref(array->memory);
    blob_unref(array->appearance.palette);
    *array = (struct array){0};
}

int64_t array_count(const struct array *array)
{
    int64_t count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= array->axes[i].size;
    return count;
}

size_t array_bytes(const struct array *array)
{
    return (size_t)array_count(array) * element_bytes(array->element);
}

void array_crop(struct array *array, const struct box *box)
{
    for (int i = 0; i < array->rank; i++) {
        array->data += box->start[i] * array->axes[i].stride;
        array->axes[i].size = box->count[i];
    }
    renew_version(array);
}

void array_flip(struct array *array, int axis)
{
    struct axis *flipped = &array->axes[axis];
    array->data += (flipped->size - 1) * flipped->stride;
    flipped->stride = -flipped->stride;
    renew_version(array);
}

void array_swap_axes(struct array *array, int first, int second)
{
    struct axis held = array->axes[first];
    array->axes[first] = array->axes[second];
    array->axes[second] = held;
    renew_version(array);
}

struct box array_whole_box(const struct array *array)
{
    struct box box = {0};
    for (int i = 0; i < array->rank; i++)
        box.count[i] = array->axes[i].size;
    return box;
}

struct extent array_extent(const struct array *array)
{
    struct extent extent = {array->data, (size_t)element_bytes(array->element)};
    for (int i = 0; i < array->rank; i++) {
        int64_t reach = (array->axes[i].size - 1) * array->axes[i].stride;
        extent.first += MIN(reach, 0);
        extent.size += (size_t)llabs(reach);
    }
    return extent;
}

void appearance_take_own(struct appearance *appearance, const struct appearance *frame)
{
    if (frame->palette) {
        blob_unref(appearance->palette);
        appearance->palette = blob_ref(frame->palette);
    }
    if (frame->missing[0])
        strcpy(appearance->missing, frame->missing);
    if (frame->file[0])
        strcpy(appearance->file, frame->file);
}

bool array_read(const struct array *array, const struct box *box, struct array *part,
                struct error *error)
{
    if (array->residence != ARRAY_UNREAD) {
        *part = array_ref(array);
        array_crop(part, box);
        return true;
    }
    *part = (struct array){0};
    if (array->read(array->memory->data, box, part, error))
        return true;
    array_release(part);
    return false;
}

bool array_fills_box(const struct array *part, const struct array *whole, const struct box *box)
{
    if (part->rank != whole->rank || part->element != whole->element)
        return false;
    for (int i = 0; i < part->rank; i++)
        if (part->axes[i].size != box->count[i])
            return false;
    return true;
}

const char *element_name(enum element element)
{
    static const char *const names[ELEMENT_COUNT] = {
        [ELEMENT_U8] = "uint8",
        [ELEMENT_U16] = "uint16",
        [ELEMENT_U32] = "uint32",
        [ELEMENT_U64] = "uint64",
        [ELEMENT_I8] = "int8",
        [ELEMENT_I16] = "int16",
        [ELEMENT_I32] = "int32",
        [ELEMENT_I64] = "int64",
        [ELEMENT_F16] = "float16",
        [ELEMENT_BF16] = "bfloat16",
        [ELEMENT_F32] = "float32",
        [ELEMENT_F64] = "float64",
        [ELEMENT_BOOL] = "bool",
        [ELEMENT_C64] = "complex64",
        [ELEMENT_C128] = "complex128",
        [ELEMENT_F8_E4M3FN] = "float8_e4m3fn",
        [ELEMENT_F8_E5M2] = "float8_e5m2",
        [ELEMENT_F8_E4M3FNUZ] = "float8_e4m3fnuz",
        [ELEMENT_F8_E5M2FNUZ] = "float8_e5m2fnuz",
        [ELEMENT_F8_E8M0] = "float8_e8m0fnu",
    };
    return names[element];
}

bool element_encode_integer(enum element element, long double number, uint64_t *bits)
{
    int width = element == ELEMENT_BOOL ? 1 : 8 * element_bytes(element);
    long double count = ldexpl(1, width),
                least = element_is_signed_integer(element) ? -count / 2 : 0;
    if (number != truncl(number) || number < least || number >= least + count)
        return false;
    *bits = (uint64_t)(number < 0 ? number + count : number);
    return true;
}
