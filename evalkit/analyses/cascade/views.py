"""The best cascade of a run's engines, from their stored outcomes."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from evalkit.analyses.cascade import stats
from evalkit.analyses.cascade.signals import SIGNALS
from evalkit.analyses.cascade.stats import COST, FOLDS, SIZE, Cascade, Pages, error_rate
from evalkit.analyses.cascade.tally import DOUBT
from evalkit.analyses.cost.stats import read_prices
from evalkit.results.run import Run, view
from evalkit.results.verdict import withheld
from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.intervals import as_columns, number_sources

Verdict = Literal[
    "worthwhile", "cheapest is best", "could be chance", "small gain", "too few pages", "withheld"
]
_COLUMNS = [
    *("verdict", "cheap", "dear", "signal", "threshold", "cost_unit", "held_out_by", "groups"),
    *(f"{figure}{bound}" for figure in stats.FIGURES for bound in ("", "_low", "_high")),
    *("yardstick", "yardstick_accuracy"),
]


class Search(NamedTuple):
    engines: list[str]
    pages: Pages
    cost_unit: Literal["seconds", "price"]
    held_out_by: Literal["book", "source"]
    verdict: Verdict
    best: Cascade | None

    @property
    def alone(self) -> Floats:
        """Each engine's amounts for a mean page."""
        return np.asarray(self.pages.amounts.mean(1))


@view
def pages_of(run: Run) -> list[str]:
    """A sweep or grid sets the share of bad pages itself, and with it what a cascade saves."""
    return [name for name in run.compared if not run.samples[name].series]


@view
def search(run: Run) -> Search | None:
    """None unless two engines have read something, at a known cost."""
    if len(run.labels) < 2 or not (names := pages_of(run)):
        return None
    # The table has the samples in one order for each engine in turn.
    table, shape = run.table[run.table["sample"].isin(names)], (len(run.labels), len(names))
    # An engine that failed on everything is no cheap engine, however fast it failed.
    working = ~table["failed"].to_numpy(bool).reshape(shape).all(1)
    prices = _prices(run, table).reshape(shape)
    is_priced = prices[working].any()
    costs = prices if is_priced else _seconds(table).reshape(shape)
    amounts = np.stack([*(t.reshape(shape) for t in run.rate.terms(table)), costs], -1)[working]
    if len(amounts) < 2 or not (amounts[..., COST].sum() > 0 and amounts[..., SIZE].any()):
        return None
    engines = [run.labels[place] for place in np.flatnonzero(working)]
    held_out_by, groups = _groups(run)
    pages = Pages(amounts, _signals(run, engines), groups)
    judged = len(np.unique(groups[amounts[..., SIZE].any(0)]))
    best = stats.best_cascade(pages) if judged >= FOLDS else None
    verdict = _verdict(run, pages, best)
    return Search(engines, pages, "price" if is_priced else "seconds", held_out_by, verdict, best)


def _verdict(run: Run, pages: Pages, best: Cascade | None) -> Verdict:
    if best is None:
        return "too few pages"
    if withheld(run):
        return "withheld"
    if best.is_worthwhile:
        return "worthwhile"
    if len(stats.frontier(pages.amounts.sum(1))) == 1:
        return "cheapest is best"
    return "small gain" if best.is_shown else "could be chance"


def _prices(run: Run, table: pd.DataFrame) -> Floats:
    """By the study's `[costs.engines]`. An engine without a price there is free."""
    prices = np.zeros(len(table))
    costs = run.study.costs if run.notes.study.get("costs") else None
    tokens = table[["input_tokens", "output_tokens"]].to_numpy(float).T
    for label, own in costs.engines.items() if costs else ():
        rows = (table["engine"] == label).to_numpy()
        is_unknown = (own.input_price or own.output_price) and not tokens[:, rows].any()
        prices[rows] = np.nan if is_unknown else read_prices(own, *tokens[:, rows])
    return prices


def _seconds(table: pd.DataFrame) -> Floats:
    """A failure has no time of its own, and is charged its engine's mean."""
    seconds = table["seconds"]
    return seconds.fillna(seconds.groupby(table["engine"]).transform("mean")).to_numpy(float)


def _groups(run: Run) -> tuple[Literal["book", "source"], Indices]:
    """Whole books if there are enough. All copies of one source stay together either way."""
    sources = [run.samples[name].source for name in pages_of(run)]
    named = run.columns.get("book", {})
    books = {run.samples[name].source: named[name] for name in pages_of(run) if name in named}
    if len(set(books.values())) < FOLDS:
        return "source", number_sources(sources)
    return "book", number_sources(books.get(source, (source,)) for source in sources)


def _signals(run: Run, engines: list[str]) -> dict[tuple[int, str], Floats]:
    """Those that an engine ever gives. Its text is always on offer, if only to be found empty."""
    batches, found = list(run.tallied(DOUBT)), {}
    for place, label in enumerate(engines):
        rows = {name: row for batch in batches for name, row in batch[label].items()}
        columns = np.array([rows[name] for name in pages_of(run)], float).T
        for (name, signal), values in zip(SIGNALS.items(), columns, strict=True):
            if signal.argument == "text" or np.isfinite(values).any():
                found[place, name] = values
    return found


@view
def cascade(run: Run) -> pd.DataFrame:
    """One row: the best cascade, which is to be used only if its `verdict` is "worthwhile".

    `cheap` reads every page, and `dear` reads again those on which it fails, gives no text, or has
    a `signal` under the `threshold`. The figures come from pages held out of that choice. `gain` is
    in accuracy over the `yardstick`: one engine, or a random split between two, at the same cost.
    """
    if not (found := search(run)):
        return pd.DataFrame(columns=_COLUMNS)
    row: dict[str, Any] = dict.fromkeys(_COLUMNS) | {
        "verdict": found.verdict,
        "cost_unit": found.cost_unit,
        "held_out_by": found.held_out_by,
        "groups": int(found.pages.groups.max()) + 1,
    }
    if best := found.best:
        cheap, dear, *rivals = (found.engines[place] for place in (*best.rule[:2], *best.rivals))
        row |= best.rule._asdict() | {"cheap": cheap, "dear": dear}
        row |= {"yardstick": rivals, "yardstick_accuracy": best.yardstick}
        for name in stats.FIGURES:
            row |= as_columns(name, getattr(best, name))
    return pd.DataFrame([row])


@view
def cascade_curve(run: Run) -> pd.DataFrame:
    """The same pair and signal at each threshold that sends more pages, measured on all of them."""
    columns = ["threshold", "sent", "cost", "accuracy"]
    if not ((found := search(run)) and found.best):
        return pd.DataFrame(columns=columns)
    pages, (cheap, dear, signal, _) = found.pages, found.best.rule
    one_fold = np.zeros_like(pages.groups)
    [curve] = stats.curves(pages, cheap, dear, signal, one_fold) / len(pages.groups)
    figures = stats.THRESHOLDS, curve[:, stats.SENT], curve[:, COST], 1 - error_rate(curve)
    table = pd.DataFrame(dict(zip(columns, figures, strict=True)))
    return table.drop_duplicates("sent", ignore_index=True)


def summarise(run: Run) -> dict[str, Any]:
    if not (found := search(run)):
        return {}
    curve = {"cascade_curve": cascade_curve(run)} if found.verdict == "worthwhile" else {}
    return {"cascade": cascade(run)} | curve
