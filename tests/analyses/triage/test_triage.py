"""From a folder to a list of pages to check, with a real engine."""

import csv

import numpy as np
import pytest
from PIL import Image

import evalkit as kit
from evalkit.analyses.triage.views import share_checked
from evalkit.records import Sample
from evalkit.synthesis.texts import read_paragraphs
from tests.analyses.collection import census_note, made_run, text
from tests.helpers import evalkit, needs


def test_a_small_sample_says_how_many_pages_would_do():
    found = kit.triage(made_run({"a": [1, 20] * 15}), share="1%", error="2%")
    assert (found.threshold, found.pages_needed, found.triage_rate.value) == (None, 368, 0)
    assert "at least 368" in found.obstacle
    assert found.over_before.value == 0.5
    assert found.remainder_wer.value == pytest.approx(0.105)


@pytest.mark.parametrize("contract", [{}, {"share": 1, "error": 0.1}, {"share": 0.1, "error": 2}])
def test_the_contract_must_be_stated_in_shares(contract):
    with pytest.raises(kit.EvalkitError, match="%"):
        kit.triage(made_run({"a": [1, 2]}), **contract)


def test_the_default_engine_is_the_best_on_the_collection_not_on_the_sample():
    design = census_note({"common": (990, 2), "rare": (10, 2)})
    run = made_run({"a": [5, 5, 5, 5], "b": [1, 1, 50, 50]}, census=design)
    assert kit.triage(run, share=0.1, error=0.1).engine == "b" == run.collection()["engine"][0]


def test_without_a_model_every_page_is_listed(tmp_path):
    samples = [Sample(f"p{n}", text() if n < 3 else None, None, f"p{n}") for n in range(5)]
    found = kit.triage(made_run({"a": [1] * 5}, samples), share=0.1, error=0.1)
    assert found.to_check["sample"].tolist() == ["p0", "p1", "p2", "p3", "p4"]
    assert "at least 36" in found.obstacle
    (tmp_path / "x.png").touch()
    contract = {"share": 0.1, "error": 0.1, "collection": tmp_path, "out": tmp_path / "c.csv"}
    kit.triage(made_run({"a": [1] * 5}), **contract)
    assert (tmp_path / "c.csv").read_text().splitlines()[1] == "x.png,,,,no triage is possible"


@needs("ocrad")
def test_from_folder_to_pages_to_check(tmp_path):
    prose, scans = " ".join(read_paragraphs("prose")), tmp_path / "scans"
    scans.mkdir()
    (tmp_path / "all-truth").mkdir()
    for number in range(90):
        line = " ".join(prose[70 * number :][:70].split()[1:-1])
        defects = {"blur": 1.5, "sens": 0.2, "thrs": 0.55} if number % 3 == 0 else {"blur": 0.6}
        image = kit.typeset(line, unit="line", defects=defects, seed=number)
        Image.fromarray(image.pixels).save(scans / f"{number:02}.png", dpi=(300, 300))
        (tmp_path / f"all-truth/{number:02}.txt").write_text(line)
    worklist = tmp_path / "worklist.csv"
    drawn = kit.census(scans, out=worklist, pages=60, by="quality", truth=tmp_path / "all-truth")
    assert len(drawn.strata) > 1
    sample = kit.run(worklist, "ocrad", out=tmp_path / "sample", measure=True, workers=1)

    (scans / "broken.png").write_text("no image")
    Image.fromarray(np.full((60, 900), 255, np.uint8)).save(scans / "blank.png")
    settings = {"truth": tmp_path / "all-truth", "without_truth": True, "measure": True}
    every = kit.run(scans, "ocrad", out=tmp_path / "all", workers=1, **settings)
    contract = "--share", "15%", "--error", "30%", "--collection", "all", "--out", "check.csv"
    assert "92 were triaged" in evalkit("triage", "sample", *contract, cwd=tmp_path).stderr
    listed = list(csv.DictReader((tmp_path / "check.csv").read_text().splitlines()))
    names = [row["sample"] for row in listed]
    assert {"broken.png", "blank.png"} <= set(names) and len(names) < 50
    predicted = [float(row["predicted"] or "inf") for row in listed]
    assert predicted == sorted(predicted, reverse=True)
    table = every.export()
    bad = table.loc[table["character_errors"] > 0.3 * table["characters"], "sample"]
    assert len(bad) > 20 and len(set(bad) - set(names)) < 0.15 * 92
    with pytest.raises(kit.EvalkitError, match="never overwritten"):
        kit.triage(sample, share=0.15, error=0.3, collection=every, out=tmp_path / "check.csv")

    unread = kit.triage(sample, share=0.15, error=0.3, collection=scans)
    assert "broken.png" in unread.to_check["sample"].tolist()
    plan = kit.cost(sample, keying=1, correction=2, checking=0, share=0.15, error=0.3)
    ocr = plan.methods.set_index("engine").loc["ocrad"]
    assert ocr["triage_rate"] > 0.4
    words = plan.pages * plan.words_a_page
    assert ocr["cost"] == pytest.approx(2 * ocr["error_rate"] * (1 - ocr["triage_rate"]) * words)


@needs("ocrad")
def test_cost_charges_for_checking_just_the_pages_that_triage_lists(tmp_path):
    scans, truth = tmp_path / "scans", tmp_path / "truth"
    words = " ".join(read_paragraphs("prose")).split()
    scans.mkdir()
    truth.mkdir()
    for number in range(44):
        line = " ".join(words[12 * number :][:12])
        defects = {
            "size": 10,
            "blur": 0.5 + number / 200,
            "skew": {3: 1.0, 20: -1.0}.get(number, 0),
        }
        image = kit.typeset(line, unit="line", defects=defects, seed=number)
        Image.fromarray(image.pixels).save(scans / f"{number:02}.png", dpi=(300, 300))
        (truth / f"{number:02}.txt").write_text(line)
    worklist = kit.census(scans, out=tmp_path / "worklist.csv", pages=40).worklist
    sample = kit.run(worklist, "ocrad", out=tmp_path / "sample", measure=True, workers=1)
    every = kit.run(scans, "ocrad", truth=truth, out=tmp_path / "all", measure=True, workers=1)
    contract = {"share": 0.25, "error": 0.2}
    for run, more in (every, {}), (sample, {"collection": every}):
        listed = len(kit.triage(run, collection=every, **contract).to_check)
        plan = kit.cost(run, keying=9, correction=0, checking=1, **contract, **more)
        assert listed < 5
        assert plan.total.value == pytest.approx(12 * listed)


@pytest.mark.parametrize("known", [0, 0.1, 0.5, 1])
@pytest.mark.parametrize("flagged", [0, 1, 4])
def test_the_share_checked_is_scaled_to_a_known_list(flagged, known):
    weights = np.array([1.0, 2, 3, 0])
    shares = share_checked(np.arange(4) < flagged, weights, known)
    assert np.average(shares, weights=weights) == pytest.approx(known)
    assert shares.min() >= 0 and shares.max() <= 1
