"""How one engine fares against one requirement."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalkit.analyses.census.views import Pages
from evalkit.analyses.check.stats import (
    UNDECIDED,
    RejectVerdict,
    Verdict,
    at_least,
    at_most,
    judge_reject,
    under,
)
from evalkit.analyses.comparison.matching import match_engines, match_samples
from evalkit.analyses.comparison.views import compare_pairs
from evalkit.analyses.degradation.sweeps import Sweep, sweeps
from evalkit.analyses.degradation.views import breaking_points, rows_of
from evalkit.errors import EvalkitError, unknown
from evalkit.measures import DEFAULT_RATE
from evalkit.records import Estimate
from evalkit.results.confidences import pooled_sources, units_by
from evalkit.results.run import Run, view
from evalkit.stats.arrays import Flags
from evalkit.stats.intervals import complement, estimate, scaled
from evalkit.stats.reject import printable
from evalkit.stats.sampling import Sampling, pages_needed
from evalkit.store import FILE_NAME, Store
from evalkit.study import decisions as stated

RULED_OUT = 0.005
"""Without a tolerance, a pass against a baseline must rule out a loss of this much."""


class Judgement(NamedTuple):
    verdict: Verdict
    figure: Estimate = Estimate(None)
    note: str = ""
    reject: RejectVerdict | None = None


def on_pages(
    run: Run, engine: str, wanted: stated.AnyRequirement, pages: Pages, among: Flags
) -> Judgement:
    """`among` marks the pages of the requirement's group."""
    match wanted:
        case stated.Accuracy(at_least=least, at_most=most):
            if (least is not None) != run.rates.named(wanted.rate).higher_is_better:
                note = "Its limit runs the wrong way for this rate: give the requirement a `rate`."
                return Judgement(UNDECIDED, note=note)
            rate = pages.rate(run.rates.named(wanted.rate), among)
            return Judgement(at_least(rate, least) if least else at_most(rate, most or 0), rate)
        case stated.Pages():
            return _share(pages, pages.over(wanted.error), among, wanted.share, under)
        case stated.Failures():
            failed = pages.rows["failed"].to_numpy(bool)
            return _share(pages, failed, among, wanted.at_most, at_most)
        case stated.Time():
            return _time(pages, among, wanted.seconds)
        case stated.Reject():
            return _reject(run, engine, wanted, pages, among)
    raise TypeError(wanted)


def _share(
    pages: Pages,
    flagged: Flags,
    among: Flags,
    limit: float,
    judge: Callable[[Estimate, float], Verdict],
) -> Judgement:
    share, seen = pages.sampling.share(flagged, among), int((flagged & among).sum())
    note = f"{seen:,} of {among.sum():,} samples."
    if not limit:
        return Judgement("fail" if seen else "pass", share, note)
    verdict, needed = judge(share, limit), pages_needed(pages.sampling.of(among), limit)
    if verdict == UNDECIDED and needed > among.sum():
        note += f" Even with none, it takes {needed:,} to show."
    return Judgement(verdict, share, note)


def _time(pages: Pages, among: Flags, limit: float) -> Judgement:
    seconds = pages.rows["seconds"].to_numpy(float)
    timed = among & np.isfinite(seconds)
    if not (timed & ~pages.rows["failed"].to_numpy(bool)).any():
        return Judgement(UNDECIDED, note="No sample was read and timed.")
    mean = pages.sampling.mean(seconds, timed)
    cached = int((timed & pages.rows["cached"].to_numpy(bool)).sum())
    note = f"Times from the cache: {cached:,}. --no-cache measures them again." if cached else ""
    return Judgement(at_most(mean, limit), mean, note)


def _reject(run: Run, engine: str, wanted: stated.Reject, pages: Pages, among: Flags) -> Judgement:
    sampling, samples = pages.sampling, pages.rows["sample"].tolist()
    sources = pooled_sources(sampling.sources) if sampling.strata is None else sampling.sources
    units = units_by(run, engine, wanted.level, dict(zip(samples, sources.tolist(), strict=True)))
    if sampling.strata is None:
        sampling = Sampling(np.arange(len(units.lost)))
    else:
        units = units.of_sources(among)
    found = judge_reject(units, sampling, wanted.error, wanted.accept)
    threshold, accept, error = found.judged
    if not units.has_confidences:
        note = "It gives no confidences, so everything is accepted."
    else:
        bounds = f" (at least {accept.low:.1%})" if accept.low not in (None, 1) else ""
        shown = printable(units.curve.thresholds, threshold)
        note = f"Threshold {shown} accepts {accept.value or 0:.1%}{bounds}."
    return Judgement(found.verdict, error, note, found)


def forbidden(run: Run, engine: str, wanted: stated.Findings, among: set[str]) -> Judgement:
    """A finding about the truth counts against every engine."""
    found = [
        finding.text
        for finding in run.findings
        if finding.kind in wanted.forbid
        and finding.engine in (engine, None)
        and not among.isdisjoint(finding.samples)
    ]
    return Judgement("fail" if found else "pass", note=" ".join(found))


def breaking(
    run: Run, engine: str, wanted: stated.BreakingPoint
) -> Iterator[tuple[str, Judgement]]:
    """For each dataset that varies the parameter: by its own sweep, or else by its grid."""
    found = [
        sweep
        for sweep in sweeps(run)
        if sweep.parameter == wanted.parameter and wanted.dataset in (None, sweep.dataset)
    ]
    alone = {sweep.dataset for sweep in found if not sweep.averaged_over}
    for sweep in found:
        if not (sweep.averaged_over and sweep.dataset in alone):
            yield f"dataset = {sweep.dataset}", _holds(run, engine, wanted, sweep)
    if not found:
        yield "", Judgement(UNDECIDED, note=f"Under two levels of {wanted.parameter} were read.")


def _holds(run: Run, engine: str, wanted: stated.BreakingPoint, sweep: Sweep) -> Judgement:
    """Whether accuracy meets the target all the way from the clean level to the one stated."""
    if (levels := sweep.numeric_levels) is None:
        return Judgement(UNDECIDED, note="Its levels are distributions, not numbers.")
    if wanted.loss:
        if engine not in sweep.losses:
            return Judgement(UNDECIDED, note="It reads too little at the clean level to lose any.")
        target, errors = 1 - wanted.loss, sweep.losses[engine]
        table = breaking_points(run, loss=wanted.loss)
    else:
        target = run.rate.accuracy_target(wanted.target or run.study.target)
        errors, table = sweep.errors[engine], breaking_points(run, target)
    goal = wanted.beyond
    way = 1 if goal >= levels[sweep.clean] else -1
    path = np.arange(len(levels))[sweep.clean :: way]
    judged = [at_least(complement(errors.at(int(i))), target) for i in path]
    inside = int((way * levels[path] <= way * goal).sum())
    rows = rows_of(table, sweep)
    rows = rows[(rows["engine"] == engine) & (rows["side"] == ("above" if way > 0 else "below"))]
    level, low, high = rows[["level", "low", "high"]].iloc[0] if len(rows) else [np.nan] * 3
    figure = estimate(level, low, high)
    near, far = (low, high)[::way]
    note = f"Averaged over {', '.join(sweep.averaged_over)}. " if sweep.averaged_over else ""
    if "fail" in judged[:inside]:
        return Judgement("fail", figure, f"{note}Missed at {levels[path[judged.index('fail')]]:g}.")
    if judged[0] == "pass" and way * far < way * goal:
        return Judgement("fail", figure, note)
    if inside == len(path) and levels[path[-1]] != goal:
        return Judgement(UNDECIDED, figure, f"{note}The levels read end at {levels[path[-1]]:g}.")
    reached = (
        levels[path[inside - 1]] == goal or judged[inside] == "pass" or way * near >= way * goal
    )
    if len(rows) and rows["verdict"].iloc[0] == "never breaks":
        figure, note = Estimate(None), f"{note}It does not break up to {levels[path[-1]]:g}."
    return Judgement(
        "pass" if reached and set(judged[:inside]) == {"pass"} else UNDECIDED, figure, note
    )


@view
def _baseline(run: Run, folder: Path) -> tuple[Run, dict[str, str]] | str:
    """The earlier run under this one's rules, and its name for each shared sample; or why not."""
    if not (folder / FILE_NAME).is_file():
        return "The baseline's folder is not there, or holds no results."
    try:
        old = Run(
            Store.open(folder), rules=run.rules, measures=run.given_measures, rate=DEFAULT_RATE
        )
    except EvalkitError:
        return "The baseline's results are damaged, or of another version of evalkit."
    return (old, match_samples(old, run)[0]) if old.finished else "The baseline is unfinished."


def against_baseline(
    run: Run, engine: str, wanted: stated.Baseline, rows: pd.DataFrame, folder: Path
) -> Judgement:
    if isinstance(found := _baseline(run, folder / wanted.folder), str):
        return Judgement(UNDECIDED, note=found)
    old, names = found
    earlier = [then for now, then in match_engines(old.labels, run.labels) if now == engine]
    if wanted.against is not None and wanted.against not in old.labels:
        return Judgement(
            UNDECIDED, note=f"The baseline: {unknown('engine', wanted.against, old.labels)}"
        )
    if wanted.against is None and len(earlier) != 1:
        return Judgement(
            UNDECIDED, note=f"Say with `against` which of {', '.join(earlier)} to match."
        )
    other, rate = wanted.against or earlier[0], run.rates.named(wanted.rate)
    if rate.name not in old.rates:
        return Judgement(UNDECIDED, note=f"The baseline has no counts of {rate.title}.")
    after = rows[rows["sample"].isin(list(names))]
    note = f"Against {other}, on the {len(after):,} of {len(rows):,} samples that both have."
    if after.empty:
        return Judgement(UNDECIDED, note=note)
    before = old.table[old.table["engine"] == other].set_index("sample")
    before = before.reindex(after["sample"].map(names)).assign(source=after["source"].to_numpy())
    both = pd.concat([after.assign(engine="after"), before.assign(engine="before")])
    pair: Any = compare_pairs(both, [("after", "before")], rate).iloc[0]
    change = estimate(pair["difference"], pair["low"], pair["high"])
    gain = change if rate.higher_is_better else scaled(change, -1)
    if at_least(gain, -(wanted.tolerance or 0)) == "fail":
        return Judgement("fail", change, note)
    # A baseline that has few of these samples says little of the rest.
    if 2 * len(after) < len(rows):
        return Judgement(UNDECIDED, change, f"{note} A pass needs half of them.")
    shown = at_least(gain, -(wanted.tolerance or RULED_OUT)) == "pass"
    return Judgement("pass" if shown else UNDECIDED, change, note)
