"""GOCR."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from typing import Any

from evalkit.engines.base import Engine, Offers, with_defaults
from evalkit.engines.pictures import pnm
from evalkit.engines.programs import find_program, run_program
from evalkit.engines.words import REJECT, from_lines
from evalkit.errors import EvalkitError
from evalkit.formats.layout import character, words_of
from evalkit.records import Document, Raster, Unit, Word

# Its XML is not always well formed, as in value="->", so it is read a line at a time.
_TAG = re.compile(r"<(line|space|box) (.*)")
_INDENT = re.compile(r"(<line .*)\s*<space .*")
"""Each line starts with a space that stands for its indent, and not for a gap between words."""
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')


class Gocr(Engine):
    advice = "install it with `apt install gocr` or `brew install gocr`"
    stamp = "own line breaks"

    def __init__(self, options: Mapping[str, Any]) -> None:
        chosen = with_defaults(options, certainty=95, threshold=0, dust=-1, space=0, characters="")
        self._certainty = chosen["certainty"]
        if not 0 <= self._certainty <= 100 or not 0 <= chosen["threshold"] <= 255:
            raise EvalkitError("certainty runs from 0 to 100, and threshold from 0 to 255")
        program = find_program("gocr", self.advice)
        self.version = run_program([program, "-V"]).decode().strip()
        self._command = [str(program), "-f", "XML"]
        flags = {"certainty": "-a", "threshold": "-l", "dust": "-d", "space": "-s"}
        for option, flag in (flags | {"characters": "-C"}).items():
            # It would take -1, its own default for dust, as a flag.
            if option in options and chosen[option] != -1:
                self._command += [flag, str(chosen[option])]

    def offers(self, unit: Unit = "page") -> Offers:
        return {"certainty": (95, 80, 50), "threshold": (0, 120, 160, 200), "dust": (-1, 0, 20)}

    def answer(self, raster: Raster, unit: Unit) -> Document:
        printed = run_program([*self._command, "-"], pnm(raster.pixels))
        lines: list[list[Word]] = [[]]
        furthest = -1
        for tag, rest in _TAG.findall(_INDENT.sub(r"\1", printed.decode(errors="replace"))):
            attributes = dict(_ATTRIBUTE.findall(rest))
            if tag != "line":
                lines[-1].append(Word(" ") if tag == "space" else self._glyph(attributes))
            # A stray mark can belong to an earlier line. Its text breaks only for a later one.
            elif (number := int(attributes["value"])) > furthest:
                furthest = number
                lines.append([])
        return from_lines(map(words_of, lines), "character")

    def _glyph(self, box: Mapping[str, str]) -> Word:
        x, y, width, height = (int(box[key]) for key in ("x", "y", "dx", "dy"))
        text, weight = html.unescape(box["value"]), int(box.get("weights", "0").split(",")[0])
        # A reject is an underscore too, but one with no guess or too weak a guess behind it.
        unsure = weight < self._certainty or not box.get("achars", "").startswith("_")
        # Only its XML spells out a picture: its text has a reject there.
        if (text == "_" and unsure) or text == "(PICTURE)":
            text, weight = REJECT, 0
        return character(text, (x, y, x + width, y + height), min(weight, 100) / 100)
