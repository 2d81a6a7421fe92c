import random
from dataclasses import replace

import pytest

from evalkit.analyses.speed.section import section as speed_section
from evalkit.analyses.speed.views import speed, throughput
from evalkit.analyses.voting.stats import vote
from evalkit.analyses.voting.views import error_overlap, voting
from evalkit.scoring.rules import Rules
from evalkit.scoring.score import score
from tests.runs import run_of, sample

PAGES = [sample(number) for number in range(4)]


def test_speed_throughput_and_the_unbeaten():
    errors = {"exact": [0] * 4, "quick": [10] * 4, "beaten": [10] * 4, "dead": [None] * 4}
    run = run_of(PAGES, errors, {"exact": 2.0, "quick": 0.5, "beaten": 3.0, "dead": 0.001})
    table = speed(run)
    assert table["seconds"].tolist() == [2, 0.5, 3]
    assert table["beaten_by"].tolist() == [[], [], ["exact", "quick"]]
    quick = throughput(run).query("engine == 'quick'")["throughput"]
    assert quick.tolist() == [(400 - 40 * penalty) / 2 for penalty in range(11)]


def test_stored_output_has_no_speed():
    assert speed(run_of(PAGES, {"a": [1] * 4})).empty


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["the c1ock", "tbe clock", "the cloc"], "the clock"),
        (["rnodern times", "modern tirnes", "modern timess"], "modern times"),
        (["a x c", "a y c", "a z c"], "a x c"),
        (["", "second", "third"], "second"),
        (["", "", "", "abd", "abc", "xbc"], "abc"),
        (["", "", ""], ""),
        (["कि ताब", "की ताब", "कि तब"], "कि ताब"),
    ],
)
def test_vote(texts, expected):
    assert vote(texts, Rules()) == expected


def test_a_vote_mends_independent_errors():
    rng = random.Random(0)
    truth = "".join(rng.choices("abcdefghij", k=5000))

    def noisy():
        slips = (rng.choices([c, "", "x", c + "y"], [97, 1, 1, 1])[0] for c in truth)
        return "".join(slips)

    # Each text has 3% errors, and two of three seldom err side by side.
    assert score(truth, vote([noisy(), noisy(), noisy()], Rules())).cer < 0.008


def test_gain_and_overlap():
    pages = [replace(sample(number), truth="abcdefghij") for number in range(8)]
    texts = {"p": "PbcdefghiZ", "q": "abQdefghiZ", "r": "abcdRRghiZ"}
    run = run_of(pages, {label: [text] * 8 for label, text in texts.items()})
    [row] = voting(run).to_dict("records")
    assert (row["accuracy"], row["gain"]) == pytest.approx((0.9, 0.1))
    assert (row["best"], row["different"]) == ("p", True)
    pair = error_overlap(run).set_index(["engine", "other"]).loc["r", "p"]
    assert pair.tolist() == pytest.approx([24, 8, 1 / 3, 0.2, 1 / 3])


def test_two_engines_cannot_vote():
    assert voting(run_of(PAGES, {"a": [1] * 4, "b": [2] * 4})).empty


@pytest.mark.parametrize(("slow", "trades"), [([1, 5, 4] * 4, False), ([0] * 12, True)])
def test_speed_trades_only_against_a_real_difference(slow, trades):
    reads = {"fast": [5, 1, 5] * 4, "slow": slow}
    run = run_of([sample(n) for n in range(12)], reads, seconds={"fast": 1, "slow": 2})
    assert ("only if time matters more" in speed_section(run).answer[0].text) == trades
