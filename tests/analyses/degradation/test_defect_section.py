"""What a reader sees of the defects: plain names, pictures, and no claim beyond the intervals."""

import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from evalkit.analyses.degradation.section import section
from evalkit.analyses.degradation.specimens import specimen
from evalkit.analyses.groups import section as groups
from evalkit.analyses.maps import section as maps
from evalkit.records import MAP_SERIES, ImageFile, Typeset
from evalkit.report.blocks import Table
from evalkit.report.page import write_page
from evalkit.synthesis.parameters import BUILT_IN
from evalkit.synthesis.plain import PLAIN, plain_level, plain_name
from evalkit.synthesis.typeset import typeset
from tests.runs import run_of, sample

SET = Typeset("DejaVu Serif")
LEVELS = {"sens": [0.0, 0.1, 0.2], "thrs": [0.5, 0.7, 0.9]}


def swept(errors, levels=LEVELS, image=SET, **study):
    """For each defect and level, the errors of all eight pages or of each."""
    pages = [
        replace(
            sample(f"{page}@{name}={level}", source=page, series=name, unit="line"),
            image=image,
            defects={"blur": 1.5, name: level},
        )
        for name in errors
        for level in levels[name]
        for page in range(8)
    ]
    counts = [int(n) for each in errors.values() for at in each for n in np.broadcast_to(at, 8)]
    return run_of(pages, {"a": counts}, **study)


def table(found, title):
    return next(b for b in found.blocks if isinstance(b, Table) and title in b.title)


def test_every_parameter_has_a_plain_name_of_its_own():
    assert set(PLAIN) == set(BUILT_IN)
    assert len(set(map(plain_name, BUILT_IN))) == len(BUILT_IN)


@pytest.mark.parametrize(
    ("name", "level", "said"),
    [
        ("thrs", 0.55, "55%"),
        ("resn", 1200.0, "1200 dpi"),
        ("skew", -2.5, "-2.5°"),
        ("jpeg", 30.0, "30"),
        ("sens", "normal(0.1,0.02)", "10 ± 2% at random"),
        ("xoff", "uniform(0,2)/symbol", "0 to 2 px at random by letter"),
        ("shelf", "top", "top"),
    ],
)
def test_a_level_is_said_with_its_unit(name, level, said):
    assert plain_level(name, level) == said


@pytest.mark.parametrize(
    ("sens", "thrs", "opening"),
    [
        ([0, 0, 3], [0, 1, 60], "At the levels tried, ink threshold hurts a most: keep it under"),
        # Its errors are many at the clean level too, so the defect adds few.
        ([0, 0, 40], [50, 50, 52], "At the levels tried, noise hurts a most"),
        ([0, 0, 40], [0, 0, [20, 70] * 4], "Noise hurts a, but other defects may hurt as much."),
        # Too little is read at its clean level for its harm to be measured.
        ([0, 0, 40], [60, 80, 100], "Noise hurts a, but other defects may hurt as much."),
        ([0, 0, [0] * 7 + [60]], [0, 0, 0], "No defect is shown to hurt a"),
    ],
)
def test_a_defect_hurts_most_only_if_its_loss_is_clear_of_the_others(sens, thrs, opening):
    found = section(swept({"sens": sens, "thrs": thrs}, image=None))
    assert found.answer[0].text.startswith(opening) and found.gist == found.answer[0].text


def test_the_worst_of_many_harmless_levels_is_no_harm():
    levels = {"sens": np.linspace(0, 0.3, 21).tolist()}
    for seed in range(4):
        errors = np.random.default_rng(seed).binomial(100, 0.2, (21, 8))
        found = section(swept({"sens": errors}, levels, image=None))
        assert found.answer[0].text.startswith("No defect is shown")


def test_levels_and_breaking_points_are_pictured_and_lead_to_their_samples():
    found = section(swept({"thrs": [0, 1, 60]}))
    assert "Held fixed: blur 1.5 px, type size 10 pt and resolution 300 dpi." in found.chart.reading
    pictures = found.chart.pictures
    assert [each.caption for each in pictures] == ["50%", "70%", "90%"]
    assert pictures[1].examples.samples == [f"{page}@thrs=0.7" for page in range(8)]
    [[_, cell]] = table(found, "Breaking points").rows
    assert 70 <= cell.bounds[0] < cell.value < cell.bounds[1] <= 90
    [broken] = cell.pictures
    assert (broken.examples.engine, broken.examples.samples[0]) == ("a", "0@thrs=0.9")
    ink = [(each.pixels == 0).sum() for each in (*pictures[:2], broken, pictures[2])]
    assert ink == sorted(set(ink), reverse=True)


def test_a_code_name_stands_once_on_the_page(tmp_path):
    run = swept({"sens": [0, 0, 30], "thrs": [0, 1, 60]}, groups="thrs")
    write_page(tmp_path / "page.html", "", (each(run) for each in (section, groups.section)), ["a"])
    text = re.sub(r"<[^>]*>", " ", (tmp_path / "page.html").read_text("utf-8"))
    assert sorted(re.findall(r"\b(?:thrs|sens)\b|points a group", text)) == ["sens", "thrs"]


def test_a_map_pictures_both_axes_on_a_chart_of_all_engines():
    points = np.random.default_rng(0).uniform((0, 0.2), (3, 0.8), (40, 2)).tolist()
    pages = [
        replace(sample(n, series=MAP_SERIES, defects={"blur": blur, "thrs": thrs}), image=SET)
        for n, (blur, thrs) in enumerate(points)
    ]
    errors = {"a": [int(30 * (blur > 1)) for blur, _ in points], "b": [0] * 40}
    found = maps.section(run_of(pages, errors, map={"axes": {"blur": (0, 3), "thrs": (0.2, 0.8)}}))
    assert found.answer[0].text == "b copes with the widest range of blur and ink threshold."
    assert found.chart.title == "Which engine wins where"
    assert [each.caption for each in found.chart.pictures[::2]] == ["0 px", "1.5 px", "3 px"]
    assert [each.caption for each in found.chart.side_pictures] == ["20%", "50%", "80%"]
    assert len(table(found, "Breaking points").rows[0][1].pictures) == 1


def test_a_scan_shows_the_same_letters_and_not_its_specks_at_any_resolution(tmp_path):
    page, line = np.full((2000, 1500), 255, np.uint8), typeset("in a corner of the page").pixels
    page[50 : 50 + len(line), 50 : 50 + line.shape[1]] = line
    page[600:1400, 400:1100][np.arange(800) % 40 < 6] = np.where(np.arange(700) % 9 < 6, 0, 255)
    Image.fromarray(page).save(tmp_path / "scan.png")
    scan = replace(sample(0), image=ImageFile(str(tmp_path / "scan.png"), 300))
    run = run_of([scan], {"a": [0]})
    shown = [specimen(run, scan, {"resn": dpi}, "")[0].pixels for dpi in (300.0, 150.0)]
    fine, coarse = (np.ravel(Image.fromarray(each).resize((17, 10))) for each in shown)
    assert ((shown[0] > 0) & (shown[0] < 255)).any()  # The specks have no grey edges.
    assert 150 < fine.mean() < 245 and np.corrcoef(fine, coarse)[0, 1] > 0.8


@pytest.mark.parametrize(
    ("image", "name"),
    [(ImageFile("gone.png"), "sens"), (Typeset("gone.ttf"), "sens"), (SET, "gone_plug_in")],
)
def test_what_is_gone_costs_only_the_pictures(image, name):
    found = section(swept({name: [0, 1, 60]}, {name: LEVELS["sens"]}, image))
    [[_, cell]] = table(found, "Breaking points").rows
    assert cell.text.startswith("above") and not cell.pictures and not found.chart.pictures
