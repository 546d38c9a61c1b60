/* How kernels see a volume: a 3-D texture, and the extremes of its blocks. Axes are in the order x,
 * y, z, and coordinates count voxels, with the centre of the first at 0.5. */
#pragma once

#include "kernels/maths.h"
#include "kernels/plane.h"

/* One channel of SAMPLE_U8, SAMPLE_U16 or SAMPLE_F32. A voxel with no data is a NaN. */
struct voxels {
    int size[3];
    enum sample_type type;
    unsigned char *data;                 /* on the CPU back end: x runs fastest, with no gaps */
    unsigned long long surface, texture; /* CUDA objects */
};

/* Stores a sample's bits, as sample_encode() gives them. */
INLINE void voxels_store(const struct voxels *voxels, int x, int y, int z, unsigned bits)
{
#ifdef __CUDACC__
    if (voxels->type == SAMPLE_U8)
        surf3Dwrite((unsigned char)bits, voxels->surface, x, y, z);
    else if (voxels->type == SAMPLE_U16)
        surf3Dwrite((unsigned short)bits, voxels->surface, 2 * x, y, z);
    else
        surf3Dwrite(bits, voxels->surface, 4 * x, y, z);
#else
    long long index = ((long long)z * voxels->size[1] + y) * voxels->size[0] + x;
    if (voxels->type == SAMPLE_U8)
        voxels->data[index] = (unsigned char)bits;
    else if (voxels->type == SAMPLE_U16)
        ((unsigned short *)voxels->data)[index] = (unsigned short)bits;
    else
        ((unsigned *)voxels->data)[index] = bits;
#endif
}

#ifndef __CUDACC__
/* The CPU samples this many points at once, so that it has many loads in flight, and its arithmetic
 * is vectorised. */
enum { SAMPLE_LANES = 8 };

/* For each point, the two voxels on either side of it along one axis. */
struct neighbours {
    int first[SAMPLE_LANES], step[SAMPLE_LANES]; /* the step to the second is 0 or 1 */
    float share[SAMPLE_LANES];                   /* of the second */
};

/* Shares come in steps of 1/256, as in a GPU's texture unit. A voxel that has no share is not read,
 * so its NaN does not spread. */
INLINE struct neighbours find_neighbours(float origin, float direction, const float *depths,
                                         int size)
{
    struct neighbours found;
    for (int i = 0; i < SAMPLE_LANES; i++) {
        float coordinate = origin + direction * depths[i];
        int fixed = (int)(clamp_float(coordinate - 0.5f, 0, (float)(size - 1)) * 256 + 0.5f);
        found.first[i] = fixed >> 8;
        found.step[i] = (fixed & 255) != 0;
        found.share[i] = (float)(fixed & 255) / 256;
    }
    return found;
}

INLINE float stored_number(const unsigned char *data, long long index, enum sample_type type)
{
    return type == SAMPLE_U8    ? (float)data[index]
           : type == SAMPLE_U16 ? (float)((const unsigned short *)data)[index]
                                : ((const float *)data)[index];
}

/* One voxel from each of the four rows around a point. */
INLINE vec4 load_rows(const unsigned char *data, long long at, long long y_step, long long z_step,
                      enum sample_type type)
{
    return vec4_of(stored_number(data, at, type), stored_number(data, at + y_step, type),
                   stored_number(data, at + z_step, type),
                   stored_number(data, at + y_step + z_step, type));
}

INLINE void interpolate(const struct voxels *voxels, const struct neighbours axes[3], int count,
                        enum sample_type type, float *samples)
{
    const struct neighbours *x = &axes[0], *y = &axes[1], *z = &axes[2];
    long long row = voxels->size[0], slice = row * voxels->size[1];
    for (int i = 0; i < count; i++) {
        long long at = x->first[i] + y->first[i] * row + z->first[i] * slice;
        long long y_step = y->step[i] * row, z_step = z->step[i] * slice;
        vec4 rows = load_rows(voxels->data, at, y_step, z_step, type);
        rows +=
            (load_rows(voxels->data, at + x->step[i], y_step, z_step, type) - rows) * x->share[i];
        float front = rows[0] + (rows[1] - rows[0]) * y->share[i];
        float back = rows[2] + (rows[3] - rows[2]) * y->share[i];
        samples[i] = (front + (back - front) * z->share[i]) * (1 / sample_scale(type));
    }
}

/* Samples at origin + direction * depth, for the first `count` of SAMPLE_LANES depths. Kept out of
 * line, or the marcher would hold dozens of copies of it. */
__attribute__((noinline, unused)) static void sample_line(const struct voxels *voxels, vec4 origin,
                                                          vec4 direction, const float *depths,
                                                          int count, float *samples)
{
    struct neighbours axes[3];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = find_neighbours(origin[axis], direction[axis], depths, voxels->size[axis]);
    if (voxels->type == SAMPLE_U8)
        interpolate(voxels, axes, count, SAMPLE_U8, samples);
    else if (voxels->type == SAMPLE_U16)
        interpolate(voxels, axes, count, SAMPLE_U16, samples);
    else
        interpolate(voxels, axes, count, SAMPLE_F32, samples);
}
#endif

/* Trilinear, with integers as 0..1. Outside the outermost centres it is as on them, so any point is
 * safe. */
INLINE float voxels_sample(const struct voxels *voxels, vec4 at)
{
#ifdef __CUDACC__
    return tex3D<float>(voxels->texture, at[0], at[1], at[2]);
#else
    const float depths[SAMPLE_LANES] = {0};
    float sample;
    sample_line(voxels, at, vec4_of(0, 0, 0, 0), depths, 1, &sample);
    return sample;
#endif
}
