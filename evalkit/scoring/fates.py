"""What became of each outline, once those of truth and output are matched."""

from collections.abc import Container, Iterable, Sequence

from evalkit.scoring.outlines import Outline

Fates = list[tuple[Outline, str]]
"""Each is "missed", "false" or "matched"."""


def fates_of(
    truth: Sequence[Outline],
    output: Sequence[Outline],
    matches: Iterable[tuple[int, int]],
    excused: Container[int],
    covered: Container[int] = (),
) -> Fates:
    """A match has the engine's outline, and a true word `covered` by a line has its own.

    Ignored truth and `excused` output are neither right nor wrong.
    """
    found = dict(matches)
    used = set(found.values())
    return [
        *(
            (each, "matched" if row in covered else "missed")
            for row, each in enumerate(truth)
            if row not in found and not each.shape.ignored
        ),
        *(
            (each, "matched" if column in used else "false")
            for column, each in enumerate(output)
            if column not in excused
        ),
    ]
