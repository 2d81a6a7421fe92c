import json
import os
import random
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

import evalkit
from evalkit.analyses.layout.section import section
from evalkit.analyses.layout.stats import Detection, Page, average_precision
from evalkit.errors import EvalkitError
from evalkit.formats.documents import original_of, parse_document
from evalkit.formats.layout import rectangle
from evalkit.measures.detection import DetectionMeasure
from evalkit.measures.layout import LayoutMeasure
from evalkit.records import Document, ImageFile, Outcome, Region, Sample, Shape, TableCell, Word
from evalkit.results.tallies import Scored
from evalkit.scoring.outlines import outline_of, shared_area
from evalkit.scoring.rules import make_rules

REAL = Path(os.environ.get("EVALKIT_TEST_DATA", "absent"), "real")
needs_data = pytest.mark.skipif(not REAL.is_dir(), reason="needs EVALKIT_TEST_DATA")
CURVED = "0,40,50,0,100,40,100,60,50,20,0,60"


def box(left, top, right, bottom, text="", **more):
    return Shape(rectangle(left, top, right, bottom), text, **more)


def page(*shapes, **more):
    words = [Word(t, (*s.polygon[0], *s.polygon[2])) for s in shapes for t in s.text.split()]
    return Document(" ".join(w.text for w in words), tuple(words), shapes=shapes, **more)


def counts(truth, output):
    found = DetectionMeasure().count(evalkit.score(truth, output))
    names = "boxes", "output_boxes", "boxes_found", "boxes_read"
    return found and tuple(found.get(name) for name in names)


def column(scale=1, shift=0, **more):
    places = [(100 * n * scale + shift, text) for n, text in enumerate(["a", "b", "c", "d"], 1)]
    return page(*(box(0, y, 90 * scale, y + 30 * scale, text) for y, text in places), **more)


def test_areas_equal_those_of_shapely():
    rng = random.Random(1)
    for _ in range(400):
        both = [
            tuple((rng.randrange(30), rng.randrange(30)) for _ in range(rng.randint(3, 6)))
            for _ in range(2)
        ]
        area = shared_area(*(outline_of(Shape(points)) for points in both))
        one, other = map(shapely.Polygon, both)
        assert area > -1e-9
        if one.is_valid and other.is_valid:
            assert area == pytest.approx(one.intersection(other).area, abs=1e-9)


@needs_data
def test_icdar_2015_counts_equal_the_reference():
    folder = REAL / "icdar15"
    pages = {}
    for name in ("gt_IC15.zip", "result.zip"):
        with zipfile.ZipFile(folder / name) as archive:
            pages |= {Path(n).stem: parse_document(archive.read(n), n) for n in archive.namelist()}
    for name, wanted in json.loads((folder / "expected.json").read_text())["per_image"].items():
        found = counts(pages[f"gt_{name}"], pages[f"res_{name}"])
        assert found[:3] == (wanted["gtCare"], wanted["detCare"], wanted["detMatched"]), name


def test_matching_is_maximal_where_the_first_choice_would_lose_one():
    truth = page(box(20, 0, 120, 10), box(50, 0, 150, 10))
    assert counts(truth, page(box(35, 0, 135, 10), box(0, 0, 100, 10))) == (2, 2, 2, None)


def test_half_is_no_match_and_dont_care_excuses():
    truth = page(box(0, 0, 100, 10, "a"), box(0, 50, 100, 90, ignored=True))
    assert counts(truth, page(box(0, 0, 50, 10, "a"), box(0, 50, 9, 60, "x"))) == (1, 1, 0, 0)


def test_words_and_lines_are_judged_at_the_level_of_the_truth():
    words = [box(0, 0, 40, 20, "salt"), box(50, 5, 60, 20, "on"), box(70, 0, 120, 20, "quay")]
    line = box(0, 0, 120, 20, "salt on quay")
    stray = [box(0, 90, 40, 110, "ink"), box(50, 90, 90, 110, "blot")]
    assert counts(page(line), page(*words[::-1], *stray)) == (1, 2, 1, 1)
    assert counts(page(line), page(words[0])) == (1, 1, 0, 0)
    assert counts(page(*words), page(line._replace(text="salt in quay"))) == (3, 3, 3, 2)
    assert counts(page(*words), page(box(0, 0, 500, 500, line.text))) == (3, 3, 0, 0)


def test_other_units_are_converted_or_not_judged():
    truth = column(page_size=(200, 600))
    assert counts(truth, column(2, page_size=(400, 1200))) == (4, 4, 4, 4)
    assert counts(truth, column(page_size=(200, 900))) is None
    assert counts(truth, column(2)) is None
    assert counts(column(), column(0.24)) is None
    assert counts(column(), column(page_size=(600, 600), in_pixels=False)) is None
    assert counts(column(), column(shift=40)) == (4, 4, 0, 0)


def test_a_transcription_is_judged_unless_only_its_regions_have_boxes():
    lines = page(box(0, 0, 99, 20, "salt on"), box(0, 30, 99, 50, "the quay"))
    assert counts(replace(lines, shapes=()), lines) == (2, 2, 2, 2)
    region = replace(page(box(0, 0, 99, 50, lines.text)), shapes=())
    assert counts(replace(region, text="salt on\nthe quay"), lines) is None
    assert counts(replace(page(box(0, 0, 99, 50, lines.text * 3)), shapes=()), lines) is None
    assert counts(replace(column(), shapes=()), column()) == (4, 4, 4, 4)


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({}, 1),
        ({"defects": {"blur": 2, "skew": 0}}, 1),
        ({"defects": {"skew": 2}}, None),
        ({"defects": {"resn": 300}}, None),
        ({"metadata": {"curl": 5}}, None),
        ({"image": ImageFile("page.png", zones=((0, 0, 9, 9),))}, None),
    ],
)
def test_the_image_gives_the_scale_unless_its_print_has_moved(tmp_path, change, found):
    Image.new("L", (100, 100)).save(tmp_path / "page.png")
    words = [{"value": "salt", "geometry": [[0.1, 0.1], [0.5, 0.1], [0.5, 0.3], [0.1, 0.2]]}]
    export = {"dimensions": [400, 400], "blocks": [{"lines": [{"words": words}]}]}
    file = original_of(json.dumps(export).encode(), "page.json")
    sample = Sample("a", "salt", ImageFile(str(tmp_path / "page.png")), "a", truth_file=file)
    outcome = Outcome("a", "e", "ok", Document("salt", (Word("salt", (10, 10, 50, 25)),)))
    pair = Scored(replace(sample, **change), outcome, make_rules("default"))
    assert (DetectionMeasure().count(pair) or {}).get("boxes_found") == found


def test_readers_give_polygons():
    curved = parse_document(f"{CURVED},bend\n0,90,80,90,80,120,0,120,1,250\n".encode(), "gt_1.txt")
    assert [(len(s.polygon), s.text) for s in curved.shapes] == [(6, "bend"), (4, "1,250")]
    corners = list(map(list, curved.shapes[0].polygon))
    for result in ([[corners, ["bend", 0.9]]], {"dt_polys": [corners], "dt_scores": [0.9]}):
        (shape,) = parse_document(json.dumps(result).encode(), "a.json").shapes
        assert (shape.polygon, shape.confidence) == (curved.shapes[0].polygon, 0.9)


def test_any_mutation_of_a_box_file_is_counted_or_refused():
    rng, clean = random.Random(2), f"{CURVED},a b\n0,9,80,9,80,30,0,30,###\n{CURVED},c\n"
    for _ in range(200):
        letters = list(clean)
        for _ in range(3):
            letters[rng.randrange(len(letters))] = rng.choice(["", ",", "0", "99", "-", " ", "\n"])
        with suppress(EvalkitError):
            both = [parse_document(text.encode(), "gt_1.txt") for text in (clean, "".join(letters))]
            for wanted, given, found, _ in filter(None, [counts(*both), counts(*both[::-1])]):
                assert found <= min(wanted, given)


def test_a_heap_of_boxes_is_refused():
    heap = page(*[box(0, 0, 9, 9)] * 3000)
    with pytest.raises(EvalkitError, match="500,000 pairs"):
        counts(heap, heap)


def test_regions_by_kind_with_splits_merges_and_order():
    kinds = ["title", "text_block", "table", "text_block", "text_block", "figure_caption"]
    truth = page(*(box(0, 100 * n, 90, 100 * n + 90, "t", kind=k) for n, k in enumerate(kinds)))
    output = Document(
        regions=(
            Region("t", (0, 500, 90, 590), "paragraph"),
            Region("t", (0, 0, 90, 90), "section_header"),
            *(Region("t", (0, y, 90, y + 40), "par") for y in (100, 150)),
            *(Region("t", (x, 200, x + 45, 290), "", TableCell(0, 0, x)) for x in (0, 45)),
            Region("t", (0, 300, 90, 490), "par"),
        )
    )
    pair = evalkit.score(truth, output)
    assert LayoutMeasure().count(pair) == {
        "regions": 6,
        "output_regions": 6,
        "regions_found": 3,
        "regions_of_right_kind": 2,
        "regions_split": 1,
        "output_regions_merging": 1,
        "region_steps": 2,
        "region_moves": 1,
    }
    found = {kind: own["regions_found"] for kind, own in LayoutMeasure().parts(pair).items()}
    assert found == {"heading": 1, "text": 0, "table": 1, "caption": 0}


def test_average_precision_of_a_miss_ranked_first():
    true, false = Detection([0, 0, 9, 9], "title", 0.5, False), [50, 50, 9, 9]
    given = [true._replace(kind="heading"), Detection(false, "heading", 0.9, False)]
    assert average_precision([Page([true], given)], np.arange(1)).mean.value == pytest.approx(0.5)


def test_the_interval_of_map_is_the_jackknife_of_whole_evaluations():
    draw = random.Random(0)

    def page(kinds):
        truth = [Detection([0, 60 * n, 90, 50], kind, None, False) for n, kind in enumerate(kinds)]
        moved = ([abs(draw.gauss(side, 4)) for side in each.box] for each in truth)
        both = zip(moved, kinds, strict=True)
        return Page(truth, [Detection(box, kind, draw.random(), False) for box, kind in both])

    pages = [page("aabbc"), *(page("aabb") for _ in range(9))]  # One page alone has the kind c.
    rests = (pages[:n] + pages[n + 1 :] for n in range(10))
    left_out = [average_precision(rest, np.zeros(9, int)).mean.value for rest in rests]
    margin = 2.262157 * np.std(left_out) * 3  # Student's t, and the root of 9
    value, low, high = average_precision(pages, np.arange(10)).mean
    assert [value - low, high - value] == pytest.approx([margin] * 2)


def test_map_has_no_interval_if_one_page_holds_all_the_truth():
    true = Detection([0, 0, 9, 9], "text", 0.5, False)
    pages = [Page([true], [true]), *[Page([], [true._replace(confidence=0.9)])] * 5]
    assert average_precision(pages, np.arange(6)).mean == (pytest.approx(1 / 6), None, None)


@needs_data
def test_map_equals_pycocotools():
    truth, output, expected = (
        json.loads((REAL / "omnidocbench/layout_coco" / f"{name}.json").read_text())
        for name in ("truth", "pred", "expected")
    )
    names = {each["id"]: each["name"] for each in truth["categories"]}

    def on(image, boxes):
        own = (each for each in boxes if each["image_id"] == image["id"])
        return [Detection(b["bbox"], names[b["category_id"]], b.get("score"), False) for b in own]

    pages = [Page(on(image, truth["annotations"]), on(image, output)) for image in truth["images"]]
    found = average_precision(pages, np.arange(len(pages)))
    wanted = expected["pycocotools 2.0.11"]["stats"][:3]
    assert [found.mean.value, found.at_50, found.at_75] == pytest.approx(wanted)
    assert found.mean.low < found.mean.value < found.mean.high


def test_a_report_has_map(tmp_path):
    places = [[0, 0, 90, 40], [0, 50, 90, 40]]
    marks = [{"id": n, "image_id": 1, "category_id": 1, "bbox": b} for n, b in enumerate(places)]
    images = [{"id": 1, "file_name": "a.png", "width": 100, "height": 100}]
    truth = {"images": images, "annotations": marks, "categories": [{"id": 1, "name": "title"}]}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    (tmp_path / "found.json").write_text(json.dumps([marks[0] | {"score": 0.9}]))
    results = evalkit.score_files(tmp_path / "truth.json", tmp_path / "found.json")
    # Precision is 1 at 51 of COCO's 101 levels of recall.
    assert results.layout_map()["map"].tolist() == pytest.approx([51 / 101])
    assert "50.50%" in repr(section(results._run))
