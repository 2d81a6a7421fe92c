"""OCR output that already exists, paired with its truth."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.corpus.files import list_files, require, suffix
from evalkit.corpus.folders import pair_listed
from evalkit.corpus.manifests import extra_columns, is_manifest, manifest_in, read_manifest
from evalkit.corpus.metadata import describe
from evalkit.corpus.pairing import Names, choose_truth, is_marked_truth, pair, pair_below
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.documents import read_original, read_truth
from evalkit.formats.table import SUFFIXES
from evalkit.records import Document, EngineInfo, Outcome, Sample
from evalkit.support.wording import counted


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
    files: list[Path]
    several: bool
    """False for one file, beside whose output other files are to be expected."""
    listed: bool = False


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
    manifest = manifest_in(truth) if truth.is_dir() else None
    tabular = suffix(truth.name) in (".csv", ".jsonl") and all(map(Path.is_dir, outputs))
    if manifest or tabular or is_manifest(truth):
        found = _listed_truth(manifest or truth, truth_encoding or encoding, name_fields)
    else:
        found = _truth_files(truth, outputs, truth_encoding or encoding, name_fields)
    samples, names, remarks = found.samples, found.names, found.remarks
    if manifest:
        used = set(found.files)
        marked = filter(is_marked_truth, list_files(truth, without=outputs).documents)
        unlisted = [name for name in marked if truth / name not in used]
        remarks += counted(unlisted, "file", f"not in {manifest.name}, left out")
    labels = engine_labels(outputs)
    outcomes = []
    for label, output in zip(labels, outputs, strict=True):
        if output.is_dir():
            paths, notes = _pair_folder(found, output, label)
            remarks += notes
        elif found.several:
            kind = "a folder" if truth.is_dir() else "a manifest"
            raise EvalkitError(
                f"{truth} is {kind} but {output} is a file: name a folder of output, "
                "or one file of truth"
            )
        else:
            paths = {truth.name: output}
        missing = []
        for sample, name in zip(samples, names.parts, strict=True):
            if file := paths.get(name):
                given = read_original(file, encoding)
                outcomes.append(
                    Outcome(sample.id, label, "truncated" if given.truncated else "ok", given)
                )
            else:
                outcomes.append(Outcome(sample.id, label, "missing", message="no output file"))
                missing.append(sample.id)
        remarks += counted(missing, "sample", f"missing from {label}, scored as empty")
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
            remarks = counted(aside, "file", "set aside as OCR output rather than truth")
    names = Names(folder, files)
    names.require_distinct()
    truths = {name: read_truth(folder / name, encoding) for name in files}
    samples = [Sample(n, text, None, n, truth_file=file) for n, (text, file) in truths.items()]
    samples, notes = describe(samples, files, name_fields)
    return _Truth(
        samples, names, remarks + notes, [folder / name for name in files], truth.is_dir()
    )


def _listed_truth(manifest: Path, encoding: str, name_fields: str | None) -> _Truth:
    samples, files, rows, absent = [], [], [], []
    entries = pair_listed(read_manifest(manifest, encoding), manifest.parent)
    for entry in entries:
        text, file = read_truth(entry.truth, encoding) if entry.truth else (entry.text, None)
        if text is None or entry.row is None:
            absent.append(entry.name)
            continue
        # A cell holds no final line break, which ISRI's rules count in the output's file.
        text = text if entry.truth else f"{text}\n"
        samples.append(
            Sample(entry.id, text, None, entry.source, entry.unit or "page", truth_file=file)
        )
        files.append(entry.name)
        rows.append(entry.row)
    if not samples or len(set(files)) < len(files):
        raise EvalkitError(f"{manifest} should list each image once, with its 'truth' or 'text'")
    samples, notes = describe(samples, files, name_fields, rows, extra_columns(rows))
    remarks = counted(absent, "image", "without truth, left out")
    paths = [entry.truth for entry in entries if entry.truth]
    return _Truth(
        samples, Names(manifest.parent, files), remarks + notes, paths, several=True, listed=True
    )


def _pair_folder(truth: _Truth, output: Path, label: str) -> tuple[dict[str, Path], list[str]]:
    everything = list_files(output, without=[truth.names.folder]).documents
    # Output is often written beside the truth, which must not be taken for it.
    home, own = str(output.resolve()), _real_paths(truth.files)
    files = [name for name in everything if os.path.normpath(f"{home}/{name}") not in own]
    remarks = [] if files else [f"{label} holds only the truth, which is scored against itself."]
    files = [name for name in files if not is_marked_truth(name)] or files or everything
    pairs = (pair_below if truth.listed else pair)(truth.names, Names(output, files))
    if not pairs:
        found = f"it holds {', '.join(files[:3])}" if files else f"it has no {' '.join(SUFFIXES)}"
        raise EvalkitError(
            f"no file in {output} pairs with the truth: looked for the relative name of "
            f"{next(iter(truth.names.parts))}, with any suffix, but {found}. Give each output "
            "the name and subfolder of its truth"
        )
    spare = sorted(set(files) - set(pairs.values()))
    if truth.several:
        remarks += counted(spare, "file", f"in {label} without truth, left out")
    return {name: output / file for name, file in pairs.items()}, remarks


def _real_paths(files: Sequence[Path]) -> set[str]:
    """Each folder is resolved once: resolving each file would cost more than reading it."""
    split = [os.path.split(file) for file in files]
    real = {folder: os.path.realpath(folder) for folder in {folder for folder, _ in split}}
    return {f"{real[folder]}{os.sep}{name}" for folder, name in split}


def outputs_in_table(table: Any, engines: Sequence[str]) -> StoredOutput:
    """A DataFrame with the truth in a column `text`, and each engine's output in a column."""
    from evalkit.corpus.memory import table_rows

    if not hasattr(table, "columns"):
        raise EvalkitError(
            f"the truth cannot be a {type(table).__name__}: give a path or a DataFrame"
        )
    columns = list(map(str, table.columns))
    truth = "truth" if "text" not in columns and "truth" in columns else "text"
    for name in (truth, *engines):
        if name not in columns:
            raise unknown("column", name, columns)
    samples, untranscribed = [], []
    outcomes: list[Outcome] = []
    for number, row in enumerate(table_rows(table)):
        name = str(row.pop("sample", number))
        texts = {column: row.pop(column, None) for column in (truth, *engines)}
        if wrong := [c for c, text in texts.items() if not isinstance(text, str | None)]:
            raise EvalkitError(
                f"row {name}: '{wrong[0]}' is not text: read the table with dtype=str"
            )
        if texts[truth] is None:
            untranscribed.append(name)
            continue
        source = str(row.pop("source", name))
        metadata = {k: float(v) if type(v) in (int, float) else str(v) for k, v in row.items()}
        samples.append(Sample(name, texts[truth], None, source, metadata=metadata))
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
