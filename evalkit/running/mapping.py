"""Making a competency map's reads, each engine's at its own boundary."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from evalkit.analysis.competency.design import Search, candidates
from evalkit.analysis.competency.points import Floats, Space
from evalkit.analysis.competency.surface import Reads
from evalkit.errors import EvalkitError
from evalkit.records import MAP_SERIES, READ, Outcome, Sample
from evalkit.scoring.rules import Rules
from evalkit.scoring.score import score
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
    seed: int,
) -> list[str]:
    """Spend each engine's budget, and return the ids of the samples.

    A second call makes the same choices, so it gets the reads already made from the store.
    """
    bases = [base for base in bases if base.truth is not None]
    if not any(rules.normalise(base.truth or "").strip() for base in bases):
        raise EvalkitError("a map needs samples with truth, and its dataset has none")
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
    searches = {label: Search(points, plan.target) for label in labels}
    rows: dict[str, list[tuple[int, int, int, int]]] = {label: [] for label in labels}
    ids: list[str] = []
    runner.expect(plan.budget * len(labels))
    while left := plan.budget - len(ids) // len(labels):
        batch = {}
        for label, search in searches.items():
            numbers, errors, characters, of_sources = np.array(rows[label], int).reshape(-1, 4).T
            for number in search.next_batch(Reads(points[numbers], errors, characters, of_sources))[
                :left
            ].tolist():
                # Ids of its own keep out what an engine read for another budget or target.
                sample = recipes.sample(number, f"{MAP_SERIES}/{label}/")
                batch[sample.id] = number, sample, label
        wanted = [(sample, label) for _, sample, label in batch.values()]
        counts = {
            outcome.sample: _count(batch[outcome.sample][1], outcome, rules)
            for outcome in runner.read(wanted, len(wanted))
        }
        for number, sample, label in batch.values():
            rows[label].append((number, *counts[sample.id], sources[sample.source]))
        ids += batch
    return ids


def _count(sample: Sample, outcome: Outcome, rules: Rules) -> tuple[int, int]:
    output = outcome.recognition if outcome.status in READ else ""
    counts = score(sample.truth or "", output, rules=rules).counts
    return counts.character_errors, counts.characters
