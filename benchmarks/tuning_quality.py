"""What `evalkit tune` gains on real scans, how near it comes to a full grid, and how often it errs.

Optuna is a peer, if it is installed. Tesseract's reads are cached, so only a first run is slow.
"""

import shutil
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import evalkit
from benchmarks.harness import Row, data
from evalkit.analyses.tuning.racing import Candidate, Space
from evalkit.preparing.steps import OFFERED
from tests.simulations.tuning import Table, claims_a_gain, grid, simulated

BUDGET, SPLITS, NEAR = 300, 4, 0.05
# Images, truth, how books are known, and the target.
COLLECTIONS = {
    "sroie": ("img", "box", None, "15%"),
    "nubis": ("images", "alto", "(?P<book>[^_]+)_", "35%"),
}
UNSEEN_SEEDS = range(10_000, 10_100)
"""The search was developed on seeds under 1,000."""
LINES = 24
DEFECTS = {
    "Coarse": {"resn": 90, "blur": 0.6, "sens": 0.1},
    "Noisy": {"resn": 150, "blur": 1.6, "sens": 0.2},
    "Faint": {"resn": 120, "blur": 1.0, "thrs": 0.6, "sens": 0.08},
}
"""The search was developed on none of these."""
CHAINS = Space({step: OFFERED[step] for step in ("flatten", "denoise", "scale", "threshold")}, {})


def held_out(name: str, workers: int | None = None) -> Iterator[Row]:
    """With so few pages, much depends on which are held out, so there are several splits."""
    if not (folder := data("real", name)):
        yield Row(f"{name} needs EVALKIT_TEST_DATA", None)
        return
    images, truth, books, target = COLLECTIONS[name]
    settings = {"truth": folder / truth, "name_fields": books, "fold": "case,typography"}
    falls = []
    for seed in range(SPLITS):
        with TemporaryDirectory() as out:
            how = {"budget": BUDGET, "seed": seed, "workers": workers, "out": out}
            found = evalkit.tune(folder / images, "tesseract", **settings, **how).tuning
        before, after = found.default_error, found.candidate_error or found.default_error
        falls.append(100 * (1 - after / before))
        work = (
            f"{name}, seed {seed}: {before:.2%} to {after:.2%} with `{found.candidate}`, in "
            f"{found.reads} reads; gain {'shown' if found.improved else 'not shown'}"
        )
        yield Row(work, falls[-1], "%")
    yield Row(f"{name}: mean fall of the held-out error", np.mean(falls), "%", target=target)


def degraded_lines(defects: dict[str, float]) -> Table:
    """Tesseract's errors with every chain on every line."""
    from evalkit.synthesis.texts import read_paragraphs

    texts = [p[:70].rpartition(" ")[0] for p in read_paragraphs("prose") if len(p) > 70][:LINES]
    lines = [evalkit.typeset(t, unit="line", defects=defects, seed=n) for n, t in enumerate(texts)]
    errors = {}
    for candidate in grid(CHAINS):
        chain = "+".join(dict(candidate)[step] for step in CHAINS.axes if step in dict(candidate))
        engine = evalkit.load_engine(f"tesseract:prepare={chain or 'none'}")
        outputs = (engine.read(line, "line").text for line in lines)
        counts = [score.counts for score in map(evalkit.score, texts, outputs)]
        errors[candidate] = np.array([each.character_errors for each in counts], float)
    return Table(CHAINS, errors, np.array([each.characters for each in counts], float))


def optuna_choice(
    table: Table, budget: int, pages: Sequence[int], seed: int, pruned: bool
) -> Candidate:
    """Its default sampler, from the engine's default, and with or without its default pruner.

    As for us, a read that is repeated costs nothing.
    """
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial(dict.fromkeys(table.space.axes, ""))
    reads: set[tuple[Candidate, int]] = set()

    def chosen(values: dict[str, Any]) -> Candidate:
        return frozenset(change for change in values.items() if change[1])

    def objective(trial: Any) -> float:
        axes = table.space.axes.items()
        candidate = chosen({a: trial.suggest_categorical(a, ["", *values]) for a, values in axes})
        errors = 0.0
        for step, page in enumerate(pages):
            reads.add((candidate, page))
            if len(reads) > budget:
                study.stop()
                raise optuna.TrialPruned
            errors += table.errors[candidate][page]
            if pruned:
                trial.report(errors, step)
                if trial.should_prune():
                    raise optuna.TrialPruned
        return errors

    study.optimize(objective, n_trials=len(table.errors))
    return chosen(study.best_params)


def against_the_grid(name: str, tables: Sequence[Table]) -> Iterator[Row]:
    """Each table with its pages in an order of its own, and a quarter of the grid's reads."""
    ours, theirs = [], {False: [], True: []}
    for seed, table in enumerate(tables):
        pages = np.random.default_rng(seed).permutation(len(table.sizes)).tolist()
        budget = len(table.errors) * len(pages) // 4
        ours.append(table.regret(table.search(budget, pages).leader))
        for pruned, regrets in theirs.items() if find_spec("optuna") else ():
            regrets.append(table.regret(optuna_choice(table, budget, pages, seed, pruned)))
    for pruned, regrets in theirs.items():
        peer, mean = (
            "Optuna" + " with pruning" * pruned,
            100 * np.mean(regrets) if regrets else None,
        )
        work = f"{name}: mean error over the grid's winner"
        yield Row(work, 100 * np.mean(ours), "%", peer, mean, "5%")
    yield Row(f"{name}: searches within 5% of it", 100 * np.mean(np.array(ours) <= NEAR), "%")


def false_claims(trials: int = 500) -> Iterator[Row]:
    cases = {
        "40 pages": (40, 0.7, 1),
        "40 lopsided pages": (40, 2.0, 1),
        "6 pages": (6, 0.7, 1),
        "7 books of 3 pages": (21, 0.7, 3),
    }
    for name, (pages, lopsided, a_book) in cases.items():
        claims = [
            claims_a_gain(simulated(seed, pages, 0, lopsided, a_book), 150, seed, a_book)
            for seed in range(UNSEEN_SEEDS.start, UNSEEN_SEEDS.start + trials)
        ]
        work = f"Equal candidates, {name}: gains claimed in {trials} trials"
        yield Row(work, 100 * np.mean(claims), "%", target="5%")


def measure() -> Iterator[Row]:
    yield from false_claims()
    yield from against_the_grid("100 simulated tables", list(map(simulated, UNSEEN_SEEDS)))
    if not shutil.which("tesseract"):
        yield Row("The rest needs Tesseract", None)
        return
    for name, defects in DEFECTS.items():
        yield from against_the_grid(f"{name} lines, in 30 orders", [degraded_lines(defects)] * 30)
    for name in COLLECTIONS:
        yield from held_out(name)
