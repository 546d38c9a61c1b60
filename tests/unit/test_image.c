/* Every format survives every move between an image's homes. */
#include "support.h"

#include <epoxy/gl.h>
#include <string.h>

#include "gpu/image.h"

static struct error error;

/* Floats are normal numbers, whose bits no conversion may change. */
static struct bitmap random_bitmap(struct shape shape)
{
    struct bitmap bitmap;
    assert_ok(bitmap_create(&bitmap, shape, &error), error);
    uint32_t seed = 7;
    size_t size = sample_bytes(shape.type);
    for (size_t i = 0; i < bitmap.bytes->size; i++) {
        uint8_t byte = (uint8_t)test_random(&seed);
        bool is_exponent = shape.type >= SAMPLE_F16 && i % size == size - 1;
        bitmap.bytes->data[i] = is_exponent ? (byte & 0x9f) | 0x20 : byte;
    }
    return bitmap;
}

static void assert_holds(struct gpu *gpu, struct image *image, const struct bitmap *expected)
{
    struct bitmap found;
    assert_ok(image_download(image, &found, &error) && gpu_wait(gpu, &error), error);
    assert_true(shape_equal(found.shape, expected->shape));
    for (int y = 0; y < found.shape.height; y++)
        assert_memory_equal(bitmap_row(&found, y), bitmap_row(expected, y),
                            shape_row_bytes(found.shape));
    bitmap_release(&found);
}

static void copy_with_gl(struct gpu *gpu, struct image **to, struct image *from, enum access access)
{
    unsigned source, target;
    assert_ok(image_reserve(gpu, to, from->shape, &error), error);
    assert_ok(image_texture(from, access, &source, &error), error);
    assert_ok(image_texture(*to, ACCESS_WRITE, &target, &error), error);
    glCopyImageSubData(source, GL_TEXTURE_2D, 0, 0, 0, 0, target, GL_TEXTURE_2D, 0, 0, 0, 0,
                       from->shape.width, from->shape.height, 1);
    assert_ok(gpu_check_gl("copying", &error), error);
}

static void check_round_trip(struct gpu *gpu, struct shape shape)
{
    struct bitmap bitmap = random_bitmap(shape);
    struct image *a = NULL, *b = NULL, *c = NULL;
    assert_ok(image_upload(gpu, &a, &bitmap, &error), error);
    for (int round = 0; round < 2; round++) { /* the second finds textures, and works in place */
        copy_with_gl(gpu, &b, a, ACCESS_READ);
        assert_ok(image_map_all((struct image *[]){a, NULL, b, c}, 4, &error), error);
        assert_ok(image_copy(&c, b, &error), error);
        copy_with_gl(gpu, &a, c, round ? ACCESS_READ_MIPMAPS : ACCESS_READ);
        assert_holds(gpu, a, &bitmap);
    }
    image_free(&a);
    image_free(&b);
    image_free(&c);
    bitmap_release(&bitmap);
    assert_int_equal(gpu_memory_used(gpu), 0);
}

static void every_format_survives_gl_and_kernels(void **state)
{
    for (enum sample_type type = SAMPLE_U8; type <= SAMPLE_F32; type++)
        for (int channels = 1; channels <= 4; channels++)
            check_round_trip(*state, (struct shape){227, 33, channels, type});
}

static void an_image_larger_than_any_staging_buffer_survives(void **state)
{
    check_round_trip(*state, (struct shape){2001, 1501, 4, SAMPLE_F32});
}

static void a_texture_has_its_bottom_row_first(void **state)
{
    struct bitmap bitmap;
    assert_ok(bitmap_create(&bitmap, (struct shape){1, 3, 1, SAMPLE_U8}, &error), error);
    memcpy(bitmap.bytes->data, (uint8_t[]){1, 2, 3}, 3);
    struct image *image = NULL;
    unsigned texture;
    assert_ok(image_upload(*state, &image, &bitmap, &error), error);
    assert_ok(image_texture(image, ACCESS_READ, &texture, &error), error);
    uint8_t rows[3];
    glGetTextureImage(texture, 0, GL_RED, GL_UNSIGNED_BYTE, sizeof rows, rows);
    assert_memory_equal(rows, ((uint8_t[]){3, 2, 1}), 3);
    image_free(&image);
    bitmap_release(&bitmap);
}

static void writing_leaves_uploads_and_downloads_alone(void **state)
{
    struct shape shape = {16, 4, 4, SAMPLE_U8};
    struct bitmap uploaded = random_bitmap(shape), same = random_bitmap(shape), before, zeros;
    struct image *image = NULL, *blank = NULL;
    assert_ok(image_upload(*state, &image, &uploaded, &error), error);
    assert_ok(image_download(image, &before, &error), error);
    uint64_t version = image->version;
    assert_ok(image_reserve(*state, &blank, shape, &error) && image_copy(&image, blank, &error),
              error);
    assert_ok(bitmap_create(&zeros, shape, &error), error);
    memset(zeros.bytes->data, 0, zeros.bytes->size);
    assert_holds(*state, image, &zeros);
    assert_int_not_equal(image->version, version);
    assert_memory_equal(before.bytes->data, same.bytes->data, shape_bytes(shape));
    assert_memory_equal(uploaded.bytes->data, same.bytes->data, shape_bytes(shape));
    image_free(&image);
    image_free(&blank);
    for (struct bitmap **each = (struct bitmap *[]){&uploaded, &same, &before, &zeros, NULL}; *each;
         each++)
        bitmap_release(*each);
}

static void copies_keep_their_samples_while_the_source_moves_on(void **state)
{
    enum { KEPT = 3, FRAMES = 10 };
    struct shape shape = {33, 5, 3, SAMPLE_U8};
    struct bitmap frames[FRAMES];
    struct image *source = NULL, *copies[KEPT] = {0};
    for (int i = 0; i < FRAMES; i++) {
        frames[i] = random_bitmap(shape);
        frames[i].bytes->data[i] ^= 0xff;
        assert_ok(image_upload(*state, &source, &frames[i], &error), error);
        assert_ok(image_copy(&copies[i % KEPT], source, &error), error);
        assert_false(blob_is_shared(frames[i].bytes));
        if (i % 2) {
            struct plane updated, copied;
            assert_ok(image_plane(source, ACCESS_UPDATE, &updated, &error), error);
            assert_ok(image_plane(copies[i % KEPT], ACCESS_READ, &copied, &error), error);
            assert_ptr_not_equal(updated.data, copied.data);
        }
        assert_holds(*state, source, &frames[i]);
        for (int back = 0; back < KEPT && back <= i; back++)
            assert_holds(*state, copies[(i - back) % KEPT], &frames[i - back]);
    }
    image_free(&source);
    for (int i = 0; i < KEPT; i++)
        image_free(&copies[i]);
    for (int i = 0; i < FRAMES; i++)
        bitmap_release(&frames[i]);
    assert_int_equal(gpu_memory_used(*state), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_survives_gl_and_kernels),
        cmocka_unit_test(an_image_larger_than_any_staging_buffer_survives),
        cmocka_unit_test(a_texture_has_its_bottom_row_first),
        cmocka_unit_test(writing_leaves_uploads_and_downloads_alone),
        cmocka_unit_test(copies_keep_their_samples_while_the_source_moves_on),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
