"""What the first screen says of the findings, and what their section adds."""

import pickle

from evalkit.findings.base import Finding
from evalkit.formats.documents import original_of
from evalkit.records import Sample
from evalkit.report import findings
from evalkit.results.run import Run
from evalkit.support.plain import plain
from tests.runs import run_of

LINES = ["Salt was weighed on the quay.", "The clerk wrote every sack into his book."]
TEXT = " ".join(LINES)


def run(**engines):
    return run_of([Sample(f"p{n}", TEXT, None, f"p{n}", "line") for n in range(4)], engines)


def test_one_short_sentence_for_several_engines_and_the_gravest_first():
    results = run(a=["", TEXT, TEXT, None], b=["", "", "", TEXT], c=[TEXT.upper()] * 4)
    shown = findings.section(results)
    assert shown.doubts == [
        "a and b gave empty output on 3 of 4 lines between them.",
        "a failed on 1 of 4 lines.",
        "c followed other writing conventions than the truth on all 4 lines.",
    ]
    empty, if_empty, _failed, _convention, if_convention = shown.blocks
    assert [(row[0].text, row[1].examples.samples) for row in empty.rows] == [
        ("b", ["p0", "p1", "p2"]),
        ("a", ["p0"]),
    ]
    assert "--unit" not in if_empty.text  # No engine read these images.
    assert "--fold case" in if_convention.text
    assert "--fold case" in results.findings[-1].text


def test_a_finding_is_still_four_fields(monkeypatch):
    results = run(a=[""] * 4)
    [found] = results.findings
    assert list(plain(pickle.loads(pickle.dumps(found)))) == ["kind", "engine", "samples", "text"]
    monkeypatch.setattr(Run, "findings", [Finding("all_capitals", "a", ["p0"], "Try this.")])
    shown = findings.section(results)
    assert shown.doubts == ["a drew the finding “All capitals” on 1 of 4 lines."]
    assert "Try this." in shown.blocks[0].rows[0]


def test_zones_are_advised_only_for_truth_that_has_regions():
    hocr = (
        "<div class='ocr_page' title='bbox 0 0 90 90'><div class='ocr_carea' title='bbox 0 0 90 9'>"
        f"<span class='ocr_line' title='bbox 0 0 90 9'>{LINES[0]}</span></div></div>"
    )
    for file in None, original_of(hocr.encode(), "p.hocr"):
        page = Sample("p", LINES[0], None, "p", truth_file=file)
        found = run_of(
            [page], {"a": [f"{TEXT} When the river froze, carts took it inland."]}
        ).findings
        [text] = [finding.text for finding in found if finding.kind == "partial_truth"]
        assert ("--zones" in text) == bool(file)
