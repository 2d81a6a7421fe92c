"""Scoring a store's outcomes batch by batch, as they arrive or when a tally is first asked for."""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from itertools import count
from math import inf
from typing import Any, NamedTuple

from evalkit.formats.table import PARSERS_VERSION
from evalkit.measures import MEASURES
from evalkit.measures.base import Measure
from evalkit.records import Outcome, Sample
from evalkit.results.tallies import Batch, Scored, Tally
from evalkit.scoring.rules import Rules
from evalkit.store import Store
from evalkit.store.packing import pack, unpack
from evalkit.store.store import StoredOutcome
from evalkit.support.garbage import collecting_seldom
from evalkit.support.parallel import thread_count

SCORER_VERSION = 2
"""Raise this whenever rules or alignment could give other counts: all are then made anew."""

_BATCH_CHARACTERS, _READ_OVERHEAD = 150_000, 100
"""About a fifth of a second's work, over all engines."""
_LATE_BATCHES_SMALLER = 8
_ALONE_SECONDS, _ALONE_SHARE = 1.5, 0.5
"""Once counting has taken this long, and this share of the time, other processes pay their way."""

Values = dict[str, tuple[str, str]]
"""The version and packed value of each tally, by name."""


class _Work(NamedTuple):
    samples: list[Sample]
    outcomes: Sequence[Outcome | StoredOutcome]
    parsing: dict[str, Mapping[str, Any]]
    """For each engine, in their order."""
    rules: Rules
    tallies: Sequence[Tally]
    ranking: list[str] | None


def _version(tally: Tally, ranking: list[str] | None) -> str:
    return repr((tally.version, ranking if tally.by_rank else None))


@collecting_seldom()
def _count(work: _Work) -> tuple[Values, Counter[str]]:
    """The values, and each engine's character errors on the samples compared."""
    held = {(o.engine, o.sample): o for o in work.outcomes}
    reads: dict[str, list[Scored]] = {label: [] for label in work.parsing}
    compared: dict[str, list[Scored]] = {label: [] for label in work.parsing}
    for sample in work.samples:
        given = {label: held[label, sample.id] for label in reads if (label, sample.id) in held}
        read = None
        for label, outcome in given.items():
            if isinstance(outcome, StoredOutcome):
                outcome = outcome.unpacked(work.parsing[label])
            reads[label].append(read := Scored(sample, outcome, work.rules, read))
            if sample.is_comparable and len(given) == len(reads):
                compared[label].append(read)
    errors = Counter({e: sum(read.character_errors for read in of) for e, of in compared.items()})
    ranking = work.ranking or sorted(reads, key=errors.__getitem__)
    batch = Batch(reads, compared, ranking, any(sample.truth_file for sample in work.samples))
    return {
        t.name: (_version(t, batch.ranking), pack(t.count(batch))) for t in work.tallies
    }, errors


class Counting(AbstractContextManager["Counting"]):
    """Counts go into the store where it is writable. Leaving the context ends its processes."""

    def __init__(
        self, store: Store, rules: Rules, measures: Sequence[Measure], workers: int | None = None
    ) -> None:
        self.store, self._rules = store, rules
        self._parsing = {engine.label: engine.parsing for engine in store.engines()}
        self._key = repr((SCORER_VERSION, PARSERS_VERSION, rules.to_json(), store.counts_key()))
        # A user's own measure may not survive the journey to another process.
        self._workers = (workers or thread_count()) if list(measures) == MEASURES else 1
        self._batches: dict[int, list[str]] | None = None
        self._unsaved: dict[tuple[int, str], tuple[str, str]] = {}
        self._numbers = count(-1, -1)
        self._errors: Counter[str] = Counter()
        self._pool: Any = None
        self._pending: deque[tuple[int, Future[tuple[Values, Counter[str]]]]] = deque()
        self._started, self._spent = time.monotonic(), 0.0

    def __exit__(self, error: object = None, *_: object) -> None:
        try:
            while self._pending and error is None:
                self._collect()
        finally:
            self._pending.clear()
            if self._pool:
                self._pool.close()
            self._pool, self._spent = None, 0.0

    def as_they_arrive(
        self, samples: Mapping[str, Sample], outcomes: Iterable[Outcome], tallies: Sequence[Tally]
    ) -> None:
        """Count each sample once all engines have read it. The outcomes must be in the store."""
        partial: dict[str, list[Outcome]] = {}

        def complete() -> Iterator[Sample]:
            for outcome in outcomes:
                given = partial.setdefault(outcome.sample, [])
                given.append(outcome)
                if len(given) == len(self._parsing):
                    if self.store.counts.has(outcome.sample, self._key):
                        del partial[outcome.sample]
                    else:
                        yield samples[outcome.sample]

        with self:
            for batch in self._batched(complete(), len(samples)):
                at_hand = [outcome for sample in batch for outcome in partial.pop(sample.id)]
                ranking = (
                    sorted(self._parsing, key=self._errors.__getitem__) if self._errors else None
                )
                self._submit(self._begin(batch), batch, tallies, ranking, at_hand)

    def complete(
        self, samples: Mapping[str, Sample], tallies: Sequence[Tally], ranking: list[str] | None
    ) -> None:
        """Count whatever is missing of these tallies, or is of another version, in one pass."""
        with self:
            self._started = time.monotonic()
            for number, missing in self._missing(samples, tallies, ranking):
                batch = [samples[name] for name in self._cover(samples)[number]]
                self._submit(number, batch, missing, ranking)

    def has(self, samples: Mapping[str, Sample], tally: Tally) -> bool:
        return not any(self._missing(samples, [tally], None))

    def values(
        self, samples: Mapping[str, Sample], tally: Tally, ranking: list[str] | None
    ) -> Iterator[Any]:
        self.complete(samples, [tally], ranking)
        version = _version(tally, ranking)
        for number in self._cover(samples):
            _, packed = self._unsaved.get((number, tally.name), (version, None))
            yield unpack(packed or self.store.counts.get(number, tally.name, version) or "")

    def _missing(
        self, samples: Mapping[str, Sample], tallies: Sequence[Tally], ranking: list[str] | None
    ) -> Iterator[tuple[int, list[Tally]]]:
        self.store.require_unchanged()
        batches = self._cover(samples)
        held = self.store.counts.versions() | {key: v for key, (v, _) in self._unsaved.items()}
        for number in batches:
            if missing := [
                t for t in tallies if held.get((number, t.name)) != _version(t, ranking)
            ]:
                yield number, missing

    def _cover(self, samples: Mapping[str, Sample]) -> dict[int, list[str]]:
        """Batches that hold each sample once: the stored ones, and new ones for the rest."""
        if self._batches is None:
            stored = self.store.counts.batches(self._key).items()
            batches = {n: ids for n, ids in stored if all(name in samples for name in ids)}
            if self.store.writable:
                self.store.counts.keep_only(batches)
            covered = {name for ids in batches.values() for name in ids}
            for batch in self._batched(s for s in samples.values() if s.id not in covered):
                batches[self._begin(batch)] = [sample.id for sample in batch]
            self._batches = batches
        return self._batches

    def _batched(self, samples: Iterable[Sample], expected: float = inf) -> Iterator[list[Sample]]:
        """They shrink towards the last one `expected`, which is counted while other cores idle."""
        batch: list[Sample] = []
        size = 0
        for number, sample in enumerate(samples, 1):
            batch.append(sample)
            size += (len(sample.truth or "") + _READ_OVERHEAD) * len(self._parsing)
            is_late = len(batch) >= expected - number
            if size >= _BATCH_CHARACTERS / (_LATE_BATCHES_SMALLER if is_late else 1):
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _begin(self, batch: list[Sample]) -> int:
        if not self.store.writable:
            return next(self._numbers)
        return self.store.counts.begin([sample.id for sample in batch], self._key)

    def _submit(
        self,
        number: int,
        batch: list[Sample],
        tallies: Sequence[Tally],
        ranking: list[str] | None,
        at_hand: Sequence[Outcome | StoredOutcome] = (),
    ) -> None:
        batch = sorted(batch, key=lambda sample: sample.id)
        busy = max(_ALONE_SECONDS, _ALONE_SHARE * (time.monotonic() - self._started))
        if not self._pool and self._workers > 1 and self._spent > busy:
            from evalkit.support.processes import ProcessPool

            self._pool = ProcessPool(self._workers)
        if self._pool or not at_hand:
            rows = (self.store.stored(label, s.id) for s in batch for label in self._parsing)
            at_hand = list(filter(None, rows))
        work = _Work(batch, at_hand, self._parsing, self._rules, tallies, ranking)
        if self._pool:
            self._pending.append((number, self._pool.submit(_count, work)))
            while len(self._pending) > 2 * self._workers:
                self._collect()
        else:
            started = time.monotonic()
            self._keep(number, *_count(work))
            self._spent += time.monotonic() - started

    def _collect(self) -> None:
        number, future = self._pending.popleft()
        self._keep(number, *future.result())

    def _keep(self, number: int, values: Values, errors: Counter[str]) -> None:
        self._errors.update(errors)
        if self.store.writable:
            self.store.counts.put(number, values)
        else:
            self._unsaved |= {(number, name): value for name, value in values.items()}
