/* What the camera frames: the first data, or what was there at the last camera.fit. It gives the
 * defaults of camera.target and camera.scale, so a value that is set always wins. */
#pragma once

#include "data/pass.h"
#include "view/world/layer_list.h"

/* All zeros has framed nothing. */
struct camera_framing {
    double centre[3];
    double
        radius; /* 0 until the data has had some extent, as particles that start as one have not */
    double fov; /* at that time, so that changing it later does not move the eye */
    double made_at, seen_at; /* in seconds since 1970. The second is 0 until someone has looked */
    bool is_settled;         /* data has come that is newer than that look */
};

/* Notes a frame's layers, and when a viewer or a snapshot first got a picture. Returns whether the
 * frame is still the first data, and should be framed. A program publishes its layers one call
 * after another, so those that it adds before that picture count too. */
bool framing_note_frame(struct camera_framing *framing, struct layer_list *layers,
                        const struct frame *frame, const struct moment *moment);

/* Frames the prepared layers, unless they hold nothing. It waits for the GPU. */
bool framing_fit(struct camera_framing *framing, const struct layer_list *layers, struct gpu *gpu,
                 double fov, struct error *error);

/* The defaults of those two parameters, for a picture of that width over height. */
struct value framing_target(const struct camera_framing *framing);
struct value framing_scale(const struct camera_framing *framing, double aspect);
