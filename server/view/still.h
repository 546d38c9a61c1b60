/* A display job frozen as it is now, to be painted a band at a time while its stream goes on. For
 * the render thread. */
#pragma once

#include "view/display.h"

struct still;

/* It shares the job's images, and copies the rest. Its automatic range goes on from that of `live`,
 * which may be NULL. Call this between turns. */
struct still *still_create(struct gpu *gpu, const struct display *live,
                           const struct display_job *job, struct error *error);

/* Queues those rows of the picture. The image is rgba8, and is good until the next call. */
struct image *still_paint(struct still *still, int first_row, int row_count, struct error *error);

/* Accepts NULL. */
void still_destroy(struct still *still);
