import math

import pytest

import evalkit as kit
from evalkit.analyses.cost.section import plan_section, section
from evalkit.analyses.cost.stats import UnitCosts, break_even
from evalkit.analyses.cost.text import break_even_text, plan_answer, spending
from evalkit.records import Recognition
from tests.analyses.collection import census_note, made_run, text


def test_the_papers_break_even_ratios():
    assert break_even(0.2, 0.5) == pytest.approx(10)
    assert break_even(0.05, 0.8) == pytest.approx(100)
    assert break_even(0) == math.inf
    assert break_even(0.1, checking=1.5) == 0


def test_ocr_costs_as_much_as_keying_at_the_break_even_ratio():
    ratio = break_even(0.1, 0.3, checking=0.2, training=0.05, markup=0.1)
    assert UnitCosts(1, ratio, 0.2, 0.05, 0.1).ocr(1, 0.7, 0.07) == pytest.approx(1)


def test_each_method_follows_the_papers_formula():
    priced = [Recognition(text(n), input_tokens=1000, output_tokens=200) for n in (1, 3) * 5]
    run = made_run({"omni": [10, 30] * 5, "tuned": [4, 6] * 5, "model": priced})
    engines = {
        "tuned": {"role": "style-specific", "training": "10%", "markup": 0.05},
        "model": {"page_price": 0.5, "input_price": 100, "output_price": 1000},
    }
    plan = kit.cost(run, keying=1, correction=4, checking=0.1, pages=1000, engines=engines)
    methods = plan.methods.set_index("engine")
    assert methods["cost"].to_dict() == pytest.approx(
        {
            "": 100_000,
            "omni": (0.1 + 4 * 0.2) * 100_000,
            "tuned": (0.1 + 0.9 * (0.1 + 4 * 0.05) + 0.05) * 100_000,
            "model": (0.1 + 4 * 0.02) * 100_000 + (0.5 + 0.1 + 0.2) * 1000,
        }
    )
    assert methods.loc["omni", "break_even"] == pytest.approx(0.9 / 0.2)
    assert plan.total.low < plan.total.value == pytest.approx(18_800)
    assert "Every page is checked" in plan.remarks[0]
    tuned = plan.methods.query("engine == 'tuned'").to_dict("records")[0]
    assert list(spending(plan, tuned).values()) == pytest.approx([0, 9000, 18_000, 15_000])


def test_the_plan_opens_with_the_cheapest_method_and_why(tmp_path):
    run = made_run({"poor": [19, 21] * 20, "good": [1, 3] * 20})

    def said(**costs):
        return plan_answer(kit.cost(run, **{"keying": 1, "correction": 2, "checking": 0.1} | costs))

    choice, why = said(out=tmp_path / "plan.html")
    assert choice == "The cheapest method is good."
    assert "costs 560.00 " in why
    assert why.endswith(
        "against 4,000 to key them all. A person checks every word, but retypes only 2.0% of the "
        "text. Against poor, at 2,000, fewer words need correcting."
    )
    assert "omnifont" not in (tmp_path / "plan.html").read_text("utf-8")
    assert said(engines={"good": {"page_price": 50}})[1].endswith("fees and set-up cost less.")
    choice, why = said(checking=1.5)
    assert choice == "The cheapest method is keying by hand."
    assert why.endswith("good, comes to 6,160, with 6,000 of that for checking.")


def test_each_stratum_gets_its_cheapest_method(tmp_path):
    design = census_note({"print": (900, 4), "script": (100, 4)})
    study = {"costs": {"keying": 1, "correction": 5, "checking": 0, "share": "1%", "error": "2%"}}
    run = made_run({"a": [1, 3, 1, 3, 40, 60, 40, 60]}, census=design, study=study)
    plan = kit.cost(run, out=tmp_path / "plan.html")
    assert plan.strata.loc[plan.strata["cheapest"], "method"].tolist() == ["omnifont", "keying"]
    assert plan.total.value == pytest.approx(900 * 5 * 2 + 100 * 100)
    assert plan.total.low < plan.total.value < plan.total.high
    assert "too few" in plan.remarks[0]
    assert "<svg" in (tmp_path / "plan.html").read_text()
    (tmp_path / "plan.html").write_text("mine")
    with pytest.raises(kit.EvalkitError, match="never overwritten"):
        kit.cost(run, out=tmp_path / "plan.html")


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ({"correction": None}, "--keying and --correction"),
        ({"checking": None}, "--checking"),
        ({"keyng": 1, "keying": None}, "did you mean 'keying'"),
        ({"keying": -1}, "costs.keying"),
        ({"share": 0.01}, "both"),
        ({"engines": {"b": {}}}, "unknown engine 'b'"),
        ({"engines": {"a": {"training": 0.1}}}, "used as it comes has no training"),
        ({"by": "shelf"}, "unknown field"),
    ],
)
def test_mistakes(costs, message):
    with pytest.raises(kit.EvalkitError, match=message):
        kit.cost(made_run({"a": [1, 2]}), **{"keying": 1, "correction": 2, "checking": 0} | costs)


def test_a_faultless_sample_does_not_make_correction_free():
    plan = kit.cost(made_run({"a": [0] * 12}), keying=1, correction=2, checking=0, pages=1000)
    # Up to this share of pages may have a wrong word, when none of 12 had.
    assert plan.total == pytest.approx((0, 0, 1000 * 2 * (1 - 0.025 ** (1 / 12))))


def test_an_unfinished_run_is_named_as_one():
    run = made_run({"a": [1, 2, 3, 4], "b": [1, 2]})
    assert "unfinished" in kit.cost(run, keying=1, correction=2, checking=0).remarks[0]
    assert "unfinished" in kit.triage(run, share=0.1, error=0.1).remarks[0]


def test_a_study_without_the_cost_of_checking_opens_but_has_no_plan():
    run = made_run({"a": [1, 2]}, study={"costs": {"keying": 1, "correction": 2}})
    assert "no cost plan" in section(run._run).blocks[0].text
    assert kit.cost(run, checking=0.5).total.value == pytest.approx(0.5 * 200 + 2 * 3)


def test_a_method_is_called_cheapest_only_if_its_interval_shows_it():
    design = census_note({"close": (500, 6), "plain": (500, 6)})
    run = made_run({"a": [10, 25] * 3 + [1, 2] * 3}, census=design)
    plan = kit.cost(run, keying=1, correction=5, checking=0)
    assert plan_answer(plan)[0] == (
        "The lowest estimate is for a, but keying by hand may cost less in 1 of the 2 parts."
    )
    close, plain = plan_section(plan, run.labels).blocks[1].rows
    assert (close[2].text, plain[2].text) == ("undecided: a or keying by hand", "a")
    assert [cell.tone for cell in (*close[3:], *plain[3:])] == ["plain"] * 3 + ["good"]
    clear = kit.cost(run, keying=1, correction=1, checking=0)
    assert plan_answer(clear)[0] == "The cheapest method is a."


def test_without_an_interval_no_method_is_ruled_out():
    plan = kit.cost(made_run({"a": [1]}), keying=1, correction=2, checking=0, pages=50)
    assert "may cost less" in plan_answer(plan)[0]


def test_break_even_says_no_more_than_its_interval():
    def ocr(errors):
        plan = kit.cost(made_run({"a": errors}), keying=1, correction=2, checking=0, pages=999)
        return plan.methods.iloc[0]

    assert break_even_text(ocr([0] * 12))[0].startswith("over ")
    some, wer = ocr([5, 15] * 15), made_run({"a": [5, 15] * 15}).summary().iloc[0]
    bounds = some["break_even_low"], some["break_even_high"]
    assert bounds == pytest.approx((1 / wer["wer_high"], 1 / wer["wer_low"]))
