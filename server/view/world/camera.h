/* The camera that a stream's layers share, in the data's coordinates. It is a function of its
 * parameters and the picture's size alone, so any thread may call what is here.
 *
 * With `up` the unit vector of camera.up, `x` the x axis made square to it (the y axis if `up` is
 * within 25 degrees of x or -x), and `front` their cross product x * up:
 *
 *     right  = x cos(yaw) - front sin(yaw)
 *     back   = (x sin(yaw) + front cos(yaw)) cos(pitch) + up sin(pitch)
 *     down   = right * back
 *     reach  = camera.distance camera.scale
 *     height = 2 reach tan(fov / 2)          of the picture, at the target
 *     eye    = target + reach back - height (pan[0] right + pan[1] down) */
#pragma once

#include "base/param.h"
#include "proto/publish_input.h"

enum camera_param {
    CAMERA_YAW,
    CAMERA_PITCH,
    CAMERA_DISTANCE,
    CAMERA_PAN,
    CAMERA_UP,
    CAMERA_UP_VECTOR,
    CAMERA_TARGET,
    CAMERA_SCALE,
    CAMERA_FOV,
    CAMERA_ORTHOGRAPHIC,
    CAMERA_FIT,
    CAMERA_PARAM_COUNT,
};

/* The options of camera.up. The last stands for camera.up_vector. */
enum camera_up {
    CAMERA_UP_Y,
    CAMERA_UP_Z,
    CAMERA_UP_MINUS_Y,
    CAMERA_UP_MINUS_Z,
    CAMERA_UP_X,
    CAMERA_UP_MINUS_X,
    CAMERA_UP_CUSTOM,
};

extern const struct param camera_params[CAMERA_PARAM_COUNT];

/* In OpenCV's axes, with pixel centres at +0.5. A point at (x, y, z) along the axes from the eye is
 * seen at focal * (x, y) / z + centre. An orthographic camera divides by `reach` in place of z, and
 * also sees what is behind its eye. */
struct camera {
    double eye[3];
    double axes[3][3]; /* right, down and forward: the columns of c2w */
    double focal[2], centre[2];
    int width, height;
    double reach; /* from the eye to the target, which is the scale of what is being looked at */
    double near;  /* the least z that is drawn; minus infinity if it is orthographic */
    bool is_orthographic;
    double up[3]; /* of the world, which heights are measured along */
};

/* `values` are in the order of camera_params. */
struct camera camera_place(const struct value *values, int width, int height);

/* The same view for a picture of another size, which is stretched over the first. */
struct camera camera_resize(const struct camera *camera, int width, int height);

/* Vertical, in radians. */
double camera_fov(const struct camera *camera);

/* The camera.scale at which a sphere just fits a picture of that width over height. */
double camera_fitting_scale(double radius, double fov_degrees, double aspect);

/* The point that is seen at (x, y), in pixels, at `depth` along z. */
void camera_unproject(const struct camera *camera, double x, double y, double depth,
                      double point[3]);

/* False if a box lies wholly beyond one side of the picture, or behind the eye. */
bool camera_may_see(const struct camera *camera, const double low[3], const double high[3]);

/* The update, by name, that puts the camera there. Refuses numbers that give no direction. */
json_t *camera_look_at(const double eye[3], const double target[3], const double up[3],
                       struct error *error);

/* Its pose, lens and size, as a program gets them. */
struct wire_camera camera_to_wire(const struct camera *camera);

/* {"c2w": 16 numbers, row by row, "K": [fx, fy, cx, cy], "width", "height"}, or NULL if a number is
 * not finite. */
json_t *camera_write_json(const struct wire_camera *wire);

/* Takes the pose, the lens and the size from such an object. Returns false, and changes nothing, if
 * they are missing or make no camera. */
bool camera_read_json(struct camera *camera, const json_t *json);
