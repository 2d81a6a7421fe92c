"""Draw a sample of a collection, as a worklist of pages to transcribe."""

from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evalkit.analysis import census_draw as drawing
from evalkit.analysis.census_draw import FEWEST_IN_STRATUM, Variation
from evalkit.errors import EvalkitError, unknown
from evalkit.jobs.census_strata import Page, list_pages, stratify
from evalkit.jobs.paths import as_run, refuse_existing, write_new_csv
from evalkit.study.census import COLUMNS
from evalkit.study.decisions import inner_fraction

if TYPE_CHECKING:
    from evalkit.results.run import Run

METHODS = ("flat", "sequential", "stratified")
PRECISION, SPREAD = 0.005, 0.03
_WORST = 3
"""Without a pilot, the worst page is taken to lie this many standard deviations out."""
_FEWEST_PAGES = 10
_SUFFIX_OR_ESCAPE = re.compile(r"\.[^./]*$|^[./]*/|(?<=/)\.\./")


class Allocation(NamedTuple):
    stratum: str
    size: int
    drawn: int


@dataclass(frozen=True)
class Census:
    sampling: str
    size: int
    """The number of pages in the collection."""
    pages: list[str]
    """Those drawn, in the worklist's order."""
    strata: list[Allocation]
    precision: float
    """The half-width that the interval of character accuracy is expected to have."""
    basis: str
    """What that expectation rests on."""
    worklist: Path | None
    truth: Path | None
    remarks: list[str]


def census(
    source: str | Path,
    *,
    out: str | Path | None = "worklist.csv",
    pages: int | None = None,
    precision: float | str | None = None,
    pilot: Run | str | Path | None = None,
    spread: float | str | None = None,
    method: str | None = None,
    by: str | None = None,
    strata: int = 5,
    name_fields: str | None = None,
    truth: str | Path | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
) -> Census:
    """Draw `pages` of a folder or manifest, or as many as a `precision` of accuracy needs.

    `by` makes strata: of `folder`, of metadata, or of `quality` or another image measure. The
    worklist names a file in the folder `truth` for each page. With `out=None` nothing is written.
    """
    method = method or ("stratified" if by else "flat")
    _check(method, by, pages, precision, pilot, spread)
    wanted = inner_fraction(PRECISION if precision is None else precision, "precision")
    worklist = Path(out) if out else None
    if worklist and worklist.suffix.lower() != ".csv":
        raise EvalkitError(f"{worklist}: end the worklist's name in .csv")
    refuse_existing(worklist)
    listed, remarks = list_pages(Path(source), name_fields)
    if method == "stratified":
        names, numbers = stratify(listed, by or "folder", strata, workers, progress)
    else:
        names, numbers = ["all"], np.zeros(len(listed), np.intp)
    sizes = np.bincount(numbers)
    variation, basis = _variation(pilot, spread, set(names))
    fewest = int(np.minimum(sizes, FEWEST_IN_STRATUM).sum())
    if pages is None:
        pages = max(variation.pages_needed(wanted, len(listed)), fewest, _FEWEST_PAGES)
    elif pages < fewest and len(sizes) == 1:
        raise EvalkitError("an interval needs two pages or more: raise --pages")
    elif pages < fewest:
        raise EvalkitError(
            f"an interval needs two pages from each stratum, which is {fewest:,} pages: draw that "
            "many, make fewer strata, or use --method sequential"
        )
    if pages >= len(listed):
        pages = len(listed)
        remarks.append("The sample is the whole collection.")
    rng, counts = np.random.default_rng(seed), drawing.allocate(sizes, pages)
    if method == "sequential":
        drawn = drawing.draw_sequential(len(listed), pages, rng)
    else:
        drawn = drawing.draw_stratified(numbers, counts, rng)
    shares = list(map(Allocation, names, sizes.tolist(), counts.tolist()))
    chosen = [listed[number] for number in drawn]
    home = (Path(truth) if truth else worklist.parent / "truth") if worklist else None
    if worklist and home:
        designs = [(*shares[number], len(listed), method) for number in numbers[drawn]]
        _write(worklist, home, chosen, designs, Counter(map(_stem, listed)))
    expected = variation.precision(pages, len(listed))
    ids = [page.id for page in chosen]
    return Census(method, len(listed), ids, shares, expected, basis, worklist, home, remarks)


def _check(
    method: str, by: str | None, pages: int | None, precision: object, pilot: object, spread: object
) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if by and method != "stratified":
        raise EvalkitError(f"--by makes strata, which a {method} sample does not have")
    if pages is not None and precision is not None:
        raise EvalkitError("give either --pages or --precision")
    if pilot is not None and spread is not None:
        raise EvalkitError("give either --pilot or --spread")


def _variation(
    pilot: Run | str | Path | None, spread: float | str | None, strata: set[str]
) -> tuple[Variation, str]:
    if pilot is None:
        assumed = inner_fraction(SPREAD if spread is None else spread, "spread")
        basis = f"assuming that page error has a standard deviation of {100 * assumed:g} points"
        return Variation(assumed, _WORST * assumed), basis
    from evalkit.results.census import best_engine, design, pages_of

    run = as_run(pilot)
    engine, drawn = best_engine(run), design(run)
    pages = pages_of(run, engine)
    errors, sizes = pages.counts("character_errors"), pages.counts("characters")
    if (sizes > 0).sum() < 5 or not errors.any():
        raise EvalkitError("a pilot needs five or more pages with truth, and some errors on them")
    own = pages.sampling.strata if drawn and drawn.strata.keys() == strata else None
    groups = np.zeros(len(sizes), np.intp) if own is None else own
    found = drawing.variation(errors, sizes, groups, pages.sampling.weights)
    return found, f"going by {engine} on the pilot's {len(sizes):,} pages"


def _stem(page: Page) -> str:
    # A manifest's names may lead out of its folder, and truth must not follow them.
    return _SUFFIX_OR_ESCAPE.sub("", page.id)


def _write(
    worklist: Path, home: Path, pages: list[Page], designs: list[Any], stems: Counter[str]
) -> None:
    def relative(path: str | Path) -> str:
        whole = Path(path).parent.resolve() / Path(path).name
        return Path(os.path.relpath(whole, worklist.parent.resolve())).as_posix()

    def truth(page: Page) -> Path:
        stem = _stem(page)
        stem += Path(page.id).suffix if stems[stem] > 1 else ""
        tagged = home / f"{stem}.gt.txt"
        return page.truth or (tagged if tagged.exists() else home / f"{stem}.txt")

    fields = list(dict.fromkeys(n for page in pages for n in page.fields if n not in COLUMNS))
    rows = [
        (relative(p.image), relative(truth(p)), p.id, *design, *map(p.fields.get, fields))
        for p, design in zip(pages, designs, strict=True)
    ]
    write_new_csv(worklist, ("image", "truth", "sample", *COLUMNS, *fields), rows)
