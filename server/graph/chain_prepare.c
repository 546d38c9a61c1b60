/* Finds out what each pass will get, before any of them runs. */
#include "base/memory.h"
#include "graph/chain.h"

struct frame *node_frame(const struct chain *chain, const struct node *node)
{
    for (const struct node *before = node; node->adapter && before > chain->nodes + node->first;) {
        struct pass *pass = (--before)->instance->pass;
        if (before->is_active && pass->ops->derive && pass->ops->derive(pass))
            return pass->ops->derive(pass);
    }
    return node->frame_from < 0 ? NULL : chain->nodes[node->frame_from].instance->frame;
}

struct pass_run node_arguments(const struct chain *chain, const struct node *node,
                               const struct chain_job *job)
{
    return (struct pass_run){
        .gpu = job->gpu,
        .moment = job->moment,
        .values = node->values,
        .frame = node_frame(chain, node),
        .named = job->named,
        .prefix = node->prefix,
        .view_width = job->view_width,
        .view_height = job->view_height,
        .stored_index = job->stored_index,
        .may_draft = job->may_draft,
    };
}

bool node_is_stirred(const struct node *node, const struct chain_job *job)
{
    const struct pass *pass = node->instance->pass;
    bool expects_news = job->is_offline && job->moment->is_advancing && pass->ops->has_news;
    return (pass->uses & job->changed) || expects_news ||
           (job->takes_news && instance_has_news(node->instance));
}

static void set_active(struct chain *chain, struct node *node, bool is_active)
{
    if (node->is_active == is_active)
        return;
    node->is_active = is_active;
    node->is_current = false;
    node->fitted_values = 0;
    chain->has_new_fit = true;
    if (is_active)
        return;
    instance_free_images(node->instance);
    instance_trim(node->instance);
}

bool node_blame(const struct chain *chain, const struct node *node, struct error *error)
{
    bool is_alone = chain->nodes[0].last == chain->count - 1;
    if (!is_alone && error->code != ERROR_COMPILE && error->code != ERROR_UNAVAILABLE)
        error_prefix(error, "pass %s", node->name);
    return false;
}

static void fit_params(struct chain *chain, struct node *node, const struct chain_job *job)
{
    struct pass *pass = node->instance->pass;
    int count = pass->params.count;
    struct param *params = memory_resize(NULL, count, sizeof *params);
    struct value *values = memory_resize(NULL, count, sizeof *values);
    for (int i = 0; i < count; i++) {
        params[i] = pass->params.items[i];
        values[i] = job->values[node->param_indices[i]];
    }
    struct pass_run run = node_arguments(chain, node, job);
    run.values = values;
    pass->ops->fit_params(pass, &run, params);
    chain->has_new_fit |= param_list_update(&node->fitted, params, count) || pass->has_new_params;
    pass->has_new_params = false;
    free(values);
    free(params);
}

/* An event that is true in two frames running has happened twice. */
static void take_values(struct node *node, const struct chain_job *job)
{
    const struct param_list *own = &node->instance->pass->params;
    for (int i = 0; i < own->count; i++) {
        struct value value = job->values[node->param_indices[i]];
        if (node->fitted.count > 0 && own->items[i].type != PARAM_EVENT)
            value = param_fit_value(&own->items[i], &node->fitted.items[i], &value);
        if (!value_equal(&node->values[i], &value) ||
            (own->items[i].type == PARAM_EVENT && value.number[0])) {
            node->has_new_values = true;
            node->is_current = false;
        }
        node->values[i] = value;
    }
    if (node->named == job->named || !node->instance->pass->ops->find_layer_param)
        return;
    json_decref(node->named);
    node->named = json_incref(job->named);
    node->is_current = false;
}

void node_fit_params(struct chain *chain, struct node *node, const struct chain_job *job)
{
    if (node->is_active && node->instance->pass->ops->fit_params)
        fit_params(chain, node, job);
    take_values(node, job);
}

static bool wants_read(const struct node *node, const struct chain_job *job)
{
    const struct instance *instance = node->instance;
    bool seeks = instance->pass->ops->count_stored && node->stored_index != job->stored_index;
    return instance->pass->ops->read &&
           (!instance->newest || node->has_new_values || seeks || node_is_stirred(node, job));
}

static bool read_frame(struct chain *chain, struct node *node, const struct chain_job *job,
                       struct error *error)
{
    struct pass_run run = node_arguments(chain, node, job);
    chain->took_news |= instance_has_news(node->instance);
    node->has_just_run = true;
    if (!instance_read(node->instance, &run, error))
        return false;
    node->has_new_values = false;
    node->stored_index = job->stored_index;
    return true;
}

static bool check_port(struct chain *chain, struct node *node, const struct frame *frame,
                       struct error *error)
{
    enum data_kind kind = node->instance->pass->takes;
    if (node->adapter) {
        bool has_data = frame || !chain->nodes[node->first].instance->pass->ops->read;
        set_active(chain, node, has_data && node->adapter->suits(frame));
        return true;
    }
    return kind == DATA_IMAGE || frame_find(frame, kind) ||
           FAIL(error, ERROR_BAD_FILE, "it must follow a source of %s",
                kind == DATA_ARRAY ? "arrays" : "points, such as an Nx3 array of floats");
}

static bool is_ready(const struct chain *chain, const struct node *node,
                     const struct chain_job *job)
{
    struct pass *pass = node->instance->pass;
    struct pass_run run = node_arguments(chain, node, job);
    return !pass->ops->is_ready || pass->ops->is_ready(pass, &run);
}

static uint64_t frame_version(const struct chain *chain, const struct node *node)
{
    return node->frame_from < 0 ? 0 : chain->nodes[node->frame_from].instance->frame_version;
}

/* What a pass is given depends on the values of those before it too, but on no later one's. */
static uint64_t values_version(const struct chain *chain, const struct node *node,
                               const struct chain_job *job)
{
    uint64_t version = job->common_version;
    for (const struct node *each = chain->nodes; each <= node; each++)
        for (int i = 0; i < each->instance->pass->params.count; i++)
            version = MAX(version, job->changed_in[each->param_indices[i]]);
    return version;
}

/* Most frames of a moving picture bring neither new values nor new data. A pass that failed gets
 * another try, and offline one may choose its data by the clock. */
static bool is_fitted(const struct chain *chain, const struct node *node,
                      const struct chain_job *job)
{
    return node->fitted_values == values_version(chain, node, job) &&
           node->fitted_frame == frame_version(chain, node) && !job->is_offline &&
           (node->is_current || !node_makes_images(node)) && !instance_has_news(node->instance);
}

/* A source's own values choose its frame, and its frame may change what they can be. */
static enum readiness prepare_node(struct chain *chain, struct node *node,
                                   const struct chain_job *job, bool is_survey, struct error *error)
{
    const struct pass_ops *ops = node->instance->pass->ops;
    if (!check_port(chain, node, node_arguments(chain, node, job).frame, error))
        return CHAIN_FAILED;
    if (!is_fitted(chain, node, job)) {
        node->fitted_values = 0;
        node_fit_params(chain, node, job);
    }
    bool holds_back = is_survey && (!ops->read || node->instance->pass->is_live ||
                                    instance_has_news(node->instance));
    if (!node->is_active || node->is_prepared || holds_back)
        return CHAIN_READY;
    if (!is_ready(chain, node, job))
        return CHAIN_WAITING;
    node->is_prepared = !is_survey;
    if (!wants_read(node, job))
        return CHAIN_READY;
    if (!read_frame(chain, node, job, error))
        return CHAIN_FAILED;
    if (ops->fit_params)
        node_fit_params(chain, node, job);
    return CHAIN_READY;
}

static enum readiness prepare_nodes(struct chain *chain, int count, const struct chain_job *job,
                                    struct error *error)
{
    for (struct node *node = chain->nodes; node < chain->nodes + count; node++) {
        enum readiness readiness = prepare_node(chain, node, job, false, error);
        if (readiness == CHAIN_FAILED)
            node_blame(chain, node, error);
        if (readiness != CHAIN_READY)
            return readiness;
        node->fitted_values = values_version(chain, node, job);
        node->fitted_frame = frame_version(chain, node);
    }
    return CHAIN_READY;
}

enum readiness chain_read_source(struct chain *chain, const struct chain_job *job,
                                 struct error *error)
{
    return prepare_nodes(chain, chain->nodes[0].instance->pass->ops->read ? 1 : 0, job, error);
}

enum readiness chain_prepare(struct chain *chain, const struct chain_job *job, struct error *error)
{
    return prepare_nodes(chain, chain->count, job, error);
}

void chain_survey(struct chain *chain, const struct chain_job *job)
{
    struct error error; /* the first frame meets it again, and reports it */
    for (struct node *node = chain->nodes; node < chain->nodes + chain->count; node++)
        prepare_node(chain, node, job, true, &error);
}
