#include "passes/slicer.h"

#include "base/memory.h"
#include "data/frame.h"
#include "passes/slicer/camera.h"
#include "passes/slicer/describe.h"
#include "passes/slicer/labels.h"
#include "passes/slicer/params.h"
#include "passes/slicer/plane.h"
#include "passes/slicer/task.h"
#include "passes/slicer/volumes.h"

struct slicer {
    struct pass pass;
    struct gpu *gpu;
    struct waker waker;
    bool is_offline;

    /* What fit_params() has planned. The array has the layout in use. It holds no references, since
     * the frame does until the plan has run. */
    struct array array;
    struct choices choices;
    struct slicing slicing;
    bool is_planned, is_waiting;
    struct error why_not;

    struct slice_task *task;
    struct volume_task *volumes; /* NULL unless the array is shown as a volume */
    struct device_scratch scratch;

    struct label_slicer labels;
    struct error why_no_labels;
    bool drops_labels;

    /* What the channels were taken for, and in which array. */
    enum colour_guess guess;
    struct array guessed;

    char file[FILE_NAME_SIZE]; /* on show, in a series */
};

static bool have_same_form(const struct array *a, const struct array *b)
{
    return strcmp(a->layout, b->layout) == 0 &&
           array_fills_box(a, b, (struct box[]){array_whole_box(b)});
}

/* A program's frames keep the guess that was made for the first, so that they do not flicker. */
static bool has_guess(const struct slicer *self)
{
    const struct array *array = &self->array;
    return have_same_form(&self->guessed, array) &&
           (self->guessed.version == array->version ||
            (array->is_borrowed && self->guess != GUESS_NOTHING));
}

static bool update_guess(struct slicer *self, const struct array *host_plane, struct error *error)
{
    if (!colours_need_guess(&self->array, &self->slicing)) {
        self->guess = GUESS_NOTHING;
        self->guessed = (struct array){0};
        return true;
    }
    if (has_guess(self))
        return true;
    struct array sample = {0};
    if (!host_plane &&
        !plane_sample_device(self->gpu, &self->array, &self->slicing, &sample, error))
        return false;
    self->guess = colours_guess(host_plane ? host_plane : &sample, self->slicing.missing);
    self->guessed = self->array;
    array_release(&sample);
    return true;
}

static void apply_guess(struct slicer *self)
{
    struct steered_axis *channels = &self->slicing.steered[STEERED_CHANNELS];
    const struct appearance *appearance = &self->array.appearance;
    if (self->guess != GUESS_DATA || appearance->is_rgb || appearance->is_bgr)
        return;
    if (channels->usual.mode == MODE_COLOR)
        channels->usual.mode = MODE_COMPOSITE;
    if (self->choices.axes[STEERED_CHANNELS].mode == NOT_CHOSEN)
        channels->mode = MODE_COMPOSITE;
}

/* A host array's slice is made here, or started, since a default may depend on its values. */
static bool prepare_slice(struct slicer *self, struct error *error)
{
    const struct array *host_plane = NULL;
    if (self->array.residence == ARRAY_ON_DEVICE) {
        slice_task_drop(&self->task);
    } else {
        slice_task_start(&self->task, &self->array, &self->slicing,
                         self->is_offline ? NULL : &self->waker);
        self->is_waiting = !slice_task_is_done(self->task);
        if (self->is_waiting)
            return true;
        const struct host_slice *slice = slice_task_result(self->task, error);
        if (!slice)
            return false;
        if (slice->frame.version != self->array.version)
            return true;
        host_plane = &slice->plane;
    }
    if (!update_guess(self, host_plane, error))
        return false;
    apply_guess(self);
    return true;
}

/* A camera's packed frame is one picture, whatever axes its bytes have. */
static void plan_labels(struct slicer *self, const struct frame *frame)
{
    const struct item *labels = frame_find_role(frame, ITEM_LABELS);
    const struct packing *packing = &self->array.packing;
    const struct array *picture = &self->array;
    struct slicing slicing = self->slicing;
    struct array unpacked;
    if (labels && packing->kind != PACKING_NONE) {
        unpacked = (struct array){.rank = 2,
                                  .axes = {{packing->height}, {packing->width}},
                                  .layout = "HW",
                                  .version = picture->version};
        picture = &unpacked;
        slicing = slicing_choose(picture, &self->choices);
    }
    self->drops_labels =
        !label_slicer_plan(&self->labels, labels ? labels->array : NULL, picture, &slicing,
                           self->is_offline ? NULL : &self->waker, &self->why_no_labels);
    self->is_waiting |= !label_slicer_is_ready(&self->labels);
}

static bool has_layers(const struct frame *frame)
{
    for (int i = 0; i < frame->count; i++)
        if (item_role_is_layer(frame->items[i]->role))
            return true;
    return false;
}

/* The slice is made all the same, for view.pass and frame.npy?pass= to show. */
static void plan_volumes(struct slicer *self, const struct frame *frame, bool is_volume)
{
    if (!is_volume || !self->is_planned) {
        volume_task_drop(&self->volumes);
        return;
    }
    volume_task_start(&self->volumes, frame, &self->array, &self->slicing,
                      choices_missing(&self->choices, &self->array),
                      self->is_offline ? NULL : &self->waker);
    if (volume_task_is_done(self->volumes))
        self->is_planned = volume_task_result(self->volumes, &self->why_not);
    else
        self->is_waiting = true;
}

static struct frame *derive(struct pass *pass)
{
    struct slicer *self = (struct slicer *)pass;
    struct error told_by_run;
    bool has_volumes = self->is_planned && self->volumes && volume_task_is_done(self->volumes);
    return has_volumes ? volume_task_result(self->volumes, &told_by_run) : NULL;
}

static void fit_params(struct pass *pass, const struct pass_run *run, struct param *params)
{
    struct slicer *self = (struct slicer *)pass;
    struct error *error = &self->why_not;
    const struct array *source = frame_find(run->frame, DATA_ARRAY)->array;
    self->array = *source;
    self->is_waiting = false;
    self->is_planned = slicer_params_read(run->values, &self->array, &self->choices, error);
    if (!self->is_planned)
        return;
    self->choices.time = self->is_offline ? run->moment->index : 0;
    bool has_depth = array_has_depth(&self->array);
    bool starts_as_volume = has_depth && has_layers(run->frame);
    bool is_volume = self->choices.has_plane ? has_depth && self->choices.plane == PLANE_VOLUME
                                             : starts_as_volume;
    if (source->packing.kind != PACKING_NONE) {
        slice_task_drop(&self->task);
    } else {
        self->slicing = slicing_choose(&self->array, &self->choices);
        self->is_planned =
            slicing_check(&self->slicing, &self->array, error) && prepare_slice(self, error);
    }
    plan_labels(self, self->is_planned && !is_volume ? run->frame : NULL);
    plan_volumes(self, run->frame, is_volume);
    slicer_params_fit(params, source, &self->array, &self->slicing);
    slicer_params_fit_volume(params, starts_as_volume, is_volume);
}

static bool is_ready(struct pass *pass, UNUSED const struct pass_run *run)
{
    return !((struct slicer *)pass)->is_waiting;
}

static bool show_camera_frame(struct slicer *self, struct image **slot, struct error *error)
{
    if (!camera_unpack(self->gpu, &self->array, &self->choices, &self->scratch.buffers[0], slot,
                       error))
        return false;
    describe_camera_image(*slot, &self->array);
    return true;
}

static bool show_device_slice(struct slicer *self, struct image **slot, struct error *error)
{
    if (!plane_from_device(self->gpu, &self->array, &self->slicing, &self->scratch, slot, error))
        return false;
    describe_image(*slot, &self->array, &self->slicing, self->guess);
    return true;
}

static bool show_host_slice(struct slicer *self, struct image **slot, struct error *error)
{
    const struct host_slice *slice = slice_task_result(self->task, error);
    if (!slice || !plane_upload(self->gpu, &slice->plane, slot, error))
        return false;
    const struct array *frame = &slice->frame;
    bool is_odd = frame->version != self->array.version;
    struct slicing own = is_odd ? slice->frame_slicing : self->slicing;
    own.missing = missing_parse(frame, choices_missing(&self->choices, frame));
    describe_image(*slot, frame, &own, is_odd ? GUESS_NOTHING : self->guess);
    if (is_odd)
        describe_place_in_series(*slot, &self->slicing);
    strcpy(self->file, frame->appearance.file);
    return true;
}

static bool run_slicer(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct slicer *self = (struct slicer *)pass;
    if (!self->is_planned) {
        *error = self->why_not;
        return false;
    }
    json_array_clear(pass->notices);
    if (self->drops_labels)
        pass_add_notice(pass, "The labels are not shown: %s.", self->why_no_labels.message);
    if (!label_slicer_run(&self->labels, self->gpu, &run->outputs[SLICER_LABELS], error))
        return false;
    if (self->array.packing.kind != PACKING_NONE)
        return show_camera_frame(self, run->outputs, error);
    describe_layout(pass, &self->array, &self->choices);
    return self->array.residence == ARRAY_ON_DEVICE ? show_device_slice(self, run->outputs, error)
                                                    : show_host_slice(self, run->outputs, error);
}

static void report(struct pass *pass, json_t *stats)
{
    const struct slicer *self = (struct slicer *)pass;
    const struct packing *packing = &self->array.packing;
    if (!self->is_planned || packing->kind == PACKING_MIPI)
        return;
    if (packing->kind == PACKING_NONE)
        json_object_set_new(stats, "array",
                            describe_array(&self->array, &self->slicing, self->file));
    else
        json_object_set_new(
            stats, "yuv",
            json_pack("{ss ss}", "matrix",
                      yuv_matrix_names[camera_matrix(packing, self->choices.yuv_matrix)], "range",
                      yuv_range_names[self->choices.is_full_range]));
}

static void close_slicer(struct pass *pass)
{
    struct slicer *self = (struct slicer *)pass;
    slice_task_drop(&self->task);
    volume_task_drop(&self->volumes);
    device_scratch_free(&self->scratch, self->gpu);
    label_slicer_release(&self->labels, self->gpu);
}

struct pass *slicer_open(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.run = run_slicer,
                                        .close = close_slicer,
                                        .fit_params = fit_params,
                                        .is_ready = is_ready,
                                        .derive = derive,
                                        .report = report};
    struct slicer *self = pass_create(&ops, sizeof *self);
    self->pass.takes = DATA_ARRAY;
    self->gpu = spec->gpu;
    self->waker = spec->waker;
    self->is_offline = spec->is_offline;
    if (slicer_params_declare(&self->pass.params, error))
        return &self->pass;
    pass_close(&self->pass);
    return NULL;
}
