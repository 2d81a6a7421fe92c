"""Seeded forms: a title, and values beside or under their labels."""

from random import Random
from typing import NamedTuple

from evalkit.synthesis.entries import FIELDS, FORM_TITLES
from evalkit.synthesis.grid import BOX, Cell

PLACINGS = ("beside", "under")
RULINGS = {"boxes": BOX, "lines": "b", "none": ""}


class Form(NamedTuple):
    cells: list[Cell]
    text: str
    """Field by field, each label before its value."""
    key_fields: dict[str, str]


def seeded_form(placing: str, ruling: str, rng: Random) -> Form:
    """Four to nine fields, with up to two on a line, or three if they are under their labels."""
    under = placing == "under"
    across = rng.randint(2, 3) if under else rng.randint(1, 2)
    down = rng.randint(4, 7) if across == 1 else rng.randint(2, 3)
    fields = {key: FIELDS[key](rng) for key in rng.sample(list(FIELDS), across * down)}
    title, ruled = rng.choice(FORM_TITLES), RULINGS[ruling]
    cells, printed = [Cell(title, 0, 0, columns=across if under else 2 * across)], [title]
    for number, (key, value) in enumerate(fields.items()):
        row, column = divmod(number, across)
        printed.append(f"{key}:\n{value}" if under else f"{key}: {value}")
        if under:
            cells.append(Cell(printed[-1], row + 1, column, ruled=ruled))
        else:
            cells.append(Cell(f"{key}:", row + 1, 2 * column))
            cells.append(Cell(value, row + 1, 2 * column + 1, ruled=ruled))
    return Form(cells, "\n".join(printed), fields)
