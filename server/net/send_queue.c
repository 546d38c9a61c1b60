#include "net/send_queue.h"

#include <stdarg.h>
#include <sys/socket.h>

#include "base/memory.h"

enum { FRAGMENTS_PER_TURN = 16, SHORT_DIGITS = 15 };
_Static_assert(SEND_FRAGMENT <= UINT16_MAX, "a fragment's header has two bytes for its length");

struct fragment {
    uint8_t header[4];
    struct iovec pieces[256];
    int count;
    size_t size; /* of all pieces */
};

struct blob *blob_from_text(char *text)
{
    if (!text)
        abort(); /* out of memory, which ends the program for any small allocation */
    return blob_wrap(text, strlen(text), free, text);
}

char *text_from_json(const json_t *json, size_t flags)
{
    char *text = json_dumps(json, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(SHORT_DIGITS));
    json_t *read_back = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json_equal(json, read_back)) {
        free(text);
        text = json_dumps(json, flags | JSON_ENCODE_ANY);
    }
    json_decref(read_back);
    return text;
}

struct blob *blob_from_json(const json_t *json)
{
    return blob_from_text(text_from_json(json, JSON_COMPACT));
}

void send_queue_add_range(struct send_queue *queue, struct blob *blob, size_t from, size_t to)
{
    if (queue->count == queue->capacity) {
        queue->capacity = MAX(2 * queue->capacity, 4);
        queue->ranges = memory_resize(queue->ranges, queue->capacity, sizeof *queue->ranges);
    }
    queue->ranges[queue->count++] = (struct range){blob_ref(blob), from, to};
}

void send_queue_add(struct send_queue *queue, struct blob *blob)
{
    send_queue_add_range(queue, blob, 0, blob->size);
}

void send_queue_print(struct send_queue *queue, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    struct blob *blob = blob_from_text(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    va_end(arguments);
    send_queue_add(queue, blob);
    blob_unref(blob);
}

/* Fills in all pieces but the first, and moves past them. */
static void cut_fragment(struct send_queue *queue, struct fragment *fragment)
{
    fragment->count = 1;
    fragment->size = 0;
    while (fragment->size < SEND_FRAGMENT && fragment->count < COUNT_OF(fragment->pieces) &&
           queue->next < queue->count) {
        struct range *range = &queue->ranges[queue->next];
        size_t length = MIN(range->to - range->from, SEND_FRAGMENT - fragment->size);
        fragment->pieces[fragment->count++] =
            (struct iovec){range->blob->data + range->from, length};
        fragment->size += length;
        range->from += length;
        queue->next += range->from == range->to;
    }
}

/* The first piece is the header of RFC 6455, section 5.2. */
static void head_fragment(struct fragment *fragment, const struct send_queue *queue,
                          enum send_kind kind)
{
    enum { IS_LAST = 0x80, LENGTH_FOLLOWS = 126 };
    size_t size = fragment->size;
    uint8_t *header = fragment->header;
    header[0] = (queue->next == queue->count ? IS_LAST : 0) | (queue->has_begun ? 0 : kind);
    header[1] = (uint8_t)MIN(size, LENGTH_FOLLOWS);
    header[2] = (uint8_t)(size >> 8);
    header[3] = (uint8_t)size;
    size_t length = kind == SEND_HTTP ? 0 : size < LENGTH_FOLLOWS ? 2 : 4;
    fragment->pieces[0] = (struct iovec){header, length};
    fragment->size += length;
}

/* The library encrypts, keeps what a full socket leaves, and deals with one that has failed. */
static bool hand_over_rest(const struct fragment *fragment, size_t sent, struct lws *wsi)
{
    uint8_t buffer[LWS_PRE + sizeof fragment->header + SEND_FRAGMENT], *to = buffer + LWS_PRE;
    for (int i = 0; i < fragment->count; i++)
        to = mempcpy(to, fragment->pieces[i].iov_base, fragment->pieces[i].iov_len);
    return lws_write(wsi, buffer + LWS_PRE + sent, fragment->size - sent, LWS_WRITE_HTTP) >= 0;
}

/* lws_write() needs its bytes in one block, and making that is a quarter of the cost of sending. */
static bool send_fragment(struct fragment *fragment, struct lws *wsi)
{
    struct msghdr message = {.msg_iov = fragment->pieces, .msg_iovlen = fragment->count};
    ssize_t sent = lws_is_ssl(wsi) ? 0 : sendmsg(lws_get_socket_fd(wsi), &message, MSG_NOSIGNAL);
    return sent == (ssize_t)fragment->size || hand_over_rest(fragment, MAX(sent, 0), wsi);
}

static bool write_fragment(struct send_queue *queue, struct lws *wsi, enum send_kind kind)
{
    struct fragment fragment;
    int first = queue->next;
    cut_fragment(queue, &fragment);
    head_fragment(&fragment, queue, kind);
    bool ok = send_fragment(&fragment, wsi);
    for (int i = first; i < queue->next; i++)
        blob_unref(queue->ranges[i].blob);
    queue->has_begun = queue->next < queue->count;
    if (!queue->has_begun)
        queue->count = queue->next = 0;
    return ok;
}

bool send_queue_write(struct send_queue *queue, struct lws *wsi, enum send_kind kind)
{
    for (int turn = 0; turn < FRAGMENTS_PER_TURN && !lws_partial_buffered(wsi); turn++) {
        if (!write_fragment(queue, wsi, kind))
            return false;
        if (send_queue_is_empty(queue))
            return true;
    }
    lws_callback_on_writable(wsi);
    return true;
}

void send_queue_free(struct send_queue *queue)
{
    for (int i = queue->next; i < queue->count; i++)
        blob_unref(queue->ranges[i].blob);
    free(queue->ranges);
    *queue = (struct send_queue){0};
}
