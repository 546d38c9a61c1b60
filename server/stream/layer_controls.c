#include "stream/layer_controls.h"

#include <string.h>

#include "base/memory.h"
#include "graph/scene.h"

/* A program may give every layer a new name. */
enum { MOST_REMEMBERED = 1 << 16 };

void layer_controls_release(struct layer_controls *layers)
{
    json_decref(layers->defaults);
    json_decref(layers->ever_listed);
    param_list_clear(&layers->listed);
}

bool layer_controls_knows(const struct layer_controls *layers, const char *name,
                          struct param *param)
{
    char prefix[NAME_SIZE];
    text_print(prefix, sizeof prefix, "%.*s", (int)strcspn(name, "."), name);
    return layers->find && layers->find(name, param) && !scene_name_is_reserved(prefix);
}

const char *layer_controls_resolve(const struct layer_controls *layers, const char *name)
{
    struct param known;
    if (!layers->file_name[0] || param_list_find(&layers->listed, name) >= 0 ||
        !layer_controls_knows(layers, name, &known))
        return name;
    char own_prefix[NAME_SIZE + 1], other[PARAM_NAME_SIZE];
    text_print(own_prefix, sizeof own_prefix, "%s.", layers->file_name);
    const char *prefixes[] = {own_prefix, "", "points."}, *dot = strchr(name, '.');
    if (dot && !text_starts_with(name, prefixes[0]) && !text_starts_with(name, prefixes[2]))
        return name;
    for (int i = 0; i < COUNT_OF(prefixes); i++) {
        text_print(other, sizeof other, "%s%s", prefixes[i], dot ? dot + 1 : name);
        int index = param_list_find(&layers->listed, other);
        if (index >= 0)
            return layers->listed.items[index].name;
    }
    return name;
}

void layer_controls_warn(const struct layer_controls *layers, json_t *set,
                         const struct param_list *others, json_t *notices)
{
    if (layers->listed.count == 0)
        return;
    const char *name;
    json_t *json;
    json_object_foreach (set, name, json) {
        int index = param_list_find(&layers->listed, name);
        struct param known;
        struct value value;
        struct error why;
        if (index >= 0 && !param_read(&layers->listed.items[index], json, &value, &why))
            json_array_append_new(notices, json_string(why.message));
        else if (!json_object_get(layers->ever_listed, name) &&
                 layer_controls_knows(layers, name, &known) && param_list_find(others, name) < 0)
            json_array_append_new(
                notices, json_sprintf("%s is set, but no layer has that parameter yet.", name));
    }
}

json_t *layer_controls_check(const struct layer_controls *layers, const char *name,
                             const json_t *json, bool is_strict, struct error *error)
{
    int index = param_list_find(&layers->listed, name);
    struct param known;
    struct value value;
    if (!layer_controls_knows(layers, name, &known) || (is_strict && index < 0)) {
        error_set(error, ERROR_BAD_PARAM, "there is no parameter named \"%s\"", name);
        return NULL;
    }
    if (index >= 0 && param_read(&layers->listed.items[index], json, &value, error))
        return param_write(&layers->listed.items[index], &value);
    return !is_strict && param_read(&known, json, &value, error) ? param_write(&known, &value)
                                                                 : NULL;
}

static void gather_from(const struct layer_controls *layers, json_t *set,
                        const struct param_list *others, json_t *gathered)
{
    const char *name;
    json_t *value;
    struct param param;
    json_object_foreach (set, name, value)
        if (layers->find(name, &param) && param_list_find(others, name) < 0)
            json_object_set_new(gathered, name, json_deep_copy(value));
}

json_t *layer_controls_gather(const struct layer_controls *layers, json_t *const *set, int count,
                              const struct param_list *others)
{
    json_t *gathered = json_object();
    for (int i = -1; layers->find && i < count; i++)
        gather_from(layers, i < 0 ? layers->defaults : set[i], others, gathered);
    return gathered;
}

bool layer_controls_list(struct layer_controls *layers, const struct param_list *params,
                         const struct param_list *others)
{
    struct param *own = memory_resize(NULL, params->count + 1, sizeof *own);
    int count = 0;
    for (int i = 0; i < params->count; i++) {
        if (param_list_find(others, params->items[i].name) >= 0)
            continue;
        struct param *param = &own[count++];
        *param = params->items[i];
        const json_t *initial = json_object_get(layers->defaults, param->name);
        struct error unsuited;
        if (initial)
            param_read(param, initial, &param->initial, &unsuited);
    }
    bool looks_same = count == layers->listed.count;
    for (int i = 0; looks_same && i < count; i++)
        looks_same = param_looks_same(&own[i], &layers->listed.items[i]);
    if (!layers->ever_listed ||
        (!looks_same && json_object_size(layers->ever_listed) > MOST_REMEMBERED)) {
        json_decref(layers->ever_listed);
        layers->ever_listed = json_object();
    }
    for (int i = 0; !looks_same && i < count; i++)
        json_object_set_new(layers->ever_listed, own[i].name, json_null());
    param_list_update(&layers->listed, own, count);
    free(own);
    return !looks_same;
}

void layer_controls_describe(const struct layer_controls *layers, json_t *descriptions)
{
    for (int i = 0; i < layers->listed.count; i++)
        if (!layers->listed.items[i].is_hidden)
            json_array_append_new(descriptions, param_describe(&layers->listed.items[i]));
}

void layer_controls_write(const struct layer_controls *layers, const json_t *gathered,
                          json_t *values)
{
    for (int i = 0; i < layers->listed.count; i++) {
        const struct param *param = &layers->listed.items[i];
        const json_t *json = json_object_get(gathered, param->name);
        struct value value = param->initial;
        struct error unsuited;
        if (json)
            param_read(param, json, &value, &unsuited);
        if (!param->is_hidden)
            json_object_set_new(values, param->name, param_write(param, &value));
    }
}
