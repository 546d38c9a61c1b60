"""Users' .cu files, which NVRTC or the host's compiler builds."""

import json
import math
import re
from pathlib import Path

import numpy as np
from files import assert_same, noise


def header(**keys):
    return f"/*{json.dumps(keys)}*/\n"


def test_every_kind_of_input_reaches_a_kernel(serve, tmp_path):
    inputs = [
        {"NAME": "gain", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 9},
        {"NAME": "mode", "TYPE": "long", "VALUES": [10, 20], "LABELS": ["low", "high"]},
        {"NAME": "on", "TYPE": "bool"},
        {"NAME": "at", "TYPE": "point2D", "DEFAULT": [3, 4]},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0.25, 0.5, 1]},
    ]
    (tmp_path / "k.cu").write_text(
        header(FORMAT="r32f", SIZE=[8, 2], INPUTS=inputs)
        + """__device__ float4 pixel(int x, int y) {
            float all[] = {gain, mode, on, at.x, at.y, tint.z, RENDERSIZE.x, RENDERSIZE.y};
            return make_float4(all[x] + 100 * y, 0, 0, 1); }"""
    )
    server = serve("k.cu")
    assert server.frame("k").tolist()[0] == [2, 10, 0, 3, 4, 0.5, 8, 2]
    update = {"gain": 50, "mode": "high", "on": True, "at": [-1, 7], "tint": [1, 1, 1, 1]}
    server.json("api/streams/k/params", update)
    assert (server.frame("k") - 100).tolist()[1] == [9, 20, 1, -1, 7, 1, 8, 2]


def test_a_kernel_has_the_clock_and_rounds_what_it_stores(render, tmp_path):
    (tmp_path / "k.cu").write_text(
        "__device__ float4 pixel(int x, int y) {\n"
        "    return make_float4(TIME / 255, FRAMEINDEX / 255.0f, (x - 1.4f) / 255, y * 9 - 4); }"
    )
    found = render("k.cu", "--size", "4x2", "--time", 7, "--fps", 0.5, "--frames", 4)
    expected = [[[13, 3, blue, alpha] for blue in (0, 0, 1, 2)] for alpha in (0, 255)]
    assert_same(found, np.uint8(expected))


def test_reads_are_clamped_and_keep_the_inputs_precision(render, tmp_path):
    data = noise("u2", 5, 70)
    np.save(tmp_path / "in.npy", data)
    (tmp_path / "k.cu").write_text(
        """__device__ float4 pixel(int x, int y) {
            float2 size = IMG_SIZE(inputImage);
            float4 own = IMG_PIXEL(inputImage, x, y);
            float4 between = IMG_NORM_PIXEL(inputImage, (x + 1) / size.x, (y + 0.5f) / size.y);
            return make_float4(own.z, IMG_PIXEL(inputImage, x - 2, y + 1).x, between.x, own.w); }"""
    )
    found, padded = render("in.npy", "--then", "k.cu"), np.pad(data, 2, "edge")
    assert_same(found[..., 0], data)
    assert_same(found[..., 1], padded[3:-1, :-4])
    np.testing.assert_allclose(found[..., 2], data / 2 + padded[2:-2, 3:-1] / 2, atol=1)
    assert (found[..., 3] == 65535).all()


def library_rows(x):
    t, n = (x + 1) / 100, x / 4 - 9
    a, b = np.array([t, 1, -2]), np.array([0.5, t, 3])
    step, c = min(max((t - 0.2) / 0.8, 0), 1), (a + b) * 2 / b
    sin, cos, log = math.sin, math.cos, math.log
    return [
        sin(9 * t) + cos(9 * t),
        sin(t) * cos(2 * t) + math.tan(t / 2),
        sin(t) + cos(t) + math.exp(t) + log(t) + t**2.5,
        math.exp(t) + 2**t + log(t) + log(t, 2) + log(t, 10),
        t**1.7 + t**3 + t**0.5,
        t**0.5 + t**-0.5 + t ** (1 / 3) + math.hypot(t, 2) + math.hypot(t, 1, 2),
        math.atan2(t, -1) + math.pi / 2 + math.atan(t),
        math.tanh(t) + math.exp(t) + math.erf(t),
        sin(math.pi * t) + 2 * cos(math.pi * t),
        sin(t) - cos(t),
        math.floor(n) + 100 * math.ceil(n),
        math.copysign(math.floor(abs(n) + 0.5), n) + 100 * round(n),
        math.fmod(x - 70, 8) + int(n),
        2 * t + min(t, 0.5) + max(x, 70) + min(t, 0.25),
        abs(x - 70) + abs(t - 1),
        min(max(2 * t - 1, 0), 1) + 1 / t + t * t + 1,
        round(x / 2) + 100 * math.floor(-x / 4),
        2 * t,
        x.bit_count() + 10 * (32 - x.bit_length()) + 1000 * (x & -x).bit_length(),
        int(f"{x:08b}"[::-1], 2) + x // 4,
        x * 2654435761 % 2**32 >> 16,
        7,
        2 ** (x % 3) + 2 * t + math.pi + 1,
        a @ b + np.linalg.norm(a - b),
        np.cross(a, b)[0] - 3 / np.linalg.norm(2 * a + 1),
        0.75 * t + 0.125 + min(t, 1) + step * step * (3 - 2 * step),
        -c[0] + max(c[2], 3) + 4,
        1 - 1.6 * (a @ [0.6, 0.8, 0]) + x,
    ]


def test_cudas_library_is_there_on_either_back_end(render):
    found = render(Path(__file__).with_name("library.cu"))
    for number, row in enumerate(np.transpose([library_rows(x) for x in range(150)])):
        np.testing.assert_allclose(found[number], row, rtol=1e-5, atol=1e-5, err_msg=str(number))


PIXEL = "__device__ float4 pixel(int x, int y)\n{\n    return make_float4(%s, 0, 0, 1);\n}\n"
MISTAKES = {
    "name.cu": (header(FORMAT="r8") + PIXEL % "levle", r"name.cu:4: .*levle"),
    "inner.cu": ('#include "bad.cuh"\n' + PIXEL % 0, r"bad.cuh:2: .*missing"),
    "absent.cu": ('\n#include "absent.h"\n' + PIXEL % 0, r"absent.cu:2: .*absent.h"),
    "nothing.cu": ("__global__ void paint() {}", r"nothing.cu:1: .*float4 pixel\(int x, int y\)"),
    "size.cu": ('/*{\n"FORMAT": "r8",\n"SIZE": [0, 4]}*/' + PIXEL % 0, r"size.cu:3: SIZE must"),
    "format.cu": (header(FORMAT="rgb9") + PIXEL % 0, r"format.cu:1: .*rgb9"),
}


def test_errors_are_at_the_users_own_line(farglass, tmp_path):
    (tmp_path / "bad.cuh").write_text("\n__device__ float f() { return missing; }\n")
    for name, (code, _) in MISTAKES.items():
        (tmp_path / name).write_text(code)
    result = farglass("check", *MISTAKES)
    assert result.returncode == 1
    for _, message in MISTAKES.values():
        assert re.search(f"(?m)^{message}", result.stdout + result.stderr)


def test_a_kernel_saved_on_windows_is_reloaded_with_what_it_includes(serve, tmp_path, eventually):
    code = header(FORMAT="r32f", SIZE=[1, 1]) + '#include "level.h"\n' + PIXEL % "LEVEL"
    (tmp_path / "k.CU").write_text(code, "utf-8-sig", newline="\r\n")
    (tmp_path / "level.h").write_text("#define LEVEL 3", "utf-8-sig")
    server = serve("k.CU")
    assert server.frame("k") == 3
    (tmp_path / "level.h").write_text("#define LEVEL oops")
    eventually(lambda: "oops" in str(server.json("api/streams")[0]["error"]))
    (tmp_path / "level.h").write_text("#define LEVEL 4")
    eventually(lambda: server.frame("k") == 4)


def test_with_no_gpu_and_no_compiler_the_message_says_what_to_install(
    farglass, tmp_path, monkeypatch
):
    monkeypatch.setenv("FARGLASS_CXX", str(tmp_path / "no-compiler"))
    (tmp_path / "k.cu").write_text(PIXEL % 0)
    result = farglass("render", "k.cu", "--backend", "cpu", "-o", "out.png")
    assert result.returncode == 1 and "install g++" in result.stderr
