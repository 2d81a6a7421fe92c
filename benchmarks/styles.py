"""The processor time that the styles of 10,000 pages take."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import evalkit
from benchmarks.harness import Row, data
from benchmarks.styles_quality import SETS
from evalkit.formats.images import read_pages
from evalkit.quality.ink import separate
from evalkit.quality.styles import find_styles
from evalkit.quality.typeface import Typeface, typeface

PAGES, MEASURED = 10_000, 200


def _processor_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _collection(faces: list[Typeface], kinds: int) -> list[Typeface]:
    """Real pages again and again. Each order of their features makes other styles of them."""
    rng = np.random.default_rng(0)
    orders = [rng.permutation(faces[0].letters.shape[1]) for _ in range(kinds)]
    drawn = zip(rng.integers(len(faces), size=PAGES), rng.integers(kinds, size=PAGES), strict=True)
    return [Typeface(faces[n].letters[:, orders[kind]], faces[n].noise) for n, kind in drawn]


def measure() -> Iterator[Row]:
    homes = [home for name, (folder, _) in SETS.items() if (home := data("real", name, folder))]
    if not (files := [file for home in homes for file in sorted(home.iterdir())]):
        return
    with tempfile.TemporaryDirectory() as scratch:
        for number, file in enumerate(islice(cycle(files), MEASURED)):
            Path(scratch, f"{number}{file.suffix}").write_bytes(file.read_bytes())
        for name, work in (
            ("census --by style", partial(evalkit.census, scratch, by="style", out=None)),
            ("inspect --styles", partial(evalkit.inspect, scratch, styles=True)),
        ):
            taken = _processor_seconds(work) * PAGES / MEASURED
            yield Row(f"{name}, scaled from {MEASURED} pages", taken, target="600 s on each core")
    faces = [face for file in files if (face := typeface(separate(read_pages(file)[0].pixels)))]
    for kinds in (1, 20):
        tracemalloc.start()
        pages = _collection(faces, kinds)
        started = time.process_time()
        work_done = f"grouping {PAGES:,} pages into {len(find_styles(pages))} styles"
        yield Row(work_done, time.process_time() - started)
        yield Row(f"{work_done}: memory", tracemalloc.get_traced_memory()[1] / 1e6, "MB")
        tracemalloc.stop()
