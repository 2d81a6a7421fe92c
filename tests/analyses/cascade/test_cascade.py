import json
import random
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.cascade_quality import USEFUL, USELESS, simulate
from evalkit.analyses.cascade import stats
from evalkit.analyses.cascade.section import section
from evalkit.analyses.cascade.signals import SIGNALS, signals_of
from evalkit.analyses.cascade.text import rule_code
from evalkit.analyses.cascade.views import cascade, cascade_curve, search, summarise
from evalkit.analyses.results import Results
from evalkit.cli.leaderboard import print_results
from evalkit.records import MAP_SERIES
from evalkit.report import charts
from evalkit.report.blocks import Chart, Table
from evalkit.support.plain import to_json
from tests.analyses.test_sections import RUNS, TIMES
from tests.runs import misreading, run_of, sample, words

pytestmark = pytest.mark.filterwarnings("error")

PAGES = [sample(number) for number in range(40)]
SECONDS = {"quick": 0.1, "slow": 2.0}
BAD, GOOD = words((misreading(PAGES[0], 30), 0.5)), words((misreading(PAGES[0], 2), 0.8))
ENGINES = {"slow": [1] * 40, "quick": [BAD, GOOD, GOOD, GOOD] * 10}


def row_of(run):
    [row] = cascade(run).to_dict("records")
    return row


def priced(**engines):
    return {"keying": 1, "correction": 1, "engines": engines}


def test_the_known_best_cascade(capsys):
    run = run_of(PAGES, ENGINES, SECONDS)
    [row] = Results(run).cascade().to_dict("records")
    assert (row["verdict"], row["cheap"], row["dear"]) == ("worthwhile", "quick", "slow")
    assert row["signal"] == "mean_confidence"
    assert row["threshold"] == pytest.approx(0.655, abs=0.006)
    assert row["sent"] == 0.25
    assert row["cost"] == pytest.approx(0.1 + 0.25 * 2)
    assert row["accuracy"] == pytest.approx(1 - (0.25 * 0.01 + 0.75 * 0.02))
    # The same time buys the slow engine alone on 0.5 / 1.9 of the pages.
    assert row["yardstick_accuracy"] == pytest.approx(0.91 + 0.08 * 0.5 / 1.9)
    assert row["gain"] == pytest.approx(row["accuracy"] - row["yardstick_accuracy"])
    curve = cascade_curve(run)[["sent", "cost", "accuracy"]].to_numpy()
    assert curve == pytest.approx(np.array([[0, 0.1, 0.91], [0.25, 0.6, 0.9825], [1, 2.1, 0.99]]))
    assert json.loads(to_json(summarise(run)))["cascade"][0]["threshold"] == row["threshold"]
    print_results(Results(run))
    assert "To save time, read every page with quick" in capsys.readouterr().out


@pytest.mark.parametrize("rate", ["character_accuracy", "cer"])
def test_the_section(rate):
    with charts.styled():
        found = section(run_of(PAGES, ENGINES, SECONDS).judged_by(rate))
        assert all(charts.svg(b.figure, "c") for b in found.blocks if isinstance(b, Chart))
    assert all(
        len(r) == len(b.header) for b in found.blocks if isinstance(b, Table) for r in b.rows
    )
    against = "99.0%" if rate == "character_accuracy" else "1.0%"
    assert f"in 600 ms a page, against {against} in 2 s for slow alone" in found.answer[1].text


def test_prices_come_before_time():
    slow = [replace(words((misreading(PAGES[0], 1), 1)), input_tokens=1000, output_tokens=100)] * 40
    costs = priced(slow={"input_price": 2, "output_price": 10}, quick={"page_price": 0.0001})
    row = row_of(run_of(PAGES, ENGINES | {"slow": slow}, {"quick": 9, "slow": 1}, costs=costs))
    assert (row["verdict"], row["cheap"], row["cost_unit"]) == ("worthwhile", "quick", "price")
    assert row["cost"] == pytest.approx(0.0001 + 0.25 * 0.003)
    assert row_of(run_of(PAGES, ENGINES, SECONDS, costs=priced()))["cost_unit"] == "seconds"


def test_an_engine_priced_by_tokens_that_it_never_counts_is_not_free():
    assert cascade(run_of(PAGES, ENGINES, SECONDS, costs=priced(slow={"input_price": 2}))).empty


def test_a_cascade_of_free_engines_surely_costs_nothing():
    costs = priced(paid={"page_price": 0.001})
    row = row_of(run_of(PAGES, ENGINES | {"paid": [50] * 40}, costs=costs))
    assert [row["cost"], row["cost_high"]] == [0, 0]


def test_failures_and_empty_output_are_sent_and_paid_for():
    row = row_of(run_of(PAGES, ENGINES | {"quick": [None, "", 1, 1, 1] * 8}, SECONDS))
    assert [row["sent"], row["cost"], row["accuracy"]] == pytest.approx([0.4, 0.9, 0.99])


def test_an_engine_without_confidences_is_doubted_by_its_text():
    row = row_of(run_of(PAGES, ENGINES | {"quick": ["_a" * 50, 2, 2, 2] * 10}, SECONDS))
    assert (row["signal"], row["sent"]) == ("letters_and_digits", 0.25)


def test_a_cascade_can_beat_both_engines():
    run = run_of(PAGES, ENGINES | {"slow": [1, 20, 20, 20] * 10}, SECONDS)
    row = row_of(run)
    assert (row["verdict"], row["yardstick"]) == ("worthwhile", ["quick"])
    assert row["gain"] == pytest.approx(0.9825 - 0.91)
    assert section(run).answer[0].text.startswith("For the fewest errors")


@pytest.mark.parametrize(
    ("engines", "pages", "verdict"),
    [
        ({"slow": [40] * 40}, 40, "cheapest is best"),
        ({"quick": [30, 2, 2, 2] * 10}, 40, "could be chance"),
        ({"slow": [29, 30, 30, 30] * 10}, 40, "cheapest is best"),
        ({}, 9, "too few pages"),
    ],
)
def test_no_cascade_is_one_sentence(engines, pages, verdict, capsys):
    reads = {label: each[:pages] for label, each in (ENGINES | engines).items()}
    run = run_of(PAGES[:pages], reads, SECONDS)
    assert row_of(run)["verdict"] == verdict
    sentence, _ = section(run).answer
    assert "is not advised" in sentence.text
    print_results(Results(run))
    assert "read every" not in capsys.readouterr().out


def test_a_sure_but_small_gain_is_not_advised():
    bad, good = (words((misreading(PAGES[0], n), c)) for n, c in ((34, 0.5), (30, 0.8)))
    engines = {"quick": [bad, good] * 100, "slow": [30] * 200}
    assert (
        row_of(run_of(list(map(sample, range(200))), engines, SECONDS))["verdict"] == "small gain"
    )


def test_no_advice_while_the_ranking_is_in_doubt(monkeypatch):
    monkeypatch.setattr("evalkit.analyses.cascade.views.withheld", lambda run: "No verdict.")
    assert row_of(run_of(PAGES, ENGINES, SECONDS))["verdict"] == "withheld"


def test_nothing_without_costs_or_a_second_working_engine():
    dead = run_of(PAGES, ENGINES | {"quick": [None] * 40}, SECONDS)
    for run in (run_of(PAGES, ENGINES), run_of(PAGES, ENGINES, {"slow": 1.0}), dead):
        assert cascade(run).empty and cascade_curve(run).empty
        assert (summarise(run), section(run)) == ({}, None)


def test_copies_and_books_are_held_out_whole_and_maps_are_left_out():
    copies = [sample(n, source=n // 2) for n in range(30)]
    mapped = [sample(n, series=MAP_SERIES) for n in range(30, 40)]
    groups = search(run_of(copies + mapped, ENGINES, SECONDS)).pages.groups
    assert groups.tolist() == [n // 2 for n in range(30)]
    books = [sample(n, metadata={"book": f"b{n // 4}"}) for n in range(40)]
    assert search(run_of(books, ENGINES, SECONDS)).pages.groups.tolist() == sorted([*range(10)] * 4)


def test_a_sweep_has_no_say_in_the_advice():
    swept = [sample(f"{n}@blur=3", source=n, series="blur") for n in range(40)]
    assert section(run_of(swept, ENGINES, SECONDS)) is None
    engines = {"slow": [1] * 80, "quick": [BAD] * 40 + ENGINES["quick"]}
    assert row_of(run_of(swept + PAGES, engines, SECONDS)) == row_of(
        run_of(PAGES, ENGINES, SECONDS)
    )


def test_accuracy_allows_for_rare_ruined_pages_that_give_no_sign():
    assert simulate(USEFUL["60 pages, 5% ruined"], 80, 20_000).accuracy_held >= 0.9


def test_a_page_has_no_say_in_its_own_rule():
    """Only one source shows that sending helps, so held out it is never sent."""
    pages = [sample(n, source=n // 4) for n in range(40)]
    row = row_of(run_of(pages, {"quick": [BAD] * 4 + [GOOD] * 36, "slow": [3] * 40}, SECONDS))
    assert 0.5 < row["threshold"] <= 0.8
    assert [row["sent"], row["accuracy"]] == pytest.approx([0, 1 - (4 * 0.3 + 36 * 0.02) / 40])
    assert row["verdict"] != "worthwhile"


@pytest.mark.parametrize("name", SIGNALS)
def test_the_printed_rule_is_the_one_that_was_judged(name):
    rng, scope = random.Random(0), {}
    exec(rule_code(stats.Rule(0, 1, name, 0.55)), scope)
    for _ in range(200):
        texts = ["".join(rng.choices("aZ9é語٣_,—\ud800", k=3)) for _ in range(rng.randrange(4))]
        answer = words(*((text, rng.random() ** 0.5) for text in texts))
        given = {"text": answer.text, "confidences": [word.confidence for word in answer.words]}
        value = dict(zip(SIGNALS, signals_of(answer), strict=True))[name]
        assert scope["is_doubtful"](given[SIGNALS[name].argument]) == (not value or value < 0.55)


def test_the_signal_is_of_the_text_as_written_whatever_the_truth():
    pages = [replace(sample(n), truth=truth) for n, truth in enumerate(["abcd", "# **abcd**"])]
    run = run_of(pages, {"quick": ["# **abcd**"] * 2, "slow": [0, 0]}, SECONDS)
    assert search(run).pages.signals[0, "letters_and_digits"].tolist() == [4 / 9] * 2


@pytest.mark.parametrize("name", RUNS)
def test_odd_runs(name):
    samples, engines, _ = RUNS[name]
    many = [
        replace(s, id=f"{s.id}{n}", source=f"{s.source}{n}") for n in range(12) for s in samples
    ]
    run = run_of(many, {label: reads * 12 for label, reads in engines.items()}, TIMES)
    to_json(summarise(run))
    section(run)


@pytest.mark.parametrize(
    "name", ["30 pages", "40 very skewed pages", "16 pages, 20 copies of each"]
)
def test_simulated_advice_and_coverage(name):
    useless, useful = (simulate(worlds[name], 80, 20_000) for worlds in (USELESS, USEFUL))
    assert useless.advised <= 0.05 < 0.4 <= useful.advised
    assert min(useful[1:]) >= 0.9
