/* The parameters that say which frame is on show. A viewer sets them to ask for a frame, and from
 * then on they report on it: history.back grows as new frames arrive. */
#include <string.h>

#include "stream/controls.h"

static bool has_any(const json_t *values, const char *first, const char *second)
{
    return json_object_get(values, first) || json_object_get(values, second);
}

static bool needs_present(const struct controls *controls, const char *name, const json_t *value)
{
    int index = param_list_find(&controls->params, name), own = index - controls->first_own;
    if (index < 0 || (controls->params.items[index].type == PARAM_EVENT && !json_is_true(value)))
        return false;
    return index < controls->fixed_params || own == OWN_TIME || own == OWN_FRAME ||
           own == OWN_RESTART || own == OWN_STEP;
}

void controls_add_history_effects(const struct controls *controls, json_t *given, json_t *values)
{
    if (!controls->holds_frame || has_any(given, "history.back", "history.step"))
        return;
    const char *name;
    json_t *value;
    json_object_foreach (given, name, value)
        if (needs_present(controls, name, value))
            json_object_set_new(values, "history.back", json_integer(0));
}

void controls_note_seek(struct controls *controls, const json_t *values)
{
    controls->sets_time |= json_object_get(values, "time.now") != NULL;
    controls->sets_index |= json_object_get(values, "time.frame") != NULL;
    if (!has_any(values, "history.back", "history.step"))
        return;
    bool by_step = json_object_get(values, "history.step");
    double target = controls_own(controls, by_step ? OWN_STORED_STEP : OWN_BACK)->number[0];
    controls->seek = (struct seek){by_step ? SEEK_STEP : SEEK_BACK, (int64_t)target};
    controls->holds_frame = controls_looks_back(controls);
}

bool controls_looks_back(const struct controls *controls)
{
    return controls->seek.kind == SEEK_STEP || controls->seek.target > 0;
}

bool controls_stays_back(const struct controls *controls)
{
    return controls_own(controls, OWN_PREVIOUS)->number[0] > 0 ||
           (controls->holds_frame && controls_own(controls, OWN_NEXT)->number[0] == 0);
}

static void set_found(struct controls *controls, enum own_param param, double number)
{
    controls->values[controls->first_own + param].found =
        (struct value){.number = {number}, .is_set = true};
}

/* A value that was set since the frame began must not be hidden by the one that it found. */
bool controls_follow_position(struct controls *controls, const struct position *position)
{
    controls->fixed_params = position->fixed_params;
    if (controls->seek.kind == SEEK_NONE) {
        controls->holds_frame = position->is_held;
        set_found(controls, OWN_BACK, (double)position->back);
        set_found(controls, OWN_STORED_STEP, (double)position->stamp.step);
    }
    if (controls->sets_time || controls->sets_index)
        return false;
    set_found(controls, OWN_TIME, position->clock.time);
    set_found(controls, OWN_FRAME, position->clock.index);
    if (!controls_is_paused(controls))
        return false;
    bool has_new_time = controls_keep_found(controls, OWN_TIME);
    return controls_keep_found(controls, OWN_FRAME) || has_new_time;
}

static json_t *add_news(struct controls *controls, enum own_param param, json_t *news)
{
    int index = controls->first_own + (int)param;
    struct control_value *value = &controls->values[index];
    const struct param *declared = &controls->params.items[index];
    if (declared->is_hidden || !value->found.is_set || value_equal(&value->found, &value->told))
        return news;
    value->told = value->found;
    news = news ? news : json_object();
    json_object_set_new(news, declared->name, param_write(declared, &value->found));
    return news;
}

json_t *controls_take_position(struct controls *controls, bool tells_step)
{
    json_t *news = add_news(controls, OWN_BACK, NULL);
    return tells_step ? add_news(controls, OWN_STORED_STEP, news) : news;
}
