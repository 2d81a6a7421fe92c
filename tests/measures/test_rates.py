"""Every analysis judges by the rate that is chosen."""

import json
from dataclasses import replace

import pytest

import evalkit as api
from evalkit.analyses.census.section import section
from evalkit.analyses.results import Results
from evalkit.jobs.report import finish
from evalkit.measures import MEASURES
from evalkit.measures.criterion import Rates
from evalkit.records import Document
from evalkit.scoring.counts import RATES as TEXT_RATES
from evalkit.store import Store
from tests.analyses.collection import census_note, made_run
from tests.helpers import evalkit, needs
from tests.runs import run_of, sample
from tests.scoring.texts import PROSE, misread

HALVES = PROSE[:139], PROSE[140:300]
TRUTH = "\n".join(HALVES)
RATES = [*TEXT_RATES, "order_free_accuracy"]


def swept(folder=None, **study):
    """`jumbled` has every character, in the wrong order; `sloppy` misreads more as blur grows."""
    pages = [
        replace(sample(f"{n}@{blur}", source=n, series="blur", defects={"blur": blur}), truth=TRUTH)
        for n in range(12)
        for blur in (0.0, 1.0, 2.0)
    ]
    sloppy = [misread(TRUTH, 0.06 * page.defects["blur"], n) for n, page in enumerate(pages)]
    engines = {"jumbled": ["\n".join(HALVES[::-1])] * len(pages), "sloppy": sloppy}
    results = Results(run_of(pages, engines, folder=folder, **study))
    if folder:
        finish(Store.create(folder))
    return results, pages, sloppy


@pytest.mark.parametrize("rate", RATES)
def test_each_analysis_gives_the_rate_of_the_pooled_texts(rate):
    results, pages, sloppy = swept(rate=rate, groups="blur")
    rising = Rates(MEASURES, rate).chosen.higher_is_better

    def pooled(blur):
        outputs = [text for text, p in zip(sloppy, pages, strict=True) if p.defects["blur"] == blur]
        value = getattr(api.score([TRUTH] * len(outputs), outputs), rate)
        return value if rising else 1 - value

    expected = pytest.approx([pooled(blur) for blur in (0, 1, 2)])
    for table in (results.degradation(), results.quality_groups()):
        assert table[table["engine"] == "sloppy"]["accuracy"].tolist() == expected
    rates = results.summary().set_index("engine")[rate]
    [pair] = results.compare().to_dict("records")
    assert pair["engine"] == (rates.idxmax() if rising else rates.idxmin())
    assert abs(pair["difference"]) == pytest.approx(rates.max() - rates.min())


def test_the_choice_decides_the_winner_and_the_requirements(tmp_path):
    swept(tmp_path)
    wanted = {"requirements": [{"kind": "accuracy", "at_least": 0.9, "engine": "jumbled"}]}
    for rate, answer, verdict in [
        ("order_free_accuracy", "jumbled is best", "pass"),
        ("character_accuracy", "could reverse the ranking of sloppy and jumbled", "fail"),
    ]:
        evalkit("report", tmp_path, "--rate", rate)
        assert json.loads((tmp_path / "summary.json").read_text("utf-8"))["rate"] == rate
        assert answer in (tmp_path / "index.html").read_text("utf-8")
        assert api.check(tmp_path, study=wanted).verdict == verdict


def test_a_target_for_errors_may_be_given_either_way():
    low, high = (swept(rate="wer", target=target)[0].breaking_points() for target in (0.2, 0.8))
    assert low.equals(high)
    assert 0 < low[low["engine"] == "sloppy"]["level"].dropna().item() < 1


@needs("ocrad")
def test_words_are_mastered_on_less_of_a_map_than_characters(tmp_path):
    settings = {"axes": {"blur": (0.5, 3.5)}, "set": {"thrs": 0.5}, "budget": 40, "target": 0.8}
    words, characters = (
        api.map("ocrad", rate=rate, out=tmp_path / rate, **settings).competency()["share"].item()
        for rate in ("word_accuracy", "character_accuracy")
    )
    assert 0 < words < characters


def test_an_unknown_rate_is_named_before_any_work(tmp_path):
    with pytest.raises(api.EvalkitError, match="did you mean 'word_accuracy'"):
        api.run("demo", "ocrad", rate="word_acuracy", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_limit_on_accuracy_is_not_met_by_a_rate_of_errors(tmp_path):
    swept(tmp_path, requirements=[{"kind": "accuracy", "at_least": 0.6, "engine": "jumbled"}])
    api.write_report(tmp_path, rate="wer")
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert summary["check"]["verdict"] == "too little data"


def test_a_census_puts_first_the_best_by_the_rate():
    reads = {"letters": [10] * 4, "words": [Document(" ".join(["word"] * 97 + ["x" * 60]))] * 4}
    results = made_run(reads, census=census_note({"x": (50, 2), "y": (50, 2)}))
    assert results.collection()["engine"][0] == "letters"
    said = section(results.judged_by("wer")._run).answer[0].text
    assert "Expect 3.00% WER from words" in said
