/* The choices of display.channel. */
#pragma once

#include "view/display.h"

/* Complex data lists only magnitude, real, imag and phase, which then have the first four numbers.
 */
enum channel_choice {
    CHOICE_ALL,
    CHOICE_RED,
    CHOICE_GREEN,
    CHOICE_BLUE,
    CHOICE_ALPHA,
    CHOICE_MAGNITUDE,
    CHOICE_REAL,
    CHOICE_IMAG,
    CHOICE_PHASE,
};

/* Whether the data is shown as the sum of its channels, each in its own colour. */
bool shows_composite(const struct image *data, const struct value *values);

/* Whether it is shown as labels, in any picture but a difference. */
bool shows_labels(const struct image *data, const struct value *values);
