/*{ "INPUTS": [{ "NAME": "inputImage", "TYPE": "image" }] }*/

// Moves the picture by three pixels with each frame, so that every region of it changes.
__device__ float4 pixel(int x, int y)
{
    return IMG_PIXEL(inputImage, (x + 3 * FRAMEINDEX) % (int)RENDERSIZE.x, y);
}
