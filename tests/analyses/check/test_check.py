import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest

import evalkit as kit
from evalkit.analyses.check.text import stability_answers
from evalkit.records import Recognition, Sample, Word
from evalkit.store import Store
from tests.analyses.collection import census_note, made_run, text
from tests.helpers import evalkit, needs

PASS, FAIL, UNSURE = "pass", "fail", "too little data"


def verdicts(run, *requirements):
    return kit.check(run, study={"requirements": requirements}).requirements["verdict"].tolist()


def test_accuracy_is_judged_by_its_bounds():
    run = made_run({"a": [5, 15] * 10})  # 98.0%
    limits = [{"kind": "accuracy", "at_least": limit} for limit in (0.96, 0.979, "98.1%", 0.995)]
    assert verdicts(run, *limits) == [PASS, UNSURE, UNSURE, FAIL]
    assert verdicts(run, {"kind": "accuracy", "rate": "wer", "at_most": 0.2}) == [PASS]
    assert verdicts(made_run({"a": [0]}), limits[0]) == [UNSURE]


def test_groups_and_weights():
    samples = [
        Sample(f"p{n}", text(), None, f"p{n}", metadata={"year": 1900.0 + n // 10})
        for n in range(20)
    ]
    outputs, wanted = {"a": [1, 2] * 5 + [60, 70] * 5}, {"kind": "accuracy", "at_least": 0.98}
    run = made_run(outputs, samples)
    assert verdicts(run, wanted | {"each": "year"}) == [PASS, FAIL]
    assert verdicts(run, wanted, wanted | {"where": {"year": 1900}}) == [FAIL, PASS]
    weighted = made_run(outputs, samples, census=census_note({"x": (9900, 10), "y": (100, 10)}))
    assert verdicts(weighted, wanted, wanted | {"each": "year"}) == [PASS, PASS, FAIL]


def test_pages_failures_and_time():
    read = {"status": "ok", "recognition": Recognition(text()), "seconds": 0.5}
    run = made_run({"a": [read] * 99 + [{"status": "crash"}], "b": [0] * 100})
    pages = [{"kind": "pages", "share": share, "error": 0.02} for share in (0.06, 0.01)]
    assert verdicts(run, *pages) == [PASS, PASS, UNSURE, UNSURE]
    failures = [{"kind": "failures", "at_most": limit} for limit in (0, 0.04)]
    assert verdicts(run, *failures) == [FAIL, PASS, UNSURE, PASS]
    times = [{"kind": "time", "seconds": limit} for limit in (0.6, 0.4)]
    assert verdicts(run, *times) == [PASS, UNSURE, FAIL, UNSURE]


def test_breaking_point():
    wrong = {0: 1, 1: 2, 2: 10, 3: 90}
    samples = [
        Sample(f"{n}@{blur}", text(), None, str(n), series="blur", defects={"blur": float(blur)})
        for blur in wrong
        for n in range(12)
    ]
    run = made_run({"a": [count + n % 2 for count in wrong.values() for n in range(12)]}, samples)
    wanted = {"kind": "breaking_point", "parameter": "blur"}
    levels = [wanted | {"beyond": level} for level in (1.5, 2, 2.3, 2.9, 3, 9)]
    assert verdicts(run, *levels) == [PASS, PASS, UNSURE, FAIL, FAIL, FAIL]
    assert verdicts(run, wanted | {"beyond": 9, "target": 0.5}) == [UNSURE]


def cheque_reader(wrong_at_half):
    """Of 100,000 digits, 0.01% of the surest 40% are wrong, and so many of the surest 50%."""
    ranks = range(100_000)
    wrong = {*range(5000, 40_000, 10_000), *range(49_999, 40_000, -37)[: wrong_at_half - 4]}
    wrong |= set(range(50_000, 100_000, 7))
    words = [Word("x" if rank in wrong else "1", None, 1 - rank // 1000 / 100) for rank in ranks]
    return [
        Recognition(" ".join(word.text for word in words[page::499]), tuple(words[page::499]))
        for page in range(499)
    ]


def test_hulls_cheque_readers_both_pass_and_b_is_the_more_stable():
    outputs = {"A": cheque_reader(250), "B": cheque_reader(10)}
    samples = [
        Sample(str(n), read.text.replace("x", "1"), None, str(n))
        for n, read in enumerate(outputs["A"])
    ]
    wanted = [{"kind": "reject", "error": "0.2%", "accept": share} for share in (0.4, 0.7)]
    gate = kit.check(made_run(outputs, samples), study={"requirements": wanted})
    assert gate.requirements["verdict"].tolist() == [PASS, PASS, FAIL, FAIL]
    assert gate.stability["error"][:2].tolist() == pytest.approx([0.0001, 0.0001])
    assert gate.stability["further_error"][:2].tolist() == pytest.approx([0.005, 0.0002])
    assert next(stability_answers(gate)).startswith("B is the more stable")

    # C seems to rise the most, but may not rise at all.
    a, b = gate.stability[:1], gate.stability[1:2]
    for further_low, claim in (0.004, "B is"), (0, "No engine"), (float("nan"), "No engine"):
        c = a.assign(engine="C", further_error=0.01, further_low=further_low, further_high=0.05)
        answer = next(stability_answers(replace(gate, stability=pd.concat([a, b, c]))))
        assert answer.startswith(claim)
        assert ("C goes" in answer) == (claim == "No engine")


def test_reject_without_confidences_accepts_everything():
    run = made_run({"a": [1, 3] * 20, "b": [{"status": "crash"}] * 40})
    wanted = [{"kind": "reject", "error": error, "accept": 1} for error in (0.05, 0.01)]
    assert verdicts(run, *wanted) == [PASS, FAIL, FAIL, FAIL]


def scored(folder, name, wrong):
    for kind, counts in {"truth": [0] * len(wrong), f"{name}/ocr": wrong}.items():
        (folder / kind).mkdir(parents=True, exist_ok=True)
        for number, count in enumerate(counts):
            (folder / kind / f"{number}.txt").write_text(text(count))
    return kit.score_files(folder / "truth", folder / name / "ocr", out=folder / name / "results")


def test_baseline(tmp_path):
    before = [5, 10, 15] * 6
    scored(tmp_path, "old", before)
    wanted = {"kind": "baseline", "folder": str(tmp_path / "old/results")}
    changes = {"same": [0, 0], "better": [-2, -3], "worse": [1, 2], "noisy": [-5, 6]}
    found = {}
    for name, change in changes.items():
        run = made_run(
            {"ocr": [count + change[n % 2] for n, count in enumerate(before)]},
            [Sample(f"{n}.txt", text(), None, str(n)) for n in range(18)],
        )
        found[name] = verdicts(run, wanted, wanted | {"rate": "cer"}, wanted | {"tolerance": 0.02})
    assert found == {
        "same": [PASS] * 3,
        "better": [PASS] * 3,
        "worse": [FAIL, FAIL, PASS],
        "noisy": [UNSURE, UNSURE, PASS],
    }
    assert verdicts(run, wanted | {"folder": str(tmp_path / "gone")}) == [UNSURE]


def test_command_status_junit_and_an_unfinished_run(tmp_path):
    results = scored(tmp_path, "new", [1, 2] * 5).folder
    with pytest.raises(kit.EvalkitError, match="nothing to check"):
        kit.check(results)
    study, junit = tmp_path / "gate.toml", tmp_path / "junit.xml"
    met = '[[requirements]]\nkind = "accuracy"\nat_least = 0.9\nname = "<a&\\u0001\\"]]>"\n'
    study.write_text(met)
    evalkit("check", results, "--study", study, "--junit", junit)
    study.write_text(met + '[[requirements]]\nkind = "pages"\nshare = 0.01\nerror = 0.02\n')
    done = evalkit("check", results, "--study", study, "--junit", junit, "--json", status=1)
    assert json.loads(done.stdout)["verdict"] == UNSURE
    cases = ElementTree.parse(junit).findall(".//testcase")
    assert cases[0].get("name") == '1. <a&\ufffd"]]>'
    assert [len(case.findall("failure")) for case in cases] == [0, 1]
    with pytest.raises(kit.EvalkitError, match="never overwritten"):
        kit.check(results, study=study, junit=study)

    with Store.create(results) as store:
        store.put_samples([replace(next(store.samples()), id="unread")])
    assert verdicts(results, {"kind": "accuracy", "at_least": 0.9}) == [UNSURE]


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ({"kind": "acuracy"}, "did you mean 'accuracy'"),
        ({"at_least": 0.9}, "give its `kind`"),
        ({"kind": "accuracy", "at_least": 98}, "at_least: should be a share"),
        ({"kind": "accuracy", "at_most": 0.1}, "needs `at_least`"),
        ({"kind": "time", "seconds": 1, "engine": "ocrd"}, "did you mean 'ocrad'"),
        ({"kind": "time", "seconds": 1, "each": "fnt"}, "did you mean 'font'"),
        ({"kind": "time", "seconds": 1, "where": {"blur": 3}}, "unknown blur '3'"),
        ({"kind": "breaking_point", "parameter": "sens", "beyond": 1}, "needs a `sweep`"),
    ],
)
def test_mistakes_are_found_before_any_reading(requirement, message, tmp_path):
    dataset = {"text": "prose", "count": 2, "sweep": {"blur": [1, 2]}}
    with pytest.raises(kit.EvalkitError, match=message):
        kit.run({"datasets": [dataset], "requirements": [requirement]}, "ocrad", out=tmp_path / "r")
    assert not (tmp_path / "r").exists()


@needs("ocrad")
def test_report_opens_with_the_verdict_and_outlives_its_baseline(tmp_path):
    study = {"datasets": [{"text": "prose", "count": 40}], "engines": ["ocrad"]}
    kit.run(study, out=tmp_path / "old", workers=1)
    study["requirements"] = [{"kind": "baseline", "folder": str(tmp_path / "old")}]
    kit.run(study, out=tmp_path / "new", workers=1)
    page = tmp_path / "new/index.html"
    assert page.read_text().index("Verdict: pass") < page.read_text().index("ocrad reads with")
    shutil.rmtree(tmp_path / "old")
    kit.write_report(tmp_path / "new")
    assert "Verdict: too little data" in page.read_text()
    assert str(tmp_path) not in page.read_text() + (tmp_path / "new/summary.json").read_text()


def test_exactly_the_share_is_not_under_it():
    run = made_run({"a": [50] + [0] * 9}, census=census_note({"all": (10, 10)}))
    pages = [{"kind": "pages", "share": share, "error": 0.02} for share in (0.1, 0.101)]
    assert verdicts(run, *pages) == [FAIL, PASS]
    words = [{"kind": "reject", "error": error, "accept": 1} for error in (0.05, 0.051)]
    assert verdicts(run, *words) == [FAIL, UNSURE]
