/* The layers that draw geometry: points, meshes and lines. */
#include "base/memory.h"
#include "kernels/world/vertex_normals.h"
#include "view/display/colormap.h"
#include "view/world/device_array.h"
#include "view/world/geometry_bounds.h"
#include "view/world/geometry_params.h"
#include "view/world/visibility.h"

enum { POSITIONS, CORNERS, FACE_NUMBERS, NORMALS, PAINT, ARRAY_COUNT };

/* What the bounds were found for. */
struct measured {
    uint64_t geometry, values;
    bool has_faces;
};

struct geometry_layer {
    struct layer layer;
    struct colour_choices choices;
    struct drawn_layer drawn;
    char property[NAME_SIZE];
    struct device_array arrays[ARRAY_COUNT];
    struct geometry_bounds bounds;
    struct measured measured;
    struct gpu_buffer normal_sums, is_over_budget;
    uint64_t normals_version;
    const char *colormap; /* that the palette holds */
};

static void fit_params(struct layer *layer, struct param *params)
{
    geometry_fit_params(layer->item, params, &((struct geometry_layer *)layer)->choices);
}

static bool view_mesh(struct geometry_layer *self, struct gpu *gpu, struct error *error)
{
    const struct geometry *geometry = self->layer.item->geometry;
    bool shows_faces = geometry_shows_faces(&self->layer);
    struct mesh *mesh = &self->drawn.mesh;
    mesh->count = geometry->count;
    mesh->face_count = shows_faces ? geometry->face_count : 0;
    mesh->corner_count = shows_faces ? geometry->corner_count : 0;
    mesh->grid_width = geometry->grid_width;
    return device_array_view(&self->arrays[POSITIONS], gpu, &geometry->positions, &mesh->positions,
                             error) &&
           device_array_view(&self->arrays[CORNERS], gpu, shows_faces ? &geometry->corners : NULL,
                             &mesh->corners, error) &&
           device_array_view(&self->arrays[FACE_NUMBERS], gpu,
                             shows_faces ? &geometry->face_numbers : NULL,
                             &self->drawn.face_numbers, error);
}

static bool compute_normals(struct geometry_layer *self, struct gpu *gpu, struct error *error)
{
    const struct mesh *mesh = &self->drawn.mesh;
    uint64_t version = self->layer.item->geometry->version;
    size_t size = (size_t)mesh->count * 3 * sizeof(int);
    if (self->normals_version != version) {
        self->normals_version = 0;
        if (!gpu_buffer_reserve(gpu, &self->normal_sums, size, ON_DEVICE, error) ||
            !gpu_buffer_fill(gpu, &self->normal_sums, 0, size, error) ||
            !gpu_launch(gpu, &vertex_normals_kernel,
                        &(struct vertex_normals_args){*mesh, self->normal_sums.data}, VERTEX_ROW,
                        howmany(mesh->face_count, VERTEX_ROW), error))
            return false;
        self->normals_version = version;
    }
    self->drawn.normals =
        (struct vertex_array){self->normal_sums.data, 3 * sizeof(int), sizeof(int), ELEMENT_I32};
    return true;
}

static bool view_normals(struct geometry_layer *self, struct gpu *gpu, struct error *error)
{
    const struct geometry *geometry = self->layer.item->geometry;
    bool is_smooth = self->drawn.mesh.corner_count == 3 &&
                     self->layer.values[GEOMETRY_DRAW].number[0] == DRAW_SMOOTH;
    const struct array *given = is_smooth ? geometry_attribute(geometry, ATTRIBUTE_NORMAL) : NULL;
    return device_array_view(&self->arrays[NORMALS], gpu, given, &self->drawn.normals, error) &&
           (!is_smooth || given || compute_normals(self, gpu, error));
}

static void fill_palette(struct geometry_layer *self)
{
    enum colormap map = (enum colormap)self->layer.values[GEOMETRY_COLORMAP].number[0];
    if (map != COLORMAP_LABELS && self->colormap != colormap_names[map])
        for (int i = 0; i < PALETTE_SIZE; i++)
            self->drawn.palette[i] = colormap_at(map, i / (PALETTE_SIZE - 1.0));
    self->colormap = colormap_names[map];
}

static bool measure(struct geometry_layer *self, struct gpu *gpu, const struct attribute *paint,
                    struct error *error)
{
    struct drawn_layer *drawn = &self->drawn;
    const struct array *values = drawn->colouring == COLOUR_BY_VALUE ? &paint->values : NULL;
    struct measured now = {self->layer.item->geometry->version, values ? values->version : 0,
                           drawn->mesh.face_count > 0};
    if (now.geometry == self->measured.geometry && now.values == self->measured.values &&
        now.has_faces == self->measured.has_faces)
        return true;
    self->measured = (struct measured){0};
    if (!geometry_bounds_measure(&self->bounds, gpu, &drawn->mesh, drawn->paint,
                                 values ? (int)values->axes[0].size : 0, error))
        return false;
    self->measured = now;
    drawn->bounds = geometry_bounds_on_device(&self->bounds);
    return true;
}

static bool prepare(struct layer *layer, struct gpu *gpu, struct error *error)
{
    struct geometry_layer *self = (struct geometry_layer *)layer;
    const struct attribute *paint = geometry_choose_colouring(layer, &self->drawn);
    text_print(self->property, sizeof self->property, "%s", paint ? paint->name : "height");
    fill_palette(self);
    return view_mesh(self, gpu, error) && view_normals(self, gpu, error) &&
           device_array_view(&self->arrays[PAINT], gpu, paint ? &paint->values : NULL,
                             &self->drawn.paint, error) &&
           gpu_buffer_reserve(gpu, &self->is_over_budget, sizeof(int), ON_HOST, error) &&
           measure(self, gpu, paint, error);
}

static bool find_bounds(struct layer *layer, struct gpu *gpu, struct layer_bounds *bounds,
                        struct error *error)
{
    struct geometry_layer *self = (struct geometry_layer *)layer;
    return geometry_bounds_find_sphere(&self->bounds, gpu, &self->drawn.mesh, bounds, error);
}

/* Unless it is set, large enough to see and to look solid together, but never a blot. */
static int choose_point_size(const struct geometry_layer *self, const struct camera *camera)
{
    int size = (int)self->layer.values[GEOMETRY_POINT_SIZE].number[0];
    double side = MIN(camera->width, camera->height);
    double filling = side / sqrt(self->drawn.mesh.count);
    return size ? size : (int)lround(fmax(1, fmin(filling, fmax(side / 120, 3))));
}

static bool draw_one(struct geometry_layer *self, struct canvas *canvas, struct error *error)
{
    struct visible_layer visible = {&self->layer, .property = self->property};
    memcpy(self->drawn.up, canvas->camera.up, sizeof self->drawn.up);
    if (self->drawn.mesh.corner_count == 0)
        return visibility_draw_points(canvas, visible, &self->drawn,
                                      choose_point_size(self, &canvas->camera), error);
    return visibility_draw_faces(canvas, visible, &self->drawn,
                                 (float)self->layer.values[GEOMETRY_LINE_WIDTH].number[0],
                                 self->is_over_budget.data, error);
}

static bool draw(struct layer *const *layers, int count, struct canvas *canvas, struct error *error)
{
    for (int i = 0; i < count; i++)
        if (!draw_one((struct geometry_layer *)layers[i], canvas, error))
            return false;
    return true;
}

/* None has a count, which would make a new notice of each frame. */
static const char *find_flaw(const struct geometry_layer *self, const struct bounds *bounds)
{
    if (self->drawn.mesh.face_count > 0 && *(const int *)self->is_over_budget.data)
        return "its faces cover the picture so many times over that some are left out. Check that "
               "they name the right vertices, or make the picture smaller";
    if (bounds->has_bad_faces)
        return "faces that name a missing vertex are left out. Vertices count from 0";
    if (bounds->low[0] > bounds->high[0])
        return "it has no finite position, so nothing is drawn";
    return bounds->has_bad_vertices ? "positions that are NaN or infinite are left out" : "";
}

static bool has_strays(const struct bounds *bounds)
{
    for (int i = 0; i < 3; i++)
        if (bounds->low[i] != bounds->core_low[i] || bounds->high[i] != bounds->core_high[i])
            return true;
    return false;
}

static void describe(struct layer *layer, json_t *entry)
{
    const struct geometry_layer *self = (struct geometry_layer *)layer;
    const struct drawn_layer *drawn = &self->drawn;
    const struct bounds *bounds = geometry_bounds_on_host(&self->bounds);
    text_print(layer->notice, sizeof layer->notice, "%s", find_flaw(self, bounds));
    json_object_set_new(entry, "count", json_integer(drawn->mesh.count));
    if (layer->item->geometry->face_count > 0)
        json_object_set_new(entry, "faces", json_integer(layer->item->geometry->face_count));
    json_object_set_new(entry, "bounds", layer_describe_box(bounds->low, bounds->high));
    if (has_strays(bounds))
        json_object_set_new(entry, "core", layer_describe_box(bounds->core_low, bounds->core_high));
    if (drawn->is_labelled ||
        (drawn->colouring != COLOUR_BY_VALUE && drawn->colouring != COLOUR_BY_HEIGHT))
        return;
    double range[2];
    layer_palette_range(drawn, bounds, range);
    const char *label = strcmp(self->property, ATTRIBUTE_VALUE) == 0 ? layer->name : self->property;
    json_object_set_new(entry, "colorbar",
                        layer_describe_colorbar(label, self->colormap, range[0], range[1]));
}

static void release(struct layer *layer, struct gpu *gpu)
{
    struct geometry_layer *self = (struct geometry_layer *)layer;
    for (int i = 0; i < ARRAY_COUNT; i++)
        device_array_release(&self->arrays[i], gpu);
    geometry_bounds_release(&self->bounds, gpu);
    gpu_buffer_free(gpu, &self->normal_sums);
    gpu_buffer_free(gpu, &self->is_over_budget);
}

#define GEOMETRY_KIND(item_role)                                                                   \
    {                                                                                              \
        .role = (item_role), .size = sizeof(struct geometry_layer), .params = geometry_params,     \
        .param_count = GEOMETRY_PARAM_COUNT, .fit_params = fit_params,                             \
        .hide_params = geometry_hide_params, .prepare = prepare, .find_bounds = find_bounds,       \
        .draw = draw, .describe = describe, .release = release,                                    \
    }

const struct layer_kind points_layer = GEOMETRY_KIND(ITEM_POINTS);
const struct layer_kind mesh_layer = GEOMETRY_KIND(ITEM_MESH);
const struct layer_kind lines_layer = GEOMETRY_KIND(ITEM_LINES);
