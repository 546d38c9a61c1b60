/* Steps that count by themselves. A stream has one count, so that the picture, layers and curves of
 * one turn of a loop get the same step. It advances when one of them is given a second time. */
#pragma once

#include <sys/param.h>

#include "../publish_wire.h"
#include "report.h"

/* Kept for the picture, and for each layer and curve. */
struct last_step {
    bool is_set;
    int64_t step;
};

/* The least step from `present` on that is later than the last. */
static inline int64_t step_after(struct last_step last, int64_t present)
{
    return last.is_set ? MIN(MAX(present, last.step + 1), WIRE_STEP_LIMIT - 1) : present;
}

static inline int step_check(const int64_t *step)
{
    if (step && (*step <= -WIRE_STEP_LIMIT || *step >= WIRE_STEP_LIMIT))
        return fail(FARGLASS_ERROR_ARGUMENT, "a step lies between -2^51 and 2^51");
    return FARGLASS_OK;
}
