#include "net/spool.h"

#include <stdarg.h>
#include <sys/socket.h>

#include "base/memory.h"

enum { FRAGMENTS_PER_TURN = 16, SHORT_DIGITS = 15 };
_Static_assert(SPOOL_FRAGMENT <= UINT16_MAX, "a fragment's header has two bytes for its length");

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

struct blob *blob_from_json(const json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(SHORT_DIGITS));
    json_t *read_back = json_loads(text, 0, NULL);
    if (!json_equal(json, read_back)) {
        free(text);
        text = json_dumps(json, JSON_COMPACT);
    }
    json_decref(read_back);
    return blob_from_text(text);
}

void spool_add_range(struct spool *spool, struct blob *blob, size_t from, size_t to)
{
    if (spool->count == spool->capacity) {
        spool->capacity = MAX(2 * spool->capacity, 4);
        spool->ranges = memory_resize(spool->ranges, spool->capacity, sizeof *spool->ranges);
    }
    spool->ranges[spool->count++] = (struct range){blob_ref(blob), from, to};
}

void spool_add(struct spool *spool, struct blob *blob)
{
    spool_add_range(spool, blob, 0, blob->size);
}

void spool_print(struct spool *spool, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    struct blob *blob = blob_from_text(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    va_end(arguments);
    spool_add(spool, blob);
    blob_unref(blob);
}

/* Fills in all pieces but the first, and moves past them. */
static void cut_fragment(struct spool *spool, struct fragment *fragment)
{
    fragment->count = 1;
    fragment->size = 0;
    while (fragment->size < SPOOL_FRAGMENT && fragment->count < COUNT_OF(fragment->pieces) &&
           spool->next < spool->count) {
        struct range *range = &spool->ranges[spool->next];
        size_t length = MIN(range->to - range->from, SPOOL_FRAGMENT - fragment->size);
        fragment->pieces[fragment->count++] =
            (struct iovec){range->blob->data + range->from, length};
        fragment->size += length;
        range->from += length;
        spool->next += range->from == range->to;
    }
}

/* The first piece is the header of RFC 6455, section 5.2. */
static void head_fragment(struct fragment *fragment, const struct spool *spool,
                          enum spool_kind kind)
{
    enum { IS_LAST = 0x80, LENGTH_FOLLOWS = 126 };
    size_t size = fragment->size;
    uint8_t *header = fragment->header;
    header[0] = (spool->next == spool->count ? IS_LAST : 0) | (spool->has_begun ? 0 : kind);
    header[1] = (uint8_t)MIN(size, LENGTH_FOLLOWS);
    header[2] = (uint8_t)(size >> 8);
    header[3] = (uint8_t)size;
    size_t length = kind == SPOOL_HTTP ? 0 : size < LENGTH_FOLLOWS ? 2 : 4;
    fragment->pieces[0] = (struct iovec){header, length};
    fragment->size += length;
}

/* The library encrypts, keeps what a full socket leaves, and deals with one that has failed. */
static bool hand_over_rest(const struct fragment *fragment, size_t sent, struct lws *wsi)
{
    uint8_t buffer[LWS_PRE + sizeof fragment->header + SPOOL_FRAGMENT], *to = buffer + LWS_PRE;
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

static bool write_fragment(struct spool *spool, struct lws *wsi, enum spool_kind kind)
{
    struct fragment fragment;
    int first = spool->next;
    cut_fragment(spool, &fragment);
    head_fragment(&fragment, spool, kind);
    bool ok = send_fragment(&fragment, wsi);
    for (int i = first; i < spool->next; i++)
        blob_unref(spool->ranges[i].blob);
    spool->has_begun = spool->next < spool->count;
    if (!spool->has_begun)
        spool->count = spool->next = 0;
    return ok;
}

bool spool_write(struct spool *spool, struct lws *wsi, enum spool_kind kind)
{
    for (int turn = 0; turn < FRAGMENTS_PER_TURN && !lws_partial_buffered(wsi); turn++) {
        if (!write_fragment(spool, wsi, kind))
            return false;
        if (spool_is_empty(spool))
            return true;
    }
    lws_callback_on_writable(wsi);
    return true;
}

void spool_free(struct spool *spool)
{
    for (int i = spool->next; i < spool->count; i++)
        blob_unref(spool->ranges[i].blob);
    free(spool->ranges);
    *spool = (struct spool){0};
}
