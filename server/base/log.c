#include "base/log.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"

static enum log_level most_verbose = LOG_LEVEL_INFO;
static bool is_json;

void log_configure(enum log_level most, bool as_json)
{
    most_verbose = most;
    is_json = as_json;
}

static void write_json(enum log_level level, const char *message)
{
    static const char *const names[] = {"error", "warn", "info", "debug"};
    json_t *record = json_pack("{sf ss ss}", "time", (double)clock_wall() / SECOND, "level",
                               names[level], "message", message);
    char *line = json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(13));
    if (line)
        fprintf(stderr, "%s\n", line);
    free(line);
    json_decref(record);
}

/* Puts spaces in place of all control characters but line breaks. Those from U+0080 to U+009F count
 * too, since some terminals obey them. */
static void blank_controls(char *text)
{
    for (unsigned char *at = (unsigned char *)text; *at; at++)
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = ' ';
        else if ((*at < ' ' && *at != '\n') || *at == 0x7f)
            *at = ' ';
}

/* Line breaks stay, for compilers' messages, but what follows one cannot pass for a new entry. */
static void write_plain(enum log_level level, const char *message)
{
    static const char *const labels[] = {"error: ", "warning: ", "", "debug: "};
    char line[8192], *to = line;
    for (const char *from = message; *from && to < line + sizeof line - 4; from++) {
        if (*from == '\n')
            to += sprintf(to, "\n  ");
        else
            *to++ = *from;
    }
    *to = '\0';
    blank_controls(line);
    fprintf(stderr, "farglass: %s%s\n", labels[level], line);
}

void log_write(enum log_level level, const char *format, ...)
{
    if (level > most_verbose)
        return;
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    text_vprint(message, sizeof message, format, arguments);
    va_end(arguments);
    (is_json ? write_json : write_plain)(level, message);
}

void log_failure(const struct error *error)
{
    if (error->code != ERROR_COMPILE || is_json) {
        log_error("%s", error->message);
        return;
    }
    char lines[sizeof error->message];
    text_print(lines, sizeof lines, "%s", error->message);
    blank_controls(lines);
    fprintf(stderr, "%s\n", lines);
}
