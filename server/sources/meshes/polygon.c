#include "sources/meshes/polygon.h"

#include <math.h>

#include "data/geometry.h"
#include "kernels/vertex_array.h"
#include "sources/meshes/corner_tree.h"

/* A file may make this many tests of a corner against an ear, and more for each corner. Outlines
 * need up to a few hundred for each. */
enum { TESTS_FOR_FILE = 1 << 29, TESTS_FOR_CORNER = 2048 };

/* A corner, flattened so that the face runs anticlockwise. */
struct corner {
    struct flat_point at;
    uint32_t vertex, previous, next;
    uint32_t queued_at; /* its last place in the queue. Earlier ones are skipped */
    bool is_clipped;
};

/* What is left of the face that is being cut. */
struct remainder {
    struct corner *ring;
    uint32_t count, tip; /* `tip` is any of its corners */
    uint32_t *triangles; /* where the next one goes */
};

struct polygon_cutter polygon_cutter_start(const struct array *positions)
{
    return (struct polygon_cutter){.positions = positions, .tests_left = TESTS_FOR_FILE};
}

void polygon_cutter_release(struct polygon_cutter *cutter)
{
    list_release(&cutter->ring);
    list_release(&cutter->tree);
    list_release(&cutter->queue);
}

/* From the face's first corner, so that far-off coordinates keep their precision. */
static double offset(const struct vertex_array *positions, const uint32_t *corners, uint32_t i,
                     int axis)
{
    return vertex_array_at(positions, (int)corners[i], axis) -
           vertex_array_at(positions, (int)corners[0], axis);
}

/* Picks the two axes in whose plane the face has the greatest area, in the order that makes that
 * area positive. */
static void choose_plane(const struct vertex_array *positions, const uint32_t *corners,
                         uint32_t count, int plane[2])
{
    double greatest = 0;
    plane[0] = 0, plane[1] = 1;
    for (int u = 0; u < 3; u++) {
        int v = (u + 1) % 3;
        double area = 0;
        for (uint32_t i = 1; i + 1 < count; i++)
            area += offset(positions, corners, i, u) * offset(positions, corners, i + 1, v) -
                    offset(positions, corners, i, v) * offset(positions, corners, i + 1, u);
        if (fabs(area) > greatest) {
            greatest = fabs(area);
            plane[area < 0] = u, plane[area > 0] = v;
        }
    }
}

static bool flatten(struct polygon_cutter *cutter, const uint32_t *corners, uint32_t count,
                    struct error *error)
{
    struct vertex_array positions = geometry_view(cutter->positions);
    int plane[2];
    choose_plane(&positions, corners, count, plane);
    cutter->ring.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct corner corner = {
            .at = {offset(&positions, corners, i, plane[0]),
                   offset(&positions, corners, i, plane[1])},
            .vertex = corners[i],
            .previous = (i ? i : count) - 1,
            .next = (i + 1) % count,
        };
        if (!list_append(&cutter->ring, &corner, sizeof corner, error))
            return false;
    }
    return true;
}

static double turn_at(const struct corner *ring, uint32_t i)
{
    return flat_turn(ring[ring[i].previous].at, ring[i].at, ring[ring[i].next].at);
}

/* One with a corner that is not finite has no shape to keep. */
static bool is_concave(const struct remainder *face)
{
    bool turns_back = false;
    for (uint32_t i = 0; i < face->count; i++) {
        double turn = turn_at(face->ring, i);
        if (!isfinite(turn))
            return false;
        turns_back |= turn <= 0;
    }
    return turns_back;
}

static void clip(struct remainder *face, uint32_t tip)
{
    struct corner *corner = &face->ring[tip];
    struct corner *before = &face->ring[corner->previous], *after = &face->ring[corner->next];
    *face->triangles++ = before->vertex;
    *face->triangles++ = corner->vertex;
    *face->triangles++ = after->vertex;
    before->next = corner->next;
    after->previous = corner->previous;
    corner->is_clipped = true;
    face->tip = corner->next;
    face->count--;
}

static bool build_tree(struct polygon_cutter *cutter, const struct remainder *face,
                       struct error *error)
{
    cutter->tree.count = 0;
    for (uint32_t i = 0; i < face->count; i++) {
        struct corner_node node = {face->ring[i].at, &face->ring[i].is_clipped};
        if (!list_append(&cutter->tree, &node, sizeof node, error))
            return false;
    }
    corner_tree_build(cutter->tree.items, face->count);
    return true;
}

/* A face with a hole goes there and back along one edge, so corners may coincide. Those do not
 * count as inside. A corner with no area can always go. */
static bool is_ear(struct polygon_cutter *cutter, const struct corner *ring, uint32_t tip)
{
    cutter->tests_left--;
    double turn = turn_at(ring, tip);
    struct flat_point ear[3] = {ring[ring[tip].previous].at, ring[tip].at, ring[ring[tip].next].at};
    return turn == 0 ||
           (turn > 0 && !corner_tree_has_any_in(cutter->tree.items, (uint32_t)cutter->tree.count,
                                                ear, &cutter->tests_left));
}

static bool enqueue(struct list *queue, struct corner *ring, uint32_t i, struct error *error)
{
    ring[i].queued_at = (uint32_t)queue->count;
    return list_append_index(queue, i, error);
}

/* Tries every corner, and the neighbours of each ear again. They go to the back of the queue, so
 * that small triangles come first, and no long fan forms. */
static bool clip_ears(struct polygon_cutter *cutter, struct remainder *face, struct error *error)
{
    struct list *queue = &cutter->queue;
    struct corner *ring = face->ring;
    queue->count = 0;
    for (uint32_t i = face->tip; queue->count < face->count; i = ring[i].next)
        if (!enqueue(queue, ring, i, error))
            return false;
    for (uint32_t place = 0; place < queue->count && face->count > 3; place++) {
        uint32_t tip = ((const uint32_t *)queue->items)[place];
        if (cutter->tests_left < 0)
            return FAIL(error, ERROR_LIMIT,
                        "a face of %zu corners is too tangled to cut into triangles. Check that "
                        "its corners are in order, or save the file with triangles",
                        cutter->ring.count);
        if (ring[tip].queued_at != place || !is_ear(cutter, ring, tip))
            continue;
        clip(face, tip);
        if (!enqueue(queue, ring, ring[tip].previous, error) ||
            !enqueue(queue, ring, ring[tip].next, error))
            return false;
    }
    return true;
}

/* It stops early only for a face that crosses itself, which has no inside to keep to. */
static bool cut_concave(struct polygon_cutter *cutter, struct remainder *face, struct error *error)
{
    cutter->tests_left += (int64_t)face->count * TESTS_FOR_CORNER;
    bool ok = build_tree(cutter, face, error);
    for (uint32_t before = 0; ok && face->count > 3 && face->count != before;) {
        before = face->count;
        ok = clip_ears(cutter, face, error);
    }
    return ok;
}

bool polygon_cut(struct polygon_cutter *cutter, const uint32_t *corners, uint32_t count,
                 uint32_t *triangles, struct error *error)
{
    if (count == 3) {
        memcpy(triangles, corners, 3 * sizeof *corners);
        return true;
    }
    if (!flatten(cutter, corners, count, error))
        return false;
    struct remainder face = {cutter->ring.items, count, 1, triangles};
    if (is_concave(&face) && !cut_concave(cutter, &face, error))
        return false;
    while (face.count >= 3)
        clip(&face, face.tip);
    return true;
}
