#include "snapshots/probe.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "data/pass.h"
#include "data/values.h"
#include "stream/inspection.h"

struct probe {
    int x, y;
    struct reply reply;
};

/* Integers past 2^53 are text, and so are "nan" and "inf". */
static bool is_whole(const json_t *number)
{
    return json_is_integer(number) ||
           (json_is_string(number) && !strchr(json_string_value(number), 'n'));
}

/* A long double holds every 64-bit integer, and the difference of two unsigned or signed ones. */
static long double read_number(const json_t *number)
{
    return json_is_string(number) ? strtold(json_string_value(number), NULL)
                                  : json_number_value(number);
}

static json_t *subtract_numbers(const json_t *live, const json_t *pinned)
{
    long double difference = read_number(live) - read_number(pinned);
    if (is_whole(live) && is_whole(pinned))
        return fabsl(difference) <= 0x1p53 ? json_integer((json_int_t)difference)
                                           : json_sprintf("%.0Lf", difference);
    double rounded = (double)difference;
    return isfinite(rounded) ? json_real(rounded)
                             : json_string(isnan(rounded) ? "nan"
                                           : rounded > 0  ? "inf"
                                                          : "-inf");
}

/* Of lists of channels, and of the two parts of a complex number. Null where they do not pair. */
static json_t *subtract(const json_t *live, const json_t *pinned)
{
    if (json_is_null(live) || json_is_null(pinned) || json_is_array(live) != json_is_array(pinned))
        return json_null();
    if (!json_is_array(live))
        return subtract_numbers(live, pinned);
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(json_array_size(live), json_array_size(pinned)); i++)
        json_array_append_new(list, subtract(json_array_get(live, i), json_array_get(pinned, i)));
    return list;
}

/* The mask is stretched to the data, and its floats are rounded, as they are for painting. */
static bool read_label(const struct inspected *frame, struct mask mask, int x, int y,
                       json_t *answer, struct error *error)
{
    if (!mask.labels || json_is_null(json_object_get(answer, "value")))
        return true;
    struct shape data = frame->image->shape, own = mask.labels->shape;
    json_t *reading = json_object();
    bool ok =
        image_probe(frame->gpu, mask.labels, (int)((2LL * x + 1) * own.width / (2LL * data.width)),
                    (int)((2LL * y + 1) * own.height / (2LL * data.height)), reading, error);
    json_t *label = json_array_get(json_object_get(reading, "value"), 0);
    bool is_number = is_whole(label) || (json_is_real(label) && fabsl(read_number(label)) < 0x1p53);
    if (is_number && !json_object_get(reading, "missing")) {
        char key[32];
        long double number = rintl(read_number(label)) + 0; /* no negative zero */
        snprintf(key, sizeof key, "%.0Lf", number);
        json_object_update_new(
            answer,
            json_pack("{so ss*}", "label",
                      json_is_real(label) ? json_integer((json_int_t)number) : json_incref(label),
                      "label_name", json_string_value(json_object_get(mask.names, key))));
    }
    json_decref(reading);
    return ok;
}

/* `answer` holds the live frame's reading. It ends with that of what is seen, and with both values.
 */
static bool compare(const struct inspected *frame, int x, int y, json_t *answer,
                    struct error *error)
{
    const struct display_job *job = &frame->job;
    bool shows_pinned = display_shows_pinned(job, x);
    bool is_difference = job->comparison == COMPARE_DIFFERENCE;
    display_pinned_place(job, &x, &y);
    json_t *reading = json_object();
    if (!image_probe(frame->gpu, job->pinned, x, y, reading, error)) {
        json_decref(reading);
        return false;
    }
    json_t *live = json_object_get(answer, "value"), *pinned = json_object_get(reading, "value");
    json_t *both = json_pack("{ss sO sO}", "shows",
                             is_difference  ? "difference"
                             : shows_pinned ? "pinned"
                                            : "live",
                             "live", live, "pinned", pinned);
    if (is_difference) {
        json_object_set_new(answer, "value", subtract(live, pinned));
    } else if (shows_pinned) {
        json_object_clear(answer);
        json_object_update(answer, reading);
    }
    json_object_update_new(answer, both);
    json_decref(reading);
    return true;
}

/* Adds what the 3-D world has at that place. An image that was made from the world's picture, or is
 * another of its outputs, keeps its own value. */
static bool read_world(const struct inspected *frame, int x, int y, json_t *answer,
                       struct error *error)
{
    if (!frame->prober || json_is_null(json_object_get(answer, "value")))
        return true;
    struct shape data = frame->image->shape, own = frame->probed_image->shape;
    json_t *reading = frame->image == frame->probed_image ? json_incref(answer) : json_object();
    bool ok = frame->prober->ops->probe(
        frame->prober, frame->probed_frame, (int)((2LL * x + 1) * own.width / (2LL * data.width)),
        (int)((2LL * y + 1) * own.height / (2LL * data.height)), reading, error);
    if (reading != answer) {
        json_object_del(reading, "property");
        json_object_update_missing(answer, reading);
    }
    json_decref(reading);
    return ok;
}

static json_t *read_frame(const struct probe *probe, const struct inspected *frame,
                          struct error *error)
{
    json_t *answer = json_object();
    bool is_compared = frame->job.pinned && frame->job.comparison != COMPARE_OFF;
    struct mask mask =
        display_shows_pinned(&frame->job, probe->x) ? frame->job.pinned_mask : frame->job.mask;
    if (!image_probe(frame->gpu, frame->image, probe->x, probe->y, answer, error) ||
        (is_compared && !compare(frame, probe->x, probe->y, answer, error)) ||
        (!is_compared && !read_world(frame, probe->x, probe->y, answer, error)) ||
        !read_label(frame, mask, probe->x, probe->y, answer, error)) {
        json_decref(answer);
        return NULL;
    }
    json_t *message = json_pack("{ss si si sI}", "type", "probe", "x", probe->x, "y", probe->y,
                                "revision", (json_int_t)frame->revision);
    json_object_update_new(message, answer);
    return message;
}

static void inspect(void *context, const struct inspected *frame, const struct error *failure)
{
    struct probe *probe = context;
    struct error error;
    json_t *message = frame ? read_frame(probe, frame, &error) : NULL;
    struct answer answer = {.message = message, .error = message ? NULL : frame ? &error : failure};
    probe->reply.send(probe->reply.context, &answer);
    json_decref(message);
    free(probe);
}

void probe_take(struct stream *stream, int x, int y, struct reply reply)
{
    struct probe *probe = NEW(struct probe);
    *probe = (struct probe){x, y, reply};
    stream_inspect(stream, &(struct inspection){.run = inspect, .context = probe});
}
