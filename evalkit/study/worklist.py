"""The design of a census, as the columns of its worklist hold it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from evalkit.corpus.manifests import Entry, manifest_in, read_manifest
from evalkit.errors import EvalkitError
from evalkit.formats.tabular import column_name
from evalkit.records import Sample
from evalkit.store.notes import CensusDesign

if TYPE_CHECKING:
    from evalkit.study.datasets import Loaded
    from evalkit.study.study import Study

STRATUM = "stratum"
COLUMNS = (STRATUM, "stratum_size", "stratum_drawn", "collection_size", "sampling")
_WHOLE_NUMBER = re.compile(r"(\d{1,3}(?:[,.'\s]\d{3})+|\d{1,12})(?:[.,]00?)?")


def take_designs(study: Study, datasets: list[Loaded]) -> CensusDesign | None:
    """The design of the study's worklist, if it has one. Its samples lose the design's columns."""
    designs = []
    for plan, bases, remarks in datasets:
        if plan.images and plan.read:
            prefix = f"{plan.label}/" if len(datasets) > 1 else ""
            design, bases[:] = take_design(
                study.folder / plan.images, bases, study.encoding, prefix
            )
            if design and (plan.set or plan.sweep or plan.grid):
                remarks.append(f"{plan.label} is degraded, so it estimates no collection.")
            elif design:
                designs.append(design)
    if len(designs) > 1:
        raise EvalkitError("a study can estimate only one collection: run each worklist by itself")
    return designs[0] if designs else None


def take_design(
    source: Path, samples: Sequence[Sample], encoding: str, prefix: str = ""
) -> tuple[CensusDesign | None, list[Sample]]:
    """The design of the worklist that gave these samples, and the samples without its columns.

    It is read from every row, so that it knows of the pages that have no truth yet.
    """
    names = {name for sample in samples for name in sample.metadata}
    if not any(column_name(name) in COLUMNS[1:3] for name in names):
        return None, list(samples)
    path = (manifest_in(source) if source.is_dir() else None) or source
    design = read_design(path, read_manifest(path, encoding))
    design["pages"] = {prefix + page: stratum for page, stratum in design["pages"].items()}
    dropped = {name for name in names if column_name(name) in COLUMNS[1:]}
    return design, [
        replace(s, metadata={k: v for k, v in s.metadata.items() if k not in dropped})
        for s in samples
    ]


def read_design(path: Path, entries: list[Entry]) -> CensusDesign:
    strata: dict[str, tuple[int, int]] = {}
    collections, pages = set(), {}
    for entry in entries:
        assert entry.row is not None
        row = {column_name(name): normalize("NFC", cell) for name, cell in entry.row.items()}
        place = f"{path}, line {entry.row.line}"
        if empty := [name for name in COLUMNS if not row.get(name)]:
            raise EvalkitError(
                f"{place} has no '{empty[0]}', without which the collection cannot be estimated: "
                "restore it, or remove the row if the census did not draw it"
            )
        size, drawn, collection = (_whole_number(row, name, place) for name in COLUMNS[1:4])
        collections.add((collection, row["sampling"].lower()))
        if strata.setdefault(row[STRATUM], (size, drawn)) != (size, drawn) or len(collections) > 1:
            raise EvalkitError(
                f"{place} disagrees with the rows above on the design: restore its columns "
                f"{', '.join(COLUMNS)}. Two worklists cannot be joined"
            )
        pages[entry.id] = row[STRATUM]
    listed, ((collection, method),) = Counter(pages.values()), collections
    if sum(size for size, _ in strata.values()) > collection:
        raise EvalkitError(
            f"{path}: its strata are larger than the collection. Restore their names"
        )
    for name, (size, drawn) in strata.items():
        if not listed[name] <= drawn <= size:
            raise EvalkitError(
                f"{path} lists {listed[name]:,} pages of the stratum '{name}', where {drawn:,} of "
                f"{size:,} were drawn. Pages added by hand would bias the estimate: remove them"
            )
    return {"method": method, "size": collection, "strata": strata, "pages": pages}


def _whole_number(row: dict[str, str], name: str, place: str) -> int:
    if not (found := _WHOLE_NUMBER.fullmatch(row[name])):
        raise EvalkitError(f"{place}: '{name}' should be a whole number, not '{row[name]}'")
    return int(re.sub(r"\D", "", found[1]))
