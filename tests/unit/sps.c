/* Follows sections 7.3.2.1.1 and E.1.1 of H.264, for the options that our encoders use. */
#include "sps.h"

#include <string.h>

#include "support.h"

enum { NAL_IDR = 5, NAL_SPS = 7, NAL_PPS = 8, PROFILE_HIGH = 100, EXTENDED_ASPECT = 255 };

struct reader {
    const uint8_t *at, *end;
    int bit;
};

static unsigned read_bits(struct reader *reader, int count)
{
    unsigned value = 0;
    while (count-- > 0) {
        assert_true(reader->at < reader->end);
        value = value << 1 | (*reader->at >> (7 - reader->bit) & 1);
        if (++reader->bit == 8) {
            reader->bit = 0;
            bool has_escape =
                reader->at + 1 < reader->end && memcmp(reader->at - 1, "\0\0\3", 3) == 0;
            reader->at += has_escape ? 2 : 1;
        }
    }
    return value;
}

static unsigned read_golomb(struct reader *reader)
{
    int zeros = 0;
    while (!read_bits(reader, 1))
        zeros++;
    return (1u << zeros) - 1 + read_bits(reader, zeros);
}

static void skip_golombs(struct reader *reader, int count)
{
    while (count-- > 0)
        read_golomb(reader);
}

static struct reader find_nal(const struct blob *unit, int type)
{
    const uint8_t *at = unit->data, *end = at + unit->size;
    do {
        at = memmem(at, end - at - 1, "\0\0\1", 3);
        assert_non_null(at);
        at += 4;
    } while ((at[-1] & 31) != type);
    return (struct reader){at, end, 0};
}

/* Returns the number of reference frames. */
static unsigned skip_to_vui(struct reader *sps)
{
    unsigned profile = read_bits(sps, 24) >> 16;
    read_golomb(sps);
    if (profile >= PROFILE_HIGH) {
        assert_int_equal(read_golomb(sps), 1); /* 4:2:0 */
        skip_golombs(sps, 2);
        assert_int_equal(read_bits(sps, 2), 0); /* no bypass, no scaling lists */
    }
    read_golomb(sps);
    unsigned order_type = read_golomb(sps);
    assert_int_not_equal(order_type, 1);
    skip_golombs(sps, order_type == 0);
    unsigned references = read_golomb(sps);
    read_bits(sps, 1);
    skip_golombs(sps, 2);
    assert_true(read_bits(sps, 1)); /* no fields */
    read_bits(sps, 1);
    skip_golombs(sps, read_bits(sps, 1) ? 4 : 0); /* cropping */
    assert_true(read_bits(sps, 1));
    return references;
}

static void assert_colour_is_tagged(struct reader *vui)
{
    if (read_bits(vui, 1) && read_bits(vui, 8) == EXTENDED_ASPECT)
        read_bits(vui, 32);
    read_bits(vui, (int)read_bits(vui, 1)); /* overscan */
    assert_true(read_bits(vui, 1));
    read_bits(vui, 3);
    assert_false(read_bits(vui, 1)); /* full range */
    assert_true(read_bits(vui, 1));
    assert_int_equal(read_bits(vui, 24), 0x010d06);
}

static void assert_nothing_is_reordered(struct reader *vui, unsigned references)
{
    skip_golombs(vui, read_bits(vui, 1) ? 2 : 0); /* chroma location */
    read_bits(vui, read_bits(vui, 1) ? 65 : 0);   /* timing */
    assert_int_equal(read_bits(vui, 2), 0);       /* no HRD */
    read_bits(vui, 1);
    assert_true(read_bits(vui, 1)); /* bitstream_restriction_flag */
    read_bits(vui, 1);
    skip_golombs(vui, 4);
    assert_int_equal(read_golomb(vui), 0);          /* max_num_reorder_frames */
    assert_int_equal(read_golomb(vui), references); /* max_dec_frame_buffering */
}

void assert_key_frame_suits_browsers(const struct blob *unit)
{
    struct reader sps = find_nal(unit, NAL_SPS), pps = find_nal(unit, NAL_PPS);
    assert_true(sps.at < pps.at && pps.at < find_nal(unit, NAL_IDR).at);
    unsigned references = skip_to_vui(&sps);
    assert_colour_is_tagged(&sps);
    assert_nothing_is_reordered(&sps, references);
}
