"""The stored data of a run, scored. Every analysis is a view: a function of this."""

from __future__ import annotations

import functools
import random
import weakref
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from evalkit.engines.identity import as_stored, fit_to_show, scrub
from evalkit.errors import unknown
from evalkit.records import MAP_SERIES, READ, EngineInfo, Outcome, Recognition, Sample, Status
from evalkit.scoring.counts import Counts
from evalkit.scoring.rules import Rules
from evalkit.scoring.score import Score, score
from evalkit.store import Store

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.study.study import Study

DETAIL_CHARACTERS = 2_000_000
"""How much text, over all engines, the analyses that go back to the texts take by default."""
_SAMPLE_OVERHEAD = 100


class Scored(NamedTuple):
    sample: Sample
    outcome: Outcome
    score: Score


class Read(NamedTuple):
    """An outcome without its text. `counts` is None for a sample without truth."""

    sample: str
    status: Status
    seconds: float | None
    cached: bool
    confidence: float | None
    input_tokens: int
    output_tokens: int
    counts: Counts | None


class Run:
    """Takes over an open store. With `whole`, no analysis settles for a subset of a huge run."""

    def __init__(self, store: Store, *, whole: bool = False) -> None:
        self.folder: Path | None = store.folder
        self.engines: list[EngineInfo] = list(map(fit_to_show, store.engines()))
        self._specs = list(map(as_stored, store.engines()))
        self.labels = [engine.label for engine in self.engines]
        self.samples = {sample.id: sample for sample in store.samples()}
        self.rules = Rules.from_json(rules) if (rules := store.note("rules")) else Rules()
        self.whole = whole
        self._views: dict[str, Any] = {}
        self._scores: dict[tuple[str, str], Scored] = {}
        self.read_from(store)

    def read_from(self, store: Store) -> None:
        """Go on with another connection to the same data, keeping all that has been computed."""
        self._store = store
        weakref.finalize(self, store.__exit__)

    def note(self, key: str) -> Any:
        return self._store.note(key)

    @functools.cached_property
    def study(self) -> Study:
        from evalkit.study.stored import restore_study

        return restore_study(self.note("study") or {})

    @property
    def remarks(self) -> list[str]:
        """What a reader should know of the data: how it was paired, and what is missing."""
        remarks: list[str] = self.note("remarks") or []
        if unread := len(self._comparable) - len(self.compared) + self._store.unreached():
            remarks.append(
                f"The run is unfinished: {unread:,} samples that not every engine has read are "
                "left out. The same command resumes it."
            )
        return remarks

    def label(self, engine: str) -> str:
        """The engine's label, checked."""
        if engine not in self.labels:
            raise unknown("engine", engine, self.labels)
        return engine

    def outcomes(self, engine: str) -> Iterator[Outcome]:
        # As a generator it keeps the run alive, and so the store open.
        yield from map(self._scrubbed, self._store.outcomes(self.label(engine), self.samples))

    def outcome(self, sample: str, engine: str) -> Outcome | None:
        return next(map(self._scrubbed, self._store.outcomes(self.label(engine), [sample])), None)

    def _scrubbed(self, outcome: Outcome) -> Outcome:
        """An earlier release may have stored a secret in its message."""
        message = outcome.message
        return replace(outcome, message=scrub(message, self._specs)) if message else outcome

    def scored(self, engine: str) -> list[Scored]:
        """The engine's scores of the compared samples, or of a subset: see `detail_remark`."""
        return list(self.each_scored(engine, self._detail))

    def each_scored(
        self, engine: str, samples: list[str] | None = None, *, words: bool = True
    ) -> Iterator[Scored]:
        """The engine's scores of these samples, by default of all that are compared."""
        for sample in self.compared if samples is None else samples:
            if kept := self._scores.get((engine, sample)):
                yield kept
            else:
                with_words = words or self.samples[sample].source in self._detail_sources
                outcomes = self._store.outcomes(self.label(engine), [sample], words=with_words)
                yield from map(self._score, map(self._scrubbed, outcomes))

    def _score(self, outcome: Outcome) -> Scored:
        sample = self.samples[outcome.sample]
        truth = sample.truth or ""
        output = outcome.recognition if outcome.status in READ else Recognition()
        if sample.image and self.rules.name == "isri":
            # ISRI counts the last line break, which an engine or a manifest may or may not give.
            truth, output = f"{truth}\n", replace(output, text=f"{output.text}\n")
        scored = Scored(sample, outcome, score(truth, output, rules=self.rules))
        if sample.source in self._detail_sources:
            self._scores[outcome.engine, sample.id] = scored
        return scored

    @functools.cached_property
    def counted(self) -> dict[str, list[Read]]:
        """Each engine's reads. A finished run keeps them, so that opening it scores nothing."""
        if (kept := self.note("counts")) and kept["key"] == self.counts_key:
            return {
                label: [
                    Read._make((*row[:-1], row[-1] and Counts._make(row[-1])))
                    for row in kept["reads"][label]
                    if row[0] in self.samples
                ]
                for label in self.labels
            }
        return {label: list(self._count(label)) for label in self.labels}

    @property
    def counts_key(self) -> list[Any]:
        """All that stored counts depend on beside the samples and outcomes."""
        return [self.rules.to_json(), self.rules.signature, list(Counts._fields), self.labels]

    def _count(self, engine: str) -> Iterator[Read]:
        confidences = self._store.confidences(engine)
        for sample, outcome, scored in self.each_scored(engine, list(self.samples), words=False):
            yield Read(
                sample.id,
                outcome.status,
                # An engine that gives up at once is not a fast engine.
                outcome.seconds if outcome.status in (*READ, "timeout") else None,
                outcome.cached,
                confidences[sample.id],
                outcome.recognition.input_tokens,
                outcome.recognition.output_tokens,
                None if sample.truth is None else scored.counts,
            )

    @functools.cached_property
    def _comparable(self) -> list[Sample]:
        samples = self.samples.values()
        return [s for s in samples if s.truth is not None and s.series != MAP_SERIES]

    @functools.cached_property
    def compared(self) -> list[str]:
        """The samples on which engines are compared: those with truth that all of them read."""
        readers = Counter(read.sample for reads in self.counted.values() for read in reads)
        return [s.id for s in self._comparable if readers[s.id] == len(self.labels)]

    @functools.cached_property
    def _detail_sources(self) -> set[str]:
        sizes: Counter[str] = Counter()
        for sample in self._comparable:
            sizes[sample.source] += (len(sample.truth or "") + _SAMPLE_OVERHEAD) * len(self.labels)
        chosen: set[str] = set()
        spent = 0
        for source in random.Random(0).sample(sorted(sizes), len(sizes)):
            # Too few sources would leave a sweep of a few pages without intervals.
            if spent >= DETAIL_CHARACTERS and len(chosen) >= 30 and not self.whole:
                break
            chosen.add(source)
            spent += sizes[source]
        return chosen

    @functools.cached_property
    def _detail(self) -> list[str]:
        return [s for s in self.compared if self.samples[s].source in self._detail_sources]

    @property
    def detail_remark(self) -> str:
        """Says so if `scored` gives only a subset; otherwise empty."""
        if len(self._detail) == len(self.compared):
            return ""
        return (
            f"Reject curves, voting and the tables of errors use a random {len(self._detail):,} of "
            f"the {len(self.compared):,} samples; `evalkit report --whole` uses them all."
        )

    @functools.cached_property
    def columns(self) -> dict[str, dict[str, Any]]:
        """What is known of the samples, as {column: {sample: value}}."""
        from evalkit.results.columns import describe

        return describe(self.samples.values(), self.note("measures") or {})

    @functools.cached_property
    def parameters(self) -> list[str]:
        """The columns that are defect parameters."""
        from evalkit.synthesis.parameters import parameters

        applied = {name for sample in self.samples.values() for name in sample.defects}
        return [name for name in self.columns if name in applied or name in parameters()]

    @property
    def fields(self) -> list[str]:
        """The columns that are metadata or image measures."""
        return [name for name in self.columns if name not in self.parameters]

    @functools.cached_property
    def reads(self) -> pd.DataFrame:
        """One row for each outcome, those of a map and of samples without truth included."""
        from evalkit.results.columns import frame

        return frame(self.samples, self.counted, self.columns)

    @functools.cached_property
    def table(self) -> pd.DataFrame:
        """One row for each compared sample and engine."""
        rows = self.reads[self.reads["sample"].isin(self.compared)]
        return rows.astype(dict.fromkeys(Counts._fields, "int64")).reset_index(drop=True)


Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def view(
    compute: Callable[Concatenate[Run, Arguments], Result],
) -> Callable[Concatenate[Run, Arguments], Result]:
    """Compute a view once for each run and arguments: the summary and the report both ask."""

    @functools.wraps(compute)
    def remembered(run: Run, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = repr((compute.__module__, compute.__name__, args, kwargs))
        if key not in run._views:
            run._views[key] = compute(run, *args, **kwargs)
        kept: Any = run._views[key]
        # A caller may change the DataFrame that it gets.
        result: Result = kept.copy() if hasattr(kept, "columns") else kept
        return result

    return remembered
