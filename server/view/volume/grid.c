#include "view/volume/grid.h"

static double length_of(const double vector[3])
{
    return hypot(hypot(vector[0], vector[1]), vector[2]);
}

static bool has_steps(const struct axis axes[3])
{
    return length_of(axes[0].step) && length_of(axes[1].step) && length_of(axes[2].step);
}

enum camera_up volume_usual_up(const struct item *volume)
{
    const struct axis *axes = volume->array->axes;
    if (has_steps(axes))
        return CAMERA_UP_Z;
    return json_object_get(volume->info, "origin") || axes[1].is_reversed ? CAMERA_UP_Y
                                                                          : CAMERA_UP_MINUS_Y;
}

struct voxel_grid voxel_grid_of(const struct item *volume)
{
    const struct axis *axes = volume->array->axes;
    const json_t *origin = json_object_get(volume->info, "origin");
    bool is_placed = has_steps(axes);
    struct voxel_grid grid = {0};
    for (int i = 0; i < 3; i++) {
        const struct axis *axis = &axes[2 - i];
        grid.size[i] = (int)axis->size;
        grid.steps[i][i] = axis->spacing > 0 ? axis->spacing : 1;
        for (int j = 0; j < 3 && is_placed; j++)
            grid.steps[i][j] = axis->step[j];
        grid.position[i] = is_placed ? volume->array->appearance.position[i]
                                     : json_number_value(json_array_get(origin, i));
    }
    return grid;
}

double voxel_grid_spacing(const struct voxel_grid *grid, int axis)
{
    return length_of(grid->steps[axis]);
}

/* Each row is square to the other two steps. */
bool voxel_grid_invert(const struct voxel_grid *grid, double rows[3][3])
{
    bool is_sound = true;
    for (int i = 0; i < 3; i++) {
        const double *a = grid->steps[(i + 1) % 3], *b = grid->steps[(i + 2) % 3];
        double along = 0;
        for (int j = 0; j < 3; j++) {
            rows[i][j] = a[(j + 1) % 3] * b[(j + 2) % 3] - a[(j + 2) % 3] * b[(j + 1) % 3];
            along += rows[i][j] * grid->steps[i][j];
        }
        for (int j = 0; j < 3; j++)
            rows[i][j] /= along;
        is_sound &= isnormal(along) && isfinite(grid->position[i]);
    }
    return is_sound;
}

struct layer_bounds voxel_grid_bounds(const struct voxel_grid *grid)
{
    struct layer_bounds bounds = {0};
    for (int j = 0; j < 3; j++) {
        double middle = grid->position[j], reach = 0;
        for (int i = 0; i < 3; i++) {
            middle += grid->steps[i][j] * (grid->size[i] - 1) / 2;
            reach += fabs(grid->steps[i][j]) * grid->size[i] / 2;
        }
        bounds.low[j] = middle - reach;
        bounds.high[j] = middle + reach;
        bounds.radius = hypot(bounds.radius, voxel_grid_spacing(grid, j) * grid->size[j] / 2);
    }
    return bounds;
}
