"""Whole runs, against pytesseract and jiwer in a process pool and against the bare engine."""

import csv
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from PIL import Image, ImageOps

from benchmarks.harness import Row, command, data
from evalkit.corpus.datasets import find_samples
from evalkit.engines.registry import installed_engines
from evalkit.store import Store
from evalkit.synthesis.typeset import typeset

BASELINE = "pytesseract and jiwer in a pool"
LINES, MANY = 1000, 100_000

_POOL = """
import csv, multiprocessing, os, sys
from PIL import Image
{}
if __name__ == "__main__":
    rows = list(csv.DictReader(open(sys.argv[1], encoding="utf-8", newline="")))
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(read, rows, chunksize=1)
"""
_USUAL = """
import jiwer, pytesseract
def read(row):
    text = pytesseract.image_to_string(Image.open(row["image"]), config="--psm " + sys.argv[2])
    return jiwer.cer(row["text"], text), jiwer.wer(row["text"], text)
"""
_BARE = """
import tesserocr
from evalkit.engines.registry import load_engine
api = load_engine("tesseract")._api
api.SetPageSegMode(int(sys.argv[2]))
def read(row):
    api.SetImageFile(row["image"])
    return api.GetUTF8Text()
"""
# The real command, noting when it turns from reading to scoring and the report.
_TIMED = """
import pathlib, time, evalkit.cli
from evalkit.running.runner import Runner
leave = Runner.__exit__
def noting(*arguments):
    leave(*arguments)
    pathlib.Path("read").write_text(str(time.time()))
Runner.__exit__ = noting
evalkit.cli.main()
"""


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with patch.dict(os.environ, OMP_THREAD_LIMIT="1", EVALKIT_CACHE=str(folder / "cache")):
            real = data("real")
            if real and "tesseract" in installed_engines():
                yield from _lines(real / "uw3-lines", _made(folder / "lines"))
                yield from _books(real / "old-books", _made(folder / "books"))
            else:
                yield Row("Runs on real scans need Tesseract and EVALKIT_TEST_DATA", None)
            yield from _nothing(_made(folder / "nothing"))


def _lines(source: Path, folder: Path) -> Iterator[Row]:
    samples, rows = find_samples(source).samples, []
    for number, sample in enumerate(islice(cycle(samples), LINES)):
        # Each repeat gets a wider margin, so that none comes from the cache.
        border = (0, 0, number // len(samples), 0)
        image = ImageOps.expand(Image.open(sample.image.path).convert("L"), border, 255)
        image.save(path := folder / f"{number}.png")
        rows.append((path, sample.truth))
    _manifest(folder, rows)
    whole, _, _ = _run(folder, "tesseract")
    work = f"{LINES:,} lines, report included"
    yield Row(work, whole, "s", BASELINE, _pool(folder, _USUAL, 7), "5×")


def _books(source: Path, folder: Path) -> Iterator[Row]:
    images = source / "binarized_300dpi" / "minimum" / "tiff"
    samples = find_samples(images, truth=source / "groundtruth").samples
    _manifest(folder, [(sample.image.path, sample.truth) for sample in samples])
    whole, reading, _ = _run(folder, "tesseract")
    work = f"{len(samples)} book pages"
    yield Row(f"{work}, report included", whole, "s", BASELINE, _pool(folder, _USUAL, 3), "1.25×")
    bare = _pool(folder, _BARE, 3) if find_spec("tesserocr") else None
    yield Row(f"{work}, before the report", reading, "s", "the bare engine", bare, "within 8%")
    before = _seconds_stored(folder)
    whole, _, _ = _run(folder, "tesseract", "--no-cache")
    yield Row("The same study again, report included", whole)
    again = sum(old != new for old, new in zip(before, _seconds_stored(folder), strict=True))
    yield Row("The same study again", again, "engine calls", target="0")


def _nothing(folder: Path) -> Iterator[Row]:
    (folder / "idle.py").write_text("def read(image): return 'Item 0000 of the ledger'")
    texts = [f"Item {number:04} of the ledger" for number in range(100)]
    for number, text in enumerate(texts):
        Image.fromarray(typeset(text).pixels).save(folder / f"{number}.png")
    for number in range(len(texts), MANY):
        os.link(folder / f"{number % len(texts)}.png", folder / f"{number}.png")
    _manifest(folder, [(f"{n}.png", texts[n % len(texts)]) for n in range(MANY)])
    whole, reading, megabytes = _run(folder, "idle.py:read")
    work = f"{MANY:,} samples, an engine that does nothing"
    yield Row(f"{work}, before the report", MANY / reading, "samples/s", target="1,000")
    yield Row(f"{work}, report included", whole)
    yield Row(f"{work}, peak memory of all processes", megabytes, "MB", target="under 1,000")


def _run(folder: Path, engine: str, *flags: str) -> tuple[float, float, float]:
    """Seconds in all, seconds before the report, and peak megabytes."""
    started = time.time()
    arguments = ("run", "manifest.csv", "--engine", engine, "--out", "out", *flags)
    whole, megabytes = command(sys.executable, "-c", _TIMED, *arguments, cwd=folder)
    return whole, float((folder / "read").read_text()) - started, megabytes


def _pool(folder: Path, reader: str, mode: int) -> float | None:
    if reader is _USUAL and not find_spec("jiwer"):
        return None
    (folder / "pool.py").write_text(_POOL.format(reader))
    return command(sys.executable, "pool.py", "manifest.csv", mode, cwd=folder)[0]


def _seconds_stored(folder: Path) -> list[float | None]:
    """A sample that is read again gets a new time."""
    with Store.open(folder / "out") as store:
        ids = [sample.id for sample in store.samples()]
        return [outcome.seconds for outcome in store.outcomes("tesseract", ids)]


def _manifest(folder: Path, rows: list[tuple[object, str | None]]) -> None:
    with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("image", "text"), *rows])


def _made(folder: Path) -> Path:
    folder.mkdir()
    return folder
