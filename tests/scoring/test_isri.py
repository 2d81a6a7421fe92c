"""Under the isri rules, figures and reports are those of the ISRI tools."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from evalkit.scoring.isri_layout import character_report, word_report, zoning_report
from evalkit.scoring.score import score
from evalkit.scoring.tables import sum_tables
from evalkit.stats.intervals import isri_estimate
from tests.helpers import data
from tests.scoring.texts import PROSE, misread

with_tools = pytest.mark.skipif(
    not shutil.which("wordaccsum"), reason="the ISRI tools are not on PATH"
)


RECORD = Path(__file__).with_name("isri-answers.jsonl").read_text("ascii")
RECORDED = list(map(json.loads, RECORD.splitlines()))
"""Misread prose and odd texts, with the `figures` that ocreval's programs gave for them."""


def text(*parts):
    return data("isri", *parts).read_text("utf-8")


@pytest.fixture(scope="module")
def pairs():
    stopwords = text("stopwords.txt").split()
    found = [json.loads(line) for line in text("pairs.jsonl").split("\n") if line]
    for pair in found:
        pair["score"] = score(pair["truth"], pair["output"], rules="isri", stopwords=stopwords)
    assert len(found) == 179
    return found


def test_counts_and_zoning_on_real_pairs(pairs):
    for pair in pairs:
        tables = pair["score"].tables
        stopwords = tables.rows("word_kinds")[0]
        ours = pair["score"].counts._asdict() | tables.rows("marks")[0]
        ours |= {"stopwords": stopwords["count"], "editop": tables.rows("zoning")[0]}
        ours["fewest_character_errors"] = ours["character_errors"]
        # Which words are missed can differ where alignments tie.
        theirs = {key: value for key, value in pair["isri"].items() if key != "stopwords_missed"}
        assert {key: ours[key] for key in theirs} == theirs, pair["name"]


def test_intervals_and_distribution(pairs):
    scores = [pair["score"] for pair in pairs if pair["name"].endswith("/minimum/tesseract")]

    def interval(errors, total):
        columns = ([getattr(s, name) for s in scores] for name in (errors, total))
        return [round(100 * x, 2) for x in isri_estimate(*columns, complement=True)]

    assert interval("character_errors", "characters") == [97.72, 97.50, 97.95]
    assert interval("words_missed", "words") == [98.36, 98.04, 98.67]
    assert round(100 * sum_tables(scores).rows("distribution")[95]["share"], 2) == 96.85


def test_reports_equal_the_example():
    truth, output = text("example", "truth.txt"), text("example", "output.txt")
    result = score(truth, output, rules="isri", stopwords=text("stopwords.txt").split())
    assert character_report(result.tables) == text("example", "accuracy.txt")
    assert word_report(result.tables) == text("example", "wordacc.txt")
    assert zoning_report(result.zoning) == text("example", "editop.txt")


@pytest.fixture
def tool(tmp_path):
    """Run one of ISRI's programs on files with these contents."""

    def run(*command, files):
        paths = [tmp_path / str(n) for n in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(content.encode())
        return subprocess.run([*command, *paths], capture_output=True, check=True).stdout.decode()

    return run


def figures(accuracy, wordacc, editop):
    """Those of the reports that do not depend on how alignments tie."""
    settled = [*accuracy.split("\n")[2:8], *wordacc.split("\n")[2:5], *editop.split("\n")[2:]]
    return " ".join(re.findall(r"-?[\d.]+\d|\d", " ".join(settled)))


def test_totals_equal_those_recorded_from_the_tools():
    for truth, output, theirs in RECORDED:
        result = score(truth, output, rules="isri")
        reports = character_report(result.tables), word_report(result.tables)
        assert figures(*reports, zoning_report(result.zoning)) == theirs, (truth, output)


@with_tools
def test_the_record_is_true(tool):
    for *files, recorded in RECORDED:
        reports = (tool(name, files=files) for name in ("accuracy", "wordacc", "editop"))
        assert figures(*reports) == recorded


@with_tools
def test_the_tools_read_our_reports_and_sum_them_as_we_do(tool):
    truths = [PROSE, PROSE[:300] + "\n{ſ} <Ἀθῆναι> q\u0303 шесть 今\x07\n", "tide " * 12]
    outputs = [misread(truth, 0.1, 1, "a~^\n") for truth in truths]
    outputs[0] = outputs[0][:200] + outputs[0][260:]
    scores = [score(*pair, rules="isri") for pair in zip(truths, outputs, strict=True)]
    total = sum_tables(scores)
    reports = [character_report(s.tables) for s in scores]
    assert tool("accsum", files=reports) == character_report(total)
    assert f"{sum(s.characters for s in scores)}   Characters" in tool("accci", files=reports)
    shares = [float(share) for share in tool("accdist", files=reports).split()[1::2]]
    assert shares == [round(100 * row["share"], 2) for row in total.rows("distribution")]
    assert tool("wordaccsum", files=[word_report(s.tables) for s in scores]) == word_report(total)
    reports = [zoning_report(s.zoning) for s in scores]
    assert tool("editopsum", files=reports) == zoning_report(total.zoning)
    costs = tool("editopcost", files=[zoning_report(total.zoning)]).split()[1::2]
    assert list(map(int, costs)) == [row["cost"] for row in total.rows("zoning_cost")]
