/* How a recording says where the pixels of a camera's frame lie among its bytes. */
#pragma once

#include <jansson.h>

#include "data/array.h"

/* NULL if there is no packing. */
json_t *packing_write(const struct packing *packing);

/* Accepts NULL for `json`. It refuses a packing that reaches outside the array, which is resident.
 */
bool packing_read(struct array *array, const json_t *json, struct error *error);
