"""OCR output that already exists, paired with its truth."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evalkit.corpus.files import list_files, require, suffix
from evalkit.corpus.manifests import extra_columns, read_manifest
from evalkit.corpus.metadata import counted, describe
from evalkit.corpus.pairing import Names, choose_truth, is_marked_truth, pair
from evalkit.errors import EvalkitError
from evalkit.formats.documents import SUFFIXES, read_document
from evalkit.records import EngineInfo, Outcome, Sample


class StoredOutput(NamedTuple):
    samples: list[Sample]
    engines: list[EngineInfo]
    outcomes: list[Outcome]
    remarks: list[str]


class _Truth(NamedTuple):
    samples: list[Sample]
    names: Names
    """In the order of `samples`."""
    remarks: list[str]


def pair_outputs(
    truth: Path,
    outputs: Sequence[Path],
    *,
    encoding: str = "utf-8",
    truth_encoding: str | None = None,
    name_fields: str | None = None,
) -> StoredOutput:
    """Each of `outputs` is one engine. `truth` is a file, a folder or a manifest."""
    truth, outputs = Path(truth), [Path(output) for output in outputs]
    for path in (truth, *outputs):
        require(path)
    listed = suffix(truth.name) in (".csv", ".jsonl") and all(map(Path.is_dir, outputs))
    if listed:
        samples, names, remarks = _listed_truth(truth, truth_encoding or encoding, name_fields)
    else:
        samples, names, remarks = _truth_files(
            truth, outputs, truth_encoding or encoding, name_fields
        )
    labels = engine_labels(outputs)
    outcomes = []
    for label, output in zip(labels, outputs, strict=True):
        if output.is_dir():
            paths, spare = _pair_folder(names, output)
            if truth.is_dir() or listed:
                remarks += counted(spare, "file", "files", f"in {label} without truth, left out")
        elif truth.is_dir():
            raise EvalkitError(f"{truth} is a folder but {output} is a file: name two of a kind")
        else:
            paths = {truth.name: output}
        missing = []
        for sample, name in zip(samples, names.parts, strict=True):
            if file := paths.get(name):
                outcomes.append(Outcome(sample.id, label, "ok", read_document(file, encoding)))
            else:
                outcomes.append(Outcome(sample.id, label, "missing", message="no output file"))
                missing.append(sample.id)
        remarks += counted(missing, "sample", "samples", f"missing from {label}, scored as empty")
    engines = [EngineInfo(label, "stored output") for label in labels]
    return StoredOutput(samples, engines, outcomes, remarks)


def engine_labels(paths: Sequence[Path]) -> list[str]:
    """The shortest tail of each path that no other ends in."""
    parts = [Path(os.path.normpath(path.absolute())).parts[1:] for path in paths]
    labels = []
    for path, own in zip(paths, parts, strict=True):
        if parts.count(own) > 1:
            raise EvalkitError(f"{path} is given twice")
        depth = 1
        while sum(other[-depth:] == own[-depth:] for other in parts) > 1:
            depth += 1
        labels.append("/".join(own[-depth:]))
    return labels


def _truth_files(
    truth: Path, outputs: Sequence[Path], encoding: str, name_fields: str | None
) -> _Truth:
    folder, files, remarks = truth.parent, [truth.name], []
    if truth.is_dir():
        folder, found = truth, list_files(truth, without=outputs).documents
        files, aside = choose_truth(found)
        if not files:
            raise EvalkitError(f"{truth} holds no truth: looked for {' '.join(SUFFIXES)}")
        if not any(map(truth.samefile, outputs)):
            remarks = counted(aside, "file", "files", "set aside as OCR output rather than truth")
    names = Names(folder, files)
    names.require_distinct()
    samples = [
        Sample(name, read_document(folder / name, encoding).text, None, name) for name in files
    ]
    samples, notes = describe(samples, files, name_fields)
    return _Truth(samples, names, remarks + notes)


def _listed_truth(manifest: Path, encoding: str, name_fields: str | None) -> _Truth:
    samples, files, rows, absent = [], [], [], []
    for entry in read_manifest(manifest, encoding):
        exists = entry.truth and entry.truth.is_file()
        text = read_document(entry.truth, encoding).text if entry.truth and exists else entry.text
        if text is None or entry.row is None:
            absent.append(entry.name)
            continue
        # A cell holds no final line break, which ISRI's rules count in the output's file.
        text = text if exists else f"{text}\n"
        samples.append(Sample(entry.id, text, None, entry.source, entry.unit or "page"))
        files.append(entry.name)
        rows.append(entry.row)
    if not samples or len(set(files)) < len(files):
        raise EvalkitError(f"{manifest} should list each image once, with its 'truth' or 'text'")
    samples, notes = describe(samples, files, name_fields, rows, extra_columns(rows))
    remarks = counted(absent, "image", "images", "without truth, left out")
    return _Truth(samples, Names(manifest.parent, files), remarks + notes)


def _pair_folder(truth: Names, output: Path) -> tuple[dict[str, Path], list[str]]:
    files = list_files(output, without=[truth.folder]).documents
    # Output is often written beside the truth, which must not be taken for it.
    own = truth.parts if output.samefile(truth.folder) else {}
    files = [name for name in files if name not in own and not is_marked_truth(name)] or files
    pairs = pair(truth, Names(output, files))
    if not pairs:
        found = f"it holds {', '.join(files[:3])}" if files else f"it has no {' '.join(SUFFIXES)}"
        raise EvalkitError(
            f"no file in {output} pairs with the truth: looked for the relative name of "
            f"{next(iter(truth.parts))}, with any suffix, but {found}"
        )
    spare = sorted(set(files) - set(pairs.values()))
    return {name: output / file for name, file in pairs.items()}, spare
