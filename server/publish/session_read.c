/* What a publisher sends: memory, frames, parameters and updates. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "proto/publish_socket.h"
#include "publish/session.h"

enum { MESSAGES_PER_TURN = 64 };

#define MOST_SLOT_BYTES (UINT64_C(1) << 36)

json_t *session_parse(const struct wire_message *message, struct error *error)
{
    json_error_t why;
    json_t *json = json_loadb(message->text, message->size, 0, &why);
    if (!json)
        error_set(error, ERROR_BAD_REQUEST, "the message is not JSON: %s", why.text);
    return json;
}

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

static bool take_memory(struct session *session, const struct wire_message *message,
                        struct error *error)
{
    const struct wire_memory *offer = &message->memory;
    if (message->size < sizeof *offer || message->fd < 0)
        return FAIL(error, ERROR_BAD_REQUEST, "a slot's memory needs a size and a descriptor");
    if (offer->size == 0 || offer->size > MOST_SLOT_BYTES)
        return FAIL(error, ERROR_LIMIT, "a slot has 1 to %" PRIu64 " bytes, not %" PRIu64,
                    MOST_SLOT_BYTES, offer->size);
    struct lent_slot *slot = &session->slots[message->header.argument];
    struct gpu *gpu = engine_gpu(session->lobby->options.engine);
    blob_unref(slot->memory);
    slot->is_on_gpu = offer->is_on_gpu;
    slot->memory = slot->is_on_gpu ? gpu_import(gpu, message->fd, offer->size, error)
                                   : map_host_memory(message->fd, offer->size, error);
    if (slot->memory || !slot->is_on_gpu)
        return slot->memory;
    log_warn("%s: frames go through host memory: %s", stream_name(session->outlet->stream),
             error->message);
    session->state.flags |= WIRE_HOST_MEMORY_ONLY;
    return true;
}

static bool take_frame(struct session *session, const struct wire_message *message,
                       struct error *error)
{
    const struct wire_frame *frame = &message->frame;
    const struct lent_slot *slot = &session->slots[message->header.argument];
    if (message->size < sizeof *frame || (!slot->memory && !slot->is_on_gpu))
        return FAIL(error, ERROR_BAD_REQUEST, "a frame is cut short, or its slot has no memory");
    session->state.received = frame->sequence;
    if (!slot->memory) { /* it will come again, through the host */
        session->newest_slot = -1;
        return true;
    }
    struct loan loan;
    if (!loan_open(&loan, frame, slot->memory, slot->is_on_gpu, error))
        return false;
    session->newest_slot = (int)message->header.argument;
    outlet_offer(session->outlet, &loan, frame->flags & WIRE_OBEYS_PAUSE);
    waker_wake(engine_waker(session->lobby->options.engine));
    return true;
}

static bool declare(struct session *session, uint32_t index, json_t *description,
                    struct error *error)
{
    if (index >= WIRE_MOST_PARAMS)
        return FAIL(error, ERROR_LIMIT, "a stream has at most %d parameters", WIRE_MOST_PARAMS);
    if (!stream_declare(session->outlet->stream, description, error))
        return false;
    while (json_array_size(session->declared) <= index)
        json_array_append_new(session->declared, json_null());
    json_array_set(session->declared, index, description);
    return true;
}

/* A request that fails is the program's mistake, and no reason to hang up. */
static void take_request(struct session *session, const struct wire_message *message)
{
    struct error error;
    struct stream *stream = session->outlet->stream;
    json_t *json = session_parse(message, &error);
    bool ok = json && (message->header.type == WIRE_SET
                           ? stream_set(stream, json, session, &error)
                           : declare(session, message->header.argument, json, &error));
    json_decref(json);
    if (!ok)
        log_warn("%s: %s", stream_name(stream), error.message);
    text_print(session->state.problem, sizeof session->state.problem, "%s",
               ok ? "" : error.message);
    session->state.answered++;
}

static bool take(struct session *session, const struct wire_message *message, struct error *error)
{
    uint32_t type = message->header.type;
    if (!session->outlet && !session->is_welcome)
        return session_greet(session, message, error);
    if (!session->outlet || !session->is_welcome)
        return FAIL(error, ERROR_BAD_REQUEST, "only a publisher that is welcome may say more");
    if (type == WIRE_DECLARE || type == WIRE_SET) {
        take_request(session, message);
        return true;
    }
    if (type != WIRE_MEMORY && type != WIRE_FRAME)
        return FAIL(error, ERROR_BAD_REQUEST, "there is no message of type %" PRIu32, type);
    if (message->header.argument >= WIRE_SLOTS)
        return FAIL(error, ERROR_BAD_REQUEST, "there are only %d slots", WIRE_SLOTS);
    return (type == WIRE_MEMORY ? take_memory : take_frame)(session, message, error);
}

bool session_listens(const struct session *session)
{
    return !session->is_welcome || !session->outlet || outlet_has_loaded(session->outlet);
}

bool session_read(struct session *session)
{
    struct wire_message message;
    struct error error = {ERROR_BAD_REQUEST, "a message is too short or too long"};
    for (int i = 0; i < MESSAGES_PER_TURN && session_listens(session); i++) {
        enum wire_outcome outcome = wire_receive(session->socket, &message);
        if (outcome == WIRE_NOT_YET || outcome == WIRE_CLOSED)
            return outcome == WIRE_NOT_YET;
        bool ok = outcome == WIRE_GOT_ONE && take(session, &message, &error);
        if (message.fd >= 0)
            close(message.fd);
        if (!ok)
            return session_refuse(session, &error);
    }
    return true;
}

bool session_refuse(struct session *session, const struct error *error)
{
    log_warn("refused a publisher: %s", error->message);
    wire_send(session->socket, WIRE_REFUSAL, 0, error->message, strlen(error->message), -1);
    return false;
}

void session_release(struct session *session)
{
    if (session->outlet)
        outlet_detach(session->outlet);
    for (int i = 0; i < WIRE_SLOTS; i++)
        blob_unref(session->slots[i].memory);
    json_decref(session->declared);
}
