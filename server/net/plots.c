#include "net/plots.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/workers.h"
#include "encode/charts.h"
#include "encode/curve_text.h"
#include "net/parts.h"

struct charts_job {
    struct curves *curves;
    struct chart_request request;
    struct reply reply;
};

static struct blob *next_part(void *export, struct error *error)
{
    return curve_export_next(export, error);
}

static void free_export(void *export)
{
    curve_export_free(export);
}

/* A 1-D array becomes a curve when its frame is rendered, and a recording's curves come with its
 * load. Either may still be due. The curves do not depend on whether the frame succeeds. */
static void await_frame(struct exchange *exchange, answer_callback *hear, int64_t id)
{
    struct reply reply;
    struct error error;
    if (!connection_ask(exchange->connection, hear, id, &reply, &error)) {
        respond_error(exchange, &error);
        return;
    }
    exchange_pause(exchange);
    stream_await_frame(exchange->stream, reply);
}

static void begin_export(struct connection *connection, UNUSED const struct answer *answer,
                         int64_t format)
{
    struct exchange *exchange = connection->exchange;
    const char *type = format == CURVES_CSV ? "text/csv; charset=utf-8" : "application/json";
    struct curve_export *export =
        curve_export_create(stream_curves(exchange->stream), (enum curve_format)format);
    respond_in_parts(exchange, type, -1, (struct part_maker){next_part, free_export, export});
}

void serve_plots(struct exchange *exchange)
{
    await_frame(exchange, begin_export, CURVES_JSON);
}

void serve_plots_csv(struct exchange *exchange)
{
    await_frame(exchange, begin_export, CURVES_CSV);
}

/* Leaves `*number` as it is if the argument is absent. */
static bool read_integer(struct lws *wsi, const char *name, int64_t least, int64_t most,
                         int64_t *number, struct error *error)
{
    char text[32], *end;
    if (!url_argument(wsi, name, text, sizeof text))
        return true;
    *number = strtoll(text, &end, 10);
    return (end > text && !*end && *number >= least && *number <= most) ||
           FAIL(error, ERROR_BAD_REQUEST, "%s must be an integer from %" PRId64 " to %" PRId64,
                name, least, most);
}

/* Such as "0,3:1200:2": indices, each perhaps with the revision and the width that the page has. */
static bool read_wanted(struct lws *wsi, struct chart_request *request, struct error *error)
{
    char text[CHARTS_MAX_CURVES * 48] = "", *rest;
    url_argument(wsi, "curves", text, sizeof text);
    for (char *at = strtok_r(text, ",", &rest); at; at = strtok_r(NULL, ",", &rest)) {
        struct wanted_curve wanted = {strtoll(at, &at, 10)};
        if (*at == ':')
            wanted.revision = strtoll(at + 1, &at, 10);
        if (*at == ':')
            wanted.width = strtoll(at + 1, &at, 10);
        if (*at || wanted.index < 0 || wanted.revision < 0 ||
            request->curve_count == CHARTS_MAX_CURVES)
            return FAIL(
                error, ERROR_BAD_REQUEST,
                "curves must be up to %d of INDEX or INDEX:REVISION:WIDTH, with commas between",
                CHARTS_MAX_CURVES);
        request->curves[request->curve_count++] = wanted;
    }
    return true;
}

static bool read_request(struct lws *wsi, struct chart_request *request, struct error *error)
{
    struct step_range *range = &request->range;
    *range = (struct step_range){-CURVE_MAX_STEP, CURVE_MAX_STEP};
    int64_t list_version = 0, columns = 512;
    bool ok = read_integer(wsi, "list_version", 0, INT64_MAX, &list_version, error) &&
              read_integer(wsi, "columns", 2, CHARTS_MAX_COLUMNS, &columns, error) &&
              read_integer(wsi, "from", range->first, range->last, &range->first, error) &&
              read_integer(wsi, "to", range->first, range->last, &range->last, error) &&
              read_wanted(wsi, request, error);
    request->list_version = list_version;
    request->columns = (int)columns;
    return ok;
}

static void encode_charts(void *context)
{
    struct charts_job *job = context;
    struct error error;
    reply_with_file(job->reply, charts_encode(job->curves, &job->request, &error), &error);
    curves_unref(job->curves);
    free(job);
}

static void hear_charts(struct connection *connection, const struct answer *answer,
                        UNUSED int64_t id)
{
    if (answer->error)
        respond_error(connection->exchange, answer->error);
    else
        respond(connection->exchange, HTTP_STATUS_OK, "application/json", answer->file);
}

static void begin_charts(struct connection *connection, UNUSED const struct answer *answer,
                         UNUSED int64_t id)
{
    struct exchange *exchange = connection->exchange;
    struct reply reply;
    struct error error;
    if (!connection_ask(connection, hear_charts, 0, &reply, &error)) {
        respond_error(exchange, &error);
        return;
    }
    struct charts_job *job = NEW(struct charts_job);
    *job = (struct charts_job){curves_ref(stream_curves(exchange->stream)),
                               *(struct chart_request *)exchange->state, reply};
    exchange_pause(exchange);
    workers_post(encode_charts, job);
}

static void free_request(struct exchange *exchange)
{
    free(exchange->state);
}

void serve_charts(struct exchange *exchange)
{
    struct lws *wsi = exchange->connection->wsi;
    int64_t is_fresh = 0;
    struct error error;
    exchange->state = NEW(struct chart_request);
    exchange->on_close = free_request;
    if (!read_request(wsi, exchange->state, &error) ||
        !read_integer(wsi, "fresh", 0, 1, &is_fresh, &error))
        respond_error(exchange, &error);
    else if (is_fresh)
        await_frame(exchange, begin_charts, 0);
    else
        begin_charts(exchange->connection, NULL, 0);
}
