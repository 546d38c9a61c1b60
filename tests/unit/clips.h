/* Generated moving pictures, for the tests of our H.264 encoder. */
#pragma once

#include "pictures.h"

enum clip {
    CLIP_TURNING, /* a scene that turns and zooms, so no two macroblocks move alike */
    CLIP_PAN,     /* the scene, by 50 pixels a frame */
    CLIP_SPRITES, /* squares that fly over a still scene */
    CLIP_TEXT,    /* small glyphs that scroll */
    CLIP_CUTS,    /* another of the test pictures every third frame */
    CLIP_NOISE,   /* new in each frame; at times of only the darkest and brightest values */
    CLIP_COUNT,
};

/* An rgba8 picture. */
struct bitmap clip_frame(enum clip clip, int width, int height, int frame);
