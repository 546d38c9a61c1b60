/* The source that brings a file of points, lines or a mesh. */
#include "base/memory.h"
#include "passes/passes.h"
#include "sources/meshes/meshes.h"

struct mesh_source {
    struct pass pass;
    struct frame *frame;
};

static struct frame *read_frame(struct pass *pass, UNUSED const struct pass_run *run,
                                UNUSED struct error *error)
{
    return frame_ref(((struct mesh_source *)pass)->frame);
}

static void close_source(struct pass *pass)
{
    frame_unref(((struct mesh_source *)pass)->frame);
}

struct pass *mesh_open(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.read = read_frame, .close = close_source};
    struct mesh_source *self = pass_create(&ops, sizeof *self);
    self->pass.gives = GIVES_LAYERS;
    self->frame = mesh_file_read(spec->path, self->pass.notices, error);
    if (self->frame)
        return &self->pass;
    pass_close(&self->pass);
    return NULL;
}
