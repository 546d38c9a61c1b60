#include "encode/h264/stages.h"

#include "base/memory.h"

/* Each says how many items a frame has in a step of a kernel, which is 0 if it can do without. */

static int every_macroblock(const struct h264_frame *frame, UNUSED int step)
{
    return macroblock_count(frame);
}

static int prepare_items(const struct h264_frame *frame, int step)
{
    int deblocked = frame->owes_reference ? roundup(macroblock_count(frame), 2) : 0;
    return source_item_count(frame, step) + deblocked;
}

static int reference_squares(const struct h264_frame *frame, UNUSED int step)
{
    return frame->owes_reference ? (frame->columns + 2) * (frame->rows + 2) : 0;
}

static int surveyed_macroblocks(const struct h264_frame *frame, UNUSED int step)
{
    bool has_choice = frame->budget.least_qp < frame->budget.most_qp;
    return has_choice ? howmany(macroblock_count(frame), survey_stride(frame)) : 0;
}

static int choosing_macroblocks(const struct h264_frame *frame, UNUSED int step)
{
    return frame->is_key ? 0 : howmany(frame->columns, 2) * howmany(frame->rows, 2);
}

static int rest_items(const struct h264_frame *frame, UNUSED int step)
{
    return intra_item_count(frame) + (frame->is_key ? 0 : macroblock_count(frame));
}

static int place_items(const struct h264_frame *frame, UNUSED int step)
{
    return KERNEL_BLOCK_HEIGHT + macroblock_count(frame);
}

static int escape_pieces(UNUSED const struct h264_frame *frame, UNUSED int step)
{
    return H264_ESCAPE_PIECES;
}

static int one_item(UNUSED const struct h264_frame *frame, UNUSED int step)
{
    return 1;
}

struct stage {
    const struct kernel *kernel;
    int steps;
    int (*count_items)(const struct h264_frame *frame, int step);
};

static const struct stage preparing_stages[] = {
    {&h264_prepare_kernel, H264_DEBLOCK_LAUNCHES, prepare_items},
    {&h264_interpolate_kernel, 1, reference_squares},
    {0},
};

static const struct stage coding_stages[] = {
    {&h264_search_kernel, 1, every_macroblock},
    {&h264_survey_kernel, 1, surveyed_macroblocks},
    {&h264_pick_qp_kernel, 1, one_item},
    {&h264_choose_kernel, H264_CHOOSE_STEPS, choosing_macroblocks},
    {&h264_code_first_kernel, 1, every_macroblock},
    {&h264_code_rest_kernel, 1, rest_items},
    {&h264_count_kernel, 1, every_macroblock},
    {&h264_place_kernel, 1, place_items},
    {&h264_write_kernel, 1, every_macroblock},
    {&h264_count_escapes_kernel, 1, escape_pieces},
    {&h264_escape_kernel, 1, escape_pieces},
    {&h264_send_kernel, 1, escape_pieces},
    {0},
};

static bool queue_stages(struct gpu *gpu, const struct stage *stage, struct h264_batch *batch,
                         int count, struct error *error)
{
    for (; stage->kernel; stage++)
        for (batch->step = 0; batch->step < stage->steps; batch->step++) {
            int items = 0;
            for (int i = 0; i < count; i++)
                items = int_max(items, stage->count_items(&batch->frames[i], batch->step));
            if (!gpu_launch(gpu, stage->kernel, batch, count, items, error))
                return false;
        }
    return true;
}

bool h264_queue_preparing(struct gpu *gpu, struct h264_batch *batch, int count, struct error *error)
{
    return queue_stages(gpu, preparing_stages, batch, count, error);
}

bool h264_queue_coding(struct gpu *gpu, struct h264_batch *batch, int count, struct error *error)
{
    return queue_stages(gpu, coding_stages, batch, count, error);
}
