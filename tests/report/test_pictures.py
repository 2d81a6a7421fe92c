"""Files that are embedded without being decoded."""

import base64
import io
import random

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from evalkit.formats.images import read_image
from evalkit.report.pictures import as_it_is
from evalkit.synthesis.typeset import typeset

NOTE = PngImagePlugin.PngInfo()
NOTE.add_text("Author", "A. Clerk")
TURNED = Image.Exif()
TURNED[0x0112] = 6


@pytest.fixture(scope="module")
def line():
    return Image.fromarray(typeset("The ferry left the north quay at six").pixels)


@pytest.mark.parametrize("mode", ["L", "1"])
def test_a_plain_png_shows_what_the_engine_saw(tmp_path, line, mode):
    line.convert(mode).save(path := tmp_path / "a.png", dpi=(300, 300))
    uri, size = as_it_is(str(path))
    shown = Image.open(io.BytesIO(base64.b64decode(uri.removeprefix("data:image/png;base64,"))))
    assert size == line.size
    assert np.array_equal(shown.convert("L"), read_image(path)[0].pixels)


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("L", {"dpi": (200, 100)}),
        ("L", {"pnginfo": NOTE}),
        ("L", {"exif": TURNED}),
        ("L", {"transparency": 0}),
        ("L", {"compress_level": 0}),
        ("L", {"format": "TIFF"}),
        ("LA", {}),
        ("I;16", {}),
    ],
)
def test_any_other_file_is_left_to_be_decoded(tmp_path, line, mode, options):
    line.convert(mode).save(path := tmp_path / "a.png", **options)
    assert as_it_is(str(path)) is None


def test_a_damaged_png_is_not_embedded(tmp_path, line):
    line.save(path := tmp_path / "a.png")
    whole, chance = path.read_bytes(), random.Random(0)
    for at in [*range(60), *chance.sample(range(len(whole)), 100)]:
        flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        for damaged in (flipped, whole[:at], whole + whole[: at + 1]):
            path.write_bytes(damaged)
            assert as_it_is(str(path)) is None
