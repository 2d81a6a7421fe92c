"""Parquet tables of labels, whose images may be inside them."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.formats.tabular import Row, column_name
from evalkit.support.trimming import lend_image

_BATCH_ROWS = 64


def read_parquet(path: Path, *, unpack: bool) -> list[Row]:
    """Its rows. With `unpack`, images that it holds as bytes become files in the cache."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise EvalkitError(
            f"{path} is Parquet, which needs an extra: pip install 'evalkit[parquet]'"
        ) from None
    try:
        with parquet.ParquetFile(path) as table:
            batches = table.iter_batches(_BATCH_ROWS, use_threads=False)
            records = (record for batch in batches for record in batch.to_pylist())
            return list(_rows(records, unpack))
    except EvalkitError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise EvalkitError(f"cannot read {path} as Parquet: {str(error).strip()}") from None


def _rows(records: Iterator[dict[str, Any]], unpack: bool) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        row = Row()
        row.line = number
        for key, value in record.items():
            name = column_name(key)
            if isinstance(value, bytes):
                value = {"bytes": value}
            if isinstance(value, dict) and "bytes" in value:
                if row.embedded is None or name == "image":
                    held = unpack and isinstance(value["bytes"], bytes)
                    row.embedded = _unpacked(value["bytes"]) if held else ""
                    row["image"] = str(value.get("path") or "")
            # A number under `label` is the index of a class.
            elif isinstance(value, str) or (isinstance(value, int | float) and name != "label"):
                row[name] = str(value)
        yield row


def _unpacked(data: bytes) -> str:
    """Images are decoded by their content: the suffix says only whether there may be pages."""
    ending = ".pdf" if data[:4] == b"%PDF" else ".tif" if data[:2] in (b"II", b"MM") else ".png"
    return str(lend_image(hashlib.sha256(data).hexdigest() + ending, data))
