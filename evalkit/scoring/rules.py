"""What counts as a character, a word and a difference."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from evalkit.errors import EvalkitError, unknown
from evalkit.scoring.character_sets import free_of
from evalkit.scoring.folds import FOLDS, Fold, lower_each, replacing
from evalkit.scoring.segments import composed, split_characters, split_words
from evalkit.support.lazy import lazy

__all__ = ["FOLDS", "RULE_SETS", "Rules", "make_rules"]


REJECT = WILDCARD = "~"
SUSPECT = "^"
OTHER_BLANKS = "\t\v\f\r\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
"""What ISRI takes for a space."""

STOPWORDS = frozenset(
    """a about after all also am an and any are as at be because been before being between both but
    by can could did do does each for from had has have he her here him his how i if in into is it
    its may me more most must my no nor not of off on only or other our out over shall she should so
    some such than that the their them then there these they this those through to under until up
    upon us very was we were what when where which while who whom why will with would you your
    """.split()  # noqa: SIM905
)

_INVISIBLE = re.compile("[\ufeff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_UNTIDY = rf"{_INVISIBLE.pattern}[[\s\x1c-\x1f]--[ \n]]"
_OTHER_BLANK = re.compile(f"[{OTHER_BLANKS}]")
_SPACES = re.compile("  +")


@dataclass(frozen=True)
class Rules:
    """The default rule set with its folds. `make_rules` builds one, and checks what it is given."""

    fold: tuple[str, ...] = ()
    equivalences: tuple[tuple[str, str], ...] = ()
    stopwords: frozenset[str] = STOPWORDS

    name: ClassVar = "default"
    description: ClassVar = (
        "A character is a grapheme cluster after NFC. A run of white space is one space."
    )
    line_break: ClassVar = " "
    """What stands for one in the normalised text."""
    has_marks: ClassVar = False
    """Whether `~` is a wildcard or a reject, and `^` a suspect marker."""
    interval: ClassVar = "default"

    @property
    def signature(self) -> str:
        """Differs wherever the figures could."""
        parts = [f"rules:{self.name}", f"fold:{','.join(self.fold) or 'none'}"]
        for key, value in self.to_json().items():
            if key in ("equivalences", "stopwords") and value is not None:
                parts.append(f"{key}:{zlib.crc32(ascii(value).encode()):08x}")
        return "|".join(parts)

    @staticmethod
    def composed(text: str) -> str:
        return composed(text)

    def normalise(self, text: str) -> str:
        """The text as it is compared."""
        if self._folds or not free_of(_UNTIDY, text.isascii())(text):
            return " ".join(self._visible(text).split())
        # Most texts have only spaces and line breaks, and need not be taken apart.
        text = text.replace("\n", " ").strip()
        while "  " in text:
            text = text.replace("  ", " ")
        return self.composed(text)

    def one_line(self, text: str) -> str:
        """The same with spaces for line breaks, where the rules keep those."""
        return " ".join(self.normalise(text).split())

    def lines(self, text: str) -> list[str]:
        """The lines of the normalised text. One character stands between each and the next."""
        lines = self._visible(text).splitlines()
        return [" ".join(tokens) for line in lines if (tokens := line.split())]

    def characters(self, normalised: str) -> Sequence[str]:
        return split_characters(normalised)

    def words(self, normalised: str) -> list[str]:
        return split_words(normalised)

    def word_length(self, word: str) -> int:
        return len(self.characters(word))

    def without_case(self, words: Sequence[str]) -> list[str]:
        return " ".join(words).lower().split()

    def with_fold(self, name: str) -> Rules:
        return replace(self, fold=_fold_names([*self.fold, name]))

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "fold": list(self.fold),
            "equivalences": dict(self.equivalences) or None,
            "stopwords": None if self.stopwords == STOPWORDS else sorted(self.stopwords),
        }

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> Rules:
        return make_rules(**stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.fold, self.equivalences, self.stopwords)

    @lazy
    def listed_words(self) -> set[str]:
        """The stopwords as they are compared."""
        listed = self.spaced.normalise(" , ".join(self.stopwords))
        return set(self.without_case(self.words(listed)))

    @lazy
    def spaced(self) -> Rules:
        """The rules that tell where words end: these, without the fold `spaces`."""
        return replace(self, fold=tuple(name for name in self.fold if name != "spaces"))

    @lazy
    def _folds(self) -> list[Fold]:
        own = [replacing(dict(self.equivalences))] if self.equivalences else []
        return own + [FOLDS[name] for name in self.fold]

    def _visible(self, text: str) -> str:
        return self._folded(self.composed(_INVISIBLE.sub("", text)))

    def _folded(self, text: str) -> str:
        for fold in self._folds:
            text = self.composed(fold(text))
        return text


class IsriRules(Rules):
    """The rules of ISRI's analytic tools (Rice and Nartker 1996)."""

    name = "isri"
    description = (
        "As for ISRI, a character is a code point, line breaks count, and ~ and ^ are marks."
    )
    line_break = "\n"
    has_marks = True
    interval = "isri"

    @staticmethod
    def composed(text: str) -> str:
        return text

    def normalise(self, text: str) -> str:
        text = self._folded(text.removeprefix("\ufeff").replace(SUSPECT, ""))
        *lines, unfinished = _SPACES.sub(" ", _OTHER_BLANK.sub(" ", text)).split("\n")
        kept = [trimmed for line in lines if (trimmed := line.strip(" "))]
        return "\n".join([*kept, unfinished.strip(" ")])

    def characters(self, normalised: str) -> Sequence[str]:
        return normalised

    def words(self, normalised: str) -> list[str]:
        return split_words(Rules.composed(normalised))

    def word_length(self, word: str) -> int:
        return len(word.encode())

    def without_case(self, words: Sequence[str]) -> list[str]:
        return lower_each(" ".join(words)).split()


RULE_SETS = {rules.name: rules for rules in (Rules, IsriRules)}


def make_rules(
    name: str = "default",
    fold: Iterable[str] = (),
    equivalences: Mapping[str, str] | None = None,
    stopwords: Iterable[str] | None = None,
) -> Rules:
    """`fold` holds names, which commas may also separate. Equivalences apply to both texts."""
    if (name := name.lower()) not in RULE_SETS:
        raise unknown("rule set", name, RULE_SETS)
    kind = RULE_SETS[name]
    table = {kind.composed(key): value for key, value in (equivalences or {}).items()}
    if "" in table:
        raise EvalkitError(f"an equivalence replaces nothing with {table['']!r}: remove it")
    if isinstance(stopwords, str):
        stopwords = stopwords.split()
    listed = STOPWORDS if stopwords is None else frozenset(stopwords)
    return kind(_fold_names(fold), tuple(sorted(table.items())), listed)


def _fold_names(fold: Iterable[str]) -> tuple[str, ...]:
    names = (fold if isinstance(fold, str) else ",".join(fold)).lower().replace(",", " ").split()
    for name in names:
        if name not in FOLDS and name != "none":
            raise unknown("fold", name, FOLDS)
    return tuple(name for name in FOLDS if name in names)
