/* What the readers of all mesh formats fill, and what turns that into geometry. A zeroed builder is
 * empty. Its arrays are on the host, in C order with no gaps. */
#pragma once

#include "data/geometry.h"
#include "sources/meshes/list.h"

/* The colour of a face or vertex that has none, where others have. */
enum { MESH_PLAIN_GREY = 204 };

struct mesh_builder {
    struct array positions;
    struct attribute *attributes;
    int attribute_count;

    /* Lists of uint32_t. A reader checks that the vertices exist. */
    struct list corners;    /* the vertices of each face in turn */
    struct list face_sizes; /* how many corners each face has. Fewer than three draw nothing */
    struct list line_ends;  /* two vertices for each segment */

    char notice[256];
};

/* A format's reader. `path` is where the file lies. */
typedef bool mesh_reader(struct mesh_builder *mesh, const struct blob *file, const char *path,
                         struct error *error);

/* The formats, by their extensions. Each is a file that defines NAME_read_mesh(). */
#define MESH_FORMATS(X) X(ply) X(obj) X(stl)

#define DECLARE_MESH_READER(name) mesh_reader name##_read_mesh;
MESH_FORMATS(DECLARE_MESH_READER)

/* Fails for none, and for more than geometry can have. */
bool mesh_check_vertex_count(int64_t count, struct error *error);

/* Adds to what the user is told about how the file was read. */
void mesh_notice(struct mesh_builder *mesh, const char *format, ...) PRINTF_LIKE(2);

bool mesh_has_attribute(const struct mesh_builder *mesh, const char *name);

/* `values` has a row for each vertex, or for each face. Takes a reference of its own. The name is
 * made valid and unique. */
void mesh_add_attribute(struct mesh_builder *mesh, const char *name, const struct array *values,
                        bool is_of_faces);

/* `rows` gives each corner's row of `normals`. A vertex on a crease has several, so it is copied
 * with its attributes. The copies come after the file's own vertices. */
bool mesh_add_corner_normals(struct mesh_builder *mesh, const struct array *normals,
                             const uint32_t *rows, struct error *error);

/* Replaces `array` with the `count` rows of it that `rows` names. Those that it lacks are filled
 * with the byte `absent`. */
bool mesh_gather(struct array *array, const uint32_t *rows, size_t count, uint8_t absent,
                 struct error *error);

/* Cuts the faces into triangles. The builder must still be released. */
struct geometry *mesh_finish(struct mesh_builder *mesh, struct error *error);

void mesh_release(struct mesh_builder *mesh);
