/* Strings. To build a long one, use open_memstream(). */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* The size of a stream's, pass's or input's name, with its terminator. */
enum { NAME_SIZE = 65 };

/* The caller frees the result. */
char *text_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Like snprintf(), but what it writes is valid UTF-8: other bytes become '?'. */
void text_print(char *to, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* Replaces bytes that are not valid UTF-8 with '?'. */
void text_repair(char *text);

bool text_starts_with(const char *text, const char *prefix);

/* Whether `name` matches [A-Za-z0-9_-]{1,64}. */
bool name_is_valid(const char *name);

/* These make valid names: of any text, of a file's stem, and of the form "stem-2". */
void name_from_text(char name[NAME_SIZE], const char *text, size_t length);
void name_from_path(char name[NAME_SIZE], const char *path);
void name_with_number(char name[NAME_SIZE], const char *stem, int number);
