#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "proto/publish_socket.h"
#include "publish/session.h"
#include "stream/run_driving.h"
#include "view/world/camera.h"

static void apply_look_at(struct session *session)
{
    const struct wire_look_at *look = &session->camera.look_at;
    struct error error;
    json_t *update = camera_look_at(look->eye, look->target, look->up, &error);
    if (!update || !run_set(session->stream, update, &error))
        session_notify(session, WIRE_SAY_ONCE, "look_at() has no effect: %s", error.message);
    json_decref(update);
}

bool session_take_look_at(struct session *session, const struct wire_message *message,
                          struct error *error)
{
    if (message->size != sizeof message->look_at)
        return FAIL(error, ERROR_BAD_REQUEST, "a look-at message has the wrong size");
    session->camera.look_at = message->look_at;
    if (!message->look_at.is_reminder)
        apply_look_at(session);
    return true;
}

/* A program has no data to fit the camera to, so camera.fit returns to its look_at(). */
static void follow_fit(struct session *session)
{
    struct session_camera *camera = &session->camera;
    double fits = run_number(session->stream, camera_params[CAMERA_FIT].name);
    if (fits != camera->fits && camera->look_at.number)
        apply_look_at(session);
    camera->fits = fits;
}

void session_report_camera(struct session *session)
{
    struct session_camera *camera = &session->camera;
    follow_fit(session);
    struct wire_view view = run_view(session->stream);
    view.look_at = camera->look_at.number;
    if (memcmp((char *)&view, (char *)&camera->sent, sizeof view) == 0)
        return;
    if (wire_send(session->socket, WIRE_VIEW, 0, &view, sizeof view, -1))
        camera->sent = view;
    else
        session->is_full |= errno == EAGAIN;
}

/* NULL if a number is not finite. */
static json_t *write_camera(const struct wire_camera *camera)
{
    json_t *c2w = json_array();
    for (int i = 0; i < 16; i++)
        json_array_append_new(c2w, json_real(i < 12 ? camera->c2w[i / 4][i % 4] : i == 15));
    return json_pack("{so s[ffff] sI sI}", "c2w", c2w, "K", camera->focal[0], camera->focal[1],
                     camera->centre[0], camera->centre[1], "width", (json_int_t)camera->width,
                     "height", (json_int_t)camera->height);
}

bool drawn_for_describe(const struct wire_drawn_for *drawn_for, json_t **info, struct error *error)
{
    bool has_camera = drawn_for->flags & WIRE_HAS_CAMERA;
    if (!has_camera && !drawn_for->input)
        return true;
    *info = *info ? *info : json_object();
    if (has_camera) {
        json_object_set_new(*info, "camera", write_camera(&drawn_for->camera));
        if (!camera_read_json(&(struct camera){0}, json_object_get(*info, "camera")))
            return FAIL(error, ERROR_BAD_REQUEST, "the picture's camera has impossible numbers");
    }
    json_object_set_new(
        *info, "answers",
        json_pack("{so* so*}", "revision", has_camera ? json_integer(drawn_for->revision) : NULL,
                  "input", drawn_for->input ? json_integer((uint32_t)drawn_for->input) : NULL));
    return true;
}
