"""Stored outputs paired with each other, where there is no truth to pair them with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from evalkit.corpus.collation import Collated, Collation
from evalkit.corpus.files import require
from evalkit.corpus.manifests import Entry
from evalkit.corpus.matching import match
from evalkit.corpus.outputs import StoredOutput, engine_labels, outcomes_of, samples_of
from evalkit.corpus.paged import PageChoice, parse_pages
from evalkit.corpus.pairing import Names, untagged
from evalkit.corpus.sides import Reading, Side, output_side
from evalkit.errors import EvalkitError
from evalkit.records import EngineInfo, ImageFile
from evalkit.support.wording import counted


def pair_without_truth(
    outputs: Sequence[Path],
    *,
    encoding: str = "utf-8",
    output_format: str | None = None,
    output_level: str | None = None,
    output_index: int | None = None,
    pages: PageChoice | None = None,
    images: str | Path | None = None,
    name_fields: str | None = None,
) -> StoredOutput:
    """Each of `outputs` is one engine, and whatever any of them read is a sample."""
    for path in (*outputs, *([Path(images)] if images else [])):
        require(path)
    labels = engine_labels(outputs)
    options = {"level": output_level, "index": output_index}
    reading = Reading(encoding, output_format and output_format.lower(), options)
    sides = [_side(path, label, reading) for path, label in zip(outputs, labels, strict=True)]
    remarks = [remark for side in sides for remark in side.remarks]
    wanted = None if pages is None else parse_pages(pages)
    unpaired = [set(side.names.parts) for side in sides]
    rows: list[Collated] = []
    pictures: list[ImageFile | None] = []
    entries: dict[str, Entry] = {}
    # The fullest names the samples, as a truth would; the others add those that it lacks.
    for number in sorted(range(len(sides)), key=lambda n: (-len(unpaired[n]), labels[n])):
        left = [_only(side, names) for side, names in zip(sides, unpaired, strict=True)]
        if not (lead := left[number]).names.parts:
            continue
        matches = [match(lead, side) for side in left]
        for label, names, found in zip(labels, unpaired, matches, strict=True):
            if not rows and not found.taken:
                raise EvalkitError(
                    f"nothing in {label} ({min(names)}) pairs with anything in {labels[number]} "
                    f"({min(lead.names.parts)}): give the outputs of one page the same name"
                )
            names -= found.taken
        collation = Collation(lead, list(zip(left, matches, strict=True)), wanted, is_truth=False)
        rows += (more := list(collation))
        remarks += collation.remarks
        entries |= lead.entries
        if images:
            from evalkit.corpus.placing import find_pictures
        pictures += find_pictures(Path(images), lead, more) if images else [None] * len(more)
    if not rows:
        why = " ".join(remarks) or f"It has none of the pages {wanted}."
        raise EvalkitError(f"nothing in {outputs[0]} can be compared. {why}")
    rows = _named_by_page(rows)
    bare = [row.id for row, picture in zip(rows, pictures, strict=True) if images and not picture]
    samples, described = samples_of(entries, rows, pictures, name_fields)
    outcomes, missing = outcomes_of(labels, rows, pictures)
    return StoredOutput(
        [replace(sample, truth=None, truth_file=None) for sample in samples],
        [EngineInfo(label, "stored output") for label in labels],
        outcomes,
        remarks + counted(bare, "sample", "without a picture") + described + missing,
    )


def _side(path: Path, label: str, reading: Reading) -> Side:
    side = output_side(path, label, Side(path, reading, Names(path, [])), reading)
    if not side.names.parts:
        raise EvalkitError(f"{path} holds no output: looked for text, XML, JSON and PDF files")
    if not side.entries:
        side.names.require_distinct()
    return side


def _only(side: Side, names: set[str]) -> Side:
    kept = Names(side.names.folder, sorted(names))
    return replace(side, names=kept, single=side.single and bool(names))


def _named_by_page(rows: list[Collated]) -> list[Collated]:
    """Without one engine's tag and suffix, which would give it away to a reviewer."""
    names = [row.id.replace(row.name, untagged(row.name), 1) for row in rows]
    uses = Counter(names)
    return [r._replace(id=n) if uses[n] == 1 else r for r, n in zip(rows, names, strict=True)]
