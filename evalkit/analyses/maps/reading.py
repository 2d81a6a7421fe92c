"""Making a competency map's reads, each engine's at its own boundary."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from evalkit.analyses.maps.design import Search, candidates
from evalkit.analyses.maps.points import Space
from evalkit.analyses.maps.surface import Reads
from evalkit.errors import EvalkitError
from evalkit.measures.base import Measure
from evalkit.measures.criterion import Criterion
from evalkit.records import MAP_SERIES, Document, Outcome, Sample
from evalkit.results.tallies import Scored, counts_of
from evalkit.scoring.rules import Rules
from evalkit.stats.arrays import Floats
from evalkit.synthesis.parameters import parameter

if TYPE_CHECKING:
    from evalkit.running.runner import Runner
    from evalkit.study.map import MapPlan


class Recipes:
    """The sample for each numbered point. It does not depend on how many points follow."""

    def __init__(self, plan: MapPlan, bases: Sequence[Sample], points: Floats, seed: int) -> None:
        self._plan, self._bases, self._seed = plan, bases, seed
        space = Space(plan.axes)
        self._values = {
            name: np.round(values) if parameter(name).whole else values
            for name, values in space.values(points).items()
        }
        self.points = space.in_cube(np.column_stack(list(self._values.values())))
        # Shuffled rounds use the texts evenly, and unrelated to the pattern of the points.
        rng = np.random.default_rng([seed, 1])
        rounds = len(points) // len(bases) + 1
        self._order = np.concatenate([rng.permutation(len(bases)) for _ in range(rounds)])

    def sample(self, number: int, prefix: str) -> Sample:
        point = {name: float(values[number]) for name, values in self._values.items()}
        return replace(
            self._bases[int(self._order[number])],
            id=f"{prefix}{number:05}",
            series=MAP_SERIES,
            defects=self._plan.set | point,
            seed=int(np.random.default_rng([self._seed, 2, number]).integers(2**31)),
        )


def read_map(
    plan: MapPlan,
    bases: Sequence[Sample],
    runner: Runner,
    labels: Sequence[str],
    rules: Rules,
    measures: Sequence[Measure],
    rate: Criterion,
    seed: int,
) -> list[str]:
    """Spend each engine's budget, and return the ids of the samples.

    A second call makes the same choices, so it gets the reads already made from the store.
    """
    bases = [base for base in bases if base.truth is not None]
    if not any(rules.normalise(base.truth or "").strip() for base in bases):
        raise EvalkitError("a map needs samples with truth, and its dataset has none")
    faultless = (Outcome(base.id, "", "ok", Document(base.truth or "")) for base in bases)
    ideal = map(Scored, bases, faultless, repeat(rules))
    if not any(_terms(read, measures, rate)[1] for read in ideal):
        raise EvalkitError(f"the truth holds nothing to count, so no {rate.title} can be mapped")
    points = candidates(plan.design, len(plan.axes), plan.budget, seed)
    recipes = Recipes(plan, bases, points, seed)
    points = recipes.points
    if plan.design != "adaptive":
        samples = [recipes.sample(number, f"{MAP_SERIES}/") for number in range(len(points))]
        tasks = ((sample, label) for sample in samples for label in labels)
        for _ in runner.read(tasks, len(samples) * len(labels)):
            pass
        return [sample.id for sample in samples]

    sources = {source: n for n, source in enumerate(dict.fromkeys(b.source for b in bases))}
    searches = {label: Search(points, rate.accuracy_target(plan.target)) for label in labels}
    rows: dict[str, list[tuple[int, float, float, int]]] = {label: [] for label in labels}
    ids: list[str] = []
    runner.expect(plan.budget * len(labels))
    while left := plan.budget - len(ids) // len(labels):
        batch = {}
        for label, search in searches.items():
            numbers, errors, sizes, of_sources = np.array(rows[label], float).reshape(-1, 4).T
            reads = Reads(points[numbers.astype(int)], errors, sizes, of_sources.astype(int))
            for number in search.next_batch(reads)[:left].tolist():
                # Ids of its own keep out what an engine read for another budget or target.
                sample = recipes.sample(number, f"{MAP_SERIES}/{label}/")
                batch[sample.id] = number, sample, label
        wanted = [(sample, label) for _, sample, label in batch.values()]
        counts = {
            outcome.sample: _terms(Scored(batch[outcome.sample][1], outcome, rules), measures, rate)
            for outcome in runner.read(wanted, len(wanted))
        }
        for number, sample, label in batch.values():
            rows[label].append((number, *counts[sample.id], sources[sample.source]))
        ids += batch
    return ids


def _terms(read: Scored, measures: Sequence[Measure], rate: Criterion) -> tuple[float, float]:
    counts: dict[str, float] = defaultdict(lambda: np.nan, read.counts._asdict())
    for measure in measures:
        counts |= counts_of(measure, read) if rate.name in measure.rates else {}
    errors, size = rate.terms(counts)
    return float(errors), float(size)
