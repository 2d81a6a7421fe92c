import json

import numpy as np
import pytest
from PIL import Image
from scipy.special import ndtri

from evalkit.analyses.calibration.target import draw_target
from evalkit.analyses.calibration.target_scan import read_target
from evalkit.errors import EvalkitError
from evalkit.jobs.target import measure_target, target
from evalkit.synthesis.degrade import degrade
from tests.helpers import evalkit


@pytest.fixture(scope="module")
def sheet():
    return draw_target(800).pixels


@pytest.mark.parametrize(
    "defects",
    [
        {"blur": 1.0, "thrs": 0.5},
        {"blur": 1.7, "thrs": 0.3, "sens": 0.08, "skew": 93},
        {"blur": 1.2, "sens": 0.04},
    ],
)
def test_a_simulated_scan_gives_back_its_parameters(sheet, defects):
    found = read_target(degrade(sheet, dpi=800, resn=200, **defects))
    assert found.fits
    assert found.parameters["resn"].value == pytest.approx(200, rel=0.002)
    for name in defects.keys() - {"skew"}:
        assert found.parameters[name].low <= defects[name] <= found.parameters[name].high
    assert found.parameters["blur"].value == pytest.approx(defects["blur"], abs=0.06)
    if "thrs" in defects:
        moved = -defects["blur"] * ndtri(defects["thrs"])
        assert found.frame_displacement == pytest.approx(moved, abs=0.1)


def test_the_command_reads_a_mirrored_scan_on_a_larger_page(sheet, tmp_path):
    scan = degrade(sheet, dpi=800, resn=200, blur=0.9, thrs=0.6)[:, ::-1]
    page = np.pad(scan, ((50, 400), (300, 20)), constant_values=255)
    Image.fromarray(np.pad(page, 15)).save(tmp_path / "scan.png")
    found = json.loads(evalkit("target", tmp_path / "scan.png", "--json").stdout)
    assert found["parameters"]["thrs"]["estimate"] == pytest.approx(0.6, abs=0.02)


def test_a_frame_without_its_star_does_not_fit(sheet):
    scan = degrade(sheet, dpi=800, resn=200, blur=1, thrs=0.5)
    scan[200:315, 200:430] = 255
    assert not read_target(scan).fits


def test_the_pdf_is_80_mm_wide_and_nothing_is_overwritten(tmp_path):
    pdf = target(out=tmp_path / "target.pdf", dpi=300).read_bytes()
    assert b"/MediaBox [ 0 0 226.8 226.8 ]" in pdf
    assert b"DCTDecode" not in pdf
    with pytest.raises(EvalkitError, match="exists"):
        target(out=tmp_path / "target.pdf")
    Image.new("L", (400, 400), 255).save(tmp_path / "blank.png")
    with pytest.raises(EvalkitError, match=r"blank\.png: no test target"):
        measure_target(tmp_path / "blank.png")
