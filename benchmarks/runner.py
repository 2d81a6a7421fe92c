"""Whole runs, against pytesseract and jiwer in a process pool and against the bare engine.

`python -m benchmarks.runner` times the typeset lines alone.
"""

import csv
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from PIL import Image, ImageOps

from benchmarks.harness import Row, command, data, evalkit
from evalkit.bundled import DATASETS
from evalkit.corpus.datasets import find_samples
from evalkit.engines.registry import installed_engines
from evalkit.engines.tesseract import _find_data
from evalkit.store import Store
from evalkit.synthesis.typeset import typeset

BASELINE, BARE = "pytesseract and jiwer in a pool", "the bare engine"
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
    truth = row.get("text") or open(row["truth"], encoding="utf-8").read()
    return jiwer.cer(truth, text), jiwer.wer(truth, text)
"""
_BARE = """
import tesserocr
api = tesserocr.PyTessBaseAPI(sys.argv[3], psm=int(sys.argv[2]))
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
    yield from typeset_lines()
    with _scratch() as folder:
        real = data("real")
        if real and "tesseract" in installed_engines():
            yield from _lines(real / "uw3-lines", _made(folder / "lines"))
            yield from _books(real / "old-books", _made(folder / "books"))
        else:
            yield Row("Runs on real scans need Tesseract and EVALKIT_TEST_DATA", None)
        yield from _nothing(_made(folder / "nothing"))


def typeset_lines() -> Iterator[Row]:
    """Clean lines are the quickest to read, so all else weighs most on them."""
    work = f"{LINES:,} typeset lines"
    if "tesseract" not in installed_engines():
        yield Row(f"{work} need Tesseract", None)
        return
    with _scratch() as scratch:
        # The prose is too short: lines that came twice would come from the cache.
        words = (DATASETS / "texts" / "prose.txt").read_text("utf-8").split()
        text, folder = scratch / "words.txt", scratch / "lines"
        text.write_text(" ".join(random.Random(0).choices(words, k=20 * LINES)), "utf-8")
        evalkit("synth", "--text", text, "--count", LINES, "--out", folder)
        whole, reading, _ = _run(folder, "tesseract")
        bare, usual = _pool(folder, _BARE, 7), _pool(folder, _USUAL, 7)
    yield Row(f"{work}, report included", whole, "s", BARE, bare, "within 12%")
    yield Row(f"{work}, before the report", reading, "s", BARE, bare)
    yield Row(f"{work}, report included", whole, "s", BASELINE, usual, "4.8× is possible")


@contextmanager
def _scratch() -> Iterator[Path]:
    with (
        tempfile.TemporaryDirectory() as name,
        patch.dict(os.environ, OMP_THREAD_LIMIT="1", EVALKIT_CACHE=str(Path(name, "cache"))),
    ):
        yield Path(name)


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
    bare = _pool(folder, _BARE, 3)
    yield Row(f"{work}, before the report", reading, "s", BARE, bare, "within 8%")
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
    if not find_spec("jiwer" if reader is _USUAL else "tesserocr"):
        return None
    (folder / "pool.py").write_text(_POOL.format(reader))
    return command(sys.executable, "pool.py", "manifest.csv", mode, _find_data(""), cwd=folder)[0]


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


if __name__ == "__main__":
    from benchmarks.__main__ import line

    print(*map(line, typeset_lines()), sep="\n")
