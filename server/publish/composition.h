/* All that a program has on show: its last picture, and the last version of each layer. A stream's
 * frames are composed from these, so what has not changed is the same item as in the frame before.
 */
#pragma once

#include "publish/published_frame.h"

/* All zeros is an empty one. For one thread at a time. */
struct composition {
    struct published_frame *members;
    int count;
    int64_t step; /* of the latest call */
    double time;
};

/* Takes over a frame that has been opened, even if it fails, and leaves `*published` zeroed. */
bool composition_update(struct composition *composition, struct published_frame *published,
                        struct error *error);

/* Whether it has layers that a picture with no depth keeps from being drawn. */
bool composition_hides_layers(const struct composition *composition);

/* The caller owns it. */
struct frame *composition_frame(const struct composition *composition);

/* As bytes that only this build reads. No region may be on a GPU. */
struct blob *composition_pack(const struct composition *composition, struct error *error);

/* The frame that was packed. Its arrays lie in `packed`, and have references of their own to it. */
struct frame *composition_unpack(struct blob *packed, struct error *error);

void composition_clear(struct composition *composition);
