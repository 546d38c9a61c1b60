#include "passes/slicer/volumes.h"

#include <unistd.h>

#include "base/memory.h"
#include "data/job.h"
#include "view/display.h"

#define SPATIAL_AXES "ZHW"

struct volume_task {
    struct job job;
    struct array array;
    struct slicing slicing;
    char missing[MISSING_TEXT_SIZE];
    struct frame *volumes; /* NULL if it failed */
    struct error error;
    /* For the render thread. */
    struct frame *source, *result;
};

bool array_has_depth(const struct array *array)
{
    int depth = array_find_axis(array, 'Z');
    return depth >= 0 && array->axes[depth].size > 1 && array->packing.kind == PACKING_NONE;
}

static struct box choose_box(const struct slicing *slicing)
{
    struct box box = {0};
    for (int i = 0; i < slicing->slice.rank; i++) {
        const struct sliced_axis *axis = &slicing->slice.axes[i];
        bool is_spatial = strchr(SPATIAL_AXES, axis->letter),
             is_channels = axis->role == ROLE_CHANNELS;
        box.start[i] = is_spatial || is_channels ? 0 : axis->index;
        box.count[i] = is_spatial    ? axis->size
                       : is_channels ? MIN(axis->size, COMPOSITE_MAX_CHANNELS)
                                     : 1;
    }
    return box;
}

static bool read_box(const struct array *array, const struct box *box, struct array *part,
                     struct error *error)
{
    double bytes = element_bytes(array->element);
    for (int i = 0; i < array->rank; i++)
        bytes *= (double)box->count[i];
    double most = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2;
    if (array->residence == ARRAY_UNREAD && bytes > most)
        return FAIL(
            error, ERROR_LIMIT,
            "a volume of %.1f GB is more than half of this machine's memory; set view.plane "
            "to xy, xz or yz",
            bytes / 1e9);
    if (!array_read(array, box, part, error))
        return false;
    if (array_fills_box(part, array, box))
        return true;
    array_release(part);
    return FAIL(error, ERROR_BAD_FILE, "this frame is unlike the first, and cannot be a volume");
}

/* As in a composite of that many channels. */
static uint32_t usual_colour(int channel, int64_t count)
{
    if (count == 2)
        return channel == 0 ? 0xff00ff00 : 0xffff00ff;
    const double *rgb = display_params[DISPLAY_OF_CHANNEL(channel, CHANNEL_COLOR)].initial.number;
    uint32_t colour = 0xff000000;
    for (int c = 0; c < 3; c++)
        colour |= sample_quantize((float)rgb[c], 255) << 8 * c;
    return colour;
}

/* `part` holds a box of `whole`. `channel_axis` is -1 unless each channel becomes a volume. */
static struct array take_volume(const struct array *part, const struct array *whole,
                                int channel_axis, int channel)
{
    struct array volume = array_ref(part);
    struct box box = array_whole_box(part);
    if (channel_axis >= 0)
        box.start[channel_axis] = channel;
    array_crop(&volume, &box);
    for (int i = 0; i < 3; i++) {
        int axis = array_find_axis(whole, SPATIAL_AXES[i]);
        volume.axes[i] = whole->axes[axis];
        volume.axes[i].stride = part->axes[axis].stride;
    }
    volume.rank = 3;
    volume.page_rank = 0;
    strcpy(volume.layout, SPATIAL_AXES);

    struct blob *palette = volume.appearance.palette;
    struct channel_style style = whole->appearance.channels[channel];
    volume.appearance = whole->appearance;
    volume.appearance.palette = palette;
    if (channel_axis < 0)
        style.colour = 0;
    else if (!style.colour)
        style.colour = usual_colour(channel, part->axes[channel_axis].size);
    volume.appearance.channels[0] = style;
    if (channel_axis >= 0 && style.has_range) {
        volume.appearance.has_range = true;
        memcpy(volume.appearance.range, style.range, sizeof style.range);
    }
    return volume;
}

bool volumes_add(struct frame *frame, const char *name, const struct array *array,
                 const struct slicing *slicing, const char *missing, struct error *error)
{
    struct box box = choose_box(slicing);
    struct array part;
    if (!read_box(array, &box, &part, error))
        return false;
    int channel_axis = slicing_find_role(slicing, ROLE_CHANNELS);
    for (int channel = 0; channel < (channel_axis < 0 ? 1 : box.count[channel_axis]); channel++) {
        struct array volume = take_volume(&part, array, channel_axis, channel);
        text_print(volume.appearance.missing, MISSING_TEXT_SIZE, "%s", missing);
        char own_name[NAME_SIZE];
        if (channel_axis < 0)
            text_print(own_name, sizeof own_name, "%s", name);
        else
            text_print(own_name, sizeof own_name, "%.*s%d", NAME_SIZE - 2, name, channel);
        frame_add(frame, item_from_array(own_name, ITEM_VOLUME, &volume));
    }
    array_release(&part);
    return true;
}

static void read_volumes(struct job *job)
{
    struct volume_task *task = (struct volume_task *)job;
    task->volumes = frame_create(0);
    if (volumes_add(task->volumes, "volume", &task->array, &task->slicing, task->missing,
                    &task->error))
        return;
    frame_unref(task->volumes);
    task->volumes = NULL;
}

static void destroy(struct job *job)
{
    struct volume_task *task = (struct volume_task *)job;
    array_release(&task->array);
    frame_unref(task->volumes);
    frame_unref(task->source);
    frame_unref(task->result);
    free(task);
}

static bool makes_same_volumes(const struct volume_task *task, const struct array *array,
                               const struct slicing *slicing, const char *missing)
{
    struct box own = choose_box(&task->slicing), wanted = choose_box(slicing);
    return task->array.version == array->version && task->array.memory == array->memory &&
           strcmp(task->array.layout, array->layout) == 0 &&
           memcmp(&own, &wanted, sizeof own) == 0 &&
           strncmp(task->missing, missing, sizeof task->missing - 1) == 0;
}

void volume_task_start(struct volume_task **task, const struct frame *frame,
                       const struct array *array, const struct slicing *slicing,
                       const char *missing, const struct waker *waker)
{
    if (!*task || !makes_same_volumes(*task, array, slicing, missing)) {
        static const struct job_ops ops = {read_volumes, destroy};
        volume_task_drop(task);
        *task = NEW(struct volume_task);
        (*task)->array = array_ref(array);
        (*task)->slicing = *slicing;
        text_print((*task)->missing, sizeof(*task)->missing, "%s", missing);
        job_start(&(*task)->job, &ops, array->residence == ARRAY_UNREAD ? waker : NULL);
    }
    if ((*task)->source == frame)
        return;
    frame_unref((*task)->source);
    frame_unref((*task)->result);
    (*task)->source = frame_ref((struct frame *)frame);
    (*task)->result = NULL;
}

bool volume_task_is_done(struct volume_task *task)
{
    return job_is_done(&task->job);
}

struct frame *volume_task_result(struct volume_task *task, struct error *error)
{
    if (!task->volumes) {
        *error = task->error;
        return NULL;
    }
    if (task->result)
        return task->result;
    task->result = frame_create(task->source->step);
    for (int i = 0; i < task->volumes->count; i++)
        frame_add(task->result, item_ref(task->volumes->items[i]));
    for (int i = 0; i < task->source->count; i++)
        if (item_role_is_layer(task->source->items[i]->role))
            frame_add(task->result, item_ref(task->source->items[i]));
    return task->result;
}

void volume_task_drop(struct volume_task **task)
{
    job_drop((struct job *)*task);
    *task = NULL;
}
