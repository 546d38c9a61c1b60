#include "sources/meshes/values.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "sources/meshes/mesh_builder.h"

/* Colours that a program computed overshoot 1 a little, while a picture in 0 to 255 that stays
 * under this would be black. */
#define BRIGHTEST_SHARE 4.0

bool mesh_number(struct scanner *scanner, const char *what, double *number, struct error *error)
{
    struct scanner start = *scanner;
    char word[WORD_SIZE], *end;
    if (scanner_word(scanner, word) && strlen(word) < WORD_SIZE - 1) {
        char *comma = strchr(word, ',');
        if (comma)
            *comma = '.';
        *number = strtod(word, &end);
        if (end > word && *end == '#' && end[-1] == '.')
            *number = NAN;
        else if (*end)
            return scanner_number(&start, what, number, error);
        return true;
    }
    return scanner_number(&start, what, number, error);
}

uint8_t mesh_colour_byte(double share)
{
    return isnan(share) ? MESH_PLAIN_GREY : (uint8_t)lround(255 * fmin(fmax(share, 0), 1));
}

static double value_at(const struct array *array, int64_t i)
{
    return element_value(array->data + i * element_bytes(array->element), array->element, false);
}

static double find_white(const struct array *colours, bool are_integers)
{
    double peak = 0;
    for (int64_t i = 0, count = array_count(colours); i < count; i++)
        if (isfinite(value_at(colours, i)))
            peak = MAX(peak, value_at(colours, i));
    return !are_integers && peak <= BRIGHTEST_SHARE ? 1 : peak <= 256 ? 255 : 65535;
}

bool mesh_colours_to_bytes(struct array *colours, bool are_integers, struct error *error)
{
    if (colours->element == ELEMENT_U8)
        return true;
    struct array bytes;
    if (!array_create(&bytes, ELEMENT_U8, 2, (int64_t[]){colours->axes[0].size, 3}, error))
        return false;
    double white = find_white(colours, are_integers);
    for (int64_t i = 0, count = array_count(colours); i < count; i++)
        bytes.memory->data[i] = mesh_colour_byte(value_at(colours, i) / white);
    array_release(colours);
    *colours = bytes;
    return true;
}

bool mesh_has_directions(const struct array *normals)
{
    for (int64_t i = 0, count = array_count(normals); i < count; i++)
        if (fabs(value_at(normals, i)) > 0)
            return true;
    return false;
}
