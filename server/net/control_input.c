/* The `input` message, which brings one captured event. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "net/control.h"

#define KEY_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define MOST_PIXELS 1e6

static const char *const kinds[] = {
    [WIRE_MOVE] = "move",   [WIRE_DOWN] = "down",       [WIRE_UP] = "up",
    [WIRE_WHEEL] = "wheel", [WIRE_KEYDOWN] = "keydown", [WIRE_KEYUP] = "keyup",
};

/* In the order of their bits. */
static const char *const modifiers[] = {"shift", "ctrl", "alt", "meta"};

/* `count` if it is none of them. */
static int find_name(const char *name, const char *const *names, int count)
{
    int i = 0;
    while (i < count && (!name || strcmp(name, names[i]) != 0))
        i++;
    return i;
}

static uint32_t read_modifiers(const json_t *names)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        bits |= 1u << find_name(json_string_value(json_array_get(names, i)), modifiers,
                                COUNT_OF(modifiers));
    return bits & ~(1u << COUNT_OF(modifiers));
}

static float limit(double number, double least, double most)
{
    return (float)fmin(fmax(number, least), most);
}

static bool read_key(const char *key, struct wire_event *event, struct error *error)
{
    if (!key[0] || key[strspn(key, KEY_CHARACTERS)] || strlen(key) >= WIRE_KEY_BYTES)
        return FAIL(error, ERROR_BAD_REQUEST, "\"key\" must be a key's code, such as KeyW");
    strcpy(event->key, key);
    return true;
}

bool control_read_input(const json_t *message, struct control *control, struct error *error)
{
    const char *name, *key = "";
    double x = 0, y = 0, dx = 0, dy = 0;
    json_int_t button = 0;
    json_t *held = NULL;
    json_error_t why;
    if (json_unpack_ex((json_t *)message, &why, 0, "{ss s?F s?F s?F s?F s?I s?s s?o}", "event",
                       &name, "x", &x, "y", &y, "dx", &dx, "dy", &dy, "button", &button, "key",
                       &key, "modifiers", &held) != 0)
        return FAIL(error, ERROR_BAD_REQUEST, "an input message is malformed: %s", why.text);
    int kind = find_name(name, kinds, COUNT_OF(kinds));
    if (kind == COUNT_OF(kinds))
        return FAIL(error, ERROR_BAD_REQUEST,
                    "\"event\" must be move, down, up, wheel, keydown or keyup");
    if (button < 0 || button >= WIRE_BUTTONS)
        return FAIL(error, ERROR_BAD_REQUEST, "\"button\" must be from 0 to %d", WIRE_BUTTONS - 1);
    control->event = (struct wire_event){.kind = kind,
                                         .x = limit(x, 0, 1),
                                         .y = limit(y, 0, 1),
                                         .button = (uint32_t)button,
                                         .modifiers = read_modifiers(held),
                                         .dx = limit(dx, -MOST_PIXELS, MOST_PIXELS),
                                         .dy = limit(dy, -MOST_PIXELS, MOST_PIXELS)};
    return (kind != WIRE_KEYDOWN && kind != WIRE_KEYUP) || read_key(key, &control->event, error);
}
