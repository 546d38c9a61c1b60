#include "samples.h"

#include "support.h"

static struct error error;

double samples_noise(int x, int y, int channel)
{
    uint32_t seed = 1 + (uint32_t)(x * 4 + channel) * 2654435761u + (uint32_t)y * 40503u;
    seed = test_random(&seed) * 2246822519u;
    return test_random(&seed) / 4294967295.0;
}

static void upload_scaled(struct gpu *gpu, struct image **slot, struct shape shape,
                          sample_formula *formula, double scale)
{
    struct bitmap bitmap;
    assert_ok(bitmap_create(&bitmap, shape, &error), error);
    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++)
            for (int c = 0; c < shape.channels; c++)
                sample_store(bitmap_row(&bitmap, y), x * shape.channels + c, shape.type,
                             (float)(formula(x, y, c) * scale));
    assert_ok(image_upload(gpu, slot, &bitmap, &error), error);
    (*slot)->meaning = (struct meaning){0};
    bitmap_release(&bitmap);
}

void samples_upload(struct gpu *gpu, struct image **slot, struct shape shape,
                    sample_formula *formula)
{
    upload_scaled(gpu, slot, shape, formula, 1.0 / sample_scale(shape.type));
}

void samples_upload_noise(struct gpu *gpu, struct image **slot, struct shape shape)
{
    upload_scaled(gpu, slot, shape, samples_noise, 1);
}

void samples_move_to_texture(struct image *image)
{
    unsigned texture;
    assert_ok(image_texture(image, ACCESS_UPDATE, &texture, &error), error);
}

struct bitmap samples_download(struct gpu *gpu, struct image *image)
{
    struct bitmap bitmap;
    assert_ok(image_download(image, &bitmap, &error) && gpu_wait(gpu, &error), error);
    return bitmap;
}

double samples_at(const struct bitmap *bitmap, int x, int y, int channel)
{
    struct shape shape = bitmap->shape;
    double value = sample_load(bitmap_row(bitmap, y), x * shape.channels + channel, shape.type);
    return shape.type >= SAMPLE_F16 ? value : round(value * sample_scale(shape.type));
}

void assert_same_samples(const struct bitmap *found, const struct bitmap *expected)
{
    assert_true(shape_equal(found->shape, expected->shape));
    for (int y = 0; y < found->shape.height; y++)
        assert_memory_equal(bitmap_row(found, y), bitmap_row(expected, y),
                            shape_row_bytes(found->shape));
}
