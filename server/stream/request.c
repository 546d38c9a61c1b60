#include "stream/request.h"

#include "base/memory.h"

struct request *request_create(enum request_kind kind, struct reply reply)
{
    struct request *request = NEW(struct request);
    request->kind = kind;
    request->reply = reply;
    return request;
}

static void reply_and_free(struct request *request, struct answer answer)
{
    frame_unref(request->frame);
    blob_unref(request->kept.bytes);
    if (request->reply.send)
        request->reply.send(request->reply.context, &answer);
    free(request);
}

void request_answer(struct request *request, json_t *message)
{
    reply_and_free(request, (struct answer){.message = message});
    json_decref(message);
}

void request_show(struct request *request, const struct inspected *inspected)
{
    request->inspection.run(request->inspection.context, inspected, NULL);
    free(request);
}

void request_refuse(struct request *request, const struct error *error)
{
    if (request->kind == REQUEST_INSPECTION)
        request->inspection.run(request->inspection.context, NULL, error);
    reply_and_free(request, (struct answer){.error = error});
}

void requests_refuse(struct requests *requests, const struct error *error)
{
    for (struct request *request; (request = TAILQ_FIRST(requests));) {
        TAILQ_REMOVE(requests, request, link);
        request_refuse(request, error);
    }
}
