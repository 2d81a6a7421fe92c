"""Zoning cost: the insertions, deletions and block moves that would correct an output."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from itertools import pairwise

from evalkit.scoring.alignment import Match
from evalkit.scoring.segments import as_strings
from evalkit.scoring.tiling import Tiling


@dataclass(frozen=True)
class Zoning:
    """Operations are named by the correction, as ISRI names them. `Zoning()` starts a sum."""

    insertions: int = 0
    deletions: int = 0
    move_lengths: Counter[int] = field(default_factory=Counter)

    @property
    def moves(self) -> int:
        return self.move_lengths.total()

    def cost(self, threshold: int) -> int:
        """Keystrokes, if a move is worth `threshold` of them and anything shorter is retyped."""
        moving = sum(min(length, threshold) * n for length, n in self.move_lengths.items())
        return self.insertions + moving

    def __add__(self, other: Zoning) -> Zoning:
        return Zoning(
            self.insertions + other.insertions,
            self.deletions + other.deletions,
            self.move_lengths + other.move_lengths,
        )


def count_zoning(truth: Sequence[str], output: Sequence[str], wildcard: str | None) -> Zoning:
    tiling = Tiling(*as_strings(truth, output))
    if wildcard:
        # A wildcard matches nothing, and need not be typed.
        tiling.truth_taken[:] = bytes(character == wildcard for character in truth)
    moves = _Blocks(tiling.match_down_to(1)).sort()
    return Zoning(tiling.truth_taken.count(0), tiling.output_taken.count(0), moves)


class _Order:
    """Blocks as a linked list. A block at either end has None for a neighbour."""

    def __init__(self, blocks: Sequence[int]) -> None:
        self.after: dict[int | None, int | None] = dict(pairwise([None, *blocks, None]))
        self.before = {later: earlier for earlier, later in self.after.items()}

    def remove(self, block: int) -> None:
        self._link(self.before.pop(block), self.after.pop(block))

    def insert(self, block: int, after: int | None) -> None:
        self._link(block, self.after[after])
        self._link(after, block)

    def around(self, block: int | None) -> tuple[int | None, int | None]:
        return self.before[block], self.after[block]

    def adjoin(self, first: int | None, second: int | None) -> bool:
        return first is not None and second is not None and self.after[first] == second

    def _link(self, first: int | None, second: int | None) -> None:
        self.after[first], self.before[second] = second, first


class _Blocks:
    """Matches, numbered in the order of the truth, which merge as they come to adjoin."""

    def __init__(self, matches: list[Match]) -> None:
        matches = sorted(matches)
        self.lengths = {block: length for block, (_, _, length) in enumerate(matches)}
        self.wanted = _Order(list(self.lengths))
        self.actual = _Order(sorted(self.lengths, key=lambda block: matches[block][1]))
        for block in reversed(range(len(matches))):
            self._absorb_next(block)

    def sort(self) -> Counter[int]:
        """The lengths of the moves, taking each time the shortest of those that merge most."""
        moves: Counter[int] = Counter()
        queue = [self._rank(block) for block in self.lengths]
        heapify(queue)
        while len(self.lengths) > 1:
            rank = _, length, block = heappop(queue)
            if block in self.lengths and rank == self._rank(block):
                moves[length] += 1
                for changed in self._move(block):
                    heappush(queue, self._rank(changed))
        return moves

    def _rank(self, block: int) -> tuple[int, int, int]:
        fills_gap = self.actual.adjoin(*self.wanted.around(block))
        closes_gap = self.wanted.adjoin(*self.actual.around(block))
        return -(fills_gap + closes_gap), self.lengths[block], block

    def _move(self, block: int) -> set[int]:
        """Put a block beside its neighbour in the truth. Returns those whose rank may change."""
        left_behind = self.actual.around(block)
        earlier, later = self.wanted.around(block)
        self.actual.remove(block)
        self.actual.insert(block, self.actual.before[later] if earlier is None else earlier)
        touched = {block, *left_behind, *self.actual.around(block)}
        for each in sorted(self.lengths.keys() & touched, reverse=True):
            self._absorb_next(each)
        near = self.lengths.keys() & touched
        for each in list(near):
            near |= self.lengths.keys() & {*self.wanted.around(each), *self.actual.around(each)}
        return near

    def _absorb_next(self, block: int) -> None:
        following = self.actual.after[block]
        if following is not None and self.wanted.after[block] == following:
            self.lengths[block] += self.lengths.pop(following)
            self.wanted.remove(following)
            self.actual.remove(following)
