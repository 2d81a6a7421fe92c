import json
import pickle
import random

import pytest

from evalkit.errors import EvalkitError
from evalkit.scoring.folds import FOLDS
from evalkit.scoring.rules import Rules, make_rules
from evalkit.scoring.score import score
from tests.scoring.texts import jumble


@pytest.mark.parametrize(
    ("fold", "text", "expected"),
    [
        ("", "\ufeff a\u200f\u0301 \r\n\xa0b\f", "á b"),
        ("case", "İZMİR ΟΔΟΣ οδος ſﬁ", "izmir οδοσ οδοσ ſﬁ"),
        ("punctuation", "«Stop» — it's 3+4!", "Stop its 3+4"),
        ("diacritics", "déjà łódź uͤ ἄ ≠ שָׁ", "deja lodz u α ≠ ש"),
        ("diacritics", "हिन्दी が 한", "हिन्दी が 한"),
        ("typography", "“ﬁrſt”—it’s…", '"first"-it\'s...'),
        ("typography,diacritics", "ſ\u0307", "s"),
        ("hyphenation", "a-\nb c¬ \r\n d e⸗\nf g\xad\nh i\xadj", "ab cd ef gh ij"),
        (
            "hyphenation",
            "well-known 1914-\n18 so -\nthen end-\n",
            "well-known 1914- 18 so - then end-",
        ),
        ("punctuation,typography,hyphenation", "light⸗\nhouse—\nnow", "lighthouse now"),
    ],
)
def test_folds(fold, text, expected):
    assert make_rules(fold=fold).normalise(text) == expected


def test_isri_spacing_keeps_each_line_break():
    assert make_rules("isri").normalise(" a \t b \r\n\n\f\nc^d\n ") == "a b\ncd\n"
    assert make_rules("isri").normalise("e\u0301") == "e\u0301"


def test_equivalences_apply_once_longest_first_to_both_texts():
    table = {"a": "b", "b": "c", "ab": "X", "e\u0301": "e", "per cent": "%", ".": ""}
    assert make_rules(equivalences=table).normalise("a b ab é per\ncent.") == "b c X e %"
    assert score("\ueba7", "ſſi", equivalences={"\ueba7": "ssi", "ſ": "s"}).cer == 0


def test_rules_survive_json_and_pickle_and_differ_in_signature():
    variants = [
        Rules(),
        make_rules("isri"),
        make_rules(fold=["case", "hyphenation"]),
        make_rules(equivalences={"a": "b"}),
        make_rules(equivalences={"a": "c"}),
        make_rules(stopwords=["der"]),
        make_rules(stopwords=[]),
    ]
    for rules in variants:
        rules.normalise("é")
        assert Rules.from_json(json.loads(json.dumps(rules.to_json()))) == rules
        assert pickle.loads(pickle.dumps(rules)) == rules
    assert len({rules.signature for rules in variants}) == len(set(variants)) == len(variants)
    assert make_rules(fold="hyphenation, case") == variants[2]


def test_lines_lie_where_the_normalised_text_has_them():
    rng = random.Random(0)
    for _ in range(2000):
        rules = make_rules(fold=rng.sample(list(FOLDS), rng.randint(0, 3)))
        text = jumble(rng, "aÉﬁ-. \n\r\f\x85\u2028\u0301\u200f", 14)
        assert " ".join(rules.lines(text)) == rules.normalise(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "irsi"}, "did you mean 'isri'"),
        ({"fold": ["hyphens"]}, "did you mean 'hyphenation'"),
        ({"equivalences": {"": "x"}}, "replaces nothing"),
        ({"rules": Rules(), "fold": ["case"]}, "make_rules"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(EvalkitError, match=message):
        score("a", "b", **options)
