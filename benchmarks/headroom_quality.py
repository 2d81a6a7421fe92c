"""How near the limits found without truth are to those that the truth gives on the same reads.

It makes some 600 reads with Tesseract; the cache makes a second run quick.
"""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import evalkit
from benchmarks.harness import Row, data
from evalkit.analyses.headroom.limits import headroom, ladders_of, limit_of
from evalkit.analyses.headroom.losses import TRIAL, UNCHANGED, Baseline, page_of, pooled
from evalkit.analyses.headroom.stored import baseline, trials
from evalkit.corpus.datasets import find_samples
from evalkit.jobs.paths import as_run
from evalkit.results.judge import Judge
from evalkit.study.map import DEFAULT_LOSS, DEFECTS

ENGINE = "tesseract"
# Images, truth, and the resolution where the files do not give it.
COLLECTIONS = {
    "old-books": ("binarized_300dpi/minimum/tiff", "groundtruth", 300),
    "nubis": ("images", "alto", None),
}


def compare(name: str, defects: Sequence[str] = DEFECTS, budget: int = 300) -> Iterator[Row]:
    if not ((folder := data("real", name)) and shutil.which(ENGINE)):
        yield Row(f"{name} needs Tesseract and EVALKIT_TEST_DATA", None)
        return
    *parts, dpi = COLLECTIONS[name]
    images, truth = (Path(folder, part) for part in parts)
    texts = {sample.id: sample.truth for sample in find_samples(images, truth=truth).samples}
    with TemporaryDirectory() as out:
        settings = {"images": images, "defects": defects, "budget": budget, "out": out}
        run = as_run(evalkit.map([ENGINE], without_truth=True, dpi=dpi, **settings))
        reads = [(replace(s, truth=texts[page_of(s)]), read) for s, read in trials(run, ENGINE)]
        unchanged = (read for read in reads if read[0].metadata[TRIAL] == UNCHANGED)
        start = Baseline(unchanged, run.rules, Judge(run.rules, run.measures, run.rate).terms)
        yield Row(f"{name}: error on {len(start.pages)} pages as they are", 100 * start.rate, "%")
        yield Row(f"{name}: floor", 100 * baseline(run, ENGINE).rate, "%")
        for defect, without in headroom(run).set_index("defect")["level"].items():
            ladder, rows = ladders_of(run)[defect], []
            for level in ladder.levels:
                trial = f"{ladder.parameter}={level:g}"
                if own := [start.loss(*r) for r in reads if r[0].metadata[TRIAL] == trial]:
                    rows.append((level, *pooled(own).at(0), None))
            table = pd.DataFrame(
                rows, columns=["level", "loss", "low", "high", "space"], dtype=float
            )
            true = limit_of(ladder, table, DEFAULT_LOSS, True).get("level") or float("nan")
            work = f"{name}, {defect}: {without:.3g} without truth, {true:.3g} with it"
            apart = 100 * abs(without / true - 1)
            yield Row(work.replace("nan", "none"), apart if apart >= 0 else None, "%", target="10%")


def measure() -> Iterator[Row]:
    for name in COLLECTIONS:
        yield from compare(name)
