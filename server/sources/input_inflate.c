/* Reads anywhere in a deflated stream. Inflating only goes forward, so the inflater's state is
 * saved at intervals, and a read starts from the last such checkpoint before it. */
#include <pthread.h>
#include <zlib.h>

#include "base/memory.h"
#include "sources/format.h"
#include "sources/input.h"

enum { CHECKPOINT_INTERVAL = 16 << 20, BUFFER_SIZE = 64 << 10 };
enum { WINDOW_RAW = -MAX_WBITS, WINDOW_GZIP = 16 + MAX_WBITS };

struct position {
    z_stream zlib; /* its state points back at it, so a position is never moved */
    uint64_t packed, unpacked;
    uint32_t crc; /* of all before it */
    bool is_at_end;
};

struct inflater {
    struct input input;
    int window_bits;
    uint32_t expected_crc; /* of a raw stream; gzip has its own */
    pthread_mutex_t lock;
    struct position *now; /* NULL at first, and after a failure */
    struct position **checkpoints;
    size_t checkpoint_count;
    uint8_t packed[BUFFER_SIZE], skipped[BUFFER_SIZE];
};

static void position_free(struct position *position)
{
    if (position)
        inflateEnd(&position->zlib);
    free(position);
}

/* A copy of `from`, or the start if that is NULL. */
static struct position *position_create(struct position *from, int window_bits, struct error *error)
{
    struct position *position = NEW(struct position);
    if (from)
        *position = *from;
    if ((from ? inflateCopy(&position->zlib, &from->zlib)
              : inflateInit2(&position->zlib, window_bits)) != Z_OK) {
        error_set(error, ERROR_OUT_OF_MEMORY, "no memory to inflate the file");
        free(position);
        return NULL;
    }
    position->zlib.avail_in = 0;
    return position;
}

static bool refill(struct inflater *self, struct error *error)
{
    struct position *now = self->now;
    int64_t count =
        input_read_some(self->input.parent, now->packed, BUFFER_SIZE, self->packed, error);
    now->zlib.next_in = self->packed;
    now->zlib.avail_in = (uInt)MAX(count, 0);
    return count >= 0;
}

static bool inflate_into(struct inflater *self, uint8_t *to, uInt size, struct error *error)
{
    struct position *now = self->now;
    z_stream *zlib = &now->zlib;
    zlib->next_out = to;
    zlib->avail_out = size;
    while (zlib->avail_out > 0) {
        if (zlib->avail_in == 0 && !refill(self, error))
            return false;
        uInt available = zlib->avail_in;
        /* A gzip file may be several streams, one after another. */
        int result = now->is_at_end ? inflateReset(zlib) : inflate(zlib, Z_NO_FLUSH);
        now->packed += available - zlib->avail_in;
        now->is_at_end = result == Z_STREAM_END;
        /* Only zlib knows that the bytes ran out: it may still hold the rest of a match. */
        if (result == Z_BUF_ERROR)
            return FAIL(error, ERROR_BAD_FILE, "the file is truncated");
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(error, ERROR_BAD_FILE, "its compressed data is damaged: %s",
                        zlib->msg ? zlib->msg : zError(result));
    }
    now->unpacked += size;
    if (self->window_bits == WINDOW_GZIP)
        return true;
    now->crc = (uint32_t)crc32(now->crc, to, size);
    return now->unpacked < self->input.size || now->crc == self->expected_crc ||
           FAIL(error, ERROR_BAD_FILE, "its compressed data is damaged: the checksum is wrong");
}

/* Inflates up to `end`, into `to` unless that is NULL. */
static bool advance(struct inflater *self, uint64_t end, uint8_t *to, struct error *error)
{
    while (self->now->unpacked < end) {
        uint64_t at = self->now->unpacked;
        if (at == (self->checkpoint_count + 1) * CHECKPOINT_INTERVAL) {
            struct position *copy = position_create(self->now, self->window_bits, error);
            if (!copy)
                return false;
            self->checkpoints = memory_resize(self->checkpoints, self->checkpoint_count + 1,
                                              sizeof(struct position *));
            self->checkpoints[self->checkpoint_count++] = copy;
        }
        uint64_t size = MIN(end - at, CHECKPOINT_INTERVAL - at % CHECKPOINT_INTERVAL);
        size = to ? size : MIN(size, BUFFER_SIZE);
        if (!inflate_into(self, to ? to : self->skipped, (uInt)size, error))
            return false;
        to = to ? to + size : NULL;
    }
    return true;
}

static bool seek(struct inflater *self, uint64_t offset, struct error *error)
{
    size_t passed = MIN(offset / CHECKPOINT_INTERVAL, self->checkpoint_count);
    if (!self->now || self->now->unpacked > offset ||
        self->now->unpacked < passed * CHECKPOINT_INTERVAL) {
        position_free(self->now);
        self->now = position_create(passed ? self->checkpoints[passed - 1] : NULL,
                                    self->window_bits, error);
    }
    return self->now && advance(self, offset, NULL, error);
}

static bool read_inflated(struct input *input, uint64_t offset, size_t size, void *to,
                          struct error *error)
{
    struct inflater *self = (struct inflater *)input;
    pthread_mutex_lock(&self->lock);
    bool ok = seek(self, offset, error) && advance(self, offset + size, to, error);
    if (!ok) {
        position_free(self->now);
        self->now = NULL;
    }
    pthread_mutex_unlock(&self->lock);
    return ok;
}

static void close_inflater(struct input *input)
{
    struct inflater *self = (struct inflater *)input;
    position_free(self->now);
    for (size_t i = 0; i < self->checkpoint_count; i++)
        position_free(self->checkpoints[i]);
    free(self->checkpoints);
}

static struct input *create(struct input *packed, int window_bits, uint64_t size, uint32_t crc)
{
    static const struct input_ops ops = {read_inflated, close_inflater};
    struct inflater *self = input_create(&ops, sizeof *self, packed);
    self->input.size = MIN(size, packed->size * DEFLATE_EXPANSION);
    self->window_bits = window_bits;
    self->expected_crc = crc;
    self->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return &self->input;
}

struct input *input_from_gzip(struct input *packed)
{
    return create(packed, WINDOW_GZIP, UINT64_MAX, 0);
}

struct input *input_from_deflate(struct input *packed, uint64_t size, uint32_t crc)
{
    return create(packed, WINDOW_RAW, size, crc);
}
