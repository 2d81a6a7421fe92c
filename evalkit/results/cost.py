"""What converting a collection will cost, by keying and by each engine."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from evalkit.analysis.census import Flags, Sampling
from evalkit.analysis.cost import UnitCosts, break_even
from evalkit.analysis.intervals import Floats, divide, scaled
from evalkit.errors import EvalkitError
from evalkit.records import MAP_SERIES, Estimate
from evalkit.results.census import Pages, design, pages_of
from evalkit.results.run import Run, view
from evalkit.results.triage import Triager
from evalkit.study.decisions import EngineCosts
from evalkit.study.requirements import check_costs, values_of

if TYPE_CHECKING:
    from evalkit.study.decisions import Costs

KEYING = "keying"


@dataclass(frozen=True)
class CostPlan:
    costs: Costs
    pages: int
    words_a_page: float
    total: Estimate
    """With the cheapest method in each stratum."""
    methods: pd.DataFrame
    """Each method on the whole collection, the cheapest first. `engine` is empty for keying."""
    strata: pd.DataFrame
    """Each method in each stratum, with the `cheapest` marked."""
    remarks: list[str]


class _Method(NamedTuple):
    figures: dict[str, Any]
    page_costs: Floats
    passed_bad: Flags
    unforeseen: float = 0
    """What a page unlike the sample's may add: checking the worst one passed, or one correction."""


def cost_plan(run: Run, costs: Costs, triager: Triager | None = None) -> CostPlan:
    check_costs(costs, run.labels, list(run.samples.values()))
    pages, drawn = pages_of(run, run.labels[0]), design(run)
    if not (words := pages.counts("words")).any():
        raise EvalkitError("no page of these results has words of truth: run a transcribed sample")
    count, remarks = _size(run, costs)
    figures = {"method": KEYING, "engine": "", "break_even": np.nan}
    methods = [_Method(figures, costs.keying * words, np.zeros(len(words), bool))]
    triager = triager or Triager(run)
    methods += [_engine(triager, label, costs, remarks) for label in run.labels]
    sampling, amounts = pages.sampling, np.array([method.page_costs for method in methods])

    names = _parts(run, pages, costs.by)
    chosen, rows = np.zeros(len(words), int), []
    for name in sorted(set(names)):
        own = names == name
        share = sampling.weights[own].sum() / sampling.weights.sum()
        chosen[own] = (amounts[:, own] @ sampling.weights[own]).argmin()
        for number, method in enumerate(methods):
            # A stratum's size is known; that of any other part is estimated along with its cost.
            if drawn and not costs.by:
                total = _total(
                    sampling.of(own), method.page_costs[own], count * share, method.unforeseen
                )
            else:
                total = _total(sampling, method.page_costs * own, count, method.unforeseen)
            row = {"stratum": name, "pages": round(count * share)}
            row |= {key: method.figures[key] for key in ("method", "engine")}
            rows.append(row | _bounds(total) | {"cheapest": number == chosen[own][0]})

    each = np.arange(len(words))
    if costs.share and len(set(chosen) - {0}) > 1:
        over = sampling.share(np.array([method.passed_bad for method in methods])[chosen, each])
        if over.value and (over.high or 1) >= costs.share:
            remarks.append(
                "Each engine keeps the contract alone, but this mix of engines is not shown to: up "
                f"to {over.high:.1%} of pages may stay over the error. Use one, or a lower share."
            )
    whole = [
        m.figures | _bounds(_total(sampling, m.page_costs, count, m.unforeseen)) for m in methods
    ]
    return CostPlan(
        costs,
        count,
        float(np.average(words, weights=sampling.weights)),
        _total(
            sampling, amounts[chosen, each], count, max(methods[n].unforeseen for n in set(chosen))
        ),
        pd.DataFrame(whole).sort_values("cost", kind="stable", ignore_index=True),
        pd.DataFrame(rows),
        list(dict.fromkeys(remarks)),
    )


def _size(run: Run, costs: Costs) -> tuple[int, list[str]]:
    if drawn := design(run):
        return round((costs.pages or drawn.size) * drawn.covered / drawn.size), drawn.remarks()
    if costs.pages:
        return costs.pages, []
    count = sum(sample.series != MAP_SERIES for sample in run.samples.values())
    return count, ["These are the costs of the run's own pages: for a collection, give --pages."]


def _parts(run: Run, pages: Pages, by: str | None) -> Any:
    ids, drawn = pages.rows["sample"], design(run)
    if by:
        return np.array(values_of([run.samples[page] for page in ids], by))
    return np.array([drawn.pages[page] if drawn else "all" for page in ids])


def _engine(triager: Triager, label: str, costs: Costs, remarks: list[str]) -> _Method:
    pages, own = pages_of(triager.run, label), costs.engines.get(label) or EngineCosts()
    passed = passed_bad = np.zeros(len(pages.rows), bool)
    if costs.share is None or costs.error is None:
        remarks.append("Without a contract (`share` and `error`), every page is checked: T = 0.")
    else:
        triage, passed = triager.triage(label, costs.share, costs.error)
        passed_bad = passed & pages.over(costs.error)
        if triage.obstacle:
            remarks.append(f"Without triage, every page is checked (T = 0): {triage.obstacle}.")

    price = np.full(len(passed), own.page_price, float)
    for name, each in (("input", own.input_price), ("output", own.output_price)):
        price += each / 1e6 * (tokens := pages.counts(f"{name}_tokens"))
        if each and not tokens.any():
            remarks.append(f"{label} reported no {name} tokens, so their price adds nothing.")
    words, errors = pages.counts("words"), pages.counts("word_errors")
    checked, wrong = words * ~passed, errors * ~passed
    units = UnitCosts(costs.keying, costs.correction, costs.checking, own.training, own.markup)

    def per_word(amounts: Floats) -> float:
        return float(pages.sampling.weights @ amounts / (pages.sampling.weights @ words))

    triage_rate, error_rate = (
        1 - per_word(checked),
        float(divide(per_word(wrong), per_word(checked))),
    )
    figures = {
        "method": own.role,
        "engine": label,
        "triage_rate": triage_rate,
        "error_rate": error_rate,
        "break_even": break_even(
            float(np.nan_to_num(error_rate)),
            triage_rate,
            checking=costs.checking / costs.keying,
            training=own.training,
            markup=own.markup / costs.keying,
            price=per_word(price) / costs.keying,
        ),
        # As a share of keying's, the cost is fixed_share + corrected_share × k_d / k_c.
        "fixed_share": per_word(units.ocr(words, checked, 0 * wrong) + price) / costs.keying,
        "corrected_share": (1 - own.training) * per_word(wrong),
    }
    unforeseen = units.ocr(0 * words, words, errors)[passed].max(initial=units.ocr(0.0, 0.0, 1.0))
    return _Method(figures, units.ocr(words, checked, wrong) + price, passed_bad, unforeseen)


def _total(sampling: Sampling, page_costs: Floats, pages: float, unforeseen: float) -> Estimate:
    value, low, high = sampling.mean(page_costs)
    if value is not None and high is not None:
        # Even if every page of the sample was passed or faultless, not all the collection's are.
        unseen = sampling.share(np.zeros(len(page_costs), bool)).high or 0
        high = max(high, value + unseen * unforeseen)
    return scaled(Estimate(value, low, high), pages)


def _bounds(total: Estimate) -> dict[str, float]:
    return dict(zip(("cost", "low", "high"), np.array(total, float).tolist(), strict=True))


@view
def study_plan(run: Run) -> CostPlan | None:
    """The plan for the study's own `[costs]`."""
    if not run.study.costs or not pages_of(run, run.labels[0]).counts("words").any():
        return None
    return cost_plan(run, run.study.costs)


def plan_summary(plan: CostPlan) -> dict[str, Any]:
    return vars(plan) | {"costs": plan.costs.model_dump()}


def summarise(run: Run) -> dict[str, Any]:
    return {"cost": plan_summary(plan)} if (plan := study_plan(run)) else {}
