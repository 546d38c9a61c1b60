/* Curves as JSON or CSV. Numbers are exact: each reads back as the same double. */
#pragma once

#include <stdio.h>

#include "data/curves/view.h"

/* NaN and the infinities are the texts "nan", "inf" and "-inf". */
void curve_write_json_value(FILE *out, double value);

enum sample_field { FIELD_STEP, FIELD_VALUE };

/* Writes that field of the next `count` samples, with commas between them. */
void curve_write_json_list(FILE *out, struct curve_cursor *cursor, enum sample_field field,
                           size_t count);

enum curve_format {
    CURVES_JSON, /* {"loss": {"step": [...], "value": [...]}} */
    CURVES_CSV,  /* a column of steps, and one for each curve. A step that repeats has more rows */
};

/* A file of all curves as they are now, made a part at a time. One thread may use it at a time. */
struct curve_export;

struct curve_export *curve_export_create(struct curves *curves, enum curve_format format);

/* The next part, which is empty once the file has ended. */
struct blob *curve_export_next(struct curve_export *export, struct error *error);

void curve_export_free(struct curve_export *export);
