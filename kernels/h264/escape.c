/* Puts emulation prevention bytes into the slice, and sends it to the host. The slice is cut into a
 * fixed number of pieces, since the host does not know its size when it launches. */
#include "kernels/h264/bits.h"
#include "kernels/h264/frame.h"

enum { RANGES = 32 }; /* in a piece */

struct escape_counts {
    unsigned of_range[RANGES];
};

/* Of a slice that did not fit, every range is empty. */
INLINE int range_start(const struct h264_frame *frame, int piece, int range)
{
    unsigned size = frame->tally->payload_size <= frame->capacity ? frame->tally->payload_size : 0;
    int length = size / (H264_ESCAPE_PIECES * RANGES) + 1;
    return int_min((piece * RANGES + range) * length, size);
}

INLINE unsigned count_escapes(const struct h264_frame *frame, int piece, int range)
{
    unsigned count = 0;
    for (int i = range_start(frame, piece, range), end = range_start(frame, piece, range + 1);
         i < end; i++)
        count += needs_escape(frame->payload, i);
    return count;
}

INLINE void h264_count_escapes(const struct h264_frame *frame, NO_STEP, int piece)
{
    unsigned count = 0;
    WARP_FOR (range, 0, RANGES)
        count += count_escapes(frame, piece, range);
    count = warp_sum(count);
    if (WARP_LANE == 0) {
        frame->escape_counts[piece] = count;
        atomic_add(&frame->tally->report.size,
                   count + (piece == 0 ? frame->tally->payload_size : 0));
    }
}

H264_KERNEL(h264_count_escapes, 1)

INLINE void h264_escape(const struct h264_frame *frame, NO_STEP, int piece)
{
    if (frame->tally->report.size > frame->capacity)
        return;
    WARP_SHARED(struct escape_counts, counts);
    unsigned before = 0;
    WARP_FOR (earlier, 0, piece)
        before += frame->escape_counts[earlier];
    before = warp_sum(before);
    bool has_escapes = frame->escape_counts[piece] > 0;
    WARP_FOR (range, 0, has_escapes ? RANGES : 0)
        counts->of_range[range] = count_escapes(frame, piece, range);
    warp_sync();
    WARP_FOR (range, 0, RANGES) {
        int first = range_start(frame, piece, range), shift = before;
        for (int earlier = 0; has_escapes && earlier < range; earlier++)
            shift += counts->of_range[earlier];
        copy_escaped(frame->escaped + first + shift, frame->payload, first,
                     range_start(frame, piece, range + 1));
    }
}

H264_KERNEL(h264_escape, 1)

/* In whole, aligned words, which is what the bus is fast at. */
INLINE void h264_send(const struct h264_frame *frame, NO_STEP, int piece)
{
    const struct h264_report *report = &frame->tally->report;
    int words = report->size <= frame->capacity ? (report->size + 15) / 16 : 0;
    for (int first = piece * RANGES; first < words; first += H264_ESCAPE_PIECES * RANGES)
        WARP_FOR (i, first, int_min(first + RANGES, words))
            ((struct block *)frame->host_copy)[i] = ((const struct block *)frame->escaped)[i];
    if (piece == 0 && WARP_LANE == 0)
        *frame->host_report = *report;
}

H264_KERNEL(h264_send, 1)
