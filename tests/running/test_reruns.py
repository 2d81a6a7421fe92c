"""What a run says and shows when it is not the first in its folder, or is set up wrongly."""

from dataclasses import replace

import pytest

from evalkit.engines.spec import parse_engines
from evalkit.errors import EvalkitError
from evalkit.running import runner as running
from evalkit.running.runner import Runner, RunOptions
from evalkit.store import Store
from tests.helpers import evalkit
from tests.running.fixtures import faulty, numbered, read


def test_an_interrupted_run_shows_nothing_of_the_one_before(tmp_path, monkeypatch):
    samples, out = numbered(tmp_path, 9), tmp_path / "out"
    read(faulty(tmp_path, version=1), samples, out)
    with Store.create(out) as store:
        store.keep_only([sample.id for sample in samples], ["e"])
    monkeypatch.setattr(running, "_INTAKE", 2)
    specs = parse_engines([faulty(tmp_path, version=1), faulty(tmp_path, label="added")])
    with Store.create(out) as store, Runner(specs, store, RunOptions(workers=1)) as runner:
        next(runner.read(((sample, s.label) for sample in samples[2:] for s in specs), 14))
    with Store.open(out) as store:
        assert [sample.id for sample in store.samples()] == ["3", "4"]
        assert [engine.label for engine in store.engines()] == ["e", "added"]
        assert store.unreached() == 5


def test_kept_failures_are_counted(tmp_path):
    samples = numbered(tmp_path, 3)
    specs = parse_engines([faulty(tmp_path, version=1, faults={2: "throw"})])

    def remarks():
        with Store.create(tmp_path / "out") as store, Runner(specs, store) as runner:
            list(runner.read((sample, "e") for sample in samples))
        return runner.remarks

    assert remarks() == []
    assert remarks()[1:] == [
        "Failures of 'e' kept from an earlier run: 1. --retry reads them again."
    ]


def test_a_defect_that_cannot_be_applied_is_not_charged_to_the_engine(tmp_path):
    [sample] = numbered(tmp_path, 1)
    with pytest.raises(EvalkitError, match="only typeset text has symbols"):
        read(faulty(tmp_path), [replace(sample, defects={"blur": "uniform(1,2)/symbol"})])

    (tmp_path / "mine.py").write_text(
        "import evalkit\n"
        "@evalkit.defect(low=0, high=1)\n"
        "def fade(pixels, level, rng): return pixels * level"
    )
    (tmp_path / "study.toml").write_text(
        'plugins = ["mine.py"]\n[[datasets]]\ntext = "prose"\ncount = 1\nsweep = {fade = [0, 1]}'
    )
    failed = evalkit("run", "study.toml", "--engine=cmd:true {image}", cwd=tmp_path, status=2)
    assert "fade=1: the defect fade must return rows of 8-bit grey" in failed.stderr


@pytest.mark.parametrize("out", ["report.html", "report.html/inner"])
def test_a_file_is_not_taken_for_the_results_folder(tmp_path, out):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(EvalkitError, match=r"report\.html is a file: name a folder"):
        Store.create(tmp_path / out)
    assert (tmp_path / "report.html").read_text() == "mine"
