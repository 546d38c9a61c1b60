#include "snapshots/measure.h"

#include <limits.h>

#include "base/memory.h"
#include "base/workers.h"
#include "data/values.h"
#include "gpu/host_launch.h"
#include "kernels/measure.h"
#include "stream/inspection.h"

enum { MOST_COORDINATE = 1 << 30, MOST_LINE_SAMPLES = 1 << 16 };

/* The render thread starts it, and a worker writes the answer. */
struct measuring {
    struct measurement asked;
    struct reply reply;
    uint32_t revision;
    struct measure_args area; /* for a line, the whole image */
    int *places;              /* along a line */
    int place_count;
    struct blob *results;
    struct blob *samples; /* on the CPU back end, where the worker runs the kernel too */
};

static int count_line_samples(const int ends[4])
{
    return (int)MIN(
        MAX(llabs((long long)ends[2] - ends[0]), llabs((long long)ends[3] - ends[1])) + 1, INT_MAX);
}

bool measurement_read(const json_t *message, struct measurement *measurement, struct error *error)
{
    const json_t *rect = json_object_get(message, "rect"), *line = json_object_get(message, "line");
    const json_t *numbers = line ? line : rect;
    bool ok = !rect != !line && json_array_size(numbers) == 4;
    measurement->is_line = line;
    for (int i = 0; ok && i < 4; i++) {
        const json_t *json = json_array_get(numbers, i);
        double number = json_number_value(json);
        ok = json_is_number(json) && number == floor(number) && fabs(number) < MOST_COORDINATE &&
             (line || i < 2 || number >= 0);
        measurement->numbers[i] = ok ? (int)number : 0;
    }
    if (!ok)
        return FAIL(error, ERROR_BAD_REQUEST,
                    "give either \"rect\": [x, y, width, height] or \"line\": [x0, y0, x1, y1], in "
                    "whole pixels, with no negative width or height");
    return !line || count_line_samples(measurement->numbers) <= MOST_LINE_SAMPLES ||
           FAIL(error, ERROR_LIMIT, "a line has at most %d samples", MOST_LINE_SAMPLES);
}

/* The nearest pixel at each step along the longer axis, with both ends. */
static void trace_line(struct measuring *self)
{
    const int *ends = self->asked.numbers;
    self->place_count = count_line_samples(ends);
    self->places = memory_zeroed(self->place_count, 2 * sizeof *self->places);
    double steps = MAX(self->place_count - 1, 1);
    for (int i = 0; i < self->place_count; i++)
        for (int axis = 0; axis < 2; axis++)
            self->places[2 * i + axis] =
                ends[axis] + (int)floor((double)(ends[2 + axis] - ends[axis]) * i / steps + 0.5);
}

static struct measure_args describe_area(struct raster raster, const struct meaning *meaning)
{
    if (element_is_complex(raster.element)) {
        raster.element = element_part(raster.element);
        raster.channels = 2;
        raster.channel_stride = element_bytes(raster.element);
    }
    const struct tiling *tiles = &meaning->tiles;
    int in_last_row = tiles->count ? tiles->count % tiles->columns : 0;
    return (struct measure_args){raster, meaning->has_missing, meaning->missing,
                                 .empty_left = in_last_row ? in_last_row * tiles->width : INT_MAX,
                                 .empty_top = raster.height - tiles->height};
}

/* A rectangle that misses the data is left with no rows. */
static void crop(struct measure_args *area, const int rect[4])
{
    struct raster *raster = &area->from;
    int left = clamp_int(rect[0], 0, raster->width), top = clamp_int(rect[1], 0, raster->height);
    raster->width = clamp_int(rect[0] + rect[2], left, raster->width) - left;
    raster->height = clamp_int(rect[1] + rect[3], top, raster->height) - top;
    if (raster->width > 0 && raster->height > 0)
        raster->data = raster_address(raster, left, top, 0);
    area->empty_left -= left;
    area->empty_top -= top;
    area->groups = clamp_int(raster->height, 1, MEASURE_GROUPS);
}

static size_t results_size(const struct measuring *self)
{
    size_t of_channel = self->asked.is_line ? self->place_count * sizeof(unsigned long long)
                                            : self->area.groups * sizeof(struct moments);
    return of_channel * self->area.from.channels;
}

static void measure_on_host(struct measuring *self)
{
    void *results = self->results->data;
    struct gather_args line = {self->area.from, self->places, results};
    self->area.results = results;
    if (self->asked.is_line)
        launch_on_host(&gather_kernel, &line, self->place_count, 1);
    else
        launch_on_host(&measure_kernel, &self->area, self->area.from.channels, self->area.groups);
}

static bool measure_on_device(struct measuring *self, struct gpu *gpu, struct error *error)
{
    size_t size = self->results->size, places_size = 2 * sizeof *self->places * self->place_count;
    struct gpu_buffer pinned = {0};
    if (!gpu_buffer_reserve(gpu, &pinned, size + places_size, ON_HOST, error))
        return false;
    int *places = (int *)((uint8_t *)pinned.data + size);
    struct gather_args line = {self->area.from, places, pinned.data};
    self->area.results = pinned.data;
    if (self->asked.is_line)
        memcpy(places, self->places, places_size);
    bool ok =
        (self->asked.is_line ? gpu_launch(gpu, &gather_kernel, &line, self->place_count, 1, error)
                             : gpu_launch(gpu, &measure_kernel, &self->area,
                                          self->area.from.channels, self->area.groups, error)) &&
        gpu_wait(gpu, error);
    if (ok)
        memcpy(self->results->data, pinned.data, size);
    gpu_buffer_free(gpu, &pinned);
    return ok;
}

static bool start(struct measuring *self, const struct inspected *frame, struct error *error)
{
    bool is_on_device = gpu_info(frame->gpu)->backend == BACKEND_CUDA;
    struct raster raster;
    if (is_on_device ? !image_raster(frame->image, &raster, error)
                     : !(self->samples = image_download_raster(frame->image, &raster, error)))
        return false;
    self->revision = frame->revision;
    self->area = describe_area(raster, &frame->image->meaning);
    if (self->asked.is_line)
        trace_line(self);
    else
        crop(&self->area, self->asked.numbers);
    return (self->results = blob_create(results_size(self), error)) &&
           (!is_on_device || measure_on_device(self, frame->gpu, error));
}

static json_t *write_double(double value)
{
    return element_to_json((const uint8_t *)&value, ELEMENT_F64);
}

static json_t *write_statistics(const struct measuring *self)
{
    const struct measure_args *area = &self->area;
    const struct moments *results = (const struct moments *)self->results->data;
    enum element element = area->from.element;
    json_t *lists[] = {json_array(), json_array(), json_array(), json_array()};
    struct moments all = {0};
    for (int c = 0; c < area->from.channels; c++) {
        all = (struct moments){0};
        for (int group = 0; group < area->groups; group++)
            moments_merge(&all, &results[group * area->from.channels + c], element);
        json_t *values[] = {element_to_json((const uint8_t *)&all.least, element),
                            element_to_json((const uint8_t *)&all.greatest, element),
                            write_double(all.mean),
                            write_double(sqrt((all.squares < 0 ? 0 : all.squares) / all.count))};
        for (int i = 0; i < COUNT_OF(lists); i++) {
            json_array_append(lists[i], all.count > 0 ? values[i] : json_null());
            json_decref(values[i]);
        }
    }
    json_int_t pixels = (json_int_t)area->from.width * area->from.height;
    return json_pack("{sI sI so so so so}", "count", (json_int_t)all.count, "skipped",
                     pixels - (json_int_t)all.count, "min", lists[0], "max", lists[1], "mean",
                     lists[2], "std", lists[3]);
}

static json_t *write_sample(const struct measuring *self, size_t index)
{
    const struct measure_args *area = &self->area;
    const struct raster *raster = &area->from;
    const unsigned long long *bits =
        (const unsigned long long *)self->results->data + index * raster->channels;
    int x = self->places[2 * index], y = self->places[2 * index + 1];
    bool is_missing = area->has_missing;
    for (int c = 0; c < raster->channels; c++)
        is_missing &= value_is_missing(element_decode(bits[c], raster->element), area->missing,
                                       raster->element);
    if (is_missing || x < 0 || y < 0 || x >= raster->width || y >= raster->height ||
        (x >= area->empty_left && y >= area->empty_top))
        return json_null();
    json_t *channels = json_array();
    for (int c = 0; c < raster->channels; c++)
        json_array_append_new(channels,
                              element_to_json((const uint8_t *)&bits[c], raster->element));
    return channels;
}

static json_t *write_profile(const struct measuring *self)
{
    json_t *values = json_array();
    for (int i = 0; i < self->place_count; i++)
        json_array_append_new(values, write_sample(self, i));
    return json_pack("{so}", "values", values);
}

static void finish(struct measuring *self, struct answer answer)
{
    self->reply.send(self->reply.context, &answer);
    blob_unref(self->samples);
    blob_unref(self->results);
    free(self->places);
    free(self);
}

static void answer_on_worker(void *context)
{
    struct measuring *self = context;
    if (self->samples)
        measure_on_host(self);
    json_t *message =
        json_pack("{ss sI}", "type", "measure", "revision", (json_int_t)self->revision);
    json_object_update_new(message,
                           self->asked.is_line ? write_profile(self) : write_statistics(self));
    finish(self, (struct answer){.message = message});
    json_decref(message);
}

static void inspect(void *context, const struct inspected *frame, const struct error *failure)
{
    struct error error;
    if (frame && start(context, frame, &error))
        workers_post(answer_on_worker, context);
    else
        finish(context, (struct answer){.error = frame ? &error : failure});
}

void measure_take(struct stream *stream, const struct measurement *measurement, struct reply reply)
{
    struct measuring *self = NEW(struct measuring);
    *self = (struct measuring){*measurement, reply};
    stream_inspect(stream, &(struct inspection){.run = inspect, .context = self});
}
