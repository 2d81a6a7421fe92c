"""Mistakes in calling the package, or in installing it, get a plain error."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import evalkit as kit
from tests.helpers import evalkit


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: kit.run("demo", workrs=1), "workers"),
        (lambda: kit.run(".", truht="truth"), "truth"),
        (lambda: kit.demo(timout=1), "timeout"),
        (lambda: kit.map(axes={"blur": (0, 1)}, font=["x"]), "fonts"),
        (lambda: kit.calibrate("scans", wokers=1), "workers"),
        (lambda: kit.score_files("truth", "output", folds=["case"]), "fold"),
        (lambda: kit.cost("results", chekcing=1), "checking"),
        (lambda: kit.census("scans", page=5), "pages"),
        (lambda: kit.degrade(np.zeros((9, 9), np.uint8), blurr=1), "blur"),
    ],
)
def test_a_misspelt_keyword(call, meant):
    with pytest.raises(kit.EvalkitError, match=f"did you mean '?{meant}"):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda paths: kit.run(paths),
        lambda paths: kit.run(source=paths),
        lambda paths: kit.map(axes={"blur": (0, 1)}, images=paths),
        lambda paths: kit.score_files("truth", "output", paths),
        lambda paths: kit.compare("before", paths),
        lambda paths: kit.census(paths),
        lambda paths: kit.calibrate(paths),
        lambda paths: kit.load(tuple(paths)),
        lambda paths: kit.read_image(paths),
    ],
)
def test_a_list_in_place_of_one_path(call):
    with pytest.raises(kit.EvalkitError, match=r"cannot be a (list|tuple)"):
        call(["a.png", "b.png"])


def test_a_list_is_taken_where_several_paths_are():
    Image.new("L", (99, 99), 255).save("a.png")
    kit.inspect(["a.png"], workers=1)


def test_a_public_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(kit.score)) is kit.score


@pytest.fixture
def no_libgl(tmp_path, monkeypatch):
    """OpenCV fails as its desktop build does on a server."""
    (tmp_path / "broken").mkdir()
    message = "libGL.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "broken/cv2.py").write_text(f"raise ImportError({message!r})")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "broken"), prepend=os.pathsep)
    (tmp_path / "scans").mkdir()
    Image.new("L", (99, 99), 255).save("scans/a.png")
    (tmp_path / "scans/a.txt").write_text("a")


@pytest.mark.parametrize("command", ["demo", "run scans", "inspect scans"])
def test_a_missing_libgl_in_a_command(no_libgl, command):
    assert "apt install libgl1" in evalkit(*command.split(), status=2).stderr


@pytest.mark.parametrize("call", ["typeset('a')", "run('scans')"])
def test_a_missing_libgl_in_python(no_libgl, call):
    script = f"import evalkit; evalkit.{call}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "EvalkitError: OpenCV needs the system library libGL" in done.stderr
