#include "passes/shader/uniforms.h"

#include <epoxy/gl.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "passes/header.h"

enum { SHADERTOY_CHANNELS = 4, MAX_NUMBERS = 3 * SHADERTOY_CHANNELS, START_OF_2000 = 946684800 };

enum source {
    FROM_SIZE,
    FROM_STEP,
    FROM_TIME,
    FROM_DELTA,
    FROM_RATE,
    FROM_FRAME,
    FROM_ISF_DATE,
    FROM_SHADERTOY_DATE,
    FROM_MOUSE,
    FROM_POINTER,
    FROM_POINTER_SHARE,
    FROM_SAMPLE_RATE,
    FROM_CHANNEL_SIZES,
    FROM_ZERO,
    /* These have an index. */
    FROM_PARAM,
    FROM_CHANNEL_RECT,
    FROM_CHANNEL_SIZE,
};

struct uniform {
    enum source source;
    int index;
    GLint location, length;
    GLenum type;
};

/* Those without a type are the habits of other shader tools, for code that declares them. */
static const struct {
    const char *name, *type;
    enum source source;
    unsigned uses;
} built_ins[] = {
    {"RENDERSIZE", "vec2", FROM_SIZE, 0},
    {"PASSINDEX", "int", FROM_STEP, 0},
    {"TIME", "float", FROM_TIME, USES_TIME},
    {"TIMEDELTA", "float", FROM_DELTA, USES_TIME},
    {"FRAMEINDEX", "int", FROM_FRAME, USES_TIME},
    {"DATE", "vec4", FROM_ISF_DATE, USES_TIME},
    {"iResolution", "vec3", FROM_SIZE, 0},
    {"iTime", "float", FROM_TIME, USES_TIME},
    {"iGlobalTime", "float", FROM_TIME, USES_TIME},
    {"iTimeDelta", "float", FROM_DELTA, USES_TIME},
    {"iFrameRate", "float", FROM_RATE, USES_TIME},
    {"iFrame", "int", FROM_FRAME, USES_TIME},
    {"iDate", "vec4", FROM_SHADERTOY_DATE, USES_TIME},
    {"iMouse", "vec4", FROM_MOUSE, USES_POINTER},
    {"iSampleRate", "float", FROM_SAMPLE_RATE, 0},
    {"iChannelTime", "float[4]", FROM_TIME, USES_TIME},
    {"iChannelResolution", "vec3[4]", FROM_CHANNEL_SIZES, 0},
    {"fg_size", NULL, FROM_SIZE, 0},
    {"resolution", NULL, FROM_SIZE, 0},
    {"u_resolution", NULL, FROM_SIZE, 0},
    {"time", NULL, FROM_TIME, USES_TIME},
    {"u_time", NULL, FROM_TIME, USES_TIME},
    {"mouse", NULL, FROM_POINTER_SHARE, USES_POINTER},
    {"u_mouse", NULL, FROM_POINTER, USES_POINTER},
};

/* ISF's _NAME_imgRect and its kin. */
static const struct {
    const char *suffix, *type;
    enum source source;
} channel_facts[] = {
    {"imgRect", "vec4", FROM_CHANNEL_RECT},
    {"imgSize", "vec2", FROM_CHANNEL_SIZE},
    {"flip", "bool", FROM_ZERO},
};

static const char *const param_types[] = {
    [PARAM_FLOAT] = "float", [PARAM_INT] = "int",   [PARAM_BOOL] = "bool",  [PARAM_ENUM] = "int",
    [PARAM_EVENT] = "bool",  [PARAM_VEC2] = "vec2", [PARAM_COLOR] = "vec4",
};

static void declare(const struct dialect *code, const char *type, const char *name, FILE *out)
{
    char *spelled = text_format("%s%s", dialect_prefix(name), name);
    if (tokens_find(&code->tokens, spelled) &&
        !declarations_lookup(&code->declarations, AS_GLOBAL, spelled))
        fprintf(out, "uniform %s %s;\n", type, spelled);
    free(spelled);
}

static char *fact_name(const struct channel *channel, int fact)
{
    return text_format("_%s_%s", channel->name, channel_facts[fact].suffix);
}

void uniforms_declare(const struct scope *scope, const struct dialect *code, FILE *out)
{
    const struct param_list *params = &scope->pass->params;
    for (int i = 0; i < params->count; i++)
        declare(code, param_types[params->items[i].type], params->items[i].name, out);
    for (int i = 0; i < COUNT_OF(built_ins); i++)
        if (built_ins[i].type && param_list_find(params, built_ins[i].name) < 0)
            declare(code, built_ins[i].type, built_ins[i].name, out);
    for (int i = 0; i < scope->channels->count; i++) {
        const struct channel *channel = &scope->channels->items[i];
        declare(code, pattern_sampler_type(channel->stand_in), channel->name, out);
        for (int fact = 0; fact < COUNT_OF(channel_facts); fact++) {
            char *name = fact_name(channel, fact);
            declare(code, channel_facts[fact].type, name, out);
            free(name);
        }
    }
}

static bool identify_fact(struct uniform *uniform, const struct channels *channels,
                          const char *name)
{
    bool is_found = false;
    for (int i = 0; i < channels->count && !is_found; i++) {
        for (int fact = 0; fact < COUNT_OF(channel_facts) && !is_found; fact++) {
            char *candidate = fact_name(&channels->items[i], fact);
            is_found = strcmp(candidate, name) == 0;
            free(candidate);
            uniform->source = channel_facts[fact].source;
            uniform->index = i;
        }
    }
    return is_found;
}

static bool identify(struct uniform *uniform, const struct scope *scope, const char *name)
{
    uniform->source = FROM_PARAM;
    uniform->index = param_list_find(&scope->pass->params, name);
    if (uniform->index >= 0)
        return true;
    for (int i = 0; i < COUNT_OF(built_ins); i++) {
        if (strcmp(built_ins[i].name, name) == 0) {
            uniform->source = built_ins[i].source;
            scope->pass->uses |= built_ins[i].uses;
            return true;
        }
    }
    return identify_fact(uniform, scope->channels, name);
}

void uniforms_find(struct uniforms *uniforms, const struct scope *scope, unsigned program)
{
    GLint active = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &active);
    uniforms->items = memory_zeroed(active + 1, sizeof *uniforms->items);
    for (int i = 0; i < active; i++) {
        struct uniform *uniform = &uniforms->items[uniforms->count];
        char spelled[256] = "";
        glGetActiveUniform(program, i, sizeof spelled, NULL, &uniform->length, &uniform->type,
                           spelled);
        uniform->location = glGetUniformLocation(program, spelled);
        *strchrnul(spelled, '[') = '\0';
        const char *name = dialect_original(spelled);
        int unit = channels_find(scope->channels, name);
        if (unit >= 0) {
            struct channel *channel = &scope->channels->items[unit];
            glProgramUniform1i(program, uniform->location, unit);
            channel->is_sampled = true;
            scope->pass->uses |= channel->stand_in == PATTERN_KEYBOARD ? USES_KEYS : 0;
        } else if (identify(uniform, scope, name)) {
            uniforms->count++;
        } else if (strcmp(name, "fg_target") != 0) {
            pass_add_notice(scope->pass,
                            "nothing sets the uniform \"%s\": list it in the header's INPUTS",
                            name);
        }
    }
}

double uniforms_param_number(const struct scope *scope, const struct value *values, int index)
{
    const struct param *param = &scope->pass->params.items[index];
    double number = values[index].number[0];
    return param->type == PARAM_ENUM ? header_enum_number(scope->header, param->name, (int)number)
                                     : number;
}

/* Year, month from 0, day, and seconds since midnight. */
static void read_date(const struct uniforms *uniforms, const struct moment *moment, double *numbers)
{
    double now = uniforms->has_fixed_date ? START_OF_2000 + fmin(fmax(moment->time, -1e9), 1e9)
                                          : (double)clock_wall() / SECOND;
    time_t whole = (time_t)floor(now);
    struct tm date = {0};
    (uniforms->has_fixed_date ? gmtime_r : localtime_r)(&whole, &date);
    numbers[0] = 1900 + date.tm_year;
    numbers[1] = date.tm_mon;
    numbers[2] = date.tm_mday;
    numbers[3] = date.tm_hour * 3600 + date.tm_min * 60 + date.tm_sec + (now - floor(now));
}

/* Shadertoy's: in whole pixels from the bottom left, xy is the end of the last drag and zw its
 * start. z is positive while the button is down, and w only in the frame of the press. */
static void read_mouse(const struct pass_run *run, double *numbers)
{
    const struct moment *moment = run->moment;
    if (!moment->has_pressed)
        return;
    const float *start = moment->drag_start, *end = moment->drag_end;
    double height = run->shape.height;
    numbers[0] = floorf(end[0]);
    numbers[1] = floor(height - end[1]);
    numbers[2] = copysign(floorf(start[0]), moment->is_pressed ? 1 : -1);
    numbers[3] = copysign(floor(height - start[1]), moment->was_just_pressed ? 1 : -1);
}

static void read_channel_sizes(const struct channels *channels, double *numbers)
{
    for (int i = 0; i < SHADERTOY_CHANNELS; i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "iChannel%d", i);
        int unit = channels_find(channels, name);
        for (int axis = 0; unit >= 0 && axis < 3; axis++)
            numbers[3 * i + axis] = channels->items[unit].size[axis];
    }
}

static void set_pair(double *numbers, double x, double y)
{
    numbers[0] = x;
    numbers[1] = y;
}

static void read_numbers(struct uniforms *uniforms, const struct scope *scope,
                         const struct uniform *uniform, const struct drawing *drawing,
                         double numbers[MAX_NUMBERS])
{
    const struct pass_run *run = drawing->run;
    const struct moment *moment = run->moment;
    double width = run->shape.width, height = run->shape.height;
    // clang-format off
    switch (uniform->source) {
    case FROM_SIZE:
        set_pair(numbers, drawing->shape.width, drawing->shape.height);
        numbers[2] = 1;
        break;
    case FROM_STEP: numbers[0] = drawing->step; break;
    case FROM_TIME:
        for (int i = 0; i < SHADERTOY_CHANNELS; i++)
            numbers[i] = moment->time;
        break;
    case FROM_DELTA: numbers[0] = moment->delta; break;
    case FROM_RATE: numbers[0] = moment->delta > 0 ? 1 / moment->delta : 60; break;
    case FROM_FRAME: numbers[0] = moment->index; break;
    case FROM_ISF_DATE:
    case FROM_SHADERTOY_DATE:
        read_date(uniforms, moment, numbers);
        numbers[1] += uniform->source == FROM_ISF_DATE;
        break;
    case FROM_MOUSE: read_mouse(run, numbers); break;
    case FROM_POINTER: set_pair(numbers, moment->pointer[0], height - moment->pointer[1]); break;
    case FROM_POINTER_SHARE:
        set_pair(numbers, moment->pointer[0] / width, 1 - moment->pointer[1] / height);
        break;
    case FROM_SAMPLE_RATE: numbers[0] = 44100; break;
    case FROM_CHANNEL_SIZES: read_channel_sizes(scope->channels, numbers); break;
    case FROM_ZERO: break;
    case FROM_PARAM:
        memcpy(numbers, run->values[uniform->index].number, sizeof run->values->number);
        numbers[0] = uniforms_param_number(scope, run->values, uniform->index);
        break;
    case FROM_CHANNEL_RECT:
    case FROM_CHANNEL_SIZE: {
        const int *size = scope->channels->items[uniform->index].size;
        set_pair(numbers + (uniform->source == FROM_CHANNEL_RECT ? 2 : 0), size[0], size[1]);
    }
    }
    // clang-format on
}

/* Code that declares a uniform itself may give it another type, such as `vec2 iResolution`. */
static void send(GLuint program, const struct uniform *uniform, const double numbers[MAX_NUMBERS])
{
    float floats[4 * SHADERTOY_CHANNELS] = {0};
    GLint ints[MAX_NUMBERS];
    for (int i = 0; i < MAX_NUMBERS; i++) {
        floats[i] = (float)numbers[i];
        ints[i] = (GLint)fmin(fmax(numbers[i], INT32_MIN), INT32_MAX);
    }
    GLint at = uniform->location, length = MIN(uniform->length, SHADERTOY_CHANNELS);
    // clang-format off
    switch (uniform->type) {
    case GL_BOOL:
    case GL_FLOAT: glProgramUniform1fv(program, at, length, floats); break;
    case GL_FLOAT_VEC2: glProgramUniform2fv(program, at, length, floats); break;
    case GL_FLOAT_VEC3: glProgramUniform3fv(program, at, length, floats); break;
    case GL_FLOAT_VEC4: glProgramUniform4fv(program, at, length, floats); break;
    case GL_INT: glProgramUniform1iv(program, at, length, ints); break;
    case GL_INT_VEC2: glProgramUniform2iv(program, at, length, ints); break;
    case GL_UNSIGNED_INT: glProgramUniform1ui(program, at, (GLuint)ints[0]); break;
    default: break;
    }
    // clang-format on
}

void uniforms_set(struct uniforms *uniforms, const struct scope *scope, unsigned program,
                  const struct drawing *drawing)
{
    for (int i = 0; i < uniforms->count; i++) {
        double numbers[MAX_NUMBERS] = {0};
        read_numbers(uniforms, scope, &uniforms->items[i], drawing, numbers);
        send(program, &uniforms->items[i], numbers);
    }
}

void uniforms_release(struct uniforms *uniforms)
{
    free(uniforms->items);
}
