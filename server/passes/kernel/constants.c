#include "passes/kernel/constants.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "passes/header.h"

static const struct {
    const char *type, *name;
    unsigned uses;
} builtins[BUILTIN_COUNT] = {
    [BUILTIN_TIME] = {"float", "TIME", USES_TIME},
    [BUILTIN_TIMEDELTA] = {"float", "TIMEDELTA", USES_TIME},
    [BUILTIN_FRAMEINDEX] = {"int", "FRAMEINDEX", USES_TIME},
    [BUILTIN_RENDERSIZE] = {"float2", "RENDERSIZE", 0},
    [BUILTIN_POINTER] = {"float2", "POINTER", USES_POINTER},
    [BUILTIN_PRESSED] = {"bool", "PRESSED", USES_POINTER},
};

static const char *const param_types[] = {
    [PARAM_FLOAT] = "float",  [PARAM_INT] = "int",    [PARAM_BOOL] = "bool",
    [PARAM_ENUM] = "int",     [PARAM_EVENT] = "bool", [PARAM_VEC2] = "float2",
    [PARAM_COLOR] = "float4",
};

/* Names of one letter are left alone: the library has none, and vectors have an x and a y. */
static void declare_name(FILE *to, const char *name, const char *member, int index)
{
    if (name[1])
        fprintf(to, "#undef %1$s\n#define %1$s " UNIFORM_PREFIX "%1$s\n", name);
    fprintf(to, "static constexpr const auto &%s = farglass_uniforms.%s_%d;\n", name, member,
            index);
}

void constants_declare(const struct pass *pass, FILE *to)
{
    const struct param_list *params = &pass->params;
    fputs("struct farglass_block {\n", to);
    for (int i = 0; i < PASS_MAX_INPUTS; i++)
        fprintf(to, "farglass::image farglass_input_%d;\n", i);
    for (int i = 0; i < BUILTIN_COUNT; i++)
        fprintf(to, "alignas(16) %s farglass_builtin_%d;\n", builtins[i].type, i);
    for (int i = 0; i < params->count; i++)
        fprintf(to, "alignas(16) %s farglass_param_%d;\n", param_types[params->items[i].type], i);
    fputs("};\nextern \"C\" { FARGLASS_EXPORTED __constant__ farglass_block farglass_uniforms; }\n",
          to);

    for (int i = 0; i < pass->input_count; i++)
        declare_name(to, pass->inputs[i], "farglass_input", i);
    for (int i = 0; i < BUILTIN_COUNT; i++)
        declare_name(to, builtins[i].name, "farglass_builtin", i);
    for (int i = 0; i < params->count; i++)
        declare_name(to, params->items[i].name, "farglass_param", i);
}

unsigned constants_uses(const struct listing *code)
{
    unsigned uses = 0;
    for (int i = 0; i < BUILTIN_COUNT; i++)
        if (listing_mentions(code, builtins[i].name))
            uses |= builtins[i].uses;
    return uses;
}

void constants_set_builtins(struct constants *constants, const struct moment *moment,
                            struct shape size)
{
    union uniform *to = constants->builtins;
    to[BUILTIN_TIME].real[0] = (float)moment->time;
    to[BUILTIN_TIMEDELTA].real[0] = (float)moment->delta;
    to[BUILTIN_FRAMEINDEX].integer = moment->index;
    to[BUILTIN_RENDERSIZE] = (union uniform){.real = {(float)size.width, (float)size.height}};
    to[BUILTIN_POINTER] = (union uniform){.real = {moment->pointer[0], moment->pointer[1]}};
    to[BUILTIN_PRESSED].flag = moment->is_pressed;
}

static union uniform param_uniform(const struct param *param, const double *number,
                                   const json_t *header)
{
    switch (param->type) {
    case PARAM_INT:
        return (union uniform){.integer = (int)fmin(fmax(number[0], INT_MIN), INT_MAX)};
    case PARAM_ENUM:
        return (union uniform){.integer = header_enum_number(header, param->name, (int)number[0])};
    case PARAM_BOOL:
    case PARAM_EVENT:
        return (union uniform){.flag = number[0] != 0};
    default:
        return (union uniform){.real = {number[0], number[1], number[2], number[3]}};
    }
}

size_t constants_set_params(struct constants *constants, const struct param *params,
                            const struct value *values, int count, const json_t *header)
{
    for (int i = 0; i < count; i++)
        constants->params[i] = param_uniform(&params[i], values[i].number, header);
    return offsetof(struct constants, params) + count * sizeof(union uniform);
}
