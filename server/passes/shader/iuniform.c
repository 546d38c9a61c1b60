#include "passes/shader/iuniform.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "passes/header.h"

/* A vector that no parameter type holds gets a parameter for each component. */
static const struct uniform_type {
    const char *name, *glsl, *input_type;
    int length;
    const char *component; /* the GLSL type of one, if it is split */
} types[] = {
    {"float", "float", "float", 1},        {"int", "int", "int", 1},
    {"vec2", "vec2", "point2D", 2},        {"color3", "vec3", "color", 3},
    {"vec3", "vec3", "float", 3, "float"}, {"vec4", "vec4", "float", 4, "float"},
    {"ivec2", "ivec2", "int", 2, "int"},   {"ivec3", "ivec3", "int", 3, "int"},
    {"ivec4", "ivec4", "int", 4, "int"},
};

struct directive {
    const struct uniform_type *type;
    char name[NAME_SIZE];
    double initial[4], low[4], high[4]; /* NaN if not given */
};

static bool skip(const char **at, const char *text)
{
    *at += strspn(*at, " \t");
    bool is_there = text_starts_with(*at, text);
    *at += is_there ? strlen(text) : 0;
    return is_there;
}

static bool read_word(const char **at, char word[NAME_SIZE])
{
    int length = 0;
    sscanf(*at, " %64[A-Za-z0-9_]%n", word, &length);
    *at += length;
    return length > 0 && !isdigit((unsigned char)word[0]);
}

static bool read_number(const char **at, double *number)
{
    char *end;
    *number = strtod(*at, &end);
    bool ok = end > *at && isfinite(*number);
    *at = end + (ok && (*end == 'f' || *end == 'F'));
    return ok;
}

/* A number, or a constructor such as vec3(1, 0, 0). One number stands for all components. */
static bool read_value(const char **at, int length, double numbers[4])
{
    char constructor[NAME_SIZE];
    const char *after = *at;
    bool is_constructed = read_word(&after, constructor) && skip(&after, "(");
    *at = is_constructed ? after : *at;
    int count = 0;
    do {
        if (!read_number(at, &numbers[count++]))
            return false;
    } while (is_constructed && count < length && skip(at, ","));
    for (int i = count; i < length; i++)
        numbers[i] = numbers[0];
    return (count == 1 || count == length) && (!is_constructed || skip(at, ")"));
}

static bool read_directive(struct directive *directive, const char *at)
{
    char type[NAME_SIZE];
    if (!read_word(&at, type) || !read_word(&at, directive->name))
        return false;
    for (int i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i].name, type) == 0)
            directive->type = &types[i];
    if (!directive->type)
        return false;
    int length = directive->type->length;
    double step[4]; /* sliders here have none */
    if (skip(&at, "=") && !read_value(&at, length, directive->initial))
        return false;
    if (skip(&at, "in") &&
        !(skip(&at, "{") && read_value(&at, length, directive->low) && skip(&at, ",") &&
          read_value(&at, length, directive->high) && skip(&at, "}")))
        return false;
    if (skip(&at, "step") && !read_value(&at, length, step))
        return false;
    skip(&at, ";");
    return !at[strspn(at, " \t")];
}

static json_t *write_numbers(const double *numbers, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count && !isnan(numbers[i]); i++)
        json_array_append_new(list, json_real(numbers[i]));
    return list;
}

/* A file that is included twice declares its parameters once. */
static bool add_param(struct pass *pass, const struct directive *directive, const char *name,
                      int first, int count, struct error *error)
{
    json_t *input = json_pack("{ss ss so so so}", "NAME", name, "TYPE", directive->type->input_type,
                              "DEFAULT", write_numbers(directive->initial + first, count), "MIN",
                              write_numbers(directive->low + first, count), "MAX",
                              write_numbers(directive->high + first, count));
    bool ok = param_list_find(&pass->params, name) >= 0 || header_add_input(pass, input, error);
    json_decref(input);
    return ok;
}

static bool declare_components(struct pass *pass, const struct directive *directive, FILE *out,
                               struct error *error)
{
    const struct uniform_type *type = directive->type;
    char names[4][NAME_SIZE + 2];
    for (int i = 0; i < type->length; i++) {
        text_print(names[i], sizeof names[i], "%s_%c", directive->name, "xyzw"[i]);
        fprintf(out, "uniform %s %s; ", type->component, names[i]);
        if (!add_param(pass, directive, names[i], i, 1, error))
            return false;
    }
    fprintf(out, "%s %s = %s(", type->glsl, directive->name, type->glsl);
    for (int i = 0; i < type->length; i++)
        fprintf(out, "%s%s", names[i], i + 1 < type->length ? ", " : ");");
    return true;
}

bool iuniform_declare(struct pass *pass, const char *text, FILE *out, struct error *error)
{
    struct directive directive = {0};
    for (int i = 0; i < 4; i++)
        directive.initial[i] = directive.low[i] = directive.high[i] = NAN;
    if (!read_directive(&directive, text))
        return FAIL(error, ERROR_COMPILE,
                    "expected #iUniform TYPE NAME = VALUE in { LOW, HIGH }, with plain numbers and "
                    "the TYPE float, int, color3, vec2 to vec4 or ivec2 to ivec4");
    if (directive.type->component)
        return declare_components(pass, &directive, out, error);
    fprintf(out, "uniform %s %s;", directive.type->glsl, directive.name);
    return add_param(pass, &directive, directive.name, 0, directive.type->length, error);
}
