"""`evalkit inspect` on a full A4 page at 300 dpi, alone and with its verso."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import evalkit
from benchmarks import harness
from benchmarks.harness import Row, seconds
from evalkit.formats.images import write_image
from evalkit.records import Pixels, Raster
from evalkit.synthesis.bleed import bleed_through
from evalkit.synthesis.texts import read_paragraphs
from evalkit.synthesis.typeset import typeset

A4 = (3508, 2480)


def _page(start: int) -> Pixels:
    text = " ".join(read_paragraphs("prose"))[start : start + 4000]
    pixels = np.pad(typeset(text, unit="page").pixels, ((0, A4[0]), (0, A4[1])), "edge")
    return pixels[: A4[0], : A4[1]]


def measure() -> Iterator[Row]:
    leaf = bleed_through(_page(0), _page(4000), bleed=0.25)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number in range(20):
            clean = np.roll(leaf.verso, 25, (0, 1)) if number % 2 else leaf.pixels
            pixels = evalkit.degrade(clean, seed=number, blur=0.6, sens=0.01)
            write_image(folder / f"{number:02}.jpg", Raster(pixels, 300))
        recto, verso = folder / "00.jpg", folder / "01.jpg"

        def command(*arguments: object) -> float:
            return seconds(lambda: harness.evalkit("inspect", "--json", *arguments), 3)

        yield Row("a page, in Python", seconds(lambda: evalkit.inspect(recto)), target="0.3 s")
        both = seconds(lambda: evalkit.inspect(recto, verso=verso))
        yield Row("a page and its verso, in Python", both, target="1 s")
        yield Row("a page, whole command", command(recto), target="0.3 s")
        yield Row(
            "a page and its verso, whole command", command(recto, "--verso", verso), target="1 s"
        )
        yield Row("each of 20 pages, whole command", command(folder) / 20, target="0.3 s")
        yield Row("each of 20 pages with --leaves", command(folder, "--leaves") / 20, target="1 s")
