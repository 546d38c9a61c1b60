/* Copies a strided array into a region, in as few pieces as is worthwhile. The server's kernel
 * reads any strides, so the array is not put in order: a permuted tensor is one block, a crop is
 * rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "../publish_wire.h"

struct copy_axis {
    int64_t size, from_stride, to_stride;
};

struct copy_plan {
    const uint8_t *from; /* the lowest address */
    size_t to;           /* the offset in the region */
    size_t run;          /* bytes in one piece */
    size_t bytes;        /* in all of them */
    /* Where the pieces are. The first axis is the longest, and one call takes all of it. */
    struct copy_axis axes[WIRE_AXES];
};

enum copy_kind {
    COPY_ON_HOST,
    COPY_ON_GPU, /* where each call costs much */
    COPY_WITHOUT_GAPS,
};

/* Plans to put the array at `data` into a region at offset `to`, and changes the array's strides
 * and offset to what they will be there. */
struct copy_plan copy_plan(const void *data, struct wire_array *array, int element_bytes, size_t to,
                           enum copy_kind kind);

void copy_on_host(const struct copy_plan *plan, uint8_t *region);

/* Queues the copy of an array in device memory, to a region on its GPU or pinned on the host. */
bool copy_on_gpu(const struct copy_plan *plan, uint8_t *region, bool is_to_gpu, void *cuda_stream);
