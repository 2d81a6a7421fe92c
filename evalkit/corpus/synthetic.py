"""Samples that are recipes: texts to typeset, and any samples under varied defects."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import MappingProxyType

from evalkit.corpus.structured import STRUCTURED_TEXTS, Piece, built_in_pieces, own_pieces
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.documents import parse_original
from evalkit.formats.images import read_headers
from evalkit.formats.text import read_text
from evalkit.records import UNITS, ImageFile, Sample, Typeset, Unit, Value
from evalkit.support.wording import listing
from evalkit.synthesis.distributions import format_value
from evalkit.synthesis.fonts import DEFAULT_FONT, font_name, is_font_file, load_font
from evalkit.synthesis.grid import pack_grid
from evalkit.synthesis.layout import page_lines
from evalkit.synthesis.parameters import (
    check_complete,
    check_defects,
    check_resolution,
    needing_resolution,
)
from evalkit.synthesis.seeds import derive_seed
from evalkit.synthesis.shaping import check_drawable
from evalkit.synthesis.texts import BUILT_IN_TEXTS, cut, paragraphs, read_paragraphs

MAX_COUNT = 5_000_000


def synthetic_samples(
    *,
    text: str | Path = "prose",
    fonts: Sequence[str] = (),
    unit: Unit = "line",
    count: int = 20,
    columns: int = 1,
    seed: int = 0,
    encoding: str = "utf-8",
) -> list[Sample]:
    """`count` pieces of a built-in text or a file, chosen by the seed, with the fonts in turn.

    No piece comes again until all have come, and a larger count keeps the samples of a smaller.
    A table or a form is one piece, and a page.
    """
    if unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    if not 1 <= count <= MAX_COUNT:
        raise EvalkitError(f"count must be from 1 to {MAX_COUNT:,}, not {count}")
    if columns != 1 and unit != "page":
        raise EvalkitError(f"only pages have columns: set the unit to page, not {unit}")
    fonts = [str(Path(f).resolve()) if is_font_file(f) else f for f in map(str, fonts)]
    fonts = fonts or [DEFAULT_FONT]
    for font in fonts:
        load_font(font)
    if structured := (
        list(built_in_pieces(str(text), count, seed))
        if str(text) in STRUCTURED_TEXTS
        else own_pieces(Path(text), count, seed, encoding)
    ):
        if unit in ("char", "word") or columns != 1:
            raise EvalkitError(f"{text}: a table or form is set whole: drop the unit and columns")
        return list(_structured_samples(structured, fonts, seed))
    pieces = cut(_read(text, encoding), unit, fonts[0], columns)
    if not pieces:
        raise EvalkitError(f"{text} has no text to set")

    order = sorted(range(len(pieces)), key=lambda place: derive_seed(seed, pieces[place]))
    samples = {}
    for turn in range(count):
        repeat, place = turn // len(order), order[turn % len(order)]
        # A piece that comes again takes the next font.
        font = fonts[(turn % len(order) + repeat) % len(fonts)]
        truth, name = pieces[place], f"{Path(text).stem}-{unit}-{place + 1:04d}"
        check_drawable(truth, font)
        identity = f"{name}.{repeat + 1}" if repeat else name
        samples[repeat, place] = Sample(
            id=identity,
            truth=_broken(truth, font, fonts[0], columns) if unit == "page" else truth,
            image=Typeset(font, columns),
            source=name if unit == "page" else truth,
            unit=unit,
            seed=derive_seed(seed, identity),
            metadata={"font": font_name(font)},
        )
    return [samples[key] for key in sorted(samples)]


def _structured_samples(pieces: list[Piece], fonts: Sequence[str], seed: int) -> Iterator[Sample]:
    seen: Counter[str] = Counter()
    styled: Counter[tuple[str, ...]] = Counter()
    first: dict[tuple[str, ...], int] = {}
    for name, cells, truth_file, metadata in pieces:
        # Each style takes the fonts in turn, or else one font might get all the ruled tables.
        style = tuple(metadata.values())
        font = fonts[(first.setdefault(style, len(first)) + styled[style]) % len(fonts)]
        styled[style] += 1
        seen[name] += 1
        identity = f"{name}.{seen[name]}" if seen[name] > 1 else name
        check_drawable("".join(cell.text for cell in cells), font)
        yield Sample(
            id=identity,
            truth=parse_original(truth_file).text,
            image=Typeset(font, grid=pack_grid(cells)),
            source=name,
            seed=derive_seed(seed, identity),
            metadata={"font": font_name(font), **metadata},
            truth_file=truth_file,
        )


def vary(
    samples: Iterable[Sample],
    *,
    fixed: Mapping[str, Value] = MappingProxyType({}),
    sweep: Mapping[str, Sequence[Value]] = MappingProxyType({}),
    grid: Mapping[str, Sequence[Value]] = MappingProxyType({}),
    seed: int = 0,
) -> Iterator[Sample]:
    """Each sample at each level of each sweep and at each point of the grid, on top of `fixed`.

    A sample has the same seed at every level, so the levels differ in nothing else.
    """
    fixed = check_defects(fixed)
    series = [{name: levels} for name, levels in sweep.items()] + ([grid] if grid else [])
    points = [point for axes in series for point in _points(axes, fixed)]
    if not points:
        check_complete(fixed)
    samples, points = list(samples), points or [{}]
    physical = next(filter(needing_resolution, ({**fixed, **point} for point in points)), None)
    if physical and (path := next(filter(None, map(_file_without_resolution, samples)), None)):
        check_resolution(physical, path)
    return _varied(samples, fixed, points, seed)


def _file_without_resolution(sample: Sample) -> str | None:
    if isinstance(image := sample.image, ImageFile) and not image.dpi:
        with suppress(EvalkitError):  # An unreadable image fails when it is rendered.
            headers = read_headers(image.path)
            own = headers[image.page - 1 : image.page] if image.page else headers
            if not all(header.dpi for header in own):
                return image.path
    return None


def _points(
    axes: Mapping[str, Sequence[Value]], fixed: Mapping[str, Value]
) -> list[dict[str, Value]]:
    check_complete({*fixed, *axes})
    checked = []
    for name, levels in axes.items():
        if not len(levels):
            raise EvalkitError(f"{name} has no levels: list at least one")
        checked.append(dict.fromkeys(check_defects({name: level})[name] for level in levels))
    return [dict(zip(axes, point, strict=True)) for point in product(*checked)]


def _varied(
    samples: list[Sample], fixed: Mapping[str, Value], points: list[dict[str, Value]], seed: int
) -> Iterator[Sample]:
    seeds = [derive_seed(seed, sample.id) for sample in samples]
    # A grid of one parameter may repeat a sweep's points.
    for label, point in {_label(point): point for point in points}.items():
        for sample, own_seed in zip(samples, seeds, strict=True):
            yield replace(
                sample,
                id=f"{sample.id}@{label}" if point else sample.id,
                series=",".join(point) or sample.series,
                defects={**sample.defects, **fixed, **point},
                seed=own_seed,
            )


def _label(point: Mapping[str, Value]) -> str:
    return ",".join(f"{name}={format_value(value)}" for name, value in point.items())


def _read(text: str | Path, encoding: str) -> Sequence[str]:
    if str(text) in BUILT_IN_TEXTS:
        return read_paragraphs(str(text))
    if not Path(text).is_file():
        built_in = listing([*BUILT_IN_TEXTS, *STRUCTURED_TEXTS], "or")
        raise EvalkitError(f"{text}: no such text file; give a file, or the built-in {built_in}")
    return paragraphs(read_text(Path(text), encoding))


def _broken(page: str, font: str, first_font: str, columns: int) -> str:
    """A page's text with the line breaks that it has in `font`."""
    if font == first_font:
        return page
    unbroken = "\n\n".join(paragraph.replace("\n", " ") for paragraph in page.split("\n\n"))
    return "\n".join(page_lines(unbroken, font, columns))
