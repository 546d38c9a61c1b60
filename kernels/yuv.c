#include "kernels/yuv.h"

#include "kernels/picture.h"

enum { PAIRS = YUV_CELL_WIDTH / 2 };

#define RED_IN_LUMA 0.299f
#define BLUE_IN_LUMA 0.114f

/* Bytes that leave in one store, which matters when they cross the bus. */
struct __attribute__((aligned(YUV_CELL_WIDTH))) whole_span {
    unsigned char at[YUV_CELL_WIDTH];
};

struct __attribute__((aligned(PAIRS))) half_span {
    unsigned char at[PAIRS];
};

INLINE float luma_of(float red, float green, float blue)
{
    return RED_IN_LUMA * red + (1 - RED_IN_LUMA - BLUE_IN_LUMA) * green + BLUE_IN_LUMA * blue;
}

INLINE struct whole_span luma_span(const unsigned *pixels)
{
    struct whole_span span;
    for (int i = 0; i < YUV_CELL_WIDTH; i++) {
        int pixel = (int)pixels[i];
        float luma = luma_of(pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255);
        span.at[i] = (int)(luma * (219.0f / 255) + 16.5f);
    }
    return span;
}

INLINE void chroma_spans(const unsigned *top, const unsigned *bottom, struct half_span *cb,
                         struct half_span *cr)
{
    for (int i = 0; i < PAIRS; i++) {
        unsigned a = top[2 * i], b = top[2 * i + 1], c = bottom[2 * i], d = bottom[2 * i + 1];
        int red_blue = (a & 0xff00ff) + (b & 0xff00ff) + (c & 0xff00ff) + (d & 0xff00ff);
        int green = ((a & 0xff00) + (b & 0xff00) + (c & 0xff00) + (d & 0xff00)) >> 8;
        float red = red_blue & 0xffff, blue = red_blue >> 16, luma = luma_of(red, green, blue);
        cb->at[i] = (int)((blue - luma) * (112 / (4 * 255 * (1 - BLUE_IN_LUMA))) + 128.5f);
        cr->at[i] = (int)((red - luma) * (112 / (4 * 255 * (1 - RED_IN_LUMA))) + 128.5f);
    }
}

INLINE void yuv(const struct yuv_args *args, int cell_x, int cell_y)
{
    int x = cell_x * YUV_CELL_WIDTH, y = cell_y * YUV_CELL_HEIGHT, pitch = args->frame.pitch;
    unsigned top[YUV_CELL_WIDTH], bottom[YUV_CELL_WIDTH];
    picture_load_span(&args->picture, x, y, YUV_CELL_WIDTH, top);
    picture_load_span(&args->picture, x, y + 1, YUV_CELL_WIDTH, bottom);
    *(struct whole_span *)&args->frame.data[y * pitch + x] = luma_span(top);
    *(struct whole_span *)&args->frame.data[(y + 1) * pitch + x] = luma_span(bottom);

    struct half_span cb, cr;
    chroma_spans(top, bottom, &cb, &cr);
    unsigned char *chroma = &args->frame.data[args->frame.height * pitch];
    if (args->frame.is_interleaved) {
        struct whole_span both;
        for (int i = 0; i < PAIRS; i++)
            both.at[2 * i] = cb.at[i], both.at[2 * i + 1] = cr.at[i];
        *(struct whole_span *)&chroma[cell_y * pitch + x] = both;
    } else {
        int at = (cell_y * pitch + x) / 2;
        *(struct half_span *)&chroma[at] = cb;
        *(struct half_span *)&chroma[at + args->frame.height * pitch / 4] = cr;
    }
}

PIXEL_KERNEL(yuv, struct yuv_args)
