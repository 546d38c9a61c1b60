/* A ray's way through one volume.
 *
 * Samples lie where the ray crosses the planes of voxel centres, along the axis that it follows
 * most closely. So a view along an axis reads every voxel as it is. They are taken a segment at a
 * time, and a segment fits in one cell, whose extremes tell whether it can be skipped. */
#pragma once

#include "kernels/volume/march.h"

enum { SEGMENT_SAMPLES = BLOCK_SIDE };

/* Rounding could stall a ray from very far away. No other comes near this many segments. */
enum { MOST_SEGMENTS = 4096 };

struct ray {
    vec4 origin, direction;
    float near, far;
};

/* The ray in voxel coordinates. All the numbers are depths. */
struct voxel_ray {
    vec4 origin, direction;
    float enter, exit;
    float phase, step; /* samples lie at phase + n * step */
};

/* Its samples lie at base + n * step, clamped to its ends. */
struct segment {
    float from, to, base, step;
};

/* Good to a few units in the last place, and much quicker than the exact forms on a GPU. */
INLINE float quick_quotient(float a, float b)
{
#ifdef __CUDACC__
    return __fdividef(a, b);
#else
    return a / b;
#endif
}

INLINE float quick_exp(float power)
{
#ifdef __CUDACC__
    return __expf(power);
#else
    return binary_exp(power * 1.44269504f);
#endif
}

INLINE float dot3(vec4 a, vec4 b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE vec4 in_voxels(const struct marched_volume *volume, vec4 vector)
{
    const vec4 *rows = volume->rows;
    return vec4_of(dot3(rows[0], vector), dot3(rows[1], vector), dot3(rows[2], vector), 0);
}

/* If the ray misses, `enter` is not less than `exit`. */
INLINE struct voxel_ray voxel_ray_through(const struct marched_volume *volume,
                                          const struct ray *ray)
{
    struct voxel_ray path = {in_voxels(volume, ray->origin) + volume->offset,
                             in_voxels(volume, ray->direction),
                             ray->near,
                             ray->far,
                             0,
                             FLOAT_INFINITY};
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        float slope = path.direction[axis], start = path.origin[axis];
        float inverse = 1 / (fabsf(slope) > 1e-20f ? slope : 1e-20f);
        float low = (volume->low[axis] - start) * inverse;
        float high = (volume->high[axis] - start) * inverse;
        path.enter = greater(lesser(low, high), path.enter);
        path.exit = lesser(greater(low, high), path.exit);
        if (fabsf(inverse) < path.step)
            path.step = fabsf(inverse), path.phase = (0.5f - start) * inverse;
    }
    return path;
}

INLINE vec4 voxel_ray_point(const struct voxel_ray *path, float depth)
{
    return path->origin + path->direction * depth;
}

INLINE struct segment segment_from(const struct voxel_ray *path, float depth)
{
    /* The last segment ended on a plane, but for rounding. */
    float plane = floorf((depth - path->phase) / path->step + 0.05f);
    float base = path->phase + plane * path->step;
    struct segment segment = {depth, lesser(base + (SEGMENT_SAMPLES - 1) * path->step, path->exit),
                              base, path->step};
    return segment;
}

INLINE float segment_depth(const struct segment *segment, int index)
{
    float depth = index == 0 ? segment->from : segment->base + (float)index * segment->step;
    return clamp_float(depth, segment->from, segment->to);
}

/* No sample of the segment lies outside this. */
INLINE struct interval segment_extremes(const struct marched_volume *volume,
                                        const struct voxel_ray *path, const struct segment *segment)
{
    vec4 from = voxel_ray_point(path, segment->from), to = voxel_ray_point(path, segment->to);
    int block[3];
    UNROLLED
    for (int axis = 0; axis < 3; axis++)
        block[axis] = (int)clamp_float(lesser(from[axis], to[axis]) - 0.5f, 0, 1e6f) / BLOCK_SIDE;
    return *block_at(&volume->cells, block[0], block[1], block[2]);
}

INLINE void segment_sample(const struct marched_volume *volume, const struct voxel_ray *path,
                           const struct segment *segment, float samples[SEGMENT_SAMPLES])
{
#ifdef __CUDACC__
    UNROLLED
    for (int i = 0; i < SEGMENT_SAMPLES; i++)
        samples[i] =
            voxels_sample(&volume->voxels, voxel_ray_point(path, segment_depth(segment, i)));
#else
    _Static_assert((int)SEGMENT_SAMPLES == SAMPLE_LANES, "a segment is sampled at once");
    float depths[SEGMENT_SAMPLES];
    for (int i = 0; i < SEGMENT_SAMPLES; i++)
        depths[i] = segment_depth(segment, i);
    sample_line(&volume->voxels, path->origin, path->direction, depths, SEGMENT_SAMPLES, samples);
#endif
}

/* Which term of the transfer function a sample has. */
INLINE int transfer_index(struct ramp ramp, float sample)
{
    return (int)(clamp_float(ramp_at(ramp, sample), 0, 1) * (TRANSFER_SIZE - 1) + 0.5f);
}

/* The mean of the terms from `a` to `b`. A ray passes all values between two samples, so a narrow
 * peak of the opacity curve is never stepped over. */
INLINE vec4 transfer_mean(const struct marched_volume *volume, int a, int b)
{
    int first = a < b ? a : b, end = a + b - first + 1;
    return (volume->transfer[end] - volume->transfer[first]) *
           quick_quotient(1, (float)(end - first));
}
