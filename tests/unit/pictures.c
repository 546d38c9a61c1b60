#include "pictures.h"

static float triangle(float phase)
{
    return fabsf(2 * (phase - (float)(int)phase) - 1);
}

static int scene_sample(int x, int y, int channel, uint32_t grain)
{
    float shade = triangle(x / (97.0f + 30 * channel) + y / 211.0f) * triangle(y / 143.0f);
    bool is_tile = (x / 37 + y / 29) % 3 == 0;
    return (int)(170 * shade) + (is_tile ? 60 - 10 * channel : 0) + (int)(grain % 16);
}

static int sample(enum content content, int x, int y, int channel, uint32_t random, uint32_t fixed)
{
    switch (content) {
    case CONTENT_SCENE:
        return scene_sample(x, y, channel, random);
    case CONTENT_NOISE:
        return random >> 8 * channel & 255;
    case CONTENT_STATIC:
        return random >> channel & 1 ? 255 : 0;
    case CONTENT_FLAT:
        return fixed >> 8 * channel & 255;
    case CONTENT_SQUARES:
        return ((x / 8 * 7919u + y / 8) * 2654435761u + fixed) >> (29 + channel) & 1 ? 255 : 0;
    default:
        return (int)(128 +
                     120 * cos((2 * x + 1) * 7 * M_PI / 16) * cos((2 * y + 1) * 7 * M_PI / 16));
    }
}

struct bitmap test_picture(enum content content, int width, int height, uint32_t seed)
{
    struct bitmap picture;
    struct error error;
    assert_ok(bitmap_create(&picture, (struct shape){width, height, 4, SAMPLE_U8}, &error), error);
    seed = seed * 2654435761u | 1;
    uint32_t fixed = test_random(&seed);
    for (int y = 0; y < height; y++) {
        uint8_t *pixel = bitmap_row(&picture, y);
        for (int x = 0; x < width; x++, pixel += 4) {
            uint32_t random = test_random(&seed);
            for (int channel = 0; channel < 3; channel++)
                pixel[channel] = sample(content, x, y, channel, random, fixed);
            pixel[3] = random >> 24;
        }
    }
    return picture;
}

void test_picture_upload(struct gpu *gpu, struct image **slot, const struct bitmap *picture,
                         bool as_texture)
{
    struct error error;
    unsigned texture;
    assert_ok(image_upload(gpu, slot, picture, &error), error);
    if (as_texture && gpu_require_gl(gpu, &error))
        assert_ok(image_texture(*slot, ACCESS_UPDATE, &texture, &error), error);
}

double test_picture_psnr(const struct bitmap *picture, struct region region, const uint8_t *rgb)
{
    int64_t squares = 0;
    for (int y = 0; y < region.height; y++) {
        const uint8_t *pixel = bitmap_row(picture, region.y + y) + 4 * region.x;
        for (int x = 0; x < region.width; x++, pixel += 4, rgb += 3)
            for (int channel = 0; channel < 3; channel++)
                squares += (pixel[channel] - rgb[channel]) * (pixel[channel] - rgb[channel]);
    }
    double mean = (double)squares / (3.0 * region.width * region.height);
    return squares ? 10 * log10(255 * 255 / mean) : PSNR_OF_EQUALS;
}
