/* What a stream keeps so that a viewer can drive its program: the camera (camera.c), the events
 * that have been taken (input.c), and the buffers that textures are read into (pixel_buffer.c). */
#pragma once

#include "../held_input.h"
#include "farglass.h"

/* All zeros is a stream that has heard nothing. The stream's lock guards all but `buffers`. */
struct driving {
    struct wire_view view; /* the newest; it outlasts its server */
    bool is_view_current;  /* it is from the present server */
    int64_t rests_at;      /* when the camera stops counting as moving */

    struct wire_look_at look_at; /* the program's last; its number is 0 if there has been none */
    bool is_look_at_sent;        /* to the present server */

    farglass_pose pose; /* as the program last got it; its width is 0 until then */
    uint32_t input;     /* the number of the last captured event that it has taken */
    struct held_input held;

    struct pixel_buffer *_Atomic buffers; /* one for each GL context; they are only ever added */
};

/* camera.c. All but the last need the lock. */

void camera_hear(farglass_stream *stream, const struct wire_view *view);
void camera_flush(farglass_stream *stream);
void camera_forget_server(farglass_stream *stream);

/* Says what a picture that is being shown was drawn for. A NULL `pose` is the last that was taken.
 */
void camera_describe_drawing(farglass_stream *stream, const farglass_pose *pose,
                             struct wire_drawn_for *drawn_for);

/* pixel_buffer.c. For farglass_close(), once no copy is running. */

void pixel_buffers_free(farglass_stream *stream);
