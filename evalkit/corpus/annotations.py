"""One JSON file that annotates many images, as rows that each have their own part of it."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.formats.documents import original_of, parse_original
from evalkit.formats.labels_table import OPTIONAL
from evalkit.formats.table import FORMATS
from evalkit.formats.tabular import Row
from evalkit.formats.text import decode, read_bytes
from evalkit.records import Document

ANNOTATION_FORMATS = ("coco", "omnidocbench")
_SNIFFED = 65_536
_SIGN = re.compile(rb'"(?:page_info|layout_dets|image_id|categories|annotations|images|imgs)"\s*:')


def is_annotations(path: Path, encoding: str = "utf-8") -> bool:
    with suppress(OSError, EvalkitError), path.open("rb") as stream:
        if _SIGN.search(stream.read(_SNIFFED).replace(b"\0", b"")):
            from evalkit.formats import coco, omnidocbench

            source = _load(path, encoding)
            return coco.claims(source) or coco.is_results(source) or omnidocbench.claims(source)
    return False


def found_nothing(path: Path, truth: Path | None, encoding: str = "utf-8") -> bool:
    """Whether it is an empty list of results, which only its `truth` tells from a blank page."""
    if not (truth and path.suffix.lower() == truth.suffix.lower() == ".json"):
        return False
    with suppress(EvalkitError):
        return _load(path, encoding) == [] and is_annotations(truth, encoding)
    return False


def read_annotations(path: Path, encoding: str = "utf-8", truth: Path | None = None) -> list[Row]:
    """A list of COCO results knows images and categories only by the ids in its `truth`."""
    from evalkit.formats import coco, omnidocbench

    source = _load(path, encoding)
    kind = "omnidocbench" if omnidocbench.claims(source) else "coco"
    if kind == "omnidocbench":
        images = omnidocbench.images(source)
    elif not coco.is_results(source):
        images = coco.images(source)
    elif truth and truth.suffix.lower() == ".json" and coco.claims(known := _load(truth, encoding)):
        images = coco.images(known, source)
    else:
        raise EvalkitError(
            f"{path} is a list of COCO results, which names no images: give it as the output, "
            "with the COCO file that it was made for as the truth"
        )
    try:
        rows = [_row(*image, kind, path) for image in images]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise EvalkitError(f"{path} is broken {FORMATS[kind].title} ({cause}): mend it") from None
    for number, row in enumerate(rows, 1):
        row.line = number
    return rows


def kept_document(text: str, name: str, format: str) -> Document:
    """A part of a file, such as a cell, parsed and kept as if it were a file."""
    original = original_of(text.encode(errors="replace"), name)
    original = original._replace(options=(("format", format),))
    document = parse_original(original)
    return replace(document, originals=(original._replace(doubts=document.doubts),))


def _row(name: str, attributes: dict[str, Any], part: object, kind: str, path: Path) -> Row:
    cells = {
        key: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for key, value in attributes.items()
        if value is not None and not isinstance(value, dict) and key not in OPTIONAL
    }
    document = kept_document(json.dumps(part), f"{name} in {path.name}", kind)
    row = Row(cells, image=name.strip(), text=document.text, unit="page")
    row.document, row.renamed = document, True
    return row


def _load(path: Path, encoding: str) -> Any:
    data = read_bytes(path)
    try:
        with suppress(UnicodeError):
            return json.loads(data)
        return json.loads(decode(data, str(path), encoding))
    except (ValueError, RecursionError) as error:
        raise EvalkitError(f"{path} is broken JSON ({error}): mend it") from None
