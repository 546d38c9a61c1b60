#include "passes/world_pass.h"

#include "passes/passes.h"

static struct world *world_of(struct pass *pass)
{
    return ((struct world_pass *)pass)->world;
}

void world_pass_finish(struct pass *pass)
{
    world_finish(world_of(pass));
}

void world_pass_annotate(struct pass *pass, struct annotations *annotations)
{
    world_annotate(world_of(pass), annotations);
}

void world_pass_report(struct pass *pass, json_t *stats)
{
    world_report(world_of(pass), stats);
}

void world_pass_trim(struct pass *pass)
{
    world_trim(world_of(pass));
}

static void fit_params(struct pass *pass, const struct pass_run *run, struct param *params)
{
    world_fit_params(world_of(pass), run, params);
}

static bool run_world(struct pass *pass, const struct pass_run *run, struct error *error)
{
    return world_run(world_of(pass), run, error);
}

static bool probe(struct pass *pass, const struct frame *frame, int x, int y, json_t *answer,
                  struct error *error)
{
    return world_probe(world_of(pass), frame, x, y, answer, error);
}

static void close_world(struct pass *pass)
{
    world_close(world_of(pass));
}

#define OPS(find)                                                                                  \
    {                                                                                              \
        .run = run_world, .fit_params = fit_params, .probe = probe, .find_layer_param = (find),    \
        WORLD_PASS_OPS, .close = close_world                                                       \
    }

static struct pass *open_with(const struct pass_spec *spec, const struct pass_ops *ops,
                              const char *own_layer, struct error *error)
{
    struct world_pass *self = pass_create(ops, sizeof *self);
    self->pass.takes = DATA_GEOMETRY;
    self->world = world_open(&self->pass, spec->gpu, own_layer, error);
    if (self->world)
        return &self->pass;
    pass_close(&self->pass);
    return NULL;
}

struct pass *world_pass_open(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = OPS(layer_param_find_prefixed);
    return open_with(spec, &ops, "points", error);
}

struct pass *world_pass_open_as_source(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = OPS(layer_param_find);
    return open_with(spec, &ops, NULL, error);
}
