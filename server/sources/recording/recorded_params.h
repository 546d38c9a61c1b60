/* Shows the values that a program's parameters had at a recorded frame, as parameters that cannot
 * be set. `values` is the "params" of the frame's line, and may be NULL. */
#pragma once

#include "base/param.h"

/* `labels` is its "param_labels", or NULL. */
void recorded_params_declare(struct param_list *params, const json_t *values, const json_t *labels);

/* Whether that would declare any that `params` lacks. */
bool recorded_params_lack(const struct param_list *params, const json_t *values);

/* Gives each its value, or hides it if the frame has none. */
void recorded_params_fit(struct param *params, int count, const json_t *values);
