/* The pass that brings a recording's frames. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "data/job.h"
#include "sources/recording/recorded_frame.h"
#include "sources/recording/recorded_params.h"
#include "sources/recording/recording.h"
#include "sources/source.h"

struct frame_load {
    struct job job;
    struct recording *recording;
    int64_t index;
    double time; /* of that frame, which another may amend */
    struct recorded_frame previous, result;
    struct error error;
};

struct replay {
    struct pass pass;
    struct recording *recording;
    struct waker waker;
    bool is_offline;
    atomic_uint growths;
    int64_t polled_count; /* of the frames that the loader has seen */

    /* For the render thread. */
    struct frame_load *load;
    int64_t newest; /* the index that stands for the newest, while that frame loads; or -1 */
    unsigned growths_of_newest, growths_read;
    struct recorded_frame shown;
};

static void load_frame(struct job *job)
{
    struct frame_load *load = (struct frame_load *)job;
    json_t *line = recording_read_line(load->recording, load->index, &load->error);
    if (line)
        recorded_frame_load(&load->result, recording_folder(load->recording), line, &load->previous,
                            &load->error);
    recorded_frame_release(&load->previous);
}

static void destroy_load(struct job *job)
{
    struct frame_load *load = (struct frame_load *)job;
    recorded_frame_release(&load->previous);
    recorded_frame_release(&load->result);
    recording_unref(load->recording);
    free(load);
}

static void start_load(struct replay *self, int64_t index)
{
    static const struct job_ops ops = {load_frame, destroy_load};
    job_drop((struct job *)self->load);
    self->load = NEW(struct frame_load);
    *self->load = (struct frame_load){.recording = recording_ref(self->recording),
                                      .index = index,
                                      .time = recording_stamp(self->recording, index).time,
                                      .previous = recorded_frame_ref(&self->shown)};
    job_start(&self->load->job, &ops, self->is_offline ? NULL : &self->waker);
}

static int64_t count_frames(struct pass *pass)
{
    return recording_state(((struct replay *)pass)->recording).frame_count;
}

static struct frame_stamp stamp_of(struct pass *pass, int64_t index)
{
    return recording_stamp(((struct replay *)pass)->recording, index);
}

/* -1 if there are no frames. A recording may grow faster than its frames load, so the newest is
 * chosen once for each picture. */
static int64_t choose_index(struct replay *self, const struct pass_run *run)
{
    int64_t last = count_frames(&self->pass) - 1;
    if (run->stored_index >= 0)
        return MIN(run->stored_index, last);
    if (self->is_offline)
        return MIN((int64_t)run->values[0].number[0] + run->moment->index, last);
    if (self->newest < 0) {
        self->growths_of_newest = self->growths;
        self->newest = count_frames(&self->pass) - 1;
    }
    return self->newest;
}

/* One load runs at a time, so that dragging the timeline queues no work. */
static bool is_ready(struct pass *pass, const struct pass_run *run)
{
    struct replay *self = (struct replay *)pass;
    int64_t index = choose_index(self, run);
    if (index < 0)
        return true;
    if (!self->load ||
        (job_is_done(&self->load->job) &&
         (self->load->index != index || self->load->time != stamp_of(pass, index).time)))
        start_load(self, index);
    if (!job_is_done(&self->load->job))
        return false;
    self->newest = -1;
    return true;
}

static void give_notices(struct replay *self)
{
    struct recording_state state = recording_state(self->recording);
    const char *folder = recording_folder(self->recording);
    json_array_clear(self->pass.notices);
    if (state.skipped_frames > 0)
        pass_add_notice(&self->pass,
                        "%s: frames that were skipped while it was recorded: %" PRId64 ".", folder,
                        state.skipped_frames);
    if (state.damaged_lines > 0)
        pass_add_notice(&self->pass,
                        "%s: lines that cannot be read, and are left out: %" PRId64 ".", folder,
                        state.damaged_lines);
}

static struct frame *read_frame(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct replay *self = (struct replay *)pass;
    self->growths_read = run->stored_index >= 0 ? self->growths : self->growths_of_newest;
    give_notices(self);
    if (!self->load) {
        error_set(error, self->is_offline ? ERROR_NOT_FOUND : ERROR_UNAVAILABLE,
                  "%s has no frames%s", recording_folder(self->recording),
                  self->is_offline ? "" : " yet");
        return NULL;
    }
    if (!self->load->result.frame) {
        *error = self->load->error;
        return NULL;
    }
    pass->has_new_params |= !json_equal(json_object_get(self->shown.line, "params"),
                                        json_object_get(self->load->result.line, "params"));
    recorded_frame_release(&self->shown);
    self->shown = recorded_frame_ref(&self->load->result);
    return frame_ref(self->shown.frame);
}

static void fit_params(struct pass *pass, UNUSED const struct pass_run *run, struct param *params)
{
    const struct replay *self = (struct replay *)pass;
    int own = self->is_offline ? 1 : 0; /* the first frame's */
    if (self->shown.line)
        recorded_params_fit(params + own, pass->params.count - own,
                            json_object_get(self->shown.line, "params"));
}

static bool has_news(struct pass *pass)
{
    const struct replay *self = (struct replay *)pass;
    return self->growths != self->growths_read;
}

/* NULL if there is none, or if it is damaged. */
static json_t *read_newest_line(struct replay *self)
{
    struct error error;
    self->polled_count = count_frames(&self->pass);
    return self->polled_count > 0
               ? recording_read_line(self->recording, self->polled_count - 1, &error)
               : NULL;
}

/* What the pass offers is settled by the newest frame when it opens. */
static bool offers_more(struct replay *self)
{
    bool was_empty = self->polled_count == 0;
    if (self->polled_count == count_frames(&self->pass))
        return false;
    json_t *line = read_newest_line(self);
    bool has_more = recorded_params_lack(&self->pass.params, json_object_get(line, "params"));
    json_decref(line);
    return was_empty || has_more;
}

static bool poll_folder(struct pass *pass)
{
    struct replay *self = (struct replay *)pass;
    enum recording_news news = recording_poll(self->recording);
    if (news != RECORDING_GREW)
        return news == RECORDING_REPLACED;
    self->growths++;
    waker_wake(self->waker);
    return offers_more(self);
}

static void close_replay(struct pass *pass)
{
    struct replay *self = (struct replay *)pass;
    job_drop((struct job *)self->load);
    recorded_frame_release(&self->shown);
    recording_unref(self->recording);
    json_decref(pass->suggested_values);
}

struct pass *source_open_recording(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.read = read_frame,
                                        .fit_params = fit_params,
                                        .is_ready = is_ready,
                                        .has_news = has_news,
                                        .poll = poll_folder,
                                        .count_stored = count_frames,
                                        .stamp = stamp_of,
                                        .close = close_replay};
    struct recording *recording =
        recording_open(spec->path, spec->is_offline ? FRAMES_ALONE : FRAMES_AND_CURVES, error);
    if (!recording)
        return NULL;
    struct replay *self = pass_create(&ops, sizeof *self);
    self->recording = recording;
    self->waker = spec->waker;
    self->is_offline = spec->is_offline;
    self->newest = -1;
    self->pass.gives = GIVES_ARRAY | GIVES_GEOMETRY | GIVES_BAYER;
    self->pass.is_live = true;
    self->pass.recorded_curves = recording_curves(recording);

    static const struct param first_frame = {
        .name = RECORDING_FIRST_FRAME, .type = PARAM_INT, .max = {INT32_MAX}};
    if (self->is_offline)
        param_list_add(&self->pass.params, &first_frame, 1, error); /* the list is empty */
    json_t *line = read_newest_line(self);
    self->pass.suggested_values = json_deep_copy(json_object_get(line, "view"));
    recorded_params_declare(&self->pass.params, json_object_get(line, "params"),
                            json_object_get(line, "param_labels"));
    json_decref(line);
    return &self->pass;
}
