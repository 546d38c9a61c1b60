/* Prometheus' text format. */
#include <stdio.h>

#include "base/clock.h"
#include "base/memory.h"
#include "encode/video.h"
#include "net/routes.h"

/* One stream, read once so that its figures agree. */
struct reading {
    const char
        *name; /* UTF-8 with no quotes, backslashes or line breaks, so it needs no escaping */
    struct delivery_counters counters;
    uint64_t viewers, errors;
};

static void print_family(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP farglass_%s %s\n# TYPE farglass_%s %s\n", name, help, name, type);
}

static void print_single(FILE *out, const char *name, const char *type, const char *help,
                         uint64_t value)
{
    print_family(out, name, type, help);
    fprintf(out, "farglass_%s %ju\n", name, (uintmax_t)value);
}

static void print_server(FILE *out, struct server *server)
{
    print_single(out, "gpu_memory_bytes", "gauge", "Held in images and buffers.",
                 gpu_memory_used(engine_gpu(server->engine)));
    print_single(out, "connections", "gauge", "Being served with a token.", server->admitted_count);
    print_single(out, "waiting_connections", "gauge", "Idle, or without a token.",
                 server->unauthorized_count);
    print_single(out, "video_encoders", "gauge", "Open H.264 encoders.", video_encoders_open());
    struct snapshot_counters owner = snapshot_queue_counters(server->owner_snapshots);
    struct snapshot_counters guests = snapshot_queue_counters(server->guest_snapshots);
    print_single(out, "snapshot_bytes", "gauge", "Held or reserved for snapshots.",
                 owner.bytes + guests.bytes);
    print_single(out, "snapshots_total", "counter", "Snapshots made; equal downloads share one.",
                 owner.made + guests.made);
    print_single(out, "refusals_total", "counter", "Requests and messages answered with an error.",
                 server->refusals);
    print_single(out, "timeouts_total", "counter", "Connections dropped for making no progress.",
                 server->timeouts);
}

static void print_streams(FILE *out, const struct reading *readings, int count)
{
#define FIELD(member) offsetof(struct reading, member)
    static const struct {
        const char *name, *type, *help;
        size_t offset;
    } families[] = {
        {"viewers", "gauge", "WebSocket and MJPEG viewers.", FIELD(viewers)},
        {"stream_error", "gauge", "1 while the stream has an error.", FIELD(errors)},
        {"pictures_total", "counter", "Changed pictures.", FIELD(counters.pictures)},
        {"jpeg_encodes_total", "counter", "One for each picture and quality step in use.",
         FIELD(counters.jpeg_encodes)},
        {"frames_total", "counter", "Frames sent to viewers.", FIELD(counters.frames)},
        {"skips_total", "counter", "Pictures that a viewer was not sent.", FIELD(counters.skips)},
        {"sent_bytes_total", "counter", "Bytes of frames.", FIELD(counters.bytes)},
    };
    for (int f = 0; f < COUNT_OF(families); f++) {
        print_family(out, families[f].name, families[f].type, families[f].help);
        for (int i = 0; i < count; i++)
            fprintf(out, "farglass_%s{stream=\"%s\"} %ju\n", families[f].name, readings[i].name,
                    (uintmax_t) *
                        (const uint64_t *)((const char *)&readings[i] + families[f].offset));
    }
}

static void print_timing(FILE *out, const char *labels, const struct timing *timing)
{
    uintmax_t total = 0;
    for (int i = 0; i < TIMING_BUCKETS; i++)
        fprintf(out, "farglass_stage_seconds_bucket{%s,le=\"%g\"} %ju\n", labels,
                (double)(TIMING_LEAST << i) / SECOND, total += timing->buckets[i]);
    total = timing->count;
    fprintf(out, "farglass_stage_seconds_bucket{%s,le=\"+Inf\"} %ju\n", labels, total);
    fprintf(out, "farglass_stage_seconds_sum{%s} %.6f\n", labels, (double)timing->sum / SECOND);
    fprintf(out, "farglass_stage_seconds_count{%s} %ju\n", labels, total);
}

static void print_stages(FILE *out, const struct reading *readings, int count)
{
    static const char *const names[STAGE_COUNT] = {"render", "encode", "deliver"};
    print_family(out, "stage_seconds", "histogram", "Time that a frame spends in each stage.");
    for (int i = 0; i < count; i++)
        for (int stage = 0; stage < STAGE_COUNT; stage++) {
            char labels[STREAM_NAME_SIZE + 64];
            text_print(labels, sizeof labels, "stream=\"%s\",stage=\"%s\"", readings[i].name,
                       names[stage]);
            print_timing(out, labels, &readings[i].counters.stages[stage]);
        }
}

static struct reading read_stream(struct stream *stream)
{
    struct delivery *delivery = stream_delivery(stream);
    json_t *summary = stream_summary(stream);
    struct reading reading = {.name = stream_name(stream),
                              .counters = delivery_counters(delivery),
                              .viewers = delivery_viewer_count(delivery),
                              .errors = !json_is_null(json_object_get(summary, "error"))};
    json_decref(summary);
    return reading;
}

void serve_metrics(struct exchange *exchange)
{
    struct reading *readings = NULL;
    int count = 0;
    struct stream **streams = engine_list(exchange->server->engine);
    for (; streams[count]; count++) {
        readings = memory_resize(readings, count + 1, sizeof *readings);
        readings[count] = read_stream(streams[count]);
    }
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out) {
        print_server(out, exchange->server);
        print_streams(out, readings, count);
        print_stages(out, readings, count);
        fclose(out);
    }
    free(readings);
    stream_list_free(streams);
    struct blob *body = blob_from_text(text);
    respond(exchange, HTTP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8", body);
    blob_unref(body);
}
