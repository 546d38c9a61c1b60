#include "publish/published_frame.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "data/geometry.h"
#include "sources/raw_format.h"

static_assert((int)WIRE_AXES == ARRAY_MAX_AXES, "the wire carries every array");

#define IS_TEXT(member) (memchr(member, '\0', sizeof(member)) != NULL)

static bool open_array(struct array *array, const struct wire_array *wire, struct blob *memory,
                       enum frame_place place, struct error *error)
{
    if (wire->type >= ELEMENT_COUNT)
        return FAIL(error, ERROR_BAD_REQUEST, "there is no element type %" PRIu32, wire->type);
    if (wire->rank > WIRE_AXES)
        return FAIL(error, ERROR_BAD_REQUEST, "an array has at most %d axes", WIRE_AXES);
    if (!array_describe(array, (enum element)wire->type, (int)wire->rank, wire->sizes, error))
        return false;
    for (int i = 0; i < array->rank; i++) {
        if (fabs((double)wire->strides[i]) > (double)memory->size)
            return FAIL(error, ERROR_BAD_REQUEST, "a stride is longer than the frame's slot");
        array->axes[i].stride = wire->strides[i];
    }
    array->is_swapped = wire->is_swapped;
    array->is_borrowed = place != IN_KEPT_COPY;
    return array_attach(array, memory, wire->offset,
                        place == IN_DEVICE_SLOT ? ARRAY_ON_DEVICE : ARRAY_ON_HOST, error);
}

static bool check_look(const struct wire_frame *wire, struct error *error)
{
    if (!IS_TEXT(wire->layout) || !IS_TEXT(wire->unit) || !IS_TEXT(wire->packing) ||
        !IS_TEXT(wire->missing))
        return FAIL(error, ERROR_BAD_REQUEST, "a text in the frame does not end");
    if (!isfinite(wire->range[0]) || !isfinite(wire->range[1]))
        return FAIL(error, ERROR_BAD_REQUEST, "the frame's range is not finite");
    for (int i = 0; i < COUNT_OF(wire->spacing); i++)
        if (!isfinite(wire->spacing[i]) || wire->spacing[i] < 0)
            return FAIL(error, ERROR_BAD_REQUEST, "a spacing is negative, or not finite");
    return wire->bayer <= BAYER_GBRG ||
           FAIL(error, ERROR_BAD_REQUEST, "there is no Bayer pattern %" PRIu32, wire->bayer);
}

static bool apply_format(struct array *array, const struct wire_frame *wire, struct error *error)
{
    struct appearance *appearance = &array->appearance;
    if (wire->packing[0])
        return raw_format_apply(array, wire->packing, 0, error);
    int channel_axis = array_find_axis(array, 'C');
    int64_t channels = channel_axis < 0 ? 1 : array->axes[channel_axis].size;
    bool has_alpha = wire->flags & WIRE_HAS_ALPHA;
    appearance->is_bgr = wire->flags & WIRE_IS_BGR;
    appearance->is_rgb = wire->flags & (WIRE_IS_RGB | WIRE_IS_BGR);
    appearance->alpha = has_alpha ? ALPHA_STRAIGHT : ALPHA_UNKNOWN;
    appearance->bayer = (enum bayer)wire->bayer;
    if ((appearance->is_rgb ? channels != 3 + has_alpha : has_alpha) ||
        (wire->bayer && channels != 1))
        return FAIL(error, ERROR_BAD_REQUEST, "the format does not suit the frame's channels");
    return true;
}

static void apply_axes(struct array *array, const struct wire_frame *wire)
{
    for (int i = 0; i < COUNT_OF(wire->spacing); i++) {
        int axis = array_find_axis(array, "ZHW"[i]);
        if (axis >= 0)
            array->axes[axis].spacing = wire->spacing[i];
    }
    array->axes[array_find_axis(array, 'H')].is_reversed = wire->flags & WIRE_IS_BOTTOM_UP;
}

static bool apply_look(struct array *array, const struct wire_frame *wire, struct error *error)
{
    if (!check_look(wire, error) ||
        (wire->layout[0] && !array_set_layout(array, wire->layout, LAYOUT_FROM_PROGRAM, error)) ||
        !apply_format(array, wire, error) || !array_guess_layout(array, error))
        return false;
    apply_axes(array, wire);
    if (array->layout_source == LAYOUT_GUESSED) /* the slicer guesses the same, and says so */
        array->layout[0] = '\0';
    struct appearance *appearance = &array->appearance;
    text_print(appearance->unit, sizeof appearance->unit, "%s", wire->unit);
    text_print(appearance->missing, sizeof appearance->missing, "%s", wire->missing);
    if (wire->range[0] != wire->range[1]) {
        appearance->has_range = true;
        memcpy(appearance->range, wire->range, sizeof appearance->range);
    }
    return true;
}

static bool add_picture(struct frame *frame, const struct array *samples,
                        const struct wire_frame *wire, struct error *error)
{
    struct array array = array_ref(samples);
    if (!apply_look(&array, wire, error)) {
        array_release(&array);
        return false;
    }
    frame_add_array(frame, "image", &array);
    return true;
}

static bool add_points(struct frame *frame, const struct array *positions, enum frame_place place,
                       const struct wire_frame *wire, struct error *error)
{
    struct array colours = {0};
    bool has_colours = wire->flags & WIRE_HAS_COLOURS;
    if (has_colours && !open_array(&colours, &wire->colours, positions->memory, place, error))
        return false;
    struct geometry *points = geometry_create(positions, has_colours ? &colours : NULL, error);
    array_release(&colours);
    if (points)
        frame_add_geometry(frame, "points", points);
    return points;
}

struct frame *published_frame_open(const struct wire_frame *wire, struct blob *memory,
                                   enum frame_place place, int64_t step, struct error *error)
{
    struct array samples;
    if (!open_array(&samples, &wire->samples, memory, place, error))
        return NULL;
    struct frame *frame = frame_create(step);
    bool ok = wire->flags & WIRE_IS_POINTS ? add_points(frame, &samples, place, wire, error)
                                           : add_picture(frame, &samples, wire, error);
    array_release(&samples);
    if (ok)
        return frame;
    frame_unref(frame);
    return NULL;
}

bool published_frame_resembles_points(const struct wire_frame *wire)
{
    enum { LEAST_POINTS = 64 };
    const struct wire_array *samples = &wire->samples;
    const int64_t *sizes = samples->sizes + (samples->rank == 3); /* a batch of one */
    bool is_table = samples->rank == 2 || (samples->rank == 3 && samples->sizes[0] == 1);
    return is_table && !(wire->flags & WIRE_IS_POINTS) && !wire->layout[0] &&
           !element_is_integer((enum element)samples->type) && sizes[0] >= LEAST_POINTS &&
           (sizes[1] == 3 || sizes[1] == 4 || sizes[1] == 6);
}
