"""Engine output shared between runs, keyed on all that an engine sees and on the engine itself.

Each entry is a file, put in place by one rename. That needs no lock, and is safe on a network
file system, where a home folder often lies.
"""

import hashlib
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from evalkit.engines.pictures import packed_bits
from evalkit.records import Document, Raster, Unit
from evalkit.store.packing import pack_answer, unpack_answer
from evalkit.store.schema import FORMAT_VERSION
from evalkit.support.cache import cache_folder


def image_key(rasters: Iterable[Raster], unit: Unit) -> str:
    key = hashlib.sha256(unit.encode())
    for raster in rasters:
        bits = packed_bits(raster.pixels)
        key.update(repr((raster.pixels.shape, raster.dpi, raster.origin, bits is None)).encode())
        key.update((raster.pixels if bits is None else bits).tobytes())
    return key.hexdigest()


class Entry(NamedTuple):
    recognition: Document
    seconds: float
    run: str
    written: float


class Cache:
    """An entry that cannot be read is a miss, and one that cannot be written is left out."""

    def __init__(self, run: str) -> None:
        self._run = run
        self._folder = cache_folder() / f"reads-{FORMAT_VERSION}"

    def get(self, engine: str, image: str) -> Entry | None:
        path = self._path(engine, image)
        try:
            heading, packed, words = path.read_text("ascii").split("\n")
            seconds, _, run = heading.partition(" ")
            entry = Entry(unpack_answer(packed, words), float(seconds), run, path.stat().st_mtime)
        except (OSError, ValueError, TypeError):
            return None
        return entry if words.endswith("]") else None

    def put(self, engine: str, image: str, recognition: Document, seconds: float) -> None:
        path = self._path(engine, image)
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            # What was read may be confidential.
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(
                "\n".join((f"{seconds!r} {self._run}", *pack_answer(recognition))), "ascii"
            )
            draft.replace(path)
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def _path(self, engine: str, image: str) -> Path:
        return self._folder / engine[:32] / image[:2] / image[2:]
