/* An array whose elements lie in a file as they would in memory. Only what is wanted is read. */
#include "base/memory.h"
#include "sources/decoder.h"

enum {
    LARGEST_READ_AT_ONCE = 16 << 20,
    /* Runs that start closer together than this are read in windows, gaps and all. */
    CLOSE_STRIDE = 8 << 10,
    WINDOW_SIZE = 256 << 10,
};

struct stored_array {
    struct input *input;
    uint64_t offset;
    struct array whole;        /* described, with no memory */
    int order[ARRAY_MAX_AXES]; /* its axes, from the smallest stride to the largest */
};

/* Reads a box as runs of bytes that are contiguous in the file, in the file's order. */
struct walk {
    const struct stored_array *stored;
    const struct box *box;
    int run_axes; /* how many of `order` lie within one run */
    size_t run_bytes;
    uint64_t end; /* of the box in the file */
    uint8_t *to;
    uint8_t *window; /* NULL if the runs are far apart */
    uint64_t window_start, window_end;
};

static bool read_run(struct walk *walk, uint64_t at, struct error *error)
{
    uint8_t *to = walk->to;
    walk->to += walk->run_bytes;
    if (!walk->window)
        return input_read(walk->stored->input, at, walk->run_bytes, to, error);
    if (at + walk->run_bytes > walk->window_end) {
        walk->window_start = at;
        walk->window_end = MIN(at + WINDOW_SIZE, walk->end);
        if (!input_read(walk->stored->input, at, walk->window_end - at, walk->window, error))
            return false;
    }
    memcpy(to, walk->window + (at - walk->window_start), walk->run_bytes);
    return true;
}

static bool read_axes(struct walk *walk, int count, uint64_t at, struct error *error)
{
    if (count == walk->run_axes)
        return read_run(walk, at, error);
    int axis = walk->stored->order[count - 1];
    for (int64_t i = 0; i < walk->box->count[axis]; i++)
        if (!read_axes(walk, count - 1, at + i * walk->stored->whole.axes[axis].stride, error))
            return false;
    return true;
}

static void find_runs(struct walk *walk)
{
    const struct array *whole = &walk->stored->whole;
    walk->run_bytes = element_bytes(whole->element);
    for (; walk->run_axes < whole->rank; walk->run_axes++) {
        int axis = walk->stored->order[walk->run_axes];
        int64_t count = walk->box->count[axis], stride = whole->axes[axis].stride;
        if (count > 1 && stride != (int64_t)walk->run_bytes) {
            walk->window = stride <= CLOSE_STRIDE ? memory_resize(NULL, WINDOW_SIZE, 1) : NULL;
            return;
        }
        walk->run_bytes *= count;
    }
}

/* The part keeps the file's order of axes. */
static bool read_box(void *context, const struct box *box, struct array *part, struct error *error)
{
    const struct stored_array *stored = context;
    const struct array *whole = &stored->whole;
    if (!array_describe(part, whole->element, whole->rank, box->count, error))
        return false;
    part->is_swapped = whole->is_swapped;
    int64_t stride = element_bytes(whole->element);
    uint64_t start = stored->offset, span = stride;
    for (int i = 0; i < whole->rank; i++) {
        int axis = stored->order[i];
        part->axes[axis].stride = stride;
        stride *= box->count[axis];
        start += box->start[axis] * whole->axes[axis].stride;
        span += (box->count[axis] - 1) * whole->axes[axis].stride;
    }
    struct walk walk = {stored, box, .end = start + span, .to = picture_allocate(part, error)};
    find_runs(&walk);
    bool ok = walk.to && read_axes(&walk, whole->rank, start, error);
    free(walk.window);
    if (!ok)
        array_release(part);
    return ok;
}

static void release(void *context)
{
    input_unref(((struct stored_array *)context)->input);
    free(context);
}

static void leave_unread(struct array *array, struct input *input, uint64_t offset)
{
    struct stored_array *stored = NEW(struct stored_array);
    *stored = (struct stored_array){input_ref(input), offset, .whole = *array};
    for (int axis = 0; axis < array->rank; axis++) {
        int place = axis;
        for (; place > 0 && array->axes[stored->order[place - 1]].stride > array->axes[axis].stride;
             place--)
            stored->order[place] = stored->order[place - 1];
        stored->order[place] = axis;
    }
    array_attach_reader(array, read_box, stored, release);
}

bool stored_array_attach(struct array *array, struct input *input, uint64_t offset,
                         struct error *error)
{
    size_t size = array_bytes(array);
    if (!check_claim((double)size, input->size - MIN(offset, input->size), 1, error))
        return false;
    if (!input->bytes && size > LARGEST_READ_AT_ONCE) {
        leave_unread(array, input, offset);
        return true;
    }
    struct blob *bytes = input_take(input, offset, size, error);
    bool ok = bytes && array_attach(array, bytes, 0, ARRAY_ON_HOST, error);
    blob_unref(bytes);
    return ok;
}
