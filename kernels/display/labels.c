#include "kernels/display/labels.h"

enum label_state { LABEL_PRESENT, LABEL_MISSING, LABEL_NOT_FINITE };

/* Floats are rounded. Negative labels are in two's complement. */
INLINE enum label_state load_label(const struct operand *from, int x, int y, int channel,
                                   unsigned long long *label)
{
    enum element element = from->raster.element;
    const unsigned char *at = raster_address(&from->raster, x, y, channel);
    double value = element_value(at, element, false);
    bool is_64_bits = element == ELEMENT_I64 || element == ELEMENT_U64, fits = fabs(value) < 9e18;
    *label = is_64_bits ? element_bits(at, 8, false) : (unsigned long long)llrint(fits ? value : 0);
    return operand_lacks(from, value) ? LABEL_MISSING
           : is_64_bits || fits       ? LABEL_PRESENT
                                      : LABEL_NOT_FINITE;
}

INLINE void labels(const struct labels_args *args, int x, int y)
{
    const struct raster *raster = &args->from.raster;
    unsigned pixels[SPAN] = {0};
    if (target_has_data(&args->target, x, y)) {
        int row = centre_of(args->y, y - args->y.first, raster->height);
        for (int i = 0; i < SPAN; i++) {
            int inside = clamp_int(x + i, args->target.data.left, args->target.data.right - 1);
            int column = centre_of(args->x, inside - args->x.first, raster->width);
            unsigned long long label;
            enum label_state state = load_label(&args->from, column, row, args->channel, &label);
            pixels[i] = state == LABEL_PRESENT   ? label_colour(label)
                        : state == LABEL_MISSING ? target_missing_colour(&args->target, x + i, y)
                                                 : COLOUR_NOT_FINITE;
        }
    }
    target_store(&args->target, x, y, pixels);
}

SPAN_KERNEL(labels, struct labels_args)

INLINE void sample_labels(const struct sample_labels_args *args, int index, int y)
{
    (void)y;
    const struct raster *raster = &args->from.raster;
    struct spot at = survey_spot(raster->width, raster->height, index, LABEL_SAMPLES);
    unsigned long long label;
    bool is_present = load_label(&args->from, at.x, at.y, args->channel, &label) == LABEL_PRESENT;
    args->labels[index] = is_present ? label : 0;
}

PIXEL_KERNEL(sample_labels, struct sample_labels_args)
