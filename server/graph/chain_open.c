/* Builds a chain from a recipe. */
#include <string.h>

#include "base/memory.h"
#include "graph/chain.h"

struct build {
    struct chain *chain;
    struct scene scene;
    const struct chain *old;
    const struct pass_spec *base;
    /* A step's own node, and the one whose output stands for it: its adapter, if it has one. */
    int own_nodes[SCENE_MAX_STEPS], last_nodes[SCENE_MAX_STEPS];
};

static struct unit *find_or_open(const struct build *build, const char *name, const json_t *spec,
                                 struct error *error)
{
    for (int i = 0; build->old && i < build->old->count; i++) {
        const struct node *node = &build->old->nodes[i];
        if (strcmp(node->name, name) == 0 && unit_is_current(node->unit, spec, build->scene.stamps))
            return unit_ref(node->unit);
    }
    return unit_open(spec, build->base, build->scene.stamps, error);
}

/* Its first input follows the node before it, until a scene says otherwise. */
static struct node *append_node(struct chain *chain, const char *name, struct unit *unit)
{
    chain->nodes = memory_resize(chain->nodes, chain->count + 1, sizeof *chain->nodes);
    struct node *node = &chain->nodes[chain->count];
    *node = (struct node){
        .is_prefixed = true, .unit = unit, .adapter = unit->adapter, .format = unit->pass->format};
    strcpy(node->name, name);
    for (int i = 0; i < PASS_MAX_INPUTS; i++)
        node->inputs[i].node = -1;
    if (unit->pass->input_count > 0)
        node->inputs[0].node = chain->count - 1;
    chain->count++;
    return node;
}

static bool is_used_by_hand(const struct scene *scene, int after, const char *adapter)
{
    for (int i = after + 1; i < scene->count; i++)
        if (strcmp(json_string_value(json_object_get(scene->steps[i].spec, "path")), adapter) == 0)
            return true;
    return false;
}

static bool append_adapter(struct build *build, const char *adapter, struct error *error)
{
    char name[NAME_SIZE];
    struct wire unused;
    strcpy(name, adapter);
    scene_make_unique(&build->scene, name);
    for (int number = 2; chain_find_output(build->chain, name, &unused, error); number++) {
        name_with_number(name, adapter, number);
        scene_make_unique(&build->scene, name);
    }
    json_t *spec = json_pack("{ss s{}}", "path", adapter, "entry");
    struct unit *unit = find_or_open(build, name, spec, error);
    json_decref(spec);
    return unit && append_node(build->chain, name, unit);
}

static bool open_step(struct build *build, int index, struct unit *given, struct error *error)
{
    const struct step *step = &build->scene.steps[index];
    struct unit *unit =
        given ? unit_ref(given) : find_or_open(build, step->name, step->spec, error);
    if (!unit)
        return false;
    build->own_nodes[index] = build->chain->count;
    struct node *node = append_node(build->chain, step->name, unit);
    node->is_prefixed = step->is_prefixed;

    const json_t *entry = json_object_get(step->spec, "entry");
    const char *format = json_string_value(json_object_get(entry, "format"));
    node->takes_view_size = json_object_get(entry, "size");
    if (format && !shape_parse_format(&node->format, format, error)) {
        error_prefix(error, "pass %s", step->name);
        return false;
    }
    bool is_adapted = node->adapter && !is_used_by_hand(&build->scene, index, node->adapter);
    if (is_adapted && !append_adapter(build, node->adapter, error))
        return false;
    build->last_nodes[index] = build->chain->count - 1;
    return true;
}

static int find_input(const struct pass *pass, const char *name)
{
    for (int i = 0; i < pass->input_count; i++)
        if (strcmp(pass->inputs[i], name) == 0)
            return i;
    return -1;
}

static bool wire_step(struct build *build, int index, struct error *error)
{
    json_t *inputs = build->scene.steps[index].inputs, *from;
    struct node *nodes = build->chain->nodes, *node = &nodes[build->own_nodes[index]];
    if (inputs)
        node->inputs[0].node = -1;
    const char *name;
    json_object_foreach (inputs, name, from) {
        int input = find_input(node->unit->pass, name);
        if (input < 0)
            return FAIL(error, ERROR_BAD_FILE, "pass %s has no input named \"%s\"", node->name,
                        name);
        struct wire *wire = &node->inputs[input];
        const char *output = json_string_value(json_array_get(from, 1));
        wire->node = build->last_nodes[json_integer_value(json_array_get(from, 0))];
        wire->output = unit_find_output(nodes[wire->node].unit, output);
        if (wire->output < 0)
            return FAIL(error, ERROR_BAD_FILE, "pass %s has no output named \"%s\"",
                        nodes[wire->node].name, output);
    }
    return true;
}

static void trace_wires(struct chain *chain, int reader)
{
    for (int i = 0; i < PASS_MAX_INPUTS; i++) {
        struct wire wire = chain->nodes[reader].inputs[i];
        if (wire.node >= 0)
            chain->nodes[wire.node].read_outputs |= 1u << wire.output;
        if (wire.node >= reader) {
            chain->nodes[wire.node].fed_back_outputs |= 1u << wire.output;
            chain->uses |= USES_TIME;
        }
    }
}

static bool gather_params(struct chain *chain, struct node *node, struct error *error)
{
    const struct param_list *own = &node->unit->pass->params;
    node->param_indices = memory_zeroed(own->count, sizeof *node->param_indices);
    node->values = memory_zeroed(own->count, sizeof *node->values);
    for (int i = 0; i < own->count; i++) {
        struct param param = own->items[i];
        if (!param.label[0])
            strcpy(param.label, own->items[i].name);
        if (node->is_prefixed && !strchr(param.name, '.'))
            text_print(param.name, sizeof param.name, "%s.%s", node->name, own->items[i].name);
        if (param_list_find(&chain->params, param.name) < 0 &&
            !param_list_add(&chain->params, &param, 1, error))
            return false;
        node->param_indices[i] = param_list_find(&chain->params, param.name);
    }
    return true;
}

static void gather_the_rest(struct chain *chain, const struct node *node)
{
    const struct pass *pass = node->unit->pass;
    chain->uses |= pass->uses;
    for (size_t i = 0; i < json_array_size(pass->notices); i++)
        json_array_append_new(chain->notices, json_copy(json_array_get(pass->notices, i)));
    for (int i = 0; pass->extra_outputs && pass->extra_outputs[i]; i++)
        json_array_append_new(chain->outputs,
                              json_sprintf("%s.%s", node->name, pass->extra_outputs[i]));
    json_array_append_new(chain->outputs, json_string(node->name));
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
        trace_wires(chain, i);
        gather_the_rest(chain, &chain->nodes[i]);
        if (!gather_params(chain, &chain->nodes[i], error))
            return false;
    }
    return true;
}

struct chain *chain_open(const struct recipe *recipe, const struct chain *old,
                         const struct pass_spec *base, json_t *stamps, struct error *error)
{
    struct build build = {.chain = NEW(struct chain), .old = old, .base = base};
    scene_init(&build.scene, stamps);
    build.chain->defaults = json_incref(build.scene.defaults);
    build.chain->notices = json_incref(build.scene.notices);
    build.chain->outputs = json_array();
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
        unit_unref(chain->nodes[i].unit);
        free(chain->nodes[i].param_indices);
        free(chain->nodes[i].values);
    }
    free(chain->nodes);
    param_list_clear(&chain->params);
    json_decref(chain->defaults);
    json_decref(chain->notices);
    json_decref(chain->outputs);
    free(chain);
}

bool chain_find_output(const struct chain *chain, const char *name, struct wire *wire,
                       struct error *error)
{
    size_t length = strcspn(name, ".");
    for (wire->node = 0; wire->node < chain->count; wire->node++) {
        const struct node *node = &chain->nodes[wire->node];
        if (strlen(node->name) != length || strncmp(node->name, name, length) != 0)
            continue;
        wire->output = unit_find_output(node->unit, name + length + (name[length] == '.'));
        if (wire->output >= 0)
            return true;
    }
    return FAIL(error, ERROR_NOT_FOUND, "there is no pass named \"%s\"", name);
}
