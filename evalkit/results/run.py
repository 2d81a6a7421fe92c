"""The stored data of a run, scored. Every analysis is a view: a function of this."""

from __future__ import annotations

import copy
import functools
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from evalkit.errors import EvalkitError, unknown
from evalkit.findings import DETECTORS
from evalkit.findings.base import Detector, Finding, Survey
from evalkit.findings.failures import Failures
from evalkit.findings.without_truth import findings_from
from evalkit.measures import MEASURES
from evalkit.measures.base import Measure, StructureMeasure
from evalkit.measures.criterion import Criterion, Rates
from evalkit.measures.own import StoredMeasure
from evalkit.records import NO_TRANSCRIPTION, READ, EngineInfo, Outcome, Read
from evalkit.results.counting import Counting
from evalkit.results.disagreement import DISAGREEMENT, Distances
from evalkit.results.evidence import EVIDENCE, Evidence
from evalkit.results.table import describe, frame
from evalkit.results.tallies import OUTCOMES, Scored, Tally, tallies_of, tally_of
from evalkit.scoring.counts import Counts
from evalkit.scoring.rules import Rules
from evalkit.store import Store
from evalkit.store.digest import Digest, data_digest

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.study.study import Study


class Run:
    """Takes over an open store. `rules`, `measures` and `rate` stand in for those that it notes."""

    def __init__(
        self,
        store: Store,
        *,
        rules: Rules | None = None,
        measures: Sequence[Measure] = MEASURES,
        rate: str | None = None,
        workers: int | None = None,
    ) -> None:
        self.folder: Path | None = store.folder
        self.engines: list[EngineInfo] = store.engines()
        self.labels = [engine.label for engine in self.engines]
        self.samples = {sample.id: sample for sample in store.samples()}
        self.rules = rules or Rules.from_json(store.notes.rules)
        self._views: dict[str, Any] = {}
        self._counting = Counting(store, self.rules, measures, workers)
        self.read_from(store)
        given = {measure.name for measure in measures}
        noted = [StoredMeasure(n, **m) for n, m in self.notes.measures.items() if n not in given]
        kept = [m for m in noted if self._counting.has(self.samples, tally_of(m))]
        self.given_measures, self.measures = measures, [*measures, *kept]
        self._lost_measures = [measure for measure in noted if measure not in kept]
        rate = rate or self.notes.study.get("rate")
        if needed := [measure for measure in self._lost_measures if rate in measure.rates]:
            raise EvalkitError(needed[0].absence)
        self.rates = Rates(self.measures, rate)

    @property
    def rate(self) -> Criterion:
        """What the analyses judge by."""
        return self.rates.chosen

    def read_from(self, store: Store) -> None:
        """Go on with another connection to the same data, keeping all that has been computed."""
        self._store = self._counting.store = store
        self.notes = store.notes
        weakref.finalize(self._counting, store.__exit__)

    def judged_by(self, rate: str | None) -> Run:
        """The same run, whose analyses judge by another rate."""
        if rate in (None, self.rate.name):
            return self
        other = copy.copy(self)
        other.rates, other._views = Rates(self.measures, rate), {}
        return other

    @functools.cached_property
    def study(self) -> Study:
        from evalkit.study.stored import restore_study

        return restore_study(self.notes.study)

    @property
    def target(self) -> float:
        """The study's, as an accuracy."""
        return self.rate.accuracy_target(self.study.target)

    @functools.cached_property
    def noun(self) -> str:
        """What to call a sample in a sentence: a page or a line, where all are that."""
        units = {sample.unit for sample in self.samples.values()}
        return units.pop().replace("char", "character") if len(units) == 1 else "sample"

    @functools.cached_property
    def digest(self) -> Digest:
        return data_digest(self._store, list(self.samples.values()))

    @property
    def finished(self) -> bool:
        return self.folder is None or self.notes.finished

    @property
    def remarks(self) -> list[str]:
        """What a reader should know of the data: how it was paired, and what is missing."""
        remarks = self.notes.remarks + [measure.absence for measure in self._lost_measures]
        wanted = sum(s.is_comparable or s.is_untranscribed for s in self.samples.values())
        read = len(self.compared) + len(self.untranscribed)
        if unread := wanted - read + self._store.unreached():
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
        yield from self._store.outcomes(self.label(engine), self.samples)

    def outcome(self, sample: str, engine: str) -> Outcome | None:
        return self._store.held(self.label(engine), sample)[1]

    def scored(self, engine: str, sample: str) -> Scored | None:
        outcome = self.outcome(sample, engine)
        return Scored(self.samples[sample], outcome, self.rules) if outcome else None

    def count(self, tallies: Sequence[Tally] = ()) -> None:
        """Count the measures and these in one pass, rather than each when it is asked for."""
        plain = [tally for tally in tallies if not tally.by_rank]
        self._counting.complete(self.samples, [*tallies_of(self.measures), *plain], None)

    def tallied(self, tally: Tally) -> Iterator[Any]:
        """Its value for each batch of samples. They come in no fixed order."""
        ranking = self.by_character_errors if tally.by_rank else None
        yield from self._counting.values(self.samples, tally, ranking)

    @functools.cached_property
    def counted(self) -> dict[str, list[Read]]:
        """Each engine's reads, in the order of the samples."""
        self.count()
        found = self._counts(self.measures)
        reads: dict[str, list[Read]] = {}
        for label, rows in self._outcomes.items():
            by_sample = {
                r[0]: Read._make((*r, c, {})) for r, c in zip(rows, found[label], strict=True)
            }
            reads[label] = [by_sample[name] for name in self.samples if name in by_sample]
        return reads

    @functools.cached_property
    def _outcomes(self) -> dict[str, list[list[Any]]]:
        batches = list(self.tallied(OUTCOMES))
        return {label: [row for batch in batches for row in batch[label]] for label in self.labels}

    def _counts(self, counters: Sequence[Measure]) -> dict[str, list[dict[str, float]]]:
        """For each of `_outcomes`, the counts of all these."""
        found: dict[str, list[dict[str, float]]] = {label: [] for label in self.labels}
        tallies = tallies_of(counters)
        for outcomes, *parts in zip(*map(self.tallied, tallies), strict=True):
            for label, rows in outcomes.items():
                columns = {name: column for part in parts for name, column in part[label].items()}
                if len(columns) < sum(len(part[label]) for part in parts):
                    raise EvalkitError("two measures have a count of the same name: rename one")
                found[label] += (
                    {name: n for name, n in zip(columns, row, strict=True) if n is not None}
                    for _, *row in zip(rows, *columns.values(), strict=True)
                )
        return found

    @functools.cached_property
    def plain_reads(self) -> dict[str, list[Read]]:
        """The reads before any evidence. Those that are in no total have no counts."""
        compared = set(self.compared)
        return {
            label: [read if read.sample in compared else read._replace(counts={}) for read in reads]
            for label, reads in self.counted.items()
        }

    @functools.cached_property
    def evidence(self) -> Evidence:
        self.count([EVIDENCE])
        return Evidence(self.tallied(EVIDENCE), self.samples, self.plain_reads)

    @functools.cached_property
    def found(self) -> dict[Detector, list[Finding]]:
        """What each detector found against the truth."""
        found = {}
        for detector in DETECTORS:
            if self.has_text or isinstance(detector, Failures):
                reads = self.evidence.in_reads(detector)
                survey = Survey(self.samples, self.engines, reads, self.noun)
                found[detector] = list(detector.survey(survey))
        return found

    @property
    def findings(self) -> list[Finding]:
        """The reasons to doubt the figures."""
        oddities = {
            label: {
                name: odd[label] for name, (_, odd) in self._disagreement.items() if label in odd
            }
            for label in self.labels
        }
        without_truth = findings_from(oddities, len(self._disagreement), self.noun)
        return [*chain(*self.found.values()), *without_truth]

    @functools.cached_property
    def _disagreement(self) -> dict[str, Any]:
        if not (names := [s.id for s in self.samples.values() if s.is_untranscribed]):
            return {}
        found = {name: row for batch in self.tallied(DISAGREEMENT) for name, row in batch.items()}
        return {name: found[name] for name in names if name in found}

    @functools.cached_property
    def untranscribed(self) -> dict[str, Distances]:
        """The samples without truth that all engines read, and how far apart the texts are."""
        return {name: Distances(*row) for name, (row, _) in self._disagreement.items()}

    def empty_outputs(self, engine: str) -> int:
        if not self.has_text:  # No detector has looked.
            reads = (r for r in self.plain_reads[engine] if r.counts and r.status in READ)
            given = ["output_words", *self.structure_counts]
            return sum(not any(map(read.counts.get, given)) for read in reads)
        return len(self.evidence.counted_by("empty_output", engine))

    @functools.cached_property
    def compared(self) -> list[str]:
        """The samples on which engines are compared: those with truth that all of them read."""
        readers = Counter(read.sample for reads in self.counted.values() for read in reads)
        samples = self.samples.values()
        return [s.id for s in samples if s.is_comparable and readers[s.id] == len(self.labels)]

    @functools.cached_property
    def by_character_errors(self) -> list[str]:
        compared = set(self.compared)
        errors = {
            label: sum(read.counts["character_errors"] for read in reads if read.sample in compared)
            for label, reads in self.counted.items()
        }
        return sorted(self.labels, key=errors.__getitem__)

    @functools.cached_property
    def _given_counts(self) -> dict[str, None]:
        names = dict.fromkeys(Counts._fields)
        for reads in self.counted.values():
            for keys in {tuple(read.counts): None for read in reads}:
                names |= dict.fromkeys(keys)
        return names

    @functools.cached_property
    def structure_counts(self) -> list[str]:
        """The counts of what an output has beyond text."""
        return [m.offered for m in self.measures if isinstance(m, StructureMeasure)]

    @functools.cached_property
    def has_text(self) -> bool:
        """Whether there are transcriptions to compare, and not only fields or boxes."""
        files = [sample.truth_file for sample in self.samples.values() if sample.truth is not None]
        if not any(files):
            return True
        if all(file and any(d.kind == NO_TRANSCRIPTION for d in file.doubts) for file in files):
            return False
        # Detectors give boxes alone.
        counts = [read.counts for reads in self.counted.values() for read in reads]
        gave_structure = any(each.get(name) for each in counts for name in self.structure_counts)
        return not gave_structure or any(each.get("output_words") for each in counts)

    @property
    def measures_in_use(self) -> list[Measure]:
        """All but those of a subject that no truth has, unless the run is judged by one."""

        def speaks(measure: Measure) -> bool:
            if isinstance(measure, StructureMeasure):
                return measure.offered in self._given_counts
            return self.has_text or measure not in MEASURES

        return [m for m in self.measures if speaks(m) or self.rate.name in m.rates]

    @property
    def rates_in_use(self) -> list[Criterion]:
        return [self.rates[name] for measure in self.measures_in_use for name in measure.rates]

    @property
    def count_names(self) -> list[str]:
        """Of all counts that the rates use or the measures gave."""
        used = (name for _, rate in self.rates_in_use for side in rate[:2] for name in side)
        return list(self._given_counts | dict.fromkeys(used))

    @functools.cached_property
    def columns(self) -> dict[str, dict[str, Any]]:
        """What is known of the samples, as {column: {sample: value}}."""
        taken = [*(rate.name for rate in self.rates_in_use), *self.count_names]
        return describe(self.samples.values(), self.notes.features, taken)

    @functools.cached_property
    def parameters(self) -> list[str]:
        """The columns that are defect parameters."""
        from evalkit.synthesis.parameters import parameters

        applied = {name for sample in self.samples.values() for name in sample.defects}
        return [name for name in self.columns if name in applied or name in parameters()]

    @property
    def fields(self) -> list[str]:
        """The columns that are metadata or features of the images."""
        return [name for name in self.columns if name not in self.parameters]

    @functools.cached_property
    def reads(self) -> pd.DataFrame:
        """One row for each outcome, those of a map and of samples without truth included."""
        return frame(self.samples, self.counted, self.count_names, self.columns)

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
