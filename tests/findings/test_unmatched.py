"""Runs of text are planted, so that their kind and length are known."""

import random
from dataclasses import replace

import pytest

import evalkit as api
from evalkit.analyses.comparison.views import compare
from evalkit.analyses.errors.views import error_rows
from evalkit.measures.error_kinds import ErrorKindMeasure
from evalkit.records import Document, Word
from evalkit.report.leaderboard import doubts
from evalkit.results.runaway import runaways
from evalkit.results.verdict import withheld
from tests.findings.test_findings import LINES, PAGE, kinds, run
from tests.helpers import evalkit
from tests.runs import run_of, sample
from tests.scoring.texts import PROSE

MADE_UP = "Visitors must report to the harbour office on arrival at the gate."
STORY = (
    f"{MADE_UP} Dogs are kept on a lead, and bicycles should be left beside the chapel. "
    "Tickets for the evening concert can be bought from any member of our committee. "
    "Nobody knows why the lighthouse keeper painted his kitchen yellow last autumn."
)
CHINESE = [
    "码头上的盐在开船之前都要过秤",
    "文书把每一袋都记在他的账本里",
    "河水结冰以后就用马车运往内地",
]
THAI = [
    "เกลือถูกชั่งที่ท่าเรือก่อนออกเดินทาง",
    "เสมียนจดทุกกระสอบลงในสมุดของเขา",
    "เมื่อแม่น้ำกลายเป็นน้ำแข็งจึงใช้เกวียน",
]
SCRIPTS = [
    (LINES, MADE_UP, " "),
    (CHINESE, "游客到达后必须向港务办公室报告", ""),
    (THAI, "ผู้มาเยือนต้องรายงานตัวต่อสำนักงานทันที", ""),
]


def split(truth, output):
    return api.score(truth, output).unmatched[:3]


@pytest.mark.parametrize(("lines", "other", "space"), SCRIPTS, ids=["en", "zh", "th"])
def test_each_kind_has_the_length_of_what_was_planted(lines, other, space):
    def size(text):
        return pytest.approx(api.score(text, "").characters, abs=3)

    page = space.join(lines)
    assert split(page, space.join([lines[0], other, *lines[1:]])) == (size(other), 0, 0)
    assert split(page, space.join([lines[0], *lines[2:]])) == (0, size(lines[1]), 0)
    assert split(page, space.join([page, *[lines[1]] * 5])) == (0, 0, size((space + lines[1]) * 5))
    assert split(page, space.join(lines[::-1])) == (0, 0, 0)
    assert split(page, space.join([*lines[1:], other])) == (size(other), size(lines[0]), 0)


@pytest.mark.parametrize("rate", [0.1, 0.5, 1])
@pytest.mark.parametrize("lines", [LINES, CHINESE], ids=["en", "zh"])
def test_garbled_text_is_misread(lines, rate):
    rng, page = random.Random(0), "\n".join(lines)
    for _ in range(20):
        garbled = "".join(rng.choice(page) if rng.random() < rate else c for c in lines[1])
        assert split(page, page.replace(lines[1], garbled)) == (0, 0, 0)


def test_a_table_read_by_columns_is_moved():
    rows = [["North", "120", "4,500.00"], ["South", "85", "310.50"], ["Westport", "7", "19.25"]]
    by_rows, by_columns = ("\n".join(map(" ".join, t)) for t in (rows, zip(*rows, strict=True)))
    assert split(by_rows, by_columns) == (0, 0, 0)


def test_other_words_in_place_of_a_sentence_are_invented_and_the_errors_add_up():
    results = run([PAGE], a=[PAGE.replace(LINES[1], MADE_UP)])
    rows = {row["kind"]: row for row in error_rows(results, "kinds", "a")}
    assert rows["invented"]["characters"] == pytest.approx(len(MADE_UP), abs=4)
    assert rows["omitted"]["characters"] == pytest.approx(len(LINES[1]), abs=4)
    assert sum(row["share"] for row in rows.values()) == pytest.approx(1)
    assert kinds(results) == ["invented", "omitted"]


def test_fluent_text_in_another_script_is_invented():
    assert kinds(run(["".join(CHINESE) * 9], a=[STORY])) == ["invented", "omitted"]


def test_chat_is_counted_apart():
    counts = ErrorKindMeasure().count(api.score(PAGE, Document(PAGE, chat="Here it is:")))
    assert {name: n for name, n in counts.items() if n} == {"chat_characters": 11}


def test_text_that_is_likely_on_the_page_is_not_invented():
    longer = f"{PAGE}\n{MADE_UP}"
    boxed = Document(longer, tuple(Word(word, (0, 0, 9, 9), None) for word in longer.split()))
    assert kinds(run([PAGE], a=[boxed])) == ["partial_truth"]
    assert kinds(run([PAGE], a=[longer], b=[longer])) == ["partial_truth"]
    assert kinds(run([PAGE], a=[longer], b=[PAGE])) == ["invented"]
    assert kinds(run([PAGE], a=["# " + longer.replace("clerk", "**clerk**")])) == ["invented"]


@pytest.mark.parametrize("more", [" as the barge." * 90, f" {STORY}"], ids=["loop", "story"])
def test_a_runaway_page_is_said_to_decide_the_total(more):
    results = run(
        [PAGE] * 20, tess=[PAGE.replace("k", "h")] * 20, model=[PAGE + more, *[PAGE] * 19]
    )
    [runaway] = runaways(results)
    assert "One runaway page (p0)" in runaway.text
    assert "100.00% on the other 19 pages" in runaway.text
    assert "Pages won: model 19 of 20, tess 1." in runaway.text
    assert runaway.text in doubts(results)
    assert withheld(results)
    assert compare(results)["more_pages"].isna().all()
    assert not runaways(run([PAGE] * 20, model=[PAGE + more] * 20))


def test_a_page_with_partial_truth_is_no_runaway():
    reads = [f"{PAGE} {STORY}", *[PAGE] * 9]
    assert not runaways(run([PAGE] * 10, a=reads, b=reads))


def test_the_report_opens_with_the_runaway_page(tmp_path):
    for name, text in {"truth": PAGE, "tess": PAGE.replace("k", "h"), "model": PAGE}.items():
        (tmp_path / name).mkdir()
        for n in range(6):
            (tmp_path / name / f"{n}.txt").write_text(text, "utf-8")
    (tmp_path / "model" / "0.txt").write_text(f"{PAGE} {STORY}", "utf-8")
    folders = (tmp_path / name for name in ("truth", "tess", "model"))
    said = evalkit("score", *folders, "--table", "kinds", "--out", tmp_path / "out").stdout
    page = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert "Pages won: model 5 of 6" in said
    assert page.index("Pages won: model 5 of 6") < page.index("Misread, invented, omitted")
    assert "would settle it" not in page


def test_a_page_of_dots_is_a_runaway_too():
    pages = [replace(sample(n), truth=PROSE[:90]) for n in range(20)]
    model = [PROSE[:90] + "." * 450 * (n == 3) for n in range(20)]
    [found] = runaways(run_of(pages, {"model": model, "rival": [PROSE[1:90]] * 20}))
    assert (found.engine, found.overtaken) == ("model", "rival")
    assert "Pages won: model 19 of 20" in found.text


@pytest.mark.parametrize(("clean", "kinds"), [(PROSE[:90], []), ("", ["empty_output"])])
def test_breaking_down_under_a_swept_defect_is_a_result_and_no_doubt(clean, kinds):
    pages = [
        replace(sample(f"{n}@{b}", source=n, series="blur", defects={"blur": b}), truth=PROSE[:90])
        for n in range(4)
        for b in (0, 3)
    ]
    results = run_of(pages, {"a": [clean, ""] * 4})
    assert [finding.kind for finding in results.findings] == kinds
    assert results.empty_outputs("a") == (4 if clean else 8)
