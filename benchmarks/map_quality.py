"""How right maps are: their intervals in simulations, and their sides on real engines.

Adaptive reads, plain grids and Sobol points get one budget, and are judged on a separate grid.
It makes about 80,000 reads, in some ten minutes; the cache makes a second run quick.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
from scipy.ndimage import map_coordinates

from benchmarks.harness import Row
from evalkit.analyses.maps.domain import band, contest, even_cover
from evalkit.analyses.maps.fitted import all_maps
from evalkit.analyses.maps.points import even_lattice
from evalkit.analyses.maps.reading import Recipes, read_map
from evalkit.analyses.maps.surface import Surface
from evalkit.corpus.synthetic import synthetic_samples
from evalkit.engines.spec import parse_engines
from evalkit.measures import MEASURES
from evalkit.measures.criterion import Rates
from evalkit.records import READ, Sample
from evalkit.results.run import Run
from evalkit.running.runner import Runner
from evalkit.scoring.rules import Rules
from evalkit.scoring.score import score
from evalkit.stats.arrays import Floats
from evalkit.store import Store
from evalkit.study.map import TEXTS, MapPlan
from evalkit.study.stored import keep_study
from evalkit.study.study import Study
from tests.simulations import maps as simulation
from tests.simulations.maps import Engine, coverage

BUDGET = 300
SEEDS = range(10)
REFERENCE_SEED = 1_000_000
READS_A_CELL = 16


class Case(NamedTuple):
    engine: str
    plan: MapPlan
    side: int
    """Of the reference grid."""
    grid_sides: Sequence[int]


PLANE = {"blur": (0.5, 3.5), "thrs": (0.15, 0.85)}
FLAT = MapPlan(axes=PLANE, set={"sens": 0.05, "jitt": 0.1}, budget=BUDGET)
SOLID = MapPlan(axes=PLANE | {"sens": (0, 0.2)}, set={"jitt": 0.1}, budget=BUDGET)
CASES = {
    "Tesseract, 2 axes": Case("tesseract", FLAT, 21, (6, 10, 17)),
    "Ocrad, 2 axes": Case("ocrad", FLAT, 21, (6, 10, 17)),
    "Ocrad, 3 axes": Case("ocrad", SOLID, 11, (4, 5, 6)),
}


SIMULATIONS = 100
SIMULATED: dict[str, Callable[[int], Surface]] = {
    "300 reads of 400 lines": lambda seed: simulation.mapped(Engine(seed)),
    "300 reads of 6 pages": lambda seed: simulation.mapped(Engine(seed, pages=6, length=1500)),
    "5 × 5 grid of 4 lines": lambda seed: simulation.gridded(Engine(seed, pages=4)),
}


def texts(seed: int) -> list[Sample]:
    return synthetic_samples(count=TEXTS, seed=seed)


def read_grid(case: Case, side: int, each: int, seed: int) -> tuple[Floats, Floats]:
    """Errors and characters, as arrays with a row for each read and a column for each cell."""
    cells = even_lattice(side, len(case.plan.axes))
    recipes = Recipes(case.plan, texts(seed), np.tile(cells, (each, 1)), seed)
    samples = {s.id: s for s in (recipes.sample(n, "") for n in range(each * len(cells)))}
    counts = {}
    with Store.in_memory() as store, Runner(parse_engines([case.engine]), store) as runner:
        for outcome in runner.read((sample, case.engine) for sample in samples.values()):
            output = outcome.recognition if outcome.status in READ else ""
            scored = score(samples[outcome.sample].truth or "", output).counts
            counts[outcome.sample] = scored.character_errors, scored.characters
    errors, characters = np.array([counts[name] for name in samples], float).T
    return errors.reshape(each, -1), characters.reshape(each, -1)


def reference(case: Case) -> tuple[Floats, Floats]:
    """The cells over 1.96 standard errors from the target, and whether each is inside."""
    errors, characters = read_grid(case, case.side, READS_A_CELL, REFERENCE_SEED)
    rates, allowed = errors.sum(0) / characters.sum(0), 1 - case.plan.target
    spread = (errors - rates * characters).std(0, ddof=1) / characters.mean(0)
    clear = np.abs(rates - allowed) > 1.96 * spread / READS_A_CELL**0.5
    return even_lattice(case.side, len(case.plan.axes))[clear], rates[clear] <= allowed


def mapped(case: Case, design: str, seed: int, cells: Floats) -> Floats:
    """The accuracy that `evalkit map` gives at the cells."""
    plan = case.plan.model_copy(update={"design": design})
    store = Store.in_memory()
    with Runner(parse_engines([case.engine]), store) as runner:
        judging = Rules(), MEASURES, Rates(MEASURES, None).chosen
        ids = read_map(plan, texts(seed), runner, [case.engine], *judging, seed)
    store.keep_only(ids, [case.engine])
    store.notes.study = keep_study(Study(map=plan))
    return band(all_maps(Run(store))[0].surfaces[case.engine], cells).value


def interpolated(case: Case, side: int, seed: int, cells: Floats) -> Iterator[Floats]:
    """A plain grid within the budget, interpolated in error rate and in its logarithm."""
    axes = len(case.plan.axes)
    errors, characters = read_grid(case, side, BUDGET // side**axes, seed)
    rates = (errors.sum(0) / characters.sum(0)).reshape([side] * axes)
    places = cells.T * (side - 1)
    yield 1 - map_coordinates(rates, places, order=1, mode="nearest")
    yield 1.02 - np.exp(map_coordinates(np.log(rates + 0.02), places, order=1, mode="nearest"))


def compare(name: str, case: Case) -> Iterator[Row]:
    cells, inside = reference(case)

    def wrong(accuracy: Floats) -> float:
        return 100 * float(((accuracy >= case.plan.target) != inside).mean())

    ours, sobol = (
        [wrong(mapped(case, design, seed, cells)) for seed in SEEDS]
        for design in ("adaptive", "sobol")
    )
    grids: dict[str, list[float]] = {}
    for side in case.grid_sides:
        for seed in SEEDS:
            scales = zip(("linear", "log"), interpolated(case, side, seed, cells), strict=True)
            for scale, accuracy in scales:
                grids.setdefault(f"best grid ({side} a side, {scale})", []).append(wrong(accuracy))
    best = min(grids, key=lambda grid: fmean(grids[grid]))
    work = f"{name}: wrong of {len(cells)} clear cells {_error(ours)}"
    for peer, theirs in (best, grids[best]), ("Sobol points", sobol):
        yield Row(work, fmean(ours), "%", f"{peer} {_error(theirs)}", fmean(theirs), "2×")


def _error(figures: list[float]) -> str:
    return f"(± {stdev(figures) / len(figures) ** 0.5:.2f})"


def simulate(name: str, make: Callable[[int], Surface]) -> Iterator[Row]:
    surfaces = [make(seed) for seed in range(SIMULATIONS)]
    held = np.mean([coverage(surface) for surface in surfaces], axis=0)
    for figure, share in zip(("share mastered", "breaking points", "band"), held, strict=True):
        yield Row(f"{name}: coverage of the {figure}", 100 * share, "%", target="92 to 98%")
    pairs = [contest(surfaces[n : n + 2], even_cover(2)) for n in range(0, SIMULATIONS, 2)]
    called = fmean(pair.decided[pair.side != "outside"].mean() for pair in pairs)
    yield Row(f"{name}: a winner among equal engines", 100 * called, "%", target="at most 6%")


def measure() -> Iterator[Row]:
    for name, make in SIMULATED.items():
        yield from simulate(name, make)
    for name, case in CASES.items():
        if shutil.which(case.engine):
            yield from compare(name, case)
        else:
            yield Row(f"{name}: {case.engine} is not installed", None)
