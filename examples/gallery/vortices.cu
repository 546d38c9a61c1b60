/*{
    "DESCRIPTION": "A velocity field of two channels: hue is its direction, brightness its speed.",
    "FORMAT": "rg32f",
    "INPUTS": [{ "NAME": "core", "TYPE": "float", "DEFAULT": 0.1, "MIN": 0.01, "MAX": 0.4 }]
}*/

__device__ float4 pixel(int x, int y)
{
    float4 flow = make_float4(0, 0, 0, 1);
#pragma unroll
    for (int i = 0; i < 6; i++) {
        float phase = 0.2f * TIME + i * (CUDART_PI_F / 3);
        float u = (x - RENDERSIZE.x / 2) / RENDERSIZE.y - 0.58f * cosf(phase);
        float v = y / RENDERSIZE.y - 0.5f - 0.27f * sinf(phase);
        float swirl = (i % 2 ? core : -core) / (u * u + v * v + core * core);
        flow.x -= swirl * v;
        flow.y += swirl * u;
    }
    return flow;
}
