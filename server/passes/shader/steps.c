#include "passes/shader/steps.h"

#include <math.h>
#include <muParserDLL.h>
#include <string.h>

#include "base/memory.h"
#include "passes/header.h"

enum { FIRST_PARAM_VARIABLE = 2 };

/* muParser copies an error, which quotes the expression, into a fixed buffer with no check. */
enum { LONGEST_SIZE = 512 };

static void define_variable(muParserHandle_t parser, const char *name, double *variable)
{
    char *spelled = text_format("$%s", name);
    mupDefineVar(parser, spelled, variable);
    free(spelled);
}

static muParserHandle_t create_parser(const struct steps *steps, const struct param_list *params)
{
    muParserHandle_t parser = mupCreate(muBASETYPE_FLOAT);
    mupDefineNameChars(parser, "$_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    mupDefineFun1(parser, "floor", floor, true);
    mupDefineFun1(parser, "ceil", ceil, true);
    mupDefineFun1(parser, "round", round, true);
    mupDefineFun2(parser, "pow", pow, true);
    mupDefineFun2(parser, "mod", fmod, true);
    for (int i = 0; i < params->count; i++)
        define_variable(parser, params->items[i].name, &steps->variables[FIRST_PARAM_VARIABLE + i]);
    define_variable(parser, "WIDTH", &steps->variables[0]);
    define_variable(parser, "HEIGHT", &steps->variables[1]);
    return parser;
}

static bool read_side(struct steps *steps, void **side, const json_t *json,
                      const struct param_list *params, struct error *error)
{
    if (!json || *side)
        return true;
    if (json_string_length(json) > LONGEST_SIZE)
        return FAIL(error, ERROR_COMPILE, "a size in PASSES has over %d characters", LONGEST_SIZE);
    char *text = json_is_number(json)
                     ? text_format("%f", json_number_value(json))
                     : text_format("%s", json_is_string(json) ? json_string_value(json) : "");
    *side = create_parser(steps, params);
    mupSetExpr(*side, text);
    mupEval(*side);
    bool is_valid = !mupError(*side);
    if (!is_valid)
        error_set(error, ERROR_COMPILE, "the size \"%s\" in PASSES makes no sense: %s", text,
                  mupGetErrorMsg(*side));
    free(text);
    return is_valid;
}

/* Several steps may name one target. Each adds to what is known of it. */
static struct target *read_target(struct steps *steps, const char *name, const json_t *json,
                                  const struct param_list *params, struct error *error)
{
    struct target *target = steps->targets, *end = target + steps->target_count;
    while (target < end && strcmp(target->name, name) != 0)
        target++;
    if (!header_name_is_valid(name)) {
        error_set(error, ERROR_COMPILE, "the TARGET \"%s\" is not a variable's name", name);
        return NULL;
    }
    if (target == steps->targets + MAX_TARGETS) {
        error_set(error, ERROR_COMPILE, "PASSES may have at most %d targets", MAX_TARGETS);
        return NULL;
    }
    steps->target_count += target == end;
    text_print(target->name, sizeof target->name, "%s", name);
    target->is_persistent |= header_flag(json, "PERSISTENT") || header_flag(json, "persistent");
    target->is_float |= header_flag(json, "FLOAT") || header_flag(json, "float");
    return read_side(steps, &target->sides[0], json_object_get(json, "WIDTH"), params, error) &&
                   read_side(steps, &target->sides[1], json_object_get(json, "HEIGHT"), params,
                             error)
               ? target
               : NULL;
}

static bool read_persistent(struct steps *steps, const char *name, const json_t *json,
                            const struct param_list *params, struct error *error)
{
    struct target *target = read_target(steps, name ? name : "", json, params, error);
    if (target)
        target->is_persistent = true;
    return target;
}

/* Version 1 lists them apart: as names, or as an object that also has their sizes. */
static bool read_persistent_buffers(struct steps *steps, json_t *buffers,
                                    const struct param_list *params, struct error *error)
{
    const json_t *json;
    const char *name;
    size_t index;
    json_array_foreach (buffers, index, json)
        if (!read_persistent(steps, json_string_value(json), NULL, params, error))
            return false;
    json_object_foreach (buffers, name, json)
        if (!read_persistent(steps, name, json, params, error))
            return false;
    return true;
}

bool steps_read(struct steps *steps, const json_t *header, const struct param_list *params,
                struct error *error)
{
    const json_t *passes = json_object_get(header, "PASSES"), *json;
    if ((passes && !json_is_array(passes)) || json_array_size(passes) > MAX_STEPS)
        return FAIL(error, ERROR_COMPILE, "PASSES must be a list of at most %d", MAX_STEPS);
    steps->count = MAX((int)json_array_size(passes), 1);
    steps->variables = memory_zeroed(FIRST_PARAM_VARIABLE + params->count, sizeof(double));
    size_t index;
    json_array_foreach (passes, index, json) {
        const char *name = header_text(json, "TARGET");
        if (*name && !(steps->sequence[index] = read_target(steps, name, json, params, error)))
            return false;
    }
    return read_persistent_buffers(steps, json_object_get(header, "PERSISTENT_BUFFERS"), params,
                                   error);
}

bool steps_persist(const struct steps *steps)
{
    for (int i = 0; i < steps->target_count; i++)
        if (steps->targets[i].is_persistent)
            return true;
    return false;
}

void steps_start_frame(struct steps *steps, const struct pass_run *run, const double *numbers,
                       int count)
{
    steps->variables[0] = run->shape.width;
    steps->variables[1] = run->shape.height;
    memcpy(steps->variables + FIRST_PARAM_VARIABLE, numbers, count * sizeof *numbers);
    for (struct target *target = steps->targets; target < steps->targets + steps->target_count;
         target++) {
        if (!target->is_persistent || run->moment->index == 0)
            target->kept = NULL;
        else if (run->moment->is_advancing)
            target->kept = target->latest;
        target->latest = target->kept;
    }
}

static int evaluate_side(void *side, int otherwise)
{
    return side ? (int)fmin(fmax(mupEval(side), 1), SHAPE_MAX_SIDE + 1) : otherwise;
}

/* In 8 bits, what a persistent target gains or loses in a frame would be rounded each time. */
struct shape target_shape(const struct target *target, struct shape output)
{
    bool accumulates = target->is_persistent && output.type == SAMPLE_U8;
    return (struct shape){
        .width = evaluate_side(target->sides[0], output.width),
        .height = evaluate_side(target->sides[1], output.height),
        .channels = 4,
        .type = target->is_float ? SAMPLE_F32
                : accumulates    ? SAMPLE_U16
                                 : output.type,
    };
}

struct image *target_reserve(struct target *target, const struct pass_run *run, struct error *error)
{
    struct image **slot = target->images;
    while (*slot && (*slot == target->latest || *slot == target->kept))
        slot++;
    if (image_reserve(run->gpu, slot, target_shape(target, run->shape), error))
        return *slot;
    error_prefix(error, "the target \"%s\"", target->name);
    return NULL;
}

void steps_release(struct steps *steps)
{
    for (struct target *target = steps->targets; target < steps->targets + steps->target_count;
         target++) {
        for (int i = 0; i < COUNT_OF(target->sides); i++)
            if (target->sides[i])
                mupRelease(target->sides[i]);
        for (int i = 0; i < COUNT_OF(target->images); i++)
            image_free(&target->images[i]);
    }
    free(steps->variables);
}
