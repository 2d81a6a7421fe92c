"""One line of text to positioned glyphs: bidirectional order, then HarfBuzz."""

import unicodedata
from functools import cache
from itertools import groupby
from typing import NamedTuple

import uharfbuzz as hb
from bidi import algorithm

from evalkit.errors import EvalkitError
from evalkit.support.wording import first_few
from evalkit.synthesis.fonts import font_name, load_font

_RIGHT_TO_LEFT = {"R", "AL", "AN", "RLE", "RLO"}
_ISOLATES = dict.fromkeys(range(0x2066, 0x206A), "\u200b")


class Glyph(NamedTuple):
    """Lengths are in ems, and y runs downward."""

    number: int
    cluster: int
    """Glyphs of one cluster, such as a letter and its marks, make one symbol."""
    advance: float
    x: float
    y: float


def shape(line: str, font: str, right_to_left: bool = False) -> list[Glyph]:
    """The glyphs from left to right, each placed relative to the start of the line."""
    check_drawable(line, font)
    loaded = load_font(font)
    em = loaded.face.upem
    code_points = list(map(ord, line))
    glyphs, pen = [], 0
    for start, length, backward in _runs(line, right_to_left):
        buffer = hb.Buffer()
        buffer.add_codepoints(code_points, start, length)
        buffer.direction = "rtl" if backward else "ltr"
        buffer.language = "und"  # HarfBuzz would otherwise take it from the locale.
        buffer.guess_segment_properties()
        # "fi" in the truth must not be drawn as the other character "ﬁ".
        hb.shape(loaded, buffer, {"liga": buffer.script != "Latn"})
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            x, y, advance = pen + place.x_offset, -place.y_offset, place.x_advance
            glyphs.append(Glyph(info.codepoint, info.cluster, advance / em, x / em, y / em))
            pen += advance
    return glyphs


def width(line: str, font: str) -> float:
    return sum(glyph.advance for glyph in shape(line, font))


def reads_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(algorithm.get_base_level(text))


def check_drawable(text: str, font: str) -> None:
    """Refuse text that the font would draw as an empty box, or not at all."""
    lacking = sorted(each for each in set(text) - {"\n"} if not _drawable(each, font))
    if lacking:
        named = [f"{c!r} (U+{ord(c):04X} {unicodedata.name(c, 'unnamed')})" for c in lacking]
        raise EvalkitError(
            f"the font {font_name(font)} lacks {first_few(named)}:"
            " choose a font that covers the text"
        )


@cache
def _drawable(character: str, font: str) -> bool:
    loaded, buffer = load_font(font), hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    hb.shape(loaded, buffer)
    indices = [info.codepoint for info in buffer.glyph_infos]
    if 0 in indices:
        return False
    if unicodedata.category(character) in ("Zs", "Cf", "Mn"):
        return True
    outline = hb.RasterDraw()
    outline.transform = (16 / loaded.face.upem, 0, 0, 16 / loaded.face.upem, 0, 0)
    for index in indices:
        outline.draw_glyph(loaded, index)
    image = outline.render()
    return image is not None and any(image.buffer)


def _runs(line: str, right_to_left: bool) -> list[tuple[int, int, bool]]:
    """The start, length and direction of each run of one script, from left to right."""
    if line.isascii() and not right_to_left:
        return [(0, len(line), False)] if line else []
    runs, start = [], 0
    keys = zip(_levels(line, right_to_left), _scripts(line), strict=True)
    for (level, _), members in groupby(keys):
        runs.append((start, len(list(members)), level))
        start += runs[-1][1]
    # Rule L2 of UAX #9: from the deepest level up, reverse each stretch at that level or deeper.
    for depth in range(max((run[2] for run in runs), default=0), 0, -1):
        runs = _reversed_from(depth, runs)
    return [(start, length, level % 2 == 1) for start, length, level in runs]


def _reversed_from(depth: int, runs: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
    stretches = groupby(runs, lambda run: run[2] >= depth)
    return [run for deep, group in stretches for run in list(group)[:: -1 if deep else 1]]


def _levels(line: str, right_to_left: bool) -> list[int]:
    if not right_to_left and _RIGHT_TO_LEFT.isdisjoint(map(unicodedata.bidirectional, line)):
        return [0] * len(line)
    storage = algorithm.get_empty_storage()
    storage.update(base_level=int(right_to_left), base_dir="R" if right_to_left else "L")
    algorithm.get_embedding_levels(line.translate(_ISOLATES), storage)
    characters = list(storage["chars"])
    algorithm.explicit_embed_and_overrides(storage, False)
    algorithm.resolve_weak_types(storage, False)
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    # Joiners take no part in the algorithm, and must stay in the run of the letter before them.
    resolved = set(map(id, storage["chars"]))
    levels = [int(right_to_left)]
    for character in characters:
        levels.append(character["level"] if id(character) in resolved else levels[-1])
    return levels[1:]


def _scripts(line: str) -> list[str | None]:
    """The script of each character. Spaces, digits and marks take that of the letter before."""
    scripts = list(map(_script, line))
    current = next(filter(None, scripts), None)
    return [(current := script or current) for script in scripts]


@cache
def _script(character: str) -> str | None:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character)])
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
