"""OCR output that already exists, paired with its truth."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.corpus.annotations import kept_document
from evalkit.corpus.blanks import with_blanks_outlined
from evalkit.corpus.collation import Collated, Collation, Part
from evalkit.corpus.drafts import is_draft, on_drafts
from evalkit.corpus.fields import format_of_truth
from evalkit.corpus.files import require
from evalkit.corpus.manifests import Entry, extra_columns, is_manifest
from evalkit.corpus.matching import Matches, match, no_pairs
from evalkit.corpus.metadata import describe
from evalkit.corpus.paged import PageChoice, parse_pages
from evalkit.corpus.pairing import Names
from evalkit.corpus.prose_or_list import settle_lists
from evalkit.corpus.sides import Reading, Side, output_side, truth_side
from evalkit.errors import EvalkitError, unknown
from evalkit.records import Document, EngineInfo, ImageFile, Outcome, Sample
from evalkit.support.wording import counted


class StoredOutput(NamedTuple):
    samples: list[Sample]
    engines: list[EngineInfo]
    outcomes: list[Outcome]
    remarks: list[str]


def pair_outputs(
    truth: Path,
    outputs: Sequence[Path],
    *,
    encoding: str = "utf-8",
    truth_encoding: str | None = None,
    truth_format: str | None = None,
    output_format: str | None = None,
    level: str | None = None,
    index: int | None = None,
    output_level: str | None = None,
    output_index: int | None = None,
    pages: "PageChoice | None" = None,
    images: str | Path | None = None,
    zones: bool = False,
    name_fields: str | None = None,
    key_fields: bool = False,
) -> StoredOutput:
    """Each of `outputs` is one engine. Either side is a file, a folder or a list."""
    truth, outputs = Path(truth), [Path(output) for output in outputs]
    for path in (truth, *outputs, *([Path(images)] if images else [])):
        require(path)
    labels = engine_labels(outputs)
    options = {"level": level, "index": index}
    if (truth_format := format_of_truth(truth_format, key_fields)) == "key_fields":
        output_format = output_format or "field_answer"
    of_truth = Reading(truth_encoding or encoding, truth_format and truth_format.lower(), options)
    of_output = Reading(encoding, output_format and output_format.lower())
    if of_truth.format == "text" and truth.is_file() and is_manifest(outputs[0], encoding):
        # Where the truth only looks like a list, so does its output.
        of_output = replace(of_output, format=of_output.format or "text")
    side = truth_side(truth, outputs, of_truth)
    own = {"level": output_level, "index": output_index}
    if (level or index is not None) and not side.has_levels():
        own = {name: options[name] if value is None else value for name, value in own.items()}
    of_output = replace(of_output, options=own)
    others = [
        output_side(o, label, side, of_output) for o, label in zip(outputs, labels, strict=True)
    ]
    side, others = settle_lists(side, others)
    matches = [match(side, other) for other in others]
    remarks = side.remarks
    for label, other, found in zip(labels, others, matches, strict=True):
        remarks += _check(side, other, found, label)
    remarks += _narrow(side, others, matches)
    wanted = None if pages is None else parse_pages(pages)
    collation = Collation(side, list(zip(others, matches, strict=True)), wanted)
    rows = list(collation)
    drafts = on_drafts([row.id for row in rows if is_draft(row.truth.document.text)])
    if not (rows := [row for row in rows if not is_draft(row.truth.document.text)]):
        why = " ".join(collation.remarks + drafts) or f"It has none of the pages {wanted}."
        raise EvalkitError(f"nothing in {truth} can be scored. {why}")
    remarks += collation.remarks + drafts
    pictures: list[ImageFile | None] = [None] * len(rows)
    if images or zones:
        from evalkit.corpus import placing
    if images:
        pictures = placing.find_pictures(Path(images), side, rows)
        bare = [row.id for row, picture in zip(rows, pictures, strict=True) if not picture]
        remarks += counted(bare, "sample", "without a picture")
    if zones:
        rows, notes = placing.within_zones(rows, pictures, (of_truth.encoding, encoding))
        remarks += notes
    samples, notes = samples_of(side.entries, rows, pictures, name_fields)
    remarks += notes
    outcomes, notes = outcomes_of(labels, rows, pictures)
    remarks += notes
    engines = [EngineInfo(label, "stored output") for label in labels]
    return StoredOutput(samples, engines, outcomes, remarks)


def outcomes_of(
    labels: list[str], rows: list[Collated], pictures: list[ImageFile | None]
) -> tuple[list[Outcome], list[str]]:
    if any(pictures):
        from evalkit.corpus import placing
    remarks = []
    outcomes = []
    for n, label in enumerate(labels):
        for row, picture in zip(rows, pictures, strict=True):
            if (part := row.outputs[n]) and picture:
                part = placing.top_down(part, picture)
            outcomes.append(_outcome(row.id, label, part))
        missing = [row.id for row in rows if not row.outputs[n]]
        remarks += counted(missing, "sample", f"missing from {label}, scored as empty")
    return outcomes, remarks


def engine_labels(paths: Sequence[Path]) -> list[str]:
    """The shortest tail of each path that no other ends in."""
    whole = (Path(os.path.normpath(path.absolute())) for path in paths)
    parts = [(*re.findall(r"[^:\\]+", path.drive), *path.parts[1:]) for path in whole]
    labels = []
    for path, own in zip(paths, parts, strict=True):
        if parts.count(own) > 1:
            raise EvalkitError(f"{path} is given twice")
        depth = 1
        while sum(other[-depth:] == own[-depth:] for other in parts) > 1:
            depth += 1
        labels.append("/".join(own[-depth:]))
    return labels


def _check(truth: Side, other: Side, found: Matches, label: str) -> list[str]:
    """Remarks on how one output was paired. It is an error if none of it was."""
    one_text = other.single and not (truth.single or other.is_pdf(other.path.name))
    if not found.taken or (one_text and not found.documents):
        raise no_pairs(truth, other)
    remarks = list(other.remarks)
    for how in dict.fromkeys(found.how.values()):
        names = [found.pairs[name] for name, own in found.how.items() if own == how]
        remarks += counted(names, "file", f"in {label} paired by {how}")
    if not truth.single:
        spare = sorted(other.names.parts.keys() - found.taken)
        spare = [other.entries[name].id for name in spare] if other.entries else spare
        noun = "row" if other.entries else "file"
        remarks += counted(spare, noun, f"in {label} without truth, left out")
    return remarks


def _narrow(truth: Side, outputs: list[Side], matches: list[Matches]) -> list[str]:
    """Take out of the truth what only lies beside it, and would be scored as missing."""
    paired = {name for found in matches for group in found.documents.values() for _, name in group}
    paired |= {name for found in matches for name in (*found.pairs, *found.pages)}
    if truth.single or len(paired) == len(truth.names.parts):
        return []
    if all(output.single for output in outputs):
        strays, remarks = set(truth.names.parts) - paired, []
    else:
        # A paper among transcriptions, or a licence among PDFs.
        kinds = set(map(truth.is_pdf, paired))
        strays = {name for name in truth.names.parts if truth.is_pdf(name) not in kinds}
        remarks = counted(sorted(strays), "file", "of a kind that no output pairs with, left out")
    if strays:
        truth.names = Names(truth.names.folder, [n for n in truth.names.parts if n not in strays])
    return remarks


def samples_of(
    entries: dict[str, Entry],
    rows: list[Collated],
    pictures: list[ImageFile | None],
    name_fields: str | None,
) -> tuple[list[Sample], list[str]]:
    samples, cells = [], []
    for row, picture in zip(rows, pictures, strict=True):
        document, entry = row.truth.document, entries.get(row.name)
        source = entry.source if entry and not row.page else row.id
        unit = (entry and entry.unit) or "page"
        file = next(iter(document.originals), None)
        samples.append(Sample(row.id, document.text, picture, source, unit, truth_file=file))
        cells += [entry.row] if entry and entry.row else []
    samples = with_blanks_outlined(samples)
    return describe(samples, [row.name for row in rows], name_fields, cells, extra_columns(cells))


def _outcome(sample: str, label: str, part: Part | None) -> Outcome:
    if not part:
        return Outcome(sample, label, "missing", message="no output file")
    if part.fault:
        return Outcome(sample, label, "error", message=part.fault)
    return Outcome(sample, label, "truncated" if part.document.truncated else "ok", part.document)


def outputs_in_table(
    table: Any, engines: Sequence[str], key_fields: bool = False, without_truth: bool = False
) -> StoredOutput:
    """A DataFrame with the truth in a column `text`, and each engine's output in a column."""
    from evalkit.corpus.memory import table_rows

    if not hasattr(table, "columns"):
        raise EvalkitError(
            f"the truth cannot be a {type(table).__name__}: give a path or a DataFrame"
        )
    columns = list(map(str, table.columns))
    truth = "truth" if "text" not in columns and "truth" in columns else "text"
    for name in engines if without_truth else (truth, *engines):
        if name not in columns:
            raise unknown("column", name, columns)
    samples, untranscribed = [], []
    outcomes: list[Outcome] = []
    for number, row in enumerate(table_rows(table)):
        name = str(row.pop("sample", number))
        texts = {column: row.pop(column, None) for column in (truth, *engines)}
        if key_fields:
            texts = {c: json.dumps(t) if isinstance(t, dict) else t for c, t in texts.items()}
        if wrong := [c for c, text in texts.items() if not isinstance(text, str | None)]:
            raise EvalkitError(
                f"row {name}: '{wrong[0]}' is not text: read the table with dtype=str"
            )
        if (texts[truth] is None or is_draft(texts[truth])) and not without_truth:
            untranscribed.append(name)
            continue
        source = str(row.pop("source", name))
        metadata = {k: float(v) if type(v) in (int, float) else str(v) for k, v in row.items()}
        text, file = None if without_truth else texts[truth], None
        if key_fields and text is not None:
            fields = kept_document(text, f"row {name}", "key_fields")
            text, file = fields.text, fields.originals[0]
        samples.append(Sample(name, text, None, source, metadata=metadata, truth_file=file))
        outcomes += (
            Outcome(name, label, "missing", message="no output")
            if texts[label] is None
            else Outcome(name, label, "ok", Document(texts[label]))
            for label in engines
        )
    if len({sample.id for sample in samples}) < max(len(samples), 1):
        raise EvalkitError("the table needs rows with truth, each with a `sample` of its own")
    remarks = counted(untranscribed, "row", "without truth, left out")
    return StoredOutput(
        samples, [EngineInfo(e, "stored output") for e in engines], outcomes, remarks
    )
