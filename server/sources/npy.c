/* NumPy's .npy, versions 1 to 3. */
#include <ctype.h>

#include "base/memory.h"
#include "sources/npy.h"

enum { MOST_HEADER_BYTES = 1 << 20 };

static const char *const element_codes[ELEMENT_COUNT] = {
    [ELEMENT_U8] = "u1",      [ELEMENT_U16] = "u2",   [ELEMENT_U32] = "u4",
    [ELEMENT_U64] = "u8",     [ELEMENT_I8] = "i1",    [ELEMENT_I16] = "i2",
    [ELEMENT_I32] = "i4",     [ELEMENT_I64] = "i8",   [ELEMENT_F16] = "f2",
    [ELEMENT_F32] = "f4",     [ELEMENT_F64] = "f8",   [ELEMENT_BOOL] = "b1",
    [ELEMENT_C64] = "c8",     [ELEMENT_C128] = "c16", [ELEMENT_BF16] = "V2",
    [ELEMENT_F8_E5M2] = "f1", /* as ml_dtypes, and so JAX, saves them */
};

/* The header is a Python dictionary. Returns where a key's value starts, or "". */
static const char *find_value(const char *header, const char *key)
{
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": \t") : "";
}

static bool parse_type(const char *type, enum element *element, struct error *error)
{
    type += strspn(type, "<>|=");
    size_t length = strcspn(type, "'\"");
    for (*element = 0; *element < ELEMENT_COUNT; ++*element) {
        const char *code = element_codes[*element];
        if (code && strlen(code) == length && strncmp(type, code, length) == 0)
            return true;
    }
    if (*type == '[')
        return FAIL(error, ERROR_BAD_FILE, "a structured array: save one field, or stack them");
    if (text_starts_with(type, "V1'"))
        return FAIL(error, ERROR_BAD_FILE,
                    "an .npy does not say which 8-bit float it holds: save it as float16");
    return FAIL(error, ERROR_BAD_FILE,
                "the dtype is '%.*s'%s; bool, integers, floats of up to 64 bits and their complex "
                "numbers are accepted",
                (int)MIN(length, 32), type, *type == 'O' ? " (pickled objects)" : "");
}

static bool parse_shape(const char *shape, enum element element, struct array *array,
                        struct error *error)
{
    if (*shape != '(')
        return FAIL(error, ERROR_BAD_FILE, "the .npy header has no shape");
    int64_t sizes[ARRAY_MAX_AXES];
    int rank = 0, shown = (int)MIN(strcspn(shape, ")") + 1, 128);
    char *text = (char *)shape + 1;
    for (; *(text += strspn(text, "L, ")) != ')'; rank++) { /* Python 2 wrote 3L */
        if (!isdigit((unsigned char)*text))
            return FAIL(error, ERROR_BAD_FILE, "the shape %.*s is malformed", shown, shape);
        sizes[MIN(rank, ARRAY_MAX_AXES - 1)] = strtoll(text, &text, 10);
    }
    if (rank == 0)
        return FAIL(error, ERROR_BAD_FILE, "it holds a single number, which is no image or curve");
    if (array_describe(array, element, rank, sizes, error))
        return true;
    error_prefix(error, "shape %.*s", shown, shape);
    return false;
}

static bool parse_header(const char *header, struct array *array, struct error *error)
{
    const char *type = find_value(header, "descr");
    enum element element;
    if (!parse_type(type, &element, error) ||
        !parse_shape(find_value(header, "shape"), element, array, error))
        return false;
    array->is_swapped = *type == '>';
    int64_t stride = element_bytes(element);
    bool is_fortran = *find_value(header, "fortran_order") == 'T';
    for (int i = 0; is_fortran && i < array->rank; i++) {
        array->axes[i].stride = stride;
        stride *= array->axes[i].size;
    }
    return true;
}

bool npy_read_header(struct input *input, struct array *array, uint64_t *offset,
                     struct error *error)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8 };
    uint8_t start[LENGTH_AT + 4];
    if (!input_read(input, 0, sizeof start, start, error))
        return false;
    int version = start[VERSION_AT], length_bytes = version == 1 ? 2 : 4;
    if (memcmp(start, "\x93NUMPY", VERSION_AT) != 0)
        return FAIL(error, ERROR_BAD_FILE, "not a .npy file");
    if (version < 1 || version > 3)
        return FAIL(error, ERROR_BAD_FILE, ".npy version %d; 1 to 3 are read", version);
    size_t length = element_bits(start + LENGTH_AT, length_bytes, false);
    if (length > MOST_HEADER_BYTES)
        return FAIL(error, ERROR_BAD_FILE, "the .npy header's length is wrong: %zu", length);
    *offset = LENGTH_AT + length_bytes + length;
    char *header = memory_zeroed(length + 1, 1);
    bool ok = input_read(input, *offset - length, length, header, error) &&
              parse_header(header, array, error);
    free(header);
    return ok;
}

bool decode_npy(struct input *input, UNUSED const char *name, struct decoded *out,
                struct error *error)
{
    uint64_t offset;
    if (!npy_read_header(input, &out->array, &offset, error))
        return false;
    if (out->array.element == ELEMENT_BF16)
        strcpy(out->notice, "its dtype is two bytes with no name, which are read as bfloat16");
    return stored_array_attach(&out->array, input, offset, error);
}
