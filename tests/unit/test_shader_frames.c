/* What a GLSL pass draws, which must be the same as a fragment shader and as a compute shader. */
#include <epoxy/gl.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "shader_rig.h"

#define TOY(body) "void mainImage(out vec4 o, vec2 at) {" body "}\n"

static bool has_notice(const struct shader_rig *rig, const char *text)
{
    const char *first = json_string_value(json_array_get(rig->pass->notices, 0));
    return first && strstr(first, text);
}

/* Only a driver with no derivatives in compute shaders has an excuse. */
static void assert_path_with_derivatives(const struct shader_rig *rig)
{
    bool must_fall_back = gpu_info(rig->gpu)->shader_path == SHADER_PATH_COMPUTE &&
                          !epoxy_has_gl_extension("GL_NV_compute_shader_derivatives");
    assert_int_equal(has_notice(rig, "runs as a fragment shader"), must_fall_back);
}

static void upload(struct shader_rig *rig, struct bitmap *bitmap)
{
    struct error error;
    assert_ok(image_upload(rig->gpu, &rig->input, bitmap, &error), error);
}

static void derivatives_hold_at_odd_edges_and_beside_discards(void **state)
{
    struct shader_rig rig =
        shader_open(*state,
                    "void hide(vec2 at) { if (int(at.x + at.y) % 5 == 0) discard; }" TOY(
                        "hide(at); vec2 v = at * at;"
                        "o = vec4(dFdx(v.x), dFdy(v.y), fwidth(at.x - 2. * at.y), 1);"),
                    NULL);
    assert_path_with_derivatives(&rig);
    static const int sizes[][2] = {{1, 1}, {33, 17}, {8, 9}};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        rig.shape.width = sizes[i][0];
        rig.shape.height = sizes[i][1];
        shader_draw(&rig);
        for (int y = 0; y < rig.shape.height; y++)
            for (int x = 0; x < rig.shape.width; x++)
                if ((x + y + 1) % 5 == 0)
                    assert_pixel(&rig, x, y, 0);
                else /* (n + 1.5)^2 - (n + 0.5)^2, where n is the quad's first pixel */
                    assert_pixel(&rig, x, y, 2 * (x & ~1) + 2, 2 * (y & ~1) + 2, 3, 1);
    }
    shader_close(&rig);
}

static void a_discarded_pixel_is_zero_unless_it_is_kept(void **state)
{
    static const char code[] =
        TOY("o = vec4(iFrame + 1); int i = 0;"
            "while (i++ < 3) for (;;) { if (iFrame > 0 && at.x < 1.) discard; break; }");
    for (int keeps = 0; keeps < 2; keeps++) {
        struct shader_rig rig =
            shader_open(*state, code, keeps ? "{\"keep_discarded\": true}" : NULL);
        shader_draw(&rig);
        rig.moment.index++;
        shader_draw(&rig);
        assert_pixel(&rig, 0, 0, keeps, keeps, keeps, keeps);
        assert_pixel(&rig, 1, 0, 2, 2, 2, 2);
        shader_close(&rig);
    }
}

/* Stripes four texels wide are black or white up to level 2, and grey from level 3 on. */
static void mip_levels_follow_the_footprint(void **state)
{
    struct shader_rig rig =
        shader_open(*state,
                    TOY("vec2 fine = at / 64., coarse = (at * 16. - 6.) / 64.;"
                        "o = vec4(texture(iChannel0, fine).r, texture(iChannel0, coarse).r,"
                        "texture(iChannel0, fine, 4.).r, textureLod(iChannel0, fine, 4.).r);"),
                    NULL);
    assert_path_with_derivatives(&rig);
    struct bitmap stripes;
    struct error error;
    assert_ok(bitmap_create(&stripes, (struct shape){64, 64, 1, SAMPLE_U8}, &error), error);
    for (int i = 0; i < 64 * 64; i++)
        stripes.bytes->data[i] = i & 4 ? 0 : 255;
    upload(&rig, &stripes);
    rig.shape.width = rig.shape.height = 3;
    shader_draw(&rig);
    assert_pixel(&rig, 0, 0, 1, 0.5f, 0.5f, 0.5f);
    assert_pixel(&rig, 2, 2, 1, 0.5f, 0.5f, 0.5f);
    bitmap_release(&stripes);
    shader_close(&rig);
}

static struct bitmap make_noise(struct shape shape)
{
    struct bitmap noise;
    struct error error;
    assert_ok(bitmap_create(&noise, shape, &error), error);
    uint32_t seed = 1;
    size_t count = shape_bytes(shape) / sample_bytes(shape.type);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = test_random(&seed);
        if (shape.type == SAMPLE_F32)
            ((float *)noise.bytes->data)[i] = i % 97 ? (float)(int32_t)bits / 1000 : INFINITY;
        else if (shape.type == SAMPLE_U8)
            noise.bytes->data[i] = (uint8_t)bits;
        else /* as a half, a normal number */
            ((uint16_t *)noise.bytes->data)[i] =
                (uint16_t)(shape.type == SAMPLE_F16 ? 0x400 + bits % 0x7800 : bits);
    }
    return noise;
}

static void a_copy_keeps_every_bit(void **state)
{
    static const char *const copies[] = {
        TOY("o = texture(iChannel0, at / iResolution.xy);"),
        "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }",
        "void main() { gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy); }",
    };
    static const struct shape shapes[] = {{333, 17, 4, SAMPLE_U8},
                                          {333, 17, 1, SAMPLE_U16},
                                          {333, 17, 2, SAMPLE_F16},
                                          {3839, 3, 4, SAMPLE_F32}};
    for (int i = 0; i < COUNT_OF(copies); i++) {
        struct shader_rig rig = shader_open(*state, copies[i], NULL);
        for (int k = 0; k < COUNT_OF(shapes); k++) {
            struct bitmap noise = make_noise(rig.shape = shapes[k]);
            upload(&rig, &noise);
            shader_draw(&rig);
            if (memcmp(rig.result.bytes->data, noise.bytes->data, shape_bytes(rig.shape)) != 0)
                fail_msg("%s changes %s", copies[i], sample_name(rig.shape.type));
            bitmap_release(&noise);
        }
        shader_close(&rig);
    }
}

static void a_shader_that_needs_the_rasteriser_says_so(void **state)
{
    struct shader_rig rig = shader_open(*state, "\n" TOY("o = vec4(gl_FrontFacing);"), NULL);
    shader_draw(&rig);
    assert_pixel(&rig, 0, 0, 1, 1, 1, 1);
    bool prefers_compute = gpu_info(*state)->shader_path == SHADER_PATH_COMPUTE;
    assert_int_equal(has_notice(&rig, "test.frag:2"), prefers_compute);
    assert_int_equal(has_notice(&rig, "gl_FrontFacing"), prefers_compute);
    shader_close(&rig);
}

static void uses_are_what_the_program_reads(void **state)
{
    static const struct {
        const char *code;
        unsigned uses;
    } shaders[] = {
        {"float unused() { return iTime + iMouse.x; }" TOY("o = at.xyxy;"), 0},
        {TOY("o = iDate;"), USES_TIME},
        {TOY("o = iMouse;"), USES_POINTER},
        {"/*{\"PERSISTENT_BUFFERS\": [\"a\"], \"PASSES\": [{\"TARGET\": \"a\"}]}*/" TOY(""),
         USES_TIME},
    };
    for (int i = 0; i < COUNT_OF(shaders); i++) {
        struct shader_rig rig = shader_open(*state, shaders[i].code, NULL);
        assert_int_equal(rig.pass->uses, shaders[i].uses);
        shader_close(&rig);
    }
}

static void the_mouse_is_shadertoys(void **state)
{
    struct shader_rig rig = shader_open(*state, TOY("o = iMouse;"), NULL);
    rig.shape.width = rig.shape.height = 20;
    rig.moment.pointer[0] = 9;
    shader_draw(&rig);
    assert_pixel(&rig, 0, 0, 0);
    rig.moment = (struct moment){.drag_start = {3.5f, 4.5f},
                                 .drag_end = {3.5f, 4.5f},
                                 .has_pressed = true,
                                 .is_pressed = true,
                                 .was_just_pressed = true};
    shader_draw(&rig);
    assert_pixel(&rig, 0, 0, 3, 15, 3, 15);
    rig.moment.was_just_pressed = false;
    rig.moment.drag_end[0] = 8;
    shader_draw(&rig);
    assert_pixel(&rig, 0, 0, 8, 15, 3, -15);
    rig.moment.is_pressed = false;
    rig.moment.pointer[0] = 12;
    shader_draw(&rig);
    assert_pixel(&rig, 0, 0, 8, 15, -3, -15);
    shader_close(&rig);
}

static void the_keyboard_is_shadertoys(void **state)
{
    struct shader_rig rig =
        shader_open(*state, TOY("o.r = texelFetch(iChannel1, ivec2(at) + ivec2(37, 0), 0).r;"),
                    "{\"samplers\": {\"iChannel1\": {\"generate\": \"keyboard\"}}}");
    assert_int_equal(rig.pass->uses, USES_KEYS);
    assert_int_equal(rig.pass->input_count, 0);
    rig.shape.height = 3;
    shader_draw(&rig);
    rig.moment.key_down[37] = rig.moment.key_just_pressed[38] = rig.moment.key_toggled[39] = true;
    shader_draw(&rig);
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 4; x++)
            assert_pixel(&rig, x, y, x == y);
    shader_close(&rig);
}

static void a_persistent_target_moves_only_with_the_clock(void **state)
{
    struct shader_rig rig = shader_open(
        *state,
        "/*{\"PASSES\": [{\"TARGET\": \"sum\", \"PERSISTENT\": true}, {\"TARGET\": \"sum\"}]}*/"
        "void main() { gl_FragColor.r = IMG_THIS_PIXEL(sum).r + (PASSINDEX == 0 ? 1. : 10.); }",
        NULL);
    static const struct {
        int index;
        bool is_advancing;
        float sum;
    } frames[] = {{0, true, 11},  {1, true, 22}, {1, false, 22},
                  {1, false, 22}, {2, true, 33}, {0, true, 11}};
    for (int i = 0; i < COUNT_OF(frames); i++) {
        rig.moment =
            (struct moment){.index = frames[i].index, .is_advancing = frames[i].is_advancing};
        shader_draw(&rig);
        assert_pixel(&rig, 3, 3, frames[i].sum);
    }
    shader_close(&rig);
}

static void a_filter_on_data_makes_data(void **state)
{
    struct shader_rig rig = shader_open(*state, TOY("o = texture(iChannel0, at);"), NULL);
    shader_draw(&rig);
    assert_true(rig.output->meaning.is_colour && rig.output->meaning.is_opaque);
    struct bitmap data = make_noise((struct shape){4, 4, 1, SAMPLE_U16});
    upload(&rig, &data);
    rig.input->meaning = (struct meaning){.has_range = true, .range = {0, 4095}};
    rig.shape.type = SAMPLE_U16;
    shader_draw(&rig);
    assert_false(rig.output->meaning.is_colour);
    assert_true(rig.output->meaning.has_range && rig.output->meaning.range[1] == 4095);
    rig.shape.type = SAMPLE_U8;
    shader_draw(&rig);
    assert_true(rig.output->meaning.is_colour && !rig.output->meaning.has_range);
    bitmap_release(&data);
    shader_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(derivatives_hold_at_odd_edges_and_beside_discards),
        cmocka_unit_test(a_discarded_pixel_is_zero_unless_it_is_kept),
        cmocka_unit_test(mip_levels_follow_the_footprint),
        cmocka_unit_test(a_copy_keeps_every_bit),
        cmocka_unit_test(a_shader_that_needs_the_rasteriser_says_so),
        cmocka_unit_test(uses_are_what_the_program_reads),
        cmocka_unit_test(the_mouse_is_shadertoys),
        cmocka_unit_test(the_keyboard_is_shadertoys),
        cmocka_unit_test(a_persistent_target_moves_only_with_the_clock),
        cmocka_unit_test(a_filter_on_data_makes_data),
    };
    return shader_test_both_paths(tests, COUNT_OF(tests));
}
