"""The results of a run as Python users meet them: every view is a method."""

from evalkit.results import (
    breakdown,
    census,
    changes,
    comparison,
    competency,
    degradation,
    errors,
    export,
    groups,
    prediction,
    reject,
    speed,
    totals,
    voting,
)
from evalkit.results.run import Run


class Results(Run):
    """Within each topic, the view that shares its module's name comes last: it hides the module."""

    summary = totals.summary
    breakdown = breakdown.breakdown
    export = export.export
    isri_report = errors.isri_report
    errors = errors.errors

    compare = comparison.compare
    changed_samples = changes.changed_samples
    changes = changes.changes
    throughput = speed.throughput
    speed = speed.speed
    error_overlap = voting.error_overlap
    voting = voting.voting

    reject_curve = reject.reject_curve
    reject_summary = reject.reject_summary
    accept_rates = reject.accept_rates
    reliability = reject.reliability

    quality_groups = groups.quality_groups
    sample_groups = groups.sample_groups
    slopes = groups.slopes
    breaking_points = degradation.breaking_points
    robustness = degradation.robustness
    degradation = degradation.degradation

    map_surface = competency.map_surface
    map_boundary = competency.map_boundary
    map_reads = competency.map_reads
    map_examples = competency.map_examples
    map_breaking_points = competency.map_breaking_points
    map_winners = competency.map_winners
    map_wins = competency.map_wins
    margins = competency.margins
    competency = competency.competency

    prediction = prediction.prediction
    collection = census.collection
    strata = census.strata

    def __repr__(self) -> str:
        return f"<Results of {', '.join(self.labels)} on {len(self.samples):,} samples>"
