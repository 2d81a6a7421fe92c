"""How often intervals cover a known answer and equal engines differ, and how well voting does."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row, data
from benchmarks.simulation import CORPORA, EXPERIMENTS, false_alarms, share_covered
from evalkit.analysis.intervals import isri_estimate, ratio_estimate
from evalkit.scoring.score import Score, score
from evalkit.scoring.voting import vote

TRIALS = 2000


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
        yield from _resampled(engine, list(engines[engine].values()))
    yield _voted([[scores[page] for scores in engines.values()] for page in engines["gocr"]])


def _resampled(engine: str, pages: list[Score]) -> Iterator[Row]:
    """Real pages as the population, whose error rate is then known."""
    counts = np.array([(page.character_errors, page.characters) for page in pages])
    answer = counts[:, 0].sum() / counts[:, 1].sum()
    for size in (8, 20, 58):
        draws = np.random.default_rng(0).choice(counts, (TRIALS, size))
        for name, method in (("accuracy", ratio_estimate), ("ISRI's interval", isri_estimate)):
            found = [method(*draw.T) for draw in draws]
            covered = np.mean([low <= answer <= high for _, low, high in found])
            yield Row(f"{name}, {size} real pages read by {engine}", 100 * covered, "% covered")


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
    for corpus_name, corpus in CORPORA.items():
        for name, experiment in EXPERIMENTS.items():
            if (covered := share_covered(experiment, corpus, TRIALS)) is not None:
                target = "" if "ISRI's interval" in name else "92 to 98"
                yield Row(f"{name}, {corpus_name}", 100 * covered, "% covered", target=target)
        for engines in (2, 4):
            called = 100 * false_alarms(corpus, engines, TRIALS)
            work = f"{engines} equal engines, {corpus_name}"
            yield Row(work, called, "% called different", target="at most 6")
