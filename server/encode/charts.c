#include "encode/charts.h"

#include <inttypes.h>
#include <jansson.h>

#include "base/memory.h"
#include "base/text_buffer.h"
#include "encode/curve_text.h"

static void write_sample(FILE *out, struct sample sample)
{
    fprintf(out, "%" PRId64 ",", sample.step);
    curve_write_json_value(out, sample.value);
}

/* A lone sample is [step, value]. More are [step, mean, count, low's step, low, high's step, high],
 * of the finite ones; then, if there are others, their count, and the first's step and value. */
static void write_column(FILE *out, const struct summary *column)
{
    fputc('[', out);
    if (summary_count(column) == 1) {
        write_sample(out, column->finite_count ? column->low : column->nonfinite);
    } else {
        int64_t middle = column->first_step + (column->last_step - column->first_step) / 2;
        write_sample(out, (struct sample){middle, column->mean});
        fprintf(out, ",%" PRIu32 ",", column->finite_count);
        write_sample(out, column->low);
        fputc(',', out);
        write_sample(out, column->high);
        if (column->nonfinite_count) {
            fprintf(out, ",%" PRIu32 ",", column->nonfinite_count);
            write_sample(out, column->nonfinite);
        }
    }
    fputc(']', out);
}

/* Tells one state of a curve from the next. */
static int64_t revision_of(const struct curve_view *curve)
{
    return curve->is_array ? (int64_t)curve->array_version : summary_count(&curve->whole);
}

/* The step from which the page's columns are out of date. */
static int64_t find_stale_step(const struct curve_view *curve, struct wanted_curve wanted,
                               int64_t width, struct step_range range)
{
    if (wanted.width == width && wanted.revision == revision_of(curve))
        return CURVE_MAX_STEP + 1;
    if (wanted.width != width || curve->is_array || wanted.revision > revision_of(curve))
        return -CURVE_MAX_STEP;
    int64_t least = curve_least_step_since(curve, wanted.revision);
    /* A sample outside the range may take the place of the nearest one on that side. */
    return least <= range.first ? -CURVE_MAX_STEP : MIN(least, range.last) & -width;
}

static void write_curve(FILE *out, const struct curve_view *curve, struct wanted_curve wanted,
                        const struct chart_request *request)
{
    struct columns columns = curve_columns(curve, request->range, request->columns);
    int64_t stale = find_stale_step(curve, wanted, columns.width, request->range);
    const struct sample_span *span = &curve->spans[curve->span_count - 1];
    fprintf(out,
            "{\"index\":%" PRId64 ",\"revision\":%" PRId64 ",\"steps\":[%" PRId64 ",%" PRId64
            "],\"width\":%" PRId64 ",\"from\":%" PRId64 ",\"last\":[",
            wanted.index, revision_of(curve), curve->whole.first_step, curve->whole.last_step,
            columns.width, stale);
    write_sample(out, span->samples[span->count - 1]);
    fputs("],\"columns\":[", out);
    for (int i = 0, written = 0; i < columns.count; i++)
        if (columns.items[i].first_step >= stale) {
            fputs(written++ ? "," : "", out);
            write_column(out, &columns.items[i]);
        }
    fputs("]}", out);
    free(columns.items);
}

static void write_list(FILE *out, const struct curves_view *view)
{
    json_t *list = json_array();
    for (int i = 0; i < view->count; i++)
        json_array_append_new(list, json_pack("{ss so*}", "name", view->curves[i].name, "array",
                                              view->curves[i].is_array ? json_true() : NULL));
    fputs(",\"list\":", out);
    json_dumpf(list, out, JSON_COMPACT);
    json_decref(list);
}

struct blob *charts_encode(struct curves *curves, const struct chart_request *request,
                           struct error *error)
{
    struct curves_view view = curves_view(curves);
    struct text_buffer answer;
    FILE *out = text_buffer_open(&answer);
    fprintf(out, "{\"list_version\":%" PRIu64, view.list_version);
    bool is_same_list = request->list_version == view.list_version;
    if (!is_same_list)
        write_list(out, &view);
    fputs(",\"curves\":[", out);
    for (int i = 0, written = 0; i < request->curve_count; i++) {
        struct wanted_curve wanted = request->curves[i];
        if (wanted.index >= view.count)
            continue;
        if (!is_same_list)
            wanted.width = 0;
        fputs(written++ ? "," : "", out);
        write_curve(out, &view.curves[wanted.index], wanted, request);
    }
    fputs("]}", out);
    curves_view_release(&view);
    return text_buffer_close(&answer, error);
}
