/* Writes bits anywhere in a zeroed buffer, beside other writers, or only counts them. */
#pragma once

#include "kernels/h264/integer.h"

struct bit_writer {
    unsigned *words; /* a word's highest bit comes first. NULL to count */
    unsigned position;
    unsigned long long latest; /* the last 64 bits, also where they are only counted */
};

/* `length` is 1 to 32, and `value` has no bits above that. */
INLINE void put_bits(struct bit_writer *writer, unsigned value, int length)
{
    if (writer->words) {
        unsigned *word = writer->words + writer->position / 32;
        unsigned long long placed = (unsigned long long)value
                                    << (64 - length - writer->position % 32);
        if (placed >> 32)
            atomic_or(word, placed >> 32);
        if ((unsigned)placed)
            atomic_or(word + 1, (unsigned)placed);
    }
    writer->position += length;
    writer->latest = writer->latest << length | value;
}

/* `length` is 1 to 64. */
INLINE void put_long_bits(struct bit_writer *writer, unsigned long long value, int length)
{
    if (length > 32)
        put_bits(writer, value >> 32, length - 32);
    put_bits(writer, (unsigned)value, int_min(length, 32));
}

/* Exp-Golomb codes (9.1), of values below 65,535 and 32,768. */
INLINE int unsigned_bits(unsigned value)
{
    return 2 * highest_bit(value + 1) + 1;
}

INLINE int signed_bits(int value)
{
    return unsigned_bits(2 * int_abs(value));
}

INLINE void put_unsigned(struct bit_writer *writer, unsigned value)
{
    put_bits(writer, value + 1, unsigned_bits(value));
}

INLINE void put_signed(struct bit_writer *writer, int value)
{
    put_unsigned(writer, 2 * int_abs(value) - (value > 0));
}

/* Ends a NAL unit, and returns its size in bytes. */
INLINE unsigned put_trailing_bits(struct bit_writer *writer)
{
    put_bits(writer, 1, 1);
    return (writer->position + 7) / 8;
}

INLINE unsigned written_byte(const unsigned *words, int index)
{
    return words[index / 4] >> (24 - 8 * (index % 4)) & 255;
}

enum { ESCAPE_BYTE = 3 };

/* Whether an emulation prevention byte goes before this one (7.4.1). Each of those starts the count
 * of zeros anew, so the answer depends only on the run of zeros that ends here. */
INLINE bool needs_escape(const unsigned *words, int index)
{
    if (written_byte(words, index) > ESCAPE_BYTE)
        return false;
    int zeros = 0;
    while (zeros < index && written_byte(words, index - 1 - zeros) == 0)
        zeros++;
    return zeros > 0 && zeros % 2 == 0;
}

/* Returns the end of what it wrote. */
INLINE unsigned char *copy_escaped(unsigned char *to, const unsigned *words, int first, int end)
{
    for (int i = first; i < end; i++) {
        if (needs_escape(words, i))
            *to++ = ESCAPE_BYTE;
        *to++ = written_byte(words, i);
    }
    return to;
}
