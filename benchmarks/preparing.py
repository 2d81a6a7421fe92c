"""The time of each preparing step, as a share of Tesseract's on the same real pages."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import cv2

import evalkit
from benchmarks import harness
from benchmarks.harness import Row
from evalkit.preparing.apply import Preparer
from evalkit.preparing.chain import parse_chain
from evalkit.preparing.steps import OFFERED

SETS = {"nubis": "images", "sroie": "img", "old-books": "binarized_300dpi"}
SUFFIXES = (".jpg", ".png", ".tif", ".tiff")
PAGES = 4


def measure() -> Iterator[Row]:
    cv2.setNumThreads(1)  # As in a worker.
    tesseract = evalkit.load_engine("tesseract")
    for name, images in SETS.items():
        if not (folder := harness.data("real", name, images)):
            continue
        files = sorted(file for file in folder.rglob("*") if file.suffix in SUFFIXES)
        pages = [evalkit.read_image(file)[0] for file in files[:: len(files) // PAGES][:PAGES]]
        reading = sum(_cpu(partial(tesseract.read, page, "page")) for page in pages)
        for form in chain(*OFFERED.values()):
            step = Preparer(parse_chain(form))
            taken = sum(min(_cpu(partial(step, page)) for _ in range(2)) for page in pages)
            yield Row(f"{form} on {name}", 100 * taken / reading, "%", target="under 15%")


def _cpu(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started
