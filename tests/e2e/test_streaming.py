"""What viewers get on fast, slow and stalled links, in each codec."""

import asyncio
import random
import subprocess
import zlib

import numpy as np
import pytest
from client import connect
from numpy.testing import assert_allclose, assert_array_equal
from shaders import LEVEL, SQUARE, STORM
from throttle import throttled

BARS = [[1, 1, 1], [1, 1, 0], [0, 1, 1], [0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 0, 1], [0, 0, 0]]
CALMS = """/*{ "INPUTS": [{ "NAME": "calm", "TYPE": "bool" }] }*/
__device__ float4 pixel(int x, int y)
{
    unsigned noise = (x / 4 * 7919u + y / 4 * 104729u + FRAMEINDEX) * 2654435761u;
    return make_float4(calm ? 0 : noise * noise / 4.3e9f, 0, FRAMEINDEX % 2 * 0.1f, 1);
}"""
RAW_RGB = ["-pix_fmt", "rgb24", "-f", "rawvideo", "-"]


@pytest.fixture
def storm(serve, tmp_path):
    (tmp_path / "storm.frag").write_text(STORM)
    return serve("storm.frag", "--size", "640x360")


@pytest.fixture
def photo(tmp_path):
    noise = np.random.default_rng(5).integers(0, 200, (135, 240, 3), np.uint8)
    np.save(tmp_path / "photo.npy", pixels := noise.repeat(4, 0).repeat(4, 1))
    (tmp_path / "square.cu").write_text(SQUARE)
    return pixels


def with_square(photo, left, top):
    expected = photo.copy()
    expected[top : top + 20, left : left + 20] = 255
    return expected


async def test_only_what_changed_is_sent(serve, photo):
    async with connect(serve("photo.npy", "--then", "square.cu"), "photo") as viewer:
        whole = await viewer.next_frame()
        await viewer.exact_picture()
        frame = await viewer.frame_of((await viewer.set({"square.left": 30}))["revision"])
        assert not frame.is_whole and frame.size < whole.size / 10
        assert_array_equal(await viewer.exact_picture(), with_square(photo, 30, 0))


@pytest.mark.parametrize("seed, codecs", [(0, ["jpeg", "png"]), (1, ["png"]), (2, ["jpeg"])])
async def test_any_pattern_of_skips_ends_in_the_right_picture(serve, photo, seed, codecs):
    server, dice = serve("photo.npy", "--then", "square.cu", "--fps", "0"), random.Random(seed)
    async with connect(server, "photo", codecs) as one, connect(server, "photo") as other:
        for _ in range(4):
            for _ in range(25):
                left, top = dice.randrange(950), dice.randrange(530)
                server.json("api/streams/photo/params", {"square.left": left, "square.top": top})
                if reader := dice.choice([one, other, None]):
                    await reader.drain()
            revision = (await one.set({}))["revision"]
            await one.frame_of(revision)
            expected = with_square(photo, left, top)
            if "png" in codecs:
                assert_array_equal(await one.exact_picture(revision), expected)
            else:
                await one.until(lambda: one.frame.width == 960)
                brightness = np.abs(one.picture.mean(2) - expected.mean(2))
                assert brightness.reshape(27, 20, 48, 20).mean((1, 3)).max() < 40
            assert_array_equal(await other.exact_picture(revision), expected)


async def test_a_stalled_viewer_holds_nobody_up_and_then_gets_the_newest(storm):
    async with connect(storm, "storm") as stalled, connect(storm, "storm") as healthy:
        await healthy.next_frame(lambda frame: frame.number >= 60)
        revision = (await healthy.set({"time.paused": True}))["revision"]
        assert (await stalled.frame_of(revision)).number < 10
        assert_array_equal(
            await stalled.exact_picture(revision), await healthy.exact_picture(revision)
        )


async def test_a_slow_link_gets_less_and_sharpens_at_rest(storm):
    async with (
        throttled(storm, megabits=4, round_trip=0.03) as link,
        connect(link, "storm") as slow,
    ):
        await slow.next_frame(lambda frame: frame.width < 640)
        await slow.until(lambda: slow.stats.get("scale", 1) < 1)
        async with connect(storm, "storm") as fast:
            assert (await fast.next_frame()).width == 640
        revision = (await slow.set({"time.paused": True}))["revision"]
        assert_array_equal(
            await slow.exact_picture(revision), storm.frame("storm", "frame.png")[..., :3]
        )


async def test_video_is_chosen_on_a_slow_link_and_skips_cost_no_key_frame(storm, ffmpeg):
    async with (
        throttled(storm, 4, 0.03) as link,
        connect(link, "storm", ["jpeg", "png", "h264"]) as viewer,
    ):
        frames = [await viewer.next_frame(lambda frame: frame.codec == "h264")]
        await viewer.send("quality", codec="h264", quality=50)
        frames = [await viewer.next_frame(lambda f: f.is_whole and f.width == 640)]
        while len(frames) < 20:
            await asyncio.sleep(0.05)
            frame = await viewer.next_frame()
            frames = [frame] if frame.is_whole and len(frames) < 4 else [*frames, frame]
        assert not any(frame.is_whole for frame in frames[1:])
        assert viewer.stats["encoder"] in ["NVENC", "Farglass", "OpenH264"]
    video = b"".join(frame.parts[0].data for frame in frames)
    pixels = subprocess.check_output([*ffmpeg, "-f", "h264", "-i", "-", *RAW_RGB], input=video)
    assert len(pixels) == 20 * 640 * 360 * 3


@pytest.mark.parametrize("encoder", ["farglass", "openh264"])
async def test_video_begins_with_a_brief_key_frame_and_is_exact_at_rest(serve, tmp_path, encoder):
    (tmp_path / "storm.frag").write_text(STORM)
    server = serve("storm.frag", "--size", "640x360", "--video-encoder", encoder)
    async with (
        throttled(server, 2, 0.03) as link,
        connect(link, "storm", ["jpeg", "png", "h264"]) as viewer,
    ):
        key_frame = await viewer.next_frame(lambda frame: frame.codec == "h264")
        assert key_frame.is_whole and key_frame.size * 8 / 2e6 < 0.2
        await viewer.until(lambda: (viewer.stats.get("encoder") or "").lower() == encoder)
        link.megabits = 100
        revision = (await viewer.set({"time.paused": True}))["revision"]
        exact = await viewer.exact_picture(revision)
        assert_array_equal(exact, server.frame("storm", "frame.png")[..., :3])


async def test_light_video_on_a_slow_link_comes_with_padding(serve, tmp_path):
    (tmp_path / "calms.cu").write_text(CALMS)
    async with (
        throttled(serve("calms.cu", "--size", "960x540"), 2, 0.03) as link,
        connect(link, "calms", ["h264"]) as viewer,
    ):
        await viewer.until(lambda: viewer.stats and viewer.stats["quality"] <= 50)
        await viewer.set({"calm": True})
        noise = (await viewer.message("padding"))["noise"].encode()
        assert len(zlib.compress(noise)) > 0.7 * len(noise)
        assert (await viewer.next_frame()).codec == "h264"


@pytest.mark.parametrize("codec", ["jpeg", "png", "h264"])
async def test_every_size_in_every_codec(serve, tmp_path, codec, request):
    np.save(tmp_path / "bars.npy", np.array([BARS], "u1") * 191)
    (tmp_path / "bars.frag").write_text(
        "void mainImage(out vec4 c, in vec2 p) {"
        "  c = texelFetch(iChannel0, ivec2(8.0 * p.x / iResolution.x, 0), 0); }"
    )
    (tmp_path / "s.json").write_text(
        '{"passes": [{"use": "bars.npy"}, {"name": "b", "use": "bars.frag", "size": "view"}]}'
    )
    async with connect(serve("s.json"), "s", [codec]) as viewer:
        for size in [(1, 1), (227, 9), (333, 17), (2000, 1000), (3839, 2159)]:
            await viewer.set({"view.size": size})
            await viewer.send("quality", codec=codec, quality=85)
            await viewer.send("hello", codecs=[codec])
            frame = await viewer.next_frame(
                lambda f, s=size: f.is_whole and (f.width, f.height) == s
            )
            picture = viewer.picture
            if codec == "h264":
                crop = ["-vf", "format=rgb24,crop={}:{}:0:0".format(*size)]
                command = [
                    *request.getfixturevalue("ffmpeg"),
                    "-f",
                    "h264",
                    "-i",
                    "-",
                    *crop,
                    *RAW_RGB,
                ]
                pixels = subprocess.check_output(command, input=frame.parts[0].data)
                picture = np.frombuffer(pixels, "u1").reshape(picture.shape)
            middles = (np.arange(8) * 2 + 1) * size[0] // 16
            expected = np.array(BARS if size[0] > 1 else [BARS[4]] * 8) * 191
            assert_allclose(picture[[0, -1]][:, middles], [expected] * 2, atol=8)


async def test_past_the_cap_on_video_a_viewer_gets_jpeg_and_the_reason(serve, tmp_path, backend):
    (tmp_path / "storm.frag").write_text(STORM)
    server, codecs = serve("storm.frag", "--size", "320x180", "--max-video", "1"), ["jpeg", "h264"]
    async with (
        connect(server, "storm", ["h264"]) as first,
        connect(server, "storm", None) as second,
    ):
        await first.until(lambda: first.frame and first.stats.get("encoder"))
        assert (
            backend == "cpu"
            or first.stats["encoder"] == "NVENC"
            or "NVENC" in first.stats["fallback"]
        )
        await second.send("quality", codec="h264", quality=0)
        await second.send("hello", codecs=codecs)
        assert (await second.next_frame()).codec == "jpeg"
        await second.until(lambda: "--max-video" in (second.stats.get("fallback") or ""))


def test_ffmpeg_plays_the_mjpeg_route(serve, storm, ffmpeg, tmp_path):
    (tmp_path / "level.frag").write_text(LEVEL)
    for server, name, size in [
        (storm, "storm", 640 * 360),
        (serve("level.frag"), "level", 1280 * 720),
    ]:
        url = f"{server.url}api/streams/{name}/mjpeg?access_token={server.token}"
        command = [*ffmpeg, "-probesize", "32", "-i", url, "-frames:v", "3", *RAW_RGB]
        pixels = subprocess.check_output(command, timeout=60, env={"PATH": "/usr/bin:/bin"})
        assert len(pixels) == 3 * size * 3
    assert_allclose(list(pixels[:3]), [51, 102, 204], atol=3)
