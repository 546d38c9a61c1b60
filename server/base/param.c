/* A parameter's values: how they are read, checked and written. */
#include "base/param.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

static const struct {
    const char *name, *expected;
    int length;
} types[] = {
    [PARAM_FLOAT] = {"float", "a number", 1},
    [PARAM_INT] = {"int", "a whole number", 1},
    [PARAM_BOOL] = {"bool", "true or false", 1},
    [PARAM_ENUM] = {"enum", "one of", 1},
    [PARAM_EVENT] = {"event", "true or false", 1},
    [PARAM_VEC2] = {"vec2", "2 numbers", 2},
    [PARAM_VEC3] = {"vec3", "3 numbers", 3},
    [PARAM_COLOR] = {"color", "4 numbers", 4},
    [PARAM_TEXT] = {"text", "text of at most 255 bytes", 0},
};

bool value_equal(const struct value *a, const struct value *b)
{
    for (int i = 0; i < COUNT_OF(a->number); i++)
        if (a->number[i] != b->number[i])
            return false;
    return strcmp(a->text, b->text) == 0;
}

static bool has_limits(const struct param *param, int axis)
{
    return param->min[axis] != 0 || param->max[axis] != 0;
}

static double clamp(const struct param *param, int index, double number)
{
    int axis = param->type == PARAM_VEC2 ? index : 0;
    if (has_limits(param, axis))
        number = fmin(fmax(number, param->min[axis]), param->max[axis]);
    if (param->type != PARAM_INT)
        return number;
    return param->is_wide ? fmin(fmax(number, -0x1p53), 0x1p53)
                          : fmin(fmax(number, INT32_MIN), INT32_MAX);
}

static bool read_number(const struct param *param, const json_t *json, int index, double *number)
{
    double given = json_number_value(json);
    *number = clamp(param, index, given);
    return json_is_number(json) && (param->type != PARAM_INT || given == floor(given));
}

/* A program's options may have been numbers or truth values, which it then sets as such. */
static bool names_option(const json_t *json, const char *option)
{
    if (json_is_boolean(json))
        return strcasecmp(option, json_is_true(json) ? "true" : "false") == 0;
    if (json_is_string(json))
        return strcmp(option, json_string_value(json)) == 0;
    char *end;
    return json_is_number(json) && strtod(option, &end) == json_number_value(json) &&
           end != option && *end == '\0';
}

static bool read_option(const struct param *param, const json_t *json, double *number)
{
    for (int i = 0; param->options[i]; i++) {
        if (names_option(json, param->options[i])) {
            *number = i;
            return true;
        }
    }
    return false;
}

static bool read_value(const struct param *param, const json_t *json, struct value *value)
{
    int length = types[param->type].length;
    switch (param->type) {
    case PARAM_FLOAT:
    case PARAM_INT:
        return read_number(param, json, 0, value->number);
    case PARAM_BOOL:
    case PARAM_EVENT:
        value->number[0] = json_is_true(json);
        return json_is_boolean(json);
    case PARAM_ENUM:
        return read_option(param, json, value->number);
    case PARAM_TEXT:
        if (!json_is_string(json) || json_string_length(json) >= sizeof value->text)
            return false;
        strcpy(value->text, json_string_value(json));
        return true;
    default:
        for (int i = 0; i < length; i++)
            if (!read_number(param, json_array_get(json, i), i, &value->number[i]))
                return false;
        return json_array_size(json) == (size_t)length;
    }
}

static bool means_auto(const struct param *param, const char *text)
{
    return param->may_be_auto && text && strcmp(text, "auto") == 0;
}

bool param_read(const struct param *param, const json_t *json, struct value *value,
                struct error *error)
{
    struct value read = {.is_set = true};
    if (means_auto(param, json_string_value(json))) {
        *value = (struct value){0};
        return true;
    }
    if (param->long_default) {
        if (!json_is_string(json) || json_string_length(json) > PARAM_LONG_TEXT_BYTES)
            return FAIL(error, ERROR_BAD_PARAM, "%s must be text of at most %d bytes", param->name,
                        PARAM_LONG_TEXT_BYTES);
        *value = read;
        return true;
    }
    if (read_value(param, json, &read)) {
        if (param->check && !param->check(param, &read, error))
            return false;
        *value = read;
        return true;
    }
    error_set(error, ERROR_BAD_PARAM, "%s must be %s", param->name, types[param->type].expected);
    for (int i = 0; i < param_option_count(param); i++)
        error_set(error, ERROR_BAD_PARAM, "%s%s %s", error->message, i ? "," : "",
                  param->options[i]);
    return false;
}

static bool fit_option(const struct param *declared, const struct param *fitted, double *number)
{
    const char *name = declared->options[(int)*number];
    for (int i = 0; fitted->options[i]; i++) {
        if (strcmp(fitted->options[i], name) == 0) {
            *number = i;
            return true;
        }
    }
    return false;
}

struct value param_fit_value(const struct param *declared, const struct param *fitted,
                             const struct value *value)
{
    struct value fit = *value;
    struct error unsuited;
    if (!value->is_set || fitted->is_derived)
        return fitted->initial;
    if (fitted->type == PARAM_ENUM)
        return fit_option(declared, fitted, fit.number) ? fit : fitted->initial;
    for (int i = 0; i < types[fitted->type].length; i++)
        fit.number[i] = clamp(fitted, i, fit.number[i]);
    return !fitted->check || fitted->check(fitted, &fit, &unsuited) ? fit : fitted->initial;
}

/* Numbers in C's spelling, which allows ".5" where JSON does not. NULL for anything else. */
static json_t *parse_numbers(const char *text)
{
    json_t *numbers = json_array();
    for (char *end;; text = end + 1) {
        double number = strtod(text, &end);
        if (end == text || json_array_append_new(numbers, json_real(number)) != 0)
            break;
        if (*end == '\0')
            return numbers;
        if (*end != ',')
            break;
    }
    json_decref(numbers);
    return NULL;
}

static json_t *parse_switch(const char *text)
{
    static const char *const words[] = {"false", "true", "0", "1", "off", "on", "no", "yes"};
    for (int i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return json_boolean(i % 2);
    return json_null();
}

json_t *param_parse(const struct param *param, const char *text)
{
    if (param->type == PARAM_BOOL || param->type == PARAM_EVENT)
        return parse_switch(text);
    bool is_text =
        param->type == PARAM_ENUM || param->type == PARAM_TEXT || means_auto(param, text);
    json_t *json = is_text ? json_string(text) : parse_numbers(text);
    if (json_array_size(json) != 1)
        return json ? json : json_null();
    json_t *only = json_incref(json_array_get(json, 0));
    json_decref(json);
    return only;
}

/* Whole numbers are written without a fraction, for clients in typed languages. */
static json_t *write_number(double number)
{
    if (!isfinite(number))
        return json_null();
    bool is_whole = number == floor(number) && fabs(number) <= 0x1p53;
    return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *write_numbers(const double *numbers, int count)
{
    if (count == 1)
        return write_number(numbers[0]);
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, write_number(numbers[i]));
    return array;
}

json_t *param_write(const struct param *param, const struct value *value)
{
    if (param->may_be_auto && !value->is_set)
        return json_string("auto");
    switch (param->type) {
    case PARAM_BOOL:
    case PARAM_EVENT:
        return json_boolean(value->number[0] != 0);
    case PARAM_ENUM:
        return json_string(param->options[(int)value->number[0]]);
    case PARAM_TEXT:
        return json_string(param->long_default ? param->long_default : value->text);
    default:
        return write_numbers(value->number, types[param->type].length);
    }
}

static void describe_limit(json_t *description, const char *key, const double *limit, int axes)
{
    if (isfinite(limit[0]) && isfinite(limit[axes - 1]))
        json_object_set_new(description, key, write_numbers(limit, axes));
}

json_t *param_describe(const struct param *param)
{
    bool is_saved = !param->is_transient && !param->read_only && param->type != PARAM_EVENT;
    json_t *description = json_pack(
        "{ss ss ss so sb sb}", "name", param->name, "type", types[param->type].name, "label",
        param->label[0] ? param->label : param->name, "default",
        param_write(param, &param->initial), "read_only", param->read_only, "saved", is_saved);
    if (param->is_of_program)
        json_object_set_new(description, "of_program", json_true());
    int axes = param->type == PARAM_VEC2 ? 2 : 1;
    if (has_limits(param, 0) && has_limits(param, axes - 1)) {
        describe_limit(description, "min", param->min, axes);
        describe_limit(description, "max", param->max, axes);
    }
    if (param->type == PARAM_ENUM) {
        json_t *options = json_array();
        for (int i = 0; param->options[i]; i++)
            json_array_append_new(options, json_string(param->options[i]));
        json_object_set_new(description, "options", options);
    }
    return description;
}

static void declare_limit(double limit[2], const json_t *json, double none)
{
    for (int axis = 0; axis < 2; axis++) {
        const json_t *number = json_is_array(json) ? json_array_get(json, axis) : json;
        limit[axis] = json_is_number(number) ? json_number_value(number) : none;
    }
}

static bool declare_type(struct param *param, const char *name, struct error *error)
{
    for (param->type = 0; (int)param->type < COUNT_OF(types); param->type++)
        if (strcmp(types[param->type].name, name) == 0)
            return true;
    return FAIL(error, ERROR_BAD_PARAM, "%s has the unknown type \"%s\"", param->name, name);
}

bool param_list_declare(struct param_list *list, const json_t *description, struct error *error)
{
    const char *name, *type, *label = "";
    json_t *initial = NULL, *min = NULL, *max = NULL, *names = NULL;
    json_error_t why;
    if (json_unpack_ex((json_t *)description, &why, 0, "{ss ss s?s s?o s?o s?o s?o}", "name", &name,
                       "type", &type, "label", &label, "default", &initial, "min", &min, "max",
                       &max, "options", &names) != 0)
        return FAIL(error, ERROR_BAD_PARAM, "a parameter's description is malformed: %s", why.text);
    if (!name_is_valid(name))
        return FAIL(error, ERROR_BAD_PARAM, "\"%s\" is no name: use up to 64 of A-Z a-z 0-9 _ -",
                    name);

    const char **options = memory_zeroed(json_array_size(names) + 1, sizeof *options);
    for (size_t i = 0; i < json_array_size(names); i++)
        options[i] = json_string_value(json_array_get(names, i));
    struct param param = {.options = options, .is_of_program = true, .is_wide = true};
    text_print(param.name, sizeof param.name, "%s", name);
    text_print(param.label, sizeof param.label, "%s", label);
    declare_limit(param.min, min, -INFINITY);
    declare_limit(param.max, max, INFINITY);
    bool ok = declare_type(&param, type, error);
    if (param.type == PARAM_TEXT)
        param.long_default = json_is_string(initial) ? json_string_value(initial) : "";
    ok = ok && (!initial || param_read(&param, initial, &param.initial, error)) &&
         param_list_add(list, &param, 1, error);
    free(options);
    return ok;
}
