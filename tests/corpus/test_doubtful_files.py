"""Files that only their neighbours explain: empty ones, and those with tags or codes."""

import json

import pytest

import evalkit
from evalkit.corpus.datasets import find_samples
from evalkit.corpus.outputs import pair_outputs
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original
from tests.corpus.test_labels import scored, write

BOX = "0,0,90,0,90,30,0,30"
CODED = "INV_001 Salt\nINV_002 Tar\nINV_003 Pitch"


@pytest.mark.parametrize(("kind", "rate"), [("text", "detection_f1"), ("table", "region_f1")])
def test_an_empty_list_of_coco_results_found_nothing(tmp_path, kind, rate):
    mark = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 50, 20]}
    truth = {
        "images": [{"id": 1, "file_name": "a.png"}],
        "categories": [{"id": 1, "name": kind}],
        "annotations": [mark],
    }
    files = {"t.json": json.dumps(truth), "all.json": json.dumps([mark | {"score": 0.9}])}
    files["none.json"] = "\ufeff[ ]\r\n"
    results = evalkit.score_files(*(write(tmp_path, files) / name for name in files))
    assert results.summary().set_index("engine")[rate].to_dict() == {"all.json": 1, "none.json": 0}


@pytest.mark.parametrize("format", [None, "icdar"])
def test_detections_on_an_empty_icdar_truth_are_false(tmp_path, format):
    files = dict.fromkeys(["t/gt_1.txt", "o/res_1.txt", "o/res_2.txt"], f"{BOX},Salt")
    write(tmp_path, files | {"t/gt_2.txt": "\ufeff\r\n", "i/1.png": "", "i/2.png": ""})
    summary = evalkit.score_files(tmp_path / "t", tmp_path / "o", truth_format=format).summary()
    assert summary["detection_precision"][0] == 0.5
    assert summary["end_to_end_f1"][0] == pytest.approx(2 / 3)
    blank = find_samples(tmp_path / "i", truth=tmp_path / "t", truth_format=format).samples[1]
    assert parse_original(blank.truth_file).outlined == "words"


@pytest.mark.parametrize(("other", "rate"), [("Salt", "detection_f1"), (BOX, "end_to_end_f1")])
def test_an_empty_truth_gives_no_rate_that_the_others_cannot(tmp_path, other, rate):
    files = dict.fromkeys(["o/res_1.txt", "o/res_2.txt"], f"{BOX},Salt")
    write(tmp_path, files | {"t/gt_1.txt": other, "t/gt_2.txt": ""})
    summary = evalkit.score_files(tmp_path / "t", tmp_path / "o").summary()
    assert rate not in summary.dropna(axis=1)


def page(text="", image="a.png"):
    coords = '<Coords points="0,0 90,0 90,30 0,30"/>'
    line = f"<TextLine>{coords}<TextEquiv><Unicode>{text}</Unicode></TextEquiv></TextLine>"
    region = f"<TextRegion>{coords}{line}</TextRegion>" if text else ""
    size = 'imageWidth="200" imageHeight="100"'
    return f'<PcGts><Page imageFilename="{image}" {size}>{region}</Page></PcGts>'


def alto(text=""):
    word = f'<String CONTENT="{text}" HPOS="0" VPOS="0" WIDTH="90" HEIGHT="30"/>'
    block = f"<TextBlock><TextLine>{word}</TextLine></TextBlock>" if text else ""
    return f'<alto><Layout><Page WIDTH="200" HEIGHT="100">{block}</Page></Layout></alto>'


@pytest.mark.parametrize("xml", [page, alto])
def test_detections_on_a_blank_page_or_alto_truth_are_false(tmp_path, xml):
    files = dict.fromkeys(["t/1.xml", "o/1.xml", "o/2.xml"], xml("Salt"))
    write(tmp_path, files | {"t/2.xml": xml()})
    summary = evalkit.score_files(tmp_path / "t", tmp_path / "o").summary()
    assert summary["detection_precision"][0] == 0.5
    assert summary["end_to_end_f1"][0] == pytest.approx(2 / 3)


def test_a_blank_page_among_truths_without_lines_gives_no_detection_rate(tmp_path):
    files = dict.fromkeys(["o/1.xml", "o/2.xml"], page("Salt"))
    write(tmp_path, files | {"t/1.txt": "Salt", "t/2.xml": page()})
    summary = evalkit.score_files(tmp_path / "t", tmp_path / "o").summary()
    assert "detection_f1" not in summary.dropna(axis=1)


def test_an_apostrophe_does_not_end_the_name_of_a_declared_image(tmp_path):
    files = {"t/a.xml": page("Salt", "l'an.png"), "t/b.xml": page("Tar", "b.png")}
    write(tmp_path, files | {"o/x.xml": page("Pitch", "l'eau.png"), "o/b.xml": page("Tar")})
    outcomes = pair_outputs(tmp_path / "t", [tmp_path / "o"]).outcomes
    assert [outcome.status for outcome in outcomes] == ["missing", "ok"]


def test_names_that_only_look_tagged_are_distinct_pages(tmp_path):
    for side in "to":
        write(tmp_path / side, {"res_1.txt": "salt", "ocr_1.txt": "tar"})
    assert scored(tmp_path / "t", tmp_path / "o") == [("tar", "tar"), ("salt", "salt")]
    with pytest.raises(EvalkitError, match="the same page"):
        scored(write(tmp_path / "t", {"1.txt": "salt"}), tmp_path / "o")


def test_a_misread_code_shows_that_lines_are_prose(tmp_path):
    misread = CODED.replace("002", "0O2")
    write(tmp_path, {"t.txt": CODED, "o.txt": misread})
    assert scored(tmp_path / "t.txt", tmp_path / "o.txt") == [(CODED, misread)]


def test_codes_that_could_be_ids_or_print_are_not_guessed_at(tmp_path):
    sides = [write(tmp_path, {name: CODED}) / name for name in ("t.txt", "o.txt")]
    with pytest.raises(EvalkitError, match=r"INV_001.*--truth-format text.*--truth-format kaldi"):
        scored(*sides)
    assert scored(*sides, truth_format="text") == [(CODED, CODED)]
    assert scored(*sides, truth_format="kaldi")[1] == ("Tar", "Tar")


@pytest.mark.parametrize(
    ("truth", "output"),
    [(CODED, "\n".join(CODED.split("\n")[::-1])), (CODED.replace("INV", "line"),) * 2],
)
def test_ids_in_another_order_or_named_for_samples_are_a_list(tmp_path, truth, output):
    write(tmp_path, {"t.txt": truth, "o.txt": output})
    assert scored(tmp_path / "t.txt", tmp_path / "o.txt")[0] == ("Salt", "Salt")
