"""Matching boxes, beside PaddleOCR's evaluator and docTR's, where they can be imported."""

import json
import random
import time
import zipfile
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

import evalkit
from benchmarks import harness
from benchmarks.harness import Row
from evalkit.formats.documents import parse_document
from evalkit.formats.layout import rectangle
from evalkit.measures.detection import DetectionMeasure
from evalkit.records import Document, Shape

Pages = list[tuple[Document, Document]]


def measure() -> Iterator[Row]:
    if folder := harness.data("real", "icdar15"):
        truth, output = (_read(folder / name) for name in ("gt_IC15.zip", "result.zip"))
        names = json.loads((folder / "expected.json").read_text("utf-8"))["per_image"]
        pages = [(truth[name], output[name]) for name in names]
        yield Row("500 ICDAR 2015 images", _ours(pages), "s", "PaddleOCR", _paddle(pages), "30×")
        pages = [(_upright(truth), _upright(output)) for truth, output in pages]
        yield Row("The same, as upright boxes", _ours(pages), "s", "docTR", _doctr(pages), "2×")
    pages = [(_dense(seed), _dense(-seed)) for seed in range(1, 11)]
    yield Row("10 pages of 600 upright words", _ours(pages), "s", "docTR", _doctr(pages), "2×")


def _read(path: Path) -> dict[str, Document]:
    with zipfile.ZipFile(path) as archive:
        names = (name for name in archive.namelist() if name.endswith(".txt"))
        return {Path(n).stem.split("_", 1)[1]: parse_document(archive.read(n), n) for n in names}


def _box(shape: Shape) -> list[float]:
    xs, ys = zip(*shape.polygon, strict=True)
    return [min(xs), min(ys), max(xs), max(ys)]


def _upright(page: Document) -> Document:
    """docTR has no "don't care", so every box counts."""
    return Document(shapes=tuple(Shape(rectangle(*_box(shape))) for shape in page.shapes))


def _dense(seed: int) -> Document:
    rng = random.Random(seed)
    places = [
        (100 * (n % 12) + rng.gauss(0, 4), n // 12 * 40 + rng.gauss(0, 2)) for n in range(600)
    ]
    return Document(shapes=tuple(Shape(rectangle(x, y, x + 80, y + 25)) for x, y in places))


def _cpu_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def _ours(pages: Pages) -> float:
    pairs = [evalkit.score(*page) for page in pages]
    return _cpu_seconds(lambda: list(map(DetectionMeasure().count, pairs)))


def _peer(module: str, name: str) -> Any:
    try:
        return getattr(import_module(module), name)()
    except ImportError:
        return None


def _paddle(pages: Pages) -> float | None:
    if not (peer := _peer("ppocr.metrics.eval_det_iou", "DetectionIoUEvaluator")):
        return None
    given = [
        [[{"points": s.polygon, "ignore": s.ignored} for s in side.shapes] for side in page]
        for page in pages
    ]
    return _cpu_seconds(lambda: [peer.evaluate_image(*page) for page in given], repeats=2)


def _doctr(pages: Pages) -> float | None:
    if not (peer := _peer("doctr.utils.metrics", "LocalizationConfusion")):
        return None
    given = [
        [np.array(list(map(_box, side.shapes))).reshape(-1, 4) for side in page] for page in pages
    ]
    return _cpu_seconds(lambda: [peer.update(*page) for page in given])
