/* What the library tells its caller and its user. */
#pragma once

#include <stdio.h>

#include "farglass.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))

/* Sets the text of farglass_error(), and returns `status`. */
int fail(farglass_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

int fail_for_memory(void);

/* A line on standard error. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool is_utf8(const char *text);

/* Writes a JSON string, or an array of them from a list that ends in NULL. */
void write_json_string(FILE *out, const char *text);
void write_json_strings(FILE *out, const char *const *list);
