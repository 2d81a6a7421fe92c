"""Defects keep colour, and do to its brightness what they do to grey."""

import io

import numpy as np
import pytest
from PIL import Image

from evalkit.errors import EvalkitError
from evalkit.formats.images import grey
from evalkit.synthesis import parameters, plugins
from evalkit.synthesis.degrade import degrade
from evalkit.synthesis.typeset import typeset

PAPER, INK = np.array([225, 205, 160]), np.array([225, 40, 40])
_COVER = 1 - typeset("Red ink on tinted paper").pixels[..., None] / 255
COLOUR = np.rint(PAPER + _COVER * (INK - PAPER)).astype(np.uint8)
KEEPING = {"bleed": 0.4, "contrast": 0.6, "curl": 4, "perspective": 20, "light": 0.4}
KEEPING |= {"motion": 0.3, "size": 8, "resn": 200, "skew": 5, "xscl": 0.8, "xoff": -60}
KEEPING |= {"jitt": 0.5, "blur": 1, "sens": 0.03, "jpeg": 60}


def test_neutral_levels_leave_colour_as_it_is():
    assert np.array_equal(degrade(COLOUR, jpeg=100, fax=0, copies=0, eta=0, blur=0), COLOUR)


@pytest.mark.parametrize("name", KEEPING)
def test_colour_is_kept_with_the_brightness_that_grey_gets(name):
    result, plain = (degrade(p, dpi=300, **{name: KEEPING[name]}) for p in (COLOUR, grey(COLOUR)))
    assert result.shape == (*plain.shape, 3)
    assert np.abs(grey(result) - plain.astype(int)).mean() < 1
    red, _, blue = np.median(result, axis=(0, 1))
    assert red / blue == pytest.approx(PAPER[0] / PAPER[2], rel=0.05)


@pytest.mark.parametrize("defects", [{"thrs": 0.4}, {"eta": 0.01}, {"fax": 1}, {"copies": 1}])
def test_bilevel_defects_and_office_machines_see_grey(defects):
    assert np.array_equal(*(degrade(p, dpi=300, **defects) for p in (COLOUR, grey(COLOUR))))


def test_jpeg_is_colour_jpeg():
    Image.fromarray(COLOUR).save(file := io.BytesIO(), "JPEG", quality=30)
    assert np.abs(degrade(COLOUR, jpeg=30) - np.array(Image.open(file), int)).mean() < 0.5


def test_a_versos_ink_shows_in_its_own_colour():
    white = np.full_like(COLOUR, 255)
    red, green, _ = degrade(white, dpi=300, bleed=0.5, verso=COLOUR).min(axis=(0, 1))
    assert red == 255 > green


def test_a_users_defect_meets_each_colour_with_the_same_random_numbers(monkeypatch):
    monkeypatch.setattr(plugins, "_plugins", {})
    monkeypatch.setattr(parameters, "_known", dict(parameters.BUILT_IN))

    @plugins.defect(low=0, high=9)
    def rules(pixels, level, rng):
        pixels[rng.integers(len(pixels), size=round(level)), :] = 0
        return pixels

    result = degrade(COLOUR, rules=3)
    ruled = ~result.any(axis=(1, 2))
    assert ruled.any()
    assert np.array_equal(result[~ruled], COLOUR[~ruled])


def test_only_physical_defects_depend_on_the_resolution():
    for name, level in KEEPING.items():
        low, high = (degrade(COLOUR, dpi=dpi, **{name: level}) for dpi in (200, 600))
        if np.array_equal(low, high):
            assert np.array_equal(degrade(COLOUR, **{name: level}), low)
        else:
            with pytest.raises(EvalkitError, match=f"unknown, and {name} depends on it"):
                degrade(COLOUR, **{name: level})
