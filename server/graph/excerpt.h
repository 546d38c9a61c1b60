/* The source lines that an error speaks of. */
#pragma once

#include <jansson.h>

/* For each line of `message` that starts with FILE:LINE:, up to a few, the lines around that one as
 * [{file, line, text, marked}]. */
json_t *excerpt_collect(const char *message);
