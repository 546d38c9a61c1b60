/* What a frame brings to lie over its picture. The display paints the mask. Boxes, marks and
 * captions go to the page as annotations, so that they stay sharp. For the render thread. */
#pragma once

#include "data/annotations.h"
#include "data/frame.h"
#include "view/display.h"

/* What the slicer made of a frame. Any member may be NULL. */
struct sliced_frame {
    const struct frame *frame;
    const struct image *picture;
    struct image *labels;
};

/* All zeros has none. */
struct overlays {
    unsigned kinds; /* changes when the stream brings a kind of overlay for the first time */
    /* Private. */
    struct frame_overlays *current, *pinned;
};

/* Takes the overlays of the frame on show, and queues copying its boxes and marks to the host. Its
 * labels are borrowed until the next call. */
bool overlays_take(struct overlays *overlays, struct gpu *gpu, struct sliced_frame sliced,
                   struct error *error);

/* Keeps those of the frame on show for comparisons, and lets them go. */
bool overlays_pin(struct overlays *overlays, struct error *error);
void overlays_unpin(struct overlays *overlays);

/* In a copy of display_params, lists those of the kinds that the stream has brought. They stay
 * listed, so that controls do not come and go with a frame that has no boxes. */
void overlays_fit_params(const struct overlays *overlays, const struct value *values,
                         struct param *params);

/* Sets the job's masks. */
void overlays_add_masks(const struct overlays *overlays, struct display_job *job);

/* After gpu_wait(): adds what the page draws over the picture of this job. */
void overlays_annotate(struct overlays *overlays, const struct display_job *job,
                       struct annotations *annotations);

/* Adds "overlays" to a `stats` message, if some could not be placed. */
void overlays_report(const struct overlays *overlays, json_t *stats);

/* Moves the pinned mask off the GPU. See image_park(). */
bool overlays_park(struct overlays *overlays, struct error *error);

void overlays_release(struct overlays *overlays);
