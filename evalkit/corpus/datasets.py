"""Real samples as they are found: a folder, one image or PDF, or a manifest."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.corpus.blanks import with_blanks_outlined
from evalkit.corpus.drafts import is_draft, on_drafts
from evalkit.corpus.files import IMAGE_SUFFIXES, PAGED_SUFFIXES, list_images, require, suffix
from evalkit.corpus.folders import (
    PairedImages,
    file_name,
    gives_truth,
    pair_entries,
    pair_images,
)
from evalkit.corpus.labelled import pair_labels
from evalkit.corpus.lists import LIST_FORMATS, MANIFEST_SUFFIXES
from evalkit.corpus.manifests import (
    Entry,
    extra_columns,
    is_manifest,
    manifest_in,
    read_manifest,
)
from evalkit.corpus.metadata import DOCUMENT, describe
from evalkit.corpus.paged import PageChoice, parse_pages
from evalkit.corpus.pairing import untagged
from evalkit.corpus.transcripts import Part, Transcripts
from evalkit.corpus.units import recognise_units
from evalkit.corpus.zones import zones_of
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.images import read_headers
from evalkit.formats.table import FORMATS
from evalkit.formats.tabular import Row
from evalkit.records import UNITS, Box, ImageFile, Sample, Unit
from evalkit.support import shell
from evalkit.support.wording import counted

_PLURALS = {"char": "single characters", "word": "single words", "line": "single lines"}


@dataclass(frozen=True)
class Dataset:
    samples: list[Sample]
    remarks: list[str]
    """Plain sentences for the terminal and the report."""
    images_without_truth: list[str] = field(default_factory=list)
    truth_without_image: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Those of the remarks that name a document which gave no sample."""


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
    pages: PageChoice | None = None,
    truth_format: str | None = None,
    level: str | None = None,
    index: int | None = None,
) -> Dataset:
    """Pair images with their truth and read it. Those without are kept if `without_truth`."""
    if unit and unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    if dpi is not None and not 0 < dpi < float("inf"):
        raise EvalkitError(f"dpi is {dpi}, and should be a number such as 300")
    source, truth = Path(source), Path(truth) if truth else None
    chosen = None if pages is None else parse_pages(pages)
    if truth_format and truth_format not in (known := [*FORMATS, *LIST_FORMATS]):
        raise unknown("format", truth_format, known)
    given = {
        "format": truth_format if truth_format in FORMATS else None,
        "level": level,
        "index": index,
    }
    options = {key: value for key, value in given.items() if value is not None}
    paired, listed_truth = _find(source, truth, encoding, truth_format)
    if dpi:
        paired.entries[:] = (entry._replace(dpi=dpi) for entry in paired.entries)
    found = Transcripts(paired, chosen, encoding, options, listed_truth)
    orphans = paired.truth_without_image
    drafts = on_drafts([p.entry.sample_id for p in found.parts if is_draft(p.text)])
    parts = [p._replace(text=None, original=None) if is_draft(p.text) else p for p in found.parts]
    untranscribed = [part.entry.sample_id for part in parts if part.text is None]
    if not without_truth:
        parts = [part for part in parts if part.text is not None]
    if not parts and (found.remarks or drafts or not found.parts):
        causes = " ".join(found.remarks + drafts) or f"--pages {chosen} picks none of its rows."
        advice = f"\n{_without_truth(source)}" if found.parts else ""
        raise EvalkitError(f"nothing in {source} can be scored. {causes}{advice}")
    if not parts:
        raise _no_pairs(source, truth, paired.entries, orphans)
    fate = "read but not scored" if without_truth else "left out"
    remarks = paired.remarks + found.remarks + drafts
    if any(part.text is not None for part in parts):
        remarks += counted(untranscribed, "image", f"without truth, {fate}")
    remarks += counted(orphans, "truth file", "without an image, left out")
    if chosen:
        single = [part.entry.name for part in parts if not part.document]
        remarks += counted(single, "image", "of one page, to which --pages does not apply")

    units = _units(parts, unit or ("page" if zones else None), remarks)
    boxes = [zones_of(part, encoding, options) if zones else () for part in parts]
    if zones:
        whole = [p.entry.sample_id for p, own in zip(parts, boxes, strict=True) if not own]
        if len(whole) == len(parts):
            raise EvalkitError(
                f"--zones found no zones for {source}: it needs a .uzn file beside each image, "
                "or PAGE or ALTO truth whose regions have coordinates"
            )
        remarks += counted(whole, "image", "without zones, read whole")
    here = str(Path.cwd())

    def image(entry: Entry, zones: tuple[Box, ...] = (), more: Sequence[Entry] = ()) -> ImageFile:
        path = os.path.join(here, entry.image)  # noqa: PTH118
        return ImageFile(path, entry.dpi, zones, entry.page, following=tuple(map(image, more)))

    samples = [
        Sample(
            part.entry.sample_id,
            part.text,
            image(part.entry, own, part.following),
            part.entry.source or part.entry.name,
            each_unit,
            metadata={DOCUMENT: part.document} if part.document else {},
            truth_file=part.original,
        )
        for part, each_unit, own in zip(parts, units, boxes, strict=True)
    ]
    rows = [part.entry.row or Row({}) for part in parts] if any(p.entry.row for p in parts) else []
    names = [file_name(part.entry) for part in parts]
    samples = with_blanks_outlined(samples)
    samples, notes = describe(samples, names, name_fields, rows, extra_columns(rows))
    remarks += notes + _multipage(samples)
    return Dataset(samples, remarks, untranscribed, orphans, found.left_out)


def _find(
    source: Path, truth: Path | None, encoding: str, format: str | None
) -> tuple[PairedImages, bool]:
    """The pairs, and whether rows name their own truth."""
    require(source)
    if truth:
        require(truth)
    if is_list(source, encoding, format):
        return _listed(source, truth, encoding, format)
    if truth and is_manifest(truth, encoding, format):
        return pair_labels(source, read_manifest(truth, encoding, format, images=False)), True
    if truth or not source.is_dir() or not (manifest := manifest_in(source)):
        return pair_images(source, truth, encoding, format), False
    if format == "text" and suffix(manifest.name) == ".txt":
        return pair_images(source, truth, encoding, format), False
    paired, listed_truth = _listed(manifest, truth, encoding, format)
    listed = {os.path.abspath(entry.image) for entry in paired.entries}  # noqa: PTH100
    others = [n for n in list_images(source) if os.path.abspath(source / n) not in listed]  # noqa: PTH100
    paired.remarks.extend(counted(others, "image", f"not in {manifest.name}, left out"))
    return paired, listed_truth


def is_list(source: Path, encoding: str = "utf-8", format: str | None = None) -> bool:
    """Whether a source is to be read as a manifest, or as another list of images."""
    kind = suffix(source.name)
    if not source.is_file() or kind in IMAGE_SUFFIXES:
        return False
    return kind in MANIFEST_SUFFIXES or format in LIST_FORMATS or is_manifest(source, encoding)


def _listed(
    manifest: Path, truth: Path | None, encoding: str, format: str | None
) -> tuple[PairedImages, bool]:
    entries = read_manifest(manifest, encoding, format)
    absent = [entry for entry in entries if not entry.image.is_file()]
    if len(absent) == len(entries):
        raise EvalkitError(
            f"none of the images in {manifest} exists, such as {absent[0].image}: make its paths "
            f"relative to its own folder, or name the images' folder and add "
            f"--truth {shell.quote(manifest)}"
        )
    if truth and not truth.is_dir():
        raise EvalkitError(
            f"{manifest} lists images, so --truth should be a folder: leave it out, or name the "
            f"images' folder with --truth {shell.quote(truth)}"
        )
    home = manifest if manifest.is_dir() else manifest.parent
    paired = pair_entries(entries, home, truth, encoding, format)
    names = [entry.name for entry in absent]
    paired.remarks.extend(counted(names, "image", "in the manifest but not on disk"))
    return paired, not truth and any(map(gives_truth, entries))


def _without_truth(source: Path) -> str:
    return (
        f"If you have no truth, compare engines by their agreement: evalkit run "
        f"{shell.quote(source)} --without-truth --engine rapidocr --engine tesseract "
        "--engine ocrad"
    )


def _no_pairs(
    source: Path, truth: Path | None, entries: list[Entry], orphans: list[str]
) -> EvalkitError:
    if entries[0].row is not None and not truth:
        return EvalkitError(
            f"no image in {source} has truth: looked for a column 'text', "
            "for the files in a column 'truth' or, without either, for .gt.txt beside the images."
            f"\n{_without_truth(source)}"
        )
    folder, _, image = entries[0].name.rpartition("/")
    stem = untagged(image)
    namesakes = (name.rpartition("/") for name in orphans)
    homes = {home for home, _, name in namesakes if name.partition(".")[0] == stem.split(".")[0]}
    advice = "Name the folder that holds their truth, under the same names, with --truth"
    if others := sorted(homes - {folder}):
        advice = (
            f"Name the images' own folder, {source / folder}, and give --truth one of these "
            f"in {truth or source}: {', '.join(sorted(home or '.' for home in homes)[:8])}"
            f", as in: {shell.join([source / folder, '--truth', (truth or source) / others[0]])}"
        )
    elif orphans:
        advice += ", or a list of labels, with --truth-format kaldi if its rows are ids and texts"
        advice = f"Found {', '.join(orphans[:3])}, which match no image. {advice}"
    if not others:
        advice += f".\n{_without_truth(source)}"
    return EvalkitError(
        f"no image in {source} has truth: for {entries[0].name}, looked "
        f"{f'in {truth}' if truth else 'beside it'} for {stem}.gt.txt, {stem}.txt, {stem}.xml "
        f"and the other formats. {advice}"
    )


def _units(parts: list[Part], unit: Unit | None, remarks: list[str]) -> list[Unit]:
    entries = [part.entry for part in parts]
    units: list[Unit] = [unit or entry.unit or "page" for entry in entries]
    unsaid = [] if unit else [n for n, p in enumerate(parts) if not (p.entry.unit or p.document)]
    found = recognise_units([entries[n].image for n in unsaid], [parts[n].text for n in unsaid])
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
    return counted(names, "file", "of several pages, each read in full as one sample")
