import random
import subprocess
import sys
from collections import Counter
from functools import cache

import jiwer
import pytest
from rapidfuzz.distance import LCSseq, Levenshtein

from evalkit.scoring import subsequence
from evalkit.scoring.counts import RATES, Counts, sum_counts
from evalkit.scoring.score import score
from tests.scoring.texts import PROSE, jumble, misread, replay


def test_every_rate_on_one_pair():
    result = score("The boat, left.", "the boat left at noon")
    assert result.counts == Counts(15, 10, 12, 3, 0, 3, 5, 4, 1, 1)
    assert {name: getattr(result, name) for name in RATES} == pytest.approx(
        {
            "character_accuracy": 5 / 15,
            "cer": 10 / 15,
            "normalised_cer": 10 / 22,
            "word_accuracy": 1,
            "wer": 1,
            "bag_of_words_error": 4 / 8,
            "field_error_rate": 1,
            "field_distance_rate": 10 / 22,
        }
    )


def test_a_rate_of_nothing_is_none_and_totals_weigh_by_length():
    blank = score("", "dust")
    assert (blank.character_errors, blank.cer, blank.wer, blank.normalised_cer) == (
        4,
        None,
        None,
        1,
    )
    assert blank.order_free_accuracy is None
    total = score("k", "h").counts + score("starboard", "starboard").counts
    assert (RATES["cer"].of(total), RATES["field_error_rate"].of(total)) == (0.1, 0.5)
    assert sum_counts([]) == Counts()


def test_a_cluster_is_one_character():
    assert score("q\u0303o 👍🏽", "qo 👍").differences() == [
        ("q\u0303", "q"),
        ("o ", "o "),
        ("👍🏽", "👍"),
    ]


def test_agrees_with_jiwer_where_the_definitions_do():
    truth = " ".join(word for word in PROSE.split() if word.isalpha())
    for seed in range(20):
        output = " ".join(misread(truth, seed / 40, seed, "aceo ").split())
        result = score(truth, output)
        assert result.cer == pytest.approx(jiwer.cer(truth, output))
        assert result.wer == pytest.approx(jiwer.wer(truth, output))


@pytest.mark.parametrize("longest", [12, 900])
def test_shortcuts_equal_the_definitions(longest):
    rng = random.Random(longest)
    for _ in range(400):
        truth = jumble(rng, rng.choice(["abA  ", "abé\u0303 今"]), longest)
        result = score(truth, misread(truth, rng.random() ** 3, rng.random(), "abB "))
        first, second = result.word_alignment[:2]
        common = LCSseq.similarity([w.lower() for w in first], [w.lower() for w in second])
        assert result.words_missed == len(first) - common
        assert result.word_errors == Levenshtein.distance(first, second)
        surplus = Counter(first)
        surplus.subtract(second)
        assert result.bag_of_words_errors == sum(map(abs, surplus.values()))
        assert result.character_errors == Levenshtein.distance(*result.alignment[:2])
        assert replay(result.alignment) == result.output
        runs = result.differences()
        assert "".join(run[0] for run in runs) == result.truth
        assert "".join(run[1] for run in runs) == result.output


def least_errors(truth, output):
    @cache
    def distance(i, j):
        if not i:
            return j
        cost = truth[i - 1] != "~"
        options = [distance(i - 1, j) + cost]
        if j:
            differs = cost and truth[i - 1] != output[j - 1]
            options += distance(i, j - 1) + 1, distance(i - 1, j - 1) + differs
        return min(options)

    return distance(len(truth), len(output))


def test_wildcards_give_the_true_minimum():
    rng = random.Random(0)
    for _ in range(3000):
        truth, output = jumble(rng, "aabc~", 12), jumble(rng, "aabc~", 12)
        result = score(truth, output, rules="isri")
        assert result.character_errors == least_errors(truth, output)
        assert result.characters == len(truth.replace("~", ""))
        assert replay(result.alignment) == output
        assert result.tables.rows("operations")[-1]["errors"] == result.character_errors
        counts = {row["character"]: row["count"] for row in result.tables.rows("characters")}
        assert counts == Counter(truth.replace("~", ""))


def test_halving_finds_a_longest_common_subsequence(monkeypatch):
    monkeypatch.setattr(subsequence, "_MOST_CELLS", 20)
    monkeypatch.setattr(subsequence, "_BLOCK", 7)
    rng = random.Random(0)
    for _ in range(300):
        truth, output = jumble(rng, "abcd", 50), jumble(rng, "abcd", 50)
        missed = subsequence.missed_places(truth, output)
        found, rest = [c for i, c in enumerate(truth) if i not in missed], iter(output)
        assert len(found) == LCSseq.similarity(truth, output)
        assert all(c in rest for c in found)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory in Linux's unit")
def test_a_long_repetitive_text_takes_little_memory_and_no_heavy_import():
    program = """
import sys
from evalkit.scoring.score import score
result = score("oar " * 50_000, "an " + ("oar " * 499 + "car ") * 100)
assert (result.character_errors, result.words_missed) == (103, 100)
assert result.tables.rows("phrases")[0]["missed"] == 100
assert result.zoning.insertions <= 100 and result.order_free_errors <= 103
assert not {"numpy", "pandas"} & set(sys.modules)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) < 150_000
