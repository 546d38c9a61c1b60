/*{
    "DESCRIPTION": "Stands in for a camera: an RGGB mosaic of a test chart, 12 bits in 16.",
    "SIZE": [1280, 720],
    "FORMAT": "r16",
    "RANGE": [0, 4095],
    "BAYER": "rggb"
}*/

// Linear light in one of red, green and blue: a star in a ring of hues, between two scales of grey.
__device__ float chart(float u, float v, int channel)
{
    float radius = sqrtf(u * u + v * v), angle = atan2f(v, u) + 0.1f * TIME;
    float steps = (floorf(5 - 5 * v * copysignf(1, u)) + 0.5f) / 10;
    float hue = __saturatef(0.5f + 0.8f * cosf(angle - channel * (2 * CUDART_PI_F / 3)));
    float star = 0.5f + 0.4f * fminf(fmaxf(14 * radius * sinf(24 * angle), -1), 1);
    float ground = fabsf(u) > 1.3f ? steps : 0.16f;
    float ring = __saturatef((radius - 0.62f) * 240), outside = __saturatef((radius - 0.88f) * 240);
    float level = star + (hue - star) * ring + (ground - hue) * outside;
    return level * level;
}

__device__ float4 pixel(int x, int y)
{
    int channel = (x & 1) + (y & 1);
    float sensitivity = channel == 0 ? 1 / 2.0f : channel == 1 ? 1 : 1 / 1.6f;
    float u = (2 * x + 1 - RENDERSIZE.x) / RENDERSIZE.y, v = (2 * y + 1) / RENDERSIZE.y - 1;
    float counts = 200 + (4095 - 200) * sensitivity * chart(u, v, channel);
    return make_float4(counts / 65535, 0, 0, 1);
}
