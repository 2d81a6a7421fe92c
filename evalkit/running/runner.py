"""Reading samples with engines, storing each outcome as it arrives, and resuming."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Self

import cloudpickle

from evalkit.engines.identity import Identity
from evalkit.engines.spec import EngineSpec
from evalkit.errors import EvalkitError
from evalkit.records import READ, ImageFile, Outcome, Sample
from evalkit.running.dispatch import Backend, Dispatcher
from evalkit.running.fingerprints import Fingerprints
from evalkit.running.local import Local
from evalkit.running.messages import Remark, Reply, Setup, Unread
from evalkit.running.progress import Progress
from evalkit.store import Store
from evalkit.synthesis.plugins import export_plugins

LOOK_AHEAD = 2048
"""Samples that may wait for a worker. No more are drawn from the tasks until there is room."""

_INTAKE = 128
_BAD_START = 5
"""An engine that fails on this many samples, and has read none, is probably set up wrongly."""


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

    def __post_init__(self) -> None:
        for name in ("workers", "timeout", "memory"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise EvalkitError(f"{name} must be more than 0, not {value}")


class Runner:
    """A context manager. Entering checks the engines; leaving ends every worker."""

    def __init__(
        self, specs: Sequence[EngineSpec], store: Store, options: RunOptions | None = None
    ) -> None:
        self._specs, self._store, self._options = specs, store, options or RunOptions()
        self._progress = Progress(self._options.progress)
        self._afresh: set[str] = set()
        self._failures_kept = 0
        self._failures: Counter[str] = Counter()
        self._working: set[str] = set()
        self._unread: list[Unread] = []
        self._unread_in_a_row: Counter[str] = Counter()
        self.engine_remarks: list[str] = []
        self.remarks: list[str] = []
        """Why something that the folder held was, or was not, read again; and early warnings."""

    def __enter__(self) -> Self:
        if not hasattr(os, "fork"):
            raise EvalkitError("running engines needs Linux or macOS: on Windows, use WSL")
        options = self._options
        with ExitStack() as resources:
            resources.callback(self._progress.close)
            self._backend = _backend(options)
            resources.callback(self._backend.close)
            specs = [self._backend.portable(spec) for spec in self._specs]
            engines = _pickled(specs)
            found = {i.info.label: i for i in self._backend.identify(specs)}
            setup = Setup(
                engines,
                keys={k: i.key for k, i in found.items() if i.info.version and options.cache},
                versions={label: identity.info.version for label, identity in found.items()},
                plugins=export_plugins(),
                timeout=options.timeout,
                memory=options.memory,
            )
            self._backend.start(setup)
            self._limits = {label: identity.concurrency for label, identity in found.items()}
            self._fingerprints = Fingerprints()
            for identity in found.values():
                self._begin(identity)
            # If this run is cut short, a report must not mix it with the one before.
            self._store.keep_only((), list(found))
            self._resources = resources.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()
        if kept := self._failures_kept:
            self._remark(f"Failures kept from an earlier run: {kept:,}. --retry reads them again.")

    def _begin(self, identity: Identity) -> None:
        label, edition = identity.info.label, identity.key[:16]
        if last := self._store.last_run(label):
            last_edition, finished = last
            changed = last_edition != edition
            if changed:
                self._remark(f"'{label}' has changed, so its earlier output here is set aside.")
            # Nothing shows whether its model is still the one that gave the stored output.
            if not identity.info.version and (changed or (finished and not self._options.retry)):
                self._afresh.add(label)
                if not changed:
                    self._remark(f"'{label}' is read again: give it a version to keep its output.")
        self._store.begin(identity.info, edition)

    def _remark(self, remark: str) -> None:
        self.remarks.append(remark)
        if self._options.progress:
            print(remark, file=sys.stderr)

    def read(
        self, tasks: Iterable[tuple[Sample, str]], total: int | None = None
    ) -> Iterator[Outcome]:
        """One outcome for each (sample, engine label), in any order, each stored before it comes.

        Engines that stand together for one sample share one rendering of it.
        """
        if total is not None and not self._progress.is_expecting:
            self.expect(total)
            self._store.plan(total // len(self._specs))
        for outcomes in self._outcomes(tasks):
            self._watch_start(outcomes)
            failed = sum(outcome.status not in READ for outcome in outcomes)
            self._progress.advance(len(outcomes), failed)
            yield from outcomes

    def _watch_start(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.status in READ:
                self._working.add(outcome.engine)
            elif (label := outcome.engine) not in self._working:
                self._failures[label] += 1
                if self._failures[label] == _BAD_START:
                    cause = outcome.message
                    self._remark(f"'{label}' has failed on its first {_BAD_START} samples: {cause}")

    def expect(self, total: int) -> None:
        """Say how many reads the next calls come to, so that they share one progress bar."""
        self._progress.expect(total)

    def _outcomes(self, tasks: Iterable[tuple[Sample, str]]) -> Iterator[list[Outcome]]:
        dispatcher = Dispatcher(self._backend, self._limits)
        groups = (list(group) for _, group in groupby(tasks, lambda task: task[0].id))
        wanted = ((group[0][0], [label for _, label in group]) for group in groups)
        more, stale = True, 0
        while more or dispatcher.busy:
            if hungry := more and dispatcher.waiting < LOOK_AHEAD:
                intake = list(islice(wanted, _INTAKE))
                marks = {sample.id: self._fingerprints.of(sample) for sample, _ in intake}
                stale += self._store.take_in((sample for sample, _ in intake), marks)
                yield [
                    o for sample, labels in intake for o in self._sort(sample, labels, dispatcher)
                ]
                if not (more := len(intake) == _INTAKE):
                    dispatcher.no_more()
            if outcomes := list(self._sift(dispatcher.exchange(wait=not hungry))):
                # Only now, so that an engine that cannot run leaves its earlier output alone.
                for label in self._afresh & {outcome.engine for outcome in outcomes}:
                    self._store.forget(label)
                    self._afresh.remove(label)
                self._store.put_outcomes(outcomes)
                yield outcomes
            if dispatcher.fault:
                raise dispatcher.fault
            if max(self._unread_in_a_row.values(), default=0) >= _BAD_START:
                break
        if self._unread:
            _, label, cause = self._unread[-1]
            raise EvalkitError(
                f"engine '{label}' left samples unread: {cause}. The same command will resume"
            )
        if stale:
            self._remark(f"Samples that have changed, and so were read again: {stale:,}.")

    def _sift(self, replies: list[Reply]) -> Iterator[Outcome]:
        for reply in replies:
            if isinstance(reply, Remark):
                if (remark := f"{reply.engine}: {reply.sentence}") not in self.engine_remarks:
                    self.engine_remarks.append(remark)
            elif isinstance(reply, Unread):
                self._unread.append(reply)
                self._unread_in_a_row[reply.engine] += 1
            else:
                self._unread_in_a_row[reply.engine] = 0
                yield reply

    def _sort(self, sample: Sample, labels: list[str], dispatcher: Dispatcher) -> list[Outcome]:
        """Gives the outcomes that the store has, and hands the rest to the dispatcher."""
        kept, unread = [], []
        for label in labels:
            stored = () if label in self._afresh else self._store.outcomes(label, [sample.id])
            outcome = next(iter(stored), None)
            if outcome and (outcome.status in READ or not self._options.retry):
                kept.append(outcome)
                self._failures_kept += outcome.status not in READ
            else:
                unread.append(label)
        if unread:
            # An engine shares its worker's memory, so the truth goes there only to be typeset.
            truth = None if isinstance(sample.image, ImageFile) else sample.truth
            dispatcher.add(replace(sample, truth=truth, metadata={}), unread)
        return kept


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
