/* Checksums of the ranges that have been read of a file. A writer that has the file mapped changes
 * neither its size nor its time, so reading those ranges again is the only way to notice. It is not
 * thread-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { READ_LOG_RECENT = 256 };

/* All zeros is an empty log. */
struct read_log {
    /* A ring of the latest, which are most likely on show. */
    struct read_range {
        uint64_t offset;
        uint32_t size, crc;
    } recent[READ_LOG_RECENT];
    uint64_t added, recent_compared;

    /* Those that have left the ring. A projection needs them all. */
    struct read_range *older;
    size_t older_count, older_capacity, older_compared;
};

void read_log_add(struct read_log *log, uint64_t offset, const uint8_t *bytes, size_t size);

/* Compares about `budget` bytes of the recent ranges and as many of the older ones, going on from
 * where the last call stopped. Returns whether the file still holds them. */
bool read_log_compare(struct read_log *log, int fd, int64_t budget);

/* Leaves it empty. */
void read_log_clear(struct read_log *log);

/* Whether that range of the file has that CRC-32. */
bool file_range_has_crc(int fd, uint64_t offset, size_t size, uint32_t expected);
