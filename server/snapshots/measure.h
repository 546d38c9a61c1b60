/* Measures the true values in a rectangle of the data on show, or along a line. */
#pragma once

#include "stream/stream.h"

/* In pixels of the data. */
struct measurement {
    bool is_line;
    int numbers[4]; /* x, y, width and height; or the line's first x and y, and its last */
};

/* Reads the "rect" or the "line" of a `measure` message. */
bool measurement_read(const json_t *message, struct measurement *measurement, struct error *error);

/* Answers with a `measure` message, without "id". */
void measure_take(struct stream *stream, const struct measurement *measurement, struct reply reply);
