import csv
import json

import pytest
from PIL import Image

import evalkit as kit
from evalkit.analyses.census.section import section
from evalkit.analyses.census.views import preferred
from evalkit.records import Sample
from tests.analyses.collection import census_note, made_run, text
from tests.helpers import evalkit

COSTS = {"keying": 1, "correction": 1, "checking": 0}


@pytest.fixture
def scans(tmp_path):
    """Empty files, which nothing can open as images."""
    for folder, count in {"good": 90, "=bad": 10}.items():
        (tmp_path / "scans" / folder).mkdir(parents=True)
        for number in range(count):
            (tmp_path / "scans" / folder / f"{1900 + number}_p.png").touch()
    return tmp_path / "scans"


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def transcribe(worklist, drawn, skip=()):
    """Truth for the drawn pages, and output with 1 error on a good page and 50 on a bad one."""
    for page in drawn.pages:
        files = {"output": text(50 if "bad" in page else 1), "truth": text()}
        for folder, content in files.items():
            path = (worklist.parent / folder / page).with_suffix(".txt")
            path.parent.mkdir(parents=True, exist_ok=True)
            if page not in skip:
                path.write_text(content)


@pytest.mark.parametrize("method", ["flat", "sequential", "stratified"])
def test_draw_is_seeded_and_opens_no_image(scans, method, monkeypatch):
    monkeypatch.setattr(Image, "open", None)
    first, again, other = (
        kit.census(scans, out=None, pages=12, method=method, seed=seed).pages for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len(set(first)) == 12


@pytest.mark.parametrize("method", ["flat", "sequential", "stratified"])
def test_a_larger_sample_contains_a_smaller_and_is_what_extending_gives(scans, tmp_path, method):
    small = kit.census(scans, out=tmp_path / "a.csv", pages=16, method=method)
    large = kit.census(scans, out=tmp_path / "b.csv", pages=24, method=method)
    assert large.pages[:16] == small.pages
    assert kit.census(scans, out=small.worklist, pages=24, method=method, extend=True).kept == 16
    assert small.worklist.read_bytes() == large.worklist.read_bytes()


def test_extending_keeps_what_was_typed_into_a_worklist_of_the_first_release(scans, tmp_path):
    worklist = tmp_path / "worklist.csv"
    lines = [
        "My list",
        "Note;Image;truth;sample;stratum;stratum_size;Stratum drawn;collection_size;sampling",
        '"torn; née ""x""";scans/good/1950_p.png;typed/good/1950_p.txt;good/1950_p.png;good;90;2;',
        "=1+1;scans/good/1907_p.png;elsewhere.txt;good/1907_p.png;good;90;2;",
        ";scans/=bad/1903_p.png;typed/=bad/1903_p.txt;'=bad/1903_p.png;'=bad;10;2;",
        ";scans/=bad/1908_p.png;typed/=bad/1908_p.txt;'=bad/1908_p.png;'=bad;10;2;",
    ]
    lines[2:] = [f"{line}100;stratified;" for line in lines[2:]]
    lines[1] += ";folder"
    worklist.write_bytes(before := "\r\n".join(lines).encode("utf-8-sig"))
    flags = "census", "scans", "--by", "folder", "--pages", 20, "--extend"
    evalkit(*flags, "--dry-run", cwd=tmp_path)
    assert worklist.read_bytes() == before
    assert "had 4 of them" in evalkit(*flags, cwd=tmp_path).stdout
    kept = before.replace(b";90;2;", b";90;15;").replace(b";10;2;", b";10;5;")
    assert worklist.read_bytes().startswith(kept + b"\r\n")
    assert worklist.read_bytes().count(b";typed/") == 19

    drawn = kit.census(scans, out=worklist, by="folder", pages=8, extend=True)
    assert len(set(drawn.pages)) == 20 and "none is added" in drawn.remarks[0]
    transcribe(worklist, drawn)
    (tmp_path / "truth").rename(tmp_path / "typed")
    (tmp_path / "elsewhere.txt").write_text(text())
    found = kit.score_files(worklist, tmp_path / "output").collection().iloc[0]
    assert (found["transcribed"], found["cer"]) == (20, pytest.approx((0.9 + 0.1 * 50) / 499))


def test_an_extended_worklist_goes_into_the_same_results(scans, tmp_path):
    worklist = tmp_path / "worklist.csv"
    for pages in 6, 9:
        transcribe(worklist, kit.census(scans, out=worklist, pages=pages, extend=pages > 6))
        results = kit.score_files(worklist, tmp_path / "output", out=tmp_path / "results")
        assert results.collection()["transcribed"].tolist() == [pages]


def test_a_worklist_is_extended_only_by_its_own_design(scans, tmp_path):
    worklist = tmp_path / "worklist.csv"

    def extend(**design):
        return kit.census(scans, out=worklist, pages=12, extend=True, **design)

    with pytest.raises(kit.EvalkitError, match="there is no"):
        extend()
    kit.census(scans, out=worklist, pages=8, by="folder")
    with pytest.raises(kit.EvalkitError, match="is a stratified sample"):
        extend()
    with pytest.raises(kit.EvalkitError, match="other strata"):
        extend(by="year", name_fields=r"(?P<year>\d+)")
    worklist.write_text("\n".join(worklist.read_text().splitlines()[:-1]))
    assert "1 of the drawn rows" in extend(by="folder").remarks[0]
    (scans / "good/new.png").touch()
    with pytest.raises(kit.EvalkitError, match="has 101"):
        extend(by="folder")


@pytest.mark.parametrize(("errors", "clear"), [([1, 9, 4, 8], False), ([60, 61, 62, 63], True)])
def test_a_stratum_is_called_the_worst_only_if_its_interval_shows_it(errors, clear):
    run = made_run({"a": [2, 7, 3, 6, *errors]}, census=census_note({"x": (90, 4), "y": (90, 4)}))
    said = section(run._run).answer[2].text
    assert said.startswith("a does worst on y" if clear else "No part is clearly")


def test_strata_from_names_and_from_a_manifest(scans, tmp_path):
    drawn = kit.census(scans, out=None, by="year", name_fields=r"(?P<year>\d+)", strata=3, pages=9)
    assert len(drawn.strata) == 3 and drawn.strata[0].stratum.startswith("year 1900 to ")
    lines = [f"scans/good/{1900 + n}_p.png;{'ab'[n < 5]};400" for n in range(20)]
    (tmp_path / "all.csv").write_text("\r\n".join(["Image;shelf;dpi", *lines]), "utf-8-sig")
    drawn = kit.census(tmp_path / "all.csv", out=tmp_path / "w/w.csv", by="shelf", pages=8)
    assert drawn.strata == [("a", 15, 6), ("b", 5, 2)]
    for row in rows_of(drawn.worklist):
        assert (tmp_path / "w" / row["image"]).is_file() and row["dpi"] == "400.0"


def test_worklist_is_never_overwritten(scans, tmp_path):
    evalkit("census", scans, "--pages", 5, cwd=tmp_path)
    before = (tmp_path / "worklist.csv").read_bytes()
    assert "never overwritten" in evalkit("census", scans, cwd=tmp_path, status=2).stderr
    assert (tmp_path / "worklist.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"by": "foldr"}, "did you mean 'folder'"),
        ({"by": "folder", "pages": 3}, "two pages from each stratum"),
        ({"pages": 1}, "raise --pages"),
        ({"by": "folder", "method": "flat"}, "does not have"),
        ({"precision": 1}, "'1%'"),
        ({"precision": 0.01, "pages": 5}, "either"),
    ],
)
def test_mistakes(scans, settings, message):
    with pytest.raises(kit.EvalkitError, match=message):
        kit.census(scans, out=None, **settings)


def test_a_pilot_says_how_many_pages(scans):
    for gap in 3, 9:
        errors = [10 - gap, 10 + gap] * 50
        pilot = made_run({"a": errors[:20]})
        needed = len(kit.census(scans, out=None, pilot=pilot, precision="0.3%").pages)
        run = made_run({"a": errors[:needed]}, census=census_note({"all": (100, needed)}))
        (found,) = run.collection().to_dict("records")
        assert (found["cer_high"] - found["cer_low"]) / 2 == pytest.approx(0.003, rel=0.25)


def test_worklist_gives_the_weighted_estimate(scans, tmp_path):
    worklist = tmp_path / "worklist.csv"
    transcribe(worklist, kit.census(scans, out=worklist, by="folder", pages=20))
    results = kit.score_files(worklist, tmp_path / "output", out=tmp_path / "results")
    summary = json.loads((tmp_path / "results/summary.json").read_text())
    assert summary["engines"][0]["cer"] == pytest.approx((15 + 5 * 50) / 20 / 499)
    assert summary["collection"]["engines"][0]["cer"] == pytest.approx((90 + 10 * 50) / 100 / 499)
    assert results.strata()["stratum"].tolist() == ["=bad", "good"]
    assert "stratum_size" not in results.export()
    assert "describe only the sample" in (tmp_path / "results/index.html").read_text()


def test_a_stratum_without_truth_is_named_and_cannot_pass(scans, tmp_path):
    worklist = tmp_path / "worklist.csv"
    drawn = kit.census(scans, out=worklist, by="folder", pages=20)
    good = next(page for page in drawn.pages if "good" in page)
    transcribe(worklist, drawn, [good, *(page for page in drawn.pages if "bad" in page)])
    results = kit.score_files(worklist, tmp_path / "output")
    assert results.collection()[["pages", "whole"]].values.tolist() == [[90, False]]
    gate = kit.check(results, study={"requirements": [{"kind": "accuracy", "at_least": 0.5}]})
    assert gate.verdict == "too little data"
    assert "10 of its 100 pages" in gate.remarks[-2] and "=bad" in gate.remarks[-2]
    assert "1 of the pages" in gate.remarks[-1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [*lines, lines[-1].replace("_p", "_q")], "added by hand"),
        (lambda lines: [*lines[:-1], lines[-1].replace(",100,", ",101,")], "disagrees"),
        (lambda lines: [*lines[:-1], lines[-1].replace(",100,", ",,")], "no 'stratum_size'"),
    ],
)
def test_a_damaged_design_is_refused(scans, tmp_path, change, message):
    worklist = tmp_path / "worklist.csv"
    transcribe(worklist, kit.census(scans, out=worklist, pages=6))
    worklist.write_text("\n".join(change(worklist.read_text().splitlines())))
    with pytest.raises(kit.EvalkitError, match=message):
        kit.score_files(worklist, tmp_path / "output")


def test_a_stratum_of_one_page_is_pointed_out():
    run = made_run({"a": [1, 2, 3, 9]}, census=census_note({"x": (50, 3), "y": (50, 1)}))
    assert "Only one page is transcribed in y" in kit.cost(run, **COSTS).remarks[0]
    assert run.strata()["cer_high"].isna().tolist() == [True, False]


def test_score_json_has_the_weighted_estimate(scans, tmp_path):
    drawn = kit.census(scans, out=tmp_path / "worklist.csv", by="folder", pages=8)
    transcribe(drawn.worklist, drawn)
    printed = json.loads(evalkit("score", "worklist.csv", "output", "--json", cwd=tmp_path).stdout)
    assert printed["collection"]["engines"][0]["cer"] == pytest.approx((0.9 + 0.1 * 50) / 499)


def test_a_sample_of_blank_pages_estimates_nothing():
    samples = [Sample(f"p{n}", "", None, f"p{n}") for n in range(4)]
    run = made_run({"a": [0] * 4}, samples, census=census_note({"x": (9, 2), "y": (9, 2)}))
    assert "accuracy is unknown" in section(run._run).answer[0].text


def test_strata_have_one_table_not_two():
    samples = [
        Sample(f"p{n}", text(), None, f"p{n}", metadata={"stratum": "xy"[n // 2]}) for n in range(4)
    ]
    design = census_note({"x": (9, 2), "y": (9, 2)})
    assert set(made_run({"a": [1] * 4}, samples).breakdown()["field"]) == {"stratum"}
    assert made_run({"a": [1] * 4}, samples, census=design).breakdown().empty


def test_the_answer_is_of_the_engine_that_is_best_on_the_collection_not_the_sample():
    design = census_note({"common": (9900, 40), "rare": (100, 40)})
    outputs = {"a": [1, 2] * 20 + [50] * 40, "b": [20, 21] * 20 + [0] * 40}
    run = made_run(outputs, census=design)._run
    assert (run.by_character_errors, preferred(run)) == (["b", "a"], ["a", "b"])
    verdict, figures, *_ = section(run).answer
    accuracy = 1 - (0.99 * 1.5 + 0.01 * 50) / 499
    assert verdict.text.startswith(
        f"Expect {accuracy:.2%} character accuracy from a over the whole"
    )
    assert figures.text.endswith("Every other engine is clearly worse.")
