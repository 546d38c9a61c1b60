/* Runs a chain for one frame. */
#include <string.h>

#include "base/memory.h"
#include "graph/catalog.h"
#include "graph/chain.h"

static bool has_news(const struct node *node)
{
    struct pass *pass = node->unit->pass;
    return pass->ops->has_news && pass->ops->has_news(pass);
}

bool chain_has_news(const struct chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (has_news(&chain->nodes[i]))
            return true;
    return false;
}

/* A pass that computes its whole output swaps two images. A source may count on finding what it
 * wrote last, so its output is copied. */
static bool remember_outputs(struct node *node, struct error *error)
{
    struct unit *unit = node->unit;
    bool swaps = unit->pass->is_gl || unit->pass->input_count > 0;
    for (int i = 0; i < PASS_MAX_OUTPUTS; i++) {
        struct image *latest = unit->outputs[i];
        if (!latest || !(node->fed_back_outputs >> i & 1))
            continue;
        if (swaps) {
            unit->outputs[i] = unit->previous[i];
            unit->previous[i] = latest;
            node->is_current = false;
        } else if (!image_copy(&unit->previous[i], latest, error)) {
            return false;
        }
    }
    return true;
}

static bool advance_feedback(struct node *node, const struct moment *moment, struct error *error)
{
    if (moment->index > 0)
        return remember_outputs(node, error);
    for (int i = 0; i < PASS_MAX_OUTPUTS; i++)
        image_free(&node->unit->previous[i]);
    return true;
}

static struct shape with_format(struct shape shape, struct shape format)
{
    return format.channels ? (struct shape){shape.width, shape.height, format.channels, format.type}
                           : shape;
}

static struct shape choose_shape(const struct chain *chain, int index,
                                 const struct chain_frame *frame)
{
    const struct node *node = &chain->nodes[index];
    struct shape shape = {frame->view_width, frame->view_height, 4, SAMPLE_U8};
    struct wire first = node->inputs[0];
    if (first.node >= 0 && !node->takes_view_size) {
        const struct node *from = &chain->nodes[first.node];
        if (first.node < index)
            shape = from->unit->outputs[first.output]->shape;
        else
            shape = with_format(shape, from->format);
        shape.channels = 4;
    }
    return with_format(shape, node->format);
}

static struct image **input_slot(const struct chain *chain, int reader, int input)
{
    struct wire wire = chain->nodes[reader].inputs[input];
    struct unit *from = chain->nodes[wire.node].unit;
    return wire.node < reader ? &from->outputs[wire.output] : &from->previous[wire.output];
}

static bool bind_inputs(const struct chain *chain, int index, struct pass_run *run,
                        struct error *error)
{
    for (int i = 0; i < PASS_MAX_INPUTS; i++) {
        struct wire wire = chain->nodes[index].inputs[i];
        if (wire.node < 0)
            continue;
        const struct node *from = &chain->nodes[wire.node];
        struct image **slot = input_slot(chain, index, i);
        if (!*slot) {
            struct shape shape = with_format(run->shape, from->format);
            if (!image_reserve(run->gpu, slot, shape, error))
                return false;
            (*slot)->meaning.is_colour =
                shape.channels > 2 && (from->unit->pass->is_gl || shape.type == SAMPLE_U8);
        }
        run->inputs[i] = *slot;
    }
    return true;
}

/* Notes what the node is about to run with, and tells whether that differs from the last time. */
static bool note_arguments(struct node *node, const struct pass_run *run, const struct value *all)
{
    bool differs =
        !shape_equal(node->shape, run->shape) || node->wanted_outputs != run->wanted_outputs;
    if (node->unit->pass->uses & USES_VIEW)
        differs |= node->view_width != run->view_width || node->view_height != run->view_height;
    node->view_width = run->view_width;
    node->view_height = run->view_height;
    node->shape = run->shape;
    node->wanted_outputs = run->wanted_outputs;
    for (int i = 0; i < node->unit->pass->params.count; i++) {
        differs |= !value_equal(&node->values[i], &all[node->param_indices[i]]);
        node->values[i] = all[node->param_indices[i]];
    }
    for (int i = 0; i < PASS_MAX_INPUTS; i++) {
        uint64_t version = run->inputs[i] ? run->inputs[i]->version : 0;
        differs |= node->input_versions[i] != version;
        node->input_versions[i] = version;
    }
    return differs;
}

static bool is_stirred(const struct node *node, const struct chain_frame *frame)
{
    const struct pass *pass = node->unit->pass;
    bool expects_news = frame->is_offline && frame->moment->is_advancing && pass->ops->has_news;
    return (pass->uses & frame->changed) || expects_news || (frame->takes_news && has_news(node));
}

/* Maps in one step the textures of the kernels from `first` on, up to the next GL pass. */
static bool map_kernel_run(const struct chain *chain, int first, struct error *error)
{
    struct image
        *images[2 * SCENE_MAX_STEPS * (PASS_MAX_INPUTS + 1)]; /* each may have an adapter */
    int count = 0;
    for (int i = first; i < chain->count && !chain->nodes[i].unit->pass->is_gl; i++) {
        images[count++] = chain->nodes[i].unit->outputs[0];
        for (int input = 0; input < PASS_MAX_INPUTS; input++)
            if (chain->nodes[i].inputs[input].node >= 0)
                images[count++] = *input_slot(chain, i, input);
    }
    return image_map_all(images, count, error);
}

static bool run_node(struct chain *chain, int index, const struct chain_frame *frame,
                     struct error *error)
{
    struct node *node = &chain->nodes[index];
    struct unit *unit = node->unit;
    struct pass_run run = {
        .gpu = frame->gpu,
        .moment = frame->moment,
        .values = node->values,
        .shape = choose_shape(chain, index, frame),
        .view_width = frame->view_width,
        .view_height = frame->view_height,
        .outputs = unit->outputs,
        .wanted_outputs = 1 | node->read_outputs | unit->asked_outputs,
    };
    if (!bind_inputs(chain, index, &run, error))
        return false;
    bool differs = note_arguments(node, &run, frame->values);
    if (node->is_current && !differs && !is_stirred(node, frame))
        return true;

    node->is_current = false;
    bool is_gl = unit->pass->is_gl;
    if (!is_gl && !map_kernel_run(chain, index, error))
        return false;
    if (frame->is_timed)
        stopwatch_start(frame->gpu, &unit->stopwatch, is_gl);
    node->is_current = unit_run(unit, &run, error);
    if (frame->is_timed)
        stopwatch_stop(frame->gpu, &unit->stopwatch);
    node->has_just_run = true;
    if (node->is_current && unit->pass->input_count == 0)
        unit->adapter = catalog_adapter(&unit->outputs[0]->meaning);
    return node->is_current;
}

bool chain_run(struct chain *chain, const struct chain_frame *frame, struct error *error)
{
    for (int i = 0; frame->moment->is_advancing && i < chain->count; i++)
        if (!advance_feedback(&chain->nodes[i], frame->moment, error))
            return false;
    for (int i = 0; i < chain->count; i++) {
        const struct node *node = &chain->nodes[i];
        if (!run_node(chain, i, frame, error)) {
            if (chain->count > 1 && error->code != ERROR_COMPILE)
                error_prefix(error, "pass %s", node->name);
            return false;
        }
        if (node->adapter != node->unit->adapter)
            return FAIL(error, ERROR_UNAVAILABLE, "the data has changed its kind");
    }
    return true;
}

void chain_finish(struct chain *chain)
{
    for (int i = 0; i < chain->count; i++) {
        struct pass *pass = chain->nodes[i].unit->pass;
        if (chain->nodes[i].has_just_run && pass->ops->finish)
            pass->ops->finish(pass);
        chain->nodes[i].has_just_run = false;
    }
}

bool chain_needs_adapting(const struct chain *chain)
{
    for (int i = 0; i < chain->count; i++)
        if (chain->nodes[i].adapter != chain->nodes[i].unit->adapter)
            return true;
    return false;
}
