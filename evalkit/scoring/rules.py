"""What counts as a character, a word and a difference."""

from __future__ import annotations

import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from evalkit.errors import EvalkitError, unknown
from evalkit.scoring.folds import FOLDS, Fold, lower_each, replacing
from evalkit.scoring.lazy import lazy
from evalkit.scoring.segments import split_characters, split_words

__all__ = ["FOLDS", "RULE_SETS", "Rules", "make_rules"]

RULE_SETS = ("default", "isri")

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
_OTHER_BLANK = re.compile(f"[{OTHER_BLANKS}]")
_SPACES = re.compile("  +")


@dataclass(frozen=True)
class Rules:
    """A rule set with its folds. Build one with `make_rules`, which checks what it is given."""

    name: str = "default"
    fold: tuple[str, ...] = ()
    equivalences: tuple[tuple[str, str], ...] = ()
    stopwords: frozenset[str] = STOPWORDS

    @property
    def signature(self) -> str:
        """Differs wherever the figures could."""
        parts = [f"rules:{self.name}", f"fold:{','.join(self.fold) or 'none'}"]
        for key, value in self.to_json().items():
            if key in ("equivalences", "stopwords") and value is not None:
                parts.append(f"{key}:{zlib.crc32(ascii(value).encode()):08x}")
        return "|".join(parts)

    def normalise(self, text: str) -> str:
        """The text as it is compared."""
        if self.name == "isri":
            return _isri_spacing(self._folded(text.removeprefix("\ufeff").replace(SUSPECT, "")))
        if self._folds or not text.isascii():
            text = self._folded(_composed(text))
        return " ".join(text.split())

    def lines(self, text: str) -> list[str]:
        """The lines of the normalised text. One character stands between each and the next."""
        if self.name == "isri":
            return self.normalise(text).split("\n")
        lines = self._folded(_composed(text)).splitlines()
        return [" ".join(tokens) for line in lines if (tokens := line.split())]

    def characters(self, normalised: str) -> Sequence[str]:
        return normalised if self.name == "isri" else split_characters(normalised)

    def words(self, normalised: str) -> list[str]:
        if self.name == "isri":
            normalised = unicodedata.normalize("NFC", normalised)
        return split_words(normalised)

    def without_case(self, words: Sequence[str]) -> list[str]:
        text = " ".join(words)
        return (lower_each(text) if self.name == "isri" else text.lower()).split()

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
        return Rules, (self.name, self.fold, self.equivalences, self.stopwords)

    @lazy
    def _folds(self) -> list[Fold]:
        own = [replacing(dict(self.equivalences))] if self.equivalences else []
        return own + [FOLDS[name] for name in self.fold]

    def _folded(self, text: str) -> str:
        for fold in self._folds:
            text = fold(text)
            if self.name != "isri":
                text = unicodedata.normalize("NFC", text)
        return text


def make_rules(
    name: str = "default",
    fold: Iterable[str] = (),
    equivalences: Mapping[str, str] | None = None,
    stopwords: Iterable[str] | None = None,
) -> Rules:
    """`fold` holds names, which commas may also separate. Equivalences apply to both texts."""
    if (name := name.lower()) not in RULE_SETS:
        raise unknown("rule set", name, RULE_SETS)
    table = {
        key if name == "isri" else unicodedata.normalize("NFC", key): value
        for key, value in (equivalences or {}).items()
    }
    if "" in table:
        raise EvalkitError(f"an equivalence replaces nothing with {table['']!r}: remove it")
    if isinstance(stopwords, str):
        stopwords = stopwords.split()
    listed = STOPWORDS if stopwords is None else frozenset(stopwords)
    return Rules(name, _fold_names(fold), tuple(sorted(table.items())), listed)


def _fold_names(fold: Iterable[str]) -> tuple[str, ...]:
    names = (fold if isinstance(fold, str) else ",".join(fold)).lower().replace(",", " ").split()
    for name in names:
        if name not in FOLDS:
            raise unknown("fold", name, FOLDS)
    return tuple(name for name in FOLDS if name in names)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def _isri_spacing(text: str) -> str:
    *lines, unfinished = _SPACES.sub(" ", _OTHER_BLANK.sub(" ", text)).split("\n")
    kept = [trimmed for line in lines if (trimmed := line.strip(" "))]
    return "\n".join([*kept, unfinished.strip(" ")])
