"""Maps from end to end, with a real engine."""

import csv
import json
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

import evalkit as api
from evalkit.analyses.maps import views
from evalkit.analyses.maps.fitted import all_maps
from evalkit.analyses.maps.reading import read_map
from evalkit.analyses.maps.section import section
from evalkit.cli.map import command
from evalkit.corpus.synthetic import synthetic_samples
from evalkit.errors import EvalkitError
from evalkit.jobs.training import training
from evalkit.measures import MEASURES
from evalkit.measures.criterion import Rates
from evalkit.records import EngineInfo, Outcome, Recognition
from evalkit.report.charts import styled, svg
from evalkit.results.run import Run
from evalkit.scoring.rules import Rules
from evalkit.store import FILE_NAME, Store
from evalkit.study.map import MapPlan
from tests.helpers import evalkit, needs

AXES = {"blur": (0.5, 3.5), "thrs": (0.15, 0.85)}
FLAGS = ["--engine=ocrad", "--axis=blur=0.5:3.5", "--axis=thrs=0.15:0.85", "--set=sens=0.05"]
SEVEN = "blur", "thrs", "sens", "jitt", "eta", "skew", "alpha0"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("map") / "out"
    done = evalkit("map", *FLAGS, "--budget", 150, "--out", out)
    assert "95% character accuracy, is met by ocrad in" in done.stdout
    return out


@needs("ocrad")
def test_the_map_agrees_with_separate_reads_and_exports_hard_samples(folder, tmp_path):
    saved = json.loads((folder / "map.json").read_text())
    (engine,) = saved["engines"]
    assert (list(saved["axes"]), engine["name"], engine["reads"]) == (list(AXES), "ocrad", 150)
    grid = {"blur": [0.5, 1.1, 2.0], "thrs": [0.325, 0.5, 0.85]}
    study = {"datasets": [{"text": "prose", "count": 6, "set": {"sens": 0.05}, "grid": grid}]}
    separate = api.run(study, "ocrad", out=tmp_path / "grid", seed=9)
    sums = separate.export().groupby(["blur", "thrs"])[["character_errors", "characters"]].sum()
    for (blur, thrs), (errors, characters) in sums.iterrows():
        accuracy = engine["accuracy"][saved["axes"]["blur"].index(blur)]
        accuracy = accuracy[saved["axes"]["thrs"].index(thrs)]
        if not 0.015 < errors / characters < 0.15:
            assert (accuracy >= 0.95) == (errors / characters <= 0.05), (blur, thrs)
    assert "Where ocrad works" in (tmp_path / "grid/index.html").read_text("utf-8")
    summary = json.loads((folder / "summary.json").read_text())["maps"][0]
    assert summary["engines"][0]["share"] == engine["share"]
    assert {example["side"] for example in summary["examples"]} == {"inside", "outside"}

    manifest = training(folder, out=tmp_path / "train", count=40, workers=1)
    with manifest.open(encoding="utf-8") as stream:
        assert len({(row["blur"], row["thrs"]) for row in csv.DictReader(stream)}) == 40
    hard = api.run(manifest, "ocrad", out=tmp_path / "hard").export()
    assert 0.05 < hard["character_errors"].sum() / hard["characters"].sum() < 0.16


@needs("ocrad")
def test_budgets_build_on_each_other_at_any_worker_count(tmp_path):
    def stored():
        with sqlite3.connect(tmp_path / FILE_NAME) as database:
            return set(database.execute("SELECT sample, seconds FROM outcomes"))

    settings = {"axes": {"blur": (0.5, 3.5)}, "set": {"thrs": 0.5}, "out": tmp_path, "cache": False}
    small = api.map("ocrad", budget=40, workers=1, **settings).map_reads()
    first = stored()
    api.map("ocrad", budget=70, workers=2, **settings)
    assert len(first) == 40 and len(stored()) == 70 and first < stored()
    assert api.map("ocrad", budget=40, **settings).map_reads().equals(small)


@needs("ocrad")
def test_a_map_of_the_users_own_images(tmp_path):
    api.synth(out=tmp_path / "own", count=5, workers=1)
    settings = {"images": tmp_path / "own/manifest.csv", "budget": 48, "out": tmp_path / "out"}
    results = api.map("ocrad", axes={"eta": (0, 0.2)}, target=0.9, **settings)
    assert results.competency().iloc[0][["reads", "sources"]].tolist() == [48, 5]
    assert set(results.export()["series"]) == {"map"}
    assert 0 < results.map_breaking_points()["upper"][0] < 0.1


class Scripted:
    """Stands in for the runner, with engines whose boundaries are known: "fails" never answers."""

    def __init__(self, store):
        self.store = store

    def expect(self, total):
        pass

    def read(self, tasks, total):
        for sample, label in reversed(list(tasks)):
            rate = {"perfect": 0, "fails": 0}.get(label, 0.05 * (sample.defects["blur"] / 2) ** 3)
            wrong = np.random.default_rng(sample.seed).random(len(sample.truth)) < rate
            text = "".join(np.where(wrong, "#", list(sample.truth)))
            status = "crash" if label == "fails" else "ok"
            outcome = Outcome(sample.id, label, status, Recognition(text))
            self.store.put_samples([sample])
            self.store.put_outcomes([outcome])
            yield outcome


def scripted(labels, **plan):
    store = Store.in_memory()
    store.put_engines(EngineInfo(label, label) for label in labels)
    bases = synthetic_samples(count=100)
    judging = Rules(), MEASURES, Rates(MEASURES, None).chosen
    store.keep_only(read_map(MapPlan(**plan), bases, Scripted(store), labels, *judging, 0), labels)
    store.notes.study = {"map": plan}
    return Run(store)


def test_everywhere_nowhere_and_margins():
    mark = {"thrs": 0.5, "blur": 1.5}
    run = scripted(["blurs", "perfect", "fails"], axes=AXES, budget=150, mark=mark)
    shares = views.competency(run)
    assert shares["meets_target"].tolist() == ["partly", "everywhere", "nowhere"]
    assert shares["failed"].tolist() == [0, 0, 150]
    assert shares["share"][0] == pytest.approx(0.5, abs=0.05)
    for blur, margin in (1.5, 0.5), (3, -1):
        row = views.margins(run, mark | {"blur": blur}).iloc[0]
        assert (row["axis"], row["inside"]) == ("blur", margin > 0)
        assert row["margin_low"] < row["margin"] < row["margin_high"]
        assert row["margin"] == pytest.approx(margin, abs=0.2)
    assert views.margins(run).query("engine != 'blurs'")["margin"].isna().all()
    assert "perfect everywhere" in section(run).answer[1].text
    with pytest.raises(EvalkitError, match="off the map"):
        views.margins(run, mark | {"blur": 9})


@pytest.mark.parametrize(
    ("more", "design"),
    [({"sens": (0, 0.1)}, "grid"), ({"sens": (0, 0.1), "copies": (0, 3)}, "sobol")],
)
def test_more_axes_are_indexed_in_order_and_drawn_as_slices(more, design):
    run = scripted(["blurs"], axes=more | AXES, budget=220, design=design)
    saved = views.map_json(run)
    accuracy = np.moveaxis(saved["engines"][0]["accuracy"], len(more), 0)
    assert accuracy.shape == (len(saved["axes"]["blur"]),) * (2 + len(more))
    assert (accuracy[0] > 0.95).all() and (accuracy[-1] < 0.95).all()
    with styled():
        chart = section(run).chart
        assert "#examples-0" in svg(chart.figure, "map")
    assert len(chart.figure.axes) - 1 == (len(more) + 1) ** 2
    assert sum(len(example.samples) for example in chart.examples) == len(run.samples)


@pytest.mark.parametrize(
    ("points", "maps"),
    [
        ([(b, t) for b in (1, 2, 3) for t in (0.3, 0.6)], 1),
        ([(1, 0.5), (2, 0.5), (3, 0.5), (1, 0.3), (1, 0.7)], 0),
        ([(1, 0.5), (2, 0.5)], 0),
        ([(b, t) for b in (1, 2) for t in (0.3, "normal(0.5,0.1)")], 0),
    ],
)
def test_only_a_numeric_grid_among_the_samples_makes_a_map(points, maps):
    store = Store.in_memory()
    store.put_engines([EngineInfo("a", "a")])
    for number, (blur, thrs) in enumerate(points):
        sample = synthetic_samples(count=1)[0]
        store.put_samples([replace(sample, id=str(number), metadata={"blur": blur, "thrs": thrs})])
        store.put_outcomes([Outcome(str(number), "a", "ok", Recognition(sample.truth))])
    assert len(all_maps(Run(store))) == maps


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--axis blur", "NAME=LOW:HIGH"),
        ("--axis blurr=0:1", "did you mean 'blur'"),
        ("--axis blur=3:1", "put LOW first"),
        ("--axis blur=0:99", "out of range"),
        ("--axis blur=0:nan", "finite"),
        ("--axis blur=0:1 --axis blur=0:2", "twice"),
        ("--axis blur=0:1 --set blur=1", "both an axis"),
        ("--axis blur=0:1 --set thrs=0.3,0.4", "one value"),
        ("--axis alpha=0:1", "set alpha0 too"),
        ("--axis blur=0:1 --target 95", "target"),
        ("--axis blur=0:1 --budget 3", "budget"),
        ("--axis blur=0:1 --mark blur=2", "off the map"),
        ("--axis blur=0:1 --truth .", "applies to images"),
        (" ".join(f"--axis {n}=0:1" for n in SEVEN), "1 to 6"),
    ],
)
def test_mistakes_are_named_before_any_work(flags, message, tmp_path):
    with pytest.raises(EvalkitError, match=message):
        command.main([*flags.split(), "--out", str(tmp_path / "out")], standalone_mode=False)
    assert not (tmp_path / "out").exists()
