"""A place's mark must lie on its print. Each word here is a block of a grey of its own."""

import base64
import io
import json
import random
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from evalkit.analyses.review import crops, page
from evalkit.analyses.review.spots import Spot
from evalkit.corpus.render import render
from evalkit.formats.answers import joined
from evalkit.formats.documents import original_of
from evalkit.records import Document, EngineInfo, ImageFile, Outcome, Region, Sample, Typeset, Word
from evalkit.results.run import Run
from evalkit.scoring.rules import FOLDS, make_rules
from evalkit.store import Store
from tests.helpers import needs

TEXTS = ["alpha bravo charlie delta echo foxtrot", "golf hotel india juliet kilo lima"]
GREYS = {word: 10 + 18 * n for n, word in enumerate(" ".join(TEXTS).split())}
SIZE = (900, 400)


def boxed(text, scale=1):
    """Three words to a line."""
    corners = ((100 + 250 * (n % 3), 100 + 120 * (n // 3)) for n in range(6))
    boxes = (tuple(round(scale * e) for e in (x, y, x + 150, y + 30)) for x, y in corners)
    return Document(text, tuple(map(Word, text.split(), boxes)))


def printed(text):
    image = Image.new("L", SIZE, 255)
    for word in boxed(text).words:
        image.paste(GREYS[word.text], word.box)
    return image


@pytest.fixture
def sample(tmp_path):
    printed(TEXTS[0]).save(tmp_path / "scan.png")
    return Sample("s", None, ImageFile(str(tmp_path / "scan.png")), "s")


def spot(text, reading, **words):
    before, after = text.split(reading)
    return Spot(reading, "s", before, after, ("?", reading), words)


def shown(tmp_path, sample, documents, *spots, rules=None):
    store = Store.in_memory()
    store.put_engines([EngineInfo(name, name) for name in documents])
    store.put_samples([sample])
    store.put_outcomes(Outcome("s", name, "ok", read) for name, read in documents.items())
    page.write_review_page(tmp_path / "review.html", Run(store, rules=rules), "r", spots)
    html = (tmp_path / "review.html").read_text("utf-8")
    return json.loads(re.search(r'application/json">(.*?)</script>', html)[1])


def marked(data, place=0):
    for crop in data["places"][place]["crops"]:
        encoded = data["pictures"][crop["picture"]].split(",")[1]
        image = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("L")
        for mark in crop["marks"]:
            yield image.crop(tuple(np.round(np.multiply(mark, image.size * 2))))


def words_marked(data, place=0):
    greys = [np.median(image) for image in marked(data, place)]
    return [word for grey in greys for word, own in GREYS.items() if abs(own - grey) < 6]


def test_a_word_is_marked_and_a_line_break_gets_two_crops(tmp_path, sample):
    spots = spot(TEXTS[0], "echo", a=range(4, 5)), spot(TEXTS[0], "charlie delta", a=range(2, 4))
    data = shown(tmp_path, sample, {"a": boxed(TEXTS[0])}, *spots)
    assert [words_marked(data, n) for n in (0, 1)] == [["echo"], ["charlie", "delta"]]
    assert [[c["exact"] for c in p["crops"]] for p in data["places"]] == [[True], [True, True]]


def test_a_word_that_the_rules_join_is_marked_on_both_lines(tmp_path, sample):
    read = replace(boxed("alpha bravo char- lie echo fox"), text="alpha bravo char-\nlie echo fox")
    place = spot("alpha bravo charlie echo fox", "charlie")
    data = shown(tmp_path, sample, {"a": read}, place, rules=make_rules(fold=["hyphenation"]))
    assert words_marked(data) == ["charlie", "delta"]


def test_the_boxes_of_an_engine_with_other_mistakes_serve(tmp_path, sample):
    documents = {"a": Document(TEXTS[0]), "b": boxed("a1pha bravo charlie de1ta ccho foxtrot")}
    data = shown(tmp_path, sample, documents, spot(TEXTS[0], "echo"))
    assert words_marked(data) == ["echo"]
    assert not data["places"][0]["crops"][0]["exact"]


def test_repeated_text_is_told_apart_by_its_words_or_not_marked(tmp_path, sample):
    place = Spot("x", "s", "no ", " no", ("no", "on"), {"a": range(4, 5)})
    data = shown(tmp_path, sample, {"a": boxed("no " * 6)}, place, replace(place, id="y", words={}))
    assert [words_marked(data, n) for n in (0, 1)] == [["echo"], []]


def test_what_the_boxed_engine_missed_lies_between_its_neighbours(tmp_path, sample):
    words = boxed(TEXTS[0]).words
    read = Document(TEXTS[0].replace("bravo ", ""), words[:1] + words[2:])
    place = Spot("x", "s", "alpha ", " charlie", ("", "bravo"), {"a": range(1, 1)})
    (image,) = marked(shown(tmp_path, sample, {"a": read}, place))
    assert image.size == (650, 30)


def test_a_region_stands_in_for_words(tmp_path, sample):
    read = Document(TEXTS[0], regions=tuple(Region(w.text, w.box) for w in boxed(TEXTS[0]).words))
    assert words_marked(shown(tmp_path, sample, {"a": read}, spot(TEXTS[0], "echo"))) == ["echo"]


@pytest.mark.parametrize("upside_down", [False, True])
def test_lines_that_run_upward_are_placed_by_their_ink(tmp_path, sample, upside_down):
    if upside_down:
        printed(TEXTS[0]).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(sample.image.path)
    words = boxed(TEXTS[0]).words
    turned = (Word(t, (b[0], SIZE[1] - b[3], b[2], SIZE[1] - b[1])) for t, b, *_ in words)
    read = Document(TEXTS[0], tuple(turned))
    assert words_marked(shown(tmp_path, sample, {"a": read}, spot(TEXTS[0], "echo"))) == ["echo"]


def test_the_box_of_a_line_is_not_passed_off_as_a_word_s(tmp_path, sample):
    read = Document(TEXTS[0], tuple(Word(t, (100, 100, 750, 130)) for t in TEXTS[0].split()))
    data = shown(tmp_path, sample, {"a": read}, spot(TEXTS[0], "bravo"))
    assert "dashed frame" in data["places"][0]["where"]


def test_the_truth_can_give_the_box(tmp_path, sample):
    strings = "".join(
        f'<String CONTENT="{text}" HPOS="{box[0]}" VPOS="{box[1]}" WIDTH="150" HEIGHT="30"/><SP/>'
        for text, box, *_ in boxed(TEXTS[0]).words
    )
    block = f"<TextBlock><TextLine>{strings}</TextLine></TextBlock>"
    alto = f"<alto><Layout><Page><PrintSpace>{block}</PrintSpace></Page></Layout></alto>"
    sample = replace(sample, truth=TEXTS[0], truth_file=original_of(alto.encode(), "s.xml"))
    data = shown(tmp_path, sample, {"a": Document(TEXTS[0])}, spot(TEXTS[0], "echo"))
    assert words_marked(data) == ["echo"]


@pytest.mark.parametrize(("size", "words"), [((450, 200), ["echo"]), ((450, 450), [])])
def test_boxes_of_another_size_of_page_are_scaled_or_not_used(tmp_path, sample, size, words):
    read = replace(boxed(TEXTS[0], 0.5), page_size=size)
    assert words_marked(shown(tmp_path, sample, {"a": read}, spot(TEXTS[0], "echo"))) == words


@pytest.mark.parametrize("name", ["two.tif", "two.pdf"])
def test_each_page_of_a_file_is_its_own_and_is_rendered_once(tmp_path, monkeypatch, name):
    first, second = map(printed, TEXTS)
    first.save(tmp_path / name, save_all=True, append_images=[second], dpi=(300, 300))
    sample = Sample("s", None, ImageFile(str(tmp_path / name)), "s")
    parts, asked = list(render(sample)), []

    class Counted(list):
        def __getitem__(self, number):
            asked.append(number)
            return parts[number]

    monkeypatch.setattr(crops, "render", lambda _: Counted(parts))
    scale = parts[0].pixels.shape[1] / SIZE[0]
    read, words = joined([(boxed(t, scale), (0, 0)) for t in TEXTS]), ["kilo", "echo", "hotel"]
    data = shown(tmp_path, sample, {"a": read}, *(spot(" ".join(TEXTS), w) for w in words))
    assert [words_marked(data, n) for n in range(3)] == [[word] for word in words]
    assert asked == [0, 1]


def test_a_zone_is_cut_where_it_lies(tmp_path, sample):
    zones = ((50, 50, 850, 170), (60, 180, 850, 300))
    sample = replace(sample, image=replace(sample.image, zones=zones))
    data = shown(tmp_path, sample, {"a": boxed(TEXTS[0])}, spot(TEXTS[0], "echo"))
    assert words_marked(data) == ["echo"]


def test_without_boxes_the_page_is_shown_and_embedded_once(tmp_path, sample):
    spots = spot(TEXTS[0], "echo"), spot(TEXTS[0], "bravo")
    data = shown(tmp_path, sample, {"a": Document(TEXTS[0])}, *spots)
    assert len(data["pictures"]) == 1
    assert [c["size"] for p in data["places"] for c in p["crops"]] == [list(SIZE)] * 2
    echo, bravo = (place["crops"][0]["depth"] * SIZE[1] for place in data["places"])
    assert 100 <= bravo <= 130
    assert 220 <= echo <= 250


def test_an_image_that_is_gone_is_said_to_be(tmp_path, sample):
    (tmp_path / "scan.png").unlink()
    data = shown(tmp_path, sample, {"a": boxed(TEXTS[0])}, spot(TEXTS[0], "echo"))
    assert "no picture" in data["places"][0]["where"]


def test_pictures_shrink_to_their_allowance(tmp_path, sample, monkeypatch):
    Image.effect_noise(SIZE, 20).save(tmp_path / "scan.png")
    given = tmp_path, sample, {"a": Document(TEXTS[0])}, spot(TEXTS[0], "echo")
    allowance = len(shown(*given)["pictures"][0]) * 3 // 4
    monkeypatch.setattr(page, "PICTURE_BYTES", allowance)
    assert len(shown(*given)["pictures"][0]) <= allowance


@needs("tesseract")
def test_a_typeset_and_degraded_word_reads_the_same_in_its_mark(tmp_path):
    import pytesseract

    defects = {"skew": 2.0, "resn": 200.0}
    sample = Sample("s", TEXTS[0], Typeset("DejaVu Serif"), "s", "line", defects=defects)
    found = pytesseract.image_to_data(render(sample)[0].pixels, output_type="dict")
    rows = zip(*(found[key] for key in ("text", "left", "top", "width", "height")), strict=True)
    words = tuple(Word(text, (x, y, x + w, y + h)) for text, x, y, w, h in rows if text.strip())
    read = Document(" ".join(word.text for word in words), words)
    (image,) = marked(shown(tmp_path, sample, {"a": read}, spot(TEXTS[0], "charlie")))
    padded = np.pad(image, 10, constant_values=255)
    assert pytesseract.image_to_string(padded, config="--psm 7").strip() == "charlie"


def test_odd_texts_and_boxes_give_a_page(tmp_path, sample):
    chance = random.Random(0)

    def text(most):
        return "".join(chance.choices("ab -\n.é\u200f", k=chance.randrange(most)))

    def box():
        return chance.choice([None, *[tuple(chance.choices(range(-50, 950), k=4))] * 3])

    for _ in range(25):
        whole, first = text(30), chance.randrange(9)
        regions = tuple(Region(line, box(), page=n) for n, line in enumerate(whole.split("\n"), 1))
        read = Document(whole, tuple(Word(word, box()) for word in whole.split()), regions=regions)
        known = [{}, {}, {"a": range(first, first + chance.randrange(3))}]
        spots = [Spot(text(9), "s", text(5), text(5), (text(4), text(4)), w) for w in known]
        rules = make_rules(fold=chance.sample(list(FOLDS), 2))
        assert len(shown(tmp_path, sample, {"a": read}, *spots, rules=rules)["places"]) == 3
