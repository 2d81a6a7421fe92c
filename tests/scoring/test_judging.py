import random

import pytest

from evalkit.records import Recognition, Word
from evalkit.scoring.folds import FOLDS
from evalkit.scoring.rules import RULE_SETS
from evalkit.scoring.score import score
from tests.scoring.texts import jumble

KEEPING_WORDS = [fold for fold in FOLDS if fold != "spaces"]


def read(text, *confidences):
    pairs = zip(text.split(), confidences, strict=True)
    return Recognition(text, tuple(Word(token, None, c) for token, c in pairs))


@pytest.mark.parametrize("rules", RULE_SETS)
def test_punctuation_is_no_word_and_a_token_may_hold_two(rules):
    output = read("a — well-knowm (fact)", 0.9, 0.1, 0.5, 0.8)
    result = score("a well-known (fact) indeed", output, rules=rules)
    assert result.judged("word") == ([0.9, 0.5, 0.5, 0.8], [False, False, True, False], 1)
    assert result.judged("field") == ([0.1], [True], 0)


def test_a_joined_word_is_as_sure_as_its_weaker_half():
    output = read("A LIGHT-\nHOUSF , ﬁne", 0.9, 0.7, 0.4, 0.1, 0.8)
    result = score("a lighthouse fine", output, fold=KEEPING_WORDS)
    assert result.judged("word") == ([0.9, 0.4, 0.8], [False, True, False], 0)
    assert result.judged("character").confidences == [0.9, *[0.7] * 6, *[0.4] * 6, *[0.8] * 4]
    assert result.judged("field").confidences == [0.4]
    assert result.wrong_words() == [1, 2]


def test_character_confidences_serve_the_words_of_a_chinese_line():
    words = (
        Word("今天下雪。", None, 0.7, (0.9, 0.8, 0.7, 0.2, 0.6)),
        Word("ok", None, 0.5, (1, 0.3)),
    )
    result = score("今天下雨。 ok", Recognition("今天下雪。 ok", words))
    assert result.judged("word") == ([0.9, 0.8, 0.7, 0.2, 0.5], [0, 0, 0, 1, 0], 0)
    assert result.judged("character").confidences == [0.9, 0.8, 0.7, 0.2, 0.6, 0.6, 1, 0.3]


def test_a_cluster_takes_the_least_of_its_code_points():
    word = Word("e\u0301ﬁx", None, 0.5, (0.9, 0.6, 0.3, 0.8))
    result = score("éfix", Recognition(word.text, (word,)), fold=["typography"])
    assert result.judged("character") == ([0.6, 0.3, 0.3, 0.8], [False] * 4, 0)


def test_output_without_confidences_or_text():
    assert score("low tide", "low tido").judged() == (None, [False, True], 0)
    assert score("low tide", Recognition()).judged() == ([], [], 2)
    assert score("low tide", "").judged("field") == ([], [], 1)
    assert score("", "").judged("field") == ([1.0], [False], 0)


def test_wrong_words_include_a_dropped_letter_and_a_speck():
    assert score("low tide at six", read("low tde at six |", *[1] * 5)).wrong_words() == [1, 4]


def test_each_word_keeps_its_own_confidence_under_any_rules():
    rng = random.Random(0)
    for _ in range(1500):
        # Each token holds a number, which says what its confidence must be.
        numbers = rng.sample(range(100), rng.randint(1, 6))
        noise = ["É", "e\u0301", "ﬁ", "İ", "-", "“", "今", "^", "~", "\u200f", "x", "\xad", "…"]
        tokens = [f"{jumble(rng, noise, 3)}+{n}+{jumble(rng, noise, 3)}" for n in numbers]
        text = "".join(token + rng.choice([" ", "\n", " \n\n"]) for token in tokens)
        result = score(
            jumble(rng, "1 ~x", 12),
            read(text, *(n / 100 for n in numbers)),
            rules=rng.choice(list(RULE_SETS)),
            fold=rng.sample(KEEPING_WORDS, rng.randint(0, 5)),
            equivalences=rng.choice([None, {"x": "y z"}, {"x x": "w"}]),
        )
        words, characters = result.judged("word"), result.judged("character")
        given = zip(result.word_alignment.output, words.confidences, strict=True)
        assert [c for word, c in given if word.isdigit()] == [n / 100 for n in numbers]
        given = zip(result.alignment.output, characters.confidences, strict=True)
        digits = [n / 100 for n in numbers for _ in str(n)]
        assert [c for character, c in given if character.isdigit()] == digits
        assert sum(words.wrong) + words.lost == result.word_errors
        assert sum(characters.wrong) + characters.lost == result.character_errors
