"""Pixels go between GLSL and CUDA passes with no bit changed."""

import json

import numpy as np
import pytest
from files import assert_same, noise, npy

TYPES = {"8": "u1", "16": "u2", "16f": "f2", "32f": "f4"}
FORMATS = [channels + depth for channels in ("r", "rg", "rgba") for depth in TYPES]

# Each moves the picture by a pixel, so that a pass which was skipped or turned over would show.
RIGHTWARD = "float4 pixel(int x, int y) { return IMG_PIXEL(inputImage, x - 1, y); }"
UPWARD = """void mainImage(out vec4 color, in vec2 at) {
    color = texelFetch(iChannel0, max(ivec2(at) - ivec2(0, 1), 0), 0); }"""


def moved(data, right, up):
    edges = [(0, up), (right, 0), (0, 0)][: data.ndim]
    return np.pad(data, edges, "edge")[up:, : data.shape[1]]


@pytest.fixture
def write(tmp_path):
    def files(**contents):
        for name, content in contents.items():
            path = tmp_path / ".".join(name.rsplit("_", 1))
            if isinstance(content, np.ndarray):
                path.write_bytes(npy(content))
            else:
                path.write_text(content if isinstance(content, str) else json.dumps(content))

    files(rightward_cu=RIGHTWARD, upward_frag=UPWARD)
    return files


def test_every_format_keeps_its_bits_through_gl_and_cuda(serve, write):
    """The kernel's output is a GL texture from the second frame on, so each format runs twice."""
    uses = ["upward.frag", "rightward.cu", "upward.frag"]
    chain = [{"name": f"step{i}", "use": use} for i, use in enumerate(uses)]
    expected = {}
    for name in FORMATS:
        channels = name.rstrip("0123456789f")
        data = noise(TYPES[name.removeprefix(channels)], 9, 67, len(channels)).squeeze()
        nudge = {"use": "blur"}
        passes = [{"use": f"{name}.npy"}, nudge, *({**step, "format": name} for step in chain)]
        scene = {"passes": passes, "params": {"blur.radius": 0}}
        write(**{f"{name}_npy": data, f"{name}_json": scene})
        expected[name] = [moved(data, 0, 1), moved(data, 1, 1), moved(data, 1, 2)]
    server = serve(*(f"{name}.json" for name in FORMATS))
    for radius in (0, 0.01):  # too small to reach a neighbour, but all passes run again
        for name, steps in expected.items():
            server.json(f"api/streams/{name}/params", {"blur.radius": radius})
            for i, step in enumerate(steps):
                assert_same(server.frame(name, f"frame.npy?pass=step{i}"), step, f"{name} {i}")


def test_a_chain_keeps_the_depth_of_its_source(render, write):
    data = noise("u2", 9, 67, 3)
    write(in_npy=data)
    passes = ["rightward.cu", "rightward.cu", "upward.frag", "upward.frag", "rightward.cu"]
    found = render("in.npy", *(word for name in passes for word in ("--then", name)))
    assert_same(found[..., :3], moved(data, 3, 2))
    assert (found[..., 3] == 65535).all()


def test_feedback_goes_round_both_languages(render, write):
    inputs = [{"NAME": name, "TYPE": "image"} for name in ("inputImage", "earlier")]
    data = noise("f4", 9, 67).round()
    write(
        in_npy=data,
        add_cu=f"/*{json.dumps({'INPUTS': inputs})}*/"
        + """float4 pixel(int x, int y) {
            float sum = IMG_PIXEL(inputImage, x, y).x + IMG_PIXEL(earlier, x, y).x;
            return make_float4(sum, 0, 0, 1); }""",
        scene_json={
            "passes": [
                {"use": "in.npy"},
                {"use": "add.cu", "inputs": {"inputImage": "in", "earlier": "upward"}},
                {"use": "rightward.cu"},
                {"use": "upward.frag", "format": "r32f"},
            ]
        },
    )
    expected = np.zeros_like(data)
    for _ in range(5):
        expected = moved(data + expected, 1, 1)
    assert_same(render("scene.json", "--frames", 5), expected)


def test_a_kernel_can_read_its_own_last_frame(render, write):
    write(
        count_cu="""float4 pixel(int x, int y) {
            return make_float4(IMG_PIXEL(inputImage, x, y).x + x, 0, 0, 1); }""",
        scene_json={
            "passes": [{"use": "count.cu", "format": "r32f", "inputs": {"inputImage": "count"}}]
        },
    )
    assert render("scene.json", "--size", "3x1", "--frames", 7).tolist() == [[0, 7, 14]]


def test_a_mistake_in_a_scene_is_named(farglass, write):
    mistakes = {
        'unknown pass "nobody"': {"use": "blur", "inputs": {"inputImage": "nobody"}},
        'no input named "other"': {"use": "blur", "inputs": {"other": "upward"}},
        'no output named "depth"': {"use": "blur", "inputs": {"inputImage": "upward.depth"}},
        'unknown key "input"': {"use": "blur", "input": {}},
        "blurr: no such file": {"use": "blurr"},
        '"rgb9"': {"use": "blur", "format": "rgb9"},
    }
    scenes = [{"passes": [{"use": "upward.frag"}, entry]} for entry in mistakes.values()]
    write(**{f"scene{i}_json": scene for i, scene in enumerate(scenes)})
    result = farglass("check", *(f"scene{i}.json" for i in range(len(scenes))))
    assert result.returncode == 1
    for cause in mistakes:
        assert cause in result.stdout + result.stderr
