"""`evalkit census` on 200,000 files. They are empty, so opening one as an image would fail."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Row

BOOKS, PAGES = 200, 1000
DRAWS = {
    "flat": (),
    "sequential": ("--method", "sequential"),
    "stratified by folder": ("--by", "folder"),
}


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        scans = Path(scratch, "scans")
        for book in range(BOOKS):
            (scans / f"book-{book}").mkdir(parents=True)
            for page in range(PAGES):
                (scans / f"book-{book}/{page:04}.tif").touch()
        for name, flags in DRAWS.items():
            out = Path(scratch, f"{name}.csv")
            seconds, megabytes = harness.evalkit(
                "census", scans, "--pages", 1000, "--out", out, *flags
            )
            yield Row(f"1,000 of 200,000 files, {name}", seconds, target="10 s")
            yield Row(f"1,000 of 200,000 files, {name}: memory", megabytes, "MB")
