"""The cost plan in sentences, for the report and the terminal."""

from __future__ import annotations

from math import inf

from evalkit.analyses.cost.views import NO_CHECKING_COST, CostPlan
from evalkit.report.cells import ABSENT, known, number
from evalkit.report.figures import Row
from evalkit.results.run import Run
from evalkit.support.wording import listing, plural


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
        f"{f' (95% interval {bounds})' if bounds else ''}.{against}{_rivals(plan)}"
    )


def _rivals(plan: CostPlan) -> str:
    rivals = plan.strata[plan.strata["contender"] & ~plan.strata["cheapest"]]
    if rivals.empty:
        return ""
    names = listing(list(dict.fromkeys(map(method_name, rivals.to_dict("records")))))
    undecided, parts = rivals["stratum"].nunique(), plan.strata["stratum"].nunique()
    where = f" in {undecided:,} of the {parts:,} strata" if parts > 1 else ""
    return f" Which method is cheapest is undecided{where}: {names} may cost less."


def no_plan(run: Run) -> str:
    """Why a study's costs gave no plan, if that is for want of one of them."""
    costs = run.study.costs
    return f"There is no cost plan: {NO_CHECKING_COST}." if costs and costs.checking is None else ""
