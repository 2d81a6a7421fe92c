import json
import tomllib
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image
from scipy.special import ndtri

from evalkit.analyses.calibration import features
from evalkit.analyses.calibration.matching import match_font
from evalkit.analyses.calibration.space import Space
from evalkit.analyses.calibration.strips import Strip, cut_lines
from evalkit.errors import EvalkitError
from evalkit.jobs.calibrate import calibrate
from evalkit.jobs.synth import synth
from evalkit.synthesis.fonts import BUILT_IN_FONTS, DEFAULT_FONT
from evalkit.synthesis.texts import cut, read_paragraphs
from evalkit.synthesis.typeset import typeset
from tests.helpers import evalkit, needs

HIDDEN = {"blur": 1.3, "thrs": 0.33, "sens": 0.06, "size": 8.6}
PROSE = cut(read_paragraphs("prose"), "line", DEFAULT_FONT)


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lines")
    synth(out=folder, count=20, set=HIDDEN, seed=3)
    # A manifest that lies must change nothing.
    manifest = folder / "manifest.csv"
    manifest.write_text(manifest.read_text().replace(",1.3,", ",2.9,").replace(",300", ",150"))
    return folder


@needs("ocrad")
def test_the_command_recovers_hidden_parameters_and_marks_them_on_a_map(lines, tmp_path):
    options = ("--json", "--engine", "ocrad", "--budget", 16, "--workers", 1)
    found = json.loads(evalkit("calibrate", lines, "--out", tmp_path, *options).stdout)
    parameters = found["parameters"]
    displacement = -1.3 * ndtri(0.33)
    for name, value in {**HIDDEN, "jitt": 0, "edge_displacement": displacement}.items():
        assert parameters[name]["low"] <= value <= parameters[name]["high"], name
    assert parameters["edge_displacement"]["estimate"] == pytest.approx(displacement, abs=0.05)
    assert parameters["blur"]["high"] - parameters["blur"]["low"] < 0.4
    assert (found["fits"], found["font"], found["evidence"]) == (True, DEFAULT_FONT, "matched")
    blurs = [corner["blur"] for corner in found["region"]]
    assert min(blurs) < 1.3 < max(blurs)
    assert {row["axis"] for row in found["margins"]} == {"blur", "thrs"}

    study = tomllib.loads((tmp_path / "study.toml").read_text())
    assert study["map"]["mark"]["blur"] == pytest.approx(parameters["blur"]["estimate"], abs=1e-3)
    assert study["datasets"][0]["set"] == found["defects"]
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "look-alike below" in page
    assert str(tmp_path) not in page


def test_another_model_is_said_not_to_fit(tmp_path):
    synth(out=tmp_path, count=10, set={"size": 7, "alpha0": 1, "alpha": 0.6, "closing": 2})
    found = calibrate(tmp_path, fonts=DEFAULT_FONT, set={"jitt": 0})
    assert not found.estimates.fits
    assert "does not fit" in found.remarks[0]


def test_with_everything_set_only_the_fit_is_judged(lines):
    right = calibrate(lines, fonts=DEFAULT_FONT, set={**HIDDEN, "jitt": 0})
    wrong = calibrate(lines, fonts=DEFAULT_FONT, set={**HIDDEN, "jitt": 0, "thrs": 0.42})
    assert (right.estimates.fits, wrong.estimates.fits) == (True, False)
    assert right.parameters["blur"] == (1.3, 1.3, 1.3)
    assert right.parameters["blur"].status == "set"
    assert right.parameters["edge_displacement"].value == pytest.approx(-1.3 * ndtri(0.33))


def test_a_tinted_grey_page_without_truth(tmp_path):
    defects = {"size": 7, "blur": 1.1, "sens": 0.03}
    page = typeset("\n".join(PROSE[:14]), unit="page", defects=defects).pixels
    Image.fromarray((page[..., None] * [0.9, 0.85, 0.7]).astype(np.uint8)).save(tmp_path / "a.png")
    found = calibrate(tmp_path, fonts=DEFAULT_FONT, set={"jitt": 0, "contrast": 1})
    for name, value in defects.items():
        assert found.parameters[name].low <= value <= found.parameters[name].high, name
    assert "thrs" not in found.parameters
    with pytest.raises(EvalkitError, match="do not set thrs"):
        calibrate(tmp_path, set={"thrs": 0.4})


def test_the_font_and_size_are_recognised_only_if_among_the_candidates():
    defects = {"size": 8.3, "blur": 1.0, "thrs": 0.4, "sens": 0.1}
    strips = [Strip(typeset(t, font="STIX", defects=defects).pixels, t, t) for t in PROSE[:5]]
    match = match_font(strips, list(BUILT_IN_FONTS), {}, False)
    assert (match.font, match.scale) == ("STIX", pytest.approx(0.83, abs=0.002))
    assert match_font(strips, ["DejaVu Serif", "DejaVu Sans"], {}, False) is None


def test_lines_are_cut_from_a_page_and_pictures_are_not():
    texts = [text[:45] for text in PROSE if len(text) > 45][:8]
    page = typeset("\n".join(texts), unit="page", defects={"blur": 0.8, "thrs": 0.5}).pixels
    ink = np.count_nonzero(page == 0)
    page[20:250, 400:1400] = 0
    strips = list(cut_lines(page))
    assert len(strips) == 8
    assert sum(np.count_nonzero(strip == 0) for strip in strips) == pytest.approx(ink, rel=0.03)


def test_margins_change_no_feature():
    line = typeset(PROSE[0], defects={"blur": 1.0, "thrs": 0.4, "jitt": 0.2}).pixels
    padded = np.pad(line, ((40, 40), (128, 300)), constant_values=255)
    one, other = (features.summary(features.count(x, 42, False)[None]) for x in (line, padded))
    assert one == pytest.approx(other, abs=0.01)


def test_every_point_of_the_space_is_a_valid_defect():
    for known in ({}, {"blur": 0.0}, {"thrs": 1.0}, {"sens": "normal(0.1,0.02)"}, {"jitt": 0.0}):
        space = Space(known, False, 3.0)
        for point in np.random.default_rng(0).integers(3, size=(12, len(space.free))) / 2:
            assert typeset("a", defects=space.defects(point)).pixels.size


def test_bad_input_is_named(lines, tmp_path):
    Image.new("L", (900, 1200), 255).save(tmp_path / "blank.png")
    with pytest.raises(EvalkitError, match="found 0 lines"):
        calibrate(tmp_path)
    with pytest.raises(EvalkitError, match="not ours"):
        calibrate(lines, out=tmp_path)
    with pytest.raises(EvalkitError, match="give --out"):
        calibrate(lines, engines="ocrad")
    with pytest.raises(EvalkitError, match="did you mean 'blur'"):
        calibrate(lines, set={"blurr": 1})


def test_an_unknown_font_gives_no_confident_wrong_figure(tmp_path):
    unknown = Path(matplotlib.get_data_path(), "fonts/ttf/cmss10.ttf")
    synth(out=tmp_path, count=20, set=HIDDEN, fonts=str(unknown), seed=4)
    found = calibrate(tmp_path, set={"jitt": 0})
    for name in ("blur", "sens"):
        _, low, high = found.parameters[name]
        assert low <= HIDDEN[name] <= high, name
    assert "font" in " ".join(found.remarks)
