#include "view/layers/camera.h"

#include "base/memory.h"

#define DEGREE (M_PI / 180)
#define FIELD_OF_VIEW (30 * DEGREE) /* across the picture's shorter side */
#define MARGIN 1.04                 /* around the data, at a distance of 1 */

static const char *const up_names[] = {"y", "z", "-y", NULL};

/* With no yaw or pitch, x runs to the right. */
static const struct {
    int axis;
    float sign;
} ups[] = {{1, 1}, {2, 1}, {1, -1}};

const struct param orbit_params[CAMERA_PARAM_COUNT] = {
    [CAMERA_YAW] = {"camera.yaw", "Yaw", PARAM_FLOAT, .initial.number = {30}, .min = {-180},
                    .max = {180}},
    [CAMERA_PITCH] = {"camera.pitch", "Pitch", PARAM_FLOAT, .initial.number = {25}, .min = {-90},
                      .max = {90}},
    [CAMERA_DISTANCE] = {"camera.distance", "Distance", PARAM_FLOAT, .initial.number = {1},
                         .min = {0.001}, .max = {10}},
    [CAMERA_PAN] = {"camera.pan", "Pan", PARAM_VEC2},
    [CAMERA_UP] = {"camera.up", "Up axis", PARAM_ENUM, .options = up_names},
};

static void set_axis(float axis[4], vec4 direction, double offset)
{
    direction[3] = (float)offset;
    memcpy(axis, &direction, sizeof direction);
}

struct camera orbit_place(const struct value *values, int width, int height)
{
    int choice = (int)values[CAMERA_UP].number[0];
    vec4 x = {1}, up = {0};
    up[ups[choice].axis] = ups[choice].sign;
    vec4 front = vec4_cross(x, up);

    float yaw = (float)(values[CAMERA_YAW].number[0] * DEGREE);
    float pitch = (float)(values[CAMERA_PITCH].number[0] * DEGREE);
    vec4 right = x * cosf(yaw) - front * sinf(yaw);
    vec4 to_eye = (x * sinf(yaw) + front * cosf(yaw)) * cosf(pitch) + up * sinf(pitch);

    double distance = values[CAMERA_DISTANCE].number[0] * MARGIN / sin(FIELD_OF_VIEW / 2);
    double focal_length = MIN(width, height) / 2.0 / tan(FIELD_OF_VIEW / 2);
    double picture_height = height * distance / focal_length; /* at the data's middle */
    struct camera camera = {
        .focal_length = (float)focal_length,
        .near = (float)fmax(distance - MARGIN, distance / 100),
        .far = (float)(distance + MARGIN),
        .up_axis = ups[choice].axis,
        .up_sign = ups[choice].sign,
    };
    set_axis(camera.axes[0], right, values[CAMERA_PAN].number[0] * picture_height);
    set_axis(camera.axes[1], vec4_cross(right, to_eye),
             values[CAMERA_PAN].number[1] * picture_height);
    set_axis(camera.axes[2], -to_eye, distance);
    return camera;
}
