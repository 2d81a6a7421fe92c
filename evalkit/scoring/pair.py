"""One output aligned with its truth, and counted. Nothing is computed until it is asked for."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate, pairwise
from operator import attrgetter

from evalkit.records import Document
from evalkit.scoring.alignment import Alignment, align, sources
from evalkit.scoring.counts import Counts, TextRates
from evalkit.scoring.rules import WILDCARD, Rules
from evalkit.scoring.subsequence import common_length
from evalkit.scoring.wildcards import align_wildcards
from evalkit.scoring.zoning import Zoning, count_zoning
from evalkit.support.lazy import lazy

_ALL_COUNTS = attrgetter(*Counts._fields)


class Pair(TextRates):
    """`truth` and `output` are the texts as compared; `given_truth` and `given_output` as given."""

    fields = 1

    def __init__(self, truth: str | Document, output: str | Document, rules: Rules) -> None:
        self.rules = rules
        self._given = truth, output
        self.given_truth = truth if isinstance(truth, str) else truth.text
        self.given_output = output if isinstance(output, str) else output.text
        self.given_words = () if isinstance(output, str) else output.words
        self.truth = rules.normalise(self.given_truth)
        self.output = rules.normalise(self.given_output)

    @property
    def truth_document(self) -> Document:
        return _document(self._given[0])

    @property
    def output_document(self) -> Document:
        return _document(self._given[1])

    @lazy
    def counts(self) -> Counts:
        return Counts._make(_ALL_COUNTS(self))

    @lazy
    def alignment(self) -> Alignment:
        if self.has_wildcards:
            return align_wildcards(self.truth, self.output)
        return align(self.rules.characters(self.truth), self.rules.characters(self.output))

    @lazy
    def word_alignment(self) -> Alignment:
        truth, output = self.truth, self.output
        if "spaces" in self.rules.fold:
            truth = self.rules.spaced.normalise(self.given_truth)
            output = _spaced_like(truth, output)
        return align(self.rules.words(truth), self.rules.words(output), len(truth) // 40)

    @property
    def has_wildcards(self) -> bool:
        return self.rules.has_marks and WILDCARD in self.truth

    @property
    def characters(self) -> int:
        return len(self.alignment.truth) - len(self.alignment.uncounted)

    @property
    def character_errors(self) -> int:
        return len(self.alignment.edits)

    @property
    def characters_correct(self) -> int:
        return self.alignment.correct()

    @property
    def words(self) -> int:
        return len(self.word_alignment.truth)

    @property
    def output_words(self) -> int:
        return len(self.word_alignment.output)

    @property
    def word_errors(self) -> int:
        return len(self.word_alignment.edits)

    @lazy
    def words_missed(self) -> int:
        words, lower = self.word_alignment, self.rules.without_case
        if not words.edits:
            return 0
        common = common_length(lower(words.truth), lower(words.output), words.correct())
        return len(words.truth) - common

    @lazy
    def bag_of_words_errors(self) -> int:
        words = self.word_alignment
        if not words.edits:
            return 0
        # Words that are aligned with their like cancel out.
        surplus = Counter(words.unmatched_truth())
        surplus.subtract(words.unmatched_output())
        return sum(map(abs, surplus.values()))

    @property
    def field_errors(self) -> int:
        return 1 if self.alignment.edits else 0

    @lazy
    def zoning(self) -> Zoning:
        characters = self.rules.characters
        wildcard = WILDCARD if self.has_wildcards else None
        return count_zoning(characters(self.truth), characters(self.output), wildcard)

    def differences(self) -> list[tuple[str, str]]:
        """The whole of both texts as (truth, output) runs. Equal strings are a match."""
        truth, output = self.alignment.truth, self.alignment.output
        runs: list[tuple[str, str]] = []
        done = 0
        for start, end, output_start, output_end in self.alignment.errors():
            same = "".join(truth[done:start])
            runs += (
                (same, same),
                ("".join(truth[start:end]), "".join(output[output_start:output_end])),
            )
            done = end
        same = "".join(truth[done:])
        return [run for run in (*runs, (same, same)) if any(run)]


def _spaced_like(truth: str, output: str) -> str:
    """An output without white space, parted where the truth is, so that it has words."""
    tokens = truth.split()
    if not tokens or not output:
        return output
    places = sources(output, "".join(tokens))
    cuts = [places[end] for end in accumulate(map(len, tokens[:-1]))]
    return " ".join(filter(None, (output[a:b] for a, b in pairwise([0, *cuts, len(output)]))))


def _document(given: str | Document) -> Document:
    return Document(given) if isinstance(given, str) else given
