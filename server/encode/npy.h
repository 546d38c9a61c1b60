/* NumPy's .npy, in C order. It holds an array's true values in their own type: as float32 where
 * NumPy lacks that type, and as float64 where the array has a scale. Any thread may call these,
 * with an array that is on the host or unread. */
#pragma once

#include "base/blob.h"

struct array;

enum { NPY_PART_BYTES = 16 << 20 };

/* Of the whole file, in bytes. */
uint64_t npy_size(const struct array *array);

/* The file is these parts, one after another, so that a large one need never be in memory whole. */
int64_t npy_part_count(const struct array *array);
struct blob *npy_encode_part(const struct array *array, int64_t part, struct error *error);

struct blob *npy_encode(const struct array *array, struct error *error);
