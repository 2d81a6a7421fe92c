import json
import random
from contextlib import suppress

import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import evalkit
from evalkit.analyses.agreement.text import cautions
from evalkit.analyses.prediction.saved_model import load_model
from evalkit.analyses.prediction.views import fit_run, page_symptoms
from evalkit.cli.score import command
from evalkit.corpus.datasets import find_samples
from evalkit.jobs.paths import as_run
from evalkit.support.output import record
from evalkit.synthesis.texts import read_paragraphs

WORDS = " ".join(read_paragraphs("prose")).split()
PAGES = [" ".join(WORDS[n * 80 : n * 80 + 80]) for n in range(24)]


def misread(text, rate, seed):
    rng = random.Random(f"{seed}{text}")
    return "".join(rng.choice("qxzjkvw") if rng.random() < rate else each for each in text)


def engines(**rates):
    return {name: [misread(page, rate, name) for page in PAGES] for name, rate in rates.items()}


def compared(outputs):
    return evalkit.score_files(pd.DataFrame(outputs), *outputs, without_truth=True)


def estimated(outputs):
    return compared(outputs).agreement().set_index("engine")["estimated_cer"]


def true_cer(texts):
    return evalkit.score(PAGES, [text or "" for text in texts]).cer


def folders(tmp_path, outputs, count=3):
    for name, texts in outputs.items():
        (tmp_path / name).mkdir()
        for number, text in enumerate(texts[:count]):
            if text is not None:
                (tmp_path / name / f"p{number}.txt").write_text(text, "utf-8")
    return [str(tmp_path / name) for name in outputs]


@pytest.mark.parametrize("rates", [(0.01, 0.03, 0.06), (0.0, 0.02, 0.3), (0.05, 0.15, 0.25)])
def test_independent_errors_are_recovered(rates):
    outputs = engines(**dict(zip("abc", rates, strict=True)))
    expected = list(map(true_cer, outputs.values()))
    assert list(estimated(outputs)) == pytest.approx(expected, rel=0.3, abs=0.003)


def test_two_poor_engines_that_fail_on_the_same_letters_do_not_outvote_a_good_one():
    def poor(text, seed):
        hard, own = random.Random(text), random.Random(seed + text)
        return "".join(own.choice("_#%&^|") if hard.random() < 0.2 else each for each in text)

    found = estimated(engines(good=0.005) | {e: [poor(p, e) for p in PAGES] for e in "ab"})
    assert 2 * found["good"] < min(found["a"], found["b"])


def test_a_copy_of_an_engine_is_no_second_witness():
    outputs = engines(a=0.05, b=0.01)
    outputs["copy"] = [misread(text, 0.0005, "copy") for text in outputs["a"]]
    assert estimated(outputs).isna().all()
    found = estimated(outputs | engines(c=0.03))
    assert list(found) == pytest.approx([0.05, 0.01, 0.05, 0.03], rel=0.3)


@pytest.mark.parametrize("lost", [None, "", "I'm sorry, I can't help with that."])
def test_lost_pages_are_errors_though_two_engines_lose_the_same(lost):
    outputs = engines(a=0.01, b=0.02, c=0.03)
    for name in "ab":
        outputs[name][:6] = [None] * 6
    expected = list(map(true_cer, outputs.values()))
    for name in "ab":
        outputs[name][:6] = [lost] * 6
    assert list(estimated(outputs)) == pytest.approx(expected, rel=0.15)


def test_an_engine_that_reads_nothing_is_not_a_third():
    found = estimated(engines(a=0.01, b=0.02) | {"dead": [""] * len(PAGES)})
    assert found["dead"] == 1
    assert found[["a", "b"]].isna().all()


def test_hyphens_and_ligatures_are_no_errors():
    outputs = engines(a=0.01, b=0.02, c=0.03)
    printed = [text.replace("fi", "ﬁ").replace("ing", "-\ning") for text in PAGES]
    assert estimated(outputs | {"a": printed})["a"] < 0.002


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("empty_output", lambda text: ""),
        ("refusal", lambda text: "I cannot transcribe this image."),
        ("loop", lambda text: text + " and so on" * 100),
        ("omitted", lambda text: text[:100]),
        ("invented", lambda text: text + " ".join(WORDS[-90:])),
        ("wrong_script", lambda text: "καλημέρα κόσμε " * 30),
        ("private_use", lambda text: text.replace("e", "\ue000")),
        ("order", lambda text: " ".join(text.split()[40:] + text.split()[:40])),
        ("spacing", lambda text: text.replace("e ", "e")),
        ("convention", str.upper),
    ],
)
def test_findings_need_no_truth(kind, change):
    pages = PAGES[:3]
    found = compared({"a": pages, "b": pages, "c": list(map(change, pages))}).findings
    assert [(each.kind, each.engine) for each in found] == [(kind, "c")]


def test_visual_order_is_found():
    text = "שלום עולם זהו משפט ארוך בעברית"
    assert compared({"a": [text], "b": [text], "c": [text[::-1]]}).findings[0].kind == "reversed"


def test_ordinary_misreading_is_no_finding_and_the_hardest_page_comes_first():
    outputs = engines(a=0.01, b=0.03, c=0.1)
    outputs["b"][7] = misread(PAGES[7], 0.3, "b")
    results = compared(outputs)
    assert not results.findings
    assert results.disagreement()["sample"][0] == "7"


@pytest.mark.parametrize(
    ("count", "said"), [(1, "nothing can be said"), (2, "cannot say which"), (3, "a hint")]
)
def test_the_terminal_says_only_what_is_known(tmp_path, count, said):
    paths = [*folders(tmp_path, engines(a=0.01, b=0.03, c=0.06))[:count], "--without-truth"]
    printed = CliRunner().invoke(command, paths).output
    assert said in printed
    assert "best" not in printed
    assert ("evalkit review" in printed) == (count > 1)
    rows = json.loads(CliRunner().invoke(command, [*paths, "--json"]).stdout)["agreement"]
    assert [row["estimated_cer"] is not None for row in rows] == [count == 3] * count


def test_the_report_has_every_page_that_any_engine_read(tmp_path):
    outputs = engines(a=0.01, b=0.03, c=0.06)
    for number, texts in enumerate(outputs.values()):
        texts[number] = None
    paths = folders(tmp_path, outputs, 5)
    results = evalkit.score_files(*paths, without_truth=True, out=tmp_path / "out")
    assert sorted(results.samples) == ["p0", "p1", "p2", "p3", "p4"]
    summary = json.loads((tmp_path / "out/summary.json").read_text("utf-8"))
    assert [row["failed"] for row in summary["agreement"]] == [1, 1, 1]
    assert "Where engines differ most" in (tmp_path / "out/index.html").read_text("utf-8")


def test_damaged_outputs_give_a_result_or_an_error(tmp_path):
    paths, rng = folders(tmp_path, engines(a=0.01, b=0.03, c=0.06), 1), random.Random(0)
    for _ in range(20):
        data = bytearray(PAGES[0].encode()[: rng.randrange(1, 300)])
        data[rng.randrange(len(data))] = rng.randrange(256)
        (tmp_path / rng.choice("abc") / "p0.txt").write_bytes(data)
        with suppress(evalkit.EvalkitError):
            assert len(evalkit.score_files(*paths, without_truth=True).agreement()) == 3


def test_a_draft_is_the_vote_and_no_truth_until_its_first_line_is_deleted(tmp_path):
    paths, drafts = folders(tmp_path, engines(a=0.01, b=0.015, c=0.02)), tmp_path / "drafts"
    results = evalkit.score_files(*paths, without_truth=True)
    files = evalkit.write_drafts(results, drafts)
    texts = [file.read_text("utf-8").partition("\n")[2] for file in files]
    assert evalkit.score(PAGES[:3], texts).cer < 0.003
    (scans := tmp_path / "scans").mkdir()
    for number in range(3):
        Image.new("L", (600, 800), 255).save(scans / f"p{number}.png")
    with pytest.raises(evalkit.EvalkitError, match=r"evalkit run \S+scans --without-truth"):
        find_samples(scans)
    with pytest.raises(evalkit.EvalkitError, match="3 drafts not taken as truth"):
        find_samples(scans, truth=drafts)
    with pytest.raises(evalkit.EvalkitError, match="3 drafts not taken as truth"):
        evalkit.score_files(drafts, paths[0])
    files[1].write_text(texts[1], "utf-8")
    assert [sample.id for sample in find_samples(scans, truth=drafts).samples] == ["p1.png"]
    assert list(evalkit.score_files(drafts, paths[0]).samples) == ["p1.gt.txt"]
    with pytest.raises(evalkit.EvalkitError, match="new or empty folder"):
        evalkit.write_drafts(results, drafts)


def test_disagreement_predicts_errors_that_leave_no_other_symptom(tmp_path):
    def lower(text, rate, seed):
        wrong = misread(text, rate, seed)
        return "".join(w if t.islower() else t for t, w in zip(text, wrong, strict=True))

    outputs = {"a": [lower(page, 0.005 * n, "a") for n, page in enumerate(PAGES)]}
    outputs |= engines(b=0.01, c=0.01)
    run = as_run(evalkit.score_files(pd.DataFrame(outputs | {"text": PAGES}), *outputs))
    measures = {name: {} for name in run.samples}
    fit = fit_run(run, measures)
    assert fit.quality.set_index(["engine", "model"])["spearman"]["a", "full"] > 0.9
    (tmp_path / "model.json").write_text(fit.model.to_json(), "utf-8")
    models = load_model(tmp_path / "model.json").engines["a"]
    assert "disagreement" in models.among(run.engines).models["full"].regression.features
    alone = models.among(run.engines[:1])
    assert not alone.peers
    assert "disagreement" not in alone.models["full"].regression.features
    unchecked = page_symptoms(run, "a", measures, ["0"])
    assert "no text from the other" in models.predict(["0"], measures, unchecked)["unlike_in"][0]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: " ".join(text.split()[40:] + text.split()[:40]),
        lambda text: " ".join([text, *WORDS[-40:]]),
    ],
)
def test_fluent_text_that_is_moved_or_added_is_not_blamed_on_the_other_engines(change):
    outputs = engines(b=0.05, c=0.07) | {"a": list(map(change, PAGES))}
    expected = list(map(true_cer, outputs.values()))
    assert list(estimated(outputs)) == pytest.approx(expected, rel=0.3)


def test_text_that_one_engine_alone_finds_is_not_left_out_in_silence(tmp_path):
    numbers = [str(random.Random(n).randrange(10**8)) for n in range(30)]
    outputs = {e: [misread(number, 0.05, e) for number in numbers] for e in "abc"}
    for name in "bc":
        outputs[name][:10] = [""] * 10
    said = " ".join(cautions(as_run(compared(outputs))))
    assert "leave out 10 pages where only a found anything" in said


def test_a_speck_on_a_blank_page_gives_no_estimate(tmp_path):
    paths = folders(tmp_path, {"a": [PAGES[0], ""], "b": ["", "17"]})
    ended = CliRunner().invoke(command, [*paths, "--without-truth"], catch_exceptions=False)
    assert "No two engines gave text for the same one" in ended.output


def test_an_estimate_that_rests_on_one_page_says_so():
    outputs = engines(a=0.005, b=0.02, c=0.04)
    assert not cautions(as_run(compared(outputs)))
    outputs["b"][1:] = [None] * (len(PAGES) - 1)
    assert "little text" in " ".join(cautions(as_run(compared(outputs))))


def test_an_engine_that_lost_some_pages_votes_on_the_others(tmp_path):
    outputs = engines(a=0.002, b=0.03, c=0.04)
    outputs["a"][12:] = [None] * 12
    files = evalkit.write_drafts(compared(outputs), tmp_path)
    texts = {file.name: file.read_text("utf-8").partition("\n")[2] for file in files}
    assert evalkit.score(PAGES[:12], [texts[f"{n}.gt.txt"] for n in range(12)]).cer < 0.005


@pytest.mark.parametrize("truth", ["", "Typeset by evalkit"])
def test_a_draft_replaces_no_truth(tmp_path, truth):
    (file := tmp_path / "0.gt.txt").write_text(truth, "utf-8")
    record(file)
    for out in (tmp_path, file, file / "below"):
        with pytest.raises(evalkit.EvalkitError, match="new or empty folder for the drafts"):
            evalkit.write_drafts(compared(engines(a=0.01)), out)
    assert file.read_text("utf-8") == truth
