/* What an image's samples stand for, which decides how they are shown. All zeros is plain data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Named after the top left 2x2 pixels. */
enum bayer { BAYER_NONE, BAYER_RGGB, BAYER_BGGR, BAYER_GRBG, BAYER_GBRG };

/* What a vertex's fourth sample holds. */
enum vertex_colour { VERTEX_PLAIN, VERTEX_VALUE, VERTEX_RGBA8 /* red in the low byte */ };

/* A list of vertices is an rgba32f image of this width, filled row by row: x, y, z and colour. */
enum { VERTICES_PER_ROW = 4096 };

struct meaning {
    bool is_colour; /* ready to be shown: 0..1 is black to white, whatever the sample type */
    bool is_opaque; /* the fourth channel is not transparency */
    bool has_range; /* the source has said which stored values are black and white */
    double range[2];
    enum bayer bayer;
    int64_t vertex_count; /* above 0, the image is a list of vertices */
    enum vertex_colour vertex_colour;
};
