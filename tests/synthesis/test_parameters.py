import re
import statistics
from pathlib import Path

import pytest

from evalkit.errors import EvalkitError
from evalkit.synthesis.chain import page_steps
from evalkit.synthesis.gallery import series
from evalkit.synthesis.parameters import BUILT_IN, Levels, draw, draw_defects, parse_settings

DOCS = Path(__file__).parents[2] / "docs"


def test_settings_are_split_outside_brackets_and_spelt_one_way():
    assert parse_settings(["blur = 1, 2.50", "thrs=Normal(.4, 0.1)/symbol,uniform(0,1)/page"]) == {
        "blur": [1, 2.5],
        "thrs": ["normal(0.4,0.1)/symbol", "uniform(0,1)"],
    }


def test_one_setting_may_name_several_parameters():
    assert parse_settings(["blur=1,2,thrs=normal(.4,.1), sens=0"]) == {
        "blur": [1, 2],
        "thrs": ["normal(0.4,0.1)"],
        "sens": [0],
    }


def test_a_fax_mode_may_be_given_by_its_name_or_its_lines_an_inch():
    assert parse_settings(["fax=98,196,Standard,fine,0"]) == {"fax": [2, 1, 2, 1, 0]}
    assert draw_defects({"fax": 98.0}, 0) == {"fax": 2}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("blur", "NAME=VALUE"),
        ("blur=", "neither a number"),
        ("blur=nan", "neither a number"),
        ("blur=-1", "0 to 10"),
        ("blur=uniform(1,20)", "0 to 10"),
        ("blur=uniform(2,1)", "lower bound first"),
        ("blur=normal(1)", "MEAN,SD"),
        ("blur=normal(1,-1)", "negative"),
        ("blur=norml(1,1)", "did you mean 'normal'"),
        ("blur=normal(1,1)/word", "/page or /symbol"),
        ("jpeg=normal(50,1)/symbol", "only Baird's"),
        ("fax=100", "2 is standard"),
        ("blur=1 blur=2", "twice"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(EvalkitError, match=message):
        parse_settings(settings.split())


def test_draws_follow_their_distribution_within_the_range():
    pages = [draw_defects({"skew": "normal(1,2)"}, seed)["skew"] for seed in range(4000)]
    assert statistics.mean(pages) == pytest.approx(1, abs=0.1)
    assert statistics.stdev(pages) == pytest.approx(2, abs=0.1)
    assert statistics.mean(draw("blur", "uniform(1,2)", 0, 4000)) == pytest.approx(1.5, abs=0.02)
    assert min(draw("blur", "normal(0.1,1)", 0, 100)) == 0
    assert set(draw("copies", "uniform(1,3)", 0, 100)) == {1, 2, 3}


def test_a_draw_owes_nothing_to_the_other_parameters():
    alone = draw_defects({"sens": "uniform(0,1)"}, 7)
    both = draw_defects({"thrs": "uniform(0,1)", "sens": "uniform(0,1)"}, 7)
    assert both["sens"] == alone["sens"] != both["thrs"]


def test_parameters_are_declared_in_the_order_of_the_chain():
    steps = list(page_steps(Levels(dict.fromkeys(BUILT_IN, -1))))
    declared = list(dict.fromkeys(each.defect for each in BUILT_IN.values()))
    assert declared == [*steps, "baird", "kanungo", "jpeg"]


def test_the_docs_list_every_parameter_as_declared_and_show_every_defect():
    page = (DOCS / "defects.md").read_text(encoding="utf-8")
    table = page.partition("## Parameters")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `.*", table, re.MULTILINE) == [
        f"| `{p.name}` | {p.unit} | {p.low:g} to {p.high:g} | {p.neutral:g} | {p.meaning} |"
        for p in BUILT_IN.values()
    ]
    pictures = set(re.findall(r"images/defect-(\w+)\.png", page))
    assert pictures == series().keys() & BUILT_IN.keys()
    assert all((DOCS / "images" / f"defect-{name}.png").is_file() for name in pictures)
    assert {BUILT_IN[name].defect for name in pictures} == {p.defect for p in BUILT_IN.values()}
