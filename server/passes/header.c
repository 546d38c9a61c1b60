#include "passes/header.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

#define SPACE " \t\r\n"

static const struct {
    const char *name;
    enum param_type type;
} input_types[] = {
    {"float", PARAM_FLOAT}, {"long", PARAM_INT},     {"int", PARAM_INT},     {"bool", PARAM_BOOL},
    {"event", PARAM_EVENT}, {"point2D", PARAM_VEC2}, {"color", PARAM_COLOR},
};

const char *header_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Real headers give numbers as booleans and as text too. */
static double number_or(const json_t *json, double otherwise)
{
    if (json_is_number(json))
        return json_number_value(json);
    if (json_is_boolean(json))
        return json_is_true(json);
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "yes") == 0)
        return 1;
    char *end;
    double number = strtod(text, &end);
    return end > text && isfinite(number) ? number : otherwise;
}

bool header_flag(const json_t *object, const char *key)
{
    return number_or(json_object_get(object, key), 0) != 0;
}

bool header_name_is_valid(const char *name)
{
    return name_is_valid(name) && !strchr(name, '-') && !isdigit((unsigned char)*name);
}

/* One number stands for all components. */
static double component_or(const json_t *input, const char *key, int index, double otherwise)
{
    const json_t *json = json_object_get(input, key);
    return number_or(json_is_array(json) ? json_array_get(json, index) : json, otherwise);
}

static void read_axis(struct param *param, const json_t *input, int axis)
{
    double a = component_or(input, "MIN", axis, -INFINITY);
    double b = component_or(input, "MAX", axis, INFINITY);
    double low = fmin(a, b), high = fmax(a, b);
    double unsaid = param->type == PARAM_FLOAT && isfinite(high - low) ? (low + high) / 2 : 0;
    double initial = component_or(input, "DEFAULT", axis, unsaid);
    if (low != 0 || high != 0)
        initial = fmin(fmax(initial, low), high);
    param->min[axis] = low;
    param->max[axis] = high;
    param->initial.number[axis] = param->type == PARAM_INT ? round(initial) : initial;
}

static void read_numbers(struct param *param, const json_t *input)
{
    if (param->type == PARAM_BOOL) {
        param->initial.number[0] = header_flag(input, "DEFAULT");
    } else if (param->type == PARAM_COLOR) {
        for (int i = 0; i < 4; i++)
            param->initial.number[i] = component_or(input, "DEFAULT", i, 1);
    } else if (param->type != PARAM_EVENT) {
        for (int axis = 0; axis < (param->type == PARAM_VEC2 ? 2 : 1); axis++)
            read_axis(param, input, axis);
    }
}

static int option_count(const json_t *input)
{
    size_t values = json_array_size(json_object_get(input, "VALUES"));
    return (int)(values ? values : json_array_size(json_object_get(input, "LABELS")));
}

static int option_number(const json_t *input, int index)
{
    double number = number_or(json_array_get(json_object_get(input, "VALUES"), index), index);
    return (int)fmin(fmax(number, INT32_MIN), INT32_MAX);
}

/* An option is sent by its name, so no two may share one. */
static char *option_name(const json_t *input, char *const *earlier, int index)
{
    const json_t *label = json_array_get(json_object_get(input, "LABELS"), index);
    int number = option_number(input, index);
    if (json_string_length(label) == 0)
        return text_format("%.10g", number_or(label, number));
    for (int i = 0; i < index; i++)
        if (strcmp(earlier[i], json_string_value(label)) == 0)
            return text_format("%s (%d)", earlier[i], number);
    return text_format("%s", json_string_value(label));
}

static bool add_enum(struct pass *pass, struct param param, const json_t *input,
                     struct error *error)
{
    int count = option_count(input);
    if (count > PARAM_LIST_MAX)
        return FAIL(error, ERROR_LIMIT, "\"%s\" has more than %d options", param.name,
                    PARAM_LIST_MAX);
    char **options = memory_zeroed(count + 1, sizeof *options);
    for (int i = 0; i < count; i++) {
        options[i] = option_name(input, options, i);
        if (option_number(input, i) == component_or(input, "DEFAULT", 0, NAN) ||
            strcmp(options[i], header_text(input, "DEFAULT")) == 0)
            param.initial.number[0] = i;
    }
    param.type = PARAM_ENUM;
    param.options = (const char *const *)options;
    bool ok = param_list_add(&pass->params, &param, 1, error);
    for (int i = 0; i < count; i++)
        free(options[i]);
    free(options);
    return ok;
}

static bool add_param(struct pass *pass, const json_t *input, enum param_type type,
                      struct error *error)
{
    struct param param = {.type = type};
    text_print(param.name, sizeof param.name, "%s", header_text(input, "NAME"));
    text_print(param.label, sizeof param.label, "%s", header_text(input, "LABEL"));
    if (type == PARAM_INT && option_count(input) > 0)
        return add_enum(pass, param, input, error);
    read_numbers(&param, input);
    return param_list_add(&pass->params, &param, 1, error);
}

static bool add_image(struct pass *pass, const char *name, struct error *error)
{
    if (!pass_add_input(pass, name, error))
        return false;
    if (strcmp(name, "inputImage") == 0) {
        memmove(pass->inputs[1], pass->inputs[0], (pass->input_count - 1) * sizeof pass->inputs[0]);
        text_print(pass->inputs[0], NAME_SIZE, "%s", name);
    }
    return true;
}

bool header_add_input(struct pass *pass, const json_t *input, struct error *error)
{
    const char *name = header_text(input, "NAME"), *type = header_text(input, "TYPE");
    if (!header_name_is_valid(name))
        return FAIL(error, ERROR_COMPILE,
                    "an input's NAME must be a variable's name of up to 64 characters, not \"%s\"",
                    name);
    if (strcasecmp(type, "image") == 0)
        return add_image(pass, name, error);
    if (strcasecmp(type, "audio") == 0 || strcasecmp(type, "audioFFT") == 0)
        return true;
    for (int i = 0; i < COUNT_OF(input_types); i++)
        if (strcasecmp(type, input_types[i].name) == 0)
            return add_param(pass, input, input_types[i].type, error);
    return FAIL(error, ERROR_COMPILE,
                "input \"%s\" has the TYPE \"%s\": use float, long, bool, event, point2D, color "
                "or image",
                name, type);
}

/* On failure, `*culprit` is a word to look for in the header's text. */
static bool declare(struct pass *pass, const json_t *header, const char **culprit,
                    struct error *error)
{
    const json_t *inputs = json_object_get(header, "INPUTS"), *input;
    *culprit = "INPUTS";
    if (inputs && !json_is_array(inputs))
        return FAIL(error, ERROR_COMPILE, "INPUTS must be a list");
    size_t index;
    json_array_foreach (inputs, index, input) {
        *culprit = header_text(input, "NAME");
        if (!header_add_input(pass, input, error))
            return false;
    }
    *culprit = "FORMAT";
    return !json_object_get(header, "FORMAT") ||
           shape_parse_format(&pass->format, header_text(header, "FORMAT"), error);
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, SPACE);
}

/* The opening brace, or NULL. Other comments may come first, as a licence does, but then no code.
 */
static const char *find_header(const char *code)
{
    bool has_code = false;
    for (const char *at = skip_space(code); at && *at;) {
        if (text_starts_with(at, "/*")) {
            const char *inside = skip_space(at + 2), *end = strstr(inside, "*/");
            if (*inside == '{' && end && memchr(inside, ':', end - inside))
                return inside;
            at = end && !has_code ? skip_space(end + 2) : NULL;
        } else if (text_starts_with(at, "//") || text_starts_with(at, "#version")) {
            at = skip_space(at + strcspn(at, "\n"));
        } else {
            has_code = true;
            at++;
        }
    }
    return NULL;
}

/* Other ISF hosts let pass a comma before a closing bracket, and line breaks and tabs in text. */
static void forgive(char *json)
{
    bool is_in_text = false;
    for (char *at = json; *at; at++) {
        if (*at == '"')
            is_in_text = !is_in_text;
        else if (*at == '\\' && at[1])
            at++;
        else if (is_in_text ? (unsigned char)*at < ' '
                            : *at == ',' && strspn(skip_space(at + 1), "]}"))
            *at = ' ';
    }
}

static int line_at(const char *code, const char *place)
{
    int line = 1;
    for (const char *at = code; at < place; at++)
        line += *at == '\n';
    return line;
}

int header_line_of(const char *code, const char *key)
{
    const char *start = find_header(code);
    if (!start)
        return 1;
    char *quoted = text_format("\"%s\"", key);
    const char *place = strstr(start, quoted);
    free(quoted);
    return line_at(code, place ? place : start);
}

json_t *header_read(struct pass *pass, const char *path, const char *code, struct error *error)
{
    const char *start = find_header(code), *culprit;
    if (!start)
        return json_object();
    char *text = text_format("%.*s", (int)(strstr(start, "*/") - start), start);
    forgive(text);
    json_error_t fault;
    json_t *header = json_loads(text, JSON_DISABLE_EOF_CHECK, &fault);
    free(text);
    if (!header) {
        error_set(error, ERROR_COMPILE, "%s:%d: the header is not valid JSON: %s", path,
                  line_at(code, start + fault.position), fault.text);
        return NULL;
    }
    if (declare(pass, header, &culprit, error))
        return header;
    error_prefix(error, "%s:%d", path, header_line_of(code, culprit));
    error->code = ERROR_COMPILE;
    json_decref(header);
    return NULL;
}

int header_enum_number(const json_t *header, const char *name, int index)
{
    const json_t *input;
    size_t i;
    json_array_foreach (json_object_get(header, "INPUTS"), i, input)
        if (strcmp(header_text(input, "NAME"), name) == 0)
            return option_number(input, index);
    return index;
}
