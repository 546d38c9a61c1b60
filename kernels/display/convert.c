#include "kernels/display/convert.h"

#include "kernels/team.h"

#define DOUBLE_INFINITY ((double)FLOAT_INFINITY)

/* A span of one channel. A number is high + low, so that 64-bit integers stay exact. */
struct numbers {
    double high[SPAN], low[SPAN], imaginary[SPAN];
};

INLINE void load_as(struct numbers *to, const struct raster *from, const int *columns, int y,
                    int channel, enum element element)
{
    for (int i = 0; i < SPAN; i++) {
        const unsigned char *at = raster_address(from, columns[i], y, channel);
        if (element == ELEMENT_I64 || element == ELEMENT_U64) {
            unsigned long long bits = element_bits(at, 8, false);
            to->high[i] = element_decode(bits & ~0xffffffffull, element);
            to->low[i] = (unsigned)bits;
        } else {
            to->high[i] = element_value(at, element, false);
        }
        if (element_is_complex(element))
            to->imaginary[i] = element_value(at + element_bytes(element) / 2, element, false);
    }
}

INLINE int stretched(int at, int size, int other_size)
{
    return size == other_size ? at : (int)((2LL * at + 1) * other_size / (2 * size));
}

/* A single channel stands for all, and others that the raster lacks are zeros. */
INLINE void load(struct numbers *to, const struct raster *from, const struct raster *grid, int x,
                 int y, int channel)
{
    int columns[SPAN];
    for (int i = 0; i < SPAN; i++) {
        columns[i] = clamp_int(x + i, 0, grid->width - 1);
        to->high[i] = to->low[i] = to->imaginary[i] = 0;
    }
    if (from->width != grid->width)
        for (int i = 0; i < SPAN; i++)
            columns[i] = stretched(columns[i], grid->width, from->width);
    y = stretched(y, grid->height, from->height);
    channel = from->channels == 1 ? 0 : channel;
    if (channel >= from->channels)
        return;
    if (from->element == ELEMENT_F64)
        load_as(to, from, columns, y, channel, ELEMENT_F64);
    else if (from->element == ELEMENT_F32)
        load_as(to, from, columns, y, channel, ELEMENT_F32);
    else if (from->element == ELEMENT_U8)
        load_as(to, from, columns, y, channel, ELEMENT_U8);
    else if (from->element == ELEMENT_U16)
        load_as(to, from, columns, y, channel, ELEMENT_U16);
    else
        load_as(to, from, columns, y, channel, from->element);
}

INLINE void load_operand(struct numbers *to, bool *lacks, const struct operand *operand,
                         const struct raster *grid, int x, int y, int channel)
{
    load(to, &operand->raster, grid, x, y, channel);
    if (operand->has_missing)
        for (int i = 0; i < SPAN; i++)
            lacks[i] |= operand_lacks(operand, to->high[i] + to->low[i]);
}

INLINE double part_of(double real, double imaginary, enum complex_part part)
{
    return part == PART_MAGNITUDE ? hypot(real, imaginary)
           : part == PART_PHASE   ? (double)atan2f((float)(imaginary / hypot(real, imaginary)),
                                                   (float)(real / hypot(real, imaginary)))
           : part == PART_REAL    ? real
                                  : imaginary;
}

INLINE void take_part(struct numbers *numbers, enum complex_part part)
{
    for (int i = 0; i < SPAN; i++) {
        double real = numbers->high[i] + numbers->low[i], imaginary = numbers->imaginary[i];
        numbers->high[i] = real == 0 && imaginary == 0 ? 0 : part_of(real, imaginary, part);
        numbers->low[i] = 0;
    }
}

/* Equal infinities do not differ, and nor do two NaNs. */
INLINE double less_than(double a, double b)
{
    return a == b || (a != a && b != b) ? 0 : a - b;
}

INLINE void subtract(struct numbers *a, struct numbers *b, const struct expression *expression)
{
    bool is_complex = element_is_complex(expression->from.raster.element);
    bool is_phase = is_complex && expression->part == PART_PHASE;
    if (is_phase)
        take_part(a, PART_PHASE), take_part(b, PART_PHASE);
    double factor = expression->less.factor / expression->from.factor;
    for (int i = 0; i < SPAN; i++) {
        a->high[i] = less_than(a->high[i], b->high[i] * factor) + (a->low[i] - b->low[i] * factor);
        a->imaginary[i] = less_than(a->imaginary[i], b->imaginary[i] * factor);
        a->low[i] = 0;
    }
    if (is_complex && !is_phase)
        take_part(a, expression->part);
    for (int i = 0; i < SPAN; i++) {
        double distance = fabs(a->high[i]);
        a->high[i] = is_phase && distance > M_PI ? 2 * M_PI - distance : distance;
    }
}

/* Gives a span of one channel, less `origin`. */
INLINE void evaluate(const struct expression *expression, int x, int y, int channel, double origin,
                     double *values, bool *lacks)
{
    const struct raster *grid = &expression->from.raster;
    struct numbers numbers, others;
    for (int i = 0; i < SPAN; i++)
        lacks[i] = false;
    channel += expression->first_channel;
    load_operand(&numbers, lacks, &expression->from, grid, x, y, channel);
    if (expression->subtracts) {
        load_operand(&others, lacks, &expression->less, grid, x, y, channel);
        subtract(&numbers, &others, expression);
    } else if (element_is_complex(grid->element)) {
        take_part(&numbers, expression->part);
    }
    double factor = expression->from.factor;
    for (int i = 0; i < SPAN; i++)
        values[i] = (numbers.high[i] * factor - origin) + numbers.low[i] * factor;
}

/* What is finite stays finite, and what is positive stays so for a log scale. */
INLINE float to_sample(double value, double scale)
{
    float sample = saturate_double(value * scale);
    sample = value > 0 ? greater(sample, 1.2e-38f) : sample;
    return fabs(value) < DOUBLE_INFINITY ? sample : FLOAT_INFINITY;
}

/* A pixel of 8-bit colours is no data only if all its channels are, since 0 is the usual mark. */
INLINE void convert(const struct convert_args *args, int x, int y)
{
    const struct expression *expression = &args->expression;
    double origin = args->anchor ? args->anchor->origin : 0;
    double scale = args->anchor ? args->anchor->scale : 1;
    int lacking[SPAN] = {0}, count = expression->channel_count;
    for (int c = 0; c < count; c++) {
        double values[SPAN];
        bool lacks[SPAN];
        struct span span;
        evaluate(expression, x, y, c, origin, values, lacks);
        for (int i = 0; i < SPAN; i++)
            span.channel[0][i] = to_sample(values[i], scale), lacking[i] += lacks[i];
        struct plane to = args->to[c];
        to.shape.channels = 1, to.shape.type = SAMPLE_F32;
        span_store(&span, &to, x, y);
    }
    int enough = expression->from.raster.element == ELEMENT_U8 ? count : 1;
    for (int i = 0; i < SPAN; i++)
        if (lacking[i] >= enough && x + i < args->to[0].shape.width)
            for (int c = 0; c < count; c++)
                ((unsigned *)(args->to[c].data + y * args->to[c].pitch))[x + i] = MISSING_BITS;
}

SPAN_KERNEL(convert, struct convert_args)

enum { NO_EXPONENT = -2000, MEDIAN_SAMPLES = 255 };

/* The binary exponent of the greatest magnitude in this group's rows. Values near the type's limit
 * are fill values, and are left to be clipped. */
INLINE float scan_exponent(const struct expression *expression, int group)
{
    const struct raster *grid = &expression->from.raster;
    double most = 0;
    int spans = scan_span_count(grid->width, grid->height, group, SCAN_GROUPS);
    TEAM_FOR (index, 0, spans * expression->channel_count) {
        struct spot at = scan_spot(grid->width, group, SCAN_GROUPS, index % spans);
        double values[SPAN];
        bool lacks[SPAN];
        evaluate(expression, at.x, at.y, index / spans, 0, values, lacks);
        for (int i = 0; i < SPAN; i++)
            if (fabs(values[i]) > most && fabs(values[i]) < 1e305 && !lacks[i])
                most = fabs(values[i]);
    }
    return -team_least(most > 0 ? (float)-ilogb(most) : -NO_EXPONENT);
}

/* Valid in member 0 only. */
INLINE double find_origin(const struct expression *expression)
{
    const struct raster *grid = &expression->from.raster;
    TEAM_SHARED double samples[MEDIAN_SAMPLES], sorted[MEDIAN_SAMPLES];
    TEAM_FOR (index, 0, MEDIAN_SAMPLES) {
        struct spot at = survey_spot(grid->width, grid->height, index, MEDIAN_SAMPLES);
        double values[SPAN];
        bool lacks[SPAN];
        evaluate(expression, at.x, at.y, 0, 0, values, lacks);
        bool counts = !lacks[0] && fabs(values[0]) < DOUBLE_INFINITY && values[0] != 0;
        samples[index] = counts ? values[0] : DOUBLE_INFINITY;
    }
    team_sync();
    int count = 0;
    TEAM_FOR (index, 0, MEDIAN_SAMPLES) {
        int rank = count = 0;
        for (int other = 0; other < MEDIAN_SAMPLES; other++) {
            rank += samples[other] < samples[index] ||
                    (samples[other] == samples[index] && other < index);
            count += samples[other] < DOUBLE_INFINITY;
        }
        sorted[rank] = samples[index];
    }
    team_sync();
    double median = sorted[count / 2], spread = sorted[3 * count / 4] - sorted[count / 4];
    return count > 0 && fabs(median) > 1024 * spread ? median : 0;
}

INLINE void anchor(const struct anchor_args *args, int x, int group)
{
    (void)x;
    struct anchor_memory *memory = args->memory;
    float exponent = args->groups > 1 ? scan_exponent(&args->expression, group) : NO_EXPONENT;
    if (TEAM_MEMBER == 0)
        memory->exponents[group] = exponent;
    if (!team_is_last(&memory->finished_groups, args->groups))
        return;
    TEAM_FOR (other, 0, args->groups)
        exponent = greater(exponent, memory->exponents[other]);
    exponent = -team_least(-exponent);
    double origin = args->has_origin ? args->origin : find_origin(&args->expression);
    if (TEAM_MEMBER != 0)
        return;
    /* Magnitudes that suit a float are left alone. Others are brought to 2^60. */
    bool suits = exponent == NO_EXPONENT || (exponent > -40 && exponent < 100);
    memory->anchor.origin = origin;
    memory->anchor.exponent = suits ? 0 : clamp_int(60 - (int)exponent, -1000, 1000);
    memory->anchor.scale = ldexp(1.0, memory->anchor.exponent);
}

TEAM_KERNEL(anchor, struct anchor_args, SCAN_WIDTH, 1, SCAN_WIDTH)
