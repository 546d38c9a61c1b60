/* Groups an OpenEXR file's channels into the arrays that it offers. */
#pragma once

#include <openexr.h>

#include "sources/decoder.h"

enum { LAYER_MAX_CHANNELS = 4 };

enum layer_kind {
    LAYER_DATA,
    LAYER_GREY,             /* Y, and perhaps A */
    LAYER_RGB,              /* R, G, B, and perhaps A */
    LAYER_LUMINANCE_CHROMA, /* RY, Y, BY, and perhaps A */
};

struct layer {
    int part;
    enum layer_kind kind;
    int count;
    int channels[LAYER_MAX_CHANNELS]; /* places in the part's list */
};

/* Lists all layers in `out`, and gives the one called `name`, or the main one if that is NULL. */
bool exr_choose_layer(exr_const_context_t file, const char *name, struct layer *layer,
                      struct decoded *out, struct error *error);
