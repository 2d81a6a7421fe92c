"""What is kept of the texts, so that no analysis has to go back to them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from evalkit.engines.scrubbing import discreet
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original
from evalkit.formats.readings import likeliest, nearest, reworded
from evalkit.measures.base import Measure, StructureMeasure
from evalkit.records import READ, Document, Outcome, Sample
from evalkit.scoring.optional import without_optional
from evalkit.scoring.rules import Rules
from evalkit.scoring.score import Score
from evalkit.support.lazy import lazy


class Scored(Score):
    """One outcome against its sample's truth. A failure is scored as empty text."""

    def __init__(
        self, sample: Sample, outcome: Outcome, rules: Rules, sibling: Scored | None = None
    ) -> None:
        """`sibling` is another engine's read of the sample, which parses the truth for both."""
        self.sample, self._sibling = sample, sibling
        truth = sample.truth or ""
        output = outcome.recognition if outcome.status in READ else Document()
        self.answer = output
        """As it was parsed, before the truth chose among its readings."""
        if (reading := self._reading(output, rules)) is not output:
            output, outcome = reading, replace(outcome, recognition=reading)
        self.outcome = outcome
        if sample.truth_file:
            output = without_optional(output, truth, sample.truth_file.doubts)
        if sample.is_read and rules.line_break == "\n":
            # The last line break counts, which an engine or a manifest may or may not give.
            truth, output = f"{truth}\n", replace(output, text=f"{output.text}\n")
        super().__init__(truth, output, rules)

    def _reading(self, output: Document, rules: Rules) -> Document:
        """The one nearest to the truth, or without truth the likeliest."""
        truth, file = self.sample.truth, self.sample.truth_file
        if file is None and output.text == truth:
            return output
        sources = self.truth_document.alternatives if file and output.text else ()
        reading = likeliest(output, expects_markup=bool(sources))
        if truth is None:
            return reading
        given = (*reading.alternatives, reading)[0].text
        if reading.alternatives or reading.respellings:
            reading = nearest(reading, truth, rules.normalise)
            if reading.text.strip() == truth.strip():
                return reading
        # An engine that read the very signs which the truth's file was taken to have as markup.
        is_equal = any(source.text.split() == given.split() for source in sources)
        return reworded(reading, truth) if is_equal else reading

    @lazy
    def truth_document(self) -> Document:
        if self._sibling:
            return self._sibling.truth_document
        file = self.sample.truth_file
        return parse_original(file) if file else Document(self.given_truth)


class Batch(NamedTuple):
    """Some of a run's samples, as each engine read them."""

    reads: dict[str, list[Scored]]
    compared: dict[str, list[Scored]]
    """Of the samples on which engines are compared, in the same order for each."""
    ranking: list[str]
    """The engines, the one with the fewest character errors in the run first."""
    has_structure: bool
    """Whether any truth is more than plain text."""


class Tally(NamedTuple):
    """Whatever an analysis needs from the texts. `Run.tallied` gives it for each batch."""

    name: str
    version: int | str
    """Change it whenever `count` could give something else."""
    count: Callable[[Batch], Any]
    """It gives JSON's types and flat arrays, and may be run in another process."""
    by_rank: bool = False
    """Whether it uses `Batch.ranking`, and so must be counted again if that changes."""


def _outcomes(batch: Batch) -> dict[str, list[tuple[Any, ...]]]:
    return {label: [_row(read.outcome) for read in reads] for label, reads in batch.reads.items()}


def _row(outcome: Outcome) -> tuple[Any, ...]:
    given = outcome.recognition
    rated = [word.confidence for word in given.words if word.confidence is not None]
    # An engine that gives up at once is not a fast engine.
    seconds = outcome.seconds if outcome.status in (*READ, "timeout") else None
    tokens = given.input_tokens, given.output_tokens
    confidence = fmean(rated) if rated else None
    return (
        outcome.sample,
        outcome.status,
        seconds,
        outcome.cached,
        confidence,
        *tokens,
        outcome.message and discreet(outcome.message),
    )


OUTCOMES = Tally("outcomes", 1, _outcomes)


def tally_of(counter: Measure) -> Tally:
    """Its counts: a column for each, with a row for each of `OUTCOMES`."""
    return Tally(f"measure {counter.name}", counter.version, partial(_columns, counter))


def tallies_of(measures: Sequence[Measure]) -> list[Tally]:
    return [OUTCOMES, *map(tally_of, measures)]


def _columns(counter: Measure, batch: Batch) -> dict[str, dict[str, list[Any]]]:
    found: dict[str, dict[str, list[Any]]] = {label: {} for label in batch.reads}
    if isinstance(counter, StructureMeasure) and not batch.has_structure:
        return found
    for label, reads in batch.reads.items():
        rows = [counts_of(counter, read) for read in reads]
        names = dict.fromkeys(name for row in rows for name in row)
        found[label] = {name: [row.get(name) for row in rows] for name in names}
    return found


def counts_of(counter: Measure, read: Scored) -> Mapping[str, float]:
    if isinstance(counter, StructureMeasure) and not read.sample.truth_file:
        return {}
    try:
        return {} if read.sample.truth is None else counter.count(read) or {}
    except EvalkitError as error:
        raise EvalkitError(f"{read.sample.id}: {error}. No read is lost") from None
