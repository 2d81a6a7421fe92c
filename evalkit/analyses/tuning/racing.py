"""Racing an engine's settings on the same pages, within a budget of reads. It knows no engine.

Each round enters the most promising changes to the leader, and races them by successive halving:
all read a few pages, and the better half goes on to more. What a round learns of a change ranks it
for the next. The choices depend only on the reads, so a second search repeats the first.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

Change = tuple[str, str]
"""An axis, and the value that it takes in place of its default."""
Candidate = frozenset[Change]
Trial = tuple[Candidate, int]
"""A candidate and the number of a page."""
Terms = tuple[float, float]
"""Errors, and the size that they are a share of."""
Reader = Callable[[Sequence[Trial]], Mapping[Trial, Terms]]

DEFAULT: Candidate = frozenset()

_FIRST_SHARE, _LATER_SHARE = 0.5, 0.4
"""Of the reads that are left, for one round."""
_LADDER_SHARE = 0.05
_READS_AN_ENTRANT = 4
_FINALISTS = 4
_HOPELESS = 2.0
"""So many times the errors of the best, and a candidate is dropped whatever its rank."""
_WORTH = 1.02
"""Each change must cut the errors by this factor, or the simpler candidate wins."""
_FEW_ERRORS = 10
"""Added to both sides of a ratio, since a handful of errors shows little."""
_JOINED = 3
_CLEAR, _DOUBT = 0.03, 0.5
"""In logarithms: a gain that is worth stacking, and how far one page may mislead."""
_PRIOR_PAGES = 2


class Space(NamedTuple):
    axes: Mapping[str, Sequence[str]]
    """The values of each, but for its default."""
    joinable: Mapping[str, str]
    """The axes whose values may be paired with `+`, as languages are, each with its default."""

    @property
    def changes(self) -> list[Change]:
        """Each axis in turn, so that a small budget tries something of every one."""
        ranked = [(n, (a, v)) for a, values in self.axes.items() for n, v in enumerate(values)]
        return [change for _, change in sorted(ranked, key=lambda each: each[0])]


class Rung(NamedTuple):
    """One change more than on the rung before, and the error with it."""

    change: Change | None
    error: float


class Search:
    def __init__(self, space: Space, pages: int, budget: int, read: Reader) -> None:
        self._space, self._pages, self._budget, self._read = space, pages, budget, read
        self.reads: dict[Trial, Terms] = {}
        self.leader = DEFAULT
        self._evidence: dict[Change, tuple[float, float, int]] = {}
        """The errors with and without each change, and on how many pages."""
        self._guesses: dict[Change, float] = {}
        self._start = 0

    @property
    def left(self) -> int:
        return self._budget - len(self.reads)

    @property
    def untried(self) -> list[Change]:
        return [change for change in self._space.changes if change not in self._evidence]

    def run(self) -> Candidate:
        reserve = int(_LADDER_SHARE * self._budget)
        share, idle = _FIRST_SHARE, 0
        finalists: list[Candidate] = []
        final = min(self._pages, self._budget // 8)
        while (spare := self.left - reserve - final) >= 2 * _READS_AN_ENTRANT and idle < 2:
            allowance = max(int(share * spare), min(spare, 8 * _READS_AN_ENTRANT))
            entrants = self._entrants(hopeless_too=idle > 0)[: allowance // _READS_AN_ENTRANT]
            if fresh := [_with(self.leader, change) for change in self.untried]:
                # Every change gets a look, even if that leaves less for the rest.
                entrants = list(dict.fromkeys([*entrants, *fresh]))[: 2 * spare // 3]
                allowance = min(spare, max(allowance, 2 * len(entrants)))
            before, earlier = self.left, self.leader
            self.leader, *others = self._race(entrants, allowance)
            finalists = [*others[:2], *finalists]
            share = _LATER_SHARE
            idle = idle + 1 if (before, earlier) == (self.left, self.leader) else 0
        rivals = [c for c in dict.fromkeys([*self._entrants()[:1], *finalists]) if c != self.leader]
        self.leader = self._race(rivals[: _FINALISTS - 1], self.left - reserve)[0]
        return self.leader

    def ladder(self) -> tuple[list[Rung], int]:
        """The leader built up a change at a time, and on how many pages the budget lets it be."""
        steps: list[Change | None] = [None]
        built = [DEFAULT]
        while missing := sorted(self.leader - built[-1]):
            # What has been read costs nothing.
            step = min(missing, key=lambda c: (self._unread(built[-1] | {c}), self._effect(c)))
            steps.append(step)
            built.append(built[-1] | {step})
        pages = sorted(range(self._pages), key=lambda page: len(self._lacking(built, [page])))
        if not (pages := self._affordable(built, pages, self.left)):
            return [], 0
        self._fetch(built, pages)
        rungs = [Rung(step, self._rate(c, pages)) for step, c in zip(steps, built, strict=True)]
        return rungs, len(pages)

    def _entrants(self, hopeless_too: bool = False) -> list[Candidate]:
        """Candidates near the leader, the most promising first.

        A change that ruined the default may help the leader, as enlarging does once noise is gone.
        A wrong language stays wrong.
        """
        changes = [
            change
            for change in (*self._space.changes, *self._pairs())
            if self._effect(change) < math.log(_HOPELESS)
            or (hopeless_too and change[0] not in self._space.joinable)
        ]
        near = [_with(self.leader, change) for change in changes]
        near += [self.leader - {change} for change in sorted(self.leader)]
        stack = self.leader
        for change in sorted(changes, key=self._expected):
            if self._expected(change) < -_CLEAR and change[0] not in dict(stack):
                near.append(stack := stack | {change})
        near = [candidate for candidate in dict.fromkeys(near) if candidate != self.leader]
        return sorted(near, key=self._promise)

    def _pairs(self) -> Iterable[Change]:
        for axis, default in self._space.joinable.items():
            tried = [v for v in self._space.axes[axis] if (axis, v) in self._evidence]
            effects = {value: self._effect((axis, value)) for value in tried} | {default: 0.0}
            best = sorted(effects, key=effects.__getitem__)[:_JOINED]
            for other in best[1:]:
                if effects[other] < effects[best[0]] + math.log(_HOPELESS):
                    # Until it is read, a pair is taken to be as good as the better of the two.
                    pair = (axis, f"{best[0]}+{other}")
                    self._guesses[pair] = self._expected((axis, best[0]))
                    yield pair

    def _effect(self, change: Change) -> float:
        """The logarithm of the factor by which it was seen to multiply the errors."""
        with_it, without, _ = self._evidence.get(change, (0, 0, 0))
        return math.log((with_it + _FEW_ERRORS) / (without + _FEW_ERRORS))

    def _seen(self, change: Change) -> float:
        return self._evidence.get(change, (0, 0, 0))[2]

    def _expected(self, change: Change) -> float:
        """Its effect, shrunk for having been seen on few pages."""
        pages, guess = self._seen(change), self._guesses.get(change, 0.0)
        return (pages * self._effect(change) + _PRIOR_PAGES * guess) / (pages + _PRIOR_PAGES)

    def _promise(self, candidate: Candidate) -> float:
        """Its effects as if they added up, less what they could be out by."""
        doubt = max(_DOUBT / math.sqrt(1 + self._seen(c)) for c in candidate ^ self.leader)
        return sum(map(self._expected, sorted(candidate))) - doubt

    def _race(self, entrants: Sequence[Candidate], allowance: int) -> list[Candidate]:
        """The leader and the entrants, the winner first. Each race starts on other pages."""
        order = [(self._start + n) % self._pages for n in range(self._pages)]
        limit, racing = self.left - allowance, list(entrants)
        ranking: list[Candidate] = [self.leader]
        reached: dict[Candidate, list[int]] = {}
        while racing:
            field = [self.leader, *racing]
            heats = len(racing).bit_length()
            pages = self._affordable(field, order, max((self.left - limit) // heats, len(field)))
            if not pages or len(self._lacking(field, pages)) > self.left:
                break
            self._fetch(field, pages)
            if not reached:
                self._start += len(pages)
            reached |= dict.fromkeys(racing, pages)
            scores = {c: self._errors(c, pages) * _WORTH ** len(c) for c in field}
            field.sort(key=lambda c: (scores[c], len(c)))
            ranking = list(dict.fromkeys([*field, *ranking]))
            ceiling = _HOPELESS * (scores[field[0]] + _FEW_ERRORS)
            hopeful = [c for c in field if scores[c] < ceiling and not self._ties(c, pages)]
            racing = hopeful[: len(racing) // 2] if len(pages) < self._pages else []
        for candidate, pages in reached.items():
            self._learn(candidate, pages)
        return ranking

    def _ties(self, candidate: Candidate, pages: Sequence[int]) -> bool:
        """Whether it is the leader, or plainly reads just as the leader does."""
        same = all(self.reads[candidate, n] == self.reads[self.leader, n] for n in pages)
        return candidate == self.leader or (same and self._errors(candidate, pages) > _FEW_ERRORS)

    def _learn(self, candidate: Candidate, pages: Sequence[int]) -> None:
        own, leaders = self._errors(candidate, pages), self._errors(self.leader, pages)
        match sorted(candidate - self.leader), sorted(self.leader - candidate):
            case [change], []:
                seen = own, leaders
            case [], [change]:
                seen = leaders, own
            case [change], [replaced]:
                seen = own, leaders / math.exp(self._effect(replaced))
            case _:
                return
        with_it, without, count = self._evidence.get(change, (0, 0, 0))
        self._evidence[change] = with_it + seen[0], without + seen[1], count + len(pages)

    def _rate(self, candidate: Candidate, pages: Sequence[int]) -> float:
        errors, size = (sum(self.reads[candidate, n][side] for n in pages) for side in (0, 1))
        return errors / size if size else 0.0

    def _errors(self, candidate: Candidate, pages: Sequence[int]) -> float:
        """At the leader's size, since the size of a rate such as F1 depends on the output."""
        size = sum(self.reads[self.leader, n][1] for n in pages) or 1
        return self._rate(candidate, pages) * size

    def _unread(self, candidate: Candidate) -> int:
        return len(self._lacking([candidate], range(self._pages)))

    def _lacking(self, field: Collection[Candidate], pages: Iterable[int]) -> list[Trial]:
        return [(c, page) for page in pages for c in field if (c, page) not in self.reads]

    def _affordable(self, field: Collection[Candidate], order: list[int], reads: int) -> list[int]:
        for count, page in enumerate(order):
            if (reads := reads - len(self._lacking(field, [page]))) < 0:
                return order[:count]
        return order

    def _fetch(self, field: Collection[Candidate], pages: Iterable[int]) -> None:
        if trials := self._lacking(field, pages):
            self.reads |= self._read(trials)


def _with(candidate: Candidate, change: Change) -> Candidate:
    return frozenset((dict(candidate) | dict([change])).items())
