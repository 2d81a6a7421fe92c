"""Reading samples with engines, storing each outcome as it arrives, and resuming."""

import hashlib
import os
import sys
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple, Self

import cloudpickle

from evalkit.engines.embedded import check_sample
from evalkit.engines.identity import Identity
from evalkit.engines.spec import EngineSpec
from evalkit.errors import EvalkitError
from evalkit.records import READ, ImageFile, Outcome, Sample
from evalkit.running.dispatch import Backend, Dispatcher
from evalkit.running.faults import Watch, set_up_fault
from evalkit.running.fingerprints import Fingerprints, was_rendered_otherwise
from evalkit.running.local import Local
from evalkit.running.messages import Cached, Remark, Reply, Setup, Unread
from evalkit.running.reuse import FromCache, FromFolder, Kind, kind_of
from evalkit.store import Store
from evalkit.support.cache import cache_limit
from evalkit.support.progress import Progress
from evalkit.support.trimming import trim_cache
from evalkit.synthesis.plugins import export_plugins

LOOK_AHEAD = 2048
"""Samples that may wait for a worker. No more are drawn from the tasks until there is room."""

_INTAKE = 128


@dataclass(frozen=True)
class RunOptions:
    workers: int | None = None
    """By default, one for each core that this process may use."""
    timeout: float = 300.0
    """Seconds for one engine to read one page or zone, once it has loaded."""
    memory: float | None = None
    """Gigabytes for one worker and its children. By default, four fifths of the machine's."""
    scheduler: str | None = None
    cache: bool = True
    retry: bool = False
    progress: bool = False
    fresh: bool = False
    """Whether to read everything again, whatever the folder and the cache hold."""

    def __post_init__(self) -> None:
        for name in ("workers", "timeout", "memory"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise EvalkitError(f"{name} must be more than 0, not {value}")


class Reader(NamedTuple):
    """What the run keeps track of for one engine."""

    folder: FromFolder
    cache: FromCache
    watch: Watch


class Runner:
    """A context manager. Entering checks the engines; leaving ends every worker."""

    def __init__(
        self, specs: Sequence[EngineSpec], store: Store, options: RunOptions | None = None
    ) -> None:
        self._specs, self._store, self._options = specs, store, options or RunOptions()
        self._progress = Progress("Reading", self._options.progress)
        self._readers: dict[str, Reader] = {}
        self._sent: dict[tuple[str, str], Sample] = {}
        self._moved_away: set[str] = set()
        self._embedded = {spec.label for spec in specs if spec.is_embedded}
        self._changed, self._run = 0, uuid.uuid4().hex
        self._undecided: list[Outcome] = []
        """Failures on samples that were read before. That read stands, unless it is set aside."""
        self.remarks: list[str] = []
        """What was reused, and why something was read again. They are for the terminal alone."""

    def __enter__(self) -> Self:
        options = self._options
        cache_limit()  # A bad one is refused before anything starts.
        with ExitStack() as resources:
            if options.cache:
                resources.callback(trim_cache)
            resources.callback(self._progress.close)
            self._backend = _backend(options)
            resources.callback(self._backend.close)
            kinds = self._set_up(self._specs)
            self._fingerprints = Fingerprints()
            self._store.start_run()
            self._readers = {label: self._begin(label, kind) for label, kind in kinds.items()}
            # If this run is cut short, a report must not mix it with the one before.
            self._store.keep_only((), list(kinds))
            self._resources = resources.pop_all()
        return self

    def _set_up(self, given: Sequence[EngineSpec]) -> dict[str, Kind]:
        """From here on the workers know these engines, and no others."""
        options, specs = self._options, [self._backend.portable(spec) for spec in given]
        engines = _pickled(specs)
        found = {i.info.label: i for i in self._backend.identify(specs)}
        kinds = {spec.label: kind_of(spec) for spec in specs}
        cached = [label for label in found if found[label].info.version and options.cache]
        setup = Setup(
            engines,
            keys={label: _cache_key(found[label], kinds[label]) for label in cached},
            info={label: identity.info for label, identity in found.items()},
            plugins=export_plugins(),
            timeout=options.timeout,
            memory=options.memory,
            run=self._run,
        )
        self._backend.start(setup)
        self.identities = found
        self._dispatcher = Dispatcher(self._backend, found)
        return kinds

    def _begin(self, label: str, kind: Kind) -> Reader:
        identity, options = self.identities[label], self._options
        ask = partial(self.ask, label)
        return Reader(
            FromFolder(self._store, identity, kind, ask, fresh=options.fresh, retry=options.retry),
            FromCache(label, kind, self._run, ask),
            Watch(label, kind == "remote", ask),
        )

    def __exit__(self, error: object = None, *_: object) -> None:
        self._resources.close()
        if self._changed:
            self._say([f"Samples that have changed since the last run: {self._changed:,}."])
        for folder, cache, _watch in self._readers.values():
            self._say([*folder.news, *folder.account(), *cache.account()])
            if error:
                self._say(folder.remarks)  # No report will.
            else:
                folder.finish()

    def _say(self, remarks: Iterable[str]) -> None:
        for remark in remarks:
            if remark not in self.remarks:
                self.remarks.append(remark)
                if self._options.progress:
                    print(remark, file=sys.stderr)

    def for_the_report(self) -> list[str]:
        """What a reader of the results should know of how they were read."""
        remarks = [
            line for reader in self._readers.values() for line in reader.folder.for_the_report()
        ]
        if missing := len(self._moved_away):
            remarks.append(
                f"Images that are missing, and whose earlier reads are scored: {missing:,}."
            )
        return remarks

    def require_reads(self) -> None:
        """An engine that has read nothing at all has no score, whatever the cause."""
        for reader in self._readers.values():
            reader.watch.require_a_read()

    def read(
        self, tasks: Iterable[tuple[Sample, str]], total: int | None = None
    ) -> Iterator[Outcome]:
        """One outcome for each (sample, engine label), in any order, each stored before it comes.

        Engines that stand together for one sample share one rendering of it.
        """
        if total is not None and not self._progress.is_expecting:
            self.expect(total)
            self._store.notes.planned = total // len(self._specs)
        for outcomes in self._outcomes(tasks):
            self._say(line for reader in self._readers.values() for line in reader.folder.news)
            failed = sum(outcome.status not in READ for outcome in outcomes)
            self._progress.advance(len(outcomes), failed)
            yield from outcomes

    def expect(self, total: int) -> None:
        """Say how many reads the next calls come to, so that they share one progress bar."""
        self._progress.expect(total)

    def ask(self, label: str, samples: Sequence[Sample]) -> list[Outcome]:
        """Read these now, past the cache and the store. The outcomes are in their order."""
        self._dispatcher.make_room(label)
        dispatcher, outcomes = Dispatcher(self._backend, self.identities), {}
        for sample in samples:
            dispatcher.add(_for_worker(sample), [label], "avoid")
        while dispatcher.busy:
            for reply in dispatcher.exchange(wait=True):
                if isinstance(reply, Outcome):
                    outcomes[reply.sample] = reply
                elif isinstance(reply, Unread):
                    failure = Outcome(reply.sample, label, "error", message=reply.message)
                    outcomes[reply.sample] = failure
                elif isinstance(reply, Remark):
                    self._hear(reply)
            if dispatcher.fault:
                raise dispatcher.fault
        return [outcomes[sample.id] for sample in samples]

    def _hear(self, remark: Remark) -> None:
        self._readers[remark.engine].folder.remark(f"{remark.engine}: {remark.sentence}")

    def _outcomes(self, tasks: Iterable[tuple[Sample, str]]) -> Iterator[list[Outcome]]:
        dispatcher = self._dispatcher = Dispatcher(self._backend, self.identities)
        groups = (list(group) for _, group in groupby(tasks, lambda task: task[0].id))
        wanted = ((group[0][0], [label for _, label in group]) for group in groups)
        more = True
        while more or dispatcher.busy:
            if hungry := more and dispatcher.waiting < LOOK_AHEAD:
                intake = list(islice(wanted, _INTAKE))
                for sample, labels in intake:
                    for label in self._embedded.intersection(labels):
                        check_sample(label, sample)
                self._take_in([sample for sample, _ in intake])
                yield [kept for sample, labels in intake for kept in self._sort(sample, labels)]
                if not (more := len(intake) == _INTAKE):
                    dispatcher.no_more()
            replies = dispatcher.exchange(wait=not hungry)
            yield self._keep([outcome for reply in replies for outcome in self._admit(reply)])
            if dispatcher.fault:
                raise dispatcher.fault
            if self._options.cache:
                trim_cache()
            for reader in self._readers.values():
                yield self._keep(list(self._from_cache(reader, not (more or dispatcher.busy))))
                yield self._keep(reader.watch.release(ending=False))
        for reader in self._readers.values():
            yield self._keep(reader.watch.release(ending=True))
        yield self._settle()

    def _take_in(self, samples: list[Sample]) -> None:
        marks = {sample.id: self._fingerprint(sample) for sample in samples}
        self._changed += self._store.take_in(samples, marks)
        if self._store.shows_format_1():
            self._changed += self._store.set_aside_format_1(
                sample.id for sample in samples if was_rendered_otherwise(sample)
            )
        for reader in self._readers.values():
            reader.folder.check(list(marks), self._fingerprints)

    def _fingerprint(self, sample: Sample) -> str:
        """An image that cannot be found has not changed, for all that is known."""
        present = self._fingerprints.of(sample)
        if self._fingerprints.is_missing(sample):
            stored, earlier = self._store.sample(sample.id) or (sample, present)
            if earlier != present and self._fingerprints.of(stored) == present:
                self._moved_away.add(sample.id)
                return earlier
        return present

    def _sort(self, sample: Sample, labels: list[str]) -> list[Outcome]:
        """Gives the outcomes that the store has, and hands the rest to the dispatcher."""
        kept, unread = [], []
        for label in labels:
            if outcome := self._readers[label].folder.get(sample.id):
                self._readers[label].watch.note(outcome, sample)
                kept.append(outcome)
            else:
                self._sent[sample.id, label] = sample
                unread.append(label)
        self._dispatcher.add(_for_worker(sample), unread, "renew" if self._options.fresh else "use")
        return kept

    def _admit(self, reply: Reply) -> list[Outcome]:
        if isinstance(reply, Remark):
            self._hear(reply)
            return []
        about = reply.outcome if isinstance(reply, Cached) else reply
        reader, sample = self._readers[about.engine], self._sent.pop((about.sample, about.engine))
        if isinstance(reply, Cached):
            reader.cache.add(reply, sample)
            return []
        return reader.watch.admit(reply, sample)

    def _from_cache(self, reader: Reader, ending: bool) -> Iterator[Outcome]:
        for sample, outcome, trusted in reader.cache.release(ending):
            if trusted:
                reader.watch.note(outcome, sample)
                yield outcome
            else:
                self._sent[sample.id, outcome.engine] = sample
                self._dispatcher.add(_for_worker(sample), [outcome.engine], "renew")

    def _keep(self, outcomes: list[Outcome]) -> list[Outcome]:
        """Store these, but no failure in the place of a read."""
        kept = []
        for outcome in outcomes:
            folder = self._readers[outcome.engine].folder
            if outcome.status in READ:
                folder.compare(outcome)
            elif outcome.sample in self._moved_away or folder.earlier_read(outcome.sample):
                self._undecided.append(outcome)
                continue
            kept.append(outcome)
        if kept:
            self._store.put_outcomes(kept)
        return kept

    def _settle(self) -> list[Outcome]:
        failures, self._undecided = self._undecided, []
        outcomes = []
        for failure in failures:
            folder, _, watch = self._readers[failure.engine]
            if earlier := folder.fall_back(failure):
                watch.note(earlier, None)
                outcomes.append(earlier)
            elif failure.sample in self._moved_away:
                # Other engines are scored on their earlier reads of it.
                raise set_up_fault(failure.engine, "left samples unread", failure.message)
            else:
                outcomes += self._keep([failure])
        return outcomes


def _for_worker(sample: Sample) -> Sample:
    """An engine shares its worker's memory, so the truth goes there only to be typeset."""
    truth = None if isinstance(sample.image, ImageFile) else sample.truth
    return replace(sample, truth=truth, truth_file=None, metadata={})


def _cache_key(identity: Identity, kind: Kind) -> str:
    """The same program or plug-in may find another model in another working folder."""
    if kind != "opaque":
        return identity.key
    return hashlib.sha256(identity.key.encode() + os.fsencode(Path.cwd())).hexdigest()


def _backend(options: RunOptions) -> Backend:
    if not options.scheduler:
        return Local(options.workers)
    from evalkit.running.cluster import Cluster

    return Cluster(options.scheduler, options.progress)


def _pickled(specs: Sequence[EngineSpec]) -> bytes:
    try:
        return bytes(cloudpickle.dumps({spec.label: spec for spec in specs}))
    except Exception as error:
        raise EvalkitError(
            f"an engine cannot be sent to the workers ({error}): give a class that loads its "
            "model in __init__, rather than something that holds a loaded one"
        ) from None
