/* What others ask of a chain. */
#include <string.h>

#include "graph/chain.h"

bool node_makes_images(const struct node *node)
{
    return node->is_active && node->instance->pass->ops->run;
}

bool chain_find_output(const struct chain *chain, const char *name, struct wire *wire,
                       struct error *error)
{
    size_t length = strcspn(name, ".");
    for (wire->node = chain->count - 1; wire->node >= 0; wire->node--) {
        const struct node *node = &chain->nodes[wire->node];
        if (strlen(node->name) != length || strncmp(node->name, name, length) != 0)
            continue;
        wire->output = instance_find_output(node->instance, name + length + (name[length] == '.'));
        if (wire->output >= 0)
            return true;
    }
    return FAIL(error, ERROR_NOT_FOUND, "there is no pass named \"%s\"", name);
}

struct wire chain_route(const struct chain *chain, struct wire wire)
{
    if (wire.node < 0 || node_makes_images(&chain->nodes[wire.node]))
        return wire;
    const struct node *named = &chain->nodes[wire.node];
    for (int i = named->last; wire.output == 0 && i >= named->first; i--)
        if (node_makes_images(&chain->nodes[i]))
            return (struct wire){i, 0};
    return (struct wire){-1, 0};
}

struct frame *chain_source_frame(const struct chain *chain, int node)
{
    int from = chain->nodes[node].frame_from;
    for (int i = 0; from < 0 && i < chain->count; i++)
        from = chain->nodes[i].frame_from;
    return from < 0 ? NULL : chain->nodes[from].instance->frame;
}

const struct node *chain_slicer(const struct chain *chain)
{
    for (const struct node *node = chain->nodes; node < chain->nodes + chain->count; node++)
        if (node->is_active && node->instance->pass->takes == DATA_ARRAY)
            return node;
    return NULL;
}

bool chain_has_news(const struct chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (chain->nodes[i].is_active && instance_has_news(chain->nodes[i].instance))
            return true;
    return false;
}

bool chain_has_draft(const struct chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (chain->nodes[i].is_active && chain->nodes[i].instance->pass->is_draft)
            return true;
    return false;
}

bool chain_is_run(const struct chain *chain)
{
    const struct pass *first = chain->count > 0 ? chain->nodes[0].instance->pass : NULL;
    return first && (first->is_live || first->ops->count_stored);
}

bool chain_has_feedback(const struct chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (chain->nodes[i].fed_back_outputs || chain->nodes[i].instance->pass->has_feedback)
            return true;
    return false;
}

json_t *chain_notices(const struct chain *chain)
{
    json_t *notices = json_deep_copy(chain->scene_notices);
    for (const struct node *node = chain->nodes; node < chain->nodes + chain->count; node++) {
        const json_t *own = node->instance->pass->notices;
        for (size_t i = 0; node->is_active && i < json_array_size(own); i++)
            json_array_append_new(notices, json_copy(json_array_get(own, i)));
    }
    return notices;
}

bool chain_polls(const struct chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (chain->nodes[i].instance->pass->ops->poll)
            return true;
    return false;
}

bool chain_poll(const struct chain *chain)
{
    bool has_changed = false;
    for (int i = 0; i < chain->count; i++)
        has_changed |= instance_poll(chain->nodes[i].instance);
    return has_changed;
}
