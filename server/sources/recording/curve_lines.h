/* Reads the lines of a recording's curves.jsonl. */
#pragma once

#include <jansson.h>

#include "data/curves.h"
#include "sources/recording/lines.h"

struct curve_line {
    json_t *members; /* holds the two texts */
    const char *name;
    const char *run; /* "" if it has none */
    struct sample *samples;
    size_t count;
};

/* False for a damaged line. Release `parsed` in either case. */
bool curve_line_parse(const struct line *line, struct curve_line *parsed);
void curve_line_release(struct curve_line *parsed);
