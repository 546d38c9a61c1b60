/* Makes a frame of what a publisher has put in a slot. The publisher is another program, so nothing
 * that it says is believed until it has been checked against the slot's size. */
#pragma once

#include "data/array.h"
#include "data/frame.h"
#include "proto/publish_wire.h"

enum frame_place {
    IN_HOST_SLOT,
    IN_DEVICE_SLOT,
    IN_KEPT_COPY, /* on the host. No program will write to it, so nobody needs to copy it again */
};

/* The frame's arrays lie in `memory`, and have references of their own to it. */
struct frame *published_frame_open(const struct wire_frame *wire, struct blob *memory,
                                   enum frame_place place, int64_t step, struct error *error);

/* Whether an array that is shown as a picture was probably meant for points(). */
bool published_frame_resembles_points(const struct wire_frame *wire);
