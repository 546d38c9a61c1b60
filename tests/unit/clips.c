#include "clips.h"

#include "base/memory.h"

static uint32_t hash(int x, int y)
{
    uint32_t value = x * 0x9e3779b1u ^ y * 0x85ebca6bu;
    value = (value ^ value >> 15) * 0x2c1b3c6du;
    return value ^ value >> 13;
}

/* Smooth noise, with `size` pixels between its knots. */
static double noise_at(double x, double y, int size, int salt)
{
    int left = (int)floor(x / size), top = (int)floor(y / size);
    double across = x / size - left, down = y / size - top, sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (hash(left + i % 2, top + i / 2 + salt) & 255) * (i % 2 ? across : 1 - across) *
               (i / 2 ? down : 1 - down);
    return sum;
}

static uint32_t scene_at(double x, double y)
{
    double hills = noise_at(x, y, 40, 0), grain = noise_at(x, y, 3, 1000) * (hills > 110 ? 0.3 : 0);
    int tint = (int)noise_at(x, y, 23, 2000) / 3, grey = (int)(0.35 * hills + grain);
    return (grey + tint) | (grey + 40) << 8 | (grey + 85 - tint) << 16;
}

static uint32_t sprite_or_scene_at(int x, int y, int frame)
{
    for (int i = 0; i < 3; i++) {
        int u = (x + 400 - (3 + 4 * i) * frame % 200 + 70 * i) % 200;
        int v = (y + 300 - (5 - 3 * i) * frame % 150 + 50 * i) % 150;
        if (u < 21 && v < 21)
            return scene_at(u + 500 * i, v) ^ 0xff;
    }
    return scene_at(x, y);
}

static uint32_t text_at(int x, int y)
{
    bool is_inked = x % 6 < 5 && y % 10 < 6 && hash(x / 6, y / 10) >> (y % 10 * 5 + x % 6) & 1;
    return is_inked ? 0x101010 : 0xffffff;
}

static uint32_t clip_pixel(enum clip clip, int x, int y, int frame)
{
    double angle = 0.02 * frame, zoom = 1 + 0.01 * frame;
    switch (clip) {
    case CLIP_TURNING:
        return scene_at(((x - 40) * cos(angle) - (y - 30) * sin(angle)) / zoom,
                        ((x - 40) * sin(angle) + (y - 30) * cos(angle)) / zoom);
    case CLIP_PAN:
        return scene_at(x + 47 * frame, y - 17 * frame);
    case CLIP_SPRITES:
        return sprite_or_scene_at(x, y, frame);
    default:
        return text_at(x, y + 7 * frame);
    }
}

struct bitmap clip_frame(enum clip clip, int width, int height, int frame)
{
    if (clip == CLIP_CUTS)
        return test_picture(frame / 3 % CONTENT_COUNT, width, height, 1 + frame / 3);
    if (clip == CLIP_NOISE)
        return test_picture(frame % 3 ? CONTENT_NOISE : CONTENT_STATIC, width, height, 1 + frame);
    struct bitmap picture = test_picture(CONTENT_FLAT, width, height, 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            ((uint32_t *)bitmap_row(&picture, y))[x] = clip_pixel(clip, x, y, frame);
    return picture;
}
