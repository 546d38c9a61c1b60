/* STL, as text or binary. The format repeats a vertex for each of its triangles, so those at one
 * place are merged. Its normals are ignored, since many programs leave them zero or wrong. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "sources/format.h"
#include "sources/meshes/mesh_builder.h"
#include "sources/meshes/values.h"

/* A binary file is a title, a count, and for each triangle a normal, three vertices and 16 bits. */
enum { TITLE_SIZE = 80, HEADER_SIZE = 84, VECTOR_SIZE = 12, TRIANGLE_SIZE = 50 };

struct stl {
    struct mesh_builder *mesh;
    size_t vertex_size;   /* three floats, or three doubles */
    struct list vertices; /* each place once */
    struct blob *slots;   /* a hash table of their numbers plus one, as uint32_t */
};

/* The slot that holds the vertex, or the empty one where it belongs. */
static uint32_t *find_slot(const struct stl *stl, const uint8_t *vertex)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < stl->vertex_size; i += 4)
        hash = ((hash ^ hash >> 29) + element_bits(vertex + i, 4, false)) * 0x9e3779b97f4a7c15;
    uint32_t *slots = (uint32_t *)stl->slots->data;
    size_t mask = stl->slots->size / sizeof *slots - 1, at = hash >> 32 & mask;
    const uint8_t *known = stl->vertices.items;
    // NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker): with no vertices, all slots are empty
    while (slots[at] &&
           memcmp(known + (slots[at] - 1) * stl->vertex_size, vertex, stl->vertex_size) != 0)
        at = (at + 1) & mask;
    // NOLINTEND(clang-analyzer-core.NonNullParamChecker)
    return &slots[at];
}

/* Keeps the table at most half full. */
static bool make_room(struct stl *stl, struct error *error)
{
    size_t size = stl->slots ? stl->slots->size : 0;
    if (2 * stl->vertices.count * sizeof(uint32_t) < size)
        return true;
    blob_unref(stl->slots);
    stl->slots = blob_create(MAX(2 * size, 1024), error);
    if (!stl->slots)
        return false;
    memset(stl->slots->data, 0, stl->slots->size);
    for (uint32_t i = 0; i < stl->vertices.count; i++)
        *find_slot(stl, (uint8_t *)stl->vertices.items + i * stl->vertex_size) = i + 1;
    return true;
}

static bool add_corner(struct stl *stl, const void *vertex, struct error *error)
{
    if (!make_room(stl, error))
        return false;
    uint32_t *slot = find_slot(stl, vertex);
    if (!*slot) {
        if (!mesh_check_vertex_count((int64_t)stl->vertices.count + 1, error) ||
            !list_append(&stl->vertices, vertex, stl->vertex_size, error))
            return false;
        *slot = (uint32_t)stl->vertices.count;
    }
    return list_append_index(&stl->mesh->corners, *slot - 1, error);
}

static bool finish_vertices(struct stl *stl, enum element element, struct error *error)
{
    return mesh_check_vertex_count((int64_t)stl->vertices.count, error) &&
           list_to_array(&stl->vertices, element, 3, &stl->mesh->positions, error);
}

static bool is(const char *word, const char *keyword)
{
    return strcasecmp(word, keyword) == 0;
}

/* From after "outer loop" to after "endloop". */
static bool read_loop(struct stl *stl, struct scanner *scanner, struct error *error)
{
    char word[WORD_SIZE];
    uint32_t size = 0;
    for (; scanner_word(scanner, word) && is(word, "vertex"); size++) {
        double vertex[3];
        for (int axis = 0; axis < 3; axis++) {
            if (!mesh_number(scanner, "a vertex", &vertex[axis], error))
                return false;
            vertex[axis] += 0.0; /* -0 is the same place as 0 */
        }
        if (!add_corner(stl, vertex, error))
            return false;
    }
    if (is(word, "endloop"))
        return list_append_index(&stl->mesh->face_sizes, size, error);
    if (scanner_left(scanner) == 0)
        return FAIL(error, ERROR_BAD_FILE, "the file is truncated, in facet %zu",
                    stl->mesh->face_sizes.count);
    return FAIL(error, ERROR_BAD_FILE, "line %zu: expected vertex or endloop, and found \"%s\"",
                scanner_line_number(scanner), word);
}

/* There may be several solids, with any words for names. Only the loops matter. */
static bool read_text(struct stl *stl, const struct blob *file, struct error *error)
{
    stl->vertex_size = 3 * sizeof(double);
    struct scanner scanner = scanner_start(file);
    char word[WORD_SIZE];
    bool is_in_facet = false, has_ended = false;
    while (scanner_word(&scanner, word)) {
        has_ended |= is(word, "endsolid") || is(word, "end");
        is_in_facet |= is(word, "normal");
        if (!is_in_facet || !is(word, "loop"))
            continue;
        if (!read_loop(stl, &scanner, error))
            return false;
        is_in_facet = has_ended = false;
    }
    if (!has_ended)
        mesh_notice(stl->mesh, "the file has no endsolid, so it may be cut short");
    return finish_vertices(stl, ELEMENT_F64, error);
}

/* Five bits each. Materialise puts "COLOR=" and the usual colour in the title, has red lowest, and
 * clears the top bit of a face with its own. VisCAM and SolidView have blue lowest, and set it. */
static bool read_colour(const uint8_t *usual, unsigned bits, uint8_t colour[3])
{
    bool has_own = usual ? !(bits >> 15) : bits >> 15;
    for (int i = 0; i < 3; i++)
        colour[i] = has_own ? mesh_colour_byte((bits >> 5 * (usual ? i : 2 - i) & 31) / 31.0)
                    : usual ? usual[i]
                            : MESH_PLAIN_GREY;
    return has_own || usual;
}

static bool add_colours(struct stl *stl, const struct blob *file, struct error *error)
{
    const uint8_t *usual = memmem(file->data, TITLE_SIZE - 3, "COLOR=", 6);
    int64_t count = (int64_t)stl->mesh->face_sizes.count;
    struct array colours;
    if (!array_create(&colours, ELEMENT_U8, 2, (int64_t[]){count, 3}, error))
        return false;
    const uint8_t *last_bytes = file->data + HEADER_SIZE + TRIANGLE_SIZE - 2;
    /* Programs that know nothing of colours leave the bits all clear, or all set. */
    bool has_colours = false;
    for (int64_t face = 0; face < count; face++) {
        unsigned bits = (unsigned)element_bits(last_bytes + face * TRIANGLE_SIZE, 2, false);
        has_colours |=
            read_colour(usual ? usual + 6 : NULL, bits, colours.memory->data + 3 * face) &&
            bits != 0 && (usual || bits != 0xffff);
    }
    if (has_colours)
        mesh_add_attribute(stl->mesh, ATTRIBUTE_COLOUR, &colours, true);
    array_release(&colours);
    return true;
}

static size_t stated_count(const struct blob *file)
{
    return element_bits(file->data + TITLE_SIZE, 4, false);
}

static bool count_triangles(struct stl *stl, const struct blob *file, size_t *count,
                            struct error *error)
{
    size_t size = file->size - HEADER_SIZE;
    *count = stated_count(file);
    /* A program that writes as it goes may never come back to fill in the count. */
    if (*count == 0 && size % TRIANGLE_SIZE == 0)
        *count = size / TRIANGLE_SIZE;
    if (!check_claim((double)*count * TRIANGLE_SIZE, size, 1, error))
        return false;
    if (size / TRIANGLE_SIZE > *count)
        mesh_notice(stl->mesh, "%zu bytes after the %zu triangles of the header are ignored",
                    size - *count * TRIANGLE_SIZE, *count);
    return true;
}

static bool read_binary(struct stl *stl, const struct blob *file, struct error *error)
{
    stl->vertex_size = VECTOR_SIZE;
    size_t count;
    if (!count_triangles(stl, file, &count, error))
        return false;
    for (size_t face = 0; face < count; face++) {
        float vectors[4][3];
        memcpy(vectors, file->data + HEADER_SIZE + face * TRIANGLE_SIZE, sizeof vectors);
        for (int corner = 1; corner <= 3; corner++) {
            const float *v = vectors[corner];
            if (!add_corner(stl, (float[]){v[0] + 0.0f, v[1] + 0.0f, v[2] + 0.0f}, error))
                return false;
        }
        if (!list_append_index(&stl->mesh->face_sizes, 3, error))
            return false;
    }
    return finish_vertices(stl, ELEMENT_F32, error) && add_colours(stl, file, error);
}

/* A binary file's title may start with "solid" too. But its count has a zero byte, up to 16 million
 * triangles, and its length tells beyond that. */
static bool is_binary(const struct blob *file)
{
    return file->size >= HEADER_SIZE &&
           (file->size == HEADER_SIZE + stated_count(file) * TRIANGLE_SIZE ||
            memchr(file->data + TITLE_SIZE, 0, HEADER_SIZE - TITLE_SIZE));
}

static bool starts_as_text(const struct blob *file)
{
    struct scanner scanner = scanner_start(file);
    char word[WORD_SIZE];
    return scanner_word(&scanner, word) && strncasecmp(word, "solid", 5) == 0;
}

static bool is_utf16(const struct blob *file)
{
    return signature_matches((struct signature)SIGNATURE("\xff\xfe"), file) ||
           signature_matches((struct signature)SIGNATURE("\xfe\xff"), file);
}

bool stl_read_mesh(struct mesh_builder *mesh, const struct blob *file, UNUSED const char *path,
                   struct error *error)
{
    struct stl stl = {.mesh = mesh};
    bool ok = is_binary(file) && !is_utf16(file) ? read_binary(&stl, file, error)
              : starts_as_text(file)             ? read_text(&stl, file, error)
                                                 : format_refuse(file, "valid STL", error);
    list_release(&stl.vertices);
    blob_unref(stl.slots);
    return ok;
}
