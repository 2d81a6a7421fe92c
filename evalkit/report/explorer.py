"""The data behind the sample explorer: an index of all samples, and each one's detail."""

import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.corpus.render import render
from evalkit.engines.identity import discreet
from evalkit.errors import EvalkitError
from evalkit.records import ImageFile, Sample
from evalkit.report.page import write_whole
from evalkit.report.pictures import data_uri, joined
from evalkit.results.results import Results
from evalkit.results.run import Scored

FOLDER = "index_files"
"""Beside the page, for the details that do not fit in it."""

PAGE_PICTURES = 60
LINE_PICTURES = 500
EMBEDDED_CHARACTERS = 5_000_000
_SAMPLES_A_FILE = 100
_MOST_LEVELS = 40


class ExplorerData(NamedTuple):
    embedded: dict[str, Any]
    remarks: list[str]


def explorer_data(results: Results, folder: Path, linked: Iterable[str]) -> ExplorerData:
    """What the page embeds. The rest is written to files that the page loads when asked.

    Pictures take time and room: they go to the worst samples and to those that charts link to.
    """
    samples = list(results.samples.values())
    numbers = {sample.id: number for number, sample in enumerate(samples)}
    index = _index(results, numbers)
    favoured = _favoured(results, linked)
    size = sum(len(sample.truth or "") + 200 for sample in samples) * len(results.labels)
    with_images = {sample.id for sample in samples if sample.image}
    pictured = with_images if results.whole else with_images & favoured
    embedded = set(numbers) if size <= EMBEDDED_CHARACTERS and pictured <= favoured else favoured
    remarks = []
    if pictured != with_images:
        remarks.append(
            f"{len(pictured):,} of the {len(with_images):,} samples are pictured, the worst among "
            "them; `evalkit report --whole` pictures all."
        )
    if len(embedded) < len(samples):
        remarks.append(f"Most samples are kept in the folder {FOLDER}/, beside this file.")

    for stale in (folder / FOLDER).glob("[0-9]*.js"):
        stale.unlink()
    details: dict[int, Any] = {}
    with ThreadPoolExecutor() as threads:
        for start in range(0, len(samples), _SAMPLES_A_FILE):
            batch = samples[start : start + _SAMPLES_A_FILE]
            pictures = {s.id: threads.submit(_picture, s) for s in batch if s.id in pictured}
            apart: dict[int, Any] = {}
            for sample in batch:
                picture = pictures[sample.id].result() if sample.id in pictures else {}
                detail = _detail(results, sample, picture)
                (details if sample.id in embedded else apart)[numbers[sample.id]] = detail
            if apart:
                data = json.dumps(apart, separators=(",", ":"))
                write_whole(
                    folder / FOLDER / f"{start // _SAMPLES_A_FILE}.js", f"addDetails({data})"
                )
    return ExplorerData({"index": index, "details": details}, remarks)


def _index(results: Results, numbers: dict[str, int]) -> dict[str, Any]:
    statuses = sorted({read.status for reads in results.counted.values() for read in reads})
    characters: list[int | None] = [None] * len(numbers)
    status, errors = ([characters.copy() for _ in results.labels] for _ in range(2))
    for engine, reads in enumerate(results.counted.values()):
        for read in reads:
            number = numbers[read.sample]
            status[engine][number] = statuses.index(read.status)
            if read.counts:
                errors[engine][number] = read.counts.character_errors
                characters[number] = read.counts.characters
    return {
        "engines": results.labels,
        "ids": list(numbers),
        "characters": characters,
        "statuses": statuses,
        "status": status,
        "errors": errors,
        "groups": list(_groups(results)),
        "folder": FOLDER,
        "samples_a_file": _SAMPLES_A_FILE,
    }


def _groups(results: Results) -> Iterator[dict[str, Any]]:
    columns = {"quality group": results.sample_groups()}
    for name in ("dataset", "series"):
        columns[name] = {
            s.id: getattr(s, name) for s in results.samples.values() if getattr(s, name)
        }
    for name, values in (columns | results.columns).items():
        levels = sorted(set(values.values()), key=lambda level: (isinstance(level, str), level))
        if 1 < len(levels) <= _MOST_LEVELS:
            places = {level: place for place, level in enumerate(levels)}
            members = [places.get(values.get(sample)) for sample in results.samples]
            yield {"name": name, "levels": list(map(_shown, levels)), "members": members}


def _favoured(results: Results, linked: Iterable[str]) -> set[str]:
    """By turns: the worst overall, each engine's worst, and those linked to, while room lasts."""
    rates = [
        {
            r.sample: r.counts.character_errors / max(1, r.counts.characters)
            for r in reads
            if r.counts
        }
        for reads in results.counted.values()
    ]
    overall = {s: sum(each.get(s, 0) for each in rates) for s in results.samples}
    queues = [sorted(each, key=each.__getitem__, reverse=True) for each in (overall, *rates)]
    chosen: set[str] = set()
    room = 1.0
    for name in chain.from_iterable(zip_longest(*queues, linked)):
        if name in results.samples and name not in chosen:
            room -= 1 / (PAGE_PICTURES if results.samples[name].unit == "page" else LINE_PICTURES)
            if room < -1e-9:
                break
            chosen.add(name)
    return chosen


def _picture(sample: Sample) -> dict[str, Any]:
    if sample.image is None:
        return {}
    try:
        parts = render(sample)
    except (EvalkitError, OSError):
        # The file has moved since the run, or was its failure: the texts are still worth showing.
        return {}
    zones = isinstance(sample.image, ImageFile) and bool(sample.image.zones)
    pixels = joined(parts, zones=zones)
    # A box does not say which page of a multi-page file it is on.
    return {
        "image": data_uri(pixels),
        "size": pixels.shape[1::-1],
        "boxed": zones or len(parts) == 1,
    }


def _detail(results: Results, sample: Sample, picture: dict[str, Any]) -> dict[str, Any]:
    boxed = bool(picture.get("boxed"))
    described = {**sample.metadata, **sample.defects}
    reads = (
        next(results.each_scored(label, [sample.id], words=boxed), None) for label in results.labels
    )
    return {
        **picture,
        "unit": sample.unit,
        "about": " · ".join(f"{name} {_shown(value)}" for name, value in described.items()),
        "reads": [read and _read(read, boxed) for read in reads],
    }


def _read(scored: Scored, boxed: bool) -> dict[str, Any]:
    sample, outcome, score = scored
    if sample.truth is None:
        return {"runs": [outcome.recognition.text], "message": discreet(outcome.message)}
    runs: Sequence[Any] = [t if t == o else (t, o) for t, o in score.differences()]
    words = outcome.recognition.words
    boxes = [words[i].box for i in score.wrong_words() if words[i].box] if boxed and words else []
    return {"runs": runs, "boxes": boxes, "message": discreet(outcome.message)}


def _shown(value: Any) -> str:
    return (
        discreet(value)
        if isinstance(value, str)
        else f"{value:.6g}"
        if value % 1
        else f"{value:.0f}"
    )
