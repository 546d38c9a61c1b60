/* The memory that a publisher shares, and the frames that it puts there. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"
#include "publish/program_source.h"
#include "publish/published_frame.h"
#include "publish/session.h"

#define MOST_SLOT_BYTES (UINT64_C(1) << 36)

struct mapping {
    void *data;
    size_t size;
};

static void unmap(void *owner)
{
    struct mapping *mapping = owner;
    if (munmap(mapping->data, mapping->size) != 0)
        log_warn("cannot unmap a publisher's memory: %m");
    free(mapping);
}

/* Without the seal, the publisher could cut the file short under a reader. */
static struct blob *map_host_memory(int fd, size_t size, struct error *error)
{
    struct stat status;
    int seals = fcntl(fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(fd, &status) != 0 ||
        (size_t)status.st_size < size) {
        error_set(error, ERROR_BAD_REQUEST,
                  "host memory must be a memfd of the stated size, sealed against shrinking");
        return NULL;
    }
    void *data = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED) {
        error_set(error, ERROR_OUT_OF_MEMORY, "cannot map %zu bytes: %m", size);
        return NULL;
    }
    struct mapping *mapping = NEW(struct mapping);
    *mapping = (struct mapping){data, size};
    return blob_wrap(data, size, unmap, mapping);
}

bool session_take_memory(struct session *session, const struct wire_message *message,
                         struct error *error)
{
    const struct wire_memory *offer = &message->memory;
    if (message->size < sizeof *offer || message->fd < 0)
        return FAIL(error, ERROR_BAD_REQUEST, "a slot's memory needs a size and a descriptor");
    if (offer->size == 0 || offer->size > MOST_SLOT_BYTES)
        return FAIL(error, ERROR_LIMIT, "a slot has 1 to %" PRIu64 " bytes, not %" PRIu64,
                    MOST_SLOT_BYTES, offer->size);
    struct mapped_slot *slot = &session->slots[message->header.argument];
    struct gpu *gpu = engine_gpu(session->options->engine);
    if (session->newest_slot == (int)message->header.argument)
        session->newest_slot = -1;
    blob_unref(slot->memory);
    slot->is_on_gpu = offer->is_on_gpu;
    slot->memory = slot->is_on_gpu ? gpu_import(gpu, message->fd, offer->size, error)
                                   : map_host_memory(message->fd, offer->size, error);
    if (slot->memory || !slot->is_on_gpu)
        return slot->memory;
    log_warn("%s: frames go through host memory: %s", stream_name(session->stream), error->message);
    session->state.flags |= WIRE_HOST_MEMORY_ONLY;
    return true;
}

/* Only the bytes that the frame says it uses, since no more are kept when the program ends. */
static struct frame *open_frame(const struct wire_frame *wire, const struct mapped_slot *slot,
                                int64_t step, struct error *error)
{
    if (wire->bytes > slot->memory->size) {
        error_set(error, ERROR_BAD_REQUEST, "the frame has %" PRIu64 " bytes, and its slot %zu",
                  wire->bytes, slot->memory->size);
        return NULL;
    }
    struct blob *used = blob_slice(slot->memory, 0, wire->bytes);
    struct frame *frame = published_frame_open(
        wire, used, slot->is_on_gpu ? IN_DEVICE_SLOT : IN_HOST_SLOT, step, error);
    blob_unref(used);
    return frame;
}

/* Takes `given` over, which is NULL if the program said nothing. */
static void settle(struct session *session, const char *name, json_t *given)
{
    if (run_settle(session->stream, name, given ? given : json_null()) && given)
        session_tell_inherited(session, name, given);
    json_decref(given);
}

/* What show() was given counts as the default of the parameter that a viewer can overrule it with.
 */
static void settle_look(struct session *session, const struct wire_frame *wire)
{
    const double *range = wire->range;
    settle(session, "display.range",
           range[0] != range[1] ? json_pack("[ff]", range[0], range[1]) : NULL);
    settle(session, "data.layout", wire->layout[0] ? json_string(wire->layout) : NULL);
    settle(session, "data.missing", wire->missing[0] ? json_string(wire->missing) : NULL);
}

/* A run's first frame is drawn even if nobody watches. Any guess or failure then reaches the
 * program's terminal, even if it shows one frame and exits. */
static void draw_first_frame(struct session *session)
{
    session->has_shown = true;
    feedback_follow_pointer(session->feedback);
    session->state.flags |= WIRE_DRAWING_FIRST_FRAME;
    stream_await_frame(session->stream, feedback_await(session->feedback));
}

static void suggest_points(struct session *session)
{
    session->has_suggested_points = true;
    session_notify(session, WIRE_SAY_ONCE,
                   "this array is shown as a narrow picture. If its rows are positions, use "
                   "points(xyz, color); if not, layout=\"HW\" silences this");
}

bool session_take_frame(struct session *session, const struct wire_message *message,
                        struct error *error)
{
    const struct wire_frame *wire = &message->frame;
    const struct mapped_slot *slot = &session->slots[message->header.argument];
    if (message->size < sizeof *wire || (!slot->memory && !slot->is_on_gpu))
        return FAIL(error, ERROR_BAD_REQUEST, "a frame is cut short, or its slot has no memory");
    session->state.received = wire->sequence;
    if (!slot->memory) { /* it will come again, through the host */
        session->newest_slot = -1;
        return true;
    }
    struct pass *source = run_source(session->stream);
    struct frame *frame = open_frame(wire, slot, program_source_next_step(source), error);
    if (!frame)
        return false;
    session->newest_slot = (int)message->header.argument;
    session->newest = *wire;
    session->newest_step = frame->step;
    if (wire->flags & WIRE_OBEYS_PAUSE && !session->obeys_pause) {
        session->obeys_pause = true;
        run_obey_pause(session->stream);
    }
    if (!session->has_shown) {
        if (!(wire->flags & WIRE_IS_POINTS))
            settle_look(session, wire);
        run_note_first_frame(session->stream);
    }
    program_source_offer(source, frame);
    if (!session->has_suggested_points && published_frame_resembles_points(wire))
        suggest_points(session);
    if (!session->has_shown)
        draw_first_frame(session);
    waker_wake(engine_waker(session->options->engine));
    return true;
}

struct download {
    struct gpu *gpu;
    struct blob *from, *to;
    struct error error;
};

/* On the render thread. */
static void download(void *context)
{
    struct download *job = context;
    job->to = gpu_download(job->gpu, job->from, &job->error);
    if (job->to && !gpu_wait(job->gpu, &job->error)) {
        blob_unref(job->to);
        job->to = NULL;
    }
}

/* NULL, having logged why, if the GPU fails. */
static struct blob *last_frame_on_host(struct session *session)
{
    const struct mapped_slot *slot = &session->slots[session->newest_slot];
    struct blob *used = blob_slice(slot->memory, 0, session->newest.bytes);
    if (!slot->is_on_gpu)
        return used;
    struct download job = {engine_gpu(session->options->engine), used,
                           .error = {ERROR_UNAVAILABLE, "the server is stopping"}};
    engine_call(session->options->engine, download, &job);
    blob_unref(used);
    if (!job.to)
        log_warn("%s: its last frame stays on the GPU: %s", stream_name(session->stream),
                 job.error.message);
    return job.to;
}

void session_keep_last_frame(struct session *session)
{
    struct blob *bytes = session->newest_slot < 0 ? NULL : last_frame_on_host(session);
    if (!bytes)
        return;
    struct blob *kept =
        run_keep_frame(session->stream, &session->newest, sizeof session->newest, bytes);
    struct error error;
    struct frame *frame =
        published_frame_open(&session->newest, kept ? kept : bytes,
                             kept ? IN_KEPT_COPY : IN_HOST_SLOT, session->newest_step, &error);
    blob_unref(kept);
    blob_unref(bytes);
    if (!frame) {
        log_warn("%s: cannot keep its last frame: %s", stream_name(session->stream), error.message);
        return;
    }
    program_source_offer(run_source(session->stream), frame); /* run_end() has it read */
}
