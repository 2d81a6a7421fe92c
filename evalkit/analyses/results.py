"""The results of a run as Python users meet them: every analysis is a method."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from evalkit.analyses.agreement import text as agreement_text
from evalkit.analyses.agreement import views as agreement_views
from evalkit.analyses.breakdown import views as breakdown_views
from evalkit.analyses.cascade import views as cascade_views
from evalkit.analyses.census import views as census_views
from evalkit.analyses.comparison import views as comparison_views
from evalkit.analyses.degradation import views as degradation_views
from evalkit.analyses.errors import views as error_views
from evalkit.analyses.groups import views as group_views
from evalkit.analyses.headroom import limits as headroom_views
from evalkit.analyses.layout import views as layout_views
from evalkit.analyses.maps import views as map_views
from evalkit.analyses.prediction import views as prediction_views
from evalkit.analyses.reject import views as reject_views
from evalkit.analyses.review import views as review_views
from evalkit.analyses.speed import views as speed_views
from evalkit.analyses.structure import views as structure_views
from evalkit.analyses.voting import views as voting_views
from evalkit.results import export as export_views
from evalkit.results import totals
from evalkit.results.run import Run

if TYPE_CHECKING:
    from evalkit.findings.base import Finding

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _method(
    view: Callable[Concatenate[Run, Arguments], Result],
) -> Callable[Concatenate[Results, Arguments], Result]:
    @functools.wraps(view)
    def method(self: Results, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return view(self._run, *args, **kwargs)

    return method


class Results:
    """A scored run. Its methods give DataFrames, and in a notebook it shows its leaderboard."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.folder, self.rules, self.rate = run.folder, run.rules, run.rate.name
        self.engines, self.labels, self.samples = run.engines, run.labels, run.samples

    @property
    def remarks(self) -> list[str]:
        """What was left out, and how the data was paired."""
        return self._run.remarks

    @property
    def findings(self) -> list[Finding]:
        """The reasons to doubt the figures."""
        return self._run.findings

    def judged_by(self, rate: str) -> Results:
        """The same results, whose comparisons, groups, sweeps and maps judge by another rate."""
        return Results(self._run.judged_by(rate))

    def __repr__(self) -> str:
        return f"<Results of {', '.join(self.labels)} on {len(self.samples):,} samples>"

    def _repr_html_(self) -> str:
        from evalkit.report.leaderboard import as_html

        if (run := self._run).untranscribed and not run.compared:
            said = [agreement_text.hint(run), *agreement_text.cautions(run)]
            return as_html(run, agreement_text.table(run), said)
        return as_html(run)

    outcome = _method(Run.outcome)
    outcomes = _method(Run.outcomes)
    summary = _method(totals.summary)
    export = _method(export_views.export)
    structure = _method(structure_views.structure)
    breakdown = _method(breakdown_views.breakdown)
    errors = _method(error_views.errors)
    isri_report = _method(error_views.isri_report)
    compare = _method(comparison_views.compare)
    changes = _method(comparison_views.changes)
    changed_samples = _method(comparison_views.changed_samples)
    review_differences = _method(review_views.review_differences)
    truth_mistakes = _method(review_views.truth_mistakes)
    speed = _method(speed_views.speed)
    throughput = _method(speed_views.throughput)
    cascade = _method(cascade_views.cascade)
    cascade_curve = _method(cascade_views.cascade_curve)
    layout_map = _method(layout_views.layout_map)
    agreement = _method(agreement_views.agreement)
    disagreement = _method(agreement_views.disagreement)
    voting = _method(voting_views.voting)
    error_overlap = _method(voting_views.error_overlap)
    reject_curve = _method(reject_views.reject_curve)
    reject_summary = _method(reject_views.reject_summary)
    accept_rates = _method(reject_views.accept_rates)
    reliability = _method(reject_views.reliability)
    quality_groups = _method(group_views.quality_groups)
    sample_groups = _method(group_views.sample_groups)
    slopes = _method(group_views.slopes)
    degradation = _method(degradation_views.degradation)
    breaking_points = _method(degradation_views.breaking_points)
    robustness = _method(degradation_views.robustness)
    headroom = _method(headroom_views.headroom)
    losses = _method(headroom_views.losses)
    competency = _method(map_views.competency)
    margins = _method(map_views.margins)
    map_surface = _method(map_views.map_surface)
    map_boundary = _method(map_views.map_boundary)
    map_reads = _method(map_views.map_reads)
    map_examples = _method(map_views.map_examples)
    map_breaking_points = _method(map_views.map_breaking_points)
    map_winners = _method(map_views.map_winners)
    map_wins = _method(map_views.map_wins)
    widening = _method(map_views.widening)
    prediction = _method(prediction_views.prediction)
    collection = _method(census_views.collection)
    strata = _method(census_views.strata)
