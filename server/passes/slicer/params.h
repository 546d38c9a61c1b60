/* The slicer's parameters. All are declared at the start, and those that do not suit the array are
 * hidden. */
#pragma once

#include "base/param.h"
#include "passes/slicer/slicing.h"

extern const char *const plane_names[], *const yuv_matrix_names[], *const yuv_range_names[];

bool slicer_params_declare(struct param_list *list, struct error *error);

/* Gives `array` the layout that is to be used, and reads what else has been set. */
bool slicer_params_read(const struct value *values, struct array *array, struct choices *choices,
                        struct error *error);

/* `source` is the array as it came, and `array` has the layout in use. */
void slicer_params_fit(struct param *params, const struct array *source, const struct array *array,
                       const struct slicing *slicing);

/* After that. A volume has all of its depth, and one index along each other axis but the channels.
 */
void slicer_params_fit_volume(struct param *params, bool starts_as_volume, bool is_volume);
