/* The pass that brings a mesh or point cloud from a PLY file, and draws it. */
#include "data/frame.h"
#include "data/normals.h"
#include "passes/passes.h"
#include "sources/ply.h"
#include "view/layers/layer.h"

struct mesh {
    struct pass pass;
    struct gpu *gpu;
    struct geometry *geometry;
    struct layer layer;
};

static struct frame *mesh_read(struct pass *pass, const struct pass_run *run, struct error *error)
{
    (void)run, (void)error;
    struct frame *frame = frame_create(0);
    frame_add_geometry(frame, "mesh", geometry_ref(((struct mesh *)pass)->geometry));
    return frame;
}

static bool mesh_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct mesh *mesh = (struct mesh *)pass;
    return layer_draw(&mesh->layer, pass, run, mesh->geometry, error);
}

static void mesh_close(struct pass *pass)
{
    struct mesh *mesh = (struct mesh *)pass;
    layer_release(&mesh->layer, mesh->gpu);
    geometry_unref(mesh->geometry);
}

/* A file with no normals starts with flat shading. */
static bool declare(struct mesh *mesh, struct error *error)
{
    if (!mesh->geometry->triangles)
        return drawing_declare(&mesh->pass, ONLY_POINTS, error);
    bool has_normals = geometry_attribute(mesh->geometry, ATTRIBUTE_NORMAL);
    return (has_normals || normals_add(mesh->geometry, error)) &&
           surface_offer(&mesh->layer.surface, &mesh->pass, mesh->gpu,
                         has_normals ? STARTS_AS_SURFACE : STARTS_AS_FACETS, error);
}

struct pass *mesh_open(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.read = mesh_read, .run = mesh_run, .close = mesh_close};
    struct mesh *mesh = pass_create(&ops, sizeof *mesh);
    mesh->gpu = spec->gpu;
    mesh->geometry = ply_read(spec->path, error);
    if (mesh->geometry && declare(mesh, error))
        return &mesh->pass;
    pass_close(&mesh->pass);
    return NULL;
}
