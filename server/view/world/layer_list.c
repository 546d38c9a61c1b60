#include "view/world/layer_list.h"

#include "base/memory.h"
#include "view/world/layer_kinds.h"

static void destroy(struct layer *layer, struct gpu *gpu)
{
    if (layer)
        layer->kind->release(layer, gpu);
    free(layer);
}

/* Takes the item's entry out of the list, or makes a new one. */
static struct listed_layer take_entry(struct layer_list *list, const struct item *item,
                                      const struct layer_kind *kind)
{
    for (int i = 0; i < list->count; i++) {
        struct listed_layer listed = list->items[i];
        if (listed.layer && listed.layer->kind == kind &&
            strcmp(listed.layer->name, item->name) == 0) {
            list->items[i].layer = NULL;
            return listed;
        }
    }
    struct layer *layer = memory_zeroed(1, kind->size);
    layer->kind = kind;
    strcpy(layer->name, item->name);
    return (struct listed_layer){layer};
}

static void match_layers_to_items(struct layer_list *list, struct gpu *gpu,
                                  const struct frame *frame)
{
    struct layer_list next = {.version = list->version + 1};
    for (int i = 0; frame && i < frame->count && next.count < WORLD_MAX_LAYERS; i++) {
        const struct item *item = frame->items[i];
        const struct layer_kind *kind = layer_kind_for(item->role);
        if (!kind)
            continue;
        struct listed_layer listed = take_entry(list, item, kind);
        listed.layer->item = item;
        listed.is_prepared &= listed.item_version == item->version;
        listed.item_version = item->version;
        next.items[next.count++] = listed;
    }
    layer_list_release(list, gpu);
    *list = next;
}

/* A value that does not suit the data gives way to the default. */
static struct value prefix_and_read_param(struct param *param, const char *prefix,
                                          const json_t *named)
{
    char name[PARAM_NAME_SIZE];
    text_print(name, sizeof name, "%s%s", prefix, param->name);
    strcpy(param->name, name);
    struct value value = param->initial;
    const json_t *json = json_object_get(named, name);
    struct error unsuited;
    if (json)
        param_read(param, json, &value, &unsuited);
    return value;
}

/* Returns how many `params` it has filled. */
static int read_layer_values(struct listed_layer *listed, const json_t *named, struct param *params)
{
    struct layer *layer = listed->layer;
    const struct layer_kind *kind = layer->kind;
    params[0] = layer_visible_param;
    listed->is_visible = prefix_and_read_param(&params[0], listed->prefix, named).number[0];
    memcpy(params + 1, kind->params, kind->param_count * sizeof *params);
    if (kind->fit_params)
        kind->fit_params(layer, params + 1);
    for (int i = 0; i < kind->param_count; i++)
        layer->values[i] = prefix_and_read_param(&params[1 + i], listed->prefix, named);
    if (kind->hide_params)
        kind->hide_params(layer, params + 1);
    return 1 + kind->param_count;
}

/* As it is for most pictures of a camera that moves. */
static bool is_current(struct layer_list *list, const struct frame *frame,
                       struct layer_settings settings)
{
    int count = 0;
    for (int i = 0; frame && i < frame->count; i++)
        count += item_role_is_layer(frame->items[i]->role);
    return count == list->count && settings.named == list->named &&
           strcmp(settings.own_prefix, list->own_prefix) == 0 && layer_list_find_items(list, frame);
}

bool layer_list_update(struct layer_list *list, struct gpu *gpu, const struct frame *frame,
                       struct layer_settings settings, struct param_list *params)
{
    if (is_current(list, frame, settings))
        return false;
    match_layers_to_items(list, gpu, frame);
    list->named = json_incref((json_t *)settings.named);
    text_print(list->own_prefix, sizeof list->own_prefix, "%s", settings.own_prefix);
    struct param *fitted =
        memory_resize(NULL, list->count * (1 + LAYER_MAX_PARAMS) + 1, sizeof *fitted);
    int count = 0;
    for (struct listed_layer *listed = list->items; listed < list->items + list->count; listed++) {
        if (settings.own_layer ? strcmp(listed->layer->name, settings.own_layer) == 0
                               : list->count == 1)
            text_print(listed->prefix, sizeof listed->prefix, "%s", settings.own_prefix);
        else
            text_print(listed->prefix, sizeof listed->prefix, "%s.", listed->layer->name);
        count += read_layer_values(listed, settings.named, fitted + count);
    }
    bool has_changed = param_list_update(params, fitted, count);
    free(fitted);
    return has_changed;
}

bool layer_list_find_items(struct layer_list *list, const struct frame *frame)
{
    for (int i = 0; i < list->count; i++) {
        struct layer *layer = list->items[i].layer;
        layer->item = frame_find_layer(frame, layer->name);
        if (!layer->item || layer->item->version != list->items[i].item_version)
            return false;
    }
    return true;
}

bool layer_list_prepare(struct layer_list *list, struct gpu *gpu, struct error *error)
{
    for (struct listed_layer *listed = list->items; listed < list->items + list->count; listed++) {
        struct layer *layer = listed->layer;
        layer->notice[0] = '\0';
        bool is_prepared = listed->is_visible && layer->kind->prepare(layer, gpu, error);
        list->version += is_prepared != listed->is_prepared;
        listed->is_prepared = is_prepared;
        if (!listed->is_visible || listed->is_prepared)
            continue;
        if (error->code == ERROR_GPU)
            return false;
        text_print(layer->notice, sizeof layer->notice, "it is left out: %s", error->message);
    }
    return true;
}

int layer_list_select(const struct layer_list *list, const struct layer_kind *kind,
                      struct layer *layers[WORLD_MAX_LAYERS])
{
    int count = 0;
    for (int i = 0; i < list->count; i++)
        if (list->items[i].is_prepared && list->items[i].layer->kind == kind)
            layers[count++] = list->items[i].layer;
    return count;
}

json_t *layer_list_describe(const struct layer_list *list)
{
    json_t *entries = json_array();
    for (const struct listed_layer *listed = list->items; listed < list->items + list->count;
         listed++) {
        struct layer *layer = listed->layer;
        json_t *entry =
            json_pack("{ss ss ss sb}", "name", layer->name, "prefix", listed->prefix, "kind",
                      item_role_name(layer->kind->role), "visible", listed->is_visible);
        if (listed->is_prepared)
            layer->kind->describe(layer, entry);
        json_array_append_new(entries, entry);
    }
    return entries;
}

void layer_list_trim(struct layer_list *list, struct gpu *gpu)
{
    for (int i = 0; i < list->count; i++) {
        struct layer *layer = list->items[i].layer;
        layer->kind->release(layer, gpu);
        memset(layer + 1, 0, layer->kind->size - sizeof *layer);
        list->items[i].is_prepared = false;
    }
}

void layer_list_release(struct layer_list *list, struct gpu *gpu)
{
    for (int i = 0; i < list->count; i++)
        destroy(list->items[i].layer, gpu);
    json_decref(list->named);
    *list = (struct layer_list){0};
}
