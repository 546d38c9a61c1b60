/* A loan is one frame in a publisher's slot. The publisher is another program, so nothing that it
 * says about the frame is believed until it has been checked against the slot's size. */
#pragma once

#include "gpu/image.h"
#include "kernels/array.h"
#include "proto/publish_wire.h"

struct loan {
    struct blob *memory; /* one reference, or NULL for no loan */
    bool is_on_gpu;
    struct array samples, colours; /* they lie in `memory` */
    struct shape shape;            /* of the image that it makes */
    struct meaning meaning;
};

/* On success the loan has a reference of its own to `memory`. */
bool loan_open(struct loan *loan, const struct wire_frame *frame, struct blob *memory,
               bool is_on_gpu, struct error *error);

/* Reserves `*slot`, and queues filling it. Keep the loan until gpu_wait() has returned. */
bool loan_unpack(const struct loan *loan, struct gpu *gpu, struct image **slot,
                 struct error *error);

/* Leaves it zeroed, and accepts a zeroed one. */
void loan_release(struct loan *loan);
