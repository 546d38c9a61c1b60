#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void error_set(struct error *error, enum error_code code, const char *format, ...)
{
    char message[sizeof error->message]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->code = code;
    text_print(error->message, sizeof error->message, "%s", message);
}

void error_prefix(struct error *error, const char *format, ...)
{
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, error->code, "%s: %s", context, error->message);
}

const char *error_code_name(enum error_code code)
{
    static const char *const names[] = {
        [ERROR_NONE] = "none",
        [ERROR_BAD_REQUEST] = "bad_request",
        [ERROR_BAD_PARAM] = "bad_param",
        [ERROR_BAD_FILE] = "bad_file",
        [ERROR_COMPILE] = "compile",
        [ERROR_UNAUTHORIZED] = "unauthorized",
        [ERROR_FORBIDDEN] = "forbidden",
        [ERROR_NOT_FOUND] = "not_found",
        [ERROR_CONFLICT] = "conflict",
        [ERROR_LIMIT] = "limit",
        [ERROR_BUSY] = "limit",
        [ERROR_OUT_OF_MEMORY] = "out_of_memory",
        [ERROR_UNAVAILABLE] = "unavailable",
        [ERROR_GPU] = "gpu",
        [ERROR_SYSTEM] = "system",
    };
    return names[code];
}
