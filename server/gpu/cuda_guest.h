/* Farglass is a guest on a GPU that some job needs. These checks keep it off a GPU where its
 * context would harm that job. They fail with ERROR_CONFLICT or ERROR_OUT_OF_MEMORY. */
#pragma once

#include "gpu/cuda_api.h"

/* Before the context is made: whether the GPU allows several contexts, and has room for ours. */
bool cuda_may_enter(CUdevice device, const struct gpu_info *info, struct error *error);

/* With the context current: whether there is room left for frames. This is the only check of memory
 * on a machine without NVML. */
bool cuda_may_stay(struct error *error);
