"""Telling which files are lists of images, and which of them describe a folder."""

import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from evalkit.corpus.annotations import is_annotations
from evalkit.corpus.files import IMAGE_SUFFIXES, suffix
from evalkit.formats.labels import LABEL_FORMATS, is_row, label_format, names_image
from evalkit.formats.labels_table import OUTPUT_COLUMNS, TRUTH_COLUMNS
from evalkit.formats.table import SUFFIXES
from evalkit.formats.tabular import JSON_LINES

LIST_FORMATS = ("manifest", *LABEL_FORMATS)
MANIFEST_SUFFIXES = (".csv", ".tsv", *JSON_LINES, ".parquet")
METADATA = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
"""Of a Hugging Face image folder."""

_MANIFESTS = ("manifest.csv", "manifest.jsonl")
_LABEL_LISTS = ("Label.txt", "labels.txt", "gt.txt", "rec_gt.txt", "lines.txt", "words.txt")
_ANNOTATIONS = ("_annotations.coco.json", "annotations.json", "OmniDocBench.json")
_SPLIT = re.compile(r"data|(?:train(?:ing)?|test(?:ing)?|val(?:id|idation)?|dev|eval)(?:[-_\d].*)?")
NEVER_LISTS = (".pdf", ".xml", ".html", ".hocr", ".json", ".md")
_SNIFFED = 32_768
_NAME = r"(?:image|file_?name|(?:image|img)_(?:path|name|id))"
_IMAGE_COLUMN = re.compile(rf'(?<![\w./-]){_NAME} *[",;|\t\n]', re.IGNORECASE)
_HEADER = re.compile(rf"{_NAME}\t(?:.*\t)?(?:text|truth|label|prediction)\s", re.IGNORECASE)
_NOT_A_HEADER = re.compile(r"level\tpage_num|(?:-?\d+, ?){8}")
"""Tesseract's TSV and ICDAR's boxes, whose text may hold any word."""


def list_format(path: Path, encoding: str = "utf-8") -> str:
    """Which of `LIST_FORMATS` its start shows it to be, if any."""
    ending = path.suffix.lower()
    if ending == ".parquet":
        return "manifest" if path.is_file() else ""
    if ending == ".json":
        return "annotations" if is_annotations(path, encoding) else ""
    if ending in IMAGE_SUFFIXES or ending in NEVER_LISTS:
        return ""
    try:
        with path.open("rb") as stream:
            start = stream.read(_SNIFFED).decode(encoding, "replace")
            text = start.rpartition("\n")[0] or start if stream.read(1) else start
    except (OSError, LookupError, UnicodeError):
        return ""  # Whatever reads it says why it cannot.
    text = re.sub(r"\r\n?", "\n", text.replace("\0", "")).lstrip("\ufeff\ufffd")
    if _NOT_A_HEADER.match(text):
        return ""
    if kind := label_format(text):
        first = next(filter(is_row, text.split("\n")))
        is_table = ending in MANIFEST_SUFFIXES or "\t" in first
        return "manifest" if kind == "labels" and is_table and not names_image(first) else kind
    header = _IMAGE_COLUMN.search if ending in MANIFEST_SUFFIXES else _HEADER.match
    return "manifest" if header(text[:10_000]) else ""


def lists_in(folder: Path) -> list[Path]:
    def own(home: Path, names: Iterable[str]) -> list[Path]:
        found = (home / name for name in names if list_format(home / name))
        return [*islice(filter(_gives_truth, found), 1)]

    if lists := own(folder, (*_MANIFESTS, *METADATA, *_LABEL_LISTS, *_ANNOTATIONS)):
        return lists
    try:
        with os.scandir(folder) as scan:
            inside = [(each.name, each.is_dir()) for each in scan if each.name[0] != "."]
    except OSError:
        return []
    splits = [folder / name for name, is_dir in inside if is_dir and _SPLIT.fullmatch(name)]
    for home in sorted(splits):
        below = sorted(home.glob("*/")) if home.name == "data" else []
        lists += [each for place in (home, *below) for each in own(place, METADATA)]
    if lists or any(
        suffix(name) in (*IMAGE_SUFFIXES, *SUFFIXES)
        for name, _ in inside
        if not name.lower().startswith(("readme", "license", "dataset_info"))
    ):
        return lists
    return sorted(shard for home in (folder, *splits) for shard in home.glob("*.parquet"))


def _has_own_truth(listing: Path) -> bool:
    """Whether the images beside it, or those that it names, have transcriptions."""
    folder = listing.parent
    if not (texts := {text.stem for text in folder.glob("*.txt")} - {listing.stem}):
        return any(folder.glob("*.gt.*"))
    with listing.open("rb") as stream:
        named = re.findall(r"[^\s/\\,;\"]+\.\w+", stream.read(_SNIFFED).decode(errors="replace"))
    images = (
        Path(n).stem
        for n in (*(each.name for each in folder.iterdir()), *named)
        if suffix(n) in IMAGE_SUFFIXES
    )
    return any(folder.glob("*.gt.*")) or not texts.isdisjoint(images)


def _gives_truth(path: Path) -> bool:
    """Not where truth has files of its own. A `label` may then be a class, not a text."""
    if path.name not in _MANIFESTS and _has_own_truth(path):
        return False
    if path.name not in METADATA or path.suffix == ".parquet":
        return True
    with path.open("rb") as stream:
        words = re.findall(r"\w+", stream.read(_SNIFFED).decode(errors="replace").lower())
    texts = {*TRUTH_COLUMNS, *OUTPUT_COLUMNS}.intersection(words)
    return bool(texts) and not (texts == {"label"} and any(path.parent.glob("*.txt")))
