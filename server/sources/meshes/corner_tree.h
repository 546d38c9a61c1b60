/* A k-d tree of a flat polygon's corners, which tells whether any lies in a triangle. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct flat_point {
    double x, y;
};

/* Positive if `c` lies to the left of the line from `a` to `b`. */
static inline double flat_turn(struct flat_point a, struct flat_point b, struct flat_point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* The tree is an array of these. The root of any part is in its middle, between its two subtrees.
 */
struct corner_node {
    struct flat_point at;   /* finite */
    const bool *is_removed; /* which the caller may set between searches */
    /* Private: of the subtree. */
    struct flat_point low, high;
    bool is_empty;
};

/* Puts the nodes in order. */
void corner_tree_build(struct corner_node *nodes, uint32_t count);

/* Whether a corner lies in an anticlockwise triangle or on its edges. Those that coincide with its
 * own corners do not count. Takes the nodes that it visits off `*tests_left`. */
bool corner_tree_has_any_in(struct corner_node *nodes, uint32_t count,
                            const struct flat_point triangle[3], int64_t *tests_left);
