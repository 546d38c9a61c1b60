/* What the end-to-end tests cannot see of users' kernels: the bits inside a GL texture, what a pass
 * says that it depends on, and NVRTC on a machine with no GPU. */
#include "support.h"

#include <epoxy/gl.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/memory.h"
#include "gpu/program.h"
#include "passes/kernel/module.h"
#include "passes/kernel/source.h"
#include "passes/passes.h"
#include "support_pass.h"

enum { WIDTH = 331, HEIGHT = 199 }; /* more pixels than there are 16-bit values */

#define COPY "__device__ float4 pixel(int x, int y) { return IMG_PIXEL(inputImage, x, y); }"

/* Gives the bits that each sampled value is stored as. */
static const char sampler_code[] =
    "#version 450\n"
    "layout(local_size_x = 1) in;\n"
    "layout(binding = 0) uniform sampler2D image;\n"
    "layout(location = 0) uniform int type;\n"
    "layout(std430, binding = 0) buffer Result { uvec4 texels[]; };\n"
    "uint half_bits(float v) { return packHalf2x16(vec2(v, 0)); }\n"
    "void main() {\n"
    "    uvec2 at = gl_GlobalInvocationID.xy;\n"
    "    vec4 v = texelFetch(image, ivec2(at), 0);\n"
    "    texels[at.y * gl_NumWorkGroups.x + at.x] = type == 3 ? floatBitsToUint(v)\n"
    "        : type == 2 ? uvec4(half_bits(v.x), half_bits(v.y), half_bits(v.z), half_bits(v.w))\n"
    "        : uvec4(round(v * (type == 0 ? 255.0 : 65535.0)));\n"
    "}\n";

static struct pass *open_code(struct gpu *gpu, const char *code)
{
    struct error error;
    struct pass *pass =
        render_open_kernel(&(struct pass_spec){gpu, "test.cu", .code = code}, &error);
    assert_ok(pass, error);
    return pass;
}

static uint32_t sample_at(const void *samples, size_t index, size_t size)
{
    uint32_t bits = 0;
    memcpy(&bits, (const uint8_t *)samples + index * size, size);
    return bits;
}

/* Every 8- and 16-bit pattern, and random floats; but no NaN, whose bits need not survive. */
static struct bitmap every_value(struct shape shape)
{
    struct error error;
    struct bitmap bitmap;
    assert_ok(bitmap_create(&bitmap, shape, &error), error);
    size_t size = sample_bytes(shape.type);
    uint32_t seed = 1;
    for (size_t i = 0; i < shape_bytes(shape) / size; i++) {
        uint32_t bits = size == 4 ? test_random(&seed) : (uint32_t)i * 40503;
        if (shape.type == SAMPLE_F16 && (bits & 0x7fff) > 0x7c00)
            bits &= 0xfc00;
        if (shape.type == SAMPLE_F32 && (bits & 0x7fffffff) > 0x7f800000)
            bits &= 0xff800000;
        memcpy(bitmap.bytes->data + i * size, &bits, size);
    }
    return bitmap;
}

/* `found` has GL's order of rows, and `channels` samples of `size` bytes to a pixel. */
static void assert_same_bits(const struct bitmap *expected, const void *found, int channels,
                             size_t size)
{
    struct shape shape = expected->shape;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < shape.channels; c++)
                assert_int_equal(
                    sample_at(found, ((HEIGHT - 1 - y) * WIDTH + x) * channels + c, size),
                    sample_at(bitmap_row(expected, y), x * shape.channels + c,
                              sample_bytes(shape.type)));
}

static void assert_gl_sees(const struct bitmap *expected, GLuint texture, GLuint sampler)
{
    static const GLenum layouts[] = {0, GL_RED, GL_RG, GL_RGB, GL_RGBA};
    static const GLenum types[] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_HALF_FLOAT, GL_FLOAT};
    static uint32_t found[WIDTH * HEIGHT * 4];
    struct shape shape = expected->shape;
    glGetTextureImage(texture, 0, layouts[shape.channels], types[shape.type], sizeof found, found);
    assert_same_bits(expected, found, shape.channels, sample_bytes(shape.type));

    GLuint result;
    glCreateBuffers(1, &result);
    glNamedBufferStorage(result, sizeof found, NULL, 0);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, result);
    glBindTextureUnit(0, texture);
    glUseProgram(sampler);
    glUniform1i(0, shape.type);
    glDispatchCompute(WIDTH, HEIGHT, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glGetNamedBufferSubData(result, 0, sizeof found, found);
    glDeleteBuffers(1, &result);
    assert_same_bits(expected, found, 4, sizeof *found);
}

static void check_format(struct trial *trial, struct shape shape, GLuint sampler)
{
    struct gpu *gpu = trial->run.gpu;
    struct error error;
    struct bitmap written = every_value(shape);
    struct image **output = &trial->outputs[0];
    GLuint texture;
    struct plane plane;
    trial->run.shape = shape;
    assert_ok(image_upload(gpu, &trial->run.inputs[0], &written, &error), error);
    assert_ok(image_reserve(gpu, output, shape, &error), error);
    /* Once GL has asked for the image, kernels get the texture's surface. */
    assert_ok(image_texture(*output, ACCESS_READ, &texture, &error), error);
    assert_ok(image_plane(*output, ACCESS_WRITE, &plane, &error), error);
    assert_int_equal(plane.surface != 0, gpu_info(gpu)->shares_textures);

    struct bitmap read = trial_frame(trial, 0);
    assert_memory_equal(read.bytes->data, written.bytes->data, shape_bytes(shape));
    assert_ok(image_texture(*output, ACCESS_UPDATE, &texture, &error), error);
    assert_gl_sees(&written, texture, sampler);
    assert_ok(gpu_check_gl("reading", &error), error);
    bitmap_release(&read);

    /* And back: the kernel reads that texture, through a texture object where there is one. */
    image_free(&trial->run.inputs[0]);
    trial->run.inputs[0] = *output;
    *output = NULL;
    read = trial_frame(trial, 0);
    assert_memory_equal(read.bytes->data, written.bytes->data, shape_bytes(shape));
    image_free(&trial->run.inputs[0]);
    bitmap_release(&read);
    bitmap_release(&written);
}

static void surface_readback_and_sampler_hold_the_same_bits(void **state)
{
    struct error error;
    GLuint sampler = program_build(
        &(struct program_stage){GL_COMPUTE_SHADER, sampler_code, .path = "sampler"}, 1, &error);
    assert_ok(sampler, error);
    struct trial trial;
    trial_start(&trial, *state, open_code(*state, COPY), WIDTH, HEIGHT);
    for (enum sample_type type = SAMPLE_U8; type <= SAMPLE_F32; type++)
        for (int channels = 1; channels <= 4; channels++)
            check_format(&trial, (struct shape){WIDTH, HEIGHT, channels, type}, sampler);
    trial_end(&trial);
    glDeleteProgram(sampler);
}

/* Stops short of compiling. */
static struct pass *read_source(struct kernel_source *source, const char *path, const char *code)
{
    static const struct pass_ops ops = {0};
    struct pass *pass = pass_create(&ops, sizeof *pass);
    struct error error;
    assert_ok(
        kernel_source_read(source, pass, &(struct pass_spec){.path = path, .code = code}, &error),
        error);
    return pass;
}

static void a_pass_depends_only_on_what_its_code_uses(UNUSED void **state)
{
    const struct {
        const char *code;
        unsigned uses;
    } cases[] = {
        {"pixel() /* TIME */ \"POINTER\" LIFETIME // PRESSED", 0},
        {"pixel() '\"' TIME", USES_TIME},
        {"pixel() \"//\" FRAMEINDEX", USES_TIME},
        {"pixel() POINTER.x", USES_POINTER},
        {"vertex () PRESSED*TIMEDELTA", USES_POINTER | USES_TIME},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct kernel_source source;
        struct pass *pass = read_source(&source, "test.cu", cases[i].code);
        assert_int_equal(pass->uses, cases[i].uses);
        kernel_source_release(&source);
        pass_close(pass);
    }
}

static void every_compilers_errors_take_one_form(UNUSED void **state)
{
    struct error error;
    module_report("a.cu",
                  "a.cu: In function 'float4 pixel(int, int)':\n"
                  "a.cu:3:14: error: 'farglass_uniform_gain' is wrong: very\n"
                  "a.cu:4:1: warning: unused\n"
                  "my (2):x.h:9:2: fatal error: gone\n"
                  "my (2).cu(12): error: identifier \"b\" is undefined\n"
                  "a.cu(13): error #940-D: missing return\n",
                  &error);
    assert_string_equal(error.message, "a.cu:3: 'gain' is wrong: very\n"
                                       "my (2):x.h:9: gone\n"
                                       "my (2).cu:12: identifier \"b\" is undefined\n"
                                       "a.cu:13: missing return");
    module_report("a.cu", "c++: fatal error: Killed\n", &error);
    assert_string_equal(error.message, "a.cu:1: the compiler failed: c++: fatal error: Killed");
}

#if FARGLASS_CUDA
static struct blob *compile_for_cuda(const char *path, const char *code, int capability,
                                     struct error *error)
{
    struct kernel_source source;
    struct pass *pass = read_source(&source, path, code);
    struct blob *result = module_compile_for_cuda(path, source.text, capability, 13000, error);
    kernel_source_release(&source);
    pass_close(pass);
    if (!result && error->code == ERROR_UNAVAILABLE) {
        print_message("%s\n", error->message);
        skip();
    }
    return result;
}

static void nvrtc_compiles_the_gallery_and_the_library(UNUSED void **state)
{
    struct error error;
    int count = 0;
    for (const struct embedded *file = embedded_files; file->name; file++) {
        if (!path_has_extension(file->name, ".cu"))
            continue;
        char path[256];
        text_print(path, sizeof path, ":/%s", file->name);
        struct blob *code = compile_for_cuda(path, NULL, 90, &error);
        assert_ok(code, error);
        assert_memory_equal(code->data, "\177ELF", 4);
        blob_unref(code);
        count++;
    }
    assert_true(count > 0);

    /* A GPU that NVRTC has not heard of gets PTX. */
    struct blob *code = compile_for_cuda(SOURCE_DIR "/tests/e2e/library.cu", NULL, 990, &error);
    assert_ok(code, error);
    assert_non_null(strstr((char *)code->data, ".entry farglass_entry"));
    blob_unref(code);
}

static void nvrtc_errors_are_at_the_users_line(UNUSED void **state)
{
    const char *cases[][2] = {
        {"#include <math.h>\n\nfloat4 pixel(int x, int y) { return lost; }",
         "a b.cu:3: identifier \"lost\""},
        {"\nfloat4 pixel(int x, int y) {\n}", "a b.cu:3: missing return"},
        {"\nfloat pixel(int x, int y) { return 0; }\n\n", "a b.cu:2: "},
        {"\n#include \"gone.h\"\n" COPY, "a b.cu:2: "},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_null(compile_for_cuda("a b.cu", cases[i][0], 90, &error));
        assert_error_says(&error, cases[i][1]);
    }
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surface_readback_and_sampler_hold_the_same_bits),
        cmocka_unit_test(a_pass_depends_only_on_what_its_code_uses),
        cmocka_unit_test(every_compilers_errors_take_one_form),
#if FARGLASS_CUDA
        cmocka_unit_test(nvrtc_compiles_the_gallery_and_the_library),
        cmocka_unit_test(nvrtc_errors_are_at_the_users_line),
#endif
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
