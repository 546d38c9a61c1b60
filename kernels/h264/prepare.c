/* Deblocks the last picture, and clears the counts that coding adds to. The first steps of the new
 * picture do not depend on that, and are too short to fill the GPU, so they share the launches. */
#include "kernels/h264/coarse.h"
#include "kernels/h264/deblock.h"
#include "kernels/h264/source.h"

INLINE void clear_counts(const struct h264_frame *frame, int index)
{
    if (index == 0)
        WARP_FOR (i, 0, (int)(sizeof *frame->tally / sizeof(unsigned)))
            ((unsigned *)frame->tally)[i] = 0;
    if (index < group_count(frame) && WARP_LANE == 0) {
        const struct group empty = {0};
        frame->groups[index] = empty;
    }
}

INLINE void h264_prepare(const struct h264_frame *frame, int step, int item)
{
    int deblock_item = item - source_item_count(frame, step);
    if (deblock_item >= 0) {
        deblock(frame, step, deblock_item);
    } else if (step > 0) {
        search_coarsely(frame, step - 1, item);
    } else {
        clear_counts(frame, item);
        if (frame->is_new)
            take_source(frame, item);
        if (frame->is_key && WARP_LANE == 0) /* also where a P picture has become one */
            frame->macroblocks[item].is_unchanged = false;
    }
}

H264_KERNEL(h264_prepare, 5)
