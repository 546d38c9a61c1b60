/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "gpu/gpu.h"

/* Fails the test with the error's message unless `call` succeeds. */
#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if (!(call))                                                                               \
            test_abort(#call, &(error), __FILE__, __LINE__);                                       \
    } while (0)

_Noreturn void test_abort(const char *call, const struct error *error, const char *file, int line);

/* Fails the test unless the error's message holds `text`. */
void assert_error_says(const struct error *error, const char *text);

/* A group's set-up and tear-down. They put in `*state` a `struct gpu *` on the back end that
 * FARGLASS_BACKEND names, which is the CPU by default. */
int test_gpu_open(void **state);
int test_gpu_close(void **state);

/* A repeatable sequence. `*seed` must not start at 0. */
uint32_t test_random(uint32_t *seed);
