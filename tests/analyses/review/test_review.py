import json
import random

import numpy as np
import pytest
from click.testing import CliRunner
from Levenshtein import distance

import evalkit
from evalkit import EvalkitError
from evalkit.analyses.review.answers import read_answers
from evalkit.analyses.review.drawing import contending
from evalkit.analyses.review.pieces import cut_page
from evalkit.analyses.review.rounds import next_round
from evalkit.analyses.review.stats import Trials, difference, growth_to_settle
from evalkit.analyses.review.views import reviewed
from evalkit.cli import evalkit as command
from evalkit.records import Document, EngineInfo, Estimate, Outcome, Sample, Word
from evalkit.results.run import Run
from evalkit.scoring.rules import Rules, make_rules
from evalkit.store import Store
from tests.simulations.reviewer import Reviewer, misread, prose

RULES = Rules()
TRUTHS = {f"p{n}": prose(random.Random(n), 12) for n in range(12)}
OUTPUTS = {
    label: {name: misread(t, rate, random.Random(label + name)) for name, t in TRUTHS.items()}
    for label, rate in {"kestrel": 0.01, "merlin": 0.04, "osprey": 0.05}.items()
}


def normalised(texts):
    return {name: RULES.normalise(text) for name, text in texts.items()}


def true_cer(label):
    truths, read = normalised(TRUTHS), normalised(OUTPUTS[label])
    return sum(distance(truths[p], read[p]) for p in truths) / sum(map(len, truths.values()))


def stored(folder, outputs, truths=None):
    def document(text):
        return Document(text, tuple(map(Word, text.split())))

    with Store.create(folder) as store:
        names = next(iter(outputs.values()))
        store.put_engines(EngineInfo(label, label) for label in outputs)
        store.put_samples(Sample(name, (truths or {}).get(name), None, name) for name in names)
        store.put_outcomes(
            Outcome(name, label, "ok", document(text))
            for label, texts in outputs.items()
            for name, text in texts.items()
        )
        store.notes.finished = True
    return folder


def two(folder):
    return stored(folder, {label: OUTPUTS[label] for label in ("kestrel", "merlin")})


def saved(folder, answers, **more):
    file = folder.parent / "answers.json"
    file.write_text(json.dumps({"answers": answers, **more}))
    return file


def right(spots):
    reviewer = Reviewer(normalised(TRUTHS), map(normalised, OUTPUTS.values()))
    return [
        {"id": s.id, "text": reviewer.answer(s.sample, s.before, s.after, s.readings)}
        for s in spots
    ]


def shown(folder, **settings):
    return reviewed(Run(Store.open(folder), **settings))


@pytest.fixture
def unreported(monkeypatch):
    """The report is slow, and the first test covers it."""
    monkeypatch.setattr("evalkit.jobs.report.write_report", lambda folder: None)


def test_a_review_from_the_command_line_finds_the_true_differences(tmp_path):
    folder = stored(tmp_path / "run", OUTPUTS)
    assert "Drew 100 places" in CliRunner().invoke(command, ["review", str(folder)]).output
    files = [(folder / name).read_text("utf-8") for name in ("review.json", "review.html")]
    assert not any(label in text for label in OUTPUTS for text in files)
    listed, spots = json.loads(files[0])["spots"], evalkit.review(folder).spots
    assert [spot["id"] for spot in listed] == [spot.id for spot in spots]
    assert set(listed[0]) == {"id", "sample", "before", "after", "readings"}
    assert 3 <= sum(spot.undisputed for spot in spots) <= 25
    best = normalised(OUTPUTS["kestrel"])
    assert 30 < sum(s.readings[0] in best[s.sample] for s in spots if not s.undisputed) < 65

    arguments = ["review", str(folder), "--answers", str(saved(folder, right(spots)))]
    printed = CliRunner().invoke(command, arguments).output
    review = json.loads((folder / "summary.json").read_text("utf-8"))["review"]
    assert (review["answered"], review["best"], len(review["differences"])) == (100, "kestrel", 3)
    for pair in review["differences"]:
        true = true_cer(pair["engine"]) - true_cer(pair["against"])
        assert pair["low"] < true < pair["high"] < pair["low"] + 0.05
    for engine in review["engines"]:
        assert engine["low"] < 1 - true_cer(engine["engine"]) < engine["high"]
    for text in printed, (folder / "index.html").read_text("utf-8"):
        assert "kestrel is the most accurate" in text
        assert "all engines missed" in text


def test_answering_everything_gives_the_exact_figures(tmp_path, unreported):
    folder = two(tmp_path / "run")
    with Store.create(folder) as store:
        _, spots = next_round(Run(store), store, 2000)
    evalkit.review(folder, answers=saved(folder, right(spots)))
    found = shown(folder)
    true = true_cer("kestrel") - true_cer("merlin")
    assert found.differences[0][2:5] == pytest.approx([true] * 3, rel=0.01)
    assert found.accuracies["merlin"] == pytest.approx([1 - true_cer("merlin")] * 3, abs=5e-4)
    assert evalkit.review(folder).page is None
    for spot in spots:
        for label, words in spot.words.items():
            read = OUTPUTS[label][spot.sample].split()[words.start : words.stop]
            assert " ".join(read) in spot.readings


def test_an_output_is_read_once_for_all_its_places(tmp_path, monkeypatch):
    asked, scored = [], Run.scored
    monkeypatch.setattr(Run, "scored", lambda run, *key: asked.append(key) or scored(run, *key))
    with Store.create(two(tmp_path / "run")) as store:
        _, spots = next_round(Run(store), store, 100)
    assert sorted(asked) == sorted({(label, spot.sample) for spot in spots for label in spot.words})


def test_rounds_add_up_and_files_are_recognised(tmp_path, unreported):
    folder, other = two(tmp_path / "run"), stored(tmp_path / "other", OUTPUTS)
    first = evalkit.review(folder, count=30)
    file = saved(folder, right(first.spots[:20]), review=first.id)
    assert [evalkit.review(folder, answers=file).taken for _ in range(2)] == [20, 0]
    for _ in range(2):
        with pytest.raises(EvalkitError, match="another review"):
            evalkit.review(other, answers=file)
        evalkit.review(other, count=5)
    second = evalkit.review(folder, count=30)
    assert second.spots[:10] == first.spots[20:]
    evalkit.review(folder, answers=saved(folder, right(second.spots[5:])))
    assert (shown(folder).answered, shown(folder).passed_over) == (45, 5)
    late = [*right(first.spots[1:]), {"id": first.spots[0].id, "text": None}]
    assert evalkit.review(folder, answers=saved(folder, late, review=first.id)).taken == 5
    assert (shown(folder).answered, shown(folder).cannot_tell) == (50, 0)


def test_answers_outlast_other_engines_rules_and_output(tmp_path, unreported):
    folder = two(tmp_path / "run")
    evalkit.review(folder, answers=saved(folder, right(evalkit.review(folder, count=50).spots)))
    before = shown(folder).differences[0]
    assert shown(folder, rules=make_rules(fold=["case"])).differences == [before]
    assert shown(folder, rules=make_rules(fold=["punctuation"])).differences[0].value > before.value
    assert shown(folder, rules=make_rules("isri")).set_aside == 50

    added = shown(stored(folder, OUTPUTS))
    assert (added.differences[0], added.differences[1].value, added.best) == (before, None, None)
    changed = shown(stored(folder, {"merlin": OUTPUTS["osprey"]}))
    assert (changed.answered, changed.set_aside, changed.leader) == (50, 50, None)
    stored(folder, OUTPUTS)
    evalkit.review(folder, answers=saved(folder, right(evalkit.review(folder).spots)))
    after = shown(folder).differences[0]
    assert (shown(folder).answered, shown(folder).best) == (150, "kestrel")
    assert after.high - after.low < before.high - before.low


def test_the_truths_mistakes_are_listed_until_they_are_corrected(tmp_path, unreported):
    page = "It was the best of times and it was the worst of times in all the land"
    outputs = {"a": {"p": page.replace("land", "1and")}, "b": {"p": page.replace("all", "al1")}}
    outputs = {e: {"p": of["p"].replace("times", "ti-\nmes", 1)} for e, of in outputs.items()}
    truth = page.replace("best", "bset").replace("worst", "worſt")
    folder = stored(tmp_path / "run", outputs, {"p": truth})
    spots = evalkit.review(folder).spots
    assert sorted(sorted(s.readings) for s in spots) == [["best", "bset"], ["worst", "worſt"]]
    answers = [{"id": s.id, "text": "best" if "best" in s.readings else "worſt"} for s in spots]
    evalkit.review(folder, answers=saved(folder, answers))
    mistakes = evalkit.load(folder).truth_mistakes()
    assert mistakes[["before", "truth", "answer"]].to_numpy().tolist() == [
        ["It was the ", "bset", "best"]
    ]
    stored(folder, outputs, {"p": truth.replace("bset", "best")})
    assert evalkit.load(folder).truth_mistakes().empty
    assert not evalkit.review(folder).spots


@pytest.mark.parametrize("letters", ["abcdef", "日本語の文字", ["q̃", "ก้", "ב", "a"]])
@pytest.mark.parametrize("fold", [[], ["spaces"]])
def test_pieces_are_short_and_hold_every_error_once(letters, fold):
    chance, rules = random.Random(1), make_rules(fold=fold)
    text = prose(chance, 12, letters)
    for other in misread(text, 0.05, chance), "", text[:200] + text[450:], text + "\n" + text:
        for texts in [text, other], [other, text]:
            page = cut_page(texts, 2, rules)
            first, second = page.pieces(0), page.pieces(1)
            assert sum(map(distance, first, second)) == distance(*page.texts)
            assert max(map(len, first + second)) <= 90
            for number, guide in enumerate(page.guides):
                stretch = page.piece(guide, number).strip().join(page.context(guide, number))
                assert stretch in rules.normalise(texts[guide])


@pytest.mark.parametrize("hidden", [0, 0.4])
def test_a_tie_is_seldom_called_even_by_one_who_stops_early_or_cannot_tell_one_side(hidden):
    chance, fooled = np.random.default_rng(0), 0
    sizes = np.tile(chance.geometric(0.3, 200), 2).astype(float)
    leads = sizes * np.repeat([1, -1], 200)
    leads[: int(200 * hidden)] = np.nan
    for _ in range(40):
        order = np.argsort(chance.exponential(size=400) / sizes)
        drawn = (order[:n] for n in (8, 16, 32, 64, 128))
        looks = (Trials(sizes.sum(), sizes[n], leads[n], np.ones(len(n))) for n in drawn)
        fooled += any(not low <= 0 <= high for _, low, high in (difference([t]) for t in looks))
    assert fooled <= 2


def test_the_answers_needed_grow_with_the_square_of_the_margin():
    assert growth_to_settle(Estimate(1, -2, 4), 0) == 9
    assert growth_to_settle(Estimate(-2, -7, 3), 1) == 16
    assert growth_to_settle(Estimate(1, -2, 4), 1) is None


def test_a_damaged_file_gives_answers_or_a_clear_error(tmp_path):
    chance, file = random.Random(0), tmp_path / "answers.json"
    whole = b'{"review": "r", "answers": [{"id": "a", "text": "x"},\r\n{"id": "b", "text": null}]}'
    file.write_bytes(b"\xef\xbb\xbf" + whole)
    assert read_answers(file) == ("r", {"a": "x", "b": None})
    for _ in range(100):
        start = chance.randrange(len(whole))
        middle = chance.choice([b"", b"1", b"[]", b"{}", b'"', b"\xff", b"[" * 5000])
        file.write_bytes(whole[:start] + middle + whole[start + chance.randrange(6) :])
        try:
            assert read_answers(file).answers
        except EvalkitError as error:
            assert file.name in str(error)


def test_twins_do_not_keep_a_better_engine_out_and_a_hopeless_one_is_not_shown():
    truth = TRUTHS["p0"]
    twin, hopeless = (misread(truth, rate, random.Random(0)) for rate in (0.06, 0.4))
    page = {"hopeless": hopeless, "one": twin, "other": twin, "right": truth}
    engines, contenders = contending({"p": page}, RULES)
    assert set(engines[:contenders]) == {"one", "other", "right"}


@pytest.mark.parametrize(
    ("kept", "rate", "seeds"), [(0, 0, (0, 1)), (0.5, 0.01, (0, 1)), (1, 0.2, (0, 0))]
)
def test_two_engines_that_fail_alike_do_not_hide_the_one_that_works(kept, rate, seeds):
    truth = TRUTHS["p0"]
    one, other = (misread(truth[: int(kept * len(truth))], rate, random.Random(n)) for n in seeds)
    engines, contenders = contending({"p": {"one": one, "other": other, "right": truth}}, RULES)
    assert "right" in engines[:contenders]


def test_engines_that_fail_on_different_pages_are_measured_against_all_text(tmp_path, unreported):
    truths = {f"p{n}": prose(random.Random(n), 6) for n in range(40)}
    outputs = {
        label: {name: text * (n in pages) for n, (name, text) in enumerate(truths.items())}
        for label, pages in {"a": range(24), "b": range(24, 40)}.items()
    }
    folder = stored(tmp_path / "run", outputs)
    answers = [{"id": s.id, "text": max(s.readings)} for s in evalkit.review(folder).spots]
    evalkit.review(folder, answers=saved(folder, answers))
    for label, share in {"a": 0.6, "b": 0.4}.items():
        value, low, high = shown(folder).accuracies[label]
        assert low < share < high
        assert value == pytest.approx(share, abs=0.12)


def test_half_a_character_is_refused_before_it_is_stored(tmp_path):
    with pytest.raises(EvalkitError, match="answer 1 has a broken character"):
        read_answers(saved(tmp_path / "run", [{"id": "a", "text": "\ud800"}]))
