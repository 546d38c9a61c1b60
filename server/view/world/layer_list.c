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
        if (listed.layer && listed.layer->kind == kind && strcmp(listed.layer->name, item->name) == 0) {
            list->items[i].layer = NULL;
            return listed;
        }
    }
    struct layer *layer = memory_zeroed(1, kind->size);
    layer->kind = kind;
    strcpy(layer->name, item->name);
    return (struct listed_layer){layer};
}

static void follow_frame(struct layer_list *list, struct gpu *gpu, const struct frame *frame)
{
    struct layer_list next = {0};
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
static struct value name_and_read(struct param *param, const char *prefix, const json_t *named)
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
static int take_values(struct listed_layer *listed, const json_t *named, struct param *params)
{
    struct layer *layer = listed->layer;
    const struct layer_kind *kind = layer->kind;
    params[0] = layer_visible_param;
    listed->is_visible = name_and_read(&params[0], listed->prefix, named).number[0];
    memcpy(params + 1, kind->params, kind->param_count * sizeof *params);
    if (kind->fit_params)
        kind->fit_params(layer, params + 1);
    for (int i = 0; i < kind->param_count; i++)
        layer->values[i] = name_and_read(&params[1 + i], listed->prefix, named);
    if (kind->hide_params)
        kind->hide_params(layer, params + 1);
    return 1 + kind->param_count;
}

bool layer_list_update(struct layer_list *list, struct gpu *gpu, const struct frame *frame,
                       struct layer_settings settings, struct param_list *params)
{
    follow_frame(list, gpu, frame);
    struct param *fitted =
        memory_resize(NULL, list->count * (1 + LAYER_MAX_PARAMS) + 1, sizeof *fitted);
    int count = 0;
    for (struct listed_layer *listed = list->items; listed < list->items + list->count; listed++) {
        if (settings.own_layer ? strcmp(listed->layer->name, settings.own_layer) == 0 : list->count == 1)
            text_print(listed->prefix, sizeof listed->prefix, "%s", settings.own_prefix);
        else
            text_print(listed->prefix, sizeof listed->prefix, "%s.", listed->layer->name);
        count += take_values(listed, settings.named, fitted + count);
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
        listed->is_prepared = listed->is_visible && layer->kind->prepare(layer, gpu, error);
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
        json_t *entry = json_pack("{ss ss ss sb}", "name", layer->name, "prefix", listed->prefix,
                                  "kind", item_role_name(layer->kind->role), "visible",
                                  listed->is_visible);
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
    list->count = 0;
}
