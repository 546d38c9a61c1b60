/* Guesses what three or four channels are, where their source does not say. */
#pragma once

#include "passes/slicer/slicing.h"

enum colour_guess {
    GUESS_NOTHING, /* the picture is blank, so it cannot tell */
    GUESS_RGB,     /* and any fourth channel is not transparency */
    GUESS_RGBA,
    GUESS_DATA, /* measurements that have nothing to do with red, green and blue */
};

/* Whether it takes a look at the values to know how to show this slicing's channels. */
bool colours_need_guess(const struct array *array, const struct slicing *slicing);

/* From a plane on the host, of which it reads a sample. */
enum colour_guess colours_guess(const struct array *plane, struct missing missing);
