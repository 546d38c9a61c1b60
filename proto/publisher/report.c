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

int fail_for_memory(void)
{
    return fail(FARGLASS_ERROR_MEMORY, "out of memory");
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

/* The C library's own functions follow the program's locale, which may be any. */
bool is_utf8(const char *text)
{
    static const uint32_t least_of_length[] = {0, 0x80, 0x800, 0x10000};
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        int more = *at < 0x80 ? 0 : *at < 0xe0 ? 1 : *at < 0xf0 ? 2 : 3;
        if (more && (*at < 0xc0 || *at > 0xf7))
            return false;
        uint32_t code = *at++ & (more ? 0x3fu >> more : 0x7f);
        for (int i = 0; i < more; i++) {
            if ((*at & 0xc0) != 0x80)
                return false;
            code = code << 6 | (*at++ & 0x3f);
        }
        if (code < least_of_length[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            return false;
    }
    return true;
}

void write_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '\n' || *at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at == '\n' ? 'n' : *at);
        else if (*at < ' ')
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
