#include "view/display.h"

#include "base/memory.h"
#include "view/display/state.h"

struct display *display_create(struct gpu *gpu)
{
    struct display *display = NEW(struct display);
    display->gpu = gpu;
    return display;
}

/* Frees what one side has kept for any further layers. */
static void use_layers(struct display *display, enum side side, int count)
{
    for (int i = count; i < display->layers_in_use[side]; i++) {
        converter_release(&display->layers[i].converters[side], display->gpu);
        scaler_release(&display->layers[i].scalers[side]);
    }
    display->layers_in_use[side] = count;
}

void display_park(struct display *display)
{
    use_layers(display, SIDE_DATA, 0);
    use_layers(display, SIDE_PINNED, 0);
    image_free(&display->picture);
    gpu_buffer_free(display->gpu, &display->colours);
    class_finder_release(&display->data_classes, display->gpu);
    class_finder_release(&display->mask_classes, display->gpu);
    display->has_histogram = false;
}

void display_destroy(struct display *display)
{
    if (!display)
        return;
    display_park(display);
    for (int i = 0; i < COMPOSITE_MAX_CHANNELS; i++)
        survey_release(&display->layers[i].survey, display->gpu);
    json_decref(display->class_names);
    free(display);
}

bool display_inherit(struct display *display, const struct display *other, struct error *error)
{
    for (int i = 0; i < COMPOSITE_MAX_CHANNELS; i++)
        if (!survey_inherit(&display->layers[i].survey, display->gpu, &other->layers[i].survey,
                            error))
            return false;
    return true;
}

/* Labels are painted straight from the data, and have no range. */
static int count_ranged_layers(const struct look *look)
{
    return look->mode == MODE_LABELS ? 0 : look->layer_count;
}

static bool open_sources(struct painting *painting, struct error *error)
{
    struct display *display = painting->display;
    const struct look *look = &painting->look;
    for (int i = 0; i < count_ranged_layers(look); i++)
        if (!source_of_data(&display->layers[i].converters[SIDE_DATA], display->gpu, painting->job,
                            look, &look->layers[i], &painting->sources[i], error))
            return false;
    return true;
}

static bool count_values(const struct painting *painting, struct error *error)
{
    struct display *display = painting->display;
    const struct look *look = &painting->look;
    for (int i = 0; i < count_ranged_layers(look); i++)
        if (!survey_histogram(&display->layers[i].survey, display->gpu, &painting->sources[i],
                              &look->layers[i], error))
            return false;
    const struct display_job *job = painting->job;
    return (look->mode != MODE_LABELS ||
            class_finder_submit(&display->data_classes, display->gpu, job->data,
                                look->layers[0].subject.first_channel, error)) &&
           (!job->mask.labels ||
            class_finder_submit(&display->mask_classes, display->gpu, job->mask.labels, 0, error));
}

static bool is_picture_already(const struct painting *painting)
{
    const struct display_job *job = painting->job;
    const struct image *data = job->data;
    return data->shape.channels == 4 && data->shape.type == SAMPLE_U8 &&
           !data->meaning.has_missing && data->meaning.tiles.count == 0 &&
           (!job->pinned || job->comparison == COMPARE_OFF) && !painting_has_mask(painting) &&
           painting->look.transparency == ALPHA_IGNORED && look_is_plain(&painting->look) &&
           framing_is_plain(&painting->framing);
}

static void remember(struct display *display, const struct painting *painting)
{
    const struct image *data = painting->job->data;
    display->has_look = true;
    display->has_histogram = painting->job->wants_histogram;
    display->look = painting->look;
    display->meaning = data->meaning;
    display->has_mask = painting->job->mask.labels;
    json_decref(display->class_names);
    display->class_names = json_incref((json_t *)painting->job->mask.names);
    display->aspect = display_aspect(data);
}

bool display_submit(struct display *display, const struct display_job *job,
                    struct display_result *result, struct error *error)
{
    display->has_look = display->has_histogram = false;
    struct painting painting = {display, job, look_choose(job), framing_choose(job)};
    int layers = count_ranged_layers(&painting.look);
    use_layers(display, SIDE_DATA, layers);
    use_layers(display, SIDE_PINNED, job->pinned && job->comparison == COMPARE_WIPE ? layers : 0);
    bool paints = !is_picture_already(&painting);
    if (((paints || job->wants_histogram) && !open_sources(&painting, error)) ||
        (paints && !painting_paint(&painting, error)) ||
        (job->wants_histogram && !count_values(&painting, error)))
        return false;
    const struct framing *framing = &painting.framing;
    *result = (struct display_result){
        .picture = paints ? display->picture : job->data,
        .shown = {(float)framing->x, (float)framing->y, (float)(framing->step_x * framing->width),
                  (float)(framing->step_y * framing->height)},
    };
    remember(display, &painting);
    return true;
}
