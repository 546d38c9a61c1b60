"""Publishing from GPUs that are not the server's, through the driver of tests/two_gpus."""

import numpy as np
import pytest
from conftest import BACKEND, LIBRARY_FOLDER
from numpy.testing import assert_array_equal
from recordings import read_frames

PRELUDE = """
import ctypes, os
from ctypes import byref, c_size_t, c_void_p

cuda = ctypes.CDLL(os.environ["DRIVER"])
cuda.stand_in_bytes.restype = c_void_p

def enter(device):
    context = c_void_p()
    cuda.cuDevicePrimaryCtxRetain(byref(context), device)
    cuda.cuCtxSetCurrent(context)
    return context.value

def current():
    context = c_void_p()
    cuda.cuCtxGetCurrent(byref(context))
    return context.value

class OnGpu:
    '''The left half of an array that counts up from `first`.'''

    def __init__(self, device, first):
        enter(device)
        whole = np.arange(first, first + 8000, dtype="f4").reshape(4, 2000)
        address, stream, size = c_void_p(), c_void_p(), c_size_t(whole.nbytes)
        cuda.cuMemAlloc_v2(byref(address), size)
        cuda.cuStreamCreate(byref(stream), 0)
        ctypes.memmove(cuda.stand_in_bytes(address, size), whole.ctypes.data, size)
        self.__cuda_array_interface__ = whole[:, :1000].__array_interface__ | {
            "data": (address.value, False), "stream": stream.value}

def one_of(array):
    interface = array.__cuda_array_interface__ | {"shape": (), "strides": None}
    return type("Scalar", (), {"__cuda_array_interface__": interface})()

busy = ctypes.c_bool.in_dll(cuda, "stand_in_is_busy")

def blocks_in_use():
    enter(0)
    free, total = c_size_t(), c_size_t()
    cuda.cuMemGetInfo_v2(byref(free), byref(total))
    return total.value - free.value

def resources():
    return ctypes.c_int.in_dll(cuda, "stand_in_resources").value
"""


def counting_from(first):
    return np.arange(first, first + 8000).reshape(4, 2000)[:, :1000]


@pytest.fixture
def start(host, spawn):
    driver = LIBRARY_FOLDER / "two_gpus" / "libcuda.so.1"
    return lambda script, **environment: spawn(PRELUDE + script, DRIVER=driver, **environment)


def finish(program):
    log = program.communicate()[1]
    assert program.returncode == 0, log
    return log


def test_each_rank_publishes_from_a_gpu_of_its_own(host, start):
    script = """
rank = int(os.environ["RANK"])
farglass.Stream("x", ranks="all").show(OnGpu(rank, 100 * rank))
"""
    cause = "is on another GPU" if BACKEND == "cuda" else "has no GPU"
    for rank, program in enumerate([start(script, RANK=rank) for rank in "01"]):
        assert finish(program).count(f"through host memory, because the server {cause}") == 1
        assert_array_equal(host.frame(f"x-{rank}"), counting_from(100 * rank))


@pytest.mark.parametrize("last", [0, 1])
def test_one_stream_takes_frames_from_both_and_leaves_the_current_gpu_alone(host, start, last):
    script = f"""
arrays = [OnGpu(device, 100 * device) for device in (0, 1)]
before = resources()
with farglass.Stream("x") as view:
    for turn in range(600):
        context = enter(turn // 3 % 2)
        view.show(arrays[turn // 5 % 2])
        assert current() == context
        if turn % 7 == 0:
            assert view.flush()
    view.show(arrays[{last}])
assert current() == context and resources() == before
"""
    assert "lost" not in finish(start(script))
    assert_array_equal(host.frame("x"), counting_from(100 * last))


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_full_gpu_keeps_what_it_has_left(host, start, is_packed):
    script = f"""
array = OnGpu(0, 7)
if {is_packed}:
    array.__cuda_array_interface__ |= {{"shape": (1, 1000), "strides": None}}
c_size_t.in_dll(cuda, "stand_in_capacity").value = 32768 + 20000
before = resources()
with farglass.Stream("x") as view:
    for _ in range(50):
        view.show(array)
    free, total = c_size_t(), c_size_t()
    cuda.cuMemGetInfo_v2(byref(free), byref(total))
    assert free.value == 20000
assert resources() == before
"""
    assert finish(start(script)).count("because the GPU has too little free") == 1
    assert_array_equal(host.frame("x"), counting_from(7)[: 1 if is_packed else 4])


def test_nothing_waits_for_a_busy_gpu_and_no_sample_is_lost(host, start):
    script = """
arrays = [OnGpu(number % 2, number) for number in range(4)]
scalars = [one_of(array) for array in arrays]
before = resources()
with farglass.Stream("x") as view:
    busy.value = True
    for turn in range(300):
        view.plot({"a": scalars[turn % 4], "host": turn, "b": scalars[1]})
        view.plot({"a": -1.0}, step=turn)
        view.show(arrays[turn % 2 * 2], labels=np.full((4, 1000), turn), depth=arrays[0])
    assert blocks_in_use() < 32 << 20
    busy.value = False
assert resources() == before
"""
    finish(start(script))
    assert_array_equal(host.frame("x", "data.npy"), counting_from(2))
    curves = host.json("api/streams/x/plots")
    assert curves["a"]["value"] == [value for turn in range(300) for value in (turn % 4, -1)]
    assert curves["b"]["value"] == [1] * 300 and curves["host"]["value"] == list(range(300))


def test_a_recording_gets_every_frame_of_a_loop_that_is_ahead_of_its_gpu(host, start, tmp_path):
    script = """
arrays = [OnGpu(0, number) for number in range(3)]
with farglass.Stream("x", record="run") as view:
    busy.value = True
    for turn in range(40):
        view.show(np.zeros((4, 1000)) if turn % 4 == 3 else arrays[turn % 4], labels=arrays[1])
    try:
        view.show(arrays[0], labels=OnGpu(1, 0))
    except ValueError as error:
        print(error, file=sys.stderr)
    busy.value = False
"""
    assert "not on two GPUs" in finish(start(script))
    frames = read_frames(tmp_path / "run")
    assert [frame["picture"][0, 1] for frame in frames] == [1, 2, 3, 0] * 10
    assert_array_equal(frames[-1]["labels"], counting_from(1))
