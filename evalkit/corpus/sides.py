"""One side of a comparison of stored output: a file, a folder or a list, as named texts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from evalkit.corpus.annotations import found_nothing
from evalkit.corpus.exports import one_format
from evalkit.corpus.fields import suggesting_key_fields
from evalkit.corpus.files import is_pdf, list_files, suffix
from evalkit.corpus.folders import pair_entries
from evalkit.corpus.lists import LIST_FORMATS, list_format
from evalkit.corpus.manifests import (
    FIELD_FORMATS,
    Entry,
    is_manifest,
    listed_document,
    manifest_in,
    read_manifest,
)
from evalkit.corpus.paged import document_key, numbered_files
from evalkit.corpus.pairing import Names, choose_truth, is_marked_truth, outside_format_folders
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.documents import read_original
from evalkit.formats.table import FORMATS
from evalkit.records import Document, Region, Word
from evalkit.support.wording import counted

_FEW_FILES = 20
"""A folder of more holds pages, and is not searched for lists."""


@dataclass(frozen=True)
class Reading:
    """How the user asked for one side to be read."""

    encoding: str = "utf-8"
    format: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.format and self.format not in (known := [*FORMATS, *LIST_FORMATS, "pdf"]):
            raise unknown("format", self.format, known)

    @cached_property
    def parsing(self) -> dict[str, Any]:
        return {"format": self.format if self.format in FORMATS else None, **self.options}


@dataclass
class Side:
    path: Path
    reading: Reading
    names: Names
    remarks: list[str] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)
    """Of a list, by name."""
    single: bool = False

    @cached_property
    def _prefix(self) -> str:
        return str(self.names.folder / "_")[:-1]

    def file(self, name: str) -> Path | None:
        return self.entries[name].truth if self.entries else self.names.folder / name

    def is_pdf(self, name: str) -> bool:
        file = self.entries[name].truth if self.entries else name
        return is_pdf(str(file))

    def has_levels(self) -> bool:
        files = (self.file(name) for name in self.names.parts)
        return any(
            suffix(str(file)) in FORMATS["page"].suffixes + FORMATS["alto"].suffixes
            for file in files
        )

    def read(self, name: str) -> Document:
        # A Path for each file would cost as much as reading it.
        if file := self.entries[name].truth if self.entries else self._prefix + name:
            try:
                return read_original(file, self.reading.encoding, **self.reading.parsing)
            except EvalkitError:
                with suggesting_key_fields(Path(file), self.reading.format):
                    raise
        entry = self.entries[name]
        if document := listed_document(entry, self.reading.format):
            return document
        boxes = entry.row.boxes if entry.row else ()
        return Document(
            # A cell holds no final line break, which ISRI's rules count in a file.
            f"{entry.text or ''}\n",
            tuple(Word(word, box) for text, box in boxes for word in text.split()),
            regions=tuple(Region(*each) for each in boxes),
        )


def truth_side(truth: Path, outputs: Sequence[Path], reading: Reading) -> Side:
    if not truth.is_dir():
        if is_manifest(truth, reading.encoding, reading.format):
            return listed_side(truth, reading)
        return Side(truth, reading, Names(truth.parent, [truth.name]), single=True)
    of_files = reading.format in FORMATS and reading.format not in FIELD_FORMATS
    if not of_files and (manifest := manifest_in(truth)):
        side = listed_side(manifest, reading)
        used = {entry.truth for entry in side.entries.values()}
        marked = filter(is_marked_truth, list_files(truth, without=outputs).documents)
        unlisted = [name for name in marked if truth / name not in used]
        side.remarks += counted(unlisted, "file", f"not in {manifest.name}, left out")
        return side
    documents, pdfs = _documents(truth, outputs)
    files, aside = choose_truth(documents)
    if shared := any(map(truth.samefile, outputs)):
        pdfs = [] if files and reading.format not in ("pdf", "pdf_layer") else pdfs
    if not files and not pdfs:
        raise EvalkitError(f"{truth} holds no truth: looked for text, XML, JSON and PDF files")
    side = _folder_side(truth, files, pdfs, reading, "--truth-format")
    if not side.entries:
        side.names.require_distinct()
    if not shared:
        side.remarks += counted(aside, "file", "set aside as OCR output rather than truth")
    return side


def output_side(output: Path, label: str, truth: Side, reading: Reading) -> Side:
    if not output.is_dir():
        is_list = is_manifest(output, reading.encoding, reading.format)
        if is_list or (truth.entries and found_nothing(output, truth.path, reading.encoding)):
            return listed_side(output, reading, output=True, truth=truth.path)
        return Side(output, reading, Names(output.parent, [output.name]), single=True)
    everything, pdfs = _documents(output, [truth.names.folder])
    # Output is often written beside the truth, which must not be taken for it.
    own = _own_files(truth, output)
    files, pdfs = ([name for name in names if name not in own] for names in (everything, pdfs))
    if not files and (manifest := manifest_in(output)) and not output.samefile(truth.names.folder):
        return listed_side(manifest, reading, output=True)
    alone = bool(own) and not files and not pdfs
    files = [name for name in files if not is_marked_truth(name)] or files
    side = _folder_side(output, everything if alone else files, pdfs, reading, "--output-format")
    if alone:
        side.remarks.append(f"{label} holds only the truth, which is scored against itself.")
    return side


def listed_side(
    path: Path, reading: Reading, *, output: bool = False, truth: Path | None = None
) -> Side:
    entries = read_manifest(
        path, reading.encoding, reading.format, output=output, images=False, truth=truth
    )
    folder, remarks = path if path.is_dir() else path.parent, []
    if not output:
        entries = pair_entries(entries, folder).entries
        absent = [e.id for e in entries if e.truth is None and e.text is None]
        entries = [e for e in entries if e.truth or e.text is not None]
        remarks = counted(absent, "image", "without truth, left out")
    listed = Counter(entry.name for entry in entries)
    named = {
        f"{e.name.rpartition('.')[0]}_p{e.page}.png"
        if e.page and (listed[e.name] > 1 or is_pdf(e.name))
        else e.name: e
        for e in entries
    }
    if not named or len(named) < len(entries):
        raise EvalkitError(f"{path} should list each image once, with its 'truth' or 'text'")
    return Side(path, reading, Names(folder, named), remarks, named)


def _folder_side(
    folder: Path, files: list[str], pdfs: list[str], reading: Reading, flag: str
) -> Side:
    if pdfs and reading.format in ("pdf", "pdf_layer"):
        return Side(folder, reading, Names(folder, pdfs))
    if len(files) == 1 and is_manifest(folder / files[0], reading.encoding, reading.format):
        return listed_side(folder / files[0], reading, output=flag == "--output-format")
    for name in files if len(files) <= _FEW_FILES and not reading.format else ():
        if list_format(folder / name, reading.encoding) in ("labels", "iam", "pylaia"):
            raise EvalkitError(
                f"{folder / name} is a list of labels, among other files: name it in place of its "
                f"folder or, if it is the text of a page, give {flag} text"
            )
    files, remarks = one_format(folder, files, reading.encoding, reading.format, flag)
    if pdfs:
        plain = [outside_format_folders(name) for name in files]
        have_text = {*map(document_key, plain), *numbered_files(plain)}
        passed = {name for name in pdfs if document_key(outside_format_folders(name)) in have_text}
        remarks += counted(
            sorted(passed),
            "PDF",
            f"passed over for a text of the same name ({flag} pdf takes PDFs)",
        )
        files = sorted({*files, *pdfs} - passed)
    return Side(folder, reading, Names(folder, files), remarks)


def _documents(folder: Path, without: Sequence[Path]) -> tuple[list[str], list[str]]:
    listing = list_files(folder, without)
    texts = [name for name in listing.documents if not is_pdf(name)]
    return texts, [name for name in listing.images if is_pdf(name)]


def _own_files(truth: Side, output: Path) -> set[str]:
    """The truth's files that lie in `output`, by their names there."""
    home = output.resolve()
    if not truth.entries:
        if not truth.names.folder.resolve().is_relative_to(home):
            return set()
        place = truth.names.folder.resolve().relative_to(home)
        return {(place / name).as_posix() for name in truth.names.parts}
    files = [truth.path, *(entry.truth for entry in truth.entries.values() if entry.truth)]
    # Each folder is resolved once: resolving each file would cost more than reading it.
    real = {folder: folder.resolve() for folder in {file.parent for file in files}}
    inside = {folder: r.relative_to(home) for folder, r in real.items() if r.is_relative_to(home)}
    return {(inside[file.parent] / file.name).as_posix() for file in files if file.parent in inside}
