/* Where a volume's voxels lie in the world. */
#pragma once

#include "view/world/layer.h"

/* Voxel [k, j, i] has its centre at position + i steps[0] + j steps[1] + k steps[2]. */
struct voxel_grid {
    int size[3];
    double position[3], steps[3][3];
};

/* As its file places it, or else by its origin and spacing. */
struct voxel_grid voxel_grid_of(const struct item *volume);

/* A scan in a patient's coordinates has z up, and a stack of pictures stands as its slices are
 * shown. A program's volume has y up, like its other layers. */
enum camera_up volume_usual_up(const struct item *volume);

double voxel_grid_spacing(const struct voxel_grid *grid, int axis);

/* Fills the rows of the map from a displacement in the world to one in voxels. Returns false if the
 * grid is flat, or not finite. */
bool voxel_grid_invert(const struct voxel_grid *grid, double rows[3][3]);

/* They reach half a voxel past the outermost centres. */
struct layer_bounds voxel_grid_bounds(const struct voxel_grid *grid);
