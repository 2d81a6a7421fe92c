"""Order-free accuracy, zoning cost and the causes of errors."""

import random
import textwrap
from collections import Counter
from itertools import zip_longest

import pytest

from evalkit.scoring.causes import error_causes
from evalkit.scoring.folds import FOLDS
from evalkit.scoring.reordering import reorder
from evalkit.scoring.rules import RULE_SETS
from evalkit.scoring.score import score
from evalkit.scoring.zoning import Zoning
from tests.scoring.texts import PROSE, jumble, misread

LINES = textwrap.wrap(PROSE, 38)


def page(lines):
    return "".join(line + "\n" for line in lines)


def across(lines, gap):
    half = (len(lines) + 1) // 2
    return page(gap.join(row) for row in zip_longest(lines[:half], lines[half:], fillvalue=""))


LAYOUTS = {
    "shuffled": lambda lines: page(random.Random(0).sample(lines, len(lines))),
    "alternating": lambda lines: across(lines, "\n"),
    "merged": lambda lines: across(lines, " "),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("truth", [page(LINES), PROSE], ids=["lines", "paragraph"])
@pytest.mark.parametrize("rate", [0, 0.03, 0.15])
def test_reading_order_costs_next_to_nothing(layout, truth, rate):
    lines = [misread(line, rate, seed) for seed, line in enumerate(LINES)]
    in_order = score(truth, page(lines)).character_errors
    result = score(truth, LAYOUTS[layout](lines))
    assert result.cer > 0.4
    assert 0.9 * in_order <= result.order_free_errors <= 1.25 * in_order


def test_any_order_of_whole_lines_is_free_even_among_near_twins():
    rng = random.Random(0)
    for _ in range(300):
        forms = [
            "the {} lamps on the north quay were lit",
            "a crew of {}",
            "{}",
            "{} 1",
            "q\u0303{}",
        ]
        lines = [rng.choice(forms).format(rng.randrange(12)) for _ in range(rng.randint(2, 16))]
        output = page(rng.sample(lines, len(lines)))
        assert score(page(lines), output, rules=rng.choice(list(RULE_SETS))).order_free_errors == 0


def test_merged_columns_of_near_twins():
    left = [f"the {n} lamps on the north quay were lit" for n in range(8)]
    right = [f"a crew of {n} hauled seven crates aboard" for n in range(8)]
    assert score(page(left + right), across(left + right, " ")).order_free_errors == 0


def test_table_cells_read_by_column():
    rows = [("Oak", "12.50", "7"), ("Larch", "8.25", "31"), ("Pitch pine", "140.00", "2")]
    by_column = page(cell for column in zip(*rows, strict=True) for cell in column)
    assert score(page(map(" ".join, rows)), by_column).order_free_errors == 0


def test_chinese_columns():
    rng = random.Random(0)
    lines = ["".join(chr(rng.randrange(0x4E00, 0x5800)) for _ in range(18)) for _ in range(12)]
    assert score(page(lines), across(lines, " ")).order_free_errors == 0


def test_other_text_is_not_passed_off_as_disorder():
    result = score(page(LINES[:9]), page(LINES[9:18]))
    assert result.order_free_errors > 0.95 * result.character_errors
    assert score("listen", "silent").order_free_errors == 4


def test_reordering_only_reorders_and_never_mends_a_misreading():
    rng = random.Random(0)
    for _ in range(1500):
        lines = [jumble(rng, rng.choice(["ab ", "abcdefg q\u0303~-"]), 45) for _ in range(5)]
        read = [misread(line, rng.random() / 5, rng.random(), "a \n^") for line in lines]
        output = rng.choice(["\n", " ", ""]).join(rng.choices(read, k=rng.randint(0, 6)))
        fold = rng.sample(list(FOLDS), rng.randint(0, 2))
        result = score(page(lines), output, rules=rng.choice(list(RULE_SETS)), fold=fold)
        if (reordered := reorder(result)) is not None:
            assert Counter(reordered) == Counter(result.alignment.output)
        if not result.has_wildcards:
            # No order can mend a character that one side has more often than the other.
            truth, read = Counter(result.alignment.truth), Counter(result.alignment.output)
            assert result.order_free_errors >= max((truth - read).total(), (read - truth).total())


def test_zoning_counts_moves_and_prices_them():
    zoning = score("first block|second, longer block|", "second, longer block|first block|!").zoning
    assert (zoning.insertions, zoning.deletions, zoning.move_lengths) == (0, 1, {12: 1})
    total = sum([zoning, score("ab", "a").zoning], Zoning())
    assert [total.cost(threshold) for threshold in (0, 5, 12, 50)] == [1, 6, 13, 13]


def test_each_cause_is_what_its_fold_would_remove():
    pairs = [("a lighthouse", "a light-\nhouse"), ("Café’s", "cafe's"), ("tide.", "tido")]
    each = [error_causes(score(*pair)) for pair in pairs]
    assert {cause: sum(of[cause] for of in each) for cause in each[0]} == {
        "hyphenation": 2,
        "typography": 1,
        "case": 1,
        "diacritics": 1,
        "punctuation": 3,
        "spaces": 1,
        "reading order": 0,
    }
    assert "case" not in error_causes(score("A", "a.", fold=["case"]))
    shuffled = score(page(LINES), LAYOUTS["shuffled"](LINES))
    assert error_causes(shuffled)["reading order"] == shuffled.character_errors
