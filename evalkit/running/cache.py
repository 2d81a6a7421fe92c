"""Engine output shared between runs, keyed on all that an engine sees and on the engine itself.

Each entry is a file, put in place by one rename. That needs no lock, and is safe on a network
file system, where a home folder often lies.
"""

import hashlib
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evalkit.engines.pictures import packed_bits
from evalkit.records import Document, Raster, Unit
from evalkit.store.packing import pack_answer, unpack_answer
from evalkit.store.schema import FORMAT_VERSION
from evalkit.support.cache import cache_folder, cache_limit, keep, touch


def image_key(rasters: Iterable[Raster], unit: Unit) -> str:
    key = hashlib.sha256(unit.encode())
    for raster in rasters:
        bits = packed_bits(raster.pixels)
        key.update(repr((raster.pixels.shape, raster.dpi, raster.origin, bits is None)).encode())
        key.update(np.ascontiguousarray(raster.pixels if bits is None else bits).data)
    return key.hexdigest()


class Entry(NamedTuple):
    recognition: Document
    seconds: float
    run: str
    written: float


class Cache:
    """An entry that cannot be read is a miss, and one that cannot be written is left out."""

    def __init__(self, run: str) -> None:
        self._run, self._root, self._enabled = run, str(cache_folder()), cache_limit() > 0

    def get(self, engine: str, image: str) -> Entry | None:
        if not self._enabled:
            return None
        path = f"{self._root}/{_name(engine, image)}"
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                heading, packed, words = file.read().decode("ascii").split("\n")
            seconds, written, run = heading.split(" ", 2)
            entry = Entry(unpack_answer(packed, words), float(seconds), run, float(written))
        except (OSError, ValueError, TypeError):
            return None
        touch(path)
        return entry if words.endswith("]") else None

    def put(self, engine: str, image: str, recognition: Document, seconds: float) -> None:
        if self._enabled:
            lines = f"{seconds!r} {time.time():.3f} {self._run}", *pack_answer(recognition)
            with suppress(OSError):
                keep(self._root, _name(engine, image), "\n".join(lines).encode("ascii"))


def _name(engine: str, image: str) -> str:
    """Paths are strings here: `pathlib` would take longer than the disk does."""
    return f"reads-{FORMAT_VERSION}/{engine[:32]}/{image[:2]}/{image[2:]}"
