/* Writes the picture's one slice (7.3.3, 7.3.4): counts the bits of each macroblock, gives each
 * group of them its place, and writes them all at once. */
#include "kernels/h264/macroblock.h"
#include "kernels/h264/strength.h"
#include "kernels/h264/tuning.h"
#include "kernels/team.h"

INLINE void h264_count(const struct h264_frame *frame, NO_STEP, int index)
{
    if (index >= macroblock_count(frame))
        return;
    struct place place = place_of(frame, index);
    int pattern = coded_block_pattern(&frame->macroblocks[index]);
    if (is_skipped(frame, place, pattern))
        return;
    unsigned header = 0, residual = 0;
    WARP_FOR (part, 0, PARTS) {
        struct bit_writer counter = {0};
        put_part(&counter, frame, place, pattern, part);
        frame->scratch[index].part_bits[part] = counter.position;
        if (counter.position > 0)
            frame->scratch[index].part_ends[part] = counter.latest;
        *(part == 0 ? &header : &residual) += counter.position;
    }
    residual = warp_sum(residual);
    if (WARP_LANE != 0)
        return;
    struct group *group = &frame->groups[index / H264_GROUP_SIZE];
    frame->bits[index] = header + residual;
    atomic_or(&group->coded, 1u << index % H264_GROUP_SIZE);
    atomic_add(&group->bits, header + residual);
    atomic_add(&group->residual_bits, residual);
}

H264_KERNEL(h264_count, 8)

enum { NAL_SLICE = 0x41, NAL_KEY_SLICE = 0x65, SLICE_ALL_P = 5, SLICE_ALL_I = 7, INITIAL_QP = 26 };

INLINE void put_slice_header(struct bit_writer *writer, const struct h264_frame *frame)
{
    put_bits(writer, frame->is_key ? NAL_KEY_SLICE : NAL_SLICE, 8);
    put_unsigned(writer, 0); /* first_mb_in_slice */
    put_unsigned(writer, frame->is_key ? SLICE_ALL_I : SLICE_ALL_P);
    put_unsigned(writer, 0); /* pic_parameter_set_id */
    put_bits(writer, frame->number, H264_FRAME_NUMBER_BITS);
    if (frame->is_key)
        put_unsigned(writer, frame->key_number);
    /* Flags for other handling of references than the default. */
    put_bits(writer, 0, frame->is_key ? 2 : 3);
    put_signed(writer, frame->tally->report.qp - INITIAL_QP);
    put_unsigned(writer, 0); /* disable_deblocking_filter_idc */
    put_signed(writer, 0);   /* slice_alpha_c0_offset_div2 */
    put_signed(writer, BETA_OFFSET / 2);
}

/* A stretch of macroblocks. Its bits leave out the run of skips before its first coded one, which
 * depends on what comes before. */
struct stretch {
    int first_coded, last_coded; /* -1 if all are skipped */
    unsigned bits, residual_bits;
};

/* Of mb_skip_run, which a key frame does without. */
INLINE unsigned run_bits(const struct h264_frame *frame, int skipped)
{
    return frame->is_key ? 0 : unsigned_bits(skipped);
}

INLINE struct stretch join_stretches(const struct h264_frame *frame, struct stretch a,
                                     struct stretch b)
{
    if (a.last_coded < 0 || b.last_coded < 0)
        return a.last_coded < 0 ? b : a;
    struct stretch both = {a.first_coded, b.last_coded,
                           a.bits + run_bits(frame, b.first_coded - a.last_coded - 1) + b.bits,
                           a.residual_bits + b.residual_bits};
    return both;
}

INLINE struct stretch stretch_of(const struct h264_frame *frame, int group_index)
{
    const struct group *group = &frame->groups[group_index];
    struct stretch stretch = {-1, -1, group->bits, group->residual_bits};
    for (unsigned rest = group->coded; rest; rest ^= 1u << highest_bit(rest)) {
        int index = group_index * H264_GROUP_SIZE + highest_bit(rest);
        if (stretch.last_coded < 0)
            stretch.last_coded = index;
        else
            stretch.bits += run_bits(frame, stretch.first_coded - index - 1);
        stretch.first_coded = index;
    }
    return stretch;
}

/* Where the slice has come to after a stretch that starts with the picture. */
INLINE unsigned position_after(const struct h264_frame *frame, struct stretch all)
{
    struct bit_writer counter = {0};
    put_slice_header(&counter, frame);
    return counter.position + (all.last_coded < 0 ? 0 : run_bits(frame, all.first_coded)) +
           all.bits;
}

/* Puts the last run of skips, and returns the slice's size in bytes. */
INLINE unsigned put_slice_end(unsigned *words, const struct h264_frame *frame, struct stretch all)
{
    struct bit_writer writer = {words, position_after(frame, all)};
    int run = macroblock_count(frame) - 1 - all.last_coded;
    if (run > 0)
        put_unsigned(&writer, run);
    return put_trailing_bits(&writer);
}

/* Leaves in each of `stretches` all up to its end. */
INLINE void scan_stretches(const struct h264_frame *frame, struct stretch *stretches)
{
    for (int distance = 1; distance < TEAM_SIZE; distance *= 2) {
        struct stretch own = stretches[TEAM_MEMBER];
        if (TEAM_MEMBER >= distance)
            own = join_stretches(frame, stretches[TEAM_MEMBER - distance], own);
        team_sync();
        stretches[TEAM_MEMBER] = own;
        team_sync();
    }
}

/* One team does this, a stretch of groups to a member. */
INLINE void place_groups(const struct h264_frame *frame)
{
    TEAM_SHARED struct stretch stretches[TEAM_SIZE];
    int length = (group_count(frame) + TEAM_SIZE - 1) / TEAM_SIZE;
    int first = TEAM_MEMBER * length, end = int_min(first + length, group_count(frame));
    const struct stretch empty = {-1, -1, 0, 0};
    struct stretch so_far = empty;
    for (int i = first; i < end; i++)
        so_far = join_stretches(frame, so_far, stretch_of(frame, i));
    stretches[TEAM_MEMBER] = so_far;
    team_sync();
    scan_stretches(frame, stretches);

    so_far = TEAM_MEMBER > 0 ? stretches[TEAM_MEMBER - 1] : empty;
    for (int i = first; i < end; i++) {
        frame->groups[i].position = position_after(frame, so_far);
        frame->groups[i].last_coded = so_far.last_coded;
        if (i + 1 < end)
            so_far = join_stretches(frame, so_far, stretch_of(frame, i));
    }

    struct stretch all = stretches[TEAM_SIZE - 1];
    unsigned size = put_slice_end(0, frame, all);
    bool fits = size <= frame->capacity;
    TEAM_FOR (i, 0, fits ? (int)(size + 15) / 16 : 0)
        ((struct block *)frame->payload)[i] = block_of_rows(0);
    team_sync();
    if (TEAM_MEMBER != 0)
        return;
    frame->tally->payload_size = size;
    frame->tally->report.residual_bits = all.residual_bits;
    if (fits) {
        struct bit_writer writer = {frame->payload, 0};
        put_slice_header(&writer, frame);
        put_slice_end(frame->payload, frame, all);
    }
}

/* Placing takes only the first block of threads. The others find the strengths for deblocking. */
INLINE void h264_place(const struct h264_frame *frame, NO_STEP, int item)
{
    int index = item - KERNEL_BLOCK_HEIGHT;
    if (item * WARP_SIZE < TEAM_SIZE)
        place_groups(frame);
    else if (index >= 0 && index < macroblock_count(frame))
        find_strengths(frame, index);
}

H264_KERNEL(h264_place, 8)

INLINE bool is_coded(const struct group *group, int index)
{
    return group->coded >> index % H264_GROUP_SIZE & 1;
}

/* How many macroblocks just before this one are skipped. */
INLINE int skip_run(const struct group *group, int index)
{
    int within = index % H264_GROUP_SIZE;
    unsigned earlier = group->coded & ((1u << within) - 1);
    return (earlier ? within - highest_bit(earlier) : index - group->last_coded) - 1;
}

INLINE unsigned position_of(const struct h264_frame *frame, const struct group *group, int index)
{
    unsigned bits = 0;
    WARP_FOR (i, index - index % H264_GROUP_SIZE, index)
        if (is_coded(group, i))
            bits += run_bits(frame, skip_run(group, i)) + frame->bits[i];
    return group->position + warp_sum(bits);
}

/* Most parts are short enough for the count to have kept their bits. */
INLINE void h264_write(const struct h264_frame *frame, NO_STEP, int index)
{
    if (index >= macroblock_count(frame))
        return;
    const struct group group = frame->groups[index / H264_GROUP_SIZE];
    if (!is_coded(&group, index) || frame->tally->payload_size > frame->capacity)
        return;
    const struct scratch *scratch = &frame->scratch[index];
    int pattern = coded_block_pattern(&frame->macroblocks[index]);
    struct bit_writer run = {WARP_LANE == 0 ? frame->payload : 0,
                             position_of(frame, &group, index)};
    if (!frame->is_key)
        put_unsigned(&run, skip_run(&group, index));
    unsigned end = run.position;
    WARP_FOR (part, 0, 32) {
        int length = part < PARTS ? scratch->part_bits[part] : 0;
        end += warp_running_sum(length);
        struct bit_writer writer = {frame->payload, end - length};
        if (length > 64)
            put_part(&writer, frame, place_of(frame, index), pattern, part);
        else if (length > 0)
            put_long_bits(&writer, scratch->part_ends[part], length);
    }
}

H264_KERNEL(h264_write, 8)
