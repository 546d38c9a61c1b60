/*{
    "DESCRIPTION": "A kernel computes a grid of vertices, which is drawn as a surface.",
    "SIZE": [256, 256],
    "COLOR": "value",
    "INPUTS": [
        { "NAME": "frequency", "TYPE": "float", "DEFAULT": 5, "MIN": 1, "MAX": 16 },
        { "NAME": "amplitude", "TYPE": "float", "DEFAULT": 0.22, "MIN": 0, "MAX": 0.6 }
    ]
}*/

// The fourth number goes through the colour map. Here it is the height.
__device__ float4 vertex(int x, int y)
{
    float u = 2 * x / (RENDERSIZE.x - 1) - 1, v = 2 * y / (RENDERSIZE.y - 1) - 1;
    float height = amplitude * sinf(frequency * u + TIME) * cosf(frequency * v + TIME);
    return make_float4(u, height, v, height);
}
