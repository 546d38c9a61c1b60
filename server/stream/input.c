#include "stream/input.h"

#include <stdlib.h>
#include <string.h>

void input_move_pointer(struct input *input, const double at[2], bool is_pressed)
{
    struct moment *moment = &input->moment;
    bool begins = is_pressed && !moment->is_pressed;
    for (int axis = 0; axis < 2; axis++) {
        moment->pointer[axis] = (float)at[axis];
        if (begins)
            moment->drag_start[axis] = moment->pointer[axis];
        if (is_pressed || moment->is_pressed)
            moment->drag_end[axis] = moment->pointer[axis];
    }
    moment->has_pointer = true;
    moment->is_pressed = is_pressed;
    moment->has_pressed |= begins;
    moment->was_just_pressed |= begins;
    input->has_loaded_drag &= !is_pressed;
}

void input_set_keys(struct input *input, const char *codes)
{
    struct moment *moment = &input->moment;
    bool is_down[KEY_COUNT] = {0};
    for (char *end; *codes; codes = end + (*end != '\0')) {
        long code = strtol(codes, &end, 10);
        if (end != codes && code >= 0 && code < KEY_COUNT)
            is_down[code] = true;
    }
    for (int code = 0; code < KEY_COUNT; code++) {
        bool begins = is_down[code] && !moment->key_down[code];
        moment->key_just_pressed[code] |= begins;
        moment->key_toggled[code] ^= begins;
        moment->key_down[code] = is_down[code];
    }
}

void input_load_drag(struct input *input, const double drag[4])
{
    memcpy(input->loaded_drag, drag, sizeof input->loaded_drag);
    input->has_loaded_drag = drag[0] || drag[1] || drag[2] || drag[3];
    input->moment.has_pressed = input->moment.has_pointer = false;
}

bool input_measure_drag(const struct input *input, struct shape size, double drag[4])
{
    const struct moment *moment = &input->moment;
    const double sides[2] = {size.width, size.height};
    for (int axis = 0; axis < 2; axis++) {
        drag[axis] = moment->drag_start[axis] / sides[axis];
        drag[2 + axis] = moment->drag_end[axis] / sides[axis];
    }
    return moment->has_pressed && !input->has_loaded_drag;
}

bool input_end_frame(struct input *input)
{
    struct moment *moment = &input->moment;
    bool had_any = moment->was_just_pressed || memchr(moment->key_just_pressed, true, KEY_COUNT);
    moment->was_just_pressed = false;
    memset(moment->key_just_pressed, 0, sizeof moment->key_just_pressed);
    return had_any;
}

static bool has_pointer_changed(const struct moment *a, const struct moment *b)
{
    return a->pointer[0] != b->pointer[0] || a->pointer[1] != b->pointer[1] ||
           a->is_pressed != b->is_pressed || a->has_pressed != b->has_pressed ||
           a->was_just_pressed || b->was_just_pressed;
}

static bool has_drag_changed(const struct input *a, const struct input *b)
{
    bool differs = a->has_loaded_drag != b->has_loaded_drag;
    for (int i = 0; i < 4; i++)
        differs |= a->loaded_drag[i] != b->loaded_drag[i];
    return differs;
}

static bool have_keys_changed(const struct moment *a, const struct moment *b)
{
    return memcmp(a->key_down, b->key_down, KEY_COUNT) != 0 ||
           memcmp(a->key_toggled, b->key_toggled, KEY_COUNT) != 0 ||
           memcmp(a->key_just_pressed, b->key_just_pressed, KEY_COUNT) != 0;
}

unsigned input_compare(const struct input *a, const struct input *b)
{
    bool pointer_differs = has_pointer_changed(&a->moment, &b->moment) || has_drag_changed(a, b);
    return (pointer_differs ? USES_POINTER : 0) |
           (have_keys_changed(&a->moment, &b->moment) ? USES_KEYS : 0);
}
