import pytest

from evalkit.errors import EvalkitError
from evalkit.scoring.classes import character_class
from evalkit.scoring.isri_layout import character_report, word_report
from evalkit.scoring.score import score
from evalkit.scoring.tables import TABLES, sum_tables


def values(tables, name, **options):
    return [tuple(row.values()) for row in tables.rows(name, **options)]


def test_confusions_operations_and_marks():
    tables = score("flour at 10\n", "^nour ^at 1~ x\n", rules="isri").tables
    assert values(tables, "confusions") == [("0", "~ x", 3, 3), ("fl", "n", 2, 2)]
    assert values(tables, "operations")[0] == ("marked", 1, 2, 2, 5)
    assert values(tables, "marks") == [(1, 2, 1, 0.25, 1.0)]


def test_marks_stay_on_their_characters_under_folds():
    result = score(
        "a lighthouse\n", "“A”  LIGHT-\nH^0USE\n", rules="isri", fold="case,punctuation,hyphenation"
    )
    assert values(result.tables, "confusions") == [("o", "0", 1, 1)]


def test_groups_take_clusters_and_spaces_and_follow_the_folds():
    tables = score("Aq\u0303 1 2", "aq 12", fold=["case"]).tables
    groups = {"letters": "Aq\u0303", "gaps": " ", "absent": "z"}
    assert values(tables, "groups", groups=groups) == [
        ("letters", 2, 1, 0.5),
        ("gaps", 2, 1, 0.5),
        ("absent", 0, 0, None),
    ]


def test_distinct_words_and_phrases_are_counted_within_a_page():
    pairs = [("The mast mast", "the mast must"), ("mast high", "must high")]
    tables = sum_tables(score(*pair, stopwords=["THE"]) for pair in pairs)
    assert values(tables, "words")[1:] == [("mast", 3, 2, 1 / 3, False), ("the", 1, 0, 1, True)]
    assert values(tables, "distinct_words") == [("1", 2, 1, 0.5), ("2", 1, 0, 1)]
    assert [row[1:3] for row in values(tables, "phrases")] == [(5, 2), (3, 2), (1, 1)]
    assert [row[1:3] for row in values(tables, "word_kinds")] == [(1, 0), (4, 2), (3, 1)]


@pytest.mark.parametrize("scores", [[], [score("", "")], [score("", "x\x1b")], [score("x", "")]])
def test_every_table_copes_with_empty_texts(scores):
    tables = sum_tables(scores)
    assert all(isinstance(tables.rows(name), list) for name in TABLES)
    assert "\x1b" not in character_report(tables) + word_report(tables)


def test_classes():
    assert [character_class(c) for c in ("7", "é", "×", "’", "я", "q\u0303", "今", "ሀ")] == [
        *("ASCII Digits", "Latin1 Lowercase Letters", "Latin1 Special Symbols"),
        *("General Punctuation", "Cyrillic", "ASCII Lowercase Letters"),
        *("CJK Unified Ideographs", "Ethiopic"),
    ]


def test_mistakes_are_named():
    with pytest.raises(EvalkitError, match="did you mean 'confusions'"):
        score("a", "b").tables.rows("confusion")
    with pytest.raises(EvalkitError, match="different rules"):
        score("a", "b").tables + score("a", "b", rules="isri").tables
