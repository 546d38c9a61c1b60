/* Lets an intra macroblock wait for those that it is predicted from. Luma and chroma do not depend
 * on each other, and are parts 0 and 1.
 *
 * A part is pending until its samples and modes are written. Its warp then clears the flag with a
 * release, and a warp that has seen that with an acquire reads what was written.
 *
 * An item is one part of a run of macroblocks in a row, which its warp codes from left to right.
 * Most items of a P picture have nothing to do, and runs make them fewer. Items are numbered along
 * the diagonals on which they begin, so all that one waits for have lower numbers. Blocks of
 * threads take their numbers from a counter as they start. So those items belong to warps that are
 * running or done, and the lowest that is pending never waits. On the CPU one thread takes all the
 * items in order. */
#pragma once

#include "kernels/h264/frame.h"

struct wavefront_item {
    int x, y, part; /* where the run begins, which may lie outside the picture */
};

INLINE struct wavefront_item wavefront_item(const struct h264_frame *frame, int number)
{
    int diagonal = number / intra_items_on_diagonal(frame), length = intra_run_length(frame);
    int y = number % intra_items_on_diagonal(frame) / 2 * length + (diagonal & (length - 1));
    struct wavefront_item item = {diagonal - y, y, number % 2};
    return item;
}

/* A bit for each macroblock of the run that is intra. */
INLINE unsigned pending_in_run(const struct h264_frame *frame, struct wavefront_item item)
{
    unsigned pending = 0;
    WARP_FOR (i, 0, intra_run_length(frame))
        if (frame_has(frame, item.x + i, item.y))
            pending |=
                frame->scratch[place_at(frame, item.x + i, item.y).index].is_pending[item.part]
                << i;
    return warp_sum(pending);
}

#ifdef __CUDACC__

/* For all threads of a block to call. */
INLINE int take_item_number(const struct h264_frame *frame)
{
    __shared__ int ticket;
    if (threadIdx.y == 0 && WARP_LANE == 0)
        ticket = atomicAdd(&frame->tally->next_intra_ticket, 1);
    __syncthreads();
    return ticket * KERNEL_BLOCK_HEIGHT + threadIdx.y;
}

#define WAVEFRONT_FOR(number, frame, item)                                                         \
    for (int number = take_item_number(frame), once = 1; once; once = 0)

#else

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WAVEFRONT_FOR(number, frame, item)                                                         \
    for (int number = 0; (item) == 0 && number < intra_item_count(frame); number++)
// NOLINTEND(bugprone-macro-parentheses)

#endif

/* Those to the left, above, and above to the left. */
INLINE void await_neighbours(const struct h264_frame *frame, struct place place, int part)
{
#ifdef __CUDACC__
    int x = place.x - (WARP_LANE & 1), y = place.y - (WARP_LANE >> 1);
    if (WARP_LANE > 0 && WARP_LANE < 4 && frame_has(frame, x, y)) {
        const unsigned *flag = &frame->scratch[y * frame->columns + x].is_pending[part];
        for (unsigned is_pending = 1; is_pending;)
            asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(is_pending) : "l"(flag) : "memory");
    }
#else
    (void)frame, (void)place, (void)part;
#endif
    warp_sync();
}

INLINE void announce_done(const struct h264_frame *frame, struct place place, int part)
{
    unsigned *flag = &frame->scratch[place.index].is_pending[part];
    warp_sync();
#ifdef __CUDACC__
    if (WARP_LANE == 0)
        asm volatile("st.release.gpu.u32 [%0], 0;" : : "l"(flag) : "memory");
#else
    *flag = 0;
#endif
}
