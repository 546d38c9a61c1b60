#include "kernels/world/vertex_bounds.h"

#include <float.h>

#include "kernels/atomic.h"
#include "kernels/maths.h"

#define DOUBLE_INFINITY ((double)FLOAT_INFINITY)
#define SIGN_BIT (1ull << 63)

/* Keys sort as their numbers do, and 0 stands for minus infinity. */
INLINE unsigned long long order_key(double value)
{
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    return value == -DOUBLE_INFINITY ? 0 : bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
}

INLINE double order_value(unsigned long long key)
{
    return key == 0 ? -DOUBLE_INFINITY : bits_double(key & SIGN_BIT ? key & ~SIGN_BIT : ~key);
}

/* One vertex from each of equal runs, at a place that does not fall in step with a scan's lines. */
INLINE void bounds_sample(const struct bounds_args *args, int sample, int row)
{
    (void)row;
    long long count = args->mesh.count;
    long long first = sample * count / BOUNDS_SAMPLES, end = (sample + 1) * count / BOUNDS_SAMPLES;
    double position[3] = {DOUBLE_INFINITY, 0, 0};
    if (first < end)
        vertex_array_load(&args->mesh.positions,
                          (int)(first + (sample * 2654435761u >> 8) % (end - first)), position);
    for (int axis = 0; axis < 3; axis++)
        args->state->samples[axis][sample] =
            is_finite_point(position) ? position[axis] : DOUBLE_INFINITY;
}

/* Each sample finds its own rank, and the two that end the trimmed interval write themselves. */
INLINE void bounds_trim(const struct bounds_args *args, int sample, int axis)
{
    const double *samples = args->state->samples[axis];
    double own = samples[sample];
    int rank = 0, count = 0;
    for (int i = 0; i < BOUNDS_SAMPLES; i++) {
        rank += (samples[i] < own) | ((samples[i] == own) & (i < sample));
        count += samples[i] < DOUBLE_INFINITY;
    }
    int trimmed = count / BOUNDS_TRIMMED_SHARE;
    if (count > 0 && rank == trimmed)
        args->state->trimmed[axis][0] = own;
    if (rank == count - 1 - trimmed)
        args->state->trimmed[axis][1] = own;
}

/* Where nearly all vertices coincide, as padding does, the others are the data and not strays. */
INLINE double stray_distance(const struct bounds_state *state)
{
    double longest = 0;
    for (int axis = 0; axis < 3; axis++)
        longest = fmax(longest, state->trimmed[axis][1] - state->trimmed[axis][0]);
    return longest > 0 ? longest : DOUBLE_INFINITY;
}

INLINE bool is_within(const double point[3], const double low[3], const double high[3])
{
    return point[0] >= low[0] && point[0] <= high[0] && point[1] >= low[1] && point[1] <= high[1] &&
           point[2] >= low[2] && point[2] <= high[2];
}

/* Neighbouring lanes read neighbouring rows. Past the end they read the last one again. */
INLINE int lane_index(int count, int lane, int row, int step)
{
    int index = row * BOUNDS_ROW + step * BOUNDS_LANES + lane;
    return index < count ? index : count - 1;
}

INLINE void widen_interval(double interval[2], double value)
{
    interval[0] = -value > interval[0] ? -value : interval[0];
    interval[1] = value > interval[1] ? value : interval[1];
}

INLINE void offer_interval(unsigned long long keys[2], const double interval[2])
{
    atomic_max_of_row(&keys[0], order_key(interval[0]));
    atomic_max_of_row(&keys[1], order_key(interval[1]));
}

/* What one lane has found. */
struct findings {
    double core[3][2], strays[3][2], values[2];
    bool has_bad_vertices;
};

INLINE void note_vertex(struct findings *found, const double point[3], const double low[3],
                        const double high[3])
{
    if (is_within(point, low, high)) {
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            widen_interval(found->core[axis], point[axis]);
    } else if (is_finite_point(point)) {
        UNROLLED
        for (int axis = 0; axis < 3; axis++)
            widen_interval(found->strays[axis], point[axis]);
    } else {
        found->has_bad_vertices = true;
    }
}

INLINE void note_value(double range[2], double value)
{
    if (isfinite(value))
        widen_interval(range, value);
}

/* The usual floats are loaded several rows at a time, so that the loads are in flight together. */
INLINE void scan_floats(const struct bounds_args *args, int lane, int row, const double low[3],
                        const double high[3], struct findings *found)
{
    enum { AT_ONCE = 4 };
    bool has_values = bounds_read_layer_values_along(args);
    for (int step = 0; step < BOUNDS_ROW / BOUNDS_LANES; step += AT_ONCE) {
        float rows[AT_ONCE][4];
        UNROLLED
        for (int i = 0; i < AT_ONCE; i++) {
            int index = lane_index(args->mesh.count, lane, row, step + i);
            UNROLLED
            for (int axis = 0; axis < 3; axis++)
                rows[i][axis] =
                    (float)vertex_array_as(&args->mesh.positions, index, axis, ELEMENT_F32);
            rows[i][3] = has_values ? (float)vertex_array_as(&args->values, index, 0, ELEMENT_F32)
                                    : FLOAT_INFINITY;
        }
        UNROLLED
        for (int i = 0; i < AT_ONCE; i++) {
            double point[3] = {rows[i][0], rows[i][1], rows[i][2]};
            note_vertex(found, point, low, high);
            note_value(found->values, rows[i][3]);
        }
    }
}

INLINE void bounds_find_box(const struct bounds_args *args, int lane, int row)
{
    struct bounds_state *state = args->state;
    struct findings found;
    double reach = stray_distance(state), low[3], high[3];
    found.values[0] = found.values[1] = -DOUBLE_INFINITY;
    found.has_bad_vertices = false;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = fmax(state->trimmed[axis][0] - reach, -DBL_MAX);
        high[axis] = fmin(state->trimmed[axis][1] + reach, DBL_MAX);
        found.core[axis][0] = found.core[axis][1] = -DOUBLE_INFINITY;
        found.strays[axis][0] = found.strays[axis][1] = -DOUBLE_INFINITY;
    }
    if (vertex_array_holds(&args->mesh.positions, ELEMENT_F32)) {
        scan_floats(args, lane, row, low, high, &found);
    } else {
        for (int step = 0; step < BOUNDS_ROW / BOUNDS_LANES; step++) {
            double point[3];
            vertex_array_load(&args->mesh.positions, lane_index(args->mesh.count, lane, row, step),
                              point);
            note_vertex(&found, point, low, high);
        }
    }
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        offer_interval(state->core[axis], found.core[axis]);
        offer_interval(state->strays[axis], found.strays[axis]);
    }
    offer_interval(state->values, found.values);
    if (found.has_bad_vertices)
        atomic_set_flag(&state->has_bad_vertices);
}

INLINE void bounds_find_range(const struct bounds_args *args, int lane, int row)
{
    double range[2] = {-DOUBLE_INFINITY, -DOUBLE_INFINITY};
    for (int step = 0; step < BOUNDS_ROW / BOUNDS_LANES; step++)
        note_value(range, vertex_array_at(&args->values,
                                          lane_index(args->value_count, lane, row, step), 0));
    offer_interval(args->state->values, range);
}

INLINE void bounds_check_faces(const struct bounds_args *args, int lane, int row)
{
    int corners[3];
    for (int step = 0; step < BOUNDS_ROW / BOUNDS_LANES; step++)
        if (!mesh_corners(&args->mesh, lane_index(args->mesh.face_count, lane, row, step), corners))
            atomic_set_flag(&args->state->has_bad_faces);
}

INLINE void bounds_finish(const struct bounds_args *args, int x, int y)
{
    (void)x, (void)y;
    struct bounds_state *state = args->state;
    struct bounds found;
    for (int axis = 0; axis < 3; axis++) {
        found.core_low[axis] = -order_value(state->core[axis][0]);
        found.core_high[axis] = order_value(state->core[axis][1]);
        found.low[axis] = fmin(found.core_low[axis], -order_value(state->strays[axis][0]));
        found.high[axis] = fmax(found.core_high[axis], order_value(state->strays[axis][1]));
    }
    found.value_low = -order_value(state->values[0]);
    found.value_high = order_value(state->values[1]);
    found.radius = order_value(state->radius);
    found.has_bad_vertices = state->has_bad_vertices;
    found.has_bad_faces = state->has_bad_faces;
    state->found = *args->on_host = found;
}

INLINE void bounds_find_radius(const struct bounds_args *args, int lane, int row)
{
    const double *low = args->state->found.core_low, *high = args->state->found.core_high;
    double farthest = -1;
    for (int step = 0; step < BOUNDS_ROW / BOUNDS_LANES; step++) {
        double point[3], square = 0;
        vertex_array_load(&args->mesh.positions, lane_index(args->mesh.count, lane, row, step),
                          point);
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            double offset = point[axis] - (low[axis] / 2 + high[axis] / 2);
            square += offset * offset;
        }
        farthest = is_within(point, low, high) && square > farthest ? square : farthest;
    }
    atomic_max_of_row(&args->state->radius, farthest < 0 ? 0 : order_key(sqrt(farthest)));
}

PIXEL_KERNEL(bounds_sample, struct bounds_args)
PIXEL_KERNEL(bounds_trim, struct bounds_args)
PIXEL_KERNEL(bounds_find_box, struct bounds_args)
PIXEL_KERNEL(bounds_find_range, struct bounds_args)
PIXEL_KERNEL(bounds_check_faces, struct bounds_args)
PIXEL_KERNEL(bounds_finish, struct bounds_args)
PIXEL_KERNEL(bounds_find_radius, struct bounds_args)
