"""Drawing a review from a large run without truth."""

import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row
from evalkit.analyses.review.tally import TEXTS
from evalkit.jobs.review import review
from evalkit.records import Document, EngineInfo, Outcome, Sample
from evalkit.results.run import Run
from evalkit.store import Store
from tests.simulations.reviewer import misread, prose

PAGES, ERROR_RATES = 10_000, {"good": 0.005, "fair": 0.02, "poor": 0.05}


def measure() -> Iterator[Row]:
    chance = random.Random(0)
    texts = [prose(chance, lines=32) for _ in range(200)]
    names = [f"{page:05}" for page in range(PAGES)]
    with tempfile.TemporaryDirectory() as folder:
        with Store.create(Path(folder)) as store:
            store.put_engines(EngineInfo(label, label) for label in ERROR_RATES)
            store.put_samples(Sample(name, None, None, name) for name in names)
            store.put_outcomes(
                Outcome(name, label, "ok", Document(misread(texts[n % len(texts)], rate, chance)))
                for n, name in enumerate(names)
                for label, rate in ERROR_RATES.items()
            )
            store.notes.finished = True
            sum(1 for _ in Run(store).tallied(TEXTS))  # As a run leaves it.
        started = time.process_time()
        review(folder)
        work = f"Draw from {PAGES:,} pages of {len(texts[0]):,} characters, three engines (CPU)"
        yield Row(work, time.process_time() - started, target="under 20 s")
