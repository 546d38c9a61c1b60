#include "passes/slicer/host.h"

#include "base/memory.h"
#include "passes/slicer/plane.h"
#include "passes/slicer/projection.h"

enum {
    MOST_QUICK_ELEMENTS = 32 << 20,
    MOST_CACHED_BYTES = 256 << 20, /* a volume up to this size is kept whole for its side views */
};

static double count_elements(const struct box *box, int rank)
{
    double count = 1;
    for (int i = 0; i < rank; i++)
        count *= (double)box->count[i];
    return count;
}

static double count_bytes(const struct box *box, const struct array *array)
{
    return count_elements(box, array->rank) * element_bytes(array->element);
}

static bool is_in_memory(const struct host_slice *slice, const struct box *box)
{
    if (slice->array.residence != ARRAY_UNREAD)
        return true;
    const struct box *cached = &slice->cache_box;
    for (int i = 0; i < slice->array.rank; i++)
        if (box->start[i] < cached->start[i] ||
            box->start[i] + box->count[i] > cached->start[i] + cached->count[i])
            return false;
    return slice->cache.memory != NULL;
}

static bool is_one_plane(const struct slicing *slicing)
{
    return !slicing_projects(slicing) && slicing->tiles.count == 1;
}

/* A cache of several frames has lost what each has of its own, such as its palette. */
static bool bypasses_cache(const struct host_slice *slice)
{
    struct box box = slicing_box(&slice->slicing);
    int rank = slice->array.rank;
    return slice->cache.memory && is_one_plane(&slice->slicing) &&
           slice->slicing.plane == PLANE_XY &&
           count_elements(&slice->cache_box, rank) > count_elements(&box, rank) &&
           is_in_memory(slice, &box);
}

bool host_slice_is_quick(const struct host_slice *slice)
{
    struct box box = slicing_box(&slice->slicing);
    return is_in_memory(slice, &box) && !bypasses_cache(slice) &&
           (is_one_plane(&slice->slicing) ||
            count_elements(&box, slice->array.rank) <= MOST_QUICK_ELEMENTS);
}

/* A side view takes a little of every page of a file, so the next step would read them all again.
 */
static struct box choose_box_to_read(const struct host_slice *slice, const struct box *box)
{
    struct box volume = *box;
    for (int i = 0; i < slice->array.rank; i++) {
        if (strchr("ZHW", slice->array.layout[i])) {
            volume.start[i] = 0;
            volume.count[i] = slice->array.axes[i].size;
        }
    }
    bool is_worth_it = slice->slicing.plane != PLANE_XY &&
                       count_bytes(&volume, &slice->array) <= MOST_CACHED_BYTES;
    return is_worth_it ? volume : *box;
}

/* As array_read(), but through the cache. */
static bool fetch(struct host_slice *slice, const struct box *box, struct array *part,
                  struct error *error)
{
    if (slice->array.residence != ARRAY_UNREAD || bypasses_cache(slice))
        return array_read(&slice->array, box, part, error);
    if (!is_in_memory(slice, box)) {
        array_release(&slice->cache);
        slice->cache_box = choose_box_to_read(slice, box);
        if (!array_read(&slice->array, &slice->cache_box, part, error))
            return false;
        if (!array_fills_box(part, &slice->array, &slice->cache_box))
            return true;
        slice->cache = *part;
    }
    struct box within = *box;
    for (int i = 0; i < slice->array.rank; i++)
        within.start[i] -= slice->cache_box.start[i];
    return array_read(&slice->cache, &within, part, error);
}

/* The axes after `axis` have been projected already. */
static struct projection start_projection(const struct host_slice *slice, int axis)
{
    const struct slice *axes = &slice->slicing.slice;
    struct projection projection = {
        .axis = axis, .role = axes->axes[axis].role, .missing = slice->slicing.missing};
    for (int i = axis + 1; i < axes->rank; i++)
        projection.missing = projection_missing(axes->axes[i].role, projection.missing);
    if (slice->array.appearance.scale < 0 && projection.role != ROLE_MEAN)
        projection.role = projection.role == ROLE_MAX ? ROLE_MIN : ROLE_MAX;
    return projection;
}

static bool project_at_once(struct host_slice *slice, const struct box *box, int first_axis,
                            struct array *result, struct error *error)
{
    if (!fetch(slice, box, result, error))
        return false;
    if (!array_fills_box(result, &slice->array, box))
        return FAIL(error, ERROR_CONFLICT,
                    "the frames differ in shape or type, so they cannot be projected");
    result->appearance.scale = 0; /* it is applied to the end result */
    if (result->is_swapped && !array_convert(result, result->element, error))
        return false;
    for (int i = result->rank - 1; i >= first_axis; i--) {
        if (!role_is_projection(slice->slicing.slice.axes[i].role))
            continue;
        struct projection projection = start_projection(slice, i);
        if (!projection_add(&projection, result, error)) {
            projection_release(&projection);
            return false;
        }
        projection_finish(&projection, result);
    }
    return true;
}

/* Puts `piece` into an array that has `size` entries along `axis`, from `start` on. */
static bool paste(struct array *whole, const struct array *piece, int axis, int64_t start,
                  int64_t size, struct error *error)
{
    struct box box = array_whole_box(piece), whole_box = box;
    whole_box.count[axis] = size;
    if (!whole->memory && !array_create(whole, piece->element, piece->rank, whole_box.count, error))
        return false;
    struct array target = *whole;
    box.start[axis] = start;
    array_crop(&target, &box);
    array_copy_elements(&target, piece);
    return true;
}

/* Projects the axes from `axis` on, the last one first. What is too large to do at once is divided
 * along `axis`. The caller releases `result`, whatever happens. */
// NOLINTNEXTLINE(misc-no-recursion): one level for each axis
static bool project(struct host_slice *slice, const struct box *box, int axis, struct array *result,
                    struct error *error)
{
    double bytes = count_bytes(box, &slice->array);
    if (bytes <= slice->slab_bytes || axis == slice->array.rank)
        return project_at_once(slice, box, axis, result, error);
    bool is_projected = role_is_projection(slice->slicing.slice.axes[axis].role), ok = true;
    struct projection projection = start_projection(slice, axis);
    projection.has_parts = true;
    int64_t size = box->count[axis],
            step = MAX((int64_t)(slice->slab_bytes / bytes * (double)size), 1);
    for (int64_t done = 0; ok && done < size; done += step) {
        struct box slab = *box;
        slab.start[axis] += done;
        slab.count[axis] = MIN(step, size - done);
        struct array piece = {0};
        ok = (!slice->is_cancelled || FAIL(error, ERROR_UNAVAILABLE, "it is no longer wanted")) &&
             project(slice, &slab, axis + 1, &piece, error) &&
             (is_projected ? projection_add(&projection, &piece, error)
                           : paste(result, &piece, axis, done, size, error));
        array_release(&piece);
    }
    if (is_projected)
        projection_finish(&projection, result);
    return ok;
}

/* Takes over `reduced`. */
static bool make_plane(struct host_slice *slice, struct array *reduced, struct error *error)
{
    const struct array *frame = &slice->frame;
    reduced->appearance.scale = frame->appearance.scale;
    reduced->appearance.offset = frame->appearance.offset;
    bool ok =
        (!array_has_scale(frame) || array_convert(reduced, array_true_element(reduced), error)) &&
        plane_from_host(reduced, &slice->frame_slicing, &slice->plane, error);
    array_release(reduced);
    return ok;
}

/* Shows one frame of a series under its own shape. Takes over `frame`. */
static bool show_odd_frame(struct host_slice *slice, struct array *frame, struct error *error)
{
    array_release(&slice->frame);
    slice->frame = *frame;
    if (!array_guess_layout(&slice->frame, error))
        return false;
    struct choices choices = choices_default();
    slice->frame_slicing = slicing_choose(&slice->frame, &choices);
    struct box box = slicing_box(&slice->frame_slicing);
    struct array reduced;
    return slicing_check(&slice->frame_slicing, &slice->frame, error) &&
           array_read(&slice->frame, &box, &reduced, error) && make_plane(slice, &reduced, error);
}

bool host_slice_make(struct host_slice *slice, struct error *error)
{
    struct box box = slicing_box(&slice->slicing);
    struct array reduced = {0};
    slice->frame = array_ref(&slice->array);
    slice->frame_slicing = slice->slicing;
    bool projects = slicing_projects(&slice->slicing);
    if (projects ? !project(slice, &box, 0, &reduced, error)
                 : !fetch(slice, &box, &reduced, error)) {
        array_release(&reduced);
        return false;
    }
    if (!projects && !array_fills_box(&reduced, &slice->array, &box))
        return show_odd_frame(slice, &reduced, error);
    appearance_take_own(&slice->frame.appearance, &reduced.appearance);
    return make_plane(slice, &reduced, error);
}

void host_slice_release(struct host_slice *slice)
{
    array_release(&slice->array);
    array_release(&slice->cache);
    array_release(&slice->plane);
    array_release(&slice->frame);
}
