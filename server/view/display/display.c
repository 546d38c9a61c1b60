#include "view/display.h"

#include "base/memory.h"
#include "view/display/survey.h"
#include "view/display/view.h"

struct display {
    struct gpu *gpu;
    struct survey survey;
    struct view data_view, pinned_view;
    struct image *difference, *picture;
    struct gpu_buffer colours;
    enum colormap colormap; /* the one in `colours` */
    /* Of the last job that was queued whole. */
    struct look look;
    uint64_t data_version;
    bool has_look, has_histogram;
};

struct display *display_create(struct gpu *gpu)
{
    struct display *display = NEW(struct display);
    display->gpu = gpu;
    return display;
}

void display_park(struct display *display)
{
    view_release(&display->data_view);
    view_release(&display->pinned_view);
    image_free(&display->difference);
    image_free(&display->picture);
    gpu_buffer_free(display->gpu, &display->colours);
}

void display_destroy(struct display *display)
{
    if (!display)
        return;
    display_park(display);
    survey_release(&display->survey, display->gpu);
    free(display);
}

static bool load_colormap(struct display *display, enum colormap colormap, struct error *error)
{
    if (display->colours.data && display->colormap == colormap)
        return true;
    unsigned colours[COLORMAP_SIZE];
    for (int i = 0; i < COLORMAP_SIZE; i++)
        colours[i] = colormap_at(colormap, (double)i / (COLORMAP_SIZE - 1));
    display->colormap = colormap;
    return gpu_buffer_reserve(display->gpu, &display->colours, sizeof colours, ON_DEVICE, error) &&
           gpu_buffer_write(display->gpu, &display->colours, colours, sizeof colours, error);
}

/* Replaces the first sight with its difference from the second. */
static bool subtract(struct display *display, const struct framing *framing, struct sight sights[2],
                     bool keeps_sign, struct error *error)
{
    struct difference_args args = {
        .from = {sights[0].plane, sights[1].plane},
        .shift_x = {sights[0].shift_x, sights[1].shift_x},
        .shift_y = {sights[0].shift_y, sights[1].shift_y},
        .keeps_sign = keeps_sign,
    };
    struct shape shape = {framing->width, framing->height, args.from[0].shape.channels, SAMPLE_F32};
    if (!image_reserve(display->gpu, &display->difference, shape, error) ||
        !image_plane(display->difference, ACCESS_WRITE, &args.to, error))
        return false;
    sights[0] = (struct sight){.plane = args.to};
    return gpu_launch(display->gpu, &difference_kernel, &args, shape.width, shape.height, error);
}

static bool paint_columns(struct display *display, struct paint_args args,
                          const struct sight *sight, int end_column, struct error *error)
{
    args.from = sight->plane;
    args.shift_x = sight->shift_x;
    args.shift_y = sight->shift_y;
    args.end_column = end_column;
    args.keeps_bytes &=
        !args.has_alpha && args.from.shape.type == SAMPLE_U8 && args.from.shape.channels >= 3;
    return end_column == 0 || gpu_launch(display->gpu, &paint_kernel, &args, end_column,
                                         args.picture.shape.height, error);
}

static bool prepare_painting(struct display *display, const struct display_job *job,
                             const struct look *look, struct paint_args *args, struct error *error)
{
    *args = (struct paint_args){
        .first_row = job->first_row,
        .reading = look->reading,
        .limits.given = look_to_interval(look, look_known_range(look)),
        .is_difference = look->is_difference,
        .is_vector = look->is_vector,
        .has_alpha = look->has_alpha,
        .keeps_bytes = look_is_plain(look),
        .gain = look->gain,
        .power = look->power,
    };
    if (!load_colormap(display, look->colormap, error))
        return false;
    args->colormap = display->colours.data;
    struct shape shape = {job->width, job->row_count ? job->row_count : job->height, 4, SAMPLE_U8};
    if (!image_reserve(display->gpu, &display->picture, shape, error) ||
        !image_plane(display->picture, ACCESS_WRITE, &args->picture, error))
        return false;
    display->picture->meaning = (struct meaning){.is_colour = true, .is_opaque = true};
    return !look_needs_survey(look) ||
           survey_range(&display->survey, display->gpu, job->data, look, &args->limits, error);
}

/* The first of the picture's columns that does not show the pinned frame. */
static int wipe_column(const struct display_job *job)
{
    return (int)lroundf(clamp_float(job->wipe, 0, 1) * (float)job->width);
}

static bool paint(struct display *display, const struct display_job *job, const struct look *look,
                  const struct framing *framing, struct image *pinned, struct error *error)
{
    struct paint_args args;
    struct sight sights[2];
    if (!prepare_painting(display, job, look, &args, error) ||
        !view_take(&display->data_view, display->gpu, job->data, framing, look->has_alpha,
                   &sights[0], error))
        return false;
    args.data = framing->area;
    if (!pinned)
        return paint_columns(display, args, &sights[0], job->width, error);

    bool has_alpha = look->has_alpha && pinned->shape.channels == 4 && !pinned->meaning.is_opaque;
    if (!view_take(&display->pinned_view, display->gpu, pinned, framing, has_alpha, &sights[1],
                   error))
        return false;
    if (look->is_difference)
        return subtract(display, framing, sights, look->is_vector, error) &&
               paint_columns(display, args, &sights[0], job->width, error);
    if (!paint_columns(display, args, &sights[0], job->width, error))
        return false;
    args.has_alpha = has_alpha;
    return paint_columns(display, args, &sights[1], wipe_column(job), error);
}

bool display_submit(struct display *display, const struct display_job *job,
                    struct display_result *result, struct error *error)
{
    display->has_look = display->has_histogram = false;
    struct look look = look_choose(job);
    struct framing framing = framing_choose(job);
    struct image *pinned = job->comparison == COMPARE_OFF ? NULL : job->pinned;
    if (!pinned) {
        view_release(&display->pinned_view);
        image_free(&display->difference);
    }
    bool is_picture_already = job->data->shape.channels == 4 &&
                              job->data->shape.type == SAMPLE_U8 && !pinned &&
                              look_is_plain(&look) && framing_is_plain(&framing);
    if (!is_picture_already && !paint(display, job, &look, &framing, pinned, error))
        return false;
    if (job->wants_histogram &&
        !survey_histogram(&display->survey, display->gpu, job->data, &look, error))
        return false;
    *result = (struct display_result){
        .picture = is_picture_already ? job->data : display->picture,
        .shown = {(float)framing.x, (float)framing.y, (float)(framing.step * job->width),
                  (float)(framing.step * job->height)},
    };
    display->look = look;
    display->data_version = job->data->version;
    display->has_look = true;
    display->has_histogram = job->wants_histogram;
    return true;
}

static struct interval interval_in_use(const struct display *display)
{
    const struct look *look = &display->look;
    return look->is_automatic ? survey_read_range(&display->survey, look)
                              : look_to_interval(look, look->by_hand);
}

void display_range(const struct display *display, double range[2])
{
    const struct look *look = &display->look;
    if (look_needs_survey(look))
        look_from_interval(look, interval_in_use(display), range);
    else
        memcpy(range, look_known_range(look), 2 * sizeof *range);
}

void display_report(const struct display *display, json_t *stats)
{
    if (display->has_look)
        json_object_set_new(stats, "display",
                            look_describe(&display->look, interval_in_use(display)));
    if (display->has_histogram)
        json_object_set_new(stats, "histogram",
                            survey_read_histogram(&display->survey, &display->look));
}

bool display_shows(const struct display *display, const struct display_job *job)
{
    return display->has_look && display->data_version == job->data->version;
}

void display_freeze_range(const struct display *display, struct value *values)
{
    if (values[DISPLAY_AUTO].number[0] && look_needs_survey(&display->look)) {
        display_range(display, values[DISPLAY_RANGE].number);
        values[DISPLAY_AUTO].number[0] = false;
    }
}

bool display_shows_pinned(const struct display_job *job, int x)
{
    struct framing framing = framing_choose(job);
    return job->pinned && job->comparison == COMPARE_WIPE &&
           x + 0.5 < framing.x + framing.step * wipe_column(job);
}

void display_pinned_place(const struct display_job *job, int *x, int *y)
{
    struct shape data = job->data->shape, pinned = job->pinned->shape;
    *x = (int)((2LL * *x + 1) * pinned.width / (2 * data.width));
    *y = (int)((2LL * *y + 1) * pinned.height / (2 * data.height));
}
