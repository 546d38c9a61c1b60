#include "data/missing.h"

#include <stdlib.h>

static bool read_number(const char *text, long double *number)
{
    char *end;
    *number = strtold(text, &end);
    return end != text && end[strspn(end, " \t")] == 0;
}

bool missing_check(const char *text, struct error *error)
{
    long double number;
    return !text[0] || read_number(text, &number) ||
           FAIL(error, ERROR_BAD_PARAM, "\"%s\" is no number, such as -9999 or nan", text);
}

/* The nearest value, so that the -3.4028235e38 which people type finds the least float. */
static bool encode_float(double number, enum element element, uint64_t *bits)
{
    unsigned single = float_bits((float)number);
    if (element == ELEMENT_F64) {
        memcpy(bits, &number, sizeof *bits);
    } else if (element == ELEMENT_F32) {
        *bits = single;
    } else if (element == ELEMENT_F16) {
        *bits = float_to_half((float)number);
    } else if (element == ELEMENT_BF16) {
        *bits = (single + 0x7fff + (single >> 16 & 1)) >> 16;
    } else {
        for (*bits = 0; *bits <= UINT8_MAX; ++*bits)
            if (element_decode(*bits, element) == number)
                return true;
        return false;
    }
    return true;
}

struct missing missing_parse(const struct array *array, const char *text)
{
    enum element element = element_part(array->element);
    double scale = array->appearance.scale, offset = array->appearance.offset;
    bool has_scale = array_has_scale(array), is_integer = element_is_integer(element);
    long double number;
    if (!read_number(text, &number))
        return (struct missing){0};
    if (has_scale)
        number = is_integer ? roundl((number - offset) / scale) : (number - offset) / scale;
    struct missing missing = {.exists = true};
    if (is_integer ? !element_encode_integer(element, number, &missing.bits)
                   : !encode_float((double)number, element, &missing.bits))
        return (struct missing){0};
    missing.value = element_decode(missing.bits, element);
    if (has_scale)
        missing.value = scale * missing.value + offset;
    return missing;
}
