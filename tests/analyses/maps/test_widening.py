"""An engine whose errors are a known function of width, which `scale` multiplies."""

import json

import pytest

import evalkit
from evalkit.cli.leaderboard import print_results
from tests.analyses.headroom.test_headroom import QUICK, by_width, scans

CHAINS = "[none,scale:1.25,scale:0.8,invert]"


@pytest.fixture
def pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return scans(tmp_path / "scans", dpi=(300, 300))


def said(results, capsys):
    """What both the terminal and the page say, and the summary."""
    print_results(results)
    printed, page = capsys.readouterr().out, (results.folder / "index.html").read_text("utf-8")
    both = " ".join(part for part in printed.replace("\n", ". ").split(". ") if part in page)
    return both, json.loads((results.folder / "summary.json").read_text("utf-8"))


def test_a_map_finds_the_share_and_the_distance_that_a_chain_gains(pages, capsys):
    engines = [{"name": by_width, "prepare": CHAINS, "label": "e"}]
    aim = {"axes": {"resn": (60, 160)}, "target": 0.85, "budget": 40}
    results = evalkit.map(engines, images=pages, workers=1, cache=False, **aim)
    table = results.widening().set_index(["chain", "over"])
    # 15% of errors come at a width of 110 pixels.
    for chain, dpi, verdict in [
        ("scale:1.25", 110 - 110 / 1.25, "widens"),
        ("scale:0.8", 110 - 110 / 0.8, "narrows"),
        ("invert", 0, "undecided"),
    ]:
        for over, true in ("resn", dpi), ("space", dpi / 100):
            row = table.loc[chain, over]
            assert (row["without"], row["verdict"]) == ("e", verdict)
            assert row["low"] <= true <= row["high"]
            assert row["gain"] == pytest.approx(true, rel=0.1)
    words, summary = said(results, capsys)
    assert "scale:1.25 widens the working range of e from" in words
    assert "scale:0.8 narrows the working range of e from" in words
    assert "do not show whether preparing with invert" in words
    assert len(summary["maps"][0]["widening"]) == len(table) == 6


def test_the_headroom_finds_it_too_and_pairs_only_the_same_engine(pages, capsys):
    engines = [
        {"name": by_width, "prepare": "[none,scale:1.5,scale:4,invert]", "label": "e"},
        {"name": by_width, "prepare": "invert", "version": "other", "label": "f"},
    ]
    results = evalkit.map(engines, images=pages, **QUICK)
    some, far, none = results.widening().itertuples()
    assert (some.verdict, some.end) == ("widens", "lower")
    assert some.low < some.before - some.after == some.gain < some.high
    assert some.gain == pytest.approx(120 - 120 / 1.5, rel=0.1)
    assert far.verdict == "widens" and far.low < 120 - 120 / 4
    assert (none.verdict, none.gain) == ("undecided", 0)
    words, summary = said(results, capsys)
    assert "scale:4 widens the headroom of e for resolution by at least" in words
    assert summary["headroom"]["widening"][1]["gain"] is None
