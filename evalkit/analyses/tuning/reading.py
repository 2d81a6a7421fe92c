"""Making a search's reads: first on the pages that choose, and then on those that judge."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from evalkit.analyses.tuning.holdout import judge
from evalkit.analyses.tuning.racing import Search, Terms, Trial
from evalkit.analyses.tuning.settings import Settings, said
from evalkit.engines.spec import EngineSpec
from evalkit.records import READ, Estimate, Outcome, Sample
from evalkit.stats.intervals import divide, number_sources, sum_rows

if TYPE_CHECKING:
    from evalkit.running.variants import VariantRunner

Scorer = Callable[[Sample, Outcome], Terms]


def _read(runner: VariantRunner, tasks: Sequence[tuple[Sample, EngineSpec]]) -> list[Outcome]:
    outcomes = {(o.sample, o.engine): o for o in runner.read_variants(tasks)}
    return [outcomes[sample.id, spec.label] for sample, spec in tasks]


def choose(
    runner: VariantRunner, settings: Settings, pages: Sequence[Sample], budget: int, terms: Scorer
) -> tuple[EngineSpec | None, dict[str, Any]]:
    """The winner, unless it is the default, and the search's part of a `Tuning`."""

    def read(trials: Sequence[Trial]) -> dict[Trial, Terms]:
        outcomes = _read(runner, [(pages[n], settings.spec(c)) for c, n in trials])
        return {t: terms(pages[t[1]], o) for t, o in zip(trials, outcomes, strict=True)}

    search = Search(settings.space, len(pages), budget, read)
    winner = search.run()
    rungs, step_pages = search.ladder() if winner else ([], 0)
    return settings.spec(winner) if winner else None, {
        "steps": [{"change": change and said(change), "error": error} for change, error in rungs],
        "step_pages": step_pages,
        "choosing": [pages[n].id for n in sorted({n for _, n in search.reads})],
        "candidates": len({candidate for candidate, _ in search.reads}),
        "untried": list(map(said, search.untried)),
        "reads": len(search.reads),
    }


def confirm(
    runner: VariantRunner, specs: Sequence[EngineSpec], pages: Sequence[Sample], terms: Scorer
) -> dict[str, Any]:
    """The held-out part of a `Tuning`, for the default and, if there is one, the candidate."""
    reads = [_read(runner, [(page, spec) for page in pages]) for spec in specs]
    counts = np.array([list(map(terms, pages, outcomes)) for outcomes in reads])
    errors, sizes = counts.transpose(2, 1, 0)
    rates = np.nan_to_num(divide(errors.sum(0), sizes.sum(0))).tolist()
    on_pages = divide(errors, np.maximum(sizes, 1e-9))
    times = [[o.seconds for o in each if o.status in READ and o.seconds] for each in reads]
    groups = number_sources(page.source for page in pages)
    figures: dict[str, Any] = {
        "pages_better": int((on_pages[:, -1] < on_pages[:, 0]).sum()),
        "pages_worse": int((on_pages[:, -1] > on_pages[:, 0]).sum()),
        "held_out": [page.id for page in pages],
        "held_out_groups": int(groups.max()) + 1,
    }
    for n, name in enumerate(("default", "candidate")):
        figures[f"{name}_error"] = rates[n] if n < len(specs) else None
        figures[f"{name}_seconds"] = fmean(times[n]) if n < len(specs) and times[n] else None
    if len(specs) == 1:
        return figures | {"gain": Estimate(None), "p": None, "improved": False, "more_groups": None}
    gain, p, shown, more = judge(sum_rows(groups, errors), sum_rows(groups, sizes))
    p_value = p if np.isfinite(p) else None
    return figures | {"gain": gain, "p": p_value, "improved": shown, "more_groups": more}
