/* What the benchmarks share: timing, and rows of results as a table or as JSON. */
#pragma once

#include "gpu/gpu.h"

/* Takes --json out of the arguments, and opens the back end that FARGLASS_BACKEND names, or else
 * the best one. */
struct gpu *bench_start(int *argc, char **argv);

/* Prints {"device", "rows": [{"name", ...}]} if JSON was asked for, and closes the GPU. Returns the
 * exit status. */
int bench_finish(struct gpu *gpu);

_Noreturn void bench_fail(const struct error *error);

static inline void bench_check(bool is_ok, const struct error *error)
{
    if (!is_ok)
        bench_fail(error);
}

/* The median wall time of `run` in microseconds, after warming up. It is called for about
 * `seconds`, and at least five times. */
double bench_median(void (*run)(void *context), void *context, double seconds);

/* Starts a row. */
void bench_row(const char *name_format, ...) PRINTF_LIKE(1);

/* Adds a figure to the row. The key names the unit, as in "us" or "bytes". */
void bench_value(const char *key, double value);
