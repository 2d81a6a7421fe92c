"""Truth whose image is named inside it, or in the METS file of an OCR-D workspace."""

import html
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from evalkit.corpus.files import XML_SUFFIXES, suffix
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_document
from evalkit.formats.text import read_bytes
from evalkit.support import shell

_IN_XML = re.compile(rb"""imageFilename=(["'])(.*?)\1|<(?:\w+:)?fileName>([^<]*)""")
_IN_XML_OR_HOCR = re.compile(_IN_XML.pattern + rb"""|title=["']image (?:"|&quot;)([^"&<]+)""")
_TRUTH_GROUP = re.compile(r"(?<![a-z])gt(?![a-z])[^/]*/", re.IGNORECASE)
_OUTPUT_GROUP = re.compile(
    r"(?:^|/)OCR-D-(?![^/]*\bGT\b)(?:OCR|COR|SEG|BIN|CROP|DE[SNW]|EVAL)[^/]*/"
)


def is_workflow_output(name: str) -> bool:
    """Whether it lies in a file group that an OCR-D processor wrote."""
    return bool(_OUTPUT_GROUP.search(name))


def declared_image(file: Path, *, hocr: bool = False) -> str:
    """The path of the image that PAGE or ALTO names, or also `hocr`; empty if it names none."""
    found = (_IN_XML_OR_HOCR if hocr else _IN_XML).search(read_bytes(file))
    written = found[found.lastindex or 0].decode(errors="replace") if found else ""
    return html.unescape(written).strip().replace("\\", "/")


def pair_declared(
    folder: Path, images: Sequence[str], home: Path, documents: Sequence[str], encoding: str
) -> dict[str, list[str]]:
    """The files that are for each image. The first is its truth, and the rest add nothing."""
    owners = dict(_by_mets(folder, images, home, documents))
    owners |= _by_name_inside(folder, images, home, [d for d in documents if d not in owners])
    rivals: dict[str, list[str]] = {}
    for document, image in sorted(owners.items()):
        rivals.setdefault(image, []).append(document)
    return {
        image: _best_first(folder / image, home, files, encoding) for image, files in rivals.items()
    }


def _best_first(image: Path, home: Path, files: list[str], encoding: str) -> list[str]:
    best = [file for file in files if _TRUTH_GROUP.search(file)] or files
    if len(best) > 1:
        # Groups of one page may be formats of one text, or hold its segmentation alone.
        texts = {" ".join(read_document(home / f, encoding).text.split()): f for f in best[::-1]}
        best = sorted(file for text, file in texts.items() if text) or best[:1]
    if len(best) > 1:
        first, second = home / best[0], home / best[1]
        advice = "remove one, or list the pairs in a manifest"
        if first.parent != second.parent:
            advice = "choose with " + " or ".join(
                shell.join(["--truth", f.parent]) for f in (first, second)
            )
        raise EvalkitError(f"both {first} and {second} pair with {image}, and differ: {advice}")
    return [*best, *(file for file in files if file not in best)]


def _by_mets(
    folder: Path, images: Sequence[str], home: Path, documents: Sequence[str]
) -> Iterator[tuple[str, str]]:
    def by_path(root: Path, names: Sequence[str]) -> dict[str, str]:
        real = root.resolve()
        return {os.path.normpath(real / name): name for name in names}

    # A workspace's file groups are folders beside its METS file.
    groups = {(folder / group).resolve() for group in {name.rpartition("/")[0] for name in images}}
    places = {place / "mets.xml" for group in groups for place in (group, group.parent)}
    if not (workspaces := sorted(filter(Path.is_file, places))):
        return
    pictures, texts = by_path(folder, images), by_path(home, documents)
    for files in (page for mets in workspaces for page in mets_pages(mets)):
        # Images derived from the scan are listed after it.
        if scan := next((pictures[file] for file in files if file in pictures), None):
            yield from ((texts[file], scan) for file in files if file in texts)


def mets_pages(mets: Path) -> Iterator[list[str]]:
    """The files of each physical page, in the order of their groups."""
    from evalkit.formats.xml import parse_xml

    root = parse_xml(read_bytes(mets), str(mets))
    files = {
        file.get("ID"): (rank, unquote(link).removeprefix("file://").replace("\\", "/"))
        for rank, file in enumerate(root.iter("file"))
        for location in file.iter("FLocat")
        for attribute, link in location.items()
        if str(attribute).endswith("href") and not str(link).startswith(("http:", "https:"))
    }
    for page in root.iterfind("structMap//div[fptr]"):
        if page.find("div") is None:
            listed = {files[key] for part in page.iter() if (key := part.get("FILEID")) in files}
            yield [os.path.normpath(mets.parent / link) for _, link in sorted(listed)]


def _by_name_inside(
    folder: Path, images: Sequence[str], home: Path, documents: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """PAGE and ALTO name their image, though with a path that seldom holds after a move."""
    by_stem: dict[str, list[str]] = {}
    for image in images:
        by_stem.setdefault(PurePosixPath(image).stem, []).append(image)
    for document in documents:
        if suffix(document) not in XML_SUFFIXES:
            continue
        named = PurePosixPath(declared_image(home / document))
        fit = {image: _fit(image, named, document) for image in by_stem.get(named.stem, ())}
        best = [image for image in fit if fit[image] == max(fit.values())]
        if len(best) > 1:
            first, second = folder / best[0], folder / best[1]
            advice = "keep one, or list the pairs in a manifest"
            if first.parent != second.parent:
                example = shell.join([first.parent, "--truth", (home / document).parent])
                advice = f"name one folder, as in: {example}"
            raise EvalkitError(f"both {first} and {second} pair with {home / document}: {advice}")
        yield from ((document, image) for image in best)


def _fit(image: str, named: PurePosixPath, document: str) -> tuple[bool, int, bool]:
    path = PurePosixPath(image)
    shared = set(path.parts[:-1]) & set(document.split("/")[:-1])
    return path.name == named.name, len(shared), path.parent.name == named.parent.name
