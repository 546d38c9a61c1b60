#include "sources/meshes/corner_tree.h"

#include <stdlib.h>

#include "base/memory.h"

static int compare_x(const void *a, const void *b)
{
    const struct corner_node *first = a, *second = b;
    return (first->at.x > second->at.x) - (first->at.x < second->at.x);
}

static int compare_y(const void *a, const void *b)
{
    const struct corner_node *first = a, *second = b;
    return (first->at.y > second->at.y) - (first->at.y < second->at.y);
}

void corner_tree_build(struct corner_node *nodes, uint32_t count)
{
    if (count == 0)
        return;
    struct flat_point low = nodes[0].at, high = low;
    for (uint32_t i = 1; i < count; i++) {
        low = (struct flat_point){MIN(low.x, nodes[i].at.x), MIN(low.y, nodes[i].at.y)};
        high = (struct flat_point){MAX(high.x, nodes[i].at.x), MAX(high.y, nodes[i].at.y)};
    }
    qsort(nodes, count, sizeof *nodes, high.x - low.x > high.y - low.y ? compare_x : compare_y);
    struct corner_node *root = nodes + count / 2;
    root->low = low;
    root->high = high;
    root->is_empty = false;
    corner_tree_build(nodes, count / 2);
    corner_tree_build(root + 1, (count - 1) / 2);
}

static bool is_inside(struct flat_point point, const struct flat_point triangle[3])
{
    for (int i = 0; i < 3; i++)
        if (flat_turn(triangle[i], triangle[(i + 1) % 3], point) < 0 ||
            (point.x == triangle[i].x && point.y == triangle[i].y))
            return false;
    return true;
}

/* They are apart if a side of either one separates them. */
static bool box_meets(const struct corner_node *node, const struct flat_point triangle[3])
{
    struct flat_point low = node->low, high = node->high;
    unsigned beyond_all = ~0u;
    for (int i = 0; i < 3; i++) {
        struct flat_point a = triangle[i], b = triangle[(i + 1) % 3];
        struct flat_point leftmost = {b.y > a.y ? low.x : high.x, b.x > a.x ? high.y : low.y};
        if (flat_turn(a, b, leftmost) < 0)
            return false;
        beyond_all &=
            (a.x < low.x) | (a.x > high.x) << 1 | (a.y < low.y) << 2 | (a.y > high.y) << 3;
    }
    return !beyond_all;
}

static bool is_empty(const struct corner_node *nodes, uint32_t count)
{
    return count == 0 || nodes[count / 2].is_empty;
}

bool corner_tree_has_any_in(struct corner_node *nodes, uint32_t count,
                            const struct flat_point triangle[3], int64_t *tests_left)
{
    if (is_empty(nodes, count))
        return false;
    --*tests_left;
    struct corner_node *root = nodes + count / 2;
    uint32_t before = count / 2, after = (count - 1) / 2;
    if (!box_meets(root, triangle))
        return false;
    if ((!*root->is_removed && is_inside(root->at, triangle)) ||
        corner_tree_has_any_in(nodes, before, triangle, tests_left) ||
        corner_tree_has_any_in(root + 1, after, triangle, tests_left))
        return true;
    root->is_empty = *root->is_removed && is_empty(nodes, before) && is_empty(root + 1, after);
    return false;
}
