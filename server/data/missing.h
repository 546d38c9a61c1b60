/* The element of an array that stands for no data. */
#pragma once

#include "data/array.h"

struct missing {
    bool exists;
    uint64_t bits;
    double value; /* its true value */
};

/* Refuses text that is neither empty nor a number. */
bool missing_check(const char *text, struct error *error);

/* It does not exist if the text is empty, or names a number that no element can be. */
struct missing missing_parse(const struct array *array, const char *text);
