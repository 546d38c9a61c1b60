"""Plain and ISF shaders through the command line, as fragment and as compute shaders."""

import json

import numpy as np
import pytest
from PIL import Image

IMAGE = {"NAME": "inputImage", "TYPE": "image"}


@pytest.fixture(params=["fragment", "compute"])
def path(request):
    return ["--shader-path", request.param]


@pytest.fixture
def write(tmp_path):
    """Writes a shader with these members in its header, and gives its name."""

    def run(code, name="test.fs", **header):
        (tmp_path / name).write_text((f"/*{json.dumps(header)}*/\n" if header else "") + code)
        return name

    return run


@pytest.fixture
def photo(tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (45, 27, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "photo.png")
    return pixels


@pytest.mark.parametrize("clock", ["iTime", "iGlobalTime"])
def test_a_bare_main_image_as_windows_saves_it(render, tmp_path, path, clock):
    code = f"void mainImage(out vec4 o, in vec2 at)\n{{\n o = vec4({clock} / 5., 0, 1, 1); \\\n}}\n"
    (tmp_path / "TOY.FRAG").write_text(code, encoding="utf-8-sig", newline="\r\n")
    assert (render("TOY.FRAG", "--time", 1, "--size", "5x3", *path) == [51, 0, 255, 255]).all()


def test_the_colour_starts_at_zero_and_its_alpha_is_ignored(render, write, path):
    shader = write("void mainImage(out vec4 fragColor, vec2 at) { fragColor.r += 1.0; }")
    assert (render(shader, "--size", "9x9", *path, out="out.png")[..., :3] == [255, 0, 0]).all()


@pytest.mark.parametrize(
    "code",
    [
        "void mainImage(out vec4 o, vec2 at) { o = texture(iChannel0, at / iResolution.xy); }",
        "void main() { gl_FragColor = IMG_THIS_NORM_PIXEL(inputImage); }",
        "void main() { gl_FragColor = texture2D(inputImage,"
        " gl_FragCoord.xy / _inputImage_imgRect.zw); }",
    ],
)
def test_a_portrait_photo_stays_upright(render, write, photo, path, code):
    assert (render("photo.png", "--then", write(code), *path)[..., :3] == photo).all()


def test_the_origin_is_at_the_bottom_left(render, write, path):
    shader = write("void main() { gl_FragColor.xy = gl_FragCoord.xy; }", FORMAT="rg32f")
    y, x = np.mgrid[17:0:-1, 1:334] - 0.5
    assert (render(shader, "--size", "333x17", *path) == np.dstack([x, y])).all()


def test_a_float_target_holds_any_value(render, write, path):
    shader = write(
        "void main() { gl_FragColor = PASSINDEX == 0 ? vec4(-1000, 4000, 0.001, 1)"
        " : IMG_THIS_PIXEL(wide) / vec4(-5000, 5000, 0.001, 1); }",
        PASSES=[{"TARGET": "wide", "FLOAT": True}, {}],
    )
    assert (render(shader, "--size", "8x8", *path) == [51, 204, 255, 255]).all()


@pytest.mark.parametrize("is_float", [False, True])
def test_a_persistent_pixel_adds_up(render, write, path, is_float):
    shader = write(
        "void main() { float red = IMG_NORM_PIXEL(sum, vec2(0.5)).r;"
        " gl_FragColor = vec4(PASSINDEX == 0 ? red + 0.1 : red, 0, 0, 0); }",
        PASSES=[
            {"TARGET": "sum", "PERSISTENT": True, "FLOAT": is_float, "WIDTH": 1, "HEIGHT": "1"},
            {},
        ],
    )
    picture = render(shader, "--frames", 5, "--size", "8x8", *path, out="out.png")
    assert np.abs(picture[..., :3] - [127.5, 0, 0]).max() <= 0.5


def test_sizes_are_expressions_and_the_last_target_fills_the_picture(render, write, path):
    shader = write(
        "void main() { gl_FragColor = vec4(RENDERSIZE, 0, 255) / 255.; }",
        INPUTS=[{"NAME": "parts", "TYPE": "float", "DEFAULT": 2}],
        PASSES=[{"TARGET": "small", "WIDTH": "floor($WIDTH / $parts)", "HEIGHT": "$HEIGHT*0.5"}],
    )
    picture = render(shader, "--size", "100x60", "--set", "parts=3", *path)
    assert picture.shape == (60, 100, 4) and (picture == [33, 30, 0, 255]).all()


def test_every_kind_of_input_reaches_the_code(render, write, path):
    shader = write(
        "void main() { gl_FragColor = gl_FragCoord.x < 1. ? tint"
        " : gl_FragCoord.x < 2. ? vec4(level, mode, on, bang) : vec4(spot, 0, 0); }",
        FORMAT="rgba32f",
        INPUTS=[
            {"NAME": "level", "TYPE": "float"},
            {"NAME": "mode", "TYPE": "long", "VALUES": [3, 7], "LABELS": ["low", "high"]},
            {"NAME": "on", "TYPE": "bool", "DEFAULT": 1.0},
            {"NAME": "bang", "TYPE": "event"},
            {"NAME": "spot", "TYPE": "point2D"},
            {"NAME": "tint", "TYPE": "color"},
        ],
    )
    values = ["level=-40", "mode=high", "spot=300,2", "tint=0.25,0.5,0.75,1"]
    options = [word for value in values for word in ("--set", value)]
    found = render(shader, "--size", "3x1", *options, *path)
    assert found.tolist() == [[[0.25, 0.5, 0.75, 1], [-40, 7, 1, 0], [300, 2, 0, 0]]]


@pytest.mark.parametrize(
    "imported", [{"art": {"PATH": "photo.png"}}, [{"NAME": "art", "PATH": "photo.png"}]]
)
def test_an_imported_image(render, write, photo, path, imported):
    code = "void main() { gl_FragColor = IMG_PIXEL(art, gl_FragCoord.xy); }"
    assert (
        render(write(code, IMPORTED=imported), "--size", "27x45", *path)[..., :3] == photo
    ).all()


def test_a_vertex_shader_feeds_its_varyings(farglass, render, write, photo, path):
    write(
        "varying vec2 mirrored;\n"
        "void main() { isf_vertShaderInit(); mirrored = 1. - isf_FragNormCoord; }",
        "test.vs",
    )
    shader = write(
        "varying vec2 mirrored;\n"
        "void main() { gl_FragColor = IMG_NORM_PIXEL(inputImage, mirrored); }",
        INPUTS=[IMAGE],
    )
    assert (render("photo.png", "--then", shader, *path)[..., :3] == photo[::-1, ::-1]).all()
    log = farglass("render", shader, "-o", "out.png", "--size", "8x8", *path).stderr
    assert ("vertex shader of its own" in log) == ("compute" in path)


def test_a_transition_goes_between_two_test_pictures(render, write):
    shader = write(
        "void main() { gl_FragColor ="
        " mix(IMG_THIS_PIXEL(startImage), IMG_THIS_PIXEL(endImage), progress); }",
        INPUTS=[
            {"NAME": "startImage", "TYPE": "image"},
            {"NAME": "endImage", "TYPE": "image"},
            {"NAME": "progress", "TYPE": "float", "MIN": 0, "MAX": 1},
        ],
    )
    start, end = (render(shader, "--size", "64x36", "--set", f"progress={p}") for p in (0, 1))
    assert start.std() > 40 and end.std() > 40 and (start != end).any(axis=2).mean() > 0.5


def test_audio_is_silence_with_a_notice(farglass, write, tmp_path):
    shader = write(
        "void main() { gl_FragColor.rg = vec2(IMG_THIS_PIXEL(wave).r, IMG_THIS_PIXEL(bins).r); }",
        INPUTS=[{"NAME": "wave", "TYPE": "audio"}, {"NAME": "bins", "TYPE": "audioFFT"}],
    )
    log = farglass("render", shader, "--size", "8x8", "-o", "out.npy").stderr
    assert '"wave" reads as silence' in log and '"bins" reads as silence' in log
    assert (np.load(tmp_path / "out.npy")[..., :2] == [128, 0]).all()


def test_errors_name_the_file_and_line_that_hold_them(farglass, write, tmp_path, path):
    (tmp_path / "lib").mkdir()
    write("float good() { return 1.; }\n\nfloat bad() { return oops; }\n", "lib/maths.glsl")
    write('#include "lib/maths.glsl"\nvoid main() {}\n', "a.frag")
    write("void main()\n{\n    gl_FragColor = typo;\n}\n", "b.fs", INPUTS=[IMAGE])
    write("void main() {}\n", "c.fs")
    write("void main() {\n slip(); }\n", "c.vs")
    result = farglass("check", "a.frag", "b.fs", "c.fs", *path)
    lines = (result.stdout + result.stderr).splitlines()
    assert result.returncode == 1
    for place, name in ("lib/maths.glsl:3: ", "oops"), ("b.fs:4: ", "typo"), ("c.vs:2: ", "slip"):
        assert any(line.startswith(place) and name in line for line in lines), lines


def test_the_ray_marcher_is_the_same_on_both_paths(render):
    fragment, compute = (
        render("raymarch", "--size", "160x90", "--time", 2, "--shader-path", path).astype(int)
        for path in ("fragment", "compute")
    )
    assert fragment.std() > 20 and np.mean(np.abs(fragment - compute) > 2) < 0.001


def test_vs_codes_uniforms_become_controls(serve, write):
    code = """
        #iUniform float level = 0.4 in { 0.0, 1.0 } step 0.1 // a slider
        #iUniform int count = 3 in {1,9}
        #iUniform color3 tint = color3(0.5)
        #iUniform vec2 place = vec2(1.5, -2.)
        #iUniform vec4 filter = vec4(1, 2, 3, 4) in { 0, vec4(5, 6, 7, 8) }
        /* #iUniform float unseen = 1 */
        void main() { gl_FragColor = vec4(level * float(count), tint.b, place.y, filter.z); }"""
    server = serve(write(code, FORMAT="rgba32f"), "--size", "2x2")
    np.testing.assert_allclose(server.frame("test")[0, 0], [1.2, 0.5, -2, 3], 1e-6)
    change = {"level": 5, "count": 0, "tint": [0, 0, 0.25, 1], "place": [0, 9], "filter_z": 99}
    assert "unseen" not in server.json("api/streams/test/params", change)
    assert server.frame("test")[0, 0].tolist() == [1, 0.25, 9, 7]


@pytest.mark.parametrize(
    "text", ["mat2 m", "float", "float a = b", "vec3 a = vec3(1, 2)", "float a = 1 in {0}"]
)
def test_a_malformed_uniform_directive_is_explained(farglass, write, text):
    result = farglass("check", write(f"\n#iUniform {text}\nvoid main() {{}}"))
    assert result.stderr.startswith("test.fs:2: expected #iUniform TYPE")


KEYBOARD_READS = {
    "texelFetch(iChannel0, ivec2(37, 0), 0).x": "",
    "texelFetch(iChannel1, ivec2(KEY_LEFT, 0), 0).x": "#define KEY_LEFT 37",
    "texture(iChannel2, vec2(KEY_LEFT, 0.25)).x": "#define KEY_LEFT (37.5 / 256.)",
    "held(37, 0)": "float held(int key, int n) {return texelFetch(iChannel3, ivec2(key, n), 0).x;}",
}


@pytest.mark.parametrize("read", KEYBOARD_READS)
def test_a_bare_shader_that_reads_the_keyboard_gets_the_keys(serve, write, read):
    code = f"{KEYBOARD_READS[read]}\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4({read}); }}"
    server = serve(write(code), "--size", "2x2")
    assert server.frame("test")[0, 0, 0] == 0 and "keyboard" in server.log()
    server.json("api/streams/test/params", {"input.keys": "37"})
    assert server.frame("test")[0, 0, 0] > 128


@pytest.mark.parametrize("read", ["vec2(p.x, 0.25)) + iTime", "p) * keyColour"])
def test_sound_and_pictures_are_not_taken_for_the_keyboard(serve, write, read):
    constant = "const float keyColour = 1.;" if "key" in read else ""
    code = f"{constant} void mainImage(out vec4 c, vec2 p) {{ c = texture(iChannel0, {read}; }}"
    assert "input.keys" not in serve(write(code)).json("api/streams/test/params")


@pytest.mark.parametrize("name", ["test.frag", "test.cu"])
def test_shaders_and_kernels_include_alike(render, write, tmp_path, name):
    (tmp_path / "lib").mkdir()
    write('#pragma once\n#include "../two.h"\nconst float one = 1.;', "lib/one.h")
    write('#include "lib/one.h"\n#define TWO 1. /* a comment\n\nthat goes on */ + 1.', "two.h")
    code = """
        #if 0
        #include "absent.h"
        #include "lib/one.h"
        #endif
        // #include "absent.h"
        #include "lib/one.h" /* and
        again */
        #include <./lib/one.h>
    """
    code += {
        "test.frag": "void main() { gl_FragColor = vec4(one + TWO); }",
        "test.cu": "__device__ float4 pixel(int x, int y) { return {one + TWO, 0, 0, 0}; }",
    }[name]
    assert render(write(code, name, FORMAT="r32f"), "--size", "1x1") == 3


@pytest.mark.parametrize("name", ["test.frag", "test.cu"])
def test_a_users_pass_keeps_the_proportions_of_its_input(host, package, write, tmp_path, name):
    code = {
        "test.frag": "void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage); }",
        "test.cu": "__device__ float4 pixel(int x, int y) { return IMG_PIXEL(inputImage, x, y); }",
    }[name]
    with package.Stream("s", then=[str(tmp_path / write(code, name))]) as view:
        view.show(np.zeros((6, 8), "u1"), spacing=(2, 1))
    assert host.frame("s", "frame.png").shape[:2] == (12, 8)
