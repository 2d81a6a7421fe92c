import csv
import io
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import evalkit as api
from evalkit.errors import EvalkitError
from evalkit.formats.images import write_image
from evalkit.synthesis.bleed import bleed_through
from evalkit.synthesis.degrade import degrade
from evalkit.synthesis.typeset import typeset
from tests.helpers import evalkit, needs
from tests.quality.pages import moved, page, prose, raster
from tests.runs import run_of, sample


@pytest.fixture
def scans(tmp_path):
    leaf = bleed_through(page(), page(300), bleed=0.3)
    images = {"9": leaf.pixels, "10": moved(leaf.verso, 0.5, (20, 9)), "11": page(600)}
    images["90"] = degrade(page(100), blur=3)
    (tmp_path / "scans").mkdir()
    for name, pixels in images.items():
        write_image(tmp_path / "scans" / f"p{name}.png", raster(pixels))
    return tmp_path / "scans"


def test_a_folder_is_listed_worst_first_and_a_bad_file_is_named(scans):
    (scans / "torn.png").write_text("no")
    done = evalkit("inspect", ".", "--json", cwd=scans)
    found = json.loads(done.stdout)
    assert [found["images"][n]["path"] for n in (0, -1)] == ["p90.png", "p11.png"]
    assert found["images"][0]["worst_fault"] == "blur"
    assert found["unreadable"][0]["path"] == "torn.png"
    assert "torn.png" in done.stderr
    assert "not an image" in evalkit("inspect", scans / "torn.png", status=2).stderr


def test_a_verso_gives_six_measures_or_a_reason(scans):
    done = evalkit("inspect", "p9.png", "--verso", "p10.png", "--json", cwd=scans)
    [image] = json.loads(done.stdout)["images"]
    assert list(image["bleed_through"]) == ["mi_ink", "mi_background", "mq", "ma", "ms", "msg"]
    assert image["bleed_through"]["mi_background"] == pytest.approx(0.24, abs=0.03)
    refused = evalkit("inspect", "p9.png", "--verso", "p11.png", cwd=scans).stdout
    assert "not two sides of one leaf" in refused
    assert "mi_ink" not in refused
    with pytest.raises(EvalkitError, match="--leaves"):
        api.inspect(scans, verso=scans / "p9.png")


def test_leaves_get_overlays_and_nothing_saved_names_this_machine(scans, tmp_path):
    out = tmp_path / "out"
    done = evalkit("inspect", scans, "--leaves", "--out", out, "--csv")
    sides = [row for row in csv.DictReader(io.StringIO(done.stdout)) if row["mq"]]
    assert {row["path"] for row in sides} == {str(scans / "p9.png"), str(scans / "p10.png")}
    assert all(Image.open(out / row["overlay"]).mode == "RGB" for row in sides)
    for name in ("index.html", "inspection.json"):
        assert str(tmp_path) not in (out / name).read_text("utf-8")
    with pytest.raises(EvalkitError, match="not ours"):
        api.inspect(scans, out=scans)


def test_every_page_of_a_tiff_is_inspected(scans):
    first, second = (Image.open(scans / name) for name in ("p9.png", "p10.png"))
    first.save(scans / "leaf.tif", save_all=True, append_images=[second])
    images = api.inspect(scans / "leaf.tif", leaves=True).images
    assert sorted((image["page"], image["verso_page"]) for image in images) == [(1, 2), (2, 1)]


def test_inspect_imports_nothing_heavy(scans):
    command = [sys.executable, "-X", "importtime", "-m", "evalkit", "inspect", scans / "p9.png"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "cv2" in imported
    assert not imported & {"pandas", "scipy", "matplotlib", "pydantic"}


def write_lines(folder, count, first, truth=True):
    folder.mkdir()
    for n, threshold in enumerate(np.linspace(0.4, 0.75, count)):
        text, name = prose(first + 12 * n, 12), f"{'abcd'[n % 4]}{n:02}"
        line = typeset(text, defects={"blur": 1.3, "thrs": float(threshold), "sens": 0.03}, seed=n)
        write_image(folder / f"{name}.png", line)
        if truth:
            (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    lines = write_lines(folder / "lines", 60, 0)
    settings = {"name_fields": "(?P<book>[a-z])", "workers": 1, "cache": False}
    results = api.run(lines, "ocrad", out=folder / "run", measure=True, **settings)
    return folder, results, api.fit(results, out=folder / "model.json")


@needs("ocrad")
def test_fit_holds_out_books_and_reaches_the_report(fitted):
    folder, results, fit = fitted
    assert fit.model.by == "book"
    assert (fit.quality["spearman"] > 0.7).all()
    rows = results.export().set_index("sample").loc[fit.held_out["sample"]]
    true = (rows["character_errors"] / rows["characters"]).clip(upper=1)
    assert fit.held_out["error"].tolist() == true.tolist()
    printed = json.loads(evalkit("fit", folder / "run", "--json").stdout)
    summary = json.loads((folder / "run" / "summary.json").read_text("utf-8"))
    assert printed == summary["prediction"]
    for name in ("run/index.html", "model.html"):
        assert "Predicted character error" in (folder / name).read_text("utf-8")


@needs("ocrad")
def test_a_saved_model_predicts_pages_without_truth(fitted, tmp_path):
    folder, _, fit = fitted
    lines = write_lines(tmp_path / "lines", 24, 800, truth=False)
    write_image(lines / "z.png", typeset(prose(0, 12), defects={"size": 24}))
    (lines / "torn.png").write_text("no")
    run = api.run(lines, "ocrad", out=tmp_path / "run", without_truth=True, workers=1)
    for source, kind in ((run, "full"), (lines, "image")):
        table = api.predict(folder / "model.json", source)
        assert table.equals(api.predict(fit, source))
        assert set(table["model"]) == {kind}
        table = table.set_index(table["sample"].str.removesuffix(".png"))
        assert "text_height" in table.loc["z", "unlike_in"]
        assert table.loc["torn", "unlike_in"] == "unreadable image"
        assert not table.loc["torn", "predicted"] < 1
        table = table.drop(["z", "torn"])
        assert table["unlike"].sum() <= 3
        assert table["predicted"].corr(table.index.str[1:].astype(int).to_series(table.index)) > 0.7
        assert table["predicted"].between(table["low"], table["high"]).all()
    done = evalkit("predict", folder / "model.json", tmp_path / "run", "--csv")
    assert len(list(csv.DictReader(io.StringIO(done.stdout)))) == 26
    assert "Unlike" in done.stderr


@needs("ocrad")
def test_mistakes_are_explained(fitted, tmp_path):
    folder, results, _ = fitted
    mine = tmp_path / "mine.json"
    mine.write_text('{"my": "data"}')
    with pytest.raises(EvalkitError, match="never overwritten"):
        api.fit(results, out=mine)
    with pytest.raises(EvalkitError, match="not a model"):
        api.predict(mine, results)
    with pytest.raises(EvalkitError, match="file first"):
        api.predict(mine.parent, mine)
    with pytest.raises(EvalkitError, match="did you mean 'book'"):
        api.fit(results, by="books")
    with pytest.raises(EvalkitError, match="3 or more groups"):
        api.fit(results, by="dataset")
    with pytest.raises(EvalkitError, match="unfinished"):
        api.predict(
            folder / "model.json", run_of([sample(1)], {"ocrad": [0]}, folder=tmp_path / "r")
        )
    mine.write_text((folder / "model.json").read_text("utf-8").replace('"ocrad"', '"gocr"'))
    with pytest.raises(EvalkitError, match="the model is of gocr"):
        api.predict(mine, results)
