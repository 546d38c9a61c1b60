/* The source lines that an error speaks of. */
#pragma once

#include <jansson.h>

/* For each line of `message` that starts with FILE:LINE:, up to a few, the lines around that one as
 * [{file, line, text, marked}]. The files are added to `stamps`, since mending one ends the error.
 */
json_t *excerpt_collect(const char *message, json_t *stamps);
