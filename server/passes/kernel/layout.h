/* The keys of a header that only kernels have. */
#pragma once

#include "data/pass.h"

/* What a vertex's fourth number is. A colour is RGBA8, with red in the low byte. */
enum paint { PAINT_NONE, PAINT_VALUE, PAINT_COLOUR };

/* All zeros leaves everything to the pass's input and the view. */
struct layout {
    int width, height; /* SIZE */
    enum bayer bayer;  /* BAYER */
    bool has_range;    /* RANGE */
    double range[2];
    bool starts_as_points; /* DRAW */
    enum paint paint;      /* COLOR */
};

/* Errors are PATH:LINE: MESSAGE. */
bool layout_read(struct layout *layout, const json_t *header, const char *path, const char *code,
                 struct error *error);
