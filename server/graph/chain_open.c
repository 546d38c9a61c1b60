/* Builds a chain from a recipe. */
#include <string.h>

#include "base/memory.h"
#include "graph/chain.h"

/* What a scene calls the input of a pass that takes an array or geometry. */
#define FRAME_INPUT "inputImage"

struct build {
    struct chain *chain;
    struct scene scene;
    const struct chain *old;
    const struct pass_spec *base;
    int first_nodes[SCENE_MAX_STEPS]; /* of each step */
};

static struct instance *find_or_open(const struct build *build, const struct step *step,
                                     struct error *error)
{
    for (int i = 0; build->old && i < build->old->count; i++) {
        const struct node *node = &build->old->nodes[i];
        if (strcmp(node->name, step->name) == 0 &&
            instance_is_current(node->instance, step->spec, build->scene.stamps))
            return instance_ref(node->instance);
    }
    return instance_open(step->spec, build->base, build->scene.stamps, error);
}

static struct instance *find_or_open_adapter(const struct build *build, const char *name,
                                             const struct adapter *adapter, struct error *error)
{
    for (int i = 0; build->old && i < build->old->count; i++) {
        const struct node *node = &build->old->nodes[i];
        if (node->adapter == adapter && strcmp(node->name, name) == 0)
            return instance_ref(node->instance);
    }
    struct pass_spec spec = *build->base;
    spec.path = adapter->name ? adapter->name : name;
    struct pass *pass = adapter->open(&spec, error);
    return pass ? instance_adopt(pass) : NULL;
}

/* It follows the step before it, until a scene says otherwise. */
static struct node *append_node(struct chain *chain, const char *name, struct instance *instance)
{
    const struct pass *pass = instance->pass;
    int index = chain->count++;
    chain->nodes = memory_resize(chain->nodes, chain->count, sizeof *chain->nodes);
    struct node *node = &chain->nodes[index];
    *node = (struct node){
        .instance = instance, .first = index, .frame_from = -1, .format = pass->format};
    strcpy(node->name, name);
    for (int i = 0; i < PASS_MAX_INPUTS; i++)
        node->inputs[i].node = -1;
    if (pass->ops->read)
        node->frame_from = index;
    else if (pass->takes != DATA_IMAGE && index > 0)
        node->frame_from = chain->nodes[index - 1].first;
    else if (pass->input_count > 0)
        node->inputs[0].node = index - 1;
    return node;
}

static bool is_used_by_hand(const struct scene *scene, int after, const char *name)
{
    for (int i = after + 1; name && i < scene->count; i++)
        if (strcmp(json_string_value(json_object_get(scene->steps[i].spec, "path")), name) == 0)
            return true;
    return false;
}

static void name_adapter(const struct build *build, const char *stem, char name[NAME_SIZE])
{
    struct wire taken;
    struct error is_free;
    strcpy(name, stem);
    scene_make_unique(&build->scene, name);
    for (int number = 2; chain_find_output(build->chain, name, &taken, &is_free); number++) {
        name_with_number(name, stem, number);
        scene_make_unique(&build->scene, name);
    }
}

static bool append_adapter(struct build *build, int step, const struct adapter *adapter,
                           struct error *error)
{
    const struct step *source = &build->scene.steps[step];
    char name[NAME_SIZE];
    if (adapter->name)
        name_adapter(build, adapter->name, name);
    else
        strcpy(name, source->name);
    struct instance *instance = find_or_open_adapter(build, name, adapter, error);
    if (!instance)
        return false;
    struct node *node = append_node(build->chain, name, instance);
    node->adapter = adapter;
    node->is_prefixed = adapter->name || source->is_prefixed;
    node->first = node->frame_from = build->first_nodes[step];
    return true;
}

static bool append_adapters(struct build *build, int step, struct error *error)
{
    struct chain *chain = build->chain;
    int first = build->first_nodes[step];
    const struct pass *source = chain->nodes[first].instance->pass;
    const struct adapter *adapter;
    for (int i = 0; (adapter = catalog_adapter_at(i)); i++)
        if ((source->gives & adapter->follows) && !(source->gives & adapter->unless) &&
            !is_used_by_hand(&build->scene, step, adapter->name) &&
            !append_adapter(build, step, adapter, error))
            return false;
    for (int i = first; i < chain->count; i++)
        chain->nodes[i].last = chain->count - 1;
    return true;
}

static bool open_step(struct build *build, int index, struct instance *given, struct error *error)
{
    const struct step *step = &build->scene.steps[index];
    struct instance *instance = given ? instance_ref(given) : find_or_open(build, step, error);
    if (!instance)
        return false;
    build->first_nodes[index] = build->chain->count;
    struct node *node = append_node(build->chain, step->name, instance);
    node->is_prefixed = step->is_prefixed;
    node->is_active = true;

    const json_t *entry = json_object_get(step->spec, "entry");
    const char *format = json_string_value(json_object_get(entry, "format"));
    node->takes_view_size = json_object_get(entry, "size");
    if (format && !shape_parse_format(&node->format, format, error)) {
        error_prefix(error, "pass %s", step->name);
        return false;
    }
    return append_adapters(build, index, error);
}

static int find_input(const struct pass *pass, const char *name)
{
    for (int i = 0; i < pass->input_count; i++)
        if (strcmp(pass->inputs[i], name) == 0)
            return i;
    return -1;
}

/* `from` is [step index, output name]. */
static bool wire_input(struct build *build, struct node *node, const char *name, const json_t *from,
                       struct error *error)
{
    const struct node *nodes = build->chain->nodes;
    const struct pass *pass = node->instance->pass;
    int first = build->first_nodes[json_integer_value(json_array_get(from, 0))];
    if (pass->takes != DATA_IMAGE && strcmp(name, FRAME_INPUT) == 0) {
        node->frame_from = first;
        return true;
    }
    int input = find_input(pass, name);
    if (input < 0)
        return FAIL(error, ERROR_BAD_FILE, "pass %s has no input named \"%s\"", node->name, name);
    const char *output = json_string_value(json_array_get(from, 1));
    struct wire *wire = &node->inputs[input];
    wire->node = nodes[first].last;
    wire->output = instance_find_output(nodes[wire->node].instance, output);
    return wire->output >= 0 || FAIL(error, ERROR_BAD_FILE, "pass %s has no output named \"%s\"",
                                     nodes[first].name, output);
}

static bool wire_step(struct build *build, int index, struct error *error)
{
    json_t *inputs = build->scene.steps[index].inputs, *from;
    struct node *node = &build->chain->nodes[build->first_nodes[index]];
    if (inputs)
        node->inputs[0].node = -1;
    const char *name;
    json_object_foreach (inputs, name, from)
        if (!wire_input(build, node, name, from, error))
            return false;
    return true;
}

/* Any node of a step may turn out to be the one that makes its first output. */
static void trace_wires(struct chain *chain, int reader)
{
    for (int i = 0; i < PASS_MAX_INPUTS; i++) {
        struct wire wire = chain->nodes[reader].inputs[i];
        if (wire.node < 0)
            continue;
        chain->nodes[wire.node].read_outputs |= 1u << wire.output;
        if (wire.node < reader)
            continue;
        chain->uses |= USES_TIME;
        for (int n = wire.output ? wire.node : chain->nodes[wire.node].first; n <= wire.node; n++)
            chain->nodes[n].fed_back_outputs |= 1u << wire.output;
    }
}

static bool build_chain(struct build *build, const struct recipe *recipe, struct error *error)
{
    struct chain *chain = build->chain;
    if (recipe->given)
        scene_append_given(&build->scene, recipe->name);
    for (size_t i = 0; i < json_array_size(recipe->entries); i++)
        if (!scene_append(&build->scene, json_array_get(recipe->entries, i), error))
            return false;
    if (build->scene.count > recipe->max_passes)
        return FAIL(error, ERROR_LIMIT, "%d passes are more than %d; raise --max-passes",
                    build->scene.count, recipe->max_passes);
    for (int i = 0; i < build->scene.count; i++)
        if (!open_step(build, i, i == 0 ? recipe->given : NULL, error))
            return false;
    for (int i = 0; i < build->scene.count; i++)
        if (!wire_step(build, i, error))
            return false;
    for (int i = 0; i < chain->count; i++) {
        const struct pass *pass = chain->nodes[i].instance->pass;
        trace_wires(chain, i);
        chain->uses |= pass->uses;
        chain->is_live |= pass->is_live;
        chain->depends_on_data |= chain->nodes[i].adapter || pass->ops->fit_params;
    }
    return chain_gather_params(chain, error);
}

struct chain *chain_open(const struct recipe *recipe, const struct chain *old,
                         const struct pass_spec *base, json_t *stamps, struct error *error)
{
    struct build build = {.chain = NEW(struct chain), .old = old, .base = base};
    scene_init(&build.scene, stamps);
    build.chain->defaults = json_incref(build.scene.defaults);
    build.chain->scene_notices = json_incref(build.scene.notices);
    bool ok = build_chain(&build, recipe, error);
    scene_release(&build.scene);
    if (ok)
        return build.chain;
    chain_close(build.chain);
    return NULL;
}

void chain_close(struct chain *chain)
{
    if (!chain)
        return;
    for (int i = 0; i < chain->count; i++) {
        instance_unref(chain->nodes[i].instance);
        free(chain->nodes[i].param_indices);
        free(chain->nodes[i].values);
        json_decref(chain->nodes[i].named);
        param_list_clear(&chain->nodes[i].fitted);
    }
    free(chain->nodes);
    param_list_clear(&chain->params);
    json_decref(chain->defaults);
    json_decref(chain->scene_notices);
    free(chain);
}
