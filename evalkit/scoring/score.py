"""Score outputs against their truth, one pair or many."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, overload

from evalkit.errors import EvalkitError, unknown
from evalkit.records import Document
from evalkit.scoring.alignment import Alignment
from evalkit.scoring.conventions import convention_errors
from evalkit.scoring.counts import ORDER_FREE_ACCURACY, Counts, RateAttribute, TextRates, sum_counts
from evalkit.scoring.pair import Pair
from evalkit.scoring.reordering import order_free_alignment
from evalkit.scoring.rules import RULE_SETS, Rules, make_rules
from evalkit.scoring.tables import Tables, sum_tables
from evalkit.scoring.unmatched import FEWEST_ERRORS, NOTHING, Unmatched, unmatched
from evalkit.support.lazy import lazy

if TYPE_CHECKING:
    from evalkit.scoring.judging import Judged, Level

Text = str | Document

_UNFOLDED = {name: rules() for name, rules in RULE_SETS.items()}


class Score(Pair):
    """Every figure of one pair of texts. Scores add up with `+` and `sum`."""

    order_free_accuracy = RateAttribute(ORDER_FREE_ACCURACY)

    def __repr__(self) -> str:
        return f"Score(cer={self.cer}, wer={self.wer}, signature={self.rules.signature!r})"

    def __add__(self, other: Score | PooledScore) -> PooledScore:
        return PooledScore([self]) + other

    def __radd__(self, start: int) -> PooledScore:
        return start + PooledScore([self])

    @lazy
    def order_free_alignment(self) -> Alignment:
        return order_free_alignment(self)

    @lazy
    def order_free_errors(self) -> int:
        """The errors left once lines, and parts of lines, are put in the order of the truth."""
        return len(self.order_free_alignment.edits) if self.alignment.edits else 0

    @lazy
    def unmatched(self) -> Unmatched:
        """The text that is invented, omitted or repeated, rather than misread or moved."""
        few = self.order_free_errors < FEWEST_ERRORS and self.output
        return NOTHING if few else unmatched(self.order_free_alignment)

    @property
    def chat(self) -> str:
        """What a model said around its answer."""
        output = self._given[1]
        return "" if isinstance(output, str) else output.chat

    @lazy
    def conventions(self) -> dict[str, int]:
        """About how many errors each difference of convention explains."""
        return convention_errors(self)

    @lazy
    def tables(self) -> Tables:
        return sum_tables([self])

    def judged(self, level: Level = "word") -> Judged:
        """Each word, character or field of the output with its confidence, as right or wrong."""
        from evalkit.scoring import judging  # It imports numpy, which the counts do without.

        if level not in judging.LEVELS:
            raise unknown("level", level, judging.LEVELS)
        return judging.LEVELS[level](self)

    def wrong_words(self) -> list[int]:
        """The places in `Document.words` of those with a wrong word or character in them."""
        from evalkit.scoring import judging

        return judging.wrong_words(self)


class PooledScore(TextRates):
    """Many pairs as one: each count is their sum, and each rate a ratio of sums."""

    order_free_accuracy = RateAttribute(ORDER_FREE_ACCURACY)

    def __init__(self, scores: list[Score]) -> None:
        # A sum goes on filling the list of its first term, so that `sum` takes linear time.
        self._scores, self._length = scores, len(scores)

    def __repr__(self) -> str:
        return f"PooledScore(pairs={len(self)}, cer={self.cer}, wer={self.wer})"

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Score]:
        return iter(self._scores[: self._length])

    def __add__(self, other: Score | PooledScore) -> PooledScore:
        if not isinstance(other, Score | PooledScore):
            return NotImplemented
        more = [other] if isinstance(other, Score) else list(other)
        if self and more and self._scores[0].rules != more[0].rules:
            raise EvalkitError("scores made under different rules cannot be added up")
        scores = self._scores if len(self._scores) == self._length else list(self)
        scores += more
        return PooledScore(scores)

    def __radd__(self, start: int) -> PooledScore:
        return self if start == 0 else NotImplemented

    def __getattr__(self, name: str) -> int:
        if name not in (*Counts._fields, "order_free_errors"):
            raise AttributeError(f"a pooled score has no '{name}': iterate over it for each pair's")
        return sum(getattr(score, name) for score in self)

    @property
    def counts(self) -> Counts:
        return sum_counts(score.counts for score in self)

    @lazy
    def tables(self) -> Tables:
        return sum_tables(self)


@overload
def score(  # type: ignore[overload-overlap]
    truth: Text,
    output: Text,
    *,
    rules: str | Rules = ...,
    fold: Iterable[str] = ...,
    equivalences: Mapping[str, str] | None = ...,
    stopwords: Iterable[str] | None = ...,
) -> Score: ...


@overload
def score(
    truth: Iterable[Text],
    output: Iterable[Text],
    *,
    rules: str | Rules = ...,
    fold: Iterable[str] = ...,
    equivalences: Mapping[str, str] | None = ...,
    stopwords: Iterable[str] | None = ...,
) -> PooledScore: ...


def score(
    truth: Text | Iterable[Text],
    output: Text | Iterable[Text],
    *,
    rules: str | Rules = "default",
    fold: Iterable[str] = (),
    equivalences: Mapping[str, str] | None = None,
    stopwords: Iterable[str] | None = None,
) -> Score | PooledScore:
    """Compare two texts, or two lists of them: `score("low tide", "low tido").cer` is 0.125."""
    adjusted = fold or equivalences or stopwords is not None
    if isinstance(rules, str):
        ready = None if adjusted else _UNFOLDED.get(rules)
        rules = ready or make_rules(rules, fold, equivalences, stopwords)
    elif adjusted:
        raise EvalkitError("give fold, equivalences and stopwords to make_rules, not beside Rules")
    if isinstance(truth, Text) and isinstance(output, Text):
        return Score(truth, output, rules)
    truths, outputs = _texts(truth, "truth"), _texts(output, "output")
    if len(truths) != len(outputs):
        raise EvalkitError(
            f"the truth has {len(truths):,} texts and the output {len(outputs):,}: "
            "give '' where an engine read nothing"
        )
    return PooledScore([Score(*pair, rules) for pair in zip(truths, outputs, strict=True)])


def _texts(given: object, role: str) -> list[Text]:
    # Iterating over these would give characters, numbers, keys or no fixed order.
    unlisted = isinstance(given, Text | bytes | Mapping | set) or hasattr(given, "columns")
    if unlisted or not isinstance(given, Iterable):
        raise EvalkitError(
            f"give two texts or two lists of texts, but the {role} is {type(given).__name__}: "
            "give '' where there is none, and use score_files for files"
        )
    texts = list(given)
    for number, text in enumerate(texts):
        if not isinstance(text, Text):
            raise EvalkitError(f"{role}[{number}] is {text!r}, not text: give '' for no text")
    return texts
