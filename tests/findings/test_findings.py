"""Each fault is planted in text that is otherwise right, so its kind and its share are known."""

import json
import random
from dataclasses import replace

import pytest

import evalkit as api
from evalkit.errors import EvalkitError
from evalkit.formats.documents import original_of
from evalkit.records import Document, Doubt, Sample, Word
from evalkit.report.leaderboard import leaderboard
from evalkit.results.headline import headline
from evalkit.results.verdict import withheld
from evalkit.scoring.causes import error_causes
from tests.helpers import evalkit
from tests.runs import run_of

LINES = [
    "Salt was weighed on the quay, before each sailing.",
    "The clerk wrote every sack into his book.",
    "When the river froze, carts took it inland,",
    "Though the road cost twice as much as the barge.",
]
PAGE = "\n".join(LINES)
GREEK = "Το καράβι έφυγε νωρίς από το λιμάνι"
HEBREW = "המלח נשקל על הרציף לפני כל הפלגה\nוהפקיד רשם כל שק בספרו"
CHINESE = "码头上的盐在开船之前都要过秤"
FRENCH = "L'été dernier, le négociant a pesé près du quai ce qu'il a déjà cédé à Noël."


def run(truths, doubt=None, **engines):
    file = doubt and original_of(b"", "truth.txt")._replace(doubts=(doubt,))
    samples = [Sample(f"p{n}", t, None, f"p{n}", truth_file=file) for n, t in enumerate(truths)]
    return run_of(samples, engines)


def kinds(results):
    return [finding.kind for finding in results.findings]


def by_line(turn, text):
    return "\n".join(map(turn, text.split("\n")))


@pytest.mark.parametrize(
    ("kind", "truth", "output", "said"),
    [
        ("empty_output", PAGE, " \n\f", "100% of its errors"),
        ("empty_truth", "", PAGE, "100% of a's errors"),
        ("partial_truth", LINES[1], PAGE, "add it to the truth."),
        ("wrong_script", GREEK, "To kapabi equye vwpic ano to Aipavi", "lang=ell"),
        ("wrong_script", "Соль взвешивали на пристани", "Conb B3BewnBann Ha npnctaHn", "lang=rus"),
        ("wrong_script", "港で塩を量ってから船が出た", "BCiaes 2 TH OMA HK", "lang=jpn"),
        ("private_use", "Die S\uf502iffe \ueba2nd da", "Die Schiffe ſind da", "100% of a's errors"),
        ("private_use", "Der Schi\ue000er kam", "Der Schiffer kam", "U+E000,ff"),
        ("private_use", "Der Schiffer kam", "Der Schi\ue000er kam", "a wrote non-standard"),
        ("spacing", CHINESE, " ".join(CHINESE), "100% of its errors"),
        ("spacing", PAGE, PAGE.replace(" ", ""), "--fold spaces"),
        ("spacing", PAGE, " ".join(PAGE), "--fold spaces"),
        ("reversed", HEBREW, by_line(lambda line: line[::-1], HEBREW), "100% of its errors"),
        ("reversed", HEBREW, by_line(lambda line: " ".join(line.split()[::-1]), HEBREW), "logical"),
        ("convention", PAGE.upper(), PAGE, "100% vanish with letter case ignored"),
        ("convention", PAGE, PAGE.replace("s", "ſ"), "--fold typography"),
        ("convention", PAGE * 2, (PAGE * 2).replace(",", "").replace(".", ""), "punctuation"),
        ("convention", FRENCH, FRENCH.translate(str.maketrans("éèàë", "eeae")), "diacritics"),
        ("convention", "fu\u0364r die Mu\u0364he " * 6, "für die Mühe " * 6, "rows u\u0364,ü"),
        ("order", PAGE, "\n".join(LINES[::-1]), "100% vanish"),
        ("loop", PAGE, PAGE + " as the barge." * 30, "repeated the same text"),
        ("loop", PAGE, f"{PAGE}\n{PAGE}", "repeated the same text"),
        ("loop", PAGE, PAGE[:60] + " the clerk" * 12, "repeated the same text"),
        ("refusal", PAGE, "I’m sorry, but I can’t help with that.", "declined"),
        ("refusal", PAGE, "Sorry, as a base VLM I am not trained to answer this.", "declined"),
        ("refusal", PAGE, "I don't have the ability to see images.", "declined"),
        ("refusal", PAGE, "There is no text in this image.", "declined"),
        ("refusal", GREEK, "I am unable to transcribe this image.", "declined"),
    ],
    ids=lambda value: ascii(value[:14]),
)
def test_a_fault_draws_its_own_finding_and_no_other(kind, truth, output, said):
    [finding] = run(
        [LINES[0].replace(",", "")[:-1], truth], a=[LINES[0].replace(",", "")[:-1], output]
    ).findings
    assert (finding.kind, finding.samples) == (kind, ["p1"])
    assert said in finding.text


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.3, 0.6, 0.9])
@pytest.mark.parametrize("truths", [LINES * 20, [PAGE] * 20, [FRENCH] * 20])
def test_misreading_and_garbling_draw_none(truths, rate):
    rng = random.Random(0)
    signs = ["", "", " ", *"ceilnoaSCI1.,'_~|-é", "rn", " ."]
    read = ["".join(rng.choice(signs) if rng.random() < rate else c for c in t) for t in truths]
    assert kinds(run(truths, a=read)) == []


@pytest.mark.parametrize(
    ("truth", "output"),
    [
        ("", ""),
        ("", "~ _ ,. ee i"),
        (PAGE, PAGE + "\n_ ,. ee i| ~~ ae SS -- oe ;: 1l '' eee =a .- ii"),
        ("Salt 4.\nRope 9", "Salt " + "." * 60 + " 4\nRope " + "." * 60 + " 9"),
        ("Row, row, row the barge along. " * 9, "Row, row, row tbe harge a1ong, " * 9),
        ("I cannot help you, said the clerk.", "I cannot help you, sald"),
        (PAGE + " α", PAGE.replace("e", "c") + " a"),
        (HEBREW, HEBREW.replace("ה", "ח").replace("ל", "").replace("ר", "ד")),
    ],
    ids=range(8),
)
def test_look_alikes_draw_none(truth, output):
    assert kinds(run([truth], a=[output])) == []


def test_a_stop_lost_on_some_lines_is_misreading():
    assert kinds(run([LINES[1]] * 60, a=[LINES[1][:-1]] * 15 + [LINES[1]] * 45)) == []


def test_overlapping_causes_are_one_total():
    truth, output = "“the light-\nhouse’s ﬁre” " * 9, '"the lighthouse\'s fire" ' * 9
    pair = api.score(truth, output)
    assert sum(error_causes(pair).values()) > pair.character_errors
    assert sum(pair.conventions.values()) == pair.character_errors
    [finding] = run([truth], a=[output]).findings
    assert finding.text.count("%") == 1
    assert "with --fold typography,hyphenation." in finding.text


def test_doubts_of_a_file_become_findings():
    for kind in ("order", "levels_disagree"):
        [finding] = run([PAGE], Doubt(kind, "it is odd"), a=[PAGE], b=[PAGE]).findings
        assert (finding.kind, finding.engine, "it is odd" in finding.text) == (kind, None, True)


def test_untranscribed_truth_is_left_out_and_a_blank_page_is_not():
    file = original_of(b"", "p.txt")._replace(doubts=(Doubt("empty_truth"),))
    page = Sample("page", PAGE, None, "page")
    samples = [
        page,
        Sample("drawn", "", None, "drawn", truth_file=file),
        replace(page, id="blank", truth=""),
    ]
    summary = headline(run_of(samples, {"a": [PAGE, PAGE, Document("~")]}))
    assert [summary["engines"][0][key] for key in ("samples", "character_errors")] == [2, 1]
    assert [finding[:3] for finding in summary["findings"]] == [("empty_truth", None, ["drawn"])]


def test_the_verdict_is_withheld_only_if_the_ranking_could_turn():
    truths, fair = [PAGE] * 10, [PAGE.replace("k", "h")] * 10
    turned = run(truths, fair=fair, gaps=["", *truths[1:]])
    assert "(empty output) could reverse the ranking of fair and gaps" in withheld(turned)
    assert [row[2:4] for row in leaderboard(turned)] == [
        ["Failed", "Empty"],
        ["0", "0"],
        ["0", "1"],
    ]
    assert withheld(run(truths, fair=fair, poor=["", *[PAGE.replace("e", "c")] * 9])) is None
    assert withheld(run(truths, fair=fair, loud=[PAGE.upper()] * 10))
    assert withheld(run(truths, fair=fair, loud=[PAGE.replace("e", "c").upper()] * 10)) is None


def test_no_engine_is_best_if_all_lack_the_script_and_a_requirement_can_say_so(tmp_path):
    texts = {"truth": GREEK, "a": "To kapabi equye vwpic ano to Aipavi", "b": "T kpb eqy vwpc"}
    for name, text in texts.items():
        (tmp_path / name).mkdir()
        for n in range(12):
            (tmp_path / name / f"{n}.txt").write_text(text, "utf-8")
    out = tmp_path / "out"
    said = evalkit("score", *(tmp_path / name for name in texts), "--out", out).stdout
    page = (out / "index.html").read_text("utf-8")
    why = json.loads((out / "summary.json").read_text("utf-8"))["verdict_withheld"]
    assert "every engine lacks a script" in why
    assert said.index("lang=ell") < said.index(why) < said.index("Accuracy")
    short = "a and b wrote another script in place of the truth&#39;s Greek on all 12 pages."
    assert page.index(short) < page.index("</header>") < page.index("lang=ell")
    assert "is best" not in page

    def verdict(forbid):
        return api.check(
            out, study={"requirements": [{"kind": "findings", "forbid": forbid}]}
        ).verdict

    assert [verdict(f) for f in ("Wrong script", ["loop", "wrong_script"], ["loop"])] == [
        "fail",
        "fail",
        "pass",
    ]
    with pytest.raises(EvalkitError, match="did you mean 'loop'"):
        verdict("loops")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("\ueba2\uf502 \ueada", "sich st"),
        ("ﻻ ﻛﺘﺎﺏ", "لا كتـــاب"),
        ("ＡＢ１２，ｶﾞ", "AB12,ガ"),
        ("بﹶ", "بَ"),
    ],
)
def test_typography_spells_forms_out(one, other):
    assert api.score(one, other, fold=["typography"]).character_errors == 0


@pytest.mark.parametrize("rules", ["default", "isri"])
def test_without_spaces_the_words_are_still_the_truths(rules):
    output = Document(
        "s alt wasweighcd\nhere",
        tuple(
            Word(t, None, c)
            for t, c in [("s", 0.5), ("alt", 0.9), ("wasweighcd", 0.3), ("here", 0.8)]
        ),
    )
    pair = api.score("salt was weighed here", output, fold=["spaces"], rules=rules)
    assert (pair.characters, pair.character_errors, pair.words, pair.word_errors) == (18, 1, 4, 1)
    assert pair.judged("word")[:2] == ([0.5, 0.3, 0.3, 0.8], [False, False, True, False])
