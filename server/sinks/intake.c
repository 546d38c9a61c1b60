#include "sinks/intake.h"

#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "sinks/host_copier.h"
#include "sinks/store_rate.h"

struct arrivals {
    struct queued {
        struct arrival *arrival;
        bool is_for_sink;
    } * items;
    int count;
};

struct intake {
    atomic_int references; /* its stream's, and a worker's */
    struct waker waker;
    size_t memory_cap;
    atomic_bool is_storing;

    pthread_mutex_t sink_lock; /* held during its calls */
    struct frame_sink sink;

    pthread_mutex_t lock; /* guards the rest */
    struct store_rate rate;
    int64_t offered;
    int run;
    struct arrival *newest;
    bool is_newest_stored, is_newest_queued, is_newest_flushed;
    int frames_in_step; /* before the newest */
    struct arrivals for_history, to_copy;
    size_t bytes_for_history;
    bool has_worker, forgets_copies;
    struct host_copier copier; /* the worker's */
};

static void push(struct arrivals *list, struct arrival *arrival, bool is_for_sink)
{
    list->items = memory_resize(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = (struct queued){arrival_ref(arrival), is_for_sink};
}

static struct queued pop(struct arrivals *list)
{
    if (list->count == 0)
        return (struct queued){0};
    struct queued first = list->items[0];
    memmove(list->items, list->items + 1, --list->count * sizeof *list->items);
    return first;
}

static void clear(struct arrivals *list)
{
    while (list->count > 0)
        arrival_unref(list->items[--list->count].arrival);
    free(list->items);
}

struct intake *intake_create(struct gpu *gpu, struct waker waker, size_t memory_cap)
{
    struct intake *intake = NEW(struct intake);
    *intake = (struct intake){.references = 1,
                              .waker = waker,
                              .memory_cap = memory_cap,
                              .is_storing = true,
                              .sink_lock = PTHREAD_MUTEX_INITIALIZER,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .copier = {gpu}};
    return intake;
}

static void release(struct intake *intake)
{
    if (--intake->references > 0)
        return;
    arrival_unref(intake->newest);
    clear(&intake->for_history);
    clear(&intake->to_copy);
    host_copier_release(&intake->copier);
    free(intake);
}

void intake_destroy(struct intake *intake)
{
    intake_set_sink(intake, (struct frame_sink){0});
    release(intake);
}

void intake_set_sink(struct intake *intake, struct frame_sink sink)
{
    pthread_mutex_lock(&intake->sink_lock);
    intake->sink = sink;
    pthread_mutex_unlock(&intake->sink_lock);
}

void intake_set_storing(struct intake *intake, bool is_storing)
{
    intake->is_storing = is_storing;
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
    pthread_mutex_lock(&intake->sink_lock);
    if (queued.is_for_sink && intake->sink.take)
        intake->sink.take(intake->sink.context, frame);
    pthread_mutex_unlock(&intake->sink_lock);
    frame_unref(frame);
}

static void work(void *context)
{
    struct intake *intake = context;
    pthread_mutex_lock(&intake->lock);
    while (intake->to_copy.count > 0 || intake->forgets_copies) {
        struct queued queued = pop(&intake->to_copy);
        intake->forgets_copies &= queued.arrival != NULL;
        pthread_mutex_unlock(&intake->lock);
        if (queued.arrival)
            copy(intake, queued);
        else
            host_copier_release(&intake->copier);
        arrival_unref(queued.arrival);
        pthread_mutex_lock(&intake->lock);
    }
    intake->has_worker = false;
    pthread_mutex_unlock(&intake->lock);
    release(intake);
}

/* This and the next four are called with the lock held. */
static void start_worker(struct intake *intake)
{
    if (intake->has_worker)
        return;
    intake->has_worker = true;
    intake->references++;
    workers_post(work, intake);
}

static void queue_newest(struct intake *intake, bool is_for_sink)
{
    intake->is_newest_queued = true;
    push(&intake->to_copy, intake->newest, is_for_sink);
    start_worker(intake);
}

static struct arrival *take(struct intake *intake)
{
    struct arrival *arrival = pop(&intake->for_history).arrival;
    if (arrival)
        intake->bytes_for_history -= arrival_bytes(arrival, NULL);
    return arrival;
}

static bool is_too_large(const struct intake *intake)
{
    return intake->newest && arrival_bytes(intake->newest, NULL) > intake->memory_cap / 2;
}

static void store_newest(struct intake *intake)
{
    if (!intake->newest || intake->is_newest_stored || !intake->is_storing || is_too_large(intake))
        return;
    intake->is_newest_stored = true;
    push(&intake->for_history, intake->newest, false);
    intake->bytes_for_history += arrival_bytes(intake->newest, NULL);
    while (intake->bytes_for_history > intake->memory_cap) /* the render thread is held up */
        arrival_unref(take(intake));
    if (intake->is_newest_queued)
        return;
    struct frame *frame = arrival_frame(intake->newest);
    if (frame && frame_needs_copy(frame)) {
        queue_newest(intake, false);
        waker_wake(intake->waker);
    }
    frame_unref(frame);
}

/* A program gives a step's layers one by one, and only the last of those frames has them all. */
static bool completes_step(const struct intake *intake, const struct arrival *arrival, int items)
{
    const struct arrival *last = intake->newest;
    return last && !intake->is_newest_flushed && arrival->stamp.step == last->stamp.step &&
           intake->frames_in_step + 1 < items &&
           arrival_bytes(arrival, last) < arrival_bytes(arrival, NULL);
}

static void add(struct intake *intake, struct frame *frame, enum demand demand, bool is_for_sink)
{
    struct arrival *arrival = arrival_create(frame);
    bool completes = completes_step(intake, arrival, frame->count);
    if (store_rate_note_frame(&intake->rate, clock_now()) && !completes)
        store_newest(intake);
    arrival->number = intake->offered++;
    arrival->run = intake->run;
    arrival->supersedes = completes && intake->is_newest_stored;
    intake->frames_in_step = completes ? intake->frames_in_step + 1 : 0;
    size_t bytes = arrival_bytes(arrival, intake->newest);
    arrival_unref(intake->newest);
    intake->newest = arrival;
    intake->is_newest_stored = intake->is_newest_queued = intake->is_newest_flushed = false;
    if (is_for_sink)
        queue_newest(intake, true);
    if (demand == DEMAND_ALL || arrival->supersedes ||
        store_rate_admit(&intake->rate, bytes, demand == DEMAND_WATCHED))
        store_newest(intake);
}

static bool is_new(struct intake *intake, const struct frame *frame)
{
    pthread_mutex_lock(&intake->lock);
    bool is_repeated = intake->newest && intake->newest->stamp.time == frame->time &&
                       intake->newest->stamp.step == frame->step;
    pthread_mutex_unlock(&intake->lock);
    return !is_repeated;
}

static bool sink_wants(struct intake *intake, const struct frame *frame)
{
    pthread_mutex_lock(&intake->sink_lock);
    bool wants = intake->sink.wants && intake->sink.wants(intake->sink.context, frame);
    pthread_mutex_unlock(&intake->sink_lock);
    return wants;
}

void intake_offer(struct intake *intake, struct frame *frame, enum demand demand)
{
    bool adds = is_new(intake, frame), is_for_sink = adds && sink_wants(intake, frame);
    pthread_mutex_lock(&intake->lock);
    if (adds)
        add(intake, frame, demand, is_for_sink);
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
    if (intake->newest && !intake->is_newest_stored && !intake->is_newest_queued)
        arrival_replace_frame(intake->newest, NULL);
    intake->is_newest_flushed = intake->forgets_copies = true;
    intake->run++;
    start_worker(intake);
    pthread_mutex_unlock(&intake->lock);
}

struct arrival *intake_take(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    struct arrival *arrival = take(intake);
    pthread_mutex_unlock(&intake->lock);
    return arrival;
}

struct intake_state intake_state(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    bool has_unstored = intake->newest && !intake->is_newest_stored;
    struct intake_state state = {intake->offered, has_unstored,
                                 has_unstored && is_too_large(intake)};
    pthread_mutex_unlock(&intake->lock);
    return state;
}

bool intake_is_idle(struct intake *intake)
{
    pthread_mutex_lock(&intake->lock);
    bool is_idle = !intake->has_worker;
    pthread_mutex_unlock(&intake->lock);
    return is_idle;
}
