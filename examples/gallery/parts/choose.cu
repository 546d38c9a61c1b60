/*{
    "DESCRIPTION": "Shows one of two stored pictures. Choosing paints neither of them again.",
    "INPUTS": [
        { "NAME": "green", "TYPE": "image" },
        { "NAME": "orange", "TYPE": "image" },
        { "NAME": "show", "TYPE": "long", "LABELS": ["green", "orange"] }
    ]
}*/

__device__ float4 pixel(int x, int y)
{
    return show == 0 ? IMG_PIXEL(green, x, y) : IMG_PIXEL(orange, x, y);
}
