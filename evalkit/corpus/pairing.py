"""Pairing two lists of files by relative name.

A name is a base, then any dotted parts, then a suffix. Parts that are a tag (`.gt`, `.bin`, or
whatever most files of a list end in) are dropped; any other part tells names apart.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from evalkit.corpus.files import IMAGE_SUFFIXES, suffix
from evalkit.errors import EvalkitError

_ENGINE_TAGS = frozenset(
    ["abbyy", "hyp", "ocr", "ocropus", "out", "output", "pred", "res", "tess", "tesseract"]
)
_KNOWN_TAGS = (
    _ENGINE_TAGS
    | frozenset(["alto", "bin", "gt", "hocr", "nrm", "page", "truth", "txt", "xml"])
    | {each[1:] for each in IMAGE_SUFFIXES}
)
_ROLE = re.compile(r"(?<=.)[_-](?:gt|ocr)(?:[_-].*)?$", re.IGNORECASE)
"""As in `scan_gt` or `scan_ocr_alto`, where underscores and hyphens do the work of dots."""
_LEADING_ROLE = re.compile(r"(gt|res|pred|ocr)[_-](?!D-)(.+)", re.IGNORECASE)
"""As in ICDAR's `gt_img_1` and `res_img_1`."""
_FORMAT_WORD = re.compile(
    r"(?:^|[-_ ])(?:page(?:[-_ ]?xml)?|alto(?:[-_ ]?xml)?|hocr|xml|txt|text|tsv|json|md|pdf)$",
    re.IGNORECASE,
)


class Names:
    """The files of one side, each with the names under which it may be paired."""

    def __init__(self, folder: Path, files: Iterable[str]) -> None:
        self.folder = folder
        self.parts = {file: _split(file) for file in files}
        self.sizes = Counter(map(_folder, self.parts))
        self.shared = Counter(
            (_folder(file), _lower(parts[n:]))
            for file, parts in self.parts.items()
            for n in range(1, len(parts))
        )
        self.tails: Counter[tuple[str, ...]] = Counter()
        for (_, tail), count in self.shared.items():
            self.tails[tail] += count

    def keys(self, file: str, other: "Names") -> Iterator[tuple[str, bool]]:
        """Ever shorter names, each with whether it rests on a doubtful tag."""
        parts = self.parts[file]
        if suffix(file) in IMAGE_SUFFIXES:
            yield file, False
        yield ".".join(parts), False
        for n in range(len(parts) - 1, 0, -1):
            tail = _lower(parts[n:])
            count, number = self.tails[tail], tail[0].isdigit()
            key = ".".join(parts[:n])
            common = count > 1 and 3 * count >= len(self.parts)
            common |= self.shared[_folder(file), tail] == self.sizes[_folder(file)] > 1
            if _KNOWN_TAGS.issuperset(tail):
                yield key, False
            elif common and not number:
                if tail[0] not in other.vocabulary:
                    yield key, False
            elif count == len(self.parts) and (count > 1 or not number):
                yield key, True

    def require_distinct(self) -> None:
        """Two versions of one page, such as `a.txt` and `a.page.xml`, would count it twice.

        `res_1` and `ocr_1` are two pages, as long as no `1` or `gt_1` shows these to be tags.
        """
        seen: dict[str, dict[str, str]] = defaultdict(dict)
        for file in self.parts:
            leading = _LEADING_ROLE.match(file.rpartition("/")[2])
            role = leading[1].lower().removeprefix("gt") if leading else ""
            namesakes = seen[untagged(file)]
            for other, first in namesakes.items():
                if other == role or not (other and role):
                    raise ambiguous(self.folder / first, self.folder / file, "the same page")
            namesakes[role] = file

    @cached_property
    def vocabulary(self) -> set[str]:
        """Its dotted parts. One that both sides use is part of the names, and no tag."""
        return {tail[0] for tail in self.tails} - _KNOWN_TAGS


def pair(left: Names, right: Names) -> dict[str, str]:
    """The right file of each left file that has one. Two candidates for one file are an error."""
    pairs = _match(left, list(left.parts), right, list(right.parts), str)
    for fold in (folded, lambda name: folded(outside_format_folders(name))):
        if len(pairs) == min(len(left.parts), len(right.parts)):
            break
        taken = set(pairs.values())
        lefts = [file for file in left.parts if file not in pairs]
        rights = [file for file in right.parts if file not in taken]
        pairs |= _match(left, lefts, right, rights, fold)
    return pairs


def pair_below(listed: Names, right: Names) -> dict[str, str]:
    """As `pair`, for a manifest, whose names may all start with folders that `right` lacks."""
    full, left = {name: name for name in listed.parts}, listed
    while not (pairs := pair(left, right)):
        tops = {name.partition("/")[0] for name in full}
        if len(tops) != 1 or not all("/" in name for name in full):
            break
        full = {name.partition("/")[2]: whole for name, whole in full.items()}
        left = Names(left.folder / tops.pop(), full)
    return {full[name]: file for name, file in pairs.items()}


def ambiguous(first: Path, second: Path, other: Path | str, remedy: str = "") -> EvalkitError:
    return EvalkitError(
        f"both {first} and {second} pair with {other}: {remedy and f'{remedy}, or '}"
        "move one of the two out of the folders that you name"
    )


def outside_format_folders(file: str) -> str:
    """The name without what its folders say of its format, as `page/` and `tess-hocr/` do."""
    *folders, name = file.split("/")
    return "/".join([*filter(None, (_FORMAT_WORD.sub("", each) for each in folders)), name])


def choose_truth(files: Sequence[str], beside: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """The files that are truth, and those set aside as stored output.

    Where `a.gt.txt` stands next to `a.txt`, no file of the second kind is truth, even one that
    stands alone. Nor is a file with an engine's tag that the images `beside` it do not have.
    """
    parts = {file: _split(file) for file in files}
    marked = {file for file in files if "gt" in _lower(parts[file][1:])}
    bases = {parts[file][: _lower(parts[file]).index("gt", 1)] for file in marked}
    plain = {each for file, each in parts.items() if suffix(file) in (".txt", ".xml")}

    def kinds(file: str) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
        each = parts[file]
        for n in range(len(each), 0, -1):
            if n == len(each) or not each[n].isdigit():
                yield each[:n], (*_lower(each[n:]), suffix(file))

    engines = _ENGINE_TAGS.difference(*(_lower(_split(image)[1:]) for image in beside))
    others = [file for file in files if file not in marked]
    output = {kind for file in others for base, kind in kinds(file) if base in bases}
    aside = {
        file
        for file in others
        if any(kind in output for _, kind in kinds(file))
        or (beside and engines.intersection(_lower(parts[file][1:])))
        or (suffix(file) in (".json", ".tsv") and parts[file] in plain)
    }
    return [file for file in files if file not in aside], sorted(aside)


def untagged(file: str) -> str:
    """The name without its suffix and the well-known tags."""
    parts = _split(file)
    while len(parts) > 1 and parts[-1].lower() in _KNOWN_TAGS:
        parts = parts[:-1]
    return ".".join(parts)


def is_marked_truth(file: str) -> bool:
    return "gt" in _lower(_split(file)[1:])


def _match(
    left: Names, lefts: list[str], right: Names, rights: list[str], fold: Callable[[str], str]
) -> dict[str, str]:
    index = defaultdict(list)
    for file in rights:
        for key, doubtful in right.keys(file, left):
            index[fold(key)].append((file, doubtful, len(key)))
    candidates: dict[tuple[str, str], int] = {}
    for file in lefts:
        for key, doubtful in left.keys(file, right):
            for other, also_doubtful, length in index.get(fold(key), ()):
                if not (doubtful and also_doubtful):
                    candidates.setdefault((file, other), length)
    # A pair that shares a longer name takes both its files out of contention for shorter ones.
    best_left: dict[str, int] = defaultdict(int)
    best_right: dict[str, int] = defaultdict(int)
    for (file, other), length in candidates.items():
        best_left[file] = max(best_left[file], length)
        best_right[other] = max(best_right[other], length)
    pairs: dict[str, str] = {}
    owners: dict[str, str] = {}
    for (file, other), length in candidates.items():
        if length == best_left[file] == best_right[other]:
            if pairs.setdefault(file, other) != other:
                paths = right.folder / pairs[file], right.folder / other
                raise ambiguous(*paths, left.folder / file)
            if owners.setdefault(other, file) != file:
                paths = left.folder / owners[other], left.folder / file
                raise ambiguous(*paths, right.folder / other)
    return pairs


def _split(file: str) -> tuple[str, ...]:
    """The base with its folders, then each dotted part, without the suffix."""
    folder, slash, name = file.rpartition("/")
    stem = name.rpartition(".")[0] or name
    leading = _LEADING_ROLE.fullmatch(stem)
    stem = _ROLE.sub(lambda role: re.sub("[_-]", ".", role[0]), leading[2] if leading else stem)
    base, *parts = stem.split(".")
    if leading:
        parts.insert(sum(part.lower() not in _KNOWN_TAGS for part in parts), leading[1])
    return folder + slash + base, *parts


def _folder(file: str) -> str:
    return file.rpartition("/")[0]


def _lower(parts: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str.lower, parts))


def folded(name: str) -> str:
    """Windows ignores letter case in names, and macOS decomposes their accents."""
    return unicodedata.normalize("NFC", name).casefold()
