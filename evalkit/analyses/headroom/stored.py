"""A run's reads under a loss, found again in its store."""

from __future__ import annotations

from evalkit.analyses.headroom.losses import HARMLESS, PAGE, TRIAL, UNCHANGED, Baseline
from evalkit.records import MAP_SERIES, Outcome, Sample
from evalkit.results.judge import Judge, Terms
from evalkit.results.run import Run, view


@view
def trials(run: Run, engine: str) -> list[tuple[Sample, Outcome]]:
    samples = (s for s in run.samples.values() if s.series == MAP_SERIES and PAGE in s.metadata)
    return [(sample, read) for sample in samples if (read := run.outcome(sample.id, engine))]


def is_baseline(sample: Sample) -> bool:
    return sample.metadata.get(TRIAL) in (UNCHANGED, HARMLESS)


@view
def baseline(run: Run, engine: str) -> Baseline:
    judge = Judge(run.rules, run.given_measures, run.rate)
    counted = {read.sample: read.counts for read in run.counted[engine]}

    def terms(sample: Sample, outcome: Outcome) -> Terms:
        # Stored counts serve where they exist, since a user's measure may not be at hand.
        if counts := counted.get(sample.id):
            errors, size = run.rate.terms(counts)
            return float(errors), float(size)
        return judge.terms(sample, outcome)

    return Baseline(
        (read for read in trials(run, engine) if is_baseline(read[0])), run.rules, terms
    )
