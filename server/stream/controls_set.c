/* How a stream's parameters are set. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "stream/controls.h"

/* Presses of one button that are still to get their frames. Any more are dropped. */
enum { MOST_FRAMES_OWED = 1024 };

/* Values are kept for layers that have not come, and could otherwise pile up without end. */
enum { MOST_NAMES_SET = 4096 };

/* One name of an update, checked. */
struct change {
    const char *name;
    int index; /* -1 for a layer's */
    struct value stored;
    json_t *answer;
};

/* Whether the update's other values may be what makes this one suit the data. */
static bool may_come_to_suit(const struct param *offered, struct update update)
{
    bool has_others = json_object_size(update.values) > 1;
    return !update.is_strict || json_object_get(update.values, "data.array") ||
           (has_others && (offered->is_hidden || offered->type == PARAM_ENUM));
}

static bool check_layer_change(const struct controls *controls, struct update update,
                               const json_t *json, struct change *change, struct error *error)
{
    const json_t *set = controls->set_by[update.setter];
    change->name = layer_controls_resolve(&controls->layers, change->name);
    if (json_object_size(set) >= MOST_NAMES_SET && !json_object_get(set, change->name))
        return FAIL(error, ERROR_LIMIT, "more than %d parameters have been set", MOST_NAMES_SET);
    /* The update's other values may bring the layer, as view.plane does. */
    bool is_strict = update.is_strict && !json_object_get(update.values, "view.plane") &&
                     !json_object_get(update.values, "data.array");
    change->answer = layer_controls_check(&controls->layers, change->name, json, is_strict, error);
    return change->answer;
}

/* The stored value is not clamped to the data, which may grow. */
static bool check_change(const struct controls *controls, struct update update, const char *name,
                         const json_t *json, struct change *change, struct error *error)
{
    int index = change->index = param_list_find(&controls->params, name);
    change->name = name;
    if (index < 0)
        return check_layer_change(controls, update, json, change, error);
    const struct param *declared = &controls->params.items[index];
    struct param offered = controls_offer(controls, index);
    if (offered.read_only)
        return FAIL(error, ERROR_BAD_PARAM, "%s is read-only%s", name,
                    index == controls->first_own + OWN_SIZE ? ", since --size has fixed it"
                    : controls->has_ended                   ? ", since its program has ended"
                                                            : "");
    bool is_of_other_data =
        index < controls->first_display || (index < controls->first_own && declared->is_hidden);
    if (offered.is_hidden && is_of_other_data && !may_come_to_suit(&offered, update))
        return FAIL(error, ERROR_BAD_PARAM, "%s does not apply to this data", name);
    if (!param_read(declared, json, &change->stored, error))
        return false;
    for (int axis = 0; axis < 2 && index == controls->first_own + OWN_SIZE; axis++)
        change->stored.number[axis] = round(change->stored.number[axis]);

    struct value shown = change->stored;
    bool is_fitted = index < controls->fitted.count && !offered.is_hidden;
    bool suits = is_fitted && param_read(&offered, json, &shown, error);
    if (is_fitted && !suits && !may_come_to_suit(&offered, update))
        return false;
    if (suits && offered.follows_max && shown.number[0] == offered.max[0])
        change->stored.number[0] = INT32_MAX;
    change->answer = declared->long_default ? json_deep_copy(json)
                                            : param_write(suits ? &offered : declared, &shown);
    return true;
}

/* Setting a range turns its automatic off, and turning that off keeps the range that was found. */
static void add_range_effects(const struct controls *controls, const char *name,
                              const json_t *value, json_t *values)
{
    const struct param *params = controls->params.items;
    int index = param_list_find(&controls->params, name);
    if (controls_is_range(controls, index) && !json_object_get(values, params[index + 1].name))
        json_object_set_new(values, params[index + 1].name, json_false());
    if (controls_is_range(controls, index - 1) && json_is_false(value) &&
        !json_object_get(values, params[index - 1].name)) {
        struct value found = controls_shown(controls, index - 1);
        json_object_set_new(values, params[index - 1].name,
                            param_write(&params[index - 1], &found));
    }
}

/* Returns a copy that has them. */
static json_t *add_side_effects(const struct controls *controls, json_t *given)
{
    json_t *values = json_copy(given), *value;
    const char *name;
    json_object_foreach (given, name, value)
        add_range_effects(controls, name, value, values);
    controls_add_history_effects(controls, given, values);
    if (json_is_true(json_object_get(given, "history.unpin")))
        json_object_set_new(values, "history.compare", json_string("off"));
    return values;
}

void controls_unset(struct controls *controls, const char *name)
{
    for (int setter = 0; setter < SETTER_COUNT; setter++)
        json_object_del(controls->set_by[setter], name);
    int index = param_list_find(&controls->params, name);
    if (index < 0)
        return;
    controls->values[index].set = controls->params.items[index].initial;
    controls->values[index].found.is_set = false;
    controls->version++;
}

static void unset_groups(struct controls *controls, const char *prefixes)
{
    while (*(prefixes += strspn(prefixes, " "))) {
        size_t length = strcspn(prefixes, " ");
        for (int i = 0; i < controls->params.count; i++)
            if (strncmp(controls->params.items[i].name, prefixes, length) == 0)
                controls_unset(controls, controls->params.items[i].name);
        prefixes += length;
    }
}

bool controls_release_size(struct controls *controls, const void *viewer)
{
    for (int i = 0; i < controls->held_size_count; i++) {
        if (controls->held_sizes[i].viewer != viewer)
            continue;
        int later = --controls->held_size_count - i;
        memmove(controls->held_sizes + i, controls->held_sizes + i + 1,
                later * sizeof *controls->held_sizes);
        return later == 0;
    }
    return false;
}

static void hold_size(struct controls *controls, const void *viewer, const double size[2])
{
    controls_release_size(controls, viewer);
    int count = ++controls->held_size_count;
    controls->held_sizes = memory_resize(controls->held_sizes, count, sizeof *controls->held_sizes);
    controls->held_sizes[count - 1] = (struct held_size){viewer, {size[0], size[1]}};
}

/* The pointer and the keys are never remembered, or a restart would find them held. */
static bool is_remembered(const struct param *param, const struct value *value)
{
    return value->is_set && !(param->is_transient && text_starts_with(param->name, "input."));
}

static void store(struct controls *controls, struct update update, const struct change *change)
{
    const struct param *param = &controls->params.items[change->index];
    struct value *value = &controls->values[change->index].set;
    bool is_size = change->index == controls->first_own + OWN_SIZE;
    if (param->type == PARAM_EVENT) {
        value->number[0] = MIN(value->number[0] + change->stored.number[0], MOST_FRAMES_OWED);
        controls->frames_owed = MAX(controls->frames_owed, (int)value->number[0]);
    } else if (is_size && update.viewer) {
        hold_size(controls, update.viewer, change->stored.number);
    } else {
        controls_unset(controls, param->name);
        *value = change->stored;
        controls->has_new_range |= controls_is_range(controls, change->index);
        if (is_remembered(param, value))
            json_object_set_new(controls->set_by[update.setter], param->name,
                                param->long_default ? json_copy(change->answer)
                                                    : param_write(param, value));
        if (is_size)
            controls->held_size_count = 0;
    }
}

static void store_for_layer(struct controls *controls, struct update update,
                            const struct change *change)
{
    controls_unset(controls, change->name);
    json_object_set_new(controls->set_by[update.setter], change->name,
                        json_deep_copy(change->answer));
}

static void note_input(struct controls *controls, const json_t *values)
{
    struct input *input = &controls->input;
    if (json_object_get(values, "input.drag"))
        input_load_drag(input, controls_own(controls, OWN_DRAG)->number);
    if (json_object_get(values, "input.pointer") || json_object_get(values, "input.pressed"))
        input_move_pointer(input, controls_own(controls, OWN_POINTER)->number,
                           controls_own(controls, OWN_PRESSED)->number[0]);
    if (json_object_get(values, "input.keys"))
        input_set_keys(input, controls_own(controls, OWN_KEYS)->text);
}

static void apply(struct controls *controls, struct update update, const struct change *changes,
                  int count)
{
    for (int i = 0; i < count; i++)
        if (changes[i].index >= 0)
            unset_groups(controls, controls->params.items[changes[i].index].unsets);
    for (int i = 0; i < count; i++)
        (changes[i].index < 0 ? store_for_layer : store)(controls, update, &changes[i]);
    for (int i = 0; i < count; i++) {
        int index = changes[i].index;
        if (index < 0)
            continue;
        bool is_derived =
            index < controls->fitted.count && controls->fitted.items[index].is_derived;
        controls->values[index].told =
            is_derived ? changes[i].stored : controls_shown(controls, index);
    }
    note_input(controls, update.values);
    controls->revision++;
    controls->version++;
}

json_t *controls_set(struct controls *controls, struct update update, struct error *error)
{
    if (!json_is_object(update.values)) {
        error_set(error, ERROR_BAD_REQUEST, "an update must be an object of names and values");
        return NULL;
    }
    json_t *values = add_side_effects(controls, (json_t *)update.values);
    json_t *answer = json_object(), *json;
    struct change *changes = memory_zeroed(json_object_size(values), sizeof *changes);
    int count = 0;
    const char *name;
    json_object_foreach (values, name, json) {
        if (!check_change(controls, update, name, json, &changes[count], error)) {
            json_decref(answer);
            answer = NULL;
            break;
        }
        if (json_object_get(answer, changes[count].name)) /* under another of its names */
            json_decref(changes[count].answer);
        else if (!json_object_set_new(answer, changes[count].name, changes[count].answer))
            count++;
    }
    if (answer) {
        apply(controls, update, changes, count);
        controls_note_seek(controls, values);
    }
    free(changes);
    json_decref(values);
    return answer;
}

bool controls_check_effect(const struct controls *controls, const char *name, struct error *error)
{
    int index = param_list_find(&controls->params, name);
    json_t *of_layer = json_object_get(controls->set_by[SET_BY_USER], name);
    if (index < 0 ? !of_layer : index >= controls->fitted.count)
        return true;
    json_t *json = index < 0
                       ? json_incref(of_layer)
                       : param_write(&controls->params.items[index], &controls->values[index].set);
    struct change change = {0};
    bool ok =
        check_change(controls, (struct update){.is_strict = true}, name, json, &change, error);
    json_decref(change.answer);
    json_decref(json);
    return ok;
}

bool controls_accepts(const struct controls *controls, const char *name, const json_t *value,
                      struct error *error)
{
    struct change change = {0};
    bool ok = check_change(controls, (struct update){0}, name, value, &change, error);
    json_decref(change.answer);
    return ok;
}
