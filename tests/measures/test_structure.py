"""Tables, formulae, styles and search, against values worked out by hand."""

import json
import math
import random

import pytest

import evalkit as api
from evalkit.measures.search import SearchMeasure
from evalkit.measures.styles import StyleMeasure
from evalkit.records import TypeStyle
from tests.helpers import data, evalkit
from tests.scoring.texts import PROSE


def html(*rows, cell="td"):
    cells = ("".join(f"<{cell}>{text}</{cell}>" for text in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


ROWS = ["Port", "Fee"], ["North", "4500"]
TABLE, OTHER = html(*ROWS), html(["x", "y", "z"])


@pytest.mark.parametrize(
    ("output", "whole", "structure"),
    [
        (html(*ROWS, cell="th"), 1, 1),
        ("| Port | Fee |\n|---|---|\n| North | 4500 |", 1, 1),
        (TABLE.replace("<table>", "<table><tbody>").replace("Fee", " <b>Fee</b> "), 1, 1),
        (TABLE.replace("4500", "4501"), 1 - 0.25 / 6, 1),
        (html(["1<br><br><br>", "2"], ["3", "x"]), 2 / 6, 1),
        (html(ROWS[0]), 0.5, 0.5),
        (TABLE.replace("<td>Fee", '<td colspan="2">Fee'), 5 / 6, 5 / 6),
        (f"{OTHER}\n\n{TABLE}", 0.5, 0.5),
        ("Port Fee North 4500", 0, 0),
        ("", 0, 0),
    ],
)
def test_teds(output, whole, structure):
    assert api.teds(TABLE, output) == pytest.approx(whole)
    assert api.teds(TABLE, output, structure_only=True) == pytest.approx(structure)


def test_tables_pair_by_content_in_any_order():
    rng = random.Random(0)
    tables = [html(*([rng.random() for _ in range(2)] for _ in range(2))) for _ in range(7)]
    assert api.teds("\n\n".join(tables), "\n\n".join(rng.sample(tables, 6))) == pytest.approx(6 / 7)


def test_on_plain_tables_both_rules_agree():
    rng = random.Random(1)
    for _ in range(40):
        pair = [
            html(*(rng.choices(["a", "ab", "abc", "x"], k=rng.randint(1, 4)) for _ in range(rows)))
            for rows in (rng.randint(1, 5), rng.randint(1, 5))
        ]
        theirs = api.teds(*(f"<html><body>{t}</body></html>" for t in pair), rules="pubtabnet")
        assert api.teds(*pair) == pytest.approx(max(theirs, 0))


def test_real_tables_equal_themselves():
    for pair in map(json.loads, data("real/tables/teds.jsonl").read_text("utf-8").splitlines()):
        assert api.teds(pair["truth"], pair["truth"]) == 1
        assert 0.4 < api.teds(pair["truth"], pair["pred"]) <= 1


def test_a_table_past_the_limit_is_refused_but_a_runaway_answer_is_scored(tmp_path):
    endless = html(*[ROWS[1]] * 2500)
    with pytest.raises(api.EvalkitError, match="over the limit of 6,000"):
        api.teds(TABLE, endless)
    for name, text in {"truth.md": TABLE, "read.md": endless}.items():
        (tmp_path / name).write_text(text)
    assert api.score_files(tmp_path / "truth.md", tmp_path / "read.md").summary()["teds"][0] < 0.01


def test_structure_is_reported_and_tested_only_where_the_truth_has_it(tmp_path):
    wrong = html(["Port", "Fee"], ["4500", "North"])
    answers = {"truth": TABLE, "right": TABLE, "moved": wrong, "flat": "Port Fee North 4500"}
    for name, text in answers.items():
        (tmp_path / name).mkdir()
        for number in range(14):
            (tmp_path / name / f"{number}.md").write_text(text if number > 1 else "No table")
    done = evalkit("score", *answers, "--out", "out", cwd=tmp_path)
    assert "right has 100.00% table similarity" in done.stdout
    assert "on 12 pages (95% interval " in done.stdout
    assert "and its lead is real. flat gives none." in done.stdout
    table = api.load(tmp_path / "out").structure().query("rate == 'teds'").set_index("engine")
    assert table["value"].to_dict() == pytest.approx({"right": 1, "moved": 4 / 6, "flat": 0})
    assert table["leads"].tolist() == [True, False, False]
    plain = api.score_files(tmp_path / "truth/0.md", tmp_path / "flat/0.md")
    assert not {"teds", "formula_accuracy", "bold_f1"} & {*plain.summary(), *plain.export()}


def test_formulae_match_in_any_order_and_near_misses_earn_something(tmp_path):
    texts = {"truth.md": r"$$a+b=c$$ and $x^2$, $y_1$", "read.md": r"$x^{2}$ then $$a + b = d$$"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    found = api.score_files(*(tmp_path / name for name in texts)).summary().iloc[0]
    assert found["formula_accuracy"] == pytest.approx(1 / 3)
    assert found["formula_similarity"] == pytest.approx((1 + 4 / 5) / 3)


def styled(**styles):
    words = tuple(map(api.Word, styles))
    return api.Document(" ".join(styles), words, styles=tuple(styles.values()))


def test_styles_follow_their_words():
    bold, plain = TypeStyle(True, False, 12, "serif"), TypeStyle(False, False, 10, "serif")
    truth = styled(Low=bold, tide=bold, at=plain, noon=plain)
    output = styled(Lov=bold, tide=TypeStyle(False, True, 10, "sans"), at=plain._replace(size=30))
    counts = StyleMeasure().count(api.score(truth, output))
    assert [counts[f"{k}_words"] for k in ("bold", "output_bold", "output_italic")] == [2, 1, 1]
    assert (counts["bold_matched"], counts["face_credit"], counts["faced_words"]) == (1, 2.5, 4)
    assert counts["size_credit"] == pytest.approx(2 - math.log2(1.2))
    assert StyleMeasure().count(api.score("Low tide", output)) is None


def test_a_search_finds_a_page_by_any_occurrence():
    read = PROSE.replace("the", "tbe", 1).replace("harbour", "HARBOUR").replace("ledger", "lodger")
    counts = SearchMeasure().count(api.score(PROSE, read))
    assert counts["search_words"] - counts["search_hits"] == 1
    assert counts["output_search_words"] - counts["search_hits"] == 2


def test_a_table_invented_on_another_page_counts_as_extra(tmp_path):
    pages = {"t/a.md": TABLE, "o/a.md": TABLE, "t/b.md": "x y z", "o/b.md": OTHER}
    for name, text in pages.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    results = api.score_files(tmp_path / "t", tmp_path / "o")
    assert results.summary()["teds"][0] == results.structure()["value"][0] == 0.5
    assert "teds" not in api.score_files(tmp_path / "t/b.md", tmp_path / "o/b.md").summary()


def test_boxes_counted_from_the_foot_of_the_page_are_not_judged(tmp_path):
    line = "<div class='ocr_page'><span class='ocr_line' title='bbox 10 {} 90 {}'>low</span></div>"
    (truth := tmp_path / "truth.hocr").write_text(line.format(10, 30))
    meta = '<meta name="ocr-system" content="ocropus-0.4" />'
    (output := tmp_path / "read.hocr").write_text(meta + line.format(170, 190))
    assert api.score_files(truth, truth).summary()["detection_f1"][0] == 1
    assert "detection_f1" not in api.score_files(truth, output).summary()
    with pytest.raises(api.EvalkitError, match="foot of the page"):
        api.score_files(truth, output, zones=True)
