#include "kernels/display/mask.h"

/* A painted colour is opaque, so this is none. */
enum { COLOUR_CLEAR = 0 };

INLINE unsigned class_colour(const struct mask_args *args, struct label label)
{
    bool is_hidden = label.state != LABEL_PRESENT || (label.bits == 0 && !args->paints_zero);
    for (int i = 0; i < args->hidden.count && !is_hidden; i++)
        is_hidden = (long long)label.bits >= args->hidden.spans[i].first &&
                    (long long)label.bits <= args->hidden.spans[i].last;
    return is_hidden ? (unsigned)COLOUR_CLEAR : label_colour(label.bits);
}

INLINE int mask_column(const struct mask_args *args, int x)
{
    return centre_of(args->x, x - args->x.first, args->from.raster.width);
}

INLINE int mask_row(const struct mask_args *args, int y)
{
    return centre_of(args->y, y - args->y.first, args->from.raster.height);
}

INLINE bool meets_other_class(const struct mask_args *args, struct label label, struct spot at,
                              int column, int row)
{
    return !labels_equal(label, load_label(&args->from, column, row, 0)) &&
           column / args->tile_width == at.x / args->tile_width &&
           row / args->tile_height == at.y / args->tile_height;
}

/* `at` is the place in the mask of the picture's pixel. */
INLINE bool is_on_outline(const struct mask_args *args, struct label label, struct spot at, int x,
                          int y)
{
    int reach = args->outline;
    return meets_other_class(args, label, at, mask_column(args, x - reach), at.y) ||
           meets_other_class(args, label, at, mask_column(args, x + reach), at.y) ||
           meets_other_class(args, label, at, at.x, mask_row(args, y - reach)) ||
           meets_other_class(args, label, at, at.x, mask_row(args, y + reach));
}

/* Red and blue share one multiplication. */
INLINE unsigned blend(unsigned under, unsigned over, unsigned weight)
{
    unsigned rest = MASK_SOLID - weight;
    unsigned red_blue = (under & 0xff00ff) * rest + (over & 0xff00ff) * weight + 0x800080;
    unsigned green = (under & 0xff00) * rest + (over & 0xff00) * weight + 0x8000;
    return COLOUR_OPAQUE | (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

/* Returns whether any of the span is to be painted. Neighbours mostly share their label, so its
 * colour is worked out only where it changes. */
INLINE bool find_colours(const struct mask_args *args, int x, int y, unsigned *colours)
{
    struct label last = {0, LABEL_MISSING};
    unsigned colour = COLOUR_CLEAR, any = COLOUR_CLEAR;
    struct spot at = {0, mask_row(args, y)};
    for (int i = 0; i < SPAN; i++) {
        at.x = mask_column(args, x + i);
        struct label label = load_label(&args->from, at.x, at.y, 0);
        if (!labels_equal(label, last))
            colour = class_colour(args, label);
        last = label;
        bool is_painted = colour && (!args->outline || is_on_outline(args, label, at, x + i, y));
        any |= colours[i] = is_painted ? colour : (unsigned)COLOUR_CLEAR;
    }
    return any != COLOUR_CLEAR;
}

INLINE void mask(const struct mask_args *args, int x, int y)
{
    unsigned colours[SPAN], pixels[SPAN];
    if (!target_has_data(&args->target, x, y) || !find_colours(args, x, y, colours))
        return;
    picture_load_span(&args->target.picture, x, y, SPAN, pixels);
    for (int i = 0; i < SPAN; i++)
        pixels[i] = colours[i] ? blend(pixels[i], colours[i], args->weight) : pixels[i];
    target_store(&args->target, x, y, pixels);
}

SPAN_KERNEL(mask, struct mask_args)
