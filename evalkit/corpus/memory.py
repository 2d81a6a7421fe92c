"""Images and tables that are in memory. They are written out, so that any worker can read them."""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from evalkit.errors import EvalkitError
from evalkit.support.plain import plain

if TYPE_CHECKING:
    import pandas as pd
    from PIL.Image import Image

    from evalkit.stats.arrays import Array

Images: TypeAlias = "Image | Array | pd.DataFrame | Iterable[Any]"
"""One image; a list of images, or of (image, text) pairs; or a table like a manifest."""


def write_manifest(rows: list[dict[str, Any]], folder: Path) -> Path:
    """It is named after the first image, so that other images are another study."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, row in enumerate(rows):
        if isinstance(row["image"], str | os.PathLike):
            row["image"] = str(Path(row["image"]).absolute())
        else:
            row["image"] = _written(row["image"], folder, number)
            row["sample"] = row.get("sample") or f"{number:05}"
        if isinstance(row.get("truth"), str | os.PathLike):
            row["truth"] = str(Path(row["truth"]).absolute())
    path = folder / f"{hashlib.sha256(rows[0]['image'].encode()).hexdigest()[:12]}.jsonl"
    path.write_text("".join(f"{json.dumps(plain(row))}\n" for row in rows), "utf-8", newline="")
    return path


@contextmanager
def on_disk(images: Images | str | Path, texts: Any = None) -> Iterator[Path]:
    """The path given, or else a manifest of the images in a temporary folder."""
    if isinstance(images, str | os.PathLike):
        yield Path(images)
    else:
        with tempfile.TemporaryDirectory() as folder:
            yield write_manifest(rows_of(images, texts), Path(folder))


def table_rows(table: Any) -> list[dict[str, Any]]:
    """Without their empty cells."""
    cells = zip(table.to_dict("records"), table.notna().to_dict("records"), strict=True)
    return [{str(key): value for key, value in row.items() if known[key]} for row, known in cells]


def rows_of(images: Any, texts: Any) -> list[dict[str, Any]]:
    if hasattr(images, "columns"):
        rows = table_rows(images)
        if not all("image" in row for row in rows):
            raise EvalkitError("the table needs an image in every row of a column 'image'")
    elif _is_one_image(images):
        rows = [{"image": images}]
    elif isinstance(images, Iterable):
        pairs = (each if isinstance(each, tuple) else (each,) for each in images)
        rows = [dict(zip(("image", "text"), pair, strict=False)) for pair in pairs]
    else:
        raise EvalkitError(f"{type(images).__name__} is not an image, a list of them or a table")
    if texts is not None:
        unordered = isinstance(texts, Mapping | set) or hasattr(texts, "columns")
        texts = [texts] if isinstance(texts, str | os.PathLike) else list(texts)
        if unordered or len(texts) != len(rows) or any(map(_is_path, texts)):
            raise EvalkitError(
                f"truth must list a text, not a path, for each of the {len(rows):,} images"
            )
        rows = [row | {"text": text} for row, text in zip(rows, texts, strict=True)]
    if not hasattr(images, "columns") and all(
        isinstance(r["image"], str | Path) and len(r) == 1 for r in rows
    ):
        raise EvalkitError(
            "the source cannot be a list of paths alone, or empty: name one folder or manifest, or "
            "give the images' texts as `truth`"
        )
    if not rows:
        raise EvalkitError("the table has no rows")
    return rows


def _is_path(text: Any) -> bool:
    """A single word, such as "data", may be a text and a folder's name by chance."""
    named = isinstance(text, str) and re.search(r"\w[./\\]\w", text) and os.path.lexists(text)
    return isinstance(text, os.PathLike) or bool(named)


def _is_one_image(given: Any) -> bool:
    if isinstance(given, np.ndarray):
        return given.ndim == 2 or (given.ndim == 3 and given.shape[2] in (1, 3, 4))
    return hasattr(given, "getbands")


def _written(given: Any, folder: Path, number: int) -> str:
    from PIL import Image

    from evalkit.formats.images import raster_of

    if not _is_one_image(given):
        raise EvalkitError(
            f"item {number} is {type(given).__name__}: give Pillow images, or arrays of rows of "
            "grey or RGB pixels"
        )
    if isinstance(given, np.ndarray):
        pixels = given[..., 0] if given.shape[2:] == (1,) else given
        if pixels.dtype.kind == "f" and pixels.max(initial=0) <= 1:
            pixels = pixels * 255
        keeps = pixels.dtype in (np.uint8, np.bool_) or (
            pixels.dtype == np.uint16 and pixels.ndim == 2
        )
        if not keeps and not 0 <= pixels.min(initial=0) <= pixels.max(initial=0) <= 255:
            raise EvalkitError(f"item {number} has values outside 0 to 255, or 0 to 1: scale them")
        given = Image.fromarray(pixels if keeps else pixels.round().astype(np.uint8))
    if getattr(given, "n_frames", 1) > 1 and given.format == "TIFF":
        raise EvalkitError(f"item {number} has several pages: give its path, or a copy() of each")
    raster = raster_of(given, given.tell())
    resolution = {"dpi": (raster.dpi, raster.dpi)} if raster.dpi else {}
    Image.fromarray(raster.pixels).save(
        stream := io.BytesIO(), "PNG", compress_level=1, **resolution
    )
    name = f"{number:05}-{hashlib.sha256(stream.getvalue()).hexdigest()[:12]}.png"
    (folder / name).write_bytes(stream.getvalue())
    return name
