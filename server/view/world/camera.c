#include "view/world/camera.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

#define DEGREE (M_PI / 180)
#define MARGIN 1.04     /* around the data, at a distance of 1 */
#define NEAR_SHARE 1e-3 /* of the reach */

/* camera_fitting_scale() for a sphere of radius 1, at the default field of view. */
#define UNIT_SPHERE_SCALE 4.018251437362524

static const char *const up_names[] = {"y", "z", "-y", "-z", "x", "-x", "custom", NULL};
static const double up_vectors[CAMERA_UP_CUSTOM][3] = {{0, 1, 0},  {0, 0, 1}, {0, -1, 0},
                                                       {0, 0, -1}, {1, 0, 0}, {-1, 0, 0}};

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* Returns the length that it had, or 0 if it has no direction. */
static double normalise(double vector[3])
{
    double length = hypot(hypot(vector[0], vector[1]), vector[2]);
    if (!(length > 0) || !isfinite(length))
        return 0;
    for (int i = 0; i < 3; i++)
        vector[i] /= length;
    return length;
}

static bool check_direction(const struct param *param, struct value *value, struct error *error)
{
    return normalise(value->number) ||
           FAIL(error, ERROR_BAD_PARAM, "%s must not be zero", param->name);
}

static bool check_positive(const struct param *param, struct value *value, struct error *error)
{
    return value->number[0] > 0 || FAIL(error, ERROR_BAD_PARAM, "%s must be above 0", param->name);
}

const struct param camera_params[CAMERA_PARAM_COUNT] = {
    [CAMERA_YAW] = {"camera.yaw", "Yaw", PARAM_FLOAT, .initial.number = {30}, .min = {-180},
                    .max = {180}},
    [CAMERA_PITCH] = {"camera.pitch", "Pitch", PARAM_FLOAT, .initial.number = {25}, .min = {-90},
                      .max = {90}},
    [CAMERA_DISTANCE] = {"camera.distance", "Distance", PARAM_FLOAT, .initial.number = {1},
                         .min = {1e-6}, .max = {1000}},
    [CAMERA_PAN] = {"camera.pan", "Pan", PARAM_VEC2},
    [CAMERA_UP] = {"camera.up", "Up axis", PARAM_ENUM, .options = up_names},
    [CAMERA_UP_VECTOR] = {"camera.up_vector", "Up", PARAM_VEC3, .initial.number = {0, 1, 0},
                          .check = check_direction},
    [CAMERA_TARGET] = {"camera.target", "Target", PARAM_VEC3},
    [CAMERA_SCALE] = {"camera.scale", "Scale", PARAM_FLOAT, .initial.number = {UNIT_SPHERE_SCALE},
                      .check = check_positive},
    [CAMERA_FOV] = {"camera.fov", "Field of view", PARAM_FLOAT, .initial.number = {30}, .min = {1},
                    .max = {170}},
    [CAMERA_ORTHOGRAPHIC] = {"camera.orthographic", "Orthographic", PARAM_BOOL},
    [CAMERA_FIT] = {"camera.fit", "Fit", PARAM_EVENT,
                    .unsets = "camera.target camera.scale camera.distance camera.pan"},
};

/* The two directions square to `up` that yaw is measured from. */
static void find_horizon(const double up[3], double x[3], double front[3])
{
    int axis = fabs(up[0]) > cos(25 * DEGREE);
    for (int i = 0; i < 3; i++)
        x[i] = (i == axis) - up[axis] * up[i];
    normalise(x);
    cross(x, up, front);
}

struct camera camera_place(const struct value *values, int width, int height)
{
    double reach = values[CAMERA_DISTANCE].number[0] * values[CAMERA_SCALE].number[0];
    double focal = height / 2.0 / tan(values[CAMERA_FOV].number[0] * DEGREE / 2);
    bool is_orthographic = values[CAMERA_ORTHOGRAPHIC].number[0];
    struct camera camera = {.focal = {focal, focal},
                            .centre = {width / 2.0, height / 2.0},
                            .width = width,
                            .height = height,
                            .reach = reach,
                            .near = is_orthographic ? -INFINITY : reach * NEAR_SHARE,
                            .is_orthographic = is_orthographic};
    int choice = (int)values[CAMERA_UP].number[0];
    memcpy(camera.up,
           choice == CAMERA_UP_CUSTOM ? values[CAMERA_UP_VECTOR].number : up_vectors[choice],
           sizeof camera.up);

    double x[3], front[3], *right = camera.axes[0], *down = camera.axes[1], *ahead = camera.axes[2];
    double yaw = values[CAMERA_YAW].number[0] * DEGREE;
    double pitch = values[CAMERA_PITCH].number[0] * DEGREE;
    find_horizon(camera.up, x, front);
    for (int i = 0; i < 3; i++) {
        right[i] = x[i] * cos(yaw) - front[i] * sin(yaw);
        ahead[i] =
            -(x[i] * sin(yaw) + front[i] * cos(yaw)) * cos(pitch) - camera.up[i] * sin(pitch);
    }
    cross(ahead, right, down);
    const double *pan = values[CAMERA_PAN].number;
    for (int i = 0; i < 3; i++)
        camera.eye[i] =
            values[CAMERA_TARGET].number[i] -
            reach * (ahead[i] + height / focal * (pan[0] * right[i] + pan[1] * down[i]));
    return camera;
}

struct camera camera_resize(const struct camera *camera, int width, int height)
{
    struct camera resized = *camera;
    double factors[2] = {(double)width / camera->width, (double)height / camera->height};
    for (int i = 0; i < 2; i++) {
        resized.focal[i] *= factors[i];
        resized.centre[i] *= factors[i];
    }
    resized.width = width;
    resized.height = height;
    return resized;
}

double camera_fov(const struct camera *camera)
{
    return 2 * atan(camera->height / 2.0 / camera->focal[1]);
}

double camera_fitting_scale(double radius, double fov_degrees, double aspect)
{
    return radius * MARGIN / sin(atan(tan(fov_degrees * DEGREE / 2) * fmin(aspect, 1)));
}

void camera_unproject(const struct camera *camera, double x, double y, double depth,
                      double point[3])
{
    double divisor = camera->is_orthographic ? camera->reach : depth;
    double right = (x - camera->centre[0]) / camera->focal[0] * divisor;
    double down = (y - camera->centre[1]) / camera->focal[1] * divisor;
    for (int i = 0; i < 3; i++)
        point[i] = camera->eye[i] + right * camera->axes[0][i] + down * camera->axes[1][i] +
                   depth * camera->axes[2][i];
}

bool camera_may_see(const struct camera *camera, const double low[3], const double high[3])
{
    unsigned beyond_all = ~0u;
    for (int corner = 0; corner < 8; corner++) {
        double offset[3];
        for (int i = 0; i < 3; i++)
            offset[i] = (corner >> i & 1 ? high : low)[i] - camera->eye[i];
        double depth = dot(offset, camera->axes[2]);
        double w = camera->is_orthographic ? camera->reach : depth;
        double x = dot(offset, camera->axes[0]) * camera->focal[0] + camera->centre[0] * w;
        double y = dot(offset, camera->axes[1]) * camera->focal[1] + camera->centre[1] * w;
        beyond_all &= (x < 0) | (x > camera->width * w) << 1 | (y < 0) << 2 |
                      (y > camera->height * w) << 3 | (depth < camera->near) << 4;
    }
    return !beyond_all;
}

static int find_up_choice(const double up[3])
{
    int choice = 0;
    while (choice < CAMERA_UP_CUSTOM && dot(up, up_vectors[choice]) != 1)
        choice++;
    return choice;
}

json_t *camera_look_at(const double eye[3], const double target[3], const double up[3],
                       struct error *error)
{
    double back[3] = {eye[0] - target[0], eye[1] - target[1], eye[2] - target[2]};
    double unit_up[3] = {up[0], up[1], up[2]}, x[3], front[3];
    double reach = normalise(back);
    if (!reach || !normalise(unit_up)) {
        error_set(error, ERROR_BAD_PARAM,
                  "a camera needs finite numbers, an eye apart from its target, and an up that is "
                  "not zero");
        return NULL;
    }
    find_horizon(unit_up, x, front);
    double across = dot(back, x), toward = dot(back, front);
    return json_pack("{sf sf si s[ii] ss s[fff] s[fff] sf}", "camera.yaw",
                     atan2(across, toward) / DEGREE, "camera.pitch",
                     atan2(dot(back, unit_up), hypot(across, toward)) / DEGREE, "camera.distance",
                     1, "camera.pan", 0, 0, "camera.up", up_names[find_up_choice(unit_up)],
                     "camera.up_vector", unit_up[0], unit_up[1], unit_up[2], "camera.target",
                     target[0], target[1], target[2], "camera.scale", reach);
}

struct wire_camera camera_to_wire(const struct camera *camera)
{
    struct wire_camera wire = {.focal = {camera->focal[0], camera->focal[1]},
                               .centre = {camera->centre[0], camera->centre[1]},
                               .width = camera->width,
                               .height = camera->height};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            wire.c2w[row][column] = column < 3 ? camera->axes[column][row] : camera->eye[row];
    return wire;
}

json_t *camera_write_json(const struct wire_camera *wire)
{
    const double *x = wire->c2w[0], *y = wire->c2w[1], *z = wire->c2w[2];
    return json_pack("{s[ffff ffff ffff ffff] s[ffff] sI sI}", "c2w", x[0], x[1], x[2], x[3], y[0],
                     y[1], y[2], y[3], z[0], z[1], z[2], z[3], 0.0, 0.0, 0.0, 1.0, "K",
                     wire->focal[0], wire->focal[1], wire->centre[0], wire->centre[1], "width",
                     (json_int_t)wire->width, "height", (json_int_t)wire->height);
}

bool camera_read_json(struct camera *camera, const json_t *json)
{
    struct camera read = *camera;
    json_t *c2w;
    if (!json ||
        json_unpack((json_t *)json, "{so s[FFFF] si si}", "c2w", &c2w, "K", &read.focal[0],
                    &read.focal[1], &read.centre[0], &read.centre[1], "width", &read.width,
                    "height", &read.height) != 0 ||
        json_array_size(c2w) != 16 || !(read.focal[0] > 0 && read.focal[1] > 0) ||
        MIN(read.width, read.height) < 1)
        return false;
    for (int i = 0; i < 12; i++)
        *(i % 4 < 3 ? &read.axes[i % 4][i / 4] : &read.eye[i / 4]) =
            json_number_value(json_array_get(c2w, i));
    if (!normalise(read.axes[0]) || !normalise(read.axes[1]) || !normalise(read.axes[2]))
        return false;
    read.is_orthographic = false;
    read.near = read.reach * NEAR_SHARE;
    *camera = read;
    return true;
}
