import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from evalkit.corpus.datasets import find_samples
from evalkit.corpus.render import render
from evalkit.corpus.synthetic import synthetic_samples, vary
from evalkit.errors import EvalkitError
from evalkit.jobs.degrade import degrade_file
from evalkit.jobs.synth import synth
from evalkit.synthesis.degrade import degrade
from evalkit.synthesis.typeset import typeset
from tests.helpers import evalkit
from tests.synthesis.shapes import LINE

EVERYTHING = {
    "bleed": 0.2,
    "copies": 1,
    "fax": 1,
    "curl": 3,
    "perspective": "uniform(-9,9)",
    "light": 0.2,
    "motion": 0.1,
    "skew": "normal(0,2)/symbol",
    "jitt": 0.2,
    "blur": 1,
    "sens": 0.1,
    "thrs": 0.5,
    "eta": 0.01,
    "jpeg": 60,
}
PLUGIN = '''
from evalkit import defect

def darken(pixels, rows):
    pixels[rows] = 0
    return pixels

@defect(unit="rows", low=0, high=20, stage="image")
def streaks(pixels, level, rng):
    """black rows"""
    return darken(pixels, rng.choice(len(pixels), int(level), replace=False))

@defect(low=0, high=1)
def floats(pixels, level, rng):
    return pixels * level
'''


def rows(folder):
    with (folder / "manifest.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_seed_gives_the_same_bytes_in_any_process_and_at_any_worker_count(tmp_path):
    settings = [f"--set={name}={value}" for name, value in EVERYTHING.items()]
    for workers in (1, 2):
        evalkit(
            "synth", *settings, "--seed=5", "--workers", workers, "--out", tmp_path / f"{workers}"
        )
    synth(set=dict(reversed(EVERYTHING.items())), seed=5, out=tmp_path / "here")
    synth(set=EVERYTHING, seed=6, out=tmp_path / "other")
    one, two, here, other = (contents(tmp_path / name) for name in ("1", "2", "here", "other"))
    assert one == two != other
    assert [name for name in one if one[name] != here[name]] == ["manifest.csv"]


def test_the_order_of_rendering_changes_nothing():
    samples = list(vary(synthetic_samples(count=4), fixed=EVERYTHING, sweep={"blur": [0.5, 2]}))
    forward = [render(sample)[0].pixels.tobytes() for sample in samples]
    assert [render(sample)[0].pixels.tobytes() for sample in samples[::-1]] == forward[::-1]


def test_synth_writes_the_cross_product_as_run_and_trainers_take_it(tmp_path):
    settings = "--set", "resn=72,200", "--set", "blur=1,2,uniform(3,4)"
    evalkit("synth", *settings, "--text", "codes", "--count", 3, "--out", tmp_path)
    listed = rows(tmp_path)
    assert len(listed) == 18
    assert len({(row["resn"], int(float(row["blur"])), row["source"]) for row in listed}) == 18
    for row in listed:
        truth = (tmp_path / f"{row['image'].partition('.')[0]}.gt.txt").read_text(encoding="utf-8")
        assert truth.splitlines() == [row["source"].removeprefix("'")]
    samples = find_samples(tmp_path / "manifest.csv").samples
    assert {(s.unit, s.metadata["resn"], render(s)[0].dpi) for s in samples} == {
        ("line", 72, 72),
        ("line", 200, 200),
    }
    assert len({sample.source for sample in samples}) == 3
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    assert "not ours" in evalkit("synth", "--out", tmp_path, status=2).stderr
    assert contents(tmp_path) == before


def test_synth_replaces_its_own_folder_and_only_that(tmp_path):
    out, fresh = tmp_path / "out", tmp_path / "fresh"
    synth(out=out, count=3, set={"blur": [1, 2]})
    (out / ".DS_Store").touch()
    for folder in (out, fresh):
        synth(out=folder, count=2, set={"blur": 3})
    assert contents(out) == contents(fresh) | {".DS_Store": b""}

    def refused(message, **options):
        before = contents(out)
        with pytest.raises(EvalkitError, match=message):
            synth(out=out, **options)
        assert contents(out) == before

    refused("out of range", set={"blur": 99})
    refused("moves the symbols", set={"curl": 5, "thrs": "uniform(0.4,0.5)/symbol"})
    refused("is an input", text=out / "000001.gt.txt")
    (out / "000002.gt.txt").write_text("corrected")
    refused("not ours, such as 000002.gt.txt")


def test_degrade_replaces_its_own_result_and_never_an_input(tmp_path):
    image, result = tmp_path / "a.png", tmp_path / "b.png"
    Image.new("L", (9, 9), 200).save(image)
    for level in (0.1, 0.2):
        degrade_file(image, result, set={"sens": level})
    with Image.open(result) as last:
        assert np.array_equal(last, degrade(np.full((9, 9), 200, np.uint8), sens=0.2))
    (tmp_path / "copy.png").write_bytes(result.read_bytes())
    (tmp_path / "link.png").symlink_to(image)
    before = contents(tmp_path)
    for source, target, options, message in [
        (image, tmp_path / "copy.png", {}, "--overwrite"),
        (result, result, {"overwrite": True}, "is an input"),
        (image, tmp_path / "link.png", {"overwrite": True}, "is an input"),
        (image, result, {"verso": result}, "is an input"),
        (image, tmp_path, {}, "is a folder"),
        (image, result, {"dpi": 0}, "not a resolution"),
    ]:
        with pytest.raises(EvalkitError, match=message):
            degrade_file(source, target, set={"bleed": 0.2}, **options)
    assert contents(tmp_path) == before


def test_degrade_does_what_the_function_does_and_keeps_existing_files(tmp_path):
    clean = typeset(LINE).pixels
    Image.fromarray(clean).save(tmp_path / "a.png", dpi=(600, 600))
    command = "degrade", "a.png", "b.png", "--set=resn=300", "--set=sens=0.1", "--seed=2"
    evalkit(*command, cwd=tmp_path)
    with Image.open(tmp_path / "b.png") as result:
        assert np.array_equal(result, degrade(clean, dpi=600, resn=300, sens=0.1, seed=2))
        assert round(result.info["dpi"][0]) == 300
    Image.fromarray(clean).save(tmp_path / "b.png")
    assert "--overwrite" in evalkit(*command, cwd=tmp_path, status=2).stderr
    evalkit(*command, "--overwrite", cwd=tmp_path)
    assert "one value" in evalkit(*command, "--set=blur=1,5", cwd=tmp_path, status=2).stderr


def test_degrade_drops_no_page(tmp_path):
    first, second = Image.new("L", (9, 9), 200), Image.new("L", (7, 5), 100)
    first.save(tmp_path / "a.tif", save_all=True, append_images=[second])
    evalkit("degrade", "a.tif", "b.png", cwd=tmp_path)
    with Image.open(tmp_path / "b-002.png") as result:
        assert np.array_equal(result, second)


def test_a_users_defect_is_an_axis_like_the_rest(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    evalkit("synth", "--plugin=mine.py", "--set=streaks=0,7", "--count=1", "--out=a", cwd=tmp_path)
    for row in rows(tmp_path / "a"):
        with Image.open(tmp_path / "a" / row["image"]) as image:
            assert (np.array(image).max(axis=1) == 0).sum() == float(row["streaks"])
    listed = evalkit("defects", "--plugin=mine.py", "--json", cwd=tmp_path).stdout
    assert json.loads(listed)["parameters"][-2]["meaning"] == "black rows"
    failed = evalkit(
        "synth", "--plugin=mine.py", "--set=floats=1", "--out=b", cwd=tmp_path, status=2
    )
    assert "floats must return rows of 8-bit grey" in failed.stderr
    assert not (tmp_path / "b").exists()


def test_a_plugin_may_lie_in_the_working_folder_and_import_its_neighbours(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "outer.py").write_text("import inner")
    (tmp_path / "code" / "inner.py").write_text(PLUGIN)
    (tmp_path / "mine.py").write_text(f"print('loading'){PLUGIN}")
    for plugin in ("mine", "code/outer.py"):
        # Like the installed command, -P keeps the working folder off the path.
        command = [sys.executable, "-P", "-m", "evalkit", "defects", "--json", "--plugin", plugin]
        listed = json.loads(subprocess.check_output(command, cwd=tmp_path))
        assert listed["parameters"][-2]["name"] == "streaks"


def test_users_defects_travel_without_their_file(tmp_path):
    def python(code, given=b""):
        script = f"import sys, evalkit; from evalkit.synthesis.plugins import *; {code}"
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, input=given, cwd=tmp_path)

    (tmp_path / "mine.py").write_text(PLUGIN)
    exported = python("load_plugins(['mine']); sys.stdout.buffer.write(export_plugins())")
    (tmp_path / "mine.py").unlink()
    use = "import numpy; print(evalkit.degrade(numpy.ones((9, 1), 'u1'), streaks=4).sum())"
    assert int(python(f"install_plugins(sys.stdin.buffer.read()); {use}", exported)) == 5


def test_the_gallery_has_a_picture_of_each_defect(tmp_path):
    assert "point-spread" in evalkit("defects", "--gallery", tmp_path).stdout
    assert {"defect-blur.png", "defect-fax.png"} <= contents(tmp_path).keys()
    (tmp_path / "defect-fax.png").write_text("mine")
    assert "--overwrite" in evalkit("defects", "--gallery", tmp_path, status=2).stderr
