/* What is the same for all filters. Their values are checked against NumPy, end to end. */
#include "base/memory.h"
#include "kernels/maths.h"
#include "passes/passes.h"
#include "samples.h"
#include "support.h"

static struct error error;

static struct pass *open_filter(struct gpu *gpu, const char *name)
{
    struct pass *pass = render_open_filter(&(struct pass_spec){.gpu = gpu, .path = name}, &error);
    assert_ok(pass, error);
    return pass;
}

static bool run_filter(struct gpu *gpu, struct pass *pass, struct image *input,
                       struct image **output)
{
    struct value values[8];
    for (int i = 0; i < pass->params.count; i++)
        values[i] = pass->params.items[i].initial;
    struct pass_run run = {.gpu = gpu, .values = values, .inputs = {input}, .outputs = output};
    return pass->ops->run(pass, &run, &error);
}

static void check_homes(struct gpu *gpu, struct pass *pass, struct shape shape)
{
    struct image *input = NULL, *output = NULL;
    samples_upload_noise(gpu, &input, shape);
    assert_ok(run_filter(gpu, pass, input, &output), error);
    struct bitmap from_linear = samples_download(gpu, output);

    samples_upload_noise(gpu, &output, output->shape);
    samples_move_to_texture(input);
    samples_move_to_texture(output);
    assert_ok(run_filter(gpu, pass, input, &output), error);
    struct bitmap from_texture = samples_download(gpu, output);
    assert_same_samples(&from_texture, &from_linear);
    bitmap_release(&from_linear);
    bitmap_release(&from_texture);
    image_free(&input);
    image_free(&output);
}

static void textures_and_linear_memory_give_the_same_bits(void **state)
{
    for (int i = 0; render_filter_name(i); i++) {
        struct pass *pass = open_filter(*state, render_filter_name(i));
        for (enum sample_type type = SAMPLE_U8; type <= SAMPLE_F32; type++)
            for (int channels = 1; channels <= 4; channels++) {
                check_homes(*state, pass, (struct shape){140, 37, channels, type});
                check_homes(*state, pass, (struct shape){channels + type, 3, channels, type});
            }
        pass_close(pass);
    }
    assert_int_equal(gpu_memory_used(*state), 0);
}

static struct meaning meaning_after(struct gpu *gpu, const char *name, struct meaning before)
{
    struct image *input = NULL, *output = NULL;
    struct pass *pass = open_filter(gpu, name);
    samples_upload_noise(gpu, &input, (struct shape){8, 8, 1, SAMPLE_U16});
    input->meaning = before;
    assert_ok(run_filter(gpu, pass, input, &output), error);
    struct meaning after = output->meaning;
    image_free(&input);
    image_free(&output);
    pass_close(pass);
    return after;
}

static void the_range_is_kept_where_values_keep_their_meaning(void **state)
{
    struct meaning camera = {.has_range = true, .range = {0, 4095}, .bayer = BAYER_GRBG};
    struct meaning colour = meaning_after(*state, "debayer", camera);
    assert_true(colour.has_range && colour.range[1] == 4095 && colour.bayer == BAYER_NONE);
    assert_true(meaning_after(*state, "median", camera).has_range);
    assert_false(meaning_after(*state, "edges", camera).has_range);
    assert_false(
        meaning_after(*state, "derivatives", (struct meaning){.is_colour = true}).is_colour);
}

static void misuse_is_explained(void **state)
{
    assert_null(render_open_filter(&(struct pass_spec){.gpu = *state, .path = "smudge"}, &error));
    assert_error_says(&error, "smudge");
    struct pass *pass = open_filter(*state, "blur");
    struct image *output = NULL;
    assert_false(run_filter(*state, pass, NULL, &output));
    assert_error_says(&error, "--then blur");
    pass_close(pass);
}

static void the_vectorised_maths_agrees_with_libm(UNUSED void **state)
{
    for (int i = -12000; i <= 12000; i++) {
        float power = (float)i / 97, value = (float)exp2((double)power);
        assert_true(fabs(binary_exp(power) / exp2((double)power) - 1) < 3e-7);
        assert_true(fabs(binary_log(value) - log2((double)value)) < 2e-7 * fmax(1, fabsf(power)));
        assert_true(fabs(vector_length(value, -2 * value, 2 * value) / value - 3.0) < 1e-6);
    }
    assert_true(raised(0, 0.5f) == 0 && raised(-1, 2) == 0 && raised(1, 3) == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textures_and_linear_memory_give_the_same_bits),
        cmocka_unit_test(the_range_is_kept_where_values_keep_their_meaning),
        cmocka_unit_test(misuse_is_explained),
        cmocka_unit_test(the_vectorised_maths_agrees_with_libm),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
