/* plane_load() for users' kernels on the CPU. They are compiled before their inputs' formats are
 * known, and a branch that stays in the loop keeps it from being vectorised. So there is only one,
 * which the compiler hoists: 8-bit pixels take a single load. Wider samples are cut out of the
 * aligned word that holds each, and converted with selections alone. */

INLINE float blend_bits(bool takes_first, float first, float second)
{
    unsigned mask = -(unsigned)takes_first;
    return bits_float((float_bits(first) & mask) | (float_bits(second) & ~mask));
}

INLINE float channel_load(const image &from, int x, int y, int channel, float if_absent)
{
    int type = from.shape.type, channels = from.shape.channels;
    int size_log2 = type == SAMPLE_F32 ? 2 : 1;
    int sample = x * channels + (channel < channels ? channel : 0);
    long long offset = y * from.pitch + (sample << size_log2);
    unsigned word = ((const unsigned *)from.data)[offset >> 2];
    unsigned bits = word >> 8 * ((int)offset & 3) & ~0u >> (32 - (8 << size_log2));

    float as_integer = sample_normalize(bits, 65535);
    float as_float = blend_bits(type == SAMPLE_F16, half_to_float(bits), bits_float(bits));
    float value = blend_bits(type == SAMPLE_U16, as_integer, as_float);
    return blend_bits((channel < channels) | ((channels == 1) & (channel < 3)), value, if_absent);
}

/* The word ends with the pixel wherever it can, so that it never reaches past the image. */
INLINE float4 bytes_load(const image &from, int x, int y)
{
    typedef unsigned loose_word __attribute__((aligned(1)));
    int channels = from.shape.channels;
    long long offset = y * from.pitch + x * channels;
    long long early = offset < 4 - channels ? offset : 4 - channels;
    unsigned word = *(const loose_word *)(from.data + offset - early) >> 8 * (int)early;
    word = channels == 1 ? (word & 0xff) * 0x010101 : word & ~0u >> (32 - 8 * channels);
    word |= channels < 4 ? 0xff000000 : 0;
    return make_float4(sample_normalize(word & 0xff, 255), sample_normalize(word >> 8 & 0xff, 255),
                       sample_normalize(word >> 16 & 0xff, 255), sample_normalize(word >> 24, 255));
}

INLINE float4 image_load(const image &from, int x, int y)
{
    if (from.shape.type == SAMPLE_U8)
        return bytes_load(from, x, y);
    return make_float4(channel_load(from, x, y, 0, 0), channel_load(from, x, y, 1, 0),
                       channel_load(from, x, y, 2, 0), channel_load(from, x, y, 3, 1));
}
