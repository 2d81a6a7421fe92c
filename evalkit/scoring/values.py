"""Whether two values of a field are the same, and how often a text holds one as whole tokens."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from evalkit.scoring.rules import Rules

_DECIMAL = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Scripts in which a token may end at any letter."""
_IN_TOKEN = re.compile(rf"[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963]")
_WITHIN_NUMBER = re.compile(r"\d[.,/:-]\d")
_BETWEEN_KEY_AND_VALUE = r"[\s:：=|*_.#–—-]*?"


def as_number(value: str) -> str | None:
    """The shortest spelling of a decimal. A code with leading zeros is none."""
    if not _DECIMAL.fullmatch(value):
        return None
    return value.rstrip("0").removesuffix(".") if "." in value else value


def common_values(
    truth: Sequence[tuple[str, bool]], output: Sequence[tuple[str, bool]], rules: Rules
) -> int:
    """How many pair off. Each comes with whether it is a number, which equals any spelling."""
    numbers = {as_number(value) for value, is_number in (*truth, *output) if is_number} - {None}
    wanted, given = (
        Counter(
            (n,) if (n := as_number(value)) in numbers else rules.one_line(value)
            for value, _ in side
        )
        for side in (truth, output)
    )
    return (wanted & given).total()


class Haystack:
    """A text in which values are sought under the rules. Line breaks are spaces."""

    def __init__(self, text: str, rules: Rules) -> None:
        self._gap = " ?" if "spaces" in rules.fold else ""
        # Folding punctuation joins "Total:9" into one token, which must not lose the 9.
        punctuated = tuple(name for name in rules.spaced.fold if name != "punctuation")
        self._texts = {
            each: each.one_line(text) for each in {rules.spaced, replace(rules, fold=punctuated)}
        }

    def count(self, value: str, *, is_number: bool = False, after: str = "") -> int:
        """The times that it stands there, or that it stands just `after` a key."""
        counts = [0]
        for rules, text in self._texts.items():
            number = as_number(value) if is_number and "punctuation" not in rules.fold else None
            if pattern := self._pattern(number or value, rules):
                if number:
                    pattern += "0*" if "." in number else r"(?:\.0+)?"
                if key := self._pattern(after, rules):
                    pattern = key + _BETWEEN_KEY_AND_VALUE + pattern
                counts.append(_whole_matches(re.compile(pattern), text))
        return max(counts)

    def _pattern(self, value: str, rules: Rules) -> str:
        value = rules.one_line(value)
        return self._gap.join(map(re.escape, value.replace(" ", "") if self._gap else value))


def _whole_matches(pattern: re.Pattern[str], text: str) -> int:
    count = place = 0
    while found := pattern.search(text, place):
        whole = _is_boundary(text, found.start()) and _is_boundary(text, found.end())
        count += whole
        place = found.end() if whole else found.start() + 1
    return count


def _is_boundary(text: str, place: int) -> bool:
    if not 0 < place < len(text):
        return True
    if _IN_TOKEN.match(text, place - 1) and _IN_TOKEN.match(text, place):
        return False
    return not any(_WITHIN_NUMBER.match(text, max(place - back, 0)) for back in (1, 2))
