#include "passes/slicer/labels.h"

#include "base/memory.h"

/* Pairs the axes from the last to the first, and passes over those of size 1. An axis of the
 * picture that the labels lack gets a stride of 0, so they repeat along it. */
static bool pair_axes(const struct array *labels, const struct array *picture, bool has_channels,
                      struct array *paired)
{
    int own = labels->rank - 1;
    for (int i = picture->rank - 1; i >= 0; i--) {
        struct axis *axis = &paired->axes[i];
        *axis = picture->axes[i];
        axis->stride = 0;
        while (own >= 0 && labels->axes[own].size == 1)
            own--;
        if (axis->size == 1 || (picture->layout[i] == 'C' && !has_channels))
            continue;
        if (own >= 0 ? labels->axes[own].size != axis->size : !!strchr("HW", picture->layout[i]))
            return false;
        if (own >= 0)
            axis->stride = labels->axes[own--].stride;
    }
    while (own >= 0 && labels->axes[own].size == 1)
        own--;
    return own < 0;
}

/* Labels cannot be averaged, so every projection shows the highest. */
static void follow_slicing(struct label_slicer *self, const struct slicing *slicing)
{
    self->slicing = *slicing;
    self->slicing.channels = 1;
    for (int i = 0; i < self->array.rank; i++) {
        struct sliced_axis *axis = &self->slicing.slice.axes[i];
        bool is_merged = role_is_projection(axis->role) || axis->role == ROLE_CHANNELS;
        if (is_merged && self->array.axes[i].stride == 0) {
            *axis = (struct sliced_axis){.letter = axis->letter, .role = ROLE_SLICED, .size = 1};
            self->array.axes[i].size = 1;
        } else if (is_merged) {
            axis->role = ROLE_MAX;
        }
    }
}

struct shape_text {
    char text[12 * ARRAY_MAX_AXES + 4];
};

static struct shape_text write_shape(const struct array *array)
{
    struct shape_text shape = {""};
    for (int i = 0, length = 0; i < array->rank; i++)
        length += snprintf(shape.text + length, sizeof shape.text - length, "%s%d", i ? ", " : "",
                           (int)array->axes[i].size);
    return shape;
}

static bool pair(struct label_slicer *self, const struct array *labels, const struct array *picture,
                 const struct slicing *slicing, struct error *error)
{
    if (element_is_complex(labels->element) || labels->residence == ARRAY_UNREAD)
        return FAIL(error, ERROR_BAD_FILE, "they are not an array of real numbers in memory");
    self->array = *labels;
    self->array.rank = picture->rank;
    self->array.appearance = (struct appearance){0};
    memcpy(self->array.layout, picture->layout, sizeof picture->layout);
    bool merges_channels = slicing_find_role(slicing, ROLE_CHANNELS) >= 0;
    if (!pair_axes(labels, picture, false, &self->array) &&
        (merges_channels || !pair_axes(labels, picture, true, &self->array)))
        return FAIL(error, ERROR_BAD_PARAM,
                    "their shape (%s) does not fit the picture's (%s), taken as %s. If that is "
                    "wrong, set data.layout, or pass layout= to show()",
                    write_shape(labels).text, write_shape(picture).text, picture->layout);
    follow_slicing(self, slicing);
    self->slicing.missing = missing_parse(labels, labels->appearance.missing);
    return true;
}

bool label_slicer_plan(struct label_slicer *self, const struct array *labels,
                       const struct array *picture, const struct slicing *slicing,
                       const struct waker *waker, struct error *error)
{
    self->has_labels = labels && pair(self, labels, picture, slicing, error);
    bool is_on_host = self->has_labels && labels->residence != ARRAY_ON_DEVICE;
    if (!is_on_host || self->picture_version != picture->version)
        slice_task_drop(&self->task);
    self->picture_version = picture->version;
    if (is_on_host)
        slice_task_start(&self->task, &self->array, &self->slicing, waker);
    return self->has_labels || !labels;
}

bool label_slicer_is_ready(const struct label_slicer *self)
{
    return !self->task || slice_task_is_done(self->task);
}

static bool make_image(struct label_slicer *self, struct gpu *gpu, struct image **slot,
                       struct error *error)
{
    if (!self->task)
        return plane_from_device(gpu, &self->array, &self->slicing, &self->scratch, slot, error);
    const struct host_slice *slice = slice_task_result(self->task, error);
    return slice && plane_upload(gpu, &slice->plane, slot, error);
}

bool label_slicer_run(struct label_slicer *self, struct gpu *gpu, struct image **slot,
                      struct error *error)
{
    if (!self->has_labels) {
        image_free(slot);
        return true;
    }
    if (!make_image(self, gpu, slot, error))
        return false;
    const struct slicing *slicing = &self->slicing;
    (*slot)->meaning = (struct meaning){
        .has_missing = slicing->missing.exists,
        .missing = slicing->missing.value,
        .tiles = slicing->tiles.count > 1 ? slicing->tiles : (struct tiling){0},
    };
    return true;
}

void label_slicer_release(struct label_slicer *self, struct gpu *gpu)
{
    slice_task_drop(&self->task);
    device_scratch_free(&self->scratch, gpu);
}
