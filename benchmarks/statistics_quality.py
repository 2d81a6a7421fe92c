"""How often intervals cover a known answer and equal engines differ, and how well voting does."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row, data
from benchmarks.scoring_texts import stored_pairs
from evalkit.analyses.voting.stats import vote
from evalkit.scoring.score import Score, score
from evalkit.stats.intervals import isri_estimate, ratio_estimate
from tests.simulations.pages import (
    CORPORA,
    EXPERIMENTS,
    SEED,
    UNEVEN_CORPORA,
    Coverage,
    coverage,
    false_alarms,
    runaway,
    simulate,
)

TRIALS = 2000
_REAL_PAGES = {
    "OCRopus, old books": "old books, OCRopus",
    "Tesseract, Fraktur": "Fraktur, Tesseract",
    "OCRopus, Fraktur": "Fraktur, OCRopus",
    "ABBYY, Fraktur": "Fraktur, ABBYY",
    "OmniDocBench's predictions": "OmniDocBench",
}
"""The name of each row, and that of its `stored_pairs`."""


def measure() -> Iterator[Row]:
    yield from _simulated()
    if not (pairs := data("isri", "pairs.jsonl")):
        yield Row("real pages: EVALKIT_TEST_DATA is not set", None)
        return
    engines: dict[str, dict[str, Score]] = {"tesseract": {}, "ocrad": {}, "gocr": {}}
    for pair in map(json.loads, pairs.read_text("utf-8").splitlines()):
        parts = pair["name"].split("/")
        if parts[0] == "old-books" and parts[2] == "minimum":
            engines[parts[3]][parts[1]] = score(pair["truth"], pair["output"])
    for engine in ("tesseract", "ocrad"):
        yield from _resampled(f"{engine}, old books", list(engines[engine].values()))
    for name, stored in _REAL_PAGES.items():
        if pages := stored_pairs(stored):
            yield from _resampled(name, [score(truth, output) for truth, output in pages])
    yield _voted([[scores[page] for scores in engines.values()] for page in engines["gocr"]])


def _rows(work: str, found: Coverage, target: str = "at least 92") -> Iterator[Row]:
    yield Row(work, 100 * found.covered, "% covered", target=target)
    if work.startswith("accuracy,"):
        yield Row(work, 100 * found.median_width, "points wide")
    if found.withheld:
        yield Row(work, 100 * found.withheld, "% without an interval")


def _resampled(name: str, pages: list[Score]) -> Iterator[Row]:
    """Real pages as the population, whose error rate is then known."""
    counts = np.array([(page.character_errors, page.characters) for page in pages])
    answer = counts[:, 0].sum() / counts[:, 1].sum()
    for size in (8, 12, 20):
        draws = np.random.default_rng(SEED).choice(counts, (TRIALS, size))
        ours, isri = (
            coverage((method(*draw.T), answer) for draw in draws)
            for method in (ratio_estimate, isri_estimate)
        )
        yield from _rows(f"accuracy, {size} pages from {name}", ours)
        yield from _rows(f"ISRI's interval, {size} pages from {name}", isri, "")


def _voted(pages: list[list[Score]]) -> Row:
    ours = sum(
        score(page[0].truth, vote([read.output for read in page], page[0].rules)).character_errors
        for page in pages
    )
    theirs = sum(map(_isri_vote_errors, pages)) if shutil.which("vote") else None
    best = sum(page[0].character_errors for page in pages)
    work = f"vote of tesseract ({best} errors alone), ocrad and gocr on {len(pages)} pages"
    return Row(work, ours, "errors", "ISRI vote", theirs)


def _isri_vote_errors(reads: list[Score]) -> int:
    with TemporaryDirectory() as folder:
        files = [Path(folder, str(place)) for place in range(len(reads))]
        for file, read in zip(files, reads, strict=True):
            file.write_text(read.given_output, "utf-8")
        voted = subprocess.check_output(["vote", *files], encoding="utf-8")
    return score(reads[0].truth, voted).character_errors


def _simulated() -> Iterator[Row]:
    for pages in (8, 20, 60):
        for kind, always in (("one runaway", True), ("one runaway on average", False)):
            found = runaway(pages, TRIALS, always_drawn=always)
            yield from _rows(f"accuracy, {pages} pages with {kind}", found)
    for corpus_name, corpus in (CORPORA | UNEVEN_CORPORA).items():
        for name, experiment in EXPERIMENTS.items():
            if covered := simulate(experiment, corpus, TRIALS):
                target = "" if "ISRI's interval" in name else "at least 92"
                yield from _rows(f"{name}, {corpus_name}", covered, target)
        for engines in (2, 4):
            called = 100 * false_alarms(corpus, engines, TRIALS)
            work = f"{engines} equal engines, {corpus_name}"
            yield Row(work, called, "% called different", target="at most 6")
