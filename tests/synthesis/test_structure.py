"""Typeset tables and forms: their pixels, their truth, and the analyses of their rates."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import evalkit
from evalkit.corpus.render import render
from evalkit.corpus.synthetic import synthetic_samples, vary
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_document, parse_original
from evalkit.records import TableCell
from evalkit.store.packing import pack_sample, unpack_sample
from tests.helpers import needs

SPANS = """<table><tr><th rowspan=2>Part<th colspan=2>Cost</tr><tr><th>Net<th>Tax</tr>
<tr><td>*Bolt* &lt;b&gt;<td>$5 or $6</tr></table>"""


def summary_of(results):
    return json.loads((results.folder / "summary.json").read_text("utf-8"))


def own(folder, content, name="own.html", **settings):
    (folder / name).write_bytes(content.encode())
    return synthetic_samples(text=folder / name, **settings)


@pytest.fixture
def columns(tmp_path):
    """The engine that the docs give."""
    page = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text("utf-8")
    (tmp_path / "columns.py").write_text(re.search(r'"columns.py"\n(.*?)```', page, re.S)[1])
    return f"columns={tmp_path / 'columns.py'}:Columns:format=markdown"


def test_a_ruled_table_shows_the_cells_of_its_truth():
    for sample in synthetic_samples(text="tables", count=40)[::4]:
        [table] = parse_original(sample.truth_file).tables
        ink = render(sample)[0].pixels < 200
        marks, _ = ndimage.label(ink)
        rules = marks == np.bincount(marks[ink]).argmax()
        rooms, count = ndimage.label(~rules)
        # Both are in reading order, and the first room is the margin.
        inked = [ink[rooms == room].any() for room in range(2, count + 1)]
        assert inked == [bool(text) for text in table.values()]


def test_tables_are_seeded_and_varied():
    samples = synthetic_samples(text="tables", count=24, fonts=["STIX", "DejaVu Sans"])
    assert samples[:5] == synthetic_samples(text="tables", count=5, fonts=["STIX", "DejaVu Sans"])
    others = synthetic_samples(text="tables", count=24, seed=1)
    assert len({sample.truth for sample in samples + others}) == 48
    assert len({(s.metadata["font"], s.metadata["ruling"]) for s in samples}) == 8
    cells = [cell for s in samples for cell in parse_original(s.truth_file).regions]
    assert {min(c.cell.rows, 2) for c in cells} == {c.cell.columns for c in cells} == {1, 2}
    assert not all(cell.text for cell in cells)
    assert unpack_sample(pack_sample(samples[0])) == samples[0]


@pytest.mark.parametrize("defects", [{"size": "normal(10,1)/symbol"}, {"fax": 1}, {"skew": 1}])
def test_rules_are_drawn_under_any_defect(defects):
    [sample] = vary(synthetic_samples(text="tables", count=1), fixed={"resn": 150, **defects})
    marks, _ = ndimage.label(render(sample)[0].pixels < 200, np.ones((3, 3)))
    assert max(x.stop - x.start for _, x in ndimage.find_objects(marks)) > 0.7 * marks.shape[1]


def test_a_users_table_keeps_its_spans_and_what_looks_like_markup(tmp_path):
    samples = own(tmp_path, SPANS, count=3)
    assert [s.metadata["ruling"] for s in samples] == ["grid", "rows", "grid"]
    assert (len({s.id for s in samples}), len({s.source for s in samples})) == (3, 1)
    [given] = parse_document(SPANS.encode(), "a.md").tables
    assert given[TableCell(0, 0, 0, rows=2)] == "Part"
    assert parse_original(samples[0].truth_file).tables == [given | {TableCell(0, 2, 2): ""}]


def test_only_the_tables_of_a_markdown_file_are_set(tmp_path):
    page = "\ufeff# Stock\r\n\r\n| a | b |\r\n|---|---|\r\n| **1** | 2 \\* 3 |\r\n"
    assert own(tmp_path, page, "a.MD", count=1)[0].truth.split() == ["a", "b", "1", "2", "*", "3"]
    assert own(tmp_path, "No table", "b.md", count=1)[0].unit == "line"


def test_what_cannot_be_set_is_refused(tmp_path):
    with pytest.raises(EvalkitError, match=r"own.html, table 1: .* limit of 2,000"):
        own(tmp_path, "<table>" + f"<tr>{'<td>a' * 50}" * 41 + "</table>")
    with pytest.raises(EvalkitError, match="lacks '表'"):
        own(tmp_path, "<table><tr><td>表</td></tr></table>")
    with pytest.raises(EvalkitError, match="set whole"):
        synthetic_samples(text="forms", unit="word")


@needs("tesseract")
def test_written_tables_score_as_their_recipes_do(tmp_path, columns):
    study = {"datasets": [{"text": "tables", "count": 3, "set": {"resn": 200}}]}
    manifest = evalkit.synth(text="tables", count=3, set={"resn": 200}, out=tmp_path / "set")
    direct, written = (
        summary_of(evalkit.run(source, columns, out=tmp_path / out, workers=1))["engines"][0]
        for source, out in ((study, "direct"), (manifest, "written"))
    )
    assert direct["teds"] > 0.6
    for rate in ("teds", "teds_structure", "cer"):
        assert direct[rate] == written[rate]


@needs("tesseract")
def test_skew_breaks_the_rows_in_a_sweep_a_gate_and_a_map(tmp_path, columns):
    dataset = {"text": "tables", "count": 4, "set": {"resn": 150}, "sweep": {"skew": [0, 8]}}
    study = {
        "rate": "teds_structure",
        "datasets": [dataset],
        "requirements": [{"kind": "accuracy", "at_least": "95%", "each": "skew"}],
        "map": {"axes": {"skew": [0, 8]}, "set": {"resn": 120}, "budget": 16, "target": 0.5},
    }
    summary = summary_of(evalkit.run(study, columns, out=tmp_path / "out", workers=1))
    upright, skewed = summary["degradation"]
    assert skewed["low"] < skewed["accuracy"] < 0.5 < upright["accuracy"] < upright["high"]
    assert "fail" in set(evalkit.check(tmp_path / "out").requirements["verdict"])
    assert summary["maps"]


def test_the_truth_has_no_span_that_the_image_cannot_show(tmp_path):
    spanned = "<tr><td rowspan=2>a<td rowspan=2 colspan=3>b<tr><tr><td>c<td colspan=3>d"
    [sample] = own(tmp_path, f"<table>{spanned}</table>", count=1)
    [table] = parse_original(sample.truth_file).tables
    assert table == {TableCell(0, *divmod(n, 2)): text for n, text in enumerate("abcd")}
