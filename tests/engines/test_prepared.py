import json
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import evalkit
from evalkit.analyses.tuning.settings import Settings
from evalkit.engines.identity import identify
from evalkit.engines.lists import expand_engines
from evalkit.engines.spec import parse_engines
from evalkit.errors import EvalkitError
from evalkit.formats.documents import original_of, parse_original
from evalkit.formats.way_back import moved_back
from evalkit.records import (
    FROM_BOTTOM,
    Document,
    ImageFile,
    Raster,
    Region,
    Sample,
    Shape,
    TableCell,
    WayBack,
    Word,
)
from evalkit.store.packing import pack_answer, unpack_answer
from tests.helpers import needs
from tests.running.fixtures import failures, numbered, read

BLANK = Raster(np.full((40, 60), 255, np.uint8), 100)
HALVED = WayBack((0.5, 0, -5, 0, 0.5, -5), (220, 120), (100, 50))
"""Undoes scale:2+pad:10."""


def identity(spec):
    return identify(parse_engines([spec])[0])


@needs("tesseract")
@pytest.mark.parametrize(
    "spec", ["tesseract:prepare={}", "cmd:prepare={},tesseract {{image}} - hocr"]
)
def test_boxes_come_back_to_the_ink(spec, tmp_path):
    """Each word is drawn in a shade of its own, which shows where it lies on the turned page."""
    words = [
        "harbour",
        "master",
        "vessel",
        "storm",
        "before",
        "winter",
        "candle",
        "market",
        "table",
    ]
    canvas = np.full((330, 900), 255, np.uint8)
    for shade, word in enumerate(words):
        rows, columns = np.nonzero(evalkit.typeset(word, unit="word").pixels < 128)
        top, left = 100 + 80 * (shade // 3) - rows.max(), 60 + 260 * (shade % 3) - columns.min()
        canvas[rows + top, columns + left] = shade
    turned = Image.fromarray(canvas).rotate(4, expand=True, fillcolor=255)
    turned.save(path := tmp_path / "page.png", dpi=(300, 300))
    sample = Sample("1", "", ImageFile(str(path)), "1")
    given = read(spec.format("scale:1.5+pad:70+deskew"), [sample])[1].recognition
    assert [word.text for word in given.words] == words
    for shade, word in enumerate(given.words):
        y, x = np.nonzero(np.array(turned) == shade)
        errors = np.subtract(word.box, (x.min(), y.min(), x.max() + 1, y.max() + 1))
        # The upright box around a turned one is taller by up to its width times the sine.
        assert (abs(errors) <= (4, 12, 4, 12)).all(), word


def test_every_kind_of_box_moves():
    box, back = (30, 50, 70, 90), (10, 20, 30, 40)
    cell = Region("a", box, cell=TableCell(0, 0, 0))
    given = Document("a", (Word("a", box),), regions=(cell,), shapes=(Shape(((31, 50), (0, 0))),))
    moved = moved_back(given, HALVED)
    assert moved.words[0].box == moved.regions[0].box == back
    assert moved.shapes[0].polygon == ((10.5, 20), (0, 0))
    on_a_grid = Document("a", (Word("a", (300, 500, 700, 900)),), page_size=(2200, 1200))
    upward = Document("a", (Word("a", (30, 30, 70, 70)),), doubts=(FROM_BOTTOM,))
    assert [moved_back(each, HALVED).words[0].box for each in (on_a_grid, upward)] == [back] * 2
    assert moved_back(on_a_grid, HALVED).page_size == (100, 50)


def test_the_way_back_is_stored_with_an_original():
    original = original_of(b"30,50,70,50,70,90,30,90,a\n", "answer.txt")._replace(way_back=HALVED)
    packed, words = pack_answer(Document(originals=(original,)))
    [stored] = unpack_answer(packed, words).originals
    assert stored == original
    assert parse_original(stored).shapes[0].polygon == ((10, 20), (30, 20), (30, 40), (10, 40))
    older = json.dumps({"originals": [json.loads(packed)["originals"][0][:-1]]})
    assert unpack_answer(older, words).originals == (original._replace(way_back=None),)


def test_an_engine_gets_what_prepare_gives():
    seen, chain = [], "flatten+scale:1.5+sharpen"
    raster = Raster(np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8), 200)

    def engine(image, dpi):
        seen.extend([np.array(image), dpi])
        return ""

    evalkit.load_engine({"name": engine, "prepare": chain}).read(raster, "line")
    assert np.array_equal(seen[0], evalkit.prepare(raster, chain)) and seen[1] == 300


@pytest.mark.parametrize(("size", "box"), [((120, 80), (5, 5, 10, 10)), ((50, 40), None)])
def test_boxes_follow_a_function_that_resizes_but_not_one_that_crops(size, box):
    spec = {"name": lambda _: [Word("a", (10, 10, 20, 20))], "prepare": lambda i: i.resize(size)}
    assert evalkit.load_engine(spec).read(BLANK, "page").words[0].box == box


def test_batches_are_prepared_and_the_time_counts(tmp_path):
    def engine(images):
        return [[Word(str(len(images)), (0, 0, *image.size))] for image in images]

    def slow(image):
        time.sleep(0.02)
        return image.resize((image.width * 2, image.height * 2))

    samples = numbered(tmp_path, 2)
    size = Image.open(samples[0].image.path).size
    outcome = read({"name": engine, "batch": 2, "prepare": slow}, samples)[1]
    assert outcome.recognition.words[0][:2] == ("2", (0, 0, *size)) and outcome.seconds >= 0.02


def test_a_failing_function_costs_its_image(tmp_path):
    samples = numbered(tmp_path, 3)
    second = Image.open(samples[1].image.path).tobytes()
    spec = {"name": lambda _: "a", "prepare": lambda i: None if i.tobytes() == second else i}
    outcomes = read(spec, samples)
    assert failures(outcomes) == {2: "error"} and "not NoneType" in outcomes[2].message


@needs("tesseract")
def test_the_chain_is_part_of_the_identity(tmp_path):
    def key(chain):
        return identity(f"tesseract:prepare={chain}").key

    assert identity("tesseract:prepare=none") == identity("tesseract")
    assert key("Scale:2.0+threshold") == key("scale+threshold:otsu")
    assert len(set(map(key, ["none", "pad", "pad:9", "pad+invert", "invert+pad"]))) == 5
    keys, file = set(), Path(tmp_path, "mine.py")
    for angle in (0, 180):
        file.write_text(f"ANGLE = {angle}\ndef clean(image): return image.rotate(ANGLE)")
        keys.add(key(f"{file}:clean"))
    assert len(keys) == 2
    shown = identity(f"tesseract:prepare=pad+{file}:clean").info.options
    assert shown == {"prepare": "pad:20+mine.py:clean"}


def test_embedded_takes_no_chain():
    with pytest.raises(EvalkitError, match="reads no image"):
        identity("embedded:prepare=flatten")


def test_a_chain_changes_neither_the_offers_nor_the_digest_of_hidden_values():
    def engine(image, model=""):
        return ""

    engine.offers = {"model": ["a", "b"]}
    plain = {"name": engine, "model": "a private name"}
    chained, shown = plain | {"prepare": "invert"}, identity(plain).info.options
    assert shown["model"] == "[hidden]"
    assert identity(chained).info.options == shown | {"prepare": "invert"}
    assert evalkit.load_engine(chained).offers("line") == engine.offers


def own_function(image, prepare=None):
    return f"{prepare} {image.width}"


class OwnClass:
    def __init__(self, prepare=None):
        self.prepare = prepare

    def read(self, image):
        return own_function(image, self.prepare)


@pytest.mark.parametrize("engine", [own_function, OwnClass, f"{__name__}:own_function"])
def test_an_engine_keeps_its_own_argument_named_prepare(engine):
    values = [True, "scale", "none", "gentle", ["a", "b"]]
    specs = expand_engines({"name": engine, "prepare": value} for value in values)
    texts = [evalkit.load_engine(spec).read(BLANK, "page").text for spec in specs]
    assert texts == [f"{value} 60" for value in values]
    assert specs[1].label == f"{specs[0].label}-2"
    assert len({identify(spec).key for spec in specs}) == len(values)
    assert identify(specs[1]).info.options["prepare"] == "[hidden]"
    [default] = parse_engines([engine])
    assert list(Settings(default, {"beam": [1, 5]}, {}, "").space.axes) == ["beam"]


def test_a_resolution_may_come_from_numpy():
    assert evalkit.prepare(BLANK, "scale", dpi=np.int64(300)).info["dpi"] == (600, 600)
