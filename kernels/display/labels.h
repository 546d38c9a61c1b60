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

enum { LABEL_SAMPLES = 4096 };

/* Gives the labels of a scatter of pixels, for a legend. Where there is none it gives 0. */
struct sample_labels_args {
    struct operand from;
    int channel;
    unsigned long long *labels;
};

/* Its grid is LABEL_SAMPLES by 1. */
extern const struct kernel sample_labels_kernel;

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
