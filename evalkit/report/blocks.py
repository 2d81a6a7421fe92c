"""What a report is made of. Every string here is plain text: the page escapes it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from evalkit.records import Pixels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Tone = Literal["plain", "good", "warning", "bad"]
Question = Literal["engines", "limits", "errors", "costs", "samples", "methods"]
QUESTIONS: dict[Question, str] = {
    "engines": "Which engine",
    "limits": "Where it breaks",
    "errors": "What goes wrong",
    "costs": "What it costs",
    "samples": "Samples",
    "methods": "Methods",
}
"""The reader's questions. The page has a view for each that some section answers."""


@dataclass(frozen=True)
class Examples:
    """A link to the samples of the explorer with these ids, as this engine read them."""

    engine: str | None = None
    samples: Sequence[str] | None = None
    confusion: tuple[str, str] | None = None
    """A difference, as (truth, output), to point out in those samples."""
    against: str | None = None
    """A second engine, to show beside the first."""


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    caption: str = ""
    examples: Examples | None = None


@dataclass(frozen=True)
class Cell:
    """A table cell. `value` is what its CSV holds; `aside`, such as an interval, is set small."""

    text: str
    value: float | str | None = None
    aside: str = ""
    tone: Tone = "plain"
    engine: str | None = None
    """Puts this engine's colour before the text."""
    examples: Examples | None = None
    bounds: tuple[float | None, float | None] | None = None
    """The interval that `aside` words, in the unit of `value`, for the CSV."""
    pictures: Sequence[Picture] = ()
    """Small ones, such as crops of a word."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Code:
    title: str
    text: str


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    reading: str = ""
    """One line on how to read it."""
    folded: bool = False
    """Starts closed: for detail that few readers want."""


@dataclass(frozen=True)
class Chart:
    """Charts in a row stand side by side on a wide screen and stack on a phone."""

    title: str
    figure: Figure
    reading: str = ""
    examples: Sequence[Examples] = ()
    """An artist with the URL `#examples-N` opens the Nth of these, on a page with an explorer."""
    pictures: Sequence[Picture] = ()
    """Small ones, in a row under the horizontal axis."""
    side_pictures: Sequence[Picture] = ()
    """The same beside the vertical axis, the lowest first."""


@dataclass(frozen=True)
class Gallery:
    title: str
    pictures: Sequence[Picture]
    reading: str = ""


@dataclass(frozen=True)
class Explorer:
    """Where the sample explorer stands."""


@dataclass(frozen=True)
class Fold:
    """Blocks that start closed under one title: for charts that few readers want."""

    title: str
    blocks: Sequence[Block]


Block = Fold | Paragraph | Code | Table | Chart | Gallery | Explorer


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    answer: Sequence[Paragraph] = ()
    """What to do, in a sentence or two. The section opens with it."""
    question: Question = "engines"
    leads: bool = True
    """Whether its first two paragraphs may be the whole report's answer. The first such are."""
    gist: str = ""
    """Its answer in a dozen words, for the first screen, which has room for one from each view."""
    doubts: Sequence[str] = ()
    """What must be read before any figure. They stand on the first screen, and not here."""
    chart: Chart | None = None
    """The picture of its answer. One section's stands on the first screen, and not here."""
