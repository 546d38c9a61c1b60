/* The viewer's camera, for a program that renders for itself. Only the newest pose is kept. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "stream.h"

enum {
    REST_MS = 150, /* after its last change, a camera still counts as moving for this long */
    ANSWER_LIMIT_MS = 1000,
    DEFAULT_WIDTH = 1280,
    DEFAULT_HEIGHT = 720,
};

#define DEFAULT_FOV (M_PI / 6)
#define TAN_HALF_DEFAULT_FOV 0.2679491924311227

static bool is_same_camera(const struct wire_camera *a, const struct wire_camera *b)
{
    return memcmp((const char *)a, (const char *)b, sizeof *a) == 0;
}

void camera_hear(farglass_stream *stream, const struct wire_view *view)
{
    struct driving *driving = &stream->driving;
    const struct wire_camera *old = &driving->view.camera, *new = &view->camera;
    bool is_programs_move = view->look_at != driving->view.look_at;
    if (driving->is_view_current && !is_programs_move && !is_same_camera(old, new))
        driving->rests_at = microseconds_now() + REST_MS * MILLISECOND;
    if (stream->captures && (old->width != new->width || old->height != new->height)) {
        struct wire_event resize = {WIRE_RESIZE, .x = (float)new->width, .y = (float)new->height,
                                    .x_axis = -1, .y_axis = -1};
        input_add_events(stream, &resize, 1);
    }
    driving->view = *view;
    driving->is_view_current = true;
    driving->look_at.is_reminder |= view->look_at == driving->look_at.number;
}

void camera_flush(farglass_stream *stream)
{
    struct driving *driving = &stream->driving;
    if (driving->look_at.number && !driving->is_look_at_sent)
        driving->is_look_at_sent =
            link_send(stream, WIRE_LOOK_AT, 0, &driving->look_at, sizeof driving->look_at, -1);
}

void camera_forget_server(farglass_stream *stream)
{
    struct driving *driving = &stream->driving;
    driving->is_view_current = driving->is_look_at_sent = false;
    driving->view.revision = driving->pose.revision = driving->input = 0;
}

/* False if the vector has no direction. The library links no libm, so this takes Newton's steps. */
static bool normalise(double vector[3])
{
    double longest = MAX(MAX(fabs(vector[0]), fabs(vector[1])), fabs(vector[2]));
    double square = 0, length = 1.5;
    for (int i = 0; i < 3; i++) {
        vector[i] /= longest;
        square += vector[i] * vector[i];
    }
    for (int step = 0; step < 6; step++) /* `square` is from 1 to 3 */
        length = (length + square / length) / 2;
    for (int i = 0; i < 3; i++)
        vector[i] /= length;
    return isfinite(length);
}

static void cross(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Until a server has spoken. False if the numbers give no direction. */
static bool place_without_server(const struct wire_look_at *look, struct wire_camera *camera)
{
    double right[3], down[3], forward[3], up[3];
    for (int i = 0; i < 3; i++) {
        forward[i] = look->target[i] - look->eye[i];
        up[i] = look->up[i];
    }
    if (!normalise(forward) || !normalise(up))
        return false;
    cross(forward, up, right);
    if (!normalise(right)) { /* it looks along `up`, so any right angle to that will do */
        cross(forward, fabs(forward[2]) < 0.9 ? (double[]){0, 0, 1} : (double[]){0, 1, 0}, right);
        normalise(right);
    }
    cross(forward, right, down);
    double focal = DEFAULT_HEIGHT / 2.0 / TAN_HALF_DEFAULT_FOV;
    *camera = (struct wire_camera){.focal = {focal, focal},
                                   .centre = {DEFAULT_WIDTH / 2.0, DEFAULT_HEIGHT / 2.0},
                                   .width = DEFAULT_WIDTH,
                                   .height = DEFAULT_HEIGHT};
    for (int i = 0; i < 3; i++)
        memcpy(camera->c2w[i], (double[]){right[i], down[i], forward[i], look->eye[i]},
               sizeof camera->c2w[i]);
    return true;
}

int farglass_look_at(farglass_stream *stream, const double eye[3], const double target[3],
                     const double up[3])
{
    if (!stream || !eye || !target || !up)
        return fail(FARGLASS_ERROR_ARGUMENT, "the stream, the eye, the target or up is NULL");
    struct wire_look_at look = {0};
    memcpy(look.eye, eye, sizeof look.eye);
    memcpy(look.target, target, sizeof look.target);
    memcpy(look.up, up, sizeof look.up);
    if (!place_without_server(&look, &(struct wire_camera){0}))
        return fail(FARGLASS_ERROR_ARGUMENT, "a camera needs finite numbers, a target that is "
                                             "not at its eye, and an up that is not zero");
    if (stream->is_forked)
        return FARGLASS_OK;
    pthread_mutex_lock(&stream->lock);
    look.number = stream->driving.look_at.number + 1;
    stream->driving.look_at = look;
    stream->driving.is_look_at_sent = false;
    link_flush(stream);
    pthread_mutex_unlock(&stream->lock);
    return FARGLASS_OK;
}

/* Whether the view is a server's, and includes the program's last farglass_look_at(). */
static bool is_view_valid(const struct driving *driving)
{
    return driving->view.camera.width &&
           (driving->look_at.is_reminder || driving->view.look_at == driving->look_at.number);
}

static void await_valid_view(farglass_stream *stream)
{
    int64_t deadline = microseconds_now() + ANSWER_LIMIT_MS * MILLISECOND;
    while (stream->connection.is_welcome && !is_view_valid(&stream->driving) &&
           stream_await_server(stream, deadline))
        continue;
}

static struct wire_camera present_camera(const struct driving *driving)
{
    static const struct wire_look_at start = {.eye = {0, 0, 4}, .up = {0, 1, 0}};
    struct wire_camera camera = driving->view.camera;
    if (!is_view_valid(driving))
        place_without_server(driving->look_at.number ? &driving->look_at : &start, &camera);
    return camera;
}

static struct wire_camera camera_of(const farglass_pose *pose)
{
    struct wire_camera camera = {.focal = {pose->K[0][0], pose->K[1][1]},
                                 .centre = {pose->K[0][2], pose->K[1][2]},
                                 .width = (uint32_t)pose->width,
                                 .height = (uint32_t)pose->height};
    memcpy(camera.c2w, pose->c2w, sizeof camera.c2w);
    return camera;
}

static farglass_pose present_pose(const struct driving *driving)
{
    struct wire_camera camera = present_camera(driving), last = camera_of(&driving->pose);
    farglass_pose pose = {
        .c2w[3][3] = 1,
        .K = {{camera.focal[0], 0, camera.centre[0]},
              {0, camera.focal[1], camera.centre[1]},
              {0, 0, 1}},
        .width = (int)camera.width,
        .height = (int)camera.height,
        .fov = is_view_valid(driving) ? driving->view.fov : DEFAULT_FOV,
        .aspect = (double)camera.width / camera.height,
        .moving = microseconds_now() < driving->rests_at,
        .revision = driving->view.revision,
    };
    memcpy(pose.c2w, camera.c2w, sizeof camera.c2w);
    pose.changed = !is_same_camera(&camera, &last) || (driving->pose.moving && !pose.moving);
    pose.moving &= pose.changed || driving->pose.moving;
    return pose;
}

bool farglass_camera(farglass_stream *stream, farglass_pose *pose, int milliseconds)
{
    if (!stream || stream->is_forked) {
        *pose = present_pose(&(struct driving){0});
        return pose->changed = false;
    }
    int64_t deadline = microseconds_now() + milliseconds * MILLISECOND;
    struct driving *driving = &stream->driving;
    pthread_mutex_lock(&stream->lock);
    await_valid_view(stream);
    while (!(*pose = present_pose(driving)).changed && microseconds_now() < deadline)
        stream_await(stream, pose->moving ? MIN(deadline, driving->rests_at) : deadline);
    driving->pose = *pose;
    pthread_mutex_unlock(&stream->lock);
    return pose->changed;
}

void farglass_size(farglass_stream *stream, int *width, int *height)
{
    struct wire_camera camera = {0};
    if (stream_is_live(stream)) {
        pthread_mutex_lock(&stream->lock);
        await_valid_view(stream);
        camera = stream->driving.view.camera;
        pthread_mutex_unlock(&stream->lock);
    }
    *width = camera.width ? (int)camera.width : DEFAULT_WIDTH;
    *height = camera.height ? (int)camera.height : DEFAULT_HEIGHT;
}

void camera_describe_drawing(farglass_stream *stream, const farglass_pose *pose,
                             struct wire_drawn_for *drawn_for)
{
    pthread_mutex_lock(&stream->lock);
    pose = pose ? pose : &stream->driving.pose;
    *drawn_for = (struct wire_drawn_for){.input = stream->driving.input};
    if (pose->width > 0) {
        drawn_for->camera = camera_of(pose);
        drawn_for->flags = WIRE_HAS_CAMERA | (pose->moving ? WIRE_IS_MOVING : 0);
        drawn_for->revision = pose->revision;
    }
    pthread_mutex_unlock(&stream->lock);
}
