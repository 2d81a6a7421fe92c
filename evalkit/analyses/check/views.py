"""The verdict on each requirement of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.census.views import design, pages_of, unweighted
from evalkit.analyses.check.kinds import Judgement, against_baseline, breaking, forbidden, on_pages
from evalkit.analyses.check.stats import UNDECIDED, RejectVerdict, Verdict
from evalkit.measures import DEFAULT_RATE
from evalkit.results.run import Run, view
from evalkit.stats.intervals import why_no_interval
from evalkit.study import decisions as stated
from evalkit.study.requirements import groups_of
from evalkit.study.study import Study
from evalkit.support.wording import listing, points
from evalkit.synthesis.plain import plain_setting

_NO_TRUTH = "No sample has truth (a map's reads do not count): run a dataset that has it."
_KEY = ["number", "requirement", "engine", "group"]
_FIGURES = ["value", "low", "high"]
_STABILITY = [
    f"{point}{figure}"
    for point in ("", "further_")
    for figure in ("accept", "error", "low", "high")
]


@dataclass(frozen=True)
class Gate:
    verdict: Verdict
    """A pass only if every row passes."""
    requirements: pd.DataFrame
    """A row for each requirement, engine and group."""
    stability: pd.DataFrame
    """For Hull's requirement: the error at the accept rate required, and at ten points more."""
    remarks: list[str]

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        return self.passed


def judge(
    run: Run, requirements: Sequence[stated.AnyRequirement], folder: Path, aims: Study
) -> Gate:
    """A baseline's path starts from `folder`, and `aims` has a breaking point's target or loss."""
    complete = run.finished and len(run.compared) == sum(
        s.is_comparable for s in run.samples.values()
    )
    rows, stability = [], []
    for number, wanted in enumerate(requirements, 1):
        if isinstance(wanted, stated.BreakingPoint) and not (wanted.target or wanted.loss):
            aim = {"loss": aims.loss} if aims.loss else {"target": aims.target}
            wanted = wanted.model_copy(update=aim)
        for engine in [wanted.engine] if wanted.engine else run.labels:
            if complete and run.compared:
                judgements = list(_judgements(run, engine, wanted, folder))
            else:
                why = _NO_TRUTH if complete else "The run is unfinished: resume it."
                judgements = [("", Judgement(UNDECIDED, note=why))]
            for group, found in judgements:
                key = number, wanted.name or describe(wanted, run), engine, group
                rows.append((*key, wanted.kind, found.verdict, *found.figure, found.note.strip()))
                if found.reject and np.isfinite(found.reject.required.threshold):
                    stability.append((*key, *_stability(found.reject)))
    table = pd.DataFrame(rows, columns=[*_KEY, "kind", "verdict", *_FIGURES, "note"])
    verdicts, drawn = set(table["verdict"]), design(run)
    return Gate(
        "pass" if verdicts == {"pass"} else "fail" if "fail" in verdicts else UNDECIDED,
        table.astype(dict.fromkeys(_FIGURES, float)),
        pd.DataFrame(stability, columns=_KEY + _STABILITY).astype(dict.fromkeys(_STABILITY, float)),
        run.remarks + (drawn.remarks() if drawn else []),
    )


def _judgements(
    run: Run, engine: str, wanted: stated.AnyRequirement, folder: Path
) -> Iterator[tuple[str, Judgement]]:
    if isinstance(wanted, stated.BreakingPoint):
        yield from breaking(run, engine, wanted)
        return
    if isinstance(wanted, stated.Findings):
        # Not only the samples compared: a finding may be about those that were left out.
        for group, ids in groups_of(wanted, list(run.samples.values())).items():
            yield group, forbidden(run, engine, wanted, ids)
        return
    every, drawn = run.table[run.table["engine"] == engine], design(run)
    for group, ids in groups_of(wanted, [run.samples[page] for page in run.compared]).items():
        rows = every[every["sample"].isin(ids)]
        if isinstance(wanted, stated.Baseline):
            yield group, _explained(against_baseline(run, engine, wanted, rows, folder), rows)
            continue
        weighted = drawn if drawn and ids <= drawn.pages.keys() else None
        pages = pages_of(run, engine) if weighted else unweighted(rows)
        found = on_pages(run, engine, wanted, pages, pages.rows["sample"].isin(ids).to_numpy())
        if weighted and not weighted.whole and "stratum" not in wanted.where:
            found = Judgement(UNDECIDED, found.figure, "Some strata have no transcribed page.")
        elif drawn and not weighted and not ids.isdisjoint(drawn.pages):
            found = found._replace(note=f"{found.note} Unweighted, as other datasets take part.")
        yield group, _explained(found, rows)


def _explained(found: Judgement, rows: pd.DataFrame) -> Judgement:
    """With the reason, if its figure has no interval."""
    if found.figure.value is None or found.figure.low is not None:
        return found
    why = why_no_interval(rows["characters"], rows["source"].tolist())
    return found._replace(note=f"{found.note} {why}")


def _stability(found: RejectVerdict) -> list[float | None]:
    points = found.required, found.further
    return [figure for point in points for figure in (point.accept.value, *point.error)]


def most_stable(gate: Gate) -> Iterator[tuple[dict[Any, Any], dict[Any, Any], bool]]:
    """For each of Hull's requirements: whose error rises least, its rival, and if that is shown."""
    table = gate.stability.assign(rise=gate.stability["further_error"] - gate.stability["error"])
    table = table[table["further_accept"] > table["accept"]].dropna(subset="rise")
    for _, rows in table.groupby(["number", "group"], sort=False):
        first, *others = rows.sort_values("rise", kind="stable").to_dict("records")
        # Shown only if the least that each other may rise is more than the most that this may.
        most = first["further_high"] - first["low"]
        rivals = [row for row in others if not most < row["further_low"] - row["high"]]
        if others:
            yield first, (rivals or others)[0], not rivals


def describe(wanted: stated.AnyRequirement, run: Run, *, plainly: bool = False) -> str:
    """`plainly` is for the report. Tables and CI know a requirement by the study's own terms."""

    def share(value: float | None) -> str:
        return f"{100 * (value or 0):.10g}%"

    rate = run.rates.named(wanted.rate if isinstance(wanted, stated.OnRate) else None).title
    match wanted:
        case stated.Accuracy(at_least=None):
            return f"{rate} at most {share(wanted.at_most)}"
        case stated.Accuracy():
            return f"{rate} at least {share(wanted.at_least)}"
        case stated.Reject():
            accepted = f"with at least {share(wanted.accept)} accepted"
            return f"{wanted.level} error under {share(wanted.error)} {accepted}"
        case stated.Pages():
            return f"under {share(wanted.share)} of pages over {share(wanted.error)} error"
        case stated.Time():
            return f"at most {wanted.seconds:g} s a {run.noun if plainly else 'sample'}"
        case stated.Failures():
            return f"failures at most {share(wanted.at_most)}" if wanted.at_most else "no failure"
        case stated.Findings():
            return f"no finding of {listing(wanted.forbid, 'or')}"
        case stated.BreakingPoint():
            level = f"{wanted.parameter} = {wanted.beyond:g}"
            level = plain_setting(wanted.parameter, wanted.beyond) if plainly else level
            held = "accuracy" if run.rate.name == DEFAULT_RATE else run.rate.accuracy_title
            if wanted.loss:
                return f"at most {points(wanted.loss)} of {held} lost as far as {level}"
            return f"{share(run.rate.accuracy_target(wanted.target or 0))} {held} as far as {level}"
    loss = f"loss of over {100 * wanted.tolerance:.10g} points" if wanted.tolerance else "loss"
    return f"no significant {loss} of {rate} against {Path(wanted.folder).name or 'the baseline'}"


@view
def study_gate(run: Run) -> Gate:
    return judge(run, run.study.requirements, run.study.folder, run.study)


def summarise(run: Run) -> dict[str, Any]:
    return {"check": study_gate(run)} if run.study.requirements else {}
