/* What one call of a program has shown: a picture with all that belongs to it, or one layer. The
 * publisher is another program, so nothing that it says is believed until it has been checked
 * against the size of the memory. */
#pragma once

#include "data/frame.h"
#include "proto/publish_wire.h"

struct published_frame {
    struct wire_frame wire;
    struct blob *regions[WIRE_REGIONS]; /* each of the size that `wire` gives, or NULL for none */
    bool is_on_gpu;                     /* the region that the GPU filled */
    bool is_borrowed;                   /* a program will write to the regions again */
    struct frame *frame;                /* only its own items, which lie in the regions */
};

/* Makes `frame` from the other members. A removal's has no items. */
bool published_frame_open(struct published_frame *published, struct error *error);

/* Ends its references, and leaves it zeroed. */
void published_frame_release(struct published_frame *published);
