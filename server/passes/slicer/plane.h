/* Makes the picture that a slicing asks for, in the array's own type. A plane is an array of rows,
 * columns and channels. */
#pragma once

#include "gpu/image.h"
#include "passes/slicer/slicing.h"

enum { PLANE_ROWS, PLANE_COLUMNS, PLANE_CHANNELS, PLANE_RANK };

/* Memory for projections on the device. */
struct device_scratch {
    struct gpu_buffer buffers[3]; /* two for results, in turn, and one for pieces */
};

void device_scratch_free(struct device_scratch *scratch, struct gpu *gpu);

/* Reserves `*slot`, and queues filling it from an array on the device. Where the picture lies in
 * the array as it is, the image only borrows that memory. */
bool plane_from_device(struct gpu *gpu, const struct array *array, const struct slicing *slicing,
                       struct device_scratch *scratch, struct image **slot, struct error *error);

/* Gives a small sample of the first tile of an array on the device, as a plane on the host. It
 * waits for the GPU. */
bool plane_sample_device(struct gpu *gpu, const struct array *array, const struct slicing *slicing,
                         struct array *sample, struct error *error);

/* `reduced` is on the host, and has one entry along each axis that is sliced or projected. The
 * plane shares its memory if it can. Any thread may call this. */
bool plane_from_host(const struct array *reduced, const struct slicing *slicing,
                     struct array *plane, struct error *error);

/* Reserves `*slot`, and queues filling it from a plane on the host. */
bool plane_upload(struct gpu *gpu, const struct array *plane, struct image **slot,
                  struct error *error);
