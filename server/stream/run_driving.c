#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "stream/stream_private.h"
#include "view/world/camera.h"

#define PICTURE_PATIENCE (5 * SECOND)

static struct camera place_camera(const struct controls *controls)
{
    struct value values[CAMERA_PARAM_COUNT];
    for (int i = 0; i < CAMERA_PARAM_COUNT; i++) {
        int index = param_list_find(&controls->params, camera_params[i].name);
        values[i] = index < 0 ? camera_params[i].initial : controls_shown(controls, index);
    }
    values[CAMERA_ORTHOGRAPHIC].number[0] = false; /* which no K can express */
    const double *size = controls_view_size(controls);
    return camera_place(values, (int)size[0], (int)size[1]);
}

/* Returns whether the camera has changed. */
static bool update_view(struct stream *stream)
{
    const struct controls *controls = &stream->shared.controls;
    struct camera camera = place_camera(controls);
    struct wire_view view = {
        .camera = {.focal = {camera.focal[0], camera.focal[1]},
                   .centre = {camera.centre[0], camera.centre[1]},
                   .width = camera.width,
                   .height = camera.height},
        .fov = camera_fov(&camera),
        .revision = controls->revision,
    };
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            view.camera.c2w[row][column] = column < 3 ? camera.axes[column][row] : camera.eye[row];
    struct wire_view *last = &stream->shared.run.expected.view;
    if (memcmp((char *)&view.camera, (char *)&last->camera, sizeof view.camera) == 0)
        return false;
    *last = view;
    return true;
}

/* A stored picture cannot follow the camera. */
static void return_to_present(struct stream *stream)
{
    if (!stream->shared.controls.holds_frame)
        return;
    json_t *update = json_pack("{si}", "history.back", 0);
    struct error error;
    if (!stream_update(stream, (struct update){update}, NULL, &error))
        log_warn("%s: cannot return to the present: %s", stream->name, error.message);
    json_decref(update);
}

struct wire_view run_view(struct stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    if (stream->shared.run.expected.has_moved)
        return_to_present(stream);
    stream->shared.run.expected.has_moved = false;
    update_view(stream);
    struct wire_view view = stream->shared.run.expected.view;
    pthread_mutex_unlock(&stream->lock);
    return view;
}

static bool has_only_camera(json_t *values)
{
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value)
        if (!text_starts_with(name, "camera."))
            return false;
    return true;
}

bool run_expect_picture(struct stream *stream, json_t *values)
{
    struct run *run = &stream->shared.run;
    if (!run->expected.is_driven || run->ended_at || !update_view(stream))
        return false;
    if (!run->expected.until)
        run->expected.until = clock_now() + PICTURE_PATIENCE;
    bool only_moves = has_only_camera(values);
    run->expected.has_moved |= only_moves;
    return only_moves;
}

static void end_wait(struct stream *stream)
{
    stream->shared.run.expected.until = 0;
    stream->shared.is_dirty = true;
}

int64_t run_picture_deadline(struct stream *stream)
{
    const struct run *run = &stream->shared.run;
    if (run->expected.until && (run->ended_at || clock_now() >= run->expected.until))
        end_wait(stream);
    return run->expected.until ? run->expected.until : NEVER;
}

void run_note_picture(struct stream *stream, const struct wire_drawn_for *drawn_for)
{
    struct expected_picture *expected = &stream->shared.run.expected;
    pthread_mutex_lock(&stream->lock);
    expected->is_driven = drawn_for->flags & WIRE_HAS_CAMERA;
    expected->has_come |= expected->until != 0;
    bool is_final =
        drawn_for->revision >= expected->view.revision && !(drawn_for->flags & WIRE_IS_MOVING);
    if (expected->until && is_final) {
        end_wait(stream);
        waker_wake(stream->common->renderer);
    }
    pthread_mutex_unlock(&stream->lock);
}

bool run_capture(struct stream *stream, struct wire_event *event, struct error *error)
{
    /* Shared by all streams, so that the numbers also rise from one run to the next. */
    static atomic_uint events_captured;
    const struct run *run = &stream->shared.run;
    pthread_mutex_lock(&stream->lock);
    bool captures = run->listener.captured;
    if (captures) {
        event->number = ++events_captured;
        run->listener.captured(run->listener.context, event, &run->space);
    }
    pthread_mutex_unlock(&stream->lock);
    return captures || FAIL(error, ERROR_BAD_REQUEST, "no program captures this stream's input");
}
