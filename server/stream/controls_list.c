/* Which parameters a stream has. */
#include <string.h>

#include "base/memory.h"
#include "encode/regions.h"
#include "sinks/history.h"
#include "stream/controls.h"

#define SIDE PICTURE_MAX_SIDE
#define LAST (HISTORY_MAX_DEPTH - 1)

static const char *const comparisons[] = {"off", "wipe", "difference", NULL};

static const struct param common_params[] = {
    {"view.size", "Size", PARAM_VEC2, .initial.number = {1280, 720}, .min = {1, 1},
     .max = {SIDE, SIDE}},
    {"time.paused", "Paused", .type = PARAM_BOOL},
    {"time.speed", "Speed", PARAM_FLOAT, .initial.number = {1}, .max = {8}},
    {"time.restart", "Restart", .type = PARAM_EVENT},
    {"time.step", "Step", .type = PARAM_EVENT},
    {"history.depth", "Frames stored", PARAM_INT, .initial.number = {16},
     .max = {HISTORY_MAX_DEPTH}},
    {"history.back", "Frames back", PARAM_INT, .max = {LAST}},
    {"history.pin", "Pin", .type = PARAM_EVENT},
    {"history.compare", "Compare", PARAM_ENUM, .options = comparisons},
    {"history.wipe", "Wipe", PARAM_FLOAT, .initial.number = {0.5}, .max = {1}},
};

static const struct param pointer_params[] = {
    {"input.pointer", "Pointer", .type = PARAM_VEC2},
    {"input.pressed", "Pressed", .type = PARAM_BOOL},
};

static const struct param keys_param = {"input.keys", "Keys", .type = PARAM_TEXT};

static bool add_pass_choice(struct param_list *list, const json_t *outputs, struct error *error)
{
    size_t count = json_array_size(outputs);
    if (count < 2)
        return true;
    const char **names = memory_zeroed(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = json_string_value(json_array_get(outputs, i));
    struct param choice = {"view.pass", "Pass", PARAM_ENUM, .initial.number = {(double)count - 1},
                           .options = names};
    bool ok = param_list_add(list, &choice, 1, error);
    free(names);
    return ok;
}

static bool list_params(struct param_list *list, const struct controls *controls,
                        const struct chain *chain, struct error *error)
{
    bool has_pointer = controls->wants_pointer || (chain->uses & USES_POINTER);
    return param_list_add(list, chain->params.items, chain->params.count, error) &&
           param_list_add(list, display_params, display_param_count, error) &&
           param_list_add(list, common_params, COUNT_OF(common_params), error) &&
           add_pass_choice(list, chain->outputs, error) &&
           (!has_pointer ||
            param_list_add(list, pointer_params, COUNT_OF(pointer_params), error)) &&
           (!(chain->uses & USES_KEYS) || param_list_add(list, &keys_param, 1, error)) &&
           param_list_add(list, controls->declared.items, controls->declared.count, error);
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
    }
    if (json_object_get(defaults, "display.range") && !json_object_get(defaults, "display.auto"))
        list->items[param_list_find(list, "display.auto")].initial.number[0] = 0;
    return true;
}

static void fix_size(struct param_list *list, const struct controls *controls)
{
    struct param *size = &list->items[param_list_find(list, "view.size")];
    size->read_only = controls->fixed_width > 0;
    if (size->read_only)
        size->initial = (struct value){.number = {controls->fixed_width, controls->fixed_height}};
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
    fix_size(&list, controls);

    /* A chosen value that no longer fits gives way to the default. */
    struct value *values = memory_zeroed(list.count, sizeof *values);
    for (int i = 0; i < list.count; i++) {
        const struct param *param = &list.items[i];
        const json_t *chosen = json_object_get(controls->chosen, param->name);
        struct error unfit;
        if (!chosen || param->read_only || !param_read(param, chosen, &values[i], &unfit))
            values[i] = param->initial;
    }
    param_list_clear(&controls->params);
    free(controls->values);
    controls->params = list;
    controls->values = values;
    return true;
}

void controls_release(struct controls *controls)
{
    param_list_clear(&controls->params);
    param_list_clear(&controls->declared);
    free(controls->values);
    json_decref(controls->chosen);
}

json_t *controls_describe(const struct controls *controls)
{
    json_t *descriptions = json_array();
    for (int i = 0; i < controls->params.count; i++)
        json_array_append_new(descriptions, param_describe(&controls->params.items[i]));
    return descriptions;
}
