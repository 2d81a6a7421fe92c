"""The small frozen types that pass between the stages of the pipeline."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias, get_args

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Pixels: TypeAlias = "NDArray[np.uint8]"
"""Rows of 8-bit grey or of RGB. Ink is 0 and paper 255."""

Unit = Literal["char", "word", "line", "page"]
UNITS: tuple[Unit, ...] = get_args(Unit)

Status = Literal["ok", "truncated", "error", "crash", "timeout", "bad_image", "missing"]
READ: tuple[Status, ...] = ("ok", "truncated")
"""The statuses that come with text. Any other is a failure, and is scored as empty text."""

ConfidenceLevel = Literal["character", "token", "word", "line"]
Face = Literal["serif", "sans", "mono", "script", "blackletter"]

_ROUNDING = 1e-9

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""

Value = float | str
"""A metadata value, or a defect's: a constant, or a distribution such as `normal(1,0.2)`."""


class Word(NamedTuple):
    """A word as an engine or a file gave it. Confidences run from 0 to 1."""

    text: str
    box: Box | None = None
    confidence: float | None = None
    character_confidences: tuple[float, ...] | None = None
    """One for each code point of `text`."""


class TableCell(NamedTuple):
    """A place in a document's tables. All are counted from 0."""

    table: int
    row: int
    column: int
    rows: int = 1
    columns: int = 1


class Region(NamedTuple):
    """A block of a document's text, such as a paragraph or a table's cell."""

    text: str
    box: Box | None = None
    kind: str = ""
    """As its source names it, such as "heading" or "caption"."""
    cell: TableCell | None = None
    page: int = 1


class TypeStyle(NamedTuple):
    """How a word is set. What its source does not say is None."""

    bold: bool | None = None
    italic: bool | None = None
    size: float | None = None
    """In points."""
    face: Face | None = None


class Shape(NamedTuple):
    """An outline on the page: of a word or line, or else of a region of some `kind`."""

    polygon: tuple[tuple[float, float], ...]
    text: str = ""
    kind: str = ""
    confidence: float | None = None
    ignored: bool = False
    """ICDAR's "don't care": a detection there is neither right nor wrong."""


class Doubt(NamedTuple):
    """Something that a reader saw in a file, which a finding may pass on."""

    kind: str
    detail: str = ""
    characters: int = 0
    """How many of the text's it could change, where that is known."""


OPTIONAL_TEXT = "optional_text"
"""The kind of a truth's doubt whose detail is lines that an engine may read or drop."""

FROM_BOTTOM = Doubt("boxes_from_bottom")
"""It has no boxes, as its file counts them from the foot of a page of unknown height."""
NO_TRANSCRIPTION = "not_a_transcription"
"""The kind of doubt on truth that has fields or boxes, but not the text of its page."""


class Respelling(NamedTuple):
    """What a page may have in place of a stretch of text, such as markup that is really print."""

    start: int
    end: int
    text: str


class WayBack(NamedTuple):
    """From places on a prepared image to those on the image that it was made from."""

    matrix: tuple[float, ...]
    """The two rows of an affine map. Empty if the way is not known."""
    prepared_size: tuple[int, int]
    size: tuple[int, int]


class Original(NamedTuple):
    """A file or a reply, byte for byte. It is stored in place of what is parsed from it."""

    compressed: bytes
    name: str
    """Its suffix hints at the format."""
    encoding: str = "utf-8"
    origin: tuple[int, int] = (0, 0)
    """Of the zone that it is the answer for."""
    options: tuple[tuple[str, Any], ...] = ()
    """How the user asked for it to be parsed."""
    doubts: tuple[Doubt, ...] = ()
    """Those of its document, so that they can be had without parsing it again."""
    way_back: WayBack | None = None
    """For its boxes, if it is the answer for a prepared image."""


@dataclass(frozen=True, slots=True)
class Document:
    """A truth or an output: text in reading order, with whatever else its source knows."""

    text: str = ""
    words: tuple[Word, ...] = ()
    """Where known, the runs of `text` between white space, in order."""
    confidence_level: ConfidenceLevel | None = None
    """The finest unit with a confidence of its own. Under "line", words repeat their line's."""
    truncated: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    regions: tuple[Region, ...] = ()
    """In reading order."""
    originals: tuple[Original, ...] = field(default=(), compare=False, repr=False)
    """What it was parsed from: one for each page or zone."""
    styles: tuple[TypeStyle, ...] = ()
    """Where known, one for each of `words`."""
    doubts: tuple[Doubt, ...] = ()
    formulae: tuple[str, ...] = ()
    """In LaTeX, without delimiters. `text` has what they print."""
    key_fields: tuple[tuple[str, str], ...] = ()
    """Each value after its key, which for a nested one is a dotted path."""
    shapes: tuple[Shape, ...] = ()
    """As a detector or an annotator drew them, where the boxes of words and regions say less."""
    outlined: str = field(default="", compare=False)
    """Its "words" or its "regions", if `shapes` has them all: none then means there are none."""
    chat: str = ""
    """What a model said around its answer. It is no part of `text`."""
    alternatives: tuple[Document, ...] = field(default=(), compare=False, repr=False)
    """Less likely readings of the same answer. The one nearest to the truth is scored."""
    page_size: tuple[float, float] | None = field(default=None, compare=False)
    """Width and height in the units of its boxes, where its source says."""
    in_pixels: bool = field(default=True, compare=False)
    """False where boxes are known to be lengths on the paper, or shares of the page."""
    respellings: tuple[Respelling, ...] | None = field(default=None, compare=False, repr=False)
    """Those that the truth bears out are scored. None if no one has looked for markup."""

    @property
    def tables(self) -> list[dict[TableCell, str]]:
        """The text of each cell, table by table."""
        tables: dict[int, dict[TableCell, str]] = {}
        for text, _, _, cell, _ in self.regions:
            if cell:
                cells = tables.setdefault(cell.table, {})
                cells[cell] = f"{cells.get(cell, '')}\n{text}".strip()
        return list(tables.values())


Recognition = Document
"""A document as an engine gives it."""


@dataclass(frozen=True, slots=True)
class Raster:
    """All that an engine sees of one page, or of one zone of it."""

    pixels: Pixels
    dpi: float | None = None
    origin: tuple[int, int] = (0, 0)
    """Where a zone's top left corner lies on its page."""


@dataclass(frozen=True, slots=True)
class ImageFile:
    """A real image. Its pages are read one at a time, or else each of `zones` in order."""

    path: str
    dpi: float | None = None
    """The user's word on the resolution, which overrides the file's."""
    zones: tuple[Box, ...] = ()
    page: int | None = None
    """The one page to read, counted from 1. Without it, all are."""
    only_shown: bool = False
    """Whether it merely illustrates stored output. No figure may then depend on it."""
    following: tuple[ImageFile, ...] = ()
    """Further pages of the same sample, which share its truth."""


@dataclass(frozen=True, slots=True)
class Typeset:
    """A synthetic image: the sample's truth, set in `font` wherever the sample is read."""

    font: str
    columns: int = 1
    grid: str = field(default="", repr=False)
    """The cells and rules of a table or a form, as JSON. They are set in place of the truth."""


@dataclass(frozen=True, slots=True)
class Sample:
    """One thing to read. Stored output has no image, and an untranscribed page no truth."""

    id: str
    truth: str | None
    image: ImageFile | Typeset | None
    source: str
    """The page or text that it was made from. Samples of one source are not independent."""
    unit: Unit = "page"
    dataset: str = ""
    series: str = ""
    """The sweep or grid that it belongs to, named by the parameters varied; or `MAP_SERIES`."""
    defects: Mapping[str, Value] = field(default_factory=dict)
    """Defects still to apply. Those that a file already shows are in `metadata`."""
    seed: int = 0
    metadata: Mapping[str, Value] = field(default_factory=dict)
    truth_file: Original | None = field(default=None, repr=False)
    """The truth with its structure, where it has more than its text."""

    def __post_init__(self) -> None:
        # Lines that were drawn but never transcribed are no truth, unlike a blank page.
        doubts = self.truth_file.doubts if self.truth_file else ()
        if (
            doubts
            and not (self.truth or "").strip()
            and any(d.kind == "empty_truth" for d in doubts)
        ):
            object.__setattr__(self, "truth", None)

    @property
    def is_read(self) -> bool:
        """Whether engines read its image, which stored output lacks or only shows."""
        return self.image is not None and not getattr(self.image, "only_shown", False)

    @property
    def is_comparable(self) -> bool:
        """Whether engines can be compared on it."""
        return self.truth is not None and self.series != MAP_SERIES

    @property
    def is_untranscribed(self) -> bool:
        """Whether engines can only be compared with each other on it."""
        return self.truth is None and self.series != MAP_SERIES


SAMPLE_COLUMNS = ("source", "dataset", "series", "unit")
"""The fields of a sample that results can be grouped by, beside its defects and metadata."""

MAP_SERIES = "map"
"""Marks the reads of a competency map, which differ by engine and so cannot rank engines."""


@dataclass(frozen=True, slots=True)
class EngineInfo:
    """Which engine ran, as the report names it. It never holds a secret."""

    label: str
    name: str
    version: str = ""
    """The version of the program and of its model; empty if they cannot be identified."""
    options: Mapping[str, Value] = field(default_factory=dict)
    parsing: Mapping[str, str | bool] = field(default_factory=dict, compare=False)
    """The options that say how its answers are parsed. A change of them needs no new read."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one sample in one engine."""

    sample: str
    engine: str
    status: Status
    recognition: Document = Document()
    seconds: float | None = None
    """The engine's own time, with its chain, but without loading it or rendering the image."""
    cached: bool = False
    """Whether it, and so its time, came from the cache of an earlier run."""
    message: str = ""


class Read(NamedTuple):
    """An outcome without its text."""

    sample: str
    status: Status
    seconds: float | None
    cached: bool
    confidence: float | None
    """The mean over its words."""
    input_tokens: int
    output_tokens: int
    message: str
    counts: Mapping[str, float]
    """Of every measure that speaks of the sample; none without truth."""
    evidence: Mapping[str, float]
    """For a detector: what it counted itself."""


def holds(value: Any, low: Any, high: Any) -> Any:
    """Whether bounds hold their value, but for rounding; for numbers or arrays. NaN is unknown."""
    slack = _ROUNDING * (1 + abs(value))
    return (low > value + slack) + (high < value - slack) + (low > high + _ROUNDING) == 0


class _Figures(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None


class Estimate(_Figures):
    """A figure with its 95% interval. Whatever cannot be determined is None."""

    __slots__ = ()

    def __new__(
        cls, value: float | None, low: float | None = None, high: float | None = None
    ) -> Self:
        figures = [math.nan if figure is None else figure for figure in (value, low, high)]
        assert holds(*figures), f"an interval must hold its estimate: {value} ({low} to {high})"
        return super().__new__(cls, value, low, high)
