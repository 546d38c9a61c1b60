#pragma once

#include "base/blob.h"
#include "base/text.h"

struct image;

enum snapshot_format {
    SNAPSHOT_PNG,
    SNAPSHOT_JPEG,
    SNAPSHOT_NPY,  /* the plane on show, or a pass's output */
    SNAPSHOT_DATA, /* the source's whole array, or a layer's, also as .npy */
    SNAPSHOT_Y4M,
    SNAPSHOT_CALLBACK, /* whatever `encode` makes of the picture */
};

struct snapshot_options {
    enum snapshot_format format;
    char pass[2 * NAME_SIZE];                   /* empty for the displayed one */
    char layer[NAME_SIZE], part[NAME_SIZE + 8]; /* for SNAPSHOT_DATA; either may be empty */
    int fit; /* if not 0, a picture is shrunk until its longer side is this */
    /* Called on the render thread with an rgba8 picture. It may wait for the GPU. */
    struct blob *(*encode)(void *context, struct image *picture, struct error *error);
    void *context;
};
