/* Geometry has one normal for each vertex, and an OBJ file has one for each corner. */
#include "sources/meshes/mesh_builder.h"

/* How many of a vertex's newest copies are searched for one with the same normal. The tip of a cone
 * can have millions, and a needless copy does no harm. */
enum { MOST_SEARCHED = 8 };

#define NONE UINT32_MAX

/* Each list has a uint32_t for each vertex, the copies included. */
struct vertices {
    struct list originals;
    struct list normals;     /* NONE until a corner uses it */
    struct list next_copies; /* from an original through its copies, the newest first */
};

static bool append(struct vertices *vertices, uint32_t original, uint32_t normal,
                   uint32_t next_copy, struct error *error)
{
    return mesh_check_vertex_count((int64_t)vertices->originals.count + 1, error) &&
           list_append_index(&vertices->originals, original, error) &&
           list_append_index(&vertices->normals, normal, error) &&
           list_append_index(&vertices->next_copies, next_copy, error);
}

/* Points `corner` to a vertex that has that normal, which may be a new copy. */
static bool place_corner(struct vertices *vertices, const float (*table)[3], uint32_t normal,
                         uint32_t *corner, struct error *error)
{
    uint32_t *normals = vertices->normals.items, *next_copies = vertices->next_copies.items;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a corner names a vertex, so there is one
    uint32_t original = *corner, newest = next_copies[original];
    if (normals[original] == NONE)
        normals[original] = normal;
    for (int i = 0; i <= MOST_SEARCHED && *corner != NONE; i++, *corner = next_copies[*corner]) {
        const float *a = table[normals[*corner]], *b = table[normal];
        if (a == b || (a[0] == b[0] && a[1] == b[1] && a[2] == b[2]))
            return true;
    }
    *corner = next_copies[original] = (uint32_t)vertices->originals.count;
    return append(vertices, original, normal, newest, error);
}

static bool add_copies(struct mesh_builder *mesh, const struct list *originals, struct error *error)
{
    if ((int64_t)originals->count == mesh->positions.axes[0].size)
        return true;
    for (int i = 0; i < mesh->attribute_count; i++)
        if (!mesh->attributes[i].is_of_faces &&
            !mesh_gather(&mesh->attributes[i].values, originals->items, originals->count, 0, error))
            return false;
    return mesh_gather(&mesh->positions, originals->items, originals->count, 0, error);
}

bool mesh_add_corner_normals(struct mesh_builder *mesh, const struct array *normals,
                             const uint32_t *rows, struct error *error)
{
    struct vertices vertices = {0};
    struct array values = array_ref(normals);
    bool ok = true;
    for (uint32_t i = 0; ok && i < mesh->positions.axes[0].size; i++)
        ok = append(&vertices, i, NONE, NONE, error);
    for (size_t i = 0; ok && i < mesh->corners.count; i++)
        ok = place_corner(&vertices, (const float(*)[3])normals->data, rows[i],
                          (uint32_t *)mesh->corners.items + i, error);
    ok = ok && add_copies(mesh, &vertices.originals, error) &&
         mesh_gather(&values, vertices.normals.items, vertices.normals.count, 0, error);
    if (ok)
        mesh_add_attribute(mesh, ATTRIBUTE_NORMAL, &values, false);
    array_release(&values);
    list_release(&vertices.originals);
    list_release(&vertices.normals);
    list_release(&vertices.next_copies);
    return ok;
}
