/* Generated rgba8 pictures, for the tests of the encoders. Their alpha is noise. */
#pragma once

#include "encode/regions.h"
#include "support.h"

enum content {
    CONTENT_SCENE,   /* gradients, edges and grain, as in a photograph */
    CONTENT_NOISE,   /* uniform */
    CONTENT_STATIC,  /* each channel is 0 or 255 at random */
    CONTENT_FLAT,    /* one colour */
    CONTENT_SQUARES, /* 8x8 squares of saturated colours */
    CONTENT_RIPPLE,  /* only the highest frequency */
    CONTENT_COUNT,
};

struct bitmap test_picture(enum content content, int width, int height, uint32_t seed);

/* Uploads it, and with `as_texture` leaves it in a GL texture alone, as a shader would. */
void test_picture_upload(struct gpu *gpu, struct image **slot, const struct bitmap *picture,
                         bool as_texture);

/* In decibels, over red, green and blue. `rgb` is the region alone, three bytes to a pixel. */
double test_picture_psnr(const struct bitmap *picture, struct region region, const uint8_t *rgb);

enum { PSNR_OF_EQUALS = 99 };
