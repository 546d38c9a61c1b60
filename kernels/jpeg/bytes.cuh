/* From each block's bits to whole bytes. Here the nth thread takes the file's nth block, and owns
 * the bytes that begin in it. It borrows the end of its last byte from the blocks that follow. */
#pragma once

#include "kernels/jpeg/huffman.cuh"

/* The rows of a column that are still in use at this stage. */
constexpr int BYTE_ROWS = BLOCK_MAX_BITS / 32 + 2;

/* With a zero after each, and a marker. */
constexpr int BLOCK_MAX_BYTES = 2 * (BLOCK_MAX_BITS / 8 + 1) + 2;

struct block_bytes {
    column words;
    int count;   /* in the column, from each word's top byte down */
    int stuffed; /* in the file, where a zero follows each 0xff */
};

/* The next seven bits or more after the nth block, at the top of a word. No block is shorter than
 * four bits, so two supply them. Ones pad the segment's end. */
template <class Layout>
INLINE unsigned bits_after(int nth, int block_count, const unsigned (&lengths)[THREADS])
{
    unsigned bits = ~0u;
    for (int next = nth + 2; next > nth; next--)
        if (next < block_count) {
            int thread = Layout::thread_of(next);
            bits = column{thread}[0] | __funnelshift_rc(bits, 0, lengths[thread]);
        }
    return bits;
}

INLINE int count_ff(unsigned word)
{
    return __popc(((word & 0x7f7f7f7f) + 0x01010101) & word & 0x80808080);
}

/* `start` is where the block's bits begin in the segment. */
INLINE block_bytes align_bytes(column words, unsigned start, unsigned length, unsigned after)
{
    words[length / 32] |= after >> length % 32;
    words[length / 32 + 1] = __funnelshift_r(0, after, length);

    int count = (start + length + 7) / 8 - (start + 7) / 8, lent = -start % 8;
    block_bytes bytes = {words, count, count};
    unsigned word = words[0];
    for (int row = 0, left = count; left > 0; row++, left -= 4) {
        unsigned next = words[row + 1];
        unsigned aligned = __funnelshift_l(next, word, lent) & ~__funnelshift_rc(~0u, 0, 8 * left);
        words[row] = aligned;
        bytes.stuffed += count_ff(aligned);
        word = next;
    }
    return bytes;
}

template <class Layout>
INLINE block_bytes gather_bytes(const segment &s, const unsigned (&lengths)[THREADS])
{
    __shared__ unsigned scratch[WARPS];
    int nth = threadIdx.x, block_count = s.mcu_count * Layout::mcu_blocks;
    column words = {Layout::thread_of(nth)};
    unsigned length = nth < block_count ? lengths[words.thread] : 0;
    unsigned after = bits_after<Layout>(nth, block_count, lengths);
    return align_bytes(words, sum_over_threads(length, scratch).before, length, after);
}

INLINE void stuff_bytes(const block_bytes &bytes, unsigned char *to)
{
    for (int row = 0, left = bytes.count; left > 0; row++, left -= 4) {
        unsigned word = bytes.words[row];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            unsigned byte = word >> (24 - 8 * i) & 0xff;
            if (i < left)
                *to++ = byte;
            if (byte == 0xff)
                *to++ = 0;
        }
    }
}
