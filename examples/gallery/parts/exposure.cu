/*{
    "DESCRIPTION": "Stands in for a telescope: 16-bit counts, with noise and hot pixels.",
    "SIZE": [2560, 1440],
    "FORMAT": "r16",
    "INPUTS": [{ "NAME": "winding", "TYPE": "float", "DEFAULT": 5.5, "MIN": 2, "MAX": 12 }]
}*/

// From 0 to 1, and always the same for the same three numbers.
__device__ float chance(int x, int y, unsigned salt)
{
    unsigned bits = x * 0x9e3779b1u ^ y * 0x85ebca77u ^ salt * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 12) * 0x297a2d39u;
    return (bits >> 8) / 16777216.0f;
}

// One to each square of `cell` pixels. Few are bright.
__device__ float stars(int x, int y, int cell, float spread)
{
    int column = x / cell, row = y / cell;
    float dx = x - (column + 0.2f + 0.6f * chance(column, row, 1)) * cell;
    float dy = y - (row + 0.2f + 0.6f * chance(column, row, 2)) * cell;
    return expf(-9 * chance(column, row, 3) - (dx * dx + dy * dy) / (spread * spread));
}

__device__ float4 pixel(int x, int y)
{
    float dx = (x - RENDERSIZE.x / 2) / RENDERSIZE.y, dy = (y - RENDERSIZE.y / 2) / RENDERSIZE.y;
    float u = 0.94f * dx - 0.34f * dy, v = 1.8f * (0.34f * dx + 0.94f * dy);
    float radius = sqrtf(u * u + v * v);
    float arm = 0.5f + 0.5f * cosf(2 * atan2f(v, u) - winding * logf(radius + 0.03f));
    float disc = 7000 * expf(-7.5f * radius) * (0.12f + arm * arm * __saturatef(12 * radius));
    float counts = 45 + 50000 * expf(-45 * radius) + disc * (1 + 12 * stars(x, y, 9, 1.6f)) +
                   30000 * stars(x, y, 72, 2.8f);
    counts += 2 * sqrtf(counts) * (chance(x, y, 4) - 0.5f);
    return make_float4(chance(x, y, 5) < 0.0002f ? 1 : counts / 65535, 0, 0, 1);
}
