"""Draw a sample of a collection, as a worklist of pages to transcribe."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evalkit.analyses.census import stats as drawing
from evalkit.analyses.census.stats import FEWEST_IN_STRATUM, Variation
from evalkit.analyses.census.strata import ListedPage, check_strata, list_pages, stratify
from evalkit.analyses.census.worklist import Earlier, add_rows, make_rows, read_earlier
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.tabular import save_csv
from evalkit.jobs.paths import Stored, as_run
from evalkit.quality.names import STYLE
from evalkit.study.decisions import inner_fraction
from evalkit.support.output import claim_files
from evalkit.support.wording import NO_VALUE

if TYPE_CHECKING:
    from evalkit.quality.styles import Style

METHODS = ("flat", "sequential", "stratified")
PRECISION, SPREAD = 0.005, 0.03
_WORST = 3
"""Without a pilot, the worst page is taken to lie this many standard deviations out."""
_FEWEST_PAGES = 10
_RARE_SHARE, _RARE = 0.01, "rare styles"
"""Rarer styles share a stratum, or a varied collection would have to be drawn whole."""
_STYLES_TITLE = "Styles of the collection"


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
    kept: int = 0
    """How many of the pages the worklist had before it was extended."""
    styles: Path | None = None
    """The page that shows a few lines of each style."""


def census(
    source: str | Path,
    *,
    out: str | Path | None = "worklist.csv",
    pages: int | None = None,
    precision: float | str | None = None,
    pilot: Stored | None = None,
    spread: float | str | None = None,
    method: str | None = None,
    by: str | None = None,
    strata: int = 5,
    name_fields: str | None = None,
    truth: str | Path | None = None,
    seed: int = 0,
    extend: bool = False,
    dry_run: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Census:
    """Draw `pages` of a folder or manifest, or as many as a `precision` of accuracy needs.

    `by` makes strata: of `folder`, of metadata, of `style`, or of `quality` or another image
    measure. The worklist names a file in the folder `truth` for each page. `extend` adds to the
    worklist `out` until it is that large. With `dry_run` or `out=None` nothing is written.
    """
    method = method or ("stratified" if by else "flat")
    _check(method, by, pages, precision, pilot, spread)
    wanted = inner_fraction(PRECISION if precision is None else precision, "precision")
    worklist = Path(out) if out else None
    _check_worklist(worklist if extend or not dry_run else None, extend)
    listed, remarks = list_pages(Path(source), name_fields)
    styles, shown = None, None
    wanted_fields, known = check_strata(listed, by, strata) if by else ([], set())
    if STYLE in wanted_fields and STYLE not in known:
        shown = worklist.with_suffix(".styles.html") if worklist and not dry_run else None
        claim_files(shown, mark=f"<title>{_STYLES_TITLE}<".encode())
        listed, styles = _with_styles(listed, workers, progress)
    if method == "stratified":
        names, numbers = stratify(listed, by or "folder", strata, workers, progress)
    else:
        names, numbers = ["all"], np.zeros(len(listed), np.intp)
    sizes = np.bincount(numbers)
    earlier = Earlier([])
    if worklist and extend:
        earlier = read_earlier(worklist, listed, [names[number] for number in numbers], method)
        if earlier.removed:
            remarks.append(
                f"{earlier.removed:,} of the drawn rows had left {worklist}, and are no longer "
                "counted as drawn. If they were hard pages, the estimate will flatter."
            )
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
    kept, rng = len(earlier.pages), np.random.default_rng(seed)
    if pages <= kept:
        remarks.append(f"{worklist} has {kept:,} pages already, so none is added.")
    added = drawing.draw(
        numbers, pages, rng, sequential=method == "sequential", earlier=earlier.pages
    ).tolist()
    drawn = earlier.pages + added
    counts = np.bincount(numbers[drawn], minlength=len(sizes)).tolist()
    shares = list(map(Allocation, names, sizes.tolist(), counts))
    worklist, home = None if dry_run else worklist, None
    if worklist:
        home = Path(truth) if truth else earlier.truth or worklist.parent / "truth"
        designs = [(listed[n], (*shares[numbers[n]], len(listed), method)) for n in added]
        rows = make_rows(worklist, home, designs, listed)
        if not extend:
            header = list(dict.fromkeys(name for row in rows for name in row))
            save_csv(worklist, header, (map(row.get, header) for row in rows))
        elif rows:
            add_rows(worklist, rows, dict(zip(names, counts, strict=True)))
    if shown and styles is not None:
        _show_styles(shown, styles, listed)
    expected = variation.precision(len(drawn), len(listed))
    ids = [listed[number].id for number in drawn]
    return Census(
        method, len(listed), ids, shares, expected, basis, worklist, home, remarks, kept, shown
    )


def _with_styles(
    pages: list[ListedPage], workers: int | None, progress: bool
) -> tuple[list[ListedPage], list[Style]]:
    from evalkit.quality.styles import style_names
    from evalkit.running.styling import styles_of

    styles = styles_of([page.sample() for page in pages], workers, progress)
    pooled = [
        s._replace(name=_RARE) if len(s.pages) < _RARE_SHARE * len(pages) else s for s in styles
    ]
    return [
        page._replace(fields={**page.fields, STYLE: name or NO_VALUE})
        for page, name in zip(pages, style_names(pooled, len(pages)), strict=True)
    ], styles


def _show_styles(path: Path, styles: list[Style], pages: list[ListedPage]) -> None:
    from evalkit.analyses.styles.section import styles_section
    from evalkit.report.page import write_page

    write_page(path, _STYLES_TITLE, [styles_section(styles, [page.sample() for page in pages])])


def _check_worklist(worklist: Path | None, extend: bool) -> None:
    if worklist and worklist.suffix.lower() != ".csv":
        raise EvalkitError(f"{worklist}: end the worklist's name in .csv")
    if extend and not (worklist and worklist.is_file()):
        raise EvalkitError(f"there is no {worklist or 'worklist'} to extend: name it with --out")
    if not extend and worklist and worklist.exists():
        raise EvalkitError(
            f"{worklist} exists, and is never overwritten: add pages to it with --extend, or "
            "choose another --out"
        )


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
    pilot: Stored | None, spread: float | str | None, strata: set[str]
) -> tuple[Variation, str]:
    if pilot is None:
        assumed = inner_fraction(SPREAD if spread is None else spread, "spread")
        basis = f"assuming that page error has a standard deviation of {100 * assumed:g} points"
        return Variation(assumed, _WORST * assumed), basis
    from evalkit.analyses.census.views import best_engine, design, pages_of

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
