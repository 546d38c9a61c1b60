/* The names that a kernel reads: its inputs, its parameters, the clock and the pointer. They refer
 * to one block of constant memory, which is declared in the kernel's text and filled here. */
#pragma once

#include "passes/kernel/listing.h"

/* A macro puts this before each name, so that a parameter may be called `gamma` or `y0`, like a
 * function of the maths library. */
#define UNIFORM_PREFIX "farglass_uniform_"

union uniform {
    float real[4];
    int integer;
    bool flag;
};

enum builtin {
    BUILTIN_TIME,
    BUILTIN_TIMEDELTA,
    BUILTIN_FRAMEINDEX,
    BUILTIN_RENDERSIZE,
    BUILTIN_POINTER,
    BUILTIN_PRESSED,
    BUILTIN_COUNT,
};

struct constants {
    struct plane inputs[PASS_MAX_INPUTS];
    union uniform builtins[BUILTIN_COUNT];
    union uniform params[PARAM_LIST_MAX];
};

/* Declares the block, for the inputs and parameters that `pass` has now. */
void constants_declare(const struct pass *pass, FILE *to);

/* The pass_uses of the built-in names that `code` mentions. */
unsigned constants_uses(const struct listing *code);

/* `size` is that of the grid which the kernel runs over. */
void constants_set_builtins(struct constants *constants, const struct moment *moment,
                            struct shape size);

/* Sets the first `count` parameters, and returns how many bytes of the block are in use. */
size_t constants_set_params(struct constants *constants, const struct param *params,
                            const struct value *values, int count, const json_t *header);
