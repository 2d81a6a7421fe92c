"""Which of one engine's earlier output a run may use, and what to tell the user of it.

Nothing is deleted. A read that no longer holds is set aside, and one that is made again is replaced
only by a success.
"""

import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pkgutil import resolve_name
from typing import Literal

from evalkit.engines.identity import Identity
from evalkit.engines.spec import BUILT_IN, EngineSpec
from evalkit.preparing.chain import OPTION, parse_chain
from evalkit.records import READ, Outcome, Sample
from evalkit.running.faults import Ask, set_up_fault
from evalkit.running.fingerprints import Fingerprints
from evalkit.running.messages import Cached
from evalkit.running.rechecking import FEWEST, MOST, ONE_IN, EarlierRead, agree, how_many, recheck
from evalkit.store import Store
from evalkit.store.notes import EditionNote

Kind = Literal["known", "remote", "opaque"]
"""Its version names its model; a service reads; or it is a program or plug-in of the user's."""

_CANDIDATES = 4 * MOST


def kind_of(spec: EngineSpec) -> Kind:
    if spec.target is not None or spec.name == "cmd" or spec.name not in BUILT_IN:
        return "opaque"
    if resolve_name(BUILT_IN[spec.name]).remote:
        return "remote"
    chain = parse_chain(spec.options.get(OPTION))
    return "opaque" if any(step.is_users for step in chain) else "known"


class FromFolder:
    """Making one begins the engine's run in the store."""

    def __init__(
        self, store: Store, identity: Identity, kind: Kind, ask: Ask, *, fresh: bool, retry: bool
    ) -> None:
        self._store, self._kind, self._ask, self._retry = store, kind, ask, retry
        self._label = label = identity.info.label
        edition = identity.key[:16]
        self._note = f"{label} {edition}"
        self._start = store.last_serial()
        self._runs = store.notes.runs
        self._reused: list[float] = []
        self._failures = self._rechecked = self._not_replaced = 0
        self.news: list[str] = []
        """What to tell the user at once."""

        finished = store.has_finished(label)
        if changed := not store.begin(identity.info, edition, identity.first_key):
            self.news.append(f"'{label}' has changed, so its earlier output here is set aside.")
        unnoted = EditionNote(outdated=0, unsorted=self._start, remarks=[])
        noted = store.notes.editions.get(self._note, unnoted)
        self.remarks: list[str] = [] if fresh else noted["remarks"]
        """What the report must say for as long as it shows these reads."""
        self._outdated: int = noted["outdated"] if fresh or kind != "remote" else 0
        """Outcomes up to this serial number are read again. That too resumes if it is cut short."""
        self._unsorted: int = noted["unsorted"]
        """Failures up to here are from a release that stored a set-up's faults among them."""
        unvouched = kind == "opaque" and not identity.info.version
        if not self._outdated and (fresh or (unvouched and (changed or (finished and not retry)))):
            self._outdated = self._start
            if not fresh and not changed:
                self.news.append(f"'{label}' is read again: give it a version to keep its output.")
        self._save()
        if (
            (abandoned := noted["outdated"])
            and not self._outdated
            and store.read_by(label, abandoned)
        ):
            self.remark(
                f"'{label}' has answers from before and after an unfinished --fresh run. If its "
                "model changed in between, run with --fresh."
            )
        held = store.read_by(label, after=self._outdated)
        self._has_reads, self._unchecked = bool(held), len(held) if kind == "opaque" else 0
        self._candidates = held[:_CANDIDATES]

    def _save(self) -> None:
        note = EditionNote(outdated=self._outdated, unsorted=self._unsorted, remarks=self.remarks)
        self._store.notes.editions |= {self._note: note}

    def remark(self, sentence: str) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)
            self._save()

    def check(self, arriving: Sequence[str], fingerprints: Fingerprints) -> None:
        """Before any is used or added to, see that the engine still gives its stored reads."""
        if not self._unchecked:
            return
        ids, self._candidates = dict.fromkeys([*self._candidates, *arriving]), []
        if not (reads := list(self._repeatable(list(ids), fingerprints))):
            return
        found = recheck(reads, how_many(self._unchecked), self._ask)
        self._unchecked = 0
        if found.verdict == "broken":
            what = "fails on samples that it read before (for a new model, give --fresh)"
            raise set_up_fault(self._label, what, found.cause)
        if found.verdict == "changed":
            self._set_aside(self._start)
        elif found.verdict == "unsteady":
            self.remark(
                f"'{self._label}' varies from one read to the next, so its earlier output could "
                "not be checked. If its model has changed, run with --fresh."
            )
        else:
            self._rechecked = found.samples

    def _repeatable(self, ids: list[str], fingerprints: Fingerprints) -> Iterator[EarlierRead]:
        for name in ids:
            serial, outcome = self._store.held(self._label, name)
            if outcome and outcome.status in READ and self._outdated < serial <= self._start:
                stored = self._store.sample(name)
                if stored and fingerprints.of(stored.sample) == stored.fingerprint:
                    yield stored.sample, outcome

    def _set_aside(self, serial: int) -> None:
        self._store.set_aside(self._label, serial)
        self.news.append(
            f"'{self._label}' no longer gives its earlier output here, so all of it is read again."
        )

    def get(self, sample: str) -> Outcome | None:
        serial, outcome = self._store.held(self._label, sample)
        if not outcome or serial <= self._outdated:
            return None
        if outcome.status in READ:
            if serial <= self._start:
                self._reused.append(self._made(serial))
        elif self._retry or not self._has_reads or serial <= self._unsorted:
            return None
        else:
            self._failures += 1
        return outcome

    def _made(self, serial: int) -> float:
        return self._runs[max(0, bisect_left(self._runs, serial, key=lambda run: run[0]) - 1)][1]

    def earlier_read(self, sample: str) -> Outcome | None:
        """One that is being made again."""
        outcome = self._store.held(self._label, sample)[1] if self._outdated else None
        return outcome if outcome and outcome.status in READ else None

    def compare(self, new: Outcome) -> None:
        """Two models must not be blended, even in a run that is cut short."""
        old = self.earlier_read(new.sample)
        if old and self._kind != "remote" and not agree(old, new):
            self._set_aside(self._outdated)

    def fall_back(self, failure: Outcome) -> Outcome | None:
        """The earlier read, if this failure would take its place."""
        if earlier := self.earlier_read(failure.sample):
            self._not_replaced += 1
        return earlier

    def finish(self) -> None:
        self._outdated = 0
        self._save()

    def account(self) -> Iterator[str]:
        if self._reused:
            yield _reused(self._label, "this folder", self._reused, self._rechecked)
        if failures := self._failures:
            yield (
                f"Failures of '{self._label}' kept from an earlier run: {failures:,}. "
                "--retry reads them again."
            )

    def for_the_report(self) -> Iterator[str]:
        yield from self.remarks
        if kept := self._not_replaced:
            yield (
                f"Samples that '{self._label}' could not read again, and whose earlier output is "
                f"scored: {kept:,}."
            )


class FromCache:
    """Holds back a program's or a plug-in's cached reads until some have been made again.

    The cache may hold the work of several models under one name, but each run that wrote to it had
    one, so the reads of one run are trusted or refused together.
    """

    def __init__(self, label: str, kind: Kind, run: str, ask: Ask) -> None:
        self._label, self._kind, self._run, self._ask = label, kind, run, ask
        self._trusted = {run: True}
        self._waiting: defaultdict[str, list[tuple[Sample, Cached]]] = defaultdict(list)
        self._reused: list[float] = []
        self._rechecked = self._refused = 0

    def add(self, hit: Cached, sample: Sample) -> None:
        self._waiting[hit.run].append((sample, hit))

    def release(self, ending: bool) -> Iterator[tuple[Sample, Outcome, bool]]:
        """Each cached read that has been decided on, and whether it may be used."""
        for run, hits in list(self._waiting.items()):
            trusted = self._trusted.get(run) if self._kind == "opaque" else True
            if trusted is None:
                if len(hits) < MOST * ONE_IN and not ending:
                    continue
                trusted = self._check(run, [(sample, hit.outcome) for sample, hit in hits])
            del self._waiting[run]
            if not trusted:
                self._refused += len(hits)
            elif run != self._run:
                self._reused += [hit.written for _, hit in hits]
            yield from ((sample, hit.outcome, trusted) for sample, hit in hits)

    def _check(self, run: str, reads: list[EarlierRead]) -> bool:
        found = recheck(reads, how_many(len(reads)), self._ask)
        if same := found.verdict == "same":
            self._rechecked += found.samples
        if not same or found.samples >= FEWEST:
            self._trusted[run] = same
        return same

    def account(self) -> Iterator[str]:
        if self._reused:
            yield _reused(self._label, "the cache", self._reused, self._rechecked)
        if self._refused:
            yield f"'{self._label}' no longer gives the output in the cache, so that was not used."


def _reused(label: str, place: str, times: list[float], rechecked: int) -> str:
    ends = (time.strftime("%Y-%m-%d %H:%M", time.localtime(end(times))) for end in (min, max))
    checked = f"; {rechecked:,} read again as a check" if rechecked else ""
    return (
        f"Reads of '{label}' reused from {place}: {len(times):,} "
        f"(made {' to '.join(dict.fromkeys(ends))}{checked}). --fresh reads them again."
    )
