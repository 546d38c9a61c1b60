/* Shows each integer in a colour of its own. The picture takes the label under each pixel's centre,
 * straight from the data, so labels of any width stay apart and are never averaged. */
#pragma once

#include "kernels/display/convert.h"
#include "kernels/display/resample.h"
#include "kernels/display/target.h"

struct labels_args {
    struct target target;
    struct operand from;
    int channel;
    struct resample_axis x, y;
};

extern const struct kernel labels_kernel;

/* A legend has up to 256 classes. One more tells that there are others, and label 0 may be left
 * out.
 */
enum { LOWEST_LABEL_COUNT = 256 + 2 };

/* Starts as zeros. */
struct lowest_labels {
    unsigned long long
        entries[LOWEST_LABEL_COUNT]; /* the lowest label first; 0 is an empty place */
    int has_greatest; /* whether there is the label 2^63 - 1, whose entry would be 0 */
};

/* Finds the lowest labels of an image, over its pixels. */
struct find_labels_args {
    struct operand from;
    int channel;
    struct lowest_labels *lowest;
};

extern const struct kernel find_labels_kernel;

/* A lower label has a greater entry. The same function turns an entry back into its label. */
INLINE unsigned long long label_entry(unsigned long long label)
{
    return label ^ ~0ull >> 1;
}

enum label_state { LABEL_PRESENT, LABEL_MISSING, LABEL_NOT_FINITE };

struct label {
    unsigned long long bits; /* a negative label is in two's complement */
    enum label_state state;
};

INLINE bool labels_equal(struct label a, struct label b)
{
    return a.bits == b.bits && a.state == b.state;
}

/* Floats are rounded. */
INLINE struct label load_label(const struct operand *from, int x, int y, int channel)
{
    enum element element = from->raster.element;
    const unsigned char *at = raster_address(&from->raster, x, y, channel);
    bool is_64_bits = element == ELEMENT_I64 || element == ELEMENT_U64;
    struct label label = {is_64_bits ? element_bits(at, 8, false) : *at, LABEL_PRESENT};
    if ((is_64_bits || element == ELEMENT_U8) && !from->has_missing) /* as most masks are */
        return label;
    double value = element_value(at, element, false);
    bool fits = is_64_bits || fabs(value) < 9e18;
    if (!is_64_bits)
        label.bits = (unsigned long long)(long long)rint(fits ? value : 0);
    label.state = operand_lacks(from, value) ? LABEL_MISSING
                  : fits                     ? LABEL_PRESENT
                                             : LABEL_NOT_FINITE;
    return label;
}

/* Hue, saturation and value each step by an irrational share of their range from one label to the
 * next, so neighbours differ most and no colour comes back soon. Label 0 is black. */
INLINE unsigned label_colour(unsigned long long label)
{
    const float to_share = 1.0f / (1 << 24);
    float hue = (float)(label * 0x9e3779b97f4a7c15ull >> 40) * to_share;
    float saturation = 0.95f - 0.5f * (float)(label * 0xc13fa9a902a6328full >> 40) * to_share;
    float value = 1 - 0.35f * (float)(label * 0x6a09e667f3bcc909ull >> 40) * to_share;
    float rgb[3];
    for (int c = 0; c < 3; c++) {
        float turn = 6 * hue + (float)(5 - 2 * c);
        turn -= turn >= 6 ? 6 : 0;
        rgb[c] = value * (1 - saturation * clamp_float(lesser(turn, 4 - turn), 0, 1));
    }
    return label == 0 ? COLOUR_OPAQUE : pack_colour(rgb[0], rgb[1], rgb[2]);
}
