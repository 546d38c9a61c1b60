/* A volume's transfer function: the colour and the extinction of each level of its range. */
#pragma once

#include "base/param.h"
#include "kernels/volume/march.h"

/* For the `check` of a text parameter that holds an opacity curve, such as "0.05,0 1,1". */
bool opacity_curve_check(const struct param *param, struct value *value, struct error *error);

/* Fills the running sums that struct marched_volume describes. `curve` has passed the check, and
 * `palette` is RGBA8 with red in the low byte. */
void transfer_fill(vec4 sums[TRANSFER_SIZE + 1], const char *curve, double density,
                   const unsigned palette[TRANSFER_SIZE]);
