import random

import pytest

from evalkit.formats.fields import fields_in
from evalkit.measures.key_fields import RATES, KeyFieldMeasure
from evalkit.records import Document, Doubt, Region, TableCell
from evalkit.scoring.score import score

TRUTH = '{"shop": {"name": "Quay Ltd"}, "total": "12.60", "items": ["tea", "tea"], "tax": null}'
FORM = Document("Name: Ann Lee\nTown: Hull", key_fields=(("Name", "Ann Lee"), ("Town", "Hull")))


def only_fields(text):
    found = fields_in(text)
    doubts = (Doubt("not_a_transcription", "key_fields"),)
    return Document(found.text, key_fields=found.key_fields, doubts=doubts)


def rates(truth, output, **rules):
    counts = type("Counts", (), KeyFieldMeasure().count(score(truth, output, **rules)))
    return tuple(rate.of(counts) for rate in RATES.values())


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (TRUTH, 1),
        (f'As in {{"a": 1}}:\n```json\n{TRUTH}\n```\nAnything else?', 1),
        (f'{{"result": {TRUTH}}}', 1),
        (f"[{TRUTH}]", 1),
        ("{'Shop': {'Name': 'Quay Ltd'}, 'total': 12.6, 'items': ['tea', 'tea',], 'x': None}", 1),
        ('{shop: {name: "Quay Ltd"}, total: "12.60", items: ["tea", "tea"]}', 1),
        ('Sure: {shop: {"name": "Quay Ltd"}, total: 12.60, items: [tea, tea]} Done.', 1),
        ("```\n{\n  total: 12.60,\n  shop: {name: Quay Ltd},\n  items: [tea, tea]\n}\n```", 1),
        (TRUTH.replace("12.60", "12.6"), 6 / 8),
        (TRUTH.replace("null", '"1.00"'), 8 / 9),
        (TRUTH[: TRUTH.index("tea") + 2], 4 / 6),
        ('{"total": "Quay Ltd", "shop": {"name": "12.60"}}', 0),
        ("total: 12.60\nshop.name: Quay Ltd", 4 / 6),
        ("Quay Ltd\ntea\ntea\ntotal: 12.60", 0),
    ],
)
def test_f1(answer, expected):
    assert rates(only_fields(TRUTH), answer)[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("value", "text", "fold", "found"),
    [
        ('"12.60"', "Total:12.60.", "", 1),
        ('"12.60"', "112.60 1,12.60 12.605", "", 0),
        ('"60"', "12.60", "", 0),
        ("12.6", "12.60", "", 1),
        ("12", "120 12.5", "", 0),
        ('"Rope Walk"', "4 Rope\nWalk", "", 1),
        ('"Rope Walk"', "ROPE WALK", "", 0),
        ('"Rope Walk"', "4 ROPEWALK 5", "case,spaces", 1),
        ('"12.60"', "Total:12.60", "punctuation", 1),
        ('"東京"', "住所東京都", "", 1),
        ('["tea", "tea"]', "tea teas", "", 0.5),
    ],
)
def test_values_are_found_as_whole_tokens(value, text, fold, found):
    assert rates(only_fields(f'{{"key": {value}}}'), text, fold=fold)[1] == found


def test_a_printed_form():
    assert rates(FORM, FORM.text) == rates(FORM, "Town Hull Name\nAnn Lee") == (1, 1)
    assert rates(FORM, "Name: Hull\nTown: Ann Lee") == (0, 1)
    assert rates(FORM, "Name: Ann Lee") == (2 / 3, 0.5)
    rows = [["Name", "Town", "Age"], ["Ann Lee", "Hull", "9"]]
    cells = [
        Region(text, cell=TableCell(0, r, c))
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
    ]
    assert rates(FORM, Document("Name Town Age\nAnn Lee Hull 9", regions=tuple(cells))) == (1, 1)


def test_each_key_has_its_counts():
    parts = KeyFieldMeasure().parts(score(only_fields(TRUTH), "tea 12.60"))
    found = {key: (part["key_values_found"], part["key_fields"]) for key, part in parts.items()}
    assert found == {"shop.name": (0, 1), "total": (1, 1), "items": (1, 2)}
    measure = KeyFieldMeasure()
    assert measure.count(score(only_fields(TRUTH), "tea 12.60"))[measure.offered]


def test_any_answer_gets_a_score():
    draw = random.Random(0)
    for _ in range(500):
        answer = list(TRUTH)
        for _ in range(draw.randint(1, 6)):
            answer[draw.randrange(len(answer))] = draw.choice(["", *"{}[],:\"'\\\n/", "\\ud800"])
        assert all(0 <= rate <= 1 for rate in rates(only_fields(TRUTH), "".join(answer)))


def test_a_backslash_before_an_apostrophe_is_kept():
    assert fields_in(r"""{"a": "x\\'y\tz", 'b': 'it\'s'}""").text == "x\\'y\tz\nit's\n"


def test_bare_keys_are_fields_unless_they_are_print():
    assert fields_in("{shop: Ann's, time: 12:30}").key_fields == (
        ("shop", "Ann's"),
        ("time", "12:30"),
    )
    assert fields_in("The set {x: x > 0} is open") is None
