#include "sources/table.h"

#include "data/geometry.h"
#include "sources/stack.h"

static struct geometry *points_from_array(const struct array *array, struct error *error)
{
    struct array copy = array_ref(array);
    struct geometry *points = NULL;
    if (copy.axes[copy.rank - 2].size > GEOMETRY_MAX_VERTICES)
        error_set(error, ERROR_LIMIT, "it has more than %d points", GEOMETRY_MAX_VERTICES);
    else if (array_make_resident(&copy, error))
        points = geometry_from_table(&copy, error);
    array_release(&copy);
    return points;
}

struct frame *frame_from_decoded(const struct decoded *decoded, struct error *error)
{
    const struct array *array = &decoded->array;
    struct geometry *points = geometry_ref(decoded->geometry);
    if (!points && !array->layout[0] && geometry_is_table(array) &&
        !(points = points_from_array(array, error)))
        return NULL;
    struct frame *frame = frame_create(0);
    if (points)
        frame_add_geometry(frame, "points", points);
    if (!decoded->geometry)
        frame_add_array(frame, "image", (struct array[]){array_ref(array)});
    return frame;
}

static bool has_table(const struct frame *frame)
{
    return frame_find(frame, DATA_ARRAY) && frame_find(frame, DATA_GEOMETRY);
}

void table_fit_layout(const struct frame *frame, struct param *layout)
{
    layout->is_hidden = !has_table(frame);
    strcpy(layout->label, "Picture layout");
}

bool table_suits_layout(const struct frame *frame, const char *layout, int extra_axes)
{
    return has_table(frame) &&
           (int)strlen(layout) == frame_find(frame, DATA_ARRAY)->array->rank + extra_axes;
}

struct frame *table_choose(struct frame *frame, bool is_picture)
{
    if (!has_table(frame))
        return frame_ref(frame);
    struct frame *chosen = frame_create(frame->step);
    frame_add(chosen, item_ref(frame_find(frame, is_picture ? DATA_ARRAY : DATA_GEOMETRY)));
    return chosen;
}
