#include "view/display/framing.h"

#include <limits.h>

#include "base/memory.h"

/* A spacing past this ratio is more likely in two different units than meant. */
enum { MOST_ASPECT = 1000 };

double display_aspect(const struct image *data)
{
    const double *spacing = data->meaning.spacing;
    double aspect = spacing[0] > 0 && spacing[1] > 0 ? spacing[1] / spacing[0] : 1;
    return fmax(1.0 / MOST_ASPECT, fmin(aspect, MOST_ASPECT));
}

struct shape display_natural_size(const struct image *data)
{
    enum { LONGEST_STRETCHED_SIDE = 8192 };
    struct shape size = data->shape;
    double aspect = display_aspect(data);
    int longest = MAX(MAX(size.width, size.height), LONGEST_STRETCHED_SIDE);
    size.width = (int)lround(size.width * fmax(1 / aspect, 1));
    size.height = (int)lround(size.height * fmax(aspect, 1));
    return shape_fit(size, longest);
}

/* The pixels whose centres lie on the data, and at least one. */
static void cover(double start, double step, int data_size, int size, int *first, int *end)
{
    *first = (int)fmin(fmax(ceil(-start / step - 0.5), 0), size - 1);
    *end = (int)fmin(fmax(ceil((data_size - start) / step - 0.5), *first + 1), size);
}

static void keep_band(struct framing *framing, int first_row, int row_count)
{
    framing->height = row_count;
    framing->y += first_row * framing->step_y;
    framing->area.top = clamp_int(framing->area.top - first_row, 0, row_count);
    framing->area.bottom = clamp_int(framing->area.bottom - first_row, 0, row_count);
}

/* The natural size is rounded, and the data should fill it all the same. */
static void fit(struct framing *framing, const struct image *data)
{
    struct shape natural = display_natural_size(data);
    framing->step_x = (double)framing->data_width / framing->width;
    framing->step_y = (double)framing->data_height / framing->height;
    if (natural.width == framing->width && natural.height == framing->height)
        return;
    double aspect = display_aspect(data);
    framing->step_x = fmax(framing->step_x, framing->step_y * aspect);
    framing->step_y = framing->step_x / aspect;
}

struct framing framing_choose(const struct display_job *job)
{
    struct shape data = job->data->shape;
    const double *centre = job->values[DISPLAY_CENTER].number;
    struct framing framing = {job->width, job->height, data.width, data.height};
    fit(&framing, job->data);
    framing.step_x /= job->values[DISPLAY_ZOOM].number[0];
    framing.step_y /= job->values[DISPLAY_ZOOM].number[0];
    framing.x = centre[0] * data.width - framing.step_x * job->width / 2;
    framing.y = centre[1] * data.height - framing.step_y * job->height / 2;
    struct area *area = &framing.area;
    cover(framing.x, framing.step_x, data.width, job->width, &area->left, &area->right);
    cover(framing.y, framing.step_y, data.height, job->height, &area->top, &area->bottom);
    framing.area_pixels = (double)(area->right - area->left) * (area->bottom - area->top);
    if (job->row_count > 0)
        keep_band(&framing, job->first_row, job->row_count);
    return framing;
}

bool framing_is_plain(const struct framing *framing)
{
    return framing->width == framing->data_width && framing->height == framing->data_height &&
           framing->step_x == 1 && framing->step_y == 1 && framing->x == 0 && framing->y == 0;
}

/* `scale` leads from the data's pixels to those that are read. */
static struct resample_axis axis_of(int first, double start, double step, double scale)
{
    scale = ldexp(scale, POSITION_BITS);
    /* Rounding the step up keeps a centre that falls on a boundary from slipping back over it. */
    return (struct resample_axis){first, llround((start + first * step) * scale) + 1,
                                  (long long)ceil(step * scale)};
}

void framing_axes(const struct framing *framing, struct shape shape, int depth,
                  struct resample_axis *x, struct resample_axis *y)
{
    *x = axis_of(framing->area.left, framing->x, framing->step_x,
                 ldexp((double)shape.width / framing->data_width, -depth));
    *y = axis_of(framing->area.top, framing->y, framing->step_y,
                 ldexp((double)shape.height / framing->data_height, -depth));
}

/* A magnified pixel shows what is under its centre, and a shrunk one all that it covers. */
static int first_touching(double edge, double start, double step)
{
    double at = (edge - start) / step;
    return (int)fmax(0, fmin(step > 1 ? floor(at + 1e-6) : ceil(at - 0.5), INT_MAX));
}

struct corner framing_corner(const struct framing *framing, struct shape shape,
                             struct corner corner)
{
    if (corner.left >= shape.width)
        return (struct corner){INT_MAX, INT_MAX};
    return (struct corner){first_touching((double)corner.left * framing->data_width / shape.width,
                                          framing->x, framing->step_x),
                           first_touching((double)corner.top * framing->data_height / shape.height,
                                          framing->y, framing->step_y)};
}

int wipe_column(const struct display_job *job)
{
    return (int)lroundf(clamp_float(job->wipe, 0, 1) * (float)job->width);
}

bool display_shows_pinned(const struct display_job *job, int x)
{
    struct framing framing = framing_choose(job);
    return job->pinned && job->comparison == COMPARE_WIPE &&
           x + 0.5 < framing.x + framing.step_x * wipe_column(job);
}

void display_pinned_place(const struct display_job *job, int *x, int *y)
{
    struct shape data = job->data->shape, pinned = job->pinned->shape;
    *x = (int)((2LL * *x + 1) * pinned.width / (2LL * data.width));
    *y = (int)((2LL * *y + 1) * pinned.height / (2LL * data.height));
}
