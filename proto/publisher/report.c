#include "report.h"

#include <stdarg.h>

static _Thread_local char last_error[2048];

const char *farglass_error(void)
{
    return last_error;
}

int fail(farglass_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    return status;
}

void say(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "farglass: %s\n", line);
}

void write_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            fprintf(out, "\\u%04x", *at);
        else
            fputc(*at, out);
    }
    fputc('"', out);
}

void write_json_strings(FILE *out, const char *const *list)
{
    fputc('[', out);
    for (int i = 0; list && list[i]; i++) {
        fputs(i ? "," : "", out);
        write_json_string(out, list[i]);
    }
    fputc(']', out);
}
