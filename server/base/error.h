/* A function that can fail takes a `struct error *` last, and fills it when it returns false or
 * NULL. The message is for the user: it names the cause and, where there is one, the way out. */
#pragma once

#include <stdbool.h>

enum error_code {
    ERROR_NONE,
    ERROR_BAD_REQUEST, /* a malformed message, or wrong usage */
    ERROR_BAD_PARAM,
    ERROR_BAD_FILE,
    ERROR_COMPILE, /* the message is lines of FILE:LINE: MESSAGE */
    ERROR_UNAUTHORIZED,
    ERROR_FORBIDDEN,
    ERROR_NOT_FOUND,
    ERROR_CONFLICT,
    ERROR_LIMIT,
    ERROR_BUSY, /* a limit that will pass, so the same request may be tried again */
    ERROR_OUT_OF_MEMORY,
    ERROR_UNAVAILABLE, /* this machine lacks something, or the data has not come yet */
    ERROR_GPU,
    ERROR_SYSTEM,
};

struct error {
    enum error_code code;
    char message[2048]; /* valid UTF-8, whatever went in */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_set(struct error *error, enum error_code code, const char *format, ...) PRINTF_LIKE(3);

/* Puts "CONTEXT: " before the message. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return FAIL(error, ERROR_SYSTEM, "cannot open %s: %m", path);` */
#define FAIL(...) (error_set(__VA_ARGS__), false)

/* The code's stable name in the protocol, such as "bad_param". */
const char *error_code_name(enum error_code code);
