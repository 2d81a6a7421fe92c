"""Tables of every candidate's errors on every page, on which a search can be replayed."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from evalkit.analyses.tuning.holdout import judge, split
from evalkit.analyses.tuning.racing import DEFAULT, Candidate, Search, Space, Terms, Trial
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import sum_rows

SPACE = Space({"a": "123", "b": "12", "c": "12", "d": "1"}, {})


def grid(space: Space) -> list[Candidate]:
    choices = ([None, *((axis, v) for v in values)] for axis, values in space.axes.items())
    return [frozenset(filter(None, each)) for each in product(*choices)]


class Table(NamedTuple):
    space: Space
    errors: dict[Candidate, Floats]
    sizes: Floats

    def rate(self, candidate: Candidate) -> float:
        return float(self.errors[candidate].sum() / self.sizes.sum())

    def regret(self, candidate: Candidate) -> float:
        """Its error over that of the full grid's winner, less 1."""
        return self.rate(candidate) / min(map(self.rate, self.errors)) - 1

    def search(self, budget: int, pages: Sequence[int]) -> Search:
        def read(trials: Sequence[Trial]) -> dict[Trial, Terms]:
            return {(c, n): (self.errors[c][pages[n]], self.sizes[pages[n]]) for c, n in trials}

        search = Search(self.space, len(pages), budget, read)
        search.run()
        return search


def simulated(
    seed: int,
    pages: int = 20,
    effect: float = 0.25,
    lopsided: float = 0.7,
    a_book: int = 1,
    space: Space = SPACE,
) -> Table:
    """Changes multiply the errors, alone and in pairs, and by more on some books than on others.

    Without an `effect`, all candidates are equal. `lopsided` spreads the pages' sizes and errors.
    """
    rng = np.random.default_rng(seed)
    sizes = np.ceil(rng.lognormal(6.5, lopsided, pages))
    usual = sizes * rng.lognormal(-2.7, lopsided, pages)

    def by_book(spread: float) -> Floats:
        return np.repeat(rng.normal(0, spread, pages), a_book)[:pages]

    alone = {change: rng.normal(0, effect) + by_book(effect / 2) for change in space.changes}
    paired = {(a, b): rng.normal(0, effect / 3) for a in alone for b in alone if a < b}
    errors = {}
    for candidate in grid(space):
        log = sum(alone[change] for change in sorted(candidate))
        log += sum(shift for pair, shift in paired.items() if candidate.issuperset(pair))
        log += by_book(lopsided / 7) + rng.normal(0, lopsided / 7, pages)
        errors[candidate] = rng.poisson(usual * np.exp(log)).astype(float)
    return Table(space, errors, sizes)


def claims_a_gain(table: Table, budget: int, seed: int, a_book: int = 1) -> bool:
    books = np.arange(len(table.sizes)) // a_book
    choosing, held_out = split(list(map(str, books)), budget, seed)
    found = table.search(budget - 2 * len(held_out), choosing).leader
    errors = np.column_stack([table.errors[c][held_out] for c in (DEFAULT, found)])
    sizes = np.column_stack([table.sizes[held_out]] * 2)
    return judge(*(sum_rows(books[held_out], each) for each in (errors, sizes))).shown
