/* The pass that draws a mesh or point cloud from a file. */
#include "kernels/copy.h"
#include "passes/passes.h"
#include "view/layers/cloud.h"
#include "view/layers/surface.h"

struct mesh_pass {
    struct pass pass;
    struct gpu *gpu;
    struct mesh mesh; /* each part is released once the device has it */
    struct image *vertices;
    struct cloud cloud;
    struct surface *surface; /* NULL where there can only be points */
};

static vec4 position_of(const struct mesh *mesh, uint32_t index)
{
    vec4 vertex;
    memcpy(&vertex,
           bitmap_row(&mesh->vertices, index / VERTICES_PER_ROW) +
               index % VERTICES_PER_ROW * sizeof vertex,
           sizeof vertex);
    vertex[3] = 0;
    return vertex;
}

static size_t triangle_count(const struct mesh *mesh)
{
    return mesh->triangles ? mesh->triangles->size / (3 * sizeof(uint32_t)) : 0;
}

/* At each vertex, the mean of its triangles' normals, weighted by their areas. */
static bool find_normals(struct mesh *mesh, struct error *error)
{
    mesh->normals = blob_create(mesh->meaning.vertex_count * 3 * sizeof(float), error);
    if (!mesh->normals)
        return false;
    float(*normals)[3] = memset(mesh->normals->data, 0, mesh->normals->size);
    const uint32_t *corners = (const uint32_t *)mesh->triangles->data;
    for (size_t left = triangle_count(mesh); left > 0; left--, corners += 3) {
        vec4 first = position_of(mesh, corners[0]);
        vec4 normal = vec4_cross(position_of(mesh, corners[1]) - first,
                                 position_of(mesh, corners[2]) - first);
        for (int i = 0; i < 9 && isfinite(normal[0] + normal[1] + normal[2]); i++)
            normals[corners[i / 3]][i % 3] += normal[i % 3];
    }
    return true;
}

static void normalise(struct blob *normals)
{
    for (float *n = (float *)normals->data; n < (float *)(normals->data + normals->size); n += 3) {
        double length = sqrt((double)n[0] * n[0] + (double)n[1] * n[1] + (double)n[2] * n[2]);
        for (int i = 0; i < 3; i++)
            n[i] = length > 0 && isfinite(length) ? (float)(n[i] / length) : 0;
    }
}

static bool write_vertices(void *context, const struct pass_run *run,
                           const struct surface_memory *memory, struct error *error)
{
    struct mesh_pass *self = context;
    struct blob *normals = self->mesh.normals;
    struct copy_args copy = {
        .to = {self->vertices->shape, memory->vertices.data, .pitch = 16 * VERTICES_PER_ROW}};
    return image_plane(self->vertices, ACCESS_READ, &copy.from, error) &&
           gpu_launch(run->gpu, &copy_kernel, &copy, copy.to.shape.width, copy.to.shape.height,
                      error) &&
           gpu_buffer_write(run->gpu, &(struct gpu_buffer){.data = memory->normals}, normals->data,
                            normals->size, error);
}

static bool upload_vertices(struct mesh_pass *self, struct error *error)
{
    if (!image_upload(self->gpu, &self->vertices, &self->mesh.vertices, error))
        return false;
    self->vertices->meaning = self->mesh.meaning;
    bitmap_release(&self->mesh.vertices);
    return true;
}

static bool upload_surface(struct mesh_pass *self, const struct pass_run *run, struct error *error)
{
    struct mesh *mesh = &self->mesh;
    if (!surface_set_triangles(self->surface, (const uint32_t *)mesh->triangles->data,
                               mesh->faces ? (const uint32_t *)mesh->faces->data : NULL,
                               triangle_count(mesh), error) ||
        !surface_write(self->surface, run, (int)mesh->meaning.vertex_count,
                       mesh->meaning.vertex_colour, write_vertices, self, error))
        return false;
    mesh_release(mesh);
    return true;
}

static bool mesh_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct mesh_pass *self = (struct mesh_pass *)pass;
    if (self->mesh.vertices.bytes && !upload_vertices(self, error))
        return false;
    struct drawing drawing = drawing_read(pass, 0, run, self->vertices->meaning.vertex_colour);
    if (!drawing.is_surface)
        return cloud_draw_image(&self->cloud, run, &drawing, self->vertices, error);
    return gpu_require_gl(run->gpu, error) &&
           (!self->mesh.triangles || upload_surface(self, run, error)) &&
           surface_draw(self->surface, run, &drawing, error);
}

static void mesh_close(struct pass *pass)
{
    struct mesh_pass *self = (struct mesh_pass *)pass;
    mesh_release(&self->mesh);
    image_free(&self->vertices);
    cloud_release(&self->cloud, self->gpu);
    surface_close(self->surface);
}

static bool open_triangles(struct mesh_pass *self, struct error *error)
{
    struct mesh *mesh = &self->mesh;
    enum initial_draw draw = mesh->normals ? STARTS_AS_SURFACE : STARTS_AS_FACETS;
    if (!mesh->normals && !find_normals(mesh, error))
        return false;
    normalise(mesh->normals);
    return surface_offer(&self->surface, &self->pass, self->gpu, draw, error);
}

struct pass *render_open_mesh(const struct pass_spec *spec, struct mesh *mesh, struct error *error)
{
    static const struct pass_ops ops = {.run = mesh_run, .close = mesh_close};
    struct mesh_pass *self = pass_create(&ops, sizeof *self);
    self->gpu = spec->gpu;
    self->mesh = *mesh;
    *mesh = (struct mesh){0};
    if (triangle_count(&self->mesh) > 0 ? open_triangles(self, error)
                                        : drawing_declare(&self->pass, ONLY_POINTS, error))
        return &self->pass;
    pass_close(&self->pass);
    return NULL;
}
