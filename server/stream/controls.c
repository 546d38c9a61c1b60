/* How a stream's values are read, by viewers and by frames. */
#include "stream/controls.h"

#include "base/memory.h"

const struct value *controls_own(const struct controls *controls, enum own_param param)
{
    return &controls->values[controls->first_own + param].set;
}

static double number_of(const struct controls *controls, enum own_param param)
{
    return controls_own(controls, param)->number[0];
}

static bool is_own(const struct controls *controls, int index, enum own_param param)
{
    return index == controls->first_own + (int)param;
}

static bool is_view_chosen(const struct controls *controls)
{
    return controls->fixed_width > 0 || controls->held_size_count > 0 ||
           json_object_get(controls->set_by[SET_BY_USER], "view.size") ||
           json_object_get(controls->set_by[SET_BY_PROGRAM], "view.size");
}

/* Until it is chosen, view.size only reports the picture's size, and passes see its default. */
const double *controls_view_size(const struct controls *controls)
{
    int held = controls->held_size_count;
    return held > 0 ? controls->held_sizes[held - 1].size
                    : controls_own(controls, OWN_SIZE)->number;
}

struct value controls_shown(const struct controls *controls, int index)
{
    const struct control_value *value = &controls->values[index];
    if (is_own(controls, index, OWN_SIZE) && is_view_chosen(controls))
        return (struct value){
            .number = {controls_view_size(controls)[0], controls_view_size(controls)[1]}};
    if (value->found.is_set)
        return value->found;
    if (index >= controls->fitted.count)
        return value->set;
    return param_fit_value(&controls->params.items[index], &controls->fitted.items[index],
                           &value->set);
}

json_t *controls_write(const struct controls *controls, int index)
{
    struct param param = controls_offer(controls, index);
    for (int setter = 0; param.long_default && setter < SETTER_COUNT; setter++) {
        json_t *text = json_object_get(controls->set_by[setter], param.name);
        if (json_is_string(text))
            return json_copy(text);
    }
    struct value value = controls_shown(controls, index);
    return param_write(&param, &value);
}

static json_t *gather_named(const struct controls *controls)
{
    return layer_controls_gather(&controls->layers, controls->set_by, SETTER_COUNT,
                                 &controls->params);
}

/* Clients may read time.paused of any stream, whether or not there is anything to pause. */
json_t *controls_values(const struct controls *controls)
{
    json_t *values = json_object();
    for (int i = 0; i < controls->params.count; i++)
        if (!controls_offer(controls, i).is_hidden || is_own(controls, i, OWN_PAUSED))
            json_object_set_new(values, controls->params.items[i].name,
                                controls_write(controls, i));
    json_t *named = gather_named(controls);
    layer_controls_write(&controls->layers, named, values);
    json_decref(named);
    return values;
}

static void add_if_hidden(const struct controls *controls, const struct param *param,
                          json_t *values)
{
    for (int setter = 0; param->is_hidden && !param->is_transient && setter < SETTER_COUNT;
         setter++) {
        const json_t *value = json_object_get(controls->set_by[setter], param->name);
        if (value)
            json_object_set_new(values, param->name, json_deep_copy(value));
    }
}

json_t *controls_hidden_values(const struct controls *controls)
{
    json_t *values = json_object();
    for (int i = 0; i < controls->fitted.count; i++)
        add_if_hidden(controls, &controls->fitted.items[i], values);
    for (int i = 0; i < controls->layers.listed.count; i++)
        add_if_hidden(controls, &controls->layers.listed.items[i], values);
    return values;
}

/* Values that move with every frame are not worth a message each. */
static bool is_at_rest(const struct controls *controls, int index)
{
    if (is_own(controls, index, OWN_TIME) || is_own(controls, index, OWN_FRAME))
        return controls_is_paused(controls);
    if (is_own(controls, index, OWN_DRAG))
        return !controls->input.moment.is_pressed;
    return !controls->values[index].found.is_set &&
           controls->params.items[index].type != PARAM_EVENT;
}

json_t *controls_take_news(struct controls *controls)
{
    json_t *news = NULL;
    for (int i = 0; i < controls->params.count; i++) {
        struct value value = controls_shown(controls, i);
        if (value_equal(&value, &controls->values[i].told) || !is_at_rest(controls, i))
            continue;
        struct param param = controls_offer(controls, i);
        controls->values[i].told = value;
        if (param.is_hidden)
            continue;
        news = news ? news : json_object();
        json_object_set_new(news, param.name, param_write(&param, &value));
    }
    return news;
}

void controls_note_told(struct controls *controls)
{
    for (int i = 0; i < controls->params.count; i++)
        controls->values[i].told = controls_shown(controls, i);
}

bool controls_is_paused(const struct controls *controls)
{
    return number_of(controls, OWN_PAUSED);
}

static void renew_value(const struct controls *controls, struct settings *settings, int index,
                        bool is_new_list)
{
    const struct value *set = &controls->values[index].set;
    struct value *value = &settings->values[index];
    bool fires = set->number[0] > 0 && controls->params.items[index].type == PARAM_EVENT;
    if (!is_new_list && !fires && value->is_set == set->is_set && value_equal(value, set))
        return;
    *value = *set;
    if (fires)
        value->number[0] = 1;
    settings->changed_in[index] = controls->version;
    if (index >= controls->first_own)
        settings->common_version = controls->version;
    else if (index >= controls->first_display)
        settings->display_version = controls->version;
}

static void renew_values(const struct controls *controls, struct settings *settings)
{
    int count = controls->params.count;
    bool is_new_list = settings->version < controls->list_version;
    settings->values = memory_resize(settings->values, count, sizeof *settings->values);
    settings->changed_in = memory_resize(settings->changed_in, count, sizeof *settings->changed_in);
    for (int i = 0; i < count; i++)
        renew_value(controls, settings, i, is_new_list);
}

static void renew_named(const struct controls *controls, struct settings *settings)
{
    json_t *named = gather_named(controls);
    bool is_same = json_equal(named, settings->named);
    json_decref(is_same ? named : settings->named);
    if (is_same)
        return;
    settings->named = named;
    settings->common_version = controls->version;
}

void controls_read(const struct controls *controls, struct settings *settings)
{
    if (settings->version != controls->version) {
        renew_values(controls, settings);
        renew_named(controls, settings);
    }
    *settings = (struct settings){
        .revision = controls->revision,
        .values = settings->values,
        .display = settings->values + controls->first_display,
        .named = settings->named,
        .version = controls->version,
        .changed_in = settings->changed_in,
        .display_version = settings->display_version,
        .common_version = settings->common_version,
        .view_width = (int)controls_view_size(controls)[0],
        .view_height = (int)controls_view_size(controls)[1],
        .view_is_chosen = is_view_chosen(controls),
        .is_paused = controls_is_paused(controls),
        .restarts = number_of(controls, OWN_RESTART),
        .steps = number_of(controls, OWN_STEP),
        .sets_time = controls->sets_time,
        .sets_index = controls->sets_index,
        .speed = number_of(controls, OWN_SPEED),
        .time = number_of(controls, OWN_TIME),
        .index = (int)number_of(controls, OWN_FRAME),
        .seek = {controls->seek.kind, controls->seek.target,
                 (number_of(controls, OWN_NEXT) > 0) - (number_of(controls, OWN_PREVIOUS) > 0)},
        .pins = number_of(controls, OWN_PIN),
        .unpins = number_of(controls, OWN_UNPIN),
        .comparison = (enum comparison)number_of(controls, OWN_COMPARE),
        .wipe = (float)number_of(controls, OWN_WIPE),
        .input = controls->input,
    };
}

bool controls_take(struct controls *controls, struct settings *settings)
{
    int owed = controls->frames_owed;
    controls_read(controls, settings);
    /* A frame's revision promises every update up to it, and so every event. */
    if (owed > 1)
        settings->revision = controls->taken_revision + 1;
    controls->taken_revision = settings->revision;
    controls->frames_owed = MAX(owed - 1, 0);
    controls->version += owed > 0;
    for (int i = 0; owed > 0 && i < controls->params.count; i++)
        if (controls->params.items[i].type == PARAM_EVENT)
            controls->values[i].set.number[0] -= settings->values[i].number[0];
    controls->sets_time = controls->sets_index = controls->has_new_range = false;
    controls->seek = (struct seek){0};
    return input_end_frame(&controls->input) || owed > 0;
}

static struct value *found(struct controls *controls, enum own_param param)
{
    return &controls->values[controls->first_own + param].found;
}

bool controls_keep_found(struct controls *controls, enum own_param param)
{
    int index = controls->first_own + (int)param;
    const char *name = controls->params.items[index].name;
    json_t *json = param_write(&controls->params.items[index], &controls->values[index].found);
    bool is_new = !json_equal(json, json_object_get(controls->set_by[SET_BY_USER], name));
    json_object_set_new(controls->set_by[SET_BY_USER], name, json);
    return is_new;
}

static bool follow_drag(struct controls *controls, struct shape data)
{
    struct value drag = {.is_set = true};
    if (!input_measure_drag(&controls->input, data, drag.number))
        return false;
    *found(controls, OWN_DRAG) = drag;
    return !controls->input.moment.is_pressed && controls_keep_found(controls, OWN_DRAG);
}

static void follow_ranges(struct controls *controls, const struct display *display)
{
    struct control_value *values = controls->values + controls->first_display;
    for (int i = 0; i < DISPLAY_PARAM_COUNT; i++) {
        double range[2];
        if (display_found_range(display, i, range))
            values[i].found = (struct value){.number = {range[0], range[1]}, .is_set = true};
        else if (values[i].found.is_set && !values[i + 1].set.number[0])
            values[i].found.is_set = false; /* a scene has turned automatic ranging off */
    }
}

bool controls_follow(struct controls *controls, const struct findings *findings)
{
    if (findings->display) {
        /* A range that was set since the frame began must not be hidden by the one that it found.
         */
        if (!controls->has_new_range)
            follow_ranges(controls, findings->display);
        *found(controls, OWN_SIZE) = (struct value){
            .number = {findings->picture.width, findings->picture.height}, .is_set = true};
    }
    return follow_drag(controls, findings->data);
}
