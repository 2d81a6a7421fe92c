"""The collection's estimate, the cost plan and the verdict, in sentences for page and terminal."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import TYPE_CHECKING

from evalkit.analysis.intervals import estimate
from evalkit.records import Estimate
from evalkit.report.cells import ABSENT, duration, interval, known, listing, number, percent, plural
from evalkit.report.figures import Row
from evalkit.results.census import collection, design, strata
from evalkit.results.run import Run

if TYPE_CHECKING:
    from evalkit.results.check import Gate
    from evalkit.results.cost import CostPlan

SAMPLE_ONLY = "The leaderboard and the other analyses are unweighted, and describe only the sample."


def rate(row: Row, name: str) -> Estimate:
    return estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])


def with_interval(estimate: Estimate, digits: int = 2) -> str:
    bounds = interval(estimate, digits)
    return percent(estimate.value, digits) + (f" ({bounds})" if bounds else "")


def answer(run: Run) -> str:
    best, drawn = collection(run).to_dict("records")[0], design(run)
    assert drawn
    if not known(best["cer"]):
        return "Every transcribed page is blank, so the collection's accuracy is unknown."
    whose = "the whole collection" if drawn.whole else "part of the collection"
    return (
        f"Over {whose} ({plural(drawn.covered, 'page')}), {best['engine']} is estimated to read "
        f"with {with_interval(rate(best, 'character_accuracy'))} character accuracy, from a "
        f"{drawn.method} sample of {len(drawn.pages):,}."
    )


def worst_stratum(run: Run) -> str:
    best = collection(run).iloc[0]
    rows = strata(run).query("engine == @best.engine").to_dict("records")
    worst, *others = rows
    if not worst["cer"] > 0:
        return ""
    # A stratum with no interval, or with no transcribed page, may be worse still.
    clear = all(worst["cer_low"] > other["cer_high"] for other in others)
    claim = (
        "Its worst stratum is"
        if clear
        else "No stratum is clearly its worst. The lowest estimate is for"
    )
    return (
        f"{claim} {worst['stratum']}, at {with_interval(rate(worst, 'character_accuracy'))}: "
        f"{percent(worst['size'] / best['pages'], 0)} of the pages and "
        f"{percent(worst['share_of_errors'], 0)} of the errors."
    )


def money(amount: float | None) -> str:
    if amount is None or not known(amount):
        return ABSENT
    return f"{amount:,.2f}" if 0.1 <= amount < 1000 else number(amount if amount > 1e-9 else 0)


def money_interval(low: float | None, high: float | None) -> str:
    return f"{money(low)} to {money(high)}" if known(low) and known(high) else ""


def method_name(row: Row) -> str:
    return f"{row['engine']} ({row['method']})" if row["engine"] else str(row["method"])


def break_even_text(row: Row) -> tuple[str, str]:
    """The ratio and its interval. Keying is "never" cheaper only if the whole interval says so."""
    ratio, low, high = (row[f"break_even{end}"] for end in ("", "_low", "_high"))
    if ratio == inf:
        return "never" if low == inf else f"over {number(low)}" if known(low) else ABSENT, ""
    if not known(low):
        return number(ratio), ""
    return number(
        ratio
    ), f"{number(low)} or more" if high == inf else f"{number(low)} to {number(high)}"


def cheapest_text(methods: list[Row]) -> str:
    """The cheapest of a stratum's methods, or all that may be, the lowest estimate first."""
    contenders = sorted((row for row in methods if row["contender"]), key=lambda row: row["cost"])
    names = " or ".join(map(method_name, contenders))
    return names if len(contenders) == 1 else f"undecided: {names}"


def plan_answer(plan: CostPlan) -> str:
    used = plan.strata[plan.strata["cheapest"]].to_dict("records")
    methods = list(dict.fromkeys(map(method_name, used)))
    how = methods[0] if len(methods) == 1 else "the method with the lowest estimate in each stratum"
    bounds = money_interval(plan.total.low, plan.total.high)
    keying = plan.methods.loc[plan.methods["engine"] == "", "cost"].iloc[0]
    against = "" if methods == ["keying"] else f" Keying them all costs {money(keying)}."
    return (
        f"Converting {plural(plan.pages, 'page')} by {how} costs {money(plan.total.value)}"
        f"{f' (95% interval {bounds})' if bounds else ''}.{against}{_doubt(plan)}"
    )


def _doubt(plan: CostPlan) -> str:
    rivals = plan.strata[plan.strata["contender"] & ~plan.strata["cheapest"]]
    if rivals.empty:
        return ""
    names = listing(list(dict.fromkeys(map(method_name, rivals.to_dict("records")))))
    undecided, parts = rivals["stratum"].nunique(), plan.strata["stratum"].nunique()
    where = f" in {undecided:,} of the {parts:,} strata" if parts > 1 else ""
    return f" Which method is cheapest is undecided{where}: {names} may cost less."


def no_plan(run: Run) -> str:
    """Why a study's costs gave no plan, if that is for want of one of them."""
    from evalkit.results.cost import NO_CHECKING_COST

    costs = run.study.costs
    return f"There is no cost plan: {NO_CHECKING_COST}." if costs and costs.checking is None else ""


def subject(row: Row) -> str:
    return str(row["requirement"]) + (f" ({row['group']})" if row["group"] else "")


def error_digits(error: float | None) -> int:
    """Hull's requirements are often of hundredths of a per cent."""
    return 3 if error is not None and error < 0.01 else 2


def figure(row: Row) -> tuple[str, str]:
    """What was measured for a requirement, and its interval."""

    def shown(value: float) -> str:
        match row["kind"]:
            case "time":
                return duration(value)
            case "breaking_point":
                return number(value)
            case "baseline":
                return f"{100 * value:+.2f} points" if known(value) else ABSENT
        return percent(value, error_digits(row["value"]) if row["kind"] == "reject" else 2)

    bounded = known(row["low"]) or known(row["high"])
    low, high = (shown(row[end]).replace(ABSENT, "?") for end in ("low", "high"))
    low = low.removesuffix(" points").removesuffix("%")
    return shown(row["value"]), f"{low} to {high}" if bounded else ""


def evidence(row: Row) -> str:
    value, bounds = figure(row)
    measured = f"{value} ({bounds})." if bounds else "" if value == ABSENT else f"{value}."
    return f"{measured} {row['note']}".strip()


def verdict_answer(gate: Gate) -> str:
    counts = gate.requirements["verdict"].value_counts()
    if gate.passed:
        return "Verdict: pass. Every requirement is met."
    if len(counts) == 1 and gate.verdict != "fail":
        return "Verdict: too little data. No requirement is shown to pass or to fail."
    outcomes = {"pass": "passed", "fail": "failed", "too little data": "had too little data"}
    tallies = [f"{counts[key]:,} {outcome}" for key, outcome in outcomes.items() if key in counts]
    return f"Verdict: {gate.verdict}. Of {plural(counts.sum(), 'check')}, {listing(tallies)}."


def stability_answers(gate: Gate) -> Iterator[str]:
    """Which engine's error rises least, as in Hull's comparison of two cheque readers."""
    table = gate.stability.assign(rise=gate.stability["further_error"] - gate.stability["error"])
    table = table[table["further_accept"] > table["accept"]].dropna(subset="rise")
    for _, rows in table.groupby(["number", "group"], sort=False):
        if len(rows) < 2:
            continue
        first, *others = rows.sort_values("rise", kind="stable").to_dict("records")
        # Shown only if the least that each other may rise is more than the most that this may.
        most = first["further_high"] - first["low"]
        rivals = [row for row in others if not most < row["further_low"] - row["high"]]
        rises = [
            f"{row['engine']} goes from {percent(row['error'], 3)} error at "
            f"{percent(row['accept'], 0)} accepted to {percent(row['further_error'], 3)} at "
            f"{percent(row['further_accept'], 0)}"
            for row in (first, (rivals or others)[0])
        ]
        claim = (
            "No engine is clearly more stable"
            if rivals
            else f"{first['engine']} is the more stable"
        )
        yield f"{claim} for {subject(first)}: {rises[0]}, and {rises[1]}."
