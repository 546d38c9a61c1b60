/* Draws triangles, and line segments as two triangles each. The cards that Farglass is for have
 * little hardware for that, and kernels need no trip to GL and back.
 *
 * A thread for each triangle draws it if it is small, and else queues it. A second kernel shares
 * the queued ones among warps: the fewer there are, the more warps each one gets. */
#pragma once

#include "kernels/world/keys.h"
#include "kernels/world/mesh.h"

enum { QUEUE_MEDIUM, QUEUE_LARGE, QUEUE_COUNT };

/* Starts as zeros, and is followed by the queues' entries. */
struct face_queues {
    unsigned long long counts[QUEUE_COUNT]; /* of those that were offered, even past the capacity */
    unsigned long long cost;                /* in pixels */
};

struct face_args {
    struct mesh mesh;
    struct projection projection;
    struct keys keys;
    unsigned first_number;
    float line_width;
    struct face_queues *queues;
    int capacity; /* of each queue */
    /* Shuffled indices make every triangle span the picture, and would take minutes. Those that
     * come after this cost are left out, and the flag is set. */
    unsigned long long budget;
    int *is_over_budget;
    /* Whether a thread also draws a thin triangle by itself. A warp would have little to do in each
     * row, so this is quicker where there are triangles enough to keep all threads busy. */
    bool draws_thin_alone;
    int lane_columns, lane_rows; /* the pixels that a row of the second kernel takes at once */
};

INLINE int mesh_triangle_count(const struct mesh *mesh)
{
    return mesh->corner_count == 2 ? 2 * mesh->face_count : mesh->face_count;
}

/* Over the triangles, in rows of VERTEX_ROW. */
extern const struct kernel face_draw_small_kernel;

/* Over lane_columns * lane_rows columns, and FACE_WORKERS rows. */
enum { FACE_WORKERS = 8192 };
extern const struct kernel face_draw_queued_kernel;
