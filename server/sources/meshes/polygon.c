#include "sources/meshes/polygon.h"

#include <math.h>

#include "data/geometry.h"
#include "kernels/vertex_array.h"

/* Ear clipping takes cubic time at worst, so a file may make only this many tests of a corner
 * against an ear, and a few more for each corner. That is enough for a face of 20,000 corners. */
enum { TESTS_FOR_FILE = 1 << 29, TESTS_FOR_CORNER = 256 };

/* A corner, flattened so that the face runs anticlockwise. */
struct corner {
    double x, y;
    uint32_t vertex, previous, next;
};

struct polygon_cutter polygon_cutter_start(const struct array *positions)
{
    return (struct polygon_cutter){.positions = positions, .tests_left = TESTS_FOR_FILE};
}

void polygon_cutter_release(struct polygon_cutter *cutter)
{
    list_release(&cutter->ring);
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
        struct corner corner = {offset(&positions, corners, i, plane[0]),
                                offset(&positions, corners, i, plane[1]), corners[i],
                                (i ? i : count) - 1, (i + 1) % count};
        if (!list_append(&cutter->ring, &corner, sizeof corner, error))
            return false;
    }
    return true;
}

/* Positive if `c` lies to the left of the line from `a` to `b`. */
static double turn(const struct corner *a, const struct corner *b, const struct corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double turn_at(const struct corner *ring, uint32_t i)
{
    return turn(&ring[ring[i].previous], &ring[i], &ring[ring[i].next]);
}

static bool coincide(const struct corner *a, const struct corner *b)
{
    return a->x == b->x && a->y == b->y;
}

/* A face with a hole goes there and back along one edge, so corners may coincide. Those do not
 * count as inside. A corner with no area can always go. */
static bool is_ear(struct polygon_cutter *cutter, uint32_t tip)
{
    const struct corner *ring = cutter->ring.items;
    const struct corner *b = &ring[tip], *a = &ring[b->previous], *c = &ring[b->next];
    cutter->tests_left--;
    if (!(turn(a, b, c) > 0))
        return turn(a, b, c) == 0;
    for (const struct corner *p = &ring[c->next]; p != a; p = &ring[p->next], cutter->tests_left--)
        if (turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) &&
            !coincide(p, b) && !coincide(p, c))
            return false;
    return true;
}

/* Looks once round the ring. Where there is no ear the face crosses itself, and any corner does. */
static bool find_ear(struct polygon_cutter *cutter, uint32_t *tip)
{
    const struct corner *ring = cutter->ring.items;
    uint32_t start = *tip;
    while (cutter->tests_left > 0) {
        if (is_ear(cutter, *tip))
            return true;
        *tip = ring[*tip].next;
        if (*tip == start)
            break;
    }
    return false;
}

static bool is_convex(const struct list *ring)
{
    for (uint32_t i = 0; i < ring->count; i++)
        if (!(turn_at(ring->items, i) > 0))
            return false;
    return true;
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
    cutter->tests_left += (int64_t)count * TESTS_FOR_CORNER;
    struct corner *ring = cutter->ring.items;
    bool needs_ears = !is_convex(&cutter->ring);
    for (uint32_t tip = 1; count >= 3; count--, tip = ring[tip].next) {
        if (needs_ears && count > 3 && !find_ear(cutter, &tip)) {
            needs_ears = false;
            cutter->given_up += cutter->tests_left <= 0;
        }
        struct corner *before = &ring[ring[tip].previous], *after = &ring[ring[tip].next];
        *triangles++ = before->vertex;
        *triangles++ = ring[tip].vertex;
        *triangles++ = after->vertex;
        before->next = ring[tip].next;
        after->previous = ring[tip].previous;
    }
    return true;
}
