#include "view/display/scaler.h"

#include "base/memory.h"

/* Means are exact while the data in view is this small, or four times the picture. Past that they
 * are taken from the first level that is, so a frame's cost follows the picture and not the data.
 */
enum { EXACT_PIXELS = 1 << 22 };

void scaler_release(struct scaler *scaler)
{
    for (int plane = 0; plane < FIELD_MAX_PLANES; plane++) {
        image_free(&scaler->scaled[plane]);
        for (int level = 0; level < SCALER_MAX_LEVELS; level++)
            image_free(&scaler->levels[level][plane]);
    }
    scaler->level_count = 0;
}

/* Points a field at other planes. */
static bool take_planes(struct field *field, struct image *const *images, enum access access,
                        struct error *error)
{
    for (int c = field->plane_count - 1; c >= 0; c--) {
        if (!image_plane(images[c], access, &field->plane, error))
            return false;
        if (c > 0)
            field->other_planes[c - 1] = field->plane.data;
    }
    return true;
}

/* One kernel, over one grid, from each plane of a field to a plane of this shape. */
struct step {
    const struct kernel *kernel;
    struct resample_args args;
    int width, height;
    struct shape shape;
};

/* Replaces the field with the result. */
static bool run_step(struct gpu *gpu, struct step step, struct field *field, struct image **results,
                     struct error *error)
{
    struct field from = *field;
    if (step.kernel == &average_kernel) {
        step.shape.channels = field_channels(&from);
        field->plane_count = 1;
    }
    for (int c = 0; c < field->plane_count; c++)
        if (!image_reserve(gpu, &results[c], step.shape, error))
            return false;
    if (!take_planes(field, results, ACCESS_WRITE, error))
        return false;
    for (int c = 0; c < field->plane_count; c++) {
        step.args.from = from;
        step.args.from.plane = field_plane(&from, c);
        step.args.to = field_plane(field, c);
        if (!gpu_launch(gpu, step.kernel, &step.args, step.width, step.height, error))
            return false;
    }
    return true;
}

static struct step halving(const struct field *field, bool multiplies_by_alpha)
{
    struct shape shape = field->plane.shape;
    shape.width = (shape.width + 1) / 2;
    shape.height = (shape.height + 1) / 2;
    if (shape.type == SAMPLE_U8) /* or the rounding would add up from level to level */
        shape.type = SAMPLE_U16;
    struct resample_axis pairs = {.step = 2LL << POSITION_BITS};
    return (struct step){field->has_missing ? &average_present_kernel : &halve_kernel,
                         {.x = pairs, .y = pairs, .multiplies_by_alpha = multiplies_by_alpha},
                         shape.width,
                         shape.height,
                         shape};
}

/* Replaces the field, which is the source's, with one that is halved `depth` times. */
static bool find_level(struct scaler *scaler, struct gpu *gpu, uint64_t version, int depth,
                       bool weighs_by_alpha, struct field *field, struct error *error)
{
    if (scaler->version != version || scaler->data != field->plane.data ||
        scaler->plane_count != field->plane_count || scaler->weighs_by_alpha != weighs_by_alpha)
        scaler->level_count = 0;
    scaler->version = version;
    scaler->data = field->plane.data;
    scaler->plane_count = field->plane_count;
    scaler->weighs_by_alpha = weighs_by_alpha;
    int level = MIN(scaler->level_count, depth);
    if (level > 0 && !take_planes(field, scaler->levels[level - 1], ACCESS_READ, error))
        return false;
    for (; level < depth; scaler->level_count = ++level)
        if (!run_step(gpu, halving(field, weighs_by_alpha && level == 0), field,
                      scaler->levels[level], error))
            return false;
    return true;
}

static int choose_depth(double pixels, double step_x, double step_y)
{
    double most = fmax(EXACT_PIXELS, 4 * pixels);
    int depth = 0;
    while (depth < SCALER_MAX_LEVELS && (ldexp(pixels * step_x * step_y, -2 * depth) > most ||
                                         ldexp(fmax(step_x, step_y), -depth) > AVERAGE_MAX_STEP))
        depth++;
    return depth;
}

static bool resample(struct scaler *scaler, struct gpu *gpu, uint64_t version,
                     const struct framing *framing, bool weighs_by_alpha, struct field *field,
                     struct error *error)
{
    struct area area = framing->area;
    struct shape shape = field->plane.shape;
    double step_x = framing->step_x * shape.width / framing->data_width;
    double step_y = framing->step_y * shape.height / framing->data_height;
    int depth = choose_depth(framing->area_pixels, step_x, step_y);
    struct step step = {
        .kernel = &nearest_kernel,
        .args = {.multiplies_by_alpha = weighs_by_alpha && depth == 0,
                 .divides_by_alpha = weighs_by_alpha},
        .width = area.right - area.left,
        .height = area.bottom - area.top,
        .shape = {framing->width, framing->height, shape.channels, shape.type},
    };
    framing_axes(framing, shape, depth, &step.args.x, &step.args.y);
    if (fmax(step_x, step_y) > 1) {
        step.kernel = field->has_missing ? &average_present_kernel : &average_kernel;
        step.shape.type = shape.type == SAMPLE_U8 ? SAMPLE_U16 : SAMPLE_F32;
    }
    return find_level(scaler, gpu, version, depth, weighs_by_alpha, field, error) &&
           run_step(gpu, step, field, scaler->scaled, error);
}

bool scaler_take(struct scaler *scaler, struct gpu *gpu, const struct source *source,
                 const struct framing *framing, bool weighs_by_alpha, struct sight *sight,
                 struct error *error)
{
    struct shape shape = source->field.plane.shape;
    *sight = (struct sight){source->field};
    if (framing->step_x != 1 || framing->step_y != 1 || shape.width != framing->data_width ||
        shape.height != framing->data_height)
        return resample(scaler, gpu, source->version, framing, weighs_by_alpha, &sight->field,
                        error);
    sight->shift_x = (int)floor(framing->x + 0.5);
    sight->shift_y = (int)floor(framing->y + 0.5);
    return true;
}
