/*{
    "DESCRIPTION": "A tube around a trefoil knot: x runs along it, and y around it.",
    "SIZE": [513, 65],
    "INPUTS": [{ "NAME": "thickness", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0.05, "MAX": 0.8 }]
}*/
#include "helper_math.h"

__device__ float3 knot(float t)
{
    float reach = 2 + cosf(3 * t);
    return make_float3(reach * sinf(2 * t), reach * cosf(2 * t), 1.2f * sinf(3 * t));
}

__device__ float4 vertex(int x, int y)
{
    float along = 2 * CUDART_PI_F * x / (RENDERSIZE.x - 1);
    float around = 2 * CUDART_PI_F * y / (RENDERSIZE.y - 1);
    float3 ahead = knot(along + 0.01f) - knot(along - 0.01f);
    float3 side = normalize(cross(ahead, make_float3(0, 0, 1)));
    float3 up = normalize(cross(side, ahead));
    float3 at = knot(along) + thickness * (cosf(around) * side + sinf(around) * up);
    float warmth = 0.5f + 0.5f * sinf(along);
    return make_float4(at, pack_color(0.15f + 0.85f * warmth, 0.6f, 1 - 0.8f * warmth));
}
