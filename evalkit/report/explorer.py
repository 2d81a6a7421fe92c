"""The data behind the sample explorer: each sample's picture and texts, and where they are kept."""

import json
import random
from concurrent.futures import Executor
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.records import ImageFile, Sample
from evalkit.report.exhibits import exhibits
from evalkit.report.explorer_index import Groupings, about, disagreement, index, terms
from evalkit.report.pictures import as_it_is, data_uri, joined
from evalkit.results.differences import marked
from evalkit.results.places import has_zones
from evalkit.results.run import Run
from evalkit.support.characters import names
from evalkit.support.output import write_whole

FOLDER = "index_files"
"""Beside the page, for the details that do not fit in it."""

PAGE_PICTURES = 60
LINE_PICTURES = 500
EMBEDDED_CHARACTERS = 5_000_000
_SAMPLES_A_FILE = 100
_PAGES_A_PICTURE = 3
_SAMPLE_OVERHEAD = 200


class ExplorerData:
    """Starts on the pictures at once, so that they are made while the analyses are."""

    def __init__(self, run: Run, threads: Executor, *, whole: bool = False) -> None:
        self._run, self._threads, self._whole = run, threads, whole
        self._differing: set[str] = set()
        self._messages = {
            (label, read.sample): read.message
            for label, reads in run.counted.items()
            for read in reads
            if read.message
        }
        offered = run.structure_counts
        self._structured = {
            (label, read.sample)
            for label, reads in run.counted.items()
            for read in reads
            if not read.counts.get("output_words") and any(map(read.counts.get, offered))
        }
        """The reads without words that have boxes, tables or the like."""
        samples, favoured = run.samples.values(), _favoured(run)
        with_images = {sample.id for sample in samples if sample.image}
        self._pictured = with_images if whole else with_images & favoured
        self._begun = {
            name: threads.submit(_picture, run.samples[name]) for name in with_images & favoured
        }
        size = sum(len(sample.truth or "") + _SAMPLE_OVERHEAD for sample in samples)
        all_fit = size * len(run.labels) <= EMBEDDED_CHARACTERS and self._pictured <= favoured
        self._embedded = set(run.samples) if all_fit else favoured
        self.remarks = []
        if self._pictured != with_images:
            self.remarks.append(
                f"To keep the report small, {len(self._pictured):,} of the {len(with_images):,} "
                f"{run.noun}s are pictured, the worst among them."
            )
        if len(self._embedded) < len(samples):
            self.remarks.append(f"Most texts are kept in the folder {FOLDER}/, beside this file.")

    def write(self, folder: Path, groupings: Groupings) -> dict[str, Any]:
        """Gives what the page embeds, and writes the rest to files that it loads when asked."""
        for stale in (folder / FOLDER).glob("[0-9]*.js"):
            stale.unlink()
        samples = list(self._run.samples.values())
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
        more = {
            "names": names("".join(sorted(self._differing))),
            "folder": FOLDER,
            "samples_a_file": _SAMPLES_A_FILE,
        }
        return {"index": index(self._run, groupings) | more, "details": embedded}

    def _detail(self, sample: Sample, picture: dict[str, Any]) -> dict[str, Any]:
        run, boxed = self._run, bool(picture.get("boxed"))
        return {
            **picture,
            "unit": sample.unit,
            "has_truth": sample.truth is not None,
            "unpictured": bool(sample.image) and sample.id not in self._pictured,
            "about": " · ".join(filter(None, [*about(run, sample), picture.get("about")])),
            "reads": [self._read(label, sample.id, boxed) for label in run.labels],
            "exhibits": exhibits(run, sample.id, whole=self._whole),
        }

    def _read(self, engine: str, sample: str, boxed: bool) -> dict[str, Any] | None:
        if (runs := marked(self._run, engine, sample, boxed)) is None:
            return None
        self._differing.update("".join([r[0] + r[1] for r in runs if not isinstance(r, str)]))
        key = engine, sample
        more = {"message": self._messages.get(key), "gave_structure": key in self._structured}
        return {"runs": runs} | {name: value for name, value in more.items() if value}


def _favoured(run: Run) -> set[str]:
    """By turns: the worst overall, each engine's worst, and any other, while room lasts."""
    rates = [
        {name: errors / (size or 1) for name, (errors, size) in terms(run, reads).items()}
        for reads in run.counted.values()
    ]
    rates += filter(None, [disagreement(run)])
    overall = {s: sum(each.get(s, 0) for each in rates) for s in run.samples}
    queues = [sorted(each, key=each.__getitem__, reverse=True) for each in (overall, *rates)]
    queues.append(random.Random(0).sample(list(run.samples), len(run.samples)))
    chosen: set[str] = set()
    room = 1.0
    for name in chain.from_iterable(zip_longest(*queues)):
        if name in run.samples and name not in chosen:
            room -= 1 / (PAGE_PICTURES if run.samples[name].unit == "page" else LINE_PICTURES)
            if room < -1e-9:
                break
            chosen.add(name)
    return chosen


def _picture(sample: Sample) -> dict[str, Any]:
    if (image := sample.image) is None:
        return {}
    try:
        if (
            isinstance(image, ImageFile)
            and not (image.zones or image.page or image.following or sample.defects)
            and (found := as_it_is(image.path))
        ):
            return {"image": found[0], "size": found[1], "boxed": True, "about": ""}
        every = render(sample)
        zones = has_zones(sample)
        parts = list(every if zones else every[:_PAGES_A_PICTURE])
    except (EvalkitError, OSError):
        # The file has moved since the run, or was its failure: the texts are still worth showing.
        return {}
    pixels, is_cut = joined(parts, zones=zones), len(parts) < len(every)
    # A box does not say which page of a multi-page file it is on.
    return {
        "image": data_uri(pixels, legible=True),
        "size": pixels.shape[1::-1],
        "boxed": zones or len(parts) == 1,
        "about": f"the first {len(parts)} of {len(every):,} pages" if is_cut else "",
    }
