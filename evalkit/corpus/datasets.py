"""Real samples as they are found: a folder, one image or a manifest."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.corpus.files import PAGED_SUFFIXES, list_images, require, suffix
from evalkit.corpus.folders import PairedImages, pair_images, pair_listed
from evalkit.corpus.manifests import (
    MANIFEST_SUFFIXES,
    Entry,
    extra_columns,
    manifest_in,
    read_manifest,
)
from evalkit.corpus.metadata import describe
from evalkit.corpus.pairing import untagged
from evalkit.corpus.units import recognise_units
from evalkit.corpus.zones import find_zones
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.documents import read_truth
from evalkit.formats.images import read_headers
from evalkit.records import UNITS, ImageFile, Sample, Unit
from evalkit.support.wording import counted

_PLURALS = {"char": "single characters", "word": "single words", "line": "single lines"}


@dataclass(frozen=True)
class Dataset:
    samples: list[Sample]
    remarks: list[str]
    """Plain sentences for the terminal and the report."""
    images_without_truth: list[str] = field(default_factory=list)
    truth_without_image: list[str] = field(default_factory=list)


def find_samples(
    source: Path,
    *,
    truth: Path | None = None,
    unit: Unit | None = None,
    zones: bool = False,
    dpi: float | None = None,
    encoding: str = "utf-8",
    name_fields: str | None = None,
    without_truth: bool = False,
) -> Dataset:
    """Pair images with their truth and read it. Those without are kept if `without_truth`."""
    if unit and unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    if dpi is not None and not 0 < dpi < float("inf"):
        raise EvalkitError(f"dpi is {dpi}, and should be a number such as 300")
    source, truth = Path(source), Path(truth) if truth else None
    entries, orphans, remarks = _find(source, truth, encoding)
    untranscribed = [entry.name for entry in entries if not _has_truth(entry)]
    if not without_truth:
        if len(untranscribed) == len(entries):
            raise _no_pairs(source, truth, entries, orphans)
        entries = [entry for entry in entries if _has_truth(entry)]
    fate = "read but not scored" if without_truth else "left out"
    remarks += counted(untranscribed, "image", f"without truth, {fate}")
    remarks += counted(orphans, "truth file", "without an image, left out")

    truths = [read_truth(e.truth, encoding) if e.truth else (e.text, None) for e in entries]
    texts = [text for text, _ in truths]
    units = _units(entries, texts, unit or ("page" if zones else None), remarks)
    boxes = [find_zones(e.image, e.truth, encoding) if zones else () for e in entries]
    if zones:
        whole = [entry.name for entry, found in zip(entries, boxes, strict=True) if not found]
        if len(whole) == len(entries):
            raise EvalkitError(
                f"--zones found no zones for {source}: it needs a .uzn file beside each image, "
                "or PAGE or ALTO truth whose regions have coordinates"
            )
        remarks += counted(whole, "image", "without zones, read whole")
    here = str(Path.cwd())
    samples = [
        Sample(
            entry.id or entry.name,
            text,
            ImageFile(os.path.join(here, entry.image), dpi or entry.dpi, found, entry.page),  # noqa: PTH118
            entry.source or entry.name,
            each_unit,
            truth_file=original,
        )
        for entry, (text, original), each_unit, found in zip(
            entries, truths, units, boxes, strict=True
        )
    ]
    rows = [entry.row for entry in entries if entry.row]
    names = [entry.name for entry in entries]
    samples, notes = describe(samples, names, name_fields, rows, extra_columns(rows))
    return Dataset(samples, remarks + notes + _multipage(samples), untranscribed, orphans)


def _find(source: Path, truth: Path | None, encoding: str) -> PairedImages:
    require(source)
    if truth:
        require(truth)
    if source.is_file() and suffix(source.name) in MANIFEST_SUFFIXES:
        return _listed(source, truth, encoding)
    if truth or not source.is_dir() or not (manifest := manifest_in(source)):
        return pair_images(source, truth)
    paired = _listed(manifest, truth, encoding)
    listed = {entry.name for entry in paired.entries}
    others = [name for name in list_images(source) if name not in listed]
    paired.remarks.extend(counted(others, "image", f"not in {manifest.name}, left out"))
    return paired


def _listed(manifest: Path, truth: Path | None, encoding: str) -> PairedImages:
    entries = read_manifest(manifest, encoding)
    absent = [entry for entry in entries if not entry.image.is_file()]
    if len(absent) == len(entries):
        raise EvalkitError(
            f"none of the images in {manifest} exists, such as {absent[0].image}: "
            "its paths should be relative to its own folder"
        )
    names = [entry.name for entry in absent]
    remarks = counted(names, "image", "in the manifest but not on disk")
    return PairedImages(pair_listed(entries, manifest.parent, truth), [], remarks)


def _has_truth(entry: Entry) -> bool:
    return entry.truth is not None or entry.text is not None


def _no_pairs(
    source: Path, truth: Path | None, entries: list[Entry], orphans: list[str]
) -> EvalkitError:
    if entries[0].row is not None and not truth:
        return EvalkitError(
            f"no image in {source} has truth: looked for a column 'text', "
            "for the files in a column 'truth' or, without either, for .gt.txt beside the images"
        )
    folder, _, image = entries[0].name.rpartition("/")
    stem = untagged(image)
    namesakes = (name.rpartition("/") for name in orphans)
    homes = {home for home, _, name in namesakes if name.partition(".")[0] == stem.split(".")[0]}
    advice = "Name the folder that holds their truth, under the same names, with --truth"
    if homes - {folder}:
        advice = (
            f"Name the images' own folder, {source / folder}, and give --truth one of these "
            f"in {truth or source}: {', '.join(sorted(home or '.' for home in homes)[:8])}"
        )
    elif orphans:
        advice = f"Found {', '.join(orphans[:3])}, which match no image. {advice}"
    return EvalkitError(
        f"no image in {source} has truth: for {entries[0].name}, looked "
        f"{f'in {truth}' if truth else 'beside it'} for {stem}.gt.txt, {stem}.txt, {stem}.xml "
        f"and the other formats. {advice}"
    )


def _units(
    entries: list[Entry], texts: list[str | None], unit: Unit | None, remarks: list[str]
) -> list[Unit]:
    units: list[Unit] = [unit or entry.unit or "page" for entry in entries]
    unsaid = [] if unit else [n for n, entry in enumerate(entries) if not entry.unit]
    found = recognise_units([entries[n].image for n in unsaid], [texts[n] for n in unsaid])
    for n, each in zip(unsaid, found, strict=True):
        units[n] = each
    remarks += [
        f"{count:,} of {len(entries):,} images were recognised as {_PLURALS[each]}, so engines "
        f"read them in their {each} mode; --unit overrides this."
        for each, count in Counter(found).items()
        if each != "page"
    ]
    return units


def _multipage(samples: list[Sample]) -> list[str]:
    names = []
    for sample in samples:
        path = (
            sample.image.path
            if isinstance(sample.image, ImageFile) and not sample.image.page
            else ""
        )
        if sample.unit == "page" and suffix(path) in PAGED_SUFFIXES:
            with suppress(EvalkitError):  # The sample fails when it is rendered.
                if (pages := len(read_headers(path))) > 1:
                    names.append(f"{sample.id} ({pages} pages)")
    return counted(names, "TIFF", "of several pages, each read in full as one sample")
