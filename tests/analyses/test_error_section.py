"""What the report says of the errors, and the examples that it shows."""

import numpy as np
import pytest
from PIL import Image

from evalkit import score_files
from evalkit.analyses.errors.section import section
from evalkit.analyses.structure.section import sections
from evalkit.report import crops

PROSE = "the ferry leaves the harbour at dawn and returns before the evening tide has turned"


def run_of(folder, truth, pages=1, suffix="txt", images=None, **outputs):
    for name, text in {"truth": truth, **outputs}.items():
        (folder / name).mkdir()
        for page in range(pages):
            own = "txt" if name == "truth" and suffix == "hocr" else suffix
            (folder / name / f"{page}.{own}").write_text(text, "utf-8")
            if images is not None:
                Image.fromarray(images).save(folder / "truth" / f"{page}.png")
    given = {} if images is None else {"images": folder / "truth"}
    return score_files(folder / "truth", *(folder / name for name in outputs), **given)._run


def test_a_confusion_is_named_counted_and_without_an_image_shown_in_its_text(tmp_path):
    run = run_of(tmp_path, "modern barn, a b and ۱ x", a="modem bam, ab and ١ x")
    rows = section(run).blocks[0].rows
    assert [[(c.text, c.aside) for c in row[:2]] + [row[2].value] for row in rows] == [
        [("rn", ""), ("m", ""), 2],
        [("space", ""), ("nothing", ""), 1],
        [("۱", "Persian digit one"), ("١", "Arabic digit one"), 1],
    ]
    assert rows[0][3].value == pytest.approx(4 / 6)
    assert rows[0][4].text == "“\u2068modern ba\u2069” read as “\u2068modem ba\u2069”"
    assert rows[1][2].examples.confusion == (" ", "")


@pytest.mark.parametrize(
    ("output", "action", "gist"),
    [
        (
            PROSE[:30],
            "Find out why a leaves text out.",
            "100% of the errors by a are text left out.",
        ),
        (
            PROSE.replace("rb", "r-\nb"),
            "Decide whether line-end hyphens",
            "100% of the errors by a",
        ),
        (PROSE.replace("h", "b"), "Start with the confusion", "are misread characters"),
    ],
)
def test_the_section_opens_with_what_to_do_about_the_best_engine(tmp_path, output, action, gist):
    found = section(run_of(tmp_path, PROSE, worse="", a=output))
    assert found.answer[0].text.startswith(action)
    assert gist in found.gist


def test_a_crop_shows_that_very_word_uncovered_and_few_pages_are_decoded(tmp_path, monkeypatch):
    page = np.full((300, 600), 255, np.uint8)
    page[100:120, 50:110], page[100:120, 300:360] = 0, 128
    words = "".join(
        f"<span class='ocrx_word' title='bbox {left} 100 {left + 60} 120'>{word}</span> "
        for left, word in [(50, "cne"), (300, "twe")]
    )
    read = f"<html><div class='ocr_page' title='bbox 0 0 600 300'><p class='ocr_line'>{words}</p>"
    run = run_of(tmp_path, "one two", 12, "hocr", page, a=f"{read}</div></html>")
    decoded, render = [], crops.render
    monkeypatch.setattr(crops, "render", lambda sample: decoded.append(sample) or render(sample))
    rows = section(run).blocks[0].rows
    assert len(decoded) == 3
    for row, grey in zip(rows, (0, 128), strict=True):
        assert len({picture.examples.samples[0] for picture in row[4].pictures}) == 3
        assert row[4].pictures[0].examples.confusion == (row[0].value, row[1].value)
        pixels = row[4].pictures[0].pixels
        scan, mark = pixels[:56], pixels[-1]
        assert (scan == scan[..., :1]).all()
        assert scan.min() == scan[28, scan.shape[1] // 2, 0] == grey
        assert scan[[0, -1]].min() == scan[:, [0, -1]].min() == 255
        assert np.mean((mark[:, 2] == 0) == (scan[28, :, 0] < 200)) > 0.97


def test_a_run_with_tables_says_which_engine_to_choose_for_them(tmp_path, monkeypatch):
    table = "| Port | Fee |\n|---|---|\n| North | {} |\n"
    right = table.format(4500)
    run = run_of(tmp_path, right, 12, "md", wrong=table.format(45), right=right)
    [found] = sections(run)
    assert (found.title, found.question) == ("Tables", "engines")
    assert found.answer[0].text == "For tables, choose right."
    assert found.gist == "Tables: right is best, with 100% table similarity (TEDS)."
    monkeypatch.setattr("evalkit.analyses.structure.text.withheld", lambda _: "No verdict.")
    action, figures = sections(run)[0].answer
    assert action.text.startswith("Settle the warnings")
    assert figures.text.endswith(", and leads as the figures stand.")


@pytest.mark.parametrize(
    ("text", "said"),
    [("lock", ""), ("l", "small L"), ("ll", "2 × small L"), ("ol-d", "with hyphen")],
)
def test_plain_letters_are_not_named_within_a_word(tmp_path, text, said):
    rows = section(run_of(tmp_path, f"yy {text} yy", a=f"yy {'x' * len(text)} yy")).blocks[0].rows
    assert (rows[0][0].text, rows[0][0].aside) == (text, said)
