"""Exports that hold each page in several formats, of which one is used."""

from collections import Counter
from collections.abc import Collection, Sequence
from math import ceil
from pathlib import Path

from evalkit.corpus.files import suffix
from evalkit.corpus.paged import document_key, numbered_files
from evalkit.corpus.pairing import ambiguous, outside_format_folders, untagged
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_document
from evalkit.formats.table import FORMATS
from evalkit.support.wording import counted, listing, plural

_RICHEST_FIRST = (".page", ".alto", ".xml", ".hocr", ".html", ".json", ".tsv", ".txt", ".md")
_FORMAT_TAGS = (".page", ".alto", ".hocr", "_page", "_alto", "_hocr")
_COMPARED = 5
"""So many pages are read in every format, to see that they hold the same."""


def one_format(
    folder: Path,
    files: Sequence[str],
    encoding: str = "utf-8",
    format: str | None = None,
    flag: str = "--truth-format",
    distinct: Collection[str] = (),
) -> tuple[list[str], list[str]]:
    """One file for each page, and a remark on which. `format` is the user's choice, by `flag`."""
    files, remarks = _pages_or_whole(files, format)
    pages: dict[str, list[str]] = {}
    for file in files:
        stem = outside_format_folders(file).rpartition(".")[0]
        pages.setdefault(stem.removesuffix(_format_tag(stem)), []).append(file)
    groups = [
        sorted(group, key=_rank)
        for group in pages.values()
        if len(group) > 1
        and {*map(suffix, group)} != {".txt"}
        and sum(name in distinct for name in set(map(untagged, group))) < 2
    ]
    if not groups:
        return list(files), remarks
    doubt = ""
    if format in FORMATS:
        groups = [sorted(group, key=lambda f: not _is_in(folder, f, format)) for group in groups]
    else:
        differ = respaced = False
        for best, *others in groups[:: ceil(len(groups) / _COMPARED)]:
            words = _words(folder / best, encoding)
            for other in others:
                theirs = _words(folder / other, encoding)
                if words is None or theirs is None or _letters(words) != _letters(theirs):
                    if Path(best).parent == Path(other).parent:
                        # Side by side, they may well be a truth and an output.
                        remedy = f"choose a format with {flag}, as in {flag} {_name(folder, best)}"
                        alike = _name(folder, best) == _name(folder, other)
                        paths = sorted([folder / best, folder / other])
                        page = "the same page, and their texts differ"
                        raise ambiguous(paths[0], paths[1], page, "" if alike else remedy)
                    differ = True
                elif suffix(other) == ".txt" and words != theirs:
                    respaced |= "".join(words) == "".join(theirs)
        if respaced:
            # Between the boxes of Chinese or Thai words, spaces can only be guessed.
            groups = [sorted(group, key=lambda file: suffix(file) != ".txt") for group in groups]
        if differ:
            doubt = f" Their texts differ: {flag} chooses another."
    unused = {file for group in groups for file in group[1:]}
    used, rest = sorted({_pattern(g[0]) for g in groups}), sorted(set(map(_pattern, unused)))
    remark = (
        f"{folder.resolve().name} holds {plural(len(groups), 'page')} in several formats, each "
        f"counted once: used {listing(used)}, not {listing(rest, 'or')}.{doubt}"
    )
    return [file for file in files if file not in unused], [*remarks, remark]


def _pages_or_whole(files: Sequence[str], format: str | None) -> tuple[list[str], list[str]]:
    """`text/book.txt` repeats `alto/book_1.xml` and `alto/book_2.xml`."""
    plain = {own: file for file in files if (own := outside_format_folders(file)) != file}
    pages, twice, unused = numbered_files(plain), [], set()
    for name, file in plain.items():
        parts = [plain[own] for _, own in pages.get(document_key(name), ())]
        if parts and _pattern(file) not in map(_pattern, parts):
            twice.append(file)
            keeps_whole = format in FORMATS and suffix(file) in FORMATS[format].suffixes
            unused |= set(map(_page_key, parts if keeps_whole else [file]))
    kept = [f for f in files if not unused or _page_key(f) not in unused]
    used = "the whole" if twice and twice[0] in kept else "its pages"
    return kept, counted(twice, "document", f"found both whole and by page, each counted as {used}")


def _page_key(file: str) -> str:
    return document_key(outside_format_folders(file))


def _rank(file: str) -> tuple[int, bool, str]:
    order = (*_RICHEST_FIRST, suffix(file)).index(suffix(file))
    return order, "page" not in _pattern(file).lower(), file


def _pattern(file: str) -> str:
    """Such as `page/*.xml`: what the name says of the format."""
    path = Path(file)
    own = [
        f"{part}/" for part in path.parent.parts if outside_format_folders(f"{part}/") != f"{part}/"
    ]
    return f"{''.join(own)}*{_format_tag(path.stem)}{path.suffix}"


def _format_tag(stem: str) -> str:
    return stem[-len(".page") :] if stem.lower().endswith(_FORMAT_TAGS) else ""


def _name(folder: Path, file: str) -> str:
    return next((name for name in FORMATS if _is_in(folder, file, name)), "text")


def _is_in(folder: Path, file: str, format: str) -> bool:
    if suffix(file) not in FORMATS[format].suffixes:
        return False
    try:
        read_document(folder / file, format=format)
    except EvalkitError:
        return FORMATS[format].syntax == "text"
    return True


def _words(path: Path, encoding: str) -> list[str] | None:
    try:
        return read_document(path, encoding).text.split()
    except EvalkitError:
        return None


def _letters(words: list[str]) -> Counter[str]:
    return Counter(filter(str.isalnum, "".join(words)))
