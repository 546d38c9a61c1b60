#include "publish/pointer_events.h"

#include <math.h>

static float clamp(double place, int first, int count)
{
    return fminf(fmaxf((float)place, (float)first), nextafterf((float)(first + count), 0));
}

/* `place` is in the picture, which is `shown` long. Passes may have made that from a slice of
 * another length, in which each tile may be drawn from its last index to its first. */
static float find_index(double place, int shown, int length, int tile_length, bool is_reversed)
{
    float index = clamp(place * length / shown, 0, length);
    int first = (int)index / tile_length * tile_length;
    return is_reversed ? clamp(2.0 * first + tile_length - index, first, tile_length) : index;
}

static int find_axis(const struct slice *slice, enum axis_role role)
{
    for (int i = 0; i < slice->rank; i++)
        if (slice->axes[i].role == role)
            return i;
    return -1;
}

static void locate(struct wire_event *event, const double at[2], const struct pointer_space *space)
{
    const struct slice *slice = &space->slice;
    struct shape sliced = space->sliced.width ? space->sliced : space->shown;
    bool is_tiled = space->tiles.count > 1;
    int x_axis = find_axis(slice, ROLE_COLUMNS), y_axis = find_axis(slice, ROLE_ROWS);
    event->x = find_index(at[0], space->shown.width, sliced.width,
                          is_tiled ? space->tiles.width : sliced.width,
                          x_axis >= 0 && slice->axes[x_axis].is_reversed);
    event->y = find_index(at[1], space->shown.height, sliced.height,
                          is_tiled ? space->tiles.height : sliced.height,
                          y_axis >= 0 && slice->axes[y_axis].is_reversed);
    event->x_axis = is_tiled ? -1 : x_axis;
    event->y_axis = is_tiled ? -1 : y_axis;
}

void pointer_place_captured(struct wire_event *event, const struct pointer_space *space)
{
    struct shape shown = space->shown;
    const double at[2] = {(double)event->x * shown.width, (double)event->y * shown.height};
    event->x = event->y = 0;
    event->x_axis = event->y_axis = -1;
    if (shown.width > 0 && shown.height > 0)
        locate(event, at, space);
}

bool pointer_track(struct pointer_tracker *tracker, const double at[2], bool is_pressed,
                   const struct pointer_space *space)
{
    struct shape shown = space->shown;
    bool is_inside = at[0] >= 0 && at[0] < shown.width && at[1] >= 0 && at[1] < shown.height;
    bool was_pressed = tracker->is_pressed;
    tracker->is_pressed = is_pressed;
    if (!was_pressed)
        tracker->began_outside = !is_inside;
    if (tracker->began_outside)
        return false;
    struct wire_event *event = &tracker->last;
    event->kind = is_pressed == was_pressed ? WIRE_MOVE : is_pressed ? WIRE_DOWN : WIRE_UP;
    event->is_pressed = is_pressed;
    if (shown.width > 0 && shown.height > 0) /* a drag ends even if its picture has gone */
        locate(event, at, space);
    return true;
}
