"""The data behind the sample explorer: an index of all samples, and each one's detail."""

import json
import random
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from evalkit.corpus.render import render
from evalkit.engines.scrubbing import discreet
from evalkit.errors import EvalkitError
from evalkit.records import ImageFile, Sample
from evalkit.report.pictures import data_uri, joined
from evalkit.results.differences import differences
from evalkit.results.run import Run
from evalkit.support.output import write_whole

FOLDER = "index_files"
"""Beside the page, for the details that do not fit in it."""

PAGE_PICTURES = 60
LINE_PICTURES = 500
EMBEDDED_CHARACTERS = 5_000_000
_SAMPLES_A_FILE = 100
_MOST_LEVELS = 40
_PAGES_A_PICTURE = 3
_SAMPLE_OVERHEAD = 200

Groupings = Mapping[str, Mapping[str, Any]]
"""Each sample's group, by the name of the grouping."""


class ExplorerData:
    """Starts on the pictures at once, so that they are made while the analyses are."""

    def __init__(self, results: Run, threads: Executor, *, whole: bool = False) -> None:
        self._results, self._threads = results, threads
        self._messages = {
            (label, read.sample): read.message
            for label, reads in results.counted.items()
            for read in reads
            if read.message
        }
        samples, favoured = results.samples.values(), _favoured(results)
        with_images = {sample.id for sample in samples if sample.image}
        self._pictured = with_images if whole else with_images & favoured
        self._begun = {
            name: threads.submit(_picture, results.samples[name]) for name in with_images & favoured
        }
        size = sum(len(sample.truth or "") + _SAMPLE_OVERHEAD for sample in samples) * len(
            results.labels
        )
        all_fit = size <= EMBEDDED_CHARACTERS and self._pictured <= favoured
        self._embedded = set(results.samples) if all_fit else favoured
        self.remarks = []
        if self._pictured != with_images:
            self.remarks.append(
                f"{len(self._pictured):,} of the {len(with_images):,} samples are pictured, the "
                "worst among them; `evalkit report --whole` pictures all."
            )
        if len(self._embedded) < len(samples):
            self.remarks.append(f"Most samples are kept in the folder {FOLDER}/, beside this file.")

    def write(self, folder: Path, groupings: Groupings) -> dict[str, Any]:
        """Gives what the page embeds, and writes the rest to files that it loads when asked."""
        for stale in (folder / FOLDER).glob("[0-9]*.js"):
            stale.unlink()
        samples = list(self._results.samples.values())
        embedded: dict[int, Any] = {}
        for file, start in enumerate(range(0, len(samples), _SAMPLES_A_FILE)):
            batch = samples[start : start + _SAMPLES_A_FILE]
            pictures = {
                s.id: self._begun.get(s.id) or self._threads.submit(_picture, s)
                for s in batch
                if s.id in self._pictured
            }
            apart: dict[int, Any] = {}
            for number, sample in enumerate(batch, start):
                picture = pictures[sample.id].result() if sample.id in pictures else {}
                detail = self._detail(sample, picture)
                (embedded if sample.id in self._embedded else apart)[number] = detail
            if apart:
                data = json.dumps(apart, separators=(",", ":"))
                write_whole(folder / FOLDER / f"{file}.js", f"addDetails({data})")
        return {"index": _index(self._results, groupings), "details": embedded}

    def _detail(self, sample: Sample, picture: dict[str, Any]) -> dict[str, Any]:
        described = (f"{k} {_shown(v)}" for k, v in {**sample.metadata, **sample.defects}.items())
        boxed = bool(picture.get("boxed")) and sample.truth is not None
        return {
            **picture,
            "unit": sample.unit,
            "about": " · ".join(filter(None, [*described, picture.get("about")])),
            "reads": [self._read(label, sample.id, boxed) for label in self._results.labels],
        }

    def _read(self, engine: str, sample: str, boxed: bool) -> dict[str, Any] | None:
        if (runs := differences(self._results, engine, sample)) is None:
            return None
        boxes = []
        if boxed and any(isinstance(run, list) for run in runs):
            read = self._results.scored(engine, sample)
            boxes = [read.given_words[i].box for i in read.wrong_words()] if read else []
        message = self._messages.get((engine, sample), "")
        return {"runs": runs, "boxes": list(filter(None, boxes)), "message": message}


def _index(results: Run, groupings: Groupings) -> dict[str, Any]:
    numbers = {name: number for number, name in enumerate(results.samples)}
    statuses = sorted({read.status for reads in results.counted.values() for read in reads})
    characters: list[int | None] = [None] * len(numbers)
    status, errors = ([characters.copy() for _ in results.labels] for _ in range(2))
    for engine, reads in enumerate(results.counted.values()):
        for read in reads:
            number = numbers[read.sample]
            status[engine][number] = statuses.index(read.status)
            if read.counts:
                errors[engine][number] = int(read.counts["character_errors"])
                characters[number] = int(read.counts["characters"])
    return {
        "engines": results.labels,
        "ids": list(numbers),
        "characters": characters,
        "statuses": statuses,
        "status": status,
        "errors": errors,
        "disagreement": {numbers[name]: round(d, 4) for name, d in _disagreement(results).items()},
        "groups": list(_groups(results, groupings)),
        "folder": FOLDER,
        "samples_a_file": _SAMPLES_A_FILE,
    }


def _disagreement(results: Run) -> dict[str, float]:
    pages = results.untranscribed.items() if len(results.labels) > 1 else ()
    return {name: page.disagreement for name, page in pages if page.size}


def _groups(results: Run, groupings: Groupings) -> Iterator[dict[str, Any]]:
    columns = dict(groupings)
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


def _favoured(results: Run) -> set[str]:
    """By turns: the worst overall, each engine's worst, and any other, while room lasts."""
    rates = [
        {
            r.sample: r.counts["character_errors"] / max(1, r.counts["characters"])
            for r in reads
            if r.counts
        }
        for reads in results.counted.values()
    ]
    rates += filter(None, [_disagreement(results)])
    overall = {s: sum(each.get(s, 0) for each in rates) for s in results.samples}
    queues = [sorted(each, key=each.__getitem__, reverse=True) for each in (overall, *rates)]
    queues.append(random.Random(0).sample(list(results.samples), len(results.samples)))
    chosen: set[str] = set()
    room = 1.0
    for name in chain.from_iterable(zip_longest(*queues)):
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
        every = render(sample)
        zones = isinstance(sample.image, ImageFile) and bool(sample.image.zones)
        parts = list(every if zones else every[:_PAGES_A_PICTURE])
    except (EvalkitError, OSError):
        # The file has moved since the run, or was its failure: the texts are still worth showing.
        return {}
    pixels = joined(parts, zones=zones)
    # A box does not say which page of a multi-page file it is on.
    return {
        "image": data_uri(pixels),
        "size": pixels.shape[1::-1],
        "boxed": zones or len(parts) == 1,
        "about": f"the first {len(parts)} of {len(every):,} pages" * (len(parts) < len(every)),
    }


def _shown(value: Any) -> str:
    return (
        discreet(value)
        if isinstance(value, str)
        else f"{value:.6g}"
        if value % 1
        else f"{value:.0f}"
    )
