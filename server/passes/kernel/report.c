#include "passes/kernel/module.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "passes/kernel/constants.h"

/* Later errors mostly follow from the first ones. */
enum { MAX_REPORTED = 8 };

static const char *const markers[] = {
    ": error: ", ": fatal error: ", ": catastrophic error: ", ": error #"};

/* Removes `opener`, a number and `closer` from the end of `text`. Returns the number, or 0. */
static int cut_number(char *text, char opener, const char *closer)
{
    char *start = strrchr(text, opener), *end;
    if (!start || !isdigit((unsigned char)start[1]))
        return 0;
    long number = strtol(start + 1, &end, 10);
    if (strcmp(end, closer) != 0)
        return 0;
    *start = '\0';
    return (int)number;
}

/* Leaves the file of "FILE(LINE)", "FILE:LINE:COLUMN" or "FILE:LINE". Returns the line, or 0. */
static int cut_place(char *place)
{
    int line = cut_number(place, '(', ")");
    if (line)
        return line;
    int last = cut_number(place, ':', "");
    line = cut_number(place, ':', "");
    return line ? line : last;
}

/* Ends `text` before its marker, and returns what follows that. NULL if it is not an error. */
static char *cut_message(char *text)
{
    for (int i = 0; i < COUNT_OF(markers); i++) {
        char *marker = strstr(text, markers[i]);
        if (marker) {
            *marker = '\0';
            return strstr(marker + 1, ": ") ? strstr(marker + 1, ": ") + 2 : marker + 2;
        }
    }
    return NULL;
}

static void restore_names(char *message)
{
    for (char *at; (at = strstr(message, UNIFORM_PREFIX));)
        memmove(at, at + strlen(UNIFORM_PREFIX), strlen(at) - strlen(UNIFORM_PREFIX) + 1);
}

void module_report(const char *path, const char *log, struct error *error)
{
    char *copy = text_format("%s", log), *rest = copy, report[sizeof error->message] = "";
    for (int reported = 0; rest && reported < MAX_REPORTED;) {
        char *place = strsep(&rest, "\n"), *message = cut_message(place);
        int line = message ? cut_place(place) : 0;
        if (!line)
            continue;
        restore_names(message);
        size_t used = strlen(report);
        snprintf(report + used, sizeof report - used, "%s%s:%d: %s", reported++ ? "\n" : "", place,
                 line, message);
    }
    if (*report)
        error_set(error, ERROR_COMPILE, "%s", report);
    else
        error_set(error, ERROR_COMPILE, "%s:1: the compiler failed: %.*s", path,
                  (int)strcspn(log, "\n"), log);
    free(copy);
}
