#include "publish/feedback.h"

#include <string.h>
#include <sys/eventfd.h>

#include "base/log.h"
#include "base/memory.h"
#include "proto/held_input.h"

struct feedback *feedback_create(int wake_fd)
{
    struct feedback *feedback = NEW(struct feedback);
    feedback->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    feedback->wake_fd = wake_fd;
    feedback->has_new_values = true;
    feedback->notices = json_array();
    feedback->references = 1;
    return feedback;
}

static void unref(struct feedback *feedback)
{
    if (--feedback->references > 0)
        return;
    json_decref(feedback->notices);
    free(feedback);
}

void feedback_close(struct feedback *feedback)
{
    if (!feedback)
        return;
    pthread_mutex_lock(&feedback->lock);
    feedback->wake_fd = -1;
    pthread_mutex_unlock(&feedback->lock);
    unref(feedback);
}

static struct feedback *lock(void *context)
{
    struct feedback *feedback = context;
    pthread_mutex_lock(&feedback->lock);
    return feedback;
}

static void wake_and_unlock(struct feedback *feedback)
{
    if (feedback->wake_fd >= 0 && eventfd_write(feedback->wake_fd, 1) != 0)
        log_warn("cannot wake the publishers' thread: %m");
    pthread_mutex_unlock(&feedback->lock);
}

static void note_values(void *context)
{
    struct feedback *feedback = lock(context);
    feedback->has_new_values = true;
    wake_and_unlock(feedback);
}

void feedback_drop_events(struct feedback *feedback, int count)
{
    feedback->event_count -= count;
    memmove(feedback->events, feedback->events + count,
            feedback->event_count * sizeof *feedback->events);
}

static void make_room(struct feedback *feedback)
{
    struct wire_event *events = feedback->events;
    int kept = 0;
    while (kept < feedback->event_count - 1 && !event_may_be_dropped(&events[kept]))
        kept++;
    memmove(events + 1, events, kept * sizeof *events);
    feedback_drop_events(feedback, 1);
}

static void add_event(struct feedback *feedback, const struct wire_event *event)
{
    if (feedback->event_count == FEEDBACK_MOST_EVENTS)
        make_room(feedback);
    feedback->events[feedback->event_count++] = *event;
}

static const struct pointer_space *own_space(const struct feedback *feedback,
                                             const struct pointer_space *space)
{
    static const struct pointer_space nothing;
    return feedback->has_picture ? space : &nothing;
}

static void note_pointer(void *context, const double at[2], bool is_pressed,
                         const struct pointer_space *space)
{
    struct feedback *feedback = lock(context);
    if (pointer_track(&feedback->pointer, at, is_pressed, own_space(feedback, space)))
        add_event(feedback, &feedback->pointer.last);
    wake_and_unlock(feedback);
}

static void note_captured(void *context, const struct wire_event *captured,
                          const struct pointer_space *space)
{
    struct feedback *feedback = lock(context);
    struct wire_event event = *captured;
    pointer_place_captured(&event, own_space(feedback, space));
    add_event(feedback, &event);
    wake_and_unlock(feedback);
}

void feedback_follow_pointer(struct feedback *feedback)
{
    lock(feedback)->has_picture = true;
    pthread_mutex_unlock(&feedback->lock);
}

static void note_notice(void *context, const char *text)
{
    struct feedback *feedback = lock(context);
    if (json_array_size(feedback->notices) < FEEDBACK_MOST_NOTICES)
        json_array_append_new(feedback->notices, json_string(text));
    wake_and_unlock(feedback);
}

struct run_listener feedback_listener(struct feedback *feedback, bool captures)
{
    return (struct run_listener){.values_changed = note_values,
                                 .pointer_moved = note_pointer,
                                 .captured = captures ? note_captured : NULL,
                                 .notice = note_notice,
                                 .context = feedback};
}

static void note_answer(void *context, const struct answer *answer)
{
    struct feedback *feedback = lock(context);
    feedback->is_awaiting = false;
    feedback->error = answer->error ? *answer->error : (struct error){0};
    wake_and_unlock(feedback);
    unref(feedback);
}

struct reply feedback_await(struct feedback *feedback)
{
    lock(feedback)->is_awaiting = true;
    pthread_mutex_unlock(&feedback->lock);
    feedback->references++;
    return (struct reply){note_answer, feedback};
}
