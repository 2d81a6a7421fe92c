import csv
import io
import json
import random
import subprocess
import sys

import jiwer
import pytest

import evalkit as api
from tests.helpers import data, evalkit


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_every_shared_case(tmp_path, monkeypatch, capsys):
    from evalkit.cli import main

    lines = data("cases", "scoring.jsonl").read_text("utf-8").splitlines()
    assert len(lines) >= 37
    for number, case in enumerate(map(json.loads, lines)):
        for name, text in case["files"].items():
            (path := tmp_path / str(number) / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode(case.get("encodings", {}).get(name, "utf-8")))
        monkeypatch.chdir(tmp_path / str(number))
        monkeypatch.setattr(sys, "argv", ["evalkit", "score", *case["args"], "--json"])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        if "refusal" in case:
            assert ended.value.code == 2
            assert all(word in printed.err for word in case["refusal"]), case["name"]
        else:
            found = json.loads(printed.out)["engines"][0]
            wanted = case["expect"]
            assert {key: found[key] for key in wanted} == pytest.approx(wanted), case["name"]


def test_folder_totals_equal_jiwers_and_the_summary_has_the_same_shape(tmp_path):
    draw = random.Random(1)
    words = ["keel", "mast", "stern", "bow", "tide", "quay"]
    truths = [" ".join(draw.choices(words, k=draw.randint(1, 40))) for _ in range(20)]
    outputs = [text.replace("rn", "m").replace("tide ", "") for text in truths]
    write(tmp_path, {f"truth/{n}.gt.txt": text for n, text in enumerate(truths)})
    write(tmp_path, {f"mine/{n}.txt": text for n, text in enumerate(outputs)})
    printed = json.loads(
        evalkit("score", "truth", "mine", "--json", "--out", "r", cwd=tmp_path).stdout
    )
    [engine] = printed["engines"]
    assert engine["cer"] == pytest.approx(jiwer.cer(truths, outputs))
    assert engine["wer"] == pytest.approx(jiwer.wer(truths, outputs))
    assert engine["intervals"]["cer"][0] < engine["cer"] < engine["intervals"]["cer"][1]
    summary = json.loads((tmp_path / "r/summary.json").read_text())
    assert {key: summary[key] for key in printed} == printed


def test_isri_format_prints_both_reports_as_isri_does():
    example = data("isri", "example")
    texts = example / "truth.txt", example / "output.txt"
    done = evalkit(
        "score", *texts, "--format", "isri", "--stopwords", data("isri", "stopwords.txt")
    )
    reports = [(example / name).read_text("utf-8") for name in ("accuracy.txt", "wordacc.txt")]
    assert done.stdout == "\n".join(reports)
    zoning = evalkit("score", *texts, "--format", "isri", "--table", "zoning")
    assert zoning.stdout == (example / "editop.txt").read_text("utf-8")


def test_errors_of_convention_and_layout_are_pointed_out(tmp_path):
    left = [f"the {n} lamps on the north quay were lit" for n in range(8)]
    right = [f"a crew of {n} hauled seven crates aboard" for n in range(8)]
    across = [line for pair in zip(left, right, strict=True) for line in pair]
    texts = {
        "truth.txt": left + right,
        "across.txt": across,
        "upper.txt": map(str.upper, left + right),
    }
    write(tmp_path, {name: "\n".join(lines) for name, lines in texts.items()})
    said = evalkit("score", "truth.txt", "across.txt", "upper.txt", cwd=tmp_path).stdout
    assert "100% vanish with reading order ignored" in said
    assert "100% vanish with letter case ignored" in said and "with --fold case." in said


def test_tables_and_groups_of_characters(tmp_path):
    write(tmp_path, {"t.txt": "flour 38", "o.txt": "nour 88"})
    arguments = (
        "score",
        "t.txt",
        "o.txt",
        "--table",
        "confusions",
        "--characters",
        "digits=0123456789",
    )
    tables = json.loads(evalkit(*arguments, "--json", cwd=tmp_path).stdout)["engines"][0]["tables"]
    assert tables["confusions"][0] == {"truth": "fl", "output": "n", "errors": 2, "marked": 0}
    assert tables["groups"] == [{"group": "digits", "count": 2, "missed": 1, "accuracy": 0.5}]
    assert "{fl}" in evalkit(*arguments, cwd=tmp_path).stdout


def test_scoring_one_pair_imports_nothing_slow(tmp_path):
    write(tmp_path, {"t.txt": "low tide", "o.txt": "low tido"})
    command = [sys.executable, "-X", "importtime", "-m", "evalkit", "score", "t.txt", "o.txt"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "rapidfuzz" in imported
    assert not imported & {"pandas", "matplotlib", "scipy", "cv2", "pydantic", "lxml", "PIL"}


def test_text_stays_text_in_the_terminal_and_in_csv(tmp_path):
    write(tmp_path, {"truth/=1+1.txt": "@SUM(A1)", "out/=1+1.txt": "\x1b[2J[bold]x"})
    said = evalkit(
        "score", "truth", "out", "--out", "r", "--table", "confusions", cwd=tmp_path
    ).stdout
    assert "\x1b" not in said
    assert "[bold]" in said
    [row] = csv.DictReader(io.StringIO(evalkit("export", "r", "--texts", cwd=tmp_path).stdout))
    assert (row["sample"], row["truth"]) == ("'=1+1.txt", "'@SUM(A1)")
    line = evalkit("export", "r", "--format", "jsonl", cwd=tmp_path).stdout
    assert json.loads(line)["sample"] == "=1+1.txt"


def test_latin_1_truth_against_utf_8_output(tmp_path):
    (tmp_path / "t.txt").write_bytes("déjà vu".encode("latin-1"))
    write(tmp_path, {"o.txt": "déjà vu"})
    refused = evalkit("score", "t.txt", "o.txt", "--encoding", "latin-1", cwd=tmp_path, status=2)
    assert "o.txt is UTF-8" in refused.stderr
    assert "--truth-encoding" in refused.stderr
    results = api.score_files(tmp_path / "t.txt", tmp_path / "o.txt", truth_encoding="latin-1")
    assert results.summary()["character_errors"].item() == 0


def test_truth_in_a_manifest_needs_no_final_line_break_under_isri_rules(tmp_path):
    write(tmp_path, {"list.csv": "image,text\na.png,keel\n", "out/a.txt": "keel\n"})
    results = api.score_files(tmp_path / "list.csv", tmp_path / "out", rules="isri")
    assert results.summary()["character_errors"].item() == 0


def test_the_reject_curve_of_stored_confidences_is_hulls(tmp_path):
    read = {"one": 0.9, "tvo": 0.4, "three": 0.4, "five": 0.7, "slx": 0.8}
    line = "".join(f'<String CONTENT="{word}" WC="{sure}"/>' for word, sure in read.items())
    alto = f"<alto><Layout><TextBlock><TextLine>{line}</TextLine></TextBlock></Layout></alto>"
    write(tmp_path, {"t/a.txt": "one two three four five six", "t/b.txt": "x y", "o/a.xml": alto})
    [engine] = json.loads(evalkit("score", "t", "o", "--json", cwd=tmp_path).stdout)["engines"]
    # Three words are lost: "four", and the two of the missing file.
    wanted = [(0.4, 0, 5 / 8), (0.7, 2 / 5, 4 / 6), (0.8, 3 / 5, 4 / 5), (0.9, 4 / 5, 3 / 4)]
    assert [tuple(point.values()) for point in engine["reject_curve"]] == wanted


def test_a_misspelt_table_is_refused_before_any_work(tmp_path):
    write(tmp_path, {"t.txt": "low", "o.txt": "lo"})
    arguments = "score", "t.txt", "o.txt", "--table", "confusion", "--out", "r"
    assert "'confusions'" in evalkit(*arguments, cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "r").exists()


def test_whole_numbers_are_exported_as_they_came(tmp_path):
    rows = "image,text,year,size\na.png,low,1790,1.5\nb.png,tide,,2\n"
    write(tmp_path, {"m.csv": rows, "o/a.txt": "low"})
    table = api.score_files(tmp_path / "m.csv", tmp_path / "o").export()
    assert table[["year", "size"]].to_csv(index=False).split() == ["year,size", "1790,1.5", ",2.0"]


def test_score_takes_documents_and_names_in_any_case():
    truth = api.Recognition("Low tide")
    assert api.score(truth, "low tido", rules="Default", fold="Case").cer == 0.125
    for pair in ((["low"], "low"), ("low", None), ("low", float("nan"))):
        with pytest.raises(api.EvalkitError, match="two texts"):
            api.score(*pair)
