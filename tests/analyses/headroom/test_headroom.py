"""Headroom, with an engine whose loss is a known function of a page's width."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import evalkit
from evalkit.analyses.headroom.ladders import ladders
from evalkit.analyses.headroom.words import space_taken
from evalkit.cli.leaderboard import print_results
from evalkit.errors import EvalkitError
from evalkit.stats.loss import loss_band
from evalkit.study.base import parse_loss
from evalkit.study.map import DEFECTS

TRUTH = "abcdefghi " * 99 + "abcdefghij"
QUICK = {"workers": 1, "cache": False, "defects": ["resolution"], "budget": 60}


def by_width(image):
    """It misreads 10% always, 1% by chance, and a point more for each 5 dpi under 130."""
    width, text = np.asarray(image).shape[1], list(TRUTH)
    letters = [place for place, letter in enumerate(text) if letter != " "]
    text_of_chance = "y" if width == 300 else "z"
    for place in letters[: 100 + 2 * max(0, 130 - width)]:
        text[place] = "x"
    for place in letters[-10:]:
        text[place] = text_of_chance
    return "".join(text)


def scans(folder: Path, count: int = 10, mode: str = "L", **saving) -> Path:
    folder.mkdir()
    for number in range(count):
        pixels = np.random.default_rng(number).integers(256, size=(300, 300), dtype=np.uint8)
        Image.fromarray(pixels).convert(mode).save(folder / f"{number}.png", **saving)
        (folder / f"{number}.gt.txt").write_text(TRUTH)
    return folder


@pytest.fixture
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return scans(tmp_path / "scans", dpi=(300, 300))


def summary(results):
    return json.loads((results.folder / "summary.json").read_text("utf-8"))


@pytest.mark.parametrize("without_truth", [True, False])
def test_the_limit_is_where_two_points_are_lost(pages, without_truth):
    results = evalkit.map([by_width], images=pages, without_truth=without_truth, **QUICK)
    (limit,) = results.headroom().itertuples()
    assert (limit.verdict, limit.safe) == ("breaks", 135)
    assert limit.low < 120 < limit.high and limit.level == pytest.approx(120, abs=1)
    assert results.losses().set_index("level")["loss"][110] == pytest.approx(0.04)
    assert results.folder == Path("reports/map") and len(results.samples) <= QUICK["budget"]
    page = (results.folder / "index.html").read_text("utf-8")
    assert "For by_width, scan at 135 dpi or more." in page
    assert 'alt="135 dpi"' in page or 'alt="110 dpi"' in page
    assert evalkit.load(results.folder).headroom().equals(results.headroom())
    found = summary(results)
    if without_truth:
        assert found["headroom"]["engines"][0]["floor"] == pytest.approx(0.01)
        assert found["engines"][0].get("character_accuracy") is None
        assert not found.get("agreement")
    else:
        assert found["headroom"]["engines"][0]["error_as_is"] == pytest.approx(0.11)


def test_black_and_white_pages_of_unknown_resolution(tmp_path):
    folder = scans(tmp_path / "scans", mode="1")
    settings = QUICK | {"defects": ["resolution", "jpeg"], "budget": 100, "out": tmp_path / "out"}
    results = evalkit.map([by_width], images=folder, without_truth=True, **settings)
    advice = summary(results)["headroom"]["engines"][0]["advice"]
    assert "scan in grey at 45% of the present resolution or more (135 dpi, if" in advice
    assert "JPEG quality 10 is safe, but takes more space" in advice


def test_no_advice_for_an_engine_that_varies_or_reads_nothing(pages):
    def varies(image):
        return "".join(np.random.default_rng().choice(list("abcdefgh"), 200))

    def blank(image):
        return ""

    results = evalkit.map([varies, blank], images=pages, without_truth=True, **QUICK)
    assert set(results.headroom()["verdict"]) == {"unreadable"}
    first, second = (engine["advice"] for engine in summary(results)["headroom"]["engines"])
    assert "too badly" in first and "reads nothing" in second


def test_one_page_shows_nothing_to_be_safe(tmp_path):
    folder = scans(tmp_path / "scans", 1, dpi=(300, 300))
    results = evalkit.map([by_width], images=folder, out=tmp_path / "out", **QUICK)
    (limit,) = results.headroom().itertuples()
    assert np.isnan(limit.safe) and limit.verdict == "undecided"


@pytest.mark.parametrize("without_truth", [True, False])
def test_a_map_of_a_loss_holds_no_accuracy(pages, without_truth):
    settings = {"without_truth": without_truth, "budget": 80, "workers": 1, "cache": False}
    results = evalkit.map([by_width], images=pages, axes={"resn": (80, 200)}, loss="4%", **settings)
    assert results.map_breaking_points()["lower"][0] == pytest.approx(110, rel=0.04)
    assert results.map_surface()["kept"].iloc[-1] == pytest.approx(1, abs=0.005)
    assert len(results.samples) == 80
    written = json.dumps(summary(results)["maps"]) + (results.folder / "map.json").read_text()
    assert "accuracy" not in written
    page = (results.folder / "index.html").read_text("utf-8")
    assert ('"has_truth":true' in page) != without_truth
    assert ('"has_truth":false' in page) == without_truth


def test_a_sweep_breaks_at_a_loss_though_it_never_meets_the_target(pages, capsys):
    sweep = {"resn": [100, 115, 125, 300]}
    results = evalkit.run(pages, [by_width], sweep=sweep, loss="2%", workers=1, cache=False)
    (found,) = results.breaking_points().itertuples()
    assert (found.verdict, found.loss) == ("breaks", 0.02)
    assert found.level == pytest.approx(120, abs=1.5)
    assert results.breaking_points(0.95)["verdict"][0] != "breaks"
    print_results(results)
    assert f"less 2 points with resolution below {found.level:.0f} dpi" in capsys.readouterr().out

    def verdict(beyond, study=(), **own):
        wanted = {"kind": "breaking_point", "parameter": "resn", "beyond": beyond, **own}
        return evalkit.check(results, study={"requirements": [wanted], **dict(study)}).verdict

    assert [verdict(125), verdict(100), verdict(125, target=0.95)] == ["pass", "fail", "fail"]
    assert [verdict(100, loss="20%"), verdict(100, {"loss": "20%"})] == ["pass", "pass"]
    assert verdict(125, {"target": 0.95}) == "fail"


def test_a_loss_with_nothing_to_measure_it_on_is_refused(pages):
    with pytest.raises(EvalkitError, match="none varies"):
        evalkit.run(pages, [by_width], loss="2%")


@pytest.mark.skipif(not shutil.which("ocrad"), reason="needs Ocrad")
def test_ocrad_has_the_same_limit_with_truth_and_without(tmp_path):
    evalkit.synth(out=tmp_path / "lines", count=8)
    settings = {"images": tmp_path / "lines", "defects": ["blur"], "budget": 48, "workers": 1}
    true, estimated = (
        evalkit.map(["ocrad"], without_truth=bare, out=tmp_path / str(bare), **settings).headroom()
        for bare in (False, True)
    )
    assert estimated["level"][0] == pytest.approx(true["level"][0], rel=0.1)


def test_intervals_cover_a_loss_that_lies_in_few_pages():
    rng = np.random.default_rng(0)
    extra = rng.lognormal(2, 1, (11, 1000)) + rng.normal(0, 4, (11, 1000))
    band, true = loss_band(extra, np.full(extra.shape, 1000.0)), np.exp(2.5) / 1000
    assert ((band.low <= true) & (true <= band.high)).mean() > 0.93


@pytest.mark.parametrize("typed", ["2%", " 2 % ", "2,0%", "0.02", 0.02])
def test_spellings_of_a_loss(typed):
    assert parse_loss(typed) == 0.02


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({"loss": typed}, "2% or 0.02") for typed in ("2", "0", "-1%", "nan", "two", True)),
        ({"loss": "2%", "target": 0.9}, "not both"),
        ({"target": 0.9}, "axes"),
        ({"target": 0.9, "without_truth": True}, "needs truth"),
        ({"defects": ["blurr"]}, "blur"),
    ],
)
def test_mistakes_are_named(pages, settings, message):
    with pytest.raises(EvalkitError, match=message):
        evalkit.map([by_width], images=pages, **settings)


def test_words_and_ladders():
    assert space_taken(0.17) == ", and takes about a sixth of the space"
    assert tuple(ladders([300])) == DEFECTS
    assert ladders([200, 200, 300])["resolution"].levels[0] == 175


def at_random(image):
    return "".join(np.random.default_rng().choice(list("abcdefgh"), 1000))


def nothing(image):
    return ""


@pytest.mark.parametrize("design", ["adaptive", "sobol"])
@pytest.mark.parametrize("without_truth", [True, False])
def test_a_map_leaves_out_engines_with_nothing_to_lose(pages, without_truth, design):
    settings = {"images": pages, "axes": {"resn": (80, 200)}, "loss": "4%", "design": design}
    settings |= {"without_truth": without_truth, "budget": 32, "workers": 1, "cache": False}
    results = evalkit.map([at_random, nothing, by_width], **settings)
    (mapped,) = summary(results)["maps"][0]["engines"]
    assert (mapped["engine"], mapped["reads"]) == ("by_width", 24 if without_truth else 28)
    assert "at_random reads these pages too badly" in (results.folder / "index.html").read_text()
    with pytest.raises(EvalkitError, match="too badly"):
        evalkit.map([at_random], out="alone", **settings)


def test_no_limit_is_invented_where_a_set_defect_alone_costs_too_much(pages):
    settings = QUICK | {"defects": ["jpeg"], "set": {"resn": 100}}
    (limit,) = evalkit.map([by_width], images=pages, **settings).headroom().itertuples()
    assert limit.verdict == "never meets" and np.isnan([limit.level, limit.safe]).all()


def test_a_defect_cannot_be_both_tried_and_set(pages):
    with pytest.raises(EvalkitError, match="also set"):
        evalkit.map([by_width], images=pages, defects=["blur"], set={"blur": 1})


def test_the_same_space_is_not_more():
    assert space_taken(1.04) == ", and takes about the same space"


def test_a_sweep_does_not_praise_an_engine_with_nothing_to_lose(pages):
    settings = {"sweep": {"resn": [100, 300]}, "loss": "2%", "workers": 1, "cache": False}
    results = evalkit.run(pages, [nothing, by_width], out="out", **settings)
    assert list(results.breaking_points()["engine"]) == ["by_width"]
    assert "too little is read" in (results.folder / "index.html").read_text("utf-8")
