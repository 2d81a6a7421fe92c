"""The time of a competency map, and how much of it goes on choosing the reads."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import Row, evalkit, seconds
from benchmarks.map_quality import FLAT
from evalkit.analyses.maps.design import Search
from evalkit.analyses.maps.surface import Reads
from evalkit.jobs.map import map as make_map
from evalkit.stats.arrays import Indices
from tests.simulations.maps import Engine, mapped


def choosing_share(out: Path) -> float:
    """Of a whole map made in this process, which has no start-up to hide behind."""
    spent, choose = [], Search.next_batch

    def timed(search: Search, reads: Reads) -> Indices:
        started = time.perf_counter()
        batch = choose(search, reads)
        spent.append(time.perf_counter() - started)
        return batch

    started = time.perf_counter()
    with patch.object(Search, "next_batch", timed):
        make_map(["tesseract"], axes=FLAT.axes, set=FLAT.set, out=out, cache=False, workers=2)
    return sum(spent) / (time.perf_counter() - started)


def measure() -> Iterator[Row]:
    for axes, budget in (2, 300), (2, 3000), (4, 300), (4, 3000):
        spent = seconds(lambda axes=axes, budget=budget: mapped(Engine(0), axes, budget), 1)
        yield Row(f"Choose {budget:,} reads on {axes} axes and fit them, without an engine", spent)
    if not shutil.which("tesseract"):
        yield Row("A map of Tesseract, which is not installed", None)
        return
    flags = [f"--axis={name}={low}:{high}" for name, (low, high) in FLAT.axes.items()]
    flags += [f"--set={name}={value}" for name, value in FLAT.set.items()]
    flags += ["--engine=tesseract", "--no-cache", "--workers=2"]
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "command")
        first, _ = evalkit("map", *flags, "--out", out)
        yield Row("A map of Tesseract in 300 reads, report included", first, target="under 20 s")
        yield Row("The same again, from the stored reads", evalkit("map", *flags, "--out", out)[0])
        share = 100 * choosing_share(Path(folder, "python"))
        yield Row("Share of a Tesseract map spent choosing reads", share, "%", target="under 15%")
