"""What an engine gave for the pages or zones of one sample, as one document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original
from evalkit.formats.layout import after_tables
from evalkit.formats.readings import likeliest
from evalkit.records import (
    Box,
    ConfidenceLevel,
    Document,
    Outcome,
    Region,
    Respelling,
    TypeStyle,
    Word,
)

MAX_CHARACTERS = 1_000_000
"""Of one page's text. A dense broadsheet has a tenth as many."""
TOO_LONG = f"it gave more than {MAX_CHARACTERS:,} characters for one image"

Origin = tuple[int, int]
_COARSEST_FIRST: tuple[ConfidenceLevel, ...] = ("line", "word", "token", "character")


def parsed(outcome: Outcome, parsing: Mapping[str, Any]) -> Outcome:
    """The outcome with its originals parsed. Whether it is a failure can depend on `parsing`."""
    if not (originals := outcome.recognition.originals):
        return outcome
    try:
        parts = [(parse_original(original, **parsing), original.origin) for original in originals]
        if outcome.seconds is not None and any(len(p.text) > MAX_CHARACTERS for p, _ in parts):
            raise EvalkitError(TOO_LONG)
    except EvalkitError as error:
        unparsed = Document(originals=originals)
        return replace(outcome, status="error", recognition=unparsed, message=str(error))
    whole = replace(joined(parts), originals=originals)
    return replace(
        outcome, status="truncated" if whole.truncated else "ok", recognition=whole, message=""
    )


def joined(parts: Sequence[tuple[Document, Origin]]) -> Document:
    """Each box is moved by its part's origin. Parts without one are pages."""
    if len(parts) == 1 and parts[0][1] == (0, 0):
        return parts[0][0]
    parts = [(likeliest(part), origin) for part, origin in parts]
    words: list[Word] = []
    regions: list[Region] = []
    worded = any(part.words for part, _ in parts)
    zoned = any(origin != (0, 0) for _, origin in parts)
    tables = 0
    texts = [part for part, _ in parts if part.text or part.respellings]
    for number, (part, origin) in enumerate(parts, 1):
        own = part.words or map(Word, part.text.split() if worded else ())
        words += (word._replace(box=_moved(word.box, origin)) for word in own)
        for region in part.regions or [Region(part.text)]:
            box, page = _moved(region.box, origin), 1 if zoned else number
            regions.append(after_tables(region, tables)._replace(box=box, page=page))
        tables += len(part.tables)
    levels = {part.confidence_level for part, _ in parts if part.words}
    return Document(
        text="\n".join(part.text for part in texts),
        words=tuple(words),
        confidence_level=next((level for level in _COARSEST_FIRST if level in levels), None),
        truncated=any(part.truncated for part, _ in parts),
        input_tokens=sum(part.input_tokens for part, _ in parts),
        output_tokens=sum(part.output_tokens for part, _ in parts),
        regions=tuple(regions),
        formulae=tuple(formula for part, _ in parts for formula in part.formulae),
        key_fields=tuple(pair for part, _ in parts for pair in part.key_fields),
        chat="\n".join(part.chat for part, _ in parts if part.chat),
        styles=_styles([part for part, _ in parts]),
        shapes=tuple(
            shape._replace(polygon=tuple((x + left, y + top) for x, y in shape.polygon))
            for part, (left, top) in parts
            for shape in part.shapes
        ),
        page_size=parts[0][0].page_size if parts and not zoned else None,
        in_pixels=all(part.in_pixels for part, _ in parts),
        respellings=tuple(_respellings(texts)),
        alternatives=_as_given(texts),
        doubts=tuple(doubt for part, _ in parts for doubt in part.doubts),
    )


def _styles(parts: Sequence[Document]) -> tuple[TypeStyle, ...]:
    if not any(part.styles for part in parts):
        return ()
    each = (p.styles or [TypeStyle()] * len(p.words or p.text.split()) for p in parts)
    return tuple(style for styles in each for style in styles)


def _respellings(parts: Sequence[Document]) -> Iterator[Respelling]:
    offset = 0
    for part in parts:
        for start, end, text in part.respellings or ():
            yield Respelling(offset + start, offset + end, text)
        offset += len(part.text) + 1


def _as_given(parts: Sequence[Document]) -> tuple[Document, ...]:
    if not any(part.alternatives for part in parts):
        return ()
    given = [(*part.alternatives, part)[0] for part in parts]
    words = tuple(word for part in given for word in part.words)
    return (Document("\n".join(part.text for part in given), words),)


def _moved(box: Box | None, origin: Origin) -> Box | None:
    x, y = origin
    return box and (box[0] + x, box[1] + y, box[2] + x, box[3] + y)
