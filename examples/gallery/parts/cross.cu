/*{
    "DESCRIPTION": "A lattice of crosses.",
    "INPUTS": [
        { "NAME": "color", "TYPE": "color", "DEFAULT": [0.3, 0.85, 0.25, 1] },
        { "NAME": "count", "TYPE": "long", "DEFAULT": 5, "MIN": 1, "MAX": 32 },
        { "NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 90 }
    ]
}*/

__device__ float4 pixel(int x, int y)
{
    // From the middle of the nearest cell, in cells.
    float cell = RENDERSIZE.y / count;
    float u = (x + 0.5f - RENDERSIZE.x / 2) / cell, v = (y + 0.5f - RENDERSIZE.y / 2) / cell;
    float glow = 1 / (1 + (u * u + v * v) / (count * count));
    u -= floorf(u + 0.5f);
    v -= floorf(v + 0.5f);

    float turn = angle * (CUDART_PI_F / 180), c = cosf(turn), s = sinf(turn);
    float a = fabsf(c * u + s * v), b = fabsf(c * v - s * u);
    float outside = fmaxf(fminf(a, b) - 0.11f, fmaxf(a, b) - 0.38f);
    float light = glow * (0.1f + 0.9f * __saturatef(0.5f - outside * cell));
    return make_float4(light * color.x, light * color.y, light * color.z, 1);
}
