/* Strings. To build a long one, use open_memstream(). */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

/* The size of a stream's, pass's or input's name, with its terminator. */
enum { NAME_SIZE = 65 };

/* The caller frees the result. */
char *text_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

/* Valid UTF-8, in which each byte that was not has become U+FFFD. The caller frees it. */
char *text_from_bytes(const char *bytes) __attribute__((returns_nonnull));

/* Like snprintf() and vsnprintf(), but what they write is valid UTF-8, as above. */
void text_print(char *to, size_t size, const char *format, ...) PRINTF_LIKE(3);
void text_vprint(char *to, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

bool text_starts_with(const char *text, const char *prefix);

/* Whether `name` matches [A-Za-z0-9_-]{1,64}. */
bool name_is_valid(const char *name);

/* These make valid names: of any text, of a file's stem, and of the form "stem-2". */
void name_from_text(char name[NAME_SIZE], const char *text, size_t length);
void name_from_path(char name[NAME_SIZE], const char *path);
void name_with_number(char name[NAME_SIZE], const char *stem, int number);
