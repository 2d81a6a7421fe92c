"""Score one output against its truth. Nothing is computed until it is asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from operator import attrgetter

from evalkit.errors import EvalkitError, unknown
from evalkit.records import Recognition
from evalkit.scoring import judging
from evalkit.scoring.alignment import Alignment, align
from evalkit.scoring.counts import RATES, Counts, Rate
from evalkit.scoring.judging import Judged, Level
from evalkit.scoring.lazy import lazy
from evalkit.scoring.reordering import reorder
from evalkit.scoring.rules import RULE_SETS, WILDCARD, Rules, make_rules
from evalkit.scoring.subsequence import common_length
from evalkit.scoring.tables import Tables
from evalkit.scoring.wildcards import align_wildcards
from evalkit.scoring.zoning import Zoning, count_zoning

__all__ = ["Judged", "Level", "Score", "score"]

_UNFOLDED = {name: Rules(name) for name in RULE_SETS}
_ALL_COUNTS = attrgetter(*Counts._fields)
_ORDER_FREE_ACCURACY = Rate(("order_free_errors",), ("characters",), complement=True)


def score(
    truth: str | Recognition,
    output: str | Recognition,
    *,
    rules: str | Rules = "default",
    fold: Iterable[str] = (),
    equivalences: Mapping[str, str] | None = None,
    stopwords: Iterable[str] | None = None,
) -> Score:
    """Compare two texts: `score("low tide", "low tido").cer` is 0.125."""
    if not isinstance(truth, str):
        truth = _recognition(truth, "truth").text
    if not isinstance(output, str):
        output = _recognition(output, "output")
    adjusted = fold or equivalences or stopwords is not None
    if isinstance(rules, str):
        ready = None if adjusted else _UNFOLDED.get(rules)
        rules = ready or make_rules(rules, fold, equivalences, stopwords)
    elif adjusted:
        raise EvalkitError("give fold, equivalences and stopwords to make_rules, not beside Rules")
    return Score(truth, output, rules)


def _recognition(given: object, role: str) -> Recognition:
    if isinstance(given, Recognition):
        return given
    raise EvalkitError(
        f"the {role} should be one text, not {type(given).__name__}: give '' where there is none, "
        "use score_files for files, and for a list add up each pair's .counts"
    )


class _RateAttribute:
    def __set_name__(self, owner: type, name: str) -> None:
        self._of = RATES[name].of

    def __get__(self, instance: object, owner: type | None = None) -> float | None:
        return self if instance is None else self._of(instance)  # type: ignore[return-value]


class Score:
    """Every measure of one pair of texts. `truth` and `output` are the texts as compared."""

    character_accuracy = _RateAttribute()
    cer = _RateAttribute()
    normalised_cer = _RateAttribute()
    word_accuracy = _RateAttribute()
    wer = _RateAttribute()
    bag_of_words_error = _RateAttribute()
    field_error_rate = _RateAttribute()
    field_distance_rate = _RateAttribute()
    fields = 1

    def __init__(self, truth: str, output: str | Recognition, rules: Rules) -> None:
        self.rules = rules
        self.given_truth = truth
        self.given_output = output if isinstance(output, str) else output.text
        self.given_words = () if isinstance(output, str) else output.words
        self.truth = rules.normalise(truth)
        self.output = rules.normalise(self.given_output)

    def __repr__(self) -> str:
        return f"Score(cer={self.cer}, wer={self.wer}, signature={self.rules.signature!r})"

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
        truth, output = self.rules.words(self.truth), self.rules.words(self.output)
        return align(truth, output, len(self.truth) // 40)

    @property
    def has_wildcards(self) -> bool:
        return self.rules.name == "isri" and WILDCARD in self.truth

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
        truth, output, edits, _ = self.word_alignment
        if not edits:
            return 0
        # Words that are aligned with their like cancel out.
        surplus = Counter([truth[i] for kind, i, _ in edits if kind != "insert"])
        for kind, _, j in edits:
            if kind != "delete":
                surplus[output[j]] = surplus.get(output[j], 0) - 1
        return sum(map(abs, surplus.values()))

    @property
    def field_errors(self) -> int:
        return 1 if self.alignment.edits else 0

    @lazy
    def order_free_errors(self) -> int:
        """The errors left once lines, and parts of lines, are put in the order of the truth."""
        reordered = reorder(self) if self.character_errors else None
        if reordered is None:
            return self.character_errors
        if self.has_wildcards:
            again = align_wildcards(self.truth, "".join(reordered))
        else:
            again = align(self.alignment.truth, reordered)
        return min(self.character_errors, len(again.edits))

    @property
    def order_free_accuracy(self) -> float | None:
        return _ORDER_FREE_ACCURACY.of(self)

    @lazy
    def zoning(self) -> Zoning:
        characters = self.rules.characters
        wildcard = WILDCARD if self.has_wildcards else None
        return count_zoning(characters(self.truth), characters(self.output), wildcard)

    @lazy
    def tables(self) -> Tables:
        return Tables([self])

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

    def judged(self, level: Level = "word") -> Judged:
        """Each word, character or field of the output with its confidence, as right or wrong."""
        if level not in judging.LEVELS:
            raise unknown("level", level, judging.LEVELS)
        return judging.LEVELS[level](self)

    def wrong_words(self) -> list[int]:
        """The places in `Recognition.words` of those with a wrong word or character in them."""
        return judging.wrong_words(self)
