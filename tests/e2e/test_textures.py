"""Showing GL textures."""

import shutil
import subprocess

import gl as GL
import numpy as np
import pytest
from client import connect
from conftest import LIBRARY_FOLDER, ROOT
from numpy.testing import assert_array_equal

FORMATS = [
    (GL.RGBA8, GL.RGBA, "u1", 4),
    (GL.SRGB8_ALPHA8, GL.RGBA, "u1", 4),
    (GL.RGB8, GL.RGB, "u1", 3),
    (GL.R8, GL.RED, "u1", 1),
    (GL.R16, GL.RED, "u2", 1),
    (GL.RGBA16F, GL.RGBA, "f2", 4),
    (GL.RGBA32F, GL.RGBA, "f4", 4),
    (GL.RG32F, GL.RG, "f4", 2),
    (GL.R32I, GL.RED_INTEGER, "i4", 1),
    (GL.DEPTH32F, GL.DEPTH_COMPONENT, "f4", 1),
]


def noise(shape, type="u1"):
    values = np.random.default_rng(sum(shape)).random(shape)
    return (values if type[0] == "f" else values * np.iinfo(type).max).astype(type)


def shown(host, view, texture):
    view.show_texture(texture)
    assert view.flush()
    return host.frame("x", "data.npy")


def test_each_format_keeps_its_values_upright_and_without_alpha(host, package, capfd):
    with GL.Context() as gl, package.Stream("x") as view:
        texture = gl.generate("Textures")
        for i, (internal_format, format, type, channels) in enumerate(FORMATS):
            pixels = noise((5 + 3 * i, 7 + 2 * i, channels), type)
            gl.texture(pixels, internal_format, format, texture)
            found = shown(host, view, texture)
            assert found.dtype == type
            assert_array_equal(found, pixels[..., :3])
        pixels = noise((30, 41, 4))
        view.show_texture(gl.texture(pixels, GL.RGBA8, GL.RGBA))
        assert view.flush()
        assert_array_equal(host.frame("x", "frame.png"), pixels[..., :3])
    assert "host memory" not in capfd.readouterr().err


@pytest.mark.parametrize("is_es", [False, True])
def test_the_callers_state_and_its_pending_error_stay(host, package, is_es):
    with GL.Context(is_es) as gl, package.Stream("x") as view:
        pixels = noise((9, 13, 4))
        texture = gl.texture(pixels, GL.RGBA8, GL.RGBA)
        state = {GL.PACK_ALIGNMENT: 8, GL.PACK_ROW_LENGTH: 100, GL.PACK_SKIP_PIXELS: 3}
        for name, value in state.items():
            gl.PixelStorei(name, value)
        for kind, target, binding in [
            ("Texture", GL.TEXTURE_2D, GL.TEXTURE_BINDING_2D),
            ("Buffer", GL.PIXEL_PACK_BUFFER, GL.PIXEL_PACK_BUFFER_BINDING),
            ("Framebuffer", GL.READ_FRAMEBUFFER, GL.READ_FRAMEBUFFER_BINDING),
        ]:
            state[binding] = gl.generate(f"{kind}s")
            getattr(gl, f"Bind{kind}")(target, state[binding])
        assert_array_equal(shown(host, view, texture), pixels[..., :3])
        assert gl.GetError() == 0
        gl.Enable(0)
        view.show_texture(texture)
        view.close()
        assert {name: gl.get(name) for name in state} == state
        assert gl.GetError() == GL.INVALID_ENUM


def test_a_new_context_keeps_its_own_buffers(host, package):
    with package.Stream("x") as view:
        for width in [12, 11, 10]:
            with GL.Context() as gl:
                buffers = [gl.generate("Buffers") for _ in range(12 - width)]
                for buffer in buffers:
                    gl.BindBuffer(GL.PIXEL_PACK_BUFFER, buffer)
                pixels = noise((8, width, 4))
                found = shown(host, view, gl.texture(pixels, GL.RGBA8, GL.RGBA))
                assert_array_equal(found, pixels[..., :3])
                assert all(gl.IsBuffer(buffer) & 1 for buffer in buffers) and gl.GetError() == 0


def test_what_is_no_texture_is_refused(host, package):
    with package.Stream("x") as view:
        with pytest.raises(ValueError, match="no current GL context"):
            view.show_texture(1)
        with GL.Context() as gl:
            volume, empty = gl.generate("Textures"), gl.generate("Textures")
            gl.BindTexture(GL.TEXTURE_3D, volume)
            gl.BindTexture(GL.TEXTURE_2D, empty)
            for texture, text in [(77, "is no texture"), (volume, "TEXTURE_2D"), (empty, "0 x 0")]:
                with pytest.raises(ValueError, match=text):
                    view.show_texture(texture)
            assert (gl.GetError(), gl.get(GL.TEXTURE_BINDING_2D)) == (0, empty)


async def test_the_example_follows_the_window_the_wheel_and_the_keys(
    host, spawn, tmp_path, eventually
):
    if not shutil.which("pkg-config") or subprocess.run(["pkg-config", "epoxy"]).returncode:
        pytest.skip("it takes libepoxy's headers")
    source, include = ROOT / "examples/publish/torus.c", ROOT / "proto/publisher/include"
    libraries = ["-L", LIBRARY_FOLDER, "-l:libfarglass.so.0", "-lepoxy", "-lm"]
    build = ["cc", "-Wall", "-Werror", source, "-I", include, *libraries, "-o", "torus"]
    subprocess.run(build, cwd=tmp_path, check=True)
    spawn([tmp_path / "torus"])
    eventually(lambda: host.json("api/streams"))
    async with connect(host, "torus") as viewer:
        await viewer.set({"view.size": [160, 120]})
        await viewer.until(lambda: viewer.frame and viewer.frame.shown[2] == 160)

        async def area_after(*events):
            numbers = [(await viewer.ask("input", **event))["number"] for event in events]
            await viewer.next_frame(
                lambda f: f.annotations.get("answers", {}).get("input", 0) >= numbers[-1]
            )
            return (host.frame("torus").max(axis=2) > 40).sum()

        near = await area_after({"event": "wheel", "dy": 100})
        assert 0 < await area_after({"event": "wheel", "dy": 400}) < near * 0.6
        assert await area_after({"event": "keydown", "key": "KeyR"}) > near
