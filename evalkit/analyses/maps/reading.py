"""Making a competency map's reads, each engine's at its own boundary."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from evalkit.analyses.headroom.losses import measurable
from evalkit.analyses.headroom.reading import draw_pages, read_baselines, read_headroom
from evalkit.analyses.maps.design import Search, candidates
from evalkit.analyses.maps.points import Space
from evalkit.analyses.maps.surface import Reads
from evalkit.errors import EvalkitError
from evalkit.measures.base import Measure
from evalkit.measures.criterion import Criterion
from evalkit.records import MAP_SERIES, Document, ImageFile, Outcome, Sample
from evalkit.results.judge import Judge
from evalkit.scoring.rules import Rules
from evalkit.stats.arrays import Floats
from evalkit.synthesis.parameters import parameter

if TYPE_CHECKING:
    from evalkit.running.runner import Runner
    from evalkit.study.map import MapPlan

_MOST_PAGES, _READS_A_PAGE = 32, 8
"""Under a loss, each page is also read as it is, so a map keeps to some of them."""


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
    judge = Judge(rules, measures, rate)
    bases = _usable(plan, bases, judge)
    if not plan.axes:
        return read_headroom(plan, bases, runner, labels, judge, seed)
    runner.expect(plan.budget * len(labels))
    ids: list[str] = []
    left = plan.budget
    terms = dict.fromkeys(labels, judge.terms)
    targets = dict.fromkeys(labels, rate.accuracy_target(plan.target))
    if plan.loss:
        bases = draw_pages(bases, min(_MOST_PAGES, plan.budget // _READS_A_PAGE), seed)
        baselines, ids = read_baselines(bases, runner, labels, judge)
        left -= len(ids) // len(labels)
        baselines = measurable(baselines)
        labels = list(baselines)
        for label, baseline in baselines.items():
            terms[label], targets[label] = baseline.levelled, baseline.target(plan.loss)
    points = candidates(plan.design, len(plan.axes), left, seed)
    recipes = Recipes(plan, bases, points, seed)
    points = recipes.points
    if plan.design != "adaptive":
        samples = [recipes.sample(number, f"{MAP_SERIES}/") for number in range(len(points))]
        tasks = ((sample, label) for sample in samples for label in labels)
        for _ in runner.read(tasks, len(samples) * len(labels)):
            pass
        return ids + [sample.id for sample in samples]

    sources = {source: n for n, source in enumerate(dict.fromkeys(b.source for b in bases))}
    searches = {label: Search(points, targets[label]) for label in labels}
    rows: dict[str, list[tuple[int, float, float, int]]] = {label: [] for label in labels}
    while left:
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
            outcome.sample: terms[outcome.engine](batch[outcome.sample][1], outcome)
            for outcome in runner.read(wanted, len(wanted))
        }
        for number, sample, label in batch.values():
            rows[label].append((number, *counts[sample.id], sources[sample.source]))
        ids += batch
        left -= len(batch) // len(labels)
    return ids


def _usable(plan: MapPlan, bases: Sequence[Sample], judge: Judge) -> list[Sample]:
    if plan.without_truth:
        if not all(isinstance(base.image, ImageFile) for base in bases):
            raise EvalkitError("typeset text has its truth: remove without_truth from the map")
        return [replace(base, truth=None, truth_file=None) for base in bases]
    bases = [base for base in bases if base.truth is not None]
    if not any(judge.rules.normalise(base.truth or "").strip() for base in bases):
        raise EvalkitError(
            "a map needs samples with truth, and its dataset has none: give a loss, such as "
            "--without-truth --loss 2%"
        )
    if not any(judge.terms(b, Outcome(b.id, "", "ok", Document(b.truth or "")))[1] for b in bases):
        raise EvalkitError(
            f"the truth holds nothing to count, so no {judge.rate.title} can be mapped"
        )
    return bases
