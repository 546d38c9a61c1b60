/* The part of the publishing protocol that brings a viewer's input and camera to a program.
 * PUBLISHING.md is its specification. */
#pragma once

#include <assert.h>
#include <stdint.h>

enum { WIRE_KEY_BYTES = 32, WIRE_BUTTONS = 5, WIRE_MOST_KEYS_DOWN = 32 };

enum wire_event_kind {
    WIRE_MOVE,
    WIRE_DOWN,
    WIRE_UP,
    WIRE_WHEEL,
    WIRE_KEYDOWN,
    WIRE_KEYUP,
    WIRE_RESIZE, /* never sent: the library makes it from a wire_view */
};

struct wire_event {
    uint32_t kind, is_pressed;
    float x, y;
    int32_t x_axis, y_axis; /* the array's axes that they run along, or -1 */
    /* Zeros unless the event was captured. */
    uint32_t number; /* by which a picture says that it was drawn after the event */
    uint32_t button;
    uint32_t modifiers; /* as farglass_modifier */
    float dx, dy;
    char key[WIRE_KEY_BYTES];
};

/* In OpenCV's axes, with pixel centres at +0.5. */
struct wire_camera {
    double c2w[3][4];
    double focal[2], centre[2];
    uint32_t width, height;
};

struct wire_view {
    struct wire_camera camera;
    double fov;        /* vertical, in radians */
    uint32_t revision; /* the stream's, when the camera last changed */
    uint32_t look_at;  /* the number of the last wire_look_at that has been dealt with */
};

struct wire_look_at {
    double eye[3], target[3], up[3];
    uint32_t number;
    uint32_t
        is_reminder; /* an earlier server has moved the camera, so it is only kept for resets */
};

enum wire_drawn_for_flag { WIRE_HAS_CAMERA = 1, WIRE_IS_MOVING = 2 };

/* What a program knew of its viewer when it drew a picture. */
struct wire_drawn_for {
    struct wire_camera camera;
    uint32_t flags;
    uint32_t revision; /* of the camera's wire_view */
    uint64_t input;    /* the number of the last captured event that it had taken, or 0 */
};

static_assert(sizeof(struct wire_event) == 76 && sizeof(struct wire_view) == 152 &&
                  sizeof(struct wire_look_at) == 80 && sizeof(struct wire_drawn_for) == 152,
              "the layouts are fixed by the specification");
