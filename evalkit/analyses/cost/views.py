"""What converting a collection will cost, by keying and by each engine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalkit.analyses.census.views import Pages, design, pages_of
from evalkit.analyses.cost.stats import UnitCosts, break_even, read_prices
from evalkit.analyses.triage.views import Triage, Triager, share_checked
from evalkit.corpus.metadata import values_of
from evalkit.errors import EvalkitError
from evalkit.records import MAP_SERIES, Estimate
from evalkit.results.run import Run, view
from evalkit.results.verdict import withheld
from evalkit.stats.arrays import Flags, Floats
from evalkit.stats.intervals import divide, scaled
from evalkit.stats.sampling import Sampling
from evalkit.study.decisions import Costs, EngineCosts
from evalkit.study.requirements import check_costs

KEYING = "keying"
NO_CHECKING_COST = (
    "give the cost of checking one word against its image, as --checking or under [costs] in the "
    "study. Write 0 if it is negligible"
)

Listing = Callable[[Triage], "pd.Series[bool] | None"]
"""Whether a triage lists each page of the collection for checking; None if that is unknown."""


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
    """Each method in each stratum, with the `cheapest` estimate marked.

    A method is a `contender` unless its interval lies wholly above the cheapest one's.
    """
    remarks: list[str]
    doubts: list[str]
    """Those of the remarks that may make a total wrong."""
    noun: str = "page"
    """What `pages` counts: in a run over lines, it is lines."""
    provisional: bool = False
    """Whether what was found leaves the errors, and so the cheapest method, in doubt."""


class _Method(NamedTuple):
    figures: dict[str, Any]
    page_costs: Floats
    passed_bad: Flags
    unforeseen: float = 0
    """What a page unlike the sample's may add: checking the worst one passed, or one correction."""


def cost_plan(
    run: Run, costs: Costs, triager: Triager | None = None, listing: Listing | None = None
) -> CostPlan:
    check_costs(costs, run.labels, list(run.samples.values()))
    pages, drawn = pages_of(run, run.labels[0]), design(run)
    if not (words := pages.counts("words")).any():
        raise EvalkitError("no page of these results has words of truth: run a transcribed sample")
    count, remarks = _size(run, costs)
    doubts = drawn.remarks() if drawn else []
    figures = {"method": KEYING, "engine": "", "break_even": np.nan}
    methods = [_Method(figures, costs.keying * words, np.zeros(len(words), bool))]
    triager = triager or Triager(run)
    methods += [_engine(triager, listing, label, costs, count, remarks) for label in run.labels]
    doubts += _without_tokens(run, costs)
    if costs.pages and run.noun not in ("page", "sample"):
        doubts.append(
            f"The run is of {run.noun}s, so the collection's size is taken as {count:,} "
            f"{run.noun}s. Whole pages would cost more."
        )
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
            doubts.append(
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
        _with_contenders(pd.DataFrame(rows)),
        list(dict.fromkeys(doubts + remarks)),
        doubts,
        run.noun,
        bool(withheld(run)),
    )


def _with_contenders(strata: pd.DataFrame) -> pd.DataFrame:
    ceiling = strata["stratum"].map(strata[strata["cheapest"]].set_index("stratum")["high"])
    # A missing bound compares as false, and so rules nothing out.
    return strata.assign(contender=~(strata["low"] > ceiling))


def _size(run: Run, costs: Costs) -> tuple[int, list[str]]:
    if drawn := design(run):
        return round((costs.pages or drawn.size) * drawn.covered / drawn.size), []
    if costs.pages:
        return costs.pages, []
    count = sum(sample.series != MAP_SERIES for sample in run.samples.values())
    return count, [
        f"These are the costs of the run's own {run.noun}s: for a collection, give --pages."
    ]


def _without_tokens(run: Run, costs: Costs) -> list[str]:
    return [
        f"{label} reported no {name} tokens, so their price adds nothing."
        for label, own in costs.engines.items()
        for name, price in (("input", own.input_price), ("output", own.output_price))
        if price and not pages_of(run, label).counts(f"{name}_tokens").any()
    ]


def _parts(run: Run, pages: Pages, by: str | None) -> Any:
    ids, drawn = pages.rows["sample"], design(run)
    if by:
        return np.array(values_of([run.samples[page] for page in ids], by))
    return np.array([drawn.pages[page] if drawn else "all" for page in ids])


def _checked(
    triager: Triager, listing: Listing | None, triage: Triage, passed: Flags, count: int
) -> Floats:
    """Of the pages that each one of the sample stands for, the share that triage has checked.

    The page's own lot is known. That of the others is estimated, unless `listing` has it.
    """
    pages, known = pages_of(triager.run, triage.engine), None
    stands_for = np.maximum(pages.sampling.weights * count / pages.sampling.weights.sum(), 1)
    if listing and triage.threshold is not None and (listed := listing(triage)) is not None:
        others = listed.drop(pages.rows["sample"].tolist(), errors="ignore")
        known = float(others.mean()) if len(others) else None
    rest = share_checked(~passed, stands_for - 1, known)
    checked: Floats = (triager.lists(triage) + (stands_for - 1) * rest) / stands_for
    return checked


def _engine(
    triager: Triager,
    listing: Listing | None,
    label: str,
    costs: Costs,
    count: int,
    remarks: list[str],
) -> _Method:
    if costs.checking is None:
        raise EvalkitError(NO_CHECKING_COST)
    pages, own = pages_of(triager.run, label), costs.engines.get(label) or EngineCosts()
    noun = triager.run.noun
    checking, passed_bad = np.ones(len(pages.rows)), np.zeros(len(pages.rows), bool)
    if costs.share is None or costs.error is None:
        remarks.append(
            f"Every {noun} is checked by a person. To let some pass unseen, give --share and "
            f"--error: what share of the {noun}s may stay over what error."
        )
    else:
        triage, passed = triager.triage(label, costs.share, costs.error)
        passed_bad = passed & pages.over(costs.error)
        checking = _checked(triager, listing, triage, passed, count)
        if triage.obstacle:
            remarks.append(f"Every {noun} is checked by a person: {triage.obstacle}.")

    price = read_prices(own, pages.counts("input_tokens"), pages.counts("output_tokens"))
    words, errors = pages.counts("words"), pages.counts("word_errors")
    checked, wrong = words * checking, errors * checking
    units = UnitCosts(costs.keying, costs.correction, costs.checking, own.training, own.markup)

    def per_word(amounts: Floats) -> float:
        return float(pages.sampling.weights @ amounts / (pages.sampling.weights @ words))

    # As a share of keying's, the cost is fixed_share + corrected_share × k_d / k_c.
    fixed_share = per_word(units.ocr(words, checked, 0 * wrong) + price) / costs.keying
    passed = checking < 1
    page_words = float(np.average(words, weights=pages.sampling.weights))
    corrections = _allowing_for_unseen(
        pages.sampling.ratio(wrong, words),
        pages.sampling,
        errors[passed].max(initial=1) / page_words,
    )
    # The most corrections give the lowest ratio.
    ratio, low, high = (
        np.nan if rate is None else break_even((1 - own.training) * rate, price=fixed_share)
        for rate in (corrections.value, corrections.high, corrections.low)
    )
    figures = {
        "method": own.role,
        "engine": label,
        "triage_rate": 1 - per_word(checked),
        "error_rate": float(divide(per_word(wrong), per_word(checked))),
        "break_even": ratio,
        "break_even_low": low,
        "break_even_high": high,
        "fixed_share": fixed_share,
        "corrected_share": (1 - own.training) * per_word(wrong),
    }
    unforeseen = units.ocr(0 * words, words, errors)[passed].max(initial=units.ocr(0.0, 0.0, 1.0))
    return _Method(figures, units.ocr(words, checked, wrong) + price, passed_bad, unforeseen)


def _total(sampling: Sampling, page_costs: Floats, pages: float, unforeseen: float) -> Estimate:
    return scaled(_allowing_for_unseen(sampling.mean(page_costs), sampling, unforeseen), pages)


def _allowing_for_unseen(found: Estimate, sampling: Sampling, unforeseen: float) -> Estimate:
    """Even if every page of the sample was passed or faultless, not all the collection's are."""
    if found.value is None or found.high is None:
        return found
    unseen = sampling.share(np.zeros(len(sampling.sources), bool)).high or 0
    return Estimate(found.value, found.low, max(found.high, found.value + unseen * unforeseen))


def _bounds(total: Estimate) -> dict[str, float]:
    return dict(zip(("cost", "low", "high"), np.array(total, float).tolist(), strict=True))


@view
def study_plan(run: Run) -> CostPlan | None:
    """The plan for the study's own `[costs]`."""
    costs = run.study.costs
    if not costs or costs.checking is None:
        return None
    return cost_plan(run, costs) if pages_of(run, run.labels[0]).counts("words").any() else None


def plan_summary(plan: CostPlan) -> dict[str, Any]:
    return vars(plan) | {"costs": plan.costs.model_dump()}


def summarise(run: Run) -> dict[str, Any]:
    return {"cost": plan_summary(plan)} if (plan := study_plan(run)) else {}
