/* Writes the picture's one slice (7.3.3, 7.3.4): counts the bits of each macroblock, gives each its
 * place, and writes them all at once. */
#include "kernels/h264/macroblock.h"
#include "kernels/team.h"

INLINE void h264_count(const struct h264_frame *frame, NO_STEP, int index)
{
    if (index >= macroblock_count(frame))
        return;
    struct place place = place_of(frame, index);
    int pattern = coded_block_pattern(&frame->macroblocks[index]);
    unsigned header = 0, residual = 0;
    if (!is_skipped(frame, place, pattern)) {
        WARP_FOR (part, 0, PARTS) {
            struct bit_writer counter = {0};
            put_part(&counter, frame, place, pattern, part);
            frame->scratch[index].part_bits[part] = counter.position;
            *(part == 0 ? &header : &residual) += counter.position;
        }
        residual = warp_sum(residual);
    }
    if (WARP_LANE == 0) {
        struct macroblock_bits bits = {(unsigned short)header, (unsigned short)residual};
        frame->bits[index] = bits;
    }
}

H264_KERNEL(h264_count, 6)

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
}

/* A stretch of macroblocks. Its bits leave out the run of skips before its first coded one, which
 * depends on what comes before. */
struct stretch {
    int first_coded, last_coded; /* -1 if all are skipped */
    unsigned bits, residual_bits;
};

INLINE struct stretch join_stretches(const struct h264_frame *frame, struct stretch a,
                                     struct stretch b)
{
    if (a.last_coded < 0 || b.last_coded < 0)
        return a.last_coded < 0 ? b : a;
    unsigned run_bits = frame->is_key ? 0 : unsigned_bits(b.first_coded - a.last_coded - 1);
    struct stretch both = {a.first_coded, b.last_coded, a.bits + run_bits + b.bits,
                           a.residual_bits + b.residual_bits};
    return both;
}

INLINE struct stretch stretch_of(const struct h264_frame *frame, int index)
{
    struct macroblock_bits bits = frame->bits[index];
    int coded = bits.header ? index : -1;
    struct stretch one = {coded, coded, (unsigned)bits.header + bits.residual, bits.residual};
    return one;
}

/* Where the slice has come to after a stretch that starts with the picture. */
INLINE unsigned position_after(const struct h264_frame *frame, struct stretch all)
{
    struct bit_writer counter = {0};
    put_slice_header(&counter, frame);
    if (all.last_coded >= 0 && !frame->is_key)
        put_unsigned(&counter, all.first_coded);
    return counter.position + all.bits;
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

/* One team does this, a stretch to a member. */
INLINE void h264_place(const struct h264_frame *frame, NO_STEP, int item)
{
    if (item * WARP_SIZE >= TEAM_SIZE)
        return;
    TEAM_SHARED struct stretch stretches[TEAM_SIZE];
    int length = (macroblock_count(frame) + TEAM_SIZE - 1) / TEAM_SIZE;
    int first = TEAM_MEMBER * length, end = int_min(first + length, macroblock_count(frame));
    const struct stretch empty = {-1, -1, 0, 0};
    struct stretch so_far = empty;
    UNROLLED
    for (int i = first; i < end; i++)
        so_far = join_stretches(frame, so_far, stretch_of(frame, i));
    stretches[TEAM_MEMBER] = so_far;
    team_sync();
    scan_stretches(frame, stretches);

    so_far = TEAM_MEMBER > 0 ? stretches[TEAM_MEMBER - 1] : empty;
    unsigned position = position_after(frame, so_far);
    for (int i = first, last_coded = so_far.last_coded; i < end; i++) {
        struct stretch one = stretch_of(frame, i);
        if (one.last_coded < 0)
            continue;
        frame->scratch[i].position = position;
        frame->scratch[i].skip_run = i - last_coded - 1;
        position += (frame->is_key ? 0 : unsigned_bits(i - last_coded - 1)) + one.bits;
        last_coded = i;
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

H264_KERNEL(h264_place, 1)

INLINE void h264_write(const struct h264_frame *frame, NO_STEP, int index)
{
    if (index >= macroblock_count(frame) || !frame->bits[index].header ||
        frame->tally->payload_size > frame->capacity)
        return;
    const struct scratch *scratch = &frame->scratch[index];
    int pattern = coded_block_pattern(&frame->macroblocks[index]);
    WARP_FOR (part, 0, PARTS) {
        if (scratch->part_bits[part] == 0)
            continue;
        struct bit_writer writer = {part == 0 ? frame->payload : 0, scratch->position};
        if (!frame->is_key)
            put_unsigned(&writer, scratch->skip_run);
        for (int earlier = 0; earlier < part; earlier++)
            writer.position += scratch->part_bits[earlier];
        writer.words = frame->payload;
        put_part(&writer, frame, place_of(frame, index), pattern, part);
    }
}

H264_KERNEL(h264_write, 6)
