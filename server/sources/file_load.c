#include "sources/file_load.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/workers.h"
#include "data/geometry.h"
#include "sources/stack.h"

struct file_load {
    struct input *input;
    struct series *series;
    int64_t index;
    char *path, *name;
    struct waker waker;

    struct file_load_result result;
    struct error error;

    pthread_mutex_t lock; /* guards these two. Whoever sets the second frees the load */
    bool is_done, is_dropped;
};

static struct geometry *points_from_array(const struct array *array, struct error *error)
{
    struct array copy = array_ref(array);
    struct geometry *points = NULL;
    if (copy.axes[0].size > GEOMETRY_MAX_VERTICES)
        error_set(error, ERROR_LIMIT, "it has more than %d points", GEOMETRY_MAX_VERTICES);
    else if (array_make_resident(&copy, error))
        points = geometry_create(&copy, NULL, error);
    array_release(&copy);
    return points;
}

struct frame *frame_from_decoded(const struct decoded *decoded, struct error *error)
{
    const struct array *array = &decoded->array;
    struct geometry *points = geometry_ref(decoded->geometry);
    if (!points && !array->layout[0] && geometry_suits(array) &&
        !(points = points_from_array(array, error)))
        return NULL;
    struct frame *frame = frame_create(0);
    if (points)
        frame_add_geometry(frame, "points", points);
    else
        frame_add_array(frame, "image", (struct array[]){array_ref(array)});
    return frame;
}

static void destroy(struct file_load *load)
{
    input_unref(load->input);
    series_unref(load->series);
    free(load->path);
    free(load->name);
    decoded_release(&load->result.decoded);
    frame_unref(load->result.frame);
    free(load);
}

static void decode(struct file_load *load)
{
    struct decoded *decoded = &load->result.decoded;
    if (load->series ? series_decode(load->series, load->index, load->name, decoded, &load->error)
                     : decode_any(load->input, load->path, load->name, decoded, &load->error))
        load->result.frame = frame_from_decoded(decoded, &load->error);
    input_unref(load->input);
    load->input = NULL;
}

static void work(void *context)
{
    struct file_load *load = context;
    decode(load);
    pthread_mutex_lock(&load->lock);
    load->is_done = true;
    bool is_dropped = load->is_dropped;
    if (!is_dropped)
        waker_wake(load->waker);
    pthread_mutex_unlock(&load->lock);
    if (is_dropped)
        destroy(load);
}

struct file_load *file_load_start(const struct file_load_request *request,
                                  const struct waker *waker)
{
    struct file_load *load = NEW(struct file_load);
    *load = (struct file_load){
        .input = request->input ? input_ref(request->input) : NULL,
        .series = request->series ? series_ref(request->series) : NULL,
        .index = request->index,
        .path = text_format("%s", request->path),
        .name = request->name ? text_format("%s", request->name) : NULL,
        .waker = waker ? *waker : (struct waker){0},
        .is_done = !waker,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (waker)
        workers_post(work, load);
    else
        decode(load);
    return load;
}

bool file_load_is_done(struct file_load *load)
{
    pthread_mutex_lock(&load->lock);
    bool is_done = load->is_done;
    pthread_mutex_unlock(&load->lock);
    return is_done;
}

const struct file_load_result *file_load_result(const struct file_load *load, struct error *error)
{
    if (load->result.frame)
        return &load->result;
    *error = load->error;
    return NULL;
}

void file_load_drop(struct file_load *load)
{
    if (!load)
        return;
    pthread_mutex_lock(&load->lock);
    load->is_dropped = true;
    bool is_done = load->is_done;
    pthread_mutex_unlock(&load->lock);
    if (is_done)
        destroy(load);
}
