#include "view/world/framing.h"

#include "base/clock.h"

bool framing_note_frame(struct camera_framing *framing, struct layer_list *layers,
                        const struct frame *frame, const struct moment *moment)
{
    bool has_new_layer = false;
    for (int i = 0; i < layers->count; i++) {
        has_new_layer |= !layers->items[i].is_known;
        layers->items[i].is_known = true;
    }
    if (!framing->seen_at && moment->seen_at >= framing->made_at)
        framing->seen_at = moment->seen_at;
    framing->is_settled |= framing->seen_at && frame->time >= framing->seen_at;
    return !(framing->radius > 0) || (has_new_layer && !framing->is_settled);
}

static double middle(const struct layer_bounds *bounds, int axis)
{
    return bounds->low[axis] / 2 + bounds->high[axis] / 2;
}

static double length(double x, double y, double z)
{
    return hypot(hypot(x, y), z);
}

/* A layer lies within its sphere and within its box, and either may give the tighter bound. */
static double farthest_from(const struct layer_bounds *bounds, const double point[3])
{
    double to_middle[3], to_corner[3];
    for (int i = 0; i < 3; i++) {
        to_middle[i] = middle(bounds, i) - point[i];
        to_corner[i] = fmax(point[i] - bounds->low[i], bounds->high[i] - point[i]);
    }
    return fmin(length(to_middle[0], to_middle[1], to_middle[2]) + bounds->radius,
                length(to_corner[0], to_corner[1], to_corner[2]));
}

static struct camera_framing enclose(const struct layer_bounds *each, int count, double fov)
{
    struct camera_framing framing = {.fov = fov, .made_at = (double)clock_wall() / SECOND};
    struct layer_bounds all = each[0];
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 1; i < count; i++) {
            all.low[axis] = fmin(all.low[axis], each[i].low[axis]);
            all.high[axis] = fmax(all.high[axis], each[i].high[axis]);
        }
        framing.centre[axis] = middle(&all, axis);
    }
    for (int i = 0; i < count; i++)
        framing.radius = fmax(framing.radius, farthest_from(&each[i], framing.centre));
    return framing;
}

bool framing_fit(struct camera_framing *framing, const struct layer_list *layers, struct gpu *gpu,
                 double fov, struct error *error)
{
    struct layer_bounds each[WORLD_MAX_LAYERS];
    int count = 0;
    for (int i = 0; i < layers->count; i++) {
        struct layer *layer = layers->items[i].layer;
        if (!layers->items[i].is_prepared)
            continue;
        if (!layer->kind->find_bounds(layer, gpu, &each[count], error))
            return false;
        count += each[count].radius >= 0;
    }
    if (count > 0)
        *framing = enclose(each, count, fov);
    return true;
}

struct value framing_target(const struct camera_framing *framing)
{
    return (struct value){.number = {framing->centre[0], framing->centre[1], framing->centre[2]}};
}

struct value framing_scale(const struct camera_framing *framing, double aspect)
{
    double scale = camera_fitting_scale(framing->radius, framing->fov, aspect);
    return scale > 0 && isfinite(scale) ? (struct value){.number = {scale}}
                                        : camera_params[CAMERA_SCALE].initial;
}
