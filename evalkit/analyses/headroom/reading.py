"""Making the reads: the pages as they are, then each defect near each engine's limit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from evalkit.analyses.headroom import losses
from evalkit.analyses.headroom.ladders import Ladder
from evalkit.analyses.headroom.losses import Baseline, Loss, page_of, trial_of
from evalkit.analyses.headroom.pages import described, ladders_to_try, with_jpeg_size
from evalkit.analyses.headroom.search import PILOT, STEPS, next_step
from evalkit.errors import EvalkitError
from evalkit.records import Outcome, Sample
from evalkit.results.judge import Judge
from evalkit.synthesis.seeds import derive_seed

if TYPE_CHECKING:
    from evalkit.running.runner import Runner
    from evalkit.study.map import MapPlan


def draw_pages(bases: Sequence[Sample], count: int, seed: int) -> list[Sample]:
    """Pages whose images open. A larger count keeps those of a smaller one."""
    shuffled = (bases[n] for n in np.random.default_rng([seed, 3]).permutation(len(bases)))
    pages = list(islice(filter(None, map(described, shuffled)), count))
    if not pages:
        raise EvalkitError("none of the images can be opened: `evalkit inspect` says why")
    return [replace(page, seed=derive_seed(seed, page.id) % 2**31) for page in pages]


def read_baselines(
    pages: Sequence[Sample], runner: Runner, labels: Sequence[str], judge: Judge
) -> tuple[dict[str, Baseline], list[str]]:
    """Each engine's baseline, and the ids of the samples read."""
    trials: dict[str, dict[str, float | str]] = {losses.UNCHANGED: {}}
    if pages[0].truth is None:
        trials[losses.HARMLESS] = dict(losses.HARMLESS_CHANGE)
    tasks = [
        (trial_of(page, label, name, defects), label)
        for label in labels
        for name, defects in trials.items()
        for page in pages
    ]
    reads = _read(runner, tasks)
    runner.require_reads()
    baselines = {
        label: Baseline(
            (read for read in reads if read[1].engine == label), judge.rules, judge.terms
        )
        for label in labels
    }
    if not any(baseline.size for baseline in baselines.values()):
        raise EvalkitError(
            f"no engine read anything that {judge.rate.title} counts on the pages as they are, so "
            "there is nothing to lose: try another engine or language"
        )
    return baselines, [sample.id for sample, _ in tasks]


def read_headroom(
    plan: MapPlan,
    bases: Sequence[Sample],
    runner: Runner,
    labels: Sequence[str],
    judge: Judge,
    seed: int,
) -> list[str]:
    """Search each ladder within each engine's budget, and return the ids of the samples."""
    assert plan.loss
    reads_a_page = 1 + plan.without_truth + STEPS * len(plan.defects)
    pages = draw_pages(bases, max(PILOT, plan.budget // reads_a_page), seed)
    if not (chosen := ladders_to_try(plan, pages)):
        raise EvalkitError("every defect to try is also set: remove the --set, or try another")
    runner.expect(min(plan.budget, reads_a_page * len(pages)) * len(labels))
    baselines, ids = read_baselines(pages, runner, labels, judge)
    left = dict.fromkeys(labels, plan.budget - len(ids) // len(labels))
    read: dict[tuple[str, str], dict[int, list[Loss]]] = {
        (label, name): defaultdict(list)
        for label in labels
        for name in chosen
        if baselines[label].size
    }
    while True:
        tasks, places = [], []
        for (label, name), steps in read.items():
            own = [page for page in pages if page_of(page) in baselines[label].pages]
            if wanted := next_step(steps, len(chosen[name].levels), len(own), plan.loss):
                step, count = wanted
                numbers = range(len(steps.get(step, ())), count)
                # A level is begun only if it can be finished.
                if len(own) - numbers.start <= left[label]:
                    left[label] -= len(numbers)
                    for n in numbers:
                        tasks.append((_degraded(own[n], n, label, chosen[name], step, plan), label))
                        places.append(steps[step])
        if not tasks:
            return ids
        for place, (sample, outcome) in zip(places, _read(runner, tasks), strict=True):
            place.append(baselines[outcome.engine].loss(sample, outcome))
            ids.append(sample.id)


def _degraded(
    page: Sample, number: int, label: str, ladder: Ladder, step: int, plan: MapPlan
) -> Sample:
    name, level = ladder.parameter, float(ladder.levels[step])
    # Pages that already lean one way would gain from a turn the other way.
    value = -level if name == "skew" and number % 2 else level
    sample = trial_of(page, label, ladder.trial(level), plan.set | {name: value})
    return with_jpeg_size(sample, int(level)) if name == "jpeg" else sample


def _read(runner: Runner, tasks: list[tuple[Sample, str]]) -> list[tuple[Sample, Outcome]]:
    outcomes = {outcome.sample: outcome for outcome in runner.read(tasks, len(tasks))}
    return [(sample, outcomes[sample.id]) for sample, _ in tasks]
