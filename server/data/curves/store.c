/* A curve is a list of chunks that never move. A sample, once written, never changes, and neither
 * does the summary of a whole group. So a view may read all that was there when it was taken. */
#include <inttypes.h>
#include <jansson.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "data/curves/view.h"

enum { SAMPLES_PER_CHUNK = 4096 };

struct chunk {
    struct sample samples[SAMPLES_PER_CHUNK];
    struct summary summaries[SAMPLES_PER_CHUNK / SAMPLES_PER_SUMMARY];
};

struct curve {
    atomic_int references;
    char name[CURVE_NAME_SIZE];
    struct chunk **chunks;
    size_t chunk_count, count;
    struct summary whole_groups, last_group;
};

struct curves {
    atomic_int references;
    pthread_mutex_t lock; /* taken before that of a linked store */
    struct curve **items;
    json_t *indices; /* of the items, by name */
    int count;
    size_t sample_count;
    uint64_t version, list_version;
    struct curves *links[CURVES_LINK_COUNT];
};

/* Versions start from the time, so that those which a page has from an earlier server are stale. */
static uint64_t next_version(void)
{
    static _Atomic uint64_t last;
    if (!last)
        atomic_compare_exchange_strong(&last, &(uint64_t){0}, clock_wall());
    return ++last;
}

static void curve_unref(struct curve *curve)
{
    if (--curve->references > 0)
        return;
    for (size_t i = 0; i < curve->chunk_count; i++)
        free(curve->chunks[i]);
    free(curve->chunks);
    free(curve);
}

static bool curve_reserve(struct curve *curve, size_t more, struct error *error)
{
    while (curve->chunk_count * SAMPLES_PER_CHUNK < curve->count + more) {
        struct chunk *chunk = malloc(sizeof *chunk);
        if (!chunk)
            return FAIL(error, ERROR_OUT_OF_MEMORY, "there is no memory for more samples of \"%s\"",
                        curve->name);
        curve->chunks =
            memory_resize(curve->chunks, curve->chunk_count + 1, sizeof(struct chunk *));
        curve->chunks[curve->chunk_count++] = chunk;
    }
    return true;
}

static void curve_add(struct curve *curve, struct sample sample)
{
    struct chunk *chunk = curve->chunks[curve->count / SAMPLES_PER_CHUNK];
    size_t offset = curve->count++ % SAMPLES_PER_CHUNK;
    chunk->samples[offset] = sample;
    summary_add(&curve->last_group, sample);
    if (curve->count % SAMPLES_PER_SUMMARY)
        return;
    chunk->summaries[offset / SAMPLES_PER_SUMMARY] = curve->last_group;
    summary_merge(&curve->whole_groups, &curve->last_group);
    curve->last_group = (struct summary){0};
}

struct curves *curves_create(void)
{
    struct curves *curves = NEW(struct curves);
    *curves = (struct curves){.references = 1, PTHREAD_MUTEX_INITIALIZER, .indices = json_object()};
    curves->version = curves->list_version = next_version();
    return curves;
}

struct curves *curves_ref(struct curves *curves)
{
    if (curves)
        curves->references++;
    return curves;
}

void curves_unref(struct curves *curves)
{
    if (!curves || --curves->references > 0)
        return;
    curves_clear(curves);
    pthread_mutex_destroy(&curves->lock);
    json_decref(curves->indices);
    free(curves->items);
    free(curves);
}

void curves_clear(struct curves *curves)
{
    for (int link = 0; link < CURVES_LINK_COUNT; link++)
        curves_link(curves, link, NULL);
    pthread_mutex_lock(&curves->lock);
    while (curves->count > 0)
        curve_unref(curves->items[--curves->count]);
    json_object_clear(curves->indices);
    curves->sample_count = 0;
    curves->version = curves->list_version = next_version();
    pthread_mutex_unlock(&curves->lock);
}

void curves_link(struct curves *curves, enum curves_link link, struct curves *other)
{
    pthread_mutex_lock(&curves->lock);
    struct curves *old = curves->links[link];
    curves->links[link] = curves_ref(other);
    if (other != old)
        curves->version = next_version();
    if (other != old && (link != CURVES_ARRAY || !other || !old))
        curves->list_version = curves->version;
    pthread_mutex_unlock(&curves->lock);
    curves_unref(old);
}

static int find(const struct curves *curves, const char *name)
{
    const json_t *index = json_object_get(curves->indices, name);
    return index ? (int)json_integer_value(index) : -1;
}

static struct curve *add_curve(struct curves *curves, const char *name, size_t room,
                               struct error *error)
{
    if (curves->count == CURVES_MAX_COUNT) {
        error_set(error, ERROR_LIMIT, "a stream has at most %d curves, so \"%s\" is left out",
                  CURVES_MAX_COUNT, name);
        return NULL;
    }
    struct curve *curve = NEW(struct curve);
    curve->references = 1;
    text_print(curve->name, sizeof curve->name, "%s", name);
    bool is_valid = (name[0] && strcmp(curve->name, name) == 0) ||
                    FAIL(error, ERROR_BAD_PARAM, "a curve's name is 1 to %d bytes of UTF-8",
                         CURVE_NAME_SIZE - 1);
    if (!is_valid || !curve_reserve(curve, room, error)) {
        curve_unref(curve);
        return NULL;
    }
    json_object_set_new(curves->indices, name, json_integer(curves->count));
    curves->items = memory_resize(curves->items, curves->count + 1, sizeof(struct curve *));
    curves->list_version = next_version();
    return curves->items[curves->count++] = curve;
}

static bool append(struct curves *curves, const char *name, const struct sample *samples,
                   size_t count, struct error *error)
{
    if (count > CURVES_MAX_SAMPLES - curves->sample_count)
        return FAIL(error, ERROR_LIMIT,
                    "a stream's curves hold at most %d samples, so later ones are left out",
                    CURVES_MAX_SAMPLES);
    int index = find(curves, name);
    struct curve *curve = index < 0 ? add_curve(curves, name, count, error) : curves->items[index];
    if (!curve || !curve_reserve(curve, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        curve_add(curve, samples[i]);
    curves->sample_count += count;
    curves->version = next_version();
    return true;
}

bool curves_append(struct curves *curves, const char *name, const struct sample *samples,
                   size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (samples[i].step < -CURVE_MAX_STEP || samples[i].step > CURVE_MAX_STEP)
            return FAIL(error, ERROR_BAD_PARAM, "the step %" PRId64 " of \"%s\" is beyond 2^53",
                        samples[i].step, name);
    pthread_mutex_lock(&curves->lock);
    bool ok = !count || append(curves, name, samples, count, error);
    pthread_mutex_unlock(&curves->lock);
    return ok;
}

uint64_t curves_version(struct curves *curves)
{
    pthread_mutex_lock(&curves->lock);
    uint64_t version = curves->version;
    pthread_mutex_unlock(&curves->lock);
    return version;
}

int curves_count(struct curves *curves)
{
    pthread_mutex_lock(&curves->lock);
    int count = curves->count + (curves->links[CURVES_ARRAY] != NULL);
    struct curves *recorded = curves->links[CURVES_RECORDED];
    if (recorded) {
        pthread_mutex_lock(&recorded->lock);
        for (int i = 0; i < recorded->count; i++)
            count += find(curves, recorded->items[i]->name) < 0;
        pthread_mutex_unlock(&recorded->lock);
    }
    pthread_mutex_unlock(&curves->lock);
    return count;
}

/* The rest makes views. */

static void extend(struct curve_view *view, const struct curve *curve)
{
    size_t more = howmany(curve->count, SAMPLES_PER_CHUNK);
    view->spans = memory_resize(view->spans, view->span_count + more, sizeof *view->spans);
    for (size_t i = 0; i < more; i++)
        view->spans[view->span_count++] =
            (struct sample_span){curve->chunks[i]->samples, curve->chunks[i]->summaries,
                                 (int)MIN(curve->count - i * SAMPLES_PER_CHUNK, SAMPLES_PER_CHUNK)};
    summary_merge(&view->whole, &curve->whole_groups);
    summary_merge(&view->whole, &curve->last_group);
}

/* With its lock held. `indices` has the view's curves by name. An array's is never joined to
 * another, and gives way if its name is taken. */
static void include(struct curves_view *view, json_t *indices, const struct curves *curves,
                    bool is_array)
{
    view->curves =
        memory_resize(view->curves, view->count + curves->count + 1, sizeof *view->curves);
    view->held =
        memory_resize(view->held, view->held_count + curves->count + 1, sizeof(struct curve *));
    for (int i = 0; i < curves->count; i++) {
        struct curve *curve = view->held[view->held_count++] = curves->items[i];
        curve->references++;
        const json_t *known = json_object_get(indices, curve->name);
        int index = known && !is_array ? (int)json_integer_value(known) : view->count++;
        if (!known || is_array) {
            view->curves[index] =
                (struct curve_view){.is_array = is_array, .array_version = curves->list_version};
            text_print(view->curves[index].name, CURVE_NAME_SIZE, "%s%s", curve->name,
                       known ? " (array)" : "");
            json_object_set_new(indices, view->curves[index].name, json_integer(index));
        }
        extend(&view->curves[index], curve);
    }
    view->version = MAX(view->version, curves->version);
    if (!is_array)
        view->list_version = MAX(view->list_version, curves->list_version);
}

static void include_link(struct curves_view *view, json_t *indices, const struct curves *curves,
                         enum curves_link link)
{
    struct curves *linked = curves->links[link];
    if (!linked)
        return;
    pthread_mutex_lock(&linked->lock);
    include(view, indices, linked, link == CURVES_ARRAY);
    pthread_mutex_unlock(&linked->lock);
}

static struct curves_view take_view(struct curves *curves, bool with_links)
{
    struct curves_view view = {0};
    json_t *indices = json_object();
    pthread_mutex_lock(&curves->lock);
    if (with_links)
        include_link(&view, indices, curves, CURVES_RECORDED);
    include(&view, indices, curves, false);
    if (with_links)
        include_link(&view, indices, curves, CURVES_ARRAY);
    pthread_mutex_unlock(&curves->lock);
    json_decref(indices);
    return view;
}

struct curves_view curves_view(struct curves *curves)
{
    return take_view(curves, true);
}

struct curves_view curves_view_own(struct curves *curves)
{
    return take_view(curves, false);
}

void curves_view_release(struct curves_view *view)
{
    for (int i = 0; i < view->count; i++)
        free(view->curves[i].spans);
    for (int i = 0; i < view->held_count; i++)
        curve_unref(view->held[i]);
    free(view->curves);
    free(view->held);
    *view = (struct curves_view){0};
}
