"""Pages typeset in known fonts must fall into those fonts."""

import csv
import json
from functools import cache
from pathlib import Path

import cv2
import matplotlib as mpl
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import evalkit
from benchmarks.styles_quality import adjusted_rand, measure
from evalkit.cli.inspect import command
from evalkit.quality import styles
from evalkit.quality.ink import separate
from evalkit.quality.typeface import typeface
from evalkit.synthesis.texts import read_paragraphs
from evalkit.synthesis.typeset import typeset

FONTS = ("DejaVuSerif", "DejaVuSans", "DejaVuSerif-Italic")
PRINTINGS = ({}, {"resn": 200}, {"blur": 0.8, "sens": 0.02, "skew": 1.5})


def text(font, number):
    return " ".join(read_paragraphs("prose"))[600 * (3 * font + number) :][:600]


@cache
def page(font, number):
    file = Path(mpl.get_data_path(), "fonts/ttf", f"{FONTS[font]}.ttf")
    return typeset(
        text(font, number), font=str(file), unit="page", defects=PRINTINGS[number]
    ).pixels


@cache
def face(font, number):
    return typeface(separate(page(font, number)))


def pictures():
    noise = np.random.default_rng(0).normal(size=(900, 900))
    rows, columns = np.indices(noise.shape)
    shade = cv2.GaussianBlur(noise, (0, 0), 40)
    halftone = np.sin(rows / 2.5) * np.sin(columns / 2.5) < 0.3 + 0.2 * shade / shade.std()
    blobs = cv2.GaussianBlur(noise, (0, 0), 4) < 0.08
    masks = (noise < 99, noise > 99, noise < 1, blobs, halftone, np.ones((1, 1)))
    return [255 * mask.astype(np.uint8) for mask in masks]


def grouped(faces):
    return [sorted(style.pages) for style in styles.find_styles(faces)]


@pytest.fixture
def scans(tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for font, number in np.ndindex(2, 3):
        Image.fromarray(page(font, number)).save(folder / f"{font}{number}.png")
    Image.fromarray(pictures()[0]).save(folder / "blank.png")
    return folder


@pytest.mark.parametrize("batch", [400, 4, 1])
def test_fonts_are_styles_whatever_the_text_and_resolution(monkeypatch, batch):
    monkeypatch.setattr(styles, "_BATCH", batch)
    monkeypatch.setattr(styles, "_BLOCK", 2)
    assert grouped([face(*each) for each in np.ndindex(3, 3)]) == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]


def test_one_font_is_one_style_and_one_page_of_another_stands_out():
    book = [face(0, number % 3) for number in range(30)]
    assert grouped(book) == [list(range(30))]
    assert grouped([face(1, 0), *book]) == [list(range(1, 31)), [0]]


def test_blank_pages_and_pictures_have_no_style():
    others = [typeface(separate(pixels)) for pixels in pictures()]
    assert grouped(others) == []
    assert grouped([face(0, 0), face(0, 1), *others]) == [[0, 1]]


def test_large_drawings_do_not_hide_the_text_beside_them():
    drawings = np.full((500, page(0, 0).shape[1]), 255, np.uint8)
    for left in range(0, 800, 100):
        cv2.rectangle(drawings, (left + 10, 20), (left + 90, 480), 0, 3)
    illustrated = typeface(separate(np.vstack([page(0, 0), drawings])))
    assert grouped([illustrated, face(0, 1)]) == [[0, 1]]


def test_inspect_names_and_shows_the_styles_of_images_and_a_pdf(scans, tmp_path):
    first, second = (Image.fromarray(page(font, 0)) for font in (1, 2))
    first.save(scans / "both.pdf", save_all=True, append_images=[second], resolution=300)
    arguments = [str(scans), "--styles", "--json", "--out", str(tmp_path / "out")]
    images = json.loads(CliRunner().invoke(command, arguments).stdout)["images"]
    assert {(Path(i["path"]).stem, i["page"]): i["style"] for i in images} == {
        **{(f"1{number}", 1): "style A" for number in range(3)},
        **{(f"0{number}", 1): "style B" for number in range(3)},
        ("both", 1): "style A",
        ("both", 2): "style C",
        ("blank", 1): None,
    }
    assert "style C, 1 page: from both.pdf" in (tmp_path / "out/index.html").read_text("utf-8")


def test_a_census_by_style_carries_it_to_results_and_costs(scans, tmp_path):
    worklist = tmp_path / "list.csv"
    evalkit.census(scans, by="style", pages=5, out=worklist)
    drawn = evalkit.census(scans, by="style", pages=7, out=worklist, extend=True)
    assert sorted(size for _, size, _ in drawn.strata) == [1, 3, 3]
    assert "style B, 3 pages: from 1" in drawn.styles.read_text("utf-8")
    (tmp_path / "truth").mkdir()
    for row in csv.DictReader(worklist.read_text("utf-8-sig").splitlines()):
        words = {"style A": "abcd", "style B": "abxy"}.get(row["style"], "")
        (tmp_path / row["truth"]).write_text(words)
    results = evalkit.run(worklist, [lambda image: "abcd"], out=tmp_path / "out", workers=1)
    by_style = results.summary(by="style").set_index("style")["cer"]
    assert (by_style["style A"], by_style["style B"]) == (0, 0.5)
    plan = evalkit.cost(results, keying=1, correction=5, checking=0, by="style")
    cheapest = plan.strata[plan.strata["cheapest"]].set_index("stratum")["method"]
    assert cheapest["style B"] == "keying" != cheapest["style A"]


def test_a_run_groups_by_style(scans, tmp_path):
    for image in scans.glob("[01]*.png"):
        image.with_suffix(".txt").write_text("abcd" if image.stem < "1" else "abxy")
    for _ in ("run", "resumed"):
        results = evalkit.run(
            scans, [lambda image: "abcd"], groups="style", out=tmp_path / "out", workers=1
        )
        accuracy = results.breakdown().set_index("value")["accuracy"]
        assert (accuracy["style A"], accuracy["style B"]) == (1, 0.5)


def test_rare_styles_share_a_stratum(scans, monkeypatch):
    monkeypatch.setattr("evalkit.jobs.census._RARE_SHARE", 0.5)
    drawn = evalkit.census(scans, by="style", out=None)
    assert {name: size for name, size, _ in drawn.strata}["rare styles"] == 6


def test_the_adjusted_rand_index_is_as_worked_by_hand():
    assert adjusted_rand([0, 0, 1, 1], [0, 0, 1, 2]) == pytest.approx(4 / 7)


def test_styles_match_real_books():
    if not (rows := [row for row in measure() if row.target == "0.8"]):
        pytest.skip("needs EVALKIT_TEST_DATA")
    assert min(row.ours for row in rows) >= 0.8
