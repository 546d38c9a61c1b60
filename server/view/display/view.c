#include "view/display/view.h"

#include "base/memory.h"
#include "kernels/display/resample.h"

/* Means are exact while the data in view is this small, or four times the picture. Past that they
 * are taken from the first level that is, so a frame's cost follows the picture and not the data.
 */
enum { EXACT_PIXELS = 1 << 22 };

/* The pixels whose centres lie on the data, and at least one. */
static void cover(double start, double step, int data_size, int size, int *first, int *end)
{
    *first = (int)fmin(fmax(ceil(-start / step - 0.5), 0), size - 1);
    *end = (int)fmin(fmax(ceil((data_size - start) / step - 0.5), *first + 1), size);
}

static void keep_band(struct framing *framing, int first_row, int row_count)
{
    framing->height = row_count;
    framing->y += first_row * framing->step;
    framing->area.top = clamp_int(framing->area.top - first_row, 0, row_count);
    framing->area.bottom = clamp_int(framing->area.bottom - first_row, 0, row_count);
}

struct framing framing_choose(const struct display_job *job)
{
    struct shape data = job->data->shape;
    const double *centre = job->values[DISPLAY_CENTER].number;
    double fit = fmax((double)data.width / job->width, (double)data.height / job->height);
    struct framing framing = {job->width, job->height, data.width, data.height,
                              .step = fit / job->values[DISPLAY_ZOOM].number[0]};
    framing.x = centre[0] * data.width - framing.step * job->width / 2;
    framing.y = centre[1] * data.height - framing.step * job->height / 2;
    struct area *area = &framing.area;
    cover(framing.x, framing.step, data.width, job->width, &area->left, &area->right);
    cover(framing.y, framing.step, data.height, job->height, &area->top, &area->bottom);
    framing.area_pixels = (double)(area->right - area->left) * (area->bottom - area->top);
    if (job->row_count > 0)
        keep_band(&framing, job->first_row, job->row_count);
    return framing;
}

bool framing_is_plain(const struct framing *framing)
{
    return framing->width == framing->data_width && framing->height == framing->data_height &&
           framing->step == 1 && framing->x == 0 && framing->y == 0;
}

void view_release(struct view *view)
{
    image_free(&view->resampled);
    for (int i = 0; i < VIEW_MAX_LEVELS; i++)
        image_free(&view->levels[i]);
    view->level_count = 0;
}

static bool add_level(struct view *view, struct gpu *gpu, struct image *image, struct error *error)
{
    struct image *from = view->level_count > 0 ? view->levels[view->level_count - 1] : image;
    struct image **level = &view->levels[view->level_count];
    /* In 8 bits the rounding would add up from level to level. */
    struct shape shape = {(from->shape.width + 1) / 2, (from->shape.height + 1) / 2,
                          from->shape.channels,
                          from->shape.type == SAMPLE_U8 ? SAMPLE_U16 : from->shape.type};
    struct resample_args args = {.multiplies_by_alpha = view->has_alpha && from == image};
    if (!image_reserve(gpu, level, shape, error) ||
        !image_plane(from, ACCESS_READ, &args.from, error) ||
        !image_plane(*level, ACCESS_WRITE, &args.to, error) ||
        !gpu_launch(gpu, &halve_kernel, &args, shape.width, shape.height, error))
        return false;
    view->level_count++;
    return true;
}

/* The image halved `depth` times. */
static struct image *find_level(struct view *view, struct gpu *gpu, struct image *image, int depth,
                                bool has_alpha, struct error *error)
{
    if (view->version != image->version || view->has_alpha != has_alpha)
        view->level_count = 0;
    view->version = image->version;
    view->has_alpha = has_alpha;
    while (view->level_count < depth)
        if (!add_level(view, gpu, image, error))
            return NULL;
    return depth > 0 ? view->levels[depth - 1] : image;
}

static int choose_depth(double pixels, double step_x, double step_y)
{
    double most = fmax(EXACT_PIXELS, 4 * pixels);
    int depth = 0;
    while (depth < VIEW_MAX_LEVELS && (ldexp(pixels * step_x * step_y, -2 * depth) > most ||
                                       ldexp(fmax(step_x, step_y), -depth) > AVERAGE_MAX_STEP))
        depth++;
    return depth;
}

/* `scale` leads from the data's pixels to those that are read. */
static struct resample_axis axis_of(int first, double start, double step, double scale)
{
    scale = ldexp(scale, POSITION_BITS);
    /* Rounding the step up keeps a centre that falls on a boundary from slipping back over it. */
    return (struct resample_axis){first, llround((start + first * step) * scale) + 1,
                                  (long long)ceil(step * scale)};
}

static bool resample(struct view *view, struct gpu *gpu, struct image *image,
                     const struct framing *framing, bool has_alpha, struct plane *result,
                     struct error *error)
{
    struct area area = framing->area;
    double scale_x = (double)image->shape.width / framing->data_width;
    double scale_y = (double)image->shape.height / framing->data_height;
    bool shrinks = framing->step * fmax(scale_x, scale_y) > 1;
    int depth =
        choose_depth(framing->area_pixels, framing->step * scale_x, framing->step * scale_y);
    struct resample_args args = {
        .x = axis_of(area.left, framing->x, framing->step, ldexp(scale_x, -depth)),
        .y = axis_of(area.top, framing->y, framing->step, ldexp(scale_y, -depth)),
        .multiplies_by_alpha = has_alpha && depth == 0,
        .divides_by_alpha = has_alpha,
    };
    struct shape shape = {framing->width, framing->height, image->shape.channels,
                          image->shape.type};
    if (shrinks)
        shape.type = shape.type == SAMPLE_U8 ? SAMPLE_U16 : SAMPLE_F32;
    struct image *from = find_level(view, gpu, image, depth, has_alpha, error);
    if (!from || !image_reserve(gpu, &view->resampled, shape, error) ||
        !image_plane(from, ACCESS_READ, &args.from, error) ||
        !image_plane(view->resampled, ACCESS_WRITE, &args.to, error))
        return false;
    *result = args.to;
    return gpu_launch(gpu, shrinks ? &average_kernel : &nearest_kernel, &args,
                      area.right - area.left, area.bottom - area.top, error);
}

bool view_take(struct view *view, struct gpu *gpu, struct image *image,
               const struct framing *framing, bool has_alpha, struct sight *sight,
               struct error *error)
{
    *sight = (struct sight){0};
    if (framing->step != 1 || image->shape.width != framing->data_width ||
        image->shape.height != framing->data_height)
        return resample(view, gpu, image, framing, has_alpha, &sight->plane, error);
    sight->shift_x = (int)floor(framing->x + 0.5);
    sight->shift_y = (int)floor(framing->y + 0.5);
    return image_plane(image, ACCESS_READ, &sight->plane, error);
}
