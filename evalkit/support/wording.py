"""Counts and lists in sentences."""

from collections.abc import Sequence

NO_VALUE = "(none)"
_NAMED = 5


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def points(share: float) -> str:
    return f"{100 * share:g} point{'' if share == 0.01 else 's'}"


def listing(names: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def first_few(names: Sequence[str]) -> str:
    """The names for a message, with only a count of those after the fifth."""
    more = len(names) - _NAMED
    return ", ".join(names[:_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def counted(names: Sequence[str], noun: str, predicate: str) -> list[str]:
    """A remark that counts files and names the first few, or none if there are none."""
    return [f"{plural(len(names), noun)} {predicate}: {first_few(names)}."] if names else []


def capitalised(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def bracketed(aside: str, label: str = "") -> str:
    """For after a word: " (px)", or " (95% interval 1 to 2)". Nothing if there is no aside."""
    if not aside:
        return ""
    return f" ({label} {aside})" if label else f" ({aside})"


def with_minus(figure: str) -> str:
    """With a true minus sign, which cannot be taken for a dash."""
    return figure.replace("-", "−")


def as_text(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)
