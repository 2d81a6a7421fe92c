"""Whether a cascade's intervals hold the truth, and how often a useless one is advised."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr

import evalkit
from benchmarks.harness import Row, data
from evalkit.analyses.cascade.stats import COST, Pages, Rule, best_cascade

TRIALS = 400
_POPULATION = 100_000
"""Pages enough to stand for all, on which a rule's true figures are measured."""


@dataclass(frozen=True)
class World:
    """Pages of log-normal length and difficulty. The first engine is the cheapest."""

    sources: int
    insight: float
    """The correlation of an engine's signal with its log odds of error."""
    spread: float = 1.2
    """The standard deviation of those log odds."""
    errors: tuple[float, ...] = (0.04, 0.01)
    """Each engine's median error rate."""
    costs: tuple[float, ...] = (0.01, 1)
    copies: int = 1
    length_spread: float = 0.6
    ruined: float = 0
    """The share of sources on which the first engine makes three errors a character, unawares."""

    def draw(self, rng: np.random.Generator) -> Pages:
        groups = np.arange(self.sources).repeat(self.copies)
        shape = len(self.errors), len(groups)

        def normal() -> np.ndarray:
            of_source = rng.normal(size=(shape[0], self.sources))[:, groups]
            return 0.8 * of_source + 0.6 * rng.normal(size=shape)

        lengths = np.ceil(1500 * rng.lognormal(0, self.length_spread, self.sources))[groups]
        difficulty = 0.6 * normal()[0] + 0.8 * normal()
        rates = expit(logit(self.errors)[:, None] + self.spread * difficulty)
        errors = rng.binomial(lengths.astype(int), rates) * 1.0
        errors[0] += 3 * lengths * (rng.random(self.sources) < self.ruined)[groups]
        costs = np.array(self.costs)[:, None] * rng.lognormal(0, 0.3, shape)
        signals = {
            (engine, name): ndtr(np.sqrt(1 - insight**2) * noise - insight * difficulty[engine])
            for name, insight in {"best": self.insight, "useless": 0, "idle": 0}.items()
            for engine, noise in enumerate(normal())
        }
        return Pages(np.stack([errors, lengths + 0 * errors, costs], -1), signals, groups)


USELESS = {
    "12 pages": World(12, 0),
    "30 pages": World(30, 0),
    "100 pages": World(100, 0),
    "1,000 pages": World(1000, 0),
    "40 very skewed pages": World(40, 0, spread=2.2),
    "40 pages of very uneven length": World(40, 0, length_spread=2),
    "60 pages, 5% ruined": World(60, 0, ruined=0.05),
    "16 pages, 20 copies of each": World(16, 0, copies=20),
    "60 pages, equal engines": World(60, 0, errors=(0.02, 0.02)),
    "60 pages, 4 engines": World(60, 0, errors=(0.08, 0.04, 0.02, 0.01), costs=(0.01, 0.1, 0.3, 1)),
}
USEFUL = {name: replace(world, insight=0.9) for name, world in USELESS.items()}


class Shares(NamedTuple):
    """Of the trials. An interval that is not given misleads no one, and counts as holding."""

    advised: float
    accuracy_held: float
    cost_held: float
    gain_held: float


def true_figures(population: Pages, rule: Rule) -> tuple[float, float, float]:
    """Accuracy, cost and gain, worked out apart from the product's own arithmetic."""
    cheap, dear = population.amounts[rule.cheap], population.amounts[rule.dear]
    sent = population.signals[rule.cheap, rule.signal] < rule.threshold
    errors, size, _ = cheap.sum(0) + sent @ (dear - cheap)
    means = population.amounts.mean(1)
    cost = means[rule.cheap, COST] + np.mean(sent * dear[:, COST])
    alone = [(spent, wrong / of) for wrong, of, spent in means]
    splits = [
        np.interp(cost, *zip(one, other, strict=True))
        for one in alone
        for other in alone
        if one[0] <= min(cost, other[0])
    ]
    return 1 - errors / size, cost, min(splits) - errors / size


def simulate(world: World, trials: int = TRIALS, population: int = _POPULATION) -> Shares:
    rng = np.random.default_rng(1)
    everything = replace(world, sources=population, copies=1).draw(rng)
    rows = []
    for _ in range(trials):
        found = best_cascade(world.draw(rng))
        _, low, high = np.array([found.accuracy, found.cost, found.gain], float).T
        truth = np.array(true_figures(everything, found.rule))
        rows.append([found.is_worthwhile, *~((truth < low) | (truth > high))])
    return Shares(*np.mean(rows, 0))


def measure() -> Iterator[Row]:
    for kind, worlds, target in (("useless", USELESS, "5%"), ("useful", USEFUL, "")):
        for name, world in worlds.items():
            advised, *held = 100 * np.array(simulate(world))
            yield Row(f"{name}, {kind} signal: advised", advised, "%", target=target)
            for figure, share in zip(("accuracy", "cost", "gain"), held, strict=True):
                yield Row(f"Its interval holds the true {figure}", share, "%", target="95%")
    yield from _old_books()


def _old_books() -> Iterator[Row]:
    engines = ["tesseract", "ocrad", "gocr"]
    if not (books := data("real", "old-books")) or not all(map(shutil.which, engines)):
        yield Row("old-books, with Tesseract, Ocrad and GOCR", None)
        return
    images = books / "binarized_300dpi" / "minimum" / "tiff"
    with tempfile.TemporaryDirectory() as scratch:
        run = evalkit.run(images, engines, truth=books / "groundtruth", out=scratch)
        [row] = run.cascade().to_dict("records")
    name = f"old-books, {row['cheap']} then {row['dear']} ({row['verdict']})"
    for figure in ("accuracy", "sent", "gain"):
        yield Row(f"{name}: {figure}", 100 * row[figure], "%")
