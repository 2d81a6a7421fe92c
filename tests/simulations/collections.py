"""Seeded simulations of the census's estimate and of triage, against known collections."""

from typing import NamedTuple

import numpy as np

from evalkit.analyses.census import stats as census_draw
from evalkit.analyses.census.stats import variation
from evalkit.analyses.prediction.stats import fit_model
from evalkit.analyses.triage.stats import choose_threshold
from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.sampling import Sampling


class Collection(NamedTuple):
    strata: Indices
    characters: Floats
    errors: Floats


# Each stratum's pages and median error, then the spread of log error within strata.
COLLECTIONS = {
    "three unlike strata": ([(12000, 0.005), (6000, 0.02), (2000, 0.08)], 0.6),
    "a small bad stratum": ([(15000, 0.008), (4400, 0.012), (600, 0.25)], 0.5),
    "heavy tails": ([(10000, 0.004), (7000, 0.015), (3000, 0.05)], 1.0),
    "even pages": ([(10000, 0.01), (10000, 0.04)], 0.2),
    "ten books": ([(500 + 300 * n, 0.004 * 1.4**n) for n in range(10)], 0.6),
    "300 pages in all": ([(150, 0.005), (100, 0.02), (50, 0.08)], 0.6),
}


def collection(name: str) -> Collection:
    parts, spread = COLLECTIONS[name]
    rng = np.random.default_rng(1)
    sizes, medians = zip(*parts, strict=True)
    strata = np.repeat(np.arange(len(parts)), sizes)
    characters = np.ceil(rng.gamma(8, 200, len(strata)))
    rates = np.minimum(np.array(medians)[strata] * rng.lognormal(0, spread, len(strata)), 1)
    return Collection(strata, characters, 1.0 * rng.binomial(characters.astype(int), rates))


def draw(
    pages: Collection, count: int, method: str, rng: np.random.Generator
) -> tuple[Indices, Sampling]:
    strata = pages.strata if method == "stratified" else np.zeros_like(pages.strata)
    sizes = np.bincount(strata)
    drawn = census_draw.draw(strata, count, rng, sequential=method == "sequential")
    return drawn, Sampling(np.arange(count), strata[drawn], sizes.astype(float))


def estimates(name: str, count: int, method: str, trials: int) -> tuple[float, float, float]:
    """The bias as a share of the true error rate, the coverage and the mean width."""
    pages, rng = collection(name), np.random.default_rng(2)
    truth = pages.errors.sum() / pages.characters.sum()
    draws = (draw(pages, count, method, rng) for _ in range(trials))
    found = [sampling.ratio(pages.errors[at], pages.characters[at]) for at, sampling in draws]
    value, low, high = np.array(found).T
    covered = (low <= truth) & (truth <= high)
    return value.mean() / truth - 1, covered.mean(), (high - low).mean()


def planned_width(name: str, precision: float, trials: int) -> float:
    """The half-width reached by as many pages as a pilot of 60 asks for, over that wanted."""
    pages, rng, reached = collection(name), np.random.default_rng(3), []
    for _ in range(trials):
        at, pilot = draw(pages, 60, "stratified", rng)
        found = variation(pages.errors[at], pages.characters[at], pages.strata[at], pilot.weights)
        count = max(found.pages_needed(precision, len(pages.strata)), 20)
        at, sampling = draw(pages, count, "stratified", rng)
        _, low, high = np.array(sampling.ratio(pages.errors[at], pages.characters[at]))
        reached.append((high - low) / 2 / precision)
    return float(np.median(reached))


def triage_trials(
    name: str, count: int, share: float, method: str, trials: int, *, fitted: bool = False
) -> tuple[float, float]:
    """How often under `share` of the collection is passed with over 2% error; the share passed.

    Each page shows a noisy symptom of its error. With `fitted`, a model is fitted to each sample,
    the threshold comes from its held-out predictions, and the final model triages the collection.
    """
    pages, rng = collection(name), np.random.default_rng(4)
    error = pages.errors / pages.characters
    symptom = (error + 0.001) * rng.lognormal(0, 0.5, len(error))
    features = [{"doubt": value} for value in symptom.tolist()]
    kept, rates = [], []
    for _ in range(trials):
        at, sampling = draw(pages, count, method, rng)
        held_out, predicted = symptom[at], symptom
        if fitted and (fit := fit_model("full", [features[i] for i in at], error[at], at, 1600)):
            held_out, predicted = (
                fit[1].error,
                fit[0].regression.errors(symptom[:, None], ["doubt"]),
            )
        choice = choose_threshold(held_out, error[at] > 0.02, sampling, share)
        passed = predicted < (choice.threshold if choice else 0)
        kept.append((passed & (error > 0.02)).mean() < share)
        rates.append(passed.mean())
    return float(np.mean(kept)), float(np.mean(rates))
