#include "kernels/display/labels.h"

#include "kernels/atomic.h"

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

INLINE unsigned long long read_shared(const unsigned long long *place)
{
#ifdef __CUDACC__
    return *place; /* perhaps from this multiprocessor's cache */
#else
    return __atomic_load_n(place, __ATOMIC_RELAXED);
#endif
}

/* Returns what the place held before. */
INLINE unsigned long long raise_to(unsigned long long *place, unsigned long long entry)
{
#ifdef __CUDACC__
    unsigned long long before = __ldcg(place);
    return before < entry ? atomicMax(place, entry) : before;
#else
    unsigned long long before = read_shared(place);
    while (before < entry && !__atomic_compare_exchange_n(place, &before, entry, true,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return before;
#endif
}

/* An insertion sort that many threads run at once. Each place keeps the greater of two entries, and
 * passes the other on. Places only rise, so one that is seen above `entry` can be skipped even if
 * the reading is stale. The result does not depend on the order of the threads. */
INLINE void insert_entry(unsigned long long *entries, unsigned long long entry)
{
    int place = 0;
    for (int end = LOWEST_LABEL_COUNT; place < end;) {
        int middle = (place + end) / 2;
        unsigned long long seen = read_shared(&entries[middle]);
        if (seen == entry)
            return;
        if (seen > entry)
            place = middle + 1;
        else
            end = middle;
    }
    for (; place < LOWEST_LABEL_COUNT && entry; place++) {
        unsigned long long before = raise_to(&entries[place], entry);
        if (before == entry)
            return;
        entry = before < entry ? before : entry;
    }
}

INLINE void find_labels(const struct find_labels_args *args, int x, int y)
{
    /* A prime factor shuffles the rows. Labels that fall from row to row would each be inserted. */
    int row = (int)(y * 2654435761ull % (unsigned)args->from.raster.height);
    struct label last = {0, LABEL_MISSING};
    for (int i = x; i < x + SPAN && i < args->from.raster.width; i++) {
        struct label label = load_label(&args->from, i, row, args->channel);
        if (label.state != LABEL_PRESENT || labels_equal(label, last))
            continue;
        if (label_entry(label.bits))
            insert_entry(args->lowest->entries, label_entry(label.bits));
        else
            atomic_set_flag(&args->lowest->has_greatest);
        last = label;
    }
}

SPAN_KERNEL(find_labels, struct find_labels_args)
