"""libfarglass from C."""

import shutil
import subprocess

import numpy as np
import pytest
from conftest import LIBRARY_FOLDER, ROOT
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="it takes a C compiler")

MAIN = """
#include <farglass.h>
#include <stdio.h>
#define CHECK(status) if (status) return puts(farglass_error()), 1
int main(void) { farglass_stream *view = farglass_open("x", NULL); %s; return 0; }
"""


@pytest.fixture
def run(host, spawn, tmp_path):
    def compile_and_run(body):
        (tmp_path / "main.c").write_text(MAIN % body)
        include = ROOT / "proto" / "publisher" / "include"
        library = ["-L", LIBRARY_FOLDER, "-l:libfarglass.so.0"]
        build = ["cc", "-std=c99", "-Werror", "main.c", "-I", include, *library, "-o", "main"]
        subprocess.run(build, cwd=tmp_path, check=True)
        program = spawn([tmp_path / "main"])
        output = program.communicate()
        assert program.returncode == 0, output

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
