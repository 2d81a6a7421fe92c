"""Under the isri rules, figures and reports are those of the ISRI tools."""

import json
import random
import shutil
import subprocess

import pytest

from evalkit.analysis.intervals import isri_estimate
from evalkit.scoring.isri_layout import character_report, word_report, zoning_report
from evalkit.scoring.score import score
from evalkit.scoring.tables import sum_tables
from tests.scoring.texts import PROSE, jumble, misread
from tests.support import data

with_tools = pytest.mark.skipif(
    not shutil.which("wordaccsum"), reason="the ISRI tools are not on PATH"
)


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


@with_tools
def test_totals_equal_the_tools_on_odd_texts(tool):
    rng = random.Random(0)
    alphabet = [*"aabAÉéßΣσςİя今カ12_.,:'’-  \n\n\t\r\f\xa0^~", "e\u0301"]
    for _ in range(60):
        truth = jumble(rng, alphabet, 120)
        files = [truth, misread(truth, 0.2, rng.random(), "a~^ \n").replace("\u0301", "")]
        result = score(*files, rules="isri")
        ours, theirs = character_report(result.tables), tool("accuracy", files=files)
        assert ours.split("\n")[:8] == theirs.split("\n")[:8], files
        ours, theirs = word_report(result.tables), tool("wordacc", files=files)
        assert ours.split("\n")[:5] == theirs.split("\n")[:5], files
        assert zoning_report(result.zoning) == tool("editop", files=files), files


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
