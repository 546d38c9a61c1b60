"""Shadertoy's JSON exports, in the site's spelling and in its API's."""

import json

import numpy as np
import pytest
from PIL import Image

BUFFER_IDS = {"A": "4dXGR8", "B": "XsXGR8", "C": "4sXGR8", "D": "XdfGR8"}
SAMPLE = "o = texture(iChannel0, at / iResolution.xy);"


def tab(body, *inputs, buffer=None):
    return {
        "name": f"Buffer {buffer}" if buffer else "Image",
        "type": "buffer" if buffer else "image",
        "code": f"void mainImage(out vec4 o, in vec2 at)\n{{\n{body}\n}}",
        "inputs": [{**channel, "channel": number} for number, channel in enumerate(inputs)],
        "outputs": [{"id": BUFFER_IDS.get(buffer, "4dfGRr"), "channel": 0}],
    }


def channel(type, file="", id="other", **sampler):
    defaults = {"filter": "linear", "wrap": "clamp", "vflip": "true", "srgb": "false"}
    return {"type": type, "id": id, "filepath": file, "sampler": defaults | sampler}


def buffer(letter):
    return channel("buffer", id=BUFFER_IDS[letter])


def texture(**sampler):
    return channel("texture", "/media/a/art.png", **sampler)


@pytest.fixture
def export(tmp_path):
    def write(*tabs, wrap=lambda shader: shader):
        (tmp_path / "toy.json").write_text(json.dumps(wrap({"info": {}, "renderpass": tabs})))
        return "toy.json"

    return write


@pytest.fixture
def art(tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (8, 16, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "art.png")
    return pixels


@pytest.mark.parametrize("wrap", [lambda s: s, lambda s: [s], lambda s: {"Shader": s}])
def test_an_export_opens_however_it_is_wrapped(render, export, wrap):
    common = {"type": "common", "code": "#define SHADE 0.2\r\nfloat twice(float x) {return x+x;}"}
    toy = export(tab("o = vec4(SHADE, twice(SHADE), 0, 1);"), common, wrap=wrap)
    assert (render(toy, "--size", "4x4") == [51, 102, 0, 255]).all()


@pytest.mark.parametrize("path", ["fragment", "compute"])
def test_buffers_run_in_order_and_read_later_ones_from_the_last_frame(render, export, path):
    def add(body):
        reads = (f"{x} = texelFetch(iChannel{i}, ivec2(at), 0).x" for i, x in enumerate("abcd"))
        return f"float {', '.join(reads)}; o = vec4({body});"

    sums = {"D": "c - 1.", "B": "a + d", "A": "a + 1.", "C": "b + c"}
    inputs = list(map(buffer, "ABCD"))
    buffers = [tab(add(body), *inputs, buffer=letter) for letter, body in sums.items()]
    toy = export(tab(add("vec4(a, b, c, d) / 255."), *inputs), *buffers)
    a = b = c = d = 0
    for _ in range(5):
        a += 1
        b = a + d
        c = b + c
        d = c - 1
    assert (
        render(toy, "--size", "9x5", "--frames", 5, "--shader-path", path) == [a, b, c, d]
    ).all()


def test_the_api_numbers_its_buffers(render, export):
    fill = {**tab("o = vec4(0.2);", buffer="B"), "name": "", "outputs": [{"id": 258}]}
    source = {"id": 258, "ctype": "buffer", "src": "/media/previz/buffer01.png"}
    assert (render(export(tab(SAMPLE, source), fill), "--size", "4x4") == 51).all()


@pytest.mark.parametrize("vflip", ["true", "false"])
def test_a_texture_beside_the_export_is_flipped_as_asked(render, export, art, vflip):
    found = render(export(tab(SAMPLE, texture(vflip=vflip))), "--size", "16x8")
    assert (found[..., :3] == (art if vflip == "true" else art[::-1])).all()


@pytest.mark.parametrize(("wrap", "mode"), [("repeat", "wrap"), ("clamp", "edge")])
def test_wrap_and_nearest(render, export, art, wrap, mode):
    body = "o = texture(iChannel0, at / iChannelResolution[0].xy / 2.);"
    found = render(export(tab(body, texture(wrap=wrap, filter="nearest"))), "--size", "64x16")
    expected = np.pad(art, [(0, 0), (0, 16), (0, 0)], mode).repeat(2, 0).repeat(2, 1)
    assert (found[..., :3] == expected).all()


def test_only_a_mipmap_channel_has_levels(render, export, art):
    body = "o = textureLod(iChannel0, at / iResolution.xy, 10.);"
    linear = render(export(tab(body, texture(filter="linear"))), "--size", "16x8")
    mipmap = render(export(tab(body, texture(filter="mipmap"))), "--size", "16x8")
    assert (linear[..., :3] == art).all()
    assert np.abs(mipmap[..., :3] - art.mean(axis=(0, 1))).max() < 2


@pytest.mark.parametrize(("vflip", "rise"), [("false", 17), ("true", 239)])
def test_missing_media_is_noise_with_the_sites_layers(render, export, vflip, rise):
    noise = render(export(tab(SAMPLE, texture(vflip=vflip))), "--size", "256x256")[::-1]
    assert 70 < noise[..., 0].std() < 78
    assert (np.roll(noise[..., 0], (rise, 37), (0, 1)) == noise[..., 1]).all()


def test_what_is_replaced_or_ignored_is_named(farglass, export):
    body = "o = texture(iChannel0, at) + texture(iChannel1, at.xyy) + texture(iChannel2, at.xyy);"
    inputs = texture(), channel("cubemap"), channel("volume"), channel("webcam")
    others = {"type": "sound", "code": "?"}, {"type": "cubemap", "name": "Cube A", "code": "?"}
    result = farglass("render", export(tab(body, *inputs), *others), "--size", "4x4", "-o", "o.png")
    assert result.returncode == 0, result.stderr
    for word in "art.png", "cubemap", "volume", "webcam", "sound pass", "Cube A":
        assert word in result.stderr


def test_an_error_names_its_tab_and_line(farglass, export):
    result = farglass("check", export(tab(SAMPLE, buffer("C")), tab("o = oops;", buffer="C")))
    assert result.returncode == 1 and "toy.json#buffer-c:3: " in result.stdout + result.stderr


def test_the_clock(render, export):
    toy = export(tab("o = vec4(iTime, iTimeDelta * 40., iFrame, iFrameRate) / 255.;"))
    found = render(toy, "--size", "4x4", "--time", 100, "--fps", 4, "--frames", 9)
    assert (found == [102, 10, 8, 4]).all()


def test_the_mouse_and_keys_come_from_the_viewer(serve, export):
    body = """
        o = at.x < 1. ? abs(iMouse) / 255. : at.x < 2. ? vec4(iMouse.z > 0.)
            : vec4(texelFetch(iChannel0, ivec2(65, 0), 0).x,
                   texelFetch(iChannel0, ivec2(65, 2), 0).x, 0, 0);"""
    server = serve(export(tab(body, channel("keyboard"))), "--size", "100x50")

    def after(**values):
        server.json("api/streams/toy/params", {f"input.{key}": values[key] for key in values})
        return server.frame("toy")[0, :3].tolist()

    assert server.frame("toy").max() == 0
    after(pointer=[10.5, 10.5], pressed=True, keys="65")
    assert after(pointer=[30.5, 20.5]) == [[30, 29, 10, 39], [255] * 4, [255, 255, 0, 0]]
    after(pressed=False, keys="")
    assert after(pointer=[90, 1]) == [[30, 29, 10, 39], [0] * 4, [0, 255, 0, 0]]

    # The last move of a quick drag comes together with the release.
    after(pointer=[5.5, 5.5], pressed=True)
    assert after(pointer=[70.5, 40.5], pressed=False)[0] == [70, 9, 5, 44]
