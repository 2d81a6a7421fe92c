"""The truth as it was written, cut at the differences that were counted, and their boxes."""

import random

import numpy as np
import pytest
from Levenshtein import distance
from PIL import Image

import evalkit
from evalkit import score_files
from evalkit.formats.images import read_headers
from evalkit.records import Document, ImageFile, Outcome, Sample, Word
from evalkit.results.differences import _runs, counted, marked, more
from evalkit.results.places import difference_boxes, part_of_line
from evalkit.results.tallies import Scored
from evalkit.results.totals import totals
from evalkit.scoring.rules import make_rules
from tests.formats.pdfs import Sheet, text, write_pdf

FOLDED = ["", "case", "punctuation", "spaces", "hyphenation,typography", "diacritics,case"]
PIECES = [*"abcAB.,-~^éßİﬁ’…كَ۱", "e\u0301", "q\u0303", "\u200f", "\xad", "👍🏽", "ae"]
PIECES += [" ", " ", "  ", "\n", "\n\n", "-\n", "\r\n", "\t", "\xa0"]


def scored(truth, output, image=None, **rules):
    document = Document(output) if isinstance(output, str) else output
    sample = Sample("a", truth, image, "a")
    return Scored(sample, Outcome("a", "e", "ok", document), make_rules(**rules))


def runs(truth, output, **rules):
    return _runs(scored(truth, output, **rules), {})


@pytest.mark.parametrize("name", ["default", "isri"])
@pytest.mark.parametrize("fold", FOLDED)
def test_runs_join_to_the_truth_and_their_edits_add_up_to_the_errors(name, fold):
    draw = random.Random(name + fold)
    for trial in range(250):
        pieces = draw.choices(PIECES, k=draw.randrange(25))
        misread = [p if draw.random() < 0.8 else draw.choice(["", *PIECES]) for p in pieces]
        image = ImageFile("a.png") if trial % 2 else None
        own = {"ae": "æ"} if trial % 5 == 0 else None
        truth = "".join(pieces)
        read = scored(truth, "".join(misread), image, name=name, fold=fold, equivalences=own)
        found = _runs(read, {})
        assert "".join(run if isinstance(run, str) else run[0] for run in found) == truth
        pairs = [counted(run) for run in found if not isinstance(run, str)]
        assert pairs == [run for run in read.differences() if run[0] != run[1]]
        edits = sum(distance(*map(read.rules.characters, pair)) for pair in pairs)
        assert edits == read.character_errors
        assert difference_boxes(read, read, None) == [None] * len(pairs)


def test_the_text_is_shown_as_written_and_counted_as_folded():
    assert runs("“THE End,”\n\n  of it", "the Bnd of it", fold="case,punctuation") == [
        "“THE ",
        ("E", "B", {"counted": ("e", "b")}),
        "nd,”\n\n  of it",
    ]
    assert runs("exam-\nple one", "examqle one", fold="hyphenation") == [
        "exam-\n",
        ("p", "q"),
        "le one",
    ]
    assert runs("cafe\u0301 x", "cafo x", fold="diacritics")[1][:2] == ("e\u0301", "o")
    assert runs("one\ntwo", "onetwo") == ["one", ("\n", "", {"counted": (" ", "")}), "two"]
    assert runs("a~c  d\ne", "a^bc d\nf", name="isri") == ["a~c  d\n", ("e", "f")]


def boxes(truth, words, size=None, **fields):
    output = Document(" ".join(w for w, _ in words), tuple(Word(*w) for w in words), **fields)
    read = scored(truth, output)
    return difference_boxes(read, read, size)


WORDS = [("one", (0, 0, 30, 10)), ("tw0", (40, 0, 70, 10)), ("six", (0, 20, 30, 30))]


def test_a_difference_has_the_box_of_the_words_that_hold_it():
    assert boxes("one two six", WORDS) == [(40, 0, 70, 10)]
    assert boxes("one tw0s six", WORDS) == [(40, 0, 70, 10)]
    assert boxes("one atw0 six", WORDS) == [(40, 0, 70, 10)]
    assert boxes("onetw0 six", WORDS) == [(0, 0, 70, 10)]
    assert boxes("one tw0six", WORDS) == [(40, 0, 70, 10)], "not all between two lines"
    assert boxes("one tw0 six and more", WORDS) == [(0, 20, 30, 30)]


def test_boxes_are_scaled_to_the_image_or_else_withheld():
    assert boxes("one two six", WORDS, (200, 100), page_size=(100, 50)) == [(80, 0, 140, 20)]
    assert boxes("one two six", WORDS, (200, 200), page_size=(100, 50)) == [None]
    assert boxes("one two six", WORDS, in_pixels=False) == [None]


def test_the_box_of_a_line_is_narrowed_from_the_side_where_its_script_starts():
    line = (0, 0, 300, 30)
    [(left, _, right, _)] = boxes("aaaa bbbb cccc dddd", [(w * 4, line) for w in "abcx"])
    assert 200 < left < 240 < right == 300
    [(left, _, right, _)] = boxes("אאאא בבבב גגגג דדדד", [(w * 4, line) for w in "אבגה"])
    assert 0 == left < 60 < right < 100
    [(left, _, right, _)] = boxes("天地玄黄宇宙洪荒日月", [("天地玄黄宇由洪荒日月", line)])
    assert 120 < left <= 150 < 180 <= right < 210


@pytest.mark.parametrize("line", ["אאאא abcd בבבב גגגג", "a b", "aaaa bbbb\ncccc dddd"])
def test_a_line_of_two_directions_or_with_gaps_keeps_its_box(line):
    assert part_of_line((0, 0, 300, 30), line, 0, 1) == (0, 0, 300, 30)


def hocr(words):
    spans = (
        f"<span class='ocrx_word' title='bbox {50 * n} 0 {50 * n + 40} 20'>{word}</span> "
        for n, word in words
    )
    return (
        "<html><body><div class='ocr_page' title='bbox 0 0 200 20'>"
        f"<span class='ocr_line'>{''.join(spans)}</span></div></body></html>"
    )


def test_an_omitted_word_has_the_box_that_the_truth_gives_it(tmp_path):

    words = list(enumerate(["one", "two", "xyz", "four"]))
    for folder, given in ("truth", words), ("read", [words[0], words[1], (3, "fuur")]):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.hocr").write_text(hocr(given))
    Image.new("L", (400, 40), 255).save(tmp_path / "truth" / "a.png")
    run = score_files(tmp_path / "truth", tmp_path / "read", images=tmp_path / "truth")._run
    found = [each for each in marked(run, "read", *run.samples, True) if not isinstance(each, str)]
    assert [more["box"] for *_, more in found] == [[200, 0, 280, 40], [300, 0, 380, 40]]
    assert all(
        len(each) == 2 for each in marked(run, "read", *run.samples) if isinstance(each, list)
    )


def scored_beside(folder, size, **settings):
    words = list(enumerate(["one", "two", "xyz", "four"]))
    for name, given in ("truth", words), ("read", [*words[:3], (3, "fuur")]):
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "a.hocr").write_text(hocr(given))
    if size:
        Image.new("L", size, 255).save(folder / "a.png")
        settings["images"] = folder / "a.png"
    return score_files(folder / "truth", folder / "read", **settings)._run


@pytest.mark.parametrize("zones", [False, True])
@pytest.mark.parametrize(("size", "box"), [((400, 40), [300, 0, 380, 40]), ((400, 99), None)])
def test_a_picture_of_another_size_changes_no_figure_and_one_of_another_shape_has_no_box(
    tmp_path, zones, size, box
):
    bare, pictured = (scored_beside(tmp_path, each, zones=zones) for each in (None, size))
    assert totals(pictured)["read"].counts == totals(bare)["read"].counts
    [found] = [e for e in marked(pictured, "read", *pictured.samples, True) if isinstance(e, list)]
    assert more(found).get("box") == box
    assert zones or pictured.scored("read", *pictured.samples).outcome.recognition.originals


def test_the_box_of_a_text_layer_is_on_the_picture_whatever_its_size(tmp_path):
    layer = write_pdf(tmp_path / "a.pdf", Sheet(text("salt was weighed", y=100)))
    (tmp_path / "a.txt").write_text("salt wax weighed")
    width, height = read_headers(layer)[0].size
    Image.new("L", (width // 2, height // 2), 255).save(tmp_path / "a.png")
    found = []
    for images in layer, tmp_path / "a.png":
        run = score_files(tmp_path / "a.txt", layer, images=images)._run
        found.append(marked(run, *run.labels, *run.samples, True)[1][2]["box"])
    assert found[0] == pytest.approx([2 * edge for edge in found[1]], abs=2)


@pytest.mark.parametrize("dpi", [None, 150])
def test_a_box_on_a_pdf_is_in_the_pixels_that_were_read(tmp_path, dpi):
    def engine(image):
        words = (Word("was", (10, 20, 90, 40)),)
        return Document("was", words, page_size=np.shape(image)[1::-1])

    write_pdf(tmp_path / "a.pdf", Sheet(text("was", y=100)))
    (tmp_path / "a.gt.txt").write_text("wax")
    run = evalkit.run(tmp_path, engines=[engine], dpi=dpi, out=tmp_path / "out")._run
    assert marked(run, *run.labels, *run.samples, True)[1][2]["box"] == [10, 20, 90, 40]
