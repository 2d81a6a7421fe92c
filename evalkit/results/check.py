"""The verdict on each requirement of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.intervals import why_no_interval
from evalkit.analysis.requirements import UNDECIDED, RejectVerdict, Verdict
from evalkit.results.census import design, pages_of, unweighted
from evalkit.results.check_kinds import Finding, against_baseline, breaking, finished, on_pages
from evalkit.results.run import Run, view
from evalkit.study import decisions as stated
from evalkit.study.requirements import groups_of, with_truth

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
    run: Run, requirements: Sequence[stated.AnyRequirement], folder: Path, target: float
) -> Gate:
    """A baseline's path starts from `folder`, and `target` is a breaking point's default."""
    complete = finished(run) and len(run.compared) == len(with_truth(list(run.samples.values())))
    rows, stability = [], []
    for number, wanted in enumerate(requirements, 1):
        if isinstance(wanted, stated.BreakingPoint):
            wanted = wanted.model_copy(update={"target": wanted.target or target})
        for engine in [wanted.engine] if wanted.engine else run.labels:
            if complete and run.compared:
                findings = list(_findings(run, engine, wanted, folder))
            else:
                why = _NO_TRUTH if complete else "The run is unfinished: resume it."
                findings = [("", Finding(UNDECIDED, note=why))]
            for group, found in findings:
                key = number, wanted.name or describe(wanted), engine, group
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


def _findings(
    run: Run, engine: str, wanted: stated.AnyRequirement, folder: Path
) -> Iterator[tuple[str, Finding]]:
    if isinstance(wanted, stated.BreakingPoint):
        yield from breaking(run, engine, wanted)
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
            found = Finding(UNDECIDED, found.figure, "Some strata have no transcribed page.")
        elif drawn and not weighted and not ids.isdisjoint(drawn.pages):
            found = found._replace(note=f"{found.note} Unweighted, as other datasets take part.")
        yield group, _explained(found, rows)


def _explained(found: Finding, rows: pd.DataFrame) -> Finding:
    """With the reason, if its figure has no interval."""
    if found.figure.value is None or found.figure.low is not None:
        return found
    why = why_no_interval(rows["characters"], rows["source"].tolist())
    return found._replace(note=f"{found.note} {why}")


def _stability(found: RejectVerdict) -> list[float | None]:
    points = found.required, found.further
    return [figure for point in points for figure in (point.accept.value, *point.error)]


def describe(wanted: stated.AnyRequirement) -> str:
    def share(value: float | None) -> str:
        return f"{100 * (value or 0):.10g}%"

    rate = wanted.rate if isinstance(wanted, stated.OnRate) else ""
    rate = rate.upper() if len(rate) == 3 else rate.replace("_", " ")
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
            return f"at most {wanted.seconds:g} s a sample"
        case stated.Failures():
            return f"failures at most {share(wanted.at_most)}" if wanted.at_most else "no failure"
        case stated.BreakingPoint():
            level = f"{wanted.parameter} = {wanted.beyond:g}"
            return f"{share(wanted.target)} accuracy as far as {level}"
    loss = f"loss of over {100 * wanted.tolerance:.10g} points" if wanted.tolerance else "loss"
    return f"no significant {loss} of {rate} against {Path(wanted.folder).name or 'the baseline'}"


@view
def study_gate(run: Run) -> Gate:
    return judge(run, run.study.requirements, run.study.folder, run.study.target)


def summarise(run: Run) -> dict[str, Any]:
    return {"check": study_gate(run)} if run.study.requirements else {}
