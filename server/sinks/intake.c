#include "sinks/intake.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "sinks/host_copier.h"
#include "sinks/store_rate.h"

enum { LEAST_FRAMES_IN_MEMORY = 4 };

struct arrivals {
    struct queued {
        struct arrival *arrival;
        struct reservation *reservation; /* or NULL */
    } * items;
    int count;
};

struct intake {
    atomic_int references; /* its stream's, and a worker's */
    struct waker waker;
    struct history_memory memory;

    pthread_mutex_t lock; /* guards the rest */
    struct history_limits limits;
    struct store_rate rate;
    int64_t offered;
    int run;
    int64_t first_step;     /* of that run */
    struct arrival *newest; /* NULL between runs */
    bool is_newest_stored, is_newest_queued, is_newest_flushed, is_newest_too_large;
    int frames_in_step;               /* before the newest */
    struct frame_history for_history; /* thinned too, should the render thread be held up */
    struct arrivals to_copy;
    bool has_worker, releases_copier, is_copy_awaited;
    struct host_copier copier; /* the worker's */
};

static void push(struct arrivals *list, struct arrival *arrival, struct reservation *reservation)
{
    list->items = memory_resize(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (struct queued){arrival_ref(arrival), reservation};
}

static struct queued pop(struct arrivals *list)
{
    if (list->count == 0)
        return (struct queued){0};
    struct queued first = list->items[0];
    memmove(list->items, list->items + 1, --list->count * sizeof *list->items);
    return first;
}

struct intake *intake_create(struct gpu *gpu, struct waker waker, struct history_memory memory)
{
    struct intake *intake = NEW(struct intake);
    *intake = (struct intake){.references = 1,
                              .waker = waker,
                              .memory = memory,
                              .limits = {HISTORY_MAX_DEPTH, memory.least, true},
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .copier = {gpu}};
    return intake;
}

void intake_unref(struct intake *intake)
{
    if (--intake->references > 0)
        return;
    arrival_unref(intake->newest);
    frame_history_clear(&intake->for_history);
    free(intake->to_copy.items);
    host_copier_release(&intake->copier);
    free(intake);
}

static void copy(struct intake *intake, struct queued queued)
{
    struct frame *frame = arrival_frame(queued.arrival);
    if (frame_needs_copy(frame)) {
        struct error error;
        struct frame *original = frame;
        if (!(frame = host_copier_copy(&intake->copier, original, &error)))
            log_warn("a frame cannot be stored: %s", error.message);
        arrival_replace_frame(queued.arrival, frame_ref(frame));
        frame_unref(original);
    }
    recorder_fill(queued.reservation, frame);
    frame_unref(frame);
}

static void work(void *context)
{
    struct intake *intake = context;
    pthread_mutex_lock(&intake->lock);
    while (intake->to_copy.count > 0 || intake->releases_copier) {
        struct queued queued = pop(&intake->to_copy);
        intake->releases_copier &= queued.arrival != NULL;
        pthread_mutex_unlock(&intake->lock);
        if (queued.arrival)
            copy(intake, queued);
        else
            host_copier_release(&intake->copier);
        arrival_unref(queued.arrival);
        pthread_mutex_lock(&intake->lock);
        if (intake->is_copy_awaited)
            waker_wake(intake->waker);
        intake->is_copy_awaited = false;
    }
    intake->has_worker = false;
    pthread_mutex_unlock(&intake->lock);
    intake_unref(intake);
}

/* The functions from here to is_new() are called with the lock held. */
static void start_worker(struct intake *intake)
{
    if (intake->has_worker)
        return;
    intake->has_worker = true;
    intake->references++;
    workers_post(work, intake);
}

static void release_copier(struct intake *intake)
{
    intake->releases_copier = true;
    start_worker(intake);
}

static void queue_newest(struct intake *intake, struct reservation *reservation)
{
    intake->is_newest_queued = true;
    push(&intake->to_copy, intake->newest, reservation);
    start_worker(intake);
}

static bool needs_copy(struct arrival *arrival)
{
    struct frame *frame = arrival_frame(arrival);
    bool is_needed = frame && frame_needs_copy(frame);
    frame_unref(frame);
    return is_needed;
}

static void store_newest(struct intake *intake)
{
    if (!intake->newest || intake->is_newest_stored || intake->limits.depth < HISTORY_LEAST_DEPTH ||
        intake->is_newest_too_large)
        return;
    intake->is_newest_stored = true;
    frame_history_add(&intake->for_history, arrival_ref(intake->newest), (struct clock_reading){0});
    frame_history_trim(&intake->for_history, intake->limits);
    if (!intake->is_newest_queued && needs_copy(intake->newest))
        queue_newest(intake, NULL);
}

/* A program gives a step's layers one by one, and only the last of those frames has them all. */
static bool completes_step(const struct intake *intake, const struct arrival *arrival, int items)
{
    const struct arrival *last = intake->newest;
    return last && !intake->is_newest_flushed && arrival->stamp.step == last->stamp.step &&
           intake->frames_in_step + 1 < items &&
           arrival_bytes(arrival, last) < arrival_bytes(arrival, NULL);
}

/* A program has three slots, and the live picture needs two. So unless the newest frame is being
 * copied anyway, it is passed over while the worker has another. */
static bool has_time(const struct intake *intake)
{
    return intake->is_newest_queued || !intake->has_worker;
}

/* A program that starts at a later step has resumed from a checkpoint, and goes on with the run. */
static bool begins_run(const struct intake *intake, const struct frame *frame)
{
    return !intake->newest && (intake->offered == 0 || frame->step <= intake->first_step);
}

static void fit_memory_cap(struct intake *intake, size_t frame_bytes)
{
    size_t wanted = MIN(LEAST_FRAMES_IN_MEMORY * frame_bytes, intake->memory.most);
    intake->limits.memory_cap = MAX(intake->limits.memory_cap, wanted);
    intake->is_newest_too_large = frame_bytes > intake->limits.memory_cap / 2;
}

static void add(struct intake *intake, struct frame *frame, enum demand demand,
                struct reservation *reservation)
{
    struct arrival *arrival = arrival_create(frame);
    bool completes = completes_step(intake, arrival, frame->count);
    if (store_rate_note_frame(&intake->rate, clock_now()) && !completes && has_time(intake))
        store_newest(intake);
    if (begins_run(intake, frame)) {
        intake->run++;
        intake->first_step = frame->step;
        intake->limits.memory_cap = intake->memory.least;
    }
    arrival->number = intake->offered++;
    arrival->run = intake->run;
    arrival->supersedes = completes && intake->is_newest_stored;
    intake->frames_in_step = completes ? intake->frames_in_step + 1 : 0;
    size_t bytes = arrival_bytes(arrival, intake->newest);
    arrival_unref(intake->newest);
    intake->newest = arrival;
    intake->is_newest_stored = intake->is_newest_queued = intake->is_newest_flushed = false;
    fit_memory_cap(intake, arrival_bytes(arrival, NULL));
    if (reservation)
        queue_newest(intake, reservation);
    if (demand == DEMAND_ALL || arrival->supersedes ||
        (has_time(intake) && store_rate_admit(&intake->rate, bytes, demand == DEMAND_WATCHED)))
        store_newest(intake);
}

static bool is_new(const struct intake *intake, const struct frame *frame)
{
    const struct arrival *last = intake->newest;
    return !last || last->stamp.time != frame->time || last->stamp.step != frame->step;
}

void intake_offer(struct intake *intake, struct frame *frame, enum demand demand,
                  struct reservation *reservation)
{
    pthread_mutex_lock(&intake->lock);
    if (reservation || is_new(intake, frame))
        add(intake, frame, demand, reservation);
    if (frame->is_flushed) {
        intake->is_newest_flushed = true;
        store_newest(intake);
    }
    pthread_mutex_unlock(&intake->lock);
}

void intake_store_newest(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    store_newest(intake);
    pthread_mutex_unlock(&intake->lock);
}

void intake_end_run(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    store_newest(intake);
    arrival_unref(intake->newest);
    intake->newest = NULL;
    release_copier(intake);
    pthread_mutex_unlock(&intake->lock);
}

void intake_set_depth(struct intake *intake, int depth)
{
    pthread_mutex_lock(&intake->lock);
    if (depth < HISTORY_LEAST_DEPTH && depth != intake->limits.depth)
        release_copier(intake);
    intake->limits.depth = depth;
    pthread_mutex_unlock(&intake->lock);
}

bool intake_has_copied(struct intake *intake, struct arrival *arrival)
{
    pthread_mutex_lock(&intake->lock);
    bool is_pending = needs_copy(arrival);
    intake->is_copy_awaited |= is_pending;
    pthread_mutex_unlock(&intake->lock);
    return !is_pending;
}

struct arrival *intake_take(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    struct arrival *arrival = frame_history_take_oldest(&intake->for_history);
    pthread_mutex_unlock(&intake->lock);
    return arrival;
}

struct intake_state intake_state(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    bool has_unstored = intake->offered > 0 && !intake->is_newest_stored;
    struct intake_state state = {intake->offered, intake->limits.memory_cap, has_unstored,
                                 intake->is_newest_too_large, intake->for_history.lacks_memory};
    pthread_mutex_unlock(&intake->lock);
    return state;
}
