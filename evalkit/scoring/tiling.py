"""Match the longest common unmatched substring again and again, wherever it lies.

Long matches are found from seeds and short ones length by length, so that time and memory grow
with the length of the texts and not with its square. As in ISRI's `editop`, ties go to the
earliest unmatched stretch of the truth, then to the earliest stretch of the output.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from heapq import heapify, heappop, heappush

from rapidfuzz.distance import Postfix, Prefix

from evalkit.scoring.alignment import Match

_SEEDED_LENGTHS = (48, 16, 8)
_MOST_REPEATS = 24
"""A seed that occurs more often than this is tried only at its nearest places."""
_MOST_RIVALS = 16
"""How many equally long matches in one stretch of the truth are weighed against each other."""


class Tiling:
    def __init__(self, truth: str, output: str) -> None:
        self.truth, self.output = truth, output
        self.matches: list[Match] = []
        self.truth_taken, self.output_taken = bytearray(len(truth)), bytearray(len(output))

    def take(self, i: int, j: int, length: int) -> None:
        self.matches.append((i, j, length))
        self.truth_taken[i : i + length] = self.output_taken[j : j + length] = b"\1" * length

    def free_parts(self, match: Match, shortest: int) -> list[Match]:
        """What is left of a match where neither text is taken."""
        i, j, length = match
        return [
            (start - j + i, start, end - start)
            for low, high in _free(self.truth_taken, shortest, i, i + length)
            for start, end in _free(self.output_taken, shortest, low - i + j, high - i + j)
        ]

    def match_down_to(self, shortest: int) -> list[Match]:
        for length in _SEEDED_LENGTHS:
            self._match_at_least(length)
        for length in range(_SEEDED_LENGTHS[-1] - 1, shortest - 1, -1):
            self._match_exactly(length)
        return self.matches

    def _match_at_least(self, shortest: int) -> None:
        queue = [(-length, i, j) for i, j, length in self._candidates(shortest)]
        heapify(queue)
        while queue:
            negative, i, j = heappop(queue)
            free = self.free_parts((i, j, -negative), shortest)
            if free == [(i, j, -negative)]:
                self.take(*free[0])
            else:
                for i, j, length in free:
                    heappush(queue, (-length, i, j))

    def _candidates(self, shortest: int) -> Iterator[Match]:
        """Common substrings of at least that length. Each must hold one of the truth's seeds."""
        truth, output, size = self.truth, self.output, shortest * 2 // 3
        seeds: dict[str, list[int]] = defaultdict(list)
        bounds: dict[int, tuple[int, int]] = {}
        for low, high in _free(self.truth_taken, shortest):
            for i in range(low, high - size + 1, shortest - size + 1):
                seeds[truth[i : i + size]].append(i)
                bounds[i] = low, high
        if not seeds:
            return
        reached: dict[int, int] = {}
        for start, end in _free(self.output_taken, shortest):
            for j in [j for j in range(start, end - size + 1) if output[j : j + size] in seeds]:
                places = seeds[output[j : j + size]]
                if len(places) > _MOST_REPEATS:
                    near = bisect(places, j * len(truth) // len(output))
                    places = places[max(near - 1, 0) : near + 1]
                for i in places:
                    if reached.get(i - j, 0) <= j:
                        low, high = bounds[i]
                        back = self._agree_before(i, j, min(i - low, j - start))
                        forth = self._agree_after(i, j, min(high - i, end - j))
                        reached[i - j] = j + forth
                        if back + forth >= shortest:
                            yield i - back, j - back, back + forth

    def _agree_after(self, i: int, j: int, most: int, reach: int = 128) -> int:
        reach = min(reach, most)
        same = Prefix.similarity(self.truth[i : i + reach], self.output[j : j + reach])
        return self._agree_after(i, j, most, 8 * reach) if same == reach < most else same

    def _agree_before(self, i: int, j: int, most: int, reach: int = 32) -> int:
        reach = min(reach, most)
        same = Postfix.similarity(self.truth[i - reach : i], self.output[j - reach : j])
        return self._agree_before(i, j, most, 8 * reach) if same == reach < most else same

    def _match_exactly(self, length: int) -> None:
        waiting: dict[str, list[int]] = defaultdict(list)
        for start, end in reversed(_free(self.output_taken, length)):
            for j in range(end - length, start - 1, -1):
                waiting[self.output[j : j + length]].append(j)

        def first_free(i: int) -> int:
            places = waiting.get(self.truth[i : i + length], [])
            while places and self.output_taken.find(1, places[-1], places[-1] + length) >= 0:
                places.pop()
            return places[-1] if places else -1

        # Each stretch of the truth is a stack of its possible starts, the earliest on top.
        stretches = [
            [i for i in range(end - length, start - 1, -1) if self.truth[i : i + length] in waiting]
            for start, end in reversed(_free(self.truth_taken, length))
        ]
        while stretches:
            starts = stretches.pop()
            rivals: list[tuple[int, int]] = []
            while starts and len(rivals) < _MOST_RIVALS:
                if (j := first_free(i := starts.pop())) >= 0:
                    rivals.append((i, j))
            if rivals:
                earliest = min([j for _, j in rivals])
                i, j = next(r for r in rivals if self.output_taken.find(1, earliest, r[1]) < 0)
                self.take(i, j, length)
                starts += [rival for rival, _ in reversed(rivals) if rival > i]
                while starts and starts[-1] < i + length:
                    starts.pop()
                stretches += starts, [rival for rival, _ in reversed(rivals) if rival <= i - length]


_RUNS = {n: re.compile(b"\0{%d,}" % n) for n in (*range(1, _SEEDED_LENGTHS[-1]), *_SEEDED_LENGTHS)}


def _free(
    taken: bytearray, shortest: int, start: int = 0, end: int | None = None
) -> list[tuple[int, int]]:
    """The unmatched stretches of at least that length."""
    runs = _RUNS[shortest].finditer(taken, start, len(taken) if end is None else end)
    return [run.span() for run in runs]
