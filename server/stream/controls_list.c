/* Which parameters a stream has, and which of them it offers. */
#include <string.h>

#include "base/memory.h"
#include "encode/regions.h"
#include "stream/controls.h"

#define SIDE PICTURE_MAX_SIDE

static const char *const comparisons[] = {"off", "wipe", "difference", NULL};

static const struct param own_params[OWN_COUNT] = {
    [OWN_SIZE] = {"view.size", "Size", PARAM_VEC2, .initial.number = {1280, 720}, .min = {1, 1},
                  .max = {SIDE, SIDE}, .is_transient = true},
    [OWN_PAUSED] = {"time.paused", "Paused", .type = PARAM_BOOL},
    [OWN_STEP] = {"time.step", "Step", .type = PARAM_EVENT},
    [OWN_SPEED] = {"time.speed", "Speed", PARAM_FLOAT, .initial.number = {1}, .max = {8}},
    [OWN_RESTART] = {"time.restart", "Restart", .type = PARAM_EVENT},
    [OWN_TIME] = {"time.now", "Time", .type = PARAM_FLOAT},
    [OWN_FRAME] = {"time.frame", "Frame", PARAM_INT, .max = {INT32_MAX - 2}},
    [OWN_DEPTH] = {"history.depth", "Newest frames kept", PARAM_INT, .initial.number = {16},
                   .max = {HISTORY_MAX_DEPTH}},
    [OWN_BACK] = {"history.back", "Frames back", PARAM_INT, .max = {INT32_MAX},
                  .is_transient = true},
    [OWN_STORED_STEP] = {"history.step", "Step", PARAM_INT, .is_wide = true, .is_transient = true},
    [OWN_PREVIOUS] = {"history.previous", "Previous frame", .type = PARAM_EVENT},
    [OWN_NEXT] = {"history.next", "Next frame", .type = PARAM_EVENT},
    [OWN_PIN] = {"history.pin", "Pin", .type = PARAM_EVENT},
    [OWN_UNPIN] = {"history.unpin", "Unpin", .type = PARAM_EVENT},
    [OWN_COMPARE] = {"history.compare", "Compare", PARAM_ENUM, .options = comparisons,
                     .is_transient = true},
    [OWN_WIPE] = {"history.wipe", "Wipe", PARAM_FLOAT, .initial.number = {0.5}, .max = {1},
                  .is_transient = true},
    [OWN_POINTER] = {"input.pointer", "Pointer", PARAM_VEC2, .is_transient = true},
    [OWN_PRESSED] = {"input.pressed", "Pressed", PARAM_BOOL, .is_transient = true},
    [OWN_DRAG] = {"input.drag", "Drag", .type = PARAM_COLOR},
    [OWN_KEYS] = {"input.keys", "Keys", PARAM_TEXT, .is_transient = true},
};

void controls_init(struct controls *controls)
{
    *controls = (struct controls){0};
    for (int setter = 0; setter < SETTER_COUNT; setter++)
        controls->set_by[setter] = json_object();
}

void controls_release(struct controls *controls)
{
    param_list_clear(&controls->params);
    param_list_clear(&controls->fitted);
    param_list_clear(&controls->declared);
    layer_controls_release(&controls->layers);
    free(controls->values);
    free(controls->held_sizes);
    for (int setter = 0; setter < SETTER_COUNT; setter++)
        json_decref(controls->set_by[setter]);
}

static bool does_something(enum own_param param, const struct controls *controls,
                           const struct chain *chain)
{
    bool is_running = controls->has_program && !controls->has_ended;
    switch (param) {
    case OWN_PAUSED:
    case OWN_STEP:
        return (chain->uses & USES_TIME) || chain->is_live || is_running;
    case OWN_SPEED:
    case OWN_RESTART:
    case OWN_TIME:
    case OWN_FRAME:
        return chain->uses & USES_TIME;
    case OWN_STORED_STEP:
    case OWN_PREVIOUS:
    case OWN_NEXT:
        return controls->is_fed || chain_is_run(chain);
    case OWN_POINTER:
    case OWN_PRESSED:
        return (chain->uses & USES_POINTER) || is_running;
    case OWN_DRAG:
        return chain->uses & USES_POINTER;
    case OWN_KEYS:
        return chain->uses & USES_KEYS;
    default:
        return true;
    }
}

static bool list_params(struct param_list *list, const struct controls *controls,
                        const struct chain *chain, struct error *error)
{
    if (!param_list_add(list, chain->params.items, chain->params.count, error) ||
        !param_list_add(list, display_params, DISPLAY_PARAM_COUNT, error) ||
        !param_list_add(list, own_params, OWN_COUNT, error) ||
        !param_list_add(list, controls->declared.items, controls->declared.count, error))
        return false;
    struct param *own = list->items + chain->params.count + DISPLAY_PARAM_COUNT;
    for (int i = 0; i < OWN_COUNT; i++)
        own[i].is_hidden = !does_something(i, controls, chain);
    own[OWN_SIZE].read_only = controls->fixed_width > 0;
    /* A value that is set between two runs is there for the next, but a press would reach nobody.
     */
    for (struct param *param = own + OWN_COUNT; param < list->items + list->count; param++)
        param->read_only = controls->has_ended && param->type == PARAM_EVENT;
    return true;
}

static bool is_display_range(int index)
{
    _Static_assert(DISPLAY_AUTO == DISPLAY_RANGE + 1 && CHANNEL_AUTO == CHANNEL_RANGE + 1,
                   "a range's switch follows it");
    bool is_range = index == DISPLAY_RANGE;
    for (int channel = 0; channel < COMPOSITE_MAX_CHANNELS; channel++)
        is_range |= index == DISPLAY_OF_CHANNEL(channel, CHANNEL_RANGE);
    return is_range;
}

bool controls_is_range(const struct controls *controls, int index)
{
    return index >= 0 && is_display_range(index - controls->first_display);
}

/* A range that is given is no longer automatic, unless `given` says so. */
static bool set_default(struct param_list *list, const struct chain *chain, int index,
                        const json_t *given, struct error *error)
{
    struct param *param = &list->items[index];
    struct value value;
    if (!param_read(param, json_object_get(given, param->name), &value, error))
        return false;
    param->initial = value;
    if (is_display_range(index - chain->params.count) && !json_object_get(given, param[1].name))
        param[1].initial = (struct value){.is_set = true};
    return true;
}

static void apply_suggestions(struct param_list *list, const struct chain *chain)
{
    for (int node = 0; node < chain->count; node++) {
        const json_t *given = chain->nodes[node].instance->pass->suggested_values;
        struct error unfit;
        for (int i = 0; given && i < chain->params.count + DISPLAY_PARAM_COUNT; i++)
            if (json_object_get(given, list->items[i].name))
                set_default(list, chain, i, given, &unfit);
    }
}

static bool apply_defaults(struct param_list *list, const struct chain *chain, struct error *error)
{
    const char *name;
    json_t *value;
    apply_suggestions(list, chain);
    json_object_foreach (chain->defaults, name, value) {
        int index = param_list_find(list, name);
        struct param of_layer;
        if (index < 0 && !(chain->find_layer_param && chain->find_layer_param(name, &of_layer)))
            return FAIL(error, ERROR_BAD_FILE, "the scene sets the unknown parameter \"%s\"", name);
        if (index < 0 ? !param_read(&of_layer, value, &of_layer.initial, error)
                      : !set_default(list, chain, index, chain->defaults, error))
            return FAIL(error, ERROR_BAD_FILE, "in the scene, %s", error->message);
    }
    return true;
}

/* A value that no longer fits gives way to the default. */
static struct control_value carry_over(const struct controls *controls, const struct param *param)
{
    struct control_value value = {.set = param->initial};
    int old = param_list_find(&controls->params, param->name);
    if (old >= 0 && controls->params.items[old].type == param->type) {
        value.found = controls->values[old].found;
        if (param->type == PARAM_EVENT || text_starts_with(param->name, "input."))
            value.set = controls->values[old].set;
    }
    bool is_fixed = param->read_only && strcmp(param->name, own_params[OWN_SIZE].name) == 0;
    for (int setter = 0; setter < SETTER_COUNT && !is_fixed; setter++) {
        const json_t *json = json_object_get(controls->set_by[setter], param->name);
        struct error unfit;
        if (json && param->type != PARAM_EVENT)
            param_read(param, json, &value.set, &unfit);
    }
    return value;
}

/* The clock and the drag go on by themselves, so a value that a scene or the journal has for them
 * is applied only until the first frame. */
static void apply_first_values(struct controls *controls)
{
    const struct control_value *time = &controls->values[controls->first_own + OWN_TIME];
    const struct control_value *index = &controls->values[controls->first_own + OWN_FRAME];
    const struct value *drag = controls_own(controls, OWN_DRAG);
    controls->sets_time |= time->set.is_set && !time->found.is_set;
    controls->sets_index |= index->set.is_set && !index->found.is_set;
    if (drag->is_set && !controls->input.moment.has_pressed)
        input_load_drag(&controls->input, drag->number);
}

bool controls_build(struct controls *controls, const struct chain *chain, struct error *error)
{
    static const struct chain no_chain;
    struct param_list list = {0};
    chain = chain ? chain : &no_chain;
    if (!list_params(&list, controls, chain, error) || !apply_defaults(&list, chain, error)) {
        param_list_clear(&list);
        return false;
    }
    controls->layers.find = chain->find_layer_param;
    strcpy(controls->layers.file_name,
           chain->count > 0 && !controls->has_program ? chain->nodes[0].name : "");
    json_decref(controls->layers.defaults);
    controls->layers.defaults = json_deep_copy(chain->defaults);
    for (int i = 0; i < chain->count; i++)
        json_object_update_missing_new(
            controls->layers.defaults,
            json_deep_copy(chain->nodes[i].instance->pass->suggested_values));
    controls->first_display = chain->params.count;
    controls->first_own = controls->first_display + DISPLAY_PARAM_COUNT;
    if (controls->fixed_width > 0)
        list.items[controls->first_own + OWN_SIZE].initial =
            (struct value){.number = {controls->fixed_width, controls->fixed_height}};

    struct control_value *values = memory_zeroed(list.count, sizeof *values);
    controls->frames_owed = 0;
    for (int i = 0; i < list.count; i++) {
        values[i] = carry_over(controls, &list.items[i]);
        if (list.items[i].type == PARAM_EVENT)
            controls->frames_owed = MAX(controls->frames_owed, (int)values[i].set.number[0]);
    }
    param_list_clear(&controls->params);
    free(controls->values);
    controls->params = list;
    controls->values = values;
    controls->list_version = ++controls->version;
    apply_first_values(controls);
    return true;
}

bool controls_fit(struct controls *controls, const struct param *params, int count)
{
    bool looks_same = count == controls->fitted.count;
    for (int i = 0; looks_same && i < count; i++)
        looks_same = param_looks_same(&params[i], &controls->fitted.items[i]);
    param_list_update(&controls->fitted, params, count);
    return !looks_same;
}

struct param controls_offer(const struct controls *controls, int index)
{
    const struct param *declared = &controls->params.items[index];
    if (index >= controls->fitted.count)
        return *declared;
    struct param offered = controls->fitted.items[index];
    offered.initial = param_fit_value(declared, &offered, &declared->initial);
    return offered;
}

json_t *controls_describe(const struct controls *controls)
{
    json_t *descriptions = json_array();
    for (int i = 0; i < controls->params.count; i++) {
        struct param param = controls_offer(controls, i);
        if (!param.is_hidden)
            json_array_append_new(descriptions, param_describe(&param));
    }
    layer_controls_describe(&controls->layers, descriptions);
    return descriptions;
}
