"""The whole collection, estimated from a run on a census's worklist."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalkit.errors import EvalkitError
from evalkit.measures.criterion import Criterion
from evalkit.records import Estimate
from evalkit.results.run import Run, view
from evalkit.results.totals import ranking, shown_rates
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import as_columns, complement, number_sources
from evalkit.stats.sampling import Sampling
from evalkit.support.wording import first_few


class Stratum(NamedTuple):
    size: int
    drawn: int
    transcribed: int


class Design(NamedTuple):
    method: str
    size: int
    strata: dict[str, Stratum]
    pages: dict[str, str]
    """The stratum of each page that has truth and that every engine read."""

    @property
    def covered(self) -> int:
        """How many pages of the collection are in strata that have a transcribed page."""
        return sum(stratum.size for stratum in self.strata.values() if stratum.transcribed)

    @property
    def whole(self) -> bool:
        return self.covered == self.size

    def remarks(self) -> list[str]:
        """Whatever may bias the estimate, or weaken its interval."""
        found, strata = [], self.strata.items()
        if not self.whole:
            empty = [name for name, stratum in strata if not stratum.transcribed]
            found.append(
                f"This is not an estimate of the whole collection: {self.size - self.covered:,} of "
                f"its {self.size:,} pages are in parts with no transcribed page "
                f"({first_few(empty) or 'their rows have left the worklist'}), and are left out."
            )
        if short := {n: s.drawn - s.transcribed for n, s in strata if 0 < s.transcribed < s.drawn}:
            where = f" (in {first_few(list(short))})" if len(self.strata) > 1 else ""
            found.append(
                f"Drawn but not transcribed and read: {sum(short.values()):,} of the pages{where}. "
                "The others stand in for them, so if hard pages were skipped, the figures flatter."
            )
        if lone := [name for name, s in strata if s.transcribed == 1 < s.size]:
            found.append(
                f"Only one page is transcribed in {first_few(lone)}, so the interval borrows its "
                "spread from the whole sample. Transcribe another."
            )
        return found


@view
def design(run: Run) -> Design | None:
    if not (note := run.notes.census):
        return None
    pages = {page: note["pages"][page] for page in run.compared if page in note["pages"]}
    transcribed = Counter(pages.values())
    strata = {
        name: Stratum(size, drawn, transcribed[name])
        for name, (size, drawn) in sorted(note["strata"].items())
    }
    return Design(note["method"], note["size"], strata, pages)


class Pages(NamedTuple):
    """One engine's rows of a run's table, and how their pages were drawn."""

    rows: pd.DataFrame
    sampling: Sampling

    def counts(self, *names: str) -> Floats:
        counts: Floats = self.rows[list(names)].to_numpy(float).sum(1)
        return counts

    def rate(self, rate: Criterion, among: Any = True) -> Estimate:
        found = self.sampling.ratio(*(terms * among for terms in rate.terms(self.rows)))
        return complement(found) if rate.higher_is_better else found

    def over(self, error: float) -> Any:
        """Which pages have a character error rate above this. Any text on a blank page is."""
        return self.counts("character_errors") > error * self.counts("characters") + 1e-9


def unweighted(rows: pd.DataFrame) -> Pages:
    return Pages(rows, Sampling(number_sources(rows["source"].tolist())))


def pages_of(run: Run, engine: str) -> Pages:
    """The pages of the census with their weights or, without one, all that the run compares."""
    rows = run.table[run.table["engine"] == run.label(engine)]
    if not (drawn := design(run)):
        return unweighted(rows)
    rows = rows[rows["sample"].isin(list(drawn.pages))]
    strata = pd.Index(drawn.strata).get_indexer(pd.Index(rows["sample"].map(drawn.pages)))
    sizes = np.array([stratum.size for stratum in drawn.strata.values()], float)
    return Pages(rows, Sampling(np.arange(len(rows)), strata, sizes))


def best_engine(run: Run) -> str:
    """The one with the fewest character errors: in the collection, if the run is of a census."""

    def errors(label: str) -> float:
        pages = pages_of(run, label)
        return float(pages.sampling.weights @ pages.counts("character_errors"))

    return min(run.labels, key=errors)


def preferred(run: Run) -> list[str]:
    """The engines as a reader would choose them: by the collection's estimate, if there is one."""
    return collection(run)["engine"].tolist() if transcribed_design(run) else ranking(run)


def transcribed_design(run: Run) -> Design | None:
    """The design, once it has a page to estimate from."""
    drawn = design(run)
    return drawn if drawn and drawn.pages else None


def _required(run: Run) -> Design:
    if not (drawn := transcribed_design(run)):
        raise EvalkitError("these results are not of a transcribed worklist: see `evalkit census`")
    return drawn


def _figures(run: Run, pages: Pages) -> dict[str, float]:
    figures: dict[str, float] = {}
    for rate in shown_rates(run):
        figures |= as_columns(rate.name, pages.rate(rate))
    return figures


def _sorted(table: pd.DataFrame, run: Run, *, best_first: bool) -> pd.DataFrame:
    rising = best_first != run.rate.higher_is_better
    return table.sort_values(run.rate.name, ascending=rising, kind="stable", ignore_index=True)


@view
def collection(run: Run) -> pd.DataFrame:
    """Each engine's rates over the collection that the worklist was drawn from, the best first.

    `pages` is how many of its pages they speak for: all, unless `whole` is false.
    """
    drawn = _required(run)
    shared = {"pages": drawn.covered, "whole": drawn.whole, "transcribed": len(drawn.pages)}
    rows = [
        {"engine": label, **shared, **_figures(run, pages_of(run, label))} for label in run.labels
    ]
    return pd.DataFrame(rows).pipe(_sorted, run, best_first=True)


@view
def strata(run: Run) -> pd.DataFrame:
    """The same for each stratum, the worst first, with its share of the collection's errors."""
    drawn, rows = _required(run), []
    for label in run.labels:
        pages = pages_of(run, label)
        errors = run.rate.terms(pages.rows)[0] * pages.sampling.weights
        for number, (name, stratum) in enumerate(drawn.strata.items()):
            row = {"engine": label, "stratum": name, **stratum._asdict()}
            if (own := np.asarray(pages.sampling.strata == number)).any():
                row |= _figures(run, Pages(pages.rows.loc[own], pages.sampling.of(own)))
                row["share_of_errors"] = errors[own].sum() / errors.sum() if errors.any() else 0.0
            rows.append(row)
    return pd.DataFrame(rows).pipe(_sorted, run, best_first=False)


def summarise(run: Run) -> dict[str, Any]:
    if not (drawn := transcribed_design(run)):
        return {}
    described = {"sampling": drawn.method, "size": drawn.size, "remarks": drawn.remarks()}
    return {"collection": described | {"engines": collection(run), "strata": strata(run)}}
