"""What a program sends about a run: steps, overlays, curves, text, and frames for a recording."""

import os
import re
import signal
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from processes import family
from recordings import count_skipped, read_frames, read_lines

RANDOM = np.random.default_rng(12)
IMAGE = RANDOM.random((3, 6, 8), "f4")
BATCH = RANDOM.random((2, 3, 6, 8), "f4")
MASK = RANDOM.integers(0, 3, (6, 8))
BOXES = RANDOM.random((3, 4))


@pytest.fixture
def view(host, package, tmp_path):
    with package.Stream("x", record=tmp_path / "run") as stream:
        yield stream


def plots(host):
    return host.json("api/streams/x/plots")


def test_overlays_arrive_with_their_own_frame(view, tmp_path):
    many = RANDOM.random((10_000, 4), "f4")
    texts = [f'"car" \\ {number}\n温' for number in range(10_000)]
    view.show(IMAGE, step=7, labels=MASK, names={1: "road"}, boxes=many, box_names=texts)
    view.show(IMAGE, marks=[(1, 2), (3, 4)], names=["sky", "road"], caption="<b>é</b>", boxes=[])
    view.close()
    first, second = read_frames(tmp_path / "run")
    assert (first["step"], second["step"]) == (7, 8)
    assert_array_equal(first["labels"], MASK)
    assert_array_equal(first["boxes"], many)
    assert first["info"] == {"names": {"1": "road"}, "box_names": texts}
    assert second["marks"].tolist() == [[1, 2], [3, 4]] and not {"labels", "boxes"} & set(second)
    assert second["info"] == {"names": {"0": "sky", "1": "road"}, "caption": "<b>é</b>"}


def test_a_batch_has_an_entry_for_each_picture(view, tmp_path):
    even = RANDOM.random((3, 2, 4)).transpose(1, 0, 2)
    masks = np.stack([MASK, MASK + 1])[:, None]
    view.show(BATCH, boxes=[BOXES[:1], BOXES[1:]], box_names=[["a"], ["b", "c"]], labels=masks)
    view.show(BATCH, boxes=even, marks=[None, [[1, 2]]], caption=["one", "two"])
    view.show(BATCH, boxes=[np.zeros((0, 4)), []], box_names=[[], []], labels=MASK)
    view.close()
    ragged, regular, empty = read_frames(tmp_path / "run")
    assert_array_equal(ragged["boxes"], BOXES)
    assert ragged["info"] == {"box_names": ["a", "b", "c"], "box_counts": [1, 2]}
    assert_array_equal(regular["boxes"], even.reshape(6, 4))
    counts = {"box_counts": [3, 3], "mark_counts": [0, 1]}
    assert regular["info"] == {"caption": ["one", "two"], **counts}
    assert "boxes" not in empty


def test_an_overlay_that_does_not_suit_the_picture_is_refused(view):
    for picture, options, cause in [
        (IMAGE, {"labels": MASK.T}, r"labels of shape \(8, 6\).*\(3, 6, 8\).*must be \(6, 8\)"),
        (IMAGE, {"labels": IMAGE}, r"read as CHW.*must be \(6, 8\)"),
        (BATCH, {"labels": IMAGE}, r"\(3, 6, 8\).*\(2, 3, 6, 8\).*must be \(2, 6, 8\)"),
        (IMAGE, {"depth": MASK[1:]}, r"depth of shape \(5, 8\).*\(3, 6, 8\)"),
        (IMAGE, {"labels": MASK * 1j}, "complex"),
        (IMAGE, {"boxes": BOXES[:, :3]}, r"boxes of shape \(3, 3\).*K x 4"),
        (IMAGE, {"marks": np.zeros((100_001, 2))}, "up to 100,000"),
        (IMAGE, {"boxes": BOXES, "box_names": ["a"]}, "3 boxes, and 1 box names"),
        (IMAGE, {"boxes": BOXES, "box_names": "abc"}, "a list"),
        (BATCH, {"boxes": [BOXES] * 3}, r"boxes for 3 pictures.*\(2, 3, 6, 8\).*has 2"),
        (BATCH, {"caption": ["a"]}, "captions for 1 pictures"),
        (IMAGE, {"caption": "x" * 4097}, "4096 bytes"),
        (IMAGE, {"step": 2**64}, r"2\^51"),
        (MASK[0], {"marks": [(1, 1)]}, "curve"),
    ]:
        with pytest.raises(ValueError, match=cause):
            view.show(picture, **options)


def test_an_array_of_one_axis_arrives_as_it_is(host, view):
    view.show(IMAGE[0, 0])
    assert view.flush()
    assert_array_equal(host.frame("x", "data.npy"), IMAGE[0, 0])


def test_one_turn_of_a_loop_has_one_step_and_a_resumed_job_counts_on(host, package, tmp_path):
    for _ in range(2):
        with package.Stream("x", record=tmp_path / "run") as view:
            for turn in range(4):
                view.plot({"loss": 1})
                view.plot({"rate": 2})
                if turn % 3 == 0:
                    view.show(IMAGE)
    assert [line["step"] for line in read_lines(tmp_path / "run")] == [0, 3, 4, 7]
    assert plots(host)["loss"]["step"] == plots(host)["rate"]["step"] == list(range(8))


def test_plot_takes_any_number(host, view):
    values = [1, 0.1, True, np.float16(0.5), np.int64(-7), np.array([[2.5]], ">f4"), np.array(3)]
    for value in values:
        view.plot({"温度, 'a'": value}, step=np.int32(-2))
    assert view.flush()
    assert plots(host) == {"温度, 'a'": {"step": [-2] * 7, "value": [1, 0.1, 1, 0.5, -7, 2.5, 3]}}


def test_what_a_mask_hides_is_never_shown(host, view, tmp_path):
    hidden = np.ma.masked_equal(MASK + 1, 2)
    as_nan = np.where(MASK == 1, np.nan, MASK + 1)
    view.show(IMAGE, labels=hidden, depth=hidden, boxes=hidden[:, :4])
    view.volume(hidden.reshape(2, 3, 8))
    view.points(hidden.reshape(16, 3), color=hidden.reshape(-1)[:16])
    view.plot({"mean": np.ma.masked_all(3).mean()})
    view.close()
    frame = read_frames(tmp_path / "run")[-1]
    assert_array_equal(frame["labels"], np.where(MASK == 1, 0, MASK + 1))
    assert_array_equal(frame["depth"], as_nan)
    assert_array_equal(frame["boxes"], as_nan[:, :4])
    assert_array_equal(frame["layers"]["volume"]["arrays"]["values"], as_nan.reshape(2, 3, 8))
    points = frame["layers"]["points"]["arrays"]
    assert_array_equal(points["positions"], as_nan.reshape(16, 3))
    assert_array_equal(points["vertex.value"].ravel(), as_nan.flat[:16])
    assert plots(host)["mean"]["value"] == ["nan"]


def test_a_plot_that_is_refused_adds_nothing(host, view):
    for values, cause in [
        ({"a": 1, "b": np.zeros(2)}, r'"b".*shape \(2,\)'),
        ({"a": "1.5"}, '"a", which is a str'),
        ({"a": None}, "NoneType"),
        ({"a": 1j}, "real numbers"),
        ({"a": 1, "": 1}, "1 to 255 bytes"),
        ({"x" * 256: 1}, "1 to 255 bytes"),
        ({"\ud800": 1}, "UTF-8"),
        ({7: 1}, "name is text"),
    ]:
        with pytest.raises(ValueError, match=cause):
            view.plot(values)
    view.plot({f"n{number}": number for number in range(4095)})
    with pytest.raises(ValueError, match="at most 4096 curves"):
        view.plot({"one": 1, "too many": 1})
    view.plot({"last": 1})
    assert view.flush()
    assert list(plots(host)) == [f"n{number}" for number in range(4095)] + ["last"]


def test_samples_arrive_with_no_flush_and_none_is_lost_in_a_restart(host, package, eventually):
    with package.Stream("x") as view:
        view.plot({"n": 0})
        eventually(lambda: plots(host))
        renderer = family(host.process.pid)[1]
        for number in range(1, 50_000):
            view.plot({"n": number})
            if number == 49_990:  # so the program ends before the server is back
                assert view.flush()
                host.process.send_signal(signal.SIGSTOP)  # as slow as a restart on a busy GPU
                threading.Timer(3, host.process.send_signal, [signal.SIGCONT]).start()
                os.kill(renderer, signal.SIGKILL)
    assert plots(host)["n"] == dict.fromkeys(["step", "value"], list(range(50_000)))


def test_a_text_parameter_is_set_from_either_side_and_outlasts_a_restart(host, view, eventually):
    prompt = view.param("prompt", "a cat")
    assert prompt.value == host.json("api/streams/x/params")["prompt"] == "a cat"
    long = 'a "dog" 犬\n' * 300
    host.json("api/streams/x/params", {"prompt": long})
    eventually(lambda: prompt.value == long)
    os.kill(family(host.process.pid)[1], signal.SIGKILL)
    eventually(lambda: host.get("api/streams/x/params").json().get("prompt") == long)
    view.set({"prompt": ""})
    eventually(lambda: prompt.value == "")
    view.close()
    assert prompt.value == ""


def test_a_text_has_one_limit_from_either_side(host, view):
    longest = '"\n' * 4096
    assert (
        view.param("prompt", longest).value
        == host.json("api/streams/x/params")["prompt"]
        == longest
    )
    assert host.post("api/streams/x/params", {"prompt": longest + "x"}).status == 400
    with pytest.raises(ValueError, match="8192 bytes"):
        view.param("other", longest + "x")


def test_a_tight_loop_is_recorded_whole_even_past_a_frozen_server(host, view, tmp_path):
    renderer = family(host.process.pid)[1]
    before = len(os.listdir("/proc/self/fd"))
    os.kill(renderer, signal.SIGSTOP)
    try:
        for number in range(600):
            view.show(np.full((8, 8), number))
        assert len(os.listdir("/proc/self/fd")) < before + 4
    finally:
        os.kill(renderer, signal.SIGCONT)
    view.close()
    frames = read_frames(tmp_path / "run")
    assert [(frame["step"], frame["picture"][0, 0]) for frame in frames] == [
        (number, number) for number in range(600)
    ]


def test_frames_past_the_queue_are_counted(host, view, tmp_path, capfd, eventually):
    renderer = family(host.process.pid)[1]
    large = np.zeros((4096, 4096), "u1")
    os.kill(renderer, signal.SIGSTOP)
    try:
        for _ in range(30):
            view.show(large)
    finally:
        os.kill(renderer, signal.SIGCONT)
    view.close()
    skipped = int(re.findall(r"has skipped (\d+) frames", capfd.readouterr().err)[-1])
    eventually(lambda: len(read_lines(tmp_path / "run")) == 30 - skipped, patience=100)
    assert count_skipped(tmp_path / "run") == skipped


def test_a_recording_wants_frames_though_nobody_watches(view):
    view.show(IMAGE)
    assert view.flush() and view.wanted


def test_each_rank_records_to_a_folder_of_its_own(host, spawn, tmp_path):
    script = 'farglass.Stream("x", ranks="all", record="run").show(np.ones((2, 2)))'
    for program in [spawn(script, RANK=rank) for rank in "01"]:
        assert program.wait() == 0
    assert [len(read_lines(tmp_path / "run" / f"rank-{rank}")) for rank in "01"] == [1, 1]


def test_a_folder_that_cannot_be_recorded_to_is_an_error(host, package, tmp_path):
    (tmp_path / "thesis").touch()
    with pytest.raises(package.Error, match="thesis"):
        package.Stream("x", record=tmp_path / "thesis")
