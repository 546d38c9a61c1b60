#include "sources/read_log.h"

#include <libdeflate.h>
#include <string.h>

#include "base/file_state.h"
#include "base/memory.h"

enum {
    LARGEST_RANGE = 256 << 10,
    LEAST_COST = 4 << 10, /* what a read costs, in bytes, however short it is */
};

static int compare_ranges(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct read_range));
}

/* So the log stops growing when the same planes are read again and again. */
static void drop_duplicates(struct read_log *log)
{
    if (log->older_count == 0)
        return;
    qsort(log->older, log->older_count, sizeof *log->older, compare_ranges);
    size_t count = 1;
    for (size_t i = 1; i < log->older_count; i++)
        if (compare_ranges(&log->older[i], &log->older[count - 1]) != 0)
            log->older[count++] = log->older[i];
    log->older_count = count;
}

static void add_older(struct read_log *log, struct read_range range)
{
    if (log->older_count == log->older_capacity) {
        drop_duplicates(log);
        log->older_capacity = 2 * log->older_count + READ_LOG_RECENT;
        log->older = memory_resize(log->older, log->older_capacity, sizeof *log->older);
    }
    log->older[log->older_count++] = range;
}

/* The last range if `offset` continues it, or else a new one. */
static struct read_range *find_range_to_extend(struct read_log *log, uint64_t offset)
{
    struct read_range *range = &log->recent[(log->added - 1) % READ_LOG_RECENT];
    if (log->added > 0 && range->size < LARGEST_RANGE && range->offset + range->size == offset)
        return range;
    range = &log->recent[log->added % READ_LOG_RECENT];
    if (log->added++ >= READ_LOG_RECENT)
        add_older(log, *range);
    *range = (struct read_range){.offset = offset};
    return range;
}

void read_log_add(struct read_log *log, uint64_t offset, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0, count; done < size; done += count) {
        struct read_range *range = find_range_to_extend(log, offset + done);
        count = MIN(size - done, LARGEST_RANGE - range->size);
        range->crc = libdeflate_crc32(range->crc, bytes + done, count);
        range->size += count;
    }
    log->recent_compared = 0;
}

bool file_range_has_crc(int fd, uint64_t offset, size_t size, uint32_t expected)
{
    uint8_t piece[64 << 10];
    uint32_t crc = 0;
    for (size_t done = 0; done < size; done += sizeof piece) {
        size_t count = MIN(sizeof piece, size - done);
        if (file_read_at(fd, piece, count, offset + done) != (int64_t)count)
            return false;
        crc = libdeflate_crc32(crc, piece, count);
    }
    return crc == expected;
}

static bool still_holds(int fd, struct read_range range, int64_t *budget)
{
    *budget -= MAX(range.size, LEAST_COST);
    return file_range_has_crc(fd, range.offset, range.size, range.crc);
}

bool read_log_compare(struct read_log *log, int fd, int64_t budget)
{
    uint64_t count = MIN(log->added, READ_LOG_RECENT);
    int64_t left = budget;
    for (uint64_t i = 0; i < count && left > 0; i++) {
        uint64_t age = log->recent_compared++ % count;
        if (!still_holds(fd, log->recent[(log->added - 1 - age) % READ_LOG_RECENT], &left))
            return false;
    }
    left = budget;
    for (size_t i = 0; i < log->older_count && left > 0; i++)
        if (!still_holds(fd, log->older[log->older_compared++ % log->older_count], &left))
            return false;
    return true;
}

void read_log_clear(struct read_log *log)
{
    free(log->older);
    *log = (struct read_log){0};
}
