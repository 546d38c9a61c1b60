/* Draws volumes by following a ray for each pixel. */
#pragma once

#include "kernels/volume/levels.h"

enum { MOST_VOLUMES = 8, TRANSFER_SIZE = 256 };

enum volume_mode { VOLUME_EMISSION, VOLUME_MAXIMUM, VOLUME_ISOSURFACE };

/* One volume, as rays meet it. */
struct marched_volume {
    struct voxels voxels;
    struct block_grid cells;
    const struct volume_levels *levels;
    /* The transfer function, as TRANSFER_SIZE + 1 running sums from zero. Each term is an
     * extinction per `side`, in the fourth lane, and its colour times that. */
    const vec4 *transfer;
    float side;
    enum volume_mode mode;
    vec4 surface_colour;
    vec4 rows[3], offset; /* of the map from a point of a ray to voxel coordinates */
    vec4 low, high;       /* the box that is drawn, in voxel coordinates */
};

/* A vector that varies across the picture, whose top left corner is (0, 0). */
struct linear_field {
    vec4 corner, per_x, per_y;
};

/* What a ray has gathered. */
struct ray_result {
    unsigned colour; /* RGBA8, premultiplied */
    float depth;     /* of an isosurface, or infinite */
};

/* Where the ray met what shows most. */
struct ray_peak {
    int volume; /* -1 if it met nothing */
    int voxel[3];
    float depth;
};

struct march_args {
    struct marched_volume volumes[MOST_VOLUMES];
    int count;
    struct linear_field origin, direction; /* a ray's points are origin + depth * direction */
    float near;
};

/* One ray for each square of `coarseness` pixels. */
struct ray_grid {
    struct ray_result *results;
    int coarseness, width, height;
};

struct volume_march_args {
    struct march_args march;
    const float *depths; /* of the picture's opaque layers, where rays end. Rows have no gaps */
    int picture_width, picture_height;
    float depth_unit; /* what a ray's depth of 1 is there */
    struct ray_grid grid;
    int first_row;
};

/* Over the rays from that row on, rounded up to whole blocks of threads. */
extern const struct kernel volume_march_kernel;

struct volume_pick_args {
    struct march_args march;
    int x, y;
    float far;
    struct ray_peak *peak;
};

/* Follows the ray of one pixel, over a grid of 1 by 1. */
extern const struct kernel volume_pick_kernel;
