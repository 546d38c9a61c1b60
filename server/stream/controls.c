/* How a stream's parameters are set and read. */
#include "stream/controls.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

/* A parameter that the stream lacks reads as zeros. */
static const struct value *value_of(const struct controls *controls, const char *name)
{
    static const struct value zeros;
    int index = param_list_find(&controls->params, name);
    return index < 0 ? &zeros : &controls->values[index];
}

static double number_of(const struct controls *controls, const char *name)
{
    return value_of(controls, name)->number[0];
}

static int find(const struct controls *controls, const char *name, struct error *error)
{
    int index = param_list_find(&controls->params, name);
    if (index < 0)
        error_set(error, ERROR_BAD_PARAM, "there is no parameter named \"%s\"", name);
    return index;
}

/* Returns the update as it will be stored. */
static json_t *check_update(const struct controls *controls, const json_t *update,
                            struct error *error)
{
    json_t *checked = json_object(), *json;
    const char *name;
    json_object_foreach ((json_t *)update, name, json) {
        int index = find(controls, name, error);
        const struct param *param = index < 0 ? NULL : &controls->params.items[index];
        struct value value;
        if (param && param->read_only)
            error_set(error, ERROR_BAD_PARAM, "%s is read-only", name);
        if (!param || param->read_only || !param_read(param, json, &value, error)) {
            json_decref(checked);
            return NULL;
        }
        for (int axis = 0; axis < 2 && strcmp(name, "view.size") == 0; axis++)
            value.number[axis] = round(value.number[axis]);
        json_object_set_new(checked, name, param_write(param, &value));
    }
    return checked;
}

static void add_side_effects(const struct controls *controls, json_t *update)
{
    const json_t *automatic = json_object_get(update, "display.auto");
    bool sets_range = json_object_get(update, "display.range");
    if (sets_range && !automatic)
        json_object_set_new(update, "display.auto", json_false());
    if (!sets_range && json_is_false(automatic)) { /* the range that was found stays */
        const double *range = value_of(controls, "display.range")->number;
        json_object_set_new(update, "display.range", json_pack("[ff]", range[0], range[1]));
    }
}

/* A click or a key stroke may be over before the next frame, so its ends are latched. */
static void note_pointer(struct moment *hands, const double at[2], bool is_pressed)
{
    bool begins = is_pressed && !hands->is_pressed;
    for (int axis = 0; axis < 2; axis++) {
        hands->pointer[axis] = (float)at[axis];
        if (begins)
            hands->drag_start[axis] = hands->pointer[axis];
        if (is_pressed || hands->is_pressed)
            hands->drag_end[axis] = hands->pointer[axis];
    }
    hands->is_pressed = is_pressed;
    hands->has_pressed |= begins;
    hands->was_just_pressed |= begins;
}

static void note_keys(struct moment *hands, const char *codes)
{
    bool is_down[KEY_COUNT] = {0};
    for (char *end; *codes; codes = end + (*end != '\0')) {
        long code = strtol(codes, &end, 10);
        if (end != codes && code >= 0 && code < KEY_COUNT)
            is_down[code] = true;
    }
    for (int code = 0; code < KEY_COUNT; code++) {
        bool begins = is_down[code] && !hands->key_down[code];
        hands->key_just_pressed[code] |= begins;
        hands->key_toggled[code] ^= begins;
        hands->key_down[code] = is_down[code];
    }
}

json_t *controls_set(struct controls *controls, const json_t *update, struct error *error)
{
    if (!json_is_object(update)) {
        error_set(error, ERROR_BAD_REQUEST, "an update must be an object of names and values");
        return NULL;
    }
    json_t *checked = check_update(controls, update, error), *json;
    if (!checked)
        return NULL;
    add_side_effects(controls, checked);
    const char *name;
    json_object_foreach (checked, name, json) {
        int index = param_list_find(&controls->params, name);
        const struct param *param = &controls->params.items[index];
        if (param->type != PARAM_EVENT)
            json_object_set_new(controls->chosen, name, json_deep_copy(json));
        if (param->type != PARAM_EVENT || json_is_true(json))
            param_read(param, json, &controls->values[index], error);
    }
    note_pointer(&controls->hands, value_of(controls, "input.pointer")->number,
                 number_of(controls, "input.pressed"));
    note_keys(&controls->hands, value_of(controls, "input.keys")->text);
    controls->revision++;
    return checked;
}

json_t *controls_parse(const struct controls *controls, const json_t *assignments,
                       struct error *error)
{
    json_t *update = json_object(), *assignment;
    size_t i;
    json_array_foreach (assignments, i, assignment) {
        const char *name = json_string_value(json_array_get(assignment, 0));
        json_t *value = json_array_get(assignment, 1);
        int index = find(controls, name, error);
        if (index < 0) {
            json_decref(update);
            return NULL;
        }
        const struct param *param = &controls->params.items[index];
        json_object_set_new(update, name,
                            json_is_string(value) ? param_parse(param, json_string_value(value))
                                                  : json_deep_copy(value));
    }
    return update;
}

bool controls_has_event(const struct controls *controls)
{
    for (int i = 0; i < controls->params.count; i++)
        if (controls->params.items[i].type == PARAM_EVENT && controls->values[i].number[0])
            return true;
    return false;
}

bool controls_is_paused(const struct controls *controls)
{
    return number_of(controls, "time.paused");
}

static bool is_view_chosen(const struct controls *controls)
{
    return controls->fixed_width > 0 || json_object_get(controls->chosen, "view.size");
}

/* Until it is chosen, view.size only reports the picture's size, and passes see its default. */
static const double *view_size(const struct controls *controls)
{
    int index = param_list_find(&controls->params, "view.size");
    return is_view_chosen(controls) ? controls->values[index].number
                                    : controls->params.items[index].initial.number;
}

static bool use_up_events(struct controls *controls)
{
    struct moment *hands = &controls->hands;
    bool had_any = controls_has_event(controls) || hands->was_just_pressed ||
                   memchr(hands->key_just_pressed, true, KEY_COUNT);
    for (int i = 0; i < controls->params.count; i++)
        if (controls->params.items[i].type == PARAM_EVENT)
            controls->values[i].number[0] = 0;
    hands->was_just_pressed = false;
    memset(hands->key_just_pressed, 0, sizeof hands->key_just_pressed);
    return had_any;
}

bool controls_take(struct controls *controls, struct settings *settings)
{
    int count = controls->params.count;
    struct value *values = memory_resize(settings->values, count, sizeof *values);
    memcpy(values, controls->values, count * sizeof *values);
    *settings = (struct settings){
        .revision = controls->revision,
        .values = values,
        .display = values + param_list_find(&controls->params, display_params[0].name),
        .view_width = (int)view_size(controls)[0],
        .view_height = (int)view_size(controls)[1],
        .view_is_chosen = is_view_chosen(controls),
        .pass = (int)number_of(controls, "view.pass"),
        .is_paused = controls_is_paused(controls),
        .restarts = number_of(controls, "time.restart"),
        .steps = number_of(controls, "time.step"),
        .speed = number_of(controls, "time.speed"),
        .history_depth = (int)number_of(controls, "history.depth"),
        .history_back = (int)number_of(controls, "history.back"),
        .pins = number_of(controls, "history.pin"),
        .comparison = (enum comparison)number_of(controls, "history.compare"),
        .wipe = (float)number_of(controls, "history.wipe"),
        .hands = controls->hands,
    };
    return use_up_events(controls);
}

static void report_pair(struct controls *controls, const char *name, double first, double second)
{
    controls->values[param_list_find(&controls->params, name)] =
        (struct value){.number = {first, second}};
}

void controls_follow(struct controls *controls, const double range[2], struct shape picture)
{
    if (number_of(controls, "display.auto") && isfinite(range[0]) && isfinite(range[1]))
        report_pair(controls, "display.range", range[0], range[1]);
    if (!is_view_chosen(controls))
        report_pair(controls, "view.size", picture.width, picture.height);
}

json_t *controls_values(const struct controls *controls)
{
    json_t *values = json_object();
    for (int i = 0; i < controls->params.count; i++) {
        const struct param *param = &controls->params.items[i];
        json_object_set_new(values, param->name, param_write(param, &controls->values[i]));
    }
    return values;
}
