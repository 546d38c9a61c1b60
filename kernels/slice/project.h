/* Projects an array along one axis: its greatest, least or mean value. NaN and the element that
 * stands for no data are left out.
 *
 * The work is divided into items, which are numbered row by row over the kernel's grid. So that
 * memory is read in order, an item is one of two things:
 *
 *   across   a run of neighbouring results, for which one thread goes through the whole depth;
 *   along    one lane's share of a single result, where the depth itself lies in order in memory.
 */
#pragma once

#include "kernels/element.h"
#include "kernels/kernel.h"

enum {
    PROJECT_MAX_AXES = 8,
    /* How many lanes share a result. */
    GPU_LANES = 8,
    CPU_LANES = 1,
    /* The length of a run: in bytes for an extreme, and in elements for a mean. */
    GPU_RUN_BYTES = 16,
    CPU_RUN_BYTES = 512,
    GPU_MEAN_RUN = 1,
    CPU_MEAN_RUN = 128,
};

#ifdef __CUDACC__
enum { LANES = GPU_LANES, RUN_BYTES = GPU_RUN_BYTES, MEAN_RUN = GPU_MEAN_RUN };
#else
enum { LANES = CPU_LANES, RUN_BYTES = CPU_RUN_BYTES, MEAN_RUN = CPU_MEAN_RUN };
#endif

/* What a mean has added up so far. */
struct total {
    double sum, count;
};

struct kept_axis {
    int size;
    long long from_stride, to_stride;
};

/* Strides are in bytes. Elements are in this machine's byte order. */
struct project_args {
    const unsigned char *from;
    unsigned char *to;
    enum element element; /* not complex */
    int depth;
    long long depth_stride;
    /* The axes that are kept, the fastest first. There is at least one, and under 2^31 results. */
    int rank;
    struct kept_axis axes[PROJECT_MAX_AXES];

    bool is_along;
    int run; /* results to an item: 1 if along */
    int grid_width;
    long long items;
    bool has_missing;
    unsigned long long missing, missing_mask; /* its bits, and those of them that must match */

    /* For an extreme, whose type is the elements'. */
    bool is_least;
    bool is_aligned; /* every whole run is contiguous, and starts at a multiple of GPU_RUN_BYTES */
    bool continues;  /* `to` has the extremes of an earlier part of the depth */

    /* For a mean, which is a double if the elements are wide, and else a float. */
    struct total *totals; /* NULL, or one for each result, carried from one part to the next */
};

/* An extreme has a kernel for each width of element, in bits. */
extern const struct kernel extreme_8_kernel, extreme_16_kernel, extreme_32_kernel,
    extreme_64_kernel;
extern const struct kernel project_mean_kernel;

/* Finishes `count` means from the totals of the pieces of their depth. Its grid is one row. */
struct totals_args {
    const struct total *totals; /* `count` for each piece */
    int pieces, count;
    unsigned char *to;
    bool is_double;
};

extern const struct kernel mean_of_totals_kernel;

/* What a thread works on. */
struct project_item {
    const unsigned char *from;
    unsigned char *to;
    int count; /* of results. 0 for a thread past the last item, as all its fellow lanes are */
    int lane;
};

INLINE struct project_item project_item(const struct project_args *args, int x, int y)
{
    long long number = (long long)y * args->grid_width + x;
    struct project_item item = {args->from, args->to, 0, args->is_along ? x % LANES : 0};
    if (number >= args->items)
        return item;
    unsigned rest = (unsigned)(args->is_along ? number / LANES : number);
    for (int i = 0; i < args->rank; i++) {
        const struct kept_axis *axis = &args->axes[i];
        unsigned step = i == 0 ? args->run : 1, index = rest;
        if (i + 1 < args->rank) {
            unsigned steps = (axis->size + step - 1) / step;
            index = rest % steps;
            rest /= steps;
        }
        item.from += index * step * axis->from_stride;
        item.to += index * step * axis->to_stride;
        if (i == 0)
            item.count = clamp_int(axis->size - (int)(index * step), 1, args->run);
    }
    return item;
}

/* What the lane `distance` away holds. Every lane of a result calls it. */
#ifdef __CUDACC__
#define FROM_OTHER_LANE(value, distance) __shfl_xor_sync(~0u, value, distance)
#else
#define FROM_OTHER_LANE(value, distance) (value)
#endif
