/* plane_load() for users' kernels on the CPU. They are compiled before their inputs' formats are
 * known, and a branch on the format would keep the whole kernel from being vectorised. So every
 * sample is cut out of the aligned word that holds it, and converted with selections alone. */

INLINE float blend_bits(bool takes_first, float first, float second)
{
    unsigned mask = -(unsigned)takes_first;
    return bits_float((float_bits(first) & mask) | (float_bits(second) & ~mask));
}

INLINE float channel_load(const image &from, int x, int y, int channel, float if_absent)
{
    int type = from.shape.type, channels = from.shape.channels;
    int size_log2 = (type > SAMPLE_U8) + (type == SAMPLE_F32);
    int sample = x * channels + (channel < channels ? channel : 0);
    long long offset = y * from.pitch + (sample << size_log2);
    unsigned word = ((const unsigned *)from.data)[offset >> 2];
    unsigned bits = word >> 8 * ((int)offset & 3) & ~0u >> (32 - (8 << size_log2));

    float as_integer = (float)(int)bits / (float)(255 + 65280 * size_log2);
    float as_float = blend_bits(type == SAMPLE_F16, half_to_float(bits), bits_float(bits));
    float value = blend_bits(type < SAMPLE_F16, as_integer, as_float);
    return blend_bits((channel < channels) | ((channels == 1) & (channel < 3)), value, if_absent);
}

INLINE float4 image_load(const image &from, int x, int y)
{
    return make_float4(channel_load(from, x, y, 0, 0), channel_load(from, x, y, 1, 0),
                       channel_load(from, x, y, 2, 0), channel_load(from, x, y, 3, 1));
}
