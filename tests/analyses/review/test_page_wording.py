import pytest

from evalkit.analyses.review.page_wording import direction, rules_in_words, spelt_out
from evalkit.scoring.rules import FOLDS, make_rules


@pytest.mark.parametrize(
    "named",
    [
        {"l9": "small letter L", "19": "digit one", "I9": "capital letter i"},
        {"cat": "Latin small letter a", "c\u0430t": "Cyrillic small letter a"},
        {"it's": "straight apostrophe", "it\u2019s": "curly apostrophe or closing quote"},
        {"a-b": "hyphen", "a\u2013b": "short dash (en)", "a—b": "long dash (em)"},
        {"thé": "Latin small letter e with acute", "the": "Latin small letter e"},
        {"in to": "a space", "into": "no space"},
        {"": "nothing is printed here", ".": "full stop"},
        {"a\u200cb": "Latin small letter a + zero width non-joiner", "ab": "Latin small letter a"},
        {"horse": "", "house": ""},
    ],
)
def test_look_alikes_are_named(named):
    for reading, name in named.items():
        assert " ".join(name for _, name in spelt_out(reading, list(named))["notes"]) == name


def test_a_wild_reading_does_not_hide_a_small_difference():
    pieces = spelt_out("modern", ["modern", "modem", "#@!%"])["pieces"]
    assert pieces == [("mode", False), ("rn", True)]


def test_direction_follows_most_letters():
    assert [direction(text) for text in ("l שלום עולם", "word א", "12")] == ["rtl", "ltr", "ltr"]


def test_every_fold_is_explained():
    assert len({tuple(rules_in_words(make_rules(fold=[f]))) for f in FOLDS}) == len(FOLDS)
    said = " ".join(rules_in_words(make_rules(fold=["case"], equivalences={"æ": "ae"})))
    assert "These count: accents," in said
    assert "“æ” as “ae”" in said
