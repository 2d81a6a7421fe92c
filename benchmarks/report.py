"""The demo, and the report of 10,000 pages read by three engines with word confidences."""

import os
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from unittest.mock import patch

from PIL import Image

from benchmarks.harness import Row, evalkit
from evalkit.engines.registry import installed_engines
from evalkit.jobs.report import finish, report_tallies
from evalkit.measures import MEASURES
from evalkit.records import EngineInfo, ImageFile, Outcome, Recognition, Sample, Word
from evalkit.results.counting import Counting
from evalkit.results.tallies import tallies_of
from evalkit.scoring.rules import Rules
from evalkit.store import Store
from evalkit.synthesis.texts import read_paragraphs
from evalkit.synthesis.typeset import typeset

PAGES, WORDS = 10_000, 370
WORD_ERRORS = {"good": 0.02, "fair": 0.06, "poor": 0.15}


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with patch.dict(os.environ, EVALKIT_CACHE=str(folder / "cache")):
            seconds, _ = evalkit("demo", "--out", folder / "demo")
        yield Row(f"`demo` with {', '.join(installed_engines())}", seconds, target="90 s")
        yield Row("Its report", (folder / "demo/index.html").stat().st_size / 1e6, "MB")

        work = f"{PAGES:,} pages of {WORDS} words, three engines"
        scoring, ending = _run(write_store(folder))
        yield Row(f"{work}: scoring, which goes on beside the reading", scoring)
        yield Row(f"{work}: from the last read to the report", ending, target="20 s")
        seconds, megabytes = evalkit("report", folder / "large")
        yield Row(f"{work}: `report`", seconds, target="30 s")
        yield Row(f"{work}: its peak memory", megabytes, "MB")
        yield Row(
            f"{work}: opening in Chromium", _opening(folder / "large/index.html"), target="2 s"
        )
        for pages in (10, 100):
            yield Row(f"`report` on one TIFF of {pages} pages", _book(folder, pages), "MB")


def _book(folder: Path, pages: int) -> float:
    (scans := folder / f"book-{pages}").mkdir()
    page = Image.open(folder / "page.png").resize((2550, 3300)).convert("1")
    more = {"save_all": True, "append_images": [page] * (pages - 1)}
    page.save(scans / "book.tif", compression="group4", **more)
    (scans / "book.gt.txt").write_text("text " * pages)
    evalkit("run", scans, "--engine", "cmd:echo {image}", "--out", out := folder / f"out-{pages}")
    return evalkit("report", out)[1]


def _run(store: Store) -> tuple[float, float]:
    """The seconds before and after the last outcome arrives, were the engines to take no time."""
    samples, times = {sample.id: sample for sample in store.samples()}, [time.perf_counter()]

    def arriving() -> Iterator[Outcome]:
        for name, label in product(samples, WORD_ERRORS):
            yield from store.outcomes(label, [name])
        times.append(time.perf_counter())

    tallies = [*tallies_of(MEASURES), *report_tallies()]
    Counting(store, Rules(), MEASURES).as_they_arrive(samples, arriving(), tallies)
    finish(store)
    return times[1] - times[0], time.perf_counter() - times[1]


def write_store(folder: Path) -> Store:
    draw, words = random.Random(0), " ".join(read_paragraphs("prose")).split()
    Image.fromarray(typeset(" ".join(words[:WORDS]), unit="page").pixels).save(folder / "page.png")
    store = Store.create(folder / "large")
    store.put_engines(EngineInfo(label, label) for label in WORD_ERRORS)
    for number in range(PAGES):
        start, wear = draw.randrange(len(words) - WORDS), draw.lognormvariate(0, 0.7)
        truth, name = words[start : start + WORDS], f"{number:05}.png"
        image, book = ImageFile(str(folder / "page.png")), {"book": f"book {number // 500}"}
        store.put_samples([Sample(name, " ".join(truth), image, name, metadata=book)])
        store.put_outcomes(
            Outcome(name, label, "ok", _misread(truth, wear * error, draw), draw.uniform(0.5, 1))
            for label, error in WORD_ERRORS.items()
        )
    return store


def _misread(truth: list[str], error: float, draw: random.Random) -> Recognition:
    words = []
    for number, text in enumerate(truth):
        confidence = 1 - draw.random() ** 3 / 3
        if draw.random() < error:
            place, confidence = draw.randrange(len(text)), draw.random()
            text = text[:place] + draw.choice("celt") + text[place + 1 :]
        left, top = 150 * (number % 14), 50 * (number // 14)
        words.append(Word(text, (left, top, left + 120, top + 40), round(confidence, 4)))
    return Recognition(" ".join(word.text for word in words), tuple(words), "word")


def _opening(page: Path) -> float | None:
    """Seconds until the page has loaded and the explorer shows its first sample."""
    if not (find_spec("playwright") and (chromium := shutil.which("chromium"))):
        return None
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        started = time.perf_counter()
        tab.goto(page.as_uri() + "#view=samples")
        tab.wait_for_selector("#picture img")
        return time.perf_counter() - started
