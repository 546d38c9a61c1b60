/* The log of samples: adding to it, completing it from the GPU, and sending it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "kernels/element.h"
#include "stream.h"

enum { GATHER_MS = 10 };

void samples_init(struct samples *samples)
{
    STAILQ_INIT(&samples->readbacks);
}

/* The bucket that has the name, or the empty one where it belongs. The hash is FNV-1a. */
static size_t find_bucket(const struct samples *samples, const char *name)
{
    uint32_t hash = 2166136261u;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (uint8_t)*at) * 16777619u;
    size_t bucket = hash % CURVE_BUCKETS;
    while (samples->buckets[bucket] &&
           strcmp(samples->curves[samples->buckets[bucket] - 1].name, name) != 0)
        bucket = (bucket + 1) % CURVE_BUCKETS;
    return bucket;
}

int samples_find_curve(const struct samples *samples, const char *name)
{
    return samples->buckets[find_bucket(samples, name)] - 1;
}

int samples_add_curve(struct samples *samples, const char *name)
{
    uint16_t *bucket = &samples->buckets[find_bucket(samples, name)];
    if (*bucket)
        return *bucket - 1;
    if (samples->curve_count == WIRE_MOST_CURVES) {
        fail(FARGLASS_ERROR_ARGUMENT, "%s: a stream has at most %d curves", name, WIRE_MOST_CURVES);
        return -1;
    }
    char *copy = strdup(name);
    if (!copy) {
        fail_for_memory();
        return -1;
    }
    samples->curves[samples->curve_count++] = (struct curve){copy};
    *bucket = (uint16_t)samples->curve_count;
    return *bucket - 1;
}

void samples_keep_curves(struct samples *samples, int count)
{
    while (samples->curve_count > count) {
        char *name = samples->curves[samples->curve_count - 1].name;
        samples->buckets[find_bucket(samples, name)] = 0;
        samples->curve_count--;
        free(name);
    }
}

int samples_reserve(struct samples *samples, size_t count)
{
    if (samples->count + count > MOST_SAMPLES)
        return fail(FARGLASS_ERROR_ARGUMENT, "a stream has at most %d samples", MOST_SAMPLES);
    /* Only the pages of this table that are in use take memory. */
    if (!samples->blocks &&
        !(samples->blocks = calloc(MOST_SAMPLES / BLOCK_SAMPLES, sizeof(struct wire_sample *))))
        return fail_for_memory();
    while (samples->block_count * BLOCK_SAMPLES < samples->count + count) {
        struct wire_sample *block = malloc(BLOCK_SAMPLES * sizeof *block);
        if (!block)
            return fail_for_memory();
        samples->blocks[samples->block_count++] = block;
    }
    return FARGLASS_OK;
}

void samples_send_soon(farglass_stream *stream)
{
    if (stream->samples.send_at)
        return;
    stream->samples.send_at = microseconds_now() + GATHER_MS * MILLISECOND;
    eventfd_write(stream->wake_fd, 1);
}

static void fill_in(farglass_stream *stream, const struct readback *readback, bool ok)
{
    if (!ok)
        stream_say_once(stream,
                        "CUDA has failed, so values that were on the GPU are plotted as NaN");
    for (int i = 0; i < readback->count; i++) {
        const struct readback_value *value = &readback->values[i];
        const uint8_t *cell = region_data(readback->cells) + (size_t)i * READBACK_CELL_BYTES;
        samples_at(&stream->samples, readback->first + value->index)->value =
            ok ? element_value(cell, (enum element)value->type, false) : NAN;
    }
}

void samples_collect(farglass_stream *stream)
{
    struct readback *readback;
    while ((readback = STAILQ_FIRST(&stream->samples.readbacks))) {
        pthread_mutex_unlock(&stream->lock);
        enum event_state state = gpu_event_query(readback->written);
        pthread_mutex_lock(&stream->lock);
        if (state == EVENT_PENDING)
            return;
        if (!readback->is_spoiled)
            fill_in(stream, readback, state == EVENT_PASSED);
        STAILQ_REMOVE_HEAD(&stream->samples.readbacks, in_queue);
        region_release(&readback->cells);
        gpu_event_release(stream, readback->written);
        free(readback);
        samples_send_soon(stream);
        pthread_cond_broadcast(&stream->changed);
    }
}

static bool send_curves(farglass_stream *stream)
{
    for (int *sent = &stream->connection.samples.curves; *sent < stream->samples.curve_count;
         ++*sent) {
        const char *name = stream->samples.curves[*sent].name;
        if (!link_send(stream, WIRE_CURVE, (uint32_t)*sent, name, strlen(name), -1))
            return false;
    }
    return true;
}

void samples_flush(farglass_stream *stream)
{
    const struct samples *samples = &stream->samples;
    const struct readback *pending = STAILQ_FIRST(&samples->readbacks);
    size_t *sent = &stream->connection.samples.count,
           end = pending ? pending->first : samples->count;
    if (samples->send_at && !stream->wants_flush) /* the last block is still gathering */
        end -= end % BLOCK_SAMPLES;
    while (*sent < end && send_curves(stream)) {
        size_t count = MIN(end - *sent, BLOCK_SAMPLES - *sent % BLOCK_SAMPLES);
        if (!link_send_data(stream, WIRE_SAMPLES, samples_at(samples, *sent),
                            count * sizeof(struct wire_sample)))
            return;
        *sent += count;
    }
}

void samples_free(struct samples *samples)
{
    samples_keep_curves(samples, 0);
    for (size_t i = 0; i < samples->block_count; i++)
        free(samples->blocks[i]);
    free(samples->blocks);
}
