"""Publishing from device memory, with the frameworks that are installed."""

import io
import subprocess
import sys

import numpy as np
import pytest
from client import connect
from conftest import BACKEND, LIBRARY_FOLDER, ROOT
from numpy.testing import assert_array_equal
from recordings import read_frames

pytestmark = pytest.mark.skipif(BACKEND != "cuda", reason="it takes a GPU")
EXAMPLES = ROOT / "examples" / "publish"
BUSY_CYCLES = 2_000_000  # about a millisecond


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def view(host, package):
    with package.Stream("x") as stream:
        yield stream
    assert "host memory" not in host.log()


@pytest.fixture
def shown(host, view):
    def show(x, file="frame.npy"):
        view.show(x)
        assert view.flush()
        return host.frame("x", file)

    return show


def test_pytorch(torch, shown, view, capfd):
    chw = torch.rand(3, 45, 67, device="cuda")
    hwc = chw.permute(1, 2, 0)
    assert_array_equal(shown(chw), hwc.cpu())
    for x in [hwc, hwc.bfloat16(), hwc.half(), hwc.double(), hwc[::2, 3:40], hwc > 0.5, chw[0].T]:
        assert_array_equal(shown(x), x.double().cpu())
    assert_array_equal(shown(chw.clone().requires_grad_() * 1), hwc.cpu())
    assert_array_equal(shown(hwc.cpu().bfloat16()), hwc.bfloat16().float().cpu())
    assert_array_equal(shown(torch.stack([chw, 1 - chw])), torch.hstack([hwc, 1 - hwc]).cpu())
    assert_array_equal(shown((chw[0] * 1j).conj()), (chw[0] * -1j).cpu())
    for small in torch.float8_e4m3fn, torch.float8_e5m2:
        assert_array_equal(shown(chw[0].to(small)), chw[0].to(small).float().cpu())
    volume = torch.randint(2**40, (2, 3, 9, 10, 11), device="cuda")[:, :, ::2, 1:]
    assert_array_equal(shown(volume, "data.npy"), volume.cpu())
    assert "host memory" not in capfd.readouterr().err


def test_points_on_the_gpu(torch, host, view):
    xyz, values = torch.rand(3, 9000, device="cuda").T, torch.rand(9000, device="cuda")
    view.points(xyz, values)
    view.set({"camera.yaw": 0})
    assert view.flush()
    assert_array_equal(host.frame("x", "data.npy"), xyz.cpu())
    assert host.frame("x", "frame.png").std() > 5


@pytest.mark.parametrize("is_default", [True, False])
def test_a_frame_is_never_torn_or_stale(torch, host, view, is_default):
    """The GPU is far behind the loop, and the very next kernel overwrites the tensor."""
    x = torch.zeros(1080, 1920, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.current_stream() if is_default else torch.cuda.Stream()):
        for number in range(1, 201):
            torch.cuda._sleep(BUSY_CYCLES)
            x.fill_(number)
            view.show(x)
            x.fill_(-1)
            if number % 10 == 5 and (answer := host.get("api/streams/x/frame.npy")).status == 200:
                seen = np.load(io.BytesIO(answer.body))
                assert 0 < seen.min() == seen.max() <= number
            if number % 50 == 0:
                assert view.flush() and (host.frame("x") == number).all()


def test_the_last_frame_of_a_burst_wins_whatever_stream_it_is_on(torch, host, view):
    x = torch.rand(3, 1080, 1920, device="cuda")
    streams = [torch.cuda.Stream() for _ in range(2)]
    for length in range(1, 12):
        frames = [x + number for number in range(1, length)] + [x]
        torch.cuda.synchronize()
        for number, frame in enumerate(frames):
            with torch.cuda.stream(streams[number % 2]):
                torch.cuda._sleep(BUSY_CYCLES * (1 + number % 3))
                view.show(frame)
        assert view.flush()
        assert np.array_equal(host.frame("x"), x.permute(1, 2, 0).cpu())
        x.uniform_()


def test_plot_never_waits_and_reads_each_value_at_its_turn(torch, host, view):
    loss = torch.zeros((), device="cuda")
    kinds = [torch.bfloat16, torch.float64, torch.int64, torch.uint8, torch.float8_e5m2]
    others = {str(kind): torch.full((1, 1), 3, device="cuda").to(kind) for kind in kinds}
    others["graded"] = torch.full((1,), 3.0, device="cuda", requires_grad=True) * 1
    view.plot({"loss": loss.add_(0), **others})
    assert view.flush()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(1000 * BUSY_CYCLES)
        for number in range(1, 100):
            view.plot({"loss": loss.add_(1), "host": number})
        assert not torch.cuda.current_stream().query()
    assert view.flush()
    curves = {name: curve["value"] for name, curve in host.json("api/streams/x/plots").items()}
    expected = {"loss": list(range(100)), "host": list(range(1, 100))}
    assert curves == expected | {name: [3] for name in others}


def test_plot_takes_cupy(host, view):
    cupy = pytest.importorskip("cupy")
    for number in range(50):
        view.plot({"sum": cupy.full(1000, number).sum()})
    assert view.flush()
    assert host.json("api/streams/x/plots")["sum"]["value"] == list(range(0, 50_000, 1000))


def test_a_loop_that_is_ahead_of_its_gpu_is_recorded_whole(torch, host, package, tmp_path):
    x, boxes = torch.zeros(2, 3, 40, 50, device="cuda"), torch.rand(5, 4, device="cuda")
    with package.Stream("x", record=tmp_path / "run") as view:
        for number in range(60):
            torch.cuda._sleep(BUSY_CYCLES)
            x.fill_(number)
            options = {"boxes": [boxes[:2], boxes[2:]], "marks": [[(1, 2)], []]}
            view.show(x, labels=x[:, 0].long(), caption=str(number), **options)
    frames = read_frames(tmp_path / "run")
    assert [frame["info"]["caption"] for frame in frames] == list(map(str, range(60)))
    for number, frame in enumerate(frames):
        assert (frame["picture"] == number).all() and (frame["labels"] == number).all()
        assert_array_equal(frame["boxes"], boxes.cpu())


def test_layers_may_mix_the_gpu_and_the_host(torch, host, package, tmp_path, capfd):
    xyz, density = torch.rand(3, 90, device="cuda").T, torch.rand(9, 10, 11, device="cuda")
    with package.Stream("x", record=tmp_path / "run") as view:
        view.mesh(xyz, np.arange(90).reshape(30, 3), color=(1, 0, 0))
        view.lines(torch.stack([xyz, -xyz]).transpose(0, 1), color=xyz[:, 0])
        view.volume(density, spacing=0.1)
        assert view.flush() and host.frame("x", "frame.png").std() > 5
    layers = read_frames(tmp_path / "run")[-1]["layers"]
    assert_array_equal(layers["mesh"]["arrays"]["positions"], xyz.cpu())
    assert_array_equal(layers["lines"]["arrays"]["positions"][1::2], -xyz.cpu())
    assert_array_equal(layers["volume"]["arrays"]["values"], density.cpu())
    assert host.frame("x", "frame.png").std() > 5
    assert "host memory" not in capfd.readouterr().err


def test_nv12_on_the_gpu(torch, host, view):
    frame = torch.randint(256, (72, 80), dtype=torch.uint8, device="cuda")[:, :64]
    pictures = []
    for sent in frame, frame.cpu():
        view.show(sent, format="nv12")
        assert view.flush()
        pictures.append(host.frame("x", "frame.png"))
    assert pictures[0].shape == (48, 64, 3)
    assert_array_equal(*pictures)


def test_cupy_and_the_cuda_array_interface(shown):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.random.rand(45, 67, 3, dtype="f4")
        for part in [x, x[::-1], x[:, ::2], (x * 999).astype("u2")]:
            assert_array_equal(shown(part), part.get())
        plain = type("Plain", (), {"__cuda_array_interface__": x.__cuda_array_interface__})
        assert_array_equal(shown(plain()), x.get())


def test_jax_may_donate_what_was_shown(host, spawn):
    script = """
import jax
view = farglass.Stream("x")
step = jax.jit(lambda x: x + 1, donate_argnums=0)
x = jax.numpy.arange(12.0).reshape(3, 4)
assert x.device.platform == "gpu"
for _ in range(50):
    x = step(x)
    view.show(x)
    view.plot({"first": x[0, 0]})
x = step(x)
"""
    pytest.importorskip("jaxlib")
    program = spawn(script, XLA_PYTHON_CLIENT_PREALLOCATE="false")
    log = program.communicate()[1]
    assert program.returncode == 0 and "onat" not in log, log
    assert_array_equal(host.frame("x"), np.arange(12).reshape(3, 4) + 50)
    assert host.json("api/streams/x/plots")["first"]["value"] == list(range(1, 51))


def test_without_a_shared_gpu_frames_go_through_the_host(torch, serve, package, monkeypatch, capfd):
    server = serve("--idle-exit", "600", "--backend", "cpu")
    x = torch.rand(45, 67, device="cuda")
    with package.Stream("x") as view:
        view.show(x)
    assert_array_equal(server.frame("x"), x.cpu())
    assert "through host memory, because the server has no GPU" in capfd.readouterr().err


async def test_the_examples_run_and_survive_being_killed(torch, host, spawn, tmp_path, eventually):
    include = ROOT / "proto" / "publisher" / "include"
    library = ["-L", LIBRARY_FOLDER, "-l:libfarglass.so.0"]
    build = ["nvcc", "-arch=native", EXAMPLES / "stir.cu", "-I", include, *library, "-o", "stir"]
    subprocess.run(build, cwd=tmp_path, check=True)
    programs = [spawn([tmp_path / "stir"]), spawn([sys.executable, EXAMPLES / "train.py"])]
    programs.append(spawn([sys.executable, EXAMPLES / "smoke.py"]))
    for name in ["field", "particles", "training", "smoke"]:
        eventually(lambda n=name: host.get(f"api/streams/{n}/frame.png").status == 200, 90)
        eventually(lambda n=name: host.frame(n, "frame.png").std() > 10)
    async with connect(host, "field") as viewer:
        await viewer.exact_picture((await viewer.set({"time.paused": True}))["revision"])
    for program in programs:
        program.kill()
        program.wait()
    assert host.frame("training").shape == (128, 192, 3)
