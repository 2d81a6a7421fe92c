"""Every analysis must survive any run, however little it holds, and speak only where it can."""

import json
from dataclasses import replace
from importlib import import_module

import pytest

from evalkit.report import charts
from evalkit.report.blocks import Chart, Table
from evalkit.support.plain import to_json
from tests.runs import run_of, sample, words

ANALYSES = ("comparison", "degradation", "groups", "reject", "breakdown", "speed", "voting")


def sweep(pages, truth="one two three"):
    return [
        replace(
            sample(f"{page}@{blur}", source=page, series="blur", defects={"blur": blur}),
            truth=truth,
            metadata={"book": "$\\x{<b>" if page % 2 else 3.0},
        )
        for page in range(pages)
        for blur in (0.0, 2.0)
    ]


RIGHT = words(("one", 0.9), ("two", 0.8), ("three", 0.95))
WRONG = words(("one", 0.9), ("tvvo", 0.3), ("three", 0.7))
TIMES = {"a": 0.1, "b": 0.01, "c": 0.0}
RUNS = {
    "no samples": ([], {"a": [], "b": [], "c": []}, set()),
    "no truth": ([replace(sample(0), truth=None)], {"a": [RIGHT], "b": ["x"], "c": [None]}, set()),
    "blank truth": (
        sweep(6, ""),
        {k: [WRONG] * 12 for k in "abc"},
        {"reject", "breakdown", "speed"},
    ),
    "one sample": (
        sweep(1)[:1],
        {"a": [WRONG], "b": ["one"], "c": [None]},
        {"comparison", "reject", "speed", "voting"},
    ),
    "all perfect": (
        sweep(6),
        {label: [RIGHT] * 12 for label in "abc"},
        set(ANALYSES) - {"groups", "voting"},
    ),
    "all failed": (
        sweep(6),
        {label: [None] * 12 for label in "abc"},
        set(ANALYSES) - {"reject", "speed"},
    ),
    "one source": (
        [replace(page, source="page") for page in sweep(6)],
        {"a": [RIGHT, WRONG] * 6, "b": [None] * 12, "c": ["one"] * 12},
        set(ANALYSES),
    ),
    "one engine": (sweep(6), {"a": [RIGHT, WRONG] * 6}, set(ANALYSES) - {"comparison", "voting"}),
}


def sections(run):
    with charts.styled():
        modules = {name: import_module(f"evalkit.analyses.{name}.section") for name in ANALYSES}
        return {name: found for name, module in modules.items() if (found := module.section(run))}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", RUNS)
def test_odd_runs(name):
    samples, engines, expected = RUNS[name]
    run = run_of(samples, engines, TIMES)
    for analysis in ANALYSES:
        json.loads(to_json(import_module(f"evalkit.analyses.{analysis}.views").summarise(run)))
    found = sections(run)
    assert set(found) == expected
    for section in found.values():
        assert not any("nan" in finding.text for finding in section.answer)
        for block in section.blocks:
            if isinstance(block, Table):
                assert all(len(row) == len(block.header) for row in block.rows)
            elif isinstance(block, Chart):
                with charts.styled():
                    assert charts.svg(block.figure, name).startswith("<svg")


def test_findings():
    engines = {"a": [RIGHT, WRONG] * 8, "b": ["on", "o"] * 8}
    found = sections(run_of(sweep(8), engines, TIMES, groups="blur"))
    said = {name: " ".join(f.text for f in section.answer) for name, section in found.items()}
    assert "a falls under 95% with blur above 1." in said["degradation"]
    assert "a's character accuracy goes from 100.00% to 84.62%" in said["groups"]
    assert "With a, 16.7% of the words must go to a person" in said["reject"]
    assert "b takes 10 ms a page for 11.5% character accuracy; a takes 100 ms" in said["speed"]


def test_groups_that_cannot_be_made_are_not_replaced_silently():
    run = run_of(sweep(8), {"a": [RIGHT, WRONG] * 8}, groups="shelf")
    warning = sections(run)["groups"].blocks[0]
    assert (warning.tone, "by shelf" in warning.text) == ("warning", True)
