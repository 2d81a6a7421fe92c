"""The cost plan in sentences, for the report and the terminal."""

from __future__ import annotations

from math import inf

from evalkit.analyses.cost.views import NO_CHECKING_COST, CostPlan
from evalkit.report.cells import ABSENT, known, number, percent
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, listing, plural

HEADINGS = "Words a person checks", "Of those, wrong", "Break-even ratio"
BREAK_EVEN = (
    "An engine is cheaper than keying while the cost of correcting a word, divided by that of "
    "keying one, is under its break-even ratio."
)
_ROLES = {"style-specific": " (trained)", "style-constrained": " (styles marked up)"}
SPENDING = "keying", "checking", "correcting", "fees and set-up"
_LEAST_SHOWN, _LITTLE = 0.001, 0.1
"""Shares of the text that is retyped."""
_SAVINGS = {
    "checking": "fewer words need checking",
    "correcting": "fewer words need correcting",
    "fees and set-up": "its fees and set-up cost less",
}


def money(amount: float | None) -> str:
    if amount is None or not known(amount):
        return ABSENT
    return f"{amount:,.2f}" if 0.1 <= amount < 1000 else number(amount if amount > 1e-9 else 0)


def money_interval(low: float | None, high: float | None) -> str:
    return f"{money(low)} to {money(high)}" if known(low) and known(high) else ""


def method_name(row: Row) -> str:
    return f"{row['engine']}{_ROLES.get(row['method'], '')}" if row["engine"] else "keying by hand"


def break_even_text(row: Row) -> tuple[str, str]:
    """The ratio and its interval. Keying is "never" cheaper only if the whole interval says so."""
    ratio, low, high = (row[f"break_even{end}"] for end in ("", "_low", "_high"))
    if ratio == inf:
        if low == inf:
            return "never", ""
        return (f"over {number(low)}" if known(low) else ABSENT), ""
    if not known(low):
        return number(ratio), ""
    bounds = f"{number(low)} or more" if high == inf else f"{number(low)} to {number(high)}"
    return number(ratio), bounds


def cheapest_text(methods: list[Row]) -> str:
    """The cheapest of a stratum's methods, or all that may be, the lowest estimate first."""
    contenders = sorted((row for row in methods if row["contender"]), key=lambda row: row["cost"])
    names = " or ".join(map(method_name, contenders))
    return names if len(contenders) == 1 else f"undecided: {names}"


def spending(plan: CostPlan, row: Row) -> dict[str, float]:
    """What a method's cost on the whole collection goes on, by the names in `SPENDING`."""
    if not row["engine"]:
        return dict(zip(SPENDING, (row["cost"], 0, 0, 0), strict=True))
    costs, words = plan.costs, plan.pages * plan.words_a_page
    untrained = 1 - own.training if (own := costs.engines.get(row["engine"])) else 1
    checking = (costs.checking or 0) * untrained * (1 - row["triage_rate"]) * words
    correcting = costs.correction * row["corrected_share"] * words
    rest = round(row["cost"] - checking - correcting, 6)
    return dict(zip(SPENDING, (0, checking, correcting, rest), strict=True))


def plan_answer(plan: CostPlan) -> list[str]:
    """The cheapest method; then its cost, and why."""
    used = _used(plan)
    rivals = plan.strata[plan.strata["contender"] & ~plan.strata["cheapest"]]
    best = _best(plan)
    choice = f"The cheapest method is {best}."
    if plan.provisional:
        choice = f"The lowest estimate is for {best}, but the errors it rests on are in doubt."
    elif not rivals.empty:
        undecided, parts = rivals["stratum"].nunique(), plan.strata["stratum"].nunique()
        where = f" in {undecided:,} of the {parts:,} parts" if undecided < parts else ""
        others = listing(_names(records(rivals)), "or") if len(used) == 1 else "another"
        choice = f"The lowest estimate is for {best}, but {others} may cost less{where}."
    bounds = money_interval(plan.total.low, plan.total.high)
    keying = plan.methods.loc[plan.methods["engine"] == "", "cost"].iloc[0]
    by_hand = (plan.strata.loc[plan.strata["cheapest"], "engine"] == "").all()
    cost = f"Converting {plural(plan.pages, plan.noun)} that way costs {money(plan.total.value)}"
    if bounds:
        cost += f" (95% interval {bounds})"
    if not by_hand:
        cost += f", against {money(keying)} to key them all"
    why = _why(plan) if len(used) == 1 else f"Each part gets its cheapest: {listing(used, 'or')}."
    return [choice, f"{cost}. {why}"]


def plan_gist(plan: CostPlan) -> str:
    cost = f"{money(plan.total.value)} for {plural(plan.pages, plan.noun)}"
    return f"The lowest estimate is {cost}, with {_best(plan)}."


def _used(plan: CostPlan) -> list[str]:
    return _names(records(plan.strata[plan.strata["cheapest"]]))


def _best(plan: CostPlan) -> str:
    used = _used(plan)
    return used[0] if len(used) == 1 else "a mix of methods"


def _names(methods: list[Row]) -> list[str]:
    return list(dict.fromkeys(map(method_name, methods)))


def _why(plan: CostPlan) -> str:
    """What sets the method with the lowest estimate ahead of the next."""
    best, second, *_ = records(plan.methods)
    ours, theirs = spending(plan, best), spending(plan, second)
    if not best["engine"]:
        return (
            f"The cheapest engine, {method_name(second)}, comes to {money(second['cost'])}, with "
            f"{money(max(theirs.values()))} of that for {max(theirs, key=theirs.__getitem__)}."
        )
    checked = 1 - best["triage_rate"]
    share = "every word" if checked == 1 else f"{percent(checked, 1)} of the words"
    why = "no word needs a person"
    if checked > 0:
        why = f"a person checks {share}, {_retyping(checked * best['error_rate'])}"
    if second["engine"] and second["cost"] > best["cost"]:
        saving = _SAVINGS[max(_SAVINGS, key=lambda name: theirs[name] - ours[name])]
        why += f". Against {method_name(second)}, at {money(second['cost'])}, {saving}"
    return f"{capitalised(why)}."


def _retyping(share: float) -> str:
    if not share > 0:
        return "though in the sample none of those needed retyping"
    if share < _LEAST_SHOWN:
        return f"but retypes under {percent(_LEAST_SHOWN, 1)} of the text"
    retypes = "but retypes only" if share < _LITTLE else "and retypes"
    return f"{retypes} {percent(share, 1)} of the text"


def no_plan(run: Run) -> str:
    """Why a study's costs gave no plan, if that is for want of one of them."""
    costs = run.study.costs
    return f"There is no cost plan: {NO_CHECKING_COST}." if costs and costs.checking is None else ""
