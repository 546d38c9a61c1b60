"""Small shaders and kernels that several test files use."""

# Still, and (255 * level, 102, 204) all over.
LEVEL = """/*{ "INPUTS": [{ "NAME": "level", "TYPE": "float", "DEFAULT": 0.2,
    "MIN": 0, "MAX": 1 }] }*/
void mainImage(out vec4 color, in vec2 at) { color = vec4(level, 0.4, 0.8, 1); }
"""

CLOCK = "void mainImage(out vec4 color, in vec2 at) { color = vec4(fract(iTime), 0, 0, 1); }"

# Draws a white square of 20 pixels over its input.
SQUARE = """/*{ "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "left", "TYPE": "int", "MIN": 0, "MAX": 9999 },
    { "NAME": "top", "TYPE": "int", "MIN": 0, "MAX": 9999 }] }*/
__device__ float4 pixel(int x, int y)
{
    bool is_inside = x >= left && x < left + 20 && y >= top && y < top + 20;
    return is_inside ? make_float4(1, 1, 1, 1) : IMG_PIXEL(inputImage, x, y);
}
"""

# Detail that changes everywhere with each frame, until it is paused.
STORM = """void mainImage(out vec4 color, in vec2 at) {
    color = vec4(0.5 + 0.5 * sin(at.xyx * at.yyx * 0.004 + iTime * 9.0 + vec3(0, 2, 4)), 1);
}"""
