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
/* The two voxels on either side of a coordinate, as offsets in samples. */
struct neighbours {
    long long first, second;
    float share; /* of the second */
};

/* Shares come in steps of 1/256, as in a GPU's texture unit. A voxel that has no share is not read,
 * so its NaN does not spread. */
INLINE struct neighbours find_neighbours(float coordinate, int size, long long stride)
{
    int fixed = (int)(clamp_float(coordinate - 0.5f, 0, (float)(size - 1)) * 256 + 0.5f);
    long long first = (fixed >> 8) * stride;
    struct neighbours found = {first, first + (fixed & 255 ? stride : 0),
                               (float)(fixed & 255) / 256};
    return found;
}

INLINE float stored_number(const unsigned char *data, long long index, enum sample_type type)
{
    return type == SAMPLE_U8    ? (float)data[index]
           : type == SAMPLE_U16 ? (float)((const unsigned short *)data)[index]
                                : ((const float *)data)[index];
}

/* One voxel from each of the four rows around a point. */
INLINE vec4 load_rows(const unsigned char *data, long long x, struct neighbours y,
                      struct neighbours z, enum sample_type type)
{
    return vec4_of(stored_number(data, x + y.first + z.first, type),
                   stored_number(data, x + y.second + z.first, type),
                   stored_number(data, x + y.first + z.second, type),
                   stored_number(data, x + y.second + z.second, type));
}

INLINE float interpolate(const struct voxels *voxels, vec4 at, enum sample_type type)
{
    const int *size = voxels->size;
    struct neighbours x = find_neighbours(at[0], size[0], 1);
    struct neighbours y = find_neighbours(at[1], size[1], size[0]);
    struct neighbours z = find_neighbours(at[2], size[2], (long long)size[0] * size[1]);
    vec4 rows = load_rows(voxels->data, x.first, y, z, type);
    rows += (load_rows(voxels->data, x.second, y, z, type) - rows) * x.share;
    float front = rows[0] + (rows[1] - rows[0]) * y.share;
    float back = rows[2] + (rows[3] - rows[2]) * y.share;
    return (front + (back - front) * z.share) * (1 / sample_scale(type));
}

/* Kept out of line, or the marcher would hold a hundred copies of it. */
__attribute__((noinline, unused)) static float interpolate_any(const struct voxels *voxels, vec4 at)
{
    return voxels->type == SAMPLE_U8    ? interpolate(voxels, at, SAMPLE_U8)
           : voxels->type == SAMPLE_U16 ? interpolate(voxels, at, SAMPLE_U16)
                                        : interpolate(voxels, at, SAMPLE_F32);
}
#endif

/* Trilinear, with integers as 0..1. Outside the outermost centres it is as on them, so any point is
 * safe. */
INLINE float voxels_sample(const struct voxels *voxels, vec4 at)
{
#ifdef __CUDACC__
    return tex3D<float>(voxels->texture, at[0], at[1], at[2]);
#else
    return interpolate_any(voxels, at);
#endif
}
