/* A chain's parameters: all that it can have, and those that suit the present data. */
#include <string.h>

#include "base/memory.h"
#include "graph/chain.h"

/* Each array has its own axes, so only the first goes without its name before them. */
static bool follows_another_array(const struct chain *chain, const struct node *node)
{
    if (!(chain->nodes[node->first].instance->pass->gives & GIVES_ARRAY) ||
        (node->adapter && node->adapter->name))
        return false;
    for (int i = 0; i < node->first; i++)
        if (chain->nodes[i].instance->pass->gives & GIVES_ARRAY)
            return true;
    return false;
}

static struct param name_in_chain(const struct chain *chain, const struct node *node,
                                  const struct param *own)
{
    struct param param = *own;
    bool prefixes_all = follows_another_array(chain, node);
    if (!param.label[0])
        strcpy(param.label, own->name);
    if (prefixes_all || (node->is_prefixed && !strchr(own->name, '.')))
        text_print(param.name, sizeof param.name, "%s.%s", node->name, own->name);
    if (prefixes_all && own->unsets[0])
        text_print(param.unsets, sizeof param.unsets, "%s.%s", node->name, own->unsets);
    return param;
}

static bool gather_node(struct chain *chain, struct node *node, struct error *error)
{
    const struct param_list *own = &node->instance->pass->params;
    node->param_indices = memory_zeroed(own->count, sizeof *node->param_indices);
    node->values = memory_zeroed(own->count, sizeof *node->values);
    if (node->is_prefixed)
        text_print(node->prefix, sizeof node->prefix, "%s.", node->name);
    if (!chain->find_layer_param) /* only the first step may have names with no prefix */
        chain->find_layer_param = node->instance->pass->ops->find_layer_param;
    for (int i = 0; i < own->count; i++) {
        struct param param = name_in_chain(chain, node, &own->items[i]);
        if (param_list_find(&chain->params, param.name) < 0 &&
            !param_list_add(&chain->params, &param, 1, error))
            return false;
        node->param_indices[i] = param_list_find(&chain->params, param.name);
    }
    return true;
}

static bool add_pass_choice(struct chain *chain, struct error *error)
{
    char **names = memory_zeroed((size_t)chain->count * PASS_MAX_OUTPUTS + 1, sizeof *names);
    int count = 0;
    for (const struct node *node = chain->nodes; node < chain->nodes + chain->count; node++) {
        const struct pass *pass = node->instance->pass;
        for (int i = 0; pass->extra_outputs && pass->extra_outputs[i]; i++)
            names[count++] = text_format("%s.%s", node->name, pass->extra_outputs[i]);
        if (pass->ops->run)
            names[count++] = text_format("%s", node->name);
    }
    struct param choice = {"view.pass", "Pass", PARAM_ENUM, .initial.number = {count - 1},
                           .options = (const char *const *)names};
    bool ok = param_list_add(&chain->params, &choice, 1, error);
    while (count > 0)
        free(names[--count]);
    free(names);
    return ok;
}

bool chain_gather_params(struct chain *chain, struct error *error)
{
    for (int i = 0; i < chain->count; i++)
        if (!gather_node(chain, &chain->nodes[i], error))
            return false;
    return add_pass_choice(chain, error);
}

static bool find_offered(const struct chain *chain, const char *name, struct wire *wire)
{
    struct error unknown;
    return chain_find_output(chain, name, wire, &unknown) &&
           node_makes_images(&chain->nodes[wire->node]);
}

struct wire chain_viewed(const struct chain *chain, const struct value *values)
{
    int last = chain->params.count - 1;
    const char *name = chain->params.items[last].options[(int)values[last].number[0]];
    struct wire wire;
    if (values[last].is_set && find_offered(chain, name, &wire))
        return wire;
    return chain_route(chain, (struct wire){chain->count - 1, 0});
}

static const char **fit_pass_choice(const struct chain *chain, struct param *choice)
{
    int declared = param_option_count(choice), count = 0;
    const char **names = memory_zeroed(declared + 1, sizeof *names);
    struct wire wire;
    for (int i = 0; i < declared; i++)
        if (find_offered(chain, choice->options[i], &wire))
            names[count++] = choice->options[i];
    choice->is_hidden = count < 2;
    if (count > 0) {
        choice->options = names;
        choice->initial.number[0] = count - 1;
    }
    return names;
}

/* The chain's name, label and `unsets` stay, since they may have a prefix. */
static void take_fit(struct param *param, const struct param *fitted)
{
    struct param named = *fitted;
    strcpy(named.name, param->name);
    strcpy(named.unsets, param->unsets);
    if (!named.label[0])
        strcpy(named.label, param->label);
    *param = named;
}

const char **chain_fit_params(struct chain *chain, struct param *params)
{
    int count = chain->params.count;
    for (int i = 0; i < count; i++) {
        params[i] = chain->params.items[i];
        params[i].is_hidden = true;
    }
    for (const struct node *node = chain->nodes; node < chain->nodes + chain->count; node++) {
        const struct param_list *own = &node->instance->pass->params;
        for (int i = 0; node->is_active && i < own->count; i++) {
            if (node->fitted.count > 0)
                take_fit(&params[node->param_indices[i]], &node->fitted.items[i]);
            else
                params[node->param_indices[i]].is_hidden = own->items[i].is_hidden;
        }
    }
    chain->has_new_fit = false;
    return fit_pass_choice(chain, &params[count - 1]);
}

void chain_list_layer_params(const struct chain *chain, struct param_list *params)
{
    for (const struct node *node = chain->nodes; node < chain->nodes + chain->count; node++) {
        const struct param_list *own = &node->instance->pass->layer_params;
        struct error is_shared; /* layers of one name, in two passes, share their parameters */
        for (int i = 0; node->is_active && i < own->count; i++)
            param_list_add(params, &own->items[i], 1, &is_shared);
    }
}
