#include "net/spool.h"

#include <stdarg.h>

#include "base/memory.h"

enum { FRAGMENTS_PER_TURN = 8, SHORT_DIGITS = 15 };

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

static size_t gather(struct spool *spool, uint8_t *to)
{
    size_t size = 0;
    while (size < SPOOL_FRAGMENT && spool->next < spool->count) {
        struct range *range = &spool->ranges[spool->next];
        size_t length = MIN(range->to - range->from, SPOOL_FRAGMENT - size);
        memcpy(to + size, range->blob->data + range->from, length);
        size += length;
        range->from += length;
        if (range->from == range->to) {
            blob_unref(range->blob);
            spool->next++;
        }
    }
    return size;
}

bool spool_write(struct spool *spool, struct lws *wsi, enum lws_write_protocol kind)
{
    uint8_t buffer[LWS_PRE + SPOOL_FRAGMENT];
    for (int turn = 0; turn < FRAGMENTS_PER_TURN && (turn == 0 || !lws_send_pipe_choked(wsi));
         turn++) {
        size_t size = gather(spool, buffer + LWS_PRE);
        bool is_last = spool->next == spool->count;
        int mode = kind == LWS_WRITE_HTTP ? (int)kind
                                          : lws_write_ws_flags(kind, !spool->has_begun, is_last);
        if (lws_write(wsi, buffer + LWS_PRE, size, mode) < 0)
            return false;
        spool->has_begun = !is_last;
        if (is_last) {
            spool->count = spool->next = 0;
            return true;
        }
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
