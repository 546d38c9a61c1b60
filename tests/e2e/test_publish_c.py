"""libfarglass from C."""

import shutil
import subprocess

import numpy as np
import pytest
from conftest import LIBRARY_FOLDER, ROOT
from numpy.testing import assert_array_equal
from recordings import read_frames

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="it takes a C compiler")

MAIN = """
#include <farglass.h>
#include <stdio.h>
#define CHECK(status) if (status) return puts(farglass_error()), 1
int main(void) {
    farglass_stream *view = farglass_open("x", &(farglass_options){.record = "run"});
    %s;
    return 0;
}
"""


@pytest.fixture
def run(host, spawn, tmp_path):
    def compile_and_run(body, main=MAIN):
        (tmp_path / "main.c").write_text(main % body)
        include = ROOT / "proto" / "publisher" / "include"
        library = ["-L", LIBRARY_FOLDER, "-l:libfarglass.so.0"]
        build = ["cc", "-std=c99", "-Werror", "main.c", "-I", include, *library, "-o", "main"]
        subprocess.run(build, cwd=tmp_path, check=True)
        program = spawn([tmp_path / "main"])
        output = program.communicate()
        assert program.returncode == 0, output
        return output[1]

    return compile_and_run


def test_members_may_be_given_in_the_order_of_the_first_release(host, run):
    run("""
        short data[] = {0, 1, 2, 3, 4, 5};
        farglass_array array = {data, FARGLASS_INT16, 2, {3, 2}, {2, 6}, true};
        farglass_look look = {"WH", "gray", 0, {0, 5}};
        CHECK(farglass_show_array(view, &array, &look));
        CHECK(farglass_set(view, "{\\"display.colormap\\": \\"gray\\"}"))""")
    assert_array_equal(host.frame("x", "frame.png")[..., 0], [[0, 51, 102], [153, 204, 255]])


def test_an_image_may_have_padded_rows_and_blue_first(host, run):
    run("""
        unsigned char data[] = {1, 2, 3, 255, 9, 9, 4, 5, 6, 255, 9, 9};
        farglass_image image = {data, 1, 2, 6, FARGLASS_BGRA8};
        CHECK(farglass_show(view, &image))""")
    assert host.frame("x", "frame.png").tolist() == [[[3, 2, 1]], [[6, 5, 4]]]


def test_eight_axes_of_complex_numbers_with_all_that_can_be_said_of_them(host, run):
    run("""
        double data[512];
        for (int i = 0; i < 512; i++)
            data[i] = i;
        farglass_array array = {data, FARGLASS_COMPLEX128, 8, {2, 2, 2, 2, 2, 2, 2, 2}};
        farglass_look look = {.layout = "ABNTCDHW", .spacing = {3, 1, 1}, .unit = "mm",
                              .origin = FARGLASS_ORIGIN_LOWER, .missing = "-1"};
        CHECK(farglass_show_array(view, &array, &look))""")
    assert_array_equal(host.frame("x", "data.npy"), np.arange(512.0).view("c16").reshape([2] * 8))
    params = host.json("api/streams/x/params")
    assert (params["data.layout"], params["data.missing"]) == ("ABNTCZHW", "-1")


def test_a_choice_of_numbers_is_set_by_number(run):
    run("""
        const char *sizes[] = {"16", "32", "64", NULL};
        farglass_param_options options = {.control = FARGLASS_CHOICE, .options = sizes};
        farglass_parameter *size = farglass_param(view, "bs", 0, &options);
        CHECK(farglass_set(view, "{\\"bs\\": 64}") || farglass_value(size) != 2)""")


def test_an_image_may_run_bottom_up_and_have_an_alpha_that_means_nothing(host, run):
    run("""
        unsigned char data[] = {1, 2, 3, 0, 4, 5, 6, 99};
        farglass_image image = {data, 1, 2, .format = FARGLASS_RGBA8,
                                .origin = FARGLASS_ORIGIN_LOWER, .opaque = true};
        CHECK(farglass_show(view, &image))""")
    assert host.frame("x", "frame.png").tolist() == [[[4, 5, 6]], [[1, 2, 3]]]


def test_overlays_layers_curves_and_text(host, run, tmp_path):
    run("""
        float data[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
        int corners[] = {0, 1, 3};
        int64_t step = 40;
        farglass_array plane = {data, FARGLASS_FLOAT32, 2, {3, 4}};
        farglass_array xyz = {data, FARGLASS_FLOAT32, 2, {4, 3}};
        farglass_array cube = {data, FARGLASS_FLOAT32, 3, {2, 2, 3}};
        farglass_array faces = {corners, FARGLASS_INT32, 2, {1, 3}};
        farglass_parameter *prompt = farglass_text_param(view, "prompt", "a cat", NULL);
        char text[4];
        CHECK(farglass_text(prompt, text, sizeof text) != 5);
        farglass_extras extras = {.step = &step, .depth = &plane, .labels = &plane, .caption = text,
                                  .names = (farglass_label_name[]){{1, "road"}, {0}},
                                  .boxes = &plane, .box_counts = (int[]){3, -1}};
        CHECK(farglass_show_array(view, &plane, &(farglass_look){.extras = &extras}));
        CHECK(farglass_points(view, &xyz, NULL) || farglass_remove(view, "points"));
        CHECK(farglass_show_mesh(view, &xyz, &faces, &(farglass_layer){.name = "hull"}));
        CHECK(farglass_show_lines(view, &cube, NULL) || farglass_show_volume(view, &cube, NULL));
        farglass_sample samples[] = {{"a", 0.5}, {"b", .data = corners + 2, FARGLASS_INT32}};
        CHECK(farglass_plot(view, samples, 2, &step))""")
    last = read_frames(tmp_path / "run")[-1]
    assert list(last["layers"]) == ["hull", "lines", "volume"]
    assert last["info"] == {"names": {"1": "road"}, "caption": "a c", "box_counts": [3]}
    for name in "picture", "depth", "labels", "boxes":
        assert_array_equal(last[name], np.arange(12).reshape(3, 4))
    curves = {"a": {"step": [40], "value": [0.5]}, "b": {"step": [40], "value": [3]}}
    assert host.json("api/streams/x/plots") == curves


def test_a_program_of_the_first_release_is_told_to_be_recompiled(run):
    main = """
        void *farglass_open(const char *name, const void *options);
        int farglass_show(void *stream, const void *image);
        int main(void) { return %s; }"""
    assert "Recompile it" in run('!farglass_show(farglass_open("x", 0), "")', main)
