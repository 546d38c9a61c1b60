/* What .npz needs of .npy. */
#pragma once

#include "sources/decoder.h"

/* Describes the array, and tells where its elements start. */
bool npy_read_header(struct input *input, struct array *array, uint64_t *offset,
                     struct error *error);
