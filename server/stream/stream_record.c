/* Gives a stream's frames to its recorder. A program's and a pipe's all go there as they come,
 * whatever is rendered. Any other stream's are taken from its turns. */
#include <string.h>

#include "base/log.h"
#include "base/memory.h"
#include "data/values.h"
#include "stream/run_data.h"
#include "stream/stream_private.h"

/* With the lock held. "params" are those that made the data, and "view" those that were set for
 * showing it. */
static json_t *write_settings(const struct stream *stream, bool is_after_passes)
{
    const struct controls *controls = &stream->shared.controls;
    json_t *params = json_object(), *labels = json_object();
    json_t *view =
        layer_controls_gather(&controls->layers, controls->set_by, SETTER_COUNT, &controls->params);
    for (int i = 0; i < controls->params.count; i++) {
        const struct param *param = &controls->params.items[i];
        bool is_declared = i >= controls->params.count - controls->declared.count;
        bool has_made_it = is_declared || (is_after_passes && i < controls->first_display &&
                                           !controls_offer(controls, i).is_hidden);
        bool shows_it = i < controls->first_own && controls->values[i].set.is_set &&
                        (!is_after_passes || i >= controls->first_display);
        if ((has_made_it || shows_it) && param->type != PARAM_EVENT && !param->is_transient)
            json_object_set_new(has_made_it ? params : view, param->name,
                                has_made_it ? controls_write(controls, i)
                                            : param_write(param, &controls->values[i].set));
        if (json_object_get(params, param->name) && param->label[0] &&
            strcmp(param->label, param->name) != 0)
            json_object_set_new(labels, param->name, json_string(param->label));
    }
    return json_pack("{so so so}", "params", params, "param_labels", labels, "view", view);
}

/* With the lock held. Takes `notice` over. */
static void tell(struct stream *stream, char *notice)
{
    if (!notice)
        return;
    log_warn("%s: %s", stream->name, notice);
    stream_tell_program(stream, notice);
    json_decref(stream->shared.recording.notice);
    stream->shared.recording.notice = json_string(notice);
    stream_announce_stats(stream);
    free(notice);
}

void stream_note_unrecorded(struct stream *stream, const struct error *cause)
{
    pthread_mutex_lock(&stream->lock);
    tell(stream, text_format("The recording has stopped: %s.", cause->message));
    pthread_mutex_unlock(&stream->lock);
}

/* With the lock held. NULL if the frame is not to be recorded. */
static struct reservation *reserve(struct stream *stream, const struct frame *frame, int64_t number,
                                   bool is_after_passes)
{
    struct recorder *recorder = stream->shared.recording.recorder;
    if (!recorder)
        return NULL;
    struct reservation *reservation =
        recorder_reserve(recorder, frame, number, write_settings(stream, is_after_passes));
    tell(stream, recorder_take_notice(recorder, false));
    return reservation;
}

/* The same, for a frame that has no number or step of its own. */
static struct reservation *reserve_next(struct stream *stream, struct frame *frame,
                                        bool is_after_passes)
{
    struct recording_status *status = &stream->shared.recording;
    if (status->recorder)
        frame->step = recorder_first_step(status->recorder) + status->frame_count;
    return reserve(stream, frame, ++status->frame_count, is_after_passes);
}

void run_offer_frame(struct stream *stream, struct frame *frame, int64_t number)
{
    pthread_mutex_lock(&stream->lock);
    struct reservation *reservation =
        frame->is_flushed ? NULL : reserve(stream, frame, number, false);
    pthread_mutex_unlock(&stream->lock);
    intake_offer(stream->intake, frame,
                 delivery_is_watched(stream->delivery) ? DEMAND_WATCHED : DEMAND_UNWATCHED,
                 reservation);
}

void stream_record_piped(void *context, struct frame *frame)
{
    struct stream *stream = context;
    pthread_mutex_lock(&stream->lock);
    stream->shared.recording.has_pipe = true;
    recorder_fill(reserve_next(stream, frame, false), frame);
    pthread_mutex_unlock(&stream->lock);
}

static void hear_recorder(void *context)
{
    struct stream *stream = context;
    struct recording_status *status = &stream->shared.recording;
    const struct run_listener *program = &stream->shared.run.listener;
    pthread_mutex_lock(&stream->lock);
    if (status->recorder) {
        tell(stream, recorder_take_notice(status->recorder, false));
        stream_announce_curves(stream);
    }
    if (status->is_awaited && program->values_changed && recorder_is_idle(status->recorder)) {
        status->is_awaited = false;
        program->values_changed(program->context);
    }
    pthread_mutex_unlock(&stream->lock);
}

void stream_start_recording(struct stream *stream, struct recorder *recorder)
{
    struct recording_status *status = &stream->shared.recording;
    if (recorder)
        recorder_attach(recorder, stream->curves, (struct waker){hear_recorder, stream});
    pthread_mutex_lock(&stream->lock);
    json_decref(status->notice);
    status->notice = NULL;
    status->recorder = recorder;
    pthread_mutex_unlock(&stream->lock);
    waker_wake(stream->common->renderer);
}

void stream_stop_recording(struct stream *stream)
{
    struct recording_status *status = &stream->shared.recording;
    if (!status->recorder)
        return;
    pthread_mutex_lock(&stream->lock);
    struct recorder *recorder = status->recorder;
    tell(stream, recorder_take_notice(recorder, true));
    status->recorder = NULL;
    status->is_awaited = false;
    pthread_mutex_unlock(&stream->lock);
    recorder_close(recorder);
}

void stream_report_recording(const struct stream *stream, json_t *stats, json_t *notices)
{
    const struct recording_status *status = &stream->shared.recording;
    if (status->recorder) {
        struct recorder_counts counts = recorder_count(status->recorder);
        json_object_set_new(stats, "recording",
                            json_pack("{sI sI}", "frames", (json_int_t)counts.written, "skipped",
                                      (json_int_t)counts.skipped));
    }
    if (status->notice)
        json_array_append_new(notices, json_copy(status->notice));
}

struct run_recording run_recording(struct stream *stream)
{
    struct run_recording recording = {0};
    pthread_mutex_lock(&stream->lock);
    struct recorder *recorder = stream->shared.recording.recorder;
    if (recorder)
        recording = (struct run_recording){true, recorder_first_step(recorder),
                                           recorder_count(recorder).written};
    pthread_mutex_unlock(&stream->lock);
    return recording;
}

bool run_finish_recording(struct stream *stream)
{
    struct recording_status *status = &stream->shared.recording;
    pthread_mutex_lock(&stream->lock);
    bool is_recorded = !status->recorder || recorder_is_idle(status->recorder);
    /* The first time too, since the program waits for a slow disk only so long. */
    if (status->recorder && (is_recorded || !status->is_awaited))
        tell(stream, recorder_take_notice(status->recorder, true));
    status->is_awaited = !is_recorded;
    pthread_mutex_unlock(&stream->lock);
    return is_recorded;
}

bool stream_records_turns(const struct stream *stream)
{
    const struct recording_status *status = &stream->shared.recording;
    return status->recorder && stream->feed != FEED_PROGRAM && !status->has_pipe;
}

/* The first pass's newest frame, if that is the only source and all in memory. */
static const struct frame *find_source_frame(const struct chain *chain)
{
    const struct instance *first = chain->nodes[0].instance;
    for (int i = 1; i < chain->count; i++)
        if (chain->nodes[i].instance->pass->ops->read)
            return NULL;
    if (!first->newest || first->pass->ops->run)
        return NULL;
    for (int i = 0; i < first->newest->count; i++) {
        const struct array *array = first->newest->items[i]->array;
        if (array && array->residence != ARRAY_ON_HOST)
            return NULL;
    }
    return first->newest;
}

/* Its values are there after gpu_wait(). */
static struct frame *download_output(struct image *image)
{
    struct array array;
    struct error error;
    if (!image_download_values(image, &array, &error))
        return NULL;
    const struct meaning *meaning = &image->meaning;
    struct appearance *appearance = &array.appearance;
    array_set_layout(&array, array.rank == 2 ? "HW" : "HWC", LAYOUT_FROM_FILE, &error);
    appearance->is_rgb = meaning->is_colour && array.rank == 3 && array.axes[2].size >= 3;
    if (appearance->is_rgb && array.axes[2].size == 4)
        appearance->alpha = meaning->is_opaque          ? ALPHA_NONE
                            : meaning->is_premultiplied ? ALPHA_PREMULTIPLIED
                                                        : ALPHA_STRAIGHT;
    appearance->bayer = meaning->bayer;
    appearance->is_linear_light = meaning->is_linear_light;
    appearance->has_range = meaning->is_colour || meaning->has_range;
    appearance->range[0] = meaning->is_colour ? 0 : meaning->range[0];
    appearance->range[1] = meaning->is_colour ? sample_scale(image->shape.type) : meaning->range[1];
    struct frame *frame = frame_create(0);
    frame_add_array(frame, "image", &array);
    return frame;
}

/* Takes `frame` over. If it is NULL, an empty one is counted as lost. */
static void queue_frame(struct stream *stream, struct frame *frame, bool is_after_passes)
{
    struct recording_status *status = &stream->shared.recording;
    struct frame *counted = frame ? frame_ref(frame) : frame_create(0);
    pthread_mutex_lock(&stream->lock);
    status->pending_place = reserve_next(stream, counted, is_after_passes);
    pthread_mutex_unlock(&stream->lock);
    status->pending = frame;
    frame_unref(counted);
}

void stream_queue_record(struct stream *stream)
{
    struct recording_status *status = &stream->shared.recording;
    const struct renderer *renderer = &stream->rendering.renderer;
    pthread_mutex_lock(&stream->lock);
    bool records = stream_records_turns(stream);
    pthread_mutex_unlock(&stream->lock);
    if (!records || !renderer->live)
        return;
    const struct frame *source = find_source_frame(renderer->chain);
    if (source && source->time != status->last_time) {
        status->last_time = source->time;
        queue_frame(stream, frame_copy(source), false);
    } else if (!source && renderer->live->version != status->last_image &&
               !chain_has_draft(renderer->chain)) {
        status->last_image = renderer->live->version;
        queue_frame(stream, download_output(renderer->live), true);
    }
}

void stream_finish_record(struct stream *stream, bool has_succeeded)
{
    struct recording_status *status = &stream->shared.recording;
    recorder_fill(status->pending_place, has_succeeded ? status->pending : NULL);
    frame_unref(status->pending);
    status->pending_place = NULL;
    status->pending = NULL;
}
