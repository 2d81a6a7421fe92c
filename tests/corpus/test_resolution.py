"""Pixels that are not square, and images whose resolution is unknown."""

import numpy as np
import pytest
from PIL import Image

from evalkit.corpus.datasets import find_samples
from evalkit.corpus.render import render
from evalkit.corpus.synthetic import vary
from evalkit.engines.registry import load_engine
from evalkit.formats.images import read_headers, read_image
from evalkit.records import ImageFile, Sample
from evalkit.running.fingerprints import was_rendered_otherwise
from evalkit.scoring.score import score
from evalkit.synthesis.parameters import DefectError
from evalkit.synthesis.typeset import typeset
from tests.helpers import evalkit, needs

INCH = np.pad(np.zeros((98, 204), np.uint8), ((49, 49), (51, 51)), constant_values=255)
"""A black square inch at 204 × 98, within margins of half an inch and a quarter."""


def saved(path, pixels=INCH, dpi_given=None, defects=(), **options):
    Image.fromarray(pixels).save(path, **options)
    return Sample("a", "", ImageFile(str(path), dpi_given), "a", defects=dict(defects))


def ink_size(pixels):
    return tuple(int((pixels < 128).any(axis).sum()) for axis in (0, 1))


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg", "bmp"])
def test_a_square_inch_is_square(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    saved(path, dpi=(204, 98))
    [raster], [header] = read_image(path), read_headers(path)
    assert (ink_size(raster.pixels), raster.dpi) == ((204, 204), 204)
    assert header.size == raster.pixels.shape[::-1] == (306, 408)
    assert suffix == "jpg" or set(np.unique(raster.pixels)) == {0, 255}


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg"])
def test_the_resolutions_turn_with_the_image(tmp_path, suffix):
    exif = Image.Exif()
    exif[274] = 6
    [raster] = render(saved(tmp_path / f"a.{suffix}", dpi=(204, 98), exif=exif))
    assert (ink_size(raster.pixels), raster.pixels.shape) == ((204, 204), (306, 408))


@pytest.mark.parametrize(
    ("options", "size", "dpi"),
    [
        ({"resolution_unit": 1, "x_resolution": 2, "y_resolution": 1}, (204, 196), None),
        ({"dpi": (300, 1)}, (204, 98), 300),
        ({"dpi": (300, 301)}, (204, 98), 301),
    ],
)
def test_a_bare_ratio_counts_but_not_junk_or_rounding(tmp_path, options, size, dpi):
    [raster] = render(saved(tmp_path / "a.tif", **options))
    assert (ink_size(raster.pixels), raster.dpi) == (size, dpi)


@pytest.mark.parametrize("kind", ["uzn", "alto"])
def test_zones_are_in_the_files_own_pixels(tmp_path, kind):
    saved(tmp_path / "a.tif", dpi=(204, 98))
    if kind == "uzn":
        (tmp_path / "a.txt").write_text("x")
        (tmp_path / "a.uzn").write_text("51 49 204 98 Text")
    else:
        (tmp_path / "a.xml").write_text(
            '<alto><Layout><Page WIDTH="306" HEIGHT="196"><TextBlock HPOS="51" VPOS="49"'
            ' WIDTH="204" HEIGHT="98"><TextLine><String CONTENT="x"/></TextLine></TextBlock>'
            "</Page></Layout></alto>"
        )
    [zone] = render(find_samples(tmp_path, zones=True).samples[0])
    assert (zone.origin, zone.pixels.shape, zone.pixels.max()) == ((51, 102), (204, 204), 0)


@needs("ocrad")
def test_ocrad_reads_a_fax(tmp_path):
    text = "Seven barges left the quay at six\nwith coal and rope for the mills"
    defects = {"size": 12, "resn": 204, "yscl": 98 / 204, "thrs": 0.45}
    pixels = typeset(text, font="DejaVu Sans", unit="page", defects=defects).pixels
    [raster] = render(saved(tmp_path / "a.tif", pixels, dpi=(204, 98)))
    assert score(text, load_engine("ocrad").read(raster, "page").text).cer < 0.1


@pytest.mark.parametrize(
    "defects",
    [{"bleed": 0.3}, {"copies": 1}, {"fax": 2}, {"curl": 5}, {"motion": 1}, {"resn": 300}],
)
def test_a_physical_defect_needs_the_resolution(tmp_path, defects):
    sample = saved(tmp_path / "a.png", defects=defects)
    with pytest.raises(DefectError, match=r"resolution of .*a\.png is unknown.*--dpi"):
        render(sample)
    with pytest.raises(DefectError, match=r"a\.png"):
        vary([sample], sweep={"blur": [1], **{name: [v] for name, v in defects.items()}})
    assert render(saved(tmp_path / "a.png", dpi_given=200, defects=defects))


def test_a_run_stops_before_any_read_and_says_how_to_give_the_resolution(tmp_path):
    (tmp_path / "scans").mkdir()
    saved(tmp_path / "scans/a.png")
    (tmp_path / "scans/a.txt").write_text("x")
    (tmp_path / "s.toml").write_text('[[datasets]]\nimages = "scans"\nsweep = { motion = [0, 1] }')
    said = evalkit("run", "s.toml", "--engine", "cmd:touch read {image}", cwd=tmp_path, status=2)
    assert "a.png is unknown" in " ".join(said.stderr.split())
    assert not (tmp_path / "read").exists()


def test_only_samples_whose_pixels_changed_have_a_new_revision(tmp_path):
    path, colour = tmp_path / "a.png", np.dstack([INCH, INCH, INCH // 2])
    assert was_rendered_otherwise(saved(path, dpi=(204, 98)))
    assert was_rendered_otherwise(saved(path, colour, defects={"blur": 1}))
    assert was_rendered_otherwise(saved(path, defects={"motion": 1}))
    assert not was_rendered_otherwise(saved(path, colour))
    assert not was_rendered_otherwise(saved(path, defects={"blur": 1, "motion": 0}))
    assert not was_rendered_otherwise(saved(path, defects={"motion": 1}, dpi=(300, 300)))
