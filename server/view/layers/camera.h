/* The orbit camera that a stream's geometry shares. It knows nothing of the data: that is scaled
 * to a sphere of radius 1 on the device, so no bounds have to come back to the host. */
#pragma once

#include "base/param.h"
#include "kernels/cloud.h"

enum { CAMERA_YAW, CAMERA_PITCH, CAMERA_DISTANCE, CAMERA_PAN, CAMERA_UP, CAMERA_PARAM_COUNT };

extern const struct param orbit_params[CAMERA_PARAM_COUNT];

/* `values` are in the order of orbit_params, and the size is the picture's. */
struct camera orbit_place(const struct value *values, int width, int height);
