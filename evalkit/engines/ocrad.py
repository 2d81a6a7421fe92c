"""GNU Ocrad."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from typing import Any

from evalkit.engines.base import Engine, EngineError, Offers, convert, with_defaults
from evalkit.engines.pictures import pnm
from evalkit.engines.programs import find_program, run_program
from evalkit.engines.words import REJECT, from_lines
from evalkit.errors import EvalkitError
from evalkit.formats.layout import character, words_of
from evalkit.records import Box, Document, Raster, Unit, Word

# A line of Ocrad's results file: left, top, width, height; the number of guesses, the first one.
_GLYPH = re.compile(r" *(-?\d+) +(-?\d+) +(-?\d+) +(-?\d+); *\d+(?:, '(.+?)'-?\d)?")
_SMALLEST = 3
"""Ocrad refuses an image with a shorter side than this."""


class Ocrad(Engine):
    advice = "install it with `apt install ocrad` or `brew install ocrad`"

    def __init__(self, options: Mapping[str, Any]) -> None:
        flags = dict.fromkeys(("charset", "filter", "scale", "threshold"), "")
        chosen = with_defaults(options, layout=None, **flags)
        self._layout = chosen["layout"]
        if self._layout is not None:
            self._layout = convert("layout", self._layout, bool)
        program = find_program("ocrad", self.advice)
        self.version = run_program([program, "--version"]).decode().splitlines()[0].split()[-1]
        # Its plain text shows a reject and an underscore alike; the results file does not.
        self._command = [str(program), "--format=utf8", "--export=-"]
        self._command += [f"--{flag}={chosen[flag]}" for flag in flags if chosen[flag]]
        scale = convert("scale", chosen["scale"] or 1, int)
        self._enlargement = -1 / scale if scale < 0 else scale or 1
        if self._enlargement != 1:
            self.stamp = "unscaled boxes"

    def offers(self, unit: Unit = "page") -> Offers:
        # Its own threshold is Otsu's, which no number names.
        offers = {"scale": (1, 2, -2), "threshold": ("", 0.4, 0.55, 0.7)}
        return {"layout": (True, False), **offers} if unit == "page" else offers

    def load(self) -> None:
        try:
            run_program(self._command, b"P5 64 64 255\n" + b"\xff" * 64 * 64)
        except EngineError as error:
            raise EvalkitError(f"it refuses its options: {error}") from None

    def answer(self, raster: Raster, unit: Unit) -> Document:
        if min(raster.pixels.shape[:2]) < _SMALLEST:
            return Document()
        layout = unit == "page" if self._layout is None else self._layout
        command = [*self._command, "--layout"] if layout else self._command
        printed = run_program(command, pnm(raster.pixels))
        lines: list[list[Word]] = []
        for row in printed.decode(errors="replace").split("\n"):
            if row.startswith("line "):
                lines.append([])
            elif glyph := _GLYPH.match(row):
                x, y, width, height = map(int, glyph.groups()[:4])
                box = self._unscaled((x, y, x + width, y + height))
                lines[-1].append(character(glyph[5] or REJECT, box, None))
        return from_lines(map(words_of, lines), None)

    def _unscaled(self, box: Box) -> Box:
        """Ocrad's boxes are in the pixels of the image as it has scaled it."""
        left, top, right, bottom = (edge / self._enlargement for edge in box)
        return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
