/* A stream's first values, from the command line and from saved files. */
#include "stream/controls.h"

static json_t *parse_value(const struct controls *controls, const char *name, const json_t *value)
{
    int index = param_list_find(&controls->params, name);
    struct param of_layer, *param = index < 0 ? &of_layer : &controls->params.items[index];
    return json_is_string(value) &&
                   (index >= 0 || layer_controls_knows(&controls->layers, name, &of_layer))
               ? param_parse(param, json_string_value(value))
               : json_deep_copy(value);
}

/* A file of which nothing fits was meant for another stream. */
static bool check_files(json_t *fitting_by_file, struct error *error)
{
    const char *file;
    json_t *fits;
    json_object_foreach (fitting_by_file, file, fits)
        if (!json_is_true(fits))
            return FAIL(error, ERROR_BAD_PARAM, "%s names no parameter of this stream", file);
    return true;
}

bool controls_assign(struct controls *controls, const json_t *assignments, json_t *notices,
                     struct error *error)
{
    json_t *values = json_object(), *fitting_by_file = json_object(), *assignment;
    size_t i;
    json_array_foreach (assignments, i, assignment) {
        const char *name = json_string_value(json_array_get(assignment, 0));
        const char *file = json_string_value(json_array_get(assignment, 2));
        json_t *value = parse_value(controls, name, json_array_get(assignment, 1));
        struct error unfit;
        bool is_skipped = file && !controls_accepts(controls, name, value, &unfit);
        if (is_skipped) {
            error_prefix(&unfit, "part of %s was skipped", file);
            json_array_append_new(notices, json_string(unfit.message));
        } else {
            json_object_set(values, name, value);
        }
        if (file && !json_is_true(json_object_get(fitting_by_file, file)))
            json_object_set_new_nocheck(fitting_by_file, file, json_boolean(!is_skipped));
        json_decref(value);
    }
    uint32_t revision = controls->revision;
    json_t *answer = check_files(fitting_by_file, error)
                         ? controls_set(controls, (struct update){values}, error)
                         : NULL;
    bool ok = answer;
    controls->revision = revision; /* first values are no update */
    json_decref(answer);
    json_decref(fitting_by_file);
    json_decref(values);
    return ok;
}
