/* The viewers' pointer and keys, as passes see them. */
#pragma once

#include "data/pass.h"

/* All zeros is no input yet. */
struct input {
    struct moment moment; /* only its pointer and keys are used */
    /* The last drag's start and end as shares of the picture, if it was loaded and not made. */
    bool has_loaded_drag;
    double loaded_drag[4];
};

void input_move_pointer(struct input *input, const double at[2], bool is_pressed);

/* `codes` are those of all keys that are down, with commas between them. */
void input_set_keys(struct input *input, const char *codes);

/* Four zeros stand for no drag. */
void input_load_drag(struct input *input, const double drag[4]);

/* The drag that was made over a picture of `size`. False if there is none, or it was loaded. */
bool input_measure_drag(const struct input *input, struct shape size, double drag[4]);

/* A click or a key stroke may be over before the next frame, so its start is latched. This clears
 * the latches, and tells whether any was set. */
bool input_end_frame(struct input *input);

/* What differs between two frames' input, as `enum pass_uses`. */
unsigned input_compare(const struct input *a, const struct input *b);
