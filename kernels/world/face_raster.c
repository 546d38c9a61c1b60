#include "kernels/world/face_raster.h"

#include "kernels/atomic.h"
#include "kernels/world/triangle.h"

/* In pixels. A small triangle's box has no more, and a medium one costs no more. */
enum { SMALL_AREA = 32, MEDIUM_COST = 4096, ROW_COST = 8 };

enum { LEAST_MEASURED_AREA = 16384, MEASURED_ROWS = 16 };

/* A thin triangle covers no more pixels than this, and spans no more rows. */
enum { THIN_AREA = 192, THIN_ROWS = 128 };

/* How many workers may share one triangle. */
enum { MOST_PARTS = 256, LEAST_LARGE_PARTS = 16 };

/* The pixels that may have a sample inside a triangle. */
struct pixel_box {
    int left, top, right, bottom; /* inclusive */
    float area;                   /* that the triangle covers, roughly */
};

struct face {
    struct triangle triangle;
    struct pixel_box box;
    unsigned number;
};

/* Moves `end` to where the segment passes the near plane, if it is behind that. */
INLINE vec4 clip_end(vec4 end, vec4 other, float near)
{
    if (!(end[3] < near))
        return end;
    vec4 clipped = end + (other - end) * ((near - end[3]) / (other[3] - end[3]));
    clipped[2] = clipped[3] = near;
    return clipped;
}

/* Turns a segment's two ends into one half of a rectangle around it. That is brought forward by its
 * width, so that a line which lies on a surface is seen. */
INLINE bool widen_segment(const struct face_args *args, int half, vec4 corners[3])
{
    float near = args->projection.near;
    if (!(corners[0][3] >= near || corners[1][3] >= near))
        return false;
    vec4 a = clip_end(corners[0], corners[1], near), b = clip_end(corners[1], corners[0], near);
    vec4 along = segment_direction(a, b) * (args->line_width / 2);
    vec4 across = vec4_of(-along[1], along[0], 0, 0);
    vec4 forward = vec4_of(0, 0, 0, -args->line_width / args->projection.focal[1]);
    corners[0] = a + (forward - along - across) * a[2];
    corners[1] = b + (forward + along + across) * b[2];
    corners[2] =
        half ? a + (forward - along + across) * a[2] : b + (forward + along - across) * b[2];
    return true;
}

/* Whether all corners are beyond the same side of what the camera sees. */
INLINE bool is_out_of_view(const struct projection *projection, const vec4 corners[3])
{
    unsigned common = ~0u;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        float w = corners[i][2];
        float x = corners[i][0] + projection->centre[0] * w;
        float y = corners[i][1] + projection->centre[1] * w;
        common &= (x < 0) | (x > projection->width * w) << 1 | (y < 0) << 2 |
                  (y > projection->height * w) << 3 | (corners[i][3] < projection->near) << 4;
    }
    return common;
}

INLINE float sample_margin(const struct face_args *args)
{
    return (args->keys.samples > 1 ? SAMPLE_REACH : 0) + 0.01f;
}

/* The first and the last pixel whose centre lies between two places, of `count` pixels. */
INLINE int first_pixel(float from, int count)
{
    return (int)ceilf(clamp_float(from - 0.5f, 0, (float)count));
}

INLINE int last_pixel(float to, int count)
{
    return (int)floorf(clamp_float(to - 0.5f, -1, (float)(count - 1)));
}

/* A triangle that reaches behind the eye may be anywhere in the picture. */
INLINE struct pixel_box find_box(const struct face_args *args, const vec4 corners[3])
{
    const struct projection *projection = &args->projection;
    int width = projection->width, height = projection->height;
    struct pixel_box box = {0, 0, width - 1, height - 1, (float)width * height};
    if (!(lesser(lesser(corners[0][2], corners[1][2]), corners[2][2]) > 1e-6f))
        return box;
    float x[3], y[3], margin = sample_margin(args);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        x[i] = corners[i][0] / corners[i][2] + projection->centre[0];
        y[i] = corners[i][1] / corners[i][2] + projection->centre[1];
    }
    box.left = first_pixel(lesser(lesser(x[0], x[1]), x[2]) - margin, width);
    box.right = last_pixel(greater(greater(x[0], x[1]), x[2]) + margin, width);
    box.top = first_pixel(lesser(lesser(y[0], y[1]), y[2]) - margin, height);
    box.bottom = last_pixel(greater(greater(y[0], y[1]), y[2]) + margin, height);
    box.area = lesser(fabsf((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2,
                      (float)(box.right - box.left + 1) * (float)(box.bottom - box.top + 1));
    return box;
}

/* Returns false if there is nothing to draw. */
INLINE_ON_GPU bool face_set_up(const struct face_args *args, int triangle, struct face *face)
{
    const struct projection *projection = &args->projection;
    bool is_segment = args->mesh.corner_count == 2;
    int index = is_segment ? triangle / 2 : triangle, vertices[3];
    if (!mesh_corners(&args->mesh, index, vertices))
        return false;
    vec4 corners[3];
    UNROLLED
    for (int i = 0; i < 3; i++)
        corners[i] = projection_apply(
            projection, projection_see(projection, &args->mesh.positions, vertices[i]));
    if ((is_segment && !widen_segment(args, triangle % 2, corners)) ||
        is_out_of_view(projection, corners))
        return false;
    face->number = args->first_number + index;
    face->box = find_box(args, corners);
    return face->box.left <= face->box.right && face->box.top <= face->box.bottom &&
           triangle_set_up(&face->triangle, corners);
}

INLINE void draw_sample(const struct face_args *args, const struct face *face, int x, int y,
                        int sample)
{
    const struct projection *projection = &args->projection;
    vec4 edges = triangle_edges_at(&face->triangle,
                                   (float)x + (0.5f - projection->centre[0] + sample_x(sample)),
                                   (float)y + (0.5f - projection->centre[1] + sample_y(sample)));
    if (!(edges[0] >= 0 && edges[1] >= 0 && edges[2] >= 0))
        return;
    float depth = vec4_dot3(edges, face->triangle.depths) / (edges[0] + edges[1] + edges[2]);
    long long pixel = (long long)y * projection->width + x;
    if (depth >= projection->near && depth <= FLOAT_LARGEST)
        atomic_min_no_read(&args->keys.faces[pixel * args->keys.samples + sample],
                           key_of(depth, face->number));
}

INLINE void draw_pixel(const struct face_args *args, const struct face *face, int x, int y)
{
    draw_sample(args, face, x, y, 0);
    if (args->keys.samples == 1)
        return;
    UNROLLED
    for (int sample = 1; sample < SMOOTH_SAMPLES; sample++)
        draw_sample(args, face, x, y, sample);
}

struct columns {
    int first, last;
};

/* The pixels of a row that lie between the triangle's edges. */
INLINE struct columns find_columns(const struct face_args *args, const struct face *face, int y)
{
    const struct projection *projection = &args->projection;
    float left = -FLOAT_INFINITY, right = FLOAT_INFINITY, margin = sample_margin(args) + 0.1f;
    UNROLLED
    for (int i = 0; i < 3; i++) {
        vec4 edge = face->triangle.edges[i];
        float rest = edge[1] * ((float)y + 0.5f - projection->centre[1]) + edge[2] +
                     margin * (fabsf(edge[0]) + fabsf(edge[1]));
        float crossing = projection->centre[0] - rest / edge[0];
        left = edge[0] > 0 ? greater(crossing, left) : left;
        right = edge[0] < 0 ? lesser(crossing, right) : right;
    }
    struct columns columns = {
        clamp_int(first_pixel(left, projection->width), face->box.left, projection->width),
        clamp_int(last_pixel(right, projection->width), -1, face->box.right)};
    return columns;
}

/* Draws every `step`th of those, after skipping `skip`. */
INLINE_ON_GPU void draw_row(const struct face_args *args, const struct face *face, int y, int skip,
                            int step)
{
    struct columns columns = find_columns(args, face, y);
    for (int x = columns.first + skip; x <= columns.last; x += step)
        draw_pixel(args, face, x, y);
}

/* A triangle that reaches far past the picture, or behind the eye, may cover little of its box. So
 * a large area is measured on a few rows. */
INLINE unsigned long long estimate_cost(const struct face_args *args, const struct face *face)
{
    int rows = face->box.bottom - face->box.top + 1, width_sum = 0;
    if (face->box.area < LEAST_MEASURED_AREA)
        return (unsigned long long)face->box.area + rows * ROW_COST;
    for (int i = 0; i < MEASURED_ROWS; i++) {
        int y = face->box.top + (2 * i + 1) * rows / (2 * MEASURED_ROWS);
        struct columns columns = find_columns(args, face, y);
        width_sum += columns.last >= columns.first ? columns.last - columns.first + 1 : 0;
    }
    return (unsigned long long)rows * (width_sum / MEASURED_ROWS + ROW_COST);
}

INLINE int *queue_entries(const struct face_args *args, int queue)
{
    return (int *)(args->queues + 1) + (long long)queue * args->capacity;
}

/* Returns false if the queue is full, and the caller must draw it. */
INLINE bool enqueue_triangle(const struct face_args *args, const struct face *face, int triangle)
{
    unsigned long long cost = estimate_cost(args, face);
    if (atomic_add_64(&args->queues->cost, cost) > args->budget) {
        atomic_set_flag(args->is_over_budget);
        return true;
    }
    int queue = cost > MEDIUM_COST ? QUEUE_LARGE : QUEUE_MEDIUM;
    unsigned long long place = atomic_add_64(&args->queues->counts[queue], 1);
    if (place >= (unsigned long long)args->capacity)
        return false;
    queue_entries(args, queue)[place] = triangle;
    return true;
}

INLINE void face_draw_small(const struct face_args *args, int column, int row)
{
    int triangle = row * VERTEX_ROW + column;
    struct face face;
    if (triangle >= mesh_triangle_count(&args->mesh) || !face_set_up(args, triangle, &face))
        return;
    struct pixel_box box = face.box;
    bool is_thin = box.area <= THIN_AREA && box.bottom - box.top < THIN_ROWS;
    if ((box.right - box.left + 1) * (box.bottom - box.top + 1) <= SMALL_AREA) {
        for (int y = box.top; y <= box.bottom; y++)
            for (int x = box.left; x <= box.right; x++)
                draw_pixel(args, &face, x, y);
    } else if ((is_thin && args->draws_thin_alone) || !enqueue_triangle(args, &face, triangle)) {
        for (int y = box.top; y <= box.bottom; y++)
            draw_row(args, &face, y, 0, 1);
    }
}

/* The parts of a triangle take turns at its rows. */
INLINE void draw_queue(const struct face_args *args, int queue, int lane, int worker)
{
    unsigned long long offered = args->queues->counts[queue];
    int count = offered < (unsigned long long)args->capacity ? (int)offered : args->capacity;
    if (count == 0)
        return;
    int parts =
        queue == QUEUE_LARGE ? clamp_int(FACE_WORKERS / count, LEAST_LARGE_PARTS, MOST_PARTS) : 1;
    for (int task = worker; task < count * parts; task += FACE_WORKERS) {
        struct face face;
        if (!face_set_up(args, queue_entries(args, queue)[task % count], &face))
            continue;
        int first = face.box.top + task / count * args->lane_rows + lane / args->lane_columns;
        for (int y = first; y <= face.box.bottom; y += parts * args->lane_rows)
            draw_row(args, &face, y, lane % args->lane_columns, args->lane_columns);
    }
}

INLINE void face_draw_queued(const struct face_args *args, int lane, int row)
{
    /* An odd factor shuffles the rows, so that the few that have work are spread over the cores. */
    int worker = (int)((unsigned)row * 4099u % FACE_WORKERS);
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        draw_queue(args, queue, lane, worker);
}

PIXEL_KERNEL(face_draw_small, struct face_args)
PIXEL_KERNEL(face_draw_queued, struct face_args)
