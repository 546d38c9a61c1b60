/* Finds a segment's place in the output, and sends its bytes there. */
#pragma once

#include "kernels/jpeg/bytes.cuh"

/* A segment adds up the lengths of those before it in its group. The last of a group announces
 * where it ends instead of its length, and the next group counts on from there. */
constexpr int GROUP_SEGMENTS = 2 * THREADS;

INLINE bool ends_group(int index)
{
    return index % GROUP_SEGMENTS == GROUP_SEGMENTS - 1;
}

INLINE void announce(const jpeg_args &args, int index, unsigned length)
{
    volatile unsigned long long *lengths = args.progress->lengths;
    lengths[index] = (unsigned long long)args.launch << 32 | length;
}

INLINE unsigned await(const jpeg_args &args, int index)
{
    const volatile unsigned long long *lengths = args.progress->lengths;
    for (;;) {
        unsigned long long tagged = lengths[index];
        if (tagged >> 32 == args.launch)
            return (unsigned)tagged;
    }
}

/* Returns where the segment begins. */
INLINE unsigned find_place(const jpeg_args &args, const segment &s, unsigned length)
{
    __shared__ unsigned scratch[WARPS];
    bool ends_region = s.index_in_region == args.segments_per_region - 1;
    if (threadIdx.x == 0 && !ends_group(s.index))
        announce(args, s.index, length);
    if (length == 0 && !ends_group(s.index) && !ends_region)
        return 0;

    unsigned share = 0;
    int first = max(s.index / GROUP_SEGMENTS * GROUP_SEGMENTS - 1, 0);
    for (int i = first + threadIdx.x; i < s.index; i += THREADS)
        share += await(args, i);
    unsigned begin = sum_over_threads(share, scratch).total;
    if (threadIdx.x == 0 && ends_group(s.index))
        announce(args, s.index, begin + length);
    if (threadIdx.x == 0 && ends_region)
        args.ends[s.region] = begin + length;
    return begin;
}

/* The bytes are laid out in a window of shared memory, so that they cross the bus in wide stores.
 * It lies in the rows that the columns no longer need. A block that overlaps it is written whole,
 * into its margins. Most segments fit it at once. */
constexpr int WINDOW_MARGIN = (BLOCK_MAX_BYTES + 15) / 16 * 16;
constexpr int WINDOW_BYTES = ((64 - BYTE_ROWS) * THREADS * 4 - 2 * WINDOW_MARGIN) /
                             JPEG_OUTPUT_ALIGNMENT * JPEG_OUTPUT_ALIGNMENT;

INLINE unsigned char *window()
{
    return (unsigned char *)&columns[BYTE_ROWS * THREADS] + WINDOW_MARGIN;
}

INLINE void put_header(const jpeg_tables &tables, const segment &s, int size, unsigned char *to)
{
    static_assert(sizeof tables.header + JPEG_OUTPUT_ALIGNMENT <= WINDOW_BYTES,
                  "it is never split");
    unsigned dimensions = s.height << 16 | s.width;
    for (int i = threadIdx.x; i < size; i += THREADS) {
        unsigned nth = i - tables.dimensions_at;
        to[i] = nth < 4 ? dimensions >> (24 - 8 * nth) : tables.header[i];
    }
}

INLINE void put_marker(const segment &s, unsigned char *to)
{
    constexpr int RESTART = 0xd0, END_OF_IMAGE = 0xd9;
    to[0] = 0xff;
    to[1] = s.ends_file ? END_OF_IMAGE : RESTART + s.index_in_region % 8;
}

/* Copies the window's bytes from `begin` to `end`. Those on either side are other segments'. */
INLINE void flush_window(unsigned char *to, int begin, int end)
{
    for (int at = 16 * threadIdx.x; at + 16 <= end; at += 16 * THREADS)
        if (at >= begin)
            *(uint4 *)&to[at] = *(const uint4 *)&window()[at];
    if (threadIdx.x < 32) {
        int edge = threadIdx.x < 16 ? begin : end, at = edge / 16 * 16 + threadIdx.x % 16;
        if (edge % 16 != 0 && at >= begin && at < end)
            to[at] = window()[at];
    }
}

INLINE void write_segment(const jpeg_args &args, const segment &s, const block_bytes &bytes)
{
    __shared__ unsigned scratch[WARPS];
    bool has_marker = threadIdx.x == THREADS - 1;
    int size = bytes.stuffed + (has_marker ? 2 : 0);
    int header_size = s.index_in_region == 0 ? args.tables->header_size : 0;
    sums sizes = sum_over_threads(size, scratch);
    int begin = find_place(args, s, header_size + sizes.total);
    int end = begin + header_size + sizes.total;
    if (end > args.capacity)
        return;

    int base = begin / JPEG_OUTPUT_ALIGNMENT * JPEG_OUTPUT_ALIGNMENT;
    put_header(*args.tables, s, header_size, &window()[begin - base]);
    for (; base < end; base += WINDOW_BYTES) {
        int at = begin + header_size + sizes.before - base;
        if (at + size > 0 && at < WINDOW_BYTES) {
            stuff_bytes(bytes, &window()[at]);
            if (has_marker)
                put_marker(s, &window()[at + bytes.stuffed]);
        }
        __syncthreads();
        flush_window(args.output + base, max(begin - base, 0), min(end - base, WINDOW_BYTES));
        __syncthreads();
    }
}
