/* Which parameters a stream has, and which of them it offers. */
#include <string.h>

#include "base/memory.h"
#include "encode/regions.h"
#include "sinks/history.h"
#include "stream/controls.h"

#define SIDE PICTURE_MAX_SIDE
#define LAST (HISTORY_MAX_DEPTH - 1)

static const char *const comparisons[] = {"off", "wipe", "difference", NULL};

static const struct param size_param = {"view.size",         "Size",
                                        PARAM_VEC2,          .initial.number = {1280, 720},
                                        .min = {1, 1},       .max = {SIDE, SIDE},
                                        .is_transient = true};

static const struct param pause_params[] = {
    {"time.paused", "Paused", .type = PARAM_BOOL},
    {"time.step", "Step", .type = PARAM_EVENT},
};

static const struct param clock_params[] = {
    {"time.speed", "Speed", PARAM_FLOAT, .initial.number = {1}, .max = {8}},
    {"time.restart", "Restart", .type = PARAM_EVENT},
    {"time.now", "Time", .type = PARAM_FLOAT},
};

static const struct param history_params[] = {
    {"history.depth", "Frames stored", PARAM_INT, .initial.number = {16},
     .max = {HISTORY_MAX_DEPTH}},
    {"history.back", "Frames back", PARAM_INT, .max = {LAST}, .is_transient = true},
    {"history.pin", "Pin", .type = PARAM_EVENT},
    {"history.unpin", "Unpin", .type = PARAM_EVENT},
    {"history.compare", "Compare", PARAM_ENUM, .options = comparisons, .is_transient = true},
    {"history.wipe", "Wipe", PARAM_FLOAT, .initial.number = {0.5}, .max = {1},
     .is_transient = true},
};

static const struct param pointer_params[] = {
    {"input.pointer", "Pointer", PARAM_VEC2, .is_transient = true},
    {"input.pressed", "Pressed", PARAM_BOOL, .is_transient = true},
};

static const struct param drag_param = {"input.drag", "Drag", .type = PARAM_COLOR};
static const struct param keys_param = {"input.keys", "Keys", PARAM_TEXT, .is_transient = true};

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
    free(controls->values);
    free(controls->held_sizes);
    for (int setter = 0; setter < SETTER_COUNT; setter++)
        json_decref(controls->set_by[setter]);
}

static bool list_params(struct param_list *list, const struct controls *controls,
                        const struct chain *chain, struct error *error)
{
    bool is_running = controls->has_program && !controls->has_ended;
    bool has_clock = chain->uses & USES_TIME, has_pointer = chain->uses & USES_POINTER;
    const struct {
        const struct param *params;
        int count;
        bool is_hidden, is_read_only;
    } groups[] = {
        {chain->params.items, chain->params.count},
        {display_params, display_param_count},
        {&size_param, 1, .is_read_only = controls->fixed_width > 0},
        {pause_params, COUNT_OF(pause_params), !has_clock && !chain->is_live && !is_running},
        {clock_params, COUNT_OF(clock_params), !has_clock},
        {history_params, COUNT_OF(history_params)},
        {pointer_params, has_pointer || controls->has_program ? COUNT_OF(pointer_params) : 0,
         !has_pointer && !is_running},
        {&drag_param, 1, !has_pointer},
        {&keys_param, chain->uses & USES_KEYS ? 1 : 0},
        {controls->declared.items, controls->declared.count, .is_read_only = controls->has_ended},
    };
    for (int group = 0; group < COUNT_OF(groups); group++) {
        int first = list->count;
        if (!param_list_add(list, groups[group].params, groups[group].count, error))
            return false;
        for (struct param *param = list->items + first; first < list->count; first++, param++) {
            param->is_hidden |= groups[group].is_hidden;
            param->read_only |= groups[group].is_read_only;
        }
    }
    return true;
}

int controls_find_sibling(const struct param_list *list, const char *name, const char *ending,
                          const char *other_ending)
{
    const char *dot = strrchr(name, '.');
    char sibling[PARAM_NAME_SIZE];
    if (!dot || strcmp(dot, ending) != 0)
        return -1;
    text_print(sibling, sizeof sibling, "%.*s%s", (int)(dot - name), name, other_ending);
    int index = param_list_find(list, sibling),
        first = param_list_find(list, display_params[0].name);
    return index >= first && index < first + DISPLAY_PARAM_COUNT ? index : -1;
}

static bool apply_defaults(struct param_list *list, json_t *defaults, struct error *error)
{
    const char *name;
    json_t *value;
    json_object_foreach (defaults, name, value) {
        int index = param_list_find(list, name);
        if (index < 0)
            return FAIL(error, ERROR_BAD_FILE, "the scene sets the unknown parameter \"%s\"", name);
        if (!param_read(&list->items[index], value, &list->items[index].initial, error))
            return FAIL(error, ERROR_BAD_FILE, "in the scene, %s", error->message);
        int automatic = controls_find_sibling(list, name, ".range", ".auto");
        if (automatic >= 0 && !json_object_get(defaults, list->items[automatic].name))
            list->items[automatic].initial = (struct value){.is_set = true};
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
    bool is_fixed = controls->fixed_width > 0 && strcmp(param->name, "view.size") == 0;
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
    const struct control_value *time =
        &controls->values[param_list_find(&controls->params, "time.now")];
    const struct value *drag = controls_value(controls, "input.drag");
    controls->seeks |= time->set.is_set && !time->found.is_set;
    if (drag->is_set && !controls->input.moment.has_pressed)
        input_load_drag(&controls->input, drag->number);
}

bool controls_build(struct controls *controls, const struct chain *chain, struct error *error)
{
    static const struct chain no_chain;
    struct param_list list = {0};
    chain = chain ? chain : &no_chain;
    if (!list_params(&list, controls, chain, error) ||
        !apply_defaults(&list, chain->defaults, error)) {
        param_list_clear(&list);
        return false;
    }
    if (controls->fixed_width > 0)
        list.items[param_list_find(&list, "view.size")].initial =
            (struct value){.number = {controls->fixed_width, controls->fixed_height}};

    struct control_value *values = memory_zeroed(list.count, sizeof *values);
    for (int i = 0; i < list.count; i++)
        values[i] = carry_over(controls, &list.items[i]);
    param_list_clear(&controls->params);
    free(controls->values);
    controls->params = list;
    controls->values = values;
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
    return descriptions;
}
