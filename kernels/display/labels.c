#include "kernels/display/labels.h"

INLINE void labels(const struct labels_args *args, int x, int y)
{
    const struct raster *raster = &args->from.raster;
    unsigned pixels[SPAN] = {0};
    if (target_has_data(&args->target, x, y)) {
        int row = centre_of(args->y, y - args->y.first, raster->height);
        for (int i = 0; i < SPAN; i++) {
            int inside = clamp_int(x + i, args->target.data.left, args->target.data.right - 1);
            int column = centre_of(args->x, inside - args->x.first, raster->width);
            struct label label = load_label(&args->from, column, row, args->channel);
            pixels[i] = label.state == LABEL_PRESENT ? label_colour(label.bits)
                        : label.state == LABEL_MISSING
                            ? target_missing_colour(&args->target, x + i, y)
                            : COLOUR_NOT_FINITE;
        }
    }
    target_store(&args->target, x, y, pixels);
}

SPAN_KERNEL(labels, struct labels_args)

INLINE void keep_greatest(unsigned long long *slot, unsigned long long entry)
{
#ifdef __CUDACC__
    if (*slot < entry) /* a stale value only costs a needless atomic */
        atomicMax(slot, entry);
#else
    unsigned long long old = __atomic_load_n(slot, __ATOMIC_RELAXED);
    while (old < entry && !__atomic_compare_exchange_n(slot, &old, entry, true, __ATOMIC_RELAXED,
                                                       __ATOMIC_RELAXED))
        continue;
#endif
}

INLINE void find_labels(const struct find_labels_args *args, int x, int y)
{
    struct label last = {0, LABEL_MISSING};
    for (int i = x; i < x + SPAN && i < args->from.raster.width; i++) {
        struct label label = load_label(&args->from, i, y * args->row_step, args->channel);
        if (label.state == LABEL_PRESENT && !labels_equal(label, last))
            keep_greatest(&args->table[label_slot(label.bits)], label_table_entry(label.bits));
        last = label;
    }
}

SPAN_KERNEL(find_labels, struct find_labels_args)
