/* The viewer's camera, on its way to a program and back with the program's pictures. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "proto/publish_wire.h"

struct session;

/* All zeros has sent nothing. */
struct session_camera {
    struct wire_view sent;
    struct wire_look_at look_at; /* the program's last; its number is 0 if there is none */
    double fits;                 /* how often camera.fit had been pressed when that was applied */
};

/* For WIRE_LOOK_AT. */
bool session_take_look_at(struct session *session, const struct wire_message *message,
                          struct error *error);

/* Acts on a press of camera.fit, and sends the camera if it has changed. A program that reads
 * slowly gets only the newest. */
void session_report_camera(struct session *session);

/* Adds "camera" and "answers" to a frame's `info`, as far as the picture has them. `*info` may be
 * NULL. Fails for numbers that make no camera. */
bool drawn_for_describe(const struct wire_drawn_for *drawn_for, json_t **info, struct error *error);
