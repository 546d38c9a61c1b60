#include "support.h"

#include <stdlib.h>
#include <string.h>

void test_abort(const char *call, const struct error *error, const char *file, int line)
{
    print_error("%s: %s\n", call, error->message);
    _fail(file, line);
    abort();
}

void assert_error_says(const struct error *error, const char *text)
{
    if (!strstr(error->message, text))
        fail_msg("\"%s\" does not say \"%s\"", error->message, text);
}

uint32_t test_random(uint32_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 17;
    *seed ^= *seed << 5;
    return *seed;
}
