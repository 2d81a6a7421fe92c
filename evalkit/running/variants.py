"""Reading with ever more variants of one engine, as a search comes upon them."""

from collections.abc import Iterator, Sequence
from functools import partial

from evalkit.engines.base import Offers
from evalkit.engines.registry import blaming, build_engine
from evalkit.engines.spec import EngineSpec
from evalkit.records import READ, Outcome, Sample, Unit
from evalkit.running.runner import Reader, Runner, RunOptions
from evalkit.store import Store
from evalkit.support.wording import first_few

AT_ONCE = 4
"""Variants that a worker may have loaded. For the next few, all workers start afresh."""


class VariantRunner(Runner):
    """A variant's failure is a result, for as long as the engine itself still reads."""

    def __init__(self, engine: EngineSpec, store: Store, options: RunOptions) -> None:
        super().__init__([engine], store, options)
        self._engine = engine
        self._variants: dict[str, Reader] = {}
        self._failures: dict[str, str] = {}
        self._working: set[str] = set()

    def offers(self, unit: Unit) -> Offers:
        return self._backend.apply(partial(_offers, self._backend.portable(self._engine), unit))

    def check(self, specs: Sequence[EngineSpec]) -> None:
        """So that a mistake in one of these shows before any read."""
        self._backend.identify([self._backend.portable(spec) for spec in specs])

    def read_variants(self, tasks: Sequence[tuple[Sample, EngineSpec]]) -> Iterator[Outcome]:
        """As `read`. The engine itself may be among the variants, each of which has its label."""
        own = self._engine.label
        specs = {spec.label: spec for _, spec in tasks if spec.label != own}
        waiting = sorted(specs.values(), key=lambda spec: spec.label not in self._readers)
        # A limit on concurrency is the service's, and so holds for all variants together.
        size = 1 if self.identities[own].concurrency else AT_ONCE
        yield from self.read((sample, own) for sample, spec in tasks if spec.label == own)
        for start in range(0, len(waiting), size):
            labels = self._take_on(waiting[start : start + size])
            for outcome in self.read((sample, s.label) for sample, s in tasks if s.label in labels):
                if outcome.status in READ:
                    self._working.add(outcome.engine)
                elif outcome.status != "bad_image":
                    self._failures[outcome.engine] = outcome.message
                yield outcome

    def for_the_report(self) -> list[str]:
        """A variant that never read has lost the search without having been measured."""
        remarks = super().for_the_report()
        if broken := sorted(self._failures.keys() - self._working):
            remarks.append(
                f"Failed on every page tried, and so could not be judged: {first_few(broken)}. "
                f"The first says: {self._failures[broken[0]].rstrip('.')}."
            )
        return remarks

    def _take_on(self, specs: Sequence[EngineSpec]) -> set[str]:
        own, labels = self._engine.label, {spec.label for spec in specs}
        if labels - self._readers.keys():
            kinds, first = self._set_up([self._engine, *specs]), self._readers[own]
            for label in sorted(labels - self._variants.keys()):
                self._variants[label] = self._begin(label, kinds[label])._replace(watch=first.watch)
                self._variants[label].folder.news.clear()  # The engine's own say the same.
            self._readers = {own: first} | {
                spec.label: self._variants[spec.label] for spec in specs
            }
        return labels

    def __exit__(self, error: object = None, *_: object) -> None:
        super().__exit__(error)
        if not error:
            for reader in self._variants.values():
                reader.folder.finish()


def _offers(spec: EngineSpec, unit: Unit) -> Offers:
    engine = build_engine(spec)
    with blaming(spec.label):
        return {name: list(values) for name, values in engine.offers(unit).items()}
