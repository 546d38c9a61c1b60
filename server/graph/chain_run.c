/* Runs a chain for one frame. */
#include <string.h>

#include "base/memory.h"
#include "graph/chain.h"

/* Any beyond these are mapped when they are used. */
enum { MOST_MAPPED_AT_ONCE = 1024 };

/* A pass that computes its whole output swaps two images. A source may count on finding what it
 * wrote last, so its output is copied. */
static bool remember_outputs(struct node *node, struct error *error)
{
    struct instance *instance = node->instance;
    bool swaps = instance->pass->is_gl || instance->pass->input_count > 0;
    for (int i = 0; i < PASS_MAX_OUTPUTS; i++) {
        struct image *latest = instance->outputs[i];
        if (!latest || !(node->fed_back_outputs >> i & 1))
            continue;
        if (swaps) {
            instance->outputs[i] = instance->previous[i];
            instance->previous[i] = latest;
            node->is_current = false;
        } else if (!image_copy(&instance->previous[i], latest, error)) {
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
        image_free(&node->instance->previous[i]);
    return true;
}

static struct shape with_format(struct shape shape, struct shape format)
{
    return format.channels ? (struct shape){shape.width, shape.height, format.channels, format.type}
                           : shape;
}

static struct wire input_wire(const struct chain *chain, int reader, int input)
{
    return chain_route(chain, chain->nodes[reader].inputs[input]);
}

static bool check_inputs(const struct chain *chain, int reader, struct error *error)
{
    for (int i = 0; i < PASS_MAX_INPUTS; i++) {
        int from = chain->nodes[reader].inputs[i].node;
        if (from >= 0 && input_wire(chain, reader, i).node < 0)
            return FAIL(error, ERROR_BAD_FILE,
                        "it needs an image that %s does not make of this data",
                        chain->nodes[chain->nodes[from].first].name);
    }
    return true;
}

static struct shape choose_shape(const struct chain *chain, int index, const struct chain_job *job)
{
    const struct node *node = &chain->nodes[index];
    struct shape shape = {job->view_width, job->view_height, 4, SAMPLE_U8};
    struct wire first = input_wire(chain, index, 0);
    if (first.node >= 0 && !node->takes_view_size) {
        const struct node *from = &chain->nodes[first.node];
        if (first.node < index)
            shape = from->instance->outputs[first.output]->shape;
        else
            shape = with_format(shape, from->format);
        shape.channels = 4;
    }
    return with_format(shape, node->format);
}

static struct image **input_slot(const struct chain *chain, int reader, int input)
{
    struct wire wire = input_wire(chain, reader, input);
    struct instance *from = chain->nodes[wire.node].instance;
    return wire.node < reader ? &from->outputs[wire.output] : &from->previous[wire.output];
}

/* An adapter that draws layers may draw them into the picture that those before it have made. */
static struct image *find_backdrop(const struct chain *chain, int index)
{
    const struct node *node = &chain->nodes[index];
    if (!node->adapter || node->instance->pass->takes != DATA_GEOMETRY)
        return NULL;
    while (--index >= node->first)
        if (node_makes_images(&chain->nodes[index]))
            return chain->nodes[index].instance->outputs[0];
    return NULL;
}

static bool bind_inputs(const struct chain *chain, int index, struct pass_run *run,
                        struct error *error)
{
    run->inputs[0] = find_backdrop(chain, index);
    for (int i = 0; i < PASS_MAX_INPUTS; i++) {
        struct wire wire = input_wire(chain, index, i);
        if (wire.node < 0)
            continue;
        const struct node *from = &chain->nodes[wire.node];
        struct image **slot = input_slot(chain, index, i);
        if (!*slot) {
            struct shape shape = with_format(run->shape, from->format);
            if (!image_reserve(run->gpu, slot, shape, error))
                return false;
            (*slot)->meaning.is_colour =
                shape.channels > 2 && (from->instance->pass->is_gl || shape.type == SAMPLE_U8);
        }
        run->inputs[i] = *slot;
    }
    return true;
}

/* Notes what the node is about to run with, and tells whether that differs from the last time. */
static bool note_arguments(const struct chain *chain, struct node *node, const struct pass_run *run)
{
    bool differs =
        !shape_equal(node->shape, run->shape) || node->wanted_outputs != run->wanted_outputs;
    if (node->instance->pass->uses & USES_VIEW)
        differs |= node->view_width != run->view_width || node->view_height != run->view_height;
    node->view_width = run->view_width;
    node->view_height = run->view_height;
    node->shape = run->shape;
    node->wanted_outputs = run->wanted_outputs;
    if (node->frame_from >= 0) {
        uint64_t version = chain->nodes[node->frame_from].instance->frame_version;
        differs |= node->frame_version != version;
        node->frame_version = version;
    }
    for (int i = 0; i < PASS_MAX_INPUTS; i++) {
        uint64_t version = run->inputs[i] ? run->inputs[i]->version : 0;
        differs |= node->input_versions[i] != version;
        node->input_versions[i] = version;
    }
    return differs;
}

/* Maps in one step the textures of the kernels from `first` on, up to the next GL pass. */
static bool map_kernel_run(const struct chain *chain, int first, struct error *error)
{
    struct image *images[MOST_MAPPED_AT_ONCE];
    int count = 0;
    for (int i = first; i < chain->count && count + PASS_MAX_INPUTS < MOST_MAPPED_AT_ONCE; i++) {
        const struct node *node = &chain->nodes[i];
        if (!node_makes_images(node))
            continue;
        if (node->instance->pass->is_gl)
            break;
        images[count++] = node->instance->outputs[0];
        for (int input = 0; input < PASS_MAX_INPUTS; input++)
            if (input_wire(chain, i, input).node >= 0)
                images[count++] = *input_slot(chain, i, input);
    }
    return image_map_all(images, count, error);
}

static void place_drag(struct moment *moment, const double drag[4], struct shape shape)
{
    const int size[2] = {shape.width, shape.height};
    for (int axis = 0; axis < 2; axis++) {
        moment->drag_start[axis] = (float)(drag[axis] * size[axis]);
        moment->drag_end[axis] = (float)(drag[2 + axis] * size[axis]);
        if (!moment->has_pointer)
            moment->pointer[axis] = moment->drag_end[axis];
    }
    moment->has_pressed = true;
}

static bool queue_node(struct chain *chain, int index, struct pass_run run,
                       const struct chain_job *job, struct error *error)
{
    struct instance *instance = chain->nodes[index].instance;
    bool is_gl = instance->pass->is_gl;
    struct moment moment;
    if (job->drag) {
        moment = *job->moment;
        place_drag(&moment, job->drag, run.shape);
        run.moment = &moment;
    }
    if (!is_gl && !map_kernel_run(chain, index, error))
        return false;
    if (job->is_timed)
        stopwatch_start(job->gpu, &instance->stopwatch, is_gl);
    chain->took_news |= instance_has_news(instance);
    chain->nodes[index].has_just_run = true;
    instance->pass->is_draft = false;
    bool ok = instance_run(instance, &run, error);
    if (job->is_timed)
        stopwatch_stop(job->gpu, &instance->stopwatch);
    if (instance->pass->has_new_params)
        node_fit_params(chain, &chain->nodes[index], job);
    return ok;
}

static bool run_node(struct chain *chain, int index, const struct chain_job *job,
                     struct error *error)
{
    struct node *node = &chain->nodes[index];
    if (!check_inputs(chain, index, error))
        return false;
    struct pass_run run = node_arguments(chain, node, job);
    run.shape = choose_shape(chain, index, job);
    run.outputs = node->instance->outputs;
    run.wanted_outputs = 1 | node->read_outputs | node->instance->asked_outputs;
    if (!bind_inputs(chain, index, &run, error))
        return false;
    bool differs = note_arguments(chain, node, &run);
    if (!node->is_current || differs || node->instance->pass->is_draft ||
        node_is_stirred(node, job))
        node->is_current = queue_node(chain, index, run, job, error);
    return node->is_current;
}

bool chain_run(struct chain *chain, const struct chain_job *job, struct error *error)
{
    for (int i = 0; job->moment->is_advancing && i < chain->count; i++)
        if (!advance_feedback(&chain->nodes[i], job->moment, error))
            return false;
    for (int i = 0; i < chain->count; i++)
        if (node_makes_images(&chain->nodes[i]) && !run_node(chain, i, job, error))
            return node_blame(chain, &chain->nodes[i], error);
    return true;
}

void chain_finish(struct chain *chain)
{
    for (struct node *node = chain->nodes; node < chain->nodes + chain->count; node++) {
        struct pass *pass = node->instance->pass;
        if (node->has_just_run && pass->ops->finish)
            pass->ops->finish(pass);
        node->has_just_run = node->is_prepared = false;
    }
    chain->took_news = false;
}

void chain_drop_images(struct chain *chain)
{
    for (struct node *node = chain->nodes; node < chain->nodes + chain->count; node++) {
        const struct pass *pass = node->instance->pass;
        bool can_be_made_again = node->frame_from >= 0 || pass->input_count > 0;
        if (can_be_made_again && !(chain->uses & USES_TIME)) {
            instance_free_images(node->instance);
            node->is_current = false;
        }
    }
}

bool chain_park(struct chain *chain, struct error *error)
{
    for (int node = 0; node < chain->count; node++) {
        struct instance *instance = chain->nodes[node].instance;
        instance_trim(instance);
        for (int i = 0; i < PASS_MAX_OUTPUTS; i++)
            if ((instance->outputs[i] && !image_park(instance->outputs[i], error)) ||
                (instance->previous[i] && !image_park(instance->previous[i], error)))
                return false;
    }
    return true;
}
