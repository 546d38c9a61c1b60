#include "held_input.h"

#include <string.h>

static bool follow_button(struct held_input *held, const struct wire_event *event)
{
    uint32_t bit = event->button < WIRE_BUTTONS ? 1u << event->button : 0;
    uint32_t before = held->buttons;
    held->buttons = event->kind == WIRE_DOWN ? before | bit : before & ~bit;
    return held->buttons != before;
}

static bool follow_key(struct held_input *held, const struct wire_event *event)
{
    int i = 0;
    while (i < held->key_count && strncmp(held->keys[i], event->key, WIRE_KEY_BYTES) != 0)
        i++;
    bool is_down = i < held->key_count;
    if (is_down == (event->kind == WIRE_KEYDOWN) || i == WIRE_MOST_KEYS_DOWN)
        return false;
    held->key_count += is_down ? -1 : 1;
    memmove(held->keys[i], is_down ? held->keys[held->key_count] : event->key, WIRE_KEY_BYTES);
    return true;
}

bool held_input_follow(struct held_input *held, struct wire_event *event)
{
    bool is_key = event->kind == WIRE_KEYDOWN || event->kind == WIRE_KEYUP;
    bool is_button = event->kind == WIRE_DOWN || event->kind == WIRE_UP;
    bool counts = is_key ? follow_key(held, event) : !is_button || follow_button(held, event);
    event->is_pressed = held->buttons != 0;
    held->last = *event;
    return counts;
}

bool held_input_next_release(const struct held_input *held, struct wire_event *release)
{
    const struct wire_event *last = &held->last;
    *release = (struct wire_event){.kind = held->buttons ? WIRE_UP : WIRE_KEYUP,
                                   .x = last->x,
                                   .y = last->y,
                                   .x_axis = last->x_axis,
                                   .y_axis = last->y_axis};
    if (held->buttons)
        release->button = (uint32_t)__builtin_ctz(held->buttons);
    else if (held->key_count > 0)
        memcpy(release->key, held->keys[0], WIRE_KEY_BYTES);
    return held->buttons || held->key_count > 0;
}
