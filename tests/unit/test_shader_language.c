/* The GLSL that people bring: what it computes, and how its mistakes are reported. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "shader_rig.h"

#define TOY(body) "void mainImage(out vec4 o, vec2 at) {" body "}\n"

struct example {
    const char *code;
    float expected[4]; /* at (1, 2) of a 4x4 picture */
};

static void check_examples(struct gpu *gpu, const struct example *examples, int count)
{
    for (int i = 0; i < count; i++) {
        struct shader_rig rig = shader_open(gpu, examples[i].code, NULL);
        rig.moment.time = 7;
        shader_draw(&rig);
        const float *found = shader_pixel(&rig, 1, 2);
        for (int c = 0; c < 4; c++)
            if (!(fabsf(found[c] - examples[i].expected[c]) < 1e-5f))
                fail_msg("%g %g %g %g from\n%s", found[0], found[1], found[2], found[3],
                         examples[i].code);
        if (json_array_size(rig.pass->notices))
            fail_msg("%s", json_string_value(json_array_get(rig.pass->notices, 0)));
        shader_close(&rig);
    }
}

static void every_dialect_runs(void **state)
{
    static const struct example examples[] = {
        {TOY("o = vec4(at, iResolution.x, iTime + iGlobalTime);"), {1.5f, 2.5f, 4, 14}},
        {"void main() { gl_FragColor = vec4(isf_FragNormCoord, vv_FragNormCoord.x, TIME); }",
         {0.375f, 0.625f, 0.375f, 7}},
        {"#ifdef GL_ES\nprecision mediump float;\n#endif\n"
         "#extension GL_OES_standard_derivatives : require\n"
         "uniform float time; uniform vec2 resolution; varying vec2 uv;\n"
         "void main(void) { gl_FragData[0] = vec4(uv * resolution, time, 1.); }",
         {1.5f, 2.5f, 7, 1}},
        {"// a licence\n#version 330 core\nlayout(location = 0) out vec3 colour;\n"
         "void main() { float x = 1; colour = vec3(x, gl_FragCoord.y, __VERSION__); }",
         {1, 2.5f, 330, 1}},
        {"#version 300 es\nuniform vec2 iResolution; uniform float iTime; out vec4 colour;\n" TOY(
             "o = vec4(iResolution, iTime, 0);") "void main() { mainImage(colour, vec2(0)); }",
         {4, 4, 7, 0}},
        {"#define iGlobalTime iTime\n#define V vec4\nfloat t = iTime * 2.; vec2 p = "
         "gl_FragCoord.xy;"
         "\n" TOY("o = V(iGlobalTime, t, p.x - -1., HW_PERFORMANCE);"),
         {7, 14, 2.5f, 1}},
    };
    check_examples(*state, examples, COUNT_OF(examples));
}

static void variables_start_at_zero(void **state)
{
    static const struct example examples[] = {
        {TOY("o.r += 1.0;"), {1, 0, 0, 0}},
        {"float g, h = 2.; mat2 m;" TOY("vec2 a, b; int i; bool f; g += h; a += 1.;"
                                        "o = vec4(g, a.x + b.y, i + int(f), m[1][1]);"),
         {2, 1, 0, 0}},
        {TOY("for (float i; i < iTime; i++) { float s; s += 2.; o.x += s; o.y = s; }"), {14, 2}},
        {"void add(out float v, out vec2 w[2]) { v += 1.; w[1].y += 1.; }" TOY(
             "float v = 5.; vec2 w[2]; for (float i = 0.; i < iTime; i++) add(v, w);"
             "o = vec4(v, w[1].y, w[0]);"),
         {1, 1, 0, 0}},
        {"const int N = 3; struct A { float x, y[N]; }; struct B { A a[2]; } g; float[N] h;\n"
         "#define DECLARE(n) B n\n" TOY(
             "for (float i = 0.; i < iTime; i++) { DECLARE(b); b.a[1].y[2] += 3.; g.a[0].x++;"
             "o = vec4(b.a[1].y[2], g.a[0].x, h[1], b.a[0].x); }"),
         {3, 7, 0, 0}},
        {"float fill(out float a[2]) { a[0] = 4.; return 1.; }" TOY(
             "float a[2], b = fill(a); o = vec4(a[0], b, 0, 0);"),
         {4, 1, 0, 0}},
    };
    check_examples(*state, examples, COUNT_OF(examples));
}

static void indices_stay_within_their_array(void **state)
{
    static const struct example examples[] = {
        {"const int N = 3; struct S { float a[N], b[N]; }; const S[N - 2] list = S[N - 2]("
         "S(float[N](1., 2., 3.), float[](4., 5., 6.)));" TOY(
             "int i = int(iTime); vec2 v = vec2(8, 9); float w[N]; w[i] = 2.;"
             "o = vec4(list[i].a[i], list[0].b[-i], v[i++], w[N - 1] + float(i));"),
         {3, 4, 9, 10}},
    };
    check_examples(*state, examples, COUNT_OF(examples));
}

static void names_that_a_newer_glsl_took_are_free(void **state)
{
    static const struct example examples[] = {
        {"float distance(vec2 a, vec2 b) { return 5.; } float round(float x) { return 6.; }"
         "float sign(vec2 a, vec2 b, vec2 c) { return sign(a.x) * 7.; }" TOY(
             "o = vec4(distance(at, at), round(0.), sign(at, at, at), sign(-2.));"),
         {5, 6, 7, -1}},
        {"float mod(int a, int b) { return mod(float(a), float(b)); } float f(float); "
         "float f(vec2 p) { return f(p.x); } float f(float x) { return -x; }" TOY(
             "o = vec4(mod(7, 4), f(at), 0, 0);"),
         {3, -1.5f, 0, 0}},
        {"/*{\"INPUTS\": [{\"NAME\": \"input\", \"TYPE\": \"float\", \"DEFAULT\": 4}]}*/"
         "struct S { float sample; }; float buffer(float filter) { return filter; }" TOY(
             "S shared = S(1.); float texture = 2., clamp = 3., packed[2]; int char = 1;"
             "o = vec4(shared.sample, buffer(texture), clamp + packed[char], input);"),
         {1, 2, 3, 4}},
    };
    check_examples(*state, examples, COUNT_OF(examples));
}

static void errors_have_the_users_line_and_names(void **state)
{
    static const struct {
        const char *code, *place, *says;
    } mistakes[] = {
        {"// one\n/* two\n*/\n" TOY("\no = missing;"), "test.frag:5: ", "missing"},
        {"#version 330\n#define A 1. + \\\n 2.\n#line 70\n" TOY("o.x = A\n; o = ;"),
         "test.frag:6: ", "syntax"},
        {"float f(float x) { return x; }\n" TOY("o.x = f(at);"), "test.frag:2: ", "vec2"},
        {"\n\n#error not today\n", "test.frag:3: ", "not today"},
        {"\n#include \"absent.glsl\"\n", "test.frag:2: ", "absent.glsl"},
        {"float f() { return 1.; }", "test.frag:1: ", "no main() or mainImage()"},
        {"", "test.frag:1: ", "no main() or mainImage()"},
        {"\n\nvoid mainImage(out vec4 o) {}", "test.frag:3: ", ""},
        {"\n} ) ] . [ for ( discard while ( struct { float a [ x.", "test.frag:2: ", "syntax"},
        {"/*{\n\"INPUTS\": [\n{\"NAME\" \"a\"}]}*/", "test.frag:3: ", "not valid JSON"},
        {"/*{\"INPUTS\": [\n{\"NAME\": \"a\", \"TYPE\": \"vec9\"}]}*/", "test.frag:2: ", "vec9"},
        {"/*{\n\"FORMAT\": \"rgb7\"}*/", "test.frag:2: ", "rgb7"},
        {"/*{\n\n\"PASSES\": [{\"TARGET\": \"a\", \"WIDTH\": \"$WIDE / 2\"}]}*/",
         "test.frag:3: ", "$WIDE"},
    };
    for (int i = 0; i < COUNT_OF(mistakes); i++) {
        struct error error;
        assert_null(shader_try(*state, mistakes[i].code, NULL, &error));
        assert_int_equal(error.code, ERROR_COMPILE);
        if (!text_starts_with(error.message, mistakes[i].place) || strstr(error.message, "fg_"))
            fail_msg("\"%s\" is not at %s", error.message, mistakes[i].place);
        assert_error_says(&error, mistakes[i].says);
    }
}

static void the_header_is_read_as_people_write_it(void **state)
{
    struct shader_rig rig = shader_open(
        *state,
        "/* A licence. */\n/*\n{\"DESCRIPTION\": \"two\nlines, ]\", \"INPUTS\": ["
        "{\"NAME\": \"on\", \"TYPE\": \"bool\", \"DEFAULT\": 1.0},"
        "{\"NAME\": \"mode\", \"TYPE\": \"long\", \"VALUES\": [5, 9], \"LABELS\": [\"a\", \"a\"],"
        " \"DEFAULT\": 9},"
        "{\"NAME\": \"gain\", \"TYPE\": \"float\", \"DEFAULT\": 30},"
        "{\"NAME\": \"spot\", \"TYPE\": \"point2D\", \"DEFAULT\": [1, 9], \"MAX\": [4, 4]},"
        "{\"NAME\": \"mask\", \"TYPE\": \"image\"}, {\"NAME\": \"inputImage\", \"TYPE\": "
        "\"image\"},"
        "]}*/ void main() { gl_FragColor = vec4(on, mode, gain, spot.y); }",
        NULL);
    shader_draw(&rig);
    assert_pixel(&rig, 0, 0, 1, 9, 30, 4);
    assert_string_equal(rig.pass->params.items[1].options[1], "a (9)");
    assert_int_equal(rig.pass->input_count, 2);
    assert_string_equal(rig.pass->inputs[0], "inputImage");
    shader_close(&rig);
}

static void a_uniform_that_nothing_sets_is_named(void **state)
{
    struct shader_rig rig =
        shader_open(*state, "uniform float level;" TOY("o = vec4(level);"), NULL);
    assert_int_equal(json_array_size(rig.pass->notices), 1);
    assert_non_null(strstr(json_string_value(json_array_get(rig.pass->notices, 0)), "\"level\""));
    shader_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dialect_runs),
        cmocka_unit_test(variables_start_at_zero),
        cmocka_unit_test(indices_stay_within_their_array),
        cmocka_unit_test(names_that_a_newer_glsl_took_are_free),
        cmocka_unit_test(errors_have_the_users_line_and_names),
        cmocka_unit_test(the_header_is_read_as_people_write_it),
        cmocka_unit_test(a_uniform_that_nothing_sets_is_named),
    };
    return shader_test_both_paths(tests, COUNT_OF(tests));
}
