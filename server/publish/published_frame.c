#include "publish/published_frame.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "data/geometry.h"
#include "publish/session_camera.h"
#include "sources/raw_format.h"

static_assert((int)WIRE_AXES == ARRAY_MAX_AXES, "the wire carries every array");

#define LATEST_TIME 1e11 /* seconds since 1970 */
#define IS_TEXT(member) (memchr(member, '\0', sizeof(member)) != NULL)

/* Leaves `*array` zeroed if the frame has no such part. */
static bool open_array(struct array *array, const struct published_frame *published,
                       enum wire_part part, struct error *error)
{
    const struct wire_array *wire = &published->wire.parts[part];
    struct blob *memory = wire->region < WIRE_REGIONS ? published->regions[wire->region] : NULL;
    if (!wire->rank && part != WIRE_VALUES)
        return true;
    if (!memory || !wire->rank)
        return FAIL(error, ERROR_BAD_REQUEST, "an array has no axes, or its region has no memory");
    if (wire->type >= ELEMENT_COUNT)
        return FAIL(error, ERROR_BAD_REQUEST, "there is no element type %" PRIu32, wire->type);
    if (wire->rank > WIRE_AXES)
        return FAIL(error, ERROR_BAD_REQUEST, "an array has at most %d axes", WIRE_AXES);
    if (!array_describe(array, (enum element)wire->type, (int)wire->rank, wire->sizes, error))
        return false;
    for (int i = 0; i < array->rank; i++) {
        if (fabs((double)wire->strides[i]) > (double)memory->size)
            return FAIL(error, ERROR_BAD_REQUEST, "a stride is longer than its region");
        array->axes[i].stride = wire->strides[i];
    }
    array->is_swapped = wire->is_swapped;
    array->is_borrowed = published->is_borrowed;
    bool is_on_gpu = published->is_on_gpu && wire->region == WIRE_BY_GPU;
    return array_attach(array, memory, wire->offset, is_on_gpu ? ARRAY_ON_DEVICE : ARRAY_ON_HOST,
                        error);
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

static bool apply_layout(struct array *array, const struct wire_frame *wire, struct error *error)
{
    if ((wire->layout[0] && !array_set_layout(array, wire->layout, LAYOUT_FROM_PROGRAM, error)) ||
        !apply_format(array, wire, error) || !array_guess_layout(array, error))
        return false;
    apply_axes(array, wire);
    if (array->layout_source == LAYOUT_GUESSED) /* the slicer guesses the same, and says so */
        array->layout[0] = '\0';
    return true;
}

static bool apply_look(struct array *array, const struct wire_frame *wire, struct error *error)
{
    if (!check_look(wire, error) || (array->rank > 1 && !apply_layout(array, wire, error)))
        return false;
    struct appearance *appearance = &array->appearance;
    text_print(appearance->unit, sizeof appearance->unit, "%s", wire->unit);
    text_print(appearance->missing, sizeof appearance->missing, "%s", wire->missing);
    if (wire->range[0] != wire->range[1]) {
        appearance->has_range = true;
        memcpy(appearance->range, wire->range, sizeof appearance->range);
    }
    return true;
}

static bool add_info(struct published_frame *published, struct error *error)
{
    const struct blob *region = published->regions[WIRE_BY_CPU];
    uint64_t size = published->wire.info_bytes;
    if (!size)
        return true;
    if (!region || size > region->size || size > WIRE_MOST_INFO_BYTES)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "a picture's JSON is longer than its region, or than %d bytes",
                    WIRE_MOST_INFO_BYTES);
    /* A copy, since the program could change the text under the parser. */
    struct blob *text = blob_copy(region->data + region->size - size, size, error);
    if (!text)
        return false;
    json_error_t why = {0};
    published->frame->info = json_loadb((const char *)text->data, size, 0, &why);
    blob_unref(text);
    return json_is_object(published->frame->info) ||
           FAIL(error, ERROR_BAD_REQUEST, "a picture's JSON is no object: %s", why.text);
}

static bool add_picture(struct published_frame *published, struct array parts[WIRE_PARTS],
                        struct error *error)
{
    static const struct {
        enum wire_part part;
        enum item_role role;
        int64_t columns; /* if it is a table */
    } extras[] = {{WIRE_DEPTH, ITEM_DEPTH},
                  {WIRE_LABELS, ITEM_LABELS},
                  {WIRE_BOXES, ITEM_BOXES, 4},
                  {WIRE_MARKS, ITEM_MARKS, 2}};
    if (!apply_look(&parts[WIRE_VALUES], &published->wire, error))
        return false;
    frame_add_array(published->frame, "image", &parts[WIRE_VALUES]);
    for (int i = 0; i < COUNT_OF(extras); i++) {
        struct array *array = &parts[extras[i].part];
        const char *name = item_role_name(extras[i].role);
        if (!array->memory)
            continue;
        if (element_is_complex(array->element) ||
            (extras[i].columns && (array->rank != 2 || array->axes[1].size != extras[i].columns)))
            return FAIL(error, ERROR_BAD_REQUEST, "\"%s\" has the wrong shape or type", name);
        frame_add(published->frame, item_from_array(name, extras[i].role, array));
    }
    return true;
}

static bool add_geometry(struct published_frame *published, const struct array parts[WIRE_PARTS],
                         struct error *error)
{
    const struct wire_frame *wire = &published->wire;
    const struct array *faces = &parts[WIRE_FACES], *colours = &parts[WIRE_COLOURS];
    if (wire->kind == WIRE_MESH && (faces->rank != 2 || faces->axes[1].size != 3))
        return FAIL(error, ERROR_BAD_REQUEST, "a mesh needs M x 3 faces");
    struct geometry *geometry = geometry_create(&parts[WIRE_VALUES], NULL, error);
    if (!geometry || (wire->kind == WIRE_MESH && !geometry_set_corners(geometry, faces, error)) ||
        (wire->kind == WIRE_LINES && !geometry_pair_vertices(geometry, error)) ||
        (colours->memory && !geometry_add_colours(geometry, colours, error))) {
        geometry_unref(geometry);
        return false;
    }
    enum item_role role = wire->kind == WIRE_MESH    ? ITEM_MESH
                          : wire->kind == WIRE_LINES ? ITEM_LINES
                                                     : ITEM_POINTS;
    frame_add(published->frame,
              item_from_geometry(wire->layer[0] ? wire->layer : "points", role, geometry));
    return true;
}

static bool add_volume(struct published_frame *published, struct array *values, struct error *error)
{
    const struct wire_frame *wire = &published->wire;
    const double *origin = wire->origin;
    if (values->rank != 3 || element_is_complex(values->element) || wire->layout[0] ||
        wire->packing[0] || wire->bayer)
        return FAIL(error, ERROR_BAD_REQUEST, "a volume is Z x Y x X real values, with no format");
    if (!isfinite(origin[0]) || !isfinite(origin[1]) || !isfinite(origin[2]))
        return FAIL(error, ERROR_BAD_REQUEST, "a volume's origin is not finite");
    if (!array_set_layout(values, "ZHW", LAYOUT_FROM_PROGRAM, error) ||
        !apply_look(values, wire, error))
        return false;
    struct item *item = item_from_array(wire->layer, ITEM_VOLUME, values);
    item->info = json_pack("{s[fff]}", "origin", origin[2], origin[1], origin[0]);
    frame_add(published->frame, item);
    return true;
}

static bool check_header(const struct wire_frame *wire, struct error *error)
{
    if (wire->kind > WIRE_REMOVAL)
        return FAIL(error, ERROR_BAD_REQUEST, "there is no frame of kind %" PRIu32, wire->kind);
    if (wire->step <= -WIRE_STEP_LIMIT || wire->step >= WIRE_STEP_LIMIT ||
        !(wire->time >= 0 && wire->time < LATEST_TIME))
        return FAIL(error, ERROR_BAD_REQUEST, "the frame's step or time is out of range");
    bool is_named_well = wire->layer[0] ? wire->kind != WIRE_PICTURE && IS_TEXT(wire->layer) &&
                                              name_is_valid(wire->layer)
                                        : wire->kind <= WIRE_POINTS;
    return is_named_well ||
           FAIL(error, ERROR_BAD_REQUEST, "a layer needs a valid name, and a picture has none");
}

static bool add_items(struct published_frame *published, struct array parts[WIRE_PARTS],
                      struct error *error)
{
    for (int part = 0; part < WIRE_PARTS; part++)
        if (!open_array(&parts[part], published, part, error))
            return false;
    uint32_t kind = published->wire.kind;
    bool ok = kind == WIRE_PICTURE  ? add_picture(published, parts, error)
              : kind == WIRE_VOLUME ? add_volume(published, &parts[WIRE_VALUES], error)
                                    : add_geometry(published, parts, error);
    return ok && add_info(published, error) &&
           drawn_for_describe(&published->wire.drawn_for, &published->frame->info, error);
}

bool published_frame_open(struct published_frame *published, struct error *error)
{
    if (!check_header(&published->wire, error))
        return false;
    published->frame = frame_create(published->wire.step);
    struct array parts[WIRE_PARTS] = {0};
    bool ok = published->wire.kind == WIRE_REMOVAL || add_items(published, parts, error);
    for (int part = 0; part < WIRE_PARTS; part++)
        array_release(&parts[part]);
    return ok;
}

void published_frame_release(struct published_frame *published)
{
    frame_unref(published->frame);
    for (int i = 0; i < WIRE_REGIONS; i++)
        blob_unref(published->regions[i]);
    *published = (struct published_frame){0};
}
