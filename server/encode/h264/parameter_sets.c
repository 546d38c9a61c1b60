#include "encode/h264/parameter_sets.h"

#include "base/memory.h"
#include "kernels/h264/bits.h"
#include "kernels/h264/frame.h"

enum {
    NAL_SPS = 0x67,
    NAL_PPS = 0x68,
    PROFILE_BASELINE = 66,
    CONSTRAINED = 0xc0, /* it obeys Baseline and Main alike */
    ORDER_IS_DECODING_ORDER = 2,
    FORMAT_UNSPECIFIED = 5,
    VECTOR_BITS = 11, /* in quarter samples, without the sign */
};

/* The least that allows 60 pictures a second and 50 Mbit/s (Table A-1). */
static int level_for(int macroblocks)
{
    return macroblocks <= 8704 ? 42 : macroblocks <= 16384 ? 51 : 52;
}

static void put_flag(struct bit_writer *writer, bool flag)
{
    put_bits(writer, flag, 1);
}

/* E.1.1. Without the promise that no picture is reordered, hardware decoders hold some back. */
static void put_usability(struct bit_writer *writer, struct h264_colour colour)
{
    put_flag(writer, true);
    put_bits(writer, 1, 8);  /* square pixels */
    put_flag(writer, false); /* overscan */
    put_flag(writer, true);
    put_bits(writer, FORMAT_UNSPECIFIED, 3);
    put_flag(writer, colour.is_full_range);
    put_flag(writer, true);
    put_bits(writer, colour.primaries, 8);
    put_bits(writer, colour.transfer, 8);
    put_bits(writer, colour.matrix, 8);
    put_bits(writer, 0, 5);  /* no chroma siting, timing, buffer models or picture structure */
    put_flag(writer, true);  /* bitstream_restriction_flag */
    put_flag(writer, true);  /* vectors may point outside the picture */
    put_unsigned(writer, 0); /* no limit on a picture's bytes */
    put_unsigned(writer, 0); /* or on a macroblock's bits */
    put_unsigned(writer, VECTOR_BITS);
    put_unsigned(writer, VECTOR_BITS);
    put_unsigned(writer, 0); /* max_num_reorder_frames */
    put_unsigned(writer, 1); /* max_dec_frame_buffering */
}

/* Cropping counts pairs of samples. */
static void put_cropping(struct bit_writer *writer, int width, int height)
{
    int right = (roundup(width, 16) - width) / 2, bottom = (roundup(height, 16) - height) / 2;
    put_flag(writer, right || bottom);
    if (!right && !bottom)
        return;
    put_unsigned(writer, 0);
    put_unsigned(writer, right);
    put_unsigned(writer, 0);
    put_unsigned(writer, bottom);
}

/* 7.3.2.1.1 */
static void put_sps(struct bit_writer *writer, int width, int height, struct h264_colour colour)
{
    int columns = howmany(width, 16), rows = howmany(height, 16);
    put_bits(writer, NAL_SPS, 8);
    put_bits(writer, PROFILE_BASELINE, 8);
    put_bits(writer, CONSTRAINED, 8);
    put_bits(writer, level_for(columns * rows), 8);
    put_unsigned(writer, 0); /* seq_parameter_set_id */
    put_unsigned(writer, H264_FRAME_NUMBER_BITS - 4);
    put_unsigned(writer, ORDER_IS_DECODING_ORDER);
    put_unsigned(writer, 1); /* max_num_ref_frames */
    put_flag(writer, false); /* gaps in the frames' numbers */
    put_unsigned(writer, columns - 1);
    put_unsigned(writer, rows - 1);
    put_flag(writer, true); /* frame_mbs_only_flag */
    put_flag(writer, true); /* direct_8x8_inference_flag */
    put_cropping(writer, width, height);
    put_flag(writer, true);
    put_usability(writer, colour);
}

/* 7.3.2.2. CAVLC, one slice group, one reference, and QP 26 to start from. */
static void put_pps(struct bit_writer *writer)
{
    put_bits(writer, NAL_PPS, 8);
    put_bits(writer, 3, 2); /* its id and the SPS's */
    put_bits(writer, 0, 2); /* entropy coding and field order */
    put_bits(writer, 7, 3); /* the numbers of slice groups and of references in two lists */
    put_bits(writer, 0, 3); /* weighted prediction */
    put_bits(writer, 7, 3); /* the offsets of QP, QS and chroma's QP */
    put_bits(writer, 1, 1); /* slices have deblocking controls */
    put_bits(writer, 0, 2); /* constrained intra and redundant pictures */
}

uint8_t *h264_put_start_code(uint8_t *to)
{
    return mempcpy(to, (uint8_t[]){0, 0, 0, 1}, H264_START_CODE_SIZE);
}

static uint8_t *append_unit(uint8_t *to, struct bit_writer *writer)
{
    int size = put_trailing_bits(writer);
    return copy_escaped(h264_put_start_code(to), writer->words, 0, size);
}

struct h264_parameter_sets h264_parameter_sets(int width, int height, struct h264_colour colour)
{
    struct bit_writer sps = {(unsigned[12]){0}}, pps = {(unsigned[2]){0}};
    put_sps(&sps, width, height, colour);
    put_pps(&pps);
    struct h264_parameter_sets sets;
    sets.size = append_unit(append_unit(sets.bytes, &sps), &pps) - sets.bytes;
    return sets;
}
