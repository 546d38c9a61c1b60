/* Times and durations are int64_t microseconds throughout. */
#pragma once

#include <stdint.h>

#define MILLISECOND INT64_C(1000)
#define SECOND INT64_C(1000000)
#define NEVER INT64_MAX

/* Monotonic. */
int64_t clock_now(void);

/* Since the Unix epoch. */
int64_t clock_wall(void);
