#include "passes/slicer/colours.h"

#include "base/memory.h"
#include "passes/slicer/plane.h"

enum {
    SAMPLE_SIDE = 128,
    /* No photograph has one colour this many times weaker than another at its brightest. */
    GREATEST_IMBALANCE = 8,
};

bool colours_need_guess(const struct array *array, const struct slicing *slicing)
{
    const struct appearance *appearance = &array->appearance;
    int axis = slicing_find_role(slicing, ROLE_CHANNELS);
    int size = axis < 0 ? 1 : slicing->slice.axes[axis].size;
    if (appearance->alpha >= ALPHA_STRAIGHT || appearance->channels[0].name[0])
        return false;
    if (appearance->is_rgb || appearance->is_bgr)
        return size == 4 && appearance->alpha == ALPHA_UNKNOWN;
    return size == 4 || (size == 3 && array->element != ELEMENT_U8 && !appearance->has_range);
}

struct limits_of_channels {
    double least[4], most[4];
};

static struct limits_of_channels find_limits(const struct array *plane, struct missing missing)
{
    struct limits_of_channels limits = {{INFINITY, INFINITY, INFINITY, INFINITY},
                                        {-INFINITY, -INFINITY, -INFINITY, -INFINITY}};
    const struct axis *rows = &plane->axes[PLANE_ROWS], *columns = &plane->axes[PLANE_COLUMNS];
    const struct axis *channels = &plane->axes[PLANE_CHANNELS];
    for (int64_t y = 0; y < rows->size; y += howmany(rows->size, SAMPLE_SIDE)) {
        for (int64_t x = 0; x < columns->size; x += howmany(columns->size, SAMPLE_SIDE)) {
            const uint8_t *pixel = plane->data + y * rows->stride + x * columns->stride;
            for (int c = 0; c < channels->size; c++) {
                double value = element_value(pixel + c * channels->stride, plane->element, false);
                if (!isfinite(value) || (missing.exists && value == missing.value))
                    continue;
                limits.least[c] = value < limits.least[c] ? value : limits.least[c];
                limits.most[c] = value > limits.most[c] ? value : limits.most[c];
            }
        }
    }
    return limits;
}

/* Pictures run to 1 or to 255, and some have next to no blue. Counts from detectors run higher. */
static enum colour_guess guess_three(const double *most)
{
    double brightest = fmax(fmax(most[0], most[1]), most[2]), dimmest = brightest;
    for (int c = 0; c < 3; c++)
        dimmest = most[c] > 0 ? fmin(dimmest, most[c]) : dimmest;
    return brightest > 2 * UINT8_MAX && brightest > GREATEST_IMBALANCE * dimmest ? GUESS_DATA
                                                                                 : GUESS_RGB;
}

/* Alpha lies between 0 and the type's white, and somewhere it is at least half of that. Bytes are
 * nearly always pictures, so there a faint one counts too, and one that is all 0 is padding. */
static enum colour_guess guess_four(const struct limits_of_channels *limits, enum element element)
{
    double least = limits->least[3], most = limits->most[3];
    if (element == ELEMENT_U8)
        return most > 0 ? GUESS_RGBA : GUESS_RGB;
    if (least == UINT8_MAX && most == UINT8_MAX)
        return GUESS_RGB;
    double white = element == ELEMENT_U16 ? UINT16_MAX : 1;
    bool can_be_alpha = element == ELEMENT_U16 || !element_is_integer(element);
    double darkest = fmin(fmin(limits->least[0], limits->least[1]), limits->least[2]);
    double slack = white / 100; /* for a renderer's rounding */
    return can_be_alpha && fmin(least, darkest) >= -slack && most <= white + slack &&
                   most >= white / 2
               ? GUESS_RGBA
               : GUESS_DATA;
}

enum colour_guess colours_guess(const struct array *plane, struct missing missing)
{
    struct limits_of_channels limits = find_limits(plane, missing);
    int channels = (int)plane->axes[PLANE_CHANNELS].size;
    bool is_blank = true;
    for (int c = 0; c < channels; c++)
        is_blank &= limits.least[c] >= 0 && limits.most[c] <= 0;
    return is_blank        ? GUESS_NOTHING
           : channels == 3 ? guess_three(limits.most)
                           : guess_four(&limits, plane->element);
}
