import copy
import json
import random
from contextlib import suppress

import pandas as pd
import pytest
from PIL import Image

import evalkit
from evalkit.corpus.datasets import find_samples
from evalkit.corpus.outputs import pair_outputs
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original, read_document
from tests import helpers


def entity(number, text, label, box, linking=()):
    words = [{"text": text, "box": box}]
    return {
        "id": number,
        "text": text,
        "label": label,
        "box": box,
        "words": words,
        "linking": linking,
    }


def block(kind, order, **content):
    poly = [0, 0, 9, 0, 9, 9, 0, 9]
    return {"category_type": kind, "order": order, "anno_id": order, "poly": poly, **content}


FUNSD = {
    "form": [
        entity(0, "Ann", "answer", [60, 31, 90, 41], [[1, 0]]),
        entity(1, "Name:", "question", [10, 32, 50, 42], [[1, 0], [2, 1]]),
        entity(2, "FAX", "header", [10, 5, 50, 15], [[2, 1]]),
    ]
}
COCO = {
    "images": [
        {"id": 7, "file_name": "a.png", "doc_category": "law"},
        {"id": 8, "file_name": "b.png"},
    ],
    "categories": [{"id": 1, "name": "title"}, {"id": 2, "name": "table"}],
    "annotations": [
        {"image_id": 7, "category_id": 2, "bbox": [1, 2, 10, 20]},
        {"image_id": 8, "category_id": 1, "bbox": [0, 0, 5, 5], "iscrowd": 1},
    ],
}
COCO_TEXT = {
    "imgs": {"7": {"id": 7, "file_name": "a.png"}},
    "anns": {
        "1": {"image_id": 7, "bbox": [40, 0, 30, 10], "utf8_string": "tide"},
        "2": {"image_id": 7, "bbox": [0, 1, 30, 10], "utf8_string": "Low"},
        "3": {"image_id": 7, "bbox": [0, 20, 30, 10], "legibility": "illegible"},
    },
}
OMNIDOCBENCH = [
    {
        "page_info": {"image_path": "a.png", "page_attribute": {"language": "english"}},
        "layout_dets": [
            block("table", 2, html="<table><tr><td>High</td><td>4</td></tr></table>"),
            block("text_block", 3, text="turns"),
            block("text_block", 1, text="The tide"),
            block("page_number", None, text="12"),
        ],
        "extra": {
            "relation": [{"source_anno_id": 1, "target_anno_id": 3, "relation_type": "truncated"}]
        },
    }
]
FIELDS = {"date": "03/04/2019", "total": "12.60"}


def saved(path, value, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value), encoding)
    return path


@pytest.fixture
def images(tmp_path):
    (tmp_path / "images").mkdir()
    for name in "ab":
        Image.new("L", (99, 99), ord(name)).save(tmp_path / "images" / f"{name}.png")
    return tmp_path / "images"


def test_funsd(tmp_path):
    form = read_document(saved(tmp_path / "a.json", FUNSD))
    assert form.text == "FAX\nName: Ann\n"
    assert form.key_fields == (("Name", "Ann"),)
    assert [s.kind or s.text for s in form.shapes][2:4] == ["Ann", "header"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_coco_and_its_results(tmp_path, encoding):
    results = [{"image_id": 7, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}]
    truth = saved(tmp_path / "truth.json", COCO, encoding)
    stored = pair_outputs(truth, [saved(tmp_path / "found.json", results)])
    first, second = (parse_original(sample.truth_file) for sample in stored.samples)
    assert first.shapes[0][:3] == (((1, 2), (11, 2), (11, 22), (1, 22)), "", "table")
    assert second.shapes[0].ignored
    assert first.doubts[0].kind == "not_a_transcription"
    assert stored.samples[0].metadata == {"doc_category": "law"}
    (shape,), nothing = (outcome.recognition.shapes for outcome in stored.outcomes)
    assert (shape.kind, shape.confidence, nothing) == ("title", 0.5, ())
    assert [outcome.status for outcome in stored.outcomes] == ["ok", "ok"]
    with pytest.raises(EvalkitError, match="give it as the output"):
        pair_outputs(tmp_path / "found.json", [truth])


def test_coco_text(tmp_path, images):
    (sample,) = find_samples(images, truth=saved(tmp_path / "truth.json", COCO_TEXT)).samples
    assert sample.truth == "Low tide\n"
    assert [s.ignored for s in parse_original(sample.truth_file).shapes] == [False, False, True]


def test_omnidocbench(tmp_path, images):
    (sample,) = find_samples(saved(tmp_path / "truth.json", OMNIDOCBENCH)).samples
    assert sample.truth.split() == ["The", "tide", "turns", "High", "4"]
    assert sample.metadata == {"language": "english"}
    assert [*parse_original(sample.truth_file).tables[0].values()] == ["High", "4"]


def test_json_truth_needs_the_flag(tmp_path, images):
    truth, output = saved(tmp_path / "key/a.json", FIELDS), saved(tmp_path / "a.txt", "12.60")
    assert "--key-fields" in helpers.evalkit("score", truth, output, status=2).stderr
    with pytest.raises(EvalkitError, match="--key-fields"):
        find_samples(images, truth=truth.parent)


def test_f1_judges_where_all_answers_are_fields(tmp_path):
    truth = saved(tmp_path / "truth.json", FIELDS)
    swapped = 'Sure:\n```json\n{"total": "03/04/2019", "date": 12.6}\n```'
    reply = {"choices": [{"message": {"content": json.dumps(FIELDS)}}]}
    outputs = [saved(tmp_path / "a.md", swapped), saved(tmp_path / "b.json", reply)]

    def judged():
        done = helpers.evalkit("score", truth, *outputs, "--key-fields", "--json")
        summary = json.loads(done.stdout)
        return summary["rate"], {e["name"]: e[summary["rate"]] for e in summary["engines"]}

    assert judged() == ("key_field_f1", {"a.md": 0, "b.json": 1})
    saved(outputs[0], {"text": "Total 12.60"})
    assert judged() == ("key_fields_found", {"a.md": 0.5, "b.json": 1})


def test_key_fields_in_a_table():
    table = pd.DataFrame({"text": [FIELDS], "model": ['{"total": 12.6}']})
    results = evalkit.score_files(table, "model", key_fields=True)
    assert results.summary()["key_field_f1"].item() == pytest.approx(2 / 3)


@pytest.mark.parametrize("source", [FUNSD, COCO, COCO_TEXT, OMNIDOCBENCH, FIELDS])
def test_broken_annotations_are_read_or_refused(tmp_path, source):
    draw, output = random.Random(0), saved(tmp_path / "out/a.txt", "tide")
    for _ in range(120):
        value = holder = copy.deepcopy(source)
        while True:
            key = draw.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)) or draw.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = draw.choice([None, "", "x", -1, 1e999, 10**400, [], {}, [[]], "\ud800"])
        with suppress(EvalkitError):
            truth = saved(tmp_path / "a.json", value)
            pair_outputs(truth, [output.parent], key_fields=source is FIELDS)


def test_a_program_that_answers_in_json(tmp_path, images):
    saved(tmp_path / "key/a.json", FIELDS)
    script = saved(tmp_path / "read.sh", """echo '{"total": 12.6}'""")
    flags = ("--truth", "key", "--key-fields", "--engine", f"cmd:sh {script} {{image}}")
    helpers.evalkit("run", images, *flags, "--out", "out", cwd=tmp_path)
    summary = json.loads((tmp_path / "out/summary.json").read_text("utf-8"))
    assert summary["engines"][0][summary["rate"]] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("kind", "text", "rate"),
    [("title", "", "region"), ("text", "", "detection"), ("text", "Low", "detection")],
)
def test_detections_on_an_image_without_annotations_are_false(tmp_path, kind, text, rate):
    mark = {"image_id": 7, "category_id": 1, "bbox": [0, 0, 9, 9], "text": text}
    truth = COCO | {"categories": [{"id": 1, "name": kind}], "annotations": [mark]}
    found = [mark | {"score": 0.5}, mark | {"image_id": 8, "score": 0.9}]
    results = evalkit.score_files(
        saved(tmp_path / "truth.json", truth), saved(tmp_path / "found.json", found)
    )
    values = results.structure().query("part == ''").set_index("rate")["value"]
    assert (values[f"{rate}_precision"], values[f"{rate}_recall"]) == (0.5, 1)
    assert results.layout_map()["map"].tolist() == pytest.approx([0.5] * (rate == "region"))


def test_runs_of_fields_are_compared_without_text_figures(tmp_path):
    truth = saved(tmp_path / "truth.json", FIELDS)
    for name, text in (("before", "Total 12.60"), ("after", "")):
        output = saved(tmp_path / "a.txt", text)
        evalkit.score_files(truth, output, key_fields=True, out=tmp_path / name)
    results = evalkit.compare(tmp_path / "before", tmp_path / "after", out=tmp_path / "both")
    assert results.changes()["rate"].tolist() == ["key_fields_found"]
    assert results.changed_samples().empty
    summary = json.loads((tmp_path / "both/summary.json").read_text("utf-8"))
    assert sorted(engine["empty"] for engine in summary["engines"]) == [0, 1]
    assert "for each key" in (tmp_path / "both/index.html").read_text("utf-8")
