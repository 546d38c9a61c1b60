/* farglass_plot(). It makes no system call for a number, and waits for no GPU. */
#include <stdlib.h>
#include <string.h>

#include "describe.h"
#include "driver.h"
#include "kernels/element.h"
#include "stream.h"

enum { MOST_NAME_BYTES = 255, ON_HOST = -1, BEING_COPIED = -2 };

struct plot {
    const farglass_sample *samples;
    int count;
    int *places; /* for each sample: the GPU that it is on, ON_HOST or BEING_COPIED */
    struct readback_list readbacks;
};

static int check(const farglass_sample *sample)
{
    if (!sample->name || !*sample->name || strlen(sample->name) > MOST_NAME_BYTES ||
        !is_utf8(sample->name))
        return fail(FARGLASS_ERROR_ARGUMENT, "a curve's name has 1 to %d bytes of UTF-8",
                    MOST_NAME_BYTES);
    if (sample->data &&
        (!type_bytes(sample->type) || element_is_complex((enum element)sample->type)))
        return fail(FARGLASS_ERROR_ARGUMENT, "cannot plot \"%s\": it must be a real number",
                    sample->name);
    return FARGLASS_OK;
}

static struct readback *create_readback(farglass_stream *stream, int most, int device,
                                        void *context)
{
    struct readback *readback = calloc(1, sizeof *readback + most * sizeof *readback->values);
    if (!readback) {
        fail_for_memory();
        return NULL;
    }
    struct region_request request = {(size_t)most * READBACK_CELL_BYTES, context, device, true};
    readback->cells = pool_take(stream, &stream->samples.pools[device], request);
    if (readback->cells.memory && (readback->written = gpu_event_take(stream, context)))
        return readback;
    pthread_mutex_lock(&stream->lock);
    region_release(&readback->cells);
    pthread_mutex_unlock(&stream->lock);
    free(readback);
    return NULL;
}

/* Of the samples from `first` on that share its GPU and its CUDA stream. */
static int queue_copies(farglass_stream *stream, struct plot *plot, int first, void *context)
{
    void *cuda_stream = plot->samples[first].cuda_stream;
    int device = plot->places[first], status = watcher_prepare(stream, cuda_stream);
    if (status != FARGLASS_OK)
        return status;
    struct readback *readback = create_readback(stream, plot->count - first, device, context);
    if (!readback)
        return FARGLASS_ERROR_MEMORY;
    STAILQ_INSERT_TAIL(&plot->readbacks, readback, in_queue);
    bool ok = true;
    for (int i = first; ok && i < plot->count; i++) {
        const farglass_sample *sample = &plot->samples[i];
        if (plot->places[i] != device || sample->cuda_stream != cuda_stream)
            continue;
        uint8_t *cell =
            region_data(readback->cells) + (size_t)readback->count * READBACK_CELL_BYTES;
        ok = CUDA(cuMemcpyDtoHAsync, cell, sample->data, type_bytes(sample->type), cuda_stream);
        readback->values[readback->count++] = (struct readback_value){i, sample->type};
        plot->places[i] = BEING_COPIED;
    }
    ok = CUDA(cuEventRecord, readback->written->handle, cuda_stream) && ok;
    return ok ? FARGLASS_OK : FARGLASS_ERROR_CUDA;
}

static int read_back(farglass_stream *stream, struct plot *plot)
{
    int status = FARGLASS_OK;
    for (int i = 0; status == FARGLASS_OK && i < plot->count; i++) {
        if (plot->places[i] < 0)
            continue;
        void *previous = NULL, *context = driver_enter(plot->places[i], &previous);
        if (!context)
            return FARGLASS_ERROR_CUDA;
        status = queue_copies(stream, plot, i, context);
        driver_leave(context, previous);
    }
    return status;
}

/* Adds the curves that are new, and gives the step that follows the last of each. */
static int add_curves(struct samples *log, const struct plot *plot, int64_t *step)
{
    int before = log->curve_count;
    for (int i = 0; i < plot->count; i++) {
        int index = samples_add_curve(log, plot->samples[i].name);
        if (index < 0) {
            bool is_full = log->curve_count == WIRE_MOST_CURVES;
            samples_keep_curves(log, before);
            return is_full ? FARGLASS_ERROR_ARGUMENT : FARGLASS_ERROR_MEMORY;
        }
        *step = step_after(log->curves[index].last_step, *step);
    }
    return FARGLASS_OK;
}

static int append(farglass_stream *stream, const struct plot *plot, const int64_t *given_step)
{
    struct samples *log = &stream->samples;
    int64_t step = stream->step;
    int status = samples_reserve(log, (size_t)plot->count);
    if (status != FARGLASS_OK || (status = add_curves(log, plot, &step)) != FARGLASS_OK)
        return status;
    stream->step = step = given_step ? *given_step : step;
    for (int i = 0; i < plot->count; i++) {
        const farglass_sample *sample = &plot->samples[i];
        int index = samples_find_curve(log, sample->name);
        log->curves[index].last_step = (struct last_step){true, step};
        bool is_in_memory = sample->data && plot->places[i] == ON_HOST;
        *samples_at(log, log->count++) = (struct wire_sample){
            step * WIRE_MOST_CURVES + index,
            is_in_memory ? element_value(sample->data, (enum element)sample->type, false)
                         : sample->value};
    }
    stream->has_data = true;
    return FARGLASS_OK;
}

/* Even after a failure, since a GPU may be writing to them. */
static void hand_over_readbacks(farglass_stream *stream, struct plot *plot, size_t first, bool ok)
{
    struct readback *readback;
    STAILQ_FOREACH(readback, &plot->readbacks, in_queue)
    {
        readback->sequence = ++stream->sequence;
        readback->first = first;
        readback->is_spoiled = !ok;
    }
    stream->samples.readback_at = microseconds_now();
    if (stream->is_watcher_asleep)
        pthread_cond_signal(&stream->work);
    STAILQ_CONCAT(&stream->samples.readbacks, &plot->readbacks);
}

static int add(farglass_stream *stream, struct plot *plot, const int64_t *step)
{
    STAILQ_INIT(&plot->readbacks);
    for (int i = 0; i < plot->count; i++)
        plot->places[i] =
            plot->samples[i].data ? driver_find_device(plot->samples[i].data) : ON_HOST;
    int status = read_back(stream, plot);
    pthread_mutex_lock(&stream->lock);
    size_t first = stream->samples.count;
    if (status == FARGLASS_OK)
        status = append(stream, plot, step);
    if (STAILQ_EMPTY(&plot->readbacks))
        samples_send_soon(stream);
    else
        hand_over_readbacks(stream, plot, first, status == FARGLASS_OK);
    pthread_mutex_unlock(&stream->lock);
    return status;
}

int farglass_plot(farglass_stream *stream, const farglass_sample *samples, int count,
                  const int64_t *step)
{
    if (!stream || (!samples && count))
        return refuse_null();
    if (count < 0 || count > WIRE_MOST_CURVES)
        return fail(FARGLASS_ERROR_ARGUMENT, "a stream has at most %d curves", WIRE_MOST_CURVES);
    int status = step_check(step);
    for (int i = 0; status == FARGLASS_OK && i < count; i++)
        status = check(&samples[i]);
    if (status != FARGLASS_OK || !count || !stream_is_live(stream))
        return status;
    int places[WIRE_MOST_CURVES];
    pthread_mutex_lock(&stream->show_lock);
    if (!stream->is_ending)
        status = add(stream, &(struct plot){samples, count, places}, step);
    pthread_mutex_unlock(&stream->show_lock);
    return status;
}
