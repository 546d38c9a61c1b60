/* From one block's entries to its bits, in place: no entry's code is as long as its word. */
#pragma once

#include "kernels/jpeg/transform.cuh"

/* The longest DC code with its value, and 63 of the longest AC code with theirs. */
constexpr int BLOCK_MAX_BITS = 11 + 11 + 63 * (16 + 10);

constexpr int END_OF_BLOCK = 0, SIXTEEN_ZEROS = 15 * JPEG_AC_SIZES;

/* Fills words from their top bit down. */
struct bit_writer {
    unsigned *next;
    unsigned recent; /* the last 32 bits, of which `length % 32` are not stored yet */
    unsigned length;
};

INLINE void put_code(bit_writer &writer, unsigned code)
{
    unsigned count = code % (1 << JPEG_LENGTH_BITS), length = writer.length + count;
    unsigned older = __funnelshift_l(writer.recent, 0, count);
    writer.recent = writer.recent << count | code >> JPEG_LENGTH_BITS;
    if ((length ^ writer.length) & 32) {
        *writer.next = __funnelshift_r(writer.recent, older, length);
        writer.next += THREADS;
    }
    writer.length = length;
}

/* Picks the code for the value's size, and fills its gap. */
INLINE unsigned code_value(const unsigned *codes_by_size, int value)
{
    int size = 32 - __clz(abs(value));
    unsigned bits = (value + (value >> 31)) & ~(~0u << size);
    return codes_by_size[size] + (bits << JPEG_LENGTH_BITS);
}

/* Returns the length in bits. The rest of the last word is zeros. */
INLINE unsigned encode_block(const jpeg_coding &coding, int dc_step, column words, int end_row)
{
    bit_writer writer = {&words[0], 0, 0};
    put_code(writer, code_value(coding.dc_codes, dc_step));

    /* A batch is looked up before any of it is written, so that the look-ups overlap. */
    constexpr int BATCH = 4;
    int last = 0;
    for (int row = 1; row < end_row; row += BATCH) {
        unsigned codes[BATCH], skips[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            bool exists = row + i < end_row;
            unsigned entry = words[min(row + i, end_row - 1)];
            unsigned run = exists ? entry_place(entry) - last - 1 : 0;
            unsigned code =
                code_value(&coding.ac_codes[run % 16 * JPEG_AC_SIZES], entry_value(entry));
            codes[i] = exists ? code : 0;
            skips[i] = run / 16;
            last = entry_place(entry);
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
#pragma unroll 1
            for (; skips[i] > 0; skips[i]--)
                put_code(writer, coding.ac_codes[SIXTEEN_ZEROS]);
            put_code(writer, codes[i]);
        }
    }
    if (last != 63)
        put_code(writer, coding.ac_codes[END_OF_BLOCK]);
    *writer.next = __funnelshift_r(0, writer.recent, writer.length);
    return writer.length;
}
