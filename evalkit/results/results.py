"""The results of a run as Python users meet them: every view is a method."""

from evalkit.results import comparison, competency, errors, export, prediction, totals
from evalkit.results.run import Run


class Results(Run):
    summary = totals.summary
    export = export.export
    errors, isri_report = errors.errors, errors.isri_report
    compare = comparison.compare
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

    def sample_groups(self) -> dict[str, str]:
        return {}

    def __repr__(self) -> str:
        return f"<Results of {', '.join(self.labels)} on {len(self.samples):,} samples>"
