#include "encode/curve_text.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text_buffer.h"

enum { PART_BYTES = 256 << 10, SAMPLES_AT_ONCE = 4096 };

struct curve_export {
    struct curves_view view;
    struct curve_cursor *cursors; /* one for each curve */
    enum curve_format format;
    bool has_begun, has_ended;
    /* Of JSON: the list that is being written, and how many of its samples have been. */
    int curve;
    enum sample_field field;
    size_t written;
};

/* Fifteen digits spare a rate of 0.1 the look of 0.10000000000000001. */
static void write_value(FILE *out, double value, const char *quote)
{
    if (!isfinite(value)) {
        fprintf(out, "%s%s%s", quote, isnan(value) ? "nan" : value > 0 ? "inf" : "-inf", quote);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value)
        snprintf(text, sizeof text, "%.17g", value);
    fputs(text, out);
    if (!strpbrk(text, ".e"))
        fputs(".0", out);
}

void curve_write_json_value(FILE *out, double value)
{
    write_value(out, value, "\"");
}

void curve_write_json_list(FILE *out, struct curve_cursor *cursor, enum sample_field field,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = curve_next(cursor);
        if (i > 0)
            fputc(',', out);
        if (field == FIELD_STEP)
            fprintf(out, "%" PRId64, sample->step);
        else
            curve_write_json_value(out, sample->value);
    }
}

static void begin_json_list(struct curve_export *export, FILE *out)
{
    const struct curve_view *curve = &export->view.curves[export->curve];
    export->cursors[export->curve] = curve_seek(curve, 0);
    if (export->field == FIELD_VALUE) {
        fputs("],\"value\":[", out);
        return;
    }
    json_t *name = json_string(curve->name);
    fputs(export->curve > 0 ? "]}," : "", out);
    json_dumpf(name, out, JSON_ENCODE_ANY);
    json_decref(name);
    fputs(":{\"step\":[", out);
}

static void continue_json(struct curve_export *export, FILE *out)
{
    if (export->curve == export->view.count) {
        fputs(export->view.count > 0 ? "]}}" : "}", out);
        export->has_ended = true;
        return;
    }
    if (export->written == 0)
        begin_json_list(export, out);
    else
        fputc(',', out);
    size_t left = summary_count(&export->view.curves[export->curve].whole) - export->written;
    size_t count = MIN(left, SAMPLES_AT_ONCE);
    curve_write_json_list(out, &export->cursors[export->curve], export->field, count);
    export->written += count;
    if (count < left)
        return;
    export->written = 0;
    export->curve += export->field == FIELD_VALUE;
    export->field = export->field == FIELD_STEP ? FIELD_VALUE : FIELD_STEP;
}

/* A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text. */
static void write_csv_name(FILE *out, const char *name)
{
    bool needs_quotes = strpbrk(name, "\",;\t\r\n");
    fputs(needs_quotes ? "\"" : "", out);
    char first = name[strspn(name, " ")];
    if (first && strchr("=+-@\t\r\n", first))
        fputc('\'', out);
    for (; *name; name++) {
        if (*name == '"')
            fputc('"', out);
        fputc(*name, out);
    }
    fputs(needs_quotes ? "\"" : "", out);
}

static void write_csv_header(const struct curves_view *view, FILE *out)
{
    fputs("step", out);
    for (int i = 0; i < view->count; i++) {
        fputc(',', out);
        write_csv_name(out, view->curves[i].name);
    }
    fputc('\n', out);
}

/* A row takes the next sample of each curve whose next step is the least. */
static void continue_csv(struct curve_export *export, FILE *out)
{
    int64_t step = INT64_MAX;
    for (int i = 0; i < export->view.count; i++) {
        const struct sample *next = curve_peek(&export->cursors[i]);
        step = next ? MIN(step, next->step) : step;
    }
    if (step == INT64_MAX) {
        export->has_ended = true;
        return;
    }
    fprintf(out, "%" PRId64, step);
    for (int i = 0; i < export->view.count; i++) {
        const struct sample *next = curve_peek(&export->cursors[i]);
        fputc(',', out);
        if (next && next->step == step)
            write_value(out, curve_next(&export->cursors[i])->value, "");
    }
    fputc('\n', out);
}

struct curve_export *curve_export_create(struct curves *curves, enum curve_format format)
{
    struct curve_export *export = NEW(struct curve_export);
    *export = (struct curve_export){.view = curves_view(curves), .format = format};
    export->cursors = memory_zeroed(export->view.count + 1, sizeof *export->cursors);
    for (int i = 0; i < export->view.count; i++)
        export->cursors[i] = curve_seek(&export->view.curves[i], 0);
    return export;
}

struct blob *curve_export_next(struct curve_export *export, struct error *error)
{
    struct text_buffer part;
    FILE *out = text_buffer_open(&part);
    if (!export->has_begun && export->format == CURVES_CSV)
        write_csv_header(&export->view, out);
    else if (!export->has_begun)
        fputc('{', out);
    export->has_begun = true;
    while (!export->has_ended && !ferror(out) && ftell(out) < PART_BYTES)
        (export->format == CURVES_CSV ? continue_csv : continue_json)(export, out);
    return text_buffer_close(&part, error);
}

void curve_export_free(struct curve_export *export)
{
    curves_view_release(&export->view);
    free(export->cursors);
    free(export);
}
