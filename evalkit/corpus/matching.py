"""Which of one side's files go with which of the truth's, where names alone may not say."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from evalkit.corpus.files import XML_SUFFIXES, suffix
from evalkit.corpus.paged import document_key, numbered_files
from evalkit.corpus.pairing import Names, outside_format_folders, pair, pair_below
from evalkit.corpus.sides import Side
from evalkit.corpus.workspaces import declared_image, mets_pages
from evalkit.errors import EvalkitError

Numbered = list[tuple[int, str]]

_FILE_GROUP = re.compile(r"ocr-d(?:-[a-z0-9]+)+")


class Matches(NamedTuple):
    pairs: dict[str, str]
    """By the truth's name."""
    pages: dict[str, Numbered]
    """By the truth's name, where the other side has a file for each of its pages."""
    documents: dict[str, Numbered]
    """By the other's name, where the truth has a file for each of its pages."""
    how: dict[str, str]
    """By the truth's name, what paired it if not that name."""

    @property
    def taken(self) -> set[str]:
        pages = (name for group in self.pages.values() for _, name in group)
        return {*self.pairs.values(), *pages, *self.documents}


def match(truth: Side, other: Side) -> Matches:
    left, right = truth.names, other.names
    if truth.single and other.single:
        return Matches({truth.path.name: other.path.name}, {}, {}, {})
    found = Matches(_by_mets(truth, other), {}, {}, {})
    found.how.update(dict.fromkeys(found.pairs, "the pages of mets.xml"))
    if not found.pairs:
        found.pairs.update(pair_below(left, right) if truth.entries else pair(left, right))
    if not found.pairs and other.entries:
        found.pairs.update({name: own for own, name in pair_below(right, left).items()})
    flat = any(
        all("/" not in outside_format_folders(name) for name in names.parts)
        for names in (left, right)
    )
    # Without its folders, `book-a/01` would pair with `book-b/01`, unless one side has none.
    bare = flat and not found.pairs
    clues = {"the image named inside": _declared, "their ids": _page_id}
    for how, key in clues.items():
        if len(found.pairs) == min(len(left.parts), len(right.parts)):
            break
        taken, theirs = set(found.pairs.values()), _distinct(other, key, bare)
        for value, name in _distinct(truth, key, bare).items():
            if name not in found.pairs and value in theirs and theirs[value] not in taken:
                found.pairs[name] = theirs[value]
                if _stem(name) != _stem(theirs[value]):
                    found.how[name] = how
    if len(found.pairs) < min(len(left.parts), len(right.parts)):
        found.pages.update(_pages_of(truth, set(found.pairs), other, found.taken))
        found.documents.update(_pages_of(other, found.taken, truth, {*found.pairs, *found.pages}))
    return found


def no_pairs(truth: Side, other: Side) -> EvalkitError:
    first, files = next(iter(truth.names.parts)), list(other.names.parts)
    if other.single:
        kind = "a folder" if truth.path.is_dir() else "a manifest"
        if_prose = "" if truth.path.is_dir() else "; if the truth is prose, --truth-format text"
        return EvalkitError(
            f"{truth.path} is {kind} but {other.path} is one text: name a folder or a list of "
            "output, or one file of truth. If the output is a list of labels, give "
            f"--output-format kaldi{if_prose}"
        )
    if truth.single and other.entries:
        return EvalkitError(
            f"{other.path} is a list that does not name {first}: if the truth is a list too, "
            "give --truth-format kaldi; if the output is prose, --output-format text"
        )
    advice = "Give each output the name and subfolder of its truth"
    namesakes = {_stem(name): name for name in files}
    shared = next((name for name in truth.names.parts if _stem(name) in namesakes), None)
    if shared and not (truth.entries or other.entries):
        homes = (truth.names.folder / shared, other.path / namesakes[_stem(shared)])
        advice = (
            f"Name the subfolders that go together, such as {homes[0].parent} and {homes[1].parent}"
        )
    shown = [other.entries[name].id if other.entries else name for name in files[:3]]
    found = f"it holds {', '.join(shown)}" if files else "it has no text, XML, JSON or PDF"
    return EvalkitError(
        f"no {'row' if other.entries else 'file'} in {other.path} pairs with the truth: looked for "
        f"the relative name of {truth.entries[first].id if truth.entries else first}, with any "
        f"suffix, but {found}. {advice}"
    )


def _stem(name: str) -> str:
    return document_key(name.rpartition("/")[2])


def _distinct(side: Side, key: Callable[[Side, str], str], bare: bool) -> dict[str, str]:
    """The names by their keys, without those that share one."""
    keys = {}
    for name in side.names.parts:
        folder = "" if bare else outside_format_folders(name).rpartition("/")[0]
        keys[name] = f"{folder}/{key(side, name)}"
    counts = Counter(keys.values())
    return {value: name for name, value in keys.items() if counts[value] == 1}


def _declared(side: Side, name: str) -> str:
    """The image that PAGE, ALTO or hOCR names, or else the file's own name."""
    file = side.file(name) if suffix(name) in (*XML_SUFFIXES, ".hocr", ".html") else None
    declared = declared_image(file, hocr=True) if file else ""
    return _stem(declared or name)


def _page_id(side: Side, name: str) -> str:
    """The name without its OCR-D file group."""
    stem = Path(name).stem.casefold()
    group = (side.names.folder / name).absolute().parent.name.casefold()
    if group.startswith("ocr-d") and group in stem:
        stem = stem.replace(group, "")
    elif not (found := _FILE_GROUP.search(stem)):
        return _stem(name)
    else:
        stem = stem.replace(found[0], "")
    return stem.strip("_-").removeprefix("file_")


def _pages_of(
    whole: Side, used: Iterable[str], paged: Side, taken: set[str]
) -> dict[str, Numbered]:
    """For each unpaired document of `whole`, the files of `paged` that are named as its pages."""
    plain = {outside_format_folders(name): name for name in paged.names.parts}
    groups = {
        key: [(number, plain[name]) for number, name in group]
        for key, group in numbered_files(plain).items()
        if taken.isdisjoint(plain[name] for _, name in group)
    }
    found = {}
    for name in sorted(whole.names.parts.keys() - set(used)):
        group = groups.pop(document_key(outside_format_folders(name)).removesuffix(".pdf"), [])
        if not group and whole.single and len(groups) == 1:
            is_paged = whole.is_pdf(name) or "\f" in whole.read(name).text.strip()
            group = groups.popitem()[1] if is_paged else []
        if len(group) > 1 or (group and whole.is_pdf(name)):
            found[name] = group
    return found


def _by_mets(truth: Side, other: Side) -> dict[str, str]:
    """OCR-D's workspace says which page each file of each group is of."""
    homes = [truth.names.folder.resolve(), *truth.names.folder.resolve().parents[:2]]
    mets = next((home / "mets.xml" for home in homes if (home / "mets.xml").is_file()), None)
    if not mets or truth.entries or other.entries or truth.names.folder == other.names.folder:
        return {}
    if not other.names.folder.resolve().is_relative_to(mets.parent):
        return {}
    pages = {Path(file): n for n, files in enumerate(mets_pages(mets)) for file in files}

    def by_page(names: Names) -> dict[int, str]:
        home = names.folder.resolve()
        listed = [(pages[home / name], name) for name in names.parts if home / name in pages]
        # It is of no use where it is out of date, or has two of the files for one page.
        return dict(listed) if len(dict(listed)) == len(names.parts) else {}

    theirs = by_page(other.names)
    return {name: theirs[page] for page, name in by_page(truth.names).items() if page in theirs}
