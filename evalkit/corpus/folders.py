"""Images paired with the truth that lies beside them, or in a folder of its own."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evalkit.corpus.files import IMAGE_SUFFIXES, Listing, list_files, suffix
from evalkit.corpus.manifests import Entry
from evalkit.corpus.pairing import Names, ambiguous, choose_truth, pair, pair_below, untagged
from evalkit.errors import EvalkitError
from evalkit.formats.text import read_bytes
from evalkit.support.wording import counted

_DECLARED = re.compile(rb"""imageFilename=(["'])(.*?)\1|<(?:\w+:)?fileName>(.*?)<""")


class PairedImages(NamedTuple):
    entries: list[Entry]
    truth_without_image: list[str]
    remarks: list[str]


def pair_images(source: Path, truth: Path | None) -> PairedImages:
    """Every image of a folder, or one image, with its truth file if it has one."""
    single = not source.is_dir()
    if single and suffix(source.name) not in IMAGE_SUFFIXES:
        raise EvalkitError(f"{source} is not a folder, an image or a manifest (.csv or .jsonl)")
    if truth and not truth.is_dir():
        if not single:
            raise EvalkitError(f"{truth} is one file: the truth of a folder must be a folder")
        return PairedImages([Entry(source.name, source, truth)], [], [])
    folder = source.parent if single else source
    listing = list_files(folder, deep=not single)
    images = [source.name] if single else listing.images
    if not images:
        kinds = ", ".join(sorted(IMAGE_SUFFIXES))
        raise EvalkitError(f"{source} holds no images: looked in it and below it for {kinds}")
    home = truth or folder
    documents, aside = _truth_files(folder, listing, home)
    if single:
        base = source.name.partition(".")[0].lower()
        documents = [name for name in documents if name.lower().startswith(base)]
        # `scan.back.txt` is not the truth of `scan.png` if there is a `scan.back.png`.
        own = untagged(source.name)
        rivals = {untagged(name) for name in listing.images} - {own}
        documents = [name for name in documents if untagged(name) not in rivals]
    pairs = pair(Names(folder, images), Names(home, documents))
    taken = set(pairs.values())
    spare = [name for name in documents if name not in taken]
    alone = [name for name in images if name not in pairs]
    declared = dict(_by_declared_name(folder, alone, home, spare)) if alone else {}
    pairs |= declared
    entries = [
        Entry(name, folder / name, home / pairs[name] if name in pairs else None) for name in images
    ]
    if single:
        return PairedImages(entries, [], [])
    remarks = counted(aside, "file", "set aside as OCR output rather than truth")
    remarks += counted([*declared.values()], "file", "paired by the image named inside")
    return PairedImages(entries, sorted(set(spare) - set(declared.values())), remarks)


def pair_listed(entries: list[Entry], folder: Path, truth: Path | None = None) -> list[Entry]:
    """A manifest's entries with their truth, found by name unless the manifest gives it.

    A worklist names truth that is yet to be written, so a file that is absent is no error.
    """
    if not truth and any(e.row and e.row.keys() & {"truth", "text"} for e in entries):
        return [e if e.truth and e.truth.is_file() else e._replace(truth=None) for e in entries]
    home, images = truth or folder, [entry.name for entry in entries]
    documents, _ = _truth_files(folder, list_files(folder)._replace(images=images), home)
    pairs = pair_below(Names(folder, images), Names(home, documents))
    return [
        entry._replace(text=None, truth=home / pairs[entry.name] if entry.name in pairs else None)
        for entry in entries
    ]


def _truth_files(folder: Path, listing: Listing, home: Path) -> tuple[list[str], list[str]]:
    if home.samefile(folder):
        return choose_truth(listing.documents, beside=listing.images)
    return choose_truth(list_files(home).documents)


def _by_declared_name(
    folder: Path, images: list[str], home: Path, documents: list[str]
) -> Iterator[tuple[str, str]]:
    """PAGE and ALTO name their image, though with a path that seldom holds after a move."""
    by_name: dict[str, list[str]] = {}
    for image in images:
        by_name.setdefault(image.rpartition("/")[2], []).append(image)
    owners: dict[str, str] = {}
    for document in documents:
        if suffix(document) not in (".xml", ".page", ".alto"):
            continue
        if not (found := _DECLARED.search(read_bytes(home / document))):
            continue
        written = html.unescape((found[2] or found[3] or b"").decode(errors="replace"))
        candidates = by_name.get(re.split(r"[/\\]", written.strip())[-1], [])
        if not candidates:
            continue
        nearness = {image: _shared_folders(image, document) for image in candidates}
        image, *rivals = (name for name in candidates if nearness[name] == max(nearness.values()))
        if rivals:
            raise ambiguous(folder / image, folder / rivals[0], home / document)
        if owners.setdefault(image, document) != document:
            raise ambiguous(home / owners[image], home / document, folder / image)
        yield image, document


def _shared_folders(first: str, second: str) -> int:
    return len(set(first.split("/")[:-1]) & set(second.split("/")[:-1]))
