/*{
    "DESCRIPTION": "The pressure around two sources of sound, in pascals.",
    "FORMAT": "r32f",
    "INPUTS": [
        { "NAME": "wavelength", "TYPE": "float", "DEFAULT": 0.08, "MIN": 0.02, "MAX": 0.4 },
        { "NAME": "spacing", "TYPE": "float", "DEFAULT": 0.36, "MIN": 0, "MAX": 1.5 }
    ]
}*/

__device__ float wave(float u, float v)
{
    float radius = sqrtf(u * u + v * v);
    return sinf(2 * CUDART_PI_F * radius / wavelength - 3 * TIME) * rsqrtf(radius + 0.25f);
}

__device__ float4 pixel(int x, int y)
{
    float u = (x - RENDERSIZE.x / 2) / RENDERSIZE.y, v = y / RENDERSIZE.y - 0.5f;
    return make_float4(wave(u - spacing / 2, v) + wave(u + spacing / 2, v), 0, 0, 1);
}
