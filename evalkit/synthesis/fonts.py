"""Finding a font by file, by built-in name or by installed family."""

import importlib.util
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import uharfbuzz as hb

from evalkit.errors import EvalkitError, unknown

DEFAULT_FONT = "DejaVu Serif"

# From matplotlib's wheel. Its Computer Modern is left out: it draws other glyphs for < > " _ { }.
BUILT_IN_FONTS = {
    "DejaVu Serif": "DejaVuSerif",
    "DejaVu Serif Bold": "DejaVuSerif-Bold",
    "DejaVu Serif Italic": "DejaVuSerif-Italic",
    "DejaVu Sans": "DejaVuSans",
    "DejaVu Sans Bold": "DejaVuSans-Bold",
    "DejaVu Sans Oblique": "DejaVuSans-Oblique",
    "DejaVu Sans Mono": "DejaVuSansMono",
    "STIX": "STIXGeneral",
    "STIX Bold": "STIXGeneralBol",
    "STIX Italic": "STIXGeneralItalic",
}
_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_SYSTEM_FOLDERS = (
    "~/.local/share/fonts",
    "~/.fonts",
    "/usr/local/share/fonts",
    "/usr/share/fonts",
    "~/Library/Fonts",
    "/Library/Fonts",
    "/System/Library/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
    "$WINDIR/Fonts",
)
_REGULARITY = {"regular": 0, "book": 1, "roman": 2, "normal": 3, "medium": 4}


def is_font_file(font: str) -> bool:
    """Whether this is a path rather than a name."""
    return font.lower().endswith(_SUFFIXES) or Path(font).name != font


def font_name(font: str) -> str:
    """What reports call a font: never a path."""
    return Path(font).stem if is_font_file(font) else font


@cache
def find_font(font: str) -> tuple[Path, int]:
    """The font's file, and its index within a collection."""
    if is_font_file(font):
        if not Path(font).is_file():
            raise EvalkitError(f"{font}: no such font file")
        return Path(font), 0
    for name, stem in BUILT_IN_FONTS.items():
        if _key(font) in (_key(name), _key(stem)):
            # Importing matplotlib would take longer than setting a hundred lines.
            spec = importlib.util.find_spec("matplotlib")
            assert spec and spec.origin
            return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{stem}.ttf", 0
    installed = _installed()
    for name, place in installed.items():
        if _key(font) == _key(name):
            return place
    error = unknown("font", font, [*BUILT_IN_FONTS, *installed])
    if "did you mean" in str(error):
        raise error
    raise EvalkitError(
        f"unknown font '{font}': give a .ttf or .otf file, an installed family,"
        f" or one of {', '.join(BUILT_IN_FONTS)}"
    )


@cache
def load_font(font: str) -> hb.Font:
    path, index = find_font(font)
    face = hb.Face(hb.Blob(path.read_bytes()), index)
    if not face.glyph_count:
        raise EvalkitError(f"{path} is not a TrueType or OpenType font: give a .ttf or .otf file")
    return hb.Font(face)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


@cache
def _installed() -> dict[str, tuple[Path, int]]:
    """Installed fonts by "family style", and by family alone for its most regular style."""
    ranked = []
    for path in _font_files():
        blob = hb.Blob.from_file_path(str(path))
        for index in range(hb.Face(blob).count):
            face = hb.Face(blob, index)
            family = face.get_name(hb.OTNameIdPredefined.FONT_FAMILY)
            style = face.get_name(hb.OTNameIdPredefined.FONT_SUBFAMILY) or ""
            if family:
                rank = _REGULARITY.get(style.lower(), len(_REGULARITY))
                ranked += [(0, f"{family} {style}", path, index), (rank, family, path, index)]
    return {name: (path, index) for _, name, path, index in sorted(ranked, reverse=True)}


def _font_files() -> Iterator[Path]:
    for folder in _SYSTEM_FOLDERS:
        for path in Path(os.path.expandvars(folder)).expanduser().rglob("*"):
            if path.suffix.lower() in _SUFFIXES and os.access(path, os.R_OK) and path.is_file():
                yield path
